"""The real Playwright MCP behind a tap that keeps every byte which Handrail sends it, and a search of those bytes."""

import base64
import contextlib
import html
import re
import sys
import threading
from urllib.parse import unquote_plus

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve

from tests.support import assistants
from tests.support.ocr import text_in

_BASE64 = re.compile(r"[A-Za-z0-9+/]{20,}")
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff")


@contextlib.contextmanager
def tap(url):
    """Gives another address for `url`, and the list of the messages that have come from there."""
    heard = []

    def carry(source, sink, kept):
        with contextlib.suppress(ConnectionClosed), sink:
            for message in source:
                kept.append(message)
                sink.send(message)

    def relay(agent):
        with connect(url, max_size=None, proxy=None) as handrail:
            threading.Thread(target=carry, args=(agent, handrail, []), daemon=True).start()
            carry(handrail, agent, heard)

    with serve(relay, "127.0.0.1", 0, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/", heard


class PlaywrightMcp:
    """It finds each control in a snapshot, as a model would."""

    def __init__(self, call, heard):
        self.call, self.heard = call, heard

    def open(self, url):
        return self.call("browser_navigate", url=url)

    def find(self, line):
        snapshot = self.call("browser_snapshot")
        found = re.search(rf"{line}.*?ref=(\w+)", snapshot)
        assert found, snapshot
        return found[1]

    def type(self, label, text):
        return self.call("browser_type", target=self.find(f'textbox "{label}'), text=text)

    def click(self, name, role="button"):
        return self.call("browser_click", target=self.find(f'{role} "{name}'))

    def look_everywhere(self):
        """At the page, its picture, its console, and the bodies of its requests and replies."""
        self.call("browser_snapshot")
        self.call("browser_take_screenshot", type="png", fullPage=True)
        self.call("browser_console_messages")
        self.call("browser_evaluate", function="() => document.documentElement.outerHTML")
        for number in re.findall(r"^(\d+)\. \[POST", self.call("browser_network_requests", static=True), re.MULTILINE):
            for part in ("request-body", "response-body"):
                self.call("browser_network_request", index=int(number), part=part)


@contextlib.contextmanager
def playwright_mcp(url, folder):
    with tap(url) as (address, heard):
        arguments = ["-m", "playwright", "mcp", f"--cdp-endpoint={address}", f"--output-dir={folder}"]
        with assistants.started({"command": sys.executable, "args": arguments, "env": {}}) as call:
            yield PlaywrightMcp(call, heard)


def found_in(texts, values):
    """Those of the values that stand in any text: plain, escaped, in groups, in base64, or legible in a picture."""
    whole = "\n".join(texts)
    words = {word for word in _BASE64.findall(whole) if len(word) % 4 != 1}
    decoded = [base64.b64decode(word + "==") for word in words]
    inner = [text_in(each) if each.startswith(_PICTURES) else each.decode(errors="ignore") for each in decoded]
    searched = re.sub(r"[ .-]", "", html.unescape(unquote_plus("\n".join([whole, *inner]))))
    return [value for value in values if re.sub(r"[ .-]", "", value) in searched]
