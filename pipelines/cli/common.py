"""Options and output that the commands share."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pipelines.errors import UserError
from pipelines.i18n import _

if TYPE_CHECKING:
    from pipelines.tables import Table
    from pipelines.tables.options import DateOrder

_READING = "Reading the file"
File = Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, TXT, XLSX, XLS or Parquet.")]
ModelIn = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
ModelOut = Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")]
Out = Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="A .csv, .xlsx or .jsonl file.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet to read.", rich_help_panel=_READING)]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030 or big5.", rich_help_panel=_READING)]
Separator = Annotated[str | None, typer.Option(help="One character, or 'tab'.", rich_help_panel=_READING)]
HeaderRow = Annotated[int | None, typer.Option(min=0, help="From 1; 0 for none.", rich_help_panel=_READING)]
Dates = Annotated[
    Literal["day-first", "month-first", "year-first"] | None,
    typer.Option(help="How to read 03/04/2024.", rich_help_panel=_READING),
]

Kinds = Annotated[
    list[str] | None,
    typer.Option(
        "--kind", metavar="COL=KIND", help="number, date, category, text or identifier.", rich_help_panel=_READING
    ),
]
Missing = Annotated[
    list[str] | None,
    typer.Option(
        "--missing", metavar="COL=CODE", help="A code that means missing, such as -9.", rich_help_panel=_READING
    ),
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def read(
    file: Path,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    dates: DateOrder | None = None,
    *,
    kinds: Sequence[str] | None = None,
    missing: Sequence[str] | None = None,
    for_model: Collection[str] = (),
) -> Table:
    """Read a table and tell the user what was noticed, except in the columns that a model reads its own way."""
    from pipelines.tables import ReadOptions, read_table

    separator = "\t" if separator in ("tab", "\\t") else separator
    table = read_table(file, ReadOptions(sheet, encoding, separator, header_row, dates))
    table = _corrected(table, kinds or (), missing or ())
    notify(table.notices_without(for_model))
    return table


def _corrected(table: Table, kinds: Sequence[str], missing: Sequence[str]) -> Table:
    from pipelines.tables.fields import find_column
    from pipelines.tables.kinds import KINDS

    def pairs(options: Sequence[str]) -> list[tuple[str, str]]:
        return [
            (find_column(name or value, table.columns), value)
            for name, _sign, value in (o.rpartition("=") for o in options)
        ]

    chosen, codes = dict(pairs(kinds)), pairs(missing)
    for name in dict.fromkeys([*chosen, *(name for name, _code in codes)]):
        kind = next((kind for kind in KINDS if kind == chosen.get(name)), None)
        if name in chosen and kind is None:
            raise UserError("There is no kind named {name}. Choose from: {names}", name=chosen[name], names=list(KINDS))
        table = table.corrected(name, kind, tuple(code for column, code in codes if column == name))
    return table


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
