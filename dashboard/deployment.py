"""What this server is: an office's own, with a workspace, or a public demo that keeps nothing."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.errors import UserError
from pipelines.storage.workspace import Workspace

if TYPE_CHECKING:
    from pipelines.tables import Limits

DEMO_MEGABYTES = 2
DEMO_ROWS = 5000
_DEMO_WAIT_SECONDS = 60

_workspace: Workspace | None = None
_demo = False
_turns = threading.BoundedSemaphore(2)
_holding = threading.local()


def configure(*, workspace: Path | None, demo: bool) -> None:
    """Open the workspace, unless this is a demo."""
    global _workspace, _demo
    _workspace, _demo = None if demo else Workspace(workspace), demo


def is_demo() -> bool:
    """Whether strangers share this server."""
    return _demo


def workspace() -> Workspace | None:
    """Where work is kept. A demo has nowhere."""
    return _workspace


def limits() -> Limits:
    """The largest table that may be read."""
    from pipelines.tables import Limits

    return Limits(DEMO_MEGABYTES, 16, DEMO_ROWS, columns=60, characters=50_000) if _demo else Limits()


@contextmanager
def turn() -> Iterator[None]:
    """In a demo only two pieces of heavy work run at a time, so that pages still answer for everyone."""
    if not _demo or getattr(_holding, "turn", False):
        yield
        return
    if not _turns.acquire(timeout=_DEMO_WAIT_SECONDS):
        raise UserError("The demo is busy. Please try again in a minute.")
    _holding.turn = True
    try:
        yield
    finally:
        _holding.turn = False
        _turns.release()
