"""What a channel hands to the supervisor, and what it gets back."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.supervisor.tickets import Ticket
from handrail.supervisor.write_queues import QueuedWrite
from handrail.wallet.uses import WalletUse
from handrail_policies.actions import Action, Amount, Channel, Judgement, State
from handrail_policies.orders import Order
from handrail_policies.outcomes import Evidence, Finding
from handrail_policies.wording import Wording

# Below this, going to a thread and back takes longer than the work, and would let requests change places.
INLINE_BYTES = 8 * 1024

T = TypeVar("T")
TakePicture = Callable[[bool], Awaitable[bytes | None]]
"""Gives a masked one for a question. Given True, it is of the page as it was before the press."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """An effect that somebody wants to have."""

    action: Action
    channel: Channel = Channel.WEB
    click: str = ""  # the step that caused it
    repeats: str = ""  # the step that Handrail did again to cause it
    opens_page: bool = False  # it would take a tab to its URL
    known: Judgement | None = None  # what the channel knows it to be; this can raise the rules' risk, never lower it
    headline: Wording | None = None  # in place of the rules' own question
    summary: Wording | None = None  # in place of the rules' own line in the timeline
    text: str = ""  # a message, which the question shows in full
    besides: str = ""  # its headers, and its address's fragment
    why: str = ""  # the agent's reason for its act
    came_in_pause: bool = False
    agent_is_loose: bool = False  # no gateway keeps it from the page during a pause
    redirected: bool = False
    answers_check: bool = False  # it carries the person's answer to a CAPTCHA, and no click of the agent's sent it
    must_ask: bool = False  # whatever the policy would let run
    undo_of: str | None = None
    history: TabHistory | None = None
    order: Order | None = None  # what the page says is bought, should this be a payment

    @property
    def press(self) -> str:
        """The click behind it. A form that a script submits is a step too, but no new press."""
        used = [gesture for gesture in self.history.gestures if gesture.role] if self.history else []
        if not any(gesture.step_id == self.click and gesture.role == "form" for gesture in used):
            return self.click
        return next((gesture.step_id for gesture in reversed(used) if gesture.role != "form"), "")

    @property
    def is_typing(self) -> bool:
        """Something has been typed since its click, so it more likely saves that than carries out the click."""
        last = self.history.gestures[-1] if self.history and self.history.gestures else None
        return bool(last and not last.role and last.step_id != self.click)


class Again(Protocol):
    """Has a page make a request once more. Each call returns when `came` is set, or when nothing more can be tried."""

    async def press(self, came: asyncio.Event) -> None: ...

    async def until_impossible(self) -> None: ...

    async def if_repriced(self, total: Amount, came: asyncio.Event) -> bool:
        """Whether the page, loaded afresh, shows another total. It presses only then."""
        ...


class Hold:
    """One copy of a request, kept back by its channel. The channel withdraws it when it can no longer be sent."""

    def __init__(self, place: QueuedWrite | None = None) -> None:
        self.place = place or QueuedWrite()  # among its tab's writes; the channel leaves it
        self.waits = asyncio.Event()  # set once it has to wait: for the person, a delay or pacing
        self.asked = False  # it waits for the person
        self.came_alone = False  # its page has finished the script that made it, and made no other write
        self.gone = asyncio.Event()
        self.why_gone: Wording | None = None
        self.picture: TakePicture | None = None
        self.again: Again | None = None
        self.wallet_use = WalletUse()  # known once it has been judged

    def withdraw(self, why: Wording) -> None:
        self.why_gone = self.why_gone or why
        self.gone.set()
        self.place.leave()

    async def caution(self) -> Wording | None:
        """What else sending it would do, for the person to know before they answer."""
        return None

    async def prepare(self, *, alone: bool) -> None:
        """Get ready to send this copy at once, or withdraw it. With `alone`, it must never be sent twice."""
        await self.place.wait_turn()


@dataclass(frozen=True, slots=True)
class Clearance:
    """If `send`, it has been recorded as sent: send it once, and `report` what is found."""

    send: bool
    action_id: str | None = None  # None for what is not recorded, such as a plain read
    judgement: Judgement | None = None
    approved: bool = False  # by the person
    state: State | None = None  # when it is not sent
    why: Wording | None = None
    said: str = ""  # the person's words with their answer, in clear
    is_refused_by_person: bool = False
    twin_sent: bool = False  # another copy of it was sent in its place
    wallet_use: WalletUse = field(default_factory=WalletUse)
    keeps_page: bool = False  # it is refused, and the person is to go on in its form
    ticket: Ticket | None = None  # None for what gets no outcome, such as most low actions
    report: Callable[[Finding], object] = lambda _: None
    note_reply: Callable[[Evidence], object] = lambda _: None  # before the page sees the reply


async def off_loop(action: Action, work: Callable[[], T]) -> T:
    """For work that grows with the action's size, which must not hold up other agents."""
    size = len(action.body) + len(action.url) + sum(len(each.value) for each in action.fields)
    return work() if size <= INLINE_BYTES else await asyncio.to_thread(work)
