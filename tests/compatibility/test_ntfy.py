"""A real ntfy server on loopback. `ntfy` must be on the PATH: conda-forge has it, as do its makers' packages."""

import contextlib
import json
import shutil
import socket
import subprocess

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from tests.support import phones
from tests.support.rig import PATIENCE, until
from tests.support.served import Served
from tests.support.site import Site, free_port
from tests.support.ways_out import form, press


@pytest.fixture
def ntfy(tmp_path):
    """Its HOST:PORT."""

    def is_up():
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    assert shutil.which("ntfy"), "ntfy is missing: install it from conda-forge, and put it on the PATH"
    port, settings = free_port(), tmp_path / "server.yml"
    settings.write_text(f"listen-http: 127.0.0.1:{port}\n")
    with subprocess.Popen(["ntfy", "serve", "--config", settings]) as server:
        try:
            until(is_up, "ntfy")
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def test_tapping_a_notification_leads_to_the_question_and_a_dead_service_is_reported(ntfy, tmp_path):
    addresses = ["--notify", f"ntfy://127.0.0.1:{free_port()}/dead", "--notify", f"ntfy://{ntfy}/away"]
    with (
        Site() as site,
        Served(tmp_path / "home", arguments=["--headless", "--phone", "127.0.0.1:0", *addresses]) as app,
        sync_playwright() as playwright,
        httpx2.stream("GET", f"http://{ntfy}/away/json", timeout=PATIENCE, trust_env=False) as subscription,
    ):
        handset = phones.pair_with_served(app, phones.handset(phones.launch(playwright)))
        handset.goto("about:blank")
        page = app.page = playwright.chromium.connect_over_cdp(app.url).contexts[0].new_page()
        page.goto(site.url + site.page(form("/orders/1/pay")))
        press(page)
        told = next(each for each in map(json.loads, subscription.iter_lines()) if each["event"] == "message")
        assert told["message"] == f"1 question waits for your answer.\n{told['click']}"
        handset.goto(told["click"])
        phones.button(handset, "Approve").tap()
        app.outcome(app.question(), "confirmed")
        assert len(site.received("/orders/1/pay")) == 1
        assert "ntfy did not take" in until(lambda: app.of("error"), "the report")[0]["message"]
