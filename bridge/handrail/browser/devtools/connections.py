"""Closes the browser's network connections, which only its own page `chrome://net-internals` can do."""

import asyncio
import contextlib

from handrail.browser.devtools.cdp import Cdp, CdpError, Json

CLOSE_SECONDS = 20
LOOK_SECONDS = 0.05
KEEP_SECONDS = 60  # opening the page takes far longer than using it, and a purchase needs it several times

_PAGE = {"url": "chrome://net-internals/"}
# The query goes down the same pipe as the command, so its answer shows that the command has been carried out.
_COMMAND = """(async () => {
  const { sendWithPromise } = await import("chrome://resources/js/cr.js");
  chrome.send("%s");
  await sendWithPromise("hstsQuery", "handrail.invalid");
})()"""


async def close_pages_in(cdp: Cdp, context: str) -> None:
    """A hidden page outlives its context, and can then crash the whole browser. Raises CdpError or TimeoutError."""
    async with asyncio.timeout(CLOSE_SECONDS):
        while True:
            targets = (await cdp.send("Target.getTargets"))["targetInfos"]
            hidden = [each for each in targets if each["type"] == "other" and each.get("browserContextId") == context]
            if not hidden:
                return
            for each in hidden:
                cdp.post("Target.closeTarget", {"targetId": each["targetId"]})
            await asyncio.sleep(LOOK_SECONDS)


class Connections:
    def __init__(self, cdp: Cdp) -> None:
        self._cdp = cdp
        self._pages: dict[str, tuple[Json, str, asyncio.TimerHandle]] = {}  # by context: its target and session

    async def close(self, context: str, *, busy_too: bool) -> None:
        """The idle ones of a context. Raises CdpError or TimeoutError."""
        script = {"expression": _COMMAND % ("flushSocketPools" if busy_too else "closeIdleSockets")}
        async with asyncio.timeout(CLOSE_SECONDS):
            if page := self._pages.get(context):
                self._keep(context, *page[:2])
                if await self._run(script, page[1]):
                    return
            self._drop(context)
            session = await self._open(context)
            if not await self._run(script, session):  # it can come before the page, whose arrival this waits for
                await self._cdp.send("Page.navigate", _PAGE, session)
                if not await self._run(script, session):
                    raise CdpError("The page did not carry out the command.")

    async def _run(self, script: Json, session: str) -> bool:
        with contextlib.suppress(CdpError):
            reply = await self._cdp.send("Runtime.evaluate", script | {"awaitPromise": True}, session)
            return "exceptionDetails" not in reply
        return False

    async def _open(self, context: str) -> str:
        contexts = (await self._cdp.send("Target.getBrowserContexts"))["browserContextIds"]
        where = {"browserContextId": context} if context in contexts else {}
        page = {**_PAGE, "hidden": True, "background": True, **where}
        target = await self._cdp.send("Target.createTarget", page)
        session: str = (await self._cdp.send("Target.attachToTarget", {**target, "flatten": True}))["sessionId"]
        self._keep(context, target, session)
        return session

    def _keep(self, context: str, target: Json, session: str) -> None:
        if context in self._pages:
            self._pages[context][2].cancel()
        self._pages[context] = target, session, asyncio.get_running_loop().call_later(KEEP_SECONDS, self._drop, context)

    def _drop(self, context: str) -> None:
        if page := self._pages.pop(context, None):
            page[2].cancel()
            self._cdp.post("Target.closeTarget", page[0])
