"""OAuth scopes: what a call needs, what an errand has declared, and what a token holds."""

from collections.abc import Iterable

Scopes = frozenset[str]


def parse_scopes(given: str | Iterable[str]) -> Scopes:
    """RFC 6749 separates them by spaces. Some servers use commas, or a list."""
    words = [given] if isinstance(given, str) else given
    return frozenset(scope for word in words for scope in word.replace(",", " ").split())


def as_spelled(declared: Iterable[str], known: Iterable[str]) -> Scopes:
    """The API's own spelling of scopes that a person typed. Case matters to servers, so a doubtful one stays as is."""
    offered = set(known)

    def spelled(scope: str) -> str:
        alike = [each for each in offered if each.casefold() == scope.casefold()]
        return alike[0] if len(alike) == 1 else scope

    return frozenset(map(spelled, declared))


def least(choices: Iterable[Scopes], allowed: Scopes | None = None) -> Scopes | None:
    """The smallest of the sets that would each do, within `allowed`. None if there is none."""
    within = [choice for choice in choices if allowed is None or choice <= allowed]
    return min(within, key=lambda choice: (len(choice), sorted(choice)), default=None)


def missing(held: Scopes, wanted: Scopes) -> list[str]:
    """No scope implies another: `write` is not `read`, and `*` is only a name."""
    return sorted(wanted - held)
