"""A person's decision on a computed level or grade: as it is typed, and as it is kept."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from pipelines.errors import UserError


@dataclass(frozen=True, slots=True)
class Decision:
    """``override`` replaces the result that was ``computed`` at the time. With none, that result was accepted.

    ``direction`` is 1 for a higher level or a better grade, -1 for the reverse, and otherwise 0.
    """

    computed: str | None
    override: str | None
    reason: str = ""
    direction: int = 0
    author: str = ""
    made_at: str = ""

    def __post_init__(self) -> None:
        if self.override is not None and not self.reason.strip():
            raise UserError("Give a reason for the override.")

    def awaits_confirmation(self, computed: str | None) -> bool:
        """Whether it overrode another result than the one that is computed now. It stands meanwhile."""
        return _awaits(self.override, self.computed, computed)


class DraftDecision(BaseModel):
    """A decision while it is being typed. Nothing but the user's own choice changes it."""

    override: str | None = None
    reason: str = ""
    computed: str | None = None

    @classmethod
    def of(cls, decision: Decision | None) -> "DraftDecision":
        """A draft that starts from a kept decision."""
        if decision is None:
            return cls()
        return cls(override=decision.override, reason=decision.reason, computed=decision.computed)

    def choose(self, final: str | None, computed: str | None) -> None:
        """Give a final result. The reason stays, in case the user comes back to the override."""
        self.override, self.computed = None if final == computed else final, computed

    def confirm(self, computed: str | None) -> None:
        """Keep the override although the computed result has changed."""
        self.computed = computed

    def awaits_confirmation(self, computed: str | None) -> bool:
        """Whether the computed result has changed since the override was chosen."""
        return _awaits(self.override, self.computed, computed)

    def decision(self, computed: str | None, order: Sequence[str] = (), author: str = "") -> Decision:
        """The decision, if it is complete. ``order`` lists the possible results from the lowest or worst."""
        if self.awaits_confirmation(computed):
            raise UserError("The computed result has changed since the override. Confirm the override, or drop it.")
        if self.override in (None, computed):
            return Decision(computed, None, author=author)
        places = [order.index(result) for result in (computed, self.override) if result in order]
        direction = (1 if places[1] > places[0] else -1) if len(places) == 2 else 0
        return Decision(computed, self.override, self.reason.strip(), direction, author)


def _awaits(override: str | None, computed_then: str | None, computed_now: str | None) -> bool:
    return override is not None and computed_now not in (computed_then, override)
