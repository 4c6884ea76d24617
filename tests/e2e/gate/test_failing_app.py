"""With a request held, nothing is sent when the app itself is killed, quits or freezes."""

import signal
import time

import pytest

from handrail.home import Home
from handrail.journal import Journal
from handrail_policies.actions import State
from tests.support.keyrings import file_keyring_env
from tests.support.rig import until
from tests.support.served import Served, until_ended
from tests.support.ways_out import WAYS_OUT, form, press


def hold(app, site, context, html):
    page = context.new_page()
    page.goto(site.url + site.page(html))
    press(page)
    return app.question()


def hold_one_of_each(app, site, playwright, to):
    context = playwright.chromium.connect_over_cdp(app.url).contexts[0]
    ways = ("form", "fetch", "beacon", "service worker")
    return [hold(app, site, context, WAYS_OUT[way](site, f"{to}?by={way[:3]}")) for way in ways]


@pytest.mark.parametrize("how", ["end of input", "SIGTERM"])
def test_quitting_refuses_what_waits(site, playwright, to, tmp_path, how):
    with Served(tmp_path) as app:
        questions = hold_one_of_each(app, site, playwright, to)
        processes = app.browser_processes()
        app.process.terminate() if how == "SIGTERM" else app.process.stdin.close()
        until_ended(processes)
    site.catch_up()
    assert site.received(to) == []
    assert {app.outcome(question)["state"] for question in questions} == {"refused"}
    assert app.process.returncode == 0


def test_after_a_kill_nothing_held_is_sent_and_what_was_sent_is_uncertain(site, playwright, to, tmp_path):
    home, env = tmp_path / "home", file_keyring_env(tmp_path / "keyring")
    with Served(home, env=env) as app:
        context = playwright.chromium.connect_over_cdp(app.url).contexts[0]
        app.answer(sent := hold(app, site, context, form(f"{to}?stall")), "approve")
        until(lambda: site.received(to))
        held = hold_one_of_each(app, site, playwright, to)
        processes = app.browser_processes()
        app.process.kill()
        until_ended(processes)
    with Served(home, env=env) as app:
        context = playwright.chromium.connect_over_cdp(app.url).contexts[0]
        assert "check on the site first" in hold(app, site, context, form(f"{to}?stall"))["warnings"][0]
    site.catch_up()
    assert [each.query for each in site.received(to)] == ["stall"]
    journal = Journal.open(Home(home))
    states = [journal.step(question["id"]).action.state for question in (sent, *held)]
    journal.close()
    assert states == [State.UNCERTAIN] + [State.WITHDRAWN] * len(held)


def test_a_frozen_app_sends_nothing_and_a_yes_from_meanwhile_comes_too_late(site, playwright, to, tmp_path):
    (tmp_path / "policy.toml").write_text("question_seconds = 3")
    with Served(tmp_path) as app:
        question = hold(app, site, playwright.chromium.connect_over_cdp(app.url).contexts[0], form(to))
        app.process.send_signal(signal.SIGSTOP)
        try:
            until(lambda: time.time() > question["expires_at"])
            app.answer(question, "approve")
        finally:
            app.process.send_signal(signal.SIGCONT)
        assert app.outcome(question)["state"] == "expired"
    site.catch_up()
    assert site.received(to) == []
