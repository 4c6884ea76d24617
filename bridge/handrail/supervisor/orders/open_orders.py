"""Keeps each task's open order at each shop, so that it has one line in the ledger however many presses it takes."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from handrail.journal import Journal
from handrail.supervisor.judging.facts import OpenOrder, OrderAnswer
from handrail.supervisor.judging.order_steps import step_of
from handrail.supervisor.outcomes import Outcomes
from handrail.supervisor.pending import Pending
from handrail.supervisor.proposals import Proposal
from handrail.supervisor.tasks.tasks import Task
from handrail_policies.actions import CALLED_OFF, Kind, State
from handrail_policies.causes import leads_on
from handrail_policies.orders import Order
from handrail_policies.outcomes import reasons
from handrail_policies.risk import EARLIER_STEP
from handrail_policies.signs.paying import has_card, has_token, pay_was_pressed
from handrail_policies.signs.request import read_request
from handrail_policies.sites import site_of

_NO_SIGN_OF_CHARGE = {each.en for each in (reasons.NOTHING, reasons.FURTHER_STEP, reasons.ONLY_PREPARED)}


class OpenOrders:
    def __init__(self, journal: Journal, outcomes: Outcomes) -> None:
        self._journal = journal
        self._outcomes = outcomes
        self._open: WeakKeyDictionary[Task, dict[str, OpenOrder]] = WeakKeyDictionary()  # by shop

    def of(self, task: Task, proposal: Proposal) -> OpenOrder | None:
        """With its line's state as it stands."""
        order = self._open.get(task, {}).get(_shop(proposal))
        step = self._journal.step(order.line) if order else None
        if order is None or step is None or step.action is None or step.action.sent_at is None:
            return None
        state, finding = step.action.state, step.action.finding
        reference = self._outcomes.clear_reference(order.line, step.action.reference)
        if state is None and (so_far := self._outcomes.so_far(order.line)):
            state, finding, reference = so_far.state, so_far.reason, so_far.reference
        if state in CALLED_OFF:
            return None
        if (history := proposal.history) and order.at[0] == history.root and order.at[1] != history.typed_addresses:
            order = replace(order, was_left=True)
        says_done = state in (State.CONFIRMED, State.PROCESSING) and not reference
        if order.led_on and says_done and not order.had_means:
            return order  # a site also reports success for a step
        is_blank = not (order.amount or order.order.items or order.had_means or reference)
        if is_blank and finding is not None and finding.en == reasons.FURTHER_STEP.en:
            return replace(order, may_be_placed=False, led_on=True)  # "Buy now" only led to the checkout
        is_in_doubt = state is State.UNCERTAIN and finding is not None and finding.en not in _NO_SIGN_OF_CHARGE
        number = "" if reference in order.named else reference or ""
        may_be_placed = order.may_be_placed or (state is State.CONFIRMED and bool(number))
        return replace(order, may_be_placed=may_be_placed, line_state=state, is_in_doubt=is_in_doubt, number=number)

    def note_judged(self, pending: Pending) -> None:
        """A step that has led to a further one was not the order, whatever becomes of that one."""
        proposal, continues = pending.proposal, pending.verdict.continues
        if continues and continues.was_step:
            self._outcomes.make_step(continues.line, before=pending.id)
        elif proposal.history and proposal.history.typed and (kept := self._open.get(pending.task)):
            kept.update({shop: replace(order, was_left=True) for shop, order in kept.items()})
        elif pending.judged.kind is Kind.BASKET and proposal.click:
            self._open.get(pending.task, {}).pop(_shop(proposal), None)
        elif pending.judged.reason == EARLIER_STEP.reason and (order := self.of(pending.task, proposal)):
            is_unsettled = order.line_state in (None, State.UNCERTAIN) and not (order.is_in_doubt or order.was_left)
            is_at_shop = site_of(pending.action.page_url) == _shop(proposal)  # a provider has steps of its own
            if is_unsettled and is_at_shop and not order.may_be_placed and proposal.press not in ("", *order.steps):
                self._outcomes.make_step(order.line)

    def note_sent(self, pending: Pending) -> None:
        """The order's line moves to its latest step."""
        proposal, action, verdict = pending.proposal, pending.action, pending.verdict
        if pending.judged.kind is not Kind.PAYMENT or proposal.history is None:
            return
        kept = self._open.setdefault(pending.task, {})
        earlier = kept.get(_shop(proposal)) if verdict.continues else None
        if verdict.continues:
            self._outcomes.make_step(verdict.continues.line, before=pending.id)
            if (so_far := pending.facts.open_order) and so_far.number:
                self._outcomes.keep_reference(pending.id, so_far.number)
        answer = earlier.answer if earlier and pending.question is None else None
        if pending.question and pending.approved:
            answer = OrderAnswer(pending.judged.amount, verdict.warnings, pending.may_pass_budget)
        request = read_request(action)
        had_means = has_card(request) or has_token(request)
        kept[_shop(proposal)] = OpenOrder(
            pending.id,
            verdict.order or Order(),
            pending.judged.amount,
            (earlier.steps if earlier else frozenset()) | {proposal.press, pending.fingerprint, step_of(action)},
            answer,
            may_be_placed=had_means or pay_was_pressed(action) or action.effect == "payment" or not proposal.press,
            had_means=had_means,
            led_on=leads_on(action) and not (had_means and pay_was_pressed(action)),
            named=pending.leg.names,
            page_url=action.page_url,
            at=(proposal.history.root, proposal.history.typed_addresses),
        )

    def note_further(self, first: Pending, further: Pending) -> None:
        """A further request of the line's purchase has gone, from the same press or on a page that it led to."""
        kept, press = self._open.get(first.task, {}), further.proposal.press
        if (order := kept.get(_shop(first.proposal))) is None or order.line != first.id:
            return
        pays = further.leg.has_means or (press not in order.steps and further.judged.kind is Kind.PAYMENT)
        kept[_shop(first.proposal)] = replace(
            order,
            steps=order.steps | {press} - {""},
            may_be_placed=order.may_be_placed or pays,
            had_means=order.had_means or further.leg.has_means,
        )


def _shop(proposal: Proposal) -> str:
    order = proposal.order
    return site_of(f"https://{order.site}" if order and order.site else proposal.action.page_url)
