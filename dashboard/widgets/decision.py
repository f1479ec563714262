"""A person's decision on a computed level or grade."""

from collections.abc import Mapping

import streamlit as st

from dashboard import session
from dashboard.widgets import fields, text
from pipelines.i18n import _
from pipelines.office import settings, units
from pipelines.office.decisions import DraftDecision


def decision_form(
    label: str, draft: DraftDecision, computed: str | None, results: Mapping[str, object], scope: str
) -> None:
    """The final result, and the reason for an override. ``results`` maps each possible one to its name."""
    shown = dict(results)
    if draft.override:
        shown.setdefault(draft.override, draft.override)
    final = draft.override or computed
    fields.choice(
        label, shown, fields.bound(f"{scope}.final", final, lambda new: draft.choose(new, computed)), show_label=True
    )
    if final != computed:
        st.text_area(
            _("Reason for the override"), max_chars=200, height=80, **fields.bind(draft, "reason", scope=scope)
        )
    if draft.awaits_confirmation(computed):
        then, now = (results.get(result or "", result or "–") for result in (draft.computed, computed))
        changed = _("The computed result was {then} when this was decided, and is now {now}.", then=then, now=now)
        st.warning(text.escape(changed))
        with st.container(horizontal=True):
            if draft.override in results:
                st.button(_("Confirm the override"), on_click=draft.confirm, args=(computed,), key=f"{scope}.confirm")
            st.button(_("Drop the override"), on_click=draft.choose, args=(computed, computed), key=f"{scope}.drop")


def author_field(label: str) -> str:
    """Who is deciding: the account, or where there are none a name that is remembered."""
    office = session.office()
    if office.account.name:
        text.hint(_("{column}: {values}", column=label, values=office.account.name))
        return office.account.name
    remembered = settings.preference(office, "author") or ""
    binding = fields.bound("author", remembered, lambda name: settings.prefer(office, "author", name))
    return st.text_input(label, max_chars=40, **binding) or ""


def unit_field(label: str, owner: object, name: str = "unit") -> str:
    """A unit's name, chosen or typed, in a field of the work. `units.resolve` turns it into a path."""
    office, typed = session.office(), getattr(owner, name)
    if not office.may("supervise"):
        return ""
    st.selectbox(
        label,
        list(dict.fromkeys([*units.units(office), *filter(None, [typed])])),
        index=None,
        accept_new_options=True,
        placeholder=_("Choose or type"),
        **fields.bound(f"{type(owner).__name__}.{name}", typed or None, lambda new: setattr(owner, name, new or "")),
    )
    return getattr(owner, name)
