"""The options for reading a file, declared once for every command that reads one."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pipelines.cli.common import notify
from pipelines.errors import UserError

if TYPE_CHECKING:
    from pipelines.tables import ReadOptions, Table


@dataclass(frozen=True)
class Reading:
    """How the user wants a command's file read. Each field is an option of the command."""

    sheet: Annotated[str | None, typer.Option(help="The sheet to read.")] = None
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030 or big5.")] = None
    separator: Annotated[str | None, typer.Option(help="One character, or 'tab'.")] = None
    header_row: Annotated[int | None, typer.Option(min=0, help="From 1; 0 for none.")] = None
    dates: Annotated[
        Literal["day-first", "month-first", "year-first"] | None, typer.Option(help="How to read 03/04/2024.")
    ] = None

    @property
    def options(self) -> "ReadOptions":
        """The same choices as the reader takes them."""
        from pipelines.tables import ReadOptions

        separator = "\t" if self.separator in ("tab", "\\t") else self.separator
        return ReadOptions(self.sheet, self.encoding, separator, self.header_row, self.dates)

    def table(self, file: Path, *, for_model: Collection[str] = ()) -> "Table":
        """Read a table and tell the user what was noticed, except in the columns that a model reads its own way."""
        from pipelines.tables import read_table

        table = self._corrected(read_table(file, self.options))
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
        command(**given, reading=chosen)

    every = [one.replace(kind=one.KEYWORD_ONLY) for one in (*parameters.values(), *options.values())]
    with_options.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    with_options.__annotations__ = {one.name: one.annotation for one in every}
    return with_options
