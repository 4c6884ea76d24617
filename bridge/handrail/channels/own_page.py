"""The one way in which Handrail fills and sends a form itself, for an errand or an undo."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

from playwright.async_api import ElementHandle, Error, Page, Request, async_playwright

from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.watch.tabs import Owner
from handrail.channels.adapter import STOPPED, TICK_SECONDS, Halt, Sent
from handrail.protocol.events import Events, OutcomeFound, StepAdded
from handrail.supervisor.outcomes import Outcomes
from handrail.supervisor.supervisor import Supervisor
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.tasks.tasks import Task
from handrail.supervisor.tickets import Ticket
from handrail_policies.actions import NEVER_SENT, Kind, State
from handrail_policies.outcomes import Finding
from handrail_policies.signs.vocabulary import Concept, read_name
from handrail_policies.wording import Wording

T = TypeVar("T")
AddressFor = Callable[[Owner], str]  # the gateway's address for one connection of this owner

STEP_SECONDS = 30  # for a page to load, or a control to be usable
QUIET_SECONDS = 0.4  # without a request, after which a page counts as filled in
GRACE_SECONDS = 2.0  # of quiet, for a page that does not yet show or send what is expected
BUSY_SECONDS = 8.0  # some pages are never quiet
OUTCOME_SECONDS = 45.0

SIGN_IN = Wording("Sign in to {host}")
_NO_OUTCOME = Finding(State.UNCERTAIN, Wording("No answer came."))
_KIND = """field => field.localName === "select" ? field.type
  : field.matches("[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]") ? "toggle"
  : field.matches(":read-write") ? "text" : field.matches("[role=combobox], [aria-haspopup]") ? "picker" : "" """
# By script, since a styled box often hides the real one.
_TICK = """(field, wanted) => {
  if (wanted === (field.checked ?? field.ariaChecked === "true")) return;
  if (wanted || field.type !== "radio") return field.click();
  field.checked = false;
  field.dispatchEvent(new Event("change", { bubbles: true }));
}"""
# Frameworks replace a field's own `value` setter, and notice only what goes past it.
_SET = """(field, value) => {
  const setter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value")?.set;
  if (setter) setter.call(field, value);
  else field.innerText = value;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}"""
_IS_COVERED = """control => {
  control.scrollIntoView({ block: "center", behavior: "instant" });
  const { x, y, width, height } = control.getBoundingClientRect();
  return !control.contains(control.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
}"""


@dataclass(frozen=True, slots=True)
class OwnPages:
    """Opens tabs that Handrail works itself. They go through the gateway and the gate, like any agent's."""

    address_for: AddressFor
    browser: Callable[[], Awaitable[SupervisedBrowser]]
    supervisor: Supervisor
    outcomes: Outcomes
    pauses: Pauses
    events: Events

    @contextlib.asynccontextmanager
    async def open(self, owner: Owner) -> AsyncIterator["OwnPage"]:
        browser = await self.browser()
        try:
            async with async_playwright() as playwright:
                connection = await playwright.chromium.connect_over_cdp(self.address_for(owner))
                page = await connection.contexts[0].new_page()
                # A page from the cache would be no read-back.
                session = await page.context.new_cdp_session(page)
                await session.send("Network.enable")
                await session.send("Network.setCacheDisabled", {"cacheDisabled": True})
                yield OwnPage(page, owner.task, self.supervisor, self.outcomes, self.pauses, self.events)
        finally:
            await browser.tabs.close([tab for tab in browser.tabs.supervised() if tab.owner is owner])


@dataclass(eq=False)
class OwnPage:
    page: Page
    task: Task
    supervisor: Supervisor
    outcomes: Outcomes
    pauses: Pauses
    events: Events

    def __post_init__(self) -> None:
        self.status = 0
        self.tickets: list[Ticket] = []  # of what has been sent inside `sending`
        self._in_flight: set[Request] = set()
        self._busy_at = self._loading_at = time.monotonic()
        self.page.set_default_timeout(STEP_SECONDS * 1000)
        self.page.on("request", self._on_request)
        self.page.on("requestfinished", self._on_request_end)
        self.page.on("requestfailed", self._on_request_end)

    async def load(self, url: str, more_seconds: float = 0) -> None:
        """Raises Halt if the page is refused, and Playwright's Error if it does not load."""
        self._in_flight.clear()
        found: list[OutcomeFound] = []
        with contextlib.ExitStack() as listening:
            listening.callback(self.events.on(OutcomeFound, found.append))
            response = await self.page.goto(
                url, wait_until="domcontentloaded", timeout=(STEP_SECONDS + more_seconds) * 1000
            )
        for each in found:
            if each.task_id == self.task.id and each.state in NEVER_SENT:
                raise Halt(each.state, each.finding)
        # Going to the address that a tab has already, with a fragment, loads nothing.
        response = response or await self.page.reload()
        self.status, self._busy_at = response.status if response else 200, time.monotonic()

    async def is_signed_out(self, url: str) -> bool:
        """For a page that is not the one at `url`, or lacks what was looked for."""
        here = urlsplit(self.page.url)
        led_to_sign_in = not is_same_page(self.page.url, url) and any(
            read_name(part).has(Concept.SIGN_IN) for part in f"{here.netloc}/{here.path}/{here.fragment}".split("/")
        )
        asks_password = await self.page.locator("[type=password]:visible").count() > 0
        return asks_password or led_to_sign_in or self.status in (401, 402, 403)

    async def watch(self, look: Callable[[], Awaitable[T]], expected: Callable[[T], object] = bool) -> T:
        """What `look` finds once the page has come to rest: soon if that is as `expected`, and later if not."""
        began = time.monotonic()
        while True:
            if self.pauses.is_paused(self.task) or self.task in self.supervisor.undecided():
                began = self._busy_at = time.monotonic()
            if not self.task.running:
                raise Halt(State.REFUSED, STOPPED)
            # An app that is still fetching its scripts has not begun to draw.
            since = min(max(began, self._loading_at), began + STEP_SECONDS)
            overdue, quiet = time.monotonic() - since > BUSY_SECONDS, self._quiet_for()
            if overdue:
                self._in_flight.clear()  # what is still open is a stream, for which the next step need not wait
            if overdue or quiet >= QUIET_SECONDS:
                try:
                    seen = await look()
                except Error:  # it is moving on to another page
                    if overdue:
                        raise
                else:
                    if overdue or (self._quiet_for() >= quiet and (expected(seen) or quiet >= GRACE_SECONDS)):
                        return seen
            await asyncio.sleep(TICK_SECONDS)

    async def put(self, field: ElementHandle, value: str, *, leave: bool = True) -> None:
        """As a person would, so that the page's script notices. Any value but "" ticks a box."""
        kind = await field.evaluate(_KIND)
        if kind == "toggle":
            await field.evaluate(_TICK, bool(value))
        elif kind.startswith("select"):
            chosen = value.split("\n") if value or kind == "select-one" else []
            await field.select_option(chosen, force=True, timeout=BUSY_SECONDS * 1000)
        elif kind == "picker":
            await field.click(force=True)
            await self.page.get_by_role("option", name=value, exact=True).first.click(timeout=BUSY_SECONDS * 1000)
        elif kind == "text" and await field.is_visible():
            await field.fill(value)
            if await field.evaluate("(field, value) => (field.value ?? value) !== value", value):
                await self.press(field)  # a title that is edited in place may take nothing until it is clicked
                await field.fill(value)
            await self.page.keyboard.press("Shift")  # some listen only to keys, and some only to leaving
            if leave:
                await field.evaluate("field => field.blur()")
        else:
            await field.evaluate(_SET, value)
        self._busy_at = time.monotonic()

    async def press(self, control: ElementHandle) -> None:
        if await control.evaluate(_IS_COVERED):
            await control.evaluate("control => control.click()")  # under a cookie notice, or shown only on hover
        else:
            await control.click(no_wait_after=True)
        self._busy_at = time.monotonic()

    @contextlib.asynccontextmanager
    async def sending(self) -> AsyncIterator[list[Sent]]:
        """At its end, the list has how each action that was set off inside has ended. The person may be asked first."""
        sent: list[Sent] = []

        async def count() -> int:
            return len(self.tickets)

        self.tickets = []
        with contextlib.ExitStack() as listening:
            listening.callback(self.events.on(StepAdded, self._on_step))
            yield sent
            self._busy_at = time.monotonic()
            while len(sent) < await self.watch(count):
                for ticket in self.tickets[len(sent) :]:
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(ticket.outcome(), OUTCOME_SECONDS)
                    if ticket in self.outcomes.tickets(self.task.id):
                        self.outcomes.found(ticket.action_id, _NO_OUTCOME)
                    sent.append(Sent(ticket.action_id, await ticket.outcome()))

    def _on_step(self, event: StepAdded) -> None:
        step = event.step
        acts = step.action and not step.background and step.action.kind not in (Kind.READ, Kind.BACKGROUND)
        if acts and step.task_id == self.task.id:
            self.tickets.append(self.outcomes.expect(step.task_id, step.id))

    def _quiet_for(self) -> float:
        return 0.0 if self._in_flight else time.monotonic() - self._busy_at

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "xhr", "fetch"):
            self._in_flight.add(request)

    def _on_request_end(self, request: Request) -> None:
        if request in self._in_flight:
            self._in_flight.remove(request)
            self._busy_at = time.monotonic()
            self._loading_at = self._busy_at if request.resource_type == "script" else self._loading_at


def what_failed(error: Error) -> str:
    """Only its first line: the rest is a log, which quotes what was typed."""
    return error.message.partition("\n")[0].partition(" at http")[0]


def is_same_page(url: str, other: str) -> bool:
    def page(address: str) -> tuple[str, ...]:
        parts = urlsplit(address)
        route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
        return parts.scheme, parts.netloc, parts.path.rstrip("/"), route

    return page(url) == page(other)
