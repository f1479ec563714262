"""Simplified Chinese and English. The English text is the key into the catalogues in ``assets/locales/zh``."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Literal

from assets import ASSETS

Language = Literal["zh", "en"]

_language: ContextVar[Language | None] = ContextVar("language", default=None)


def language_of(locale: str | None) -> Language:
    """The supported language for a locale name such as ``zh-CN``."""
    return "zh" if locale and locale.lower().startswith(("zh", "chinese")) else "en"


@cache
def _system_language() -> Language:
    import locale

    return language_of(os.environ.get("MINGJIAN_LANG") or locale.setlocale(locale.LC_CTYPE))


def language() -> Language:
    """The language of this thread's messages: the one set, or else the system's."""
    return _language.get() or _system_language()


def set_language(code: Language) -> None:
    """Choose the language for the rest of this thread."""
    _language.set(code)


@contextmanager
def in_language(code: Language) -> Iterator[None]:
    """Use another language inside a ``with`` block."""
    token = _language.set(code)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def _chinese() -> dict[str, str]:
    from babel.messages.pofile import read_po

    catalogues = (read_po(path.read_bytes().splitlines()) for path in (ASSETS / "locales" / "zh").glob("*.po"))
    return {str(entry.id): str(entry.string) for catalogue in catalogues for entry in catalogue if entry.id}


def _(text: str, /, **values: object) -> str:
    """Translate ``text`` now and fill in its ``{placeholders}``. A list value is joined with commas."""
    template = _chinese().get(text, text) if language() == "zh" else text
    return template.format(**{k: join(v) if isinstance(v, list) else v for k, v in values.items()})


def join(items: Iterable[object], *, most: int | None = None) -> str:
    """Items as a list in running text, cut to the first ``most``.

    >>> with in_language("zh"):
    ...     join("甲乙丙", most=2)
    '甲、乙…'
    """
    texts = [str(item) for item in items]
    shown = ("、" if language() == "zh" else ", ").join(texts[:most])
    return shown + "…" if most is not None and len(texts) > most else shown


class Message:
    """Text that is translated each time it is shown, so a stored result follows the language switch."""

    def __init__(self, text: str, /, **values: object) -> None:
        self.text = text
        self.values = values

    def __str__(self) -> str:
        return _(self.text, **self.values)

    def __repr__(self) -> str:
        return f"Message({str(self)!r})"
