"""How models did on labelled cases: side by side, charge by charge, and where they went wrong."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.widgets import charts, fields, text
from pipelines.charges.cases import Cases
from pipelines.charges.evaluation import METRIC_NAMES, ChargeResult, Evaluation
from pipelines.charges.law.names import full_name, listed
from pipelines.i18n import _
from pipelines.progress import Losses

_FEW_TEST_CASES = 100
_MOST_LISTED = 100


def headline(method: object, result: Evaluation) -> None:
    """How often a model was wholly right."""
    text.answer(
        _(
            "{method} got every charge right in {right:,} of {cases:,} test cases.",
            method=method,
            right=int((result.truth == result.answers).all(axis=1).sum()),
            cases=len(result.truth),
        )
    )


def metrics_table(results: Mapping[str, Evaluation], seconds: Sequence[float] = ()) -> None:
    """One row for each model, all tested on the same cases."""
    rows = [
        {_("Model"): title}
        | {str(name): _figure(getattr(result.metrics, key, None)) for key, name in METRIC_NAMES.items()}
        | ({_("Training time"): _("{seconds:.1f} s", seconds=seconds[place])} if seconds else {})
        for place, (title, result) in enumerate(results.items())
    ]
    text.table(pd.DataFrame(rows))
    for title, result in results.items():
        if result.no_charge_summary:
            text.say(f"{title}: {result.no_charge_summary}")
    if len(results) > 1 and len(next(iter(results.values())).truth) < _FEW_TEST_CASES:
        text.hint(_("With so few test cases, a small difference between models is chance."))
    text.hint(
        _(
            "Exact match: cases with every charge right. Precision: named charges that were true. Recall: true "
            "charges that were named. F1 balances the two; micro counts every case alike, macro every charge."
        )
    )


def _loss_curve(losses: Sequence[Losses]) -> None:
    """The loss after each pass."""
    passes = range(1, len(losses) + 1)
    lines = [charts.line(passes, [one.training for one in losses], _("Training cases"), mode="lines+markers")]
    if losses and losses[0].validation is not None:
        held = [one.validation for one in losses]
        lines.append(charts.line(passes, held, _("Validation cases"), charts.ORANGE, mode="lines+markers"))
    x = charts.axis(_("Pass over the cases"), dtick=1 + len(losses) // 20)
    charts.chart(lines, x, charts.axis(_("Loss (lower is better)"), rangemode="tozero"), height=250)


def details(result: Evaluation, cases: Cases, key: str, losses: Sequence[Losses] = ()) -> None:
    """One model's results, a view at a time."""
    views = {"all": _("All charges"), "one": _("One charge"), "mistakes": _("Mistakes")}
    view = fields.switch(_("Show"), key, views | ({"loss": _("Loss curve")} if losses else {}))
    if view == "all":
        text.table(pd.DataFrame(map(_charge_row, _occurring(result))), height=360)
        text.hint(_("AUC and AUPR say how well the probabilities rank the cases; 1 is perfect."))
    elif view == "one":
        _one_charge(result, key)
    elif view == "mistakes":
        _mistakes(result, cases)
    else:
        _loss_curve(losses)


def _occurring(result: Evaluation) -> list[ChargeResult]:
    """Of a model with hundreds of charges, only those that the cases have or were given."""
    occurring = [one for one in result.per_charge if one.cases or one.false_positives]
    return occurring if occurring and len(result.per_charge) > _MOST_LISTED else result.per_charge


def _figure(value: float | None) -> str:
    return _("not measured") if value is None else f"{value:.3f}"


def _charge_row(one: ChargeResult) -> dict[str, object]:
    figures = {_("Precision"): one.precision, _("Recall"): one.recall, "F1": one.f1, "AUC": one.auc, "AUPR": one.aupr}
    return {_("Charge"): full_name(one.charge), _("Test cases"): one.cases} | {
        name: _figure(value) for name, value in figures.items()
    }


def _one_charge(result: Evaluation, key: str) -> None:
    by_name = {one.charge: one for one in _occurring(result)}
    matrix, roc, pr = st.columns(3)
    with matrix:
        binding = fields.view(f"{key}.charge", default=next(iter(by_name)), among=by_name)
        one = by_name[st.selectbox(_("Charge"), by_name, format_func=full_name, **binding)]
        counts = {
            "": [_("Has the charge"), _("Does not have it")],
            _("Named"): [one.true_positives, one.false_positives],
            _("Not named"): [one.false_negatives, one.true_negatives],
        }
        text.table(pd.DataFrame(counts))
    curves = result.curves(one.charge)
    if curves is None:
        roc.info(_("Not measured: the test needs cases with this charge and cases without it."))
        return
    span: dict[str, Any] = {"percent": True, "range": [-0.03, 1.03]}
    with roc:
        line = charts.line(curves.false_positive_rate, curves.true_positive_rate, f"ROC · AUC {one.auc:.3f}")
        x, y = charts.axis(_("Named wrongly"), **span), charts.axis(_("Recall"), **span)
        charts.chart([line, charts.guide([0, 1], [0, 1])], x, y, height=280, showlegend=True)
    with pr:
        line = charts.line(curves.recall, curves.precision, f"PR · AUPR {one.aupr:.3f}")
        line["line"]["shape"] = "hv"
        x, y = charts.axis(_("Recall"), **span), charts.axis(_("Precision"), **span)
        charts.chart([line], x, y, height=280, showlegend=True)


def _mistakes(result: Evaluation, cases: Cases) -> None:
    worst = result.worst_mistakes()
    if not worst:
        st.success(_("No mistakes on these cases."))
        return
    if pairs := result.confused_pairs():
        st.subheader(_("Most confused pairs"))
        rows = [(full_name(missed), full_name(given), count) for missed, given, count in pairs]
        text.table(pd.DataFrame(rows, columns=[_("True charge"), _("Named instead"), _("Cases")]))
    st.subheader(_("Worst mistakes"))
    text.hint(_("The model was surest and wrong here. Check whether the label itself is right."))
    mistakes = [
        {
            _("Row"): cases.rows[wrong.place],
            _("True charge"): listed(wrong.truth) or _("none"),
            _("Named"): listed(wrong.answer) or _("none"),
            _("Facts"): cases.texts[wrong.place][:200] + "…" * (len(cases.texts[wrong.place]) > 200),
        }
        for wrong in worst
    ]
    text.table(pd.DataFrame(mistakes), height=420)
