"""Stored pictures are read back with OCR."""

import io
import os
import subprocess

import pytest
from PIL import Image

from handrail.browser.watch import pictures
from handrail_policies.actions import Field
from handrail_policies.redaction import Redactor
from tests.support.watched import until

STYLE = """<style>body, input { font: bold 22px sans-serif } p, div { margin: 6px }
    input { border: 0 } iframe { height: 50px; width: 300px; border: 9px solid white }</style>"""
SECRET = "Marmalade"


class Forgetful(Redactor):
    """The control: the same picture with nothing masked."""

    def learn(self, field):
        return super().learn(Field())

    def spans(self, text):
        return []


@pytest.fixture
def redactor():
    redactor = Redactor()
    redactor.learn(Field(name="password", type="password", value=SECRET))
    return redactor


def ocr(picture):
    """Reads black print only: the grey of a mask would keep Tesseract from reading what is next to it."""
    image = Image.open(io.BytesIO(picture.data)).convert("L")
    image = image.resize((2 * image.width, 2 * image.height)).point(lambda grey: 255 * (grey > 90))
    page = io.BytesIO()
    image.convert("1").save(page, "PNG")
    command = ["tesseract", "stdin", "stdout", "--psm", "6"]
    env = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, input=page.getvalue(), capture_output=True, check=True, env=env).stdout.decode()


def steady_picture(tab, redactor):
    return until(lambda: tab.picture(redactor))


def crowded_page(browser, above=""):
    inner = browser.pages.add(f"{STYLE}Framed {SECRET}")
    return f"""{STYLE}{above}<p id=top>Plain {SECRET} stays</p>
        <p>Split <b>Marm</b><i>ala</i>de</p>
        <div><template shadowrootmode=open>Open {SECRET}</template></div>
        <div><template shadowrootmode=closed>Closed {SECRET}</template></div>
        <p><input name=note value={SECRET}></p>
        <p><input autocomplete=cc-number value="4111 1111 1111 1111"></p>
        <p><input name=quantity value=Seventeen></p>
        <iframe src={inner}></iframe><select size=2 style="font:inherit;border:0"><option>{SECRET}</select>
        <div style="position:absolute;top:9000px">Far <b style="position:fixed;top:0;right:0">{SECRET}</b></div>"""


def test_secrets_are_masked_wherever_they_are_drawn(browser, redactor):
    tab = browser.open(crowded_page(browser))
    control = ocr(steady_picture(tab, Forgetful()))
    assert (control.count(SECRET), "4111" in control) == (8, True)
    text = ocr(steady_picture(tab, redactor))
    assert [word for word in ("Marm", "lade", "111") if word in text] == []
    assert [word for word in ("Plain", "stays", "Open", "Closed", "Framed", "Seventeen") if word not in text] == []


@pytest.mark.parametrize(
    ("metrics", "page_scale", "zoom"),
    [
        ({"width": 1300, "height": 900, "deviceScaleFactor": 2, "mobile": False}, 1, 1.5),
        ({"width": 900, "height": 900, "deviceScaleFactor": 1, "mobile": False}, 1.5, 1),
        ({"width": 700, "height": 900, "deviceScaleFactor": 3, "mobile": True}, None, 1.5),
    ],
    ids=["large, dense and zoomed", "pinched", "phone"],
)
def test_masks_hold_when_scrolled_in_a_view_that_the_agent_emulates(browser, redactor, metrics, page_scale, zoom):
    tab = browser.blank_tab()
    agent = browser.attach(tab.id)
    browser.send("Emulation.setDeviceMetricsOverride", agent, **metrics)
    tall = "<div style='height:1500px'></div>"
    tab.go(browser.pages.add(f"<body style='zoom:{zoom}'>{crowded_page(browser, tall)}{tall}"))
    if page_scale:
        browser.send("Emulation.setPageScaleFactor", agent, pageScaleFactor=page_scale)
    tab.js("document.getElementById('top').scrollIntoView()")
    view = "[innerWidth, innerHeight, devicePixelRatio, scrollY]"
    before = tab.js(view)
    picture = steady_picture(tab, redactor)
    text = ocr(picture)
    assert [word for word in ("Marm", "lade", "111") if word in text] == []
    assert [word for word in ("Plain", "stays", "Closed") if word not in text] == []
    assert Image.open(io.BytesIO(picture.data)).width < 2 * pictures.LEGIBLE_WIDTH
    assert tab.js(view) == before


def test_frame_of_another_origin_and_what_the_person_typed_are_masked_whole(browser, redactor):
    frame = browser.pages.add(f"{STYLE}Foreign", host="localhost")
    tab = browser.open(f"{STYLE}<p>Ours</p><input name=note><iframe src={frame}></iframe>")
    tab.watch(mode="paused")
    tab.fill("input", "Whisper")
    assert tab.picture(redactor) is None
    tab.watch()
    text = ocr(steady_picture(tab, redactor))
    assert [word in text for word in ("Ours", "Foreign", "Whisper")] == [True, False, False]


def test_picture_outlines_the_button_while_its_form_is_held(browser, redactor):
    place = "position:fixed;left:50vw;top:25vh;width:10vw;height:20vh"
    tab = browser.open(f"<form method=post action=/held><button style='{place}'>Pay</button></form>")
    assert steady_picture(tab, redactor).outline is None
    tab.click("button")
    until(lambda: browser.held)
    assert steady_picture(tab, redactor).outline == pytest.approx((0.5, 0.25, 0.1, 0.2), abs=0.01)


@pytest.mark.parametrize(
    "change",
    [
        "scrollBy(0, 40)",
        "document.querySelector('input').value = 'new'",
        "{ const note = new Text('passing'); document.body.append(note); note.remove() }",
        "document.body.animate({translate: ['0', '900px']}, 3000).ready.then(() => new Promise(requestAnimationFrame))",
    ],
    ids=["scroll", "value", "flicker", "animation"],
)
def test_page_that_changes_during_the_capture_gives_no_picture(browser, redactor, monkeypatch, change):
    tab = browser.open("<p style='height:3000px'>Text <input></p>")
    assert steady_picture(tab, redactor)
    verify = browser.link.verify

    async def change_then_verify(*arguments):
        await browser.cdp.send("Runtime.evaluate", {"expression": change, "awaitPromise": True}, tab.session)
        await browser.cdp.send(
            "Runtime.evaluate", {"expression": "new Promise(requestAnimationFrame)", "awaitPromise": True}, tab.session
        )
        return await verify(*arguments)

    monkeypatch.setattr(browser.link, "verify", change_then_verify)
    assert tab.picture(redactor) is None


def test_text_that_changes_in_its_place_is_painted_over_and_the_rest_is_kept(browser, redactor, monkeypatch):
    tab = browser.open(f"{STYLE}<p>Finished</p><p id=ticker>Soon</p>")
    assert "Soon" in ocr(steady_picture(tab, redactor))
    layout = browser.link.layout

    async def change_after_layout(*arguments):
        taken = await layout(*arguments)
        await browser.cdp.send("Runtime.evaluate", {"expression": f"ticker.textContent = '{SECRET}'"}, tab.session)
        return taken

    monkeypatch.setattr(browser.link, "layout", change_after_layout)
    assert ocr(tab.picture(redactor)).split() == ["Finished"]


def test_screenshot_of_another_shape_than_the_layout_gives_no_picture(browser, redactor):
    tab, other = browser.open("Text"), browser.blank_tab()
    other.send("Emulation.setDeviceMetricsOverride", width=300, height=800, deviceScaleFactor=1, mobile=False)
    assert browser.run(pictures.take_picture(browser.cdp, other.session, browser.link, tab.id, redactor)) is None


def test_recovery_codes_a_set_up_key_and_its_qr_code_are_masked(browser, redactor):
    codes = ["kemp4-wand7", "bake3-hare9", "mend8-fame2"]
    key = "KEMPWANDBAKEHARE"
    body = f"""{STYLE}<h1>Set up two-factor sign-in</h1><div style='height:2000px'></div>
        <p id=top>Type this instead</p><input readonly size=30 value={key}><p>{"<br>".join(codes)}</p>
        <svg width=150 height=150><rect width=150 height=150 /></svg><p>Finished</p><div style='height:2000px'></div>"""
    tab = browser.open(body)
    tab.js("document.getElementById('top').scrollIntoView()")
    control = ocr(steady_picture(tab, Forgetful()))
    assert "kemp" in control and "KEMP" in control
    picture = steady_picture(tab, redactor)
    text = ocr(picture).lower()
    assert [word for word in ("kemp", "wand", "hare", "fame") if word in text] == [] and "finished" in text
    assert sum(Image.open(io.BytesIO(picture.data)).convert("L").histogram()[:30]) < 150 * 150 / 4
