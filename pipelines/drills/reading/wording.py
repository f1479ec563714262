"""The words that evaluators put around a number, or in its place. The numbers themselves are read by `tables`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pipelines.tables.kinds import UNKNOWN
from pipelines.tables.numbers import NUMERALS

Meaning = Literal["amount", "ratio", "blank", "not applicable", "failed", "not done", "no", "none", "no harm", "all"]
Quality = Literal[0, 1, 2]

_SIMPLIFIED = str.maketrans(
    "約鐘過適敗達標時無沒傷輕兩於內觀記錄應響場離員發規", "约钟过适败达标时无没伤轻两于内观记录应响场离员发规"
)
_ONES = "零一二三四五六七八九十"
_TENTHS = re.compile("([一二三四五六七八九])成([一二三四五六七八九])?(?![功员])")
_TWO_GUESSES = re.compile("(?<![十百零一二三四五六七八九])([二三四五六七八])([三四五六七八九])(?=[分秒人名个])")
_DIGIT = rf"[\d{NUMERALS}半]"
_HARM = (
    "伤亡|死亡|受伤|[轻重擦扭摔烧烫]伤|轻微[擦扭]?伤|失踪|失联|中毒|遇难|伤员|崴脚|骨折|"
    "injured|injur(?:y|ies)|dead|deaths?|casualt(?:y|ies)|hurt"
)
_NOT_APPLICABLE = re.compile(
    r"(本次|本项|此项|该项)?(演练)?(不适用|不涉及|未涉及|无此项|not applicable|does not apply|n/?a)"
    r"(此项|本项)?([ ,;:(].*)?"
)
_NOT_OBSERVED = re.compile(
    r"(未|没有?|无法?|漏)(做|作|进行|能)?(观察到?|观测|记录?|统计|计时?|测量?|"
    r"评估?|评价|评分|打分|看到|看清)([ ,;:(].*)?|暂无|缺测|"
    r"not (observed|recorded|measured|timed|seen|assessed)"
)
_NO_HARM = re.compile(
    rf"(无|没有?|零|未(发生|出现|造成|发现|见)|no )(任何)?(一?人员?|one |body )?"
    rf"({_HARM}|损失|事故|情况|loss)*(人员)?|nobody|zero"
)
_FAILED = re.compile(
    r"(?<![无未没])(失败(?!\d)|[中终]止|中断|放弃|作废|超时(?!0)|不成功)|(未|没有?|无法|不能)(能|全部|完全|按时|及时|按要求|疏散|撤离?)*(完成|成功|完毕|完)|"
    r"(仍|还|部分|有人)(未|没)|"
    r"[不未](合格|达标|及格|符合|通过)|\b(fail(ed|ure)?|abort(ed)?|abandoned|incomplete|unfinished|dnf|timed out)\b|"
    r"\b(not|never) (finish|complete|met|achieve|pass)|did ?n[o']t (finish|complete)"
)
_NOT_DONE = re.compile(
    r"(未|没有?)(?!有?(超|延|迟|误|出现|发生|见|问题|异常|失))\D+|(无法|不能)\D+|不(到位|具备|满足|正确|熟悉|规范)\D*|缺席|"
    r"无人?(响应|应答|反应|到场|到位|接听|接警|报警|处置)|(not|never|did ?n[o']t) \D+|no (response|show|answer)|missed"
)
_ALL = re.compile(r"(全部|全员|全数|均|全)(到|到位|到齐|完好|合格|正确|参加|参演|覆盖|撤离|疏散)?|all|everyone")
_REMARK = re.compile(rf"(?<=\S) ?\([^()未没不无\d{NUMERALS}]*\)$")
_AROUND = re.compile(
    r"^((实际|实测|总|共计?|疏散)?(用时|耗时|历时|用了)|实际|实测|共计?|大?约为?|大概|估计|[将接]?近|差不多|"
    r"about|approx(imately|\.)?|ca\.|\(约\)|around|roughly|nearly|took|[~≈: ])+|"
    r"(左右|上下|前后|整|吧|送医|[ ,;]|or so|(全部)?(疏散|撤离|清点)?(完成|完毕)|到场|到达)+$"
)
_BOUNDS = [
    (side, strict, re.compile(pattern.replace("@", f"({_DIGIT}.*?)")))
    for side, strict, pattern in (
        ("high", False, r"(?:[不未没]超过|不[大多高晚]于|至多|最多|<=|≤|≦|up to|at most|within|no more than) ?@"),
        ("high", True, r"(?:不到|不足|[不未]满|[小少低]于|<|under|below|less than|fewer than) ?@"),
        ("high", False, r"@ ?(?:及?以下|[以之]?内|不到|or less|or fewer)"),
        ("low", False, r"(?:不[少低小]于|至少|最少|>=|≥|≧|at least|no less than) ?@"),
        ("low", True, r"(?:超[过出]?了?|[大多高]于|>|over|above|more than|longer than) ?@(?:以上)?"),
        ("low", False, r"@ ?(?:及?以上|or more|\+|多)"),
    )
]
_A_BIT_OVER = re.compile(rf"({_DIGIT}+)个?(?:[多余几+](\D*)|(分|小时|秒)钟?多(?:钟|一?点)?)")
_BETWEEN = re.compile(r"([\d.]+)([^\d\-~至到–—]*?) ?(?:-|~|至|到|–|—|to) ?([\d.]+)(\D*)")
_RATIO = re.compile(
    r"(?:实到)?(?P<part>\d+)人? ?(?:/|of|out of|,? ?应到) ?(?P<whole>\d+)人?|"
    r"应到(\d+)人?[, ]*实到(\d+)人?"
)
_PEOPLE = re.compile(
    rf"[,、;和及另有 ]*(?:(?:无|没有)(?:人员?)?(?:{_HARM})|({_DIGIT}+) ?(?:人|people|名[\u4e00-\u9fff]{{0,4}}?)?受? ?"
    rf"(?:{_HARM}|死|伤)|"
    rf"(?:{_HARM}|死|伤):? ?({_DIGIT}+)[人名]?)"
)
_GOOD = "符合|合格|达标|到位|完成|满足|具备|正确|通过|落实|熟悉|掌握|规范|齐全|及时"
_QUALITIES: dict[Quality, re.Pattern[str]] = {
    2: re.compile(rf"(已|完全|全部)?({_GOOD})(要求)?|是|对|[√✓✔☑]|yes|y|true|(fully )?met|pass(ed)?|done|ok"),
    1: re.compile(
        rf"(基本|部分|大部分|不完全|大致|较|不太)({_GOOD}|是)?(要求)?|partly( met)?|partial(ly)?( met)?|mostly( met)?"
    ),
    0: re.compile(rf"[不未]({_GOOD})(要求)?|不符|否|[×✗✘x]|no|n|false|not met|unmet"),
}


@dataclass(frozen=True)
class Phrase:
    """What a cell says. An amount lies from ``low`` to ``high``; an end that is ``""`` is open."""

    meaning: Meaning
    low: str = ""
    high: str = ""
    strict: bool = False


@lru_cache(maxsize=65536)
def read_phrase(tidied: str) -> Phrase:
    """A tidied cell without its wording. Text that is not understood is passed on as an amount, to be refused there.

    >>> read_phrase("约12分钟").low, read_phrase("1人重伤,2人轻伤").low, read_phrase("5分钟后中止").meaning
    ('12分钟', '3', 'failed')
    >>> read_phrase("超过15分钟")
    Phrase(meaning='amount', low='15分钟', high='', strict=True)
    """
    if re.fullmatch(r"\d+(\.\d+)?|\d{4}-\d\d-\d\d", tidied):
        return Phrase("amount", tidied, tidied)
    text = _plain(tidied)
    if _NOT_APPLICABLE.fullmatch(text):
        return Phrase("not applicable")
    if re.match(UNKNOWN, text) or _NOT_OBSERVED.fullmatch(text):
        return Phrase("blank")
    if text in ("无", "没有", "none", "nil"):
        return Phrase("none")
    if _FAILED.search(text):
        return Phrase("failed")
    text = _REMARK.sub("", text)
    if _NO_HARM.fullmatch(text):
        return Phrase("no harm")
    if _QUALITIES[0].fullmatch(text):
        return Phrase("no")
    if _ALL.fullmatch(text):
        return Phrase("all")
    if found := _amount(_AROUND.sub("", text)):
        return found
    if _NOT_DONE.fullmatch(text):
        return Phrase("not done")
    text = _AROUND.sub("", text) or text
    return Phrase("amount", text, text)


def _plain(tidied: str) -> str:
    text = re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff](?: |$))", "", tidied.casefold().rstrip("。!"))
    text = _TENTHS.sub(
        lambda found: f"{_ONES.index(found[1])}{_ONES.index(found[2] or '零')}%", text.translate(_SIMPLIFIED)
    )
    return _TWO_GUESSES.sub(
        lambda found: f"{_ONES.index(found[1])}-{_ONES.index(found[2])}", text.replace("两三", "二三")
    )


def _amount(text: str) -> Phrase | None:
    if (people := _people(text)) is not None:
        return Phrase("amount", people, people)
    if re.fullmatch(rf"[多数][人名]({_HARM})?", text):
        return Phrase("amount", low="2")
    if ratio := _RATIO.fullmatch(text):
        part, whole = int(ratio["part"] or ratio[4]), int(ratio["whole"] or ratio[3])
        return Phrase("ratio", *[f"{100 * part / whole:.9f}%"] * 2) if whole else None  # type: ignore[arg-type]
    if over := _A_BIT_OVER.fullmatch(text):
        high = f"{int(over[1]) + 1}{over[3]}" if over[3] and over[1].isdecimal() else ""
        return Phrase("amount", over[1] + (over[2] or over[3] or ""), high, strict=not high)
    if (ends := _BETWEEN.fullmatch(text)) and (
        ends[2] or (len(ends[1]), ends[1]) < (len(ends[3]), ends[3]) or "." in text
    ):
        return Phrase("amount", ends[1] + (ends[2] or ends[4]), ends[3] + ends[4])
    for side, strict, pattern in _BOUNDS:
        if bound := pattern.fullmatch(text):
            return Phrase("amount", strict=strict, **{side: _people(bound[1]) or bound[1]})
    return None


def _people(text: str) -> str | None:
    """The sum of a list such as 1人重伤,2人轻伤."""
    counts, position = [], 0
    while part := _PEOPLE.match(text, position):
        counts.append(part[1] or part[2] or "0")
        position = part.end()
    if not counts or position < len(text):
        return None
    if len(counts) == 1:
        return counts[0]
    digits = ["2" if n == "两" else str(_ONES.find(n)) if not n.isdecimal() else n for n in counts]
    return str(sum(map(int, digits))) if all(digit.isdecimal() for digit in digits) else None


def quality(answer: str) -> Quality | None:
    """Whether a checklist answer says no (0), partly (1) or yes (2).

    >>> [quality(answer) for answer in ("不符合", "部分", "√", "良")]
    [0, 1, 2, None]
    """
    text = re.sub(r"(?<=\S) ?\(.*\)$", "", _plain(answer).rstrip("."))
    text = re.sub("[,:].*", "", text) if text.startswith(("不", "未", "基本", "部分")) else text
    return next((level for level, pattern in _QUALITIES.items() if pattern.fullmatch(text)), None)
