"""The 483 charges in force, through Amendment XII. Their summaries are model-written, in Chinese."""

import csv
from dataclasses import dataclass
from datetime import date
from functools import cache

from assets import ASSETS
from pipelines.i18n import Message, _, join, language

DISCLAIMER = Message("A model-written summary in Chinese, as of Amendment XII. It is no substitute for the statute.")


@dataclass(frozen=True)
class Charge:
    """``133-1`` is 第133条之一, and ``277.5`` its fifth paragraph. ``since`` is set for acts made crimes from 2009."""

    name: str
    articles: list[str]
    paragraphs: list[str]
    former_names: list[str]
    since: date | None
    elements: list[str]
    penalties: list[tuple[str, str]]


@cache
def catalogue() -> dict[str, Charge]:
    """Every charge, by its official name without the final 罪."""
    with (ASSETS / "charges" / "charges.csv").open(encoding="utf-8") as file:
        return {
            row["charge"]: Charge(
                row["charge"],
                row["articles"].split(),
                row["paragraphs"].split(),
                list(filter(None, row["former_names"].split(";"))),
                date.fromisoformat(row["since"]) if row["since"] else None,
                row["elements"].split("；"),
                [band.partition("：")[::2] for band in row["penalties"].split("；")],
            )
            for row in csv.DictReader(file)
        }


@cache
def distinctions() -> dict[frozenset[str], str]:
    """For pairs of charges that are often confused, what tells them apart."""
    with (ASSETS / "charges" / "distinctions.csv").open(encoding="utf-8") as file:
        return {frozenset((row["charge"], row["other"])): row["note"] for row in csv.DictReader(file)}


def article(charge: str) -> str:
    """The charge's place in the law, or nothing for an unknown name.

    >>> from pipelines.i18n import in_language
    >>> with in_language("zh"):
    ...     article("妨害安全驾驶"), article("放火")
    ('第133条之二', '第114条、第115条')
    """
    if charge not in catalogue():
        return ""
    cited = []
    for number, _dash, inserted in (name.partition("-") for name in catalogue()[charge].articles):
        if inserted:
            numeral = "一二三四五六"[int(inserted) - 1]
            cited.append(_("Article {number}-{n}", number=number, n=inserted if language() == "en" else numeral))
        else:
            cited.append(_("Article {number}", number=number))
    return join(cited) or _("Article 1 of the 1998 Decision on Foreign Exchange Crimes")
