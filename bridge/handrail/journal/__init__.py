"""What happened, kept on the person's computer."""

from handrail.journal.faults import JournalFault, NoJournal
from handrail.journal.journal import Journal

__all__ = ["Journal", "JournalFault", "NoJournal"]
