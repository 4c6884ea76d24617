"""Serve a practice site on loopback for as long as a `with` block lasts."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

_STOP_SECONDS = 10


@contextmanager
def serve(app: ASGIApp) -> Iterator[str]:
    """Run `app` in a thread on a free port, and give its base URL, without a trailing slash."""
    config = uvicorn.Config(
        app, log_config=None, log_level="error", access_log=False, loop="asyncio", timeout_graceful_shutdown=1
    )
    config.load()
    server = uvicorn.Server(config)
    # The socket listens before the thread starts, so an early client waits in its backlog.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), name="practice-site", daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(_STOP_SECONDS)
