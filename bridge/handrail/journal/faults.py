"""Tells faults of the machine, which get a sentence, from bugs, which keep their traceback."""

import errno
import sqlite3
from pathlib import Path

from handrail.faults import Fault


class JournalFault(Fault):
    """The journal cannot be read or written."""


class NoJournal(JournalFault):
    """Nothing has been recorded yet, and the caller asked not to create a journal."""


class DamagedJournal(JournalFault):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"The journal {file} is damaged, or is not a Handrail journal. It has been left as it is. "
            "Restore it from a backup, or move it away to start a new one."
        )


def explain(error: BaseException | None, file: Path) -> JournalFault | None:
    """The fault behind an error from SQLite or the system, or None if it is a bug."""
    full = f"The disk is full, so the journal {file} cannot be written. Free some space and try again."
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return JournalFault(full)
        return JournalFault(f"Handrail cannot use {error.filename or file}: {error.strerror}.")
    if isinstance(error, sqlite3.OperationalError) and str(error).startswith("Could not decode to UTF-8"):
        return DamagedJournal(file)
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:  # the low byte is the primary code
        case sqlite3.SQLITE_FULL:
            return JournalFault(full)
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED | sqlite3.SQLITE_PROTOCOL:
            return JournalFault(f"The journal {file} is locked by another program. Close that program and try again.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return DamagedJournal(file)
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM | sqlite3.SQLITE_CANTOPEN:
            return JournalFault(f"The journal {file} cannot be opened for writing. Check its owner and permissions.")
        case sqlite3.SQLITE_IOERR:
            return JournalFault(f"The disk failed while Handrail used the journal {file}. It may be full or unplugged.")
    return None
