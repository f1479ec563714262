"""Column names: the dictionary of known roster fields, and when two headers mean the same column."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from assets import ASSETS
from pipelines.errors import UserError
from pipelines.i18n import join, language

NAME_HEADERS = ("姓名", "name", "full name", "矫正对象", "社区矫正对象")
_BRACKETED_END = re.compile(r"\s*[(\[【][^()\[\]]*[)\]】]\s*$")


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


def bare_name(name: str) -> str:
    """A header without the unit or remark in brackets at its end."""
    return _BRACKETED_END.sub("", unicodedata.normalize("NFKC", name)) or name


def header_words(name: str) -> str:
    """A header as lower-case words between spaces, in Chinese if it is a known code."""
    field = known_field(name)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare_name(field.chinese if field else name))
    return re.sub(r"[\W_]+", " ", spaced).casefold().strip()


def label(name: str) -> str:
    """What to call a column on screen: its own header, or the meaning of a known pinyin code."""
    field = known_field(name)
    if field is None or not name.isascii():
        return name
    return field.chinese if language() == "zh" else field.english


def match_columns(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted column that is present under any spelling, the header it has there."""
    wanted, present = list(wanted), list(present)
    found: dict[str, str] = {}
    for key in (str, header_key, lambda name: header_key(bare_name(name))):
        taken = set(found.values())
        free = {key(name): name for name in reversed(present) if name not in taken}
        for name in wanted:
            if name not in found and key(name) in free:
                found[name] = free.pop(key(name))
    return found


def require_columns(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """Like `match_columns`, in the order wanted, but every column must be there."""
    wanted, present = list(wanted), list(present)
    found = match_columns(wanted, present)
    if absent := [name for name in wanted if name not in found]:
        raise UserError(
            "The file has no column named {absent}. Add or rename it. The file's columns are: {present}",
            absent=absent,
            present=join(present, most=30),
        )
    return {name: found[name] for name in wanted}


def find_column(name: str, present: Iterable[str]) -> str:
    """The header under which one needed column is present."""
    return require_columns([name], present)[name]
