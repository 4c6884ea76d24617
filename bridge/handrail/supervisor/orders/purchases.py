"""Gathers a tab's requests into purchases, so that each is asked about once and counted once."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from handrail.protocol.records import StepKind
from handrail.supervisor.commit import Committer
from handrail.supervisor.judging.verdict import Is, Warn
from handrail.supervisor.orders.purchase import Part, Purchase
from handrail.supervisor.outcomes import Outcomes
from handrail.supervisor.pending import Pending
from handrail.supervisor.proposals import Clearance, off_loop
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.supervisor.timeline import Timeline
from handrail_policies.actions import Kind, Risk, State
from handrail_policies.outcomes import Finding
from handrail_policies.purchases import Role
from handrail_policies.request_amounts import find_amount
from handrail_policies.signs.request import read_request
from handrail_policies.sites import host_of, site_of
from handrail_policies.wording import Wording

_SENT = Wording("Sent a further request of the purchase to {host}")
_KEPT_BACK = Wording("Kept back a further request of the purchase to {host}")
_SECOND_CHARGE = Wording("This is a second charge from the same press.")
_LENT = Wording("Your card “{name}” went to {host}")
_GONE = Wording("It was withdrawn.")


class Purchases:
    def __init__(
        self, committer: Committer, outcomes: Outcomes, timeline: Timeline, clock: Callable[[], float]
    ) -> None:
        self._committer = committer
        self._outcomes = outcomes
        self._timeline = timeline
        self._clock = clock
        self._latest: dict[str, Purchase] = {}  # by the tab that the others were opened from

    def prepare(self, pending: Pending) -> None:
        """The slow part of `clear`, which may run on another thread."""
        if (history := pending.proposal.history) and (
            pending.judged.kind is Kind.PAYMENT or history.root in self._latest
        ):
            _ = pending.leg

    def begin(self, pending: Pending) -> Purchase | None:
        """For an action that no open purchase covers."""
        history = pending.proposal.history
        if history is None or pending.judged.kind is not Kind.PAYMENT:
            return None
        self._latest = {tab: purchase for tab, purchase in self._latest.items() if purchase.is_open}
        purchase = self._latest[history.root] = Purchase(pending, pending.leg, history, self._clock, self._outcomes)
        return purchase

    def conclude(self, purchase: Purchase, clearance: Clearance) -> Clearance:
        """Its first request has been decided."""
        purchase.decide(clearance)
        return _reporting_to(purchase, purchase.parts[0], clearance) if clearance.send else clearance

    @contextlib.contextmanager
    def set_aside(self, purchase: Purchase | None) -> Iterator[None]:
        """While its press is made again, perhaps in another tab. What follows that press is then part of it."""
        self._latest = {tab: other for tab, other in self._latest.items() if other is not purchase}
        yield
        if purchase and (history := purchase.first.proposal.history):
            purchase.presses.add(purchase.first.proposal.press)
            self._latest[history.root] = purchase

    def note_page(self, pending: Pending) -> None:
        """Where a redirect of the purchase leads."""
        if purchase := self._open(pending):
            purchase.reached.add(site_of(pending.action.url))

    def note_copy(self, pending: Pending) -> None:
        """A second press has joined the waiting question, so what follows that press is the same purchase."""
        if (purchase := self._open(pending)) and purchase.first.fingerprint == pending.fingerprint:
            purchase.presses.add(pending.proposal.press)

    def tell_outcomes(self) -> None:
        for purchase in self._latest.values():
            if purchase.is_sent:
                purchase.tell_outcome()

    async def clear(self, pending: Pending) -> Clearance | None:
        """None if it is no further request of an open purchase."""
        history, hold = pending.proposal.history, pending.holds[0]
        while history and (purchase := self._covering(pending, history)):
            if purchase.decided.done():
                return (
                    await self._send(purchase, pending, history)
                    if purchase.is_sent
                    else self._keep_back(purchase, pending)
                )
            await pending.wait_behind(purchase.decided)
            if hold.gone.is_set():
                return Clearance(False, state=State.WITHDRAWN, why=hold.why_gone)
        return None

    def _open(self, pending: Pending) -> Purchase | None:
        purchase = self._latest.get(pending.proposal.history.root) if pending.proposal.history else None
        return (
            purchase
            if purchase and purchase.is_open and purchase.first.task.grant.id == pending.task.grant.id
            else None
        )

    def _covering(self, pending: Pending, history: TabHistory) -> Purchase | None:
        if (purchase := self._open(pending)) is None:
            return None
        leg = pending.leg
        if purchase.is_left_by(pending, leg, history):
            del self._latest[history.root]
            return None
        if pending.action.resource_type == "document":
            purchase.reached.add(leg.site)
        if purchase.covers(pending, leg):
            return purchase
        pays_again = any(part.leg.may_move_money and part.leg.sort == leg.sort for part in purchase.parts)
        if pays_again or purchase.is_second_charge(leg):
            # Its act is spent and no longer shows what it is, and the page's total was the first one's.
            judged = pending.judged if pending.judged.kind is Kind.PAYMENT else purchase.first.judged
            amount = leg.amount or find_amount(pending.action, read_request(pending.action).pairs, None)
            pending.add(Is(replace(judged, amount=amount)), *([] if pays_again else [Warn(_SECOND_CHARGE)]))
        return None

    async def _send(self, purchase: Purchase, pending: Pending, history: TabHistory) -> Clearance:
        leg, hold, first = pending.leg, pending.holds[0], purchase.decided.result()
        is_new = not purchase.repeats(leg)
        part = purchase.add(pending, leg, history)  # before any wait, so that its twin finds it
        clearance = Clearance(False, state=State.WITHDRAWN, why=_GONE)
        try:
            await off_loop(pending.action, partial(self._timeline.learn, pending.action))
            await hold.prepare(
                alone=leg.may_move_money or (leg.role is Role.ALONGSIDE and pending.judged.risk is Risk.HIGH)
            )
            if not hold.gone.is_set():
                clearance = self._committer.commit_further(pending, leg, purchase.first, first, purchase.amount)
        finally:
            if not clearance.send:
                purchase.found(part, Finding(State.WITHDRAWN, _GONE))
        if is_new or not clearance.send:
            self._note(pending, _SENT if clearance.send else _KEPT_BACK, clearance.why)
        if not clearance.send:
            return clearance
        for item in set(clearance.wallet_use.items) - set(first.wallet_use.items) if leg.role is Role.CARD else ():
            lent = _LENT.format(name=item.name, host=host_of(pending.action.url))
            self._timeline.note(pending.task, StepKind.NOTE, lent, url=pending.action.url.partition("?")[0])
        purchase.amount = purchase.amount or leg.amount
        return _reporting_to(purchase, part, clearance)

    def _keep_back(self, purchase: Purchase, pending: Pending) -> Clearance:
        refusal = purchase.decided.result()
        self._note(pending, _KEPT_BACK, refusal.why)
        return refusal

    def _note(self, pending: Pending, sentence: Wording, why: Wording | None) -> None:
        url, result = pending.action.url.partition("?")[0], self._timeline.say(why) if why else ""
        sentence = sentence.format(host=host_of(url))
        self._timeline.note(pending.task, StepKind.ROUTE, sentence, url=url, result=result, background=True)


def _reporting_to(purchase: Purchase, part: Part, clearance: Clearance) -> Clearance:
    return replace(clearance, report=partial(purchase.found, part), note_reply=partial(purchase.note_reply, part))
