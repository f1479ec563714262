import math

import pandas as pd
import pytest

from pipelines.drills.indicators import Indicator
from pipelines.drills.reading.observations import Status, observe

TIME = Indicator(name="疏散用时", unit="分钟", better="low", confirmed=True, standard=4, limit=12)
RATE = Indicator(name="到位率", unit="%", better="high", confirmed=True, standard=95, limit=60)
HURT = Indicator(name="伤亡人数", unit="人", better="low", confirmed=True, standard=0, limit=5)
CHECK = Indicator(name="引导", better="high", confirmed=True, order=("不符合", "基本符合", "符合"))
DONE = Indicator(name="断电", better="high", confirmed=True, order=("否", "是"))
HARM = Indicator(name="是否有人受伤", better="low", confirmed=True, order=("否", "是"))
CALM = Indicator(name="疏散中无拥挤踩踏", better="high", confirmed=True, order=("否", "是"))
KIT = Indicator(name="灭火器", unit="具", better="high", confirmed=True, standard=10)
AWARD = Indicator(name="指挥", unit="得分", better="high", confirmed=True, standard=5, limit=0)


def read(indicator, texts):
    observed, _notices = observe(pd.DataFrame({indicator.name: texts}), [indicator], {indicator.name: indicator.spec()})
    return {
        text: (Status(status), None if math.isnan(value) else round(value, 2))
        for text, status, value in zip(texts, observed.status[0], observed.best[0], strict=True)
    }


@pytest.mark.parametrize(
    ("indicator", "status", "value", "texts"),
    [
        (
            TIME,
            Status.VALUE,
            12,
            "约12分钟|12分钟左右|大约十二分钟|１２|用时12分钟|12分钟（含清点）|~12|"
            "約12分鐘|About 12 min|720秒|12分钟完成",
        ),
        (TIME, Status.VALUE, 3.33, "3分20秒|3:20|3′20″|约3分20秒|3 min 20 s|0:03:20|200s"),
        (
            TIME,
            Status.AT_WORST,
            4,
            "不到4分钟|4分钟内|≤4|<4分钟|3-4分钟|3至4分钟|3分多钟|未超过4分钟|三四分钟|4分钟不到|within 4 min",
        ),
        (TIME, Status.AT_BEST, 15, "超过15分钟|>15|15分钟以上|大于15分钟|15+|15多分钟|more than 15 min"),
        (
            TIME,
            Status.MISS,
            math.inf,
            "未完成|失败|否|未响应|没完成|未能完成疏散|中止|5分钟（未完成）|超时|"
            "20分钟仍未撤完|失敗|无人响应|×|Failed|not completed",
        ),
        (TIME, Status.NOT_APPLICABLE, None, "不适用|不 适 用|N/A|不适用（无电梯）|本次不涉及|not applicable"),
        (TIME, Status.BLANK, None, "| |-|/|未记录|未计时|不详|未观察到|not observed"),
        (TIME, Status.UNREADABLE, None, "无|是|完成|很快|3o|12人|无延误|未超时|3/4"),
        (TIME, Status.IMPOSSIBLE, None, "-2|-2分钟|(12)|0|0:00"),
        (RATE, Status.VALUE, 96, "96|96%|0.96|约96％|48/50|应到50人，实到48人"),
        (RATE, Status.VALUE, 100, "全部到位|全员到齐|100%"),
        (RATE, Status.AT_WORST, 90, "90%以上|不低于90%|≥90|九成以上|90-95%"),
        (RATE, Status.MISS, -math.inf, "未到位|否|不达标"),
        (RATE, Status.IMPOSSIBLE, None, "850%|980|-5"),
        (RATE, Status.UNREADABLE, None, "无|3人未到|基本到位"),
        (HURT, Status.VALUE, 0, "0|无|无伤亡|无人受伤|零伤亡|未发生|没有人员伤亡|none|no injuries"),
        (
            HURT,
            Status.VALUE,
            2,
            "2人轻伤|轻伤2人|两人受伤|2名学生擦伤|1人重伤，1人轻伤|一死一伤|无死亡，2人轻伤|2人（轻伤）|2 injured",
        ),
        (HURT, Status.AT_BEST, 2, "多人受伤|至少2人|2人以上"),
        (HURT, Status.UNREADABLE, None, "否|有|有人受伤"),
        (CHECK, Status.VALUE, 2, "符合|符 合|完全符合|√|是|合格|met"),
        (CHECK, Status.VALUE, 1, "基本符合|部分符合|基本符合（标识不全）|基本符合，标识不全"),
        (CHECK, Status.VALUE, 0, "不符合|否|×|未完成|未开展|不合格"),
        (CHECK, Status.UNREADABLE, None, "还行|3|符合，但通道堵塞|符合 不符合"),
        (DONE, Status.VALUE, 1, "是|有|Y|已完成"),
        (DONE, Status.VALUE, 0, "否|无|失败|未切断"),
        (DONE, Status.UNREADABLE, None, "部分"),
        (HARM, Status.VALUE, 0, "否|无"),
        (HARM, Status.UNREADABLE, None, "未完成|不符合|符合"),
        (TIME, Status.VALUE, 3.33, "三分二十|3’20”|3m20s|3分20秒，达标|3分20秒√|200秒（3分20秒）|9:00:00-9:03:20"),
        (TIME, Status.VALUE, 3, "3分钟（有人未捂口鼻）|3分钟，部分学生未弯腰|3分钟，还有提升空间|3分钟（无人滞留）"),
        (TIME, Status.VALUE, 6, "6分钟（不达标）|6分钟，超时|6分钟（超时2分钟）|6分钟×|只用了6分钟"),
        (TIME, Status.AT_WORST, 2, "一两分钟|一到二分钟|控制在2分钟以内|1分20秒-2分|2分钟以内（较快）|2分钟 以内"),
        (TIME, Status.MISS, math.inf, "4分钟，2人未撤出|3分钟（尚有学生滞留）|3分钟（中途停止）|3分钟（不合格）"),
        (TIME, Status.BLANK, None, "没掐表|忘记计时|未考核"),
        (
            TIME,
            Status.UNREADABLE,
            None,
            "3分钟（部分班级）|3分钟（预计）|3分钟（清点未完成）|超时2分钟|9:03:20|2人轻伤",
        ),
        (RATE, Status.VALUE, 96, "百分之九十六|96%（2人未参加）|48/50（96%）|50人中48人|应到50人，实到48人，请假2人"),
        (RATE, Status.VALUE, 50, "一半|5成|二分之一"),
        (HURT, Status.VALUE, 1, "轻伤1人，已送医|1名学生下楼时摔倒擦伤|1人中暑"),
        (
            HURT,
            Status.UNREADABLE,
            None,
            "无（有人擦伤）|0（学生轻微擦伤）|无死亡|无重伤|1人（模拟）|2人轻伤，另1人住院",
        ),
        (KIT, Status.VALUE, 8, "8具|八具|约8具"),
        (CHECK, Status.VALUE, 2, "☑符合 □基本符合 □不符合|✔️|✅|符合√|未发现问题|无不符合|好"),
        (CHECK, Status.VALUE, 1, "□符合 ☑基本符合 □不符合|符合（部分）|部分不符合|一般"),
        (CHECK, Status.VALUE, 0, "□符合□基本符合■不符合|❌|×，无人引导|不符合 无人引导|严重不符合"),
        (CHECK, Status.BLANK, None, "□符合 □基本符合 □不符合|未参与评估"),
        (CHECK, Status.UNREADABLE, None, "☑符合 □基本符合 ☑不符合|没有遗漏|未受影响"),
        (DONE, Status.VALUE, 0, "是□ 否☑|□是 ☑否|否，忘记|0"),
        (HARM, Status.VALUE, 0, "无人受伤|未发生"),
        (HARM, Status.VALUE, 1, "1人轻伤|有，1人|是（1人擦伤）"),
        (CALM, Status.VALUE, 1, "是|√|无|未发生|无拥挤"),
        (CALM, Status.VALUE, 0, "否|×|有|发生|有（二楼）"),
        (AWARD, Status.VALUE, 5, "满分|未扣分"),
        (AWARD, Status.VALUE, 4, "4|4分|扣1分|4（扣1分）|4/5|4分，口令不清"),
        (AWARD, Status.IMPOSSIBLE, None, "6|-1"),
    ],
)
def test_what_evaluators_write(indicator, status, value, texts):
    assert read(indicator, texts.split("|")) == dict.fromkeys(texts.split("|"), (status, value))
