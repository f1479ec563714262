"""Learn grading from past drills: a file of them, or those in the register that experts graded."""

import streamlit as st

from dashboard import session
from dashboard.views.drills import checklist, inputs, method
from dashboard.widgets import fields, files, models, progress, text
from dashboard.widgets.editor import editor
from pipelines.drills.model import DrillModel
from pipelines.drills.rule import METHODS
from pipelines.i18n import _
from pipelines.office import models as versions
from pipelines.office.drills.checklists import HISTORY_COLUMNS
from pipelines.office.drills.learning import expert_graded
from pipelines.office.drills.work import DrillWork, Trained


def show() -> None:
    """The last training's results stay until the next has ended."""
    work, settings, history = inputs.work(), None, files.file_input(inputs.HISTORY)
    _offer_saved_drills(work)
    if history is None:
        return
    with st.expander(_("Grades and indicators"), expanded=work.trained_version is None), text.problems():
        _choices(work)
        settings = work.settings()
    if progress.training(work.training):
        return
    if settings and work.is_outdated():
        st.info(_("The drills or the settings have changed since this model was trained. Train again to use them."))
    if work.trained is None or not settings or work.is_outdated():
        title = _("Train again") if work.trained_version else _("Train")
        if fields.action(title, "train", type="primary", icon=":material/play_arrow:", disabled=settings is None):
            work.train(session.desk())
            st.rerun()
    if work.trained:
        _results(work, work.trained)
    elif work.trained_version and versions.has(session.office(), work.trained_version):
        model = session.desk().model(DrillModel, work.trained_version)
        with st.container(horizontal=True, vertical_alignment="center"):
            models.offer_model(model, file_stem=_("drill model"), then="drill-grade")
        text.notices(model.warnings())
        method.show(model, model.document.general, None)


def _offer_saved_drills(work: DrillWork) -> None:
    with st.container(horizontal=True):
        for number, saved in enumerate(
            session.tab().cached("expert graded", lambda: expert_graded(session.office()))[:4]
        ):
            label = _(
                "Use the saved drills that experts graded ({count:,}): {name}",
                count=len(saved.drills),
                name=saved.title,
            )
            if st.button(text.escape(label), icon=":material/history:", key=f"saved-drills-{number}"):
                work.learn_from(saved, session.desk().model(DrillModel, saved.model))
                st.rerun()


def _choices(work: DrillWork) -> None:
    own, (first, second, third) = work.choices, st.columns(3)
    names = work.columns("category", "number")
    binding = fields.bind(own, "target", default=work.target, among=names)
    first.selectbox(_("Column with the grade"), names, None, placeholder=_("Choose…"), **binding)
    if (target := work.target) is None:
        return
    possible = work.possible_grades(target)
    binding = fields.bind(own.grades, target, default=work.grades(target), among=possible, scope="grades")
    second.multiselect(
        _("Grades, best first"), possible, placeholder=_("Click them in order"), select_all=False, **binding
    )
    groups = [name for name in work.columns("category") if name != target]
    binding = fields.bind(own, "group_by", among=groups)
    third.selectbox(_("Train separately for each"), groups, None, placeholder=_("No: all drills together"), **binding)
    if not (shown := own.rows(work.proposals())):
        return
    text.hint(
        _(
            "Check each direction: correct it, or tick it as confirmed. "
            "Advice is given only on indicators that are confirmed and controllable."
        )
    )
    columns = checklist.columns("use", "indicator", "better", "confirmed", *HISTORY_COLUMNS)
    own.edit(shown, editor("indicators", shown, columns, disabled=["indicator"]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bins = fields.bind(own, "bins")
        st.selectbox(
            _("K-Means bins for ID3"),
            [0, 2, 3, 4, 5, 6],
            format_func=lambda k: str(k or _("automatic")),
            width=220,
            **bins,
        )
        st.checkbox(_("Prune the ID3 tree"), **fields.bind(own, "prune"))


def _results(work: DrillWork, trained: Trained) -> None:
    study, headline = trained.study, st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        best = METHODS[trained.models["auto"].document.general.rule.method]
        titles = {
            "auto": _("Automatic: {method}", method=best),
            "scorecard": METHODS["scorecard"],
            "id3": METHODS["id3"],
        }
        model = trained.models[fields.choice(_("Method"), titles, fields.bind(work.choices, "method"))]
        st.space("stretch")
        models.offer_model(model, file_stem=_("drill model"), then="drill-grade")
    group = ""
    if groups := model.document.groups:
        binding = fields.view("drill group", default="", among=groups)
        title = text.escape(study.settings.group_by)
        group = st.selectbox(title, ["", *groups], format_func=lambda name: name or _("All drills"), **binding)
    grader = groups.get(group, model.document.general)
    with headline:
        text.answer(
            _(
                "On drills it had not seen, it gave the experts' grade {accuracy:.0%} of the time; always giving the "
                "commonest grade is right {commonest:.0%}.",
                accuracy=grader.accuracy,
                commonest=grader.commonest,
            )
        )
        text.notices([*model.warnings(grader), *study.notices, *trained.history.table.notices_without(study.specs)])
    method.show(model, grader, study.fittings[group or None])
    if len((dates := trained.history.table.frame.select_dtypes("datetime")).columns):
        with st.expander(_("Trend")):
            method.trend_chart(model, dates.iloc[:, 0].loc[study.raw.index], study.ranks)
    with st.expander(_("Model card")):
        left_out = _("; ").join(f"{name} ({why})" for name, why in study.excluded.items())
        text.facts([*model.card(grader), (_("Columns left out"), left_out or "–")])
