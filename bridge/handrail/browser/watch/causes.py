"""Gathers each tab's acts from the gateway, the extension and the browser, and sets them beside its requests."""

import asyncio
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakKeyDictionary

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp, Json
from handrail.browser.watch.camera import Camera
from handrail.browser.watch.senders import Senders
from handrail.browser.watch.tabs import Tab, Tabs
from handrail.jobs import Jobs, first_of
from handrail.protocol.link import Filled, Scene, SeenOrder
from handrail.protocol.records import StepKind
from handrail.supervisor.tasks.act import Act, Declared
from handrail.supervisor.tasks.acts import MOST_TYPED, Acts
from handrail.supervisor.tasks.blame import blame
from handrail.supervisor.tasks.declarations import Declarations
from handrail.supervisor.timeline import Timeline
from handrail_policies.actions import Action, Control, Kind, Risk
from handrail_policies.policy import DEFAULT_POLICY
from handrail_policies.sites import origin_of
from handrail_policies.wording import Wording

MOST_TOOLS = 500  # of one tab

USES_CONTROL = re.compile(r"click|focus|blur|submit|requestSubmit|dispatchEvent|call|\w*Event|")
_CALLED = Wording("Called the page's tool “{name}”")
_UNSEEN = Wording("Pressed something that Handrail could not see")


@dataclass(slots=True)
class _OfTab:
    acts: Acts = field(default_factory=Acts)
    dialog: tuple[float, str] | None = None  # a native one, not yet set beside its act
    dismissed: bool = False  # and it was cancelled
    asked_for: str = ""  # the address that the page itself last went to
    submitted: str = ""  # the last form that was sent by GET
    posted_by: Act | None = None  # its form's reply is the page, so the address alone would not bring that back
    filled: dict[tuple[str, str, str], tuple[int, Filled]] = field(default_factory=dict)  # each with its document
    reports: int = 0  # how many of the extension's were about input
    inputs: list[int] = field(default_factory=list)  # `reports` at each press that the page has not finished with
    unseen: tuple[int, float] | None = None  # a press of the agent's that it has not reported: the document, and when
    before: bytes | None = None  # a picture for the act that is about to be reported
    shows_order: bool = False
    clicks_until: float = 0.0  # the end of a script that only uses controls: what it clicks is the same act
    looking: set[asyncio.Task[None]] = field(default_factory=set)
    tools: dict[tuple[str, str], Control] = field(default_factory=dict)  # by frame and name


class Causes:
    def __init__(
        self,
        cdp: Cdp,
        link: Link,
        tabs: Tabs,
        camera: Camera,
        timeline: Timeline,
        declarations: Declarations,
        jobs: Jobs,
        clock: Callable[[], float],
    ) -> None:
        self._cdp = cdp
        self._link = link
        self._tabs = tabs
        self._camera = camera
        self._timeline = timeline
        self._declarations = declarations
        self._jobs = jobs
        self._clock = clock
        self.senders = Senders(cdp, tabs)
        self._of_tabs: WeakKeyDictionary[Tab, _OfTab] = WeakKeyDictionary()
        tabs.on_guard(self._listen_for_tools)
        cdp.on("Page.javascriptDialogOpening", self._on_dialog)
        cdp.on("Page.javascriptDialogClosed", self._on_dialog_closed)
        cdp.on("Page.frameRequestedNavigation", self._on_requested)
        cdp.on("WebMCP.toolsAdded", self._on_tools)
        cdp.on("WebMCP.toolInvoked", self._on_tool_called)

    def acts(self, tab: Tab) -> Acts:
        return self._of(tab).acts

    def latest(self, tab: Tab) -> Act | None:
        return self.acts(tab).latest(tab.loads)

    def declared(self, tab: Tab, at: float, *, use: bool) -> Declared:
        return self._declarations.of(tab.owner.task, at, use=use) if tab.owner else Declared()

    def note(
        self, tab: Tab, step_id: str, control: Control, scene: Scene, at: float, *, continues: bool = False
    ) -> Act:
        kept = self._of(tab)
        if kept.dialog and kept.dialog[0] < at:
            self._place_dialog(tab)
        last = self.latest(tab)
        is_scripts = last is not None and last.control.how == "script" and last.at - 0.001 <= at <= kept.clicks_until
        act = Act(step_id, control, scene, at, tab.loads, self.declared(tab, at, use=control.role != "typing"))
        form = kept.posted_by
        act.tab_url = tab.url
        own = origin_of(scene.page_url)
        act.in_frames = tuple(
            each for loads, each in kept.filled.values() if loads == tab.loads and origin_of(each.origin) != own
        )
        act.led_here = form if form and form.previewed and form.loads == tab.loads - 1 else None
        act.picture, kept.before = kept.before or self._camera.last(tab), None
        kept.acts.note(act, continues=continues or is_scripts)
        return act

    def note_typed(self, tab: Tab, step_id: str, filled: Filled, at: float) -> None:
        """Typing is an act to blame only where the agent says that it is grave."""
        kept = self._of(tab)
        kept.filled = {key: each for key, each in list(kept.filled.items())[-MOST_TYPED:] if each[0] == tab.loads}
        kept.filled[filled.origin, filled.field.name, filled.field.label] = (tab.loads, filled)
        effect = self.declared(tab, at, use=False).effect
        if effect and DEFAULT_POLICY.risks[Kind(effect)] is Risk.HIGH:
            last = self.latest(tab)
            self.note(tab, step_id, Control("typing"), last.scene if last else Scene(page_url=tab.url), at)
        else:
            self.acts(tab).note_typed(filled.field.value)

    def note_typed_address(self, tab: Tab, url: str) -> None:
        """One within the page that is open may load nothing, so that no request shows it."""
        if url.partition("#")[0] == tab.url.partition("#")[0]:
            tab.typed_addresses += 1
            self.acts(tab).forget_done()

    def note_opening(self, tab: Tab, posted_by: Act | None) -> None:
        self._of(tab).posted_by = posted_by

    def note_report(self, tab: Tab) -> None:
        """The extension has seen the agent's latest input."""
        kept = self._of(tab)
        kept.reports, kept.unseen = kept.reports + 1, None

    def note_page(self, tab: Tab, order: SeenOrder | None) -> None:
        self._of(tab).shows_order = order is not None and bool(order.items)

    def shows_order(self, tab: Tab) -> bool:
        last = self.latest(tab)
        return self._of(tab).shows_order or bool(last and last.scene.page_total)

    async def begin_press(self, tab: Tab, point: str) -> Callable[[], None]:
        """Before the gateway relays it. Call the result once the page has had it."""
        if self.shows_order(tab) and not await self._link.is_link_at(tab.id, point):
            # A question about an order shows the page, which the press may cover with "please wait".
            self._of(tab).before = await self._camera.now(tab, tries=1)
        kept, loads, at = self._of(tab), tab.loads, self._clock()
        reports, end_input = kept.reports, self.begin_input(tab)

        def end() -> None:
            end_input()
            kept.unseen = (loads, at) if kept.reports == reports else kept.unseen

        return end

    def begin_input(self, tab: Tab) -> Callable[[], None]:
        """For one that the extension may report only when it is asked to."""
        kept = self._of(tab)
        kept.inputs.append(kept.reports)
        return partial(kept.inputs.remove, kept.reports)

    async def begin_script(self, tab: Tab, step_id: str, calls: str) -> Callable[[], None]:
        """Before the gateway relays it, since it may replace what was in view. Call the result when it has run."""
        kept, scene = self._of(tab), await self._link.scene(tab.id) or Scene(page_url=tab.url)
        kept.clicks_until = 0.0
        self.note(tab, step_id, Control("script", calls, "script"), scene, self._clock())
        kept.clicks_until = math.inf if all(map(USES_CONTROL.fullmatch, calls.split(", "))) else 0.0

        def end() -> None:
            kept.clicks_until = min(kept.clicks_until, self._clock())

        return end

    async def settle(self, tab: Tab) -> bool:
        """True once all that was done in the tab is known."""
        kept = self._of(tab)
        unseen, is_settled = kept.unseen, await self._await_reports(tab)
        if is_settled and unseen and kept.unseen == unseen and unseen[0] == tab.loads and tab.owner:
            kept.unseen = None
            step = self._timeline.note(tab.owner.task, StepKind.CLICK, _UNSEEN, url=tab.url, at=unseen[1])
            self._note_blind(tab, step, Control("generic"), unseen[1])
        if kept.looking:
            await asyncio.wait(kept.looking)
        self._place_dialog(tab)
        return is_settled

    def candidates(self, tab: Tab) -> list[Act]:
        """The open acts before the latest. A popup in which nothing has been done yet is its opener's doing."""
        earlier, opener = self.acts(tab).earlier(tab.loads), tab.opener
        if opener and not (earlier or self.latest(tab)):
            return self.acts(opener).earlier(loads=-1)
        return earlier

    def describe(
        self, action: Action, tab: Tab, latest: Act | None, earlier: list[Act], referrer: str
    ) -> tuple[Act | None, Action]:
        """It may be called on another thread."""
        submitted = latest is not None and self._of(tab).submitted == action.url
        bare = replace(action, page_url=tab.url, tab_url=tab.url, submitted=submitted)
        return blame(bare, latest, earlier, referrer)

    def page_asked_for(self, tab: Tab, url: str) -> bool:
        """Whether the page itself began this navigation, and not an agent that typed the address."""
        kept = self._of(tab)
        asked_for, kept.asked_for = kept.asked_for, ""
        return asked_for.partition("#")[0] == url

    async def _await_reports(self, tab: Tab) -> bool:
        """A page that waits at the gate cannot answer, and need not, unless it has a press to report."""
        kept, answer = self._of(tab), asyncio.ensure_future(self._link.settle(tab.id))
        await first_of(asyncio.shield(answer), tab.blocked.wait())
        if not answer.done() and await self._link.settle_blocked(tab.id) and kept.reports not in kept.inputs:
            return True
        return await answer

    def _of(self, tab: Tab) -> _OfTab:
        if tab not in self._of_tabs:
            self._of_tabs[tab] = _OfTab()
        return self._of_tabs[tab]

    def _note_blind(self, tab: Tab, step_id: str, control: Control, at: float) -> None:
        """For an act that is known only once it has happened. What was in view before it counts too."""
        last, kept = self.latest(tab), self._of(tab)
        act = self.note(tab, step_id, control, Scene(page_url=tab.url), at)

        async def look() -> None:
            scene = await self._link.scene(tab.id) or act.scene
            act.show(
                scene.model_copy(update={"page_total": scene.page_total or (last.scene.page_total if last else "")})
            )

        kept.looking.add(job := self._jobs.start(look()))
        job.add_done_callback(kept.looking.discard)

    def _place_dialog(self, tab: Tab) -> None:
        kept, act = self._of(tab), self.latest(tab)
        if kept.dialog and act and act.at <= kept.dialog[0]:
            act.show(act.scene.model_copy(update={"dialog": f"{act.scene.dialog}\n{kept.dialog[1]}".strip()}))
            act.dismissed = kept.dismissed
        kept.dialog, kept.dismissed = None, False

    def _supervised(self, session: str) -> Tab | None:
        tab = self._tabs.of_session(session)
        return tab if isinstance(tab, Tab) and tab.owner else None

    def _on_dialog(self, params: Json, session: str) -> None:
        if (tab := self._supervised(session)) and params["type"] not in ("alert", "beforeunload"):
            self._of(tab).dialog = (self._clock(), params["message"][:2000])

    def _on_dialog_closed(self, params: Json, session: str) -> None:
        if (tab := self._supervised(session)) and self._of(tab).dialog:
            self._of(tab).dismissed = not params["result"]

    def _on_requested(self, params: Json, session: str) -> None:
        if params["reason"] == "formSubmissionGet" and (source := self._supervised(session)):
            self._of(source).submitted = params["url"].partition("#")[0]
        if tab := self._tabs.get(params["frameId"]):
            self._of(tab).asked_for = params["url"]

    def _listen_for_tools(self, session: str, kind: str) -> None:
        if kind in ("page", "iframe"):
            self._cdp.post("WebMCP.enable", session=session)

    def _on_tools(self, params: Json, session: str) -> None:
        if tab := self._supervised(session):
            tools = self._of(tab).tools
            for tool in params["tools"]:
                is_consequential = bool(tool.get("annotations", {}).get("consequential"))
                control = Control(
                    "tool", tool["name"][:200], "tool", tool.get("description", "")[:1000], is_consequential
                )
                tools[tool["frameId"], tool["name"]] = control
                if len(tools) > MOST_TOOLS:
                    del tools[next(iter(tools))]

    def _on_tool_called(self, params: Json, session: str) -> None:
        if (tab := self._supervised(session)) and tab.owner:
            name = params.get("toolName", "")
            control = self._of(tab).tools.get((params["frameId"], name), Control("tool", name[:200], "tool"))
            sentence = _CALLED.format(name=control.label)
            step = self._timeline.note(tab.owner.task, StepKind.SCRIPT, sentence, url=tab.url, result=control.detail)
            self._note_blind(tab, step, control, self._clock())
