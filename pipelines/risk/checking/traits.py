"""Protected traits, known by a column's header or by its answers, in any spacing, script or common language."""

import re
import unicodedata
from collections.abc import Sequence

from pipelines.tables import ColumnSpec
from pipelines.tables.fields import header_words, known_field

_HAN_HEADER = re.compile(
    r"民族|[种種]族|族[别別裔群籍属屬]|[汉漢回藏]族|[国國][籍别別]|宗教|信仰|信教|教[派徒别別]|[礼禮]拜|清真|"
    r"政治(面[貌目]|身份|成分|[倾傾]向|派[别別])|[党黨][派员員籍团團]|入[党黨]|政[党黨]|五[独獨]|五涉|"
    r"籍[贯貫]|[祖原]籍|出生(地|省)|[户戶]籍(所在)?(地|省|市|[县縣])|[户戶]口所在|母[语語]|[肤膚]色|人[种種]|性取向|"
    r"(身份?[证證]|[证證]件)(号码?|號碼?)?的?(前|[开開][头頭]|地[区區址]|[归歸][属屬]|[签簽][发發]|[区區][划劃])|"
    r"민족|종교|국적|인종|национальност|религи|вероисповед|гражданств|этни"
)
_LATIN_HEADER = re.compile(
    r"^(mz|zjxy|zzmm|gj|jg)(dm|mc)?$|min ?zu|zong ?jiao|guo ?ji\b|ji ?guan\b|xin ?yang|zheng ?zhi ?mian ?mao|"
    r"\b(nation|race|racial|raza|raca|rasse|ethni\w*|etnia|etnicidad|hispanic|latin[oax]|african american|caucasian|"
    r"nationalit\w*|nacionalidade?|staatsangehorigkeit|citizen\w*|religi\w+|konfession|faith|creed|denomination|"
    r"politic(s|al)(?! rights)|party (affiliation|member\w*)|caste|trib(e|al)|indigenous|ancestry|minority|"
    r"(native|birth) ?(place|country)|(place|country) of (birth|origin)|national origin|hometown|foreign born|"
    r"mother tongue|(native|first) language|skin colou?r|sexual orientation|id (card |number )?(prefix|first \w+))\b"
)
_ANSWER = re.compile(
    r"(?i).{1,5}族$|(?!.*[管帮劳说宣])(.{1,4})教徒?$|穆斯林|中共|[党黨团團][员員]$|^群[众眾]$|^[汉漢回藏蒙满滿壮壯苗彝维維]$|"
    r"^(中[国國]|越南|[缅緬]甸|老[挝撾]|朝[鲜鮮]|[韩韓][国國]|日本|美[国國]|俄[罗羅]斯|外[国國]|[无無][国國])籍?$|^外籍$|"
    r"^(北京|天津|上海|重庆|河[北南]|山[西东]|辽宁|吉林|黑龙江|江[苏西]|浙江|安徽|福建|湖[北南]|广[东西]|海南|四川|贵州|云南|"
    r"陕西|甘肃|青海|台湾|内蒙古|西藏|宁夏|新疆)(省|市|.*自治区|籍|人)?$|"
    r"^(white|black|asian|hispanic|caucasian|african.american|native.american|han|hui|uyghur|uighur|tibetan|manchu|"
    r"zhuang|christian\w*|catholic\w*|protestant|muslim|islam|buddhis[tm]|jewish|hindu\w*|taois[tm]|atheist)\b"
)
_SEX = re.compile(r"性[别別]|\b(sex|gender)$")


def header_forms(name: str) -> tuple[str, str]:
    """A whole header, brackets and all: run together for Chinese, and as unaccented words for other scripts."""
    whole = header_words(re.sub(r"[()\[\]（）【】]", " ", name))
    plain = "".join(c for c in unicodedata.normalize("NFKD", whole) if not unicodedata.combining(c))
    return whole.replace(" ", ""), re.sub(r"(?<=[^\x00-\x7f])(?=[a-z])|(?<=[a-z])(?=[^a-z ])", " ", plain)


def is_protected(name: str, answers: Sequence[str] = ()) -> bool:
    """Whether a column is ethnicity, race, nationality, native place, religion or politics.

    >>> [is_protected(name) for name in ("民 族", "基本情况（國籍）", "Religión", "是否剥夺政治权利")]
    [True, True, True, False]
    """
    if (field := known_field(name)) and field.role == "protected":
        return True
    joined, words = header_forms(name)
    if _HAN_HEADER.search(joined) or _LATIN_HEADER.search(words):
        return True
    if all(len(word) == 1 for word in words.split()) and _LATIN_HEADER.search(joined):  # R a c e
        return True
    telling = sum(
        bool(_ANSWER.match(answer.replace(" ", "") if not answer.isascii() else answer)) for answer in answers[:200]
    )
    return 2 * telling >= max(len(answers[:200]), 2)


def is_sensitive(spec: ColumnSpec) -> bool:
    """Whether a column is a protected trait or sex, which results should be checked across."""
    return is_protected(spec.name, spec.categories) or bool(_SEX.search(header_words(spec.name).replace("性 ", "性")))
