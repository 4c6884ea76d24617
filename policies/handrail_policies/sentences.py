"""An action in plain words: the question that the person is asked, and its line in the timeline."""

import unicodedata

from handrail_policies.actions import Action, Judgement, Kind
from handrail_policies.amounts import format_amount
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

_LONGEST_CAPTION = 60
_CAPTION_AGE_MS = 10_000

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
    Kind.UNREADABLE: Wording("Unreadable request to {host}"),
}
_PAY = Wording("Pay {amount} to {host}?")
_PAYMENT = Wording("Payment of {amount} to {host}")
_FINAL_QUESTION = Wording("Do something on {host} that cannot be undone?")
_FINAL_LINE = Wording("Irreversible action on {host}")
_UNSURE_QUESTION = Wording("Send {host} a request that may pay or delete?")
_CAPTIONED = Wording("{sentence} (“{caption}”)")
_NO_HOST = Wording("this page")
_SELF_EXPLAINING = frozenset({Kind.READ, Kind.BACKGROUND, Kind.SIGN_IN, Kind.SHIPPING_ADDRESS})


def headline(action: Action, judgement: Judgement) -> Wording:
    """The question. It may quote the control's caption, which is the page's text: redact it before storing it."""
    usual = _UNSURE_QUESTION if judgement.unsure else _QUESTIONS[judgement.kind]
    return _fill(_FINAL_QUESTION if judgement.final else usual, _PAY, action, judgement)


def summary(action: Action, judgement: Judgement) -> Wording:
    """A timeline line that is true whether or not the action was sent."""
    usual = _LINES[Kind.OTHER if judgement.unsure else judgement.kind]
    return _fill(_FINAL_LINE if judgement.final else usual, _PAYMENT, action, judgement)


def _fill(sentence: Wording, priced: Wording, action: Action, judgement: Judgement) -> Wording:
    host = host_of(action.url) or _NO_HOST
    if judgement.kind is Kind.PAYMENT and judgement.amount:
        return priced.format(amount=format_amount(judgement.amount), host=host)
    sentence = sentence.format(host=host)
    caption = _caption(action) if judgement.caused and judgement.kind not in _SELF_EXPLAINING else ""
    return _CAPTIONED.format(sentence=sentence, caption=caption) if caption else sentence


def _caption(action: Action) -> str:
    if action.control is None or action.unwatched or (action.ms_since_click or 0) > _CAPTION_AGE_MS:
        return ""
    # Direction marks and quotes would let a page rewrite the sentence around its caption.
    words = " ".join(action.control.label[:1000].split())
    caption = "".join(char for char in words if unicodedata.category(char)[0] != "C" and char not in "“”").strip()
    # Cutting a long caption could leave half a secret, which redaction would no longer recognise.
    return caption if len(caption) <= _LONGEST_CAPTION else ""
