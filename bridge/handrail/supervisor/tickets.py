"""The way to a sent action's outcome."""

import asyncio
from collections.abc import Callable

from handrail_policies.outcomes import Evidence, Finding
from handrail_policies.wording import Wording


class Ticket:
    def __init__(self, task_id: str, action_id: str, keep_link: Callable[[str, str | None], None]) -> None:
        self.task_id = task_id
        self.action_id = action_id
        self.keep_link = keep_link  # takes the address of an order's page, and the order's reference
        self.reads_on = False  # what the page says after the first outcome matters too
        self.once_confirmed: Wording | None = None  # its line in the timeline then
        self.evidence: Evidence | None = None  # its reply, while the page is still being read
        self._finding: asyncio.Future[Finding] = asyncio.get_running_loop().create_future()

    async def outcome(self) -> Finding:
        """The first that was found. One that is processing or uncertain may change later."""
        return await asyncio.shield(self._finding)

    def settle(self, finding: Finding) -> None:
        self._finding.set_result(finding)
