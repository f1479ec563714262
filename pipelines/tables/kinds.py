"""What kind of thing a column holds, judged from its header and a sample of its distinct texts."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.i18n import Message
from pipelines.tables.categories import band_of
from pipelines.tables.cells import Integers, matches
from pipelines.tables.dates import YEAR, parse_dates
from pipelines.tables.fields import header_words, known_field
from pipelines.tables.numbers import MANY, NONE, NUMERALS, parse_numbers

Kind = Literal["number", "date", "category", "text", "identifier", "empty"]
KINDS: dict[Kind, Message] = {
    "number": Message("Number"),
    "date": Message("Date"),
    "category": Message("Category"),
    "text": Message("Free text"),
    "identifier": Message("Name or ID"),
    "empty": Message("Empty"),
}

UNKNOWN = (
    r"(?i)^(|未知|不详|未详|不明|不清楚?|不知道|不确定|未填写?|未提供|未登记|未记录|未采集|无数据|缺失?|暂缺|空缺|空白?|待查|"
    r"待核实?|待补充?|待定|unknown|unk|not known|not available|missing|null|nan|nat|n/a|n\.a\.?|<na>|\(null\)|\\N|"
    r"[-—–−―_/\\?*.… ]+|#(n/a|div/0!|value!|ref!|name\?|num!|null!|#+))$"
)
# Among words, NA may be a code or a name.
NOT_A_VALUE = r"(?i)^(na|不适用|暂无)$"
ROUNDED_BY_EXCEL = r"^\d(\.\d+)?[Ee]\+?(1[0-9]|2\d)$"

_IDENTITY = re.compile(
    r"编号|序号|姓名|名字|曾用名|证号|证件号|号码|[账卡案学工文信]号|邮箱|身份证$|^(来源表|source sheet)( \d+)?$|"
    r"(电话|手机号?|固话|联系方式|地址|住址) ?\d?$|"
    r"^(评估|保证|监护|联系|负责|经办|承办|填表|记录|被告|当事)人$|^(社区)?(矫正|服刑)(对象|人员)$|^qq|"
    r"^(full |first |last |given |family |sur|person |offender |client )?name$|^(first|last|no|index|unnamed 0)$|"
    r"\b(id|uuid|ssn|phone|mobile|telephone|e ?mail|address|passport)$|[\u4e00-\u9fff]id$|^id (no|card)|"
    r"\b(id|case|person|record|serial|phone|passport|inmate|offender) (no|num|number)$"
)
_ASKS = re.compile(r"是否|有无|^(has|is|have) |(次数|个数|数量|率)$")
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟"
    "谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施牛樊葛邢褚卫"
)
CHINESE_NAME = rf"^[{_SURNAMES}]\p{{Han}}?[^\P{{Han}}村庄镇乡县区市省州所街路族色]$"
_CODE = re.compile(r"代码|编码|邮编|\b(code|zip|postcode)$")
# Numbers under these name a class, and measure nothing.
_CLASS = re.compile(
    r"(类别|类型|种类|性别|民族|婚姻状况|面貌|性质|方式|罪名|案由|职业|地区|籍贯|司法所)$|\b(type|category|sex|gender|race|region)$"
)
_DATE = re.compile(
    r"日期|年月|生日|(入矫|解矫|出生|开始|结束|判决|登记|演练|报到|接收|释放)时间$|[^\d]日$|\b(date|dob|birthday)\b|rq$"
)
_SAMPLE = 400


def names_identity(name: str) -> bool:
    """Whether a header says that its column tells people apart."""
    field = known_field(name)
    words = header_words(name)
    return field.role == "identity" if field else bool(_IDENTITY.search(words)) and not _ASKS.search(words)


def names_date(name: str) -> bool:
    """Whether a header says that its column holds dates."""
    return bool(_DATE.search(header_words(name)))


def names_class(name: str) -> bool:
    """Whether a header says that numbers in its column are codes for answers."""
    return bool(_CLASS.search(header_words(name)))


def counts_rows(values: np.ndarray) -> bool:
    """Whether values are the row numbers 1, 2, 3 and so on."""
    return len(values) >= 12 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def guess_kind(name: str, texts: pa.Array, counts: Integers) -> Kind:
    """The kind of a column with these tidied, filled texts. A few odd cells do not change it.

    >>> def kind(*texts):
    ...     return guess_kind("x", pa.array(texts), np.full(len(texts), 5))
    >>> kind("19", "26", "33", "3o"), kind("0", "1", "2", "3", "4", "5 or more"), kind("01", "02")
    ('number', 'category', 'category')
    """
    if not len(texts):
        return "empty"
    if names_identity(name):
        return "identifier"
    filled = counts.sum()
    mostly_distinct = len(texts) > 0.8 * filled and filled >= 10
    sample, weights = texts, counts
    if len(texts) > _SAMPLE:  # each text is drawn as often as it is used
        drawn = np.searchsorted(np.cumsum(counts), np.linspace(1, filled, _SAMPLE))
        places, weights = np.unique(drawn, return_counts=True)
        sample = texts.take(places)
    weights = weights * ~matches(sample, f"{NONE}|{NOT_A_VALUE}|{MANY}")

    def most(mask: np.ndarray, share: float = 0.7) -> bool:
        return bool(weights[mask].sum() > share * weights.sum())

    coded: Kind = "identifier" if mostly_distinct or len(texts) > max(filled / 2, 60) else "category"
    if most(matches(sample, rf"[\d{NUMERALS}半]")):
        is_year = matches(sample, YEAR)
        is_date = ~np.isnan(parse_dates(sample, expected=names_date(name)).days) & ~is_year
        if most(is_date) or (names_date(name) and is_date.any() and most(is_date | is_year)):
            return "date"
        if most(matches(sample, r"^(\d{14,}[\dXx]|(\+?86)?1[3-9]\d{9})$"), 0.5):
            return "identifier"
        if _CODE.search(header_words(name)) or most(matches(sample, r"^0\d+$"), 0.02):
            return coded
        if names_class(name) and len(texts) <= 60 and matches(sample, r"^\d+(\.0)?$").all():
            return "category"
        numbers = parse_numbers(sample, weights).values
        unread = np.isnan(numbers)
        bands = [band_of(text) for text in sample.filter(unread & ~matches(sample, MANY))[:60].to_pylist()]
        if most(~unread) and not _tops_a_scale(bands, numbers[~unread]):
            return "number"
        if all(bands) and len(texts) <= 60:
            return "category"
    length = np.average(pc.utf8_length(sample).to_numpy(), weights=weights + 1e-9)
    if length > 60 or (length > 24 and len(texts) > filled / 2) or (length > 8 and header_words(name).endswith("事实")):
        return "text"
    are_names = len(sample) >= 4 and matches(sample, CHINESE_NAME).mean() >= 0.8
    return "identifier" if mostly_distinct or are_names else "category"


def _tops_a_scale(bands: list[tuple[float, float] | None], exact: np.ndarray) -> bool:
    """Whether bands such as "5 or more" are part of a short scale, and not a slip among exact numbers."""
    ranges = [band for band in bands if band and (band[0] < band[1] or np.isinf(band[0]))]
    overlap = any(((exact > low) & (exact < high)).any() for low, high in ranges)
    return bool(ranges) and len(exact) <= 40 and not overlap
