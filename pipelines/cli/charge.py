"""``mingjian charge``: train, predict and evaluate."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pipelines.charges.settings import EPOCHS, FOLDS, LENGTH, LENGTHS, Settings
from pipelines.cli import common
from pipelines.cli.common import Json, ModelOut
from pipelines.cli.reading import Reading, reads_files
from pipelines.errors import UserError
from pipelines.i18n import _, join
from pipelines.progress import Step, Watcher

if TYPE_CHECKING:
    from pipelines.charges.cases import Cases
    from pipelines.charges.evaluation import Evaluation
    from pipelines.charges.files import CaseFile
    from pipelines.charges.model import ChargeModel

app = typer.Typer(help="Likely charges from the facts of a case.", no_args_is_help=True)

_FILE = typer.Argument(metavar="FILE", help="A table, or CAIL JSON Lines; either may be gzipped.")
Model = Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="By default, the shipped model.")]
Facts = Annotated[str | None, typer.Option("--text-column", metavar="COL", help="The column of facts.")]
Charges = Annotated[
    list[str] | None,
    typer.Option("--charge-column", metavar="COL", help="A column of true charges; repeatable."),
]


@app.command()
@reads_files
def train(
    file: Annotated[Path, _FILE],
    output: ModelOut,
    method: Annotated[Literal["linear", "mlp", "attention"], typer.Option(help="The kind of model.")] = "linear",
    as_json: Json = False,
    facts: Facts = None,
    charges: Charges = None,
    length: Annotated[int, typer.Option(min=LENGTHS[0], max=LENGTHS[-1], help="Words that a network reads.")] = LENGTH,
    epochs: Annotated[int, typer.Option(min=1, max=500, help="A network's most passes.")] = EPOCHS,
    folds: Annotated[int, typer.Option(min=2, max=20, help="The linear model's calibration folds.")] = FOLDS,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Decides the split and the training.")] = 0,
    note: Annotated[str, typer.Option(help="A line for the model's card, such as the data's origin.")] = "",
    *,
    reading: Reading,
) -> None:
    """Train a model on facts and their charges, and test it on 5% of them."""
    from pipelines.charges import training
    from pipelines.charges.card import METHODS
    from pipelines.charges.model import model_class
    from pipelines.storage.atomic import atomic_write

    common.check_output(output, file)
    model_class(method)
    with atomic_write(output) as written:
        cases = _cases(_open(file, reading), facts, charges)
        with _progress(_("Training")) as watch:
            trained = training.train(cases, method, Settings(length, epochs, folds, seed), watch)
        model = trained.model.annotate(note=note[:2000])
        written.write(model.to_bytes())
    if as_json:
        common.print_json(
            {
                "method": method,
                "cases": len(cases),
                "charges": model.classes_.tolist(),
                "split": {side: len(places) for side, places in vars(trained.split).items()},
                "seconds": round(trained.seconds, 2),
                "losses": [asdict(losses) for losses in trained.losses],
                "test": _report(trained.evaluation, trained.test),
            }
        )
        return
    common.say(
        _(
            "{method}: {cases:,} cases, {charges} charges, {seconds:.1f} s. Saved to {path}.",
            method=METHODS[method],
            cases=len(cases),
            charges=len(model.classes_),
            seconds=trained.seconds,
            path=output,
        )
    )
    _print_scores(trained.evaluation)


@app.command()
@reads_files
def predict(
    file: Annotated[Path | None, _FILE] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="OUT", help="A .csv, .xlsx or .jsonl file.")
    ] = None,
    text: Annotated[str | None, typer.Option("--text", help="The facts of one case, in place of FILE.")] = None,
    model: Model = None,
    as_json: Json = False,
    facts: Facts = None,
    *,
    reading: Reading,
) -> None:
    """Name the likely charges of one text, or of every row of a file."""
    if text is not None and file is None and output is None:
        _predict_text(_model(model), text, as_json)
        return
    if text is not None or file is None or output is None:
        raise UserError("Give either a FILE and -o OUT, or --text TEXT.")
    from pipelines.charges.batch import export, judge
    from pipelines.charges.cases import facts_column
    from pipelines.storage.atomic import atomic_write
    from pipelines.tables.write import format_of

    form = format_of(output)
    common.check_output(output, file, *filter(None, [model]))
    fitted, cases = _model(model), _open(file, reading)
    facts = facts_column(cases, facts)
    common.notify([_("The facts are read from the column {column}.", column=facts)])
    with atomic_write(output) as written, _progress(_("Reading cases")) as watch:
        tally = export(cases, judge(fitted, cases, facts, watch), written, form)
    if as_json:
        common.print_json({"rows": tally.rows, "abstained": tally.abstained, "charges": dict(tally.charges)})
        return
    common.say(_("Wrote {rows:,} rows to {path}.", rows=tally.rows, path=output))
    common.say(
        _(
            "Charges were named for {named:,} of {rows:,} cases.",
            named=tally.rows - tally.abstained,
            rows=tally.rows,
        )
    )


@app.command()
@reads_files
def evaluate(
    file: Annotated[Path, _FILE],
    model: Model = None,
    as_json: Json = False,
    facts: Facts = None,
    charges: Charges = None,
    *,
    reading: Reading,
) -> None:
    """Measure a model on cases whose charges are known."""
    from pipelines.charges import evaluation

    fitted = _model(model)
    cases = _cases(_open(file, reading), facts, charges)
    with _progress(_("Reading cases")) as watch:
        result = evaluation.evaluate(fitted, cases.texts, cases.labels, watch)
    if unknown := result.charges[len(fitted.classes_) :]:
        names = join(unknown, most=10)
        common.notify([_("The model does not know these charges, so it misses them: {names}", names=names)])
    if as_json:
        common.print_json(_report(result, cases))
        return
    _print_scores(result)
    if pairs := result.confused_pairs():
        common.say("")
        common.print_table([_("True charge"), _("Named instead"), _("Cases")], pairs)


def _model(path: Path | None) -> ChargeModel:
    from pipelines.charges.methods import shipped_model
    from pipelines.charges.model import ChargeModel

    return ChargeModel.load(path) if path else shipped_model()


def _open(file: Path, reading: Reading) -> CaseFile:
    from pipelines.charges.files import open_cases

    cases = open_cases(file, reading.options)
    common.notify(cases.notices)
    return cases


def _cases(file: CaseFile, facts: str | None, charges: list[str] | None) -> Cases:
    from pipelines.charges.cases import read_cases

    cases = read_cases(file, facts, charges or ())
    common.notify(cases.notices)
    return cases


@contextmanager
def _progress(label: str) -> Iterator[Watcher]:
    """A bar on a terminal. In a log, a line for each tenth of work that is slow enough to wait for."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task, logged = bar.add_task(label, total=1), 0

        def watch(step: Step) -> None:
            nonlocal logged
            bar.update(task, completed=step.done)
            if bar.disable and int(10 * step.done) > logged and (bar.tasks[0].elapsed or 0) > 2:
                logged = int(10 * step.done)
                common.notify([f"{label} {step.done:.0%}"])

        yield watch


def _predict_text(model: ChargeModel, text: str, as_json: bool) -> None:
    from pipelines.charges.evidence import consider, evidence_for
    from pipelines.charges.names import article, full_name, percent

    opinion = consider(model, text)
    passages = {
        found.charge: [text[start:end] for start, end in evidence_for(model, text, found.charge).passages]
        for found in opinion.charges
    }
    if as_json:
        candidates = [asdict(found) for found in opinion.charges + opinion.runners_up]
        common.print_json(
            {
                "charges": list(passages),
                "candidates": candidates,
                "abstained": opinion.reason,
                "evidence": passages,
            }
        )
        return
    if opinion.reason:
        common.say(_("No charge is named. {reason}", reason=opinion.reason))
    for found in opinion.charges:
        common.say(f"{full_name(found.charge)}  {percent(found.probability)}  {article(found.charge)}")
        for passage in passages[found.charge]:
            common.say(f"  “{passage}”")
    if others := [f"{full_name(c.charge)} {percent(c.probability)}" for c in opinion.runners_up]:
        common.say(_("Runners-up: {names}", names="; ".join(others)))


def _print_scores(result: Evaluation) -> None:
    from pipelines.charges.evaluation import SCORE_NAMES

    common.say(_("On {cases:,} test cases:", cases=result.scores.cases))
    common.print_table(
        [str(name) for name in SCORE_NAMES.values()],
        [[f"{getattr(result.scores, key):.3f}" for key in SCORE_NAMES]],
    )


def _report(result: Evaluation, cases: Cases) -> dict[str, Any]:
    return result.scores.model_dump() | {
        "synthetic": cases.synthetic,
        "per_charge": [asdict(charge) for charge in result.per_charge],
        "confused_pairs": [
            {"missed": missed, "named": named, "cases": count} for missed, named, count in result.confused_pairs()
        ],
        "worst_mistakes": [
            {"row": cases.rows[wrong.place], "truth": wrong.truth, "charges": wrong.answer}
            for wrong in result.worst_mistakes()
        ],
    }
