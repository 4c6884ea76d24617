"""Notices bulk changes that no single request shows: many things changed by one click, or many in a minute."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial

from handrail.supervisor.judging.verdict import Ask, Name
from handrail.supervisor.pending import Batch, Pending
from handrail.supervisor.policy_file import PolicyFile
from handrail.supervisor.proposals import off_loop
from handrail_policies.actions import Judgement, Kind, Risk
from handrail_policies.causes import carries_any
from handrail_policies.deciding import Handling
from handrail_policies.sameness import family
from handrail_policies.sites import host_of, site_of
from handrail_policies.subjects import address, subject
from handrail_policies.wording import Wording

BATCH_SIZE = 3
DELETIONS = 2  # are a batch already, since each would ask anyway
GATHER_SECONDS = 0.1  # for the rest of a click's requests to arrive, so that none goes ahead of the question

_ONE_CLICK = Wording(
    "One click sent several like changes. Your answer also holds for any more of them that the same click "
    "sends within a minute."
)
_GO_ON = Wording("Let {agent} go on making changes on {host}?")
_TOO_MANY = Wording(
    "The agent has changed {count} things on this site in a minute. Your answer also holds for its further changes "
    "of medium risk there, for a minute."
)


class Bulk:
    def __init__(self, policy_file: PolicyFile, clock: Callable[[], float]) -> None:
        self._policy_file = policy_file
        self._clock = clock
        self._batches: dict[tuple[str, ...], Batch] = {}
        self._changed: dict[tuple[str, str], deque[tuple[float, set[str]]]] = {}

    def is_gathered(self, pending: Pending) -> bool:
        """Payments never are: each has its own amount to show."""
        if not pending.proposal.click or pending.judgement.risk is Risk.LOW or pending.judgement.kind is Kind.PAYMENT:
            return False
        # A socket's talk that says nothing counts no things either.
        is_talk = pending.judged.kind is Kind.OTHER and (pending.facts.recurs or pending.action.method == "SEND")
        return pending.action.resource_type != "document" and not is_talk

    async def gather(self, pending: Pending) -> None:
        if not self.is_gathered(pending):
            return
        if (siblings := await off_loop(pending.action, partial(family, pending.action))) is None:
            return
        batch = self._batch((pending.task_id, pending.proposal.click, siblings))
        if batch.things.isdisjoint(names := _names(pending)):
            batch.count += 1
        batch.things |= names
        batch.members[pending.id] = pending
        batch.is_grave |= pending.judgement.risk is Risk.HIGH
        seen = 0
        while seen < batch.count and batch.question is None and not _saves_typing(pending, batch):
            seen = batch.count
            await asyncio.sleep(GATHER_SECONDS)
        if batch.count >= (DELETIONS if pending.judged.kind is Kind.DELETE else BATCH_SIZE):
            pending.batch = batch
            pending.add(Ask(Judgement(Risk.HIGH, Kind.BULK, _ONE_CLICK)))

    def check_rate(self, pending: Pending) -> None:
        """Counts it too, at once: a burst is checked before any of it is sent."""
        if pending.judgement.risk is not Risk.MEDIUM or pending.batch:
            return
        key, names = (pending.task.grant.id, site_of(pending.action.url)), _names(pending)
        changed = self._changed.setdefault(key, deque())
        while changed and self._clock() - changed[0][0] > 60:
            changed.popleft()
        if known := next((earlier for _, earlier in changed if earlier & names), None):
            known |= names
        elif len(changed) < (per_minute := self._policy_file.policy.medium_per_minute):
            changed.append((self._clock(), names))
        elif not pending.verdict.ask and pending.decision.handling not in (Handling.ASK, Handling.FORBID):
            pending.batch = self._batch((pending.task_id, *key))
            pending.batch.members[pending.id] = pending
            pending.batch.count += 1
            headline = _GO_ON.format(agent=pending.task.grant.agent, host=host_of(pending.action.url))
            pending.add(Name(headline), Ask(Judgement(Risk.HIGH, Kind.BULK, _TOO_MANY.format(count=per_minute))))

    def _batch(self, key: tuple[str, ...]) -> Batch:
        self._batches = {each: batch for each, batch in self._batches.items() if batch.is_open(self._clock())}
        return self._batches.setdefault(key, Batch(self._clock()))


def _saves_typing(pending: Pending, batch: Batch) -> bool:
    """Then it is about one thing, and no others are to come."""
    typed = (each.value for each in pending.action.fields if each.changed and each.type in ("text", "textarea"))
    is_alone = batch.count == 1 and pending.holds[0].came_alone
    return pending.proposal.is_typing or (is_alone and carries_any(pending.action, typed))


def _names(pending: Pending) -> set[str]:
    """Two writes that share one of these change the same thing."""
    saves = pending.judgement.risk is not Risk.HIGH
    typed = f"{address(pending.action)} {pending.proposal.click}" if saves and pending.proposal.is_typing else None
    thing = subject(pending.action) if saves and pending.judged.kind is not Kind.MESSAGE else None
    return {name for name in (pending.fingerprint, typed, thing) if name}
