"""Remembers the high writes that have not been sent, so that none leaves later inside another."""

from collections import deque
from dataclasses import dataclass

from handrail.supervisor.asking.repeats import HIGH_SECONDS
from handrail.supervisor.judging.facts import Along
from handrail.supervisor.pending import Pending
from handrail.supervisor.proposals import Proposal
from handrail_policies.actions import Action, Judgement, Risk
from handrail_policies.causes import sort_of
from handrail_policies.queued import Queued, queued_in

MOST_KEPT = 200


@dataclass(slots=True)
class _Write:
    sort: int
    fingerprint: str
    queued: Queued
    judgement: Judgement
    press: str
    at: float
    was_refused: bool = False

    def is_in(self, action: Action) -> bool:
        return self.sort == sort_of(action) and self.queued.is_in(action)


class HeldBack:
    def __init__(self) -> None:
        self._writes: deque[_Write] = deque(maxlen=MOST_KEPT)

    def along_with(self, proposal: Proposal, fingerprint: str, now: float) -> Along | None:
        action = proposal.action
        if not action.writes or proposal.repeats or proposal.undo_of:  # those two are Handrail's own presses
            return None
        recent = (each for each in tuple(self._writes) if now - each.at < HIGH_SECONDS)
        found = [each for each in recent if each.fingerprint != fingerprint and each.is_in(action)]
        if not found:
            return None
        is_new_press = proposal.click and all(proposal.click != each.press for each in found)
        return Along(found[0].judgement, repeats_a_no=not is_new_press and any(each.was_refused for each in found))

    def note_judged(self, pending: Pending) -> None:
        if pending.judged.risk is Risk.HIGH and (queued := queued_in(pending.action)):
            sort, press = sort_of(pending.action), pending.proposal.click
            self._writes.append(_Write(sort, pending.fingerprint, queued, pending.judged, press, pending.facts.now))

    def note_refused(self, pending: Pending) -> None:
        for each in self._writes:
            each.was_refused |= each.fingerprint == pending.fingerprint

    def note_sent(self, pending: Pending) -> None:
        if pending.action.writes:
            self._writes = deque((each for each in self._writes if not each.is_in(pending.action)), MOST_KEPT)
