"""A real Chromium with the extension and its link, and nothing else of Handrail."""

import asyncio
import contextlib
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from handrail.browser.companion.link import ORIGIN, Link
from handrail.browser.companion.loading import Companion
from handrail.browser.devtools.launcher import launch
from handrail.browser.watch.pictures import take_picture
from handrail.protocol.link import TabState

PATIENCE = 30


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


class Pages(ThreadingHTTPServer):
    """Serves the markup that tests give it. `/status/N` answers with that status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.markup = {}
        self._numbers = itertools.count()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def add(self, markup, host="127.0.0.1"):
        path = f"/page/{next(self._numbers)}"
        self.markup[path] = "<!doctype html><meta charset=utf-8>" + markup
        return f"http://{host}:{self.server_port}{path}"

    def handle_error(self, request, client_address):
        """Tabs close in the middle of requests."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = self.server.markup.get(self.path.partition("?")[0], "Done").encode()
        self.send_response(int(self.path[8:]) if self.path.startswith("/status/") else 200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class WatchedBrowser:
    """Its event loop runs in a thread, so that tests read straight down."""

    def __init__(self, profile):
        self.profile = profile
        self.reports, self.presses, self.changes, self.held = [], [], [], []
        self.states, self.tabs = {}, []
        self.pages = Pages()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.run(self._start())

    async def _start(self):
        self.link = Link(self.reports.append, self.presses.append, lambda: self.changes.append(self.link.connected))
        await self.link.start()
        self.browser = await launch(self.profile, headless=True, prepare=lambda _: None)
        self.cdp = self.browser.cdp
        self.cdp.on("Fetch.requestPaused", lambda params, _: self.held.append(params))
        await self.cdp.send("Fetch.enable", {"patterns": [{"urlPattern": "*/held*"}]})
        self.companion = Companion(self.cdp, self.link, self.browser.extension)
        await self.companion.install()

    def close(self):
        self.run(self.browser.kill())
        self.run(self.link.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.pages.shutdown()
        self.pages.server_close()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(3 * PATIENCE)

    def call(self, function, *arguments):
        async def called():
            result = function(*arguments)
            return await result if asyncio.isfuture(result) else result

        return self.run(called())

    def send(self, method, session="", **params):
        return self.call(self.cdp.send, method, params, session)

    def attach(self, target):
        return self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]

    def evaluate(self, session, expression, **more):
        reply = self.send(
            "Runtime.evaluate", session, expression=expression, awaitPromise=True, returnByValue=True, **more
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def target(self, suffix):
        targets = self.send("Target.getTargets")["targetInfos"]
        return next((target["targetId"] for target in targets if target["url"] == ORIGIN + suffix), None)

    @contextlib.contextmanager
    def worker(self):
        session = self.attach(until(lambda: self.target("/worker/main.js")))
        yield lambda expression: self.evaluate(session, expression)
        self.call(self.cdp.post, "Target.detachFromTarget", {"sessionId": session})

    def blank_tab(self, supervised=True, **where):
        tab = Tab(self, self.send("Target.createTarget", url="about:blank", **where)["targetId"])
        self.tabs.append(tab)
        if supervised:
            tab.watch()
        return tab

    def open(self, markup, supervised=True, **where):
        """Shows `markup` in the one tab that tests share, or in a new one if it must be special."""
        is_shared = supervised and not where
        if is_shared and not self.tabs:
            self.blank_tab()
        tab = self.tabs[0] if is_shared else self.blank_tab(supervised, **where)
        tab.go(self.pages.add(markup))
        if supervised:
            until(lambda: tab.events("opened") or tab.state.mode == "paused")
        return tab

    def tidy(self):
        """Leaves only the shared tab, as good as new."""
        for tab in list(self.tabs):
            if tab is not self.tabs[0] or tab.is_altered or self.held:
                self.tabs.remove(tab)
                self.send("Target.closeTarget", targetId=tab.id)
                tab.unwatch()
        self.held.clear()
        self.presses.clear()


class Tab:
    def __init__(self, browser, target):
        self.browser, self.id = browser, target
        self.session = browser.attach(target)
        self.state = None
        self.is_altered = True
        self._since = 0

    def watch(self, **state):
        self.is_altered = bool(state) or self.state is not None
        self.state = self.browser.states[self.id] = TabState(**state)
        self.browser.call(self.browser.link.watch, self.browser.states)
        self.settle()

    def unwatch(self):
        self.is_altered = True
        self.browser.states.pop(self.id, None)
        self.browser.call(self.browser.link.watch, self.browser.states)

    def send(self, method, **params):
        self.is_altered |= method.startswith("Emulation")
        return self.browser.send(method, self.session, **params)

    def js(self, expression, **more):
        return self.browser.evaluate(self.session, expression, **more)

    def go(self, url):
        self.settle()
        self._since = len(self.browser.reports)
        self.url = url
        self.send("Page.navigate", url=url)
        until(lambda: self.js("document.readyState") == "complete")

    def click(self, selector):
        self.click_at(
            *self.js(f"""(element => {{
                element.scrollIntoViewIfNeeded(); const box = element.getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})(document.querySelector({json.dumps(selector)}))""")
        )

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def fill(self, selector, text):
        self.js(f"document.querySelector({json.dumps(selector)}).focus(); document.execCommand('selectAll')")
        self.send("Input.insertText", text=text)

    def type(self, text):
        for char in text:
            key = {"key": "Enter", "windowsVirtualKeyCode": 13} if char == "\r" else {"key": char}
            self.send("Input.dispatchKeyEvent", type="keyDown", text=char, **key)
            self.send("Input.dispatchKeyEvent", type="keyUp", **key)

    def settle(self):
        """Asked again if a busy machine made it time out."""
        until(lambda: self.browser.run(self.browser.link.settle(self.id)))

    def read(self):
        return until(lambda: self.browser.run(self.browser.link.read(self.id)))

    def picture(self, redactor):
        browser = self.browser
        return browser.run(take_picture(browser.cdp, self.session, browser.link, self.id, redactor))

    def events(self, *kinds):
        """What has been reported since the page was opened."""
        reports = self.browser.reports[self._since :]
        return [report.event for report in reports if report.tab == self.id and report.event.kind in kinds]

    def steps(self, *kinds):
        self.settle()
        return self.events(*(kinds or ("clicked", "filled", "chosen", "submitted")))
