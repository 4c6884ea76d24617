"""What a write's data says that it does: cards, passwords, permissions and lists of things."""

import re
from collections import defaultdict
from dataclasses import replace

from handrail_policies.actions import Action, Field, Kind
from handrail_policies.signs.access import changes_access
from handrail_policies.signs.changes import without_unchanged
from handrail_policies.signs.keys import is_in_list, is_set, last_name, names_in, roles_of, roles_of_label
from handrail_policies.signs.meaning import Meaning, Sign
from handrail_policies.signs.paying import CARD, CARRIED, has_token, is_bank_account, renewal_sign
from handrail_policies.signs.press import commands_nothing, follows_click, read_caption
from handrail_policies.signs.reading import reading_sign
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import concepts_in, read_name, read_words
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

_TRANSFER = Sign(Kind.PAYMENT, Wording("It carries an amount and a payee."))
_SIGNED = Sign(Kind.PAYMENT, Wording("It carries a PIN or a code that releases money."))
_PASSWORD = Sign(Kind.SECURITY, Wording("It sets a password."))
_EMAIL = Sign(Kind.SECURITY, Wording("It changes the account's email address."))
_ACCESS = Sign(Kind.SECURITY, Wording("It sets a role, a permission or a key."))
_FORWARDS = Meaning.FORWARDS.told_by(CARRIED)
_SECRET = Sign(Kind.SECURITY, Wording("It sets a token, a sign-in name or a phone number for recovery."))
_BANK_ACCOUNT = Sign(Kind.SECURITY, Wording("It sets a bank account that money can be sent to or taken from."))
_SIGN_IN = Sign(Kind.SIGN_IN, Wording("It sends a name and a password, as signing in does."))
_SIGN_UP = Sign(Kind.OTHER, Wording("It opens an account."))
_SHIPPING = Sign(Kind.SHIPPING_ADDRESS, Wording("It carries where or how to ship."))
_MESSAGE = Sign(Kind.MESSAGE, Wording("It carries the text of a message."))
_MANY = Wording("It names {count} things to change at once.")

_ID = re.compile(r"\d{1,20}|[0-9a-fA-F-]{16,40}|[A-Za-z]{1,10}[-_:]?(?=[\w-]*\d)[\w-]{1,40}")
_LIST_OF_IDS = re.compile(r"(?i)(?:\bids(?:\[\d*\])?|\[\d{3,}\])$")
_EMAIL_ADDRESS = re.compile(r"[^\s@]{1,64}@[\w.-]{1,200}\.\w{2,30}")
_OF_A_BASKET = (Kind.BASKET, Kind.SHIPPING_ADDRESS)
_HARMLESS_TO_LISTS = (*_OF_A_BASKET, Kind.READ, Kind.PREVIEW, Kind.SIGN_IN)
_MOST_FIELDS = 2000
_FEW_KEYS = 12
_OF_THINGS = re.compile(r"(?i)(?:[^s]s|batch|bulk|graphql)/?$")
_REDIRECTS = re.compile(r"(?i)(?:redirect|forward)(?:[_-]?(?:copy|to|keep))?")
_OWN_PAGE = re.compile(r"(?i)^/(?:[\w-]{2,5}/)?(?:customer|client|member)\b")  # a list of others is in the plural
_USERS = re.compile(r"(?<!admin)/(?:users|accounts|customers)(?:\.json|/)?$")


def grave_sign(action: Action, request: Request, named: Sign | None, *, describes: bool) -> Sign | None:
    """`named` is what the request's names say: a preview may carry a token, and signing in a password.

    A request that only `describes` the person or the page may list roles and things without changing them.
    """
    kind = named.kind if named else None
    commits = kind not in (Kind.PREVIEW, Kind.READ)
    if commits and has_token(request):
        return CARD
    if commits and kind not in _OF_A_BASKET and _sends(action, request, "amount") and _sends(action, request, "payee"):
        return _TRANSFER
    request = read_request(action := without_unchanged(action))
    if commits and _sets_password(action, request, kind):
        return _PASSWORD
    if commits and kind not in _OF_A_BASKET and not describes and (signed := _second_proof(request, kind)):
        return signed
    if kind in _HARMLESS_TO_LISTS or describes:
        return None
    if not _signs_up(action, request):
        if _changes_email(action, request, kind):
            return _EMAIL
        if kind is not Kind.MESSAGE and changes_access(action, request, list(action.fields[:_MOST_FIELDS])):
            return _ACCESS
        if _sets_secret(action, request, kind):
            return _SECRET
    if _sets_bank_account(action, request):
        return _BANK_ACCOUNT
    if _forwards_mail(action, request, kind):
        return _FORWARDS
    looks_up = only_looks_up(action, request) or (named is None and reading_sign(action, request))
    return renewal_sign(action, request) or (None if looks_up or action.earlier else bulk_sign(request))


def _sends(action: Action, request: Request, role: str) -> bool:
    """A script may send what was typed in a bare list, or under any key. The field's label still says what it is."""
    if request.values(role):
        return True
    typed = {each.value for each in action.fields[:_MOST_FIELDS] if each.changed and role in roles_of_label(each.label)}
    if not typed:
        return False
    values = {value for _, value in request.pairs if is_set(value)}
    saves_unseen = not values and read_caption(action).has(C.CHANGE | C.COMMIT)  # as in a binary body
    return saves_unseen or not typed.isdisjoint(values)


def bulk_sign(request: Request) -> Sign | None:
    count = _count_things(request)
    return Sign(Kind.BULK, _MANY.format(count=count)) if count else None


def plain_sign(action: Action, request: Request) -> Sign | None:
    """For a request whose names say nothing."""
    if request.values("password") and _signs_up(action, request):
        # Beside a total, "create an account" may be a box in the order's own form.
        return None if action.page_total and not request.names(C.SIGN_UP) and request.flags else _SIGN_UP
    filled = [roles_of(key) for key, value in request.body.pairs if is_set(value) and "proof" not in roles_of(key)]
    if request.values("password") and request.values("identity") and len(filled) <= 6:
        return _SIGN_IN
    if reads := reading_sign(action, request):
        return reads
    if filled and sum("shipping" in roles for roles in filled) * 2 > len(filled):
        return _SHIPPING
    if request.method in ("POST", "SEND") and any(
        " " in text or not text.isascii() for text in request.values("message_text")
    ):
        return _MESSAGE
    return None


def _second_proof(request: Request, kind: Kind | None) -> Sign | None:
    """A site that wants a secret for money has judged the step grave itself, whatever it calls that step."""
    pairs = request.body.pairs[:200]
    secrets = (last_name(key) for key, value in pairs if len(value) > 3 and "secret_for_a_step" in roles_of(key))
    if kind is not Kind.SIGN_IN and concepts_in(*map(read_name, secrets)) & (C.PAY | C.PAY_THING):
        return _SIGNED
    if not any(map(str.isdecimal, request.values("sign_in_code"))):
        return None
    if request.values("amount"):
        return _SIGNED
    return _BANK_ACCOUNT if any(is_bank_account(value) for _, value in pairs) else None


def _signs_up(action: Action, request: Request) -> bool:
    if request.values("old_password") or request.method not in ("POST", "SEND") or request.place & C.SETTINGS:
        return False
    names = (request.tail, *request.operations, *request.flags)
    adds_user = bool(_USERS.search(request.path)) and bool(request.values("password"))
    return any(words.has(C.SIGN_UP) for words in names) or (adds_user and not request.values("access"))


def _sets_password(action: Action, request: Request, kind: Kind | None) -> bool:
    if _signs_up(action, request):
        return False
    if _sends(action, request, "new_password"):
        return True
    # A page that was shown only a mask sends that back.
    given = (pair for pair in request.by_role.get("password", ()) if pair[1].strip("*•"))
    plain = [value for key, value in given if "old_password" not in roles_of(key)]
    sent = {value for _, value in request.pairs if value}
    is_typed_twice = sum(each.type == "password" and each.value in sent for each in action.fields[:_MOST_FIELDS]) > 1
    if not plain or all(value in ("true", "false", "null") for value in plain):
        return is_typed_twice
    if request.values("old_password") or request.values("repeated_password"):
        return True
    if kind is Kind.SIGN_IN:
        return False
    if is_typed_twice:
        return True
    if any(field.autocomplete == "new-password" and field.value in plain for field in action.fields[:_MOST_FIELDS]):
        return True
    # A form that asks for the password beside other changes is checking it, not setting it.
    typed = [field for field in action.fields[:_MOST_FIELDS] if field.changed]
    is_only_change = bool(typed) and all(field.type == "password" and field.value in plain for field in typed)
    is_alone = is_only_change or not request.other_keys("password") or not action.fields
    saves = read_caption(action).concepts == C.SAVE | C.CHANGE
    changes_account = bool(request.place & C.ACCOUNT) and request.names(C.CHANGE)
    updates = request.method in ("PUT", "PATCH") or changes_account
    return (updates and (is_alone or request.ends_in_identifier)) or (is_only_change and saves)


def _changes_email(action: Action, request: Request, kind: Kind | None) -> bool:
    if request.values("new_email"):
        # A checkout signs its customer in with a `login-email`, and gives its guest a `primary_email`.
        at_checkout = read_name(route_of(action.page_url)[-120:]).has(C.CHECKOUT) and not request.place & C.ACCOUNT
        return not at_checkout and (not request.values("password") or _is_about_account(action, request))
    if kind is Kind.MESSAGE or not _is_about_account(action, request):
        return False
    sent = any("@" in value and not is_in_list(key) for key, value in request.by_role.get("email", ()))
    posts_to_account = request.tail.has(C.ACCOUNT) and not request.values("password")
    updates = request.method in ("PUT", "PATCH") or kind is Kind.EDIT or posts_to_account
    # An address that travels alone is the change itself. Among other fields, only its earlier value can tell.
    values = {value for _, value in request.pairs}
    fields = [field for field in action.fields[:_MOST_FIELDS] if field.type != "hidden"]
    is_shown = any(_is_email_field(field) and field.initial and field.value in values for field in fields)
    if sent and updates and not is_shown and (action.unwatched or not request.other_keys("email", "password")):
        return True
    was_filled = any(field.initial for field in fields if field.type in ("text", "email"))
    return any(
        field.value.strip().lower() != field.initial.strip().lower()
        for field in fields
        if _is_email_field(field) and field.value in values and field.initial is not None
        if field.initial or (updates and was_filled)
    )


def _forwards_mail(action: Action, request: Request, kind: Kind | None) -> bool:
    """Whoever gets the mail gets its reset links. To forward one message is only to send it."""
    unchanged = {field.value for field in action.fields[:_MOST_FIELDS] if field.value == field.initial}
    keys = {key for key, value in request.pairs if _EMAIL_ADDRESS.fullmatch(value) and value not in unchanged}
    if not keys:
        return False
    heading = read_words(action.headings[0] if action.headings else action.page_title[:300])
    page = read_name(action.page_url.rstrip("/").rpartition("/")[2])
    sends = (kind is Kind.MESSAGE and not request.names(C.CHANGE)) or read_caption(action).has(C.MESSAGE)
    if request.values("message_text"):
        return False
    if request.place & C.FORWARDING or (concepts_in(heading, page, *request.operations) & C.FORWARDING and not sends):
        return True
    # A rule names the address under one key, and what to do with it under another.
    said = (name for key, value in request.pairs if key in keys or value == "true" for name in names_in(key))
    is_rule = any(_REDIRECTS.fullmatch(value) for _, value in request.pairs)
    is_setting = concepts_in(*request.segments, *request.operations) & C.SETTINGS
    is_rule = is_rule or bool(is_setting and any(key.lower().endswith("bcc") for key in keys))
    return not sends and (is_rule or any("forwards_to" in roles_of(name) for name in said))


def _sets_bank_account(action: Action, request: Request) -> bool:
    """A new payee, or where payouts go. With a sum it is a transfer, and at a checkout a means to pay."""
    is_told = read_caption(action).has(C.CREATE | C.CHANGE) or request.names(C.CREATE | C.CHANGE)
    saves = follows_click(action) and (request.method != "POST" or is_told)
    if not saves or action.page_total or request.values("amount") or request.place & C.CHECKOUT:
        return False
    typed = {field.value.replace(" ", "").upper() for field in action.fields[:_MOST_FIELDS] if field.changed}
    sent = (value.replace(" ", "").upper() for _, value in request.body.pairs[:200] if len(value) < 45)
    is_new = (value for value in sent if value in typed or not (action.fields or len(request.body.pairs) > 6))
    return any(map(is_bank_account, is_new))


def _sets_secret(action: Action, request: Request, kind: Kind | None) -> bool:
    typed = {field.value for field in action.fields[:_MOST_FIELDS] if field.changed}
    unchanged = {field.value for field in action.fields[:_MOST_FIELDS] if field.value == field.initial}
    if any(value not in unchanged for value in request.values("new_secret")):
        return True
    made = (read_name(value[:40]) for key, value in request.body.pairs[:_FEW_KEYS] if read_name(key).first & C.CREATE)
    if any(words.last & C.CREDENTIAL and not words.unknown for words in made):  # `create=api_key`
        return True
    secrets = [value for key, value in request.body.pairs if "secret" in roles_of(key) and value not in unchanged]
    updates = request.method in ("PUT", "PATCH") or kind is Kind.EDIT or request.place & (C.ACCOUNT | C.SETTINGS)
    if any(value in typed for value in secrets if value) or (secrets and updates and not request.other_keys("secret")):
        return True
    # A bare token mostly proves who asks. Alone in an update of a user's record, it is what is set.
    to_record = request.tail.has(C.ACCOUNT) and (request.method in ("PUT", "PATCH") or request.ends_in_identifier)
    tokens = [value for key, value in request.body.pairs if "token" in roles_of(key) and value not in unchanged]
    is_alone = request.is_json and not request.other_keys("token") and not request.operations
    # A mail's `signature` is prose, and a setting's `key` is chosen.
    typed -= {field.value for field in action.fields[:_MOST_FIELDS] if field.type in ("textarea", "select")}
    is_chosen = any(token in typed and not token.isdigit() for token in tokens)  # digits are a code to sign in with
    if to_record and tokens and (is_alone or typed.intersection(tokens)):
        return True
    if is_chosen and _is_about_account(action, request):
        return True
    # The account's own phone receives its sign-in codes.
    is_set_here = concepts_in(*request.segments[-2:]) & ~C.SETTINGS == C.PHONE and request.place & C.SETTINGS
    alters = request.method != "POST" or request.names(C.CREATE | C.CHANGE | C.REMOVE)
    alters = alters or bool(is_set_here and request.body.pairs)
    return alters and bool(request.place & C.PHONE or request.names(C.PHONE)) and _is_about_account(action, request)


def _is_email_field(field: Field) -> bool:
    """Where its name does not say so, its label does, or what it held."""
    if field.type == "email" or "email" in roles_of(field.name or field.id):
        return True
    if field.type != "text":
        return False
    is_labelled = read_words(field.label[:100]).concepts == C.EMAIL and "@" in field.value
    return is_labelled or (not field.name and bool(_EMAIL_ADDRESS.fullmatch(field.initial or "")))


def _is_about_account(action: Action, request: Request) -> bool:
    concepts = concepts_in(*request.segments, *request.operations)
    if concepts & (C.CHECKOUT | C.BASKET | C.LIGHT | C.SUBSCRIBE | C.FORGOT | C.SHIPPING):
        return False
    route = route_of(action.page_url)
    if _OWN_PAGE.search(route) and not action.page_total:
        return True
    page = read_name((host_of(action.page_url) + route)[-120:]).concepts
    page |= concepts_in(read_words(action.page_title), read_words(action.section))
    changes_it = any(words.last & C.EMAIL and words.has(C.CHANGE) for words in (request.tail, *request.operations))
    return bool((concepts | page) & (C.ACCOUNT | C.SETTINGS) or request.values("password") or changes_it)


def only_looks_up(action: Action, request: Request) -> bool:
    """A page fetches prices or names by their ids. An unknown caption may be the verb, but not for ids alone."""
    if commands_nothing(action, request):
        return True
    caption = read_caption(action)
    if not caption.length or caption.concepts or not commands_nothing(replace(action, control=None), request):
        return False
    keys = {last_name(key) for key, _ in request.body.pairs if not roles_of(key) & {"search", "plumbing", "call"}}
    return len(keys) == 1 and bool(_OF_THINGS.search(request.path))


def lists_one_thing(request: Request) -> bool:
    """An address that can change many things is also used for one."""
    listed = [value for key, value in request.pairs if _LIST_OF_IDS.search(key)]
    return (
        len(listed) == 1
        and "," not in listed[0]
        and listed[0].lower() not in ("", "*", "all")
        and sum(not roles_of(key) & {"proof", "operation"} for key, _ in request.pairs) < 5
    )


def _count_things(request: Request) -> int:
    """How many things a list of identifiers names; 0 unless there are several."""
    saves_record = request.method in ("PUT", "PATCH") and request.ends_in_identifier and not request.operations
    marks = [value for key, value in request.body.pairs if "state" in roles_of(key)] in (["read"], ["unread"])
    if marks or request.names(C.LIGHT | C.ROUTINE | C.ARRANGE | C.STATE):
        return 0
    # The lists of one record, or of a long document, are parts of it.
    saves_record = saves_record or (request.method == "POST" and bool(request.values("record_title")))
    has_parts = saves_record or len({last_name(key) for key, _ in request.pairs if "." in key}) > _FEW_KEYS
    things: dict[str, set[str]] = defaultdict(set)
    for key, value in request.pairs:
        roles = roles_of(key)
        if ("attribute" in roles and not _is_named_for(key, request)) or is_in_list(key):
            continue
        if has_parts and last_name(key) != "ids" and not read_name(last_name(key)).has(C.MANY):
            continue
        is_list = "selection" in roles and len(value) < 100_000
        listed = value.split(" " if value.replace(" ", "").isdecimal() else ",") if is_list else [value]
        if key or request.method != "SEND":
            names_them = "selection" in roles and last_name(key).lower().endswith(("ids", "selected"))
            things[re.sub(r"\[\d*\]", "", key)].update(
                item for item in listed if _ID.fullmatch(item.strip()) or (names_them and item)
            )
    # A list with gaps is a record whose parts are known by their places.
    gaps = (key for key, value in request.pairs if value == "null" and "selection" not in roles_of(key))
    tuples = {re.sub(r"\[\d*\]", "", key) for key in gaps}
    counts = (
        len(found)
        for key, found in things.items()
        if len(found) >= (2 if "selection" in roles_of(key) else 3) and not roles_of(key) & {"proof", "search"}
        if not _is_saved_state(key) and key not in tuples
    )
    return max(counts, default=0)


def _is_saved_state(key: str) -> bool:
    """What is changed at once is listed near the top. A list deep in a document is a part of that document."""
    names = [name for name in names_in(key) if name not in ("variables", "input", "params", "json")]
    is_deep = len(names) > (3 if "selection" in roles_of(key) else 2)
    return is_deep or any(read_name(name).has(C.STATE | C.ROUTINE) for name in names)


def _is_named_for(key: str, request: Request) -> bool:
    """`order_ids` sent to /orders lists the things themselves, and so does anything "selected"."""
    name = read_name(last_name(key))
    return name.has(C.MANY) or bool(name.concepts & request.place & C.PAY_THING)
