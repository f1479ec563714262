"""Say what to predict, train the card and the tree, and read them."""

import streamlit as st

from dashboard import session
from dashboard.views.risk import inputs, shapes
from dashboard.widgets import fields, files, models, progress, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import models as versions
from pipelines.office.risk.work import RiskWork
from pipelines.reports.risk import printed_model
from pipelines.risk import paper
from pipelines.risk.model import RiskModel
from pipelines.risk.preparing.outcome import OUTCOME_KINDS, likely_kind
from pipelines.risk.preparing.screening import grouped_reasons
from pipelines.risk.rules.predictor import METHODS
from pipelines.risk.training import TrainingResult
from pipelines.tables.fields import label


def page() -> None:
    """Draw the page."""
    st.title(_("Train a model"))
    if files.file_input(inputs.ROSTER) is None:
        return
    work, settings = inputs.work(), None
    has_model = work.trained_version is not None
    with st.expander(_("What to predict, and from what"), expanded=not has_model), text.problems():
        _choices(work)
        settings = work.settings()
    if progress.training(work.training):
        return
    if settings and work.is_outdated():
        st.info(_("The roster or the settings have changed since this model was trained. Train again to use them."))
    if work.trained is None or not settings or work.is_outdated():
        title = _("Train again") if has_model else _("Train")
        if fields.action(title, "train", type="primary", icon=":material/play_arrow:", disabled=settings is None):
            work.train(session.desk())
            st.rerun()
    if result := work.result():
        _show(work, result)
    elif work.trained_version and versions.has(session.office(), work.trained_version):
        _show_saved(session.desk().model(RiskModel, work.trained_version))


def _choices(work: RiskWork) -> None:
    first, second, third = st.columns(3)
    with first:
        target = inputs.choose_target()
    if target is None:
        return
    own, values = work.choices, work.outcomes(target)
    second.multiselect(
        _("Value that means it happened"),
        values,
        placeholder=_("Choose…"),
        select_all=False,
        **fields.bind(own.positive, target, default=work.positive(target), among=values, scope="positive"),
    )
    third.selectbox(
        _("The column records"),
        OUTCOME_KINDS,
        format_func=lambda kind: str(OUTCOME_KINDS[kind]),
        **fields.bind(own.kind, target, default=likely_kind(target), scope="kind"),
    )
    if not work.positive(target):
        return
    if left_out := work.left_out(target):
        text.say(_("Left out by default:"))
        text.bullets(grouped_reasons(left_out))
    lists = (
        (_("Also leave out"), "ignore", work.can_ignore(target), None),
        (_("Include on purpose"), "include", work.can_include(target), _("The model's card records this.")),
    )
    for column, (title, name, names, help_text) in zip(st.columns(2), lists, strict=True):
        binding = fields.bind(own, name, among=names)
        column.multiselect(
            title, names, None, label, help=help_text, placeholder=_("None"), select_all=False, **binding
        )
    with st.popover(_("More settings")):
        _more_choices(work, target)


def _more_choices(work: RiskWork, target: str) -> None:
    own = work.choices
    st.selectbox(
        _("Share of rows for training (%)"),
        range(10, 95, 5),
        None,
        placeholder=_("automatic"),
        help=_("The rest are held out to check the model."),
        **fields.bind(own, "train_percent"),
    )
    dates = [name for name in work.columns("date", "number") if name != target]
    binding = fields.bind(own, "by_date", among=dates)
    st.selectbox(
        _("Hold out the latest rows, by"), dates, None, label, placeholder=_("No: hold out at random"), **binding
    )
    people = work.columns("identifier")
    binding = fields.bind(own, "person", among=people)
    st.selectbox(_("Column that tells people apart"), people, None, label, placeholder=_("automatic"), **binding)
    st.slider(_("Most leaves in the tree"), 2, 64, **fields.bind(own, "max_leaves"))
    st.slider(_("Most items on the card"), 3, 30, **fields.bind(own, "max_items"))
    st.checkbox(
        _("Plain CART"),
        help=_("By default a stronger model guides the tree's splits, which makes it more accurate."),
        **fields.bind(own, "plain"),
    )


def _show(work: RiskWork, result: TrainingResult) -> None:
    model, study = result.model, result.study
    best = study.final.recommended
    text.answer(result.verdict)
    text.notices([*model.warnings(), *study.notices])
    inputs.lead_to_scale(model)
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {m: _("{method} (recommended)", method=name) if m == best else name for m, name in METHODS.items()}
        fields.choice(_("Model"), titles, fields.bind(work.shown, "method", default=best))
        st.space("stretch")
        _offer(model, then="checks")
    if model.tree:
        chosen = study.final.grown.best_size
        st.slider(
            _("Most leaves"),
            1,
            study.settings.options.max_leaves,
            help=_("Cross-validation chose {leaves}.", leaves=chosen),
            **fields.bind(work.shown, "leaves", default=chosen),
        )
        shapes.tree(result)
    else:
        shapes.card(model)
    with st.expander(_("Model card")):
        text.facts(model.card())
        text.hint(
            _(
                "Cross-validated error (Brier score, lower is better): card {scorecard:.4f}, tree {tree:.4f}.",
                **study.final.cross_validated,
            )
        )


def _show_saved(model: RiskModel) -> None:
    """After a restart the model is still there, but not the rows that it was checked on."""
    text.answer(_("This is the model that you last trained. Train again to change it or see its checks."))
    text.notices(model.warnings())
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer(model, then="score")
    if model.tree:
        text.table(paper.rules_table(model))
    else:
        shapes.card(model)


def _offer(model: RiskModel, *, then: str) -> None:
    models.offer_model(model, file_stem=_("risk model"), then=then)
    download(_("Print version"), _("risk model") + ".docx", lambda _watch: printed_model(model))
