"""Say what to predict, train the card and the tree, and read them."""

from typing import Any

import streamlit as st

from dashboard import navigation, state
from dashboard.views.risk import shapes, work
from dashboard.widgets import files, models, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.imputation.strategies import dropped_columns
from pipelines.reports.risk import printed_model
from pipelines.risk.fitting import Shape
from pipelines.risk.outcome import OUTCOME_KINDS, likely_kind, likely_positive, read_outcome
from pipelines.risk.predictor import METHODS
from pipelines.risk.screening import NEVER_USABLE, Reason, grouped_reasons, reasons_to_exclude
from pipelines.risk.training import Settings, Study
from pipelines.tables.fields import label
from pipelines.tables.frames import as_categories


def page() -> None:
    """Draw the page."""
    st.title(_("Train a model"))
    roster = files.file_input(work.ROSTER)
    if roster is None:
        return
    key = roster.key("settings")
    st.session_state.pop(key, None)
    with (
        st.expander(_("What to predict, and from what"), expanded=roster.key("study") not in st.session_state),
        text.problems(),
    ):
        st.session_state[key] = _settings(roster)
    settings, study = st.session_state.get(key), work.study(roster)
    if study is None:
        if roster.key("study") in st.session_state:
            st.info(_("The settings have changed, so the earlier model is no longer shown. Train again."))
        if st.button(_("Train"), type="primary", icon=":material/play_arrow:", disabled=settings is None) and settings:
            _train(roster, settings)
        return
    _show(roster, study)


def _settings(roster: files.Loaded) -> Settings | None:
    table = roster.table
    first, second, third = st.columns(3)
    with first:
        target = work.choose_target(roster)
    if target is None:
        return None

    def kept(name: str) -> dict[str, Any]:
        return state.keep(roster.key(f"{name}.{target}"))

    codes = table.columns[target].spec.missing_codes
    answers = roster.cached(
        "answers", lambda: as_categories(table.raw[target], codes).cat.categories[:200].tolist(), target
    )
    positive = second.multiselect(
        _("Value that means it happened"),
        answers,
        likely_positive(answers),
        placeholder=_("Choose…"),
        select_all=False,
        **kept("positive"),
    )
    kinds = list(OUTCOME_KINDS)
    kind = third.selectbox(
        _("The column records"),
        kinds,
        kinds.index(likely_kind(target)),
        format_func=lambda k: str(OUTCOME_KINDS[k]),
        **kept("kind"),
    )
    if not positive:
        return None
    plan = work.plan(roster)
    inputs = (target, positive, dropped_columns(plan))
    reasons = roster.cached("reasons", lambda: _reasons(roster, *inputs), inputs)
    if reasons:
        text.say(_("Left out by default:"))
        text.bullets(grouped_reasons(reasons))
    first, second = st.columns(2)
    usable = [name for name in table.columns if name != target and name not in reasons]
    ignore = first.multiselect(
        _("Also leave out"),
        usable,
        format_func=label,
        placeholder=_("None"),
        select_all=False,
        **kept("ignore"),
    )
    include = second.multiselect(
        _("Include on purpose"),
        [name for name, reason in reasons.items() if reason not in NEVER_USABLE],
        format_func=label,
        placeholder=_("None"),
        select_all=False,
        help=_("The model's card records this."),
        **kept("include"),
    )
    with st.popover(_("More settings")):
        share = st.slider(
            _("Share of rows for training (%)"),
            10,
            90,
            60,
            5,
            help=_("The rest are held out to check the model."),
            **kept("share"),
        )
        dates = [spec.name for spec in table.specs if spec.kind in ("date", "number") and spec.name != target]
        by_date = st.selectbox(
            _("Hold out the latest rows, by"),
            dates,
            None,
            label,
            placeholder=_("No: hold out at random"),
            **kept("date"),
        )
        people = [spec.name for spec in table.specs if spec.kind == "identifier"]
        person = st.selectbox(
            _("Column that tells people apart"),
            people,
            None,
            label,
            placeholder=_("automatic"),
            **kept("person"),
        )
        leaves = st.slider(_("Most leaves in the tree"), 2, 64, 32, **kept("max_leaves"))
        items = st.slider(_("Most items on the card"), 3, 30, 16, **kept("max_items"))
        plain = st.checkbox(
            _("Plain CART"),
            help=_("By default a stronger model guides the tree's splits, which makes it more accurate."),
            **kept("plain"),
        )
    return Settings(
        target,
        positive,
        kind,
        ignore,
        include,
        plan,
        share / 100,
        person,
        by_date,
        Shape(leaves, items, not plain),
    )


def _reasons(roster: files.Loaded, target: str, positive: list[str], dropped: list[str]) -> dict[str, Reason]:
    table = roster.table
    outcome = read_outcome(table.raw[target], positive, table.columns[target].spec.missing_codes)
    return reasons_to_exclude(
        table.frame[outcome.known], [spec for spec in table.specs if spec.name != target], outcome.had, dropped
    )


def _train(roster: files.Loaded, settings: Settings) -> None:
    with text.problems():
        with text.working(_("Training…")):
            bar = st.progress(0.0)
            study = Study(roster.table, settings)
            study.fit_both(bar.progress)
        state.forget(roster.key("fit."))
        st.session_state[roster.key("study")] = study
        st.rerun()


def _show(roster: files.Loaded, study: Study) -> None:
    headline, best = st.container(), study.final.recommended
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {m: _("{method} (recommended)", method=name) if m == best else name for m, name in METHODS.items()}
        method = text.switch(_("Model"), roster.key("fit.method"), titles, default=best)
        st.space("stretch")
        buttons = st.container(horizontal=True, width="content")
    if method == "tree":
        most, chosen = study.settings.shape.max_leaves, study.final.grown.best_size
        st.slider(
            _("Most leaves"),
            1,
            most,
            chosen,
            help=_("Cross-validation chose {leaves}.", leaves=chosen),
            **state.keep(roster.key("fit.leaves")),
        )
    result = work.result(roster)
    assert result
    model = result.model
    with headline:
        text.answer(result.verdict)
        text.notices([*model.about.warnings(), *study.notices])
    with buttons:
        models.save_model("risk", model, file_stem=_("risk model"))
        download(_("Print version"), _("risk model") + ".docx", lambda: printed_model(model))
        navigation.button_to("checks")
    (shapes.tree if method == "tree" else shapes.card)(roster, result)
    with st.expander(_("Model card")):
        text.facts(model.card())
        brier = study.final.cross_validated
        text.hint(
            _(
                "Cross-validated error (Brier score, lower is better): card {scorecard:.4f}, tree {tree:.4f}.",
                **brier,
            )
        )
