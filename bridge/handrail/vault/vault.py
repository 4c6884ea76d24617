"""Secrets live in the system's keyring, or else in memory. They are never written in clear."""

import hashlib
import hmac
import os
import threading
from contextlib import suppress

import keyring
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from keyring.backend import KeyringBackend
from keyring.backends.chainer import ChainerBackend
from keyring.errors import KeyringLocked, NoKeyringError

from handrail.home import Home
from handrail_policies.wording import Wording

_SERVICE = "Handrail"
_KEY_ENTRY = "key"
_KEY_BYTES = 32
_NONCE_BYTES = 12
_PART_LENGTH = 640  # Windows keeps at most 2,560 bytes of UTF-16 in one entry, and a token can be longer
_FORMAT = b"\x01"

_ABSENT = Wording("No system keyring was found.")
_LOCKED = Wording("The system keyring is locked.")
_PLAIN = Wording("The only keyring here would not protect what it stores.")
_BROKEN = Wording("The system keyring does not work.")
_GARBLED = Wording("Handrail's key in the system keyring is damaged. Delete that entry to get a new key.")
_COST = Wording(
    "{cause} Keys are kept in memory instead. After a restart, earlier changes cannot be undone, "
    "agents must be connected again, and a repeat of an earlier payment is not recognised."
)


class Vault:
    def __init__(self, home: Home, backend: KeyringBackend | None = None) -> None:
        self._namespace = hashlib.sha256(os.fsencode(home.folder.resolve())).hexdigest()[:16]
        self._lock = threading.Lock()
        self._secrets: dict[str, str | None] = {}  # None marks one that was forgotten
        self._backend: KeyringBackend | None = None
        self._trouble: Wording | None = None
        key = self._lasting_key(backend) or os.urandom(_KEY_BYTES)
        self._cipher = AESGCM(hmac.digest(key, b"seal", "sha256"))
        self._fingerprint_key = hmac.digest(key, b"fingerprint", "sha256")

    @property
    def lasting(self) -> bool:
        """Whether keys and secrets outlive this run."""
        return self._trouble is None

    @property
    def warning(self) -> Wording | None:
        return None if self._trouble is None else _COST.format(cause=self._trouble)

    def seal(self, data: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return _FORMAT + nonce + self._cipher.encrypt(nonce, data, _FORMAT)

    def unseal(self, sealed: bytes) -> bytes | None:
        """What was sealed, or None if its key is gone or it has been altered."""
        start = len(_FORMAT) + _NONCE_BYTES
        try:
            return self._cipher.decrypt(sealed[len(_FORMAT) : start], sealed[start:], sealed[: len(_FORMAT)])
        except (InvalidTag, ValueError):
            return None

    def fingerprint(self, data: bytes) -> str:
        """Keyed, so that a card number cannot be found by trying them all."""
        return hmac.digest(self._fingerprint_key, data, "sha256").hex()

    # Backends raise whatever their platform does (D-Bus, Win32, Keychain), hence the wide `except`s below.

    def get(self, name: str) -> str | None:
        with self._lock:
            if name not in self._secrets and self._backend is not None:
                try:
                    if parts := self._parts(self._backend, name):
                        self._secrets[name] = "".join(parts)
                except Exception as error:
                    self._trouble = _cause(error)
            return self._secrets.get(name)

    def put(self, name: str, secret: str) -> None:
        self._store(name, secret)

    def forget(self, name: str) -> None:
        self._store(name, None)

    def _store(self, name: str, secret: str | None) -> None:
        starts = range(0, len(secret or " "), _PART_LENGTH)
        parts = [] if secret is None else [secret[start : start + _PART_LENGTH] for start in starts]
        with self._lock:
            self._secrets[name] = secret
            if self._backend is not None:
                try:
                    for number in reversed(range(len(parts), len(self._parts(self._backend, name)))):
                        self._backend.delete_password(_SERVICE, self._entry(name, number))
                    for number, part in enumerate(parts):
                        self._backend.set_password(_SERVICE, self._entry(name, number), part)
                except Exception as error:
                    self._trouble = _cause(error)

    def _parts(self, backend: KeyringBackend, name: str) -> list[str]:
        parts: list[str] = []
        while not parts or len(parts[-1]) == _PART_LENGTH:
            if (part := backend.get_password(_SERVICE, self._entry(name, len(parts)))) is None:
                break
            parts.append(part)
        return parts

    def _entry(self, name: str, part: int) -> str:
        return f"{self._namespace}/secret{part or ''}/{name}"

    def _lasting_key(self, chosen: KeyringBackend | None) -> bytes | None:
        entry = f"{self._namespace}/{_KEY_ENTRY}"
        try:
            offered = chosen or keyring.get_keyring()
            candidates = offered.backends if isinstance(offered, ChainerBackend) else [offered]
            backend = next(filter(_protects, candidates), None)
            if backend is None:
                self._trouble = _PLAIN if candidates else _ABSENT
                return None
            stored = backend.get_password(_SERVICE, entry)
            if stored is None:
                backend.set_password(_SERVICE, entry, os.urandom(_KEY_BYTES).hex())
                stored = backend.get_password(_SERVICE, entry)  # the null backend takes anything and keeps nothing
        except Exception as error:
            self._trouble = _cause(error)
            return None
        if stored is None:
            self._trouble = _ABSENT
            return None
        with suppress(ValueError):
            if len(key := bytes.fromhex(stored)) == _KEY_BYTES:
                self._backend = backend
                return key
        self._trouble = _GARBLED
        return None


def _protects(backend: KeyringBackend) -> bool:
    """The backends of keyrings.alt describe themselves as insecure, and some stop to ask for a password."""
    return not any(
        kind.__module__.startswith("keyrings.alt") or "plaintext" in kind.__name__.lower()
        for kind in type(backend).__mro__
    )


def _cause(error: Exception) -> Wording:
    if isinstance(error, KeyringLocked):
        return _LOCKED
    return _ABSENT if isinstance(error, NoKeyringError) else _BROKEN
