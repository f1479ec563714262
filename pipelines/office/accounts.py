"""Accounts, for a county and its townships on one server: who has one, and signing in with it."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from pipelines.errors import UserError
from pipelines.office import units
from pipelines.office.access import ROLES, Account, Office, Role
from pipelines.office.store.keys import as_typed, check_new_password
from pipelines.office.store.workspace import Workspace

MOST_ATTEMPTS = 5
LOCK_MINUTES = 15
IDLE_MINUTES = 30
_LONGEST_NAME = 40
_hasher = PasswordHasher()
# Each check of a password takes 64 MB.
_checks = threading.Semaphore(2)


def _hashed(password: str) -> str:
    check_new_password(password)
    return _hasher.hash(as_typed(password))


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())


def _has_password(workspace: Workspace, name: str, password: str) -> bool:
    """An unknown name takes as long to refuse as a wrong password."""
    with workspace.transaction() as database:
        stored = database.execute("SELECT password_hash FROM accounts WHERE name = ? AND NOT disabled", (name,)).get
    try:
        with _checks:
            return _hasher.verify(stored or _decoy_hash(), as_typed(password))
    except (VerificationError, InvalidHashError):
        return False


def _account(workspace: Workspace, name: str) -> Account | None:
    with workspace.transaction() as database:
        row = database.execute("SELECT role, unit, disabled FROM accounts WHERE name = ?", (name,)).get
    return row and Account(name, row[0], row[1], bool(row[2]))


def _existing(office: Office, name: str) -> Account:
    if found := _account(office.workspace, name):
        return found
    raise UserError("There is no account named {name}.", name=name)


def accounts(office: Office) -> list[Account]:
    """Every account, by unit."""
    with office.reading("administer") as database:
        names = database.execute("SELECT name FROM accounts ORDER BY unit, role DESC, name").fetchall()
        return [_existing(office, str(name)) for (name,) in names]


def add(office: Office, name: str, role: Role, unit: str, password: str) -> None:
    """Open an account."""
    office.require("administer")
    name, unit, password_hash = as_typed(name).strip(), units.tidy_path(unit), _hashed(password)
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or role not in ROLES:
        raise UserError("An account needs a role, and a name of at most {count} characters.", count=_LONGEST_NAME)
    with office.writing("administer") as database:
        if _account(office.workspace, name):
            raise UserError("There is already an account named {name}.", name=name)
        units.register(office, [unit])
        database.execute("INSERT INTO accounts VALUES (?, ?, ?, ?, 0)", (name, role, unit, password_hash))
        office.log("changed", "account", name)


def change(office: Office, changed: Account) -> None:
    """Give an account another role or unit, or disable it. None is ever deleted, since records name their authors."""
    changed = replace(changed, unit=units.tidy_path(changed.unit))
    with office.writing("administer") as database:
        if _existing(office, changed.name) == changed:
            return
        if changed.role not in ROLES:
            raise UserError("An account needs a role, and a name of at most {count} characters.", count=_LONGEST_NAME)
        units.register(office, [changed.unit])
        database.execute(
            "UPDATE accounts SET role = ?, unit = ?, disabled = ? WHERE name = ?",
            (changed.role, changed.unit, changed.disabled, changed.name),
        )
        if not database.execute("SELECT count(*) FROM accounts WHERE role = 'administrator' AND NOT disabled").get:
            raise UserError("The office needs at least one administrator. Add another first.")
        office.log("changed", "account", changed.name)


def reset_password(office: Office, name: str, password: str) -> None:
    """Give an account a new password, which signs it out everywhere."""
    office.require("administer")
    _store_password(office, _existing(office, name).name, password)


def change_own_password(office: Office, current: str, password: str) -> None:
    """Change the password of the account that is signed in."""
    if not _has_password(office.workspace, office.account.name, current):
        raise UserError("The current password is wrong.")
    _store_password(office, office.account.name, password)


def _store_password(office: Office, name: str, password: str) -> None:
    password_hash = _hashed(password)
    with office.workspace.transaction(writing=True) as database:
        database.execute("UPDATE accounts SET password_hash = ? WHERE name = ?", (password_hash, name))
        office.log("changed", "password", name)


@dataclass
class _SignIn:
    account: Account
    password_hash: str
    active_at: float


class SignIns:
    """Who is signed in at one server. A sign-in ends when it is idle, or its account or password changes."""

    def __init__(
        self, workspace: Workspace, *, idle_minutes: float = IDLE_MINUTES, clock: Callable[[], float] = time.time
    ) -> None:
        self._workspace, self._idle_seconds, self._clock = workspace, idle_minutes * 60, clock
        self._current: dict[str, _SignIn] = {}
        self._attempts: dict[str, list[float]] = {}
        self._lock = threading.Lock()

    def _password_hash(self, name: str) -> str:
        with self._workspace.transaction() as database:
            return database.execute("SELECT password_hash FROM accounts WHERE name = ?", (name,)).get

    def sign_in(self, name: str, password: str) -> str:
        """A token that stands for the account. After a few wrong passwords a name is locked for a while."""
        name, now = as_typed(name).strip()[: _LONGEST_NAME + 1], self._clock()
        with self._lock:  # Counting comes first, so that guesses sent together gain nothing.
            since = now - LOCK_MINUTES * 60
            self._attempts = {other: times for other, times in self._attempts.items() if times[-1] > since}
            if len(self._attempts.get(name, ())) >= MOST_ATTEMPTS:
                raise UserError("Too many wrong passwords. Try again in {minutes} minutes.", minutes=LOCK_MINUTES)
            self._attempts.setdefault(name, []).append(now)
        account = _account(self._workspace, name)
        if not _has_password(self._workspace, name, password) or account is None:
            # An unknown name may be a password typed into the wrong box, so it is not logged.
            Office(self._workspace, account or Account("?", "officer")).log("refused", "sign-in")
            raise UserError("The name or the password is wrong.")
        token = secrets.token_urlsafe(32)
        with self._lock:
            self._attempts.pop(name, None)
        self._current[token] = _SignIn(account, self._password_hash(name), now)
        Office(self._workspace, account).log("signed in", "sign-in")
        return token

    def account(self, token: str, *, is_active: bool = False) -> Account | None:
        """The account that a token stands for. Only what the user does, ``is_active``, puts off the idle timeout."""
        found = self._current.get(token)
        if found is None:
            return None
        name, now = found.account.name, self._clock()
        is_same = (_account(self._workspace, name), self._password_hash(name)) == (found.account, found.password_hash)
        if not is_same or now - found.active_at > self._idle_seconds:
            self.sign_out(token)
            return None
        found.active_at = now if is_active else found.active_at
        return found.account

    def sign_out(self, token: str) -> None:
        """End a sign-in."""
        if found := self._current.pop(token, None):
            Office(self._workspace, found.account).log("signed out", "sign-in")
