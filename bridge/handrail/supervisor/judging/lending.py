"""Decides whether a request that carries a stand-in may get the real value, and says so in its question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from handrail.supervisor.judging.disclosure import is_stray_card, receiver_of
from handrail.supervisor.judging.facts import Facts
from handrail.supervisor.judging.verdict import (
    Ask,
    Finding,
    Is,
    Lend,
    Name,
    Refuse,
    Remark,
    StandInSent,
    Verdict,
    Warn,
    fold,
)
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.wallet import Card, Code, Item, Password
from handrail.wallet.parts import SHORTEST_CUT
from handrail.wallet.sealing import is_named_for, looks_like_sign_in, may_hold_card, may_hold_password
from handrail.wallet.swapping import Account, account_for, swapped_basic, typed_parts
from handrail.wallet.uses import WalletUse, address_of, is_private
from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.bodies import read_body
from handrail_policies.redaction.details import Carried, plain
from handrail_policies.services import is_captcha_vendor, is_payment_provider, is_tracker
from handrail_policies.signs.meaning import Meaning
from handrail_policies.signs.named import ADDRESS
from handrail_policies.signs.press import read_caption
from handrail_policies.signs.request import read_request
from handrail_policies.signs.surroundings import names_price
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import concepts_in, read_words
from handrail_policies.sites import party_of
from handrail_policies.wording import Wording, paragraph

_CARD_GOES = Wording("Your card “{name}” goes to {host}.")
_CARD_MAY_GO = Wording("Your card “{name}” goes to {host} or its payment provider.")
_PASSWORD_GOES = Wording("{host} gets “{name}” from your wallet.")
_CODE_GOES = Wording("{host} gets a one-time code of “{name}”.")
_GIVE_CODE = Wording("Confirm this on {host} with a code of “{name}”?")
_NO_SIGN_IN = Wording("The code seems to confirm a payment or a change of security, and not a sign-in.")
_WRONG = Wording("{host} did not accept “{name}”")
_NOT_AGAIN = Wording("The site refused “{name}”, so Handrail does not try it again: that could lock the account.")
SIGN_IN_YOURSELF = Wording("Sign in yourself, or correct the item in the wallet, and then resume.")
_GIVE_CARD = Wording("Give your card “{name}” to {host}?")
_SIGNS_IN = Wording("It carries a password from your wallet.")
_STRANGER = Wording("{host} is neither the shop nor a payment provider that Handrail knows.")
_NOT_GRANTED = Wording("This agent may not use “{name}”. That can be allowed in Handrail's wallet.")
_PLAIN_HTTP = Wording("“{name}” is never sent over plain HTTP.")
_SENT_ON = Wording("The site tried to send “{name}” on to {host}, which may not have it.")
_KEPT = Wording(
    "The shop kept the stand-in of “{name}” from an earlier step, so this order would not have the real card. "
    "If the card is entered again, that step will wait for a yes."
)
_NO_SWAP = Wording(
    "The page encrypts or hashes “{name}”, or sends it with a file, in an address or over a socket, "
    "so Handrail cannot put the real value in its place."
)
TYPE_IT = Wording("Type “{name}” on {host} yourself")
TYPE_OVER = Wording("Nothing was sent. Type it over the stand-in, send the form yourself, and then resume.")

_SIGN_IN_THROUGH = Wording("Sign in to {site} through {host}?")
_SIGNED_IN_THROUGH = Wording("Sign-in to {site} through {host}")
_THROUGH = Wording("“{name}” from your wallet is for {site}, and {host} would get it.")
_IF_ITS_OWN = Wording("Say yes only if that is how the site signs you in.")

_NAMES_CREDENTIAL = Meaning.CHANGES_CREDENTIAL.told_by(ADDRESS)
_GRAVE = C.PAY | C.PAY_THING | C.BUY | C.SECURE
_ALTERS = C.CHANGE | C.CREATE | C.DELETE | C.REMOVE | C.END
_GUARDED = C.ACCOUNT | C.CREDENTIAL | C.ACCESS | C.EMAIL | C.PHONE


def lending(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    action, proposal, first = facts.action, facts.proposal, facts.first_hop
    may_carry = proposal.opens_page or action.writes or action.control or "asic " in proposal.besides
    if not (facts.wallet.items and proposal.history and may_carry):
        return
    carried = Carried(f"{action.url}\n{read_body(action).text}")
    if first and first.wallet_use.items:
        if action.writes:  # a stand-in in a bare address is the site's echo, turned back
            yield from _sent_on(action, first.wallet_use, carried)
        return
    near = Carried("\n".join([proposal.besides, *(each.value[:100] for each in facts.wallet.fields)]))
    for item in facts.wallet.items:
        start = plain(item.secrets[1][:SHORTEST_CUT])
        if type(item) is Password and start not in near and start not in carried:
            continue  # quickly, since a wallet may hold thousands
        if isinstance(item, Code) and not (item.is_for(action.url) or _may_go_through(facts, item)):
            continue
        for finding in _weigh_item(facts, so_far, proposal.history, item, carried):
            so_far = fold(so_far, finding)
            yield finding


def kept_stand_in(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    card, is_first = facts.wallet.previewed, not (facts.first_hop and facts.first_hop.wallet_use.items)
    is_being_typed = facts.proposal.history and facts.proposal.history.is_typed_in
    has_other_way = so_far.wallet_use.parties or facts.by_person or so_far.refusal or is_being_typed
    if card and is_first and so_far.judgement.kind is Kind.PAYMENT and not has_other_way:
        words = {"name": card.name, "host": receiver_of(facts.action.url)}
        if facts.wallet.shop_keeps_cards:  # entering it again has not helped
            yield Refuse(_NO_SWAP.format(**words), hand_over=TYPE_IT.format(**words))
        else:
            yield Refuse(_KEPT.format(**words), shop_keeps_cards=True)


def _sent_on(action: Action, wallet_use: WalletUse, carried: Carried) -> Iterator[Finding]:
    held = tuple(
        item
        for item in wallet_use.items
        if wallet_use.to_type or isinstance(item, Code) or any(plain(each) in carried for each in _values(item))
    )
    if barred := [item for item in held if item not in wallet_use.of(action.url)]:
        yield Refuse(_SENT_ON.format(name=barred[0].name, host=receiver_of(action.url)))
    if held:
        yield Lend(replace(wallet_use, items=held))


def _weigh_item(facts: Facts, so_far: Verdict, history: TabHistory, item: Item, carried: Carried) -> Iterator[Finding]:
    """Swapped if every typed part is in the request. Else typed by Handrail, else by the person."""
    action, judged, headers = facts.action, so_far.judgement, facts.proposal.besides
    account = account_for(item, action, facts.wallet.fields)
    in_header = swapped_basic(headers, [item]) != headers
    seen = len(key := plain(item.secrets[1])) > 8 and key in carried
    seen |= isinstance(item, Code) and bool(account.typed) and item.stand_in in action.url
    is_there = bool(account.found) or in_header or seen
    if not (is_there or account.typed) or not _is_meant_for(facts, judged, history, item, is_there=is_there):
        return
    # Of the person's own typing nothing is known, and a page may look a number up before the rest is sent.
    is_enough = account.is_whole or (account.found and (facts.by_person or not _is_pressed(facts)))
    is_order = judged.kind is Kind.PAYMENT and _is_shop_or_provider(action, history)
    if in_header or (is_enough and _can_rewrite(action) and _is_unaltered(facts, item, account)):
        yield from _lend(facts, so_far, history, item)
        if in_header or account.is_whole or facts.by_person:
            yield StandInSent()
    elif account.found and _is_only_previewed(facts, judged, item):
        yield StandInSent()
    elif is_there or _is_sealed(facts, judged, item):
        if judged.kind is Kind.MESSAGE or history.typed:
            return
        if _can_type(facts, item, account, seen=seen):
            yield from _lend(facts, so_far, history, item, typing=account)
        else:
            task = TYPE_IT.format(name=item.name, host=receiver_of(action.url))
            yield Refuse(_NO_SWAP.format(name=item.name), hand_over=task)
    elif isinstance(item, Card) and is_order and typed_parts(item, facts.wallet.unsent):
        yield from _lend(facts, so_far, history, item, later=True)


def _is_meant_for(facts: Facts, judged: Judgement, history: TabHistory, item: Item, *, is_there: bool) -> bool:
    """Whoever else gets a stand-in gets just that, and it counts as a disclosure."""
    action = facts.action
    by_agent = history.typed or facts.scripting.may_have_sent
    if isinstance(item, Password):
        if item.is_for(action.url) or isinstance(item, Code):
            return True
        is_sent_here = any(map(item.is_for, (action.page_url, action.tab_url, history.root_url, *history.route)))
        if by_agent or not is_sent_here or is_tracker(action.url) or is_captcha_vendor(action.url):
            return False
        is_signing_in = is_there or looks_like_sign_in(action, facts.wallet.fields)
        return is_signing_in and (_may_go_through(facts, item) or bool(typed_parts(item, facts.wallet.fields)))
    if is_stray_card(action, judged):
        return False
    if _is_shop_or_provider(action, history):
        return True
    return judged.kind is Kind.PAYMENT and action.control is not None and not by_agent


def _lend(
    facts: Facts,
    so_far: Verdict,
    history: TabHistory,
    item: Item,
    *,
    later: bool = False,
    typing: Account | None = None,
) -> Iterator[Finding]:
    """With `later`, the stand-in has been typed, and a further request of the purchase may carry it."""
    action, judged, wallet_use = facts.action, so_far.judgement, so_far.wallet_use
    words = {"name": item.name, "host": receiver_of(action.url)}
    to_type = (*wallet_use.to_type, *((item, part) for part in (typing.typed if typing else ())))
    wallet_use = replace(
        wallet_use, items=(*wallet_use.items, item), to_type=to_type, fields=facts.wallet.fields, charset=action.charset
    )
    if typing:
        wallet_use = replace(wallet_use, needs_press=_is_pressed(facts), was_tokenised=facts.wallet.previewed == item)
    if item not in facts.wallet.usable:
        yield Refuse(_NOT_GRANTED.format(**words))
    elif not is_private(action.url):
        yield Refuse(_PLAIN_HTTP.format(**words))
    elif isinstance(item, Password) and _was_refused(facts, item):
        yield Refuse(_NOT_AGAIN.format(**words), hand_over=_WRONG.format(**words), wrong=item)
    elif isinstance(item, Password):
        if isinstance(item, Code) and judged.risk is not Risk.HIGH and _confirms_more(facts, item):
            yield from (Ask(), Is(Judgement(Risk.HIGH, Kind.SECURITY, _NO_SIGN_IN)), Name(_GIVE_CODE.format(**words)))
        elif judged.kind in (Kind.READ, Kind.BACKGROUND) or _is_second_step(facts, item, judged):
            yield Is(Judgement(Risk.LOW, Kind.SIGN_IN, _SIGNS_IN))
        host = address_of(action.url)
        if item.is_for(action.url) or _may_go_through(facts, item):
            yield Remark(use_of(item, action.url))
        else:
            yield from _ask_through(judged, words | {"site": item.site})
        yield Lend(
            wallet_use
            if item.is_for(action.url)
            else replace(wallet_use, through=(*wallet_use.through, (item.stand_in, host)))
        )
    elif typing or not _is_only_previewed(facts, judged, item):
        if judged.risk is not Risk.HIGH:
            yield Is(Judgement(Risk.HIGH, Kind.DISCLOSURE, judged.reason))
            yield Name(_GIVE_CARD.format(**words))
        if not _is_shop_or_provider(action, history):
            yield Warn(_STRANGER.format(**words))
        yield Remark((_CARD_MAY_GO if later else _CARD_GOES).format(**words))
        payment = item.described if item.name in item.described else f"{item.name} ({item.described})"
        yield Lend(replace(wallet_use, parties=frozenset({party_of(history.root_url), party_of(action.url)})), payment)


def _may_go_through(facts: Facts, item: Password) -> bool:
    host = address_of(facts.action.url)
    stand_in = item.password if isinstance(item, Code) else item.stand_in
    return host in item.through or (stand_in, host) in facts.wallet.through


def use_of(item: Password, url: str) -> Wording:
    return (_CODE_GOES if isinstance(item, Code) else _PASSWORD_GOES).format(name=item.name, host=receiver_of(url))


def _was_refused(facts: Facts, item: Password) -> bool:
    """A code may have been used or run out. And some sites refuse a right password until it comes with a code."""
    if facts.by_person or not (count := dict(facts.wallet.refusals).get(item.stand_in)):
        return False
    brings_code = bool(item.code) and any(each.value == item.code for each in facts.wallet.fields)
    return count > (isinstance(item, Code) or brings_code)


def _is_second_step(facts: Facts, item: Password, judged: Judgement) -> bool:
    """A code that follows its password signs in, though its address be named for the second factor."""
    if not (isinstance(item, Code) and facts.wallet.follows_password) or _confirms_more(facts, item):
        return False
    request = read_request(action := facts.action)
    alters = (request.place | concepts_in(*request.operations, read_caption(action))) & (_GRAVE | _ALTERS | C.SETTINGS)
    has_more = any(each.changed and not (each.value.isdecimal() or each.type == "checkbox") for each in action.fields)
    is_unplaced = judged.kind is Kind.OTHER or judged.reason == _NAMES_CREDENTIAL.reason
    return is_unplaced and request.method == "POST" and not (alters or has_more)


def _confirms_more(facts: Facts, code: Code) -> bool:
    """Its button may say only "Verify", so the page around it must tell."""
    action = facts.action
    if facts.by_person or not code.totp:
        return False
    # A sign-in may stand on a page about something else, so then only its nearest words count.
    signs_in = facts.wallet.follows_password
    around = [action.dialog, *action.headings[:5], action.page_title]
    texts = [text[:300] for text in around if text][: 1 if signs_in else None]
    said = list(map(read_words, texts))
    is_grave = any(words.has(_GRAVE) or (words.has(_ALTERS) and words.has(_GUARDED)) for words in said)
    return is_grave or bool(action.page_total and not signs_in) or any(map(names_price, texts))


def _ask_through(judged: Judgement, words: dict[str, str]) -> Iterator[Finding]:
    yield Ask()
    why = paragraph(_THROUGH.format(**words), _IF_ITS_OWN)
    if judged.risk is Risk.HIGH:
        yield Warn(why)
    else:
        yield Is(Judgement(Risk.HIGH, Kind.DISCLOSURE, why))
        yield Name(_SIGN_IN_THROUGH.format(**words), summary=_SIGNED_IN_THROUGH.format(**words))


def _is_only_previewed(facts: Facts, judged: Judgement, item: Item) -> bool:
    """A preview gets the stand-in, so that the card is asked about once, with the order and its amount."""
    return isinstance(item, Card) and judged.kind is Kind.PREVIEW and not facts.wallet.shop_keeps_cards


def _is_unaltered(facts: Facts, item: Item, account: Account) -> bool:
    """A script can pass any field off as one for a password. Then the request's own names must say so."""
    if isinstance(item, Card) or not facts.scripting.may_have_altered:
        return True
    return len(account_for(item, facts.action).found) == len(account.found)


def _is_pressed(facts: Facts) -> bool:
    action = facts.action
    return action.control is not None and action.control.role != "combobox" and not facts.proposal.is_typing


def _can_type(facts: Facts, item: Item, account: Account, *, seen: bool) -> bool:
    """Not where the real value would come to stand in an address, or where no gateway keeps the agent away."""
    action, proposal = facts.action, facts.proposal
    in_address = not action.writes and (seen or action.resource_type == "document")
    is_guarded = not (proposal.agent_is_loose or facts.by_person or proposal.redirected)
    can_repeat = _is_pressed(facts) or (isinstance(item, Password) and action.writes)
    return account.can_be_typed and can_repeat and is_guarded and action.method != "SEND" and not in_address


def _values(item: Item) -> tuple[str, ...]:
    """A number may be sent in groups, and a security code by itself."""
    if isinstance(item, Password):
        return item.secrets
    return tuple(filter(None, (each for card in (item.real, item.stand_in) for each in (card.number[-4:], card.cvc))))


def _is_shop_or_provider(action: Action, history: TabHistory) -> bool:
    return party_of(action.url) == party_of(history.root_url) or is_payment_provider(action.url)


def _can_rewrite(action: Action) -> bool:
    has_file = action.content_type.startswith("multipart/") and re.search(b'filename="[^"]', action.body)
    return action.body_whole and action.method != "SEND" and not has_file


def _is_sealed(facts: Facts, judged: Judgement, item: Item) -> bool:
    """Whether a request that lacks a typed stand-in seems to carry what the page made of it."""
    action, fields, typed = facts.action, facts.wallet.fields, typed_parts(item, facts.wallet.unsent)
    if not typed or facts.by_person:
        return False
    if isinstance(item, Card):
        # Before the press there is no order to ask about. So a token of the stand-in goes, and its order is typed.
        pays = judged.kind is Kind.PAYMENT
        is_kept = pays and facts.wallet.previewed == item
        return (
            _is_pressed(facts) and judged.caused and (is_kept or may_hold_card(item, action, fields, typed, pays=pays))
        )
    if (is_named := is_named_for(item, action, fields, typed)) or not _is_pressed(facts):
        return is_named
    # A field of another form is no part of this press.
    is_beside = any(each.type == part.holder.type for each in action.fields for part in typed)
    is_link = action.resource_type == "document" and not (action.writes or action.submitted)
    signs_in = judged.kind in (Kind.SIGN_IN, Kind.SECURITY) or looks_like_sign_in(action, fields)
    is_its_press = ((is_beside and judged.caused) or signs_in) and not is_link
    return is_its_press and may_hold_password(action, fields, facts.proposal.besides)
