"""The person's policy file, read again whenever it is saved. The last good policy stays in force."""

import contextlib
import os
from pathlib import Path

from handrail.journal import Journal, JournalFault
from handrail_policies.policy import READ_BYTES, STARTER_TEXT, Policy, PolicyError, load_policy
from handrail_policies.saved_text import decode_saved

_LAST_GOOD = "last_good_policy"


class PolicyFile:
    def __init__(self, path: Path, journal: Journal) -> None:
        self.path = path
        self.problem: str | None = None
        self.policy: Policy = load_policy("")
        self._journal = journal
        self._seen: tuple[int, int, int] | None = None
        # A mistake that was saved before a restart must not bring back the looser defaults.
        with contextlib.suppress(PolicyError):
            self.policy = load_policy(journal.setting(_LAST_GOOD) or "")
        if not path.exists():
            self.save(STARTER_TEXT)
        self.refresh()

    def text(self) -> str:
        return decode_saved(self._read())

    def save(self, text: str) -> None:
        """Raises PolicyError, and writes nothing, if the text has a mistake."""
        load_policy(text)
        target = self.path.resolve()
        draft = target.with_name(f"{target.name}.new")
        with open(draft, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text)
        draft.replace(target)

    def refresh(self) -> bool:
        """True if the policy or its problem may have changed."""
        before = self.problem
        try:
            status = self.path.stat()
            if (stamp := (status.st_mtime_ns, status.st_size, status.st_ino)) == self._seen:
                return False
            self._seen = stamp
            data = self._read()
            self.policy, self.problem = load_policy(data), None
            with contextlib.suppress(JournalFault):
                self._journal.put_setting(_LAST_GOOD, decode_saved(data))
        except PolicyError as error:
            self.problem = f"{self.path}: {error}"
        except OSError as error:
            self._seen, self.problem = None, f"{self.path} cannot be read: {error.strerror}."
            return self.problem != before
        return True

    def _read(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(READ_BYTES)
