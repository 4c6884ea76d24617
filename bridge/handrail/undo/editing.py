"""Tells an edit, which its form can put back, from a creation or a message, which it cannot.

This only decides what an entry promises. Nothing is sent unless the form, opened afresh, differs from how it began.
"""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from handrail.undo.forms import CHOICES, Edit
from handrail_policies.actions import Action, Kind
from handrail_policies.signs.vocabulary import Concept, Words, read_name, read_words

_EDITING_KINDS = (Kind.EDIT, Kind.SHIPPING_ADDRESS, Kind.SECURITY)
_ALTERS = Concept.CHANGE | Concept.SAVE
_DOES_MORE = Concept.DELETE | Concept.REMOVE | Concept.END | Concept.SHELVE | Concept.FINAL


def is_edit(action: Action, kind: Kind, edits: Sequence[Edit]) -> bool:
    """`edits` has every field of the form, changed or not."""
    if kind not in (*_EDITING_KINDS, Kind.MESSAGE, Kind.OTHER) or action.control is None:
        return False
    is_button = action.control.role not in ("checkbox", "radio", "switch", "combobox", "textbox")
    caption = read_words(action.control.label if is_button else "")
    endings = [_ending(action.url), _ending(action.page_url)]
    if caption.has(_DOES_MORE) and not caption.has(Concept.SAVE):
        return False
    if action.method in ("PUT", "PATCH"):
        return True
    if (caption.has(Concept.CREATE | Concept.SIGN_UP) and not caption.has(_ALTERS)) or any(map(_is_for_new, endings)):
        return False
    texts = [edit for edit in edits if edit.place.type not in (*CHOICES, "hidden")]
    rewritten = any(edit.old.strip() and edit.old != edit.new for edit in texts)
    if kind is Kind.MESSAGE:
        # A contact form comes with the sender's name filled in, so that proves nothing here.
        return rewritten and any(words.has(_ALTERS) for words in (caption, *endings))
    if any(edit.old.strip() for edit in texts):
        return rewritten or kind in _EDITING_KINDS or caption.has(_ALTERS)
    if all(edit.old == edit.new for edit in texts):
        return kind in _EDITING_KINDS or caption.has(_ALTERS) or not is_button
    about = [*endings, *map(read_words, action.headings[:1])]
    changes = any(words.has(Concept.CHANGE) and not words.has(Concept.SAVE) for words in (caption, *about))
    return changes or any(words.has(Concept.SETTINGS | Concept.ACCOUNT) for words in (caption, *about))


def _ending(url: str) -> Words:
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else parts.path
    return read_name(unquote(route.rstrip("/").rpartition("/")[2].partition(".")[0]))


def _is_for_new(ending: Words) -> bool:
    """Unknown words make it a name, as in /cities/new-york."""
    return ending.has(Concept.CREATE | Concept.SIGN_UP) and not ending.has(_ALTERS) and not ending.unknown
