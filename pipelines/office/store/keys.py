"""The key that encrypts a workspace or a backup. Printed, it is the recovery key; a password unlocks a copy of it."""

import base64
import re
import secrets
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from argon2.low_level import Type, hash_secret_raw
from cryptography.hazmat.primitives import hashes, keywrap
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from pipelines.errors import UserError

SHORTEST_PASSWORD = 8
_KEY_BYTES, _SALT_BYTES = 24, 16
# The second choice of RFC 9106. A change here needs a new format.
_PASSES, _KIBIBYTES, _LANES = 3, 64 * 1024, 4

AskPassword = Callable[[], str]


class PasswordNeeded(UserError):
    """A protected file was opened with no password, or a wrong one."""


def no_password() -> str:
    """The way of asking for a password where there is no one to ask."""
    raise PasswordNeeded("This file is protected. Give its password or its recovery key.")


def wrong_password() -> PasswordNeeded:
    """The error for a password or a recovery key that does not open a file."""
    return PasswordNeeded("That is neither the password nor the recovery key of this file. Nothing was changed.")


def as_typed(password: str) -> str:
    """A password is the same whether or not the keyboard was set to full width."""
    return unicodedata.normalize("NFKC", password)


def check_new_password(password: str) -> None:
    """Refuse a password that is too short to protect anything."""
    if len(password.strip()) < SHORTEST_PASSWORD:
        raise UserError("A password needs at least {count} characters.", count=SHORTEST_PASSWORD)


@dataclass(frozen=True)
class Key:
    """A random secret."""

    secret: bytes = field(default_factory=lambda: secrets.token_bytes(_KEY_BYTES), repr=False)

    @property
    def for_sqlite(self) -> str:
        """The key as SQLite's cipher takes it."""
        return "raw:" + HKDF(hashes.SHA256(), 32, None, b"mingjian workspace").derive(self.secret).hex()

    @property
    def recovery_key(self) -> str:
        """The key in letters and digits, to print."""
        return "-".join(re.findall(".{1,5}", base64.b32encode(self.secret).decode().rstrip("=")))

    def locked(self, password: str) -> bytes:
        """A copy that only this password unlocks."""
        check_new_password(password)
        salt = secrets.token_bytes(_SALT_BYTES)
        return salt + keywrap.aes_key_wrap(_stretched(password, salt), self.secret)

    @classmethod
    def unlock(cls, locked: bytes, password: str) -> "Key":
        """The key, from its locked copy and the password, or from the recovery key alone.

        >>> key = Key()
        >>> Key.unlock(key.locked("correct horse"), "correct horse") == Key.unlock(b"", key.recovery_key.lower()) == key
        True
        """
        try:
            salt, wrapped = locked[:_SALT_BYTES].ljust(_SALT_BYTES), locked[_SALT_BYTES:]
            return cls(keywrap.aes_key_unwrap(_stretched(password, salt), wrapped))
        except (keywrap.InvalidUnwrap, ValueError):
            letters = re.sub(r"[\s-]", "", as_typed(password))
        if not re.fullmatch(r"[A-Za-z0-7]{39}", letters):
            raise wrong_password()
        return cls(base64.b32decode(letters + "=", casefold=True, map01="I"))


def _stretched(password: str, salt: bytes) -> bytes:
    return hash_secret_raw(as_typed(password).encode(), salt, _PASSES, _KIBIBYTES, _LANES, 32, Type.ID)
