"""Targets in words and in JSON. Each distinct half of a sentence is made once, however many drills share it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.drills.marking.targets import Targets
from pipelines.drills.reading.observations import Observations, Status
from pipelines.i18n import _

_dumps = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Change:
    """One target. Values are as they would be typed into the file; ``current`` may be words such as 未完成."""

    name: str
    current: float | str
    target: float | str
    text: str

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        """The change under the keys of an export."""
        return {"indicator": self.name, "current": self.current, "target": self.target}


def changes(observed: Observations, targets: Targets, *, bounds: bool) -> list[Change]:
    """The targets of a few drills, one by one."""
    coded = map(json.loads, as_json(observed, targets).to_pylist())
    texts = as_words(observed, targets, bounds=bounds).to_pylist()
    return [Change(*one.values(), text) for one, text in zip(coded, texts, strict=True)]  # type: ignore[call-arg]


def as_words(observed: Observations, targets: Targets, *, bounds: bool) -> pa.Array:
    """Each change as a phrase. With ``bounds``, any value beyond the target would do as well."""

    def start(item: int, value: float | str) -> str:
        current = value if isinstance(value, str) else observed.seen_text(item, value)
        indicator = observed.indicators[item]
        if indicator.order:
            return _("“{name}” from “{current}”", name=indicator.name, current=current)
        return _("{name} from {current}", name=indicator.name, current=current)

    def end(item: int, value: float) -> str:
        indicator, said = observed.indicators[item], {"start": "", "target": observed.value_text(item, value)}
        if indicator.order:
            return _("{start} to “{target}”", **said)
        if not bounds or indicator.is_utmost(value):
            return _("{start} up to {target}", **said) if indicator.sign > 0 else _("{start} down to {target}", **said)
        return (
            _("{start} to at least {target}", **said)
            if indicator.sign > 0
            else _("{start} to at most {target}", **said)
        )

    return _joined(observed, targets, start, end)


def as_json(observed: Observations, targets: Targets) -> pa.Array:
    """Each change as a JSON object."""

    def plain(item: int, value: float | str) -> str:
        is_answer = observed.indicators[item].order and not isinstance(value, str)
        return _dumps(observed.value_text(item, float(value)) if is_answer else value)

    def start(item: int, value: float | str) -> str:
        return f'{{"indicator": {_dumps(observed.indicators[item].name)}, "current": {plain(item, value)}'

    return _joined(observed, targets, start, lambda item, value: f', "target": {plain(item, value)}}}')


def _joined(
    observed: Observations, targets: Targets, start: Callable[[int, float | str], str], end: Callable[[int, float], str]
) -> pa.Array:
    starts: list[str] = []
    ends: list[str] = []
    start_of, end_of = np.zeros((2, len(targets.items)), int)
    for item, own in _by_item(targets.items):
        drills = targets.drills[own]
        is_value, cells = observed.status[item, drills] == Status.VALUE, observed.cells[item]
        codes, values = pd.factorize(observed.values[item, drills[is_value]])
        start_of[own[is_value]] = len(starts) + codes
        starts += [start(item, value) for value in values.tolist()]
        codes, typed = pd.factorize(cells.codes[drills[~is_value]])
        start_of[own[~is_value]] = len(starts) + codes
        starts += [start(item, text) for text in cells.tidied.take(typed).to_pylist()]
        codes, values = pd.factorize(targets.values[own])
        end_of[own] = len(ends) + codes
        ends += [end(item, value) for value in values.tolist()]
    return pc.binary_join_element_wise(
        pa.array(starts, pa.string()).take(start_of), pa.array(ends, pa.string()).take(end_of), ""
    )


def _by_item(items: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(items.astype(np.int16), kind="stable")
    for item, own in enumerate(np.split(order, np.bincount(items).cumsum()[:-1])):
        if len(own):
            yield item, own
