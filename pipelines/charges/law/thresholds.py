"""Acts that are crimes only from some amount, reading or injury. The floors are the national ones."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from pipelines.charges.law.amounts import NUMBER, number
from pipelines.i18n import Message


class Finding(NamedTuple):
    """What a text says about a threshold: that it is not met, or else a caution."""

    below: bool
    message: Message


@dataclass(frozen=True)
class _MoneyFloor:
    yuan: int
    highest: int  # the most that a province may ask
    otherwise: re.Pattern[str]  # what makes it a crime at a lower amount


_REPEATED = (
    r"多次|数次|屡次|连续|先后|经常|长期|惯|(?:[三四五六七八九十几3-9]|\d\d)余?[次起回]|(?:\d月[^月]*+){3}|"
    r"再次|前科|累犯|曾|刑满|未遂"
)
_FROM_A_HOME = (
    r"入户|入室|室内|[爬钻翻]窗|家[中里内门]|[某人我他她居甲乙]家|[屋宅]|卧室|房间|房内|住处|住房|租房|宿舍|医院"
)
_FROM_THE_BODY = r"扒|掏|[口衣裤]袋|兜|随身|身[上后]|[挎背提]包|公交|列车|地铁|凶器|刀|匕首"
_FLOORS = {
    "盗窃": _MoneyFloor(1000, 3000, re.compile(f"{_REPEATED}|{_FROM_A_HOME}|{_FROM_THE_BODY}")),
    "诈骗": _MoneyFloor(3000, 10_000, re.compile(r"多[人名次]|[几数余][人名]|等人|每[人次]|群发|未遂|团伙|窝点")),
    "抢夺": _MoneyFloor(1000, 3000, re.compile(f"{_REPEATED}|凶器|刀|摩托|驾|骑|伤|老人|孕妇")),
    "敲诈勒索": _MoneyFloor(2000, 5000, re.compile(f"{_REPEATED}|每[人次月天]|杀|放火|黑社会|冒充")),
}
_MEASURES = "年月日天时分号点岁某名人次部个辆台件条只张份封盒瓶箱包袋支把头根颗粒株棵套双克斤公吨米亩平立毫升度%"
# Most numbers in a case are dates and counts, and the pattern passes over those, which is far quicker than Python.
_MONEY = re.compile(
    rf"(?=[\d零一二三四五六七八九两几数十百千万])(?<!\d)({NUMBER})(?![多余来]?[{_MEASURES}])"
    r"[多余来]?([百千万亿]?)[多余]?(元|块|美元|港|欧元)?"
)
_LARGE = re.compile("[百千万]")
_VALUED = re.compile(r"(?:价值|价格|估价|市值|售价|标价|值|共计|合计|总计)[^,。;\d]{0,8}$")
_RESOLD = re.compile(r"(?:以|卖[了得]?|销赃|获利|得款|分得|赔偿?|退[还赔]?|罚款)[^,。;\d]{0,5}$")
_GOODS = re.compile(
    r"手机|电脑|车(?![票费站])|[黄铂]金|金[项戒耳手首镯条]|首饰|项链|手表|电[缆瓶视]|[烟酒牛羊猪卡]|等物|财物|物品"
)

_DRUNK, _USUALLY_PROSECUTED = 80, 150
_READING = re.compile(
    rf"({NUMBER})\)?(?:毫克|mg|㎎)(?:[/∕每]|\b)(?:100|百)?(毫升|ml)|"
    rf"(?:含量|浓度|吹气|吹出|血检|抽血|酒精)[^,。;\d]{{0,8}}?(\d{{2,3}}(?:\.\d+)?)(?![\d.]|[年月日时点分度号米%毫m])",
    re.IGNORECASE,
)
_OTHER_DANGER = re.compile(r"追逐|竞驶|飙车|超员|超载|核载|额定|校车|超速|危险化学品|危化品")
_SLIGHT = re.compile(r"轻微伤|[未不]构?[成达]到?轻伤")
_SERIOUS = re.compile(r"[轻重](?<![不未]构成.)(?<![不未]达到.)(?<!未达.)度?伤|死|身亡|残")


def check(charge: str, text: str) -> Finding | None:
    """Nothing, if the charge has no threshold here or the text clearly meets it."""
    if charge in _FLOORS:
        return _money(_FLOORS[charge], text)
    if charge == "危险驾驶":
        return _alcohol(text)
    return _injury(text) if charge == "故意伤害" else None


def _money(floor: _MoneyFloor, text: str) -> Finding | None:
    total, valued = 0.0, False
    for found in _MONEY.finditer(text):
        written, scale, unit = found.groups()
        if not unit and len(written) == 1:
            continue
        before = text[max(found.start() - 12, 0) : found.start()]
        is_value = bool(_VALUED.search(before))
        if not (unit or is_value or _LARGE.search(written + scale)):
            continue
        amount = number(written) * number(scale or "1") * (1 if unit in (None, "元", "块") else 8)
        if amount >= floor.highest:
            return None
        if is_value or not _RESOLD.search(before):
            total, valued = total + amount, valued or is_value
    if total >= floor.highest or floor.otherwise.search(text):
        return None
    if total >= floor.yuan:
        return Finding(
            False,
            Message(
                "Each province sets its own floor for this charge, from {low:,} to {high:,} yuan. Check yours.",
                low=floor.yuan,
                high=floor.highest,
            ),
        )
    if total and (valued or not _GOODS.search(text)):
        return Finding(
            True,
            Message(
                "The amount, {amount:,g} yuan, is below the national floor of {floor:,} yuan, and the text gives "
                "nothing else that would make it a crime. It may be a public-order violation.",
                amount=total,
                floor=floor.yuan,
            ),
        )
    return Finding(
        False,
        Message(
            "The text does not give the full value. Below {floor:,} yuan this is usually no crime.", floor=floor.yuan
        ),
    )


def _alcohol(text: str) -> Finding | None:
    if _OTHER_DANGER.search(text):
        return None
    readings = [number(found[1] or found[3]) for found in _READING.finditer(text)]
    # Some laboratories report mg/ml, which is a hundredth of the usual figure.
    reading = max((100 * value if value < 6 else value for value in readings), default=None)
    if reading is None:
        return Finding(False, Message("The text gives no alcohol reading. Drunk driving starts at 80 mg/100 ml."))
    if reading < _DRUNK:
        return Finding(
            True,
            Message(
                "The reading, {reading:g} mg/100 ml, is below the 80 at which drunk driving is a crime. "
                "From 20 it is a traffic violation.",
                reading=reading,
            ),
        )
    if reading < _USUALLY_PROSECUTED:
        return Finding(False, Message("Below 150 mg/100 ml, a case with nothing to aggravate it may be dropped."))
    return None


def _injury(text: str) -> Finding | None:
    if _SERIOUS.search(text):
        return None
    if _SLIGHT.search(text) and not re.search("骨折|穿孔|破裂|[一二]级", text):
        return Finding(
            True,
            Message(
                "The injury is only slight (轻微伤), and intentional injury starts at 轻伤. "
                "It may be a public-order violation."
            ),
        )
    return Finding(False, Message("The text gives no grade of injury. Intentional injury starts at 轻伤."))
