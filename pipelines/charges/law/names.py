"""Charge names: today's name for whatever a file says, and how a name is shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from assets import ASSETS
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.text import simplify

# Names themselves contain "、", so it never separates two charges.
_BETWEEN = re.compile(r"[;,|/+\n\r\t]|(?<=罪)\s+|(?<=[\]】])\s*(?=[\[【])")
_NOISE = re.compile(r"""[\s\[\]【】'"“”‘’。\u200b\ufeff]""")
_UNKNOWN = {"", "-", "—", "?", "不详", "未知", "待定", "na", "n/a", "null", "none", "nan"}
_NO_CRIME = re.compile(r"无|不构成犯|不构|非犯?|不是犯|无犯|不起诉|nocrime|nocharge")
_SHORT_NAMES = {"帮信": "帮助信息网络犯罪活动", "掩隐": "掩饰、隐瞒犯罪所得、犯罪所得收益"}
NO_CRIME = "不构成犯罪"
# CAIL's own groupings: no court would name them.
GROUPINGS = frozenset({"经济犯", "走私", "制造、贩卖、传播淫秽物品", "组织、强迫、引诱、容留、介绍卖淫"})


@dataclass(frozen=True)
class _SelectiveName:
    """A name such as 走私、贩卖、运输、制造毒品, of which a court uses the parts that apply.

    In selective-names.txt, braces hold the options, each with the words that signal it: ``{贩卖=卖|售、运输}毒品``.
    """

    parts: list[dict[str, re.Pattern[str]]]  # fixed wording is a part with one option

    @classmethod
    def parse(cls, line: str) -> "_SelectiveName":
        parts = []
        for place, part in enumerate(re.split("[{}]", line)):
            options = part.split("、") if place % 2 else [part]
            parts.append({o.split("=")[0].replace("，", "、"): re.compile(o.replace("=", "|")) for o in options})
        return cls(parts)

    def in_text(self, text: str) -> str:
        return "".join(
            "、".join([option for option, cue in part.items() if len(part) > 1 and cue.search(text)] or part)
            for part in self.parts
        )

    @property
    def pattern(self) -> str:
        return "".join(f"(?:(?:{'|'.join(part)})、?)+" if len(part) > 1 else "".join(part) for part in self.parts)


@cache
def _selective_names() -> dict[str, _SelectiveName]:
    lines = (ASSETS / "charges" / "selective-names.txt").read_text(encoding="utf-8").split()
    return {name.in_text(""): name for name in map(_SelectiveName.parse, lines)}


@cache
def _spellings() -> dict[str, str]:
    """Today's name for each official, former or short one, as `simplify` would write it."""
    charges = catalogue().values()
    former = {old: charge.name for charge in reversed(charges) for old in charge.former_names}
    names = _SHORT_NAMES | former | {charge.name: charge.name for charge in charges}
    return {old.replace("（", "(").replace("）", ")"): new for old, new in names.items()}


@lru_cache(4096)
def current_name(name: str) -> str:
    """Today's official name for a former or selective one. Any other label stays as it is.

    >>> current_name("偷税"), current_name("贩卖、运输毒品"), current_name("偷越国境"), current_name("甲类")
    ('逃税', '走私、贩卖、运输、制造毒品', '偷越国（边）境', '甲类')
    """
    if known := _spellings().get(re.sub("(?<=偷越)(国|边|国边)境", "国(边)境", name)):
        return known
    return next((full for full, form in _selective_names().items() if re.fullmatch(form.pattern, name)), name)


@lru_cache(4096)
def charges_in(cell: str) -> tuple[str, ...]:
    """The distinct charges written in a cell, each under today's name and without its final 罪.

    >>> charges_in("盗窃罪；窝藏、包庇罪")
    ('盗窃', '窝藏、包庇')
    >>> charges_in("['詐騙', '诈骗罪']")
    ('诈骗',)
    >>> charges_in("盗窃 抢劫"), charges_in("不详"), charges_in("无罪")
    (('盗窃', '抢劫'), (), ())
    """
    names = []
    for part in _BETWEEN.split(simplify(cell).strip()) if cell.strip().lower() not in _UNKNOWN else []:
        words = [_tidy(word) for word in re.split(r"\s+|(?<=罪)、", part.strip())]
        names += words if all(word in catalogue() for word in words) else [_tidy(part)]
    return tuple(dict.fromkeys(name for name in names if name.lower() not in _UNKNOWN and not says_no_crime(name)))


def says_no_crime(cell: str) -> bool:
    """Whether a cell states that there was no crime, which a blank does not."""
    return bool(_NO_CRIME.fullmatch(_NOISE.sub("", cell).lower().removesuffix("罪")))


def _tidy(name: str) -> str:
    return current_name(_NOISE.sub("", name).removesuffix("罪"))


def full_name(charge: str) -> str:
    """The name as a court writes it. An office's own label stays as it is.

    >>> full_name("袭警"), full_name("甲类")
    ('袭警罪', '甲类')
    """
    return charge + "罪" if charge in catalogue() else charge


def applied_name(charge: str, text: str) -> str:
    """A selective name cut down to what the text tells of; otherwise the full name.

    >>> applied_name("走私、贩卖、运输、制造毒品", "他把冰毒卖给了别人")
    '贩卖毒品罪'
    """
    form = _selective_names().get(charge)
    return form.in_text(text.replace(charge, "")) + "罪" if form else full_name(charge)


def shown_name(charge: str, text: str) -> str:
    """The name as it applies, with the full one beside it where they differ."""
    applied, full = applied_name(charge, text), full_name(charge)
    return full if applied == full else f"{applied}（{full}）"


def listed(charges: Iterable[str]) -> str:
    """Full names between semicolons, since many hold “、” themselves."""
    return "; ".join(map(full_name, charges))
