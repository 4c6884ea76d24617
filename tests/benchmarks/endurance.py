"""Five agents at once for 20 minutes, one of them on a page that floods events and requests, with the window open."""

import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtWidgets import QApplication

from tests.benchmarks.kills import missing_from
from tests.support import windows
from tests.support.rig import Rig
from tests.support.site import Site
from tests.support.wire import Wire

MINUTES = float(os.environ.get("HANDRAIL_ENDURANCE_MINUTES", "20"))
AGENTS = 5
SENDING = (
    "<button style='position:fixed;inset:0' onclick=\"fetch(to, {method: 'POST', body: `text=${to}`})\">Send</button>"
)
FLOOD = """<a role=button id=more>More</a><p role=status id=news></p><script>
setInterval(() => { more.click(); news.textContent = Math.random(); fetch("/favicon.ico?" + Math.random()) }, 20);
</script>"""


def work(rig, site, number, stop):
    """How many messages it asked the page to send."""
    grant = rig.call(lambda: rig.service.grants.give(f"Agent {number}", sites=["127.0.0.1"]))
    with Wire(rig.service.cdp_url(grant)) as wire:
        if number == 0:
            wire.open(site.url + site.page(FLOOD))
        session, sent = wire.open(site.url + site.page(SENDING)), 0
        while not stop.wait(1):
            wire.send("Runtime.evaluate", session, expression=f"to = '/comments/a{number}n{sent}'")
            assert all("result" in wire.reply(command) for command in wire.click(session, 200, 200))
            sent += 1
            wire.forget()
        time.sleep(3)
    return sent


def run():
    _app, stop, stalls = (
        QApplication.instance() or QApplication(["handrail", "-platform", "offscreen"]),
        threading.Event(),
        [],
    )
    with tempfile.TemporaryDirectory() as folder, Site() as site, ThreadPoolExecutor(AGENTS) as pool:
        with Rig(Path(folder), policy="medium_per_minute = 1000") as rig, windows.opened_window(rig):
            agents = [pool.submit(work, rig, site, number, stop) for number in range(AGENTS)]
            deadline = time.monotonic() + MINUTES * 60
            while (began := time.monotonic()) < deadline or stop.set() or not all(agent.done() for agent in agents):
                windows.settle()
                rig.events.clear()
                stalls.append(time.monotonic() - began)
                time.sleep(0.02)
            asked, steps = (
                sum(agent.result() for agent in agents),
                sum(sum(rig.journal.count_steps(task.id)) for task in rig.journal.tasks()),
            )
        missing, seen = missing_from(rig.home, site)
    during = f"{asked} by {AGENTS} agents in {MINUTES:g} min, among {steps:,} steps"
    return [
        {"measure": "Actions that did not reach the site", "against": during, "ratio": asked - seen, "target": 0},
        {
            "measure": "Actions missing from the journal",
            "against": f"{seen} that the site saw",
            "ratio": missing,
            "target": 0,
        },
        {
            "measure": "The window's longest stall, in seconds",
            "against": "the same run",
            "ratio": round(max(stalls), 2),
            "target": 1,
        },
    ]
