"""An origin's local storage and IndexedDB, reached through a hidden, empty page. The site hears nothing of it."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from handrail.browser.devtools.cdp import Cdp, CdpError, Json

MOST_RECORDS = 2000  # in one store
MOST_LETTERS = 8 * 2**20  # in all of an origin's databases
SECONDS = 15

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass(frozen=True, slots=True)
class Stored:
    entries: dict[str, str]
    databases: list[Json]


async def read_storage(cdp: Cdp, context: str, origin: str) -> Stored:
    """Raises CdpError or TimeoutError, as does `write_storage`."""
    return Stored(**await _run(cdp, context, origin, "read", MOST_RECORDS, MOST_LETTERS))


async def write_storage(cdp: Cdp, context: str, origin: str, stored: Stored) -> None:
    await _run(cdp, context, origin, "write", stored.entries, stored.databases)


async def _run(cdp: Cdp, context: str, origin: str, function: str, *arguments: object) -> Any:
    async with asyncio.timeout(SECONDS), _empty_page(cdp, context, origin) as session:
        expression = f"{_SCRIPT}.{function}(...JSON.parse({json.dumps(json.dumps(arguments))}))"
        options = {"awaitPromise": True, "returnByValue": True}
        reply = await cdp.send("Runtime.evaluate", {"expression": expression, **options}, session)
    if "exceptionDetails" in reply:
        raise CdpError(f"The site's storage refused to {function}.")
    return reply["result"].get("value")


@asynccontextmanager
async def _empty_page(cdp: Cdp, context: str, origin: str) -> AsyncIterator[str]:
    page = {"url": "about:blank", "hidden": True, "background": True} | (
        {"browserContextId": context} if context else {}
    )
    target = await cdp.send("Target.createTarget", page)
    session, loaded = "", asyncio.Event()

    def hear(event: Json) -> None:
        if event["method"] == "Fetch.requestPaused":
            empty = {
                "responseCode": 200,
                "responseHeaders": [{"name": "Content-Type", "value": "text/html"}],
                "body": "",
            }
            cdp.post("Fetch.fulfillRequest", {"requestId": event["params"]["requestId"], **empty}, session)
        elif event["method"] == "Page.frameNavigated" and event["params"]["frame"]["url"] != "about:blank":
            loaded.set()

    try:
        session = (await cdp.send("Target.attachToTarget", {**target, "flatten": True}))["sessionId"]
        cdp.divert(session, hear)
        for domain in ("Page", "Network", "Fetch"):
            await cdp.send(f"{domain}.enable", session=session)
        await cdp.send("Network.setBypassServiceWorker", {"bypass": True}, session)
        await cdp.send("Page.navigate", {"url": f"{origin}/"}, session)
        await loaded.wait()
        yield session
    finally:
        cdp.post("Target.closeTarget", target, then=lambda _: cdp.divert(session, None))
