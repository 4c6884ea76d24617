"""What a press and its page say about the request that they caused."""

from handrail_policies.actions import Action, Kind
from handrail_policies.signs.meaning import Meaning, Sign, is_easily_replaced, meaning_of
from handrail_policies.signs.paying import CHOICE_ROLES, switches_renewal_off
from handrail_policies.signs.press import (
    CONTROL,
    CROSSES,
    LOW_KINDS,
    follows_click,
    is_bare_bin,
    pressed_a_button,
    read_caption,
)
from handrail_policies.signs.reading import ASKS_AFTER
from handrail_policies.signs.request import Request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.surroundings import (
    GENERIC,
    PER_PERIOD,
    PRICED,
    dialog_meaning,
    dialog_question,
    names_price,
    section_sign,
    surroundings_sign,
)
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, read_name, read_words
from handrail_policies.wording import Wording

_CHOICE = Wording("The option that was chosen")
_DIALOG = Wording("The dialog around the click")
_ASKED = Wording("What the site asked to confirm")
UNSURE = Sign(Kind.UNREADABLE, Wording("Handrail is unsure what it does, with money or deletion in view."), unsure=True)
_CHOSEN_DEEDS = C.DELETE | C.REMOVE | C.FINAL
_SWITCHES = C.CHANGE | C.CREATE | C.REMOVE | C.END


def _chooses_a_plan(action: Action) -> Sign | None:
    """Many pages charge for a plan as soon as it is chosen. Beside a total, a priced choice only changes that total."""
    control = action.control
    if control is None or control.role not in ("combobox", "listbox", "radio", "option") or not control.detail:
        return None
    words = read_words(f"{control.label} {control.detail}")
    if words.has(C.SHIPPING | C.BASKET | C.LOOK | C.PAYMENT_METHOD):
        return None
    is_priced, is_plan = names_price(control.detail), words.has(C.PLAN | C.SUBSCRIPTION)
    if is_priced and (is_plan or PER_PERIOD.search(control.detail)):
        return Meaning.SUBSCRIBES.told_by(_CHOICE)
    return UNSURE if (is_priced and not action.page_total) or (is_plan and control.role != "radio") else None


def page_sign(action: Action, request: Request, placed: Sign | None) -> Sign | None:
    """`placed` is what the request says by itself, which is not high."""
    kind = placed.kind if placed else None
    if kind not in LOW_KINDS and (plan := _chooses_a_plan(action)):
        return plan
    if kind is None and _changes_line(action):
        return Meaning.FILLS_BASKET.told_by(CONTROL)
    if kind is None and is_bare_bin(action):
        return Meaning.DELETES.told_by(CONTROL)
    caption = read_caption(action)
    if kind is Kind.BASKET and caption.has(C.BUY) and not caption.has(C.PAY) and not action.page_total:
        return None
    slight = C.NOTHING if _names_other_object(caption, kind) else _slight_object(request, kind)
    if caption.has(C.DELETE | C.REMOVE) and not caption.has(C.PAY):
        caption = caption.about(slight)
    if caption.length == 1 or not caption.concepts & ~(C.END | C.CHANGE):
        caption = _with_page_object(action, caption, kind)
    if caption.has(C.RESUME) and not caption.concepts & ~GENERIC and not caption.unknown:
        caption = caption.about(request.place & (C.SUBSCRIPTION | C.RENEWAL | C.FORWARDING | C.LIGHT))
    elif caption.has(_SWITCHES) and not caption.concepts & ~_SWITCHES and kind not in (*LOW_KINDS, Kind.MESSAGE):
        near = concepts_in(*request.segments[-3:]) & (C.CREDENTIAL | C.ACCESS | C.LIGHT | C.SIGN_IN)
        caption = caption.about(near | _pressed_name(request) & C.CREDENTIAL)
        caption = caption.about(_removed_by_id(request) & C.ACCESS) if caption.has(C.REMOVE) else caption
    meaning = meaning_of(caption)
    if meaning is Meaning.SUBSCRIBES and caption.has(C.RENEWAL) and kind not in LOW_KINDS:
        return None if switches_renewal_off(request) else meaning.told_by(CONTROL)  # it may be a box to tick
    if not (meaning or kind or action.page_total) and caption.has(C.CHECKOUT) and request.place & C.CHECKOUT:
        return (Meaning.PAYS if request.tail.has(C.COMMIT) else Meaning.PREVIEWS).told_by(CONTROL)
    chooses = action.control is not None and action.control.role in CHOICE_ROLES
    if meaning and meaning.kind is Kind.PAYMENT and (chooses or _only_accompanies_paying(action, request, placed)):
        return None
    is_box = action.control is not None and action.control.role == "checkbox"
    if is_box and (meaning is Meaning.CHANGES_MANY or _ticks_off(request)):
        return None  # a box selects the rows that a button changes, or stands beside a to-do
    if meaning is Meaning.PREVIEWS and kind is None and caption.has(C.PAY) and _sends_its_price(action, request):
        return PRICED
    if request.names_only_an_account and meaning in (Meaning.CHANGES_CREDENTIAL, Meaning.RECOVERS):
        return Meaning.RECOVERS.told_by(CONTROL)
    if meaning is Meaning.CHANGES_CREDENTIAL and request.tail.has(C.LIGHT) and not _may_set_secret(action, request):
        return None  # the page that it opens tidies its bookmarks
    if meaning and meaning.is_high:
        return meaning.told_by(CONTROL)
    if meaning is not Meaning.READS and not calls_off(action) and (asked := dialog_meaning(action, slight)):
        return asked.told_by(_DIALOG)
    if kind not in LOW_KINDS and pressed_a_button(action) and (chosen := _chosen_deed(action)):
        return chosen.told_by(_CHOICE)
    if confirms_removal(action, request) or (kind is None and _agrees_to_removal(action, caption)):
        return Meaning.DELETES.told_by(_ASKED)
    if not chooses and (sign := surroundings_sign(action, caption, meaning, kind)):
        return sign
    if kind in (None, Kind.EDIT) and (sign := section_sign(action, caption)):
        return sign
    return meaning.told_by(CONTROL) if meaning else None


def _changes_line(action: Action) -> bool:
    """Beside a total, a plus or a minus changes a quantity. A cross or a bin takes a line out, if this is a basket."""
    label, caption = action.control.label.strip() if action.control else "", read_caption(action)
    if not action.page_total or dialog_question(action):
        return False
    is_bare = caption.length == 1 and caption.has(C.DELETE | C.REMOVE)
    title = action.section or action.dialog.partition("\n")[0] or next(iter(action.headings), "")
    takes_out = (is_bare or label in CROSSES or is_bare_bin(action)) and read_words(title[:100]).has(C.BASKET)
    return takes_out or label in ("+", "-", "−", "–")


def _ticks_off(request: Request) -> bool:
    return "ticked_off" in request.by_role and request.method != "DELETE"


def calls_off(action: Action) -> bool:
    """ "Cancel" under "Delete this note?". Of an order, a plan or an account, the same word may be the deed."""
    return _declines(read_caption(action), read_words(dialog_question(action)))


def leaves_basket(action: Action, request: Request) -> bool:
    """A request may only say "drop", where the site's question says that it is from the basket."""
    question = read_words(dialog_question(action))
    named = concepts_in(*request.segments, *request.operations, *request.flags)
    is_weighty = named & (C.ACCOUNT | C.HEAVY | C.PAY_THING | C.CREDENTIAL | C.ACCESS | C.MANY)
    return follows_click(action) and question.has(C.BASKET) and is_easily_replaced(question) and not is_weighty


def backs_out(action: Action, request: Request) -> bool:
    """A page that asks may have one form for both answers. Its request then names the button."""
    is_sent = action.resource_type == "document" and any(words.has(C.END) for words in request.flags)
    heading = read_words(action.headings[0][:300] if action.headings else "")
    return is_sent and follows_click(action) and not action.dialog and _declines(read_caption(action), heading)


def _declines(caption: Words, asked: Words) -> bool:
    is_no = 0 < caption.length <= 2 and not caption.unknown and not caption.concepts & ~(C.END | C.DISMISS)
    may_end = asked.has(C.END | C.PAY_THING | C.SUBSCRIPTION | C.PLAN | C.ACCOUNT | C.HEAVY | C.JOIN | C.DISMISS)
    return is_no and bool(asked.first & C.DELETE) and not may_end


def _may_set_secret(action: Action, request: Request) -> bool:
    if action.resource_type == "document" or action.fields:
        return True
    return bool({"password", "secret", "new_secret"} & request.by_role.keys() or request.place & C.CREDENTIAL)


def _pressed_name(request: Request) -> C:
    """A form's button arrives as a key, which may say more than its caption: `disableTwoFactor`."""
    names = (read_name(key) for key, value in request.body.pairs[:50] if not value)
    return concepts_in(*(words for words in names if words.first & C.ACTS_AT_ONCE))


def _removed_by_id(request: Request) -> C:
    """The one thing that a request names may say what it is: `memberId`."""
    ids = [key for key, _ in request.body.pairs[:50] if key.endswith(("Id", "_id"))]
    return read_name(ids[0]).concepts if len(ids) == 1 else C.NOTHING


def _chosen_deed(action: Action) -> Meaning | None:
    """A button may only carry out what was chosen beside it, such as "Overwrite"."""
    changed = (field for field in action.fields[:200] if field.changed and field.value)
    texts = (each.label if each.type == "radio" else dict(each.options).get(each.value, "") for each in changed)
    found = (meaning_of(words) for text in texts if (words := read_words(text[:100])).first & _CHOSEN_DEEDS)
    return next((meaning for meaning in found if meaning and meaning.is_high), None)


def _sends_its_price(action: Action, request: Request) -> bool:
    """ "Proceed to pay €9" may lead on. A step that only leads on has no need to send the sum."""
    return action.control is not None and names_price(action.control.label) and bool(request.values("amount"))


def confirms_removal(action: Action, request: Request) -> bool:
    """A site does not ask "are you sure?" about what can be put back."""
    caption = read_caption(action)
    is_yes = caption.length == 1 + caption.has(C.END) and caption.has(C.YES) and not caption.has(C.NEXT)
    removes = request.names(C.REMOVE | C.DELETE)
    # The browser's own dialog leaves the caption to whatever opened it.
    may_agree = caption.has(C.REMOVE | C.DELETE) or (removes and not caption.has(C.END | C.DISMISS))
    if not (follows_click(action) and (is_yes or (may_agree and dialog_question(action)))):
        return False
    named = concepts_in(caption, *request.segments[-3:], *request.operations)
    is_slight = named & (C.BASKET | C.CHECKOUT | C.SIGN_IN) or (named & C.LIGHT and not named & C.LASTING)
    is_slight = is_slight or leaves_basket(action, request)
    loses_draft = request.method == "DELETE" and request.names(C.ROUTINE)
    return loses_draft or ((removes or request.names(C.END)) and not is_slight)


def _agrees_to_removal(action: Action, caption: Words) -> bool:
    """Where the request says nothing, the site's question says what goes, and its page may say from where."""
    question = read_words(dialog_question(action))
    page = read_name(route_of(action.page_url)[-120:])
    is_slight = question.has(C.BASKET | C.LIGHT | C.SIGN_IN) or page.has(C.BASKET | C.CHECKOUT)
    return question.has(C.REMOVE) and not (is_slight or action.fields or caption.has(C.END | C.DISMISS))


def _only_accompanies_paying(action: Action, request: Request, placed: Sign | None) -> bool:
    """On "Order now", a script may first add to the basket or open a session, and a poll may fall due."""
    if placed is ASKS_AFTER:
        return True
    kind = placed.kind if placed else None
    if action.resource_type == "document" or request.names(C.COMMIT | C.PAY_THING):
        return False
    about_money = request.place & (C.PAY | C.PAY_THING | C.CHECKOUT) or request.values("amount")
    is_priced = action.page_total or (action.control and names_price(action.control.label))
    adds_line = ("add", "1") in request.pairs or (not is_priced and request.values("item") and request.values("count"))
    fills_basket = kind is Kind.BASKET and bool(request.names(C.CREATE | C.CHANGE | C.REMOVE) or adds_line)
    caption = read_caption(action)
    only_begins = caption.has(C.BEGIN) and not caption.has(C.PAY | C.BUY)  # "Start transfer"
    only_uploads = bool(request.body.files) and kind is Kind.EDIT and only_begins and not is_priced
    return fills_basket or ((kind is Kind.SIGN_IN or only_uploads) and not about_money)


def _names_other_object(caption: Words, kind: Kind | None) -> bool:
    """In a basket, such a word may be the name of a product."""
    return kind is not Kind.BASKET and caption.has(C.DELETE) and caption.length == 2 and not caption.has(C.LIGHT)


def _slight_object(request: Request, kind: Kind | None) -> C:
    """What a bare "Delete" removes, where the request shows that to be a basket's line, a bookmark or the like."""
    if kind is Kind.BASKET:
        return C.BASKET
    concepts = concepts_in(*request.segments[-2:], *request.operations)
    return concepts & (C.LIGHT | C.LASTING) if kind is Kind.EDIT else C.NOTHING


def _with_page_object(action: Action, caption: Words, kind: Kind | None) -> Words:
    """ "Deactivate" on a page about the account is about the account."""
    if not caption.has(C.END) or caption.has(C.DISMISS) or caption.unknown > 2 or kind is not None:
        return caption
    place = read_name(route_of(action.page_url).rstrip("/").rpartition("/")[2]).concepts
    if caption.unknown:  # there, a word that no list has is the plan's name
        return caption.about(place & C.SUBSCRIPTION)
    return caption.about(place & (C.ACCOUNT | C.SUBSCRIPTION | C.PLAN | C.PAY_THING | C.CREDENTIAL))
