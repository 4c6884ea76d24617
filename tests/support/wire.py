"""An agent that speaks the DevTools protocol itself."""

import itertools
import json

from websockets.sync.client import connect

from tests.support.rig import PATIENCE


class Wire:
    def __init__(self, url, **options):
        self._url, self._options = url, options
        self._ids = itertools.count(1)
        self._replies = {}
        self.heard = []

    def __enter__(self):
        self._connecting = connect(self._url, max_size=None, proxy=None, **self._options)
        self.socket = self._connecting.__enter__()
        return self

    def __exit__(self, *error):
        self._connecting.__exit__(*error)

    def post(self, method, session=None, **params):
        message = {"id": next(self._ids), "method": method, "params": params}
        self.socket.send(json.dumps(message | ({"sessionId": session} if session else {})))
        return message["id"]

    def hear(self):
        message = json.loads(self.socket.recv(PATIENCE))
        self.heard.append(message)
        self._replies[message.get("id")] = message
        return message

    def reply(self, number):
        while number not in self._replies:
            self.hear()
        return self._replies[number]

    def forget(self):
        self.heard.clear()
        self._replies.clear()

    def event(self, method):
        while not (found := [message for message in self.heard if message.get("method") == method]):
            self.hear()
        return found[0]["params"]

    def send(self, method, session=None, **params):
        reply = self.reply(self.post(method, session, **params))
        assert "error" not in reply, reply
        return reply["result"]

    def error(self, method, session=None, **params):
        return self.reply(self.post(method, session, **params))["error"]["message"]

    def open(self, url):
        """A new tab's session, once the page has loaded."""
        target = self.send("Target.createTarget", url="about:blank")
        session = self.send("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Network"):
            self.send(f"{domain}.enable", session)
        self.send("Page.navigate", session, url=url)
        loaded = "new Promise(done => document.readyState === 'complete' ? done() : onload = done)"
        self.send("Runtime.evaluate", session, expression=loaded, awaitPromise=True)
        return session

    def click(self, session, x=20, y=20):
        """Returns the ids of its commands."""
        return [
            self.post("Input.dispatchMouseEvent", session, type=kind, x=x, y=y, button="left", clickCount=1)
            for kind in ("mousePressed", "mouseReleased")
        ]
