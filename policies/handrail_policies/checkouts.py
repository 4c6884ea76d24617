"""Tells a checkout's earlier steps from its last. All of them may go to one address, with the total in view."""

from dataclasses import replace
from urllib.parse import urljoin

from handrail_policies.actions import Action
from handrail_policies.amounts import has_sum
from handrail_policies.signs.meaning import Meaning, meaning_of
from handrail_policies.signs.paying import has_card, has_token
from handrail_policies.signs.press import follows_click, pressed_a_button, read_caption
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.routes import is_pages_own
from handrail_policies.signs.surroundings import dialog_meaning
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words
from handrail_policies.sites import site_of

_CHARGES = C.PAY | C.BUY | C.COMMIT
_STAGES = C.SHIPPING | C.CHECKOUT | C.PAY_THING | C.PAYMENT_METHOD | C.PREVIEW | C.MESSAGE | C.LOOK | C.BASKET


def at_plain_address(action: Action) -> Action | None:
    """The request without an address that only says "checkout". None if the request itself says that it pays."""
    request = read_request(action)
    if not action.writes or action.unwatched or request.trouble or site_of(action.url) != site_of(action.page_url):
        return None
    if has_card(request) or has_token(request):
        return None
    if request.flags and not (has_further_step(action) and all(map(_confirms_step, request.flags))):
        return None
    if request.names(_CHARGES) and not (has_further_step(action) and _only_submits(action, request)):
        return None
    is_vague = is_pages_own(action) or request.place & C.CHECKOUT
    return replace(action, url=urljoin(action.url, "/x"), readings={}) if is_vague else action


def _confirms_step(flag: Words) -> bool:
    """A step's button may be named `commit` or `confirm_address`."""
    return not flag.concepts & ~(C.COMMIT | C.SHIPPING | C.LOOK)


def _only_submits(action: Action, request: Request) -> bool:
    """A shop's forms may say `action=process` at every step."""
    is_bare = all(
        words.concepts == C.COMMIT and words.length == 1 for words in request.operations if words.has(_CHARGES)
    )
    is_form = action.resource_type == "document" or action.url == action.page_url
    return is_form and is_bare and not request.tail.has(_CHARGES)


def does_something_else(action: Action) -> bool:
    """Whether its act is known not to order."""
    if not follows_click(action):
        return bool(action.call)  # every server action goes to the page's own address
    caption = read_caption(action)
    if not pressed_a_button(action):
        return action.control is not None and action.control.role != "typing"
    if caption.has(C.PAY | C.BUY) or has_sum(action.control.label if action.control else ""):
        return False
    if caption.first & C.OPENS:
        return caption.has(_STAGES)
    if caption.has(C.PAY_THING | C.PAYMENT_METHOD):
        return False
    is_plain = meaning_of(caption) in (Meaning.READS, Meaning.SIGNS_IN, Meaning.PREVIEWS) and not caption.unknown
    return is_plain or caption.has(C.SHIPPING | C.BASKET) or _refreshes_section(action, caption)


def _refreshes_section(action: Action, caption: Words) -> bool:
    """After an edit, a checkout on one page posts each of its sections to an address of that section's own."""
    only_edits = caption.length and not caption.unknown and not caption.concepts & ~(C.CHANGE | C.SAVE | C.REMOVE)
    is_section = read_request(action).place & C.CHECKOUT and not is_pages_own(action)
    return bool(only_edits and is_section) and action.resource_type != "document" and not action.dialog


def has_further_step(action: Action) -> bool:
    """Whether the page shows so, and neither the caption nor a dialog says otherwise."""
    meaning = meaning_of(read_caption(action))
    is_priced = action.control is not None and has_sum(action.control.label)
    return action.has_further_step and not (is_priced or (meaning and meaning.is_high) or dialog_meaning(action))
