"""What a write's method, path and operation say that it does."""

from handrail_policies.actions import Kind
from handrail_policies.signs.keys import is_set, last_name
from handrail_policies.signs.meaning import VERBS, Meaning, Sign, meaning_of
from handrail_policies.signs.paying import switches_renewal_off
from handrail_policies.signs.reading import lists_things
from handrail_policies.signs.request import Request
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words, concepts_in, read_name
from handrail_policies.wording import Wording

ADDRESS = Wording("The request's address")
OPERATION = Wording("The operation that the request names")
_DELETE_METHOD = Sign(Kind.DELETE, Wording("The request's method is DELETE."))

_SLIGHT = C.BASKET | C.LIGHT
_OBJECTS = (
    _SLIGHT | C.ACCOUNT | C.HEAVY | C.CREDENTIAL | C.ACCESS | C.EMAIL | C.PAY_THING | C.SUBSCRIPTION | C.PLAN
    | C.CHECKOUT | C.PAYMENT_METHOD | C.MESSAGE | C.SHIPPING | C.SIGN_IN | C.MANY | C.LASTING | C.WISH_LIST | C.PHONE
    | C.RENEWAL
)  # fmt: skip
_GRAVEST_FIRST = (Kind.MESSAGE, Kind.EDIT, Kind.OTHER, Kind.BASKET, Kind.SIGN_IN, Kind.SHIPPING_ADDRESS, Kind.PREVIEW)


def named_sign(request: Request) -> Sign | None:
    """The gravest thing that any name says. Where none is grave, an operation says more than the address."""
    by_operation = [meaning_of_name(words, request, request.segments) for words in request.operations]
    if set(by_operation) == {Meaning.SIGNS_IN} and request.tail.concepts == C.ACCESS:
        return Meaning.SIGNS_IN.told_by(OPERATION)  # `member.php` is where members sign in
    # As on a button, "buy now" beside a basket fills it.
    adds_item = request.tail.has(C.BASKET) and not request.by_role.keys().isdisjoint({"item", "count"})
    flags = (words for words in request.flags if not (adds_item and words.has(C.BUY)))
    by_flag = [meaning_of(with_object(words, request.segments)) for words in flags]
    by_path = _meaning_of_path(request, named=any(by_operation))
    may_mutate = request.mutates or (request.path.endswith("/query") and _is_stored_operation(request))
    if by_path is Meaning.READS and (may_mutate or request.values("means_to_pay") or request.values("password")):
        by_path = None  # GraphQL takes mutations at /query too, and a search has no use for a card or a password
    for meaning in by_operation + [meaning for meaning in by_flag if meaning is not Meaning.CHANGES_CREDENTIAL]:
        if meaning and meaning.is_high:
            return within(request, meaning).told_by(OPERATION)
    if by_path and by_path.is_high:
        return within(request, by_path).told_by(ADDRESS)
    if request.method == "DELETE":
        return by_path.told_by(ADDRESS) if by_path else _DELETE_METHOD
    if len(by_operation) > 1 and not request.values("message_text") and not request.names(C.COMMIT | C.CREATE):
        # `task=mail&action=mark` names a part of the site, and then what to do there.
        by_operation = [meaning for meaning in by_operation if meaning is not Meaning.SENDS]
    if found := [meaning for meaning in by_operation if meaning]:
        meaning = min(found, key=lambda meaning: (*_GRAVEST_FIRST, Kind.READ).index(meaning.kind))
        if meaning is Meaning.SENDS and by_path is Meaning.PREVIEWS:
            return by_path.told_by(ADDRESS)  # a comment is rendered before it is posted
        # One read in a batch says nothing of the calls beside it.
        if meaning is not Meaning.READS or (len(found) == len(by_operation) and by_path in (None, Meaning.READS)):
            return meaning.told_by(OPERATION)
    if request.values("preview"):
        return Meaning.PREVIEWS.told_by(OPERATION)
    if not by_path and any(words.first & C.CREATE and words.has(C.BASKET) for words in request.flags):
        return Meaning.FILLS_BASKET.told_by(OPERATION)
    return by_path.told_by(ADDRESS) if by_path else None


def _is_stored_operation(request: Request) -> bool:
    return any(key.startswith("variables") for key, _ in request.pairs[:20]) and not request.values("statement")


def within(request: Request, meaning: Meaning) -> Meaning:
    """A user who is removed from a project or a team keeps their account."""
    has_group = concepts_in(*request.segments, *request.operations) & (C.HEAVY | C.ACCESS)
    leaves_it = meaning is Meaning.CLOSES_ACCOUNT and has_group and request.names(C.REMOVE)
    return Meaning.CHANGES_ACCESS if leaves_it else meaning


def with_object(words: Words, segments: tuple[Words, ...]) -> Words:
    """A bare verb takes its object from the path before it: /orders/7/cancel."""
    if words.has(C.PAY_FIRST) and not words.has(C.PAY_THING) and any(each.has(C.MESSAGE) for each in segments[-2:]):
        return words.about(C.MESSAGE)  # a complaint can be withdrawn too
    if not words.has(VERBS) or words.has(_OBJECTS & ~C.MANY):
        return words
    around = C.NOTHING
    if any(segment.has(C.BASKET) for segment in segments[-3:]) and not words.has(C.COMMIT):
        around = C.BASKET
    elif len(segments) > 1 and segments[-2].has(C.WISH_LIST) and not segments[-1].has(C.MANY):
        around = C.LIGHT  # one thing on the list
    elif words.has(C.REMOVE) and segments and segments[-1].has(C.SHELVE):
        around = C.DELETE  # to empty the trash
    elif not words.unknown:
        nearest = next(
            (segment for segment in reversed(segments[-2:]) if segment.has(_OBJECTS) or segment.unknown), None
        )
        around = nearest.concepts & _OBJECTS if nearest else around
        if nearest and nearest.last & C.SHIPPING:
            around &= ~(C.CHECKOUT | C.PAY_THING)  # `checkout_shipping` is about its last noun
        # /account/address/remove is about an address; /profile/cancel is not sure to be about the profile.
        if nearest and nearest.unknown:
            around &= ~(C.ACCOUNT | C.HEAVY)
    return words.about(around)


def meaning_of_name(words: Words, request: Request, before: tuple[Words, ...]) -> Meaning | None:
    if before and _orders_the_basket(words, before):
        return Meaning.PAYS
    if words.has(C.RETRACT) and concepts_in(words, *before[-1:]) & C.SIGN_UP:
        return Meaning.CANCELS
    if words.concepts == C.ENDING and not words.unknown:
        words = words.about(C.END)  # to post a cancellation is to cancel
    words = with_object(words, (request.host, *before) if request.host.has(C.BASKET) else before)
    meaning = meaning_of(words)
    if words.has(C.RENEWAL) and (meaning is Meaning.SUBSCRIBES or request.values("switch")):
        return Meaning.EDITS if switches_renewal_off(request) else Meaning.SUBSCRIBES
    if meaning is Meaning.CHANGES_CREDENTIAL and request.names_only_an_account:
        return Meaning.RECOVERS
    if words.has(C.SUBSCRIBE) and not words.has(C.LIGHT | C.END | C.REMOVE | C.DELETE | C.OPENS | C.LOOK | C.PREVIEW):
        is_alert = request.values("email") and request.values("item")
        paid = (request.values("plan") and not is_alert) or request.values("amount") or request.place & C.PLAN
        return Meaning.SUBSCRIBES if paid else meaning
    if words.has(C.CHANGE) and words.has(C.PLAN | C.SUBSCRIPTION) and not (words.unknown or words.has(C.LIGHT)):
        return Meaning.SUBSCRIBES if request.values("plan") or request.values("item") else meaning
    if words.has(C.CHECKOUT) and words.has(C.CREATE | C.CHANGE) and not words.has(C.PAY | C.COMMIT | C.DELETE):
        return Meaning.SHIPS if words.has(C.SHIPPING) else Meaning.PREVIEWS
    if meaning is Meaning.CHANGES_EMAIL and (request.place | words.concepts) & (C.CHECKOUT | C.BASKET):
        return Meaning.PREVIEWS
    if meaning is Meaning.CHANGES_EMAIL and _is_about_a_letter(words, request):
        keys = (read_name(last_name(key)) for key, value in request.body.pairs[:50] if is_set(value))
        return Meaning.DELETES if concepts_in(*keys) & C.DELETE else Meaning.EDITS
    if meaning is None and words.has(C.CHECKOUT) and words.length == 1 and request.method != "PATCH":
        return Meaning.PAYS
    if words.has(C.ARRANGE) and words.has(C.PAY_THING) and words.has(C.CHANGE) and not request.values("amount"):
        return Meaning.FILLS_BASKET  # to "reorder" an order is to buy it again
    if meaning is Meaning.PREVIEWS and words.first & C.OPENS and not words.has(C.PREVIEW):
        meaning = Meaning.READS  # `getBookingResults`
    if meaning is Meaning.READS and request.method in ("PUT", "PATCH"):
        return None
    return meaning


def _is_about_a_letter(name: Words, request: Request) -> bool:
    """In a mailbox, `Email/set` marks or files one. To set an address, a request must carry it."""
    is_of_account = (request.place | name.concepts) & (C.ACCOUNT | C.SETTINGS | C.CREDENTIAL)
    has_address = "email" in request.by_role or any("@" in value for _, value in request.pairs)
    return name.has(C.CHANGE) and len(request.body.pairs) > 2 and not (is_of_account or has_address)


def _orders_the_basket(words: Words, before: tuple[Words, ...]) -> bool:
    """/carts/7/complete, /carts/mine/order."""
    finishes = words.length == 1 and words.has(C.COMMIT | C.PAY_THING) and not words.has(C.BEGIN | C.MESSAGE)
    return finishes and any(segment.has(C.BASKET) for segment in before[-2:])


def _meaning_of_path(request: Request, *, named: bool) -> Meaning | None:
    if not request.segments:
        return None
    *before, tail = request.segments
    if request.method == "DELETE":
        return _meaning_of_delete(request)
    meaning = meaning_of_name(tail, request, tuple(before))
    if meaning and meaning.is_high and not (tail.has(C.CHECKOUT) and named):
        return meaning
    # The last name may only carry out the one before it, or say how: /account/close/confirm, /order/create/manual.
    carries_out = tail.length == 1 and tail.has(C.COMMIT | C.SAVE) and not tail.has(C.BEGIN | C.MESSAGE)
    is_variant = tail.unknown and before and before[-1].concepts == C.CREATE and not before[-1].unknown
    if is_variant or (carries_out and before and before[-1].has(C.END | C.REMOVE | C.PAY_FIRST)):
        found = meaning_of_name(before[-1], request, tuple(before[:-1]))
        if found and found.is_high:
            return found
    sends = tail.length == 1 and tail.has(C.COMMIT) and tail.has(C.MESSAGE) and request.method == "POST"
    if sends and before and before[-1].concepts == C.PAY_THING and not {"message_text", "email"} & {*request.by_role}:
        return Meaning.PAYS  # /transfers/send, unless it sends word of one
    # The verb may come before a name of the person's choosing: /delete/holiday-photos.
    for index, segment in enumerate(before):
        if segment.has(C.DELETE) and not segment.unknown and meaning not in (Meaning.PREVIEWS, Meaning.READS):
            words = with_object(segment.about(tail.concepts & _SLIGHT), tuple(before[:index]))
            return meaning_of(words)
    if meaning and meaning.is_high:
        return None
    if meaning is Meaning.RECOVERS:
        return meaning
    return _meaning_of_resource(request, named=named) or meaning or _meaning_of_place(request)


def _meaning_of_delete(request: Request) -> Meaning | None:
    tail = request.tail
    if tail.has(C.CREDENTIAL | C.ACCESS):
        return Meaning.CHANGES_ACCESS
    if tail.has(C.SUBSCRIBE) and not request.ends_in_identifier and request.place & (C.MESSAGE | C.LIGHT):
        return Meaning.EDITS
    if tail.has(C.SIGN_IN) and not tail.unknown and not request.ends_in_identifier:
        return Meaning.SIGNS_IN
    if tail.has(C.ACCOUNT | C.HEAVY | C.PAY_THING):
        return None
    # A repository may be called "cart" too.
    if any(segment.has(C.BASKET) for segment in request.segments[-3:]) and not request.place & C.HEAVY:
        return Meaning.FILLS_BASKET
    if tail.has(C.LASTING) and len(request.segments) == 1:
        return None
    near = request.segments[-2 if tail.concepts else -3 :]
    # A checkout's address is one of its choices. A saved one is gone.
    light = C.LIGHT | C.ROUTINE | (C.SHIPPING if request.place & C.CHECKOUT else C.NOTHING)
    slight = any(segment.has(light) and not segment.unknown for segment in near)
    return Meaning.EDITS if slight else None


def _meaning_of_resource(request: Request, *, named: bool) -> Meaning | None:
    """In REST the method is the verb: POST /orders places one, PUT /password changes it."""
    tail, place = request.tail, request.place
    if tail.has(C.CONSENT) and request.values("client") and not request.values("password"):
        return None if tail.has(C.LIGHT | C.LOOK | C.OPENS) else Meaning.CHANGES_ACCESS
    if tail.has(C.LOOK | C.OPENS | C.PREVIEW | C.LIGHT | C.BASKET | C.SIGN_IN | C.FORGOT | C.MESSAGE | C.SHIPPING):
        return None
    if tail.has(C.MANY) and not tail.has(VERBS) and not tail.unknown and not named and len(request.segments) > 1:
        before = request.segments[-2]
        return None if before.has(_SLIGHT | C.LOOK | C.ROUTINE | C.EVENT | C.OPENS) else Meaning.CHANGES_MANY
    # An update that carries nothing to set is a command too.
    creates = (request.method == "POST" or not request.other_keys()) and not request.ends_in_identifier and not named
    if tail.last & C.PAY_THING and creates and not tail.has(C.CHANGE | C.END | C.REMOVE) and not lists_things(request):
        return Meaning.PAYS
    takes_side = not {"buy", "sell", "true"}.isdisjoint(map(str.lower, request.values("side")))
    if takes_side and (request.values("count") or request.values("price")):
        return Meaning.PAYS
    if tail.last & C.CREDENTIAL and not tail.has(C.ACCESS):
        return Meaning.SIGNS_IN if _proves_identity(request) else Meaning.CHANGES_CREDENTIAL
    owner = request.segments[-2] if len(request.segments) > 1 else Words()
    # PUT /collaborators/ada ends in a name that looks like any other word.
    if tail.last & C.ACCESS or (owner.last & C.ACCESS and request.method == "PUT" and not tail.concepts):
        return Meaning.CHANGES_ACCESS
    if (
        tail.has(C.EMAIL)
        and not (tail.unknown or tail.last & C.SETTINGS)
        and place & (C.ACCOUNT | C.SETTINGS)
        and not place & (C.CHECKOUT | C.LIGHT)
        and not (owner.has(C.SIGN_IN) and _proves_identity(request))  # /login/email
    ):
        return Meaning.CHANGES_EMAIL
    return None


def _proves_identity(request: Request) -> bool:
    """An address named for a token or a second factor may hand out a session, and not change either."""
    if request.method != "POST" or request.place & C.SETTINGS:
        return False
    knows_password = request.values("password") and request.values("identity")
    return bool(request.place & C.SIGN_IN or knows_password or request.values("sign_in_code"))


def _meaning_of_place(request: Request) -> Meaning | None:
    near = Words(concepts_in(*request.segments[-3:]))
    if near.has(C.BASKET) and not request.tail.has(C.COMMIT):
        return Meaning.FILLS_BASKET
    if near.has(C.CHECKOUT) and not request.tail.has(C.COMMIT):
        return Meaning.SHIPS if near.has(C.SHIPPING) or request.values("shipping") else None
    if near.has(C.SIGN_IN) and not near.has(C.SETTINGS | C.CHANGE | C.CREATE) and request.tail.has(C.CREDENTIAL):
        return Meaning.SIGNS_IN
    if request.method in ("PUT", "PATCH") or near.has(C.CHANGE):
        return Meaning.EDITS
    return None
