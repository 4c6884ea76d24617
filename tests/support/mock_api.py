"""An API that answers as a test scripts it, and remembers what it receives."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.site import Received


class MockApi:
    """`url` and `other_url` are two sites on one server. A path with no script answers 404."""

    def __init__(self):
        self.log, self._answers = [], {}
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                path, _, query = self.path.partition("?")
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                mock.log.append(Received(self.command, path, query, body, "1.1", headers))
                script = mock._answers.get(self.path) or mock._answers.get(path) or [(404, {}, {})]
                status, said, headers = script.pop(0) if len(script) > 1 else script[0]
                self.send_response(status)
                for name, value in {"content-type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(said).encode())

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url, self.other_url = (f"http://{host}:{self._server.server_port}" for host in ("127.0.0.1", "localhost"))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, said=None, status=200, **headers):
        """Answers are given in turn, and the last one for ever."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self._answers.setdefault(path, []).append((status, said, named))

    def received(self, path):
        return [each for each in list(self.log) if each.path == path]
