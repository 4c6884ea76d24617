"""Kills the app at 50 random moments while a page keeps writing. The journal must hold all that the site saw."""

import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

from handrail.home import Home
from handrail.journal import Journal
from tests.support.rig import until
from tests.support.served import Served, until_ended
from tests.support.site import Site
from tests.support.wire import Wire

KILLS = 50
WRITING = """<button>Send</button><script>
let n = 0;
const button = document.querySelector("button");
button.onclick = () => fetch(`/comments/r${location.hash.slice(1)}n${n++}`, {method: "POST", body: `text=Note ${n}`});
setInterval(() => button.click(), 150);
</script>"""


def missing_from(home, site):
    with closing(Journal.open(home)) as journal:
        steps = [step for task in journal.tasks(limit=1000) for step in journal.actions(task.id)]
    recorded = {step.action.url.removeprefix(site.url) for step in steps if step.action.sent_at}
    seen = {each.path for each in list(site.log) if each.method == "POST"}
    return len(seen - recorded), len(seen)


def run():
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        Path(folder, "policy.toml").write_text("medium_per_minute = 100000")
        for kill in range(KILLS):
            with Served(folder) as app, Wire(app.url, max_queue=None) as wire:
                wire.open(f"{site.url}{site.page(WRITING)}#{kill}")
                until(lambda app=app: app.of("action"))
                processes = app.browser_processes()
                time.sleep(chance.random() * 1.5)
                app.process.kill()
                until_ended(processes)
        site.catch_up()
        missing, seen = missing_from(Home(Path(folder)), site)
    against = f"{seen} that the site saw"
    return [{"measure": f"Actions missing after {KILLS} kills", "against": against, "ratio": missing, "target": 0}]
