"""Units of measure: which are known, where a file states them, and how they convert."""

import re
import unicodedata

# family -> size in the family's usual unit -> spellings. The first spelling of size 1 names that unit.
_FAMILIES: dict[str, dict[float, str]] = {
    "term": {
        1: "个月 月 月数 month months mo",
        12: "年 年数 year years yr yrs",
        3: "季度",
        1 / 30: "天 日 天数 day days",
        7 / 30: "周 星期 week weeks",
    },
    "time": {
        1: "分钟 分 分钟数 分:秒 mm:ss min mins minute minutes",
        15: "刻钟 刻",
        60: "小时 个小时 时 小时数 时:分 h:mm hh:mm h hr hrs hour hours",
        1 / 60: "秒 秒钟 秒数 s sec secs second seconds",
        1 / 60_000: "毫秒 ms",
    },
    "money": {
        1: "元 块 人民币 rmb cny yuan",
        1e2: "百元",
        1e3: "千元 千 k",
        1e4: "万元 万 w",
        1e5: "十万元",
        1e6: "百万元 百万",
        1e7: "千万元 千万",
        1e8: "亿元 亿",
    },
    "length": {1: "米 m", 1e3: "公里 千米 km", 0.01: "厘米 cm", 0.001: "毫米 mm"},
    "mass": {1: "千克 公斤 kg", 0.001: "克 g", 0.5: "斤", 1e3: "吨"},
    "people": {1: "人 名 人次 people persons", 1e4: "万人"},
    "age": {1: "岁 周岁"},
    "%": {1: "% 百分比 percent pct", 0.1: "‰"},
}
_COUNTED = "次 个 件 起 辆 台 套 户 项 处 间 份 支 只 条 例 times"
_ALONE = "升 度 亩 平方米 立方米 m2 m3 °c 美元 万美元 港元 欧元 usd eur cad"

UNITS: dict[str, tuple[str, float]] = {unit: (unit, 1.0) for unit in f"{_COUNTED} {_ALONE}".split()} | {
    unit: (family, size)
    for family, sizes in _FAMILIES.items()
    for size, spellings in sizes.items()
    for unit in spellings.split()
}
OPENING, CLOSING = r"(\[{<【〔〖《〈「", r")\]}>】〕〗》〉」"

# The headers that a title's unit can be meant for.
_MEASURED_IN = {
    "money": r"损失|金额|收入|支出|工资|资金|罚金|产值|预算|成本|投入|[费款价额]|"
    r"income|loss|cost|amount|salary|fine|price",
    "time": r"时间|用时|时长|耗时|time|duration",
    "term": r"[刑限]期|期限|考验期|时间|时长|用时|term|sentence|duration",
    "length": r"距离|长度|[高宽深]度|身高|半径|distance|length|height",
    "mass": r"重量|体重|weight",
    "%": r"率|比例|占比|rate|share",
}
_NOT_MEASURED = r"[人次件个]数|日期|名称|编号|类[型别]|是否|(开始|结束|演练|入矫|解矫|出生|判决|登记)时间"
_SCALES = ("万", "千", "亿")
_MINUTES_IN_MONTH = 30 * 24 * 60


def family_of(unit: str) -> str:
    """What a unit measures, or ``""`` if it is not known."""
    return UNITS.get(unit, ("",))[0]


def is_measure(unit: str) -> bool:
    """Whether a number means something else without this unit. A count or an age does not."""
    return unit in UNITS and unit not in _COUNTED.split() and UNITS[unit] not in (("age", 1), ("people", 1))


def usual_unit(family: str) -> str:
    """The unit that a column of mixed units is given in: months, minutes, yuan."""
    return _FAMILIES[family][1].split()[0] if family in _FAMILIES else family


def units_like(unit: str) -> list[str]:
    """The everyday units of the same family, the usual one first."""
    everyday = {
        "term": "个月 年 天",
        "time": "分钟 秒 小时",
        "money": "元 万元",
        "length": "米 公里 厘米",
        "mass": "千克 克 吨",
    }
    known = everyday.get(family_of(unit), usual_unit(family_of(unit))).split()
    return known + [unit] * all(UNITS[other] != UNITS[unit] for other in known)


def factor(unit: str, target: str) -> float | None:
    """What turns a number in one known unit into another, if anything does.

    >>> factor("年", "个月"), factor("天", "分钟"), factor("年", "岁"), factor("元", "分钟")
    (12.0, 1440.0, 1.0, None)
    """
    (family, size), (target_family, target_size) = UNITS[unit], UNITS[target]
    if family == target_family or unit in _SCALES:
        return size / target_size
    if {family, target_family} == {"term", "time"}:  # A day is a length of time, but a month has no fixed one.
        if (size if family == "term" else target_size) < 1:
            return size / target_size * _MINUTES_IN_MONTH ** (1 if family == "term" else -1)
        return None
    if {UNITS[unit], UNITS[target]} == {("term", 12), ("age", 1)}:
        return 1.0
    return 1.0 if not (is_measure(unit) or is_measure(target)) and "age" not in (family, target_family) else None


def header_unit(name: str) -> str:
    """The unit that a header states, in any bracket or at its end, or ``""``.

    >>> [header_unit(name) for name in ("损失（万元）", "用时【秒】*", "response_min", "刑期 单位：年", "年龄")]
    ['万元', '秒', 'min', '年', '']
    """
    name = unicodedata.normalize("NFKC", name).casefold()
    if re.search(r"年\W?月\W?日|(日期|年月|出生)", name):  # 入矫日期(年/月/日) is how to write it, and no unit.
        return ""
    inside = re.findall(f"[{OPENING}]([^{OPENING}{CLOSING}]*)[{CLOSING}]", name)
    stated = [part for text in inside for part in re.split("[,;、]", text)]
    ending = re.search(
        r"(?:单位:?|[_/,:\-]|(?<=[^ -~]{2}) +|\sin )\s*([^\s_/,:\-]+)[ *]*$|(%|秒|分钟|小时|万元|[年月天]数)$", name
    )
    # 次/月 and km/h are rates, and 出生年/月 names two things.
    if ending and not re.search(r"(?:[元次米里年]|\bk?m)/\S+$|^\S*每", name):
        stated.append(ending[1] or ending[2])
    units = (
        re.sub(r"^(单位|units?|in |以|按):? ?|(为单位|计算?)$|(?<=元)/[月年人]$", "", text.strip()) for text in stated
    )
    unit = next((unit for unit in units if unit in UNITS), "")
    return {1: "分钟", 60: "小时"}[int(UNITS[unit][1])] if ":" in unit else unit


def title_units(text: str) -> list[tuple[str, str]]:
    """The units that a title or a note gives for a whole table, each after the words that it follows.

    >>> title_units("损失统计表 填报单位：某所 金额单位：万元、人"), title_units("疏散用时汇总（秒）")
    ([('金额', '万元'), ('金额', '人')], [('', '秒')])
    """
    text = unicodedata.normalize("NFKC", text).casefold()
    stated = re.findall(r"([^\s,;:。(]{0,8}?)的?(?:单位|units?)\s*(?:均?[为是]|:)\s*([^\s;。)]+)", text)
    stated += re.findall(r"([^\s,;:。(]{0,8}?)均?以(\S{1,4}?)(?:为单位|计)", text)
    stated += [("", inside) for inside in re.findall(f"[{OPENING}]([^{OPENING}{CLOSING}]*)[{CLOSING}]", text)]
    return [(about, unit) for about, units in stated for unit in re.split("[、,/]", units) if unit in UNITS]


def is_foreign(header: str, unit: str) -> bool:
    """Whether a header names money or a time, and the unit is a measure of something else."""
    implied = [usual for usual in ("元", "分钟", "个月") if is_measured_in(header, usual)]
    return bool(implied) and is_measure(unit) and family_of(unit) not in ("%", *map(family_of, implied))


def is_measured_in(header: str, unit: str) -> bool:
    """Whether a header names something that a unit can measure."""
    header = header.casefold()
    pattern = _MEASURED_IN.get(family_of(unit))
    return bool(pattern and re.search(pattern, header) and not re.search(_NOT_MEASURED, header))
