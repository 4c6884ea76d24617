"""Secrets are sealed in one file, whose key is kept elsewhere. With nowhere to keep a key, they stay in memory.

The keyring is asked only at the start, so a slow one delays no request. What another process stores is seen at once.
"""

import hmac
import json
import os
import threading
from collections.abc import Iterable

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from filelock import FileLock
from keyring.backend import KeyringBackend

from handrail.faults import Fault
from handrail.home import Home, write_atomically
from handrail.vault.keys import KEY_BYTES, Keyring, NoKey, key_file, key_from
from handrail_policies.wording import Wording

_NONCE_BYTES = 12
_FORMAT = b"\x01"
_LOCK_SECONDS = 2
_NAMES_IN_0_1 = ("my-details", "credential-key")

_DAMAGED = Wording("{file} is damaged. Restore it, or delete it to start afresh.")
_UNUSABLE = Wording("{file} cannot be used: {cause}.")
_COST = Wording(
    "{cause} Keys are kept in memory instead. After a restart, earlier changes cannot be undone, "
    "saved secrets are gone, and a repeat of an earlier payment is not recognised."
)


class Vault:
    def __init__(self, home: Home, backend: KeyringBackend | None = None) -> None:
        """Raises Fault if HANDRAIL_KEY_FILE names a file that will not do."""
        self._home = home
        self._lock = threading.Lock()
        self._stored: dict[str, str] = {}
        self._unstored: dict[str, str | None] = {}  # None marks one that was forgotten
        self._seen = b""
        self._keyring: Keyring | None = None
        self._no_key: Wording | None = None
        self._file_trouble: Wording | None = None
        key = self._find_key(backend)
        self._cipher = AESGCM(hmac.digest(key, b"seal", "sha256"))
        self._fingerprint_key = hmac.digest(key, b"fingerprint", "sha256")
        # Named after its key, so that a run with another key neither reads nor replaces it.
        self._file = home.folder / f"vault-{self.fingerprint(b'file')[:12]}"
        self.adopt(_NAMES_IN_0_1)

    @property
    def lasting(self) -> bool:
        """Whether keys and secrets outlive this run."""
        return self.trouble is None

    @property
    def trouble(self) -> Wording | None:
        """Why they do not."""
        return self._no_key or self._file_trouble

    @property
    def warning(self) -> Wording | None:
        return None if self.trouble is None else _COST.format(cause=self.trouble)

    def require_lasting(self) -> None:
        """For a caller that must not go on with a secret that would be lost. Raises Fault."""
        if self.trouble:
            mend = " Set HANDRAIL_KEY_FILE to a file in which Handrail may keep its key." if self._no_key else ""
            raise Fault(f"Handrail cannot keep secrets. {self.trouble.en}{mend}")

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

    def get(self, name: str) -> str | None:
        with self._lock:
            self._read()
            return self._unstored.get(name, self._stored.get(name))

    def put(self, name: str, secret: str) -> None:
        """If it cannot be written it is kept for this run, and `lasting` turns false."""
        self._store(name, secret)

    def forget(self, name: str) -> None:
        self._store(name, None)

    def adopt(self, names: Iterable[str]) -> None:
        """Take over secrets that release 0.1 left in the keyring. That may be slow, so call it only at the start."""
        for name in names:
            if self.get(name) is None and self._keyring and (parts := self._keyring.parts(name)):
                self.put(name, "".join(parts))
                if self.lasting:
                    self._keyring.drop(name, len(parts))

    def _find_key(self, backend: KeyringBackend | None) -> bytes:
        if file := key_file():
            return key_from(file, self._home)
        try:
            self._keyring = Keyring(self._home, backend)
        except NoKey as missing:
            self._no_key = missing.cause
            return os.urandom(KEY_BYTES)
        return self._keyring.key

    def _read(self) -> bool:
        """Whether `_stored` is now what the file holds."""
        try:
            sealed = self._file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError as error:
            self._file_trouble = _UNUSABLE.format(file=self._file, cause=error.strerror)
            return False
        if sealed != self._seen or not sealed:
            if (data := self.unseal(sealed)) is None:
                self._file_trouble = _DAMAGED.format(file=self._file)
                return False
            self._stored, self._seen = json.loads(data), sealed
        if not self._unstored:
            self._file_trouble = None
        return True

    def _store(self, name: str, secret: str | None) -> None:
        with self._lock:
            self._unstored[name] = secret
            if self._no_key:
                return
            try:
                self._home.create()
                with FileLock(self._home.folder / "vault.lock", timeout=_LOCK_SECONDS, mode=0o600):
                    if self._read():
                        kept = {
                            key: value for key, value in (self._stored | self._unstored).items() if value is not None
                        }
                        write_atomically(self._file, self.seal(json.dumps(kept).encode()))
                        self._stored, self._unstored, self._file_trouble = kept, {}, None
            except (OSError, Fault) as error:
                self._file_trouble = _UNUSABLE.format(file=self._file, cause=getattr(error, "strerror", 0) or error)
