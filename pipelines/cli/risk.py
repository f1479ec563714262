"""``mingjian risk train``, ``scale``, ``score`` and ``check``."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pipelines.cli import common
from pipelines.cli.common import File, Json, ModelIn, ModelOut, Out
from pipelines.cli.reading import CorrectedReading, Reading, reads_files
from pipelines.errors import UserError
from pipelines.i18n import _

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(
    help="Train a risk model or bring your own scale, score people with it, and check it.", no_args_is_help=True
)

Target = Annotated[str, typer.Option(metavar="COL", help="The outcome's column.")]
Positive = Annotated[list[str], typer.Option(metavar="VALUE", help="Its value for people who had the outcome.")]
Kind = Annotated[Literal["observed", "rating"] | None, typer.Option(help="What happened, or officers' opinion.")]
Person = Annotated[str | None, typer.Option(metavar="COL", help="Tells people apart; by default an ID.")]
Audits = Annotated[list[str] | None, typer.Option(metavar="COL", help="Show errors for each group of a column.")]
ReportOut = Annotated[Path | None, typer.Option(metavar="DOCX", help="Write a report.")]


@app.command()
@reads_files
def train(
    file: File,
    target: Target,
    positive: Positive,
    output: ModelOut,
    method: Annotated[Literal["auto", "tree", "scorecard"], typer.Option(help="auto compares both.")] = "auto",
    ignore: Annotated[list[str] | None, typer.Option(metavar="COL", help="A column to leave out.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Use a column that is left out by default.")
    ] = None,
    outcome: Kind = None,
    strategy: Annotated[str, typer.Option(metavar="NAME", help="For blanks; see impute.")] = "auto",
    plain: Annotated[bool, typer.Option("--plain", help="Grow the tree as plain CART.")] = False,
    max_leaves: Annotated[int, typer.Option(min=2, max=256, help="The tree's largest size.")] = 40,
    max_items: Annotated[int, typer.Option(min=1, max=40, help="The card's largest size.")] = 16,
    train_share: Annotated[
        float | None, typer.Option(help="The rest is held out. By default 0.6, or folds if outcomes are few.")
    ] = None,
    person: Person = None,
    by_date: Annotated[str | None, typer.Option(metavar="COL", help="Validate on the latest rows.")] = None,
    capacity: Annotated[float, typer.Option(min=0.01, max=0.9, help="The share of people to rate high.")] = 0.15,
    cutoffs: Annotated[tuple[float, float] | None, typer.Option(help="Probabilities for medium and high.")] = None,
    existing_score: Annotated[str | None, typer.Option(metavar="COL", help="A score to compare with.")] = None,
    audit: Audits = None,
    report: ReportOut = None,
    as_json: Json = False,
    *,
    reading: CorrectedReading,
) -> None:
    """Validate a model on held-out people, then fit it on everyone and save it."""
    from pipelines.imputation import plan_for
    from pipelines.reports.risk_json import training_json
    from pipelines.risk.learning.fitting import ModelOptions
    from pipelines.risk.rules.levels import LEVELS, Levels
    from pipelines.risk.training import Settings, Study

    _check_outputs(output, report, file)
    levels = Levels.of(list(LEVELS), cutoffs) if cutoffs else None
    table = reading.table(file)
    plan = None if strategy == "auto" else plan_for(table, strategy, target=target)
    options = ModelOptions(max_leaves=max_leaves, max_items=max_items, guided=not plain)
    study = Study(
        table,
        Settings(target, positive, outcome, ignore or (), include or (), plan, train_share, person, by_date, options),
    )
    result = study.result(method, levels=levels, capacity=capacity)
    model, comparison = result.model, result.comparison(existing_score)
    audits = [result.audit(column) for column in audit or ()]
    if report:
        from pipelines.reports.risk import validation_report

        common.write_bytes(report, validation_report(result, audits=audit or (), existing_score=existing_score))
    common.write_bytes(output, model.to_bytes())
    common.notify([*study.notices, *model.warnings()])
    if not as_json:
        common.print_card(model.card())
        common.say(result.verdict)
        common.say(comparison or "")
        _print_tables(one.table() for one in audits)
        return
    common.print_json(training_json(result))


@app.command()
@reads_files
def score(
    model_file: ModelIn,
    file: File,
    output: Out,
    *,
    reading: Reading,
) -> None:
    """Give each person a probability, a level and the reasons."""
    from pipelines.risk import scoring
    from pipelines.risk.model import RiskModel
    from pipelines.tables.write import format_of, save

    form = format_of(output)
    common.check_output(output, file, model_file)
    model = RiskModel.load(model_file)
    table = reading.table(file, for_model=model.specs)
    scores = scoring.score(model, table.raw)
    save(scores.export(table.raw, form), output)
    common.notify([*scores.notices, *model.warnings()])
    common.say(scores.headline)
    common.say(_("Wrote {rows:,} rows to {path}.", rows=len(table), path=output))


@app.command()
@reads_files
def scale(
    file: File,
    output: ModelOut,
    levels: Annotated[str, typer.Option(metavar="NAMES", help="From lowest to highest, such as 宽管,普管,严管.")],
    cuts: Annotated[str, typer.Option(metavar="TOTALS", help="The total from which each next level starts.")],
    title: Annotated[str, typer.Option(help="The scale's name.")] = "",
    *,
    reading: Reading,
) -> None:
    """Make a model of your own scale, from a table of item, answer, points and an optional level."""
    from pipelines.risk.scale import read_scale, scale_notices, scale_table

    common.check_output(output, file)
    table = scale_table(reading.files(file), reading.options)
    model = read_scale(table, _parts(levels), _numbers(cuts), title=title)
    common.write_bytes(output, model.to_bytes())
    common.notify([*table.notices_without(table.columns), *scale_notices(model), *model.warnings()])
    common.print_card(model.card())


@app.command("levels")
def relevel(
    model_file: ModelIn,
    output: ModelOut,
    levels: Annotated[str | None, typer.Option(metavar="NAMES", help="From lowest to highest.")] = None,
    cuts: Annotated[str | None, typer.Option(help="Totals for a scale, and otherwise probabilities.")] = None,
) -> None:
    """Save a model again under other level names or cut-offs, without training it again."""
    from pipelines.risk.model import RiskModel

    common.check_output(output, model_file)
    model = RiskModel.load(model_file)
    model = model.with_levels(
        _parts(levels) if levels else model.levels.names, _numbers(cuts) if cuts else model.levels.cuts
    )
    common.write_bytes(output, model.to_bytes())
    common.notify(model.warnings())
    common.print_card(model.card())


@app.command()
@reads_files
def check(
    model_file: ModelIn,
    file: File,
    target: Target,
    positive: Positive,
    output: Annotated[Path | None, common.MODEL_OUT] = None,
    outcome: Kind = None,
    person: Person = None,
    decided: Annotated[str | None, typer.Option(metavar="COL", help="The levels that officers finally gave.")] = None,
    audit: Audits = None,
    report: ReportOut = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Measure a saved model or scale on people whose outcome is known. With -o, a scale gains probabilities."""
    from pipelines.reports.risk_json import check_json
    from pipelines.risk import check as checking
    from pipelines.risk.checking.contests import items_table
    from pipelines.risk.model import RiskModel

    _check_outputs(output, report, file, model_file)
    model = RiskModel.load(model_file)
    table = reading.table(file, for_model=model.specs)
    checked = checking.check(model, table, target, positive, outcome_kind=outcome, person=person, decided=decided)
    audits = [
        checked.evidence.audit(column)
        for column in dict.fromkeys([*checked.evidence.sensitive_columns, *(audit or ())])
    ]
    rival = checked.against_trained_card()
    if report:
        from pipelines.reports.risk import check_report

        common.write_bytes(report, check_report(checked, rival, audits=audit or ()))
    if output:
        common.write_bytes(output, checked.model.to_bytes())
    common.notify([*checked.notices, *checked.model.warnings()])
    if as_json:
        common.print_json(check_json(checked, rival, audits))
        return
    common.say(checked.verdict)
    common.print_card((name, figure) for name, figure, _help in checked.evidence.figures())
    for finding in filter(None, (rival, checked.overrides)):
        common.say(finding)
    by_level = checked.evidence.levels_table() if model.gives_levels else checked.totals_table()
    _print_tables([by_level, items_table(checked.items), *(one.table() for one in audits)])


def _check_outputs(output: Path | None, report: Path | None, *inputs: Path) -> None:
    for path in filter(None, (output, report)):
        common.check_output(path, *inputs)
    if output and report and report.resolve() == output.resolve():
        raise UserError("The model and the report need different file names.")


def _print_tables(tables: "Iterable[pd.DataFrame]") -> None:
    for table in tables:
        common.print_table(list(table), table.to_numpy().tolist())


def _parts(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,、;]", unicodedata.normalize("NFKC", text))]


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in _parts(text)]
    except ValueError as error:
        raise UserError("Cut-offs are numbers that rise from the lowest level to the highest.") from error
