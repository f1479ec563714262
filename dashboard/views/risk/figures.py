"""The evidence on a model, whether from its training or from later outcomes."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.widgets import charts, fields, text
from pipelines.i18n import _
from pipelines.risk import paper
from pipelines.risk.checking.evidence import Evidence
from pipelines.tables.fields import label


def accuracy(evidence: Evidence) -> DeltaGenerator:
    """The statistics, the ROC curve and calibration. The result is the right-hand column, to add to."""
    for box, (name, figure, explanation) in zip(
        st.columns(4, border=bool(evidence.calibration)), evidence.figures(), strict=False
    ):
        value, _space, interval = figure.partition(" ")
        box.metric(name, value)
        box.caption(text.escape(f"{interval} {explanation}"))
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(_("ROC curve"))
        curve = evidence.ranking.roc()
        traces = [charts.line(curve["false"], curve["true"]), charts.guide([0, 1], [0, 1])]
        charts.chart(
            traces,
            charts.axis(_("Wrongly flagged"), percent=True),
            charts.axis(_("Rightly flagged"), percent=True),
        )
        text.hint(_("“Flagged” means given the highest level."))
        text.table(evidence.confusion_table())
        if evidence.calibration is None:
            return right
        text.hint(_("Flagged at a probability of 50% or more, as for accuracy:"))
        text.table(evidence.confusion_table(at_half=True))
    with right:
        st.subheader(_("Calibration"))
        bands = evidence.calibration.calibration()
        errors = {
            "array": [b.rate.high - b.rate.value for b in bands],
            "arrayminus": [b.rate.value - b.rate.low for b in bands],
            "color": charts.BLUE,
        }
        points = charts.line((b.expected for b in bands), (b.rate.value for b in bands), mode="markers", error_y=errors)
        charts.chart(
            [points, charts.guide([0, 1], [0, 1])],
            charts.axis(_("Predicted"), percent=True),
            charts.axis(_("Had the outcome"), percent=True),
        )
        text.hint(
            _(
                "Across: predicted. Up: observed, with its 95% interval. "
                "Points on the diagonal mean honest probabilities."
            )
        )
    return right


def groups(evidence: Evidence, choices: object) -> None:
    """Errors by the groups of the column that ``choices`` has as its ``audit``."""
    others = [name for name, spec in evidence.specs.items() if spec.kind in ("category", "number", "date")]
    names = list(dict.fromkeys([*evidence.sensitive_columns, *others]))
    column = st.selectbox(
        _("Any column, even one that the model leaves out"),
        names,
        format_func=label,
        **fields.bind(choices, "audit", default=names[0], among=names),
    )
    text.table(evidence.audit(column).table())
    text.hint(paper.AUDIT_HELP)
    text.hint(
        _("Where groups differ in how often the outcome happens, no model can make every one of these rates equal.")
    )
