"""An action in plain words: the question that the person is asked, and its line in the timeline."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import takewhile

from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.amounts import format_amount
from handrail_policies.signs.meaning import VERBS
from handrail_policies.signs.surroundings import questions_in
from handrail_policies.signs.vocabulary import read_words
from handrail_policies.sites import host_of, site_of
from handrail_policies.wording import Wording, counted

_LONGEST_CAPTION = 60
_LONGEST_QUESTION = 120
_LONGEST_NAME = 30

_QUESTIONS = {
    Kind.READ: Wording("Open {host}?"),
    Kind.BACKGROUND: Wording("Let the page send data to {host}?"),
    Kind.BASKET: Wording("Change the basket on {host}?"),
    Kind.SIGN_IN: Wording("Sign in or out on {host}?"),
    Kind.PREVIEW: Wording("Go to the next step on {host}?"),
    Kind.SHIPPING_ADDRESS: Wording("Give {host} a shipping address?"),
    Kind.MESSAGE: Wording("Send a message on {host}?"),
    Kind.EDIT: Wording("Save a change on {host}?"),
    Kind.OTHER: Wording("Send a request to {host}?"),
    Kind.PAYMENT: Wording("Pay or order on {host}, for an unknown amount?"),
    Kind.DELETE: Wording("Delete something on {host} for good?"),
    Kind.SECURITY: Wording("Change sign-in details or access on {host}?"),
    Kind.BULK: Wording("Change many things at once on {host}?"),
    Kind.DISCLOSURE: Wording("Give personal details to {host}?"),
    Kind.UNREADABLE: Wording("Send {host} something that Handrail cannot read?"),
}
_LINES = {
    Kind.READ: Wording("Visit to {host}"),
    Kind.BACKGROUND: Wording("Background request to {host}"),
    Kind.BASKET: Wording("Basket change on {host}"),
    Kind.SIGN_IN: Wording("Sign-in or sign-out on {host}"),
    Kind.PREVIEW: Wording("Next step or preview on {host}"),
    Kind.SHIPPING_ADDRESS: Wording("Shipping address for {host}"),
    Kind.MESSAGE: Wording("Message on {host}"),
    Kind.EDIT: Wording("Change on {host}"),
    Kind.OTHER: Wording("Request to {host}"),
    Kind.PAYMENT: Wording("Payment or order on {host}, amount unknown"),
    Kind.DELETE: Wording("Deletion on {host}"),
    Kind.SECURITY: Wording("Change of sign-in details or access on {host}"),
    Kind.BULK: Wording("Bulk change on {host}"),
    Kind.DISCLOSURE: Wording("Personal details for {host}"),
    Kind.UNREADABLE: Wording("Unreadable request to {host}"),
}
_PAY = Wording("Pay {amount} to {host}?")
_PAYMENT = Wording("Payment of {amount} to {host}")
_FINAL_QUESTION = Wording("Do something on {host} that cannot be undone?")
_FINAL_LINE = Wording("Irreversible action on {host}")
_UNSURE_QUESTION = Wording("Send {host} a request that may pay or delete?")
_SEVERAL = {
    _QUESTIONS[Kind.DELETE]: Wording("Delete {count} things on {host} for good?"),
    _QUESTIONS[Kind.MESSAGE]: Wording("Send {count} messages at once on {host}?"),
    _QUESTIONS[Kind.SECURITY]: Wording("Make {count} changes to sign-in details or access on {host}?"),
    _FINAL_QUESTION: Wording("Do {count} things on {host} that cannot be undone?"),
    _UNSURE_QUESTION: Wording("Send {host} {count} requests that may pay or delete?"),
}
_SEVERAL_CHANGED = Wording("Change {count} things at once on {host}?")
_SOME_DELETED = Wording("Change or delete {count} things at once on {host}?")
_CHANGE = Wording("Change of {fields} on {host}")
_CHANGED = Wording("Changed {fields} on {host}")
_CAPTIONED = Wording("{sentence} (“{caption}”)")
_NO_HOST = Wording("this page")
_SELF_EXPLAINING = frozenset({Kind.READ, Kind.BACKGROUND, Kind.SIGN_IN, Kind.SHIPPING_ADDRESS})


def headline(action: Action, judgement: Judgement) -> Wording:
    """The question. It may quote the control's caption, which is the page's text: redact it before storing it."""
    return _fill(_question(judgement), _PAY, action, judgement, host_of(action.url))


def headline_of_several(action: Action, judgements: Iterable[Judgement], count: int) -> Wording:
    """The question for like writes from one press, each judged by itself. Redact it as a `headline`."""
    each = {_question(judgement) for judgement in judgements}
    if len(each) == 1:
        words = _SEVERAL.get(each.pop(), _SEVERAL_CHANGED)
    else:
        words = _SOME_DELETED if _QUESTIONS[Kind.DELETE] in each else _SEVERAL_CHANGED
    return _captioned(words.format(count=count, host=host_of(action.url)), _caption(action))


def _question(judgement: Judgement) -> Wording:
    return _FINAL_QUESTION if judgement.final else _UNSURE_QUESTION if judgement.unsure else _QUESTIONS[judgement.kind]


def summary(action: Action, judgement: Judgement) -> Wording:
    """A timeline line that is true whether or not the action was sent."""
    site = host_of(action.url) if judgement.risk is Risk.HIGH else _site_name(action)
    if fields := _changed_fields(action, judgement):
        return _CHANGE.format(fields=fields, host=site or _NO_HOST)
    usual = _LINES[Kind.OTHER if judgement.unsure else judgement.kind]
    if usual is _LINES[Kind.SIGN_IN] and any(each.type == "password" and each.value for each in action.fields):
        usual = Wording("Sign-in on {host}")
    return _fill(_FINAL_LINE if judgement.final else usual, _PAYMENT, action, judgement, site)


def confirmed_summary(action: Action, judgement: Judgement) -> Wording | None:
    """What the line becomes once the action is confirmed, where there is more to say."""
    fields = _changed_fields(action, judgement)
    return _CHANGED.format(fields=fields, host=_site_name(action) or _NO_HOST) if fields else None


def _site_name(action: Action) -> str:
    """The part of the page's title that spells the host's own name, so that no site can pass for another."""
    host, parts = host_of(action.url), re.split(r" [-–—·•|‹»/] |[|｜]|: ", action.page_title[:300].strip(" -|"))
    if site_of(action.url) != site_of(action.page_url):
        return host
    if host in ("localhost", "127.0.0.1", "::1"):  # it has no name to compare with
        return (_plain(parts[-1], _LONGEST_NAME) if len(parts) > 1 else "") or host
    own = site_of(action.url).partition(".")[0].replace("-", "")
    names = (_plain(part, _LONGEST_NAME) for part in parts)
    return next((name for name in names if re.sub(r"[ '’-]", "", name).lower() == own), host)


def _changed_fields(action: Action, judgement: Judgement) -> Wording | None:
    if judgement.kind is not Kind.EDIT or judgement.risk is Risk.HIGH or not judgement.caused:
        return None
    changed = [each for each in action.fields if each.type != "hidden" and each.initial not in (None, each.value)]
    names = list(dict.fromkeys(_plain(each.label.strip(" *:："), _LONGEST_NAME) for each in changed))
    if len(names) > 2:
        return counted("{n} field", "{n} fields", len(names))
    if not names or not all(names) or any(each.type in ("checkbox", "radio") for each in changed):
        return None
    names = [name.lower() if name.isascii() and name[1:].islower() else name for name in names]
    return Wording("{one} and {other}").format(one=names[0], other=names[1]) if names[1:] else Wording.verbatim(*names)


def _fill(sentence: Wording, priced: Wording, action: Action, judgement: Judgement, site: str) -> Wording:
    host = site or _NO_HOST
    if judgement.kind is Kind.PAYMENT and judgement.amount:
        return priced.format(amount=format_amount(judgement.amount), host=host)
    caption = _caption(action) if judgement.caused and judgement.kind not in _SELF_EXPLAINING else ""
    return _captioned(sentence.format(host=host), caption)


def _captioned(sentence: Wording, caption: str) -> Wording:
    return _CAPTIONED.format(sentence=sentence, caption=caption) if caption else sentence


def _caption(action: Action) -> str:
    if action.control is None or action.unwatched or action.spent:
        return ""
    caption = _plain(action.control.label, _LONGEST_CAPTION)
    # "Yes" and "Delete" do not say which thing is meant, and the site's question may.
    # Once a dialog's fields have begun, a question is a label or a hint.
    labels = {each.label.strip(" *:：") for each in action.fields} - {""}
    opening = takewhile(lambda line: line.strip(" *:：") not in labels, action.dialog[:1000].splitlines())
    asked = (_plain(line, _LONGEST_QUESTION) for line in opening if " " not in caption)
    return next((line for line in asked if _says_what(line)), caption)


def _says_what(line: str) -> bool:
    return bool(questions_in(line)) and read_words(line).has(VERBS)


def _plain(text: str, longest: int) -> str:
    # Direction marks and quotes would let a page rewrite the sentence around its caption.
    words = " ".join(text[:1000].split())
    caption = "".join(char for char in words if unicodedata.category(char)[0] != "C" and char not in "“”").strip()
    # Cutting a long caption could leave half a secret, which redaction would no longer recognise.
    return caption if len(caption) <= longest else ""
