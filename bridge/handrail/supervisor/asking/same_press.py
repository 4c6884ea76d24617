"""One press, one question: a write that only its press makes grave shares the answer about that press."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from handrail.supervisor.asking.bulk import GATHER_SECONDS
from handrail.supervisor.pending import Pending
from handrail.supervisor.proposals import Clearance, off_loop
from handrail_policies.actions import Kind, State
from handrail_policies.causes import sort_of
from handrail_policies.risk import judge

_Waiting = Mapping[Pending, asyncio.Task[Clearance]]


async def shared_answer(pending: Pending, waiting: _Waiting) -> Clearance | None:
    """How another write of its press was decided. None where it needs a question of its own."""
    if not _may_share(pending):
        return None
    alone = await off_loop(pending.action, partial(judge, replace(pending.action, spent=True)))
    if alone.kind is not Kind.BACKGROUND:
        return None
    if pending.facts.follows_a_no:  # a page may reload its list, or try its deletion in another way
        return Clearance(False, state=State.REFUSED, is_refused_by_person=True)
    await asyncio.sleep(GATHER_SECONDS)  # one that names the deed makes the better question
    if (lead := next((other for other in waiting if _answers_for(other, pending)), None)) is None:
        return None
    lead.answers_for.add(sort_of(pending.action))
    decision, hold = waiting[lead], pending.holds[0]
    await pending.wait_behind(decision)
    if hold.gone.is_set():
        return Clearance(False, state=State.WITHDRAWN, why=hold.why_gone)
    clearance = decision.result()
    return clearance if clearance.approved or clearance.is_refused_by_person else None


def _may_share(pending: Pending) -> bool:
    """A purchase gathers its own requests."""
    proposal, verdict = pending.proposal, pending.verdict
    if not proposal.click or proposal.opens_page or not pending.action.writes:
        return False
    has_more_to_say = verdict.ask or verdict.warnings or verdict.stands_alone or verdict.refusal
    return pending.judged.kind in (Kind.DELETE, Kind.SECURITY) and not has_more_to_say


def _answers_for(lead: Pending, pending: Pending) -> bool:
    """A second write of one sort may be a second deed."""
    is_alike = lead.proposal.click == pending.proposal.click and lead.judged.kind is pending.judged.kind
    return is_alike and sort_of(pending.action) not in {sort_of(lead.action), *lead.answers_for}
