"""Excel's number formats: the text that a stored number stands for, and the number that a text stands for."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.cells import Floats, matches
from pipelines.tables.dates import EXCEL_EPOCH, parse_dates

GENERAL = "General"
_DATE, _TIME = "yyyy-mm-dd", "h:mm:ss"
# The formats that a file gives only by number. Those from 27 up depend on the locale, and are China's.
BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 18: "h:mm AM/PM", 20: "h:mm",
    22: f"{_DATE} hh:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
    **dict.fromkeys((14, 15, 17, 30), _DATE), 16: "d-mmm",
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    31: 'yyyy"年"m"月"d"日"',
    **dict.fromkeys((19, 21, 32, 33, 34, 35, 55, 56), _TIME),
}  # fmt: skip

_TOKEN = re.compile(r'(?i)"(?P<quoted>[^"]*)"|[\\!](?P<escaped>.)|[_*].|\[[^\]]*\]|general|g/通用格式|am/pm|.')
_FIRST_DAY, _LAST_DAY = 2200, 2_958_465


@dataclass(frozen=True)
class NumberFormat:
    """A ``clock`` shows hours and minutes only. ``digits`` and ``decimals`` are the fewest that are shown."""

    kind: Literal["number", "percent", "date", "time", "clock"] = "number"
    digits: int = 0
    decimals: int = 0
    before: str = ""
    after: str = ""
    words: tuple[tuple[float, str], ...] = ()

    def show(self, values: Floats) -> pa.Array:
        """What each cell shows, but with dates written year first and no digit rounded away.

        >>> def shown(code, *values):
        ...     return number_format(code).show(np.array(values, float)).to_pylist()
        >>> shown("00000", 7), shown("0%", 0.855), shown('0"秒"', 200), shown("h:mm", 3.5 / 24)
        (['00007'], ['85.5%'], ['200秒'], ['3:30'])
        >>> shown("m/d/yy", 45366, 1975)
        ['2024-03-15', '1975']
        """
        if self.kind in ("date", "time", "clock"):
            return self._show_moments(values)
        texts = _digits(values * 100 if self.kind == "percent" else values)
        if self.decimals:
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)$", r"\1.0")
        if self.decimals > 1:
            texts = pc.replace_substring_regex(texts, r"(\.\d)$", r"\10")
        if self.digits > 1:
            texts = pc.if_else(values >= 0, pc.utf8_lpad(texts, self.digits, "0"), texts)
        if self.before or self.after:
            texts = pc.binary_join_element_wise(self.before, texts, self.after, "")
        for value, word in self.words:
            texts = pc.if_else(values == value, word, texts)
        return texts

    def _show_moments(self, values: Floats) -> pa.Array:
        """A year, an age, 197503 or 19750312 typed into a date's cell stays that number, and is no day in 1905."""
        seconds = np.round(np.clip(values, 0, _LAST_DAY) * 86400).astype(np.int64)
        is_day = (values >= _FIRST_DAY) & (values <= _LAST_DAY) & ~((values > 1900_00) & (values < 2100_00))
        is_time = (values >= 0) & (values < (1 if self.kind == "date" else _FIRST_DAY))
        days = pa.array((seconds[is_day] + EXCEL_EPOCH * 86400).astype("datetime64[s]")).cast(pa.string())
        times = [
            f"{s // 3600}:{s // 60 % 60:02}"
            if self.kind == "clock" and not s % 60
            else f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}"
            for s in seconds[is_time].tolist()
        ]
        texts = pc.replace_with_mask(_digits(values), is_day, pc.replace_substring(days, " 00:00:00", ""))
        return pc.replace_with_mask(texts, is_time, pa.array(times, pa.string()))

    def read(self, texts: pa.Array) -> Floats:
        """The number to store for each text, or NaN."""
        if self.kind == "date":
            return parse_dates(texts).days - EXCEL_EPOCH
        if self.kind in ("time", "clock"):
            hours, minutes, seconds = _captured(texts, r"^(?P<h>\d{1,5}):(?P<m>\d\d):?(?P<s>\d\d|)$")
            return (hours * 3600 + minutes * 60 + np.nan_to_num(seconds)) / 86400
        number = r"(?P<n>-?\d+(?:\.\d+)?(?:E[+-]\d\d)?)"
        (values,) = _captured(pc.replace_substring(texts, ",", ""), rf"^\Q{self.before}\E{number}\Q{self.after}\E$")
        for value, word in self.words:
            values = np.where(matches(texts, rf"^\Q{word}\E$"), value, values)
        return _rounded(values / 100) if self.kind == "percent" else values


@lru_cache(maxsize=1024)
def number_format(code: str) -> NumberFormat:
    """What a format's code does to positive numbers. Currency signs, colours and scaling are only decoration."""
    tokens = list(_TOKEN.finditer(code))
    section = tokens[: next((place for place, token in enumerate(tokens) if token[0] == ";"), None)]
    literals = [token["quoted"] or token["escaped"] or ("" if token[0].isascii() else token[0]) for token in section]
    marks = [
        "#" if token[0].lower() in ("general", "g/通用格式") else "" if literal or token[0][0] in '_*"' else token[0]
        for token, literal in zip(section, literals, strict=True)
    ]
    marks = [mark.lower() if not re.match(r"(?i)\[(?!(h+|m+|s+)\])", mark) else "" for mark in marks]
    pattern = "".join(marks)
    if re.search("[yd]|aaa", pattern) or re.fullmatch(r"[m\W]*m[^\]\w]*", pattern):
        return NumberFormat("date")
    if re.search(r"[hs]|\[m", pattern):
        return NumberFormat("clock" if re.fullmatch(r"\[?h+\]?:m+@?", pattern) else "time")
    words = tuple((float(n), word) for n, word in re.findall(r'\[=(-?\d+)\]"?([^";\\#0@]+)"?(?=;|$)', code))
    places = [place for place, mark in enumerate(marks) if mark in ("0", "#", "?")]
    # A comma after the digits, or a point among them that is mere text, shows thousands of what is stored.
    if not places or any(literals[places[0] : places[-1]]) or re.search(r"[0#],+(?![0#,])|e[+-]|/", pattern):
        return NumberFormat(words=words)
    before, after = (
        re.sub(r"[\s¥￥$€£\\]", "", "".join(part)) for part in (literals[: places[0]], literals[places[-1] :])
    )
    decimals = len(re.findall("0", pattern.partition(".")[2]))
    return NumberFormat(
        "percent" if "%" in pattern else "number",
        digits=0 if "." in pattern or "%" in pattern else min(pattern.count("0"), 30),
        # Three would make 1.2 look like the thousands of 1.200.
        decimals=decimals if decimals < 3 else 0,
        before=before,
        after="%" if "%" in pattern else after,
        words=words,
    )


def _rounded(values: Floats) -> Floats:
    """To the 15 significant digits that Excel keeps, so that 0.1 + 0.2 is 0.3."""
    size = np.abs(values)
    usual = (size >= 1e-7) & (size < 1e15)
    scale = 10.0 ** (14 - np.floor(np.log10(np.where(usual, size, 1e14))))
    return np.where(usual, np.round(values * scale) / scale, values)


def _digits(values: Floats) -> pa.Array:
    texts = pa.array(_rounded(values) + 0.0).cast(pa.string())
    size = np.abs(values)
    extreme = (size >= 1e9) | ((size < 1e-4) & (size > 0))
    spelled = pa.array([f"{value:.15G}" for value in values[extreme].tolist()], pa.string())
    return pc.replace_with_mask(texts, extreme, spelled)


def _captured(texts: pa.Array, pattern: str) -> list[Floats]:
    groups = pc.extract_regex(texts, pattern).flatten()
    numbers = (pc.if_else(pc.equal(group, ""), None, group).cast(pa.float64()) for group in groups)
    return [column.to_numpy(zero_copy_only=False, writable=True) for column in numbers]
