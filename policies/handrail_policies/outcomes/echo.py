"""A reply that shows the stored record, with what was sent in it, is evidence that it was saved."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from handrail_policies.actions import Action
from handrail_policies.bodies import read_pairs
from handrail_policies.outcomes.evidence import Reply
from handrail_policies.outcomes.structured import records_in
from handrail_policies.outcomes.words import key

_DISTINCTIVE = 3  # characters; a shorter value, or a flag, matches by chance
_FLAGS = ("true", "false", "null")


@dataclass(frozen=True, slots=True)
class Echo:
    saved: bool = False  # it shows what was sent
    stale: bool = False  # it shows a field as it was before the edit
    edit: bool = False  # the record existed already, so its own status is content and no verdict
    repeated: frozenset[str] = frozenset()  # the values that came back under the names that they were sent under


def read_echo(request: Action | None, reply: Reply, data: Any) -> Echo:
    if request is None or not isinstance(data, dict):
        return Echo()
    sent, shown = _both_by_name(request, reply)
    shared = [name for name in sent if name in shown and name != "id"]
    # A mask has no letter or digit, and looks the same whatever is stored.
    edits = {(old, key(f.value)) for f in request.fields if f.initial != f.value and (old := key(f.initial or ""))}
    stale = any(
        new in sent[name] - shown[name] and old in shown[name] - sent[name] for name in shared for old, new in edits
    )
    ids = {str(record[name]) for record in records_in(data) for name in ("id", "uuid", "pk") if record.get(name)}
    address = unquote(request.url[:4000])
    edit = request.method in ("PUT", "PATCH") or any(
        key(each) in sent.get("id", ()) or re.search(rf"/{re.escape(each[:100])}/?(?:[?&]|$)", address) for each in ids
    )
    echoed = {value for name in shared for value in sent[name] & shown[name]}
    telling = any(len(value) >= _DISTINCTIVE and value not in _FLAGS for value in echoed)
    whole = bool(shared) and all(sent[name] <= shown[name] for name in shared)
    repeated = frozenset(echoed | (sent.get("id", set()) & shown.get("id", set())))
    # A preview or a check echoes too, but stores no record.
    return Echo(not stale and (edit or bool(ids)) and (telling or (edit and whole)), stale, edit, repeated)


def read_choices(request: Action | None, reply: Reply) -> Echo:
    """Of a payment's reply, the small numbers that only say again what was chosen, as `payment_id=1` does."""
    sent, shown = _both_by_name(request, reply) if request else ({}, {})
    again = (sent[name] & shown[name] for name in sent.keys() & shown.keys() if "order" not in name)
    return Echo(repeated=frozenset(value for values in again for value in values if len(value) < _DISTINCTIVE))


def open_envelope(request: Action | None, data: Any) -> tuple[Any, bool]:
    """A JSON-RPC reply without its `id`, which only pairs it with the call, and whether it has a result."""
    if not isinstance(data, dict) or not data.keys() <= {"jsonrpc", "id", "result", "error"}:
        return data, False
    sent = dict(read_pairs(request)) if request else {}
    if "jsonrpc" not in data and not ("method" in sent and sent.get("id") == str(data.get("id"))):
        return data, False
    return {name: value for name, value in data.items() if name != "id"}, "result" in data


def _both_by_name(request: Action, reply: Reply) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    answer = replace(request, content_type="application/json", body=reply.body, body_whole=True)
    return _by_name(read_pairs(request)), _by_name(read_pairs(answer))


def _by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """Under the last two parts of each key, since `title` may come back as `title.raw` or as `post.title`."""
    values = defaultdict(set)
    for path, value in pairs:
        for name in re.findall(r"[^\W\d][\w-]*", path)[-2:]:
            values[key(name)].add(key(value[:1000]))
    return values
