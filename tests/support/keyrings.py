"""Keyrings for tests, none of which touches the person's own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked, PasswordDeleteError

_FILE_VARIABLE = "HANDRAIL_TEST_KEYRING"
_PROJECT = Path(__file__).parents[2]


class MemoryKeyring(KeyringBackend):
    """Hand the same one to a second Vault to stand for a restart."""

    priority = -1  # keyring never picks it by itself

    def __init__(self):
        super().__init__()
        self.entries = {}
        self.locked = False

    def get_password(self, service, username):
        return self._load().get(f"{service}/{username}")

    def set_password(self, service, username, password):
        self._save(self._load() | {f"{service}/{username}": password})

    def delete_password(self, service, username):
        entries = self._load()
        if entries.pop(f"{service}/{username}", None) is None:
            raise PasswordDeleteError(username)
        self._save(entries)

    def _load(self):
        if self.locked:
            raise KeyringLocked
        return self.entries

    def _save(self, entries):
        self.entries = entries


class FileKeyring(MemoryKeyring):
    """Shared between processes. It stands for the system's keyring, so keep its file outside Handrail's home."""

    def __init__(self, file=None):
        super().__init__()
        self._file = file

    @property
    def file(self):
        return Path(self._file or os.environ[_FILE_VARIABLE])

    def _load(self):
        return json.loads(self.file.read_text()) if self.file.exists() else {}

    def _save(self, entries):
        draft = self.file.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(entries))
        draft.replace(self.file)


def file_keyring_env(file):
    """Variables to add to a subprocess's environment, so that its keys survive a restart in `file`."""
    return {
        "PYTHON_KEYRING_BACKEND": "tests.support.keyrings.FileKeyring",
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_PROJECT), os.environ.get("PYTHONPATH")])),
        _FILE_VARIABLE: str(file),
    }


def run_with_gnome_keyring(folder, command):
    """Run a command on a private session bus, with a real, unlocked keyring kept in `folder`. Returns its output."""
    for program in ("dbus-run-session", "dbus-send", "gnome-keyring-daemon"):
        assert shutil.which(program), f"{program} is missing: install dbus and gnome-keyring"
    (folder / "run").mkdir(mode=0o700, parents=True, exist_ok=True)
    environment = {name: os.environ[name] for name in ("PATH", "HANDRAIL_HOME") if name in os.environ}
    environment |= {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder / "run")}
    script = """
        printf practice | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
        daemon=$!
        trap 'kill $daemon; wait $daemon' EXIT
        until dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.NameHasOwner \
            string:org.freedesktop.secrets | grep -q true; do kill -0 $daemon || exit 1; sleep 0.05; done
        "$@"
    """
    session = ["dbus-run-session", "--", "sh", "-c", script, "sh", *command]
    finished = subprocess.run(session, env=environment, capture_output=True, text=True, timeout=120)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout
