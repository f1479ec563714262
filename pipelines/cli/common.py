"""Options and output that the commands share."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from pipelines.errors import UserError
from pipelines.i18n import _

File = Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, TXT, XLSX, XLS or Parquet.")]
ModelIn = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
ModelOut = Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")]
Out = Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="A .csv, .xlsx or .jsonl file.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work is done, to write over one of the command's own inputs."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UserError("The output {path} is also an input. Choose another name for it.", path=output)


def write_bytes(path: Path, data: bytes) -> None:
    """Write a model or a report, whole or not at all."""
    from pipelines.storage.atomic import atomic_write

    with atomic_write(path) as file:
        file.write(data)


def print_card(card: Iterable[tuple[str, str]]) -> None:
    """Print a model's card."""
    for heading, text in card:
        say(_("{column}: {values}", column=heading, values=text))


def say(text: object) -> None:
    """Print a result. Control characters in users' text do not reach the terminal."""
    print(_CONTROL.sub("", str(text)))


def notify(notices: Iterable[object]) -> None:
    """Print notices to standard error."""
    for notice in notices:
        print(_CONTROL.sub("", str(notice)), file=sys.stderr)


def print_json(result: object) -> None:
    """Print a result as one JSON document."""
    print(json.dumps(result, ensure_ascii=False, indent=2, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns."""
    from rich.console import Console
    from rich.table import Table as Columns
    from rich.text import Text

    table = Columns(*header, box=None)
    for row in rows:
        table.add_row(*(Text(_CONTROL.sub("", str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
