"""One drill's grade and the evidence for it, wherever a drill is shown."""

from functools import partial

import streamlit as st

from dashboard.widgets import charts, text
from dashboard.widgets.tree import tree_view
from pipelines.drills.explaining import node_look, tint
from pipelines.drills.review import Review
from pipelines.i18n import _


def verdict(found: Review, override: str | None = None) -> None:
    """The grade that counts, and why."""
    grades = found.model.document.grades[::-1]
    if override and override != found.grade:
        headline = _("Grade: {grade}, by the evaluator's decision", grade=override)
        detail = f"{_('Computed: {grade}.', grade=found.grade or _('no grade'))} {found.basis}"
        text.verdict(headline, detail, tint(found.model, grades.index(override) if override in grades else -1))
    else:
        headline = _("Grade: {grade}", grade=found.grade) if found.grade else _("No grade yet")
        text.verdict(headline, found.basis, tint(found.model, found.rank))
    text.notices(found.model.warnings(found.grader))


def evidence(found: Review) -> None:
    """Sections beside targets; then where evaluators disagree, and every item."""
    left, right = st.columns([2, 3], gap="large") if found.sections else (st.container(), st.container())
    if found.sections:
        with left:
            st.subheader(_("Scores by section"))
            names = (section.name or _("Other items") for section in found.sections)
            charts.bars(names, {"": [section.share for section in found.sections]}, percent=True)
    if found.grade:
        with right:
            st.subheader(_("Targets for next time"))
            text.bullets(found.out_of_reach)
            if len(targets := found.targets_table()):
                text.table(targets, height=300)
                text.hint(_("Meet all the targets of one column together."))
    disagreements(found)
    text.table(found.table(), height=460)
    for remark in (*found.remarks, found.reference_text):
        text.hint(remark)
    if tree := found.grader.rule.tree:
        tree_view(tree, found.model.specs, partial(node_look, found.model), "drill", lit=found.path)
    if len(found.model.past):
        with st.expander(_("Similar past drills")):
            text.table(found.similar)


def disagreements(found: Review) -> None:
    """What each evaluator wrote, where they differ."""
    if len(table := found.disagreements()):
        st.subheader(_("Where the evaluators disagree"))
        text.table(table, height=300)
        text.hint(_("Each item earns the mean of its evaluators' points. One evaluator is enough to call a veto."))
