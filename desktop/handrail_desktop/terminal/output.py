"""Writes lines on a thread of its own, so that a reader who has stopped reading holds up no request."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable
from typing import TextIO

MAX_UNREAD = 100_000  # lines
LAST_SECONDS = 5.0


class Output:
    def __init__(self, stream: TextIO, lost: Callable[[], object]) -> None:
        """`lost` is called, on any thread, when the reader has gone or is too far behind."""
        self._stream = stream
        self._lost = lost
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def say(self, line: str) -> None:
        if self._lines.qsize() < MAX_UNREAD:
            self._lines.put(line)
        else:
            self._lost()

    def close(self) -> None:
        self._lines.put(None)
        self._writer.join(LAST_SECONDS)

    def _write(self) -> None:
        """To the descriptor itself: a thread that waits inside the stream would keep Python from exiting cleanly."""
        try:
            while (line := self._lines.get()) is not None:
                data = f"{line}{os.linesep}".encode(self._stream.encoding, "backslashreplace")
                while data:
                    data = data[os.write(self._stream.fileno(), data) :]
        except OSError:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._lost()
