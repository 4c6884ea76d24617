"""Keeps writes in the order in which a page made them: those of one tab to one address, and those on one socket."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from itertools import takewhile

from handrail.jobs import Changes, first_of

REPLY_SECONDS = 1.0  # two requests on their way at once may change places, so the second waits for the first's reply
HEARTBEAT_SECONDS = 0.5  # then it goes ahead of what is held
LEAVING_SECONDS = 10.0
TOGETHER_SECONDS = 1.0  # a page that leaves this soon after a write takes that write for sent
HEAD_START_SECONDS = 0.3  # for a write that has just been released, before the next page may cancel it


@dataclass(frozen=True, slots=True)
class Write:
    """What decides whom a write waits for."""

    free: bool = False  # it reads or pays, so no other write's result depends on its place
    heartbeat: bool = False
    records: tuple[tuple[str, str], ...] = ()  # those that it names
    thing: str = ""


class QueuedWrite:
    def __init__(
        self,
        queue: "dict[QueuedWrite, None] | None" = None,
        on_empty: Callable[[], object] = lambda: None,
        on_stall: Callable[[], object] = lambda: None,
    ) -> None:
        """With no queue it waits for nothing."""
        self.write = Write()
        self.asked_alone = False  # it has a question of its own
        self.asked_in_bulk = False
        self.stalled = False  # it waits for the person, a delay or pacing
        self.left = asyncio.Event()
        self._known = asyncio.Event()
        self._reply: Callable[[], Awaitable[object]] | None = None
        self._came_at = time.monotonic()
        self._sent_at = 0.0
        self._queue = {} if queue is None else queue
        self._queue[self] = None
        self._on_empty = on_empty
        self._on_stall = on_stall

    async def know(self, write: Write) -> None:
        """Returns once the earlier ones have been judged too, so that all are decided in their order."""
        self.write = write
        self._on_stall()  # judged again, it may now stand behind one that has stalled
        while unknown := [place for place in self._earlier() if not place._known.is_set()]:
            await unknown[-1]._known.wait()
        self._known.set()

    def stall(self) -> None:
        self.stalled = True
        self._on_stall()

    async def wait_turn(self) -> None:
        if self.write.heartbeat:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._came_at + HEARTBEAT_SECONDS - time.monotonic()):
                    await self._follow()
        elif not self.write.free:
            await self._follow()

    def leave(self, reply: Callable[[], Awaitable[object]] | None = None) -> None:
        """It has been sent, and `reply` waits for the site's answer. Or it never will be, or a newer copy will."""
        if self.left.is_set():
            return
        self._known.set()
        self.left.set()
        if reply is None or self.write.free:
            self._forget()
        else:
            loop = asyncio.get_running_loop()
            self._reply, self._sent_at = reply, loop.time()
            loop.call_later(REPLY_SECONDS, self._forget)

    def is_stuck(self) -> bool:
        return any(place.stalled and not place.left.is_set() for place in (self, *self._ahead()))

    async def _follow(self) -> None:
        while ahead := self._ahead():
            last = ahead[-1]
            if not last.left.is_set():
                await first_of(last.left.wait(), self.left.wait())
                continue
            await last.await_reply(REPLY_SECONDS)
            last._forget()

    async def await_reply(self, seconds: float) -> None:
        """For that long after it was sent, at most."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(self._sent_at + seconds):
                await self._reply() if self._reply else None

    def _earlier(self) -> list["QueuedWrite"]:
        return list(takewhile(lambda place: place is not self, self._queue)) if self in self._queue else []

    def _ahead(self) -> list["QueuedWrite"]:
        return [] if self.write.free else [place for place in self._earlier() if self._is_behind(place)]

    def _is_behind(self, other: "QueuedWrite") -> bool:
        ours, theirs = self.write, other.write
        if theirs.free:
            return False
        if other.left.is_set():
            return not (ours.records and theirs.records and ours.records != theirs.records)
        # The person may answer questions about two things in any order.
        return not (self.asked_alone and other.asked_alone and ours.thing != theirs.thing)

    def _forget(self) -> None:
        self._reply = None
        if self._queue.pop(self, True) is None and not self._queue:
            self._on_empty()


class WriteQueues:
    def __init__(self) -> None:
        self._queues: dict[tuple[Hashable, Hashable], dict[QueuedWrite, None]] = {}
        self._unsent: dict[asyncio.Future[bool], Hashable] = {}
        self._stalls = Changes()

    def enter(self, tab: Hashable, queue: Hashable) -> QueuedWrite:
        """Call it as the write arrives, and see to it that the place is left."""
        key = (tab, queue)
        return QueuedWrite(self._queues.setdefault(key, {}), lambda: self._queues.pop(key), self._stalls.wake)

    def is_only_one(self, tab: Hashable, place: QueuedWrite) -> bool:
        """Whether the tab has no other write that is still to be sent."""
        return all(other is place or other.left.is_set() for other in self._of(tab))

    def await_before_leaving(self, tab: Hashable, sent: asyncio.Future[bool]) -> None:
        """For what has been released, but has still to be sent by the page itself."""
        self._unsent[sent] = tab
        sent.add_done_callback(self._unsent.pop)

    async def drain(self, tab: Hashable, page_left_at: float | None = None) -> None:
        """Leaving a page cancels what it has not sent, so the next page waits for all that needs no person.

        A page that leaves by itself also waits for the answer to a bulk change that it has just made.
        """
        places = self._of(tab)
        await self._await_unstuck(tab, places)
        if page_left_at is not None:
            last = [place for place in places if place._came_at > page_left_at - TOGETHER_SECONDS]
            if asked := [place.left.wait() for place in last if place.asked_in_bulk and not place.left.is_set()]:
                await asyncio.gather(*asked)
                await self._await_unstuck(tab, places)

    def _of(self, tab: Hashable) -> list[QueuedWrite]:
        return [place for (whose, _), queue in self._queues.items() if whose is tab for place in queue]

    async def _await_unstuck(self, tab: Hashable, places: list[QueuedWrite]) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LEAVING_SECONDS):
                for place in reversed(places):
                    if not place.left.is_set() and not place.is_stuck():
                        await first_of(place.left.wait(), self._stalls.until(place.is_stuck))
                    await place.await_reply(HEAD_START_SECONDS)
                if unsent := [sent for sent, whose in self._unsent.items() if whose is tab]:
                    await asyncio.wait(unsent)
