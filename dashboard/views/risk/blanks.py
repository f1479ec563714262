"""Choose how each column's blanks are treated, and see what that does."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard import navigation, state
from dashboard.views.risk import work
from dashboard.widgets import charts, files, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _, language
from pipelines.imputation import Choice, Filled, Strategy, fill_table
from pipelines.imputation.compare import compare_strategies, distributions
from pipelines.imputation.filling import without
from pipelines.imputation.strategies import FILLABLE, Recommendation
from pipelines.tables import Table
from pipelines.tables.fields import label
from pipelines.tables.frames import as_text
from pipelines.tables.write import XLSX_ROWS, to_bytes, to_marked_xlsx

_PREVIEW_ROWS = 5000


def page() -> None:
    """Draw the page."""
    st.title(_("Treat the blanks"))
    roster = files.file_input(work.ROSTER)
    if roster is None:
        return
    headline = st.container()
    parts = {"plan": _("Every column"), "column": _("Change and compare"), "result": _("Filled roster")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        part = text.switch(_("Blanks"), "risk.blanks_part", parts)
        work.choose_target(roster)
        navigation.button_to("train")
    advice = work.recommendations(roster)
    with headline:
        if not advice:
            text.answer(_("Nothing is missing."))
            return
        text.answer(
            _(
                "{cells:,} values are missing. Each column has a recommended treatment, which you can change.",
                cells=sum(found.missing for found in advice.values()),
            )
        )
    preview = roster.cached("preview", lambda: roster.table.head(_PREVIEW_ROWS))
    if part == "plan":
        _plan(roster, advice)
    elif part == "column":
        _column(roster, preview, advice)
    else:
        _result(roster, preview)
    if part != "plan" and len(preview) < len(roster.table):
        text.hint(_("Shown for the first {rows:,} rows. Downloads and training use every row.", rows=len(preview)))
    text.hint(
        _(
            "Treatments never see the outcome. A model learns them from its training rows and repeats "
            "them on new rosters."
        )
    )


def _plan(roster: files.Loaded, advice: dict[str, Recommendation]) -> None:
    plan = work.plan(roster)
    text.table(
        pd.DataFrame(
            {
                _("Column"): label(name),
                _("Missing"): f"{found.missing:,}",
                _("Treatment"): plan[name].strategy.text,
                _("Why"): found.reason
                if plan[name] == found.choice
                else _("Your choice. Recommended: {strategy}", strategy=found.choice.strategy.text),
            }
            for name, found in advice.items()
        )
    )


def _column(roster: files.Loaded, preview: Table, advice: dict[str, Recommendation]) -> None:
    left, right = st.columns([2, 3], gap="large")
    target = work.target(roster)
    with left:
        name = st.selectbox(_("Column"), list(advice), format_func=label, **state.keep(roster.key("blank_column")))
        choice = work.choices(roster)[name] = _choose(roster, name, advice[name])
    spec = roster.table.columns[name].spec
    if spec.kind not in FILLABLE:
        return
    with right, text.problems():
        with text.working(_("Filling…")):
            filled = roster.cached(
                "one_filled",
                lambda: fill_table(preview, {name: choice}, target=target),
                (name, choice, target, language()),
            )
        if name in filled.values:
            counts = distributions(preview.frame[name], filled.values[name], spec)
            charts.bars(counts.index, {_("Before"): counts["before"], _("After"): counts["after"]}, title=_("People"))
    with left:
        inputs, key = (name, choice.by, target), roster.key("compared")
        if st.button(
            _("Compare strategies"),
            help=_("Hides a fifth of the known cells and sees how well each strategy restores them."),
        ) or state.is_cached(key, inputs):
            with text.working(_("Comparing…")):
                ranked = state.cached(
                    key,
                    inputs,
                    lambda: compare_strategies(roster.table.frame, without(roster.table, target), name, by=choice.by),
                )
            text.table(
                pd.DataFrame(
                    {_("Best first"): r.strategy.text, _("Exactly right"): f"{r.exact:.0%}"}
                    | ({} if r.error is None else {_("Mean error"): f"{r.error:.3g}"})
                    for r in ranked
                )
            )


def _choose(roster: files.Loaded, name: str, found: Recommendation) -> Choice:
    def kept(what: str) -> dict[str, Any]:
        return state.keep(roster.key(f"{what}.{name}"))

    options = [strategy for strategy in Strategy if strategy.suits(roster.table.columns[name].spec)]
    strategy = st.selectbox(
        _("Treatment"),
        options,
        options.index(found.choice.strategy),
        format_func=lambda s: str(s.text),
        **kept("strategy"),
    )
    text.hint(_("Recommended: {strategy}. {reason}", strategy=found.choice.strategy.text, reason=found.reason))
    by = value = None
    if strategy.is_conditional:
        others = [
            spec.name
            for spec in without(roster.table, work.target(roster))
            if spec.kind in FILLABLE and spec.name != name
        ]
        by = st.selectbox(
            _("Group by"), others, index=None, format_func=label, placeholder=_("automatic"), **kept("by")
        )
    elif strategy == Strategy.CONSTANT:
        value = st.text_input(_("Value"), **kept("value"))
    pattern = found.choice.not_applicable
    if pattern and st.checkbox(
        _("Also treat the blanks that mean “not applicable”"),
        help=text.escape(pattern.explain(name)),
        **kept("all"),
    ):
        pattern = None
    return Choice(strategy=strategy, by=by, value=value, not_applicable=pattern)


def _result(roster: files.Loaded, preview: Table) -> None:
    plan, target, table = work.plan(roster), work.target(roster), roster.table
    with text.working(_("Filling…")):
        filled = roster.cached("filled", lambda: fill_table(preview, plan, target=target), (plan, target, language()))

    def whole() -> Filled:
        return fill_table(table, plan, target=target)

    with st.container(horizontal=True):
        if len(table) <= XLSX_ROWS:
            download(
                _("Download XLSX"),
                _("filled roster") + ".xlsx",
                lambda: to_marked_xlsx((done := whole()).frame, done.marks),
                primary=True,
            )
        download(_("Download CSV"), _("filled roster") + ".csv", lambda: to_bytes(whole().frame, "csv"))
    text.hint(_("Filled cells are yellow, here and in the XLSX file. These are the first rows that have one."))
    rows = filled.marks.index[filled.marks.any(axis=1)][:30]
    columns = [name for place, name in enumerate(filled.frame.columns) if place < 2 or filled.marks[name].any()][:30]
    text.table(
        as_text(filled.frame.loc[rows, columns]).rename(columns=label),
        marked=filled.marks.loc[rows, columns],
        height=380,
    )
