"""Names the order that an action cancels, or asks the money back for. Such an action pays nothing."""

from collections.abc import Iterator
from datetime import date

from handrail.protocol.records import PurchaseRecord
from handrail.supervisor.judging.facts import Facts
from handrail.supervisor.judging.verdict import Ask, Ends, Finding, Is, Name, Verdict
from handrail_policies.actions import Judgement, Kind, Risk, State
from handrail_policies.amounts import said_amount
from handrail_policies.cancelling import Cancellation, cancellation_of, order_named
from handrail_policies.orders import shop_of
from handrail_policies.teaching import corrected
from handrail_policies.wording import Wording, dated

_REASON = Wording("It cancels an order or asks for its money back, and Handrail cannot undo that.")
_PARTLY = (Wording("Cancel or refund part of {order} at {shop}?"), Wording("Change to part of {order} at {shop}"))
_WORDS = {
    State.CANCELLED: (Wording("Cancel {order} at {shop}?"), Wording("Request to cancel {order} at {shop}")),
    State.REFUNDED: (Wording("Ask for a refund of {order} at {shop}?"), Wording("Request to refund {order} at {shop}")),
}
_NUMBERED, _DATED = Wording("order {reference}"), Wording("the order of {day}")
_PRICED = Wording("{order} ({amount})")


def ends_order(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    action, hop = facts.action, facts.first_hop
    if not facts.placed or (cancellation := cancellation_of(action, so_far.judgement)) is None:
        return
    if hop and hop.judgement.reason == _REASON:
        yield Is(hop.judgement)
        return
    orders = {each.record.id: each for each in facts.placed}
    references = {key: each.record.reference for key, each in orders.items() if each.record.reference}
    named = order_named(action, references, {key: each.link for key, each in orders.items() if each.link})
    judgement = Judgement(Risk.HIGH, Kind.DELETE, _REASON, final=True)
    if named and corrected(facts.policy, action, judgement) is judgement:
        yield from (
            Is(judgement),
            Ask(),
            Ends(named, cancellation.is_partial),
            _name(orders[named].record, cancellation),
        )


def _name(record: PurchaseRecord, cancellation: Cancellation) -> Name:
    order = _DATED.format(day=dated(date.fromtimestamp(record.sent_at), Wording("d MMMM y")))
    order = _NUMBERED.format(reference=record.reference) if record.reference else order
    order = _PRICED.format(order=order, amount=said_amount(record.cost)) if record.cost else order
    told = {"order": order, "shop": shop_of(record.shop[:60], record.site)}
    question, line = _PARTLY if cancellation.is_partial else _WORDS[cancellation.state]
    return Name(headline=question.format(**told), summary=line.format(**told))
