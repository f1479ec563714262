"""The options for reading a file, declared once for every command that reads one."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pipelines.cli.common import check_output, files_in, notify
from pipelines.errors import UserError

if TYPE_CHECKING:
    from pipelines.tables import ReadOptions, Table


@dataclass(frozen=True)
class Reading:
    """How the user wants a command's file read. Each field is an option of the command."""

    also: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Another file of the same table. FILE may also be a folder of them."),
    ] = None
    sheet: Annotated[list[str] | None, typer.Option(help="A sheet to read; by default, all that are alike.")] = None
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030 or big5.")] = None
    separator: Annotated[str | None, typer.Option(help="One character, or 'tab'.")] = None
    header_row: Annotated[int | None, typer.Option(min=0, help="From 1; 0 for none.")] = None
    dates: Annotated[
        Literal["day-first", "month-first", "year-first"] | None, typer.Option(help="How to read 03/04/2024.")
    ] = None
    column: Annotated[
        list[str] | None, typer.Option(metavar="COL=HEADER", help="The header in this file that holds a column.")
    ] = None
    skip_hidden_rows: Annotated[
        bool, typer.Option("--skip-hidden-rows", help="Leave out rows that are hidden or filtered away.")
    ] = False

    @property
    def options(self) -> "ReadOptions":
        """The same choices as the reader takes them."""
        from pipelines.tables import ReadOptions

        pairs = [option.partition("=") for option in self.column or ()]
        if not all(wanted and header for wanted, _sign, header in pairs):
            raise UserError("Write --column as COL=HEADER: the column that is needed, then its header in the file.")
        return ReadOptions(
            encoding=self.encoding,
            separator="\t" if self.separator in ("tab", "\\t") else self.separator,
            header_row=self.header_row,
            date_order=self.dates,
            sheets=tuple(self.sheet or ()),
            columns={wanted: header for wanted, _sign, header in pairs},
            skip_hidden_rows=self.skip_hidden_rows,
        )

    def files(self, file: Path) -> list[tuple[str, Path]]:
        """The name and path of every file to read."""
        return [(path.name, path) for given in (file, *(self.also or ())) for path in files_in(given)]

    def table(self, file: Path, *, for_model: Collection[str] = ()) -> "Table":
        """Read a table and tell the user what was noticed, except in the columns that a model reads its own way."""
        from pipelines.tables import read_tables

        table = self._corrected(read_tables(self.files(file), self.options))
        notify(table.notices_without(for_model))
        return table

    def _corrected(self, table: "Table") -> "Table":
        return table


@dataclass(frozen=True)
class CorrectedReading(Reading):
    """For a command that works out each column's kind itself, so the user may correct it."""

    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="COL=KIND", help="number, date, category, text or identifier."),
    ] = None
    missing: Annotated[
        list[str] | None, typer.Option("--missing", metavar="COL=CODE", help="A code that means missing, such as -9.")
    ] = None

    def _corrected(self, table: "Table") -> "Table":
        from pipelines.tables.fields import find_column
        from pipelines.tables.kinds import KINDS

        def pairs(options: list[str] | None) -> list[tuple[str, str]]:
            split = (option.rpartition("=") for option in options or ())
            return [(find_column(name or value, table.columns), value) for name, _sign, value in split]

        chosen, codes = dict(pairs(self.kinds)), pairs(self.missing)
        for name in dict.fromkeys([*chosen, *(name for name, _code in codes)]):
            kind = next((kind for kind in KINDS if kind == chosen.get(name)), None)
            if name in chosen and kind is None:
                raise UserError(
                    "There is no kind named {name}. Choose from: {names}", name=chosen[name], names=list(KINDS)
                )
            table = table.corrected(name, kind, tuple(code for column, code in codes if column == name))
        return table


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's keyword ``reading`` into the options that its class declares."""
    parameters = dict(inspect.signature(command, eval_str=True).parameters)
    reading = parameters.pop("reading").annotation
    options = inspect.signature(reading).parameters

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        chosen = reading(**{name: given.pop(name) for name in options})
        for output in filter(None, map(given.get, ("output", "report"))):
            check_output(output, *(chosen.also or ()))
        command(**given, reading=chosen)

    every = [one.replace(kind=one.KEYWORD_ONLY) for one in (*parameters.values(), *options.values())]
    with_options.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    with_options.__annotations__ = {one.name: one.annotation for one in every}
    return with_options
