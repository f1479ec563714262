"""Numbers and dates as cases write them. The texts have been through `text.normalised`."""

import re
from datetime import date

_DIGITS = dict(zip("零一二三四五六七八九两几数", [*range(10), 2, 9, 9], strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_TOKEN = re.compile(r"\d+(?:\.\d+)?|.")
_DATE = re.compile(r"(?<!\d)(19[89]\d|20\d\d)(?:[年./-](\d\d?)(?=[月./-])|年)(?![^,。]{0,6}出?生)")
NUMBER = r"(?:\d[\d,]{0,15}(?:\.\d{1,6})?|[零一二三四五六七八九两几数十百千万亿]){1,12}+"


def number(written: str) -> float:
    """The value of a number in digits, characters or both. “A few” counts as nine.

    >>> [number(text) for text in ("1,200", "4.6万", "四万八", "一百零五", "十二", "几百", "一百六")]
    [1200.0, 46000.0, 48000.0, 105.0, 12.0, 900.0, 160.0]
    """
    if written.isdecimal():
        return float(written)
    total = section = digit = 0.0
    place = 1.0  # of a last digit: 四万八 ends in thousands
    for token in _TOKEN.findall(written.replace(",", "")):
        if token not in _UNITS:
            digit = _DIGITS[token] if token in _DIGITS else float(token)
            place = 1 if token == "零" or len(token) > 1 else place
            continue
        if _UNITS[token] < 10**4:
            section += (digit or 1) * _UNITS[token]
        else:
            total, section = total + (section + digit or 1) * _UNITS[token], 0
        digit, place = 0, _UNITS[token] / 10
    return total + section + digit * place


def dated_before(text: str, day: date) -> bool:
    """Whether the text has dates, and all of them are surely earlier than ``day``, the first of a month.

    >>> dated_before("2019年5月", date(2021, 3, 1)), dated_before("2019年至2021年", date(2021, 3, 1))
    (True, False)
    """
    months = [(int(year), int(month or 12)) for year, month in _DATE.findall(text)]
    return bool(months) and max(months) < (day.year, day.month)
