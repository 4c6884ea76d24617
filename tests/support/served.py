"""`handrail serve --json` in a process of its own, which a test can kill or freeze."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading

import psutil

from tests.support.rig import PATIENCE, until


class Served:
    """`with Served(home) as app`. `events` holds what it has written, and `url` is its agent's."""

    def __init__(self, home, *, env=None, arguments=("--headless",)):
        self._command = [sys.executable, "-m", "handrail_desktop", "serve", "--json", *arguments]
        self.environment = os.environ | {"HANDRAIL_HOME": str(home)} | (env or {})
        self._taken = set()
        self.events = []
        self.page = None  # the agent's page, if the test's own thread drives one

    def __enter__(self):
        self._errors = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            self._command,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        until(lambda: self.of("ready") or self.process.poll() is not None, "Handrail to start")
        assert self.of("ready"), self.errors()
        self.url = self.of("ready")[0]["cdp_url"]
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join()
            self._errors.close()

    def errors(self):
        self._errors.seek(0)
        return self._errors.read()

    def browser_processes(self):
        """The browser first, then its children."""
        return psutil.Process(self.process.pid).children(recursive=True)

    def of(self, kind):
        return [event for event in list(self.events) if event["event"] == kind]

    def question(self):
        """The next question that the test has not seen yet."""
        found = until(lambda: [e for e in self.of("question") if e["id"] not in self._taken], "a question", self.page)
        self._taken.add(found[0]["id"])
        return found[0]

    def answer(self, subject, answer):
        self.say(id=subject["id"], answer=answer)

    def say(self, **said):
        self.process.stdin.write(json.dumps(said) + "\n")
        self.process.stdin.flush()

    def outcome(self, subject, state=None):
        def found():
            return [e for e in self.of("outcome") if e["id"] == subject["id"] and state in (None, e["state"])]

        return until(found, f"the outcome {state or ''}", self.page)[-1]

    def _read(self):
        with self.process.stdout:
            for line in self.process.stdout:
                self.events.append(json.loads(line))


def until_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(ended, processes)), "the browser to end")
