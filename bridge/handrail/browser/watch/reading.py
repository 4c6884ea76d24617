"""Notes the text of the pages that an agent reads, so that it is known where a personal detail came from."""

import asyncio
import contextlib
from weakref import WeakKeyDictionary

from handrail.browser.companion.link import Link
from handrail.browser.watch.tabs import Tab, Tabs
from handrail.jobs import Jobs
from handrail.protocol.link import Filled, Opened, Report
from handrail.supervisor.tasks.act import as_field
from handrail.supervisor.tasks.disclosure_notes import DisclosureNotes
from handrail_policies.redaction import FieldClass, classify_field

REST_SECONDS = 0.25  # between two readings of one tab
REST_FACTOR = 20  # times what the last one took, so that a large page keeps most of its time
LONGEST_REST_SECONDS = 2.0
TRIES = 3


class PageReader:
    def __init__(self, link: Link, tabs: Tabs, jobs: Jobs) -> None:
        self._link = link
        self._jobs = jobs
        self._again: dict[Tab, int | None] = {}  # those that are being read, and when the agent first looked since
        self._loads: dict[str, int] = {}
        self._rests: WeakKeyDictionary[Tab, tuple[int, float]] = WeakKeyDictionary()  # which document, until when
        tabs.on_change(self._on_change)

    def take(self, tab: Tab, report: Report) -> None:
        assert tab.owner is not None
        notes, event = tab.owner.task.disclosure_notes, report.event
        if isinstance(event, Filled):
            notes.note_written(event.field.value)
            notes.words.note_filled(tab.id, tab.url, event.field.value)
        elif isinstance(event, Opened):
            typed = (each for each in event.fields if each.type in ("text", "email", "tel", "textarea"))
            values = [each.value for each in typed if classify_field(as_field(each)) is FieldClass.PERSONAL]
            # One word, such as a town, stands in too many other places.
            notes.note_page(event.url, "", tuple(value for value in values if not value.isalpha()))
            self.look(tab)

    def look(self, tab: Tab) -> None:
        if tab.owner is None:
            return
        notes = tab.owner.task.disclosure_notes
        if tab not in self._again:
            self._start(tab, notes, notes.words.now())
        elif self._again[tab] is None:
            self._again[tab] = notes.words.now()

    def _start(self, tab: Tab, notes: DisclosureNotes, moment: int) -> None:
        if not tab.owner or tab.owner.is_handrail or tab.closed or not tab.url.startswith("http"):
            return
        self._again[tab] = None
        job = self._jobs.start(self._read(tab, notes, moment))
        notes.reading.add(job)
        job.add_done_callback(notes.reading.discard)

    async def _read(self, tab: Tab, notes: DisclosureNotes, moment: int) -> None:
        clock = asyncio.get_running_loop().time
        loads, until = self._rests.get(tab, (-1, 0.0))
        try:
            if loads == tab.loads:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout_at(until):
                        await notes.awaited.wait()
            self._again[tab], loads, began = None, tab.loads, clock()
            for _ in range(TRIES):  # a busy page answers late, and what is not read can be carried off
                if reading := await self._link.read(tab.id, only_text=True):
                    notes.note_page(reading.url, reading.text, published=reading.published, moment=moment)
                    notes.note_links(tab.id, reading.links, reading.text)
                    break
            rest = min(max(REST_SECONDS, REST_FACTOR * (clock() - began)), LONGEST_REST_SECONDS)
            self._rests[tab] = loads, clock() + rest
        finally:
            if (again := self._again.pop(tab)) is not None and tab.owner:
                self._start(tab, tab.owner.task.disclosure_notes, again)

    def _on_change(self, tab: Tab) -> None:
        if tab.owner and (tab.closed or self._loads.get(tab.id) != tab.loads):
            tab.owner.task.disclosure_notes.note_load(tab.id, tab.url)
        self._loads[tab.id] = tab.loads
        if tab.closed:
            del self._loads[tab.id]
