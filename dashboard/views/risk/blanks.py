"""Choose how each column's blanks are treated, and see what that does."""

import pandas as pd
import streamlit as st

from dashboard import navigation
from dashboard.views.risk import inputs
from dashboard.widgets import charts, fields, files, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _, language
from pipelines.imputation import Choice, Filled, Strategy, fill_table
from pipelines.imputation.compare import compare_strategies, distributions
from pipelines.imputation.filling import without
from pipelines.imputation.strategies import FILLABLE, Recommendation
from pipelines.office.risk.work import BlankChoices
from pipelines.office.work import Upload
from pipelines.tables import ColumnSpec, Table
from pipelines.tables.fields import label
from pipelines.tables.frames import as_text
from pipelines.tables.write import XLSX_ROWS, to_bytes, to_marked_xlsx

_PREVIEW_ROWS = 5000


def page() -> None:
    """Draw the page."""
    st.title(_("Treat the blanks"))
    roster = files.file_input(inputs.ROSTER)
    if roster is None:
        return
    headline = st.container()
    parts = {"plan": _("Every column"), "column": _("Change and compare"), "result": _("Filled roster")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        part = fields.switch(_("Blanks"), "blanks", parts)
        inputs.choose_target()
        navigation.button_to("train")
    advice = inputs.work().recommendations()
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
        _plan(advice)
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


def _plan(advice: dict[str, Recommendation]) -> None:
    plan = inputs.work().plan()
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


def _column(roster: Upload, preview: Table, advice: dict[str, Recommendation]) -> None:
    left, right = st.columns([2, 3], gap="large")
    target = inputs.work().target
    with left:
        name = st.selectbox(
            _("Column"),
            list(advice),
            format_func=label,
            **fields.view("blank column", default=next(iter(advice)), among=advice),
        )
        spec = roster.table.columns[name].spec
        choice = _choose(name, advice[name], spec)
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
        compared = (name, choice.by, target)
        if st.button(
            _("Compare strategies"),
            help=_("Hides a fifth of the known cells and sees how well each strategy restores them."),
        ) or roster.is_cached("compared", compared):
            with text.working(_("Comparing…")):
                ranked = roster.cached(
                    "compared",
                    lambda: compare_strategies(roster.table.frame, without(roster.table, target), name, by=choice.by),
                    compared,
                )
            text.table(
                pd.DataFrame(
                    {_("Best first"): r.strategy.text, _("Exactly right"): f"{r.exact:.0%}"}
                    | ({} if r.error is None else {_("Mean error"): f"{float(f'{r.error:.3g}'):,g}"})
                    for r in ranked
                )
            )


def _choose(name: str, found: Recommendation, spec: ColumnSpec) -> Choice:
    work = inputs.work()
    own, scope = work.blanks.setdefault(name, BlankChoices()), f"blanks.{name}"
    options = [strategy for strategy in Strategy if strategy.suits(spec)]
    binding = fields.bind(own, "strategy", default=found.choice.strategy, among=options, scope=scope)
    strategy = st.selectbox(_("Treatment"), options, format_func=lambda s: str(s.text), **binding)
    text.hint(_("Recommended: {strategy}. {reason}", strategy=found.choice.strategy.text, reason=found.reason))
    if strategy.is_conditional:
        others = work.groupings(name)
        binding = fields.bind(own, "by", among=others, scope=scope)
        st.selectbox(_("Group by"), others, None, label, placeholder=_("automatic"), **binding)
    elif strategy == Strategy.CONSTANT:
        st.text_input(_("Value"), **fields.bind(own, "value", scope=scope))
    if pattern := found.choice.not_applicable:
        st.checkbox(
            _("Also treat the blanks that mean “not applicable”"),
            help=text.escape(pattern.explain(name)),
            **fields.bind(own, "treat_all", scope=scope),
        )
    return work.plan()[name]


def _result(roster: Upload, preview: Table) -> None:
    plan, target, table = inputs.work().plan(for_export=True), inputs.work().target, roster.table
    with text.working(_("Filling…")):
        filled = roster.cached("filled", lambda: fill_table(preview, plan, target=target), (plan, target, language()))

    def whole() -> Filled:
        return fill_table(table, plan, target=target)

    with st.container(horizontal=True):
        if len(table) <= XLSX_ROWS:
            download(
                _("Download XLSX"),
                _("filled roster") + ".xlsx",
                lambda _watch: to_marked_xlsx((done := whole()).frame, done.marks),
                primary=True,
            )
        download(_("Download CSV"), _("filled roster") + ".csv", lambda _watch: to_bytes(whole().frame, "csv"))
    text.hint(_("Filled cells are yellow, here and in the XLSX file. These are the first rows that have one."))
    rows = filled.marks.index[filled.marks.any(axis=1)][:30]
    columns = [name for place, name in enumerate(filled.frame.columns) if place < 2 or filled.marks[name].any()][:30]
    text.table(
        as_text(filled.frame.loc[rows, columns]).rename(columns=label),
        marked=filled.marks.loc[rows, columns],
        height=380,
    )
