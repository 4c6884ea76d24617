"""What a request's keys mean, by the patterns in keys.toml."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

_PATTERNS = {
    role: re.compile(pattern.replace("\n", ""))
    for role, pattern in tomllib.loads(files(__package__).joinpath("keys.toml").read_text("utf-8")).items()
}
_ANY_ROLE = re.compile("|".join(f"(?:{pattern.pattern})" for pattern in _PATTERNS.values()))
_NAME_BREAK = re.compile(r"[.\[\]$:]+")
_NO_ROLES: frozenset[str] = frozenset()
_OF_A_PART = frozenset({"plan", "means_to_pay"})
_LONGEST_CACHED = 500
_UNSET = frozenset({"", "0", "false", "null", "none", "no", "off", "-1", "undefined"})


def last_name(key: str) -> str:
    """`user[emails][0]` gives `emails`."""
    names = names_in(key)
    return names[-1][-60:] if names else ""


def roles_of(key: str) -> frozenset[str]:
    return _roles(key[-_LONGEST_CACHED:])


def roles_of_label(label: str) -> frozenset[str]:
    """A field's label, read as a key: "Amount (EUR) *" is `amount`."""
    return _roles(re.sub(r"\(.*|\W", "", label[:60]))


def is_set(value: str) -> bool:
    return len(value) > 20 or value.strip().lower() not in _UNSET


def is_in_list(key: str) -> bool:
    """Whether the key is a member of an object in a list, as in `messages[0].role`."""
    return bool(re.search(r"\w\]?\[\d+\][.\[]", key))


def names_in(key: str) -> list[str]:
    return [name for name in _NAME_BREAK.split(key) if name and not name.isdigit()]


def is_text_edit(key: str) -> bool:
    return is_in_list(key) and any("text_edits" in roles_of(name) for name in _NAME_BREAK.split(key)[:-1])


@lru_cache(maxsize=2**15)  # every rule asks about every key, so the largest body's must all fit
def _roles(key: str) -> frozenset[str]:
    name = re.sub(r"[\W_]", "", last_name(key).lower())
    if not _ANY_ROLE.fullmatch(name):
        is_plugins_own = last_name(key).endswith(("_action", "Action", "-route")) and name != "nextaction"
        return _roles("action") if is_plugins_own else _NO_ROLES
    roles = frozenset(role for role, pattern in _PATTERNS.items() if pattern.fullmatch(name))
    if name == "id" and len(names := names_in(key)) > 1:  # `plan.id` says what `plan_id` does
        return roles | _roles(f"{names[-2]}_id") & _OF_A_PART
    return roles
