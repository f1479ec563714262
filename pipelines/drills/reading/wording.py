"""The words that evaluators put around a number, or in its place. The numbers themselves are read by `tables`."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal

from pipelines.tables.kinds import UNKNOWN
from pipelines.tables.numbers import NUMERALS

Meaning = Literal[
    "amount", "ratio", "blank", "not applicable", "failed", "not done", "no", "none", "no harm", "no fault", "all"
]
Quality = Literal[0, 1, 2]

_SIMPLIFIED = str.maketrans(
    "約鐘過適敗達標時無沒傷輕兩於內觀記錄應響場離員發規", "约钟过适败达标时无没伤轻两于内观记录应响场离员发规"
)
_ONES = "零一二三四五六七八九十"
_MARKS = str.maketrans("✅❌✕✖╳☒’‘”“", "√×××××''\"\"", "\ufe0f")
_NUMERAL = f"[{_ONES[1:-1]}]"
_TENTHS = re.compile(rf"(?<![\d.])({_NUMERAL}|\d)成({_NUMERAL})?(?![功员])")
_TWO_GUESSES = re.compile(
    rf"(?<![{_ONES}百两])([一两二三四五六七八])[到至、]?([两二三四五六七八九])(?=分(?!之)|[秒人名个次])"
)
_FRACTION = re.compile(rf"(百|{_NUMERAL})分之([{NUMERALS}点]+|[\d.]+)")
_TIMES = {
    "分半钟": "分半",
    f"(?<=分)([{_ONES}]{{2,3}})$": r"\1秒",
    r"^(\d+)m ?(\d+)s$": r"\1分\2秒",
    r"^(\d+)(\"|''|′′)$": r"\1秒",
}
_BOX, _TICKED = "□☐", "☑■√✓✔"
_DIGIT = rf"[\d{NUMERALS}半]"
HARM = (
    "伤亡|死亡|受伤|[轻重擦扭摔烧烫]伤|轻微[擦扭]?伤|失踪|失联|中毒|遇难|伤员|崴脚|骨折|中暑|晕倒|"
    "injured|injur(?:y|ies)|dead|deaths?|casualt(?:y|ies)|hurt"
)
_NOT_APPLICABLE = re.compile(
    r"(本次|本项|此项|该项)?(演练)?(不适用|不涉及|未涉及|无此项|免评|不考核|未设置?[该此本](科目|项目?|环节)|"
    r"not applicable|does not apply|n/?a)"
    r"(此项|本项)?([ ,;:(].*)?"
)
_NOT_OBSERVED = re.compile(
    r"(未|没有?|无法?|漏|忘[记了]?)(做|作|进行|能|参与)?(掐表|考核|观察到?|观测|记录?|统计|计时?|测量?|"
    r"评估?|评价|评分|打分|看到|看清)([ ,;:(].*)?|暂无|缺测|"
    r"not (observed|recorded|measured|timed|seen|assessed)"
)
_NONE = re.compile("无|没有|none|nil")
_NO = "(暂?无|没有?|零|不存在|未(发生|出现|造成|发现|见|受)|no )(任何|明显)?"
_NO_HARM = re.compile(rf"{_NO}(一?人员?|one |body )?({HARM}|损失|事故|情况|loss)*(人员)?|nobody|zero")
FAULTS = "问题|异常|毛病|遗漏|影响|不符合|失败|失误|拥挤|拥堵|堵塞|踩踏|隐患|违规|差错|故障|延误|迟到|滞留|扣分"
_NO_FAULT = re.compile(rf"({_NO}|[未不])(人员?)?({FAULTS})+(项|现象|情况|事件|事故)?")
_SOME_HARM = re.compile("(无|没有)(人员?)?(死亡|重伤)")  # It leaves open whether anyone was hurt less badly.
_STILL_INSIDE = (
    r"(未|没)\w{0,3}(撤|疏散|出来)|(?<![无没])(?<![无没][人有])(?<!无人员)滞留|(仍|尚|还)有\w{0,3}[人生员]|中途停"
)
_FAILED = re.compile(
    r"(?<![无未没])(失败(?!\d)|[中终]止|中断|放弃|作废|半途|超时(?!\d)|不成功)|"
    r"(未|没有?|无法|不能)(能|全部|完全|按时|及时|按要求|疏散|撤离?)*(完成|成功|完毕|完)|"
    rf"(仍|还|部分|有人)(未|没)|(?<=.)({_STILL_INSIDE})|"
    r"[不未](合格|达标|及格|符合|通过)|\b(fail(ed|ure)?|abort(ed)?|abandoned|incomplete|unfinished|dnf|timed out)\b|"
    r"\b(not|never) (finish|complete|met|achieve|pass)|did ?n[o']t (finish|complete)"
)
_NOT_DONE = re.compile(
    rf"(未|没有?)(?!有?(超|延|迟|误|出现|发生|见|失)|.*({FAULTS}))\D+|"
    r"(无法|不能)\D+|不(到位|具备|满足|正确|熟悉|规范)\D*|缺席|"
    r"无人?(响应|应答|反应|到场|到位|接听|接警|报警|处置)|(not|never|did ?n[o']t) \D+|no (response|show|answer)|missed"
)
_ALL = re.compile(r"(全部|全员|全数|均|全)已?(到|到位|到齐|完好|合格|正确|参加|参演|覆盖|撤离|疏散|勤)?|all|everyone")
_REMARK = re.compile(rf"(?<=\S)(?: ?\(|[,;](?!\d+(?![\d人名]))|(?<=[秒钟分%人次]) (?![\d{NUMERALS}])|(?=[√✓✔×✗✘]$))")
_VERDICT = re.compile(r"超时|超标|[不未](合格|达标|及格|符合|按时完成)|[×✗✘]")
_HEDGE = re.compile(
    r"部分(?!\w*[未没不较])|未完成|失败|[中终]止|仅|只|一半|其余|剩余|预计|标准|要求|[不未][含包计]|模拟|第.次|以[上下内]|更|至少|不到|多$|"
    rf"[(,;] ?(另|又|共|合计)|^[,; ].*{_DIGIT} ?[分秒%]|\b(only|part|except|exclud|planned|target)"
)
_AROUND = re.compile(
    r"^((实际|实测|总|共计?|疏散|只)?(用时|耗时|历时|用了)|"
    r"实际|实测|共计?|大?约为?|大概|估计|[将接]?近|差不多|"
    r"需要|控制|在|仅|长?达到?|about|approx(imately|\.)?|ca\.|\(约\)|around|roughly|nearly|took|[~≈: ])+|"
    r"(左右|上下|前后|整|吧|送医|[ ,;]|or so|(全部)?(疏散|撤离|清点)?(完成|完毕)|"
    r"全部(撤离|撤出|疏散)|(到场|到达)(现场)?)+$"
)
_BOUNDS = [
    (side, strict, re.compile(pattern.replace("@", f"({_DIGIT}.*?)")))
    for side, strict, pattern in (
        ("high", False, r"(?:[不未没]得?超过?|不得?[大多高晚]于|小于或?等于|至多|最多|<=|≤|≦|≯) ?@"),
        ("high", False, r"(?:up to|at most|within|no more than) ?@"),
        ("high", True, r"(?:不到|不足|[不未]满|未达到?|[小少低]于|<|under|below|less than|fewer than) ?@"),
        ("high", False, r"@ ?(?:及?以下|[以之]?内|不到|or less|or fewer)"),
        ("low", False, r"(?:不得?[少低小]于|大于或?等于|至少|最少|>=|≥|≧|≮|at least|no less than) ?@"),
        ("low", True, r"(?:远?超[过出]?了?|不止|[大多高]于|>|over|above|more than|longer than) ?@(?:以上)?"),
        ("low", False, r"@ ?(?:及?以上|or more|\+|多)"),
    )
]
_A_BIT_OVER = re.compile(rf"({_DIGIT}+)个?(?:[多余几来+](\D*)|(分|小时|秒)钟?(?:多(?:钟|一?点)?|出头))")
_BETWEEN = re.compile(r"([\d.]+)([^\d\-~至到–—]*?) ?(?:-|~|至|到|–|—|to) ?([\d.]+)(\D*)")
_TIMES_BETWEEN = re.compile(r"(\d+分\d*秒?) ?[-~至到–—] ?(\d+分钟?\d*秒?)")
_CLOCK = r"((?:[5-9]|1\d|2[0-3]):[0-5]\d:[0-5]\d)"
_RATIO = re.compile(
    r"(?:实到)?(?P<part>\d+)人? ?(?:/|of|out of|,? ?应到) ?(?P<whole>\d+)人?|"
    r"(?:应到)?(\d+)人?[, ]*(?:实到|(?<=人)[中到])(\d+)人?"
)
_PEOPLE = re.compile(
    rf"[,、;和及另有 ]*(?:(?:无|没有)(?:人员?)?(?:{HARM})|({_DIGIT}+) ?(?:人|people|名[\u4e00-\u9fff]{{0,9}}?)?受? ?"
    rf"(?:{HARM}|死|伤)|"
    rf"(?:{HARM}|死|伤):? ?({_DIGIT}+)[人名]?)"
)
_GOOD = "符合|合格|达标|到位|完成|满足|具备|正确|通过|落实|熟悉|掌握|规范|齐全|及时"
_QUALITIES: dict[Quality, re.Pattern[str]] = {
    2: re.compile(
        rf"(已|完全|全部)?({_GOOD})(要求)?|(已|做到)了?|"
        r"已(执行|实施|开展)|是|对|[√✓✔☑]|yes|y|true|(fully )?met|pass(ed)?|done|ok"
    ),
    1: re.compile(
        rf"(基本|部分|大部分|不完全|大[致体]|较|不太|欠)({_GOOD}|是)?(要求)?|部分不符合|半对|"
        r"partly( met)?|partial(ly)?( met)?|mostly( met)?"
    ),
    0: re.compile(rf"(完全|严重|基本)?[不未]({_GOOD})(要求)?|不符|否|[×✗✘x]|no|n|false|not met|unmet"),
}


@dataclass(frozen=True)
class Phrase:
    """What a cell says. An amount lies from ``low`` to ``high``; an end that is ``""`` is open.

    A failure may have one too, as in 6分钟(超时).
    """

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
    if _NO_FAULT.fullmatch(text):
        return Phrase("no fault")
    if found := _with_remark(text):
        return found
    return Phrase("failed") if _FAILED.search(text) else _bare(text)


def _with_remark(text: str) -> Phrase | None:
    """The value that a remark follows, unless the remark casts doubt on it or says that the step was not finished."""
    cuts = [found.start() for found in _REMARK.finditer(text)]
    if not cuts or _amount(_AROUND.sub("", text)):
        return None
    cut = next((cut for cut in reversed(cuts) if _amount(_AROUND.sub("", text[:cut]))), cuts[0])
    head, remark = text[:cut], text[cut:]
    value, rest = _bare(head), _VERDICT.sub("", remark)
    if _FAILED.search(head) or (value.meaning == "amount" and not re.search(_DIGIT, value.low or value.high)):
        return None
    if re.search(_STILL_INSIDE, rest) or _FAILED.match(re.sub(r"^\W*(但|演练|疏散|最终|后来?|有人|部分)*", "", rest)):
        return Phrase("failed")
    is_zero = value.meaning in ("none", "no harm") or value.high in ("0", "0人")
    more_harm = re.search(rf"(?<!没)有|{_DIGIT}|{HARM}" if is_zero else _DIGIT, re.sub(rf"{_NO}\w+", "", remark))
    if _HEDGE.search(remark) or (
        more_harm and (is_zero or (re.search(f"人|{HARM}", head) and value.meaning != "ratio"))
    ):
        return Phrase("amount", text, text)
    if rest == remark:
        return value
    return Phrase("failed", value.low, value.high) if value.low == value.high else Phrase("failed")


def _bare(text: str) -> Phrase:
    for meaning, pattern in (("none", _NONE), ("no harm", _NO_HARM), ("no", _QUALITIES[0]), ("all", _ALL)):
        if pattern.fullmatch(text):
            return Phrase(meaning)  # type: ignore[arg-type]
    if found := _amount(_AROUND.sub("", text)):
        return found
    if _NOT_DONE.fullmatch(text):
        return Phrase("not done")
    text = _AROUND.sub("", text) or text
    return Phrase("amount", text, text)


def is_partial_denial(name: str, tidied: str) -> bool:
    """Whether a cell denies less than its item asks about, as 无死亡 does under 伤亡人数."""
    found = _SOME_HARM.fullmatch(_plain(tidied))
    return found is not None and found[3] not in name


def _plain(tidied: str) -> str:
    text = re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff](?: |$))", "", tidied.casefold().rstrip("。!"))
    text = _ticked(text.translate(_SIMPLIFIED | _MARKS))
    text = _TENTHS.sub(lambda found: f"{_digit(found[1])}{_digit(found[2] or '零')}%", text)
    text = _FRACTION.sub(_as_share, re.sub("^(一半|半数)$", "50%", text))
    for written, plain in _TIMES.items():
        text = re.sub(written, plain, text)
    return _TWO_GUESSES.sub(lambda found: f"{_digit(found[1])}-{_digit(found[2])}", text)


def _digit(numeral: str) -> str:
    return numeral if numeral.isdecimal() else "2" if numeral == "两" else str(_ONES.find(numeral))


def _as_share(fraction: re.Match[str]) -> str:
    if fraction[1] == "百":
        return f"{'100' if fraction[2] == '百' else fraction[2]}%"
    return f"{_digit(fraction[2])}/{_digit(fraction[1])}"


def _ticked(text: str) -> str:
    """The words by the tick, in a cell that prints boxes such as □是 ☑否."""
    if not re.search(f"[{_BOX}]", text):
        return text
    words = f"([^{_BOX}{_TICKED}]+)"
    by_a_tick = f"[{_TICKED}]{words}" if text[0] in _BOX + _TICKED else f"{words}[{_BOX}]?[{_TICKED}]"
    ticked = [answer.strip(" ,;/") for answer in re.findall(by_a_tick, text)]
    return " ".join(ticked) if ticked or not re.search(f"[{_TICKED}×]", text) else text


def _amount(text: str) -> Phrase | None:
    if (people := _people(text)) is not None:
        return Phrase("amount", people, people)
    if re.fullmatch(rf"[多数][人名次处]({HARM})?", text):
        return Phrase("amount", low="2")
    if ratio := _RATIO.fullmatch(text):
        part, whole = int(ratio["part"] or ratio[4]), int(ratio["whole"] or ratio[3])
        return Phrase("ratio", *[f"{100 * part / whole:.9f}%"] * 2) if whole else None  # type: ignore[arg-type]
    if clocks := re.fullmatch(f"{_CLOCK} ?[-~至到–—] ?{_CLOCK}", text):
        start, end = (datetime.strptime(clock, "%H:%M:%S") for clock in clocks.groups())
        return Phrase("amount", *[f"{(end - start).total_seconds():g}秒"] * 2)  # type: ignore[arg-type]
    if over := _A_BIT_OVER.fullmatch(text):
        high = f"{int(over[1]) + 1}{over[3]}" if over[3] and over[1].isdecimal() else ""
        return Phrase("amount", over[1] + (over[2] or over[3] or ""), high, strict=not high)
    if ends := _TIMES_BETWEEN.fullmatch(text):
        return Phrase("amount", ends[1], ends[2])
    if (ends := _BETWEEN.fullmatch(text)) and (
        ends[2] or (len(ends[1]), ends[1]) < (len(ends[3]), ends[3]) or "." in text
    ):
        return Phrase("amount", ends[1] + (ends[2] or ends[4]), ends[3] + ends[4])
    for side, strict, pattern in _BOUNDS:
        if (bound := pattern.fullmatch(text)) and not _REMARK.search(bound[1]):
            return Phrase("amount", strict=strict, **{side: _people(bound[1]) or bound[1]})
    return None


def is_time_of_day(tidied: str) -> bool:
    """Whether a cell reads like a clock, as 9:03:20 does, and not like a stopwatch."""
    return bool(re.fullmatch(_CLOCK, tidied)) and not tidied.endswith(":00")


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
    digits = list(map(_digit, counts))
    return str(sum(map(int, digits))) if all(digit.isdecimal() for digit in digits) else None


def answer_of(tidied: str) -> str:
    """A checklist answer without its tick or its remark. A remark that takes back a yes stays, to be refused.

    >>> [answer_of(text) for text in ("□符合 ☑不符合", "×,无人引导", "符合√", "符合(部分)", "符合,但通道堵塞")]
    ['不符合', '×', '符合', '部分符合', '符合,但通道堵塞']
    """
    text = re.sub(r"^(\w+) ?\((部分|基本|不完全)\)$", r"\2\1", _plain(tidied).rstrip("."))
    text = re.sub(rf"(?<=\S) ?\(.*\)$|(?<=\w) ?[{_TICKED}]$|^[{_TICKED}] ?(?=\w+$)", "", text)
    head, *remark = re.split(r"[,:;]|(?<![a-z]) (?![a-z])", text, maxsplit=1)
    is_second_answer = remark and any(pattern.fullmatch(remark[0].strip()) for pattern in _QUALITIES.values())
    is_taken_back = remark and _QUALITIES[2].fullmatch(head) and re.search(f"[但不未没无]|{FAULTS}|but", remark[0])
    return text if is_second_answer or is_taken_back else head


def quality(answer: str) -> Quality | None:
    """Whether a checklist answer says no (0), partly (1) or yes (2).

    >>> [quality(answer) for answer in ("不符合", "部分", "√", "良")]
    [0, 1, 2, None]
    """
    text = answer_of(answer)
    return next((level for level, pattern in _QUALITIES.items() if pattern.fullmatch(text)), None)
