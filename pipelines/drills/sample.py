"""Simulated drills. None took place, and no expert graded them."""

import re

import numpy as np
import pandas as pd

from pipelines.drills.model import GRADES, DrillModel

TARGET = "评估等级"
_MARK = "模拟演练"  # "simulated drill", at the start of every name


def sample_drills(rows: int = 80, *, seed: int = 0) -> pd.DataFrame:
    """Earthquake drills in two regions that slowly improve over five years, graded by a noisy weighted sum."""
    random = np.random.default_rng(seed)
    progress = np.linspace(0, 1, rows)
    skill = random.normal(progress - 0.5, 0.7)
    alarm, responders, resources, loss, casualties, rescue = good = 0.6 * skill + random.normal(0, 0.8, (6, rows))
    overall = np.array([0.22, 0.2, 0.15, 0.08, 0.15, 0.2]) @ good + random.normal(0, 0.08, rows)
    return pd.DataFrame(
        {
            "演练名称": [f"{_MARK}{number:03}" for number in range(1, rows + 1)],
            "演练日期": (np.datetime64("2021-03-01") + (progress * 1750).astype(int)).astype(str),
            "地区": random.choice(["山区", "平原"], rows),
            "接警时间(分钟)": np.exp(1.75 - 0.4 * alarm).round(1),
            "人员到位率(%)": (82 + 9 * responders).clip(40, 100).round(),
            "资源到位率(%)": (79 + 10 * resources).clip(35, 100).round(),
            "经济损失(万元)": np.exp(5.5 - 0.6 * loss).round(),
            "伤亡人数": np.exp(2 - 0.8 * casualties).astype(int),
            "救援时间(分钟)": np.exp(4.7 - 0.35 * rescue).round(),
            TARGET: np.array(GRADES[::-1])[np.searchsorted([-0.55, 0.0, 0.55], overall)],
        }
    )


def is_sample(raw: pd.DataFrame) -> bool:
    """Whether a table is the sample, even after it was downloaded and uploaded again."""
    return any(re.fullmatch(rf"{_MARK}\d{{3,}}", str(cell)) for cell in raw.iloc[0])


def drill_template() -> pd.DataFrame:
    """An empty table under the sample's column names."""
    return sample_drills(1).iloc[:0]


def sample_observations(model: DrillModel, rows: int = 12, *, seed: int = 1) -> pd.DataFrame:
    """Simulated drills that fit any model, as text. They slowly improve, and none misses a veto."""
    random = np.random.default_rng(seed)
    columns: dict[str, object] = {
        "演练名称": [f"{_MARK}{number:03}" for number in range(1, rows + 1)],
        "演练日期": (np.datetime64("2026-01-05") + 28 * np.arange(rows)).astype(str),
    }
    if by := model.document.group_by:
        columns[by.name] = random.choice(by.categories, rows)
    skill = np.linspace(0.62, 0.88, rows) + random.normal(0, 0.06, rows)
    for one in model.indicators:
        worst, best = model.document.general.seen[one.name][:: one.sign]
        values = worst + (best - worst) * (skill + random.normal(0, 0.22, rows) + 9 * one.veto).clip(0, 1)
        answers, decimals = model.specs[one.name].categories, 0 if one.is_count else 1 if abs(best - worst) > 1 else 2
        columns[one.name] = [answers[round(value)] if answers else f"{round(value, decimals):g}" for value in values]
    return pd.DataFrame(columns)
