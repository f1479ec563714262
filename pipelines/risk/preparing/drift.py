"""Notice when a new roster differs markedly from the one that a model was trained on."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pipelines.i18n import Message
from pipelines.questions import Question, quantile_cuts
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.tables.frames import as_numbers, spread_rows

_MARKED = 0.25  # the usual bar on the population stability index
_LEAST_ROWS = 20
_SAMPLE_ROWS = 20_000


class Profile(Stored):
    """How one column's values were spread in training."""

    question: Question
    shares: tuple[float, ...]


def profiles_of(frame: pd.DataFrame, specs: Iterable[ColumnSpec]) -> tuple[Profile, ...]:
    """The spread of each column over five ranges, or over its commonest answers."""
    profiles = []
    for spec in specs:
        rows = spread_rows(frame[[spec.name]], _SAMPLE_ROWS)
        if spec.kind == "category":
            common = [name for name in rows[spec.name].value_counts().index[:10] if name in spec.categories]
            question = Question(column=spec.name, groups=(*((name,) for name in common), ()), other=len(common))
        else:
            question = Question(column=spec.name, cuts=quantile_cuts(as_numbers(rows[spec.name]), 5))
        shares = np.bincount(question.answer(rows), minlength=question.size + 1) / len(rows)
        profiles.append(Profile(question=question, shares=shares.round(4).tolist()))
    return tuple(profiles)


def drift_notices(frame: pd.DataFrame, profiles: Sequence[Profile]) -> list[Message]:
    """A notice that names the columns which have shifted by more than a small roster would by luck."""
    frame, shifted = spread_rows(frame, _SAMPLE_ROWS), []
    for profile in profiles if len(frame) >= _LEAST_ROWS else ():
        before = np.array(profile.shares) + 0.002
        counts = np.bincount(profile.question.answer(frame), minlength=len(before))
        now = (counts + 2 * before) / (len(frame) + 2) + 0.002
        if ((now - before) * np.log(now / before)).sum() > _MARKED + 3 * len(before) / len(frame):
            shifted.append(label(profile.question.column))
    if not shifted:
        return []
    return [
        Message(
            "This roster differs markedly from the training one in: {columns}. The scores may be less reliable.",
            columns=shifted,
        )
    ]
