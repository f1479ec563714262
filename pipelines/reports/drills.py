"""The drill evaluation report."""

import pandas as pd

from pipelines.drills.review import Evaluation, Review
from pipelines.drills.rule import METHODS
from pipelines.i18n import Language, _, in_language
from pipelines.reports.word import Report


def drill_report(review: Review, evaluation: Evaluation) -> bytes:
    """Facts, indicators, the grade and its basis, weaknesses, improvements and a conclusion."""
    model, grader = review.model, review.grader
    report = Report(_("Mingjian model {version}", version=model.version), size=10.5)
    report.title(_("Emergency drill evaluation report"))
    report.heading(_("1. Basic facts"))
    report.facts(
        [
            (_("Drill or plan"), evaluation.name),
            (_("Date"), evaluation.date),
            (_("Organiser"), evaluation.organiser),
            (_("Place"), evaluation.place),
            (_("Evaluator"), evaluation.evaluator),
            (_("Method"), METHODS[grader.rule.method]),
        ],
        across=2,
    )
    report.heading(_("2. Indicators against their references"))
    report.table(review.table())
    report.text(review.reference_text)
    report.heading(_("3. Grade and its basis"))
    report.text(_("The model's grade: {grade}", grade=review.grade), bold=True)
    report.text(review.basis)
    if evaluation.override:
        report.text(_("The evaluator's grade: {grade}", grade=evaluation.override), bold=True)
        report.text(_("Reason: {reason}", reason=evaluation.reason))
    checked = [text for heading, text in model.card(grader) if heading == _("Validation")]
    report.bullets([*review.assumptions, *checked, *model.warnings(grader)])
    report.heading(_("4. Weaknesses"))
    report.bullets(review.weaknesses or [_("No indicator with a confirmed direction falls short of its reference.")])
    report.heading(_("5. Improvements"))
    report.bullets(review.advice_texts())
    # A target that the planner left as it was offered follows the report's language.
    targets = {
        _in(code, change): change
        for change in (review.next_step.changes if review.next_step else ())
        for code in ("zh", "en")
    }
    actions = [
        (targets.get(action.action, action.action), action.owner, action.deadline or "")
        for action in evaluation.actions
    ] or [("", "", "")]
    report.table(pd.DataFrame(actions, columns=[_("Action"), _("Owner"), _("Deadline")]))
    report.heading(_("6. Conclusion"))
    conclusion = [_("This drill is graded {grade}.", grade=evaluation.override or review.grade)]
    if weak := [reading.indicator.name for reading in review.weaknesses[:3]]:
        conclusion.append(_("It was weakest in: {indicators}.", indicators=weak))
    if step := review.next_step:
        conclusion.append(
            _(
                "Meeting the first set of targets above would earn {grade} from the model.",
                grade=model.grade_of(step.rank),
            )
        )
    report.text(" ".join([*conclusion, evaluation.remarks]))
    report.text(_("Evaluator's signature: ______________"))
    return report.to_bytes()


def _in(code: Language, text: object) -> str:
    with in_language(code):
        return str(text)
