"""Weigh the status, the body, the messages and the next page against each other."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urljoin

from handrail_policies.actions import State
from handrail_policies.outcomes import reasons
from handrail_policies.outcomes.challenge_headers import intercepted_by
from handrail_policies.outcomes.echo import Echo, open_envelope, read_choices, read_echo
from handrail_policies.outcomes.evidence import MAX_TEXT, Evidence, Finding, Line, Offer, PagePart, Reply, shorten
from handrail_policies.outcomes.markup import Page, decode, read_html
from handrail_policies.outcomes.payments import weigh_payment
from handrail_policies.outcomes.prose import MAX_SENTENCES, Known, conclude, statements
from handrail_policies.outcomes.references import may_be_reference
from handrail_policies.outcomes.structured import complaint_in, leads_on, parse, read_json, record_about, reference_of
from handrail_policies.outcomes.words import key
from handrail_policies.sites import origin_of

_MAX_URL = 4000
_FEW_LINES = 3
_MAX_MESSAGES = 200
_SIGN_IN = re.compile(
    r"[/._-](?:log[-_]?[io]n|sign[-_]?in|sso|sessions?/new|authorize|anmelden|anmeldung|connexion|iniciar-sesion)(?![a-z])",
    re.I,
)
_COME_BACK = re.compile(
    r"[?&][\w.]{0,20}(?:next|return|redirect|continue|back|dest|goto|from|service)[\w.]{0,20}=", re.I
)
_THANKS = re.compile(r"^[^?]*/(?:thank[-_]?you|thanks|(?:checkout|order)[-_/](?:success|received))(?:\.\w+|/)?$", re.I)
_TONES = {"success": PagePart.SUCCESS, "error": PagePart.ERROR}
_REDIRECTS = (301, 302, 303, 307, 308)


def assess(evidence: Evidence) -> Finding:
    """How an action stands. Reads at most `MAX_BODY_BYTES` of the last reply, in linear time, and never raises."""
    if evidence.lost:
        # Whatever the page shows now is its script's guess: it did not hear the answer either.
        return Finding(State.UNCERTAIN, reasons.LOST, quote=shorten(evidence.lost), lost=True)
    last = evidence.replies[-1] if evidence.replies else Reply(0, "", {})
    # A 307 or 308 repeats the write elsewhere. After any other redirect, a reply answers a mere read.
    answer = next((reply for reply in evidence.replies if reply.status not in (307, 308)), last)
    known = Known(evidence.before_text, evidence.typed, payment=evidence.payment)
    data, page = _read_body(last)
    data, has_result = open_envelope(evidence.request, data)
    said = _read_words(evidence, page, known)
    if _routed_to(answer) and said and said.state is State.PROCESSING and not said.reference:
        said = None  # the page that sent it is still busy, and the next one will tell

    if answer.status >= 500 or answer.status == 408:
        return Finding(State.UNCERTAIN, reasons.SERVER_ERROR.format(status=answer.status), quote=complaint_in(data))
    if vendor := intercepted_by(answer.status, answer.headers):
        return Finding(State.FAILED, reasons.CHALLENGED.format(vendor=vendor))
    if answer.status >= 400 or "problem+json" in answer.headers.get("content-type", "").lower():
        told = said.quote if said and said.state is State.FAILED else ""
        quote = complaint_in(data) or told or _opening(page)
        return Finding(State.FAILED, reasons.REJECTED.format(status=answer.status), quote=quote)
    if last.status >= 400:
        return Finding(State.UNCERTAIN, reasons.NEXT_PAGE_BROKEN.format(status=last.status))
    if detour := _sign_in_detour(answer, last, said):
        return detour

    if evidence.payment:
        chosen = read_choices(evidence.request, last) if isinstance(data, dict) else Echo()
        stated = weigh_payment(_read_answer(answer, last, data, known, chosen), data, answer.url, evidence.request)
    else:
        stated = _read_answer(answer, last, data, known, read_echo(evidence.request, last, data))
        if has_result and stated is None and not leads_on(data):
            stated = Finding(State.CONFIRMED, reasons.ACCEPTED)
    finding = _reconcile(stated, said) if stated and said else stated or said
    if finding is None and evidence.payment and _led_to_thanks(answer, last):
        finding = Finding(State.CONFIRMED, reasons.SAID_DONE, quote=_opening(page))
    if finding and evidence.payment and finding.state is State.UNCERTAIN and finding.reason == reasons.NOTHING:
        finding = replace(finding, reference=None)  # it may be a token's id
    # A form that was cleared after sending marks its empty fields too, so this never outweighs a success.
    undecided = finding is None or finding.reason in (reasons.NOTHING, reasons.FURTHER_STEP)
    if undecided and (evidence.invalid_fields > 0 or page.invalid_fields):
        return Finding(State.FAILED, reasons.FORM_ERRORS, quote=finding.quote if finding else "")
    opening = _opening(page) if len(page.lines) <= _FEW_LINES else ""
    return replace(finding or Finding(State.UNCERTAIN, reasons.NOTHING, quote=opening), offer=_offer(page, last.url))


def follow_up(reference: str, reply: Reply, *, payment: bool = False) -> Finding | None:
    """The end of a `processing` action, if this later reply is about its reference and tells of one."""
    if not reference or not 200 <= reply.status < 300 or reply.status == 202:
        return None  # a poll that fails says nothing of the action
    mention = re.compile(rf"(?<![A-Za-z0-9_.:-]){re.escape(reference)}(?![A-Za-z0-9_-])")
    addressed = mention.search(unquote(reply.url[:_MAX_URL]))
    data, page = _read_body(reply)
    known = Known(payment=payment)
    if data is None:
        lines = page.lines if addressed else [line for line in page.lines if mention.search(line.text)]
        finding = conclude(list(statements(lines, known)), known)
        if finding and finding.reason == reasons.GAVE_REFERENCE:
            return None
    else:
        record = record_about(data, reference)
        # A query may name one thing while asking for another: "?after=ID".
        its_own = addressed and ("?" not in addressed.string[: addressed.start()] or reference_of(data) is None)
        if record is None and not (its_own and isinstance(data, dict)):
            return None
        finding = read_json(record or data, "", known, poll=True)
        if payment:
            finding = weigh_payment(finding, record or data, "", None)
    if finding and finding.reason == reasons.CANCELLED:
        finding = replace(finding, state=State.FAILED)
    if finding and finding.state in (State.CONFIRMED, State.FAILED):
        return replace(finding, reference=finding.reference or reference)
    return None


def _read_body(reply: Reply) -> tuple[Any, Page]:
    kind = reply.headers.get("content-type", "").lower()
    if reply.status in _REDIRECTS or (kind and not re.search("json|html|xml|text/plain", kind)):
        return None, Page()
    text = decode(reply)
    if (data := parse(text)) is not None or "json" in kind or text.lstrip().startswith(("{", "[")):
        return data, Page()
    if "text/plain" in kind:
        lines = text[:MAX_TEXT].splitlines()
        return None, Page(
            [Line(line, PagePart.MESSAGE if len(lines) <= _FEW_LINES else PagePart.BODY) for line in lines]
        )
    return None, read_html(text)


def _offer(page: Page, url: str) -> Offer | None:
    if len(page.offers) == 1:
        with suppress(ValueError):
            offer = replace(page.offers[0], url=urljoin(url, page.offers[0].url))
            return offer if origin_of(offer.url) == origin_of(url) else None
    return None


def _opening(page: Page) -> str:
    return shorten(" ".join(line.text for line in page.lines[:_FEW_LINES] if line.place is not PagePart.FURNITURE))


def _read_words(evidence: Evidence, page: Page, known: Known) -> Finding | None:
    shown = [line for line in evidence.page_text[:MAX_TEXT].splitlines() if line.strip()]
    lines = page.lines
    if shown:
        # The browser knows what style sheets hide; the markup knows what each line is.
        visible = {key(line) for line in shown}
        joined = key("".join(shown))
        lines = [line for line in lines[:MAX_SENTENCES] if key(line.text) in visible or key(line.text[:80]) in joined]
        marked = {key(line.text) for line in lines}
        new = [line for line in shown[:MAX_SENTENCES] if key(line) not in marked and not known.stood_before(line)]
        # When little else changed, what did change is the page's answer.
        place = PagePart.HEADING if len(new) <= _FEW_LINES and not lines else PagePart.BODY
        kept = set(new)
        lines += [Line(line, place if line in kept else PagePart.BODY) for line in shown if key(line) not in marked]
    messages = (
        Line(line, _TONES.get(evidence.tones.get(text, ""), PagePart.MESSAGE))
        for text in evidence.messages[:_MAX_MESSAGES]
        for line in text[:MAX_TEXT].splitlines()
    )
    return conclude([*statements(messages, known, fresh=True), *statements(lines, known)], known)


def _routed_to(reply: Reply) -> str:
    """Where a server action sends its page. The page's own script goes there, so no request follows."""
    return reply.headers.get("x-action-redirect", "")[:_MAX_URL].partition(";")[0]


def _sign_in_detour(answer: Reply, last: Reply, said: Finding | None) -> Finding | None:
    if (answer.status not in _REDIRECTS and not _routed_to(answer)) or _is_sign_in(answer.url):
        return None
    target = _routed_to(answer) or answer.headers.get("location", last.url)[:_MAX_URL]
    if not (_is_sign_in(target) or _is_sign_in(last.url)) or (said and said.reason == reasons.SAID_DONE):
        return None
    # A changed password or a deleted account ends at sign-in too, but is not offered a way back.
    if _is_sign_in(target) and (_COME_BACK.search(target) or (said and said.state is State.FAILED)):
        return Finding(State.FAILED, reasons.SIGNED_OUT)
    return Finding(State.UNCERTAIN, reasons.AT_SIGN_IN)


def _led_to_thanks(answer: Reply, last: Reply) -> bool:
    """Programmers name the page after an order in English, whatever it says. A query might tell it of a failure."""
    is_named = _THANKS.search(last.url[:_MAX_URL]) and origin_of(last.url) == origin_of(answer.url)
    return answer.status in _REDIRECTS and last.status == 200 and bool(is_named)


def _is_sign_in(url: str) -> bool:
    return bool(_SIGN_IN.search(url[:_MAX_URL].partition("?")[0]))


def _read_answer(answer: Reply, last: Reply, data: Any, known: Known, echo: Echo) -> Finding | None:
    """What the status and a JSON body state."""
    stated = read_json(data, answer.url[:_MAX_URL], known, edit=echo.saved and echo.edit) if data is not None else None
    reference = reference_of(data) or _located(last)
    if last.status == 202 and (stated is None or stated.state is State.CONFIRMED):
        return Finding(State.PROCESSING, reasons.IN_PROGRESS, reference, stated.quote if stated else "")
    if echo.stale and (stated is None or stated.state is State.CONFIRMED):
        return Finding(State.UNCERTAIN, reasons.STALE)
    if echo.saved and echo.edit and stated is None:
        return Finding(State.CONFIRMED, reasons.ECHOED)  # the id of what existed already is no receipt
    if stated and stated.state is State.PROCESSING:
        return replace(stated, reference=stated.reference or reference)
    # What was sent serves to know a later reply by, but it is no receipt.
    reference = reference_of(data, echo.repeated) or _located(last)
    if stated:
        is_repeated = stated.reference and key(stated.reference) in echo.repeated
        return replace(stated, reference=reference) if is_repeated else stated
    if answer.status in (201, 204):
        return Finding(State.CONFIRMED, reasons.STATUS_DONE.format(status=answer.status), reference)
    if reference and isinstance(data, dict):
        if leads_on(data):
            return Finding(State.UNCERTAIN, reasons.FURTHER_STEP, reference)
        return Finding(State.CONFIRMED, reasons.GAVE_REFERENCE, reference, reference)
    return Finding(State.CONFIRMED, reasons.ECHOED) if echo.saved else None


def _located(reply: Reply) -> str | None:
    """The id in the address of what was made, or of where to ask about it."""
    if reply.status not in (201, 202):
        return None
    address = reply.headers.get("operation-location") or reply.headers.get("location", "")
    path = re.sub(r"^(?:\w{1,10}:)?//[^/]*", "", address[:_MAX_URL]).partition("?")[0]
    for part in reversed(path.split("/")):
        if re.fullmatch(r"(?!v\d+$)(?=.*\d)[\w-]{1,64}", part, re.ASCII) and may_be_reference(part):
            return part
    return None


def _reconcile(stated: Finding, said: Finding) -> Finding:
    """The server's own statement leads. The page may add a reference, or cast doubt."""
    if stated.state is State.FAILED:
        return stated
    if said.state is State.FAILED:
        if stated.state is State.UNCERTAIN and stated.reason != reasons.MIXED:
            return said
        return Finding(State.UNCERTAIN, reasons.MIXED, stated.reference, said.quote)
    if stated.reason == reasons.NOTHING or (stated.reason == reasons.CANCELLED and said.state is State.CONFIRMED):
        return replace(said, reference=said.reference or stated.reference)
    # A reply that only pointed onwards is overtaken by the numbered page of thanks that it led to.
    if (
        stated.reason == reasons.FURTHER_STEP
        and not stated.quote
        and said.reason == reasons.SAID_DONE
        and said.reference
    ):
        return said
    if stated.reason in (reasons.GAVE_REFERENCE, reasons.ACCEPTED) and said.state is not State.CONFIRMED:
        return replace(said, reference=stated.reference)
    if stated.state is State.CONFIRMED and said.state is State.CONFIRMED:
        return replace(stated, reference=said.reference or stated.reference, quote=said.quote)
    return replace(stated, reference=stated.reference or said.reference)
