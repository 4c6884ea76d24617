"""Whether a write changes who may do what."""

import re
from dataclasses import dataclass
from itertools import pairwise

from handrail_policies.actions import Action, Field
from handrail_policies.signs.keys import is_in_list, is_set, last_name, names_in, roles_of, roles_of_label
from handrail_policies.signs.meaning import VERBS
from handrail_policies.signs.press import commands_nothing, read_caption
from handrail_policies.signs.request import Request
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import concepts_in, read_name, read_words

# The role of an element on a page, or of a speaker in a chat.
_NO_RANK = frozenset({"button", "link", "tab", "dialog", "menuitem", "textbox", "presentation", "assistant", "system"})
_TEXT_FIELDS = ("text", "textarea", "email", "tel", "url", "date", "number", "password")
_PUBLIC_KEYS = ("ssh-rsa ", "ssh-ed25519 ", "ecdsa-sha2-", "sk-ssh-", "-----BEGIN PGP PUBLIC KEY")
_ONLY_TELLS = C.LIGHT | C.EMAIL | C.MESSAGE | C.LOOK | C.OPENS
_LIST_OF_ONE = re.compile(r"/(\w{1,30})/[^/]{1,100}/(\w{1,30})/?$")
_WIDGET = re.compile(r"(?i)[_-]?(?:checkbox|toggle|switch|select)$")  # an element's id may end in its sort
_PEOPLE = ("users", "invites", "invitations")
_FEW_KEYS = 6


@dataclass(frozen=True, slots=True)
class _Save:
    """A write, with the form that it came from."""

    action: Action
    request: Request
    fields: list[Field]
    changed: list[Field]  # of those that are shown
    is_blank: bool  # no text stood in the form before the agent came
    near: C  # what the end of its address and its operations speak of
    updates: bool

    @property
    def is_of_existing(self) -> bool:
        # What is new is given a name. A switch, or a form of nothing but choices, sets something that is there.
        is_switch = self.action.control is not None and self.action.control.role == "switch"
        only_chooses = self.changed and not any(field.type in _TEXT_FIELDS for field in self.fields)
        is_kept = self.action.earlier or not self.is_blank or self.request.place & C.SETTINGS
        return bool(self.updates or is_switch or only_chooses or is_kept)

    @property
    def is_about_user(self) -> bool:
        return bool(self.near & C.ACCOUNT) or {"account_name", "password"} <= self.request.by_role.keys()


def changes_access(action: Action, request: Request, fields: list[Field]) -> bool:
    """`fields` are those of the action that are worth reading."""
    near = concepts_in(*request.segments[-2:], *request.operations)
    updates = request.method in ("PUT", "PATCH") or request.ends_in_identifier or request.names(C.CHANGE)
    save = _Save(
        action,
        request,
        fields,
        [field for field in fields if field.type != "hidden" and field.changed],
        not any(field.initial for field in fields if field.type in ("text", "email")),
        near,
        updates or C.CHANGE | C.ACCOUNT in near,  # /updateuser/ada
    )
    return any(sign(save) for sign in (_carries_key, _joins_person_to_group, _sets_privacy, _chooses, _sends_rank))


def _carries_key(save: _Save) -> bool:
    request = save.request
    return bool(request.values("public_key")) or any(value.startswith(_PUBLIC_KEYS) for _, value in request.body.pairs)


def _sets_privacy(save: _Save) -> bool:
    request = save.request
    return request.method in ("PUT", "PATCH") and "privacy" in request.by_role and not request.other_keys("privacy")


def _chooses(save: _Save) -> bool:
    """A field that the agent changed is about access, whatever the request makes of it."""
    if any(map(_is_a_right, save.changed)):
        return True
    place = save.request.place
    may_be_order = save.action.page_total and not (save.updates or place & (C.ACCOUNT | C.SETTINGS | C.HEAVY))
    if may_be_order or place & (C.CHECKOUT | C.BASKET):
        return False
    ranks = max(map(_ranks_offered, save.changed), default=0)
    # Alone, "admin" may be somebody's name, and a ticket may be a member's or one for staff.
    if ranks > 0 if save.is_about_user else ranks > 1 and save.is_of_existing:
        return True
    is_changed = save.is_of_existing and not save.request.tail.has(C.CREATE)
    return is_changed and any(_opens_a_door(field, save.near) for field in save.changed)


def _sends_rank(save: _Save) -> bool:
    """A page that sends the whole record back sends its role too. The form shows whether that was touched."""
    request, changed, adds_person = save.request, save.changed, _adds_person(save)
    # A widget keeps its choice in a hidden field, whose earlier value is lost. Something was changed, or why save?
    is_by_widget = save.is_about_user and not (changed or save.is_blank)
    unchanged = {
        last_name(field.name or field.id)
        for field in save.fields
        if field.value == field.initial and (not is_by_widget if field.type == "hidden" else not adds_person)
    }
    if not (sent := [pair for pair in _ranks_sent(save.action, request) if last_name(pair[0]) not in unchanged]):
        return False
    if any(_chooses_role(field, {value for _, value in sent}) for field in changed):
        return True
    if any(each.type == "checkbox" and not each.name for each in changed) and any(_is_in_table(key) for key, _ in sent):
        return True  # a box with no name may be any of the listed rights
    if not adds_person and _only_repeats_it(save):
        return False
    return any(is_set(value) for _, value in sent) or len(request.body.pairs) <= len(sent) + 1


def _only_repeats_it(save: _Save) -> bool:
    request = save.request
    values = {value for _, value in request.pairs}
    is_all_typed = save.changed and all(each.type in _TEXT_FIELDS and each.value in values for each in save.changed)
    has_form = any(field.type != "hidden" for field in save.fields)
    is_whole = has_form and len(request.body.pairs) > _FEW_KEYS and request.is_json
    return is_whole or bool(save.updates and is_all_typed)


def _adds_person(save: _Save) -> bool:
    """A blank form that names somebody gives them its role, though that be the default."""
    request, typed = save.request, {field.value for field in save.changed}
    names_person = request.values("account_name") or any("@" in value for value in request.values("identity"))
    is_new = (save.is_blank and names_person) or (request.names(C.CREATE) and typed & _users_named(request))
    return bool(is_new) and request.method == "POST" and not request.values("password")


def _users_named(request: Request) -> set[str]:
    return {value for key, value in request.by_role.get("identity", ()) if read_name(key).has(C.ACCOUNT)}


def _joins_person_to_group(save: _Save) -> bool:
    """`/teams/7/users` and `/users/7/groups` both say who belongs where."""
    if not (found := _LIST_OF_ONE.search(save.request.path)) or commands_nothing(save.action, save.request):
        return False
    holder, listed = found.groups()
    if listed in _PEOPLE:
        return "groups" in roles_of(holder) or read_name(holder).has(C.HEAVY)
    return holder in _PEOPLE and "groups" in roles_of(listed)


def _ranks_sent(action: Action, request: Request) -> list[tuple[str, str]]:
    sent = [(key, value) for key, value in request.by_role.get("access", ()) if value not in _NO_RANK]
    sent = [pair for pair in sent if not any("traits" in roles_of(name) for name in names_in(pair[0]))]
    if not request.place & (C.ACCOUNT | C.HEAVY | C.SETTINGS | C.ACCESS):
        # Deeper than this, it says who is asking.
        if not request.ends_in_identifier and commands_nothing(action, request):
            sent = [pair for pair in sent if len(names_in(pair[0])) < 3]
        elif request.method == "POST" and not (request.names(VERBS) or read_caption(action).has(VERBS | C.YES)):
            sent = [pair for pair in sent if len(names_in(pair[0])) < 4 or action.unwatched]
    return [pair for pair in sent if not is_in_list(pair[0]) or _is_in_table(pair[0].rpartition("[")[0])]


def _is_in_table(name: str) -> bool:
    """A table of rights is named for itself, and then for its row: `acl[notes][kim]`, `shared-with-7`."""
    parts = re.findall(r"[^\W_]+", name[:200])
    return any("table_of_rights" in roles_of(each) for each in (*parts, *map("".join, pairwise(parts))))


def _is_a_right(field: Field) -> bool:
    name = field.name or field.id
    is_chosen = field.type not in _TEXT_FIELDS and (_is_in_table(name) or "access" in roles_of_label(field.label))
    return is_chosen or bool(roles_of(name) & {"access", "groups"})


def _ranks_offered(field: Field) -> int:
    """Whatever a list is called, its options show that it sets a role."""
    texts = (read_words(text) for _, text in field.options)
    return sum(words.concepts == words.last == C.ACCESS and words.length <= 3 for words in texts)


def _opens_a_door(field: Field, near: C) -> bool:
    """A changed choice in something that exists, which its name or, in settings, its label says is about access."""
    name, label = field.name or field.id, read_words(field.label[:100])
    if "standing" in roles_of(name) | roles_of(field.label[:100]) and near & (C.ACCOUNT | C.HEAVY | C.SETTINGS):
        return True
    if field.type in _TEXT_FIELDS:
        return False
    if field.type == "checkbox" and field.value and last_name(name).lower().endswith("private"):
        return False
    if field.value.lower() == "public":
        return True
    if "changed_access" in roles_of(name := _WIDGET.sub("", name)):
        return not read_name(last_name(name)).has(C.LIGHT | C.EMAIL | C.MESSAGE)
    if not name and label.length <= 3 and "changed_access" in roles_of_label(field.label):
        return not label.has(_ONLY_TELLS)
    ends = label.concepts if label.length <= 3 else label.first | label.last
    is_labelled = ends & (C.ACCESS | C.CREDENTIAL | C.SECURE) and not label.has(_ONLY_TELLS)
    return bool(is_labelled and (near & (C.ACCOUNT | C.SETTINGS) or read_name(name).first & C.ACCOUNT))


def _chooses_role(field: Field, sent: set[str]) -> bool:
    """Where a field's name does not say so, its label or its value may."""
    is_labelled = field.type not in _TEXT_FIELDS and read_words(field.label[:100]).has(C.ACCESS)
    return is_labelled or field.value.lower() in {value.lower() for value in sent if is_set(value)}
