"""How grades have moved over time."""

import pandas as pd

from pipelines.drills.model import DrillModel
from pipelines.tables.categories import find_answer


def trend(model: DrillModel, frame: pd.DataFrame, grades: pd.Series) -> pd.Series:
    """The mean rank by the frame's first date column: by day, or by quarter for a long history."""
    dates = frame.select_dtypes("datetime")
    if dates.empty:
        return pd.Series(dtype=float)
    order = list(model.document.grades[::-1])
    named = {grade: find_answer(str(grade).removesuffix(".0"), order) for grade in grades.dropna().unique()[:100]}
    ranks = pd.Series(
        grades.map({grade: order.index(name) for grade, name in named.items() if name}).to_numpy(float),
        dates.iloc[:, 0],
    ).dropna()
    ranks = ranks[ranks.index.notna()]
    return ranks.groupby(ranks.index.to_period("Q" if len(ranks) > 30 else "D").start_time).mean()
