"""Where one act fits a general charge and a special one, the special one applies (法条竞合)."""

import re
from dataclasses import dataclass

from pipelines.charges.law.amounts import dated_before
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.law.names import full_name
from pipelines.i18n import Message


@dataclass(frozen=True)
class _Pair:
    general: str
    special: str
    act: re.Pattern[str]
    graver: re.Pattern[str] | None = None  # what takes the act out of the special charge
    lighter: bool = True  # Under Article 12, a new charge reaches an earlier act only if it is the lighter one.


_POLICE = "(?:民警|警察|交警|特警|巡警|警官|干警|女警)"
_FORCE = (
    "(?:殴打|[打咬踢踹扇砍捅砸掐](?![电开招算听车])|抓[伤挠破扯]|撞[击倒伤向]|冲撞|拖行|掌掴|拳击|袭击|[推摔]倒|刺伤)"
)
_GRAVE_HARM = re.compile(r"(?<![未无有])(?<![未有]造成)(?<![未有]造成人员)(?:重伤|死亡|身亡|砸死)|侧翻|坠[河江桥]|人群")
_PAIRS = [
    _Pair(
        "妨害公务",
        "袭警",
        re.compile(
            f"{_FORCE}[^,。;]{{0,12}}{_POLICE}|[将把对朝向致][^,。;]{{0,10}}{_POLICE}[^,。;]{{0,16}}(?:{_FORCE}|伤)|袭警"
        ),
        lighter=False,
    ),
    _Pair(
        "以危险方法危害公共安全",
        "妨害安全驾驶",
        re.compile(
            r"(?:公交|客车|大巴|班车|巴士|公共汽车).{0,200}?(?:[抢拉拽夺扳][^,。;]{0,10}(?:方向盘|[变挂][速挡档]杆)|"
            r"[打拉拽踢砸扯][^,。;]{0,12}(?:司机|驾驶员))"
        ),
        _GRAVE_HARM,
    ),
    _Pair(
        "以危险方法危害公共安全",
        "高空抛物",
        re.compile(r"(?:楼|阳台|窗|高空|天台|\d层)[^。;]{0,20}[扔抛丢掷]|[扔抛丢掷][^,。;]{0,10}(?:楼下|窗外|下楼)"),
        _GRAVE_HARM,
    ),
    _Pair(
        "强奸",
        "负有照护职责人员性侵",
        re.compile(
            r"^(?=.*(?:(?<!\d)1[45]|十[四五])周?岁)(?=.*(?:[继养]父|监护|看护|照护|照管|[老教]师|班主任|教练|医生))"
            r".*(?:(?:未|没有?)[^,。;]{0,4}(?:暴力|胁迫|强迫)|(?<![不非])自愿(?!认罪))"
        ),
        re.compile(
            r"强行|违背|不顾|威胁|醉|昏|智力|幼女|(?:[不未]满(?:14|十四)|(?<!\d)(?:1[0-3]|\d)|十[一二三]?)周?岁"
        ),
    ),
]
INVOLVED = frozenset(name for pair in _PAIRS for name in (pair.general, pair.special))


def settle(text: str, probabilities: dict[str, float], known: frozenset[str]) -> list[Message]:
    """Give a pair's whole probability to the charge that applies, in place. Returns cautions."""
    cautions = []
    for pair in _PAIRS:
        both = probabilities.get(pair.general, 0) + probabilities.get(pair.special, 0)
        since = catalogue()[pair.special].since
        if not (both and since and {pair.general, pair.special} <= known and pair.act.search(text)):
            continue
        if pair.graver and pair.graver.search(text):
            continue
        winner, loser = pair.special, pair.general
        if not pair.lighter and dated_before(text, since):
            winner, loser = loser, winner
            cautions.append(
                Message(
                    "Today this act would be {special}. That charge exists only since {day}, and the act is dated "
                    "earlier, so {general} applies (Article 12).",
                    special=full_name(pair.special),
                    general=full_name(pair.general),
                    day=since,
                )
            )
        probabilities |= {winner: min(both, 0.99), loser: 0}
    return cautions


def too_early(charge: str, text: str) -> Message | None:
    """A caution, if the act is dated before the charge existed."""
    known = catalogue().get(charge)
    if not (known and known.since and dated_before(text, known.since)):
        return None
    return Message(
        "{charge} exists only since {day}, and the act is dated earlier. It applies only if the law of that time "
        "punished the act more heavily (Article 12).",
        charge=full_name(charge),
        day=known.since,
    )
