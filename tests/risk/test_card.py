import operator
import re

import numpy as np
import pandas as pd

from pipelines.risk import paper
from pipelines.risk.person import assess
from pipelines.risk.scoring import score
from pipelines.risk.training import Settings, Study
from tests.helpers import table_of


def cohort(rows=6000):
    random = np.random.default_rng(1)
    people = pd.DataFrame(
        {
            "age": random.integers(18, 70, rows),
            "job": random.choice(["farm", "shop", "none"], rows),
            "prior": random.choice(["yes", "no"], rows),
        }
    )
    both = (people["job"] == "none") & (people["prior"] == "yes")
    log_odds = -1 - 0.04 * (people["age"] - 40) + 2.2 * both
    return people.assign(y=(random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int))


def meets(value, printed):
    if printed[0] in "≤>":
        ends = re.findall(r"([≤>]) ([\d.]+)", printed)
        return all({"≤": operator.le, ">": operator.gt}[sign](value, float(end)) for sign, end in ends)
    if rest := re.fullmatch(r"any but (.*) \((a blank too|not a blank)\)", printed):
        return value not in rest[1].split(", ")
    return value in re.split(", | or ", printed) or printed.endswith("any other answer")


def by_hand(person, card):
    """Take the first line of each item that fits, as a reader would."""
    points = {}
    for item, answer, worth in zip(card["Item"].replace("", None).ffill(), card["Answer"], card["Points"], strict=True):
        if " + " in item and answer != "otherwise":
            halves = (half.split(": ") for half in answer.split(", and also "))
            applies = all(meets(person[column], values) for column, values in halves)
        else:
            applies = answer == "otherwise" or meets(person[item.split(". ")[1]], answer)
        if applies:
            points.setdefault(item, int(worth))
    assert len(points) == card["Item"].astype(bool).sum()
    return str(sum(points.values()))


def test_the_printed_card_gives_exactly_the_products_score_even_for_unlisted_answers():
    people = cohort()
    people["school"] = np.where(
        people["y"] & (people.index % 3 == 0), "小学", np.array(["初中", "高中", "小学"])[people.index % 3]
    )
    people.loc[:200, "school"] = None
    model = Study(table_of(people), Settings("y", [1])).result("scorecard").model
    card, totals = paper.card_table(model), paper.totals_table(model).set_index("Total")
    assert {"job", "prior"} in [set(item.columns) for item in model.scorecard.items]
    new = people[300:450].reset_index(drop=True)
    new.loc[:9, "school"], new.loc[5:19, "job"] = "研究生", "pilot"
    scored = score(model, new)
    printed = [totals.loc[by_hand(person, card), "Probability"] for person in new.to_dict("records")]
    assert printed == [f"{chance:.2%}" for chance in scored.probability]
    assert "研究生, which counts as any other answer" in [line.answer for line in assess(scored, 0).lines]


def test_a_card_fits_a_page(study):
    items = study.result("scorecard").model.scorecard.items
    assert 5 <= len(items) <= 16
    assert all(min(item.points) == 0 and item.questions[0].size <= 9 for item in items)


def test_auto_takes_the_tree_where_no_sum_can_work():
    random = np.random.default_rng(0)
    x = random.integers(2, size=(3000, 3))
    had = random.random(3000) < np.where(x.sum(axis=1) % 2, 0.85, 0.15)
    assert (
        Study(table_of(pd.DataFrame(x, columns=list("abc")).assign(y=had)), Settings("y", ["yes"]))
        .result()
        .model.method
        == "tree"
    )
