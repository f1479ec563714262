"""A file of cases in, the same rows with charges out, a part at a time."""

import io
import json
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import IO, NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

from pipelines.charges.cases import facts_of
from pipelines.charges.files import CaseFile, Fields, Part
from pipelines.charges.law.catalogue import article
from pipelines.charges.law.names import applied_name, full_name, listed
from pipelines.charges.model import ChargeModel
from pipelines.charges.opinion import Opinion, percent
from pipelines.charges.people import People, who_did_what
from pipelines.i18n import _
from pipelines.progress import Step, Watcher, unwatched
from pipelines.tables.write import Format, with_columns, write

_THREADS = min(os.cpu_count() or 1, 4)
_OPENING = 70


class Prediction(NamedTuple):
    """One row's opinion, and who goes with which charge."""

    opinion: Opinion
    people: People


Predicted = tuple[Part, list[Prediction]]


@dataclass
class ChargeCounts:
    """What was found in a file."""

    rows: int = 0
    abstained: int = 0
    charges: Counter[str] = field(default_factory=Counter)

    def add(self, predictions: list[Prediction]) -> None:
        """Count one more part."""
        self.rows += len(predictions)
        self.abstained += sum(not opinion.charges for opinion, _people in predictions)
        self.charges.update(found.charge for opinion, _people in predictions for found in opinion.charges)

    @property
    def headline(self) -> str:
        """The counts in a sentence."""
        return _(
            "Charges were named for {named:,} of {rows:,} cases.", named=self.rows - self.abstained, rows=self.rows
        )


def predict_file(model: ChargeModel, file: CaseFile, facts: str, watch: Watcher = unwatched) -> Iterator[Predicted]:
    """Each part with its predictions, in order. Later parts are worked on while the caller writes this one."""

    def work(part: Part) -> Predicted:
        texts = facts_of(part, facts)
        opinions = model.opinions(texts)
        return part, list(map(Prediction, opinions, who_did_what(model, texts, opinions)))

    def finish() -> Predicted:
        predicted = pending.popleft().result()
        watch(Step(predicted[0].done))
        return predicted

    pending: deque[Future[Predicted]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool, threadpool_limits(1, "blas"):
        for part in file.parts():
            pending.append(pool.submit(work, part))
            if len(pending) > _THREADS:
                yield finish()
        while pending:
            yield finish()


def export(file: CaseFile, facts: str, predicted: Iterable[Predicted], output: IO[bytes], form: Format) -> ChargeCounts:
    """Write the user's own columns and then ours."""
    counts = ChargeCounts()

    def counted() -> Iterator[Predicted]:
        for part, predictions in predicted:
            counts.add(predictions)
            yield part, predictions

    if form == "jsonl":
        encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
        for part, predictions in counted():
            merged = map(_merge, part.records, map(as_record, predictions))
            output.write(("\n".join(map(encode, merged)) + "\n").encode())
    else:
        columns = file.all_columns()
        frames = (with_columns(p.frame(columns), as_frame(p.column(facts), found)) for p, found in counted())
        write(frames, output, form)
    return counts


class FileResults:
    """A file's predictions, kept to be paged through and exported. Of each text only its opening is kept."""

    def __init__(self, model: ChargeModel, file: CaseFile, facts: str, watch: Watcher = unwatched) -> None:
        self.file, self.facts, self.counts, self.longest = file, facts, ChargeCounts(), 0
        self._parts: list[list[Prediction]] = []
        self._shown: list[tuple[int, str, str, Opinion]] = []
        for part, predictions in predict_file(model, file, facts, watch):
            texts = part.column(facts)
            self.counts.add(predictions)
            self.longest = max(self.longest, *map(len, texts))
            self._parts.append(predictions)
            for row, text, (opinion, _people) in zip(part.rows, texts, predictions, strict=True):
                opening = text[:_OPENING] + "…" * (len(text) > _OPENING)
                self._shown.append((row, opening, _as_applied(text, opinion), opinion))

    def preview(self, rows: slice) -> pd.DataFrame:
        """Some rows, in few enough columns for a screen."""
        shown = [
            (row, opening, names or str(opinion.reason), _likelihoods(opinion), " ".join(map(str, opinion.cautions)))
            for row, opening, names, opinion in self._shown[rows]
        ]
        return pd.DataFrame(shown, columns=[_("Row"), _("Facts"), _("Likely charges"), _("Likelihood"), _("Cautions")])

    def to_bytes(self, form: Format) -> bytes:
        """The export, without running the model again."""
        output = io.BytesIO()
        export(self.file, self.facts, zip(self.file.parts(), self._parts, strict=True), output, form)
        return output.getvalue()


def _merge(own: Fields, added: Fields) -> Fields:
    """Programs rely on our keys, so it is the user's that are renamed."""
    if own.keys().isdisjoint(added):
        return own | added
    return {f"input_{key}" if key in added else key: value for key, value in own.items()} | added


def as_record(prediction: Prediction) -> Fields:
    """For programs: fixed keys, and official names without the final 罪."""
    opinion, people = prediction
    return {
        "charges": opinion.names,
        "candidates": [{"charge": c, "probability": round(p, 4)} for c, p in opinion.charges + opinion.runners_up],
        "abstained": opinion.reason and str(opinion.reason),
        "cautions": list(map(str, opinion.cautions)),
        "people": people,
    }


def _as_applied(text: str, opinion: Opinion) -> str:
    return "; ".join(applied_name(found.charge, text) for found in opinion.charges)


def _likelihoods(opinion: Opinion) -> str:
    return "; ".join(percent(found.probability) for found in opinion.charges)


def as_frame(texts: list[str], predictions: list[Prediction]) -> pd.DataFrame:
    """For people: columns in their language. Several charges in a cell are in the same order throughout."""
    cited = cache(article)
    rows = [
        (
            listed(opinion.names),
            _likelihoods(opinion),
            "; ".join(cited(found.charge) or "-" for found in opinion.charges),
            "; ".join(f"{full_name(name)} {percent(chance)}" for name, chance in opinion.runners_up),
            str(opinion.reason or ""),
            _as_applied(text, opinion),
            " | ".join(f"{name}: {listed(charges)}" for name, charges in people.items()),
            " ".join(map(str, opinion.cautions)),
        )
        for text, (opinion, people) in zip(texts, predictions, strict=True)
    ]
    header = [_("Likely charges"), _("Likelihood"), _("Criminal Law"), _("Runners-up"), _("Why none was named")]
    return pd.DataFrame(rows, columns=[*header, _("As it applies"), _("Who"), _("Cautions")], dtype="str")
