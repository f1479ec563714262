"""Numbers as people type them: separators, units, terms such as 1年6个月 and times such as 3分20秒."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.cells import Floats, Integers, Mask, matches
from pipelines.tables.units import UNITS, factor, family_of, usual_unit

NUMERALS = "零〇一二两三四五六七八九十百千壹贰叁肆伍陆柒捌玖拾佰仟"
NONE = r"(?i)^(无|没有|none|nil)$"
MANY = r"(?i)^(多次|数次|屡次|many times)$"
PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$"
_WITH_UNIT = r"^(?P<sign>[+\-−(]?) ?[¥$€£]? ?(?P<digits>-?\d[\d,.' ]*)(?P<unit>[^\d)]*|m2|m3)\)?$"
_UNIT = "|".join(sorted((re.escape(u) for u in UNITS if u[0] not in "十千百万亿"), key=len, reverse=True))
_PART = re.compile(
    rf"[零又, ]*?([\d.]+(?:[万亿][\d千百]*)?|[{NUMERALS}][{NUMERALS}万亿点]*|(?=半))(?:个?(半))? ?({_UNIT}|$)(半)?"
)
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,3})[:'′]([0-5]\d(?:\.\d+)?)(?:\"|′′|'')?")


@dataclass(frozen=True)
class Numbers:
    """Parsed values, NaN where unreadable, all in ``unit``.

    ``bare`` are the texts with no unit of their own. ``assumed_unit``: such stood among values in other units.
    ``rival_unit``: one of those that they fit far better. ``maybe_thousands``: every point could as well
    be a thousands separator. ``maybe_hours``: 1:50 was read as minutes and seconds.
    """

    values: Floats
    unit: str
    bare: Mask
    assumed_unit: bool = False
    rival_unit: str = ""
    maybe_thousands: bool = False
    maybe_hours: bool = False


def parse_numbers(texts: pa.Array, counts: Integers, *, stated: str = "", wanted: str | None = None) -> Numbers:
    """Read tidied texts. ``stated`` is the header's unit, and ``wanted`` the one that a model learned.

    With ``wanted``, even if it is ``""``, no cell's unit is decided by the other cells.

    >>> def read(*texts, **units):
    ...     found = parse_numbers(pa.array(texts), np.ones(len(texts), int), **units)
    ...     return found.values.tolist(), found.unit
    >>> read("1年6个月", "两年半", "3o")
    ([18.0, 30.0, nan], '个月')
    >>> read("1,800元", "1.2万", "无")
    ([1800.0, 12000.0, 0.0], '元')
    >>> read("1,5", "1.234,5")
    ([1.5, 1234.5], '')
    >>> read("120", "5000元", stated="万元")
    ([120.0, 0.5], '万元')
    """
    values = np.full(len(texts), np.nan)
    plain = matches(texts, PLAIN)
    values[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()
    units = np.zeros(len(texts), np.int16)  # positions in `names`
    names = [""]
    decimal_comma, in_hours = False, UNITS.get(stated or wanted or "") == ("time", 60)
    if not plain.all():
        texts = _without_added_seconds(texts)
        decimal_comma = _has_decimal_commas(texts, counts)
        rest = np.flatnonzero(~plain | (decimal_comma & matches(texts, r"^-?[1-9]\d{0,2}\.\d{3}$")))
        values[rest], found = _read_typed(texts.take(rest), decimal_comma, in_hours)
        names = list(dict.fromkeys(["", *found.dictionary.to_pylist()]))
        places = np.array([names.index(unit) for unit in found.dictionary.to_pylist()])
        units[rest] = places[found.indices.to_numpy()]
    values[np.isinf(values)] = np.nan
    used = np.bincount(units, counts * ~np.isnan(values), len(names))
    if wanted is None:
        unit = _column_unit({name: n for name, n in zip(names, used, strict=True) if n}, stated)
    else:
        unit = wanted or stated
    factors = np.array([_factor(name or stated, unit) for name in names])
    rival = "" if stated else _rival_unit(values, units, names, factors)
    values *= factors[units]
    if (factors != 1).any():
        values = np.round(values, 9)
    assumed = bool(used[0] and family_of(unit) in ("term", "time") and (factors[used > 0] != 1).any() and not stated)
    maybe_thousands = bool(
        not decimal_comma
        and matches(texts[:200], r"\.\d\d0$").any()
        and matches(texts, r"^(0|-?[1-9]\d{0,2}(\.\d{3})?)$").all()
    )
    bare = (units == 0) & ~np.isnan(values)
    if plain.all():
        return Numbers(values, unit, bare, maybe_thousands=maybe_thousands)
    values[matches(texts, NONE)] = 0
    maybe_hours = not in_hours and bool(matches(texts, r"^\d\d?:\d\d$").any())
    return Numbers(values, unit, bare, assumed, rival, maybe_thousands, maybe_hours)


def _without_added_seconds(texts: pa.Array) -> pa.Array:
    """Excel leaves 3:30 as it is typed, but turns 25:30 into 25:30:00. Beside a real 01:05:00 that stays hours."""
    long, turned = matches(texts, r"^\d+:\d\d:\d\d"), matches(texts, r"^(2[4-9]|[3-9]\d|[1-9]\d\d):\d\d:00$")
    if not turned.any() or (long & ~turned).any():
        return texts
    return pc.if_else(turned, pc.utf8_slice_codeunits(texts, 0, -3), texts)


def _rival_unit(values: Floats, units: Integers, names: list[str], factors: Floats) -> str:
    """Beside 90万, 120 may be 120万, and 3500 is not: the bare numbers look like the others only in their unit."""
    bare = np.abs(values[(units == 0) & (np.abs(values) > 0)])
    for place in np.flatnonzero(np.abs(np.log(factors)) > 1) if len(bare) else ():
        marked = np.abs(values[(units == place) & (np.abs(values) > 0)])
        if len(marked):
            middle, step = np.median(bare), abs(np.log(factors[place]))
            apart = abs(np.log(middle / np.median(marked * factors[place])))
            if marked.min() / 10 <= middle <= marked.max() * 10 and apart > min(0.75 * step, np.log(100)):
                return names[place]
    return ""


def _has_decimal_commas(texts: pa.Array, counts: Integers) -> bool:
    """Whether cells such as 1,5 outweigh those such as 1.5. One slip does not turn every 8,500 into 8.5."""
    commas, points, either = (
        counts[matches(texts, pattern)].sum()
        for pattern in (
            r"^\D?\D?([\d. ]*\d,(\d{1,2}|\d{4,})|(0|\d{4,}|\d+\.\d{3}),\d+|\d+(\.\d{3}){2,})\D*$",
            r"\.(\d{1,2}|\d{4,})\D*$|,\d{3}[,.]|^-?0\.",
            r"^\D?\D?[1-9]\d{0,2},\d{3}\D*$",
        )
    )
    return bool(commas > points and (not either or commas > 1 + either / 10))


def _read_typed(texts: pa.Array, decimal_comma: bool, in_hours: bool) -> tuple[Floats, pa.DictionaryArray]:
    """Values and their units. One number with one unit is read by Arrow; anything longer in Python."""
    texts = pc.replace_substring_regex(texts, r"^(有期徒刑|拘役) ?|(元)/月$", r"\2")
    parts = pc.extract_regex(texts, _WITH_UNIT)
    sign, digits, unit = (pc.utf8_trim_whitespace(pc.fill_null(part, "")) for part in parts.flatten())
    unit = pc.utf8_lower(unit)
    group, point = (r"[.' ]", ",") if decimal_comma else (r"[,' ]", r"\.")
    simple = matches(digits, rf"^-?(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)({point}\d+)?$")
    simple &= pc.is_in(unit, pa.array(["", *UNITS])).to_numpy(zero_copy_only=False)
    bare = pc.replace_substring(pc.replace_substring_regex(digits.filter(simple), group, ""), ",", ".")
    values = np.full(len(texts), np.nan)
    values[simple] = bare.cast(pa.float64()).to_numpy()
    values[matches(sign, r"[-−(]")] *= -1
    values[matches(texts, r"^\(") != matches(texts, r"\)$")] = np.nan
    longer = [_read_phrase(text.lower(), in_hours) for text in texts.filter(~simple).to_pylist()]
    values[~simple] = [value for value, _unit in longer]
    unit = pc.replace_with_mask(unit, ~simple, pa.array([unit for _value, unit in longer], pa.string()))
    return values, unit.dictionary_encode()


def _read_phrase(text: str, in_hours: bool) -> tuple[float, str]:
    """A clock time, a number in words, or several parts of one family, in the family's usual unit."""
    if clock := _CLOCK.fullmatch(text):
        minutes = int(clock[1] or 0) * 60 + int(clock[2]) + float(clock[3]) / 60
        return minutes * (60 if in_hours and not clock[1] and ":" in text else 1), "分钟"
    text = re.sub(
        r"^(\d+)天(?=\d+个?小?时)", lambda days: f"{int(days[1]) * 24}h", re.sub(r"(?<=分)(\d\d?)$", r"\1秒", text)
    )
    text = re.sub("^百分之(.+)", r"\1%", text)
    total, families, position, last = 0.0, set(), 0, np.inf
    while position < len(text) <= 30 and (part := _PART.match(text, position)):
        family, size = UNITS.get(part[3], ("", 1.0))
        amount = _amount(part[1]) + 0.5 * bool(part[2] or part[4])
        if (size >= last and size != 60) or (part[3] == "年" and amount > 99):  # out of order, or a calendar year
            return np.nan, ""
        total, position, last = total + amount * size, part.end(), size
        families.add(family)
    if position < len(text) or len(families) != 1:
        return np.nan, ""
    return total, usual_unit(families.pop())


def _amount(text: str) -> float:
    try:
        if text.isascii():
            return float(text or 0)
        import cn2an

        return float(cn2an.cn2an(text, "smart"))
    except (ValueError, KeyError):
        return np.nan


def _column_unit(used: dict[str, float], stated: str) -> str:
    """The header's unit, or the one that all cells share, or their family's usual one."""
    families: Counter[str] = Counter()
    for unit, count in used.items():
        if unit:
            families[UNITS[unit][0]] += int(count)
    if not families:
        return stated
    family = families.most_common(1)[0][0]
    if stated and family_of(stated) != family and factor(next(u for u in used if family_of(u) == family), stated):
        return stated
    if set(families) == {"term", "time"} and all(factor(unit, "分钟") for unit in used if unit):
        return "分钟"
    if stated and UNITS[stated][0] == family and ("" in used or family != "term"):
        return stated
    own = [unit for unit in used if unit and UNITS[unit][0] == family]
    size = UNITS[own[0]][1]
    keeps_its_unit = family != "money" and size != 12 and ("" not in used or size == 1)
    return own[0] if len({UNITS[unit][1] for unit in own}) == 1 and keeps_its_unit else usual_unit(family)


def _factor(unit: str, target: str) -> float:
    """What turns ``unit`` into ``target``, or with no target into its family's usual one. NaN if nothing does."""
    if unit not in UNITS:
        return 1.0
    return (factor(unit, target) or np.nan) if target in UNITS else UNITS[unit][1]
