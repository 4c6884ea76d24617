"""An undo's visit to a site: signing in, sending once, and saying how it ended."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from math import inf

from playwright.async_api import Dialog, Error

from handrail.browser.supervised import SupervisedBrowser
from handrail.browser.watch.tabs import Owner
from handrail.channels.adapter import Halt, Sent
from handrail.channels.own_page import SIGN_IN, OwnPage, OwnPages, is_same_page, what_failed
from handrail.jobs import first_of
from handrail.protocol.events import Ending
from handrail.supervisor.asking.questions import Questions
from handrail.supervisor.pending import Pending
from handrail.supervisor.tasks.tasks import Task
from handrail.supervisor.undoing import CannotUndo, Payload, UndoResult
from handrail.undo.entries import Entries
from handrail.undo.forms import Click
from handrail.undo.survey import Button, Survey, View, survey
from handrail_policies.actions import NEVER_SENT, Kind, State
from handrail_policies.outcomes import Finding
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

SIGN_IN_TRIES = 3

_SIGN_IN_HERE = Wording(
    "Handrail's browser is not signed in to this site. "
    "Sign in, in the tab that Handrail opened, and resume: the undo then goes on."
)
_SIGN_IN_HEADLESS = Wording(
    "The site has signed you out. Sign in on a paired phone and resume, or give up and undo this later with a window."
)
_SIGNED_IN = Wording("You signed in, and the undo goes on")
_SIGNED_OUT = Wording("The site is signed out, so nothing was changed.")
STOPPED = Wording("The undo was stopped.")
NO_BUTTON = Wording("Handrail could not find the button “{caption}” again.")
_UNWORKABLE = Wording("Handrail could not work the site's page: {error}")
_ERROR_PAGE = Wording("The site answered with error {status} for that page.")
_NOT_SENT = Wording("The undo was not sent. {why}")
_SITE_REFUSED = Wording("The site did not take the undo. {why} {quote}")
_NOTHING_SENT = Wording("The page sent nothing, so nothing was changed.")
_UNCHECKED = Wording("The undo was sent, but Handrail could not read it back. {why}")
_NOT_SHOWN = Wording(
    "The undo was sent, but the site does not show that it worked. Handrail does not send it again: check the site."
)


@dataclass(eq=False)
class Visit:
    tab: OwnPage
    owner: Owner
    browser: SupervisedBrowser
    questions: Questions
    pressed: bool  # something that may take the action back has been sent, now or in an earlier attempt
    overwrite: bool  # values that have changed since
    is_sending: bool = False  # what the tab sends meanwhile is the undo itself
    is_signed_out: bool = False
    sent: tuple[Sent, ...] = ()
    payments: set[str] = field(default_factory=set)  # those of its actions that the page made as well

    async def look(self, clicks: Sequence[Click], expected: Callable[[View], object], about: str = "") -> Survey:
        return await self.tab.watch(lambda: survey(self.tab.page, clicks, about), lambda seen: expected(seen.view))

    async def press(self, seen: Survey, button: Button) -> None:
        control = await seen.element("controls", button.index)
        if not await control.evaluate("control => control.isConnected"):
            seen = await self.look(seen.clicks, lambda view: button in view.controls, seen.about)
            if button not in seen.view.controls:
                raise CannotUndo(NO_BUTTON.format(caption=button.label))
            control = await seen.element("controls", button.index)
        await self.tab.press(control)

    @contextlib.asynccontextmanager
    async def sending(self) -> AsyncIterator[None]:
        self.is_sending = True
        async with self.tab.sending() as sent:
            yield
        self.is_sending, self.sent = False, tuple(sent)
        if sent and all(each.finding.state in NEVER_SENT for each in sent):
            raise CannotUndo(_NOT_SENT.format(why=sent[0].finding.reason))

    def undone(self, message: Wording) -> UndoResult:
        """Reading back is evidence for the undo's own request too, but shows no purchase."""
        for action_id in {each.action_id for each in self.sent} - self.payments:
            self.tab.outcomes.found(action_id, Finding(State.CONFIRMED, message))
        return UndoResult("undone", message)

    def not_undone(self) -> UndoResult:
        """The site, read afresh, does not show the earlier state."""
        if self.sent and all(each.finding.state is State.FAILED for each in self.sent):
            self.pressed, failure = False, self.sent[0].finding
            return UndoResult("failed", _SITE_REFUSED.format(why=failure.reason, quote=failure.quote).map(str.strip))
        return UndoResult("uncertain", _NOT_SHOWN) if self.pressed else UndoResult("failed", _NOTHING_SENT)

    async def make_way(self, url: str, tries: int, otherwise: Wording) -> None:
        """The page lacks what was looked for. Returns if it is worth loading again, and raises if not."""
        if not await self.tab.is_signed_out(url):
            raise CannotUndo(_ERROR_PAGE.format(status=self.tab.status) if self.tab.status >= 400 else otherwise)
        if tries >= SIGN_IN_TRIES or not await self._ask_to_sign_in(url):
            self.is_signed_out = True
            raise CannotUndo(_SIGNED_OUT)

    async def _ask_to_sign_in(self, url: str) -> bool:
        host, was_elsewhere = host_of(url), not is_same_page(self.tab.page.url, url)
        shown = next((tab for tab in self.browser.tabs.supervised() if tab.owner is self.owner), None)
        reason = _SIGN_IN_HEADLESS if self.browser.headless else _SIGN_IN_HERE
        question = self.tab.pauses.hand_over(self.tab.task, SIGN_IN.format(host=host), reason, host=host)
        if shown:
            await self.browser.supervision.show(shown)
            # Most sites lead back to the page that was wanted.
            await first_of(question.wait(), shown.until(lambda: was_elsewhere and is_same_page(shown.url, url), inf))
        if shown and not shown.closed:
            self.questions.end(question, Ending.RESUMED, _SIGNED_IN)
        self.questions.end(question, Ending.WITHDRAWN, STOPPED)
        return question.ending is Ending.RESUMED


Work = Callable[[Visit, Payload], Awaitable[UndoResult]]


@dataclass(eq=False)
class Visits:
    pages: OwnPages
    questions: Questions
    entries: Entries
    under_way: dict[str, Visit] = field(default_factory=dict)  # by the action that each takes back

    async def make(self, work: Work, task: Task, action_id: str, payload: Payload, overwrite: bool) -> UndoResult:
        owner, visit = Owner(task, undo_of=action_id), None
        try:
            async with self.pages.open(owner) as tab:
                tab.page.on("dialog", _accept)
                visit = Visit(tab, owner, await self.pages.browser(), self.questions, payload["pressed"], overwrite)
                self.under_way[action_id] = visit
                return await work(visit, payload)
        except CannotUndo as obstacle:
            why = obstacle.why
        except Halt as halt:
            why = halt.finding.reason
        except Error as error:
            why = _UNWORKABLE.format(error=what_failed(error))
        finally:
            if self.under_way.pop(action_id, None) and visit:
                self.entries.amend(action_id, pressed=visit.pressed)
        why = why if task.running else STOPPED
        if visit.pressed if visit else payload["pressed"]:
            return UndoResult("uncertain", _UNCHECKED.format(why=why))
        return UndoResult("failed", why)

    def note_sending(self, pending: Pending) -> None:
        """Written before it leaves, so that even after a crash an undo is never sent twice."""
        action_id = pending.proposal.undo_of or ""
        visit = self.under_way.get(action_id)
        if visit and pending.judged.kind is Kind.PAYMENT:
            visit.payments.add(pending.id)
        if visit and visit.is_sending and not visit.pressed and not pending.background:
            self.entries.amend(action_id, pressed=True)
            visit.pressed = True


async def _accept(dialog: Dialog) -> None:
    """The person asked for this undo, and the gate still judges what follows."""
    with contextlib.suppress(Error):
        await dialog.accept()
