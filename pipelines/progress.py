"""What training tells whoever is watching. A watcher stops the training by raising an exception."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Losses:
    """The mean loss of a case in one pass over the data."""

    training: float
    validation: float | None = None


@dataclass(frozen=True)
class Step:
    """``done`` runs from 0 to 1. ``losses`` is set when a pass has just ended."""

    done: float
    losses: Losses | None = None


Watcher = Callable[[Step], object]


def unwatched(step: Step) -> None:
    """The watcher that does nothing."""


def part_of(watch: Watcher, start: float, end: float, *, losses: bool = True) -> Watcher:
    """A watcher for one stretch of a longer job."""

    def watch_part(step: Step) -> None:
        done = start + step.done * (end - start)
        watch(replace(step, done=done) if losses else Step(done))

    return watch_part
