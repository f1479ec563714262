"""The ``mingjian drill`` commands."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from pipelines.cli import common
from pipelines.cli.common import File, Json, ModelIn, ModelOut, Out
from pipelines.cli.reading import Reading, reads_files
from pipelines.errors import UserError
from pipelines.i18n import _

app = typer.Typer(help="Learn to grade emergency drills, and grade new ones.", no_args_is_help=True)


def _listed(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,，、]", text)]


@app.command()
@reads_files
def train(
    file: File,
    target: Annotated[str, typer.Option(metavar="COL", help="The grade's column.")],
    output: ModelOut,
    grades: Annotated[str | None, typer.Option(metavar="LIST", help="From best to worst, such as 优,良,中,差.")] = None,
    method: Annotated[Literal["auto", "id3", "scorecard"], typer.Option(help="auto compares both.")] = "auto",
    indicators: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Directions, units and what is controllable.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COL", help="A column to leave out.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COL", help="Train separately for each region or type.")] = None,
    bins: Annotated[int | None, typer.Option(min=2, max=10, help="K-Means' k; by default it is chosen.")] = None,
    prune: Annotated[bool, typer.Option(help="Prune the ID3 tree.")] = True,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Learn from graded drills and save the model."""
    from pipelines.drills.reading.checklist import read_checklist
    from pipelines.drills.training import Settings, Study
    from pipelines.tables import read_tables

    common.check_output(output, file, indicators or file)
    stated = read_checklist(indicators) if indicators else []
    table = read_tables(reading.files(file), reading.options)
    study = Study(
        table.raw,
        Settings(target, _listed(grades) if grades else None, stated, ignore or (), by, bins, prune),
    )
    model = study.model(method)
    common.write_bytes(output, model.to_bytes())
    common.notify([*table.notices_without(study.specs), *study.notices, *model.warnings()])
    if not as_json:
        common.print_card(model.card())
        return
    grader = model.document.general
    common.print_json(
        {
            "method": grader.rule.method,
            "grades": model.document.grades,
            "features": list(model.specs),
            "excluded": study.excluded,
            "indicators": [
                i.model_dump(include={"name", "unit", "better", "confirmed", "controllable"}) for i in grader.indicators
            ],
            "rows": len(study.ranks),
            "accuracy": grader.accuracy,
            "commonest_grade_accuracy": grader.commonest,
            **({"leaves": len(grader.rule.tree.leaves)} if grader.rule.tree else {}),
            "groups": {
                name: {"method": g.rule.method, "accuracy": g.accuracy} for name, g in model.document.groups.items()
            },
            "warnings": model.warnings(),
        }
    )


@app.command()
def example(
    name: Annotated[Literal["fire", "earthquake", "flood", "chemicals", "tabletop"], typer.Argument()],
    output: Out,
) -> None:
    """Write a made-up checklist to edit and give to `standards`."""
    from pipelines.drills.reading.checklist import indicators_table
    from pipelines.drills.standards import example as made_up
    from pipelines.tables.write import save

    save(indicators_table(made_up(name)), output)
    common.notify(
        [_("The examples are made up and follow no official standard. Edit, add or delete rows to match your plan.")]
    )


@app.command()
@reads_files
def standards(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An indicators table, or your own evaluation sheet.")],
    output: ModelOut,
    grades: Annotated[str, typer.Option(metavar="LIST", help="From best to worst.")] = "优,良,中,差",
    marks: Annotated[str, typer.Option(metavar="LIST", help="The pass mark of each grade but the worst.")] = "90,75,60",
    *,
    reading: Reading,
) -> None:
    """With no past drills, make a model from standards and weights."""
    from pipelines.drills.reading.checklist import read_checklist
    from pipelines.drills.standards import from_standards

    common.check_output(output, file)
    if not all(re.fullmatch(r"\d+(\.\d+)?", mark) for mark in _listed(marks)):
        raise UserError("Give a pass mark from 1 to 100 for every grade but the worst, highest first.")
    indicators = [one for _name, path in reading.files(file) for one in read_checklist(path, reading.options)]
    model = from_standards(indicators, _listed(grades), list(map(float, _listed(marks))))
    common.write_bytes(output, model.to_bytes())
    common.print_card(model.card())


@app.command()
@reads_files
def grade(
    model_file: ModelIn,
    file: File,
    output: Out,
    drill: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows that share its value are one drill's evaluators.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Give each drill a grade, and targets that reach the next one."""
    from pipelines.drills import grading
    from pipelines.drills.export import export
    from pipelines.drills.model import DrillModel
    from pipelines.tables.write import format_of, save

    form = format_of(output)
    common.check_output(output, file, model_file)
    model = DrillModel.load(model_file)
    table = reading.table(file, for_model=model.specs)
    grades = grading.grade(model, table.raw, drill=drill)
    save(export(grades, table.raw, form), output)
    common.notify([*grades.notices, *grades.ungraded_notices(), *model.warnings()])
    common.say(_("Wrote {rows:,} rows to {path}.", rows=len(grades), path=output))


@app.command()
def sheet(
    model_file: ModelIn,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help="An .xlsx to fill in, or a .docx to print.")
    ],
) -> None:
    """Write a blank sheet for evaluators that fits a model."""
    from pipelines.drills.model import DrillModel
    from pipelines.reports.drills.sheet import sheet_to_fill, sheet_to_print

    if not (make := {".xlsx": sheet_to_fill, ".docx": sheet_to_print}.get(output.suffix.lower())):
        raise UserError("The output {path} must end in .xlsx or .docx.", path=output)
    common.write_bytes(output, make(DrillModel.load(model_file)))


@app.command()
def report(
    model_file: ModelIn,
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET...", help="The evaluators' filled sheets.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DOCX", help="The report to write.")],
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="An event log: clock times and events.")] = None,
    name: Annotated[str, typer.Option(help="The drill's name.")] = "",
) -> None:
    """Merge one drill's sheets, and write its report."""
    from pipelines.drills.drill import Drill
    from pipelines.drills.model import DrillModel
    from pipelines.drills.reading.events import read_log_file
    from pipelines.drills.reading.sheets import read_sheets
    from pipelines.office.drills.evaluations import Evaluation
    from pipelines.reports.drills.evaluation import drill_report

    common.check_output(output, model_file, *sheets, *filter(None, [log]))
    model = DrillModel.load(model_file)
    read = [one for given in sheets for path in common.files_in(given) for one in read_sheets(model, path.name, path)]
    drill = Drill(name=name, sheets=read, events=read_log_file(log) if log else [])
    found = drill.review(model)
    common.write_bytes(output, drill_report(Evaluation(model, drill)))
    common.notify([*drill.log(model)[2], *found.remarks, *model.warnings()])
    common.say(_("Grade: {grade}", grade=found.grade or _("no grade")))
    common.say(found.basis)
