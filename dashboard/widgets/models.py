"""Choose the model to work with, and save or download one."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import streamlit as st

from dashboard import deployment, state
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from dashboard.widgets.files import upload
from pipelines.i18n import _
from pipelines.storage.jobs import Job
from pipelines.storage.model_file import fingerprint


class Savable(Protocol):
    """Any job's model."""

    def to_bytes(self) -> bytes:
        """The model file."""


M = TypeVar("M", bound=Savable)


def choose_model(
    job: Job, load: Callable[[bytes], M], own: dict[str, tuple[str, M]], *, saved_by_default: bool = True
) -> M | None:
    """A model from the session, a file or the workspace. ``own`` maps a key to a title and a model.

    The first of ``own`` is chosen whenever it is new, and otherwise the latest saved model. Turn off
    ``saved_by_default`` while a table is open that a saved model could be mistaken to come from.
    """
    workspace, key = deployment.workspace(), f"{job}.chosen_model"
    own = own | ({"file": st.session_state[f"{job}.model_file"]} if f"{job}.model_file" in st.session_state else {})
    saved = {model.id: model for model in (workspace.models(job) if workspace else ())}
    titles = {name: title for name, (title, _model) in own.items()}
    titles |= {
        one.id: f"{one.name or _('Last trained')} · {one.saved_at[:16]} · {one.version}" for one in saved.values()
    }
    newest = next(iter(own), None)
    if st.session_state.get(f"{job}.newest_model", "") != newest or st.session_state.get(key) not in titles:
        st.session_state[key] = newest or (next(iter(saved), None) if saved_by_default else None)
    st.session_state[f"{job}.newest_model"] = newest
    if st.session_state.pop(f"{job}.model_file_is_new", False):
        st.session_state[key] = "file"

    def take(name: str, data: bytes) -> None:
        st.session_state.update({f"{job}.model_file": (name, load(data)), f"{job}.model_file_is_new": True})
        state.begin()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            _("Model"),
            titles,
            index=None,
            format_func=titles.__getitem__,
            placeholder=_("None yet"),
            **state.keep(key),
        )
        with st.popover(_("Open a model file")):
            upload(_("A .mingjian file, from this office or another"), f"model-{job}", take)
    if chosen in own:
        return own[chosen][1]
    return (
        state.cached(f"{job}.saved_model", chosen, lambda: load(workspace.data(chosen)))
        if chosen and workspace
        else None
    )


def keep_as_last(job: Job, model: Savable, version: str) -> None:
    """Put a model in the workspace unnamed, so that a restart does not lose it."""
    if workspace := deployment.workspace():
        with text.problems():
            state.cached(f"{job}.last_kept", version, lambda: workspace.save_model(job, "", model.to_bytes(), version))


def save_model(job: Job, model: Savable, *, file_stem: str) -> None:
    """Buttons to name and keep a model in the workspace, and to download its file."""
    if workspace := deployment.workspace():
        with st.popover(_("Save the model"), icon=":material/save:"), st.form(f"save-{job}", border=False):
            name = st.text_input(_("Name of the model"), max_chars=80)
            if st.form_submit_button(_("Save")):
                data = model.to_bytes()
                workspace.save_model(job, name.strip() or file_stem, data, fingerprint(data))
                st.success(_("Saved."))
    download(_("Model file"), f"{file_stem}.mingjian", model.to_bytes)
