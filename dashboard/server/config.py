"""How a workspace is served. It is kept beside the workspace, so that bookmarks and open tabs outlive a restart."""

import ipaddress
import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pipelines.errors import UserError
from pipelines.storage.atomic import atomic_write

LOOPBACK = "127.0.0.1"
_FILE_NAME = "server.json"


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach an address."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Config:
    """With ``idle_minutes`` it is in office mode, where accounts take the place of the ``key``.

    ``name`` is what other computers call this one. ``certificate`` and ``private_key`` are paths of PEM files.
    """

    key: str = field(default_factory=secrets.token_urlsafe, repr=False)
    host: str = LOOPBACK
    port: int | None = None
    idle_minutes: float | None = None
    name: str | None = None
    certificate: str | None = None
    private_key: str | None = None

    @classmethod
    def of(cls, folder: Path) -> "Config":
        """The one that a workspace has, or else a new one."""
        path = folder / _FILE_NAME
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else cls()
        except (OSError, ValueError, TypeError) as error:
            raise UserError(
                "{path} cannot be read. Delete it; if the office has accounts, then run “mingjian office” again.",
                path=path,
            ) from error

    def save(self, folder: Path) -> None:
        """Write it for its owner alone."""
        with atomic_write(folder / _FILE_NAME) as file:
            file.write(json.dumps(asdict(self), indent=2).encode())

    @property
    def origin(self) -> str:
        """The server's address without the key."""
        host = self.name or self.host
        return f"{'https' if self.certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def address(self) -> str:
        """The address that lets the user in."""
        return f"{self.origin}/" if self.idle_minutes else f"{self.origin}/?key={self.key}"
