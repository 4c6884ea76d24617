"""Keeps one paused request while the supervisor decides: watches whether it lives, and parks it if the agent asks."""

import asyncio
import contextlib
import json

from handrail.browser.devtools.cdp import Cdp
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.watch import notices
from handrail.browser.watch.tabs import Tab
from handrail.supervisor.proposals import Clearance, Hold
from handrail_policies.actions import Action
from handrail_policies.wording import Wording

LOOK_SECONDS = 0.25
PARK_SECONDS = 3.0
RETURN_SECONDS = 15.0

TAB_CLOSED = Wording("The tab was closed before it was sent.")
MOVED_AWAY = Wording("The agent left the page before it was sent.")
CANCELLED = Wording("The page cancelled it, or was left, before it was sent.")
BROWSER_GONE = Wording("The browser closed before it was sent.")


class RequestHold(Hold):
    def __init__(self, cdp: Cdp, request: PausedRequest, tab: Tab | None, *, may_park: bool) -> None:
        super().__init__()
        self.request = request
        self.action = request.action()
        self.parked = False
        self._cdp = cdp
        self._tab = tab
        self._loads = tab.loads if tab else 0
        self.may_park = may_park and _survives_reload(request, self.action, tab)
        self._returned: asyncio.Future[PausedRequest] | None = None

    async def keep(self) -> None:
        """Runs until it is decided."""
        await self.waits.wait()
        park_at = asyncio.get_running_loop().time() + PARK_SECONDS
        while not self.gone.is_set():
            await self.confirm()
            due = self.may_park and asyncio.get_running_loop().time() >= park_at
            if due and not self.parked and not self.gone.is_set():
                self.parked = True
                self.request.answer(notices.waiting_page(asked=self.asked))
            await asyncio.sleep(LOOK_SECONDS)

    async def confirm(self) -> None:
        tab = self._tab
        if self._cdp.closed.is_set():
            self.withdraw(BROWSER_GONE)
        elif self.parked and tab:
            # The waiting page is one load. Any further one has taken its place.
            if tab.closed or tab.loads > self._loads + 1:
                self.withdraw(TAB_CLOSED if tab.closed else MOVED_AWAY)
        elif not await self.request.is_alive():
            moved = tab is not None and tab.loads != self._loads
            self.withdraw(TAB_CLOSED if tab and tab.closed else MOVED_AWAY if moved else CANCELLED)

    async def unpark(self) -> bool:
        """Have the browser make the request again. True once the very same one is paused in its place."""
        assert self._tab is not None
        self._returned = asyncio.get_running_loop().create_future()
        # Without the id, a page that has just taken the waiting page's place would be reloaded.
        self._cdp.post("Page.reload", {"loaderId": self._tab.loader}, self._tab.session)
        with contextlib.suppress(TimeoutError):
            self.request = await asyncio.wait_for(self._returned, RETURN_SECONDS)
            return True
        return False

    def takes_back(self, request: PausedRequest) -> bool:
        if self._returned is None or self._returned.done() or request.frame != self.request.frame:
            return False
        if request.action() != self.action:
            return False
        self._returned.set_result(request)
        return True

    def refuse(self, clearance: Clearance) -> None:
        if not self.parked:
            self.request.answer(notices.refusal(clearance, as_page=self.request.resource_type == "document"))
        elif self._tab and not self.gone.is_set():
            words = json.dumps([notices.NOT_SENT_TITLE, notices.not_sent(clearance)])
            rewrite = f"""(([title, text]) => {{
              const [heading, line] = document.querySelector("[data-handrail] main")?.children ?? [];
              if (line) [document.title, heading.textContent, line.textContent] = [title, title, text];
            }})({words})"""
            self._cdp.post("Runtime.evaluate", {"expression": rewrite}, self._tab.session)


def _survives_reload(request: PausedRequest, action: Action, tab: Tab | None) -> bool:
    """A reload sends a frame's form not at all, and an upload without its file."""
    if tab is None or request.frame != tab.id or request.resource_type != "document" or request.redirected_from:
        return False
    has_file = action.content_type.startswith("multipart/") and b'filename="' in action.body.replace(
        b'filename=""', b""
    )
    return action.body_whole and not has_file
