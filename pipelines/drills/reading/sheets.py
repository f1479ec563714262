"""Evaluators' sheets and rows of drills, as answers under the model's own names."""

import re
from pathlib import PurePath

import pandas as pd
from pydantic import BaseModel

from pipelines.drills.indicators import AWARDED
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.checklist import HEADERS
from pipelines.drills.reading.forms import read_forms
from pipelines.drills.reading.items import POINTS
from pipelines.drills.reading.observations import Observations, Status, observe
from pipelines.drills.reading.wording import quality, read_phrase
from pipelines.errors import UserError
from pipelines.i18n import join
from pipelines.storage.source import Source
from pipelines.tables import read_table
from pipelines.tables.cells import tidy
from pipelines.tables.fields import header_key, match_columns
from pipelines.tables.frames import as_text

# The labels of our blank sheet in both languages, and those of offices' own sheets.
EVALUATOR = ("评估人", "Evaluator", "评估员", "评估人员", "评委", "考评员", "观察员")
_OBSERVED = ("评估结果", "Observed", "实测值", "实测", "实际值", "实际情况", "考核情况", "结果", "评价", "answer")
_ANSWER = (*_OBSERVED, *POINTS)
_NOTE = ("问题与说明", "Problems and notes", "备注", "存在问题", "扣分原因", "问题", "note", "notes")
_SIGNED = re.compile(rf"(?:{'|'.join(EVALUATOR)})(?:签[名字])? ?: ?([^\s:_]+)(?=\s|$)")
_TICK = re.compile("[√✓✔☑●○◯▲vVyY是]")
_MOST_SHEETS = 60


class Sheet(BaseModel):
    """What one evaluator wrote, by indicator, as it was typed. ``source`` is the file or tab that it came from."""

    evaluator: str = ""
    source: str = ""
    answers: dict[str, str] = {}
    notes: dict[str, str] = {}


def read_sheets(model: DrillModel, name: str, source: Source) -> list[Sheet]:
    """One drill's sheets from a file with a row for each item, or else with a row for each evaluator."""
    forms = read_forms(source, [*model.specs, *_ANSWER, *_NOTE, *HEADERS["indicator"].split()])
    stem = PurePath(name).stem
    if 2 * len(match_columns(model.specs, forms[0].cells.columns)) > len(model.specs):
        return _by_evaluator(model, read_table(source).raw, stem)
    listed = [(form, _listed(model, form.cells)) for form in forms]
    if not (fitting := [(form, rows) for form, rows in listed if 2 * len(rows) >= len(model.specs)]):
        raise UserError(
            "{name} does not fit the standards in use. Download a blank sheet that does. Their items are: {items}",
            name=name,
            items=join(model.specs, most=5),
        )
    sheets = []
    for form, rows in fitting:
        if rows.index.has_duplicates:
            raise UserError(
                "{name} lists {item} twice. Keep one.", name=name, item=rows.index[rows.index.duplicated()][0]
            )
        signed = next(filter(None, (_SIGNED.search(tidy(line)) for line in form.lines)), None)
        note = next(iter(match_columns(_NOTE, rows.columns, refuse_rivals=False).values()), None)
        for header, answers in _answers(model, rows).items():
            labelled = form.cells[form.cells.isin(EVALUATOR).any(axis=1)].get(answers.name, [])
            names = (header, *labelled, signed and signed[1])
            notes = {item: said for item, said in rows[note].items() if said} if note else {}
            sheets.append(
                Sheet(
                    evaluator=str(next(filter(None, names), "")),
                    source=form.name if len(fitting) > 1 else stem,
                    answers=answers[answers != ""].to_dict(),
                    notes=notes,
                )
            )
    if not sheets:
        raise UserError("{name} has no answers. Write them in a column named 评估结果 or Observed.", name=name)
    return sheets


def _by_evaluator(model: DrillModel, raw: pd.DataFrame, name: str) -> list[Sheet]:
    if len(raw) > _MOST_SHEETS:
        raise UserError("{name} has {count:,} rows, too many for one drill's evaluators.", name=name, count=len(raw))
    who = next(iter(match_columns(EVALUATOR, raw.columns, refuse_rivals=False).values()), None)
    names = as_text(raw[[who]])[who].fillna("") if who else [""] * len(raw)
    observed = observe(raw, model.indicators, model.specs)[0]
    return [
        Sheet(evaluator=own.strip(), source=name, answers=answers_of(observed, row)) for row, own in enumerate(names)
    ]


def answers_of(observed: Observations, row: int) -> dict[str, str]:
    """One row's cells, each able to stand alone: a number whose unit was in the file's header is converted."""
    answers = {}
    for item, indicator in enumerate(observed.indicators):
        typed, status = observed.typed(item, row), observed.status[item, row]
        phrase, value = read_phrase(typed), observed.best[item, row]
        is_bare = re.fullmatch(r"\d+(\.\d+)?", amount := phrase.low or phrase.high)
        if is_bare and abs(float(amount) - value) > 1e-5 and not observed.specs[indicator.name].categories:
            sign = "" if status == Status.VALUE else "≥" if (status == Status.AT_BEST) == (indicator.sign < 0) else "≤"
            typed = f"{sign}{value:.12g}{'%' * (indicator.unit == '%')}"
        if typed:
            answers[indicator.name] = typed
    return answers


def _items(model: DrillModel, cells: pd.Series) -> pd.Series:
    """The indicator that each cell of a column names. Those named apart by their sections are taken in order."""
    waiting: dict[str, list[str]] = {}
    for one in model.indicators:
        for key in {header_key(one.name), header_key(one.name.removeprefix(f"{one.section}·"))}:
            waiting.setdefault(key, []).append(one.name)
    found = []
    for cell in cells:
        names = waiting.get(header_key(cell), [None])
        found.append(names.pop(0) if len(names) > 1 else names[0])
    return pd.Series(found, cells.index, dtype=object)


def _listed(model: DrillModel, cells: pd.DataFrame) -> pd.DataFrame:
    """The rows that are about an indicator, by its name."""
    items = max((_items(model, cells[column]) for column in cells.columns), key=lambda found: found.notna().sum())
    return cells[items.notna()].set_axis(items.dropna())


def _answers(model: DrillModel, rows: pd.DataFrame) -> dict[str, pd.Series]:
    """The column of answers, or the headers of those that are ticked; or else each evaluator's own, by its header."""
    written = _written(model, rows)
    ticks = [
        c for c in rows.columns if quality(tidy(c)) is not None or read_phrase(tidy(c)).meaning == "not applicable"
    ]
    if len(ticks) > 1 and rows[ticks].any(axis=None):
        said = [_ticked(row, bool(model.specs[item].categories)) for item, row in rows[ticks].iterrows()]
        marked = pd.Series(said, rows.index)
        is_ticked = (marked != "") & rows.index.map(lambda item: bool(model.specs[item].categories)).to_numpy(bool)
        return {"": marked.where(is_ticked | (written == ""), written)}
    if written.any():
        return {"": written}
    return {header: rows[header] for header in rows.columns if header.startswith(EVALUATOR) and rows[header].any()}


def _written(model: DrillModel, rows: pd.DataFrame) -> pd.Series:
    """What was observed, or else the points awarded. Under 得分, 10 for a timed item is 10 points and no time."""
    headers = match_columns(_ANSWER, rows.columns, refuse_rivals=False)
    observed, points = (
        next((rows[headers[name]] for name in names if name in headers and rows[headers[name]].any()), None)
        for names in (_OBSERVED, POINTS)
    )
    if points is None:
        return pd.Series("", rows.index) if observed is None else observed
    is_awarded = rows.index.isin([one.name for one in model.indicators if one.unit in AWARDED])
    points = points.where(is_awarded, points.str.replace(r"^([\d.]+)分?$", r"得\1分", regex=True))
    if observed is None:
        return points
    return observed.where((observed != "") & ~(is_awarded & (points != "")), points)


def _ticked(cells: pd.Series, has_answers: bool) -> str:
    """The header over a tick, or over the points for an answer. A cross is no, and other text stands for itself."""
    filled = {str(header): cell for header, cell in cells.items() if read_phrase(tidy(cell)).meaning != "blank"}
    ticks = [
        header
        for header, cell in filled.items()
        if _TICK.fullmatch(cell) or (has_answers and cell.isdecimal() and cell != "0")
    ]
    return " ".join(ticks or dict.fromkeys(filled.values()))
