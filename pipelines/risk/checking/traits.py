"""Protected traits, known by a column's header or by its answers, in any spacing, script or common language."""

import re
import unicodedata
from collections.abc import Sequence

from pipelines.tables import ColumnSpec
from pipelines.tables.fields import header_words, known_field

# Ethnicity, nationality, religion, politics, native place, language and the rest, an ID's prefix, and other scripts.
_HAN_HEADER = re.compile(
    r"[民名种種]族|^族$|族[别別裔群籍属屬]|[汉漢回藏维維蒙满滿壮壯苗彝]族|[少回]民|[肤膚]色|人[种種]|血[统統]|"
    r"[国國][籍别別]|外籍|外[国國]人|[国國]家或?地[区區]|^[国國]家$|港澳台|[华華归歸][侨僑]|[侨僑][胞眷]|"
    r"宗教|信[仰教奉]|教[派徒别別籍会會]|[礼禮]拜|清真|穆斯林|[头頭]巾|[饮飲]食禁忌|"
    r"政治(面[貌目]|身份|成分|[倾傾]向|派[别別]|$)|[党黨][派员員籍团團]|[团團][员員]|[入政][党黨]|五[独獨涉]|"
    r"出身|[阶階][级級]成[分份]|籍[贯貫]|[祖原本]籍|老家|家[乡鄉]|(出生|生源|[来來]源)(地|省)|"
    r"[户戶][籍口](所在|地|省|市|[区區]|[县縣])|[区區][划劃](代|编|編)[码碼]|"
    r"母[语語]|方言|[语語][言种種](?!能力|表[达達]|暴力|障[碍礙])|性(取|[倾傾])向|同性[恋戀]|"
    r"(身份?[证證]|[证證]件)(号码?|號碼?)?的?(前|[开開][头頭]|地[区區址]|[归歸][属屬]|[签簽][发發]|[区區][划劃])|"
    r"민족|종교|국적|인종|национальност|религи|вероисповед|гражданств|этн[ио]|^раса$|"
    r"مىللەت|ديانة|جنسية|العرق|མ\W?ར\W?གས"
)
_LATIN_HEADER = re.compile(
    r"^(mz|zjxy|zzmm|gj|jg)( ?(dm|mc|bm|code))?$|min ?zu|zong ?jiao|guo ?ji\b|ji ?guan\b|xin ?(yang|jiao)|"
    r"zheng ?zhi ?mian ?mao|^(id|sfzh?) ?(6|qlw)$|"
    r"^(is )?(non ?)?(white|black|asian)$|^(country|origin|language|belief|party|sect)( code)?$|"
    r"\b(nation|race(code|cd|eth\w*)?|racial|raza|razza|raca|rasse|ethni\w*|etni[ac]\w*|hisp(anic)?|latin[oax]|"
    r"african american|caucasian|bame|aboriginal|maori|caste|trib(e|al)|indigenous|ancestry|minority|suku|dan toc|"
    r"nationalit\w*|nacionalidade?|staatsangehorigkeit|citizen\w*|immigra\w+|foreign(er| born)|quoc tich|"
    r"religi\w+|konfession|faith|creed|denomination|church|mosque|muslim|agama|ton giao|"
    r"politic(s|al)(?! rights)|party (affiliation|member\w*)|ccp|cpc|"
    r"(native|birth) ?(place|country|province|state)|(place|country|province) of (birth|origin)|national origin|"
    r"hometown|herkunft\w*|mother tongue|(native|first|primary|home|spoken) language|language spoken|skin colou?r|"
    r"sexual orientation|lgbt\w*|id (card |number )?(prefix|first \w+))\b"
)
_PROVINCE = re.compile(
    r"北京|天津|上海|重庆|河[北南]|山[西东]|辽宁|吉林|黑龙江|江[苏西]|浙江|安徽|福建|湖[北南]|广[东西]|海南|四川|贵州|云南|"
    r"陕西|甘肃|青海|台湾|内蒙古|西藏|宁夏|新疆|香港|澳门"
)
_ANSWER = re.compile(
    r"(?i).{1,5}族$|(?!.*[管帮劳说宣家文])(.{1,4})教徒?$|穆斯林|伊斯[兰蘭]|基督|天主|中共|[党黨团團][员員]$|^群[众眾]$|"
    r"^[汉漢回藏蒙满滿壮壯苗彝维維佛]$|^(汉|藏|蒙古?|维(吾尔)?|彝|哈萨克)语$|"
    r"^(中[国國]|越南|[缅緬]甸|老[挝撾]|朝[鲜鮮]|[韩韓][国國]|日本|美[国國]|俄[罗羅]斯|外[国國]|[无無][国國])籍?$|^外籍$|"
    rf"^({_PROVINCE.pattern})(省|市|.*自治区|籍|人)?$|"
    r"^(white|black|asian|hispanic|caucasian|african.american|native.american|(han|hui)( ?zu)?|(man|zang|miao) ?zu|"
    r"uyghur|uighur|tibetan|manchu|zhuang|christian\w*|catholic\w*|protestant|muslim|islam|buddhis[tm]|jewish|hindu\w*|"
    r"taois[tm]|atheist|chin(a|ese)|vietnam\w*|myanmar|mexic\w+)\b"
)
_SAYS_NOTHING = re.compile(r"(?i)[无無否]|没有|其[他它]|不[详詳]|none|no|others?|unknown")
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
    said = [a if a.isascii() else a.replace(" ", "") for a in answers[:200] if not _SAYS_NOTHING.fullmatch(a)]
    provinces = [found[0] for found in map(_PROVINCE.match, said) if found]
    if len(set(provinces)) > 1 and 2 * len(provinces) >= len(said):
        return True
    return 2 * sum(bool(_ANSWER.match(answer)) for answer in said) >= max(len(said), 2)


def is_sensitive(spec: ColumnSpec) -> bool:
    """Whether a column is a protected trait or sex, which results should be checked across."""
    return is_protected(spec.name, spec.categories) or bool(_SEX.search(header_words(spec.name).replace("性 ", "性")))
