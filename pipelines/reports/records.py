"""Records as tables to read and export, and as a page to print."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from pipelines.i18n import _
from pipelines.office import actions, audit, records, search
from pipelines.office.access import Office
from pipelines.office.actions import STATUSES, Action
from pipelines.office.decisions import Decision
from pipelines.office.records import Record
from pipelines.progress import Step, Watcher, unwatched
from pipelines.risk.rules.levels import level_title
from pipelines.storage.jobs import JOBS, Job
from pipelines.tables.write import Format


def result_text(job: Job, result: str | None) -> str:
    """A level, a grade or charges, to show."""
    return level_title(result) if job == "risk" else result or "–"


def final_text(record: Record) -> str:
    """The result that counts, and whether an override still has to be confirmed."""
    final = result_text(record.job, record.final)
    return _("{result} (to be confirmed)", result=final) if record.awaits_confirmation else final


def records_table(listed: Iterable[Record]) -> pd.DataFrame:
    """One line for each record."""
    header = [_("Date"), _("ID"), _("Name"), _("Unit"), _("Final result"), _("Model's result"), _("Reason"), _("By")]
    return pd.DataFrame(map(_line, listed), columns=header, dtype="str")


def _line(record: Record) -> list[str]:
    decision = record.decision if record.override else None
    results = [final_text(record), result_text(record.job, record.result)]
    why = [decision.reason, decision.author] if decision else ["", record.author]
    return [str(record.day), record.number, record.name, record.unit, *results, *why]


def decision_text(job: Job, decision: Decision) -> str:
    """A decision in a line."""
    made = f"{decision.made_at[:16]} {decision.author}".strip()
    computed = result_text(job, decision.computed)
    if decision.override is None:
        return _("{made}: accepted {computed}", made=made, computed=computed)
    override = result_text(job, decision.override)
    return _(
        "{made}: {override} in place of {computed}. {reason}",
        made=made,
        override=override,
        computed=computed,
        reason=decision.reason,
    )


def status_text(action: Action) -> str:
    """An action's progress."""
    return _("overdue") if action.is_overdue else str(STATUSES[action.status])


def actions_table(listed: Iterable[Action]) -> pd.DataFrame:
    """One line for each action."""
    header = [_("Status"), _("Deadline"), _("Problem"), _("Action"), _("Owner"), _("Drill or plan"), _("Unit")]
    rows = ([status_text(a), str(a.deadline or ""), a.problem, a.action, a.owner, a.drill, a.unit] for a in listed)
    return pd.DataFrame(rows, columns=header, dtype="str")


def audit_table(entries: Iterable[audit.Entry]) -> pd.DataFrame:
    """One line for each entry of the audit log."""
    header = [_("Time"), _("Account"), _("Unit"), _("Event"), _("Kind"), _("Item"), _("Count")]
    rows = (
        [e.at[:19], e.account or "–", e.unit, audit.EVENTS[e.event], audit.KINDS.get(e.kind, e.kind), e.target, e.count]
        for e in entries
    )
    return pd.DataFrame(rows, columns=header).astype("str")


def export(office: Office, query: search.Query, form: Format, watch: Watcher = unwatched) -> Iterator[pd.DataFrame]:
    """The records that match, each with all its decisions and actions, a batch at a time."""
    if form != "jsonl":
        yield _for_people([], {}, {})
    for batch, done in search.every_match(office, query):
        ids = [record.id for record in batch]
        by_record: dict[str, list[Action]] = {}
        for action in actions.actions(office, ids):
            by_record.setdefault(action.record, []).append(action)
        yield (_for_programs if form == "jsonl" else _for_people)(batch, records.decisions_of(office, ids), by_record)
        watch(Step(done))


def _for_people(
    batch: Sequence[Record], decisions: dict[str, list[Decision]], planned: dict[str, list[Action]]
) -> pd.DataFrame:
    def action_text(action: Action) -> str:
        parts = (action.problem, action.action, action.owner, action.deadline, status_text(action))
        return " | ".join(str(part) for part in parts if part)

    table = records_table(batch)
    table.insert(0, _("Job"), pd.Series([str(JOBS[record.job]) for record in batch], dtype="str"))
    table[_("Score")] = pd.Series([record.score for record in batch], dtype=float)
    texts = {
        _("Plan"): [record.plan for record in batch],
        _("Basis"): [record.basis for record in batch],
        _("Decisions"): ["\n".join(decision_text(r.job, one) for one in decisions.get(r.id, ())) for r in batch],
        _("Actions"): ["\n".join(map(action_text, planned.get(record.id, ()))) for record in batch],
        _("Version"): [record.model for record in batch],
        _("Saved"): [record.saved_at[:19] for record in batch],
    }
    return table.assign(**{name: pd.Series(column, dtype="str") for name, column in texts.items()})


def _for_programs(
    batch: Sequence[Record], decisions: dict[str, list[Decision]], planned: dict[str, list[Action]]
) -> pd.DataFrame:
    own = [name for name in Record.__dataclass_fields__ if name != "decision"]
    of_action = ("problem", "action", "owner", "deadline", "status")

    def row(record: Record) -> dict[str, Any]:
        return {name: getattr(record, name) for name in own} | {
            "final": record.final,
            "reason": record.decision.reason if record.decision and record.override else None,
            "awaits_confirmation": record.awaits_confirmation,
            "decisions": list(map(asdict, decisions.get(record.id, ()))),
            "actions": [{name: getattr(one, name) for name in of_action} for one in planned.get(record.id, ())],
        }

    return pd.DataFrame(map(row, batch), dtype=object)


def record_sheet(record: Record, decisions: Sequence[Decision], planned: Sequence[Action]) -> bytes:
    """What a record says, for one that has too few details to make its job's own document again."""
    from pipelines.reports.word import Report

    report = Report(_("Mingjian model {version}", version=record.model))
    report.title(record.title)
    report.facts([(heading, value) for heading, value in records_table([record]).iloc[0].items() if value], across=2)
    report.heading(_("Basis"))
    report.bullets(record.basis.splitlines())
    report.bullets(decision_text(record.job, decision) for decision in decisions)
    report.table(actions_table(planned).iloc[:, :5])
    return report.to_bytes()
