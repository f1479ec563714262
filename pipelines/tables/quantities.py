"""A column of numbers in the unit and on the scale that a model learned, with its codes told from its values."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.tables.cells import Floats, Integers, Mask, matches
from pipelines.tables.fields import header_words
from pipelines.tables.numbers import MANY, NONE, Numbers, parse_numbers
from pipelines.tables.spec import ColumnSpec, seen_range
from pipelines.tables.units import (
    UNITS,
    factor,
    family_of,
    header_unit,
    is_foreign,
    is_measure,
    is_measured_in,
    units_like,
    usual_unit,
)

MISSING_CODES = (-99, -999, -9999, -99999, -999999, -888, -8888, -88888, -7777, -9998)
_LIKELY_CODES = (-1, -9, -8, -88, -777, -998, -997, 99, 999, 9999, 99999, 999999, 9999999, 888, 8888, 998, 9998)
# No one is aged "none", and a step that never happened did not take no time.
_NEVER_NONE = re.compile(r"年龄|时间|用时|时长|\b(age|time|min)\b")
_RATE = re.compile(r"率|比例|占比|\b(rate|share|ratio|percent)")
_SMALL_RATE = re.compile(
    r"伤|亡|故障|[失错]误|误[报差]|损|缺|漏|差错|[不未]|犯|增|降|error|fail|loss|death|injur|growth"
)
_PERSONAL_AMOUNT = re.compile(r"月收入|工资|罚金|income|salary|wage")
_SENTENCE = re.compile(r"刑期|期限|缓刑|考验期|sentence|term")
_LONGEST_SENTENCE_YEARS = 25


@dataclass
class Quantities:
    """``codes`` are the texts that stand for a blank. Each remark has the texts that it is about."""

    spec: ColumnSpec
    values: Floats
    codes: Mask
    remarks: list[tuple[Message, Mask]] = field(default_factory=list)


def read_quantities(header: str, stated: str, texts: pa.Array, counts: Integers, spec: ColumnSpec) -> Quantities:
    """Read tidied texts by ``spec``, or learn it if it has seen nothing. ``stated`` is the unit that the file gives."""
    if stated and spec.unit in UNITS and factor(stated, spec.unit) is None:
        raise UserError(
            "{column} is in {unit}, which cannot be converted to the {wanted} that the model uses. "
            "Convert the column and correct its unit.",
            column=header,
            unit=stated,
            wanted=spec.unit,
        )
    wanted = spec.unit or (_unit_learned(header, stated, texts, counts, spec) if spec.seen else None)
    numbers = parse_numbers(texts, counts, stated=stated, wanted=wanted)
    typed = numbers.values / (factor(stated, numbers.unit) or 1) if stated and numbers.unit in UNITS else numbers.values
    found = Quantities(spec, numbers.values.copy(), np.zeros(len(texts), bool))
    _set_codes_aside(found, np.where(numbers.bare | bool(stated), np.round(typed, 6), np.nan), counts)
    _set_scale(found, numbers, header_words(header), matches(texts, "%"))
    if _NEVER_NONE.search(header_words(header)) or family_of(numbers.unit) in ("time", "age"):
        found.values[matches(texts, NONE)] = np.nan
    if (many := matches(texts, MANY)).any():
        highest = spec.seen[1] if spec.seen else np.nanmax(found.values, initial=0) + 1
        found.values[many] = max(highest, 3)
        message = Message(
            "In {column}, {count:,} of the cells give no exact count, and rank highest, as {value:g} ({examples}).",
            value=max(highest, 3),
        )
        found.remarks.append((message, many))
    _settle_spellings(found, numbers, texts, header_words(header))
    found.spec = spec if spec.seen else replace(spec, unit=numbers.unit, seen=seen_range(found.values))
    return found


def _unit_learned(header: str, stated: str, texts: pa.Array, counts: Integers, spec: ColumnSpec) -> str:
    """A model that learned bare numbers was never told their unit: it is the one in which this file's fit them."""
    assert spec.seen
    if in_name := header_unit(spec.name):
        return in_name
    low, high = spec.seen
    numbers = parse_numbers(texts, counts, stated=stated)
    unit = numbers.unit
    unknown = UserError(
        "{column} is in {unit}, but the model learned it with no unit, from {low:g} to {high:g}. "
        "Write it as in the training file, or train again with the unit in the header.",
        column=header,
        unit=stated or unit,
        low=low,
        high=high,
    )
    if is_foreign(header, stated) and stated != "分":
        raise unknown
    is_points = stated == "分" and not is_measured_in(header, stated)
    if is_points or not is_measure(unit) or family_of(unit) == "%" or len(units_like(unit)) < 2:
        return ""
    if family_of(unit) == "term" and _SENTENCE.search(header_words(header)) and _LONGEST_SENTENCE_YEARS < high <= 600:
        return usual_unit("term")
    telling = (numbers.values > 0) & (~numbers.bare | bool(stated))
    distances = {}
    for other in units_like(unit) if high > 0 and telling.any() else ():
        values = numbers.values[telling] * (factor(unit, other) or 1)
        outside = np.abs(np.log(values / np.clip(values, max(low, high / 1000), high)))
        distances[other] = float(np.average(outside, weights=counts[telling]))
    ranked = sorted(distances, key=distances.__getitem__)
    if not ranked or distances[ranked[1]] > 2 * distances[ranked[0]] + 0.1:
        return ranked[0] if ranked else ""
    usual = usual_unit(family_of(unit))
    if usual in ranked[:2] and (not stated or UNITS[stated] == UNITS[usual]):
        return usual
    raise unknown


def _set_codes_aside(found: Quantities, typed: Floats, counts: Integers) -> None:
    """-9999 among numbers that are never near it is a blank. 99 could be a value, so it is only named."""
    is_code = np.isin(typed, MISSING_CODES)
    is_likely = np.isin(typed, _LIKELY_CODES)
    if not (is_code.any() or is_likely.any()):
        return
    others = typed[~is_code & ~is_likely & ~np.isnan(typed)]
    low, high = others.min(initial=0), others.max(initial=0)
    found.codes = is_code & (typed < 5 * min(low, (found.spec.seen or (0,))[0]))
    found.values[found.codes] = np.nan
    message = Message("In {column}, {count:,} of the cells hold a code for a blank, and count as missing ({examples}).")
    found.remarks.append((message, found.codes))
    is_apart = np.where(typed < 0, low >= 0, (typed > 2 * high) & (bool(len(others)) | (counts > 2)))
    message = Message(
        "In {column}, {count:,} of the cells hold a likely code for a blank ({examples}). They were read as numbers. "
        "If they are codes, mark them as missing (in a command: --missing).",
    )
    found.remarks.append((message, is_likely & is_apart & (found.spec.seen is None)))


def _set_scale(found: Quantities, numbers: Numbers, words: str, has_sign: Mask) -> None:
    """Excel stores 85% as 0.85, and people type both. Each share is put on the scale of the others, or the model's."""
    spec, values = found.spec, found.values
    is_share = family_of(numbers.unit) == "%" or (not numbers.unit and bool(_RATE.search(words)))
    small = numbers.bare & (values > 0) & (values <= 2)
    if spec.seen and spec.is_fraction:
        shrunk = has_sign & (spec.unit != "%") | (is_share & (values > 10) & (values / 100 >= spec.seen[0] / 2))
        values[shrunk] = np.round(values[shrunk] / 100, 9)
        return
    if spec.seen:
        is_percent = spec.seen[0] > 2 or (spec.seen[1] > 50 and not _SMALL_RATE.search(words) and spec.seen[0] <= 0)
    else:
        large = values[~small & (values > 0)]
        is_percent = large.min() >= 10 if len(large) and not spec.unit else bool(spec.unit)
        is_percent &= not _SMALL_RATE.search(words)
    if is_share and is_percent:
        values[small] = np.round(values[small] * 100, 9)
        message = Message(
            "In {column}, {count:,} of the cells are shares of 1, and were read as percentages ({examples})."
        )
        found.remarks.append((message, small))


def _settle_spellings(found: Quantities, numbers: Numbers, texts: pa.Array, words: str) -> None:
    """Numbers that read two ways: settled where the column tells which, and otherwise named."""
    seen, bare = found.spec.seen, numbers.bare & ~found.codes & (numbers.values != 0)
    if numbers.rival_unit:
        doubtful = bare & ~((found.values >= seen[0]) & (found.values <= seen[1])) if seen else bare
        found.values[doubtful] = np.nan
        message = Message(
            "In {column}, {count:,} of the numbers are ambiguous and count as missing: they could be in {unit} or in "
            "{other} ({examples}). Put the unit in the header, or after each number.",
            unit=numbers.unit or usual_unit(family_of(numbers.rival_unit)),
            other=numbers.rival_unit,
        )
        found.remarks.append((message, doubtful))
    elif numbers.assumed_unit:
        message = Message(
            "{column} mixes units with bare numbers. The bare numbers were read as {unit}.", unit=numbers.unit
        )
        found.remarks.append((message, bare))
    if numbers.maybe_hours and not _scaled_to_fit(found, clocks := matches(texts, r"^\d+:\d\d$"), 60):
        message = Message("In {column}, a time such as 1:50 was read as minutes and seconds. For hours, write 1:50:00.")
        found.remarks.append((message, clocks))
    if numbers.maybe_thousands and not _scaled_to_fit(found, pointed := matches(texts, r"\."), 1000):
        is_in_yuan = UNITS.get(numbers.unit, ("", 1))[1] <= 1 and (not seen or seen[1] >= 1000)
        if is_in_yuan and _PERSONAL_AMOUNT.search(words):
            found.values[pointed] = np.round(found.values[pointed] * 1000, 9)  # A yuan has no thousandths.
            return
        message = Message(
            "In {column}, the point in values such as {value} was read as a decimal point. "
            "If it separates thousands, remove it from the file.",
            value=texts.filter(pointed)[0].as_py(),
        )
        found.remarks.append((message, pointed))


def _scaled_to_fit(found: Quantities, doubtful: Mask, scale: int) -> bool:
    """Take the other reading of 1:50 or 1.800 if that alone gives what the model saw in training."""
    values = found.values[doubtful]
    if not found.spec.is_far(values).all() or found.spec.is_far(values * scale).any():
        return False
    found.values[doubtful] = np.round(values * scale, 9)
    return True
