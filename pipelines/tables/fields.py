"""Column names: the dictionary of known roster fields, and when two headers mean the same column."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from assets import ASSETS
from pipelines.errors import UserError
from pipelines.i18n import Message, join, language
from pipelines.tables.units import CLOSING, OPENING, header_unit

NAME_HEADERS = ("姓名", "name", "full name", "矫正对象", "社区矫正对象")
SERIAL_HEADERS = ("序号", "no")
_BRACKETED_END = re.compile(rf"\s*[{OPENING}][^{OPENING}{CLOSING}]*[{CLOSING}][\s*]*$")


@dataclass(frozen=True)
class Field:
    """A known roster column. ``only_when`` is ``CODE=value`` for one that applies to some people only."""

    code: str
    chinese: str
    english: str
    role: str
    only_when: str


def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\"'“”‘’#*:.]+", "", folded) or folded


@cache
def _fields() -> dict[str, Field]:
    with (ASSETS / "fields.csv").open(encoding="utf-8") as file:
        fields = [Field(**row) for row in csv.DictReader(file)]
    return {_plain(name): field for field in fields for name in (field.code, field.chinese) if name}


@lru_cache(maxsize=4096)
def known_field(name: str) -> Field | None:
    """The dictionary's entry for a pinyin code or a Chinese name."""
    return _fields().get(_plain(name))


def header_key(name: str) -> str:
    """Equal for headers that differ by case or spaces, or by a pinyin code for its Chinese name.

    >>> header_key(" xb ") == header_key("性 别")
    True
    """
    field = known_field(name)
    return _plain(field.chinese if field else name)


def _without_brackets(name: str) -> str:
    return _BRACKETED_END.sub("", _BRACKETED_END.sub("", unicodedata.normalize("NFKC", name))) or name


def bare_name(name: str) -> str:
    """A header without the units and remarks at its end.

    >>> bare_name("疏散时间(实际)【秒】"), bare_name("疏散时间/秒"), bare_name("原判刑期 单位：年")
    ('疏散时间', '疏散时间', '原判刑期')
    """
    bare = _without_brackets(name)
    if unit := header_unit(bare):
        bare = re.sub(rf"(?i)(\s*单位:?\s*|[\s_/,:\-]+|(?<=[^ -~])(?!.数)){re.escape(unit)}[ *]*$", "", bare)
    return bare or name


def header_words(name: str) -> str:
    """A header as lower-case words between spaces, in Chinese if it is a known code."""
    field = known_field(name)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _without_brackets(field.chinese if field else name))
    return re.sub(r"[\W_]+", " ", spaced).casefold().strip()


def label(name: str) -> str:
    """What to call a column on screen: its own header, or the meaning of a known pinyin code."""
    field = known_field(name)
    if field is None or not name.isascii():
        return name
    return field.chinese if language() == "zh" else field.english


@dataclass(frozen=True)
class ColumnMention:
    """A column in a message. A known pinyin code is followed by its meaning, in the language of the moment.

    >>> f"{ColumnMention('NL')}, {ColumnMention('年龄')}"
    'NL (Age), 年龄'
    """

    name: str

    def __str__(self) -> str:
        return self.name if label(self.name) == self.name else f"{self.name} ({label(self.name)})"


def remark(name: str) -> str:
    """What a header says in brackets, apart from a unit."""
    brackets = re.findall(f"[{OPENING}][^{OPENING}{CLOSING}]*[{CLOSING}]", unicodedata.normalize("NFKC", name))
    parts = (part for text in brackets for part in re.split("[,;、]", text[1:-1]))
    return "".join(_plain(part) for part in parts if not header_unit(f"({part})"))


class AmbiguousColumn(UserError):
    """Several ``candidates`` could be the ``wanted`` column. `ReadOptions.columns` takes the user's choice."""

    def __init__(self, wanted: str, candidates: list[str]) -> None:
        message = Message(
            "More than one column could be {column}: {names}. Choose one (in a command: --column "
            '"{column}=HEADER"), or rename the others.',
            column=wanted,
            names=candidates,
        )
        super().__init__(message.text, **message.values)
        self.wanted, self.candidates = wanted, candidates


def match_columns(wanted: Iterable[str], present: Iterable[str], *, refuse_rivals: bool = True) -> dict[str, str]:
    """For each wanted column that is present under any spelling, the header it has there.

    Of two headers that fit equally well neither is taken. Headers with different remarks never match.

    >>> match_columns(["xb", "刑期(月)", "前科(本人)"], ["性 别", "刑期【年】", "前科(家属)"])
    {'xb': '性 别', '刑期(月)': '刑期【年】'}
    """
    wanted, present = list(wanted), list(present)
    found: dict[str, str] = {}
    for key in (str, header_key, lambda name: header_key(bare_name(name))):
        taken, free = set(found.values()), defaultdict(list)
        for header in (header for header in present if header not in taken):
            free[key(header)].append(header)
        for name in (name for name in wanted if name not in found):
            fits = [header for header in free[key(name)] if len({remark(name), remark(header)} - {""}) < 2]
            fits = [header for header in fits if remark(name) and remark(header)] or fits
            if len(fits) == 1:
                found[name] = fits[0]
                free[key(name)].remove(fits[0])
            elif fits and refuse_rivals:
                raise AmbiguousColumn(name, fits)
    return found


def require_columns(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """Like `match_columns`, in the order wanted, but every column must be there."""
    wanted, present = list(wanted), list(present)
    found = match_columns(wanted, present)
    if absent := [name for name in wanted if name not in found]:
        raise UserError(
            "The file has no column named {absent}. Add or rename it. The file's columns are: {present}",
            absent=list(map(ColumnMention, absent)),
            present=join(present, most=30),
        )
    return {name: found[name] for name in wanted}


def find_column(name: str, present: Iterable[str]) -> str:
    """The header under which one needed column is present."""
    return require_columns([name], present)[name]
