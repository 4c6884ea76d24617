"""The page's TLS: with the person's certificate, or with one that Handrail signs itself."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from handrail.faults import Fault
from handrail.home import write_atomically
from handrail.phone.settings import as_ip

LIFE = timedelta(days=820)  # iOS refuses one that lasts more than 825
LEAST_LEFT = timedelta(days=30)


def persons_own(certificate: str, key: str) -> ssl.SSLContext:
    """Raises Fault."""
    for path in filter(None, (certificate, key)):
        if not Path(path).is_file():
            raise Fault(f"There is no file {path}.")
    try:
        return _context(Path(certificate), key or None, "")
    except ssl.SSLError as error:
        raise Fault(
            f"{certificate} and {key or 'the key in it'} are not a certificate and its key, "
            "in PEM and without a passphrase."
        ) from error
    except OSError as error:
        raise Fault(f"{certificate} or its key cannot be read: {error.strerror}.") from error


def self_signed(file: Path, host: str, passphrase: str) -> tuple[ssl.SSLContext, str]:
    """With its SHA-256 fingerprint. It is kept while it will do, since a phone warns of each new one."""
    name: x509.GeneralName = x509.IPAddress(ip) if (ip := as_ip(host)) else x509.DNSName(host)
    with suppress(OSError, ValueError):
        kept = x509.load_pem_x509_certificate(file.read_bytes())
        names = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if name in names and kept.not_valid_after_utc > datetime.now(UTC) + LEAST_LEFT:
            return _context(file, None, passphrase), _fingerprint(kept)
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - timedelta(days=1)
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, host[:64])])
    made = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), now, now + LIFE)
        .add_extension(x509.SubjectAlternativeName([name]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, sealing = serialization.Encoding.PEM, serialization.BestAvailableEncryption(passphrase.encode())
    write_atomically(file, made.public_bytes(pem) + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, sealing))
    return _context(file, None, passphrase), _fingerprint(made)


def _context(certificate: Path, key: str | None, passphrase: str) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key, passphrase)
    return context


def _fingerprint(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex(" ").upper()
