"""Words and small tables on a page. Whatever passes through here is shown as text, never as markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import streamlit as st

from dashboard import deployment, session
from pipelines.errors import UserError
from pipelines.i18n import _

if TYPE_CHECKING:
    import pandas as pd

_MOST_NOTICES = 3


def escape(text: object) -> str:
    """Text for a label or an alert, which Streamlit reads as Markdown.

    Links, emoji and arrows are found after backslashes are removed, so an invisible joiner breaks those up.
    """
    plain = re.sub(r"(?<=[:@])(?=[!-~])|(?<=www)(?=\.)|(?<=[<>-])(?=[-=>])", "\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", plain)


def _html(text: object) -> str:
    return html.escape(str(text))


def answer(text: object) -> None:
    """The page's answer, in a sentence."""
    st.html(f'<p class="mj-answer">{_html(text)}</p>')


def verdict(headline: object, detail: object, tint: str) -> None:
    """A level or a grade on its colour."""
    st.html(f'<div class="mj-verdict" style="background:{tint}"><b>{_html(headline)}</b>{_html(detail)}</div>')


def say(text: object) -> None:
    """A paragraph."""
    st.markdown(escape(text))


def hint(text: object) -> None:
    """A line of help in small print."""
    st.caption(escape(text))


def bullets(items: Iterable[object]) -> None:
    """A list."""
    if lines := "".join(f"<li>{_html(item)}</li>" for item in items):
        st.html(f'<ul class="mj-list">{lines}</ul>')


def notices(items: Iterable[object]) -> None:
    """Things the user must know, in one box; a long list continues one click down."""
    texts = [escape(item) for item in items]
    if texts:
        st.warning("\n\n".join(texts[:_MOST_NOTICES]))
    if rest := texts[_MOST_NOTICES:]:
        st.expander(_("More notices ({count})", count=len(rest))).markdown("\n\n".join(rest[:200]))


def table(
    frame: pd.DataFrame, *, height: int | None = None, marked: pd.DataFrame | None = None, header: bool = True
) -> None:
    """A small table whose long cells wrap. It scrolls past ``height`` pixels."""
    cells = frame.astype("str").fillna("").to_numpy().tolist()
    marks = marked.to_numpy() if marked is not None else None
    head = "".join(f"<th>{_html(name)}</th>" for name in frame.columns) if header else ""

    def cell(row: int, place: int, text: str) -> str:
        classes = ("short " if len(text.encode()) < 25 else "") + (
            "marked" if marks is not None and marks[row, place] else ""
        )
        return f'<td class="{classes}">{_html(text)}</td>'

    body = "".join(f"<tr>{''.join(cell(i, j, text) for j, text in enumerate(row))}</tr>" for i, row in enumerate(cells))
    limit = f"max-height:{height}px" if height else ""
    st.html(f'<div class="mj-table" style="{limit}"><table><tr>{head}</tr>{body}</table></div>')


def facts(pairs: Iterable[tuple[str, object]]) -> None:
    """Headings beside their values, as on a model's card."""
    rows = "".join(f"<tr><th>{_html(heading)}</th><td>{_html(value)}</td></tr>" for heading, value in pairs)
    st.html(f'<div class="mj-table"><table>{rows}</table></div>')


def flag(text: object) -> None:
    """A line on yellow that says where the user is."""
    st.html(f'<div class="mj-flag">{_html(text)}</div>', width="content")


def error(text: object) -> None:
    """What went wrong."""
    st.error(escape(text))


def to_copy(text: object) -> None:
    """A code to write down."""
    st.html(f'<p class="mj-key">{_html(text)}</p>')


def sign_out_button(label: object) -> None:
    """A button that ``browser.js`` answers, since only the browser can drop its cookie."""
    st.html(f'<button class="mj-sign-out">{_html(label)}</button>', width="content")


@contextmanager
def problems() -> Iterator[None]:
    """Show a user's mistake where it happened, and go on with the rest of the page."""
    try:
        yield
    except UserError as problem:
        from pipelines.tables.fields import AmbiguousColumn

        error(problem)
        if isinstance(problem, AmbiguousColumn) and (choose := session.tab().run.choose_column):
            choose(problem.wanted, problem.candidates)


@contextmanager
def working(text: str) -> Iterator[None]:
    """Show that slow work is under way. In a demo it also waits its turn."""
    with st.spinner(escape(text), show_time=True), deployment.turn():
        yield
