"""A file of cases in, the same rows with charges out, a part at a time."""

import io
import json
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from pipelines.charges.cases import facts_of
from pipelines.charges.files import CaseFile, Part, Record
from pipelines.charges.model import CANDIDATES, REASONS, WORTH_LISTING, ChargeModel, Findings, Outcome
from pipelines.charges.names import article, full_name, percent
from pipelines.i18n import _
from pipelines.progress import Step, Watcher, unwatched
from pipelines.tables.write import Format, with_columns, write

Judged = tuple[Part, Findings]

_THREADS = min((os.cpu_count() or 1) + 1, 4)
_OPENING = 70


@dataclass
class Tally:
    """What was found in a file."""

    rows: int = 0
    abstained: int = 0
    charges: Counter[str] = field(default_factory=Counter)

    def add(self, findings: Findings) -> None:
        """Count one more part."""
        self.rows += len(findings.named)
        self.abstained += int((findings.named == 0).sum())
        is_named = np.arange(findings.leaders.shape[1]) < findings.named[:, None]
        self.charges.update(findings.classes[findings.leaders[is_named]].tolist())


def judge(model: ChargeModel, file: CaseFile, facts: str, watch: Watcher = unwatched) -> Iterator[Judged]:
    """Each part with its findings, in order. Later parts are worked on while the caller writes this one."""

    def work(part: Part) -> Judged:
        return part, model.decide(*model.estimate(facts_of(part, facts)))

    def finish() -> Judged:
        judged = pending.popleft().result()
        watch(Step(judged[0].done))
        return judged

    pending: deque[Future[Judged]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool, threadpool_limits(1, "blas"):
        for part in file.parts():
            pending.append(pool.submit(work, part))
            if len(pending) > _THREADS:
                yield finish()
        while pending:
            yield finish()


def export(file: CaseFile, judged: Iterable[Judged], output: IO[bytes], form: Format) -> Tally:
    """Write the user's own columns and then ours."""
    tally = Tally()

    def counted() -> Iterator[Judged]:
        for part, findings in judged:
            tally.add(findings)
            yield part, findings

    if form == "jsonl":
        encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
        for part, findings in counted():
            merged = map(_merge, part.records, as_records(findings))
            output.write(("\n".join(map(encode, merged)) + "\n").encode())
    else:
        columns = file.all_columns()
        write((with_columns(part.frame(columns), as_frame(found)) for part, found in counted()), output, form)
    return tally


class Survey:
    """A file's findings, kept to be paged through and exported. Of each text only its opening is kept."""

    def __init__(self, model: ChargeModel, file: CaseFile, facts: str, watch: Watcher = unwatched) -> None:
        self.file, self.tally, self.longest = file, Tally(), 0
        self._parts: list[Findings] = []
        self._rows: list[int] = []
        self._openings: list[str] = []
        for part, findings in judge(model, file, facts, watch):
            texts = part.column(facts)
            self.tally.add(findings)
            self.longest = max(self.longest, *map(len, texts))
            self._parts.append(findings)
            self._rows += part.rows
            self._openings += [text[:_OPENING] + "…" * (len(text) > _OPENING) for text in texts]
        self._all = Findings.join(self._parts)

    def preview(self, rows: slice) -> pd.DataFrame:
        """Some rows, in few enough columns for a screen."""
        charges, likelihood, _law, _others, reason = (cells for _name, cells in as_frame(self._all[rows]).items())
        shown = {_("Row"): self._rows[rows], _("Facts"): self._openings[rows]}
        return pd.DataFrame(shown | {charges.name: charges + reason, likelihood.name: likelihood})

    def to_bytes(self, form: Format) -> bytes:
        """The export, without running the model again."""
        output = io.BytesIO()
        export(self.file, zip(self.file.parts(), self._parts, strict=True), output, form)
        return output.getvalue()


def _merge(own: Record, added: Record) -> Record:
    """Programs rely on our keys, so it is the user's that are renamed."""
    if own.keys().isdisjoint(added):
        return own | added
    return {f"input_{key}" if key in added else key: value for key, value in own.items()} | added


def _rows(findings: Findings) -> Iterator[tuple[list[str], list[float], int, str | None]]:
    reasons = [str(REASONS[outcome]) if outcome in REASONS else None for outcome in Outcome]
    return zip(
        findings.classes[findings.leaders].tolist(),
        findings.probabilities.astype(float).round(4).tolist(),
        findings.named.tolist(),
        (reasons[outcome] for outcome in findings.outcomes.tolist()),
        strict=True,
    )


def as_records(findings: Findings) -> Iterator[Record]:
    """For programs: fixed keys, and names without the final 罪."""
    for names, chances, named, reason in _rows(findings):
        shown = max(named, CANDIDATES) if chances[0] else 0
        yield {
            "charges": names[:named],
            "candidates": [{"charge": n, "probability": p} for n, p in zip(names[:shown], chances, strict=False)],
            "abstained": reason,
        }


def as_frame(findings: Findings) -> pd.DataFrame:
    """For people: columns in their language. Several charges in a cell are in the same order throughout."""
    full = {name: full_name(name) for name in findings.classes}
    articles = {name: article(name) or "-" for name in findings.classes}
    rows = [
        (
            "; ".join(full[name] for name in names[:named]),
            "; ".join(map(percent, chances[:named])),
            "; ".join(articles[name] for name in names[:named]),
            "; ".join(
                f"{full[name]} {percent(chance)}"
                for name, chance in zip(names[named:CANDIDATES], chances[named:], strict=False)
                if chance >= WORTH_LISTING
            ),
            reason or "",
        )
        for names, chances, named, reason in _rows(findings)
    ]
    header = [
        _("Likely charges"),
        _("Likelihood"),
        _("Criminal Law"),
        _("Runners-up"),
        _("Why none was named"),
    ]
    return pd.DataFrame(rows, columns=header, dtype="str")
