"""What a column's header and answers say about it: that it holds names, a rating, or something known only later."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.imputation.outcomes import names_rating, names_the_past
from pipelines.risk.checking.traits import header_forms
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import matches
from pipelines.tables.fields import known_field
from pipelines.tables.kinds import CHINESE_NAME

# How it ended, when it is measured, what happened meanwhile, and the next offence.
_AFTERWARDS = re.compile(
    r"(解除|解矫|终止|结案|离矫|出矫)(矫正)?(类型|方式|原因|情形|情况|状态)|撤[销銷]|收[监監押]|"
    r"([矫矯]正|在矫|在册|当前|目前|人员|监管)[状狀][态態]|是否.{0,2}(解[除矫]|终止|期满)|是否(在矫|在册|死亡|减刑)|"
    r"([矫矯]正|[处處][理置]|结案|最终)([结結]果|效果|[结結]局)|处置情况|^(现状|(目前|现|人员)?去向)$|现羁押|安置帮教|"
    r"(矫正|在矫|监管|考验)期[间内]|(入矫|解矫|解除|期满|评估|年|月)后|后续|事后|[随回]访|实际(矫正|在矫|执行)|在矫[天月]数|"
    r"奖惩|期间(表现|违规|违法)|违[规纪]次数|脱管|失联|在逃|追逃|训诫|警告|表扬|(月度|季度|年度)考核|考核(等次|结果)|"
    r"是否被(刑拘|逮捕)|[新漏]罪|新案|[新再]判|(再犯罪?|重新犯罪)(日期|时间|罪名|类型|次数|间隔)"
)
_AFTERWARDS_LATIN = re.compile(
    r"\b(new (offen[sc]e|charge|arrest|crime|conviction)|"
    r"(days|months|time) (to|until) (return|recid\w*|re ?arrest|event)|"
    r"recid\w* (type|date|reporting)|is (violent )?recid|follow ?up|survival|subsequent|post release|"
    r"(current|exit|final|closure|case|completion|supervision) (status|reason|outcome|disposition)|termination|"
    r"revoked|revocation|absconded|readmi\w+|technical violations?|successful completion|"
    r"(discharge|exit) (type|reason)|reason for (discharge|exit))\b|"
    r"^(violations?\b|(event|completed|returned)$|v?r (charge|days|offense|jail))"
)
_AFTERWARDS_ANSWER = re.compile(
    r"^(已|因|被|依法|正常|提前)?(收[监監]|再犯罪|重新犯罪|撤[销銷](缓刑|假释)|期满|解[除矫](矫正)?$|终止(矫正)?$|在矫$|注销$|"
    r"刑拘|刑事拘留|逮捕|羁押|在逃|脱管)|^(revoked|terminated|re ?arrested|absconded|recalled|(un)?successful\w*)\b",
    re.IGNORECASE,
)
# How someone came to be supervised is known from the start, though it is worded like an ending.
_ON_ARRIVAL = re.compile(r"强制措施|来源|入矫|接收|释放|\b(release|admission|pretrial)\b")
_LEVEL = re.compile(r"^(严管|普管|宽管|(严格|普通|宽松|重点|一般)管理|[高中低](风险|危险))级?$")
_ROLE = re.compile(
    r"(人|员|者|警|干部|领导|社工|律师|法官|长|家属|亲属|父亲?|母亲?|配偶|同案犯)(姓名)?$|"
    r"\b(po|officer|worker|manager|agent|mentor|guardian|sponsor|judge|"
    r"lawyer|attorney|counsel+or|supervisor|contact|victim|by)( name)?$"
)
_LIKE_A_NAME = re.compile(r"^([\u4e00-\u9fff]{2,4}|.+[·•・].+|[A-Z][a-z'’.-]*,?( [A-Z][A-Za-z'’.-]*){1,3})$")
_NOT_A_NAME = re.compile(
    r"[父母兄弟姐妹妻夫偶属友邻居事亲]$|^(本人|子女|儿子|女儿|其他|没有|未成年|成年|陌生|熟)|[人员者警部工师会业]$|^(不|非|无|有|未|已)"
)
_SURELY_A_NAME = re.compile(
    r"^(欧阳|司马|上官|诸葛|东方|皇甫|令狐|慕容|司徒|夏侯|尉迟|公孙|端木).{1,2}$|^\w{1,8}[·•・]\w{1,8}$"
)
_PROVINCE_CODES = [*range(11, 16), *range(21, 24), *range(31, 38), *range(41, 47), *range(50, 55), *range(61, 66)]


def is_known_afterwards(spec: ColumnSpec) -> bool:
    """Whether a column tells how supervision went or ended."""
    if field := known_field(spec.name):
        return field.role == "afterwards"
    joined, words = header_forms(spec.name)
    if names_the_past(spec.name):
        return False
    ends = len(spec.categories) <= 12 and any(_AFTERWARDS_ANSWER.match(answer) for answer in spec.categories)
    on_arrival = _ON_ARRIVAL.search(joined) or _ON_ARRIVAL.search(words)
    return bool(_AFTERWARDS.search(joined) or _AFTERWARDS_LATIN.search(words) or (ends and not on_arrival))


def is_rating(spec: ColumnSpec) -> bool:
    """Whether a column is officers' own judgement of the risk."""
    return names_rating(spec.name) or (bool(spec.categories) and all(map(_LEVEL.match, spec.categories)))


def holds_names(spec: ColumnSpec) -> bool:
    """Whether a column's few answers are people, such as each person's mentor or officer."""
    if not spec.categories or spec.ordered:
        return False
    # 张三(村干部) and 张三、李四 are known by their beginning.
    answers = [re.split(r"[、;(/]|(?<=[^ -~])[ ,\d]", a)[0] for a in spec.categories[:200] if a != "无"]
    joined, words = header_forms(spec.name)
    if role := _ROLE.search(words) or _ROLE.search(joined):
        named = sum(bool(_LIKE_A_NAME.match(a) and not _NOT_A_NAME.search(a)) for a in answers)
        return role[0].endswith(" name") or 2 * named >= len(answers) > 0
    if len(answers) >= 2 and all(len(a) == 3 for a in answers) and matches(pa.array(answers), CHINESE_NAME).all():
        return True
    return 3 * sum(bool(_SURELY_A_NAME.match(answer)) for answer in answers) >= len(answers) > 0


def holds_region_codes(series: pd.Series, spec: ColumnSpec) -> bool:
    """Whether values are the six digits that begin an ID number, which tell where someone comes from."""
    texts = spec.categories if spec.kind == "category" else ()
    values = np.array([float(t) if t.isascii() and t.isdecimal() else 0 for t in texts[:200]])
    if spec.kind == "number" and not spec.unit:
        values = series.head(2000).dropna().unique()
    if len(values) < 2:
        return False
    is_code = np.isin(values // 10_000, _PROVINCE_CODES) & (values % 1 == 0) & (values // 100 % 100 < 44)
    return bool(is_code.mean() > 0.9 and (values % 100 > 0).mean() > 0.5)
