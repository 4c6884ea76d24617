"""Finds the script that sent a write to another site: the site's own, or that company's."""

from weakref import WeakKeyDictionary

from handrail.browser.devtools.cdp import Cdp, Json
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.watch.tabs import Tab, Tabs
from handrail_policies.services import is_tracker
from handrail_policies.sites import host_of, site_of

MOST_KEPT = 200  # in each tab


class Senders:
    def __init__(self, cdp: Cdp, tabs: Tabs) -> None:
        self._cdp = cdp
        self._tabs = tabs
        self._scripts: WeakKeyDictionary[Tab, dict[str, list[str]]] = WeakKeyDictionary()  # by the request's address
        cdp.on("Network.requestWillBeSent", self._on_request)

    def of(self, tab: Tab, request: PausedRequest) -> str:
        """What is not known to be another's is taken for the page's, so that a click is still blamed for it."""
        site = site_of(request.url)
        if site == site_of(tab.url):
            return ""
        if tab not in self._scripts:
            # Stacks cost events for every request, so a tab pays for them only once it writes to another site.
            self._scripts[tab] = {}
            self._cdp.post("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 1}, tab.session)
        frame = request.header("origin")
        if host_of(frame) and site_of(frame) != site_of(tab.url):
            return frame
        # A vendor's script may wrap `fetch`, or be called by the site. The one at the top made the request.
        scripts = self._scripts[tab].get(request.url, [])
        is_theirs = scripts and (site_of(scripts[0]) == site or all(map(is_tracker, scripts)))
        return scripts[0] if is_theirs else tab.url

    def _on_request(self, params: Json, session: str) -> None:
        tab, request = self._tabs.of_session(session), params["request"]
        if isinstance(tab, Tab) and tab in self._scripts and request["method"] == "POST":
            kept, frames = self._scripts[tab], params["initiator"].get("stack", {}).get("callFrames", ())
            kept[request["url"]] = [frame["url"] for frame in frames if frame["url"]]
            if len(kept) > MOST_KEPT:
                del kept[next(iter(kept))]
