"""One drill as its planner and evaluators describe it: its facts, its sheets and its log."""

import datetime as dt
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pydantic import BaseModel

from pipelines.drills.grading import Grades, grade
from pipelines.drills.model import DrillModel
from pipelines.drills.reading import events
from pipelines.drills.reading.events import Event, Interval, Moment
from pipelines.drills.reading.sheets import EVALUATOR, Sheet, answers_of
from pipelines.drills.review import Review, review
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import find_column, match_columns
from pipelines.tables.frames import as_text, learn_types

# What a table of drills may call each fact, the likeliest first.
_HEADERS = {
    "name": "演练名称 名称 演练项目 演练 演练编号 编号 name drill",
    "date": "演练日期 日期 演练时间 date",
    "unit": "单位 演练单位 单位名称 参演单位 学校 企业 unit school",
    "plan": "预案 演练预案 预案名称 演练类型 类型 plan type",
    "organiser": "组织单位 主办单位 组织者 总指挥 organiser organizer",
    "place": "地点 演练地点 地区 place region",
    "evaluator": " ".join(EVALUATOR),
    "objectives": "演练目的 演练目标 objectives",
    "scenario": "演练情景 情景 场景 scenario",
    "participants": "参演人员 参加人员 participants",
    "remarks": "备注 remarks",
    "expert_grade": "专家评定 专家等级 评估等级",
}


class Drill(BaseModel):
    """``spans`` has the two events that the planner chose for a timed indicator. ``group`` is its region or type."""

    name: str = ""
    date: dt.date | None = None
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
    expert_grade: str = ""
    sheets: list[Sheet] = []
    events: list[Event] = []
    spans: dict[str, tuple[str, str]] = {}

    def add_sheets(self, sheets: Iterable[Sheet]) -> None:
        """Take more sheets. One from an evaluator who already has one is their correction of it.

        One with no name is always another evaluator's, unless the very same is already here.
        """
        self.sheets = [sheet for sheet in self.sheets if sheet.evaluator or any(sheet.answers.values())]
        earlier = {sheet.evaluator: sheet for sheet in self.sheets if sheet.evaluator}
        for sheet in [sheet for sheet in sheets if sheet not in self.sheets]:
            if old := earlier.pop(sheet.evaluator, None):
                old.answers, old.notes = sheet.answers, sheet.notes
            else:
                self.sheets.append(sheet)

    def add_events(self, more: Iterable[Event]) -> None:
        """Take more events. None is repeated, and each takes the place of its own line that has no time yet."""
        new = [event for event in more if event not in self.events]
        timed = {event.what for event in new}
        self.events = [event for event in self.events if event.time or event.what not in timed] + new

    @property
    def is_observed(self) -> bool:
        """Whether anything has been written on a sheet or in the log."""
        return any(any(sheet.answers.values()) for sheet in self.sheets) or any(event.time for event in self.events)

    def evaluators(self) -> list[str]:
        """A different name for each sheet."""
        names = [
            sheet.evaluator.strip() or sheet.source or _("Evaluator {number}", number=i)
            for i, sheet in enumerate(self.sheets, 1)
        ]
        return [f"{name} ({i})" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]

    def log(self, model: DrillModel) -> tuple[list[Moment], list[Interval], list[Message]]:
        """The timeline, the indicators that it times, and what is wrong in it."""
        moments, problems = events.timeline(self.events)
        spans, more = events.spans(model.indicators, moments, self.spans)
        return moments, spans, problems + more

    def answers(self, model: DrillModel) -> pd.DataFrame:
        """A row for each sheet, and one for the log, which counts as one more evaluator. It reads as a file does."""
        rows = dict(zip(self.evaluators(), (sheet.answers for sheet in self.sheets), strict=True))
        rows = {name: answers for name, answers in rows.items() if any(answers.values())}
        if timed := self.log(model)[1]:
            rows[_("Event log")] = {span.indicator.name: span.answer for span in timed}
        cells = [[answers.get(name, "") for name in model.specs] for answers in rows.values() or [{}]]
        frame = pd.DataFrame(cells, list(rows) or [_("This drill")], list(model.specs), dtype="str")
        return frame.assign(**{by.name: self.group}) if (by := model.document.group_by) else frame

    def review(self, model: DrillModel) -> Review:
        """Its grade, explained."""
        answers = self.answers(model)
        return review(grade(model, answers, drill=np.zeros(len(answers), int) if len(answers) > 1 else None))

    def notes_on(self, name: str) -> list[str]:
        """What the evaluators noted about an indicator."""
        return list(dict.fromkeys(filter(None, (sheet.notes.get(name, "").strip() for sheet in self.sheets))))


def facts_in(grades: Grades, raw: pd.DataFrame) -> pd.DataFrame:
    """Each graded drill's own facts, from the table that it was graded from, under the names of `Drill`'s fields."""
    facts = _row_facts(grades, raw)
    merged = facts.where(facts != "").groupby(grades.drill_of).first() if grades.apart is not None else facts
    return merged.astype(object).where(merged.notna(), "").reset_index(drop=True)


def drills_in(grades: Grades, raw: pd.DataFrame) -> list[Drill]:
    """The graded drills, each with its own facts and a sheet for each of its rows."""
    drills = [
        Drill.model_validate(own | {"date": own["date"] or None}) for own in facts_in(grades, raw).to_dict("records")
    ]
    for row, (place, evaluator) in enumerate(zip(grades.drill_of, _row_facts(grades, raw)["evaluator"], strict=True)):
        drills[place].sheets.append(Sheet(evaluator=evaluator, answers=answers_of(grades.sheets, row)))
    return drills


def _row_facts(grades: Grades, raw: pd.DataFrame) -> pd.DataFrame:
    """With no column for the name, it is the unit's, or else the first that is no indicator."""
    model, columns = grades.model, {}
    indicators = match_columns(model.specs, raw.columns, refuse_rivals=False).values()
    free = [name for name in raw.columns if name not in indicators]
    for fact, headers in _HEADERS.items():
        matched = match_columns(headers.split(), free, refuse_rivals=False)
        if header := next((matched[header] for header in headers.split() if header in matched), None):
            columns[fact] = header
    if first := columns.get("unit") or next((name for name in free if name not in columns.values()), None):
        columns.setdefault("name", first)
    if by := model.document.group_by:
        columns["group"] = find_column(by.name, raw.columns)
    if len(raw) != len(grades.sheets):
        raw = raw.loc[grades.sheets.rows]
    text = as_text(raw[list(set(columns.values()))]).fillna("").reset_index(drop=True)
    facts = {fact: text[columns[fact]].str.strip() if fact in columns else "" for fact in [*_HEADERS, "group"]}
    return pd.DataFrame(facts | {"date": _dates(raw[columns["date"]]) if "date" in columns else ""}, text.index)


def _dates(cells: pd.Series) -> np.ndarray | str:
    """ISO dates, and ``""`` where there is none."""
    try:
        days = learn_types(cells.to_frame("date"), [ColumnSpec("date", "date")]).frame["date"].to_numpy("datetime64[D]")
    except UserError:  # They could be day-first or month-first, and no date is better than a wrong one.
        return ""
    return np.where(np.isnat(days), "", days.astype(str))
