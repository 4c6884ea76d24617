"""Plays seeded page behaviour in a plain browser and under Handrail, and compares what two servers received."""

import contextlib
import json
import os
import random
import re
import shlex
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from playwright.sync_api import Error

from handrail.browser.devtools.finding import find_browser
from tests.support.rig import PATIENCE, until
from tests.support.site import Site

SOURCE = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
ANYWHERE = ("read", "fetch", "XHR", "saves", "like changes", "socket", "streamed reply", "upload", "redirected")
AROUND = ("frame", "frame of another site", "worker", "shared worker")
KINDS = (*ANYWHERE, *AROUND, "image", "beacon", "events", "download", "form into a frame", "fetch to another site")
UNCONFIRMED = ("beacon", "download")  # the page does not learn when these have arrived
HEADERS = ("content-type", "cookie", "sec-fetch-site", "sec-fetch-mode", "sec-fetch-dest")
_BOUNDARY = re.compile(rb"WebKitFormBoundary\w{16}")


def plan(seed):
    chance = random.Random(seed)

    def step(number, kinds):
        kind = chance.choice(kinds)
        return {
            "kind": kind,
            "to": f"/notes/s{seed}x{number}",
            "awaited": chance.random() < 0.5,
            "size": chance.choice([20, 20, 500, 12_000]),
            "count": chance.randint(2, 5),
            "method": chance.choice(["POST", "PUT", "PATCH"]),
            "inner": step(number, ANYWHERE) if kind in AROUND else None,
        }

    return {
        "to": f"/notes/s{seed}x",
        "steps": [step(number, KINDS) for number in range(chance.randint(2, 4))],
        "last": chance.choice(["nothing", "beacon", "fetch", "socket"]),
        "leave": chance.choice(["link", "script", "form", "form with a file"]),
    }


class Player:
    def __init__(self, page, site, meanwhile=lambda: None):
        self._page, self._site, self._meanwhile = page, site, meanwhile
        names = {"OTHER": site.other_url, "FILE": site.file("a,b", "text/csv"), "BLANK": site.page("")}
        source = "".join(f"const {name} = {json.dumps(value)};" for name, value in names.items()) + SOURCE
        script = site.script(f"const SCRIPT = '/p2.js', PAGE = '/p3.html'; {source}")
        self._url = site.url + site.page(
            f"<title>Notes</title><body><button onclick='play(plan)'>Apply</button><script src={script}></script>"
            "<script>document.cookie = 'seat=7'</script>"
        )
        assert (script, self._url[-8:]) == ("/p2.js", "/p3.html")

    def play(self, plan, expected=()):
        """What the site received. It is waited for until the page has been left, and `expected` has come."""
        self._site.log.clear()
        self._page.goto(self._url)
        self._page.evaluate("(given) => { window.plan = given }", plan)
        self._page.click("button", no_wait_after=True)
        wanted = [plan["to"] + "-next", *(step["to"] for step in plan["steps"] if step["kind"] in UNCONFIRMED)]

        def is_done():
            self._meanwhile()
            got = self._received(plan)
            arrived = all(any(to in each[1] for each in got) for to in wanted)
            return arrived and self._page.url.endswith("-next") and not Counter(expected) - Counter(got)

        with contextlib.suppress(AssertionError):
            until(is_done, page=self._page, seconds=PATIENCE / 2)
        self._site.catch_up()
        return self._received(plan)

    def _received(self, plan):
        return [
            (
                each.method,
                f"{each.path}?{each.query}",
                _BOUNDARY.sub(b"", each.body),
                tuple(_BOUNDARY.sub(b"", each.headers.get(name, "").encode()) for name in HEADERS),
            )
            for each in list(self._site.log)
            if plan["to"] in each.path + each.query
        ]


def differences(plain, supervised):
    """A last word races with leaving the page, so a plain browser may lose one that Handrail delivers."""
    found = [f"lost {each[:2]}" for each in Counter(plain) - Counter(supervised)]
    extra = Counter(supervised) - Counter(plain)
    found += [f"added {each[:2]}" for each in extra if "-last" not in each[1] or supervised.count(each) > 1]
    if found:
        return found
    ours, theirs = _by_address(supervised), _by_address(plain)
    # Each body starts with its number, so sorted is the order in which the page sent them.
    kept = [address for address, bodies in theirs.items() if bodies == sorted(bodies)]
    return [f"reordered {address}" for address in kept if ours[address] != theirs[address]]


def _by_address(received):
    bodies = defaultdict(list)
    for method, address, body, _ in received:
        bodies[method, address].append(body)
    return bodies


@contextlib.contextmanager
def plain_page(playwright):
    """In a browser with the same kind of profile as Handrail's: on disk, with its cache."""
    flags = shlex.split(os.environ["HANDRAIL_BROWSER_ARGS"])
    with tempfile.TemporaryDirectory() as profile:
        context = playwright.chromium.launch_persistent_context(profile, executable_path=find_browser(), args=flags)
        try:
            yield context.new_page()
        finally:
            with contextlib.suppress(Error):
                context.close()


@contextlib.contextmanager
def comparing(rig, playwright):
    """Gives a function of a seed: the differences, and how many requests were compared. Every question gets a yes."""

    def approve_all():
        for prompt in rig.service.questions:
            rig.approve(prompt)

    with Site() as one, Site() as other, plain_page(playwright) as bare, rig.agent(playwright=playwright) as page:
        plain, supervised = Player(bare, one), Player(page, other, approve_all)

        def compare(seed):
            expected = plain.play(steps := plan(seed))
            assert any("-next" in each[1] for each in expected), f"The plain browser did not finish {steps}"
            return differences(expected, supervised.play(steps, expected)), len(expected)

        yield compare
