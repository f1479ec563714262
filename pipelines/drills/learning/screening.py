"""What in a history would flatter a model or should not be in one: IDs, people, totals, and copies of a drill."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from pipelines.drills.reading.failures import counts_harm, is_evacuation
from pipelines.drills.reading.presets import preset
from pipelines.i18n import Message
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.fields import header_words
from pipelines.tables.frames import Typed, as_numbers

_A_TOTAL = Message("a total score, which the grade is made from")
_A_VERDICT = Message("it restates the grade")
_PEOPLE = Message("it names people")
TELLING = (_A_TOTAL, _A_VERDICT, _PEOPLE)  # reasons that a planner may not expect, and so is told

_MOST_CATEGORIES = 40
_MOST_COPIES = 12
_TOTAL = re.compile(
    r"^(演练|评估|评价|考核|考评|专家|综合|最终|最后|平均|加权|实际?|合计|总)*(得分|分数|评分|成绩|分值|总分|总评分?|均分|合计)$|"
    r"^((total|overall|final|average|drill) )?(score|points|marks?)$|^total$"
)
_LIKE_A_TOTAL = re.compile(
    r"分(?!钟)|总|合计|指数|成绩|排名|名次|评|结果|\b(score|points|total|index|rank\w*|rating|result)\b"
)
_LIKE_A_VERDICT = re.compile(
    r"等级|等次|评级|评定|结论|结果|总评|总体|综合|是否(合格|通过|优秀)$|\b(grade|verdict|result|rating)\b"
)
_ROLE = re.compile(
    r"(指挥[长员官]?|[^无有]人|[^人]员|[^时]长|者|领导|专家|主任|教师|老师|带队|签字|签名|姓名)$|^人员$|"
    r"\b(commander|evaluator|assessor|observer|leader|chief|organi[sz]er|recorder|officer|led by)$"
)
_TITLED = re.compile(r"^.{1,3}(主任|校长|局长|队长|科长|厂长|镇长|书记|经理|老师|某某?)$")
_WHEN_OR_WHERE = re.compile(
    r"^(演练|所在|所属)?(年份|年度|年|月份|次序|场次|届次|地区|区域|地点|(组织|主办|参演)?单位|学校|乡镇)$|"
    r"^(year|month|region|district|place|unit|school)$"
)
_NAMES_THE_DRILL = re.compile(r"名称|编号|\b(name|id)$")


def screen(typed: Typed, ranks: Integers, stated: Collection[str]) -> dict[str, Message]:
    """The columns to leave out, with the reasons. A column that the planner has ``stated`` is trusted further."""
    reasons = {spec.name: _unusable(spec, len(ranks)) for spec in typed.specs}
    specs = [spec for spec in typed.specs if not reasons[spec.name] and spec.name not in stated]
    reasons |= {spec.name: _by_name(spec) for spec in specs}
    numbers = {
        s.name: as_numbers(typed.frame[s.name]) for s in typed.specs if s.kind == "number" and not reasons[s.name]
    }
    for spec in specs:
        if not reasons[spec.name] and sum(not reason for reason in reasons.values()) > 1:
            reasons[spec.name] = _by_values(spec, as_numbers(typed.frame[spec.name]), numbers, ranks)
    return {name: reason for name, reason in reasons.items() if reason}


def _unusable(spec: ColumnSpec, rows: int) -> Message | None:
    """A column that names each drill would have a perfect gain and teach nothing."""
    if spec.kind == "identifier" or len(spec.categories) > min(_MOST_CATEGORIES, max(0.6 * rows, 5)):
        return Message("a name or ID, or nearly as many answers as drills")
    if spec.kind in ("text", "empty"):
        return Message("free text or empty")
    is_constant = len(spec.categories) == 1 or (spec.seen and spec.seen[0] == spec.seen[1])
    # That no drill ever failed is what makes the first failure count.
    if is_constant and not (counts_harm(spec.name) or is_evacuation(spec.name)):
        return Message("the same in every drill")
    return Message("it says when or where, not how well") if spec.kind == "date" else None


def _by_name(spec: ColumnSpec) -> Message | None:
    words = header_words(spec.name)
    if _WHEN_OR_WHERE.search(words):
        return Message("it says when or where, not how well")
    if _NAMES_THE_DRILL.search(words):
        return Message("a name or ID, or nearly as many answers as drills")
    if spec.categories and not preset(spec).order and (_ROLE.search(words) or all(map(_TITLED.match, spec.categories))):
        return _PEOPLE
    return _A_TOTAL if _TOTAL.search(words) and spec.kind == "number" else None


def _by_values(spec: ColumnSpec, values: Floats, numbers: dict[str, Floats], ranks: Integers) -> Message | None:
    """A column that alone gives the grade is left out if its name, or being a sum of the others, shows why it does."""
    words, known = header_words(spec.name), ~np.isnan(values)
    if known.sum() < 8:
        return None
    if spec.categories:
        table = (
            pd.crosstab(values[known], ranks[known]).to_numpy() if _LIKE_A_VERDICT.search(words) else np.ones((2, 2))
        )
        return _A_VERDICT if table.max(axis=0).sum() >= 0.97 * table.sum() > table.sum(axis=1).max() else None
    ordered = ranks[known][np.argsort(values[known], kind="stable")]
    sort = np.sort(ordered)
    if preset(spec).confirmed or max((ordered == sort).mean(), (ordered[::-1] == sort).mean()) < 0.9:
        return None
    others = np.column_stack([np.ones(len(values)), *(own for name, own in numbers.items() if name != spec.name)])
    whole = known & ~np.isnan(others).any(axis=1)
    is_a_sum = False
    if 2 < others.shape[1] < whole.sum() / 2:
        left = values[whole] - others[whole] @ np.linalg.lstsq(others[whole], values[whole])[0]
        is_a_sum = left.var() < 0.02 * values[whole].var()
    return _A_TOTAL if is_a_sum or _LIKE_A_TOTAL.search(words) else None


def find_copies(typed: Typed, indicators: pd.DataFrame) -> Integers:
    """For each row, the first that is the same drill: by its name and date, or by values too alike to be chance."""
    originals = np.arange(len(indicators))
    chance = np.prod([(own.value_counts(normalize=True, dropna=False) ** 2).sum() for _name, own in indicators.items()])
    names = [s.name for s in typed.specs if s.kind != "number" and _NAMES_THE_DRILL.search(header_words(s.name))]
    context = [s.name for s in typed.specs if s.kind == "date" or _WHEN_OR_WHERE.search(header_words(s.name))]
    if names and (named := typed.frame[names].notna().all(axis=1).to_numpy()).any():
        first = _first_alike(typed.frame[list(dict.fromkeys(names + context))])
        if np.bincount(first[named]).max() <= _MOST_COPIES and len(np.unique(first[named])) >= 8:
            originals = np.where(named, first, originals)
    first = _first_alike(indicators)
    if chance * len(np.unique(first)) < 0.05:
        originals = pd.Series(originals).groupby(first).transform("min").groupby(originals).transform("min").to_numpy()
    return originals


def _first_alike(frame: pd.DataFrame) -> Integers:
    hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    _distinct, firsts, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts[inverse]
