"""Records as tables to read and export, and as a page to print."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import pandas as pd

from pipelines.i18n import _
from pipelines.office import actions, audit, records, search
from pipelines.office.access import Office
from pipelines.office.actions import STATUSES, Action
from pipelines.office.decisions import Decision
from pipelines.office.records import Record
from pipelines.office.risk import outcomes
from pipelines.progress import Step, Watcher, unwatched
from pipelines.risk.rules.levels import level_title
from pipelines.storage.jobs import JOBS, Job
from pipelines.tables.write import Format

T = TypeVar("T")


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


def audit_table(entries: Iterable[audit.LogEntry]) -> pd.DataFrame:
    """One line for each entry of the audit log."""
    header = [_("Time"), _("Account"), _("Unit"), _("Event"), _("Kind"), _("Item"), _("Count")]
    rows = (
        [e.at[:19], e.account or "–", e.unit, audit.EVENTS[e.event], audit.KINDS.get(e.kind, e.kind), e.target, e.count]
        for e in entries
    )
    return pd.DataFrame(rows, columns=header).astype("str")


@dataclass(frozen=True)
class _Whole:
    """A record with its decisions, its actions, and its person's outcomes from that day on."""

    record: Record
    decisions: list[Decision]
    actions: list[Action]
    outcomes: list[outcomes.Outcome]


def export(office: Office, query: search.Query, form: Format, watch: Watcher = unwatched) -> Iterator[pd.DataFrame]:
    """The records that match, each with all that belongs to it, a batch at a time."""
    if form != "jsonl":
        yield _for_people([])
    events = _grouped(outcomes.recorded(office), lambda outcome: outcome.person.id)
    for batch, done in search.every_match(office, query):
        ids = [record.id for record in batch]
        decisions = records.decisions_of(office, ids)
        planned = _grouped(actions.actions(office, ids), lambda action: action.record)
        later = ([one for one in events.get(record.person or "", ()) if one.day >= record.day] for record in batch)
        whole = [
            _Whole(r, decisions.get(r.id, []), planned.get(r.id, []), since)
            for r, since in zip(batch, later, strict=True)
        ]
        yield pd.DataFrame(map(_for_programs, whole), dtype=object) if form == "jsonl" else _for_people(whole)
        watch(Step(done))


def _grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _for_people(batch: Sequence[_Whole]) -> pd.DataFrame:
    def lines(rows: Iterable[Sequence[object]]) -> str:
        return "\n".join(" | ".join(str(part) for part in row if part) for row in rows)

    listed = [whole.record for whole in batch]
    table = records_table(listed)
    table.insert(0, _("Job"), pd.Series([str(JOBS[record.job]) for record in listed], dtype="str"))
    table[_("Score")] = pd.Series([record.score for record in listed], dtype=float)
    texts = {
        _("Plan"): [record.plan for record in listed],
        _("Basis"): [record.basis for record in listed],
        _("Decisions"): [lines([decision_text(w.record.job, one)] for one in w.decisions) for w in batch],
        _("Actions"): [
            lines((a.problem, a.action, a.owner, a.deadline, status_text(a)) for a in w.actions) for w in batch
        ],
        _("Later outcomes"): [lines((o.day, outcomes.KINDS[o.kind], o.note) for o in w.outcomes) for w in batch],
        _("Version"): [record.model for record in listed],
        _("Saved"): [record.saved_at[:19] for record in listed],
    }
    return table.assign(**{name: pd.Series(column, dtype="str") for name, column in texts.items()})


def _for_programs(whole: _Whole) -> dict[str, Any]:
    def some(item: object, *names: str) -> dict[str, Any]:
        return {name: getattr(item, name) for name in names}

    record = whole.record
    own = (name for name in Record.__dataclass_fields__ if name != "decision")
    return some(record, *own, "final", "awaits_confirmation") | {
        "reason": record.decision.reason if record.decision and record.override else None,
        "decisions": list(map(asdict, whole.decisions)),
        "actions": [some(one, "problem", "action", "owner", "deadline", "status") for one in whole.actions],
        "outcomes": [some(one, "day", "kind", "note", "author") for one in whole.outcomes],
    }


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
