"""What this server is: one user's own, an office's with accounts, or a public demo that keeps nothing."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipelines.errors import UserError
from pipelines.office.access import OWNER, Account, Office
from pipelines.office.desk import Desk
from pipelines.office.store.rows import id_of
from pipelines.office.store.workspace import FileWorkspace, MemoryWorkspace

if TYPE_CHECKING:
    from pipelines.office.accounts import SignIns
    from pipelines.tables import Limits

DEMO_MEGABYTES = 2
DEMO_ROWS = 5000
DEMO_TRAINING_SECONDS = 150
_DEMO_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Desks:
    """A user's own desk, and one for trying the samples, whose office is in memory."""

    own: Desk
    practice: Desk


@dataclass
class Deployment:
    """A demo has no ``workspace``. Otherwise the ``key`` lets its one user in, or ``sign_ins`` let accounts in."""

    workspace: FileWorkspace | None = None
    key: str = field(default_factory=secrets.token_urlsafe)
    sign_ins: SignIns | None = None
    _desks: dict[Account, Desks] = field(default_factory=dict)

    @property
    def cookie(self) -> str:
        """The cookie's name. Browsers share cookies among ports, so each workspace has its own."""
        return f"mingjian-{id_of(self.key)[:8]}"

    def is_key(self, given: str) -> bool:
        """Whether a text is the key of a server that has no accounts."""
        return not self.sign_ins and secrets.compare_digest(given.encode(), self.key.encode())

    def account(self, cookies: Mapping[str, str], *, is_active: bool = False) -> Account | None:
        """Whom a browser's cookies stand for, if anyone."""
        given = cookies.get(self.cookie, "")
        if self.sign_ins:
            return self.sign_ins.account(given, is_active=is_active)
        return OWNER if self.workspace is None or self.is_key(given) else None

    def desks(self, account: Account) -> Desks:
        """The same for all of an account's tabs. A demo's visitors each get new ones."""
        if self.workspace is None:
            return Desks(*(Desk(Office(MemoryWorkspace()), training_seconds=DEMO_TRAINING_SECONDS) for _ in range(2)))
        if account not in self._desks:
            own, practice = Desk(Office(self.workspace, account)), Desk(Office(MemoryWorkspace()))
            self._desks.setdefault(account, Desks(own, practice))
        return self._desks[account]


current = Deployment()
_turns = threading.BoundedSemaphore(2)
_holding = threading.local()


def is_demo() -> bool:
    """Whether strangers share this server."""
    return current.workspace is None


def limits() -> Limits:
    """The largest table that may be read."""
    from pipelines.tables import Limits

    return Limits(DEMO_MEGABYTES, 16, DEMO_ROWS, columns=60, characters=50_000) if is_demo() else Limits()


@contextmanager
def turn() -> Iterator[None]:
    """In a demo only two pieces of heavy work run at a time, so that pages still answer for everyone."""
    if not is_demo() or getattr(_holding, "turn", False):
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
