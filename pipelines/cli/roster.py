"""``mingjian inspect`` and ``mingjian impute``."""

from dataclasses import asdict
from typing import Annotated

import typer

from pipelines.cli import common
from pipelines.cli.common import Dates, Encoding, File, HeaderRow, Json, Kinds, Missing, Out, Separator, Sheet
from pipelines.i18n import _, join

app = typer.Typer()


@app.command()
def inspect(
    file: File,
    as_json: Json = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    dates: Dates = None,
    kinds: Kinds = None,
    missing: Missing = None,
) -> None:
    """Show each column's kind and what is missing."""
    from pipelines.tables import describe
    from pipelines.tables.info import summary_rows

    table = common.read(file, sheet, encoding, separator, header_row, dates, kinds=kinds, missing=missing)
    columns = describe(table)
    if as_json:
        keys = ("name", "kind", "missing", "distinct", "min", "max")
        common.print_json({"rows": len(table), "columns": [{k: asdict(c)[k] for k in keys} for c in columns]})
        return
    origin = table.origin
    read_as = [
        origin.format.upper(),
        origin.sheet,
        origin.encoding,
        origin.separator and repr(origin.separator),
    ]
    common.say(
        _("{rows:,} rows and {columns:,} columns", rows=len(table), columns=len(columns))
        + f" ({join(filter(None, read_as))})"
    )
    rows = summary_rows(columns)
    common.print_table(list(rows[0]), (list(row.values()) for row in rows))


@app.command()
def impute(
    file: File,
    output: Out,
    strategy: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto (each column's recommendation), drop-rows, drop-column, leave, own-value, mean, median, "
            "most-frequent, constant, conditional-mean, conditional-median, forward-fill, backward-fill, "
            "interpolate or random-forest.",
        ),
    ] = "auto",
    by: Annotated[
        str | None, typer.Option(metavar="COL", help="The column that a conditional strategy groups by.")
    ] = None,
    value: Annotated[str | None, typer.Option(help="The value for the constant strategy.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COL", help="The outcome: it is neither filled nor used.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    dates: Dates = None,
    kinds: Kinds = None,
    missing: Missing = None,
) -> None:
    """Fill in missing values. Cells that were not missing stay as typed."""
    from pipelines.imputation import fill_table, plan_for
    from pipelines.tables.write import format_of, save

    format_of(output)
    common.check_output(output, file)
    table = common.read(file, sheet, encoding, separator, header_row, dates, kinds=kinds, missing=missing)
    plan = plan_for(table, strategy, by=by, value=value, target=target)
    filled = fill_table(table, plan, target=target)
    save(filled.frame, output)
    counts = filled.marks.sum()
    common.print_table(
        [_("Column"), _("Strategy"), _("Cells filled")],
        ((name, choice.strategy.text, counts.get(name, 0)) for name, choice in plan.items()),
    )
    common.say(_("Wrote {rows:,} rows to {path}.", rows=len(filled.frame), path=output))
