"""The parts of a review: an indicator's finding, a section's subtotal, and advice."""

import math
from dataclasses import dataclass

from pipelines.drills.indicators import Indicator
from pipelines.drills.marking.changes import Change
from pipelines.i18n import _


def points_text(points: float) -> str:
    """Points to two decimals, rounded down, so that a score never looks as if it had reached a pass mark.

    >>> points_text(74.999), points_text(76.1), points_text(100)
    ('74.99', '76.1', '100')
    """
    return f"{math.floor(points * 100 + 1e-6) / 100:g}"


@dataclass(frozen=True)
class Finding:
    """One indicator in one drill. ``reference`` is its standard, or the middle value of the best past drills.

    ``answers`` has what each evaluator wrote, if they disagree.
    """

    indicator: Indicator
    value: str
    reference: str
    meets: bool
    falls_short: bool
    vetoed: bool
    points: float
    full: float
    answers: tuple[tuple[str, str], ...]

    @property
    def note(self) -> str:
        """What stands out about it."""
        return _("veto") if self.vetoed else _("falls short") if self.falls_short else ""


@dataclass(frozen=True)
class Subtotal:
    """A section's points, out of the weight that was observed in it."""

    name: str
    points: float
    full: float

    @property
    def share(self) -> float:
        """The share of its points that it earned."""
        return self.points / self.full

    def __str__(self) -> str:
        return f"{points_text(self.points)} / {points_text(self.full)}"


@dataclass(frozen=True)
class Advice:
    """Changes that together earn ``rank``."""

    changes: list[Change]
    rank: int
