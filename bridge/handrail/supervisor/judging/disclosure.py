"""Notices when an agent sends something personal or secret to a site that it did not come from."""

from collections.abc import Iterator
from dataclasses import replace

from handrail.supervisor.judging.facts import Facts, Found
from handrail.supervisor.judging.verdict import Disclose, Finding, Is, Name, Remark, Verdict, Warn
from handrail.wallet import Card, Item, Password
from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.redaction.details import Carried, Detail, Label, details_of
from handrail_policies.redaction.fields import sort_of_field
from handrail_policies.redaction.findings import Sort
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.paying import CARD
from handrail_policies.signs.press import read_caption
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.sites import covers, host_of, party_of, site_of
from handrail_policies.wording import Wording, joined

_QUESTION = Wording("Give your {details} to {host}?")
_REASON = Wording("The agent is sending your {details} to a site that it did not get them from.")
_ALSO = Wording("{host} gets your {details}.")
_STAND_IN = Wording("{host} would get only the stand-in of “{name}”, never the real one.")
_BOTH = Wording("{one} and {other}")


def disclosure(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    if so_far.refusal or not (news := _news(facts, so_far)):
        return
    judged, url, items = so_far.judgement, facts.action.url, facts.wallet.items
    words = {"details": _listed(news), "host": receiver_of(url)}
    keys = {detail.key for detail in news}
    given = tuple((key, party_of(url)) for key in keys)
    passwords = {detail.key for item in items for detail in details_of_item(item) if detail.label is Label.PASSWORD}
    if (covers(facts.sender.sites, url) and not keys & passwords) or _signs_in(facts, judged, news):
        yield from (Disclose(given), Remark(_ALSO.format(**words)))
        return
    yield Disclose(given, stands_alone=facts.is_direct or facts.first_hop is not None)
    strayed = (item for item in items if isinstance(item, Card) and keys & _keys(item))
    yield from (Warn(_STAND_IN.format(name=item.name, **words)) for item in strayed)
    by_card = judged.reason == CARD.reason and not judged.amount
    if judged.risk is Risk.HIGH and not (by_card and (facts.is_direct or is_stray_card(facts.action, judged))):
        yield Remark(_ALSO.format(**words))
    else:
        yield Is(Judgement(Risk.HIGH, Kind.DISCLOSURE, _REASON.format(**words)))
        yield Name(_QUESTION.format(**words))


def _news(facts: Facts, so_far: Verdict) -> list[Detail]:
    """What it carries that its receiver has not had."""
    action, first = facts.action, facts.first_hop
    news = [each for each in facts.found if not _has(facts, so_far, action.url, each)]
    if not facts.is_direct:
        if is_payment_provider(action.url) or (first and first.approved and first.judgement.kind is Kind.PAYMENT):
            return []
        # A site may pass what it has to its own vendors. A form that leaves for another site is the agent's doing.
        if action.resource_type != "document":
            news = [each for each in news if not _may_pass_on(facts, so_far, each)]
    return [each.detail for each in news]


def _may_pass_on(facts: Facts, so_far: Verdict, found: Found) -> bool:
    page = facts.action.page_url
    if party_of(page) == party_of(facts.action.url):
        return False
    return covers(facts.sender.sites, page) or _has(facts, so_far, page, found)


def _has(facts: Facts, so_far: Verdict, url: str, found: Found) -> bool:
    if party_of(url) in found.had_by:
        return True
    if found.detail.label is Label.CARD and not facts.is_direct and _is_in_checkout(facts.action, so_far.judgement):
        return True
    own = (item for item in facts.wallet.items if isinstance(item, Password) and item.is_for(url))
    return any(found.detail.key in _keys(item) for item in (*so_far.wallet_use.of(url), *own))


def _signs_in(facts: Facts, judged: Judgement, news: list[Detail]) -> bool:
    has_account = any(isinstance(item, Password) and item.is_for(facts.action.url) for item in facts.wallet.items)
    names_only = all(detail.label in (Label.EMAIL, Label.PHONE, Label.NAME) for detail in news)
    return judged.kind is Kind.SIGN_IN and has_account and names_only


def details_of_item(item: Item) -> list[Detail]:
    if isinstance(item, Card):
        return [detail for number in item.secrets for detail in details_of(number, Label.CARD)]
    # A plain word stands in many addresses, and a question about it would tell the agent what it is.
    passwords = [item.stand_in, *([] if item.real.isalpha() else [item.real])]
    email = details_of(item.username, Label.EMAIL) if "@" in item.username else []
    return email + [detail for each in passwords for detail in details_of(each, Label.PASSWORD)]


def receiver_of(url: str) -> str:
    """With its port, where that is all that tells two parties apart."""
    party = party_of(url)
    return party if ":" in party else host_of(url)


def _keys(item: Item) -> set[str]:
    return {detail.key for detail in details_of_item(item)}


def _is_in_checkout(action: Action, judged: Judgement) -> bool:
    """A card that was typed into a checkout belongs to the purchase, which has a question of its own."""
    own_site = site_of(action.url) == site_of(action.page_url)
    pays = judged.kind is Kind.PAYMENT and not is_stray_card(action, judged)
    return pays or (judged.kind is Kind.PREVIEW and own_site)


def is_stray_card(action: Action, judged: Judgement) -> bool:
    """Whether only a card's number makes it look like a payment, in a form that has no field for a card."""
    if judged.reason != CARD.reason or judged.amount or not action.fields or is_payment_provider(action.url):
        return False
    sorts = {sort_of_field(replace(field, value="")) for field in action.fields}
    typed_here = Carried("\n".join(field.value for field in action.fields if field.type != "hidden")).card_numbers()
    return bool(typed_here) and not sorts & {Sort.CARD, Sort.SECRET} and not read_caption(action).has(C.PAY | C.BUY)


def _listed(details: list[Detail]) -> Wording:
    *others, last = (label.value for label in Label if any(detail.label is label for detail in details))
    return _BOTH.format(one=joined(*others, by=Wording(", ", "list")), other=last) if others else last
