"""One person's result, laid out to be read."""

from functools import partial

import streamlit as st

from dashboard.widgets import text
from dashboard.widgets.tree import tree_view
from pipelines.i18n import _
from pipelines.risk import paper
from pipelines.risk.model import RiskModel
from pipelines.risk.person import Explanation


def reasons(model: RiskModel, explained: Explanation, override: str | None) -> None:
    """The level that counts, and the model's reasons for its own."""
    levels, final, detail = model.levels, override or explained.level, explained.detail
    if final != explained.level:
        detail = _(
            "The officer's decision. Computed: {level}. {detail}", level=levels.title(explained.level), detail=detail
        )
    text.verdict(
        _("Level: {level}", level=levels.title(final)), detail, levels.colour(final if final in levels.names else None)
    )
    text.hint(model.meaning)
    st.subheader(_("Main reasons"))
    text.bullets(explained.reasons)
    if explained.gaps:
        st.subheader(_("Missing answers"))
        text.bullets(explained.gaps)
    text.notices(model.warnings())


def workings(model: RiskModel, explained: Explanation) -> None:
    """The person's path through the tree, or their points."""
    if model.tree:
        tree_view(model.tree, model.specs, partial(paper.node_look, model), "person", lit=explained.path)
        return
    if explained.total is not None:
        st.subheader(_("Points: {total:g} in all", total=explained.total))
    text.table(paper.lines_table(explained.lines))
