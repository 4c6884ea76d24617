"""The press that a request is blamed on, and what its caption says."""

import re
from functools import lru_cache

from handrail_policies.actions import Action, Control, Kind
from handrail_policies.signs.meaning import VERBS, Meaning, meaning_of
from handrail_policies.signs.paying import CHOICE_ROLES
from handrail_policies.signs.request import Request
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, is_in_known_language, read_words
from handrail_policies.sites import site_of
from handrail_policies.wording import Wording

CONTROL = Wording("The control that was clicked")
_TYPED_ROLES = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "listbox", "textarea", "select"})
SENTENCE = re.compile(r"[^\n?？!！。]+?(?:[?？!！。\n]|\.(?=\s)|$)")
_PLUS = re.compile(r" [A-Z]\w+\+")
_OWNED_NAME = re.compile(r" (?:my|your) [A-Z]")
QUOTED = re.compile(r"“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|\"[^\"]*\"")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")
CROSSES = frozenset("×✕✖xX")
LOW_KINDS = (Kind.BASKET, Kind.SIGN_IN, Kind.SHIPPING_ADDRESS, Kind.PREVIEW, Kind.READ)


def follows_click(action: Action) -> bool:
    return action.control is not None and not (action.unwatched or action.chatter or action.spent)


def pressed_caption(action: Action) -> Words:
    """Empty where no press is blamed for the request."""
    return read_caption(action) if follows_click(action) else Words()


def press_meaning(action: Action) -> Meaning | None:
    return meaning_of(pressed_caption(action))


def is_bare_bin(action: Action) -> bool:
    control = action.control
    if control is None or any(map(str.isalpha, control.label[:100])):
        return False
    return control.look == "bin" or "\N{WASTEBASKET}" in control.label


def pressed_a_button(action: Action) -> bool:
    """Typing and choosing only fill a form in. Enter sends it."""
    control = action.control
    if control is None or (control.how == "key" and control.role != "searchbox"):
        return True
    return control.role not in _TYPED_ROLES | CHOICE_ROLES


def commands_nothing(action: Action, request: Request) -> bool:
    """A script's POST of which no name, value or press says that it changes what it names. Pages look things up so."""
    if action.unwatched or request.method != "POST" or action.resource_type not in ("fetch", "xhr"):
        return False
    if request.names(VERBS) or request.flags or request.mutations or request.values("switch"):
        return False
    if not follows_click(action):
        return True
    caption = read_caption(action)
    if action.control and action.control.role in ("link", "tab") and not caption.has(VERBS):
        return True
    meaning = meaning_of(caption)
    return meaning.kind in (*LOW_KINDS, Kind.PAYMENT) if meaning else caption.has(C.CHECKOUT)


def read_caption(action: Action) -> Words:
    control = action.control
    if control is None or control.role in _TYPED_ROLES:
        return Words()
    if control.how in ("script", "tool"):
        return _read_call(control)
    # A caption may quote the title of what it acts on: Edit “How to pay less”.
    label = without_typed(control.label, action)
    return _without_brand(QUOTED.sub(" ", label[:1000]).strip() or label, site_of(action.page_url).partition(".")[0])


@lru_cache(maxsize=256)
def _without_brand(text: str, site: str) -> Words:
    """The site's own name says nothing, and a name inside a phrase must not break it: "Link Acme account"."""
    own = re.search(rf"(?<= ){' ?'.join(map(re.escape, site))}\b", text, re.IGNORECASE) if site else None
    plain = text.replace(own[0], "") if own and (" " in own[0] or _is_unknown(own[0])) else text
    words, parts = read_words(plain), plain.split()
    # To end a thing that has a name, as in "Cancel my Acme", is to end a contract with it.
    is_named = (plain != text or _OWNED_NAME.search(text)) and words.length - words.unknown == 1
    if is_named and words.first & C.END and not words.has(C.DISMISS):
        return words.about(C.SUBSCRIPTION)
    if _PLUS.search(text):
        words = words.about(C.PLAN)
    ends = read_words(f"{parts[0]} {parts[-1]}") if 2 < len(parts) < 6 else Words()
    return words.about(ends.first & ends.last & (C.PAY | C.DELETE | C.SECURE | C.FINAL))


def _is_unknown(word: str) -> bool:
    return not read_words(word).concepts and not is_in_known_language(word)


@lru_cache(maxsize=256)
def _read_call(control: Control) -> Words:
    """A script may do more than its names say, so only a grave one counts. A tool is what it is called."""
    names = [read_words(_WORD_BREAK.sub(" ", name)) for name in control.label.split(", ")[:50]]
    described = read_words(next(iter(SENTENCE.findall(control.detail[:300])), ""))
    grave = (words for words in (*names, described) if (meaning := meaning_of(words)) and meaning.is_high)
    return next(grave, names[0] if control.how == "tool" and not control.consequential else Words())


def without_typed(text: str, action: Action) -> str:
    """What the agent typed into a message is no signal, even where the page repeats it."""
    for field in action.fields[:200]:
        typed = field.value.strip()
        # A single word may be the "DELETE" that a dialog asks to be typed, and a caption is never all typed text.
        is_prose = field.type == "textarea" or (field.type in ("text", "search") and typed.count(" ") > 2)
        if is_prose and len(typed) > 7 and field.value != field.initial and typed != text.strip():
            text = text.replace(typed, " ")
    return text
