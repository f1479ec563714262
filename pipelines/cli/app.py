"""The batch commands under one program, and its handling of users' mistakes."""

import atexit
import gc
import io
import os
import stat
import sys
from contextlib import suppress

import typer

from pipelines.cli import charge, drill, records, risk, roster
from pipelines.cli.common import notify
from pipelines.errors import UserError

_CHINESE_CODE_PAGE = 936


def build() -> typer.Typer:
    """A program with every batch command. The dashboard adds ``serve`` to it."""
    app = typer.Typer(
        help="Mingjian (明鉴): risk scores, drill grades and likely charges.",
        add_completion=False,
        # Rich tracebacks would print cell values.
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.add_typer(roster.app)
    app.add_typer(risk.app, name="risk")
    app.add_typer(drill.app, name="drill")
    app.add_typer(charge.app, name="charge")
    app.add_typer(records.app, name="records")
    return app


def run(app: typer.Typer) -> None:
    """Run a program; a user's mistake ends it with one message."""
    # Imports make many objects and no garbage, and nothing needs collecting at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_encoding_for(stream), errors="backslashreplace")
    try:
        app(prog_name="mingjian")
    except UserError as error:
        notify([error])
        sys.exit(1)


def _encoding_for(stream: io.TextIOWrapper) -> str:
    """UTF-8, except in a pipe on Chinese Windows, which PowerShell, ``more`` and ``findstr`` all read as GBK."""
    if sys.platform == "win32":
        from ctypes import windll

        with suppress(OSError):  # A stream in memory has no descriptor.
            is_pipe = stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
            if is_pipe and windll.kernel32.GetConsoleOutputCP() == _CHINESE_CODE_PAGE:
                return "gbk"
    return "utf-8"
