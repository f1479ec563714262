"""The model in use, and offering a new one. Only a button here ever changes which is in use."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from dashboard import deployment, navigation, session
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download
from dashboard.widgets.uploader import uploader
from pipelines.i18n import _, join
from pipelines.office import models
from pipelines.storage.model_file import MAX_MEGABYTES, SavedModel

M = TypeVar("M", bound=SavedModel)


def title_of(saved: models.ModelVersion) -> str:
    """What to call a saved model."""
    return f"{join(saved.names, most=2) or _('Unnamed')} · {saved.saved_at[:16]} · {saved.version}"


def model_in_use(kind: type[M], *, shipped: tuple[str, Callable[[], M]] | None = None) -> M | None:
    """The office's model for a job, under a bar for choosing another. ``shipped`` is a title and a way to open it."""
    office = session.office()
    titles = {saved.version: title_of(saved) for saved in models.versions(office, kind.job)}
    titles |= {models.SHIPPED: shipped[0]} if shipped else {}
    used = models.in_use(office, kind.job) or (models.SHIPPED if shipped else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        state = (
            _("No model is in use yet.") if used is None else _("Model in use: {model}", model=titles.get(used, used))
        )
        st.markdown(f":material/rule: {text.escape(state)}", width="stretch")
        if used is None and titles and office.may("supervise"):
            newest = next(iter(titles))
            label = text.escape(_("Use the newest: {model}", model=titles[newest]))
            if st.button(label, type="primary", key=f"newest-{kind.job}"):
                models.use(office, kind.job, newest)
                st.rerun()
        with st.popover(_("Choose a model"), key=f"models-{kind.job}-{used}"):
            _choose(kind, titles, used)
    if shipped and used == models.SHIPPED:
        return shipped[1]()
    return session.desk().model_in_use(kind)


def _choose(kind: type[SavedModel], titles: dict[str, str], used: str | None) -> None:
    office = session.office()
    if not office.may("supervise"):
        text.say(_("A supervisor chooses the model in use."))
        return

    def take(brought: list[tuple[str, bytes]]) -> None:
        name, data = brought[0]
        model = kind.load(data)
        session.leave_practice()
        models.adopt(session.office(), model, name.removesuffix(".mingjian"))

    if titles:
        first = used if used in titles else next(iter(titles))
        binding = fields.view(f"model.{kind.job}.{used}", default=first, among=titles)
        chosen = st.selectbox(_("Saved models"), titles, format_func=titles.__getitem__, **binding)
        if st.button(_("Use this model"), type="primary", disabled=chosen == used, key=f"choose-{kind.job}"):
            models.use(office, kind.job, chosen)
            st.rerun()
    megabytes = deployment.DEMO_MEGABYTES if deployment.is_demo() else MAX_MEGABYTES
    uploader(_("Or open a .mingjian file, from this office or another"), f"model-{kind.job}", take, megabytes=megabytes)


def offer_model(model: SavedModel, *, file_stem: str, then: str | None = None) -> None:
    """Buttons to put a model in use and ``then`` open a page, to name it in the workspace, and to download it."""
    office = session.office()
    if models.in_use(office, model.job) == model.version:
        st.badge(_("In use"), icon=":material/check:", color="green")
        if then:
            navigation.button_to(then)
    elif office.may("supervise") and fields.action(_("Use this model"), f"use-{model.job}", type="primary"):
        models.adopt(office, model)
        if then:
            navigation.go(then)
        st.rerun()
    with st.popover(_("Save the model"), icon=":material/save:"), st.form(f"save-{model.job}", border=False):
        name = st.text_input(_("Name of the model"), max_chars=80)
        if st.form_submit_button(_("Save")):
            models.keep(office, model, name.strip() or file_stem)
            st.success(_("Saved."))
    download(_("Model file"), f"{file_stem}.mingjian", lambda _watch: model.to_bytes())
