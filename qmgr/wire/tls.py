"""TLS from PEM files, for both ends of every kind of channel. Importing this loads OpenSSL."""

import re
import ssl
from pathlib import Path
from typing import Any, NamedTuple

from qmgr.mqi import ciphers
from qmgr.wire.transport import Protection

_VERSIONS = {ciphers.TLS_1_2: ssl.TLSVersion.TLSv1_2, ciphers.TLS_1_3: ssl.TLSVersion.TLSv1_3}
_FIELDS = {
    "commonName": "CN",
    "countryName": "C",
    "dnQualifier": "DNQ",
    "domainComponent": "DC",
    "emailAddress": "MAIL",
    "localityName": "L",
    "organizationName": "O",
    "organizationalUnitName": "OU",
    "postalCode": "PC",
    "serialNumber": "SUBJECTSERIALNUMBER",
    "stateOrProvinceName": "ST",
    "streetAddress": "STREET",
    "title": "T",
    "userId": "UID",
}


class Keys(NamedTuple):
    """Our certificate with its chain, its private key, and the certificates that we trust."""

    certificate: Path
    key: Path
    trusted: Path

    @classmethod
    def at(cls, repository: Path) -> "Keys":
        """A folder is laid out as a Kubernetes secret is. Or else it is the stem of two files."""
        if repository.is_dir():
            return cls(repository / "tls.crt", repository / "tls.key", repository / "ca.crt")
        stem = re.sub(r"\.(kdb|p12|pem)\Z", "", str(repository))
        return cls(Path(f"{stem}.pem"), Path(f"{stem}.pem"), Path(f"{stem}.ca.pem"))


def new_context(*, server: bool, cipher: str = ciphers.ANY_CIPHER) -> ssl.SSLContext:
    """It has no certificate yet, and trusts none. Raises `ValueError` for an unknown cipher."""
    spec = ciphers.cipher_spec(cipher)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = _VERSIONS[spec.versions[0]]
    context.maximum_version = _VERSIONS[spec.versions[-1]]
    context.set_ciphers(spec.suite or ciphers.OPENSSL_SUITES)
    context.options |= ssl.OP_NO_RENEGOTIATION
    return context


def load_identity(context: ssl.SSLContext, certificate: Path, key: Path, password: str) -> None:
    """Raises an `OSError` that names the file."""
    for path in (certificate, key):
        path.open("rb").close()
    try:
        # Given no password at all, OpenSSL would ask for one on the terminal.
        context.load_cert_chain(certificate, key, lambda: password)
    except (ssl.SSLError, ValueError) as error:
        where = certificate if key == certificate else f"{certificate} and {key}"
        raise OSError(
            f"{where} must hold a PEM certificate and its private key, for which the password"
            f" must be right ({explain(error)})"
        ) from None


def load_trusted(context: ssl.SSLContext, path: Path) -> None:
    """Raises an `OSError` that names the file."""
    path.open("rb").close()
    try:
        context.load_verify_locations(path)
    except ssl.SSLError as error:
        raise OSError(f"{path} must hold PEM certificates ({explain(error)})") from None


def protection_of(connection: ssl.SSLObject | ssl.SSLSocket) -> Protection:
    """The names are blank unless the peer showed a certificate and it was verified."""
    peer: dict[str, Any] = connection.getpeercert() or {}
    suite, _, _ = connection.cipher() or ("", "", 0)
    serial = ":".join(re.findall("..", peer.get("serialNumber", "")))
    subject = ",".join((f"SERIALNUMBER={serial}", *_name(peer["subject"]))) if peer else ""
    return Protection(
        connection.version() or "", suite, subject, ",".join(_name(peer.get("issuer", ())))
    )


def _name(parts: tuple[tuple[tuple[str, str], ...], ...]) -> list[str]:
    pairs = (pair for part in reversed(parts) for pair in part)
    return [
        f"{_FIELDS.get(field, field.upper())}=" + re.sub(r'[\\,;"]|^\s|\s\Z', r"\\\g<0>", value)
        for field, value in pairs
    ]


def explain(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate was not accepted: {error.verify_message}"
    reason = getattr(error, "reason", None)
    return (
        reason.replace("_", " ").lower() if isinstance(reason, str) else str(error) or "no answer"
    )
