"""The batch commands under one program, and its handling of users' mistakes."""

import io
import sys

import typer

from pipelines.cli import charge, drill, records, risk, roster
from pipelines.cli.common import notify
from pipelines.errors import UserError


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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="mingjian")
    except UserError as error:
        notify([error])
        sys.exit(1)
