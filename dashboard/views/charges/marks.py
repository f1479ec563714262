"""A case's text with parts of it marked. The text itself is always escaped."""

import html
from collections.abc import Callable, Iterable
from itertools import pairwise

import streamlit as st

from pipelines.charges.evidence import Evidence, Span
from pipelines.charges.preparing.words import Word

_BOX = (
    "max-height:300px;overflow:auto;white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9;"
    "padding:.6rem .9rem;border-radius:8px;border:1px solid color-mix(in srgb,currentColor 18%,transparent)"
)
_CONTEXT = 60


def _show(parts: Iterable[str]) -> None:
    st.html(f'<div class="mj-case" lang="zh" style="{_BOX}">{"".join(parts)}</div>')


def _wrap(text: str, start: int, end: int, spans: Iterable[Span], tag: str, inner: Callable[[int, int], str]) -> str:
    """``text[start:end]`` with a tag round each span inside it."""
    edges = [start, *(edge for span in sorted(spans) if start <= span[0] < end for edge in span), end]
    return "".join(
        f"<{tag}>{inner(a, b)}</{tag.split()[0]}>" if place % 2 else html.escape(text[a:b])
        for place, (a, b) in enumerate(pairwise(edges))
    )


def highlighted(text: str, evidence: Evidence, *, whole: bool) -> None:
    """The passages on yellow with their key words in bold: in the whole text, or with a little round each."""

    def passage(start: int, end: int) -> str:
        return _wrap(text, start, end, evidence.key_words, "b", lambda a, b: html.escape(text[a:b]))

    stretches = [[0, len(text)]] if whole or not evidence.passages else []
    for start, end in [] if stretches else sorted(evidence.passages):
        if stretches and start - _CONTEXT <= stretches[-1][1]:
            stretches[-1][1] = end + _CONTEXT
        else:
            stretches.append([max(start - _CONTEXT, 0), end + _CONTEXT])
    mark = 'mark style="background:#FCE9B8;color:#1D2530;padding:.15em 0"'
    _show(
        "……" * (start > 0) + _wrap(text, start, end, evidence.passages, mark, passage) + "……\n" * (end < len(text))
        for start, end in stretches
    )


def shaded(text: str, weights: list[tuple[Word, float]]) -> None:
    """Each word that was read, the darker the more weight it has."""
    heaviest, parts, at = max((weight for _word, weight in weights), default=1), [], 0
    for word, weight in weights:
        style = f"background:rgba(230,159,0,{0.8 * weight / heaviest:.2f})"
        style += ";font-weight:700" if weight > heaviest / 2 else ""
        shown = html.escape(text[word.start : word.end])
        parts += [html.escape(text[at : word.start]), f'<span title="{weight:.1%}" style="{style}">{shown}</span>']
        at = word.end
    _show([*parts, html.escape(text[at : at + _CONTEXT]), "……" * (at + _CONTEXT < len(text))])


def chips(items: Iterable[tuple[object, bool]]) -> None:
    """Words or numbers in a row. Those marked true are faint and struck out."""
    chip = "display:inline-block;margin:2px;padding:0 .4em;border-radius:4px;background:rgba(128,128,128,.16)"
    _show(
        f'<span style="{chip}{";opacity:.55;text-decoration:line-through" * faint}">{html.escape(str(item))}</span>'
        for item, faint in items
    )
