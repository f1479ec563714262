"""Slow work on a thread of its own, which can be watched and cancelled. Every job trains this way."""

import contextvars
import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.progress import Losses, Step, Watcher

T = TypeVar("T")
_log = logging.getLogger(__name__)


class _Cancelled(Exception):
    pass


class Task(Generic[T]):
    """Runs ``work`` at once, in the caller's language. It ends with a ``result``, a ``problem``, or cancelled.

    It waits for its ``turn``, and then gives up after so many ``seconds``.
    """

    def __init__(
        self,
        work: Callable[[Watcher], T],
        *,
        turn: "threading.Semaphore | None" = None,
        seconds: float = math.inf,
    ) -> None:
        self.done = 0.0
        self.losses: list[Losses] = []
        self.result: T | None = None
        self.problem: Message | None = None
        self.is_waiting, self.is_cancelled = True, False
        self._turn, self._seconds = turn or threading.Semaphore(), seconds
        self._thread = threading.Thread(target=contextvars.copy_context().run, args=(self._run, work), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        """Whether it has yet to end."""
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for its end, and say whether that came."""
        self._thread.join(seconds)
        return not self.is_running

    def cancel(self) -> None:
        """Stop at the next step."""
        self.is_cancelled = True

    def _run(self, work: Callable[[Watcher], T]) -> None:
        while not self._turn.acquire(timeout=0.2):
            if self.is_cancelled:
                return
        self.is_waiting, self._deadline = False, time.monotonic() + self._seconds
        try:
            self.result = work(self._watch)
        except _Cancelled:
            pass
        except UserError as error:
            self.problem = error.message
        except Exception as error:  # Its text may quote a cell, so only its kind is shown.
            _log.exception("A task failed")
            self.problem = Message(
                "The work stopped unexpectedly ({kind}). Nothing was lost: try again, or with a smaller file.",
                kind=type(error).__name__,
            )
        finally:
            self._turn.release()

    def _watch(self, step: Step) -> None:
        if self.is_cancelled:
            raise _Cancelled
        if time.monotonic() > self._deadline:
            raise UserError("The work was stopped at its limit of {limit} seconds.", limit=self._seconds)
        self.done = min(max(step.done, 0), 1)
        if step.losses:
            self.losses.append(step.losses)
