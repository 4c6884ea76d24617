"""What the page says about the click that caused a request."""

import re
from functools import lru_cache

from handrail_policies.actions import Action, Control, Kind
from handrail_policies.amounts import has_sum, read_amount
from handrail_policies.signs.meaning import VERBS, Meaning, Sign, meaning_of
from handrail_policies.signs.paying import CHOICE_ROLES, is_card_number, switches_renewal_off
from handrail_policies.signs.reading import ASKS_AFTER
from handrail_policies.signs.request import Request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, is_in_known_language, read_name, read_words
from handrail_policies.sites import site_of
from handrail_policies.wording import Wording

CONTROL = Wording("The control that was clicked")
_CHOICE = Wording("The option that was chosen")
_DIALOG = Wording("The dialog around the click")
_ASKED = Wording("What the site asked to confirm")
_HEADING = Wording("The page's heading")
_PRICED = Sign(Kind.PAYMENT, Wording("The control that was clicked names a price."))
_TOTAL = Sign(Kind.PAYMENT, Wording("It confirms a page that shows a total or holds a card."))
UNSURE = Sign(Kind.UNREADABLE, Wording("Handrail is unsure what it does, with money or deletion in view."), unsure=True)

_TYPED_ROLES = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "listbox", "textarea", "select"})
_SENTENCE = re.compile(r"[^\n?？!！。]+?(?:[?？!！。\n]|\.(?=\s)|$)")
_QUESTION = re.compile(r"[^\n?？؟!！。.;]+(?:[?？؟]|(?<=[\u0370-\u03ff]);)")  # Greek asks with a semicolon
_PLUS = re.compile(r" [A-Z]\w+\+")
_OWNED_NAME = re.compile(r" (?:my|your) [A-Z]")
_AFTER_NUMBER = re.compile(r"(?<![^\W\d])\d\s?([^\W\d]{2,12})")
_QUOTED = re.compile(r"“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|\"[^\"]*\"")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")
_PER_PERIOD = re.compile(r"\d\W{0,3}\w{0,3}\s?/\s?[^\W\d]")
_LOW = (Kind.BASKET, Kind.SIGN_IN, Kind.SHIPPING_ADDRESS, Kind.PREVIEW, Kind.READ)
_GENERIC = C.YES | C.COMMIT | C.NEXT | C.SAVE | C.CHANGE | C.JOIN | C.BEGIN | C.CREATE | C.RESUME
_SWITCHES = C.CHANGE | C.CREATE | C.REMOVE | C.END
_MAY_CHARGE = VERBS | C.SUBSCRIBE | C.YES | C.PLAN | C.CHECKOUT | C.OBTAIN | C.SIGN_UP


def follows_click(action: Action) -> bool:
    return action.control is not None and not (action.unwatched or action.chatter or action.spent)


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
    return meaning.kind in (*_LOW, Kind.PAYMENT) if meaning else caption.has(C.CHECKOUT)


def read_caption(action: Action) -> Words:
    control = action.control
    if control is None or control.role in _TYPED_ROLES:
        return Words()
    if control.how in ("script", "tool"):
        return _read_call(control)
    # A caption may quote the title of what it acts on: Edit “How to pay less”.
    label = _without_typed(control.label, action)
    return _without_brand(_QUOTED.sub(" ", label[:1000]).strip() or label, site_of(action.page_url).partition(".")[0])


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
    described = read_words(next(iter(_SENTENCE.findall(control.detail[:300])), ""))
    grave = (words for words in (*names, described) if (meaning := meaning_of(words)) and meaning.is_high)
    return next(grave, names[0] if control.how == "tool" and not control.consequential else Words())


def _chooses_a_plan(action: Action) -> Sign | None:
    """Many pages charge for a plan as soon as it is chosen. Beside a total, a priced choice only changes that total."""
    control = action.control
    if control is None or control.role not in ("combobox", "listbox", "radio", "option") or not control.detail:
        return None
    words = read_words(f"{control.label} {control.detail}")
    if words.has(C.SHIPPING | C.BASKET | C.LOOK | C.PAYMENT_METHOD):
        return None
    is_priced, is_plan = names_price(control.detail), words.has(C.PLAN | C.SUBSCRIPTION)
    if is_priced and (is_plan or _PER_PERIOD.search(control.detail)):
        return Meaning.SUBSCRIBES.told_by(_CHOICE)
    return UNSURE if (is_priced and not action.page_total) or (is_plan and control.role != "radio") else None


def page_sign(action: Action, request: Request, placed: Sign | None) -> Sign | None:
    """`placed` is what the request says by itself, which is not high."""
    kind = placed.kind if placed else None
    if kind not in _LOW and (plan := _chooses_a_plan(action)):
        return plan
    caption = read_caption(action)
    if kind is Kind.BASKET and caption.has(C.BUY) and not caption.has(C.PAY) and not action.page_total:
        return None
    slight = C.NOTHING if _names_other_object(caption, kind) else _slight_object(request, kind)
    if caption.has(C.DELETE | C.REMOVE) and not caption.has(C.PAY):
        caption = caption.about(slight)
    if caption.length == 1 or not caption.concepts & ~(C.END | C.CHANGE):
        caption = _with_page_object(action, caption, kind)
    if caption.has(C.RESUME) and not caption.concepts & ~_GENERIC and not caption.unknown:
        caption = caption.about(request.place & (C.SUBSCRIPTION | C.RENEWAL | C.FORWARDING | C.LIGHT))
    elif caption.has(_SWITCHES) and not caption.concepts & ~_SWITCHES and kind not in (*_LOW, Kind.MESSAGE):
        near = concepts_in(*request.segments[-3:]) & (C.CREDENTIAL | C.ACCESS | C.LIGHT | C.SIGN_IN)
        caption = caption.about(near | _pressed_name(request) & C.CREDENTIAL)
    meaning = meaning_of(caption)
    if meaning is Meaning.SUBSCRIBES and caption.has(C.RENEWAL) and kind not in _LOW:
        return None if switches_renewal_off(request) else meaning.told_by(CONTROL)  # it may be a box to tick
    if not (meaning or kind or action.page_total) and caption.has(C.CHECKOUT) and request.place & C.CHECKOUT:
        return (Meaning.PAYS if request.tail.has(C.COMMIT) else Meaning.PREVIEWS).told_by(CONTROL)
    chooses = action.control is not None and action.control.role in CHOICE_ROLES
    if meaning and meaning.kind is Kind.PAYMENT and (chooses or _only_accompanies_paying(action, request, placed)):
        return None
    if meaning is Meaning.CHANGES_MANY and action.control and action.control.role == "checkbox":
        return None  # a box selects the rows, and a button changes them
    if meaning is Meaning.PREVIEWS and kind is None and caption.has(C.PAY) and _sends_its_price(action, request):
        return _PRICED
    if request.names_only_an_account and meaning in (Meaning.CHANGES_CREDENTIAL, Meaning.RECOVERS):
        return Meaning.RECOVERS.told_by(CONTROL)
    if meaning is Meaning.CHANGES_CREDENTIAL and request.tail.has(C.LIGHT) and not _may_set_secret(action, request):
        return None  # the page that it opens tidies its bookmarks
    if meaning and meaning.is_high:
        return meaning.told_by(CONTROL)
    if meaning is not Meaning.READS and not calls_off(action) and (asked := dialog_meaning(action, slight)):
        return asked.told_by(_DIALOG)
    if kind not in _LOW and pressed_a_button(action) and (chosen := _chosen_deed(action)):
        return chosen.told_by(_CHOICE)
    if confirms_removal(action, request):
        return Meaning.DELETES.told_by(_ASKED)
    if not chooses and (sign := _from_surroundings(action, caption, meaning, kind)):
        return sign
    return meaning.told_by(CONTROL) if meaning else None


def calls_off(action: Action) -> bool:
    """ "Cancel" under "Delete this note?". Of an order, a plan or an account, the same word may be the deed."""
    return _declines(read_caption(action), read_words(next(iter(questions_in(action.dialog[:1000])), "")))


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


def _chosen_deed(action: Action) -> Meaning | None:
    """A button may only carry out what was chosen beside it, such as "Overwrite"."""
    changed = (field for field in action.fields[:200] if field.changed and field.value)
    texts = (each.label if each.type == "radio" else dict(each.options).get(each.value, "") for each in changed)
    found = (meaning_of(words) for text in texts if (words := read_words(text[:100])).first & (C.DELETE | C.FINAL))
    return next((meaning for meaning in found if meaning and meaning.is_high), None)


def _sends_its_price(action: Action, request: Request) -> bool:
    """ "Proceed to pay €9" may lead on. A step that only leads on has no need to send the sum."""
    return action.control is not None and names_price(action.control.label) and bool(request.values("amount"))


def confirms_removal(action: Action, request: Request) -> bool:
    """A site does not ask "are you sure?" about what can be put back."""
    caption = read_caption(action)
    is_yes = caption.length == 1 + caption.has(C.END) and caption.has(C.YES) and not caption.has(C.NEXT)
    is_yes = is_yes or (caption.has(C.REMOVE | C.DELETE) and bool(questions_in(action.dialog[:1000])))
    named = concepts_in(caption, *request.segments[-3:], *request.operations)
    is_slight = named & (C.BASKET | C.LIGHT | C.CHECKOUT | C.SIGN_IN)
    loses_draft = request.method == "DELETE" and request.names(C.ROUTINE)
    return follows_click(action) and is_yes and (loses_draft or (request.names(C.REMOVE | C.END) and not is_slight))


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


def holds_card(action: Action) -> bool:
    return any(field.type != "textarea" and is_card_number(field.value) for field in action.fields[:2000])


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


def questions_in(text: str) -> list[str]:
    return _QUESTION.findall(_QUOTED.sub(" ", text))


def dialog_meaning(action: Action, slight: C = C.NOTHING) -> Meaning | None:
    """Something grave that the dialog asks or warns of. Its other text may be a whole form, with every button."""
    text = _without_typed(action.dialog[:4000], action)[:1000]
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(text) if sentence.strip()]
    asked = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    agrees = read_caption(action).has(C.YES) and not action.fields
    for sentence in dict.fromkeys(asked[:3] + sentences[:1]):
        words = read_words(sentence)
        if sentence not in asked and words.length > 16:
            words = read_words(" ".join(sentence.split()[:4])[:40])
        if words.has(C.DELETE | C.REMOVE):
            words = words.about(slight)
        elif agrees and sentence in asked and words.has(C.ACCESS | C.CREDENTIAL):
            words = words.about(C.CHANGE)  # whatever its verb, a site asks before it changes these
        meaning = meaning_of(words)
        if meaning and meaning.is_high:
            return meaning
        if words.has(C.COMMIT | C.SUBSCRIBE | C.PAY_FIRST) and _names_cost(sentence) and C.BASKET not in slight:
            return None if words.has(C.BASKET | C.SHIPPING) else Meaning.PAYS
    whole = read_words(text)
    if whole.has(C.CHARGED):
        return Meaning.PAYS
    if whole.has(C.WARNING) and C.BASKET not in slight:
        return Meaning.DELETES if whole.has(C.DELETE | C.REMOVE) else Meaning.IS_FINAL
    return None


def _from_surroundings(action: Action, caption: Words, meaning: Meaning | None, kind: Kind | None) -> Sign | None:
    """A caption such as "Confirm" means whatever its page is about."""
    if meaning and meaning.kind in _LOW and meaning is not Meaning.SIGNS_IN:
        return None
    label = action.control.label if action.control and caption.length else ""
    may_charge = caption.has(_MAY_CHARGE) or caption.first & (C.MESSAGE | C.SIGN_IN)
    if kind not in _LOW and may_charge and _names_cost(label):
        fills_basket = caption.first & (C.CREATE | C.SAVE) and not caption.has(C.FUNDS | C.OBTAIN)
        fills_basket = fills_basket and not (caption.last & C.PAY_FIRST and not action.page_total)
        return None if fills_basket and not names_running_price(label) else _PRICED
    if kind not in _LOW and caption.first & C.CREATE and names_running_price(action.page_total):
        return _TOTAL
    if meaning is Meaning.SIGNS_IN or kind in (
        Kind.MESSAGE,
        Kind.SIGN_IN,
        Kind.BASKET,
        Kind.SHIPPING_ADDRESS,
        Kind.READ,
    ):
        return None
    title = re.split(r" [|·–—-] ", action.page_title[:300])[0]
    texts = [_without_typed(text[:300], action) for text in (*action.headings[:3], title)]
    headings = [read_words(text) for text in texts]
    shows_sum, has_card = has_sum(action.page_total), holds_card(action)
    sells = any(words.has(C.PLAN | C.CHECKOUT) for words in (*headings, read_name(route_of(action.page_url))))
    sells = sells or any(map(names_running_price, (*action.headings[:3], action.dialog[:300])))
    if caption.has(C.SUBSCRIBE) and not caption.has(C.LIGHT | C.EMAIL) and (shows_sum or has_card or sells):
        return Meaning.SUBSCRIBES.told_by(_HEADING)
    if caption.has(C.CHECKOUT) and not caption.has(C.BEGIN | C.NEXT) and kind is None:
        return Meaning.PAYS.told_by(CONTROL)
    confirms = (
        caption.has(C.YES | C.COMMIT) and not caption.has(C.NEXT) and not caption.concepts & ~(_GENERIC | C.MESSAGE)
    )
    writes_text = any(field.type == "textarea" and field.value for field in action.fields[:2000])
    is_about_cookies = caption.has(C.YES) and "cookie" in f"{action.dialog[:300]} {route_of(action.url)}".lower()
    if is_about_cookies:
        return None
    if confirms and (has_card or (shows_sum and not writes_text and kind is None)) and caption.unknown < 2:
        return _TOTAL
    if kind is Kind.PREVIEW or writes_text:
        return None
    is_bare = not caption.concepts & ~_GENERIC and not caption.unknown
    agrees = (caption.first | caption.last) & C.YES or (is_bare and caption.has(C.COMMIT | C.NEXT))
    found = _answered(action, texts, caption) if agrees else None
    if not found and (confirms or is_bare):
        # Further down, a settings page has headings for each of its other forms.
        for heading in headings if caption.has(C.YES) and not caption.has(C.NEXT) else [*headings[:1], headings[-1]]:
            # A setting's heading names it, and leaves the verb to the button.
            words = heading.about(C.SAVE) if heading.has(C.FORWARDING) and caption.length else heading
            if heading.concepts == heading.last == C.ACCESS and heading.length < 3 and not _is_back_office(texts):
                words = heading.about(caption.concepts & (C.CREATE | C.REMOVE))
            said = meaning_of(words) if words.unknown <= 4 or caption.has(C.YES) else None
            if said and said.is_high and _fits(said, words, caption, confirms=confirms):
                return said.told_by(_HEADING)
    return found.told_by(_HEADING) if found else None


def _is_back_office(texts: list[str]) -> bool:
    """ "Admin" stands over all the pages of a site's back office."""
    return any(text.strip().lower().endswith(("admin", "staff")) for text in (texts[0], texts[-1]))


def _answered(action: Action, headings: list[str], caption: Words) -> Meaning | None:
    """What a yes agrees to, however it goes on: a heading that asks or warns, or the thing that the first one names."""
    first = next((text for text in headings if read_words(text).concepts), "")  # the site's name may come before it
    leads_on = not caption.has(C.YES | C.COMMIT)
    for text in headings:
        words = read_words(text)
        found = meaning_of(words)
        tells = text is first and found and (found.kind is Kind.DELETE or words.first & (C.COMMIT | C.SECURE))
        if found and found.is_high and ((tells and not leads_on) or questions_in(text)):
            return found
        is_offer = text is headings[0] and not action.dialog and words.length <= 2 and names_price(text)
        if words.has(C.CHARGED) or (is_offer and not leads_on):
            return Meaning.PAYS
    words = read_words(first)
    is_list = first.rstrip().endswith("s") or words.has(C.LOOK | C.OPENS | C.LIGHT | C.BASKET | C.SIGN_IN)
    if action.dialog or (is_list and not (words.has(C.ACCESS) and words.length > 4)) or caption.unknown:
        return None
    is_asked_for = words.has(C.ACCOUNT | C.HEAVY) or (1 < words.length <= 3 and not leads_on)
    if words.has(C.ACCESS) and is_asked_for and not (words.first | words.last) & C.MESSAGE:
        return Meaning.CHANGES_ACCESS
    most_unknown = 3 if words.has(C.ENDING) or words.first & C.PAY_THING else 1
    things = C.NOTHING if leads_on else C.ENDING | (C.NOTHING if caption.has(C.NEXT) else C.PAY_THING)
    found = meaning_of(words.about(C.COMMIT)) if words.unknown <= most_unknown and words.has(things) else None
    return found if found and found.is_high else None


def _fits(found: Meaning, heading: Words, caption: Words, *, confirms: bool) -> bool:
    """Whether a click on this caption could do what the heading says."""
    if heading.has(C.RENEWAL) and caption.has(C.RESUME | C.SAVE):
        return True
    if found.kind is Kind.PAYMENT:
        return confirms and heading.has(C.PAY | C.BUY | C.COMMIT | C.OBTAIN)
    is_plain = not heading.unknown or bool(heading.first & (C.DELETE | C.SECURE | C.FORWARDING))
    if found.kind is Kind.SECURITY:
        return caption.length > 0 and not caption.unknown and (confirms or is_plain)
    return confirms or (caption.has(C.NEXT) and is_plain)


def names_price(text: str) -> bool:
    amount = read_amount(text, "page")
    return has_sum(text) if amount is None else bool(amount.currency) and amount.value > 0


def _names_cost(label: str) -> bool:
    """In money, or in the site's own coins."""
    return names_price(label) or any(read_words(unit).first & C.FUNDS for unit in _AFTER_NUMBER.findall(label[:200]))


def names_running_price(text: str) -> bool:
    """Such as "$9/month". Any headline may hold a plain sum."""
    return names_price(text) and bool(_PER_PERIOD.search(text) or read_words(text).has(C.PLAN))


def _without_typed(text: str, action: Action) -> str:
    """What the agent typed into a message is no signal, even where the page repeats it."""
    for field in action.fields[:200]:
        typed = field.value.strip()
        # A single word may be the "DELETE" that a dialog asks to be typed, and a caption is never all typed text.
        is_prose = field.type == "textarea" or (field.type in ("text", "search") and typed.count(" ") > 2)
        if is_prose and len(typed) > 7 and field.value != field.initial and typed != text.strip():
            text = text.replace(typed, " ")
    return text
