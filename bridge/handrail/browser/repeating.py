"""The one way to repeat an agent's act in a page, with the agent cut off."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterator

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp, CdpError, Json
from handrail.browser.watch.tabs import Tab, Tabs
from handrail.jobs import Changes
from handrail.protocol.link import Aim, SeenControl, Wanted
from handrail.supervisor.tasks.act import Act
from handrail.supervisor.tasks.tasks import Task

DRAW_SECONDS = 10.0  # for a page to load and draw a control
LOOK_SECONDS = 0.1

_ENTER = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}


class Repeating:
    def __init__(self, cdp: Cdp, link: Link, tabs: Tabs) -> None:
        self._cdp = cdp
        self._link = link
        self._tabs = tabs
        self._cut_off: Counter[str] = Counter()  # by grant
        self._let_in = Changes()
        cdp.on("Page.javascriptDialogOpening", self._on_dialog)

    @contextlib.contextmanager
    def cutting_off(self, task: Task) -> Iterator[None]:
        """Meanwhile its agent's commands wait, and the agent is not told what its pages send or show."""
        self._cut_off[task.grant.id] += 1
        try:
            yield
        finally:
            self._cut_off -= Counter([task.grant.id])
            self._let_in.wake()

    def is_cut_off(self, task: Task) -> bool:
        return task.grant.id in self._cut_off

    async def wait(self, task: Task) -> None:
        await self._let_in.until(lambda: not self.is_cut_off(task))

    async def find(self, tab: Tab, act: Act, *, refill: bool, seconds: float) -> Aim | None:
        """Its control, once that can be used. With `refill`, the fields around it get the values that they had."""
        deadline = asyncio.get_running_loop().time() + seconds
        while not (aim := await self._link.aim(tab.id, _wanted(act, refill=refill, press=False))):
            if tab.closed or asyncio.get_running_loop().time() > deadline:
                return None
            await asyncio.sleep(LOOK_SECONDS)
        return aim

    async def press(self, tab: Tab, act: Act) -> bool:
        """With real input where that can reach it. Until `tab.repeats` is cleared, its requests name the first act."""
        tab.repeats = act
        if (aim := await self._link.aim(tab.id, _wanted(act, refill=False, press=True))) is None:
            return False
        # Chromium answers these only when the page has had them, which a held form puts off.
        for method, params in _input(aim):
            self._cdp.post(method, params, tab.session)
        return True

    async def bring_back(self, tab: Tab, act: Act) -> Aim | None:
        """Load the act's page afresh, by the same way as the agent came, and fill it in again."""
        if act.led_here:
            if not (await self.bring_back(tab, act.led_here) and await self._follow(tab, act.led_here, act)):
                return None
        elif not await self.load(tab, act.tab_url):
            return None
        deadline = asyncio.get_running_loop().time() + DRAW_SECONDS
        for filled in act.in_frames:
            while not await self._link.refill(tab.id, filled) and asyncio.get_running_loop().time() < deadline:
                await asyncio.sleep(LOOK_SECONDS)
        return await self.find(tab, act, refill=True, seconds=DRAW_SECONDS)

    async def _follow(self, tab: Tab, earlier: Act, act: Act) -> bool:
        loads = tab.loads
        try:
            return await self.press(tab, earlier) and (earlier.loads == act.loads or await _has_loaded(tab, loads))
        finally:
            tab.repeats = None

    async def load(self, tab: Tab, url: str) -> bool:
        loads = tab.loads
        try:
            async with asyncio.timeout(DRAW_SECONDS * 3):
                # With a referrer, the gate does not take it for an address that the agent typed.
                moved = await self._cdp.send("Page.navigate", {"url": url, "referrer": url}, tab.session)
                if "loaderId" not in moved:  # only the fragment differed
                    await self._cdp.send("Page.reload", session=tab.session)
        except (CdpError, TimeoutError):
            return False
        return not moved.get("errorText") and await _has_loaded(tab, loads)

    def _on_dialog(self, params: Json, session: str) -> None:
        """The agent cannot answer it now. It gets a yes only if the agent gave it one."""
        tab = self._tabs.of_session(session)
        if isinstance(tab, Tab) and tab.owner and self.is_cut_off(tab.owner.task):
            was_accepted = tab.repeats is not None and params["message"][:2000].strip() in tab.repeats.scene.dialog
            accept = was_accepted or params["type"] in ("alert", "beforeunload")
            self._cdp.post("Page.handleJavaScriptDialog", {"accept": accept}, session)


async def _has_loaded(tab: Tab, loads: int) -> bool:
    return await tab.until(lambda: tab.loads != loads, DRAW_SECONDS)


def _wanted(act: Act, *, refill: bool, press: bool) -> Wanted:
    control = SeenControl(
        role=act.control.role, label=act.control.label, how="key" if act.control.how == "key" else "click"
    )
    return Wanted(
        control=control, scene=(act.pressed_in or act.scene).model_copy(update={"text": ""}), refill=refill, press=press
    )


def _input(aim: Aim) -> Iterator[tuple[str, Json]]:
    if aim.by == "mouse":
        place = {"x": aim.x, "y": aim.y}
        yield "Input.dispatchMouseEvent", {"type": "mouseMoved", **place}
        for kind, buttons in (("mousePressed", 1), ("mouseReleased", 0)):
            yield (
                "Input.dispatchMouseEvent",
                {"type": kind, "button": "left", "buttons": buttons, "clickCount": 1, **place},
            )
    elif aim.by == "enter":
        yield "Input.dispatchKeyEvent", {"type": "keyDown", "text": "\r", **_ENTER}
        yield "Input.dispatchKeyEvent", {"type": "keyUp", **_ENTER}
