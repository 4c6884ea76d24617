"""Notices bulk changes that no single request shows: many like writes from one click, or many in a minute."""

import asyncio
from collections import deque
from collections.abc import Callable

from handrail.supervisor.policy_file import PolicyFile
from handrail.supervisor.proposals import Batch, Case
from handrail_policies.actions import Judgement, Kind, Risk
from handrail_policies.sameness import family
from handrail_policies.sites import host_of, site_of
from handrail_policies.wording import Wording

BATCH_SIZE = 3
GATHER_SECONDS = 0.1  # for the rest of a click's requests to arrive, so that none goes ahead of the question
BATCH_SECONDS = 60

_HEADLINE = Wording("Change several things at once on {host}?")
_ONE_CLICK = Wording(
    "One click sent three or more like changes. Your answer also holds for any more of them that the same click "
    "sends within a minute."
)
_TOO_MANY = Wording("The agent has made more than {count} changes on this site in a minute.")


class Bulk:
    def __init__(self, policy_file: PolicyFile, clock: Callable[[], float]) -> None:
        self._policy_file = policy_file
        self._clock = clock
        self._batches: dict[tuple[str, str, str], Batch] = {}
        self._sent: dict[tuple[str, str], deque[float]] = {}

    async def gather(self, case: Case) -> None:
        """Payments are never gathered: each has its own amount to show."""
        if not case.proposal.click or case.judgement.risk is Risk.LOW or case.judgement.kind is Kind.PAYMENT:
            return
        if case.action.resource_type in ("document", "websocket") or (siblings := family(case.action)) is None:
            return
        self._batches = {key: batch for key, batch in self._batches.items() if self._is_open(batch)}
        batch = self._batches.setdefault((case.task_id, case.proposal.click, siblings), Batch(self._clock()))
        batch.cases.append(case)
        seen = 0
        while seen < len(batch.cases) and batch.question is None:
            seen = len(batch.cases)
            await asyncio.sleep(GATHER_SECONDS)
        if len({member.fingerprint for member in batch.cases}) >= BATCH_SIZE:
            case.batch = batch
            case.headline = _HEADLINE.format(host=host_of(case.action.url))
            case.must_ask(Judgement(Risk.HIGH, Kind.BULK, _ONE_CLICK))

    def check_rate(self, case: Case) -> None:
        per_minute = self._policy_file.policy.medium_per_minute
        if case.judgement.risk is Risk.MEDIUM and len(self._last_minute(case)) >= per_minute:
            case.must_ask(Judgement(Risk.HIGH, Kind.BULK, _TOO_MANY.format(count=per_minute)))

    def note_sent(self, case: Case) -> None:
        if case.judgement.risk is Risk.MEDIUM:
            self._last_minute(case).append(self._clock())

    def _is_open(self, batch: Batch) -> bool:
        if batch.question is None:
            return self._clock() - batch.begun_at < BATCH_SECONDS
        return batch.question.ending is None or self._clock() - batch.question.ended_at < BATCH_SECONDS

    def _last_minute(self, case: Case) -> deque[float]:
        times = self._sent.setdefault((case.task.grant.id, site_of(case.action.url)), deque())
        while times and self._clock() - times[0] > 60:
            times.popleft()
        return times
