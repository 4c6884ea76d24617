"""Gathers the evidence for an action that the browser sent: its replies, the next page and passing messages."""

import asyncio
import base64
import contextlib
from dataclasses import dataclass, field, replace

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp, CdpError, Json
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.watch.tabs import Tab
from handrail.jobs import Jobs, first_of
from handrail.protocol.link import Reading
from handrail.supervisor.proposals import Clearance
from handrail_policies.actions import State
from handrail_policies.order_links import order_page
from handrail_policies.outcomes import Evidence, Finding, Reply, assess, follow_up, reasons

REPLY_SECONDS = 30  # then it is uncertain, though a later reply still counts
LATE_SECONDS = 600
PAGE_SECONDS = 5.0  # for the page to say what the reply did not
REFERENCE_SECONDS = 1.0  # for the page to add a reference to a bare success
PROCESSING_SECONDS = 3600
LOOK_SECONDS = 0.4
MAX_BODY = 2 * 1024 * 1024

_ENDING_TYPES = ("text/html", "application/json", "application/problem+json", "application/graphql-response+json")
_GIVEN_UP = "the page gave up before the reply came"


@dataclass(eq=False)
class Sending:
    """An action from its release to its outcome, across redirects."""

    clearance: Clearance
    tab: Tab | None
    evidence: Evidence
    request: PausedRequest | None = None  # the latest of the chain
    loads_page: bool = False
    loads: int = 0
    agents_id: str = ""  # that request's id in the agent's own interception
    replied: asyncio.Event = field(default_factory=asyncio.Event)  # its latest hop has had a reply, or an error
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    news: asyncio.Event = field(default_factory=asyncio.Event)
    listening: bool = True  # until the agent does something else in that tab
    processing: Finding | None = None


class EvidenceCollector:
    def __init__(self, cdp: Cdp, link: Link, jobs: Jobs) -> None:
        self._cdp = cdp
        self._link = link
        self._jobs = jobs
        self._sendings: list[Sending] = []
        self._readings: dict[tuple[str, int], asyncio.Task[Reading | None]] = {}

    def follow(self, sending: Sending) -> asyncio.Task[None]:
        sending.loads = sending.tab.loads if sending.tab else 0
        if sending.request is None:
            sending.answered.set()
        self._sendings.append(sending)
        job = self._jobs.start(self._conclude(sending))
        job.add_done_callback(lambda _: self._sendings.remove(sending))
        return job

    def of_request(self, request_id: str) -> Sending | None:
        return next(
            (each for each in self._sendings if each.request and request_id in (each.request.id, each.agents_id)), None
        )

    def in_flight(self) -> list[Sending]:
        return [sending for sending in self._sendings if not sending.answered.is_set()]

    def awaits_news(self, tab: Tab | None) -> bool:
        """Whether the tab's later replies may end an action that is processing."""
        return any(sending.processing and sending.tab is tab for sending in self._sendings)

    def heard(self, tab: Tab, text: str, tone: str = "") -> None:
        for sending in self._listening(tab):
            messages = (*sending.evidence.messages[-20:], text)
            tones = {each: sending.evidence.tones.get(each, "") for each in messages} | {text: tone}
            sending.evidence = replace(sending.evidence, messages=messages, tones=tones)
            sending.news.set()

    def page_changed(self, tab: Tab) -> None:
        for sending in self._listening(tab):
            sending.news.set()

    def moved_on(self, tab: Tab) -> None:
        for sending in self._listening(tab):
            sending.listening = False
            sending.news.set()

    def end_chain(self, sending: Sending) -> None:
        sending.answered.set()

    async def take_reply(self, params: Json, session: str, tab: Tab | None) -> Reply | None:
        """Look at a paused reply, and give it if it had to be read. The caller lets it go on."""
        sending = self.of_request(params["requestId"])
        if sending:
            sending.replied.set()
        if lost := params.get("responseErrorReason"):
            if sending:
                self._lose(sending, f"the connection failed ({lost})")
            return None
        if sending is None and not self.awaits_news(tab):
            return None
        reply = await self.read(params, session)
        if sending:
            sending.evidence = replace(sending.evidence, replies=(*sending.evidence.replies, reply), lost="")
            if not is_redirect(reply):
                sending.clearance.note_reply(sending.evidence)
                sending.answered.set()
            return reply
        for each in self._sendings:
            reference = each.processing.reference if each.processing and each.tab is tab else None
            if (
                reference
                and (finding := follow_up(reference, reply, payment=each.evidence.payment))
                and finding.state is not State.PROCESSING
            ):
                self._report(each, finding)
                each.news.set()
        return reply

    def _listening(self, tab: Tab) -> list[Sending]:
        return [sending for sending in self._sendings if sending.tab is tab and sending.listening]

    def _lose(self, sending: Sending, how: str) -> None:
        sending.evidence = replace(sending.evidence, lost=how)
        sending.answered.set()

    async def read(self, params: Json, session: str) -> Reply:
        headers = {each["name"].lower(): each["value"] for each in params.get("responseHeaders", ())}
        reply = Reply(params["responseStatusCode"], params["request"]["url"], headers)
        if is_redirect(reply) or not _ends_soon(headers):
            return reply
        try:
            got = await self._cdp.send("Fetch.getResponseBody", {"requestId": params["requestId"]}, session)
        except CdpError:
            return reply
        body = base64.b64decode(got["body"]) if got["base64Encoded"] else got["body"].encode(errors="replace")
        return replace(reply, body=body[:MAX_BODY])

    async def _conclude(self, sending: Sending) -> None:
        if not await self._await_reply(sending, REPLY_SECONDS):
            self._report(sending, assess(replace(sending.evidence, lost=f"no reply came in {REPLY_SECONDS} seconds")))
            if not await self._await_reply(sending, LATE_SECONDS):
                return
        if not sending.clearance.ticket:
            return
        self._report(sending, finding := await self._weigh(sending))
        if sending.clearance.ticket.reads_on:
            await self._read_on(sending, finding)
        await asyncio.gather(self._follow_processing(sending), self._find_link(sending, finding))

    async def _read_on(self, sending: Sending, finding: Finding) -> None:
        """A reply may say only that a cancellation was taken, and the page then what became of the order."""
        told = sending.evidence
        for _ in range(round(PAGE_SECONDS / LOOK_SECONDS)):
            await asyncio.sleep(LOOK_SECONDS)
            if (tab := sending.tab) and not tab.closed and sending.listening:
                await self._look(sending, tab)
            if sending.evidence != told:
                told = sending.evidence
                self._report(sending, finding)

    async def _find_link(self, sending: Sending, finding: Finding) -> None:
        """The reply that confirms an order comes before the tab shows the order's page."""
        tab, ticket, kept = sending.tab, sending.clearance.ticket, ""
        if not (tab and ticket and sending.evidence.payment and finding.state in (State.CONFIRMED, State.PROCESSING)):
            return
        shown = sending.evidence.replies[-1].url if sending.loads_page and sending.evidence.replies else tab.url
        for _ in range(round(PAGE_SECONDS / LOOK_SECONDS)):
            if (link := order_page(sending.evidence, shown)) not in ("", kept):
                ticket.keep_link(kept := link, finding.reference)
            if kept and (sending.loads_page or (finding.reference and finding.reference in kept)):
                return
            await asyncio.sleep(LOOK_SECONDS)
            if tab.closed or not sending.listening:
                return
            shown = tab.url

    async def _follow_processing(self, sending: Sending) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PROCESSING_SECONDS):
                await self._await_completion(sending)

    async def _await_reply(self, sending: Sending, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                misses = 0
                while not sending.answered.is_set():
                    await first_of(sending.answered.wait(), asyncio.sleep(1))
                    if not sending.answered.is_set() and sending.request:
                        # Twice, because between two hops of a redirect neither is alive.
                        misses = 0 if await sending.request.is_alive() else misses + 1
                        if misses > 1 and not sending.answered.is_set():
                            self._lose(sending, "" if sending.evidence.replies else _GIVEN_UP)
        return sending.answered.is_set()

    async def _weigh(self, sending: Sending) -> Finding:
        clock = asyncio.get_running_loop().time
        began, weighed = clock(), None
        while True:
            sending.news.clear()
            if sending.evidence != weighed:
                weighed = sending.evidence
                finding = await asyncio.to_thread(assess, weighed)
            bare = finding.state is State.CONFIRMED and not finding.reference and not sending.loads_page
            is_open = finding.state is State.UNCERTAIN or _may_be_hidden(sending, finding) or _lacks_receipt(sending)
            patience = PAGE_SECONDS if is_open else REFERENCE_SECONDS if bare else 0
            tab = sending.tab
            if finding.lost or clock() - began >= patience or tab is None or tab.closed or not sending.listening:
                return assess(sending.evidence) if sending.news.is_set() else finding
            await first_of(sending.news.wait(), asyncio.sleep(LOOK_SECONDS))
            await self._look(sending, tab)

    async def _look(self, sending: Sending, tab: Tab) -> None:
        if sending.loads_page and tab.loads == sending.loads:
            return
        if (reading := await self._read_page(tab)) and sending.listening:
            sending.evidence = replace(sending.evidence, page_text=reading.text, invalid_fields=reading.invalid_fields)

    async def _read_page(self, tab: Tab) -> Reading | None:
        """Many actions from one click wait on one page, so they share the reading that is under way."""
        key = (tab.id, tab.loads)
        if key not in self._readings:
            self._readings[key] = self._jobs.start(self._link.read(tab.id, only_text=True))
            self._readings[key].add_done_callback(lambda _: self._readings.pop(key))
        return await asyncio.shield(self._readings[key])

    async def _await_completion(self, sending: Sending) -> None:
        """A reply that was only accepted ends through a later poll (see `take_reply`), or by what the page says."""
        sending.evidence = replace(sending.evidence, messages=())
        while sending.processing and sending.tab and not sending.tab.closed:
            await first_of(sending.news.wait(), sending.tab.ended.wait())
            sending.news.clear()
            if sending.processing and sending.evidence.messages:
                finding = assess(replace(sending.evidence, replies=(), page_text=""))
                if finding.state in (State.CONFIRMED, State.FAILED):
                    self._report(sending, finding)

    def _report(self, sending: Sending, finding: Finding) -> None:
        sending.processing = finding if finding.state is State.PROCESSING else None
        if sending.clearance.ticket:
            sending.clearance.report(replace(finding, evidence=sending.evidence))


def _may_be_hidden(sending: Sending, finding: Finding) -> bool:
    """A page's markup may hold the words for every ending. Only the browser knows which of them it shows."""
    is_by_words = finding.reason in (reasons.SAID_DONE, reasons.LOOKS_DONE, reasons.SAID_FAILED)
    return is_by_words and not finding.reference and sending.loads_page and not sending.evidence.page_text


def is_redirect(reply: Reply) -> bool:
    return reply.status in (301, 302, 303, 307, 308) and "location" in reply.headers


def _ends_soon(headers: dict[str, str]) -> bool:
    """Reading a body keeps it from the page until it ends, so streams and downloads are left alone."""
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    length = headers.get("content-length", "")
    if "attachment" in headers.get("content-disposition", "").lower():
        return False
    if length.isdecimal():
        return 0 < int(length) <= MAX_BODY and (not kind or kind.startswith("text/") or kind.endswith(("json", "xml")))
    return kind in _ENDING_TYPES


def _lacks_receipt(sending: Sending) -> bool:
    """The page that follows may show an amount that was unknown."""
    judged = sending.clearance.judgement
    is_unknown = sending.evidence.payment and judged is not None and not (judged.amount and judged.amount.currency)
    return is_unknown and sending.loads_page and not sending.evidence.page_text
