"""Chooses how a call is let in, with the least scope that the errand needs."""

from collections.abc import Iterable

from handrail.channels.adapter import Halt
from handrail.channels.api_requests import Request
from handrail.channels.oauth import Tokens
from handrail.channels.operations import Operation, Scheme
from handrail.channels.transport import check_encrypted
from handrail_policies.actions import State
from handrail_policies.scopes import Scopes, least
from handrail_policies.wording import Wording

_BEYOND = Wording("{operation} needs a scope that the intent does not declare.")


class ApiAccess:
    def __init__(self, tokens: Tokens, declared: Scopes | None) -> None:
        """`declared` are the intent's scopes, if it gives any."""
        self._tokens = tokens
        self._declared = declared
        self._planned: Scopes = frozenset()

    def plan(self, operations: Iterable[Operation]) -> None:
        """So that the person is asked once, for just what these need."""
        self._planned = frozenset(scope for way in map(self._least, operations) if way for scope in way[1])

    async def ensure(self, operation: Operation, url: str) -> None:
        """Asks the person if there is no grant. It fetches no token for one that there is."""
        if way := self._way_in(operation):
            check_encrypted(url)
            if not self._tokens.is_granted(*way):
                await self._tokens.authorize(*way)

    async def headers(self, request: Request, *, fresh: bool) -> dict[str, str] | None:
        """None if the grant has ended, or the site gives no token for it."""
        way = self._way_in(request.operation)
        return await self._tokens.header(*way, fresh=fresh) if way else {}

    async def ask_again(self, operation: Operation, why: Wording | None) -> None:
        if way := self._way_in(operation):
            await self._tokens.authorize(*way, why)

    def _way_in(self, operation: Operation) -> tuple[Scheme, Scopes] | None:
        way = self._least(operation)
        return (way[0], self._declared or self._planned | way[1]) if way else None

    def _least(self, operation: Operation) -> tuple[Scheme, Scopes] | None:
        if not operation.security:
            return None
        scopes = least((scopes for _, scopes in operation.security), self._declared)
        if scopes is None:
            raise Halt(State.REFUSED, _BEYOND.format(operation=operation.id))
        return next(way for way in operation.security if way[1] == scopes)
