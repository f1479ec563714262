"""The drill evaluation report."""

from itertools import count

from pipelines.drills.drill import Drill
from pipelines.drills.marking.findings import points_text
from pipelines.drills.review import Review
from pipelines.drills.rule import METHODS
from pipelines.i18n import _, join
from pipelines.office.actions import STATUSES
from pipelines.office.drills.evaluations import Evaluation, unplanned
from pipelines.reports.word import Bar, Report

_MOST_PRAISED = 8


def drill_report(evaluation: Evaluation) -> bytes:
    """The facts and the grade; then the timeline, the scores, what went well, the problems, and signatures."""
    drill, found, numbers = evaluation.drill, evaluation.drill.review(evaluation.model), count(1)
    report = Report(_("Mingjian model {version}", version=evaluation.model.version), size=10.5)

    def heading(title: str) -> None:
        report.heading(f"{next(numbers)}. {title}")

    report.title(_("Emergency drill evaluation report"))
    heading(_("Basic facts"))
    _facts(report, drill, found)
    heading(_("Grade and its basis"))
    _grade(report, evaluation, found)
    if drill.log(found.model)[0]:
        heading(_("Timeline"))
        _timeline(report, drill, found)
    heading(_("Scores"))
    _scores(report, found)
    heading(_("What went well"))
    report.bullets([*filter(str.strip, drill.strengths.splitlines()), *_praise(found)] or ["–"])
    heading(_("Problems and actions"))
    _problems(report, evaluation, found)
    if evaluation.follow_up:
        heading(_("Actions from earlier drills"))
        rows = [(a.problem, a.action, a.owner, a.deadline or "", STATUSES[a.status]) for a in evaluation.follow_up]
        report.rows([_("Problem"), _("Action"), _("Owner"), _("Deadline"), _("Progress")], rows, (30, 30, 13, 14, 13))
    heading(_("Conclusion"))
    _conclusion(report, evaluation, found)
    return report.to_bytes()


def _facts(report: Report, drill: Drill, found: Review) -> None:
    evaluators = dict.fromkeys(filter(None, [drill.evaluator, *(sheet.evaluator for sheet in drill.sheets)]))
    facts = [
        (_("Drill"), drill.name),
        (_("Date"), drill.date or ""),
        (_("Unit"), drill.unit),
        (_("Plan"), drill.plan),
        (_("Organiser"), drill.organiser),
        (_("Place"), drill.place),
        (_("Evaluator"), join(evaluators)),
        (_("Method"), METHODS[found.grader.rule.method]),
    ]
    report.facts(facts, across=2, widths=(14, 36, 14, 36))
    described = [
        (_("Objectives"), drill.objectives),
        (_("Scenario"), drill.scenario),
        (_("Participants"), drill.participants),
    ]
    report.facts(described, widths=(14, 86))


def _grade(report: Report, evaluation: Evaluation, found: Review) -> None:
    decision = evaluation.decision
    report.text(_("The model's grade: {grade}", grade=found.grade or _("no grade")), bold=True)
    report.text(found.basis)
    if decision and decision.override not in (None, found.grade):
        chosen = _("The evaluator's grade: {grade}", grade=decision.override)
        is_waiting = decision.awaits_confirmation(found.grade)
        report.text(_("{result} (to be confirmed)", result=chosen) if is_waiting else chosen, bold=True)
        report.text(_("Reason: {reason}", reason=decision.reason))
    report.bullets([*found.remarks, *filter(None, [found.grader.validation]), *found.model.warnings(found.grader)])


def _timeline(report: Report, drill: Drill, found: Review) -> None:
    moments, spans, problems = drill.log(found.model)
    start, whole = moments[0].seconds, max(moments[-1].seconds - moments[0].seconds, 1)
    rows = [(moment.clock, moment.since(moments[0]), moment.what) for moment in moments]
    report.rows([_("Time"), _("Elapsed"), _("What happened")], rows, (15, 15, 70))
    report.bars(
        [
            Bar(
                span.indicator.name,
                (span.end.seconds - start) / whole,
                span.end.since(span.start),
                (span.start.seconds - start) / whole,
            )
            for span in sorted(spans, key=lambda span: span.start.seconds)
        ]
    )
    report.bullets(problems)


def _scores(report: Report, found: Review) -> None:
    report.bars(
        [
            Bar(section.name or _("Other items"), section.share, f"{section}  ({section.share:.0%})")
            for section in found.sections
        ]
    )
    report.table(found.table())
    report.text(found.reference_text)
    if apart := [one for one in found.findings if one.answers]:
        report.text(_("Where the evaluators disagree"), bold=True, leads=True)
        said = [
            _("; ").join(_("{column}: {values}", column=who, values=text) for who, text in one.answers) for one in apart
        ]
        report.rows(
            [_("Indicator"), _("Observed")], [(one.indicator.name, text) for one, text in zip(apart, said, strict=True)]
        )


def _praise(found: Review) -> list[str]:
    """Sections in which nothing fell short, and the weightiest other items that met their references."""
    weak = {finding.indicator.section for finding in found.weaknesses}
    whole = [section.name for section in found.sections if section.name and section.name not in weak]
    met = [finding for finding in found.findings if finding.meets and finding.indicator.section not in whole]
    best = [
        _("{name} ({value})", name=one.indicator.name, value=one.value)
        for one in sorted(met, key=lambda one: -one.full)
    ]
    said = [_("Every observed item met its standard in: {sections}.", sections=whole)] if whole else []
    return [*said, _("Up to standard: {items}", items=join(best, most=_MOST_PRAISED))] if best else said


def _problems(report: Report, evaluation: Evaluation, found: Review) -> None:
    """The planner's actions, and then each weakness that has none, with its target and room to write."""
    lines = [*evaluation.actions, *unplanned(found, evaluation.actions, evaluation.drill)]
    rows = [(number, one.problem, one.action, one.owner, one.deadline or "") for number, one in enumerate(lines, 1)]
    report.rows(["#", _("Problem"), _("Action"), _("Owner"), _("Deadline")], rows, (5, 36, 33, 12, 14))
    if not rows:
        report.text(_("No indicator with a confirmed direction falls short of its reference."))
    short = {finding.indicator.name for finding in found.weaknesses}
    noted = {
        name: notes for name in found.model.specs if name not in short and (notes := evaluation.drill.notes_on(name))
    }
    report.bullets(_("{column}: {values}", column=name, values=_("; ").join(notes)) for name, notes in noted.items())
    if rows and found.grade:
        report.text(_("Targets for next time"), bold=True, leads=True)
        report.table(found.targets_table())
        if not (evaluation.decision and evaluation.decision.override):  # These speak of the computed grade.
            report.bullets(found.out_of_reach)


def _conclusion(report: Report, evaluation: Evaluation, found: Review) -> None:
    final = (evaluation.decision and evaluation.decision.override) or found.grade
    said = [_("This drill is graded {grade}.", grade=final) if final else _("This drill has no grade.")]
    if found.score is not None:
        said.append(_("Its score is {score}.", score=points_text(found.score)))
    if weak := found.weak_names[:3]:
        said.append(_("It was weakest in: {indicators}.", indicators=weak))
    report.text(" ".join([*said, evaluation.drill.remarks]))
    signing = (_("Evaluator's signature"), _("Commander's signature"), _("Unit's signature or seal"))
    report.rows(signing, [["\n\n" + _("Date:")] * len(signing)], (1, 1, 1))
