"""Why a person's level is not what it was: an answer, an officer's decision, or another model."""

from collections.abc import Callable, Sequence

import numpy as np

from pipelines.i18n import _
from pipelines.office.records import Record
from pipelines.risk.model import RiskModel
from pipelines.risk.scoring import score_answers
from pipelines.tables.fields import label


def causes(pairs: Sequence[tuple[Record | None, Record | None]], model_of: Callable[[str], RiskModel]) -> list[str]:
    """For each earlier and later assessment, what lies between them. Of the answers, only those that count."""
    found: list[list[str]] = [[] for _pair in pairs]
    by_model: dict[str, list[tuple[int, str, dict[str, str], dict[str, str]]]] = {}
    for place, (before, after) in enumerate(pairs):
        if before is None or after is None:
            continue
        if after.override != before.override:
            found[place].append(_decision(after))
        if after.model != before.model:
            found[place].append(_("another model or version is in use"))
        old, new = before.details.get("answers", {}), after.details.get("answers", {})
        for column in (column for column in new if old.get(column, new[column]) != new[column]):
            by_model.setdefault(after.model, []).append((place, column, new | old, new))
    for version, changes in by_model.items():
        for (place, column, old, new), points in zip(changes, _effects(model_of(version), changes), strict=True):
            if points is not None:
                values = {"column": label(column), "old": old[column] or _("blank"), "new": new[column] or _("blank")}
                text = _("{column}: {old} → {new}", **values)
                found[place].append(_("{change} ({points:+g} points)", change=text, points=points) if points else text)
    return [_("; ").join(texts) for texts in found]


def _decision(record: Record) -> str:
    if record.override and record.decision:
        return _("officer's decision: {reason}", reason=record.decision.reason)
    return _("the officer's decision no longer differs from the computed level")


def _effects(model: RiskModel, changes: list[tuple[int, str, dict[str, str], dict[str, str]]]) -> list[float | None]:
    """The points that each changed answer made, 0 if it mattered but has none, and None if it did not matter.

    It is tried both as the last change and as the first, because two changes can hide each other.
    """
    trials = [
        answers
        for _place, column, old, new in changes
        for answers in (new, new | {column: old[column]}, old | {column: new[column]}, old)
    ]
    scored = score_answers(model, trials)
    ends = (scored.totals.least, scored.totals.most) if model.scale else (scored.probability,)
    results = np.column_stack([scored.level, *ends]).reshape(len(changes), 2, 2, -1)
    matters = (results[:, :, 0] != results[:, :, 1]).any(axis=(1, 2)).tolist()
    points = np.nan_to_num(scored.total[::4] - scored.total[1::4]).round(9).tolist()
    return [own if counts else None for own, counts in zip(points, matters, strict=True)]
