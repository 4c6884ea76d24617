"""A save is judged by what it changes. A form shows that by its fields, and a record by how the page last read it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from handrail_policies.actions import Action, Field
from handrail_policies.bodies import read_body
from handrail_policies.signs.keys import is_set

_PLACE_IN_LIST = re.compile(r"\[\d+\]")
_ID_OF = re.compile(r"(?:_id|Id)(s?)$")


def without_unchanged(action: Action) -> Action:
    """As if the page had sent only what it does not know to be the same, from a form with a field for each change."""
    if not action.earlier or read_body(action).trouble:
        return action
    pairs = read_body(action).pairs
    sent, read = _by_key(pairs), _by_key(read_body(Action("PUT", action.url, body=action.earlier)).pairs)
    known = {key: was for key in sent if (was := _as_read(key, read)) is not None and _are_alike(was, sent[key])}
    typed = {field.value for field in action.fields if field.changed and field.type in ("text", "textarea")}
    changes = [_as_field(key, sent[key], was, typed) for key, was in known.items() if was != sent[key]]
    rest = defaultdict(list)
    for key, value in pairs:
        if known.get(general := _PLACE_IN_LIST.sub("", key)) != sent[general]:
            rest[key].append(value)
    return replace(action, body=json.dumps(rest).encode(), fields=(*changes, *action.fields), readings={})


def only_rewords(action: Action) -> bool:
    """Whether all that differs from the record, as the page read it, is text that was typed and is no address."""
    if not action.earlier or action.unwatched or action.method.upper() not in ("PUT", "PATCH"):
        return False
    changed = [field for field in without_unchanged(action).fields if field.changed]
    return bool(changed) and all(field.type in ("text", "textarea") and "@" not in field.value for field in changed)


def _by_key(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """A form turns "nothing" into whichever of null, false and "" it likes, and a list may come in any order."""
    values: dict[str, set[str]] = defaultdict(set)
    for key, value in pairs:
        values[_PLACE_IN_LIST.sub("", key)].update([value] if is_set(value) else [])
    return dict(values)


def _as_read(key: str, read: dict[str, set[str]]) -> set[str] | None:
    """What is written as `role` or `roleId` is often read as a record of its own."""
    return next((read[each] for each in (key, _ID_OF.sub(r"\1", key) + ".id") if each in read), None)


def _are_alike(read: set[str], sent: set[str]) -> bool:
    """A name that is written back as a number cannot be compared with it."""
    return not (read and sent) or all(map(str.isdecimal, read)) == all(map(str.isdecimal, sent))


def _as_field(key: str, now: set[str], was: set[str], typed: set[str]) -> Field:
    value, initial = ("\n".join(sorted(values)) for values in (now, was))
    return Field(key, type="text" if now & typed else "select", value=value, initial=initial)
