"""What an indicator's name and answers tell about it before the planner has said anything."""

import re
from collections.abc import Sequence

from pipelines.drills.indicators import Better, Indicator
from pipelines.drills.reading.wording import FAULTS, HARM, quality
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import find_answer
from pipelines.tables.fields import header_words

_WHO = "(学生|师生|幼儿|职工|员工|群众|人员|事故|的|总)*"
CASUALTIES = (
    rf"(伤亡|死伤|死亡|受伤|失踪|失联|轻伤|重伤|伤员|遇难){_WHO}(人数|人次|数量?|率|情况)?|"
    r"\b(casualties|deaths|injuries|injured|fatalities)( people| persons)?"
)
LEFT_BEHIND = rf"(未能?(疏散|撤离|撤出)|滞留){_WHO}(人数|数量?)"
# The end of a name -> its unit, the better direction, and whether planners can change it directly.
_PRESETS: dict[str, tuple[str, Better, bool]] = {
    r"(接警|报警|出警|响应|到场|到达|到位|集结|上报|报告)(时间|用时|时长|耗时)": ("分钟", "low", True),
    r"(救援|处置|疏散|撤离|转移|灭火|清点|控制)(完成|完毕|所用|总)?(时间|用时|时长|耗时)": ("分钟", "low", True),
    r"\b(alarm|response|arrival|dispatch|rescue|evacuation|roll call) (time|min\w*)": ("min", "low", True),
    r"(到位|到岗|出勤|参与|参加|参演|合格|达标|完好|正确|覆盖|配备|疏散|撤离|完成|知晓|成功|响应)率": (
        "%",
        "high",
        True,
    ),
    r"(缺勤|缺席|缺岗|迟到|故障|损坏|错误|失误|失败|差错|误报|漏报|遗漏|滞留|超时)率": ("%", "low", True),
    r"(人员|资源|物资)到位(情况)?|\b(responders|resources|personnel|staff) in place": ("", "high", True),
    r"经济损失|财产损失|\b(economic|property) loss": ("", "low", False),
    CASUALTIES: ("", "low", False),
    LEFT_BEHIND: ("", "low", True),
}
NEGATION = r"(不|未|无|非|没有?|零|\b(not|no|non|without) )"
_NEGATED = re.compile(rf"{NEGATION}(能|按时|及时|按规定|按要求|按路线|完全|全部|正确|有效|安全|发生|出现|人员)*$")
_NOT_A_NEGATION = re.compile("无人机|无线|无障碍|非机动|未成年|不间断")
_HARM = re.compile(
    r"(是否|有无|发生|出现|造成|存在|有人).*(伤亡|受伤|踩踏|事故|拥挤|拥堵|堵塞|遗漏|滞留|迟到|隐患|故障)(事件|情况|现象)?$"
)


def preset(spec: ColumnSpec) -> Indicator:
    """An indicator as far as its name and values tell. A negation turns the direction round.

    >>> [preset(ColumnSpec(name, "number")).better for name in ("到位率", "未到位率", "无故障率", "personnel")]
    ['high', 'low', 'high', None]
    """
    order = spec.categories if spec.ordered else usual_answers(spec.categories)
    if spec.kind != "number":
        is_verdict = bool(order) and is_judgement(order) and not re.search(NEGATION, header_words(spec.name))
        return Indicator(name=spec.name, order=order, better="high" if is_verdict else None, confirmed=is_verdict)
    words = _NOT_A_NEGATION.sub("", re.sub(r" \S*元$", "", header_words(spec.name)))
    for pattern, (unit, better, controllable) in _PRESETS.items():
        if not (found := re.search(f"({pattern})$", words)):
            continue
        before, is_time = words[: found.start()], unit in ("分钟", "min")
        unit = spec.unit or ("" if spec.is_fraction and unit == "%" else unit)
        if not is_time and _NEGATED.search(before):
            better = "low" if better == "high" else "high"
        elif re.search(NEGATION, before):  # What it negates is unclear, so the planner is asked.
            return Indicator(name=spec.name, unit=unit)
        return Indicator(name=spec.name, unit=unit, better=better, confirmed=True, controllable=controllable)
    return Indicator(name=spec.name, unit=spec.unit)


def usual_answers(answers: Sequence[str]) -> tuple[str, ...]:
    """Answers from no to yes, if that is all they say.

    >>> usual_answers(["是", "部分", "否"]), usual_answers(["有", "无"]), usual_answers(["晴", "雨"])
    (('否', '部分', '是'), ('无', '有'), ())
    """
    levels = {quality(answer): answer for answer in answers}
    if len(levels) == len(answers) > 1 and None not in levels:
        return tuple(levels[level] for level in (0, 1, 2) if level in levels)
    no, yes = (find_answer(word, answers) for word in ("no", "yes"))
    return (no, yes) if no and yes and len(answers) == 2 else ()


def asks_about_harm(name: str) -> bool:
    """Whether 是 is the bad answer to an item.

    >>> [asks_about_harm(name) for name in ("是否有人受伤", "未发生踩踏", "是否及时排除故障")]
    [True, False, False]
    """
    return bool(_HARM.search(name)) and not re.search(
        "[未没]|(?<!有)无|排除|处置|处理|报告|上报|防止|避免|排查|救|发现|及时", name
    )


def denies_harm(name: str) -> bool:
    """Whether an item states that something bad did not happen.

    >>> [denies_harm(name) for name in ("疏散通道无堵塞", "未发生踩踏事故", "有无人员受伤", "未及时排除故障")]
    [True, True, False, False]
    """
    denial = rf"((?<!有)无|(?<!有)没有|[未不](发生|出现|造成|存在)|[未不](?={FAULTS}))(任何|明显|人员?|学生|安全)*"
    return bool(re.search(rf"{denial}({FAULTS}|{HARM}|事故|杂物|障碍|占用|推搡|慌乱)", name))


def is_judgement(answers: Sequence[str]) -> bool:
    """Whether answers say how well something went. 是 and 否 alone do not: the question may be 是否有人受伤."""
    return all(quality(answer) is not None for answer in answers) and not any(
        find_answer(answer, ["yes", "no"]) for answer in answers
    )
