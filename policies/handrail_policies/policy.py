"""The person's policy: its values, and reading it from TOML over the defaults."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from importlib.resources import files
from types import MappingProxyType
from typing import TypeVar

from handrail_policies.actions import Kind, Risk
from handrail_policies.amounts import parse_currency
from handrail_policies.limits import Limits, Spent
from handrail_policies.policy_table import MAX_POLICY_BYTES, PolicyError, Table, plain_name, suggest
from handrail_policies.saved_text import decode_saved, tidy_saved
from handrail_policies.sites import covers, parse_site

__all__ = [
    "DEFAULT_POLICY",
    "DEFAULT_TEXT",
    "SETTINGS",
    "STARTER_TEXT",
    "Handling",
    "Limits",
    "Pacing",
    "Policy",
    "PolicyError",
    "Reverse",
    "Rule",
    "Spent",
    "load_policy",
]

VERSION = 1
DEFAULT_TEXT = files("handrail_policies").joinpath("default.toml").read_text(encoding="utf-8")
READ_BYTES = 4 * MAX_POLICY_BYTES + 8  # enough of a file, in any encoding, to see that it is too large
# Tables stay open, so that removing one "#" is all it takes to change a value.
STARTER_TEXT = re.sub(r"(?m)^(?!version)(?=[a-z_]+ = )", "# ", DEFAULT_TEXT).replace(
    "last good policy.\n",
    "last good policy.\n# The values shown are the defaults: remove the # before one to change it.\n",
)

# Each whole-number setting, with its least and greatest value.
SETTINGS = {
    "question_seconds": (1, 86_400),
    "task_idle_seconds": (1, 604_800),
    "medium_per_minute": (1, 100_000),
    "undo_days": (0, 36_500),
    "keep_days": (1, 36_500),
    "keep_megabytes": (1, 10_000_000),
}
_PACING = ("web", "api", "customer_service", "backoff_seconds", "longest_backoff_seconds")
_EFFECTS = ("risk", "forbid", "delay", "pace", "reverse")
_DAY = 86_400

Choice = TypeVar("Choice", bound=str)


class Handling(StrEnum):
    RUN = "run"
    KEEP = "keep"  # run, and keep an undo entry
    ASK = "ask"
    FORBID = "forbid"


@dataclass(frozen=True, slots=True)
class Reverse:
    """How a site takes an action back: open `page`, press `button`, and find the text `shows`."""

    label: str
    page: str  # may hold {reference}
    button: str
    shows: str


@dataclass(frozen=True, slots=True)
class Rule:
    """An empty `site`, `agent`, `kinds` or `path` matches all."""

    site: str = ""
    agent: str = ""
    kinds: tuple[Kind, ...] = ()
    path: str = ""
    risk: Risk | None = None
    allow_high: bool = False
    forbid: bool = False
    delay: float | None = None
    pace: float | None = None
    reverse: Reverse | None = None


@dataclass(frozen=True, slots=True)
class Pacing:
    """In seconds. The first three are named after their channels."""

    web: float
    api: float
    customer_service: float
    backoff_seconds: float
    longest_backoff_seconds: float


@dataclass(frozen=True, slots=True)
class Policy:
    preset: str
    question_seconds: int
    task_idle_seconds: int
    medium_per_minute: int
    undo_days: int
    keep_days: int
    keep_megabytes: int
    handling: Mapping[Risk, Handling]
    risks: Mapping[Kind, Risk]
    pacing: Pacing
    limits: Limits
    rules: tuple[Rule, ...]


def load_policy(data: bytes | str) -> Policy:
    """The defaults, changed by what the file says. Raises PolicyError."""
    text = decode_saved(data[:READ_BYTES]) if isinstance(data, bytes) else tidy_saved(data)
    return _read_policy(Table.parse(text))


def _read_policy(top: Table) -> Policy:
    version = top.get("version", _whole(1, 1_000_000), VERSION)
    if version > VERSION:
        top.fail("version", f"this file is for a newer Handrail (format {version}). Please update Handrail.")
    top.allow(["version", "preset", *SETTINGS, "handling", "risk", "pacing", "limits", "rule"])
    preset = _choice(["standard", "strict"])
    pacing = top.table("pacing")
    pacing.allow(_PACING)
    usual_pacing = _DEFAULTS.table("pacing")
    risks = _read_risks(top.table("risk"))
    return Policy(
        preset=top.get("preset", preset, _DEFAULTS.get("preset", preset, "")),
        **{name: top.get(name, _whole(*span), _DEFAULTS.get(name, int, 0)) for name, span in SETTINGS.items()},
        handling=_read_handling(top.table("handling")),
        risks=risks,
        pacing=Pacing(*(pacing.get(name, _seconds, usual_pacing.get(name, float, 0.0)) for name in _PACING)),
        limits=_read_limits(top.table("limits")),
        rules=tuple(_read_rule(table, risks) for table in top.tables("rule")),
    )


def _read_handling(table: Table) -> Mapping[Risk, Handling]:
    table.allow([*Risk, "allow_high"])
    read, usual = _choice(list(Handling)), _DEFAULTS.table("handling")
    handling = {risk: table.get(risk, read, usual.get(risk, read, Handling.ASK)) for risk in Risk}
    if not table.get("allow_high", _flag, False) and handling[Risk.HIGH] in (Handling.RUN, Handling.KEEP):
        table.fail("high", "this lets payments and deletions run unasked. If you mean it, add allow_high = true below.")
    return MappingProxyType(handling)


def _read_risks(table: Table) -> Mapping[Kind, Risk]:
    table.allow([*Kind, "allow_high"])
    read, allow_high = _choice(list(Risk)), table.get("allow_high", _flag, False)
    risks = {}
    for kind in Kind:
        usual = _DEFAULTS.table("risk").get(kind, read, Risk.HIGH)
        risks[kind] = table.get(kind, read, usual)
        if usual is Risk.HIGH and risks[kind] is not Risk.HIGH and not allow_high:
            table.fail(kind, f"{kind} is a high action. If you mean to lower it, add allow_high = true below.")
    return MappingProxyType(risks)


def _read_limits(table: Table) -> Limits:
    table.allow(["sites", "spend", "currency", "orders"])
    return Limits(
        sites=table.get("sites", lambda value: tuple(parse_site(_words(site)) for site in _several(value)), None),
        spend=table.get("spend", _money, None),
        currency=table.get("currency", lambda value: parse_currency(_words(value)), ""),
        orders=table.get("orders", _whole(0, 1_000_000), None),
    )


def _read_rule(table: Table, risks: Mapping[Kind, Risk]) -> Rule:
    table.allow(["site", "agent", "kind", "path", *_EFFECTS, "allow_high"])
    rule = Rule(
        site=table.get("site", lambda value: parse_site(_words(value)), ""),
        agent=table.get("agent", _words, ""),
        kinds=table.get("kind", _kinds, ()),
        path=table.get("path", _path, ""),
        risk=table.get("risk", _choice(list(Risk)), None),
        allow_high=table.get("allow_high", _flag, False),
        forbid=table.get("forbid", _flag, False),
        delay=table.get("delay", _seconds, None),
        pace=table.get("pace", _seconds, None),
        reverse=_read_reverse(table.table("reverse")) if "reverse" in table else None,
    )
    if not any(effect in table for effect in _EFFECTS):
        table.fail("", f"this rule does nothing. Give it one of: {', '.join(_EFFECTS)}.")
    if not (rule.site or rule.agent or rule.kinds or rule.path):
        table.fail("", "this rule would match everything. Give it a site, agent, kind or path.")
    high = [kind for kind in rule.kinds if risks[kind] is Risk.HIGH]
    if high and rule.risk in (Risk.LOW, Risk.MEDIUM) and not rule.allow_high:
        table.fail("risk", f"{high[0]} is a high action. If you mean to lower it, add allow_high = true to this rule.")
    if rule.reverse and not rule.site:
        table.fail("reverse", "a rule with reverse needs a site.")
    if rule.reverse and rule.reverse.page[0] != "/" and not covers([rule.site], rule.reverse.page):
        table.table("reverse").fail("page", f"page must be on the rule's site, {rule.site}.")
    if rule.pace is not None and (rule.agent or rule.path):
        table.fail("pace", "pace is counted by site and kind, so its rule cannot have an agent or a path.")
    return rule


def _read_reverse(table: Table) -> Reverse:
    names = ("label", "page", "button", "shows")
    table.allow(names)
    for name in names:
        if name not in table:
            table.fail("", f"reverse needs {name}. It has four parts: {', '.join(names)}.")
    reverse = Reverse(*(table.get(name, _words, "") for name in names))
    if not re.match(r"https?://[^/{}\s]+(?:/|$)|/(?![/\\])", reverse.page):
        table.fail("page", "page must start with https://, http:// or /.")
    if re.search(r"[{}]", reverse.page.replace("{reference}", "")):
        table.fail("page", "the only name that page may hold in braces is {reference}.")
    return reverse


def _choice(choices: list[Choice]) -> Callable[[object], Choice]:
    def read(value: object) -> Choice:
        name = plain_name(_words(value))
        if name not in choices:
            raise ValueError(f'unknown value "{name[:80]}". {suggest(name, choices)}')
        return choices[choices.index(name)]

    return read


def _whole(least: int, most: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        number = _number(value)
        if number is None or not least <= number <= most or number != int(number):
            raise ValueError(f"must be a whole number from {least} to {most}")
        return int(number)

    return read


def _number(value: object) -> Decimal | None:
    text = str(value).strip()
    return Decimal(text) if re.fullmatch(r"[0-9]{1,15}(?:\.[0-9]{1,15})?", text) else None


def _seconds(value: object) -> float:
    number = _number(value)
    if number is None or number > _DAY:
        raise ValueError(f"must be a number of seconds from 0 to {_DAY}")
    return float(number)


def _money(value: object) -> Decimal:
    number = _number(value)
    if number is None:
        raise ValueError("must be a number such as 50 or 49.99. The currency goes on its own line")
    return number


def _flag(value: object) -> bool:
    if str(value).strip().lower() not in ("true", "false"):
        raise ValueError("must be true or false")
    return str(value).strip().lower() == "true"


def _words(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be text in quotes, and not empty")
    return value.strip()


def _several(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _kinds(value: object) -> tuple[Kind, ...]:
    if value == []:
        raise ValueError("must name at least one kind")
    return tuple(_choice(list(Kind))(kind) for kind in _several(value))


def _path(value: object) -> str:
    path = _words(value)
    if not path.startswith(("/", "*")) or "?" in path:
        raise ValueError('must start with / and have no query, as in "/orders/*"')
    return path


_DEFAULTS = Table.parse(DEFAULT_TEXT)
DEFAULT_POLICY = _read_policy(_DEFAULTS)
