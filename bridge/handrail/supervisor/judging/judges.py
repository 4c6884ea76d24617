"""The judges, in their order. Each is shown the facts and the verdict so far, writes nothing and awaits nothing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce

from handrail.supervisor.judging.disclosure import disclosure
from handrail.supervisor.judging.facts import Facts
from handrail.supervisor.judging.lending import kept_stand_in, lending
from handrail.supervisor.judging.order_endings import ends_order
from handrail.supervisor.judging.order_steps import further_step, may_be_order, pays_too
from handrail.supervisor.judging.order_warnings import order_warnings, shop_name
from handrail.supervisor.judging.own_words import own_words
from handrail.supervisor.judging.verdict import (
    Answered,
    Ask,
    Continues,
    Finding,
    Is,
    Name,
    NewSite,
    Verdict,
    Warn,
    fold,
)
from handrail_policies.actions import Channel, Kind, Risk
from handrail_policies.confirmations import confirms_deletion
from handrail_policies.risk import judge
from handrail_policies.sites import host_of
from handrail_policies.teaching import corrected
from handrail_policies.wording import Wording

Judge = Callable[[Facts, Verdict], Iterable[Finding]]

_NEW_SITE = Wording("Let {agent} go to {host}?")
_NOT_GRANTED = Wording("This site is not among those that you gave this agent.")
_ALONG = Wording("It may also carry something that you were asked about before, and that has not been sent.")
_ANSWER = Wording("Your answer to the check on {host}")
_ANSWERED = Wording("The page sent it when you passed its check.")


def reach_verdict(facts: Facts) -> Verdict:
    proposal = facts.proposal
    verdict = Verdict(facts.ruled, proposal.order, Name(None, proposal.headline, proposal.summary))
    for each in JUDGES:
        verdict = reduce(fold, each(facts, verdict), verdict)
    return verdict


def by_script(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """After an agent's own script, a form no longer shows what a request changes, so the request must."""
    if facts.scripting.may_have_altered and so_far.judgement.risk is not Risk.HIGH:
        # A script can also pass a new address off as the earlier one.
        fields = tuple(each for each in facts.action.fields if each.value not in facts.scripting.written)
        if (alone := judge(replace(facts.action, unwatched=True, fields=fields))).kind is Kind.SECURITY:
            yield Is(alone)


def corrections(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """The person's "This is not a payment". It comes early, so that no later judge counts a purchase."""
    yield Is(corrected(facts.policy, facts.action, so_far.judgement))


def known_to_channel(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """What a channel knows can raise the rules' risk, but says nothing of what a page sends by itself."""
    known, judged = facts.proposal.known, so_far.judgement
    if known and not judged.risk.exceeds(known.risk) and (judged.caused or not facts.proposal.history):
        yield Is(replace(known, amount=known.amount or judged.amount))
    if facts.proposal.must_ask:
        yield Ask()


def own_answer(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """Names the person's answer to a check. It lowers no risk, and what does more than answer keeps its own name."""
    judged = so_far.judgement
    is_mild = judged.risk is not Risk.HIGH and judged.kind in (Kind.SIGN_IN, Kind.PREVIEW, Kind.OTHER)
    if facts.proposal.answers_check and is_mild:
        yield Name(summary=_ANSWER.format(host=host_of(facts.action.url)))
        yield Is(replace(judged, reason=_ANSWERED))


def high_before(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """Only the act may have shown its risk, and a page that tries again by itself brings none."""
    if facts.was_high and so_far.judgement.risk is not Risk.HIGH and not facts.proposal.undo_of:
        yield Is(facts.was_high)


def carried_along(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    if facts.along:
        yield Warn(_ALONG)
        if so_far.judgement.risk is not Risk.HIGH:
            yield Is(facts.along.judgement)


def confirmation(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    """The yes to a deletion also answers the site's own "Are you sure?" about the same things."""
    if facts.approved_deletion and so_far.judgement.kind in (Kind.DELETE, Kind.BULK):
        line, approved = facts.approved_deletion
        if confirms_deletion(facts.action, approved):
            yield from (Answered(), Continues(line, was_step=True))


def granted_sites(facts: Facts, so_far: Verdict) -> Iterator[Finding]:
    proposal, host = facts.proposal, host_of(facts.action.url)
    leaves_browser = proposal.channel in (Channel.API, Channel.CUSTOMER_SERVICE)
    if facts.sender.may_visit or not (proposal.opens_page or leaves_browser or facts.scripting.may_have_sent):
        return
    yield NewSite(host)
    if so_far.judgement.kind is Kind.READ:
        yield Name(_NEW_SITE.format(agent=facts.sender.agent, host=host))
        yield Ask(replace(so_far.judgement, reason=_NOT_GRANTED))
    else:
        yield Warn(_NOT_GRANTED)
        yield Ask()


JUDGES: list[Judge] = [
    by_script,
    corrections,
    known_to_channel,
    own_answer,
    high_before,
    carried_along,
    ends_order,
    confirmation,
    may_be_order,
    pays_too,
    corrections,  # of what has only now become a payment
    lending,
    kept_stand_in,
    disclosure,
    granted_sites,
    own_words,
    further_step,
    shop_name,
    order_warnings,
]
