"""Answers in a category column: which spellings are one answer, and their natural order."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from pipelines.tables.cells import tidy
from pipelines.tables.numbers import MANY, NUMERALS, parse_numbers

_YES_NO = dict.fromkeys(("是", "是的", "true", "yes", "√", "✓"), "yes") | dict.fromkeys(
    ("否", "不是", "false", "no", "×", "✗"), "no"
)
# These mean yes and no only where every other answer does.
_YES_NO_TOO = {"有": "yes", "y": "yes", "t": "yes", "无": "no", "没有": "no", "n": "no", "f": "no"}
_PLAIN_MARKS = str.maketrans("–—‘’“”", "--''\"\"")
_SEVERAL = re.compile(r" ?[、,;|] ?")
_SCALES = [
    [step.split("/") for step in scale.split(",")]
    for scale in (
        "文盲/半文盲,小学,初中,高中,中专和中技/中专/中技/技校/职高,专科/大专,本科/大学,硕士/研究生,博士及以上/博士",
        "less than hs diploma,high school diploma,at least some college",
        "极低/很低,低/低风险,较低,中/中等/中风险,较高,高/高风险,很高/极高",
        "很差,差/不合格/不及格,较差,中/一般/合格/及格,较好,良/良好/好,优/优秀/很好",
        "一般,较大,重大,特别重大/特大",
        "无,轻微,轻/轻度/较轻,中/中度,较重,重/重度/严重",
        "小/少,中,大/多",
        "宽管,普管,严管",
        "vlow/very low/very_low,low/small,med/medium/middle/moderate,high/big/large,vhigh/very high/very_high",
        "very poor,poor/bad/unacc,fair/average/acc,good,very good/vgood,excellent",
    )
]
_AMOUNT = rf"[\d{NUMERALS}半][\d.,{NUMERALS}]*[^\d\-~至到–—+]*?(?:\d+个月)?"
_BANDS = [
    (kind, re.compile(pattern.replace("@", f"({_AMOUNT})")))
    for kind, pattern in (
        ("below", r"(?:less than|under|fewer than|below|<|不满|不足|未满|小于|少于|低于) ?@"),
        ("at most", r"(?:up to|<=|≤) ?@"),
        ("at most", r"@ ?(?:及?以下|以内|or less|or fewer|or younger|and under)"),
        ("above", r"(?:more than|greater than|over|above|>|超过|大于|高于) ?@"),
        ("at least", r"(?:at least|>=|≥) ?@"),
        ("at least", r"@ ?(?:及?以上|or more|or older|or over|and older|and over|and above|more|\+)"),
        ("between", r"(?:greater than |more than )?@ ?(?:-|~|至|到|–|—|to) ?@"),
    )
]


def answer_key(text: str) -> str:
    """Equal for spellings of one answer: any case, 是 for yes, 1.0 for 1, several values in any order.

    >>> answer_key("TRUE") == answer_key("是"), answer_key("罚金、没收") == answer_key("没收, 罚金")
    (True, True)
    """
    key = text.casefold()
    if not key.isalnum():
        key = re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])|(?<=\d)\.0+$", "", key)
        key = key.translate(_PLAIN_MARKS).rstrip(".。") or key
        key = "、".join(sorted(set(answer_parts(key)))) or key
    return _YES_NO.get(key, key)


def answer_keys(texts: Sequence[str], known: Sequence[str] = ()) -> list[str]:
    """`answer_key` of each text; 有/无 and Y/N count as yes and no if the ``known`` answers (or all) do."""
    keys = [answer_key(text) for text in texts]
    others = {_YES_NO_TOO.get(key, key) for key in (map(answer_key, known) if known else keys)}
    return [_YES_NO_TOO.get(key, key) for key in keys] if others <= {"yes", "no"} else keys


def find_answer(text: str, answers: Sequence[str]) -> str | None:
    """The one of ``answers`` that ``text`` is a spelling of."""
    key, *keys = answer_keys([tidy(text), *answers], answers)
    return answers[keys.index(key)] if key in keys else None


def answer_parts(text: str) -> list[str]:
    """The values in a cell that may hold several."""
    return [part for part in _SEVERAL.split(text) if part]


def shared_parts(answers: Sequence[str]) -> tuple[str, ...]:
    """The single values of a tick-all-that-apply column, or nothing if its commas are mere wording."""
    split = [answer_parts(answer) for answer in answers]
    seen = Counter(part for parts in split for part in set(parts))
    combined = [parts for parts in split if len(parts) > 1]
    reused = sum(any(seen[part] > 1 for part in parts) for parts in combined)
    return tuple(sorted(seen)) if 2 * reused > len(combined) and len(seen) <= 30 else ()


@lru_cache(maxsize=4096)
def band_of(text: str) -> tuple[float, float] | None:
    """The lowest and highest number that a band, or a single number, stands for.

    >>> band_of("3 or more"), band_of("1-2 years"), band_of("6个月以下"), band_of("盗窃")
    ((3.0, inf), (12.0, 24.0), (-inf, 6.0), None)
    """
    text = text.casefold()
    if text == "more" or re.match(MANY, text):
        return math.inf, math.inf
    if len(text) > 40 or not re.search(rf"[\d{NUMERALS}半]", text):
        return None
    kind, found = next(((kind, m) for kind, pattern in _BANDS if (m := pattern.fullmatch(text))), ("", None))
    ends = [end.strip() for end in found.groups()] if found else [text]
    if re.fullmatch(r"[\d.]+", ends[0]):  # In "1-2 years" the unit belongs to both ends.
        ends[0] += re.sub(r"^[\d.]+", "", ends[-1])
    if all(end.isascii() and end.isdigit() for end in ends):
        values = list(map(float, ends))
    else:
        values = parse_numbers(pa.array(ends), np.ones(len(ends), int)).values.tolist()
    if any(map(math.isnan, values)):
        return None
    low, high = values[0], values[-1]
    return {
        "below": (-math.inf, math.nextafter(high, -math.inf)),
        "at most": (-math.inf, high),
        "above": (math.nextafter(low, math.inf), math.inf),
        "at least": (low, math.inf),
    }.get(kind, (low, high))


def natural_order(answers: Sequence[str]) -> list[str] | None:
    """Answers from lowest to highest if they are bands or steps of a known scale.

    >>> natural_order(["10 or more", "2", "0"]), natural_order(["本科", "小学"]), natural_order(["男", "女"])
    (['0', '2', '10 or more'], ['小学', '本科'], None)
    """
    if not 2 <= len(answers) <= 60:
        return None
    for scale in _SCALES:
        steps = {word: place for place, words in enumerate(scale) for word in words}
        if all(answer.casefold() in steps for answer in answers):
            return sorted(answers, key=lambda answer: (steps[answer.casefold()], answer))
    bands = {}
    for answer in answers:
        # Codes such as 01 are names, not amounts.
        band = (0.0, 0.0) if answer == "无" else None if re.match(r"0\d", answer) else band_of(answer)
        if band is None:
            return None
        bands[answer] = band[::-1]
    if all(re.fullmatch(r"-?[\d.]+", answer) for answer in answers):
        return None  # Plain numbers are categories only when they are codes.
    return sorted(answers, key=lambda answer: (bands[answer], answer))
