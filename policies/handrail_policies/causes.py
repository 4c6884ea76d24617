"""What ties a write to an act, and what tells the writes that a site makes by itself."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urljoin

from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.risk import EARLIER_STEP, judge
from handrail_policies.sameness import lasting, operation_of, path_shape
from handrail_policies.services import is_captcha_vendor
from handrail_policies.signs.background import is_bot_check, is_routine
from handrail_policies.signs.keys import last_name, names_in, roles_of
from handrail_policies.signs.meaning import Meaning, meaning_of
from handrail_policies.signs.named import named_sign
from handrail_policies.signs.press import CROSSES, pressed_a_button, read_caption
from handrail_policies.signs.request import read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.surroundings import dialog_question
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import read_name, read_words
from handrail_policies.sites import host_of, path_of, site_of

CHECK_PATH = re.compile(r"captcha|turnstile|/cdn-cgi/challenge|/challenge/?$", re.IGNORECASE)

_LEAVES_ROOM = re.compile(r"(?:.*\W)?leave")  # as a socket does whenever its page shows something else
_LAST_ZEROS = re.compile(r"^(\d+\.\d*[1-9]|\d+(?=\.))\.?0+$")  # a typed sum is sent as a number
_MOST_PAIRS = 2000
_SHORTEST_TYPED = 3


def opaque_write(page_url: str) -> Action:
    """A request that says nothing. Set beside an act, its judgement is what that act could do."""
    return Action(
        "POST",
        urljoin(page_url if page_url.startswith("http") else "https://site.invalid", "/x"),
        resource_type="fetch",
    )


def carries_any(action: Action, typed: Iterable[str]) -> bool:
    values = {value.strip() for _, value in read_request(action).pairs}
    texts = (form for text in typed for form in (text.strip(), _LAST_ZEROS.sub(r"\1", text.strip())))
    return any(
        text in values or (len(text) >= 8 and any(text in each for each in values))
        for text in texts
        if len(text) >= _SHORTEST_TYPED
    )


def is_explained(action: Action, judged: Judgement) -> bool:
    """Whether its own act accounts for it, so that an earlier one need not."""
    if judged.risk is Risk.HIGH:
        return not judged.unsure
    if judged.reason == EARLIER_STEP.reason and action.control is not None and pressed_a_button(action):
        return True
    if action.control is None or action.spent:
        return False
    meaning, named = meaning_of(read_caption(action)), named_sign(read_request(action))
    return meaning is not None and (
        action.resource_type == "document" or (named is not None and named.kind is meaning.kind)
    )


def confirms(action: Action) -> bool:
    """Whether its act answers an "Are you sure?"."""
    return bool(action.dialog) or read_caption(action).has(C.YES | C.COMMIT)


def declines(action: Action) -> bool:
    """Whether its press closes a dialog with nothing done. To a question about cancelling, "Cancel" may be the yes."""
    control, caption = action.control, read_caption(action)
    if control is None or not action.dialog or read_words(action.dialog[:1000]).has(C.SHELVE):
        return False  # beside "Undo", closing lets the deed stand
    if control.label.strip() in {"Escape", *CROSSES}:
        return True
    is_plain = not caption.concepts & ~(C.END | C.DISMISS | C.NOT) and not caption.unknown
    is_no = caption.has(C.END | C.DISMISS) and is_plain
    asked = read_words(dialog_question(action) or action.dialog[:300].partition("\n")[0])
    if asked.has(C.END | C.ENDING | C.DISMISS | C.JOIN):
        return is_no and bool(asked.first & C.END) and not caption.has(C.END)
    return is_no


def leads_on(action: Action) -> bool:
    """Whether its caption says that something follows, as "Next" and "Review order" do."""
    caption = read_caption(action)
    return caption.has(C.NEXT) or meaning_of(caption) in (Meaning.PREVIEWS, Meaning.READS)


def sort_of(action: Action) -> int:
    """Equal for writes that do the same thing, to whichever record."""

    def read(_: Action) -> int:
        request = read_request(action)
        deed = (action.call, operation_of(request.pairs[:_MOST_PAIRS]), any(w.has(C.DELETE) for w in request.flags))
        # Socket.IO puts the event's name first in a bare list.
        first = request.body.pairs[:1] if action.method == "SEND" and len(request.body.pairs) > 1 else []
        event = [name for key, name in first if not key and name.isidentifier()]
        return hash((action.method, host_of(action.url), *path_shape(action.url), *deed, *event))

    return action.read_once("sort", read)


def records_of(action: Action) -> int:
    """Equal for writes of one sort that name the same records."""

    def read(_: Action) -> int:
        pairs = read_request(action).pairs[:_MOST_PAIRS]
        named = (pair for pair in pairs if not last_name(pair[0]) or roles_of(pair[0]) & {"identifier", "selection"})
        return hash((route_of(action.url), *named))

    return action.read_once("records", read)


def numbered_in(action: Action) -> frozenset[int]:
    """The things that it names by number. A page that its server draws sends every event alike, but for these."""
    pairs = lasting(read_request(action).pairs[:_MOST_PAIRS])
    named = (pair for pair in pairs if roles_of(pair[0]) & {"identifier", "since", "ambient"} == {"identifier"})
    return frozenset(hash(pair) for pair in named if pair[1].isdecimal())


def values_of(action: Action) -> frozenset[int]:
    request = read_request(action)
    if request.trouble or not request.pairs:
        return frozenset({hash(action.body)})
    return frozenset(map(hash, request.pairs)) | frozenset(hash(key) for key, _ in request.pairs if last_name(key))


def shape_of(action: Action) -> int | None:
    """Equal for a site's writes that differ only in their values. None for one that could be what an act asked for."""
    return action.read_once("shape", _shape_of, action.fields, action.page_url, action.unwatched)


def _shape_of(action: Action) -> int | None:
    if not action.writes or action.method.upper() == "DELETE" or action.resource_type in ("document", ""):
        return None
    request = read_request(action)
    if action.unwatched or not action.page_url or request.body.files or len(request.pairs) > _MOST_PAIRS:
        return None
    values = {value for _, value in request.pairs}
    if any(field.changed and field.value and field.value in values for field in action.fields):
        return None
    # An address or a column's name may hold any word. At either end of a value, "delete" may be the order itself.
    short = {value for value in values if len(value) < 40 and "/" not in value}
    words = (read_name(value) for value in short if not (action.method == "SEND" and _LEAVES_ROOM.fullmatch(value)))
    if any((each.first | each.last) & (C.DELETE | C.REMOVE | C.END | C.PAY | C.BUY | C.SECURE) for each in words):
        return None
    keys = sorted({re.sub(r"\S*\d\S*", "*", " ".join(names_in(key)[:2])) for key, _ in request.body.pairs} - {""})
    return hash((site_of(action.page_url), sort_of(action), *keys))


def is_checks_own(action: Action) -> bool:
    """For a write while a check waits for the person. Anybody can put a word into a query, so that does not count."""
    if is_captcha_vendor(action.url) or CHECK_PATH.search(path_of(action.url)):
        return True
    request = read_request(action)
    is_harmless = judge(replace(action, spent=True)).kind is Kind.BACKGROUND
    return is_harmless and (is_bot_check(action, request) or (is_routine(request) and action.control is None))
