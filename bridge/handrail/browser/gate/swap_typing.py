"""Where a page encrypts or hashes a value, Handrail cuts the agent off, types the real one and presses again."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from handrail.browser.companion.link import Link
from handrail.browser.devtools.paused import Answer, PausedRequest
from handrail.browser.gate.describing import Described
from handrail.browser.gate.swap_fields import Fields
from handrail.browser.gate.swap_kept import KeptValues
from handrail.browser.gate.swaps import Swaps
from handrail.browser.repeating import DRAW_SECONDS, LOOK_SECONDS, Repeating
from handrail.browser.watch.evidence import REPLY_SECONDS, EvidenceCollector, Sending
from handrail.browser.watch.left_scripts import LeftScripts
from handrail.browser.watch.tabs import Tab, Tabs
from handrail.browser.watch.worlds import Unreached, Worlds
from handrail.protocol.records import StepKind
from handrail.supervisor.judging.lending import TYPE_IT, TYPE_OVER
from handrail.supervisor.tasks.act import Act
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.timeline import Timeline
from handrail.wallet.sealing import is_same_but_for
from handrail.wallet.typed import pairs_in
from handrail.wallet.uses import WalletUse, address_of
from handrail_policies.amounts import read_amount, same_amount
from handrail_policies.bodies import read_body
from handrail_policies.causes import sort_of
from handrail_policies.outcomes import Reply
from handrail_policies.redaction.details import Carried, plain
from handrail_policies.services import is_tracker
from handrail_policies.wording import Wording, paragraph

REQUEST_SECONDS = 15.0  # from the press to its request: hashing a password may be slow by design
REDRAW_SECONDS = 2.0  # for a page to get over the request that failed
TOKEN_SECONDS = 5.0  # for a page that sent the stand-in as it was typed to do so with the real card
QUIET_SECONDS = 0.6  # with no request, after which the press has sent all that it will

MADE_AGAIN = Wording("It was made of the stand-in, so the page makes it again.")
_TYPED = Wording("Handrail typed “{name}” itself and pressed again, with the agent cut off")
_ONLY_TYPED = Wording("Handrail typed “{name}” itself, with the agent cut off")
_NO_SWAP = Wording("Handrail cannot put “{name}” into this request, and could not type it either.")
_SCRIPT = Wording("A script of the agent's may be watching the page.")
_NO_PAGE = Wording("The page or its button did not come back.")
_NO_FIELD = Wording("A field was not found on its own site, or did not take the whole value.")
_NO_REQUEST = Wording("The second press sent nothing.")
_CHANGED = Wording("The page or its request had changed.")
_PAUSED = Wording("The task is paused.")


class Doubt(Exception):
    def __init__(self, why: Wording) -> None:
        super().__init__(why.en)
        self.why = why


@dataclass(eq=False)
class _Typing:
    first: PausedRequest
    wallet_use: WalletUse
    fields: Fields
    sent: list[Sending]  # by the first press already, such as an order that was then to be paid
    written_to: set[str]  # the paths to which the page wrote while it had the stand-in
    tokenising: list[PausedRequest] | None = None  # its writes there as a card is typed, until they are sent
    lost_a_write: bool = False  # one did not come, or was dropped since it might have carried the card anywhere
    is_stale: bool = True  # what the page sends is still the first press's, or its own second try of that
    came: asyncio.Future[PausedRequest] | None = None  # made at the press
    stirred: asyncio.Event = field(default_factory=asyncio.Event)  # by each request that the page's scripts make


class Typist:
    def __init__(
        self,
        link: Link,
        tabs: Tabs,
        worlds: Worlds,
        repeating: Repeating,
        left: LeftScripts,
        swaps: Swaps,
        kept: KeptValues,
        collector: EvidenceCollector,
        pauses: Pauses,
        timeline: Timeline,
        tell_tabs: Callable[[], None],
    ) -> None:
        self._link = link
        self._tabs = tabs
        self._worlds = worlds
        self._repeating = repeating
        self._left = left
        self._swaps = swaps
        self._kept = kept
        self._collector = collector
        self._pauses = pauses
        self._timeline = timeline
        self._tell_tabs = tell_tabs
        self._typings: dict[Tab, _Typing] = {}
        self._sent: WeakKeyDictionary[Act, list[Sending]] = WeakKeyDictionary()

    def note_sent(self, act: Act | None, sending: Sending) -> None:
        """Should the press be repeated, this must not go again."""
        if act and sending.clearance.wallet_use.parties:
            self._sent.setdefault(act, []).append(sending)

    def is_at(self, request: PausedRequest) -> bool:
        return bool(self._typings) and self._tabs.known_source(request.frame) in self._typings

    def takes(self, request: PausedRequest) -> bool:
        """The request that is awaited, and any that would take a real value elsewhere."""
        tab = self._tabs.known_source(request.frame)
        if not isinstance(tab, Tab) or (typing := self._typings.get(tab)) is None:
            return False
        if not request.is_asset:
            typing.stirred.set()
        is_like = sort_of(request.action()) == sort_of(typing.first.action()) and not request.redirected_from
        if is_like and typing.came and not typing.came.done():
            typing.came.set_result(request)
        elif (is_like and not typing.came) or (
            typing.is_stale and request.writes and typing.wallet_use.of(request.url)
        ):
            give_up(request)
        elif typing.tokenising is not None and request.writes:
            if typing.wallet_use.of(request.url) and _path(request.url) in typing.written_to:
                typing.tokenising.append(request)
            else:
                typing.lost_a_write |= not is_tracker(request.url)
                give_up(request)
        elif _strays(request, typing.wallet_use):
            give_up(request)
        elif typing.came and not typing.came.done() and (reply := _earlier_reply(typing, request)):
            kind = reply.headers.get("content-type", "text/plain")
            request.answer(Answer(reply.status, kind, reply.body.decode(errors="replace")))
        else:
            return False
        return True

    @contextlib.asynccontextmanager
    async def typing(
        self, described: Described, first: PausedRequest, wallet_use: WalletUse
    ) -> AsyncIterator[PausedRequest]:
        """Gives the request that takes the place of `first`, to be sent or refused. Raises Doubt, and hands over."""
        task, tab, act = described.task, described.tab, described.act if wallet_use.needs_press else None
        words = {"name": wallet_use.to_type[0][0].name, "host": address_of(first.url)}
        give_up(first)
        if tab in self._typings:
            raise Doubt(MADE_AGAIN)
        async with contextlib.AsyncExitStack() as stack:
            try:
                if self._pauses.is_paused(task):
                    raise Doubt(_PAUSED)
                if tab is None or (wallet_use.needs_press and not (act and act.can_be_repeated)):
                    raise Doubt(_NO_PAGE)
                stack.enter_context(self._repeating.cutting_off(task))
                stack.enter_context(self._left.suspending(tab))
                typing = await stack.enter_async_context(self._in(tab, act, first, wallet_use))
                await (self._press_again(tab, act, typing) if act else self._type_only(tab, typing))
                request = _request_made(typing)
            except (Doubt, Unreached) as error:
                why = paragraph(_NO_SWAP.format(**words), error.why if isinstance(error, Doubt) else _NO_PAGE)
                await stack.aclose()
                if tab and not tab.closed and task.running and not self._pauses.is_paused(task):
                    headline = TYPE_IT.format(**words)
                    self._pauses.hand_over(task, headline, paragraph(why, TYPE_OVER), host=words["host"], tab=tab.id)
                raise Doubt(why) from None
            sentence = (_TYPED if act else _ONLY_TYPED).format(**words)
            self._timeline.note(task, StepKind.NOTE, sentence, url=act.scene.page_url if act else tab.url)
            yield request
            await self._await_end(tab, typing)

    @contextlib.asynccontextmanager
    async def _in(
        self, tab: Tab, act: Act | None, first: PausedRequest, wallet_use: WalletUse
    ) -> AsyncIterator[_Typing]:
        """The extension records and pictures nothing meanwhile. A page that keeps a real value is closed."""
        sent = self._sent.get(act, []) if act else []
        written_to = {_path(each.url) for each in tab.exchanges if each.writes}
        written_to -= {_path(each.evidence.request.url) for each in sent if each.evidence.request}
        typing = self._typings[tab] = _Typing(first, wallet_use, Fields(self._worlds, tab), sent, written_to)
        try:
            tab.is_typed_in = True
            self._tell_tabs()
            yield typing
        finally:
            for request in typing.tokenising or ():
                request.drop()
            typing.tokenising, typing.is_stale = None, True
            try:
                came = typing.came.result() if typing.came and not typing.came.cancel() else None
                await typing.fields.put_back([value for _, value in read_body(came.action()).pairs] if came else [])
                items, parts = zip(*wallet_use.to_type, strict=True)
                await self._kept.take_back(tab, items, [*(item.secrets for item in items), *pairs_in(parts)], parts)
                await self._link.settle(tab.id)
            except Unreached:
                await self._tabs.close([tab] if typing.fields.were_typed_in else [])
            finally:
                del self._typings[tab]
                tab.is_typed_in = False
                self._tell_tabs()

    async def _type(self, tab: Tab, typing: _Typing, seconds: float) -> None:
        for item, _ in typing.wallet_use.to_type:
            self._swaps.note_given(typing.first.url, tab, item)
        if not await typing.fields.type(typing.wallet_use, seconds):
            raise Doubt(_NO_FIELD)

    async def _type_only(self, tab: Tab, typing: _Typing) -> None:
        if self._left.beside(tab) or self._left.is_in(tab):
            raise Doubt(_SCRIPT)
        await _until_quiet(typing, LOOK_SECONDS * 3)
        typing.is_stale, typing.came = False, asyncio.get_running_loop().create_future()
        try:
            await self._type(tab, typing, REDRAW_SECONDS)
        except (Doubt, Unreached):
            if typing.came.done():
                give_up(typing.came.result())
            typing.came = None
            raise
        await asyncio.wait([typing.came], timeout=REQUEST_SECONDS)

    async def _press_again(self, tab: Tab, act: Act, typing: _Typing) -> None:
        if self._left.beside(tab):
            raise Doubt(_SCRIPT)
        await _until_quiet(typing, LOOK_SECONDS * 3)
        typing.is_stale = False
        is_usable = tab.loads == act.loads and not self._left.is_in(tab)
        aim = await self._repeating.find(tab, act, refill=True, seconds=REDRAW_SECONDS) if is_usable else None
        if aim is None and (aim := await self._repeating.bring_back(tab, act)) is None:
            raise Doubt(_NO_PAGE)
        if self._left.is_in(tab) or not await self._link.settle(tab.id):
            raise Doubt(_SCRIPT)
        typing.tokenising = [] if typing.wallet_use.parties else None
        await self._type(tab, typing, REDRAW_SECONDS if is_usable else DRAW_SECONDS)
        await _until_quiet(typing, LOOK_SECONDS * 3)  # a frame encrypts what it is given, and then tells its page
        await self._tokenise(tab, typing)
        if (aim := await self._repeating.find(tab, act, refill=False, seconds=REDRAW_SECONDS)) is None:
            raise Doubt(_NO_PAGE)
        then, now = (read_amount(total, "page") for total in (act.scene.page_total, aim.total))
        if then and not (now and same_amount(then, now)):
            raise Doubt(_CHANGED)
        typing.came = asyncio.get_running_loop().create_future()
        try:
            if await self._repeating.press(tab, act):
                await asyncio.wait([typing.came], timeout=REQUEST_SECONDS)
        finally:
            tab.repeats = None

    async def _tokenise(self, tab: Tab, typing: _Typing) -> None:
        """A page may trade the card for a token as it is typed. The press must have that one, and not the old one."""
        try:
            async with asyncio.timeout(TOKEN_SECONDS):
                while typing.wallet_use.was_tokenised and not (typing.tokenising or typing.lost_a_write):
                    typing.stirred.clear()
                    await typing.stirred.wait()
        except TimeoutError:
            typing.lost_a_write = True
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                while typing.tokenising:
                    if not (tab.owner and tab.owner.task.running) or self._pauses.is_paused(tab.owner.task):
                        raise Doubt(_PAUSED)
                    (request := typing.tokenising.pop(0)).let_through(watch_reply=True)
                    await request.until_ended()
                    if not typing.tokenising:
                        await _until_quiet(typing, LOOK_SECONDS * 3)
        except TimeoutError:
            raise Doubt(_NO_PAGE) from None
        typing.tokenising = None

    async def _await_end(self, tab: Tab, typing: _Typing) -> None:
        """A press may send several requests, and read the field for each."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(REPLY_SECONDS):
                while True:
                    await _until_quiet(typing, QUIET_SECONDS)
                    if not (waiting := [each for each in self._collector.in_flight() if each.tab is tab]):
                        return
                    await waiting[0].answered.wait()


def _request_made(typing: _Typing) -> PausedRequest:
    if not (typing.came and typing.came.done()):
        typing.came = None
        raise Doubt(_NO_REQUEST)
    request = typing.came.result()
    then, now = typing.first.action(), request.action()
    has_old_token = typing.lost_a_write and then.body == now.body
    if has_old_token or not is_same_but_for(typing.wallet_use, then, now):
        give_up(request)
        raise Doubt(_CHANGED)
    return request


async def _until_quiet(typing: _Typing, seconds: float) -> None:
    """A page that polls is never quiet, so this gives up."""
    for _ in range(5):
        typing.stirred.clear()
        try:
            await asyncio.wait_for(typing.stirred.wait(), seconds)
        except TimeoutError:
            return


def _path(url: str) -> str:
    return url.partition("?")[0]


def _earlier_reply(typing: _Typing, request: PausedRequest) -> Reply | None:
    sort = sort_of(request.action())
    alike = (each.evidence for each in typing.sent if each.evidence.request and sort_of(each.evidence.request) == sort)
    return next((evidence.replies[-1] for evidence in alike if evidence.replies), None)


def give_up(request: PausedRequest) -> None:
    """A page that gets no reply keeps its form, whereas many take any reply for the end."""
    if request.resource_type == "document":
        request.answer(Answer(204, "text/plain", ""))
    else:
        request.drop()


def _strays(request: PausedRequest, wallet_use: WalletUse) -> bool:
    """Whether a real value would go elsewhere, or stand in an address, as when a page's script fails."""
    query = Carried(request.url.partition("?")[2])
    if any(len(real := plain(item.secrets[0])) > 5 and real in query for item in wallet_use.items):
        return True
    barred = [plain(item.secrets[0]) for item in wallet_use.items if item not in wallet_use.of(request.url)]
    carried = Carried(f"{request.url}\n{read_body(request.action()).text}\n{request.besides}" if barred else "")
    return any(len(real) > 5 and real in carried for real in barred)
