"""Units of measure: which are known, and how those of one family convert."""

import re
import unicodedata

# family -> size in the family's usual unit -> spellings. The first spelling of size 1 names that unit.
_FAMILIES: dict[str, dict[float, str]] = {
    "term": {
        1: "个月 月 month months mo",
        12: "年 year years yr yrs",
        1 / 30: "天 日 day days",
        7 / 30: "周 week weeks",
    },
    "time": {
        1: "分钟 分 min mins minute minutes",
        60: "小时 个小时 时 h hr hrs hour hours",
        1 / 60: "秒 秒钟 s sec secs second seconds",
    },
    "money": {
        1: "元 块 rmb cny yuan",
        1e3: "千元 千 k",
        1e4: "万元 万 w",
        1e6: "百万元 百万",
        1e7: "千万元 千万",
        1e8: "亿元 亿",
    },
    "length": {1: "米 m", 1e3: "公里 千米 km", 0.01: "厘米 cm", 0.001: "毫米 mm"},
    "mass": {1: "千克 公斤 kg", 0.001: "克 g", 0.5: "斤", 1e3: "吨"},
    "people": {1: "人 名 人次 people persons", 1e4: "万人"},
    "age": {1: "岁 周岁"},
    "%": {1: "%"},
}
_COUNTED = "次 个 件 起 辆 台 套 户 项 处 间 份 支 只 条 例 times"
_ALONE = "升 度 亩 平方米 立方米 m2 m3 °c 美元 usd eur cad"

UNITS: dict[str, tuple[str, float]] = {unit: (unit, 1.0) for unit in f"{_COUNTED} {_ALONE}".split()} | {
    unit: (family, size)
    for family, sizes in _FAMILIES.items()
    for size, spellings in sizes.items()
    for unit in spellings.split()
}


def is_measure(unit: str) -> bool:
    """Whether a number means something else without this unit. A count or an age does not."""
    return unit in UNITS and unit not in _COUNTED.split() and UNITS[unit] not in (("age", 1), ("people", 1))


def usual_unit(family: str) -> str:
    """The unit that a column of mixed units is given in: months, minutes, yuan."""
    return _FAMILIES[family][1].split()[0] if family in _FAMILIES else family


def header_unit(name: str) -> str:
    """The unit that a header ends with, or ``""``.

    >>> [header_unit(name) for name in ("经济损失（万元）", "response_min", "年龄")]
    ['万元', 'min', '']
    """
    name = unicodedata.normalize("NFKC", name).casefold()
    found = re.search(r"(?:[(\[](?:单位:)?|[_/])\s*([^()\[\]_/\s]+)\s*[)\]]?$", name)
    return found[1] if found and found[1] in UNITS else ""
