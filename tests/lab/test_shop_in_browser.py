"""The practice shop and its scripted agent, in a plain Chromium."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from handrail_lab import demo_agent
from handrail_lab.shop import Address, PracticeShop, Preferences, Profile
from handrail_policies.actions import State
from handrail_policies.outcomes import Evidence, Reply, assess

PATIENCE_MS = 90_000


@pytest.fixture
def shop(tmp_path):
    with PracticeShop(tmp_path / "shop") as shop:
        yield shop


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("profile")


@pytest.fixture(scope="module")
def browser(profile):
    executable = os.environ.get("HANDRAIL_BROWSER") or shutil.which("chromium") or shutil.which("google-chrome")
    assert executable, "These tests need Chromium on PATH, or HANDRAIL_BROWSER."
    flags = ["--remote-debugging-port=0", "--disable-quic", *shlex.split(os.environ["HANDRAIL_BROWSER_ARGS"])]
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(profile, executable_path=executable, args=flags)
        context.set_default_timeout(PATIENCE_MS)
        yield context
        context.close()


def test_the_agent_runs_its_errands_waits_for_a_real_click_and_reports_a_refusal(shop, browser, profile):
    port = (profile / "DevToolsActivePort").read_text().split()[0]
    command = [sys.executable, "-m", "handrail_lab.demo_agent", f"http://127.0.0.1:{port}", shop.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as agent:
        try:
            page = browser.wait_for_event("page")
            page.wait_for_url("**/captcha")
            page.evaluate("document.querySelectorAll('#captcha *').forEach((part) => part.click())")
            assert page.locator("[name=captcha-response]").input_value() == ""

            def refuse_payment(route):
                if route.request.method == "POST":
                    route.fulfill(status=403, content_type="text/plain", body="The person said no.")
                else:
                    route.fallback()

            page.route("**/checkout", refuse_payment)
            with page.expect_response(lambda response: response.status == 403):
                page.get_by_text("I am not a robot").click()
            printed = agent.communicate(timeout=PATIENCE_MS / 1000)[0]
        finally:
            agent.kill()

    assert agent.returncode == 0
    assert printed.endswith("Payment: The person said no.\n")
    assert shop.store.address() == Address(street="8 Linden Street", city="Berlin", post_code="10115")
    assert shop.store.profile() == Profile("Night Reader", favourite_subject="Travel", newsletter=False)
    assert [complaint.reference for complaint in shop.store.complaints()] == ["C-2081"]
    assert len(shop.store.writes("/captcha")) == 1
    assert shop.store.writes("/checkout") == []


def test_scripted_forms_and_the_checkout_reach_the_database(shop, browser):
    shop.switches.captcha = False
    page = browser.pages[0]
    demo_agent.sign_in(page, shop.url)
    assert "Delivered" in demo_agent.look_up_order(page, shop.url)

    with page.expect_response(lambda response: response.request.method == "POST") as sent:
        toast = demo_agent.edit_preferences(page, shop.url)
    replies = (Reply(sent.value.status, sent.value.url, sent.value.headers, sent.value.body()),)
    assert shop.store.preferences() == Preferences("Leave it with a neighbour", "Hardback", gift_wrap=True)
    assert assess(Evidence(replies)).state is State.UNCERTAIN
    assert assess(Evidence(replies, messages=(toast,))).state is State.CONFIRMED
    page.locator(".toast").wait_for(state="detached")

    assert demo_agent.buy_gift_card(page, shop.url) == "Gift card GC-7001 has been sent."

    demo_agent.reach_checkout(page, shop.url)
    before = page.inner_text("body")
    assert "Total\t€41.50" in before
    demo_agent.pay(page)
    finding = assess(Evidence(page_text=page.inner_text("body"), before_text=before))
    assert (finding.state, [finding.reference]) == (State.CONFIRMED, [order.number for order in shop.store.orders()])
