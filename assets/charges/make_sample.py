"""Writes sample.csv: 573 synthetic, model-labelled cases. Run ``python -m assets.charges.make_sample``.

Every person, place and event is made up. The cases come from templates, so are far easier than real ones.
"""

import csv
import io
import random
import re

from assets import ASSETS

CASES = 573
ORIGIN = "合成数据 (synthetic, model-labelled)"
_CHOICE = re.compile(r"\{([^{}]*)\}")
_PLACES = "{青禾市|云岫市|临澜县|望溪区|栖枫镇}{东街|滨河路|农贸市场|汽车站|工业园|某小区|某村}{附近|门口|一带}"
_GOODS = "{手机|笔记本电脑|金项链|挎包|钱包|手表}"
_QUARREL = "因{停车|债务|宅基地|排队|噪声|琐事}与B发生{争执|口角|纠纷}"
# For each charge: its share of the cases and its template. A is the accused, B the other party, N a number.
_ACTS = {
    "盗窃罪": (
        18,
        "A{趁无人之机|趁B熟睡|撬开门锁|翻窗入室|趁B不备}，{窃取|盗走|偷走|悄悄拿走}B的"
        + _GOODS
        + "{，价值N00元|后离开}",
    ),
    "故意伤害罪": (
        14,
        "A" + _QUARREL + "，{用拳头|持木棍|持刀|用酒瓶}{击打|打伤|伤及}B的{头部|面部|腹部|手臂}，"
        "经鉴定为{轻伤二级|轻伤一级|重伤二级}",
    ),
    "诈骗罪": (
        11,
        "A{谎称能安排工作|冒充客服|虚构投资项目|编造家人住院}，{骗取|先后收取|让B转来}{现金|钱款}N000元，"
        "{随后失去联系|用于个人挥霍|用于还债}",
    ),
    "危险驾驶罪": (
        10,
        "A{酒后|醉酒后}驾驶{小型轿车|二轮摩托车|面包车}{被民警查获|与护栏相撞|与B的车发生剐蹭}，"
        "血液中{酒精|乙醇}含量为1N毫克/100毫升",
    ),
    "走私、贩卖、运输、制造毒品罪": (
        9,
        "A以N0元的价格{向B出售|卖给B|向B贩卖}{甲基苯丙胺|海洛因|氯胺酮}{一包|两小袋}，{交易时被抓获|毒资被当场查获}",
    ),
    "交通肇事罪": (
        8,
        "A{超速|酒后|疲劳|无证}驾驶{小型轿车|重型货车|面包车}，{撞倒行人B|与B的电动车相撞}，"
        "致B{当场死亡|经抢救无效死亡}，A负事故{全部|主要}责任",
    ),
    "抢劫罪": (
        7,
        "A{持刀威胁B|将B打倒在地|捂住B的嘴并言语威胁}，{当场劫取|抢走|强行拿走}B的" + _GOODS + "{后逃离|，价值N00元}",
    ),
    "寻衅滋事罪": (
        6,
        "A{酒后无故|为逞强耍横|借故生非，}{殴打|追打|拦截辱骂}{B等人|路人B}，{并砸坏店内桌椅|致B轻微伤|致B轻伤二级}",
    ),
    "抢夺罪": (
        5,
        "A{驾驶摩托车靠近B|尾随B|假意问路}，{趁B不备|突然}{夺走|一把扯下|抢走}B的" + _GOODS + "后逃离",
    ),
    "容留他人吸毒罪": (
        5,
        "A{在其住处|在所开的宾馆房间内|在其车内}{多次|先后三次}{容留|让}B等人吸食{冰毒|海洛因}",
    ),
    "故意毁坏财物罪": (
        4,
        "A" + _QUARREL + "，为泄愤{用砖头|持铁锤|持木棍}{砸坏|砸毁}B的{轿车|门窗|货架}，损失N00元",
    ),
    "故意杀人罪": (
        3,
        "A" + _QUARREL + "，{遂起杀意|怀恨在心}，{持刀连续捅刺B的胸部|用绳索勒住B的颈部}，致B{死亡|重伤}",
    ),
}
# Accounts that leave out what tells two charges apart, so that a model has something to get wrong.
_VAGUE = {
    **dict.fromkeys(["故意伤害罪", "寻衅滋事罪"], "A与B发生冲突，{殴打|打伤}B，致其轻伤"),
    **dict.fromkeys(["抢劫罪", "抢夺罪"], "A上前抢走B的" + _GOODS + "，B摔倒在地"),
}
_ENDINGS = "{案发后，A主动投案。|A到案后如实供述。|A的家属已赔偿。|次日，A被民警抓获。|有监控为证。|}"
_SURNAMES = "林顾韩邵覃莫蓝骆祁岑简穆甄倪"


def _fill(template: str, chance: random.Random) -> str:
    text = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), template)
    return re.sub("N", lambda _number: str(chance.randint(10, 99)), text)


def _act(charge: str, chance: random.Random) -> str:
    return _VAGUE[charge] if charge in _VAGUE and chance.random() < 0.3 else _ACTS[charge][1]


def sample_csv(count: int = CASES, seed: int = 0) -> str:
    """The cases as CSV. About one in eight has two charges."""
    chance, file = random.Random(seed), io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["案号", "犯罪事实", "罪名", "来源"])
    shares = [share for share, _template in _ACTS.values()]
    for number in range(1, count + 1):
        charges = dict.fromkeys(chance.choices(list(_ACTS), shares, k=1 + (chance.random() < 0.14)))
        events = [
            f"{chance.randint(2015, 2024)}年{chance.randint(1, 12)}月{chance.randint(1, 28)}日"
            f"{{凌晨|上午|下午|晚上}}，在{_PLACES}，{_act(charge, chance)}。"
            for charge in charges
        ]
        accused, other = chance.sample(_SURNAMES, 2)
        text = _fill("另查明，".join(events) + _ENDINGS, chance)
        text = text.replace("A", accused + "某").replace("B", other + "某")
        writer.writerow([f"示例{number:04}", text, "；".join(charges), ORIGIN])
    return file.getvalue()


if __name__ == "__main__":
    (ASSETS / "charges" / "sample.csv").write_text(sample_csv(), encoding="utf-8-sig", newline="")
