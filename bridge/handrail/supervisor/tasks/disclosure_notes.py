"""What a task has read on which site, and what its agent has written. It stays in memory."""

import asyncio
import json
import re
import threading
from collections import deque
from typing import NamedTuple
from urllib.parse import unquote_plus

from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.supervisor.tasks.word_notes import WordNotes
from handrail_policies.actions import Action, Field
from handrail_policies.named_words import Named
from handrail_policies.redaction.details import (
    SHORTEST_BYTES,
    Carried,
    Detail,
    details_in,
    of_a_person,
    own_details,
    plain,
)
from handrail_policies.sites import host_of, party_of

MAX_UNSEARCHED = 200  # pages
MAX_DETAILS = 20_000
MAX_LINKS = 50_000
MAX_WRITTEN = 400
LONGEST_WRITTEN = 100_000
READ_SECONDS = 5.0

_HANDLE = re.compile(r'"objectId": "-?\d+\.\d+\.\d+"')  # the browser's own, and one in twenty passes for a card
_REACHES_OUT = re.compile(
    r"\b(?:fetch|XMLHttpRequest|sendBeacon|WebSocket|EventSource|Image|Audio|Worker|import|eval|ajax|axios|createElement"
    r"|insertAdjacentHTML|setAttribute|write)\b['\"\]]*\s*[(.]|\bnew Image\b|\burl\(|<(?:img|iframe|script|link|form)\b"
    r"|\b(?:src|srcset|href|action|location|(?:inn|out)erHTML)\s*\+?=[^=]|\b(?:window\.open|location\.\w+)\("
    r"|\.(?:search|hash|pathname|host|hostname)\s*\+?=[^=]|\]\(|\bFunction\("
)
_ALTERS = re.compile(r"\.(?:value|defaultValue|type|name)\s*=[^=]|\b(?:submit|requestSubmit|assign)\(")
_AFTER_SLASHES = re.compile(r"//\S+")
_PRINTED_ADDRESS = re.compile(r"https?://[!#-;=?-~]+(?<![.,;:)])")
_PLANTED_CHARACTERS = 60


class Read(NamedTuple):
    """When and where a task read something personal."""

    moment: int
    party: str


class _Page(NamedTuple):
    party: str
    text: str
    values: tuple[str, ...]
    written: tuple[str, ...]  # by the agent, until then
    published: str
    moment: int


class DisclosureNotes:
    def __init__(self) -> None:
        self.given: set[tuple[str, str]] = set()  # a detail's key, and who has been given it
        self.reading: set[asyncio.Task[None]] = set()
        self.awaited = asyncio.Event()  # a request waits for them, so they rest no longer
        self.placed: dict[str, tuple[Field, ...]] = {}  # by tab, the fields that got stand-ins after a take-over
        self.altered: set[str] = set()  # the tabs whose document a script of the agent's may have sent from, or changed
        self.words = WordNotes()
        self.saved: list[Detail] = []  # the person's own details
        self._lock = threading.Lock()
        self._personal: dict[Detail, Read] = {}
        self._unseen: dict[str, Read] = {}  # by site, a reading of which nothing is known
        self._fetched: dict[str, Read] = {}  # by tab
        self._links: dict[str, tuple[str, ...]] = {}  # with what the agent had written when each was first shown
        self._opened: set[str] = set()
        self._unsearched: deque[_Page] = deque(maxlen=MAX_UNSEARCHED)
        self._sources: dict[Detail, set[str]] = {}
        self._first_seen_written: set[str] = set()
        self._written: tuple[str, ...] = ()
        self._addresses: tuple[str, ...] = ()  # in each script
        self._decoded: dict[str, Carried] = {}
        self._reaching: set[str] = set()  # the tabs in whose document the agent ran a script that can send
        self._vendors: set[str] = set()
        self._visited: set[str] = set()
        self._visited_earlier: set[str] = set()

    @property
    def written(self) -> tuple[str, ...]:
        return self._written

    async def catch_up(self) -> None:
        """Wait for the pages that are being read."""
        if self.reading:
            self.awaited.set()
            await asyncio.wait(self.reading, timeout=READ_SECONDS)
        self.awaited.clear()

    def inherit(self, earlier: "DisclosureNotes") -> None:
        """What another task has read, as if it had been read before all else."""
        with earlier._lock, self._lock:
            own = {page[:3] for page in self._unsearched}
            self._unsearched += [page._replace(moment=-1) for page in earlier._unsearched if page[:3] not in own]
            self._sources = earlier._sources | self._sources
            self._first_seen_written |= earlier._first_seen_written
            self._personal |= {detail: Read(-1, read.party) for detail, read in earlier._personal.items()}
            self._unseen |= {party: Read(-1, party) for party in earlier._unseen}
            self._visited_earlier |= earlier._visited | earlier._visited_earlier

    def note_named(self, *texts: str) -> None:
        """The task's goal and the person's words. Once it has opened a page, they may be that page's."""
        if not self._visited:
            self.words.named = Named("\n".join(texts))

    def note_page(
        self, url: str, text: str, values: tuple[str, ...] = (), *, published: str = "", moment: int | None = None
    ) -> None:
        """Searching is slow, and most tasks stay on one site, so it waits until something goes to another."""
        moment = self.words.now() if moment is None else moment
        page = _Page(party_of(url), text, values, self._written, published, moment)
        if url.startswith("http") and not any(other[:3] == page[:3] for other in tuple(self._unsearched)):
            for lost in tuple(self._unsearched)[: 1 - MAX_UNSEARCHED]:
                self._unseen.setdefault(lost.party, Read(lost.moment, lost.party))
            self._unsearched.append(page)
            self._visited.add(page.party)

    def note_links(self, tab: str, links: tuple[str, ...], text: str = "") -> None:
        if tab not in self.altered and len(self._links) < MAX_LINKS:
            for link in (*links, *_PRINTED_ADDRESS.findall(text)):
                self._links.setdefault(link, self._written)

    def note_fetched(self, tab: str, url: str, page_url: str) -> None:
        """A script of the agent's may hold the site's reply, which no page shows."""
        if (party := party_of(url)) == party_of(page_url):
            self._fetched.setdefault(tab, Read(self.words.now(), party))

    def note_result(self, tab: str, url: str, result: object) -> None:
        """What a script has handed back to the agent."""
        if tab in self._fetched:
            text = _HANDLE.sub("", json.dumps(result, ensure_ascii=False)[:LONGEST_WRITTEN])
            self.note_page(url, text.replace('"', " "))

    def note_load(self, tab: str, url: str) -> None:
        self._reaching.discard(tab)
        self.altered.discard(tab)
        self.placed.pop(tab, None)
        self._fetched.pop(tab, None)
        self.words.note_load(tab)
        if url.startswith("http"):
            self._visited.add(party_of(url))
            self._opened.add(url)

    def note_written(self, text: str) -> None:
        self._written = _with(self._written, text)

    def note_script(self, tab: str, source: str, *, is_own: bool) -> None:
        """`is_own` if the agent wrote it, and not its tool."""
        self._addresses = _with(self._addresses, " ".join(_AFTER_SLASHES.findall(source)).lower())
        if is_own:
            self.note_written(source)
            if _REACHES_OUT.search(source):
                self._reaching.add(tab)
            if tab in self._reaching or _ALTERS.search(source):
                self.altered.add(tab)

    def note_request(self, url: str) -> None:
        """Whom the site itself sends to, before any script of the agent's could have."""
        if not self._reaching:
            self._vendors.add(party_of(url))

    def note_sending(self, action: Action, history: TabHistory) -> None:
        """What the agent has written for a request."""
        if history.typed:
            self.note_written(action.url)
        for field in (*action.fields, *(gesture.sets for gesture in history.gestures if gesture.sets)):
            if field.type != "hidden" and field.initial != field.value:
                self.note_written(field.value)

    def needs_a_look(self, url: str, page_url: str) -> bool:
        """Whether a picture or script may carry something of the agent's. It is quick, since every one of them asks."""
        if self.may_get_words(url, page_url) or page_url.startswith("data:"):
            return True
        address = unquote_plus(url).casefold()
        has_text = any(len(text) >= SHORTEST_BYTES and text.casefold() in address for text in self._written)
        return has_text or self.is_scripted(url)

    def may_get_words(self, *urls: str) -> bool:
        """Whether the agent has written at one of these sites, and has been at another."""
        visited = self._visited | self._visited_earlier
        parties = (self.words.party(url) for url in urls if visited)
        return any(
            self.words.said_at(party) and visited != {party} and not self.words.is_cleared(party) for party in parties
        )

    def was_shown(self, url: str) -> bool:
        """Whether a page had this very link, or the task has been there before."""
        return url in self._opened or (url in self._links and not self._spells(url, self._links[url]))

    def was_planted(self, url: str) -> bool:
        """Whether the agent wrote this address somewhere, for a page to show as a link or to redirect to."""
        return self._spells(url, self._written) and not self.was_shown(url)

    def _spells(self, url: str, written: tuple[str, ...]) -> bool:
        others = tuple(text for text in written if not text.startswith("http") or party_of(text) != party_of(url))
        key = plain(unquote_plus(url.partition("://")[2]))[:_PLANTED_CHARACTERS]
        return self.has_written(key, others) and not self.words.named.covers_address(url)

    def first_read_beyond(self, party: str, tab: str) -> Read | None:
        """The first personal detail that the task has read, of those that this site did not show it."""
        sources = self.sources(party)
        reads = [
            read for detail, read in tuple(self._personal.items()) if party not in sources.get(detail, (read.party,))
        ]
        unseen = (*tuple(self._unseen.values()), self._fetched.get(tab))
        return min((*reads, *(read for read in unseen if read and read.party != party)), default=None)

    def is_scripted(self, url: str, tab: str = "") -> bool:
        """Whether a script of the agent's names this host, or may have sent to it when the site itself never has."""
        party = party_of(url)
        reaching = tab in self._reaching if tab else bool(self._reaching)
        if reaching and (party not in self._vendors or party in self._visited):
            return True
        host = f"//{party if ':' in party else host_of(url)}"
        return any(host in addresses for addresses in self._addresses)

    def has_written(self, key: str, written: tuple[str, ...] | None = None) -> bool:
        return any(key in self._decode(text) for text in (self._written if written is None else written))

    def may_have_written_card(self) -> bool:
        return any(self._decode(text).has_long_number for text in self._written)

    def _has_unsearched(self, party: str) -> bool:
        return any(page.party != party for page in tuple(self._unsearched))

    def sources(self, party: str) -> dict[Detail, set[str]]:
        """Each detail that may be news to `party`, with the sites that showed it."""
        with self._lock:
            if self._has_unsearched(party):
                self._search()
            return dict(self._sources)

    def has_shown(self, party: str, key: str) -> bool:
        """Whether that site had it before the agent wrote it anywhere."""
        with self._lock:
            if any(key in plain(f"{page.text} {page.values}") for page in tuple(self._unsearched)):
                self._search()
            shown = any(detail.key == key and party in sites for detail, sites in self._sources.items())
            return shown and key not in self._first_seen_written

    def _search(self) -> None:
        while self._unsearched:
            page = self._unsearched.popleft()
            shown, text = details_in(page.text), plain(page.text) if self.saved else ""
            own = [each for value in page.values for each in own_details(value)]
            own += (each for each in self.saved if each.key in text)
            for detail in (*of_a_person(shown, page.published, page.party), *own):
                if len(self._personal) < MAX_DETAILS:
                    self._personal.setdefault(detail, Read(page.moment, page.party))
            for detail in (*shown, *own):
                if detail not in self._sources and len(self._sources) < MAX_DETAILS:
                    self._sources[detail] = {page.party}
                    self._first_seen_written |= {detail.key} if self.has_written(detail.key, page.written) else set()
                elif detail in self._sources and not self.has_written(detail.key, page.written):
                    # A site that shows what the agent put there has not become a further source of it.
                    self._sources[detail] = self._sources[detail] | {page.party}

    def _decode(self, text: str) -> Carried:
        if (carried := self._decoded.get(text)) is None:
            kept = self._decoded if len(self._decoded) < 2 * MAX_WRITTEN else {}
            kept[text] = carried = Carried(text)
            self._decoded = kept
        return carried


def _with(texts: tuple[str, ...], text: str) -> tuple[str, ...]:
    text = text[:LONGEST_WRITTEN]
    return texts if not text or text in texts else (*texts[1 - MAX_WRITTEN :], text)
