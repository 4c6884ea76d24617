"""Runs errands."""

from handrail.faults import Fault
from handrail.journal.records import GrantRecord
from handrail.protocol.intent import ErrandResult, Intent
from handrail.supervisor.tasks import Task


class Errands:
    async def run(self, intent: Intent, grant: GrantRecord, task: Task | None = None) -> ErrandResult:
        raise Fault("No channel is ready to run this intent.")
