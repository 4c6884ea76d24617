"""What a caption or a name means: verbs weighed with their objects."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from handrail_policies.actions import Kind
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import Words
from handrail_policies.wording import Wording

_HIGH = frozenset({Kind.PAYMENT, Kind.DELETE, Kind.SECURITY, Kind.BULK, Kind.UNREADABLE})
_STRONG_VERBS = C.PAY | C.BUY | C.DELETE | C.SECURE | C.FINAL
_ALTERS = C.CREATE | C.CHANGE | C.REMOVE | C.DELETE | C.END
VERBS = _STRONG_VERBS | _ALTERS | C.COMMIT | C.SHELVE
_WEIGHTY = C.ACCOUNT | C.HEAVY | C.CREDENTIAL | C.ACCESS | C.PAYMENT_METHOD


class Meaning(Enum):
    """A kind of action, with the words that finish "The button speaks of…"."""

    PAYS = Kind.PAYMENT, Wording("paying, ordering or booking")
    SUBSCRIBES = Kind.PAYMENT, Wording("a paid subscription")
    DELETES = Kind.DELETE, Wording("deleting something")
    CLOSES_ACCOUNT = Kind.DELETE, Wording("closing an account")
    CANCELS = Kind.DELETE, Wording("cancelling an order, booking or subscription")
    IS_FINAL = Kind.DELETE, Wording("something that cannot be undone")
    CHANGES_CREDENTIAL = Kind.SECURITY, Wording("changing a password, key or token")
    CHANGES_EMAIL = Kind.SECURITY, Wording("changing the account's email address")
    CHANGES_ACCESS = Kind.SECURITY, Wording("changing who has access")
    FORWARDS = Kind.SECURITY, Wording("forwarding mail to another address")
    CHANGES_MANY = Kind.BULK, Wording("changing many things at once")
    SENDS = Kind.MESSAGE, Wording("a message, review or comment")
    EDITS = Kind.EDIT, Wording("a change that can be put back")
    SIGNS_UP = Kind.OTHER, Wording("opening an account")
    RECOVERS = Kind.OTHER, Wording("asking for a sign-in message")
    FILLS_BASKET = Kind.BASKET, Wording("the basket or a wish list")
    SIGNS_IN = Kind.SIGN_IN, Wording("signing in or out")
    SHIPS = Kind.SHIPPING_ADDRESS, Wording("where or how to ship")
    PREVIEWS = Kind.PREVIEW, Wording("a preview, or a step before the last")
    READS = Kind.READ, Wording("searching or reading")

    def __init__(self, kind: Kind, topic: Wording) -> None:
        self.kind = kind
        self.topic = topic

    @property
    def is_high(self) -> bool:
        return self.kind in _HIGH

    def told_by(self, source: Wording) -> "Sign":
        reason = Wording("{source} speaks of {topic}.").format(source=source, topic=self.topic)
        return Sign(self.kind, reason, final=self in (Meaning.CANCELS, Meaning.IS_FINAL))


@dataclass(frozen=True, slots=True)
class Sign:
    """One finding. Its reason is made of fixed words, so it can never hold what was typed."""

    kind: Kind
    reason: Wording
    final: bool = False
    unsure: bool = False

    @property
    def is_high(self) -> bool:
        return self.kind in _HIGH


@lru_cache(maxsize=4096)
def meaning_of(words: Words) -> Meaning | None:
    if _only_leads_there(words):
        return Meaning.PREVIEWS if words.has(C.PREVIEW | C.CHECKOUT | C.PAY | C.PAY_THING) else Meaning.READS
    return _destroys(words) or _pays(words) or _changes_access(words) or _changes_many(words) or _is_ordinary(words)


def _only_leads_there(words: Words) -> bool:
    """ "View order", "Proceed to payment" and `canDelete` do; "Review and pay" and `deletePreview` do not."""
    if not words.has(C.OPENS | C.PREVIEW) or words.has(C.JOIN) or words.first & VERBS:
        return False
    if words.first & C.OBTAIN and words.has(C.PLAN):
        return False
    return bool(words.first & (C.OPENS | C.PREVIEW)) or not words.last & VERBS


def is_easily_replaced(words: Words) -> bool:
    """A line in a basket or a bookmark can be put back by hand."""
    if words.has(_WEIGHTY | C.WARNING):
        return False
    return words.has(C.BASKET) or (
        words.has(C.LIGHT) and not words.has(C.LASTING) and (words.has(C.LOOK) or not words.has(C.MANY))
    )


def _destroys(words: Words) -> Meaning | None:
    if words.has(C.DELETE) and not is_easily_replaced(words):
        return Meaning.CHANGES_ACCESS if words.has(C.CREDENTIAL | C.ACCESS) else Meaning.DELETES
    if words.has(C.FINAL) and not words.has(C.BASKET):
        return Meaning.IS_FINAL
    is_about_it = words.has(C.BASKET | C.LIGHT | C.LOOK | C.BEGIN | C.DETAIL) or words.last & C.MESSAGE & ~words.first
    if words.has(C.ENDING) and words.has(C.COMMIT) and not is_about_it:
        return Meaning.IS_FINAL
    if words.has(C.WARNING) and not words.has(C.BASKET | C.SIGN_IN):
        return Meaning.DELETES if words.has(C.REMOVE) else Meaning.IS_FINAL
    if words.has(C.BASKET | C.LIGHT):
        return None
    if words.has(C.END | C.REMOVE) and words.has(C.CREDENTIAL | C.ACCESS):
        return Meaning.CHANGES_ACCESS
    if words.has(C.END) and words.has(C.PAY_THING | C.SUBSCRIPTION | C.PLAN | C.PAY | C.RENEWAL):
        return Meaning.CANCELS
    # "Remove profile picture" names an account too, but goes on to something else.
    if words.has(C.END | C.REMOVE) and words.has(C.ACCOUNT) and (not words.unknown or words.last & C.ACCOUNT):
        return Meaning.CLOSES_ACCOUNT
    if words.has(C.REMOVE) and words.has(C.HEAVY | C.MANY | C.PAY_THING | C.PAYMENT_METHOD | C.MESSAGE):
        return Meaning.DELETES
    if words.has(C.REMOVE) and words.has(C.SHIPPING) and not words.has(C.CHECKOUT) and not words.unknown:
        return Meaning.DELETES  # a saved address
    return Meaning.IS_FINAL if words.has(C.END) and words.has(C.HEAVY) and not words.has(C.CHANGE) else None


def _pays(words: Words) -> Meaning | None:
    if words.last & C.DETAIL and words.first & C.PAY_THING and not words.has(C.COMMIT | C.BUY | C.JOIN):
        return None
    if (words.first | words.last) & C.TOPIC and not words.has(C.COMMIT | C.JOIN | C.PLAN):
        return None
    if words.has(C.PAY) or (words.has(C.BUY) and not words.first & C.CREATE):
        return Meaning.PAYS
    submits_form = words.first & C.COMMIT and words.last & C.LASTING and words.length == 3  # `submitOrderForm`
    if words.has(C.END | C.REMOVE) or (words.has(C.LIGHT) and not (submits_form and words.has(C.PAY_THING))):
        return None
    # "Send order confirmation" sends a message: the thing must be what is sent, in either word order.
    sends_other = words.has(C.MESSAGE) and (not words.last & (C.PAY_THING | C.COMMIT) or words.first & C.CREATE)
    if words.has(C.COMMIT) and words.has(C.PAY_THING | C.CHECKOUT) and not sends_other:
        only_begins = words.has(C.BEGIN) and words.has(C.CHECKOUT)
        return None if words.last & (C.SHIPPING | C.LOOK | C.EMAIL) or only_begins else Meaning.PAYS
    if words.has(C.BASKET):
        return None
    if words.has(C.CREATE) and words.has(C.PAY_THING) and not words.unknown and not words.has(C.MESSAGE | C.SHIPPING):
        return Meaning.PAYS
    if (
        words.has(C.PLAN)
        and words.has(C.SUBSCRIBE | C.PAY_FIRST | C.COMMIT | C.OBTAIN)
        and words.length > 1
        and not words.has(C.MESSAGE | C.TOPIC)
    ):
        return Meaning.SUBSCRIBES
    if words.has(C.SUBSCRIPTION | C.RENEWAL) and words.has(C.COMMIT | C.PAY_FIRST | C.RESUME):
        return Meaning.SUBSCRIBES
    if words.has(C.PLAN | C.RENEWAL) and _switches_on(words):
        return Meaning.SUBSCRIBES
    other_things = C.LOOK | C.TOPIC | C.CHANGE | C.MESSAGE | C.SHIPPING | C.ACCESS | C.PAYMENT_METHOD | C.CREDENTIAL
    if words.first & C.PAY_THING:  # a domain is renewed for money, and transferred for none
        other_things |= C.HEAVY
    is_verb = words.first & C.PAY_FIRST or (C.COMMIT | C.YES in words.first and words.last & C.PAY_FIRST)
    return Meaning.PAYS if is_verb and not words.has(other_things) else None


def _switches_on(words: Words) -> bool:
    """A switch is called the same both ways. "Turn off" and "Edit" are changes that switch nothing on."""
    if words.has(C.LOOK | C.OPENS | C.DETAIL | C.MESSAGE | C.SETTINGS):
        return False
    is_switch = words.has(C.CREATE | C.SAVE | C.SUBSCRIBE) or not (words.has(_ALTERS) or words.unknown)
    return words.has(C.RESUME) or (words.has(C.RENEWAL) and is_switch)


def _changes_access(words: Words) -> Meaning | None:
    if words.has(C.SECURE) and not (words.has(C.LIGHT) and words.length <= 2):  # "Autoriser les notifications"
        return Meaning.CHANGES_CREDENTIAL if words.has(C.CREDENTIAL) else Meaning.CHANGES_ACCESS
    signs_in = words.has(C.SIGN_IN) and not (words.has(C.CHANGE) and words.last & C.CREDENTIAL)
    if words.has(C.FORGOT | C.LIGHT | C.BASKET) or signs_in:
        return None
    if words.has(C.FORWARDING) and words.has(C.RESUME | C.CREATE | C.SAVE | C.COMMIT | C.MESSAGE):
        return Meaning.FORWARDS
    if words.has(C.CREDENTIAL) and words.has(_ALTERS):
        return Meaning.CHANGES_CREDENTIAL
    if words.has(C.PHONE) and words.has(C.CHANGE | C.REMOVE) and not (words.unknown or words.has(C.SAVE)):
        return Meaning.CHANGES_ACCESS
    if words.has(C.ACCESS) and words.has(_ALTERS | C.COMMIT | C.PAY_FIRST) and not words.has(C.MESSAGE):
        return Meaning.CHANGES_ACCESS
    if words.has(C.PAY_FIRST) and words.has(C.HEAVY) and words.first & C.PAY_THING:
        return Meaning.CHANGES_ACCESS
    is_the_object = not words.unknown or (words.last & (C.EMAIL | _ALTERS) and words.first & (C.EMAIL | _ALTERS))
    is_about_mail = words.has(C.MESSAGE | C.SUBSCRIBE) or (words.has(C.SETTINGS) and not words.first & C.SETTINGS)
    if words.has(C.EMAIL) and words.has(_ALTERS) and is_the_object and not is_about_mail:
        return Meaning.CHANGES_EMAIL
    return None


def _changes_many(words: Words) -> Meaning | None:
    if (
        not words.has(C.MANY)
        or words.has(C.BASKET | C.LIGHT | C.TELEMETRY | C.ROUTINE)
        or (words.first & C.LOOK and not words.last & VERBS)
    ):
        return None
    return Meaning.CHANGES_MANY if words.has(C.CHANGE | C.END | C.SHELVE | C.COMMIT) and not words.has(C.SAVE) else None


def _is_ordinary(words: Words) -> Meaning | None:
    if words.has(C.FORGOT):
        return Meaning.RECOVERS
    if words.has(C.SIGN_UP):
        return Meaning.SIGNS_UP
    if words.has(C.BASKET) or (words.has(C.WISH_LIST) and not words.has(C.DELETE)):
        return Meaning.FILLS_BASKET
    if words.has(C.SIGN_IN) and not words.has(C.CHANGE):
        return Meaning.SIGNS_IN
    if words.has(C.SHIPPING) and not words.has(C.MESSAGE | C.DELETE | C.REMOVE):
        return Meaning.SHIPS
    only_begins = words.concepts & ~C.LIGHT == C.BEGIN | C.COMMIT | C.LOOK and not words.unknown  # "Start search"
    if only_begins or (words.has(C.LOOK | C.TOPIC) and not words.has(VERBS)):
        return Meaning.READS
    if words.has(C.MESSAGE) and not words.has(C.REMOVE | C.END | C.SHELVE | C.DELETE):
        return Meaning.SENDS
    if words.has(_ALTERS | C.SHELVE | C.LIGHT | C.SUBSCRIBE):
        return Meaning.EDITS
    return None
