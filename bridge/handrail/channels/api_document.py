"""Finds a site's OpenAPI document, and makes requests of the manifest's calls."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urljoin

from handrail.channels.adapter import Unavailable
from handrail.channels.api_requests import Request, matched, write_request
from handrail.channels.documents import BadDocument, read_file
from handrail.channels.manifest import Call
from handrail.channels.mappings import fill
from handrail.channels.openapi import MAX_DOCUMENT_BYTES, OpenApi
from handrail.channels.operations import OWN_SECRET, Operation
from handrail.channels.sites import Site
from handrail.channels.transport import MAX_REDIRECTS, NotSent, ReplyLost, exchange, redirect_of
from handrail_policies.sites import site_of
from handrail_policies.wording import Wording

CheckHop = Callable[[str], Awaitable[object]]  # raises if a redirect to that address may not be followed

_UNREACHABLE = Wording("The API's document could not be fetched.")
_ANSWERED = Wording("The API's document could not be fetched: {url} answers {status}.")


@dataclass(frozen=True, slots=True)
class ApiDocument:
    openapi: OpenApi
    base: str  # what its relative addresses start from
    server: str
    site_url: str
    auth: str | None = None

    @classmethod
    async def load(cls, site: Site, check_hop: CheckHop | None = None) -> Self:
        """Raises BadDocument or Unavailable."""
        manifest, api = site.manifest, site.manifest.api
        assert api is not None
        if api.document.startswith(("/", "http://", "https://")):
            base, data = await _fetch(manifest.address(api.document), check_hop)
        else:
            file = site.file.parent / api.document
            base, data = manifest.url, await asyncio.to_thread(read_file, file, MAX_DOCUMENT_BYTES)
        openapi = await asyncio.to_thread(_parse, data)
        server = api.server or _address(base, openapi.server)
        if not api.server and site_of(server) != site_of(manifest.url):
            raise BadDocument(
                f"The OpenAPI document's server is {server[:200]}. If that is right, set it as api.server."
            )
        return cls(openapi, base, server.rstrip("/") + "/", manifest.url, api.auth)

    def operation(self, name: str) -> Operation:
        operation = self.openapi.operation(name)
        if self.auth and not operation.security:
            return replace(operation, security=((OWN_SECRET[self.auth], frozenset()),))
        return operation

    def server_of(self, operation: Operation) -> str:
        """A token goes with the call, so the document cannot send it to a site that the manifest does not name."""
        server = _address(self.base, operation.server) if operation.server else self.server
        if site_of(server) not in (site_of(self.server), site_of(self.site_url)):
            raise BadDocument(f"{operation.id} has its own server, {server[:200]}, which is not on the API's site.")
        return server.rstrip("/") + "/"

    def build(self, call: Call, values: Mapping[str, Any], callback: str = "") -> Request:
        """Raises NoValue or BadDocument."""
        operation = self.operation(call.operation)
        given, body = fill(call.parameters, values), fill(call.body, values)
        if callback and operation.callback and operation.callback[0] != "body":
            given[operation.callback[1]] = callback
        elif callback and operation.callback and isinstance(body, dict):
            body = body | {operation.callback[1]: callback}
        return write_request(self.openapi, operation, self.server_of(operation), given, body)

    def mistakes_in(self, calls: list[Call]) -> list[str]:
        mistakes = []
        for call in calls:
            try:
                operation = self.operation(call.operation)
                called_back = operation.callback and operation.callback[0] != "body" and operation.callback[1]
                matched(operation, call.parameters | ({called_back: ""} if called_back else {}))
                self.server_of(operation)
            except BadDocument as mistake:
                mistakes.append(str(mistake))
        return list(dict.fromkeys(mistakes))


def _parse(data: bytes) -> OpenApi:
    openapi = OpenApi(data)
    openapi.names()  # its index is made here, off the event loop
    return openapi


def _address(base: str, url: str) -> str:
    try:
        return urljoin(base, url)
    except ValueError:
        raise BadDocument(f"The OpenAPI document's server, {url[:200]}, is not an address.") from None


async def _fetch(url: str, check_hop: CheckHop | None) -> tuple[str, bytes]:
    for _ in range(MAX_REDIRECTS + 1):
        try:
            reply = await exchange("GET", url, {}, limit=MAX_DOCUMENT_BYTES)
        except (NotSent, ReplyLost):
            raise Unavailable(_UNREACHABLE) from None
        if reply.status == 200:
            return url, reply.body
        if not (target := redirect_of("GET", reply)):
            break
        if check_hop:
            await check_hop(target)
        url = target
    raise Unavailable(_ANSWERED.format(url=url.partition("?")[0][:200], status=reply.status))
