"""Graded drills as a table."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.drills.grading import Grades
from pipelines.drills.marking import changes
from pipelines.drills.marking.notes import by_drill, names_by_drill
from pipelines.i18n import _, join
from pipelines.tables.cells import Cells, Floats, Integers
from pipelines.tables.fields import match_columns
from pipelines.tables.write import Format, with_columns


def export(grades: Grades, own: pd.DataFrame, form: Format) -> pd.DataFrame:
    """One row a drill: the user's ``own`` columns with ours added, or for JSON Lines ours under their fixed keys."""
    if grades.apart is not None:
        own = _one_row_each(grades, own)
    added = _as_json(grades) if form == "jsonl" else _as_columns(grades)
    frame = pd.DataFrame(
        {name: pd.arrays.ArrowExtensionArray(v) if isinstance(v, pa.Array) else v for name, v in added.items()}
    )
    return frame if form == "jsonl" else with_columns(own, frame)


def _as_columns(grades: Grades) -> dict[str, object]:
    targets = grades.targets()
    words = changes.as_words(grades.observed, targets, bounds=grades.is_scored)
    advice = pc.binary_join(by_drill(len(grades), [(targets.drills, words)]), _("; "))
    added: dict[str, object] = {_("grade"): _names(grades, grades.ranks)}
    if grades.is_scored:
        added[_("score")] = grades.scores.round(6)
        for section, (points, _full) in _subtotals(grades).items():
            added[_("{section} points", section=section or _("Other items"))] = points.round(6)
    added[_("advice")] = pc.if_else(pc.equal(advice, ""), grades.why_no_targets(), advice)
    added[_("advised_grade")] = _names(grades, targets.reached)
    if grades.apart is not None:
        added[_("evaluators")] = np.bincount(grades.drill_of)
        added[_("disagreements")] = pc.binary_join(names_by_drill(grades.observed, grades.apart), join(["", ""]))
    return added | {_("notes"): pc.binary_join(by_drill(len(grades), [*grades.problems(), *grades.remarks()]), " ")}


def _as_json(grades: Grades) -> dict[str, object]:
    targets, count = grades.targets(), len(grades)
    unadvised = np.flatnonzero((targets.reached == grades.ranks) & (grades.ranks >= 0))
    said = [*grades.problems(), *grades.remarks(), (unadvised, grades.why_no_targets().take(unadvised))]
    added: dict[str, object] = {
        "row": grades.observed.rows,
        "grade": _names(grades, grades.ranks),
        "score": grades.scores,
        "advice": _json_list(by_drill(count, [(targets.drills, changes.as_json(grades.observed, targets))])),
        "advised_grade": _names(grades, targets.reached),
        "notes": _json_list(_quoted(by_drill(count, said))),
    }
    if subtotals := _subtotals(grades):
        pieces: list[object] = []
        for name, figures in subtotals.items():
            points, full = (
                pa.array(own.round(9), from_pandas=True).cast(pa.string()).fill_null("null") for own in figures
            )
            opening = f'{", " if pieces else "{"}{json.dumps(name, ensure_ascii=False)}: {{"points": '
            pieces += [opening, points, ', "out_of": ', full, "}"]
        added["sections"] = _json(pc.binary_join_element_wise(*pieces, "}", ""))
    if grades.apart is not None:
        added["evaluators"] = np.bincount(grades.drill_of)
        added["disagreements"] = _json_list(_quoted(names_by_drill(grades.observed, grades.apart)))
    return added


def _subtotals(grades: Grades) -> dict[str, tuple[Floats, Floats]]:
    """Each section's points and what they are out of; NaN for a drill with no score."""
    unscored = np.where(np.isnan(grades.scores), np.nan, 0)
    subtotals = {name: grades.marks.subtotal(items) for name, items in grades.model.sections.items()}
    return {name: (points + unscored, full + unscored) for name, (points, full) in subtotals.items()}


def _names(grades: Grades, ranks: Integers) -> pd.Categorical:
    return pd.Categorical.from_codes(ranks, grades.model.document.grades[::-1])


def _quoted(lists: pa.ListArray) -> pa.ListArray:
    coded = lists.values.dictionary_encode()
    texts = pa.array([json.dumps(text, ensure_ascii=False) for text in coded.dictionary.to_pylist()], pa.string())
    return pa.ListArray.from_arrays(lists.offsets, texts.take(coded.indices))


def _json_list(lists: pa.ListArray) -> pa.Array:
    return _json(pc.binary_join_element_wise("[", pc.binary_join(lists, ", "), "]", ""))


def _json(texts: pa.Array) -> pa.Array:
    return pa.ExtensionArray.from_storage(pa.json_(), texts)


def _one_row_each(grades: Grades, own: pd.DataFrame) -> pd.DataFrame:
    """What a drill's evaluators wrote alike stands once. Where they differ, each one's is listed."""
    firsts = np.unique(grades.drill_of, return_index=True)[1]
    merged, indicators = own.take(firsts), match_columns(grades.model.specs, map(str, own.columns)).values()
    for name in own.columns:
        cells = Cells.from_series(own[name])
        differs = np.bincount(grades.drill_of, cells.codes != cells.codes[firsts][grades.drill_of]) > 0
        if differs.any():
            rows = np.flatnonzero(cells.filled() | (name in indicators))
            listed = pc.binary_join(
                by_drill(len(firsts), [(grades.drill_of[rows], cells.texts.take(cells.codes[rows]))]), " | "
            )
            merged[name] = pd.arrays.ArrowExtensionArray(
                pc.if_else(differs, listed, cells.texts.take(cells.codes[firsts]))
            )
    return merged
