"""Dates in their usual spellings. The order of day and month is taken from the column, never guessed."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.cells import Floats, matches, rewrite
from pipelines.tables.options import DateOrder

_TIME = r"(?:[ T]*(?P<h>\d{1,2})[:时](?P<m>\d\d?)分?(?::?(?P<s>\d\d)秒?(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?$"
_THREE = r"^(?P<a>\d{4}|\d\d?) ?[-/.年] ?(?P<b>\d\d?) ?[-/.月] ?(?P<c>\d{4}|\d\d?) ?[日号]?" + _TIME
_MONTH_NAME = r"(?i)^[\w ,./:-]{0,14}\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[\w ,./:-]{1,30}$"
_ORDERS: dict[DateOrder, tuple[int, int, int]] = {
    "year-first": (0, 1, 2),
    "day-first": (2, 1, 0),
    "month-first": (2, 0, 1),
}
EXCEL_EPOCH = -25569
YEAR = r"^(19|20)\d\d年?$"
# What Excel shows for a year that is typed into a date's cell.
YEAR_AS_DAY = r"^1905[-/.年]0?[3-9][-/.月]\d\d?日?$"


@dataclass(frozen=True)
class Dates:
    """Days since 1970, NaN where unreadable. ``ambiguous`` is a text that reads two ways, if there is one."""

    days: Floats
    ambiguous: str | None = None


def parse_dates(texts: pa.Array, *, expected: bool = False, order: DateOrder | None = None) -> Dates:
    """Read tidied texts. Where dates are ``expected``, Excel's serial numbers, 2024.03 and 1975 count too.

    >>> parse_dates(pa.array(["1970年1月2日", "19700103", "4 Jan 1970", "31/01/1970"])).days.tolist()
    [1.0, 2.0, 3.0, 30.0]
    >>> parse_dates(pa.array(["03/04/2024"])).ambiguous
    '03/04/2024'
    """
    spelled = rewrite(texts, matches(texts, r"^[〇零一二三四五六七八九]{4}年"), _from_numerals)
    spelled = rewrite(spelled, matches(spelled, _MONTH_NAME + "|(?i)^[\\d/. :-]+[ap]m$"), _from_english)
    spelled = pc.replace_substring_regex(spelled, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    if expected:
        spelled = rewrite(spelled, matches(spelled, YEAR_AS_DAY), _year_typed)
        spelled = pc.replace_substring_regex(spelled, r"^((?:19|20)\d\d)年?$", r"\1-1-1")
        spelled = pc.replace_substring_regex(spelled, r"^([03-9]\d|2[1-9]|1[0-8])(\d\d)(\d\d)$", r"\1年\2月\3")
        if matches(spelled, r"^\d{4}\.0\d$").any():  # Beside 1990.03, Excel has turned 1990.10 into 1990.1.
            spelled = pc.replace_substring_regex(spelled, r"^(\d{4}\.1)$", r"\10")
        spelled = pc.replace_substring_regex(spelled, r"^(\d{4})\.(\d)$", r"\1-\2")
    month = r"^((?:19|20)\d\d)(?:[-/年](\d\d?)月?" + (r"|\.?(\d\d))$" if expected else "())$")
    spelled = pc.replace_substring_regex(spelled, month, r"\1-\2\3-1")
    texts_of_parts = [pc.fill_null(part, "") for part in pc.extract_regex(spelled, _THREE).flatten()]
    parts = [pc.utf8_lpad(part, 1, "0").cast(pa.int64()).to_numpy() for part in texts_of_parts]
    long = [pc.binary_length(part).to_numpy() == 4 for part in texts_of_parts[:3]]
    has_year_mark = matches(spelled, "年")
    readings = {}
    for name, (y, m, d) in _ORDERS.items():
        year = np.where(long[y], parts[y], parts[y] + np.where(parts[y] <= 35, 2000, 1900))
        readings[name] = _days(year, parts[m], parts[d])
        readings[name][pc.binary_length(texts_of_parts[y]).to_numpy() < 2] = np.nan
    settled = long[0] | has_year_mark
    days = np.where(settled, readings["year-first"], np.nan)
    fits = {name: int((~np.isnan(reading[~settled])).sum()) for name, reading in readings.items()}
    best = [order] if order and fits[order] else [name for name in fits if fits[name] == max(fits.values())]
    days[~settled] = readings[best[0]][~settled]
    differs = np.flatnonzero(~settled & (np.abs(readings[best[0]] - readings[best[-1]]) > 0))
    days += (parts[3] * 3600 + parts[4] * 60 + parts[5]) / 86400
    if expected:
        serial = matches(spelled, r"^[1-5]\d{4}(\.\d+)?$")
        days[serial] = spelled.filter(serial).cast(pa.float64()).to_numpy() + EXCEL_EPOCH
    return Dates(days, texts[int(differs[0])].as_py() if len(differs) else None)


def iso_date(days: float) -> str:
    """A number of days since 1970 as ISO text, with the time only if it is not midnight."""
    return str(np.datetime64(round(days * 86400), "s")).removesuffix("T00:00:00")


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> Floats:
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    date = start.astype("datetime64[D]") + (day - 1)
    real = (year >= 1800) & (year <= 2200) & (month >= 1) & (month <= 12) & (date.astype(start.dtype) == start)
    return np.where(real, date.astype(np.int64), np.nan)


def _year_typed(text: str) -> str:
    return f"{parse_dates(pa.array([text])).days[0] - EXCEL_EPOCH:.0f}"


def _from_numerals(text: str) -> str:
    import cn2an

    try:
        return re.sub(r"[^年月日号]+", lambda run: f"{cn2an.cn2an(run[0].replace('〇', '零'), 'smart'):.0f}", text)
    except (ValueError, KeyError):
        return text


def _from_english(text: str) -> str:
    """Month names become numbers; a twelve-hour time after a numeric date becomes a 24-hour one."""
    from datetime import datetime

    from dateutil.parser import parse

    try:
        if re.match(r"[\d/.-]{6,} ", text):
            date, time = text.split(" ", 1)
            return f"{date} {parse(time):%H:%M:%S}"
        read = parse(text, default=datetime(1, 1, 1), ignoretz=True)
    except (ValueError, OverflowError):
        return text
    return read.isoformat(" ", "seconds")
