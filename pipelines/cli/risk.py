"""``mingjian risk train`` and ``mingjian risk score``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pipelines.cli import common
from pipelines.cli.common import File, Json, ModelIn, ModelOut, Out
from pipelines.cli.reading import CorrectedReading, Reading, reads_files
from pipelines.errors import UserError
from pipelines.i18n import _

app = typer.Typer(help="Train a risk model on a roster, and score people with it.", no_args_is_help=True)


@app.command()
@reads_files
def train(
    file: File,
    target: Annotated[str, typer.Option(metavar="COL", help="The outcome's column.")],
    positive: Annotated[list[str], typer.Option(metavar="VALUE", help="Its value for people who had the outcome.")],
    output: ModelOut,
    method: Annotated[Literal["auto", "tree", "scorecard"], typer.Option(help="auto compares both.")] = "auto",
    ignore: Annotated[list[str] | None, typer.Option(metavar="COL", help="A column to leave out.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Use a column that is left out by default.")
    ] = None,
    outcome: Annotated[
        Literal["observed", "rating"] | None, typer.Option(help="What happened, or officers' opinion.")
    ] = None,
    strategy: Annotated[str, typer.Option(metavar="NAME", help="For blanks; see impute.")] = "auto",
    plain: Annotated[bool, typer.Option("--plain", help="Grow the tree as plain CART.")] = False,
    max_leaves: Annotated[int, typer.Option(min=2, max=256, help="The tree's largest size.")] = 32,
    max_items: Annotated[int, typer.Option(min=1, max=40, help="The card's largest size.")] = 16,
    train_share: Annotated[
        float | None, typer.Option(help="The rest is held out. By default 0.6, or folds if outcomes are few.")
    ] = None,
    person: Annotated[str | None, typer.Option(metavar="COL", help="Tells people apart; by default an ID.")] = None,
    by_date: Annotated[str | None, typer.Option(metavar="COL", help="Validate on the latest rows.")] = None,
    capacity: Annotated[float, typer.Option(min=0.01, max=0.9, help="The share of people to rate high.")] = 0.15,
    cutoffs: Annotated[tuple[float, float] | None, typer.Option(help="Probabilities for medium and high.")] = None,
    existing_score: Annotated[str | None, typer.Option(metavar="COL", help="A score to compare with.")] = None,
    audit: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Show errors for each group of a column.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="DOCX", help="Write the validation report.")] = None,
    as_json: Json = False,
    *,
    reading: CorrectedReading,
) -> None:
    """Validate a model on held-out people, then fit it on everyone and save it."""
    from pipelines.imputation import plan_for
    from pipelines.risk.learning.fitting import ModelOptions
    from pipelines.risk.preparing.screening import REASONS
    from pipelines.risk.rules.levels import LEVELS, Levels
    from pipelines.risk.training import Settings, Study

    common.check_output(output, file)
    if report and report.resolve() == output.resolve():
        raise UserError("The model and the report need different file names.")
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

        common.check_output(report, file)
        common.write_bytes(report, validation_report(result, audits=audit or (), existing_score=existing_score))
    common.write_bytes(output, model.to_bytes())
    common.notify([*study.notices, *model.warnings()])
    if not as_json:
        common.print_card(model.card())
        common.say(comparison or "")
        for one in audits:
            figures = one.table()
            common.print_table(list(figures), figures.to_numpy().tolist())
        return
    about, evidence = result.training, result.evidence
    common.print_json(
        {
            "method": model.method,
            "features": about.screening.features,
            "excluded": {name: REASONS[reason] for name, reason in about.screening.excluded.items()},
            "included": {name: REASONS[reason] for name, reason in about.screening.included.items()},
            "used": model.scorer.columns,
            **({"leaves": len(model.tree.leaves)} if model.tree else {}),
            **({"items": len(model.scorecard.items)} if model.scorecard else {}),
            "rows": about.rows,
            "blank_outcomes": about.blank_outcomes,
            "levels": dict(zip(model.levels.names[1:], model.levels.cuts, strict=True)),
            "validation": {
                "rows": about.held_out,
                "auc": about.auc and about.auc[0],
                "auc_interval": about.auc and about.auc[1:],
                "brier": evidence.ranking.brier.value,
                "accuracy": evidence.ranking.accuracy.value,
                "majority_accuracy": evidence.majority_accuracy,
            },
            "warnings": model.warnings(),
        }
    )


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
