"""One drill as its planner and evaluators describe it: its facts, its sheets and its log."""

import datetime as dt
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from pipelines.drills.grading import Grades, grade
from pipelines.drills.model import DrillModel
from pipelines.drills.reading import events
from pipelines.drills.reading.events import Event, Moment, Span
from pipelines.drills.reading.sheets import EVALUATOR, Sheet, answers_of
from pipelines.drills.review import Review, review
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import match_columns
from pipelines.tables.frames import as_text, learn_types

# What a table of drills may call each fact, the likeliest first.
_HEADERS = {
    "name": "演练名称 名称 演练项目 演练 演练编号 编号 name drill",
    "date": "演练日期 日期 演练时间 date",
    "unit": "单位 演练单位 单位名称 参演单位 学校 企业 unit school",
    "plan": "预案 预案名称 演练类型 类型 plan type",
    "organiser": "组织单位 主办单位 组织者 总指挥 organiser organizer",
    "place": "地点 演练地点 地区 place region",
    "evaluator": " ".join(EVALUATOR),
    "objectives": "演练目的 演练目标 objectives",
    "scenario": "演练情景 情景 场景 scenario",
    "participants": "参演人员 参加人员 participants",
    "remarks": "备注 remarks",
}


class Drill(BaseModel):
    """``spans`` has the two events that the planner chose for a timed indicator. ``group`` is its region or type."""

    name: str = ""
    date: dt.date | None = Field(default_factory=dt.date.today)
    unit: str = ""
    plan: str = ""
    organiser: str = ""
    place: str = ""
    evaluator: str = ""
    objectives: str = ""
    scenario: str = ""
    participants: str = ""
    strengths: str = ""
    remarks: str = ""
    group: str = ""
    sheets: list[Sheet] = []
    events: list[Event] = []
    spans: dict[str, tuple[str, str]] = {}

    def add_sheets(self, sheets: Iterable[Sheet]) -> None:
        """Take more sheets. One from an evaluator who already has one is their correction of it."""
        earlier = {sheet.evaluator: sheet for sheet in self.sheets if sheet.evaluator}
        for sheet in sheets:
            if old := earlier.pop(sheet.evaluator, None):
                old.answers, old.notes = sheet.answers, sheet.notes
            else:
                self.sheets.append(sheet)

    def evaluators(self) -> list[str]:
        """A different name for each sheet."""
        names = [sheet.evaluator.strip() or _("Evaluator {number}", number=i) for i, sheet in enumerate(self.sheets, 1)]
        return [f"{name} ({i})" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]

    def log(self, model: DrillModel) -> tuple[list[Moment], list[Span], list[Message]]:
        """The timeline, the indicators that it times, and what is wrong in it."""
        moments, problems = events.timeline(self.events)
        spans, more = events.spans(model.indicators, moments, self.spans)
        return moments, spans, problems + more

    def answers(self, model: DrillModel) -> pd.DataFrame:
        """A row for each sheet, and one for the log, which counts as one more evaluator. It reads as a file does."""
        rows = dict(zip(self.evaluators(), (sheet.answers for sheet in self.sheets), strict=True))
        if timed := self.log(model)[1]:
            rows[_("Event log")] = {span.indicator.name: span.answer for span in timed}
        cells = [[answers.get(name, "") for name in model.specs] for answers in rows.values() or [{}]]
        frame = pd.DataFrame(cells, list(rows) or [""], list(model.specs), dtype="str")
        return frame.assign(**{by.name: self.group}) if (by := model.document.group_by) else frame

    def review(self, model: DrillModel) -> Review:
        """Its grade, explained."""
        answers = self.answers(model)
        return review(grade(model, answers, drill=np.zeros(len(answers), int) if len(answers) > 1 else None))

    def notes_on(self, name: str) -> list[str]:
        """What the evaluators noted about an indicator."""
        return list(dict.fromkeys(filter(None, (sheet.notes.get(name, "").strip() for sheet in self.sheets))))


def fact_columns(model: DrillModel, raw: pd.DataFrame) -> dict[str, str]:
    """Which of a table's columns holds each fact. With none for the name, it is the first that is no indicator."""
    indicators = match_columns(model.specs, raw.columns, refuse_rivals=False).values()
    free, found = [name for name in raw.columns if name not in indicators], {}
    for fact, headers in _HEADERS.items():
        matched = match_columns(headers.split(), free, refuse_rivals=False)
        if header := next((matched[header] for header in headers.split() if header in matched), None):
            found[fact] = header
    first = found.get("unit") or next((name for name in free if name not in found.values()), None)
    return ({"name": first} if first else {}) | found


def drills_in(grades: Grades, raw: pd.DataFrame) -> list[Drill]:
    """Each graded drill with the facts of its own rows. ``raw`` has the table's rows, or at least theirs."""
    model, sheets, raw = grades.model, grades.sheets, raw.loc[grades.sheets.rows]
    columns = fact_columns(model, raw)
    if by := model.document.group_by:
        columns["group"] = match_columns([by.name], raw.columns)[by.name]
    text = as_text(raw[list(set(columns.values()))]).fillna("")
    facts = pd.DataFrame({fact: text[header].str.strip() for fact, header in columns.items()}, raw.index)
    facts["date"] = _dates(raw[columns["date"]]) if "date" in columns else None
    drills: dict[int, Drill] = {}
    for row, (place, own) in enumerate(zip(grades.drill_of.tolist(), facts.to_dict("records"), strict=True)):
        if place not in drills:
            drills[place] = Drill.model_validate(own)
        drill = drills[place]
        drill.sheets.append(Sheet(evaluator=own.get("evaluator", ""), answers=answers_of(sheets, row)))
        for fact, value in own.items():
            if not getattr(drill, fact):
                setattr(drill, fact, value)
    return [drills[place] for place in sorted(drills)]


def _dates(cells: pd.Series) -> list[dt.date | None]:
    try:
        days = learn_types(cells.to_frame("date"), [ColumnSpec("date", "date")]).frame["date"]
    except UserError:  # They could be day-first or month-first, and a report had better have no date than a wrong one.
        return [None] * len(cells)
    return [None if pd.isna(day) else day.date() for day in days]
