"""Training on a thread of its own, which can be watched and cancelled."""

import math
import threading
import time
from collections.abc import Sequence

from pipelines.charges.card import Method
from pipelines.charges.cases import Cases
from pipelines.charges.settings import Settings
from pipelines.charges.training import Trained, train
from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.progress import Losses, Step


class _Cancelled(Exception):
    pass


class TrainingJob(threading.Thread):
    """Trains the methods one after another. Those that finished stay in ``results`` whatever happens next."""

    def __init__(
        self,
        cases: Cases,
        methods: Sequence[Method],
        settings: Settings,
        *,
        seconds: float = math.inf,
        turn: "threading.Semaphore | None" = None,
    ) -> None:
        """The job waits for its ``turn``, and then gives up after so many ``seconds``."""
        super().__init__(daemon=True)
        self.cases, self.methods, self.settings = cases, list(methods), settings
        self.results: dict[Method, Trained] = {}
        self.losses: dict[Method, list[Losses]] = {method: [] for method in methods}
        self.current: Method | None = None
        self.done = 0.0
        self.problem: Message | None = None
        self.cancelled = threading.Event()
        self._seconds, self._turn = seconds, turn or threading.Semaphore()

    def cancel(self) -> None:
        """Stop at the next step."""
        self.cancelled.set()

    def run(self) -> None:
        """The thread's work. Call ``start`` to run it in the background."""
        while not self._turn.acquire(timeout=0.2):
            if self.cancelled.is_set():
                return
        self._deadline = time.monotonic() + self._seconds
        try:
            for method in self.methods:
                self.current = method
                self.results[method] = train(self.cases, method, self.settings, self._watch)
        except _Cancelled:
            pass
        except UserError as error:
            self.problem = error.message
        except Exception as error:  # Its text may quote a case, so only its kind is kept.
            self.problem = Message(
                "Training stopped unexpectedly ({kind}). Try again with fewer cases.",
                kind=type(error).__name__,
            )
        finally:
            self._turn.release()

    def _watch(self, step: Step) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        if time.monotonic() > self._deadline:
            raise UserError("Training was stopped at its limit of {limit} seconds.", limit=self._seconds)
        self.done = (len(self.results) + step.done) / len(self.methods)
        if step.losses and self.current:
            self.losses[self.current].append(step.losses)
