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

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".et", ".parquet", ".jsonl", ".gz")


def files_in(path: Path) -> list[Path]:
    """A file, or the tables in a folder, without the lock files that Excel leaves there."""
    if not path.is_dir():
        return [path]
    files = [p for p in sorted(path.glob("*")) if p.suffix.lower() in _TABLE_SUFFIXES and p.name[0] not in "~."]
    if not files:
        raise UserError("The folder {path} holds no table. Name a file instead.", path=path)
    return files


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work is done, to write over one of the command's own inputs."""
    if output.exists() and any(file.exists() and output.samefile(file) for path in inputs for file in files_in(path)):
        raise UserError("The output {path} is also an input. Choose another name for it.", path=output)


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError:  # There is nothing to lose, or writing will fail and say why.
        return b""


def _is_model(start: bytes) -> bool:
    return start[4:10] == b'\0\0\0\0{"'


def _check_kind(path: Path | None, *, is_model: bool) -> Path | None:
    """Only a model replaces a model, and a model replaces nothing else."""
    if path and (start := _start_of(path)) and _is_model(start) != is_model:
        raise _other_kind(path)
    return path


def _other_kind(path: Path) -> UserError:
    return UserError("{path} is another kind of file, so it is not replaced. Choose another name.", path=path)


def _table_out(path: Path | None) -> Path | None:
    return _check_kind(path, is_model=False)


def _model_out(path: Path | None) -> Path | None:
    return _check_kind(path, is_model=True)


File = Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, TXT, XLSX, XLS or Parquet.")]
ModelIn = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
MODEL_OUT = typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.", callback=_model_out)
ModelOut = Annotated[Path, MODEL_OUT]
Out = Annotated[
    Path, typer.Option("-o", "--output", metavar="OUT", help="A .csv, .xlsx or .jsonl file.", callback=_table_out)
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def write_bytes(path: Path, data: bytes) -> None:
    """Write a model or a report, whole or not at all, and never over another kind of file."""
    from pipelines.storage.atomic import atomic_write

    _check_kind(path, is_model=_is_model(data))
    is_report = data.startswith(b"PK") and b"word/document.xml" in data
    if is_report and path.suffix.lower() in _TABLE_SUFFIXES and _start_of(path):
        raise _other_kind(path)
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
    # Pipes on Chinese Windows carry GBK, and escapes read the same in every code page.
    escaped = sys.platform == "win32" and not sys.stdout.isatty()
    print(json.dumps(result, ensure_ascii=escaped, indent=2, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns."""
    from rich.console import Console
    from rich.table import Table as Columns
    from rich.text import Text

    table = Columns(*header, box=None)
    for row in rows:
        table.add_row(*(Text(_CONTROL.sub("", str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
