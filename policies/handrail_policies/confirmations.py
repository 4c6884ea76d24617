"""The site's own "Are you sure?" about a deletion that the person has just approved."""

import re
from collections import defaultdict

from handrail_policies.actions import Action
from handrail_policies.causes import confirms
from handrail_policies.sameness import lasting
from handrail_policies.signs.keys import is_set, names_in, roles_of
from handrail_policies.signs.request import read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import read_name
from handrail_policies.sites import host_of

_Said = dict[str, set[str]]
_DOING = re.compile(r"^(?:do|confirm)[_-]?|[_-]?confirm(?:ed)?$", re.IGNORECASE)
_SWITCHES = frozenset({"yes", "true", "on", "1"})


def confirms_deletion(action: Action, approved: Action) -> bool:
    """Whether `approved` only led to a page or dialog that asks, whose answer deletes the same things and no more."""
    if not _answers(action, approved):
        return False
    now, then = _said(action), _said(approved)
    things, earlier_things, new_place, place = _things(now), _things(then), _place(action), _place(approved)
    if not _is_same_place(new_place, place, names_things=bool(things)):
        return False
    if any(now[key] != then[key] for key in now.keys() & then.keys()):
        return False
    # The answer may list them under another key, or take them from the address.
    earlier = [values for key, values in then.items() if key not in now] + [{part} for part in place]
    if things != earlier_things and (earlier_things or things not in earlier):
        return False
    given = _SWITCHES.union(place, *then.values())
    added = {key: values for key, values in now.items() if key not in then and any(map(is_set, values))}
    if any(_widens(key) or not (things or values <= given) for key, values in added.items()):
        return False
    is_first_write = action.writes and not approved.writes
    # An answer adds something. The very same request may delete the next one in line.
    return is_first_write or new_place != place or bool(_pairs(action) - _pairs(approved))


def _answers(action: Action, approved: Action) -> bool:
    if approved.resource_type == "document":  # a deletion that is done sends the tab on to another address
        return action.page_url.partition("#")[0] == approved.url and action.resource_type == "document"
    return action.page_url == approved.page_url and confirms(action) and not confirms(approved)


def _place(action: Action) -> list[str]:
    routes = [value for value in read_request(action).values("operation") if "/" in value]
    return [host_of(action.url), *filter(None, "/".join([route_of(action.url), *routes]).split("/"))]


def _is_same_place(now: list[str], then: list[str], *, names_things: bool) -> bool:
    """Either may go on to say "confirm", where the other says what is deleted or nothing."""
    if _DOING.fullmatch(then[-1]):
        is_sibling = names_things and now[:-1] == then[:-1] and read_name(then[-2]).has(C.DELETE)
        return is_sibling or now in (then, then[:-1])
    return now == then or (now[:-1] == then and bool(_DOING.fullmatch(now[-1])))


def _said(action: Action) -> _Said:
    """Without what any request carries, and without the button, which is sent with its caption."""
    caption = action.control.label if action.control else None
    said: _Said = defaultdict(set, call={action.call})
    for key, value in lasting(read_request(action).pairs):
        roles = roles_of(key)
        if "operation" in roles and value != caption and "/" not in value and is_set(value):
            said["operation"].add(_DOING.sub("", value).lower())
        elif not roles & {"proof", "operation"} and roles != {"plumbing"} and (value != caption or roles):
            said[".".join(names_in(key))].update(value.strip(",").split(",") if "selection" in roles else [value])
    return dict(said)


def _things(said: _Said) -> set[str]:
    named = (values for key, values in said.items() if roles_of(key) & {"selection", "identifier"})
    return set().union(*named) - {"", "yes", "true", "on"}


def _widens(key: str) -> bool:
    is_for_all = any(read_name(word).has(C.MANY) for word in key.split("_")) and "selection" not in roles_of(key)
    return is_for_all or key == "operation"


def _pairs(action: Action) -> set[tuple[str, str]]:
    return {pair for pair in lasting(read_request(action).pairs) if "plumbing" not in roles_of(pair[0])}
