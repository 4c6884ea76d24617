"""Loads the extension into the supervised browser, and keeps it linked."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from handrail.browser.companion.link import ORIGIN, Link
from handrail.browser.devtools.cdp import Cdp, CdpError
from handrail.faults import Fault
from handrail_extension import EXTENSION_ID

INSTALL_SECONDS = 60
ATTEMPT_SECONDS = 10
RETRY_SECONDS = 0.05
GRACE_SECONDS = 0.3  # a worker that merely lost its socket is back by then

log = logging.getLogger(__name__)


class Companion:
    def __init__(self, cdp: Cdp, link: Link, folder: Path) -> None:
        self._cdp = cdp
        self._folder = folder
        self._link = link
        self._keeper: asyncio.Task[None] | None = None

    async def install(self) -> None:
        """Returns once the link is connected. From then on it is mended whenever it drops, until the browser ends."""
        try:
            async with asyncio.timeout(INSTALL_SECONDS):
                await self._load()
        except CdpError as error:
            raise Fault(
                f"The browser did not load Handrail's extension ({error}). It may be too old, or a company's policy "
                "may forbid unpacked extensions. Update it, or name another in HANDRAIL_BROWSER."
            ) from error
        except TimeoutError as error:
            why = self._link.problem or f"It did not answer within {INSTALL_SECONDS} seconds."
            raise Fault(f"Handrail's extension did not connect. {why}") from error
        self._keeper = asyncio.create_task(self._keep_until_closed())

    async def _keep_until_closed(self) -> None:
        keeping = asyncio.create_task(self._keep())
        try:
            await self._cdp.closed.wait()
        finally:
            keeping.cancel()

    async def _keep(self) -> None:
        while True:
            await self._link.until(connected=False)
            if await self._connects_within(GRACE_SECONDS):
                continue
            if not self._link.listening:
                await self._link.until(connected=True)
                continue
            # Loading it again empties its memory, with any steps not yet sent, so that comes last.
            if not await self._attempt(self._wake) and not await self._attempt(self._reload):
                log.warning("The extension cannot be reached; trying again")
                await self._connects_within(ATTEMPT_SECONDS)

    async def _attempt(self, mend: Callable[[], Awaitable[None]]) -> bool:
        with contextlib.suppress(CdpError, TimeoutError):
            await asyncio.wait_for(mend(), ATTEMPT_SECONDS)
        return self._link.connected

    async def _wake(self) -> None:
        """A stopped worker starts for a message, which the popup's page sends as it loads."""
        if not await self._is_enabled():
            return
        # Refused when the browser has no tab at all, and then there is nothing to lose by reloading.
        page = {"url": f"{ORIGIN}/popup/popup.html", "hidden": True, "background": True}
        target = await self._cdp.send("Target.createTarget", page)
        try:
            await self._introduce()
        finally:
            self._cdp.post("Target.closeTarget", target)

    async def _reload(self) -> None:
        # An extension that has reloaded itself comes back disabled, and stays so until it is removed.
        with contextlib.suppress(CdpError):
            await self._cdp.send("Extensions.uninstall", {"id": EXTENSION_ID})
        await self._load()

    async def _load(self) -> None:
        await self._cdp.send("Extensions.loadUnpacked", {"path": str(self._folder), "enableInIncognito": True})
        await self._introduce()

    async def _is_enabled(self) -> bool:
        try:
            listed = (await self._cdp.send("Extensions.getExtensions"))["extensions"]
        except CdpError:
            return True  # an older browser cannot say
        return any(extension["id"] == EXTENSION_ID and extension["enabled"] for extension in listed)

    async def _introduce(self) -> None:
        """Tell the worker the port and token, through the pipe, so that they are never on disk."""
        own = (await self._cdp.send("Target.attachToBrowserTarget"))["sessionId"]
        self._cdp.divert(own, lambda _: None)
        try:
            while not self._link.connected:
                told = await self._tell_worker(own)
                await self._connects_within(1 if told else RETRY_SECONDS)
        finally:
            self._cdp.post("Target.detachFromTarget", {"sessionId": own}, then=lambda _: self._cdp.divert(own, None))

    async def _tell_worker(self, own: str) -> bool:
        listed = await self._cdp.send("Target.getTargets", {"filter": [{"type": "service_worker"}]}, own)
        targets = listed["targetInfos"]
        worker = next((target["targetId"] for target in targets if target["url"].startswith(f"{ORIGIN}/")), None)
        if worker is None:
            return False
        call = f"self.linkTo?.({json.dumps({'port': self._link.port, 'token': self._link.token})})"
        try:
            attached = await self._cdp.send("Target.attachToTarget", {"targetId": worker, "flatten": True}, own)
            try:
                evaluated = self._cdp.send("Runtime.evaluate", {"expression": call}, attached["sessionId"])
                return (await asyncio.wait_for(evaluated, 2))["result"].get("value") is True
            finally:
                self._cdp.post("Target.detachFromTarget", attached, own)
        except (CdpError, TimeoutError):
            return False  # it was starting, or stopping

    async def _connects_within(self, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._link.until(connected=True), seconds)
        return self._link.connected
