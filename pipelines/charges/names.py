"""Charge names: one spelling for each, several in a cell, their articles, and how they are shown."""

import csv
import re
from collections.abc import Iterable
from functools import cache, lru_cache

from assets import ASSETS
from pipelines.charges.text import simplify
from pipelines.i18n import _, join

# Names themselves contain "、", so it never separates two charges.
_BETWEEN = re.compile(r"[;,|/+\n\r\t]|(?<=罪)\s+|(?<=[\]】])\s*(?=[\[【])")
_NOISE = re.compile(r"""[\s\[\]【】'"“”‘’。\u200b\ufeff]""")
_UNKNOWN = {"", "-", "—", "?", "不详", "未知", "待定", "na", "null", "none", "nan"}
_BLANK = "n/a"
# The data set's own groupings: they are not charges that a court would name.
UMBRELLA_LABELS = frozenset({"经济犯", "走私", "制造、贩卖、传播淫秽物品", "组织、强迫、引诱、容留、介绍卖淫"})


@lru_cache(4096)
def charges_in(cell: str) -> tuple[str, ...]:
    """The distinct charges written in a cell, each without its final 罪.

    >>> charges_in("盗窃罪；窝藏、包庇罪")
    ('盗窃', '窝藏、包庇')
    >>> charges_in("['詐騙', '诈骗罪']")
    ('诈骗',)
    >>> charges_in("盗窃 抢劫"), charges_in("不详")
    (('盗窃', '抢劫'), ())
    """
    names = []
    for part in _BETWEEN.split(simplify(cell).strip()) if cell.strip().lower() != _BLANK else []:
        words = [_tidy(word) for word in part.split()]
        names += words if all(word in _articles() for word in words) else [_tidy(part)]
    return tuple(dict.fromkeys(name for name in names if name.lower() not in _UNKNOWN))


def _tidy(name: str) -> str:
    return _NOISE.sub("", name).removesuffix("罪")


def full_name(charge: str) -> str:
    """The name as a court writes it. A label that is not a known charge stays as it is.

    >>> full_name("盗窃"), full_name("经济犯")
    ('盗窃罪', '经济犯')
    """
    return charge + "罪" if charge in _articles() and charge not in UMBRELLA_LABELS else charge


def listed(charges: Iterable[str]) -> str:
    """Full names between semicolons, since many hold “、” themselves."""
    return "; ".join(map(full_name, charges))


@cache
def _articles() -> dict[str, list[str]]:
    with (ASSETS / "charges" / "articles.csv").open(encoding="utf-8") as file:
        return {row["charge"]: row["articles"].split() for row in csv.DictReader(file)}


def article(charge: str) -> str:
    """The charge's place in the Criminal Law, or nothing for an unknown name.

    >>> from pipelines.i18n import in_language
    >>> with in_language("zh"):
    ...     article("危险驾驶"), article("放火")
    ('第133条之一', '第114条、第115条')
    """
    return join(
        _("Article {number}-1", number=number.removesuffix("-1"))
        if number.endswith("-1")
        else _("Article {number}", number=number)
        for number in _articles().get(charge, [])
    )


def percent(probability: float) -> str:
    """A probability that never claims certainty.

    >>> percent(0.9999), percent(0.456), percent(0.001)
    ('>99%', '46%', '<1%')
    """
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"
