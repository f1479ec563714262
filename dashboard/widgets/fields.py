"""Widgets that show a value of the user's work, and write to it only when this tab's user changes them.

So nothing is lost to a page switch, a refresh or a second tab, and no widget holds state of its own.
"""

import time
from collections.abc import Callable, Collection, Mapping, MutableMapping
from typing import Any, TypeVar

import streamlit as st

from dashboard import session
from dashboard.widgets import text
from pipelines.errors import UserError

K = TypeVar("K")
PAGE_ROWS = 50
# A table editor sends a cell a moment after the click that ended its editing.
_EDITOR_SECONDS = 0.4


def bound(key: str, value: object, change: Callable[[Any], object]) -> dict[str, Any]:
    """Keyword arguments that make a widget show ``value``, and call ``change`` with what the user makes of it."""
    tab = session.tab()

    def changed() -> None:
        try:
            change(st.session_state[key])
        except UserError as problem:
            st.toast(text.escape(problem), duration="long")

    # The browser knows a choice by its label, and a widget by its page. Assigning the value tells it afresh.
    view = (tab.page, tab.language)
    if key not in st.session_state or st.session_state[key] != value or tab.drawn_on.get(key) != view:
        st.session_state[key] = value
    tab.drawn_on[key] = view
    return {"key": key, "on_change": changed}


def bind(
    owner: object, name: str, *, default: Any = None, among: Collection[Any] | None = None, scope: str = ""
) -> dict[str, Any]:
    """`bound` to an object's field or a dictionary's entry. ``scope`` tells apart owners of the same type.

    ``default`` is shown while it is None. A value that is not ``among`` the options is hidden but stays, so it is
    back when they include it again.
    """
    entries = owner if isinstance(owner, MutableMapping) else vars(owner)
    value = default if entries.get(name) is None else entries[name]
    hidden: list[Any] = []
    if among is not None and isinstance(value, list):
        value, hidden = [one for one in value if one in among], [one for one in value if one not in among]
    elif among is not None and value not in among:
        value = default

    def change(new: Any) -> None:
        entries[name] = [*new, *hidden] if hidden else new

    return bound(f"{scope or type(owner).__name__}.{name}", value, change)


def is_changed_elsewhere(owner: object, *names: str) -> bool:
    """Whether some `bind` fields are no longer what this tab last showed or typed. Ask before binding them."""
    values = {f"{type(owner).__name__}.{name}": getattr(owner, name) for name in names}
    return any(st.session_state.get(key, value) != value for key, value in values.items())


def view(name: str, *, default: Any = None, among: Collection[Any] | None = None) -> dict[str, Any]:
    """`bind` for a choice that changes only what this tab shows."""
    return bind(session.tab().views, name, default=default, among=among, scope="view")


def choice(label: str, options: Mapping[K, object], binding: dict[str, Any], *, show_label: bool = False) -> K:
    """One of a few options, side by side."""
    chosen: Any = st.segmented_control(
        label,
        list(options),
        format_func=lambda option: text.escape(options[option]),
        required=True,
        label_visibility="visible" if show_label else "collapsed",
        **binding,
    )
    return chosen


def switch(label: str, name: str, options: Mapping[K, object], *, default: K | None = None) -> K:
    """Parts of a page, like tabs of which only the open one is computed."""
    return choice(
        label, options, view(name, default=next(iter(options)) if default is None else default, among=options)
    )


def action(label: str, key: str, **look: Any) -> bool:
    """A button that saves or hands over what is on the screen. It answers once all that was typed has arrived."""
    clicked = session.tab().clicked
    st.button(label, key=key, on_click=clicked.add, args=(key,), **look)
    if key in clicked and session.tab().run.has_editor:
        time.sleep(_EDITOR_SECONDS)
    if key not in session.tab().clicked:  # If more has arrived, Streamlit ends this run here and starts another.
        return False
    clicked.discard(key)
    return True


def page_of(rows: int, key: str) -> slice:
    """Which rows of a long list to send to the browser."""
    pages = -(-rows // PAGE_ROWS)
    number = st.pagination(pages, key=f"page-{key}-{rows}") if pages > 1 else 1
    return slice((number - 1) * PAGE_ROWS, number * PAGE_ROWS)
