"""A tree as Graphviz DOT and as SVG. The Graphviz library comes with pygraphviz: no program is needed."""

import re
import threading
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from pipelines.i18n import Message, _
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.trees.tree import Node, Tree

# From best to worst. They differ in lightness too, and a word always stands beside the colour.
TINTS = ("#BFDDF5", "#E3F1FA", "#FCE9B8", "#F5B896")
COMPACT_HELP = Message(
    "Each box begins with its answer to the question before it. Long lists are cut here; the rules have them all."
)

_FONT = "Microsoft YaHei,PingFang SC,Noto Sans CJK SC,sans-serif"
_LINE_WIDTH = 18
_LIT = "#1F5FA0"
_graphviz_lock = threading.Lock()  # Graphviz keeps global state.


@dataclass(frozen=True)
class NodeStyle:
    """How a job shows a node: what it predicts, lines of figures, and its colour as a leaf."""

    verdict: str
    figures: tuple[str, ...]
    colour: str


Attributes = dict[str, str]
_STYLES: dict[str, Attributes] = {
    "graph": {"rankdir": "LR", "nodesep": "0.12", "ranksep": "0.15", "bgcolor": "white", "pad": "0.15"},
    "node": {
        "shape": "box",
        "style": "rounded,filled",
        "fontname": _FONT,
        "fontsize": "12",
        "margin": "0.1,0.05",
        "height": "0.3",
        "color": "#9AA4B2",
        "fontcolor": "#1D2530",
    },
    "edge": {"fontname": _FONT, "fontsize": "11", "color": "#9AA4B2", "fontcolor": "#39424E", "arrowsize": "0.6"},
}


@dataclass(frozen=True)
class Drawing:
    """A tree's boxes and arrows, each with its Graphviz attributes."""

    boxes: dict[int, Attributes]
    arrows: dict[tuple[int, int], Attributes]

    def dot(self) -> str:
        """As DOT text."""
        arrows = {f"{parent} -> {child}": attributes for (parent, child), attributes in self.arrows.items()}
        lines = ["digraph tree {"]
        for subject, attributes in (*_STYLES.items(), *self.boxes.items(), *arrows.items()):
            pairs = (name + '="' + value.replace('"', '\\"') + '"' for name, value in attributes.items())
            lines.append(f"{subject} [{', '.join(pairs)}];")
        return "\n".join([*lines, "}", ""])

    def svg(self) -> str:
        """Laid out. The graph is built in memory, because pygraphviz reads DOT text through a temporary file."""
        import pygraphviz

        with _graphviz_lock:
            graph = pygraphviz.AGraph(name="tree", directed=True, strict=False, **_STYLES["graph"])
            graph.node_attr.update(_STYLES["node"])
            graph.edge_attr.update(_STYLES["edge"])
            for number, attributes in self.boxes.items():
                graph.add_node(number, **attributes)
            for ends, attributes in self.arrows.items():
                graph.add_edge(*ends, **attributes)
            svg = graph.draw(format="svg", prog="dot").decode()
            graph.close()
            return svg


def draw(
    tree: Tree,
    specs: Mapping[str, ColumnSpec],
    look: Callable[[Node], NodeStyle],
    *,
    root: int = 0,
    closed: Collection[int] = (),
    most: int = 20_000,
    lit: Collection[int] = (),
    compact: bool = False,
) -> Drawing:
    """The tree from ``root``, left to right so that many leaves fit a page. ``lit`` nodes are one path.

    Nothing is drawn below a ``closed`` node, or after about ``most`` nodes. A ``compact`` drawing has each answer
    at the top of its box and not on the arrow, which halves the width.
    """
    drawing, waiting = Drawing({}, {}), [root]
    for number in waiting:
        node, shown = tree.nodes[number], look(tree.nodes[number])
        emphasis = {"color": _LIT, "penwidth": "3"} if number in lit else {}
        if node.question:
            text = [f"#{number} {label(node.question.column)}", *shown.figures]
            if number in closed or len(waiting) >= most:
                text.append(_("… more below"))
            else:
                waiting += node.branches
        else:
            text = [f"#{number} {shown.verdict}", *shown.figures]
        fill = "#F3F5F8" if node.question else shown.colour
        if number != root:
            condition = tree.rule(number)[-1]
            answer = condition.values_text(specs[condition.column], most=3 if compact else 6)
            text = [f"[{answer}]", *text] if compact else text
            arrow = {} if compact else {"label": _caption([answer], _LINE_WIDTH)}
            drawing.arrows[tree.parents[number], number] = arrow | emphasis
        drawing.boxes[number] = {"label": _caption(text, 20 if compact else 22), "fillcolor": fill, **emphasis}
    return drawing


def _caption(lines: list[str], width: int) -> str:
    """A Graphviz label in which users' text cannot form an escape, an entity or an HTML label."""
    wrapped = [part for line in lines for part in _wrap(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", line[:200]), width)]
    return "\\n".join(part.replace("\\", "\\\\").replace("&", "&amp;").replace("<", "&lt;") for part in wrapped)


def _wrap(text: str, width: int) -> list[str]:
    """Break after spaces and Chinese commas if possible. A Chinese character is two letters wide."""
    lines, used = [""], 0
    for word in re.findall(r"[^ 、，]{1,16}[ 、，]*|[ 、，]+", text):
        size = sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in word)
        if used and used + size > width + 1:
            lines, used = [*lines, ""], 0
        lines[-1] += word
        used += size
    return [line.strip() for line in lines]
