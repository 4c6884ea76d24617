"""Handrail's own tab on a site. It goes through the gateway and the gate, like any agent's."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from urllib.parse import urlsplit

from playwright.async_api import Dialog, Error, Page, Request

from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.watch.tabs import Owner
from handrail.channels.own_page import SIGN_IN, AddressFor, own_page, what_failed
from handrail.jobs import first_of
from handrail.journal.records import ActionRecord
from handrail.supervisor.core import Core
from handrail.supervisor.events import Ending
from handrail.supervisor.proposals import Case
from handrail.supervisor.tasks import Task
from handrail.supervisor.undoing import CannotUndo, UndoResult
from handrail.undo.entries import Entries
from handrail.undo.survey import Survey, View, survey
from handrail_policies.actions import NEVER_SENT, Kind, State
from handrail_policies.outcomes import Finding
from handrail_policies.signs.vocabulary import Concept, read_name
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

STEP_SECONDS = 30  # for a page to load, a control to be usable, or a reply to come
QUIET_SECONDS = 0.4  # without a request, after which a page counts as filled in
GRACE_SECONDS = 2.0  # of quiet, for a page that does not yet show what is expected
BUSY_SECONDS = 8.0  # some pages are never quiet
SEND_SECONDS = 4.0  # for a page to begin sending
LOOK_SECONDS = 0.1
SIGN_IN_TRIES = 3

_WATCHED = ("document", "script", "xhr", "fetch")

_SIGN_IN_HERE = Wording(
    "The site has signed you out. Sign in, in the tab that Handrail opened, and resume: the undo then goes on."
)
_SIGN_IN_HEADLESS = Wording(
    "The site has signed you out, and a headless browser has no window to sign in with. "
    "Resume once its profile is signed in again, or give up and undo this later with a window."
)
_SIGNED_IN = Wording("You signed in, and the undo goes on")
_SIGNED_OUT = Wording("The site is signed out, so nothing was changed.")
_STOPPED = Wording("The undo was stopped.")
_UNWORKABLE = Wording("Handrail could not work the site's page: {error}")
_ERROR_PAGE = Wording("The site answered with error {status} for that page.")
_NOT_SENT = Wording("The undo was not sent. {why}")
_SITE_REFUSED = Wording("The site did not take the undo. {why} {quote}")
_NOTHING_SENT = Wording("The page sent nothing, so nothing was changed.")
_UNCHECKED = Wording("The undo was sent, but Handrail could not read it back. {why}")
_NOT_SHOWN = Wording(
    "The undo was sent, but the site does not show that it worked. Handrail does not send it again: check the site."
)


class Visit:
    def __init__(self, page: Page, browser: SupervisedBrowser, core: Core, owner: Owner, pressed: bool) -> None:
        self.page = page
        self.pressed = pressed  # something that may take the action back has been sent, now or in an earlier attempt
        self.sending = False  # what the tab sends from now on is the undo itself
        self.status = 0
        self._browser = browser
        self._core = core
        self._owner = owner
        self._task = owner.task
        self._in_flight: set[Request] = set()
        self._busy_at = time.monotonic()
        self._before: set[str] | None = None  # the task's actions from before the undo itself
        page.on("request", self._on_request)
        page.on("requestfinished", self._on_request_end)
        page.on("requestfailed", self._on_request_end)
        page.on("dialog", _accept)

    async def load(self, url: str) -> None:
        self._in_flight.clear()
        # Going to the address that a tab has already, with a fragment, loads nothing.
        response = await self.page.goto(url, wait_until="domcontentloaded") or await self.page.reload()
        self.status = response.status if response else 0
        self._busy_at = time.monotonic()

    async def watch(self, caption: str, expected: Callable[[View], bool], reference: str = "") -> Survey:
        """The page once it has come to rest: soon if it shows what is `expected`, and later if not."""
        began = time.monotonic()
        while True:
            if self._core.pauses.is_paused(self._task):
                await self._core.pauses.wait(self._task)
                began = self._busy_at = time.monotonic()
            if not self._task.running:
                raise CannotUndo(_STOPPED)
            overdue, quiet = time.monotonic() - began > BUSY_SECONDS, self._quiet_for()
            if overdue or quiet >= QUIET_SECONDS:
                try:
                    seen = await survey(self.page, caption, reference)
                except Error:  # it is moving on to another page
                    if overdue:
                        raise
                else:
                    rested = self._quiet_for() >= quiet
                    if overdue or (rested and (expected(seen.view) or quiet >= GRACE_SECONDS)):
                        return seen
            await asyncio.sleep(LOOK_SECONDS)

    async def press(self, seen: Survey, index: int) -> None:
        await seen.press(seen.view.controls[index])
        self._busy_at = time.monotonic()

    def is_signed_out(self, view: View, url: str) -> bool:
        """For a page that lacks what was looked for."""
        asks_password = any(field.type == "password" and field.visible for field in view.fields)
        here = urlsplit(view.url)
        led_to_sign_in = not is_same_page(view.url, url) and any(
            read_name(part).has(Concept.SIGN_IN) for part in f"{here.netloc}/{here.path}/{here.fragment}".split("/")
        )
        return asks_password or led_to_sign_in or self.status in (401, 403)

    def begin_sending(self) -> None:
        self._before = {step.id for step in self._core.journal.actions(self._task.id)}
        self._in_flight.clear()
        self.sending = True

    async def await_reply(self) -> None:
        """Until what the page sent has been answered. The person may have to approve it first."""
        began = self._busy_at = time.monotonic()
        while self._task.running and (waited := time.monotonic() - began) < STEP_SECONDS:
            if any(prompt.task_id == self._task.id for prompt in self._core.questions.waiting()):
                began = time.monotonic()
            elif not any(request.method != "GET" or request.is_navigation_request() for request in self._in_flight):
                rested = self._quiet_for() >= QUIET_SECONDS or waited > BUSY_SECONDS
                if rested and (self._own_actions() or waited > SEND_SECONDS):
                    break
            await asyncio.sleep(LOOK_SECONDS)
        self.sending = False
        actions = self._own_actions().values()
        if actions and all(action.state in NEVER_SENT for action in actions):
            raise CannotUndo(_NOT_SENT.format(why=next(iter(actions)).finding or ""))

    def undone(self, result: UndoResult) -> UndoResult:
        """Reading back is evidence for the undo's own request too."""
        for action_id in self._own_actions():
            self._core.outcomes.found(action_id, Finding(State.CONFIRMED, result.message))
        return result

    def not_undone(self) -> UndoResult:
        """The site, read afresh, does not show the earlier state."""
        actions = self._own_actions().values()
        if actions and all(action.state is State.FAILED for action in actions):
            failed = next(iter(actions))
            self.pressed = False
            why = _SITE_REFUSED.format(why=failed.finding or "", quote=failed.evidence)
            return UndoResult("failed", why.map(str.strip))
        return UndoResult("uncertain", _NOT_SHOWN) if self.pressed else UndoResult("failed", _NOTHING_SENT)

    async def ask_to_sign_in(self, url: str) -> None:
        host, core = host_of(url), self._core
        tab = next((tab for tab in self._browser.tabs.supervised() if tab.owner is self._owner), None)
        was_elsewhere = not is_same_page(self.page.url, url)
        reason = _SIGN_IN_HEADLESS if self._browser.headless else _SIGN_IN_HERE
        question = core.pauses.hand_over(self._task, SIGN_IN.format(host=host), reason, host=host)
        if tab:
            await self._browser.supervision.show(tab)
        while question.ending is None:
            await first_of(question.wait(), asyncio.sleep(LOOK_SECONDS))
            if tab is None or tab.closed:
                core.questions.end(question, Ending.WITHDRAWN, _STOPPED)
            elif was_elsewhere and is_same_page(tab.url, url):  # most sites lead back to the page that was wanted
                core.questions.end(question, Ending.RESUMED, _SIGNED_IN)
        if question.ending is not Ending.RESUMED:
            raise CannotUndo(_SIGNED_OUT)

    async def make_way(self, view: View, url: str, tries: int, otherwise: Wording) -> None:
        """The page lacks what was looked for. Returns if it is worth loading again, and raises if not."""
        if not self.is_signed_out(view, url):
            raise CannotUndo(_ERROR_PAGE.format(status=self.status) if self.status >= 400 else otherwise)
        if tries >= SIGN_IN_TRIES:
            raise CannotUndo(_SIGNED_OUT)
        await self.ask_to_sign_in(url)

    def _own_actions(self) -> dict[str, ActionRecord]:
        steps = self._core.journal.actions(self._task.id) if self._before is not None else []
        return {
            step.id: step.action
            for step in steps
            if step.action and not step.background and step.id not in (self._before or ())
            if step.action.kind is not Kind.SIGN_IN
        }

    def _quiet_for(self) -> float:
        return 0.0 if self._in_flight else time.monotonic() - self._busy_at

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _WATCHED:
            self._in_flight.add(request)

    def _on_request_end(self, request: Request) -> None:
        if request in self._in_flight:
            self._in_flight.remove(request)
            self._busy_at = time.monotonic()


class Visits:
    def __init__(
        self,
        core: Core,
        address_for: AddressFor,
        browser: Callable[[], Awaitable[SupervisedBrowser]],
        entries: Entries,
    ) -> None:
        self._core = core
        self._address_for = address_for
        self._browser = browser
        self._entries = entries
        self._open: dict[str, Visit] = {}  # by the action that each takes back
        core.committer.before_sending(self._note_sending)

    async def make(
        self, task: Task, action_id: str, pressed: bool, work: Callable[[Visit], Awaitable[UndoResult]]
    ) -> UndoResult:
        visit = None
        try:
            async with self._tab(task, action_id, pressed) as visit:
                return await work(visit)
        except (CannotUndo, Error) as error:
            why = (
                error.why
                if isinstance(error, CannotUndo)
                else _UNWORKABLE.format(error=what_failed(error))
                if task.running
                else _STOPPED
            )
            if visit.pressed if visit else pressed:
                return UndoResult("uncertain", _UNCHECKED.format(why=why))
            return UndoResult("failed", why)
        finally:
            self._open.pop(action_id, None)
            if visit:
                self._entries.amend(action_id, pressed=visit.pressed)

    @contextlib.asynccontextmanager
    async def _tab(self, task: Task, action_id: str, pressed: bool) -> AsyncIterator[Visit]:
        browser, owner = await self._browser(), Owner(task, undo_of=action_id)
        async with own_page(self._address_for, browser, owner) as page:
            page.set_default_timeout(STEP_SECONDS * 1000)
            self._open[action_id] = visit = Visit(page, browser, self._core, owner, pressed)
            yield visit

    def _note_sending(self, case: Case) -> None:
        """Written before it leaves, so that even after a crash an undo is never sent twice."""
        action_id = case.proposal.undo_of or ""
        visit = self._open.get(action_id)
        if visit and visit.sending and not visit.pressed and not case.background:
            self._entries.amend(action_id, pressed=True)
            visit.pressed = True


def is_same_page(url: str, other: str) -> bool:
    def page(address: str) -> tuple[str, ...]:
        parts = urlsplit(address)
        route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
        return parts.scheme, parts.netloc, parts.path.rstrip("/"), route

    return page(url) == page(other)


async def _accept(dialog: Dialog) -> None:
    """The person asked for this undo, and the gate still judges what follows."""
    with contextlib.suppress(Error):
        await dialog.accept()
