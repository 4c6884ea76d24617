"""Writes real values into a request as it leaves, and stand-ins into the replies of the sites that got them."""

import asyncio
import base64

from handrail.browser.devtools.cdp import Cdp, CdpError, Json
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.watch.tabs import Tab
from handrail.supervisor.proposals import Clearance
from handrail.wallet import Item, Wallet
from handrail.wallet.swapping import swapped
from handrail_policies.sites import site_of

MAX_REPLY = 8 * 1024 * 1024

_TEXT = ("html", "json", "xml", "text/plain", "javascript", "urlencoded")
_STREAMS = ("ndjson", "stream", "json-seq")
_OF_THE_OLD_BODY = ("content-length", "content-encoding", "transfer-encoding", "etag")


class Swaps:
    def __init__(self, cdp: Cdp, wallet: Wallet) -> None:
        self._cdp = cdp
        self._wallet = wallet
        self._given: dict[str, set[str]] = {}  # by site, the stand-ins of the items that it has had

    def body_for(self, request: PausedRequest, clearance: Clearance) -> bytes | None:
        """What to send in place of its own body, if anything."""
        if not clearance.loan.items or not request.writes:
            return None
        self.note_given(request.url, *clearance.loan.items)
        action = request.action()
        body = swapped(action, clearance.loan.of(request.url))
        return None if body == action.body else body

    def note_given(self, url: str, *items: Item) -> None:
        self._given.setdefault(site_of(url), set()).update(item.secrets[1] for item in items)

    def watches(self, request: PausedRequest) -> bool:
        return bool(self._given) and not request.is_asset and site_of(request.url) in self._given

    async def let_go(self, params: Json, session: str, tab: Tab | None) -> None:
        """End the pause of a reply."""
        reply: Json = {"requestId": params["requestId"]}
        try:
            # Only items that are still kept: the stand-in of any other could be sent on, and never be swapped.
            given = self._given.get(site_of(params["request"]["url"]), ())
            lent = [item for item in self._wallet.items if item.secrets[1] in given]
            changed = await self._cleaned(params, session, lent) if lent and "responseStatusCode" in params else None
        except BaseException:
            self._cdp.post("Fetch.failRequest", reply | {"errorReason": "BlockedByClient"}, session)
            raise
        self._cdp.post("Fetch.fulfillRequest" if changed else "Fetch.continueRequest", reply | (changed or {}), session)
        if changed and tab and params["request"]["method"] == "GET":
            self._cdp.post("Network.clearBrowserCache", session=tab.session)  # it has kept the reply as it came

    async def _cleaned(self, params: Json, session: str, lent: list[Item]) -> Json | None:
        echoes, came = self._wallet.echoes, params.get("responseHeaders", [])
        body = cleaned = await self._read(params, session)
        if body:
            text = await asyncio.to_thread(echoes.in_reply, body.decode(errors="surrogateescape"), lent)
            cleaned = text.encode(errors="surrogateescape")
        # The browser has stored the cookies by now, and would store changed ones over them.
        kept = [each for each in came if each["name"].lower() not in (*_OF_THE_OLD_BODY, "set-cookie")]
        headers = [each | {"value": echoes.in_any(each["value"])} for each in kept]
        if cleaned is None or (cleaned == body and headers == kept):
            return None
        status = params["responseStatusCode"]
        return {"responseCode": status, "responseHeaders": headers, "body": base64.b64encode(cleaned).decode()}

    async def _read(self, params: Json, session: str) -> bytes | None:
        """None for a stream, which reading would keep from the page, and for what is not text."""
        headers = {each["name"].lower(): each["value"].lower() for each in params.get("responseHeaders", ())}
        if 300 <= params["responseStatusCode"] < 400 and "location" in headers:
            return b""
        kind, length = headers.get("content-type", "text/plain"), headers.get("content-length", "")
        if not any(word in kind for word in _TEXT) or any(word in kind for word in _STREAMS):
            return None
        if (
            int(length) > MAX_REPLY
            if length.isdecimal()
            else "text/plain" in kind and params["request"]["method"] == "GET"
        ):
            return None
        try:
            got = await self._cdp.send("Fetch.getResponseBody", {"requestId": params["requestId"]}, session)
        except CdpError:
            return None
        return base64.b64decode(got["body"]) if got["base64Encoded"] else got["body"].encode(errors="replace")
