"""An order is one basket at one shop in one task. Whether a press goes on with the open one is judged here."""

import re
from collections.abc import Iterator
from dataclasses import replace

from handrail.supervisor.judging.facts import Facts, OpenOrder
from handrail.supervisor.judging.verdict import Answered, Ask, Continues, Finding, Is, Verdict, Warn
from handrail_policies.actions import Action, Amount, Judgement, Kind, State
from handrail_policies.amounts import has_sum, may_be_same_currency, read_amount, same_amount
from handrail_policies.cancelling import cancellation_of
from handrail_policies.causes import sort_of
from handrail_policies.deciding import forbids
from handrail_policies.orders import Item, Order
from handrail_policies.purchases import leg_of
from handrail_policies.request_amounts import find_amount
from handrail_policies.sameness import path_shape
from handrail_policies.signs.keys import names_in
from handrail_policies.signs.paying import pay_was_pressed
from handrail_policies.signs.press import follows_click
from handrail_policies.signs.request import read_request

_OVER = (State.CONFIRMED, State.PROCESSING, State.FAILED)
_VARIANT = re.compile(r" ?[(（]| [-–] ")
_RECORD = re.compile(r"(?<!checkout)(?<!step)/(?:\d+|[0-9a-f-]{16,})(?=[/#]|$)")


def may_be_order(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """What Handrail cannot read beside a total may be the order, so it counts until a further step shows otherwise."""
    judged, action = so_far.judgement, facts.action
    is_beside_total = has_sum(action.page_total) and (not action.dialog or has_sum(action.dialog))
    if judged.unsure and is_beside_total and cancellation_of(action, judged) is None:
        yield Is(replace(judged, kind=Kind.PAYMENT, amount=read_amount(action.page_total, "page")))


def pays_too(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """An order may open an account, buy a membership or be encrypted. Its money counts all the same."""
    judged, action = so_far.judgement, facts.action
    if judged.kind not in (Kind.SECURITY, Kind.UNREADABLE) or not (facts.is_first_write and follows_click(action)):
        return
    pays = action.effect == "payment" or (pay_was_pressed(action) and has_sum(action.page_total))
    if pays and not forbids(facts.policy, action, judged, facts.sender.agent, ()):
        amount = find_amount(action, read_request(action).pairs, read_amount(action.page_total, "page"))
        yield from (Is(replace(judged, kind=Kind.PAYMENT, amount=amount)), Warn(judged.reason), Ask())


def further_step(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    earlier, order, amount = facts.open_order, so_far.order or Order(), so_far.judgement.amount
    if earlier is None or so_far.judgement.kind is not Kind.PAYMENT:
        return
    if not _goes_on(facts, earlier, order, so_far.judgement):
        return
    yield Continues(earlier.line, was_step=not earlier.may_be_placed, items=earlier.order.items)
    same_address = _is_same_address(earlier.order.address, order.address)
    same_terms = same_address and (not order.renewal or order.renewal == earlier.order.renewal)
    if earlier.answer and same_terms and _is_within(amount, earlier.answer.most):
        yield Answered(earlier.answer.warnings, earlier.answer.over_budget)


def _is_same_address(approved: str, shown: str) -> bool:
    """A later step may shorten its words, put the recipient's name before it, and end it at the postcode."""
    then, now = (re.findall(r"\w+", each.casefold()) for each in (approved, shown))
    numbers = [at for at, word in enumerate(then) if not word.isalpha()]
    forms = [then, then[: numbers[-1] + 1]] if len(numbers) > 1 else [then]
    return not (then and now) or any(
        all(map(_is_same_word, form, now[-len(form) :])) and all(map(str.isalpha, now[: -len(form)]))
        for form in forms
        if len(now) >= len(form)
    )


def _is_same_word(whole: str, shown: str) -> bool:
    is_short = shown.isalpha() and shown.isascii() and 1 < len(shown) < 4 < len(whole)
    return shown == whole or bool(is_short and re.match(".*".join(shown), whole))


def step_of(action: Action) -> int:
    """Equal for two presses of one step, whatever was filled in. One form may serve several, under other headings."""
    headings = () if pay_was_pressed(action) else action.headings[:3]
    keys = sorted({" ".join(names_in(key)) for key, _ in read_request(action).pairs[:200]})
    label = action.control and action.control.label
    return hash((*path_shape(action.page_url), headings, label, sort_of(action), *keys))


def _goes_on(facts: Facts, earlier: OpenOrder, order: Order, judged: Judgement) -> bool:
    """Where that is in doubt it is another order, since that counts more."""
    press, amount = facts.proposal.press, judged.amount
    if not press or not earlier.steps.isdisjoint({press, facts.fingerprint, step_of(facts.action)}):
        return False
    items, then = _comparable(order, earlier.order), _comparable(earlier.order, order)
    was_unseen = "items" in earlier.order.earlier and not (earlier.amount or earlier.may_be_placed)
    if earlier.is_in_doubt or (items and then and items != then and not was_unseen):
        return False
    if _is_other_record(facts.action.page_url, earlier.page_url) and not earlier.led_on:
        return False
    shows_same = bool(items) and items == then and "items" not in order.earlier
    if earlier.was_left and not (shows_same and earlier.led_on):
        return False
    if earlier.may_be_placed:  # some shops take the order first, and the money on the next page
        is_same = same_amount(amount, earlier.amount) and not (amount and amount.lesser)
        pays_for_it = pay_was_pressed(facts.action) and earlier.number in leg_of(facts.action, judged).orders
        if pays_for_it and not earlier.had_means:
            return is_same
        # Others take the card with "Next", and charge it on the page that follows.
        is_uncharged = not earlier.had_means or (earlier.led_on and earlier.line_state not in _OVER)
        return is_same and shows_same and earlier.line_state is not State.CONFIRMED and is_uncharged
    is_less = amount and earlier.amount and amount.value < earlier.amount.value
    return earlier.line_state not in _OVER and (shows_same or earlier.led_on or not is_less)


def _comparable(order: Order, other: Order) -> set[Item]:
    """Its things, without a quantity or a variant that the other order's page left out."""
    are_counted = all(any(item.quantity is not None for item in each.items) for each in (order, other))
    theirs = {item.name for item in other.items}

    def name_of(item: Item) -> str:
        plain = _VARIANT.split(item.name)[0]
        return plain if plain in theirs and item.name not in theirs else item.name

    return {Item(name_of(item), item.quantity if are_counted else None) for item in order.items}


def _is_other_record(page: str, earlier: str) -> bool:
    """/invoices/8 is no further step of /invoices/7. A single-page app may keep its path after a `#`."""
    now, then = (re.sub(r"\?[^#]*", "", each) for each in (page, earlier))
    return now != then and _RECORD.sub("/", now) == _RECORD.sub("/", then)


def _is_within(amount: Amount | None, most: Amount | None) -> bool:
    return bool(amount and most and may_be_same_currency(amount.currency, most.currency) and amount.value <= most.value)
