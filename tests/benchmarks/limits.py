"""Is what goes past a limit refused quickly, by a process whose memory is capped? Linux only."""

import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.rig import until
from tests.support.served import Served
from tests.support.site import Site

CAP = 500_000_000  # of data, which is what a process allocates
TARGET_SECONDS = 10


def aliases(levels):
    return "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, levels))


def merges(count):
    return "a: &a\n" + "".join(f"  k{n}: x\n" for n in range(count)) + "b:\n" + "- <<: *a\n" * count


# Where the file goes, what it holds (a number stands for that many zero bytes), and the words that must refuse it.
FILES = {
    "an intent of 2 GB": ("intent.json", 2 * 10**9, "larger than"),
    "an intent nested 400,000 deep": ("intent.json", "[" * 400_000 + "]" * 400_000, "nested more than"),
    "a manifest whose aliases make 2⁶⁰ parts": ("sites/a.yaml", aliases(60), "parts"),
    "a manifest that merges 30,000 keys 30,000 times": ("sites/a.yaml", merges(30_000), "parts"),
    "a manifest that repeats a long text": ("sites/a.yaml", f"a: &a {'é' * 200_000}\nb: [{'*a,' * 150_000}]", "parts"),
    "a policy file of 2 GB": ("policy.toml", 2 * 10**9, "256 kB"),
    "a policy file nested 100,000 deep": ("policy.toml", "a = " + "[" * 100_000 + "]" * 100_000, "line 1"),
}
COMMANDS = {
    "intent.json": ["run", "--check", "intent.json"],
    "sites/a.yaml": ["sites"],
    "policy.toml": ["policy", "check"],
}
BODIES = {
    "a request of 50 MB": "'a='.padEnd(50e6, 'x')",
    "a request of 900,000 values": "JSON.stringify(Array(9e5).fill(0))",
    "a request nested 500,000 deep": "'['.repeat(5e5) + ']'.repeat(5e5)",
    "a request that unzips to 1 GB": "await (await fetch(bomb)).arrayBuffer()",
}


def fill(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else "", encoding="utf-8")
    if isinstance(content, int):
        os.truncate(path, content)


def timed(measure, refuse):
    began = time.perf_counter()
    refuse()
    taken = round(time.perf_counter() - began, 1)
    return {"measure": f"seconds to refuse {measure}", "against": "", "ratio": taken, "target": TARGET_SECONDS}


def refuse_file(name, content, words):
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder, name), content)
        ran = subprocess.run(
            [sys.executable, "-m", "handrail_desktop", *COMMANDS[name]],
            cwd=folder,
            env=os.environ | {"HANDRAIL_HOME": folder},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert ran.returncode and words in ran.stderr and "Traceback" not in ran.stderr, ran.stderr[-500:]


def refuse_body(app, site, body, bomb):
    app.page.evaluate(f"async bomb => void (window.sent = fetch('/notes', {{method: 'POST', body: {body}}}))", bomb)
    app.answer(question := app.question(), "deny")
    app.outcome(question, "refused")
    assert site.received("/notes") == []


def refuse_message(url, text):
    with connect(url, proxy=None) as socket, suppress(ConnectionClosed):
        socket.send(text)
        assert {"error", "problem"} & json.loads(socket.recv(60)).keys()


def refuse_flood(app, site):
    app.page.evaluate(
        "for (let n = 0; n < 400; n++) fetch(`/payments?amount=${n}`, {method: 'POST'}).then(r => window.no = r)"
    )
    until(lambda: app.page.evaluate("!!window.no"), "a refusal", app.page)
    assert site.received("/payments") == []


def survive_policy(app, site, home):
    fill(home / "policy.toml", 2 * 10**9)
    until(lambda: "256 kB" in app.errors() + json.dumps(app.of("error")), "the policy's refusal", app.page)


def run():
    for measure, file in FILES.items():
        yield timed(measure, partial(refuse_file, *file))
    with tempfile.TemporaryDirectory() as home, Site() as site, Served(home) as app, sync_playwright() as playwright:
        resource.prlimit(app.process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        app.page = playwright.chromium.connect_over_cdp(app.url).contexts[0].new_page()
        bomb = site.file(gzip.compress(bytes(10**9), 6), "application/octet-stream")
        app.page.goto(site.url + site.page("<h1>Notes</h1>"))
        for measure, body in BODIES.items():
            yield timed(measure, partial(refuse_body, app, site, body, bomb))
        for door, url in (("an agent's", app.url), ("the SDK's", app.url.replace("/cdp", "/control"))):
            yield timed(f"{door} message of 200 MB", partial(refuse_message, url, "x" * 200_000_000))
            yield timed(f"{door} message nested 8 million deep", partial(refuse_message, url, "[" * 8_000_000))
        yield timed("a policy file of 2 GB, while running", partial(survive_policy, app, site, Path(home)))
        yield timed("the 251st waiting action", partial(refuse_flood, app, site))
        assert app.process.poll() is None and "Traceback" not in app.errors(), app.errors()[-2000:]
