"""Who is asking, and what they may see and do. Every operation on the workspace goes through an `Office`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from apsw import Connection

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office.store.rows import new_id, now
from pipelines.office.store.workspace import Workspace

Role = Literal["officer", "supervisor", "administrator", "owner"]
Permission = Literal["casework", "supervise", "administer"]
Event = Literal["signed in", "refused", "signed out", "viewed", "changed", "exported", "deleted", "restored"]

ROLES: dict[Role, Message] = {
    "officer": Message("Officer"),
    "supervisor": Message("Supervisor"),
    "administrator": Message("Administrator"),
}
_PERMISSIONS: dict[Role, tuple[Permission, ...]] = {
    "officer": ("casework",),
    "supervisor": ("casework", "supervise"),
    "administrator": ("administer",),
    "owner": ("casework", "supervise", "administer"),
}
_REFUSALS: dict[Permission, Message] = {
    "casework": Message("Only an officer or a supervisor can work with records."),
    "supervise": Message("Only a supervisor can do this."),
    "administer": Message("Only an administrator can do this."),
}
_SAME_VIEW_SECONDS = 300


class NotAllowed(UserError):
    """The account's role or unit does not reach this far."""


@dataclass(frozen=True)
class Account:
    """``unit`` is a path, and ``""`` the whole office."""

    name: str
    role: Role
    unit: str = ""
    disabled: bool = False


# Whoever can open the workspace's folder: its one user, or the server's keeper at the command line.
OWNER = Account("", "owner")


@dataclass(frozen=True, eq=False)
class Office:
    """A workspace as one account may use it."""

    workspace: Workspace
    account: Account = OWNER
    _viewed: dict[tuple[str, str], float] = field(default_factory=dict, repr=False)

    def may(self, permission: Permission) -> bool:
        """Whether the account's role allows something."""
        return not self.account.disabled and permission in _PERMISSIONS[self.account.role]

    def require(self, permission: Permission) -> None:
        """Refuse what the account's role does not allow."""
        if not self.may(permission):
            raise NotAllowed("{reason}", reason=_REFUSALS[permission])

    def sees(self, unit: str) -> bool:
        """An officer sees their own unit, and a supervisor also the units below it."""
        own = self.account.unit
        is_below = not own or unit.startswith(own + "/")
        return self.may("casework") and (unit == own or (is_below and self.may("supervise")))

    @property
    def is_heir(self) -> bool:
        """Files and work that were kept before there were accounts go to the supervisors of the whole office."""
        return self.may("supervise") and not self.account.unit

    def require_unit(self, unit: str) -> None:
        """Refuse a unit that the account does not see."""
        if not self.sees(unit):
            raise NotAllowed("This belongs to another unit, which your account does not cover.")

    def scope(self, column: str = "unit") -> str:
        """`sees` as a condition, for every query that reads or changes what belongs to a unit."""
        if self.may("supervise"):
            return within(self.account.unit, column)
        return f"{column} = {_literal(self.account.unit)}" if self.may("casework") else "0"

    def reading(self, permission: Permission = "casework") -> AbstractContextManager[Connection]:
        """A steady view of the workspace."""
        self.require(permission)
        return self.workspace.transaction()

    @contextmanager
    def writing(self, permission: Permission = "casework") -> Iterator[Connection]:
        """A change that is kept whole or not at all."""
        self.require(permission)
        with self.workspace.transaction(writing=True) as database:
            yield database
            database.execute("UPDATE revision SET number = number + 1")

    @property
    def revision(self) -> int:
        """A number that rises with every change."""
        with self.workspace.transaction() as database:
            return database.execute("SELECT number FROM revision").get

    def author(self, typed: str) -> str:
        """Where there are accounts, the author of anything is the account, whatever was typed."""
        return self.account.name or typed.strip()

    def log(self, event: Event, kind: str, target: str = "", count: int = 1) -> None:
        """Add to the audit log. ``kind`` is a key of `audit.KINDS`, and ``target`` an ID, never a name.

        Call it inside the `writing` that it tells of, or after a `reading` has ended.
        """
        if event == "viewed":
            # A page draws itself again at every click, and a lone user has no one to answer to.
            if not self.account.name or monotonic() < self._viewed.get((kind, target), 0):
                return
            self._viewed[kind, target] = monotonic() + _SAME_VIEW_SECONDS
        entry = (new_id(), now(), self.account.name, self.account.unit, event, kind, target, count)
        with self.workspace.transaction(writing=True) as database:
            database.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entry)


def within(unit: str, column: str = "unit") -> str:
    """The condition that a column holds this unit or one below it."""
    if not unit:
        return "1"
    below = f"{column} >= {_literal(unit + '/')} AND {column} < {_literal(unit + '0')}"  # "0" follows "/"
    return f"({column} = {_literal(unit)} OR ({below}))"


def _literal(text: str) -> str:
    """In hexadecimal, no text can be taken for SQL."""
    return f"CAST(x'{text.encode().hex()}' AS TEXT)"
