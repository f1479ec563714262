"""A synthetic roster with the fields of a Chinese community-corrections system.

No row is a real person, and no rate is a finding.
"""

import numpy as np
import pandas as pd

from pipelines.tables import Table
from pipelines.tables.fields import known_field

TARGET = "SFZFZ"
POSITIVE = "是"
_MARK = "合成"  # "synthetic", at the start of every person's number

_ANSWERS = {
    "JZLB": {"缓刑": 86, "假释": 8, "管制": 3, "暂予监外执行": 3},
    "XB": {"男": 87, "女": 13},
    "WHCD": {"文盲": 3, "小学": 18, "初中": 42, "高中": 16, "中专和中技": 8, "专科": 7, "本科": 5, "硕士": 1},
    "HYZK": {"已婚": 58, "未婚": 29, "离婚": 11, "丧偶": 2},
    "FZLX": {
        "危害公共安全": 30,
        "侵犯财产": 21,
        "妨害社会管理秩序": 20,
        "侵犯公民人身权利、民主权利": 15,
        "破坏社会主义市场经济秩序": 11,
        "贪污受贿": 2,
        "渎职": 1,
    },
    "FJX": {"无": 46, "罚金": 49, "剥夺政治权利": 2, "没收财产": 1, "罚金、剥夺政治权利": 2},
    "SFWD": {"无": 995, "有": 5},
    "SFWS": {"无": 92, "涉毒": 4, "涉黑": 2, "涉枪": 2},
    "GZQX": {"6个月以下": 30, "1年以下": 45, "2年以下": 20, "3年以下": 5},
    "HXKYQX": {"1年以下": 38, "2年以下": 29, "3年以下": 19, "4年以下": 9, "5年以下": 5},
}
_ORDER = (
    "SQJZRYBH XM JZLB XB SFYJSB SFYCRB WHCD HYZK PQZY SFSWRY SFYQK SFLF FZLX FJX SFWD SFWS SFYSS "
    f"SFBXGJZL SFSYDZDWGL SFTG GZQX HXKYQX NL {TARGET}"
).split()
_BLANK_SHARE = {"WHCD": 0.05, "HYZK": 0.03, "SFYCRB": 0.04, "HXKYQX": 0.07, "NL": 0.02}


def sample_roster(rows: int = 3300, *, seed: int = 0) -> pd.DataFrame:
    """Made-up people under pinyin codes, with an age, realistic blanks and whether each reoffended."""
    random = np.random.default_rng(seed)

    def draw(weights: dict[str, int]) -> np.ndarray:
        shares = np.array(list(weights.values()), float)
        return random.choice(np.array(list(weights), object), rows, p=shares / shares.sum())

    def chance(probability: float | np.ndarray) -> np.ndarray:
        return random.random(rows) < probability

    people = {code: draw(weights) for code, weights in _ANSWERS.items()}
    age = np.clip(18 + random.gamma(3.2, 6.5, rows), 18, 78).astype(int)
    people["HYZK"][(age < 27) & chance(0.8)] = "未婚"
    schooled = np.isin(people["WHCD"], ["专科", "本科", "硕士"])
    people["PQZY"] = np.where(
        schooled,
        draw({"职员": 55, "个体经营": 25, "无业": 10, "工人": 10}),
        draw({"务农": 30, "工人": 27, "无业": 24, "个体经营": 16, "职员": 3}),
    )
    jobless = people["PQZY"] == "无业"
    prior = chance(0.09 + 0.12 * jobless + 0.15 * (people["JZLB"] == "假释"))
    drugs, escaped = chance(0.03 + 0.16 * prior), chance(0.012)
    people["SFYSS"] = np.array(["无", "吸毒史", "脱逃史", "吸毒史、脱逃史"], object)[drugs + 2 * escaped]
    flags = {
        "SFYJSB": chance(0.025),
        "SFYCRB": chance(0.03),
        "SFSWRY": chance(0.015 + 0.12 * jobless),
        "SFYQK": prior,
        "SFLF": prior & chance(0.25),
        "SFBXGJZL": chance(0.04),
    }
    log_odds = (
        -2.9 + 1.3 * prior + 0.9 * flags["SFLF"] + 1.4 * drugs + 0.8 * jobless + 0.9 * flags["SFSWRY"]
        + 0.9 * (people["FZLX"] == "侵犯财产") + 0.5 * (people["FZLX"] == "妨害社会管理秩序")
        + 0.4 * (people["XB"] == "男") - 0.5 * (people["HYZK"] == "已婚") - 0.7 * schooled
        + 0.6 * flags["SFYJSB"] - 0.035 * (age - 38) + 0.8 * (jobless & (age < 30))
    )  # fmt: skip
    flags[TARGET] = chance(1 / (1 + np.exp(-log_odds)))
    flags["SFSYDZDWGL"] = chance(0.25 + 0.3 * prior)
    flags["SFTG"] = chance(0.01 + 0.12 * flags[TARGET])
    people |= {code: np.array(["否", "是"], object)[flag.astype(int)] for code, flag in flags.items()}
    people["NL"] = age.astype(str)
    people["SQJZRYBH"] = np.char.add(_MARK, np.char.zfill(np.arange(1, rows + 1).astype(str), 5))
    people["XM"] = draw(dict.fromkeys("赵钱孙李周吴郑王冯陈", 1)) + "某" + draw(dict.fromkeys("甲乙丙丁戊己庚辛", 1))
    roster = pd.DataFrame({code: people[code] for code in _ORDER}, dtype="str")
    blank = {code: chance(share) for code, share in _BLANK_SHARE.items()}
    no_interview = chance(0.06)  # Three answers come from one interview, so they go missing together.
    blank |= {
        "PQZY": no_interview | chance(0.04),
        "SFSWRY": no_interview,
        "HYZK": no_interview | blank["HYZK"],
    }
    blank["GZQX"] = people["JZLB"] != "管制"
    blank["HXKYQX"] |= people["JZLB"] != "缓刑"
    return roster.assign(**{code: roster[code].mask(where) for code, where in blank.items()})


def is_sample(table: Table) -> bool:
    """Whether a table is the sample, even after it was downloaded and uploaded again."""
    return any(
        c.spec.kind == "identifier" and c.cells.texts[c.cells.codes[0]].as_py().startswith(_MARK)
        for c in table.columns.values()
    )


def roster_template() -> pd.DataFrame:
    """An empty roster under the sample's Chinese column names."""
    fields = filter(None, map(known_field, _ORDER))
    return pd.DataFrame(columns=[field.chinese for field in fields], dtype="str")
