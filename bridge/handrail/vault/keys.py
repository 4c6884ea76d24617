"""Where the vault's one key is kept: in the file that HANDRAIL_KEY_FILE names, or else in the system's keyring."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import keyring
from filelock import FileLock
from keyring.backend import KeyringBackend
from keyring.backends.chainer import ChainerBackend
from keyring.errors import KeyringLocked, NoKeyringError

from handrail.faults import Fault
from handrail.home import Home, write_atomically
from handrail_policies.wording import Wording

KEY_BYTES = 32
_SERVICE = "Handrail"

_ABSENT = Wording("No system keyring was found.")
_LOCKED = Wording("The system keyring is locked.")
_PLAIN = Wording("The only keyring here would not protect what it stores.")
_BROKEN = Wording("The system keyring does not work.")
_GARBLED = Wording("Handrail's key in the system keyring is damaged. Delete that entry to get a new key.")


class NoKey(Exception):
    def __init__(self, cause: Wording) -> None:
        self.cause = cause


def key_file() -> Path | None:
    named = os.environ.get("HANDRAIL_KEY_FILE", "").strip()
    return Path(named).expanduser().absolute() if named else None


def key_from(file: Path, home: Home) -> bytes:
    """An absent or empty file gets a new key. The person asked for this file, so trouble with it is a Fault."""
    try:
        if not _holds_something(file):
            home.create()
            with FileLock(home.folder / "vault.lock", mode=0o600):
                if not _holds_something(file):
                    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    with suppress(FileNotFoundError):
                        file.chmod(0o600)
                    write_atomically(file, os.urandom(KEY_BYTES).hex().encode() + b"\n")
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            key = _parse(stream.read(1024))
    except OSError as error:
        raise Fault(f"HANDRAIL_KEY_FILE names {file}, which cannot be used: {error.strerror}.") from error
    if key is None:
        raise Fault(
            f"HANDRAIL_KEY_FILE names {file}, which holds no key (64 hexadecimal digits). It has been left as it is. "
            "Restore it, or name a file that does not exist yet."
        )
    return key


class Keyring:
    """Backends raise whatever their platform does (D-Bus, Win32, Keychain), hence the wide `except`s."""

    def __init__(self, home: Home, chosen: KeyringBackend | None) -> None:
        """Reads the key, or makes one. Raises NoKey."""
        self._namespace = hashlib.sha256(os.fsencode(home.folder.resolve())).hexdigest()[:16]
        entry = f"{self._namespace}/key"
        try:
            offered = chosen or keyring.get_keyring()
            candidates = offered.backends if isinstance(offered, ChainerBackend) else [offered]
            backend = next(filter(_protects, candidates), None)
            if backend and backend.get_password(_SERVICE, entry) is None:
                backend.set_password(_SERVICE, entry, os.urandom(KEY_BYTES).hex())
            stored = backend.get_password(_SERVICE, entry) if backend else None  # the null backend keeps nothing
        except KeyringLocked:
            raise NoKey(_LOCKED) from None
        except Exception as error:
            raise NoKey(_ABSENT if isinstance(error, NoKeyringError) else _BROKEN) from error
        if backend is None or stored is None:
            raise NoKey(_PLAIN if candidates and backend is None else _ABSENT)
        if (key := _parse(stored)) is None:
            raise NoKey(_GARBLED)
        self._backend, self.key = backend, key

    def parts(self, name: str) -> list[str]:
        """Release 0.1 kept each secret in the keyring itself, a long one in several entries."""
        parts: list[str] = []
        try:
            while (part := self._backend.get_password(_SERVICE, self._entry(name, len(parts)))) is not None:
                parts.append(part)
        except Exception:
            return []
        return parts

    def drop(self, name: str, parts: int) -> None:
        with suppress(Exception):
            for number in range(parts):
                self._backend.delete_password(_SERVICE, self._entry(name, number))

    def _entry(self, name: str, part: int) -> str:
        return f"{self._namespace}/secret{part or ''}/{name}"


def _holds_something(file: Path) -> bool:
    return file.exists() and not (file.is_file() and file.stat().st_size == 0)


def _parse(text: str) -> bytes | None:
    with suppress(ValueError):
        if len(key := bytes.fromhex(text)) == KEY_BYTES:
            return key
    return None


def _protects(backend: KeyringBackend) -> bool:
    """The backends of keyrings.alt describe themselves as insecure, and some stop to ask for a password."""
    return not any(
        kind.__module__.startswith("keyrings.alt") or "plaintext" in kind.__name__.lower()
        for kind in type(backend).__mro__
    )
