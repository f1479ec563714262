"""``mingjian inspect`` and ``mingjian impute``."""

from dataclasses import asdict
from typing import Annotated

import typer

from pipelines.cli import common
from pipelines.cli.common import File, Json, Out
from pipelines.cli.reading import CorrectedReading, reads_files
from pipelines.i18n import _, join

app = typer.Typer()


@app.command()
@reads_files
def inspect(
    file: File,
    as_json: Json = False,
    *,
    reading: CorrectedReading,
) -> None:
    """Show each column's kind and what is missing."""
    from pipelines.tables import describe
    from pipelines.tables.info import summary_rows

    table = reading.table(file)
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
@reads_files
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
    *,
    reading: CorrectedReading,
) -> None:
    """Fill in missing values. Cells that were not missing stay as typed."""
    from pipelines.imputation import fill_table, plan_for
    from pipelines.tables.write import format_of, save

    format_of(output)
    common.check_output(output, file)
    table = reading.table(file)
    plan = plan_for(table, strategy, by=by, value=value, target=target)
    filled = fill_table(table, plan, target=target)
    save(filled.frame, output)
    counts = filled.marks.sum()
    common.print_table(
        [_("Column"), _("Strategy"), _("Cells filled")],
        ((name, choice.strategy.text, counts.get(name, 0)) for name, choice in plan.items()),
    )
    common.say(_("Wrote {rows:,} rows to {path}.", rows=len(filled.frame), path=output))
