"""The risk factors that studies of reoffending agree on, and which way each points.

With few outcomes, each column's own effect is mostly noise. The additive model therefore expects a modest effect
along the directions given here, learns its size from all these columns together, and lets each column depart from it.
With many outcomes the data decide alone. Sex and protected traits have no direction.
"""

import re
from collections.abc import Sequence

import numpy as np

from pipelines.risk.learning.features import Feature
from pipelines.tables.categories import answer_keys
from pipelines.tables.cells import Floats
from pipelines.tables.fields import header_words

# What a higher value, or a yes, does to the risk. The first match counts.
_HEADERS = [
    (re.compile(pattern), direction)
    for pattern, direction in (
        (r"出生|\b(birth\w*|dob)\b", 2.0),
        (r"年龄|岁数|\bage\b", -2.0),
        (r"未成年", 0.5),
        (
            r"前科|累犯|劣迹|曾.*(判|处罚|拘留|犯罪)|犯罪(史|记录|次数)|(违法|处罚|拘留|服刑|判刑)(史|记录|次数)|脱逃",
            1.0,
        ),
        (r"\b(priors?|previous|past|juv\w*|criminal history|arrests|convictions)\b", 1.0),
        (r"吸毒|毒品|酗酒|赌博|四史|三无|不良(交往|嗜好)|帮派|无业|失业", 1.0),
        (r"\b(drugs?|substance|alcohol|gang|unemploy\w*|homeless\w*)\b", 1.0),
        (r"文化程度|学历|教育程度|\b(educ\w*|schooling)\b", -0.5),
        (r"就业|固定(住所|收入|职业)|\b(employed|married|work experience)\b", -0.5),
    )
]
_ANSWERS = [
    (re.compile(pattern), direction)
    for pattern, direction in (
        (r"盗窃|侵犯财产|抢夺|抢劫|毒|\b(property|theft|burglary|larceny|robbery|drugs?)\b", 1.0),
        (r"^(无业|失业|待业|unemployed)", 1.0),
        (r"交通肇事|过失|贪污|受贿|渎职|^(已婚|married)$", -1.0),
    )
]


def directions_of(features: Sequence[Feature], positions: Sequence[Floats]) -> list[Floats]:
    """The expected effect of each answer to each feature; all 0 for a column that is no known factor.

    ``positions`` place ordered answers from 0 to 1. Many columns of one factor share its weight.
    """
    words = [header_words(feature.question.column) for feature in features]
    factors = [next((factor for factor in _HEADERS if factor[0].search(header)), None) for header in words]
    signs = [factor[1] * min(1, 2 / factors.count(factor) ** 0.5) if factor else 0.0 for factor in factors]
    return list(map(_direction, features, positions, signs))


def _direction(feature: Feature, position: Floats, sign: float) -> Floats:
    question = feature.question
    if question.part is not None:
        return np.array([0.0, 0.5 * (sign or _of_answer(question.part))])
    if feature.ordered:
        return sign * position
    names = [group[0] if len(group) == 1 else "" for group in question.groups]
    if sign and all(names) and sorted(keys := answer_keys(names)) == ["no", "yes"]:
        return 0.5 * sign * (np.array(keys) == "yes")
    return 0.5 * np.array([_of_answer(name) for name in names])


def _of_answer(name: str) -> float:
    return next((direction for pattern, direction in _ANSWERS if pattern.search(name.casefold())), 0.0)
