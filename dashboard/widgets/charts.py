"""Plotly charts in the product's colours. Names on axes and in legends are escaped."""

import html
from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

BLUE, ORANGE, GREY = "#2F74B5", "#D55E00", "#8A8F98"
Trace = dict[str, Any]


def plain(text: object, most: int = 40) -> str:
    """Text for Plotly, which reads some HTML tags and TeX."""
    text = str(text)
    return html.escape(text if len(text) <= most else text[: most - 1] + "…", quote=False).replace("$", "&#36;")


def names(texts: Iterable[object]) -> dict[str, Any]:
    """An axis whose positions 0, 1, 2… are named, so that equal or numeric names stay apart."""
    shown = [plain(text) for text in texts]
    return {"tickvals": list(range(len(shown))), "ticktext": shown}


def line(x: Iterable[Any], y: Iterable[Any], name: object = "", colour: str = BLUE, **more: Any) -> Trace:
    """A line; pass ``mode`` for markers."""
    trace = {
        "type": "scatter",
        "x": list(x),
        "y": list(y),
        "mode": "lines",
        "name": plain(name, 60),
        "showlegend": bool(name),
    }
    return trace | {"line": {"color": colour}, "marker": {"color": colour}} | more


def guide(x: Iterable[Any], y: Iterable[Any], name: object = "") -> Trace:
    """A dashed line to compare with."""
    return line(x, y, name, line={"color": GREY, "dash": "dash", "width": 1.5}, hoverinfo="skip")


def axis(title: object = "", *, percent: bool = False, **more: Any) -> dict[str, Any]:
    """An axis with a title."""
    return {"title": {"text": plain(title, 80)}, "automargin": True} | ({"tickformat": ".0%"} if percent else {}) | more


def chart(traces: list[Trace], x: Mapping[str, Any], y: Mapping[str, Any], *, height: int = 320, **layout: Any) -> None:
    """Show traces."""
    frame = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
    }
    st.plotly_chart(
        {"data": traces, "layout": frame | {"xaxis": x, "yaxis": y} | layout},
        config={"displayModeBar": False},
    )


def bars(
    labels: Iterable[object], series: Mapping[str, Iterable[float]], *, title: str = "", percent: bool = False
) -> None:
    """Horizontal bars, the first on top. With two series, the first is the grey one to compare with."""
    named = names(labels)
    colours = (BLUE,) if len(series) == 1 else (GREY, BLUE)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": named["tickvals"],
            "x": list(values),
            "name": plain(name),
            "showlegend": len(series) > 1,
        }
        | {
            "marker": {"color": colour},
            "texttemplate": "%{x:.1%}" if percent else "%{x:,}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for (name, values), colour in zip(series.items(), colours, strict=True)
    ]
    height = 90 + len(named["tickvals"]) * (14 + 12 * len(series))
    chart(
        traces,
        axis(title, percent=percent),
        axis(autorange="reversed", **named),
        height=height,
        margin={"l": 10, "r": 50, "t": 30, "b": 10},
    )
