"""The indicators and answers that tell of a failed drill: people hurt or left behind, or an unfinished evacuation."""

import re

from pipelines.drills.reading.presets import CASUALTIES, LEFT_BEHIND, NEGATION
from pipelines.drills.reading.wording import HARM, quality, read_phrase
from pipelines.tables.fields import header_words

_HARM_NAME = re.compile(rf"({CASUALTIES}|{LEFT_BEHIND}|踩踏|安全事故)(事故|事件|情况)?$")
_IN_THE_SCENARIO = "模拟|假[设想定]|救[治出助护]|转运|处置|防止|避免|报告|上报|统计|simulated|treated"
_EVACUATION = re.compile(
    r"(疏散|撤离|转移|逃生|清场)(是否)?(全部|按时|所用|总|集合|到位)?(完成|完毕|成功|结果|情况|时间|用时|时长|耗时|率)+"
    r"( ?(分钟|秒))?$|(完成|全部|全员|安全)(疏散|撤离|转移)$|^(人员)?疏散$|"
    r"evac(uated|uation)?( (time|min\w*|complete\w*|finished|result))?$"
)


def counts_harm(name: str) -> bool:
    """Whether an indicator is about people who were really hurt or left behind.

    >>> [counts_harm(name) for name in ("轻伤人数", "未撤离人数", "有无人员受伤", "模拟伤员数", "未受伤人数")]
    [True, True, True, False, False]
    """
    words = header_words(name).replace("有无", "")
    found = _HARM_NAME.search(words)
    return found is not None and not re.search(f"{NEGATION}|{_IN_THE_SCENARIO}", words[: found.start()])


def is_evacuation(name: str) -> bool:
    """Whether an indicator says if people got out, or how fast.

    >>> [is_evacuation(name) for name in ("疏散用时(秒)", "是否完成疏散", "疏散指示标志", "未疏散率")]
    [True, True, False, False]
    """
    words = header_words(name).replace("有无", "")
    return bool(_EVACUATION.search(words)) and not re.search(f"{NEGATION}|下[令达]|启动|开始", words)


def says_failure(name: str, answer: str) -> bool:
    """Whether an answer in words reports harm, or an evacuation that was not finished."""
    phrase = read_phrase(answer)
    if is_evacuation(name):
        return phrase.meaning in ("failed", "not done", "no") or bool(re.fullmatch("大?部分(完成|撤离|疏散)?", answer))
    if not counts_harm(name) or phrase.meaning != "amount" or phrase.high == "0":
        return False
    return bool(re.search(rf"^(有|是|[√✓✔]|y(es)?$|true$)|[1-9]|{HARM}|踩踏", phrase.low or phrase.high))


def is_unclear(name: str, answer: str) -> bool:
    """Whether an answer leaves open if anyone was hurt, or if everyone got out."""
    if is_evacuation(name):
        return quality(answer) != 2
    return counts_harm(name) and read_phrase(answer).meaning not in ("none", "no harm", "no")
