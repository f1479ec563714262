"""What a text says did not happen, or was no crime. A party's own claim to that effect does not count."""

import re

from pipelines.i18n import Message

_ACTS = (
    "盗窃|窃取|盗取|偷(?![偷税越])|抢劫|抢夺|抢(?![救险修])|诈骗|骗取|骗|杀害|杀|殴打|打人|打[他她过伤架]|伤害|动手|强奸|猥亵|"
    "贩毒|贩卖|受贿|收受|行贿|贪污|挪用|侵占|喝酒|饮酒|醉酒|醉驾|酒驾|放火|敲诈|勒索|赌博|拿走|绑架|袭警|拘禁|毁坏"
)
# 没偷到 and 未骗得 are attempts, which are crimes.
_DENIED = re.compile(
    rf"(?:没有?|未曾?|不存在|不(?<!是不)是[他她我])(?:实施|进行|参与|任何|对[^,。;]{{1,5}}?){{0,2}}(?>{_ACTS})(?![到得成着死走逞])[^,。;!?但却而]{{0,30}}"
)
_ALLEGED = re.compile(r"(?:怀疑|举报|报案|报警|[说称]|涉嫌|以为|诬陷|冤枉|指认|控告)[^,。;!?]{0,30}")
_CLAIMED = re.compile(r"辩称|辩解|辩护|否认|自称|声称|供称|谎称|主张|上诉|提出|建议|请求|是否|算不算|是不是")
_SELF_DEFENCE = re.compile(r"(?<![不非否])(?:属于?|系|是|构成|认定为?|成立|出于)(?:正当防卫|紧急避险)(?![吗么?])")
_EXCESSIVE = re.compile(
    r"防卫过当|避险过当|(?<![未有])(?<![未有]明显)超过必要限度|不(?:属于?|是|构成|成立)正当防卫|不予采纳"
)
_DROPPED = re.compile(
    r"(?:决定|作出|予以|依法|被)[^,。;]{0,8}?(?:不起诉|不予起诉)|不起诉决定|撤销(?:了|此|该|本)?案(?!底)|撤案(?!申请)|不予立案(?!函)|终止侦查|"
    r"(?:宣告|判决?|改判)[^,。;]{0,8}?无罪|不构成犯罪|不(?:负|承担|予?追究)其?刑事责任|没有犯罪事实|不认为是犯罪"
)
_DROPPED_WORDS = ("起诉", "撤", "立案", "终止侦", "无罪", "成犯罪", "刑事责任", "没有犯罪", "是犯罪")
_INDICTED = re.compile("指控|公诉|庭审")
_ENDED_IN_COURT = re.compile(r"(?:宣告|判)[^,。;]{0,8}无罪|不起诉|撤回起诉|[院审]认[为定][^。]*不(?:构成|负)")
_STILL_CHARGED = re.compile(
    r"构成[^,。;犯]{2,25}罪|(?<![不予])追究[^,。;]{0,6}刑事责任|提起公诉|判处|重新立案|另案|抗诉|抓获"
)
# An official who wrongly drops a case, or a person who gets one dropped by lying, is the offender.
_CORRUPT = re.compile(r"徇私|枉法|收受|请托|说情|好处|虚假|伪造|包庇|致使|导致")
_CIVIL = re.compile(
    r"合同|借|欠|租|离婚|继承|遗产|抚养|赡养|赔|违约|侵权|劳动|工资|物业|退[款货还费]|彩礼|股东|民事|纠纷|专利|房|起诉"
)
_ADMINISTRATIVE = re.compile(
    r"行政|罚款|罚[了单]|处罚|责令|拘留|[扣记]\d*分|城管|复议|治安|警告|处分|政府|执法|吸[毒食]|嫖娼"
)


def without_denials(text: str) -> str:
    """The text with denied acts blanked out, and with them any allegations. Its length stays the same.

    >>> without_denials("有人说他偷了车,其实他没有偷车。").split()
    ['有人', ',其实他', '。']
    """
    denials = [found for found in _DENIED.finditer(text) if not _is_claim(text, found.start())]
    if not denials:
        return text
    letters = list(text)
    for found in [
        *denials,
        *(a for a in _ALLEGED.finditer(text, 0, denials[-1].start() + 60) if re.search(_ACTS, a[0])),
    ]:
        letters[found.start() : found.end()] = " " * len(found[0])
    return "".join(letters)


def _is_claim(text: str, place: int) -> bool:
    return bool(_CLAIMED.search(text[max(place - 80, 0) : place].rpartition("。")[2]))


def exoneration(text: str) -> Message | None:
    """Why there is no charge, if the text ends in self-defence, an acquittal or a dropped case."""
    if ("防卫" in text or "避险" in text) and _concludes(_SELF_DEFENCE, text) and not _EXCESSIVE.search(text):
        return Message("The text states that the act was self-defence or a necessity, which is no crime.")
    ending = text[-120:]
    if not (any(map(ending.__contains__, _DROPPED_WORDS)) and _concludes(_DROPPED, ending)) or _CORRUPT.search(text):
        return None
    # Once there is an indictment, only the court's or the prosecution's own word ends the case.
    if _INDICTED.search(text) and not _ENDED_IN_COURT.search(ending):
        return None
    return Message("The text states that the case was dropped, or that there was no crime.")


def _concludes(statement: re.Pattern[str], text: str) -> bool:
    """Whether the statement is no party's claim, no aside in brackets, and is not overtaken by what follows."""
    for found in statement.finditer(text):
        is_aside = text.rfind("(", 0, found.start()) > text.rfind(")", 0, found.start())
        if not (is_aside or _is_claim(text, found.start()) or _STILL_CHARGED.search(text, found.end())):
            return True
    return False


def other_matter(text: str) -> Message | None:
    """For a text that describes no offence: the kind of matter that it is, if its words tell."""
    civil, administrative = (len(words.findall(text, 0, 2000)) for words in (_CIVIL, _ADMINISTRATIVE))
    if administrative and 2 * administrative >= civil:
        return Message("This reads as an administrative or public-order matter, not a crime.")
    return Message("This reads as a civil dispute, not a crime.") if civil else None
