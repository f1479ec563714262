"""Turn a workspace into an office's: its first administrator, its address and its certificate."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dashboard.server import certificate
from dashboard.server.config import LOOPBACK, Config, is_loopback
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office import accounts, safekeeping
from pipelines.office.access import Account, Office
from pipelines.office.store.workspace import exclusive_use

_EVERY_ADDRESS = ("0.0.0.0", "::")


def set_up(
    office: Office,
    *,
    administrator: str,
    ask_password: Callable[[], str],
    host: str | None,
    port: int | None,
    names: Sequence[str],
    own_files: tuple[Path, Path] | None,
    tls: bool,
    idle_minutes: float | None,
) -> list[str]:
    """Do it, or change what is given and keep the rest, and say what comes next."""
    folder = safekeeping.on_disk(office).folder
    with exclusive_use(folder):
        old = Config.of(folder)
        host = host or (old.host if old.idle_minutes else _EVERY_ADDRESS[0])
        is_renamed = bool(names) or host != old.host or not old.name
        names = list(names) or ([old.name] if old.name and not is_renamed else _names_of(host))
        if not own_files and old.certificate and old.private_key:
            kept = Path(old.certificate), Path(old.private_key)
            own_files = None if certificate.is_ours(kept[0], folder) and (tls or is_renamed) else kept
        if not own_files and (tls or old.certificate or not is_loopback(host)):
            own_files = certificate.make(folder, list(dict.fromkeys([*names, *_names_of(host), "localhost", LOOPBACK])))
        fingerprint = certificate.fingerprint(*own_files) if own_files else None
        _appoint(office, administrator, ask_password())
        pem = [str(path.resolve()) for path in own_files] if own_files else [None, None]
        config = replace(old, host=host, port=port or old.port or 8501, name=names[0])
        config = replace(config, idle_minutes=idle_minutes or old.idle_minutes or accounts.IDLE_MINUTES)
        config = replace(config, certificate=pem[0], private_key=pem[1])
        config.save(folder)
    said = [
        _(
            "Office mode is set up. Run “mingjian serve”, open {address}, and sign in as {name} to add accounts.",
            address=config.address,
            name=administrator,
        )
    ]
    if fingerprint:
        said.append(_("The certificate is {path}. Its SHA-256 is {code}", path=config.certificate, code=fingerprint))
    return said


def _appoint(office: Office, name: str, password: str) -> None:
    """Naming an administrator again is the way back in after a forgotten password."""
    known = {account.name: account for account in accounts.accounts(office)}
    if name not in known:
        accounts.add(office, name, "administrator", "", password)
    elif known[name].role == "administrator":
        accounts.reset_password(office, name, password)
        accounts.change(office, Account(name, "administrator", known[name].unit))
    else:
        raise UserError("There is already an account named {name}.", name=name)


def _names_of(host: str) -> list[str]:
    """For every address: this computer's on the office's network, which need no name server, and then its name."""
    if host not in _EVERY_ADDRESS:
        return [host]
    name, addresses = socket.gethostname(), []
    with suppress(OSError):
        addresses = [address for address in socket.gethostbyname_ex(name)[2] if not is_loopback(address)]
    return [*addresses, name]
