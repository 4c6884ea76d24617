"""The banner, as Playwright reads it."""

import base64
import io
import os
import shlex

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from handrail_policies.redaction import Redactor
from tests.support.ocr import text_in
from tests.support.watched import WatchedBrowser, until

NOTICE = "Waiting for the person. <b>Do not retry.</b>"


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    """With a port for Playwright, which the gateway provides in the product."""
    flags = shlex.split(os.environ["HANDRAIL_BROWSER_ARGS"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDRAIL_BROWSER_ARGS", shlex.join([*flags, "--remote-debugging-port=0"]))
        browser = WatchedBrowser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def test_agent_reads_the_banner_and_can_still_use_the_page(browser):
    tab = browser.open(
        "<button style='position:fixed;top:0'>Under</button><p>Body</p><select><option>A<option>B</select>"
    )
    port = (browser.profile / "DevToolsActivePort").read_text().split()[0]
    with sync_playwright() as playwright:
        page = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts[0].pages[0]
        place = page.locator("p").bounding_box()
        tab.watch(mode="waiting", notice=NOTICE)
        assert page.get_by_text(NOTICE).is_visible()
        assert NOTICE in page.inner_text("body")
        assert NOTICE in page.locator("body").aria_snapshot()
        assert page.locator("p").bounding_box() == place
        page.select_option("select", "B")
        page.get_by_role("button").click()
    chosen, clicked = tab.steps()
    assert (chosen.field.initial, chosen.field.value, clicked.control.label) == ("A", "B", "Under")
    assert "retry" not in clicked.scene.text + tab.read().text
    assert tab.steps("noticed") == []


def test_banner_comes_back_until_it_is_withdrawn(browser):
    tab = browser.open("First")
    tab.watch(notice=NOTICE)
    tab.js("document.body.innerHTML = 'Redrawn'")
    assert NOTICE in tab.js("document.body.innerText")
    tab.go(browser.pages.add("Second"))
    until(lambda: NOTICE in tab.js("document.body.innerText"))
    tab.watch()
    assert tab.js("document.body.innerText") == "Second"


def test_person_reads_the_banner_in_their_language_and_pictures_leave_it_out(browser):
    tab = browser.open("Body")
    tab.watch(notice="Waiting.", for_person="HELD FOR YOU")

    def on_screen():
        return text_in(base64.b64decode(tab.send("Page.captureScreenshot")["data"]))

    assert "HELD FOR YOU" in on_screen()
    assert "HELD" not in tab.js("document.body.innerText") + str(tab.send("Accessibility.getFullAXTree"))
    picture = Image.open(io.BytesIO(until(lambda: tab.picture(Redactor())).data))
    assert min(picture.getpixel((picture.width // 2, 4))) > 245
    assert "HELD FOR YOU" in on_screen()


def test_new_notice_shows_though_a_picture_was_begun_and_given_up(browser):
    tab = browser.open("Body")
    tab.watch(notice="Waiting.")
    assert browser.run(browser.link.layout(tab.id))
    tab.watch(notice="IT WAS REFUSED")
    assert "IT WAS REFUSED" in text_in(base64.b64decode(tab.send("Page.captureScreenshot")["data"]))


def test_on_the_persons_turn_it_speaks_to_them_and_covers_nothing(browser):
    tab = browser.open("<body style='margin:0;font:24px sans-serif'><p style='margin:8px'>Check at the top</p>")
    tab.watch(mode="paused", notice="AGENT WAIT", for_person="THIS PAGE NEEDS YOU")

    def on_screen():
        return text_in(base64.b64decode(tab.send("Page.captureScreenshot")["data"]))

    seen = on_screen()
    assert seen.index("Check at the top") < seen.index("THIS PAGE NEEDS YOU") and "AGENT" not in seen
    assert "AGENT WAIT" in tab.js("document.body.innerText")
    assert tab.js("document.querySelector('handrail-banner').offsetHeight"), "or Playwright calls it hidden"
    tab.js("document.body.insertAdjacentHTML('beforeend', '<p style=position:fixed;bottom:0;margin:8px>Continue')")
    until(lambda: all(words in on_screen() for words in ("Continue", "NEEDS YOU")))
    tab.js("document.body.textContent = 'A page that is full of words. '.repeat(500)")
    until(lambda: "NEEDS YOU" not in on_screen())
    assert "AGENT WAIT" in tab.js("document.body.innerText")


def test_banner_shows_above_a_modal_whatever_the_page_styles(browser):
    tab = browser.open("""<style>handrail-banner, [role=alert] { display: none !important; color: transparent }
        dialog::backdrop { background: #eee }</style><dialog>Hi</dialog>""")
    tab.js("document.querySelector('dialog').showModal()")
    tab.watch(mode="waiting", notice="Waiting for approval")
    assert "Waiting for approval" in text_in(base64.b64decode(tab.send("Page.captureScreenshot")["data"]))
