"""Where the blanks are: which go together, and which are explained by another column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.i18n import Message, join
from pipelines.questions import Question
from pipelines.storage.model_file import Stored
from pipelines.tables.cells import Mask
from pipelines.tables.fields import header_key, known_field, label
from pipelines.tables.frames import spread_rows

_MOST_ANSWERS = 30


class NotApplicable(Stored):
    """A column has no value for people whose ``by`` column is one of ``answers``; it has for ``others``."""

    by: str
    answers: tuple[str, ...]
    others: tuple[str, ...]

    def rows(self, frame: pd.DataFrame) -> Mask:
        """The rows that the column does not apply to."""
        return Question(column=self.by, groups=(self.answers,)).answer(frame) == 0

    def explain(self, column: str) -> Message:
        """The pattern in words."""
        names = {"column": label(column), "by": label(self.by)}
        if len(self.others) <= len(self.answers):
            return Message("{column} is blank unless {by} is {values}.", values=join(self.others, most=6), **names)
        return Message("{column} is always blank when {by} is {values}.", values=join(self.answers, most=6), **names)


def find_not_applicable(frame: pd.DataFrame) -> dict[str, NotApplicable]:
    """Columns that are blank for every row with certain answers elsewhere, too often for chance."""
    frame = spread_rows(frame, max(4000, 2_000_000 // max(frame.shape[1], 1)))
    blanks = frame.isna()
    blanks = blanks.loc[:, blanks.any() & ~blanks.all()]
    blank = blanks.to_numpy(np.float32)
    totals = blank.sum(axis=0)
    found: dict[str, tuple[float, NotApplicable]] = {}
    for by, series in frame.items():
        if not blank.size or series.dtype != "category" or not 2 <= len(series.cat.categories) <= _MOST_ANSWERS:
            continue
        names = np.array(series.cat.categories, object)
        member = (series.array.codes == np.arange(len(names))[:, None]).astype(np.float32)
        size, missing = member.sum(axis=1)[:, None], member @ blank  # answers by columns
        always = (missing >= 0.99 * size) & (size > 0)
        explained = (missing * always).sum(axis=0)
        for i in np.flatnonzero(explained):
            column = blanks.columns[i]
            others = names[~always[:, i] & (size[:, 0] > 0)]
            by_chance = (totals[i] / len(frame)) ** explained[i]
            is_known = _is_known(column, by, others)
            share = explained[i] / totals[i] + is_known
            if len(others) and (is_known or (by_chance < 1e-6 and share >= 0.3)) and share > found.get(column, (0,))[0]:
                found[column] = (
                    share,
                    NotApplicable(by=by, answers=tuple(names[always[:, i]]), others=tuple(others)),
                )
    return {column: pattern for column, (_share, pattern) in found.items()}


def _is_known(column: str, by: str, answers: np.ndarray) -> bool:
    field = known_field(column)
    code, _sign, value = (field.only_when if field else "").partition("=")
    return bool(code) and header_key(code) == header_key(by) and list(answers) == [value]


@dataclass(frozen=True)
class Together:
    """Two columns that are often blank in the same rows."""

    first: str
    second: str
    rows: int
    correlation: float


def missing_together(frame: pd.DataFrame, *, most: int = 12) -> list[Together]:
    """The pairs of columns whose blanks go together most strongly."""
    blanks = spread_rows(frame, 20_000).isna()
    blanks = blanks.loc[:, blanks.any() & ~blanks.all()]
    if blanks.shape[1] < 2:
        return []
    strength = np.triu(np.corrcoef(blanks.to_numpy(np.float32), rowvar=False), 1)
    pairs = np.column_stack(np.unravel_index(np.argsort(-strength, axis=None)[:most], strength.shape))
    return [
        Together(a, b, int((frame[a].isna() & frame[b].isna()).sum()), float(strength[i, j]))
        for i, j in pairs
        if strength[i, j] >= 0.3
        for a, b in [blanks.columns[[i, j]]]
    ]


def missing_matrix(frame: pd.DataFrame, *, strips: int = 200) -> pd.DataFrame:
    """The share of blanks in each column, for up to ``strips`` runs of rows named by their first row."""
    starts = np.unique(np.linspace(0, len(frame), strips, endpoint=False).astype(int))
    sizes = np.diff(starts, append=len(frame))
    shares = {
        name: np.add.reduceat(series.isna().to_numpy(), starts, dtype=np.int32) / sizes
        for name, series in frame.items()
    }
    return pd.DataFrame(shares, index=frame.index[starts])
