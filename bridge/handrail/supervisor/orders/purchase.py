"""One purchase: a question, the requests that its answer covers, and their one outcome."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from handrail.supervisor.outcomes import Outcomes
from handrail.supervisor.pending import Pending
from handrail.supervisor.proposals import Clearance
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.wallet import Card
from handrail_policies.actions import NEVER_SENT, Kind, Risk, State
from handrail_policies.amounts import same_amount
from handrail_policies.outcomes import Evidence, Finding, assess
from handrail_policies.purchases import Leg, Role, is_second_charge, outcome_of
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.press import read_caption
from handrail_policies.sites import site_of

OPEN_SECONDS = 600  # after its latest request
CONFIRMED_SECONDS = 60
LONGEST_SECONDS = 1800
MOST_LEGS = 12  # besides pages and follow-ups
NEXT_LEG_SECONDS = 0.7  # a reply may set off a further request, which then has the last word


@dataclass(eq=False)
class Part:
    leg: Leg
    evidence: Evidence | None = None  # once it has been answered
    finding: Finding | None = None


class Purchase:
    def __init__(
        self, pending: Pending, leg: Leg, history: TabHistory, clock: Callable[[], float], outcomes: Outcomes
    ) -> None:
        self.first = pending
        self.amount = pending.judged.amount
        self.shop = site_of(history.root_url)
        self.decided: asyncio.Future[Clearance] = asyncio.get_running_loop().create_future()
        # Its first request was asked about as a payment, whatever showed that.
        self.parts = [Part(leg if leg.may_move_money else replace(leg, role=Role.CHARGE))]
        self.presses = {pending.proposal.press, *history.earlier_clicks} - {""}
        self.reached = {leg.site}
        self.outcome: Finding | None = None
        self._was_pressed = bool(pending.proposal.press)
        self._paid_on = {self.shop, site_of(history.clicked_on)}
        self._clock = clock
        self._outcomes = outcomes
        self._began_at = self._active_at = clock()
        self._telling: asyncio.TimerHandle | None = None

    @property
    def is_sent(self) -> bool:
        return self.decided.done() and self.decided.result().send

    @property
    def is_open(self) -> bool:
        if not self.decided.done():
            return True
        if self.first.id in self._outcomes.steps:
            return False  # it has no line left to count a further request on
        state = self.outcome.state if self.outcome else self.decided.result().state
        quiet = CONFIRMED_SECONDS if state is State.CONFIRMED else OPEN_SECONDS
        in_time = self._clock() < min(self._active_at + quiet, self._began_at + LONGEST_SECONDS)
        return in_time and state not in (State.FAILED, State.WITHDRAWN)

    def decide(self, clearance: Clearance) -> None:
        self._began_at = self._active_at = self._clock()
        self.decided.set_result(clearance)

    def is_left_by(self, pending: Pending, leg: Leg, history: TabHistory) -> bool:
        """The agent has gone on to something else. A press on a page that the purchase led to is part of it."""
        fills_basket = pending.judged.kind is Kind.BASKET and leg.site == self.shop and self._is_new_press(pending)
        if history.typed or fills_basket:
            return True
        if not self._is_new_press(pending) or leg.role in (Role.NONE, Role.FOLLOW_UP):
            return False
        site = site_of(history.clicked_on)
        led_here = site != self.shop and (site in self.reached or is_payment_provider(history.clicked_on))
        refused = self.decided.done() and not self.is_sent
        return refused or not led_here or (leg.may_move_money and site in self._paid_on)

    def covers(self, pending: Pending, leg: Leg) -> bool:
        """Whether the answer to its question, given or not, is also the answer for this request."""
        if leg.role is Role.NONE or (leg.amount and self.amount and not same_amount(leg.amount, self.amount)):
            return False
        if pending.verdict.stands_alone or pending.verdict.refusal or not self._may_lend(pending, leg):
            return False
        high = pending.judged.risk is Risk.HIGH
        if leg.role is Role.PAGE:
            return self.is_sent and pending.proposal.opens_page and not self._is_confirmed()
        if leg.role is Role.FOLLOW_UP:
            # Once its press is spent, nothing else marks a bank's check, and that may complete a payment.
            return high or self.is_sent or (not leg.polls and pending.proposal.press in self.presses)
        if self.decided.done() and not self.is_sent:
            return self._was_pressed or leg.site != self.shop or self.parts[0].leg.site != self.shop
        counted = [part for part in self.parts if part.leg.role not in (Role.PAGE, Role.FOLLOW_UP)]
        is_new = len(counted) < MOST_LEGS and not self.repeats(leg)
        return is_new and not self._charges_again(pending, leg) and not self.is_second_charge(leg)

    def is_second_charge(self, leg: Leg) -> bool:
        last = next(part for part in reversed(self.parts) if part.leg.may_move_money or part.leg.states_amount)
        replies = [reply for part in self.parts if part.evidence for reply in part.evidence.replies]
        return is_second_charge(
            leg, last.leg, replies, last.finding or (assess(last.evidence) if last.evidence else None)
        )

    def repeats(self, leg: Leg) -> bool:
        return any(
            part.leg.sort == leg.sort or (leg.role is part.leg.role is Role.CARD and part.leg.site == leg.site)
            for part in self.parts
        )

    def add(self, pending: Pending, leg: Leg, history: TabHistory) -> Part:
        if self._is_new_press(pending) and site_of(history.clicked_on) != self.shop:
            self.presses.add(pending.proposal.press)
            if leg.may_move_money:
                self._paid_on.add(site_of(history.clicked_on))
        self.parts.append(part := Part(leg))
        self._active_at = self._clock()
        return part

    def note_reply(self, part: Part, evidence: Evidence) -> None:
        part.evidence = evidence
        if part.leg.may_move_money:
            self._outcomes.note_reply(self.first.id, evidence)

    def found(self, part: Part, finding: Finding) -> None:
        part.finding = finding
        # Quick polls must not put the outcome off for ever.
        if self._telling and part.leg.may_move_money:
            self._telling.cancel()
        if not self._telling or self._telling.cancelled():
            self._telling = asyncio.get_running_loop().call_later(NEXT_LEG_SECONDS, self.tell_outcome)

    def tell_outcome(self) -> None:
        self._telling = None
        if any(part.finding is None and part.leg.may_move_money for part in self.parts):
            return
        first, *rest = [(part.leg, part.finding) for part in self.parts if part.finding]
        outcome = outcome_of([first, *((leg, found) for leg, found in rest if found.state not in NEVER_SENT)])
        if outcome:
            self._outcomes.revise(self.first.id, outcome, is_news=outcome != self.outcome)
            self.outcome = outcome

    def _may_lend(self, pending: Pending, leg: Leg) -> bool:
        """The yes to an order is also one to a card that is typed on the page to which the shop hands over."""
        if set(pending.verdict.wallet_use.items) <= set(self.first.verdict.wallet_use.of(pending.action.url)):
            return True
        history = pending.proposal.history
        page = history.clicked_on if history else ""
        is_hosted = site_of(page) != self.shop and (site_of(page) in self.reached or is_payment_provider(page))
        goes_there = leg.site == site_of(page) or is_payment_provider(pending.action.url)
        only_cards = all(isinstance(item, Card) for item in pending.verdict.wallet_use.items)
        return self.is_sent and self.decided.result().approved and is_hosted and goes_there and only_cards

    def _is_new_press(self, pending: Pending) -> bool:
        """A script that the agent ran while it waited for the answer is none, unless it says that it pays."""
        control = pending.action.control
        if control and control.how == "script" and self.is_sent and not read_caption(pending.action).length:
            return False
        return pending.proposal.press not in ("", *self.presses)

    def _is_confirmed(self) -> bool:
        return any(part.finding and part.finding.state is State.CONFIRMED for part in self.parts)

    def _charges_again(self, pending: Pending, leg: Leg) -> bool:
        """The shop's own site gets a second go only on the same press: to pay an open order, or to book a payment."""
        last = next(part for part in reversed(self.parts) if part.leg.may_move_money)
        stays_at_shop = leg.site == last.leg.site == self.shop and not is_payment_provider(pending.action.url)
        if not (leg.may_move_money and stays_at_shop):
            return False
        if not self._was_pressed or last.evidence is None:
            return True
        found, action = last.finding or assess(last.evidence), pending.action
        if found.state is not State.CONFIRMED:
            return found.state is State.FAILED
        quotes = found.reference and found.reference.encode() in action.url.encode() + action.body
        is_told = self.outcome and self.outcome.state is State.CONFIRMED
        return not quotes or bool(is_told) or leg.role is Role.CARD
