"""``mingjian charge``: train, predict and evaluate."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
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
    from pipelines.charges.answer import Answer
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
    add: Annotated[
        bool, typer.Option("--add", help="Add the cases to the shipped model, which keeps its charges.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Train a model on facts and their charges, and test it on some of them."""
    from pipelines.charges import training
    from pipelines.charges.card import METHODS
    from pipelines.charges.model import model_class
    from pipelines.storage.atomic import atomic_write

    common.check_output(output, file)
    if add and method != "linear":
        raise UserError("Cases can be added only to the shipped linear model. Leave out --method.")
    model_class(method)
    with atomic_write(output) as written:
        cases = _cases(_open(file, reading), facts, charges)
        with _progress(_("Training")) as watch:
            settings = Settings(length, epochs, folds, seed)
            trained = training.add_cases(cases, seed, watch) if add else training.train(cases, method, settings, watch)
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
                "before": trained.before and _report(trained.before, trained.test),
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
    if trained.before and trained.before.metrics:
        common.say(_("Before the cases were added, the score was {score:.3f}.", score=trained.before.metrics.score))
    _print_metrics(trained.evaluation)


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
    decided: Annotated[
        Path | None, typer.Option("--similar", metavar="FILE", help="With --text: decided cases to find its like in.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="DOCX", help="With --text: write a Word note.")] = None,
    *,
    reading: Reading,
) -> None:
    """Name the likely charges of one text, or of every row of a file."""
    if text is not None and file is None and output is None:
        cases = _cases(_open(decided, reading), facts, None) if decided else None
        if report:
            common.check_output(report, *filter(None, [model, decided]))
        _predict_text(_model(model), text, cases, report, as_json)
        return
    if text is not None or file is None or output is None:
        raise UserError("Give either a FILE and -o OUT, or --text TEXT.")
    if decided or report:
        raise UserError("--similar and --report are for one case. Give it with --text.")
    from pipelines.charges.batch import export, predict_file
    from pipelines.charges.cases import facts_column
    from pipelines.storage.atomic import atomic_write
    from pipelines.tables.write import format_of

    form = format_of(output)
    common.check_output(output, file, *filter(None, [model]))
    fitted, opened = _model(model), _open(file, reading)
    facts = facts_column(opened, facts)
    common.notify([_("The facts are read from the column {column}.", column=facts)])
    with atomic_write(output) as written, _progress(_("Reading cases")) as watch:
        counts = export(opened, facts, predict_file(fitted, opened, facts, watch), written, form)
    if as_json:
        common.print_json({"rows": counts.rows, "abstained": counts.abstained, "charges": dict(counts.charges)})
        return
    common.say(_("Wrote {rows:,} rows to {path}.", rows=counts.rows, path=output))
    common.say(counts.headline)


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
    """Measure a model on cases whose charges are known. A case with none is checked for getting none."""
    from pipelines.charges import evaluation

    fitted = _model(model)
    cases = _cases(_open(file, reading), facts, charges, blank_is_no_crime=True)
    with _progress(_("Reading cases")) as watch:
        result = evaluation.evaluate(fitted, cases.texts, cases.labels, watch)
    if unknown := result.charges[len(fitted.classes_) :]:
        names = join(unknown, most=10)
        common.notify([_("The model does not know these charges, so it misses them: {names}", names=names)])
    if as_json:
        common.print_json(_report(result, cases))
        return
    _print_metrics(result)
    if pairs := result.confused_pairs():
        common.say("")
        common.print_table([_("True charge"), _("Named instead"), _("Cases")], pairs)


def _model(path: Path | None) -> ChargeModel:
    from pipelines.charges.methods import shipped_model
    from pipelines.charges.model import ChargeModel

    model = ChargeModel.load(path) if path else shipped_model()
    common.notify(model.warnings())
    return model


def _open(file: Path, reading: Reading) -> CaseFile:
    from pipelines.charges.files import open_case_files

    cases = open_case_files(reading.files(file), reading.options)
    common.notify(cases.notices)
    return cases


def _cases(file: CaseFile, facts: str | None, charges: list[str] | None, *, blank_is_no_crime: bool = False) -> Cases:
    from pipelines.charges.cases import read_cases

    cases = read_cases(file, facts, charges or (), blank_is_no_crime=blank_is_no_crime)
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


def _predict_text(model: ChargeModel, text: str, decided: Cases | None, report: Path | None, as_json: bool) -> None:
    from pipelines.charges.answer import Answer
    from pipelines.charges.batch import Prediction, as_record
    from pipelines.charges.law.names import listed
    from pipelines.charges.similar import CaseIndex

    answer = Answer.of(model, text)
    similar: list[dict[str, Any]] = [
        {
            "row": decided.rows[match.place],
            "charges": match.charges,
            "similarity": round(match.similarity, 3),
            "passages": [match.text[start:end] for start, end in match.evidence.passages],
        }
        for match in (CaseIndex(decided).like(text) if decided else [])
        if decided
    ]
    if report:
        from pipelines.reports.charges import case_note

        common.write_bytes(report, case_note(answer, model, date.today()))
    if as_json:
        record = as_record(Prediction(answer.opinion, answer.people))
        common.print_json(record | {"evidence": answer.passages} | ({"similar": similar} if decided else {}))
        return
    _print_answer(answer)
    for match in similar:
        common.say(_("Similar: row {row}, {charges}", row=match["row"], charges=listed(match["charges"]) or _("none")))
        common.say("\n".join(f"  “{passage}”" for passage in match["passages"]))
    if decided and not similar:
        common.say(_("None of your decided cases is like this one."))


def _print_answer(answer: Answer) -> None:
    from pipelines.charges.law.catalogue import article
    from pipelines.charges.law.names import full_name
    from pipelines.charges.opinion import percent

    opinion = answer.opinion
    if opinion.reason:
        common.say(answer.headline)
    for charge, probability in opinion.charges:
        common.say(f"{answer.name(charge)}  {percent(probability)}  {article(charge)}  {answer.who(charge)}".rstrip())
        for passage in answer.passages[charge]:
            common.say(f"  “{passage}”")
    if others := [f"{full_name(charge)} {percent(probability)}" for charge, probability in opinion.runners_up]:
        common.say(_("Runners-up: {names}", names="; ".join(others)))
    for caution in opinion.cautions:
        common.say(_("Caution: {caution}", caution=caution))


def _print_metrics(result: Evaluation) -> None:
    from pipelines.charges.evaluation import METRIC_NAMES

    if metrics := result.metrics:
        common.say(_("On {cases:,} test cases:", cases=metrics.cases))
        figures = [f"{getattr(metrics, key):.3f}" for key in METRIC_NAMES]
        common.print_table([str(name) for name in METRIC_NAMES.values()], [figures])
    if result.no_charge_summary:
        common.say(str(result.no_charge_summary))


def _report(result: Evaluation, cases: Cases) -> dict[str, Any]:
    from pipelines.charges.metrics import Metrics

    figures = result.metrics.model_dump() if result.metrics else dict.fromkeys(Metrics.model_fields) | {"cases": 0}
    return figures | {
        "no_charge": {"cases": result.without_charge, "given_a_charge": result.wrongly_charged},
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
