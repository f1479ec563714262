"""What an administrator does for the workspace as a whole: its backups and its password."""

from typing import IO

from pipelines.errors import UserError
from pipelines.office.access import Office
from pipelines.office.store.backups import restore_backup, write_backup
from pipelines.office.store.keys import AskPassword, Key, no_password
from pipelines.office.store.workspace import FileWorkspace


def on_disk(office: Office) -> FileWorkspace:
    """The workspace's file, for an administrator."""
    office.require("administer")
    if not isinstance(office.workspace, FileWorkspace):
        raise UserError("Nothing is kept here, so there is nothing to back up or protect.")
    return office.workspace


def back_up(office: Office, file: IO[bytes], *, encrypted: bool, password: str | None = None) -> None:
    """Write a backup. An encrypted one opens with ``password``, or else as the protected workspace does."""
    write_backup(on_disk(office), file, encrypted=encrypted, password=password)
    office.log("exported", "backup")


def restore(office: Office, file: IO[bytes], ask_password: AskPassword = no_password) -> int:
    """Add what a backup of any release has and the workspace lacks, and count it."""
    added = restore_backup(on_disk(office), file, ask_password)
    office.log("restored", "backup", count=added)
    return added


def protect(office: Office, password: str) -> str:
    """Encrypt the workspace, and give its recovery key."""
    key = Key()
    on_disk(office).protect(password, key)
    office.log("changed", "password")
    return key.recovery_key


def change_password(office: Office, current: str, new: str) -> None:
    """Replace the workspace's password. ``current`` may be the recovery key."""
    on_disk(office).change_password(current, new)
    office.log("changed", "password")


def recovery_key(office: Office, password: str) -> str:
    """The recovery key again, for someone who knows the password."""
    key = on_disk(office).confirm_password(password)
    office.log("viewed", "password")
    return key.recovery_key


def lacks_protection(office: Office) -> bool:
    """Whether the workspace holds records or files with no password, and this account could give it one."""
    if office.workspace.key or not office.workspace.folder or not office.may("administer"):
        return False
    with office.reading("administer") as database:
        return bool(database.execute("SELECT EXISTS (SELECT 1 FROM records) OR EXISTS (SELECT 1 FROM files)").get)
