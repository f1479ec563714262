"""The register as tables, for the page and for the yearly summary in Word and Excel."""

from collections.abc import Sequence

import pandas as pd

from pipelines.i18n import _, join
from pipelines.office.actions import STATUSES, Action
from pipelines.office.drills.register import Due, Register
from pipelines.reports.word import Bar, Report
from pipelines.tables.write import to_workbook

_MOST_PRINTED = 15


def _scores(scores: pd.Series) -> pd.Series:
    """Rounded down, as everywhere, so that none looks as if it had reached a pass mark."""
    return (scores * 100 + 1e-6) // 1 / 100


def _table(columns: dict[str, object]) -> pd.DataFrame:
    return pd.DataFrame({name: list(values) for name, values in columns.items()})  # type: ignore[call-overload]


def drills_table(register: Register) -> pd.DataFrame:
    """Every drill, latest first."""
    drills = register.drills[::-1]
    return _table(
        {
            _("Date"): drills["day"],
            _("Unit"): drills["unit"],
            _("Plan"): drills["plan"],
            _("Drill"): drills["name"],
            _("Grade"): drills["grade"].fillna(_("no grade")),
            _("Score"): _scores(drills["score"]),
            _("Weakest in"): (join(weak, most=3) for weak in drills["weak"]),
        }
    )


def units_table(register: Register, whole: Register) -> pd.DataFrame:
    """Each unit against its own past and against the others."""
    units = register.by_unit(whole)
    return _table(
        {
            _("Unit"): (unit or "–" for unit in units.index),
            _("Drills held"): units["drills"],
            _("Mean score"): units["mean"].round(1),
            _("Other units' mean"): units["others"].round(1),
            _("Latest drill"): units["day"],
            _("Grade"): units["grade"].fillna(_("no grade")),
            _("Score"): _scores(units["score"]),
            _("Change since the one before"): units["change"].round(1),
        }
    )


def plans_table(register: Register) -> pd.DataFrame:
    """Each plan's drills."""
    plans = register.by_plan()
    names = (plan or "–" for plan in plans.index)
    return _table(
        {
            _("Plan"): names,
            _("Drills held"): plans["drills"],
            _("Units that drilled"): plans["units"],
            _("Mean score"): plans["mean"].round(1),
        }
    )


def recurring_table(register: Register) -> pd.DataFrame:
    """The problems that keep coming back."""
    found = register.recurring()
    return _table(
        {
            _("Problem"): found.index,
            _("Drills where it fell short"): found["drills"],
            _("Units affected"): found["units"],
            _("More than once at"): (join(units, most=10) for units in found["again"]),
        }
    )


def actions_table(actions: Sequence[Action]) -> pd.DataFrame:
    """Actions with their drills."""
    header = [_("Unit"), _("Problem"), _("Action"), _("Owner"), _("Deadline"), _("Progress")]
    rows = [
        (
            a.unit or a.drill,
            a.problem,
            a.action,
            a.owner,
            a.deadline,
            _("overdue") if a.is_overdue else str(STATUSES[a.status]),
        )
        for a in actions
    ]
    return pd.DataFrame(rows, columns=header).astype({_("Deadline"): "datetime64[s]"})


def due_table(due: Sequence[Due]) -> pd.DataFrame:
    """When each unit must next drill."""
    header = [_("Unit"), _("Latest drill"), _("Months between drills"), _("Next one due by"), _("Note")]
    rows = [(one.unit, one.last, one.months, one.by, _due_note(one)) for one in due]
    return pd.DataFrame(rows, columns=header).astype(dict.fromkeys(header[1::2], "datetime64[s]"))


def _due_note(due: Due) -> str:
    if due.last is None:
        return _("no graded drill yet")
    return _("overdue") if due.is_overdue else _("due soon") if due.is_soon else ""


def drill_counts(drills: int, counts: Sequence[str]) -> str:
    """How many drills there are, and how many got each grade."""
    if drills == 1:
        return _("1 drill: {counts}", counts=list(counts) or "–")
    return _("{drills:,} drills: {counts}", drills=drills, counts=list(counts) or "–")


def headline(register: Register) -> str:
    """The drills in a sentence."""
    counts = [f"{grade} {count:,}" for grade, count in register.grade_counts().items()]
    return drill_counts(len(register.drills), counts)


def summary_workbook(register: Register, whole: Register, due: Sequence[Due]) -> bytes:
    """The yearly summary with every row."""
    return to_workbook(
        {
            _("By unit"): units_table(register, whole),
            _("By plan"): plans_table(register),
            _("All drills"): drills_table(register),
            _("Recurring problems"): recurring_table(register),
            _("Actions"): actions_table(register.actions),
            _("Next drills"): due_table(due),
        }
    )


def summary_report(title: str, register: Register, whole: Register, due: Sequence[Due]) -> bytes:
    """The yearly summary to hand in. ``title`` says which year, unit or plan it covers."""
    report = Report(_("Mingjian, {date}", date=pd.Timestamp.today().date()), size=10.5)

    def part(heading: str, table: pd.DataFrame) -> None:
        report.heading(heading)
        report.table(table.astype("str").fillna(""))
        if table.empty:
            report.text(_("None."))

    report.title(_("Summary of drills: {scope}", scope=title))
    report.text(headline(register), bold=True)
    counts, total = register.grade_counts(), len(register.drills)
    report.bars([Bar(grade, count / total, f"{count:,}  ({count / total:.0%})") for grade, count in counts.items()])
    done = sum(action.status == "done" for action in register.actions)
    report.text(
        _(
            "Actions: {actions:,}. Done: {done:,}. Overdue: {overdue:,}.",
            actions=len(register.actions),
            done=done,
            overdue=len(register.overdue),
        )
    )
    part(_("By unit"), units_table(register, whole))
    report.text(_("Scores can be compared only between drills that were marked by the same standards."))
    part(_("By plan"), plans_table(register))
    if len(sections := register.sections().sort_values()):
        report.heading(_("Mean share of points, weakest section first"))
        report.bars(
            [Bar(name or _("Other items"), share, f"{share:.0%}") for name, share in sections[:_MOST_PRINTED].items()]
        )
    part(_("Recurring problems"), recurring_table(register)[:_MOST_PRINTED])
    part(_("Overdue actions"), actions_table(register.overdue))
    part(_("Next drills"), due_table([one for one in due if one.is_soon]))
    part(_("All drills"), drills_table(register).iloc[:, :-1])
    return report.to_bytes()
