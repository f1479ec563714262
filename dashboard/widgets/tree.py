"""A tree that can be zoomed, opened at any branch, and downloaded."""

import base64
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial

import streamlit as st

from dashboard import session
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.tables import ColumnSpec
from pipelines.trees import Node, Tree
from pipelines.trees.drawing import COMPACT_HELP, Drawing, NodeStyle, draw

_MOST_DRAWN = 200
_READABLE_WIDTH = 1650  # Any wider, and the text of a drawing that is fitted to the page is too small.


def node_picker(label: str, tree: Tree, specs: Mapping[str, ColumnSpec], key: str) -> int:
    """Choose one of the nodes that ask a question."""
    asking = [number for number, node in enumerate(tree.nodes) if node.question][:100] or [0]
    titles = {number: f"#{number} {tree.rule_text(number, specs)[-90:]}" for number in asking}
    binding = fields.view(f"node.{key}", default=0, among=asking)
    return st.selectbox(label, asking, format_func=titles.__getitem__, **binding)


def tree_view(
    tree: Tree,
    specs: Mapping[str, ColumnSpec],
    look: Callable[[Node], NodeStyle],
    key: str,
    *,
    lit: Collection[int] = (),
) -> None:
    """Draw a tree. With ``lit`` nodes, only that path and the branches beside it are drawn at first."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        root, closed = 0, set()
        if not lit:
            root = node_picker(_("Show from"), tree, specs, key)
        elif not st.toggle(_("Show the whole tree"), key=f"whole-{key}"):
            closed = set(range(len(tree.nodes))) - set(lit)
        zooms = {0: _("Fit"), 75: "75%", 100: "100%", 150: "150%"}
        zoom = st.segmented_control(
            _("Zoom"),
            zooms,
            default=0,
            format_func=zooms.__getitem__,
            required=True,
            key=f"zoom-{key}",
            label_visibility="collapsed",
        )
        drawing = draw(tree, specs, look, root=root, closed=closed, most=_MOST_DRAWN, lit=lit)
        dot = drawing.dot()
        whole = svg = session.tab().cached(f"svg-{key}", drawing.svg, dot)
        download("SVG", _("tree") + ".svg", lambda _watch: whole)
        download("DOT", _("tree") + ".dot", lambda _watch: dot)
    if not zoom and _width(whole) > _READABLE_WIDTH:
        compact = partial(draw, tree, specs, look, root=root, most=_MOST_DRAWN, lit=lit, compact=True)
        svg = session.tab().cached(f"fitted-{key}", lambda: _fitted(tree, compact, closed), dot)
        text.hint(COMPACT_HELP)
    width = f"{_width(svg) * zoom / 100:.0f}px" if zoom else f"min(100%, {_width(svg):.0f}px)"
    source = base64.b64encode(svg.encode()).decode()
    picture = f'<img alt="{_("Decision tree")}" style="width:{width}" src="data:image/svg+xml;base64,{source}">'
    st.html(f'<div class="mj-tree" style="{"" if zoom else "max-height:none"}">{picture}</div>')


def _width(svg: str) -> float:
    return float(re.findall(r'<svg width="([\d.]+)pt"', svg)[0]) * 4 / 3


def _fitted(tree: Tree, compact: Callable[..., Drawing], closed: set[int]) -> str:
    """As many levels as can be read at the page's width. The rest open through "Show from"."""
    depths = {number: len(tree.path(number)) for number in compact(closed=closed).boxes}
    for depth in range(max(depths.values()), min(depths.values()), -1):
        svg = compact(closed=closed | {number for number in depths if depths[number] >= depth}).svg()
        if _width(svg) <= _READABLE_WIDTH:
            break
    return svg
