"""Which of several people goes with which of several charges, where the text says who did what."""

from collections.abc import Sequence

from pipelines.charges.law.suspects import accounts
from pipelines.charges.model import ChargeModel
from pipelines.charges.opinion import Opinion
from pipelines.charges.text import normalised

_LIKELY, _POSSIBLE = 0.3, 0.05

People = dict[str, list[str]]


def who_did_what(model: ChargeModel, texts: Sequence[str], opinions: Sequence[Opinion]) -> list[People]:
    """For each text with several charges and several suspects, each suspect's charges. Otherwise nothing."""
    several = [row for row, opinion in enumerate(opinions) if len(opinion.charges) > 1]
    told = [(row, accounts(text)) for row, text in zip(several, normalised([texts[r] for r in several]), strict=True)]
    parts = [(row, name, account) for row, by_name in told if len(by_name) > 1 for name, account in by_name.items()]
    people: list[People] = [{} for _ in texts]
    column = {name: place for place, name in enumerate(model.classes_)}
    for (row, name, _account), chances in zip(parts, model.predict_proba([p[2] for p in parts]), strict=True):
        own = {charge: chances[column[charge]] for charge in opinions[row].names}
        least = max(min(_LIKELY, max(own.values())), _POSSIBLE)
        if charges := [charge for charge, chance in own.items() if chance >= least]:
            people[row][name] = charges
    return people
