"""``mingjian records``: export, back up, restore and protect the workspace."""

import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipelines.cli import common
from pipelines.cli.common import Out
from pipelines.errors import UserError
from pipelines.i18n import _

if TYPE_CHECKING:
    from pipelines.office.access import Office

app = typer.Typer(help="Export, back up, restore and protect the workspace.", no_args_is_help=True)

Folder = Annotated[Path | None, typer.Option("--workspace", metavar="DIR", help="Where models and records are kept.")]
PASSWORD_VARIABLE = "MINGJIAN_PASSWORD"


def ask_password(prompt: str, *, variable: str = PASSWORD_VARIABLE, is_new: bool = False) -> str:
    """A password from the environment, or else typed unseen."""
    if password := os.environ.get(variable):
        return password
    try:
        again = is_new and _("The same again")
        with warnings.catch_warnings(action="ignore"):  # Where there is no terminal, it is read from the input.
            return typer.prompt(prompt, hide_input=True, confirmation_prompt=again, err=True)
    except typer.Abort as error:
        raise UserError("A password is needed. Type it when asked, or set {variable}.", variable=variable) from error


def open_office(folder: Path | None, *, must_exist: bool = True) -> "Office":
    """The workspace, for whoever can read its folder."""
    from pipelines.office.access import Office
    from pipelines.office.store.workspace import FILE_NAME, FileWorkspace

    if must_exist and folder and not (folder / FILE_NAME).is_file():
        raise UserError("There is no workspace in {path}. Check the folder's name.", path=folder)
    return Office(FileWorkspace(folder, lambda: ask_password(_("The workspace's password, or its recovery key"))))


@app.command()
def export(output: Out, folder: Folder = None) -> None:
    """Write every record with its decisions and actions."""
    from pipelines.office.search import Query, totals
    from pipelines.reports import records
    from pipelines.storage.jobs import JOBS
    from pipelines.tables.write import format_of, save

    form, office = format_of(output), open_office(folder)
    save(records.export(office, Query(), form), output)
    count = sum(totals(office, job).records for job in JOBS)
    common.say(_("Wrote {rows:,} rows to {path}.", rows=count, path=output))


@app.command()
def backup(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The backup to write.")],
    folder: Folder = None,
    encrypt: Annotated[
        bool | None, typer.Option(help="By default it is encrypted if the workspace is, with the same password.")
    ] = None,
) -> None:
    """Write the whole workspace to one file."""
    from pipelines.office import safekeeping
    from pipelines.office.store.backups import is_backup
    from pipelines.storage.atomic import atomic_write

    if output.is_file() and output.stat().st_size and not is_backup(output):
        raise UserError("{path} is there already and is not a backup. Choose another name.", path=output)
    office = open_office(folder)
    is_protected = office.workspace.key is not None
    password = ask_password(_("A password for the backup"), is_new=True) if encrypt and not is_protected else None
    encrypted = is_protected if encrypt is None else encrypt
    with atomic_write(output) as file:
        safekeeping.back_up(office, file, encrypted=encrypted, password=password)
    common.notify([] if encrypted else [_("This backup is not encrypted. Add --encrypt to give it a password.")])
    common.say(_("Wrote the backup to {path}.", path=output))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup from any release.")], folder: Folder = None
) -> None:
    """Add what a backup has and the workspace lacks. Nothing is replaced."""
    from pipelines.office import safekeeping
    from pipelines.storage.source import open_source

    def password() -> str:
        own = "MINGJIAN_BACKUP_PASSWORD"
        return ask_password(_("The backup's password"), variable=own if own in os.environ else PASSWORD_VARIABLE)

    with open_source(file, most_megabytes=sys.maxsize) as backup_file:
        added = safekeeping.restore(open_office(folder, must_exist=False), backup_file, password)
    common.say(_("Items restored: {count:,}", count=added))


@app.command()
def protect(folder: Folder = None) -> None:
    """Encrypt the workspace with a password and print its recovery key, or change the password."""
    from pipelines.office import safekeeping
    from pipelines.office.store.workspace import exclusive_use

    office = open_office(folder, must_exist=False)
    if key := office.workspace.key:
        new = ask_password(_("The new password"), variable="MINGJIAN_NEW_PASSWORD", is_new=True)
        safekeeping.change_password(office, key.recovery_key, new)
        common.say(_("The password has been changed. The recovery key is the same as before."))
        return
    with exclusive_use(safekeeping.on_disk(office).folder):
        recovery_key = safekeeping.protect(office, ask_password(_("The new password"), is_new=True))
    common.notify([_("Print this recovery key and lock it away. Without it, a forgotten password loses everything.")])
    common.say(recovery_key)
