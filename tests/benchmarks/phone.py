"""How soon a question stands on a phone's open page."""

import statistics
import tempfile

from playwright.sync_api import sync_playwright

from tests.benchmarks.timing import row
from tests.support import phones
from tests.support.served import Served
from tests.support.site import Site
from tests.support.ways_out import button

ROUNDS = 30
ALLOWED_SECONDS = 0.5
QUESTION_SECONDS = 300  # the default policy's
DRAWN = """() => {
  window.drawn = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector(".approval")) return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(Date.now()));
  }).observe(document.body, { subtree: true, childList: true }));
}"""


def run():
    since_asked, since_click = [], []
    with (
        tempfile.TemporaryDirectory() as home,
        Site() as site,
        Served(home, arguments=["--headless", "--phone", "127.0.0.1:0"]) as app,
        sync_playwright() as playwright,
    ):
        handset = phones.pair_with_served(app, phones.handset(phones.launch(playwright)))
        page = app.page = playwright.chromium.connect_over_cdp(app.url).contexts[0].new_page()
        for n in range(ROUNDS):
            paying = f"fetch('/orders/{n}/pay', {{method: 'POST', body: 'amount={n + 1}.00&currency=EUR'}})"
            page.goto(site.url + site.page(button(f"clicked = Date.now(); {paying}")))
            handset.get_by_text("Nothing waits for you").wait_for()
            handset.evaluate(DRAWN)
            page.get_by_role("button").first.click()
            drawn, question = handset.evaluate("drawn") / 1000, app.question()
            since_asked.append(drawn - (question["expires_at"] - QUESTION_SECONDS))
            since_click.append(drawn - page.evaluate("clicked") / 1000)
            app.answer(question, "deny")
    for measure, seconds in (
        ("From a question to the frame that shows it, median", statistics.median(since_asked)),
        (f"The same, slowest of {ROUNDS}", max(since_asked)),
        ("From the agent's click to that frame, median", statistics.median(since_click)),
    ):
        yield row(measure, "the time allowed", seconds, ALLOWED_SECONDS, 1)
