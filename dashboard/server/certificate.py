"""The certificate for TLS: checking the office's own, or making one."""

import datetime as dt
import ipaddress
import ssl
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from pipelines.errors import UserError
from pipelines.storage.atomic import atomic_write

_FILES = ("server.crt", "server.key")
_DAYS = 825  # Apple's browsers accept no more.


def make(folder: Path, names: Sequence[str]) -> tuple[Path, Path]:
    """A self-signed certificate for some names and addresses, and its private key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Mingjian")])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - dt.timedelta(days=1))
        .not_valid_after(now + dt.timedelta(days=_DAYS - 1))
        .add_extension(x509.SubjectAlternativeName(list(map(_general_name, names))), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, paths = serialization.Encoding.PEM, (folder / _FILES[0], folder / _FILES[1])
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    for path, data in zip(paths, (certificate.public_bytes(pem), private), strict=True):
        with atomic_write(path) as file:
            file.write(data)
    return paths


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        with suppress(ValueError):
            return x509.DNSName(name.encode("idna").decode())
    raise UserError("{name} is neither a computer's name nor an address.", name=name)


def is_ours(certificate: Path, folder: Path) -> bool:
    """Whether a certificate is the one that `make` writes."""
    return certificate == (folder / _FILES[0]).resolve()


def fingerprint(certificate: Path, private_key: Path) -> str:
    """The SHA-256 that a browser shows for a certificate, once it is known to go with its key."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, private_key, password="")
        return x509.load_pem_x509_certificate(certificate.read_bytes()).fingerprint(hashes.SHA256()).hex(":").upper()
    except (OSError, ValueError) as error:
        raise UserError(
            "{certificate} and {key} must be a certificate and its private key, as PEM files with no password.",
            certificate=certificate,
            key=private_key,
        ) from error
