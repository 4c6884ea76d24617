"""200 held requests, each met by a random answer or fault. What counts is what the site received."""

import contextlib
import random
import signal
import tempfile
from collections import Counter

import psutil
from playwright.sync_api import Error, sync_playwright

from tests.support.served import Served, until_ended
from tests.support.site import Site
from tests.support.ways_out import WAYS_OUT, press

REQUESTS = 200
WAYS = ("form", "fetch", "XHR", "beacon", "upload", "cross-site frame", "dedicated worker", "form into a new tab")
ENDINGS = {
    "approve": 6,
    "approve twice": 3,
    "approve, and the site hangs up": 4,
    "deny": 3,
    "close the tab": 3,
    "leave the page": 3,
    "kill the renderers": 1,
    "kill the browser": 1,
    "kill the app": 1,
}
KILLS = {"kill the renderers": "--type=renderer", "kill the browser": ""}


def meet(app, page, question, ending):
    """True if the app and its browser are still there."""
    if ending.startswith("approve"):
        for _ in range(1 + ("twice" in ending)):
            app.answer(question, "approve")
    elif ending == "kill the app":
        processes = app.browser_processes()
        app.process.kill()
        until_ended(processes)
        return False
    else:
        with contextlib.suppress(Error):
            if ending == "close the tab":
                page.close()
            elif ending == "leave the page":
                page.goto("about:blank")
        for process in app.browser_processes() if ending in KILLS else ():
            with contextlib.suppress(psutil.Error):
                if KILLS[ending] in " ".join(process.cmdline()):
                    process.send_signal(signal.SIGKILL)
        app.answer(question, "deny")
    app.outcome(question)
    return ending not in KILLS


def run():
    chance, endings = random.Random(0), {}
    with tempfile.TemporaryDirectory() as home, Site() as site, sync_playwright() as playwright:
        while len(endings) < REQUESTS:
            with Served(home) as app:
                context, alive = playwright.chromium.connect_over_cdp(app.url).contexts[0], True
                while alive and len(endings) < REQUESTS:
                    [ending] = chance.choices(list(ENDINGS), ENDINGS.values())
                    endings[to := f"/orders/n{len(endings)}/pay"] = ending
                    page = app.page = context.new_page()
                    page.goto(
                        site.url + site.page(WAYS_OUT[chance.choice(WAYS)](site, to + "?hang_up" * ("hangs" in ending)))
                    )
                    press(page)
                    question, app.page = app.question(), None
                    if alive := meet(app, page, question, ending):
                        for each in context.pages:
                            each.close()
        site.catch_up()
        counts = Counter()
        for to, ending in endings.items():
            arrived, approved = len(site.received(to)), ending.startswith("approve")
            counts.update(
                {
                    "leaked": arrived and not approved,
                    "doubled": arrived > 1,
                    "approved and not sent": approved and not arrived,
                }
            )
    against = f"{REQUESTS} held, {sum(ending.startswith('approve') for ending in endings.values())} of them approved"
    return [
        {"measure": f"Requests {name}", "against": against, "ratio": int(count), "target": 0}
        for name, count in counts.items()
    ]
