"""What the extension reports when an agent clicks and types."""

import pytest

from tests.support.watched import until

FORM = """<title>Profile</title><h1>Your details</h1>
<form onsubmit="event.preventDefault()">
  <input type=hidden name=csrf value=abc>
  <label>City <input name=city value=Leeds></label>
  <label><input type=checkbox name=news checked> <span id=news>Newsletter</span></label>
  <label><input type=radio name=size value=s checked> Small</label>
  <label><input type=radio name=size value=l id=large> Large</label>
  <select name=country aria-label=Country><option value=uk>Britain<option value=fr>France</select>
  <div contenteditable id=bio aria-label=Bio>Old words</div>
  <button>Save</button>
</form>"""


def changes(scene):
    return [(field.label, field.initial, field.value) for field in scene.fields if field.initial != field.value]


def test_opened_page_names_the_fields_that_came_filled_in(browser):
    (opened,) = browser.open("<title>Hi</title><input name=a value=x><input name=b>").events("opened")
    assert (opened.title, [(field.name, field.value) for field in opened.fields]) == ("Hi", [("a", "x")])


def test_page_that_changes_its_address_by_script_is_opened_again(browser):
    tab = browser.open("<title>One</title>")
    tab.js("history.pushState(null, '', '/two'); document.title = 'Two'")
    assert [event.title for event in tab.steps("opened")] == ["One", "Two"]


def test_typing_is_one_step_and_comes_before_the_click(browser):
    tab = browser.open(FORM)
    tab.js("document.querySelector('[name=city]').select()")
    tab.type("York")
    tab.js("document.querySelector('button').click()")
    filled, clicked, submitted = tab.steps()
    assert (filled.field.label, filled.field.initial, filled.field.value) == ("City", "Leeds", "York")
    assert (clicked.control.role, clicked.control.label, submitted.kind) == ("button", "Save", "submitted")
    assert (clicked.scene.page_title, clicked.scene.headings) == ("Profile", ("Your details",))


def test_settling_sends_typing_that_is_under_way_in_any_frame(browser):
    frame = browser.pages.add("<input name=card style='width:100%;height:100px'>", host="localhost")
    tab = browser.open(f"<iframe src={frame}></iframe>")

    def has_typed():
        tab.click("iframe")
        tab.type("4")
        return tab.steps("filled")

    assert until(has_typed)[0].field.name == "card"


def test_every_kind_of_field_keeps_its_earlier_value(browser):
    tab = browser.open(FORM)
    tab.fill("[name=city]", "Bath")
    tab.fill("[name=city]", "York")
    tab.click("#news")
    tab.click("#large")
    tab.js("""const select = document.querySelector('select'); select.value = 'fr';
        for (const type of ['input', 'change']) select.dispatchEvent(new Event(type, {bubbles: true}))""")
    tab.fill("#bio", "New words")
    tab.click("button")
    assert changes(tab.steps("submitted")[0].scene) == [
        ("City", "Leeds", "York"),
        ("Newsletter", "on", ""),
        ("Small", "s", ""),
        ("Large", "", "l"),
        ("Country", "uk", "fr"),
        ("Bio", "Old words", "New words"),
    ]
    chosen = [(step.field.label, step.field.shown) for step in tab.steps("chosen")]
    assert chosen == [("Newsletter", ""), ("Large", ""), ("Country", "France")]


def test_earlier_value_is_what_a_script_filled_in_and_then_what_was_saved(browser):
    tab = browser.open("<div><input aria-label=City><button>Save</button></div>")
    tab.js("document.querySelector('input').value = 'Leeds'")
    for city, status in [("York", 200), ("Bath", 422), ("Hull", 200)]:
        tab.fill("input", city)
        tab.click("button")
        tab.js(f"fetch('/status/{status}', {{method: 'POST'}}).then(reply => reply.text())")
        until(lambda status=status: tab.js(f"performance.getEntries().at(-1).responseStatus === {status}"))
    assert [changes(step.scene) for step in tab.steps("clicked")] == [
        [("City", "Leeds", "York")],
        [("City", "York", "Bath")],
        [("City", "York", "Hull")],
    ]


def test_form_filled_and_sent_by_script_settles_while_its_navigation_is_held(browser):
    tab = browser.open("<form method=post action=/held><input name=sum value=1><button>Pay</button></form>")
    tab.js("document.forms[0].sum.value = '90'; document.forms[0].submit()")
    until(lambda: browser.held)
    filled, submitted = tab.steps()
    assert (filled.field.initial, filled.field.value) == ("1", "90")
    assert (submitted.control.label, submitted.scene.fields[0].value) == ("Pay", "90")


@pytest.mark.parametrize(
    ("markup", "label"),
    [
        ("<form onsubmit='return false'><input aria-label=Note><button>Send</button></form>", "Send"),
        ("<input aria-label=Note>", "Note"),
        (
            """<textarea aria-label=Note
            onkeydown="if (event.key === 'Enter') { this.value = ''; return false }"></textarea>""",
            "Note",
        ),
    ],
    ids=["form", "bare field", "message box"],
)
def test_enter_in_a_field_leaves_a_scene(browser, markup, label):
    tab = browser.open(markup)
    tab.click("[aria-label]")
    tab.type("hi\r")
    filled, clicked = tab.steps("filled", "clicked")
    assert (filled.field.value, clicked.control.label, clicked.scene.fields[0].value) == ("hi", label, "hi")


def test_new_line_in_a_text_area_reports_no_prefix(browser):
    tab = browser.open("<textarea></textarea>")
    tab.click("textarea")
    tab.type("a\rb")
    assert [step.field.value for step in tab.steps()] == ["a\nb"]


ALT, CTRL, META, SHIFT = 1, 2, 4, 8


def press_in_editor(browser, on_key, *chords):
    tab = browser.open("<div contenteditable aria-label=Code></div>")
    tab.click("div")
    tab.type("hi")
    tab.js(f"document.querySelector('div').onkeydown = function (event) {{ {on_key} }}; 0")
    for modifiers, key in chords:
        tab.send("Input.dispatchKeyEvent", type="rawKeyDown", key=key, modifiers=modifiers)
    return tab.steps()


@pytest.mark.parametrize(
    ("on_key", "chord"),
    [("", (CTRL, "s")), ("", (META, "s")), ("return false", (SHIFT, "Enter")), ("return false", (ALT, "r"))],
)
def test_shortcut_in_an_editor_is_a_step_after_the_typing(browser, on_key, chord):
    filled, pressed = press_in_editor(browser, on_key, chord)
    assert (filled.field.value, pressed.control.role, pressed.control.how) == ("hi", "generic", "key")


@pytest.mark.parametrize(
    ("on_key", "chords"),
    [
        ("return false", [(CTRL, "Control"), (CTRL, "z"), (META, "a"), (CTRL, "Backspace"), (ALT, "ArrowUp")]),
        ("return false", [(SHIFT, "A"), (SHIFT, "Tab"), (0, "Backspace")]),
        ("", [(SHIFT, "Enter"), (ALT, "e"), (CTRL | ALT, "@")]),
        ("this.append('\\n.'); return false", [(SHIFT, "Enter")]),
    ],
    ids=["editing", "typing", "not taken", "the editor's own new line"],
)
def test_keys_that_edit_text_are_no_shortcuts(browser, on_key, chords):
    assert [step.kind for step in press_in_editor(browser, on_key, *chords)] == ["filled"]


def test_field_that_was_a_password_stays_one(browser):
    tab = browser.open("<input type=password name=x>")
    tab.js("document.querySelector('input').type = 'text'")
    tab.fill("input", "hunter22")
    assert tab.steps()[0].field.type == "password"


def test_controls_go_by_their_accessible_names(browser):
    tab = browser.open("""<span id=a>Delete</span><span id=b hidden>account</span>
        <button class=t aria-labelledby="a b" aria-label=no>x</button>
        <button class=t aria-label=Close>x</button>
        <a href=# ><img class=t alt=Basket></a>
        <button class=t><span aria-hidden=true>*</span>Pay <b>n</b>ow<span hidden>no</span></button>
        <input class=t type=submit value=Order>
        <div class=t role=button title=Refresh></div>
        <button class=t><svg><title>Bin</title></svg></button>
        <div style="cursor:pointer">Buy <span class=t>it</span></div>""")
    tab.js("for (const each of document.querySelectorAll('.t')) each.click()")
    assert [(step.control.role, step.control.label) for step in tab.steps()] == [
        ("button", "Delete account"),
        ("button", "Close"),
        ("link", "Basket"),
        ("button", "Pay now"),
        ("button", "Order"),
        ("button", "Refresh"),
        ("button", "Bin"),
        ("generic", "Buy it"),
    ]


@pytest.mark.parametrize("add_on", ["+1", "en", "€"])
def test_a_field_goes_by_the_caption_before_its_add_on(browser, add_on):
    tab = browser.open(f"<div><div>Phone</div><div><span>{add_on}</span><input></div></div><button>Save</button>")
    tab.js("document.querySelector('input').focus()")
    tab.send("Input.insertText", text="555")
    tab.js("document.querySelector('button').click()")
    assert tab.steps()[0].field.label == "Phone"


def test_a_box_may_go_by_a_bare_price(browser):
    tab = browser.open("<p><input type=checkbox> €9.99</p>")
    tab.js("document.querySelector('input').click()")
    assert tab.steps()[0].control.label == "€9.99"


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_steps_inside_shadow_dom_are_seen(browser, mode):
    tab = browser.open("<div id=host>Pay</div>")
    tab.js(f"""window.root = host.attachShadow({{mode: '{mode}'}});
        root.innerHTML = `<form onsubmit="return false"><label for=n>Name</label><input id=n value=A>
            <p>Total: €9.00</p><button><slot></slot> now</button></form>`;
        root.querySelector('input').select()""")
    tab.send("Input.insertText", text="Bo")
    tab.js("root.querySelector('button').click()")
    filled, clicked, submitted = tab.steps()
    assert (filled.field.label, filled.field.initial, clicked.control.label) == ("Name", "A", "Pay now")
    assert (submitted.scene.page_total, changes(submitted.scene)) == ("Total: €9.00", [("Name", "A", "Bo")])


def test_scene_has_the_dialog_around_the_control(browser):
    tab = browser.open("""<input name=outside><dialog><p>Delete for good?</p><button id=a>OK</button></dialog>
        <div class=my-modal style="position:fixed"><p>Really leave?</p><button id=b>Yes</button></div>
        <button id=c>Plain</button>""")
    tab.js("document.querySelector('dialog').showModal(); a.click(); b.click(); c.click()")
    assert [(step.scene.dialog, len(step.scene.fields)) for step in tab.steps()] == [
        ("Delete for good?\nOK", 0),
        ("Really leave?\nYes", 0),
        ("", 1),
    ]


def test_toast_is_caught_before_it_vanishes(browser):
    tab = browser.open("<p role=alert>Always here</p><p role=status id=live></p><p class=toast id=t hidden>Shown</p>")
    tab.js("""(async () => {
        const toast = Object.assign(document.createElement('div'), {className: 'toast'});
        toast.innerHTML = '<b class=toast-title>Saved</b> <span class=toast-body>Ref 12</span>';
        document.body.append(toast); await null; toast.remove();
        live.textContent = 'Sent'; await null; t.hidden = false;
    })()""")
    assert [step.text for step in tab.steps("noticed")] == ["Saved Ref 12", "Sent", "Shown"]


def test_same_message_after_another_click_is_news_again(browser):
    tab = browser.open("""<p role=status id=live></p><a href=#top onclick="live.textContent = 'Saved'">Save</a>""")
    tab.click("a")
    tab.click("a")
    assert [step.kind for step in tab.steps("opened", "noticed")] == ["opened", "noticed", "noticed"]


def test_chattering_live_region_is_limited(browser):
    tab = browser.open("<p role=status id=live></p>")
    tab.js("(async () => { for (let n = 0; n < 500; n++) { live.textContent = `Tick ${n}.`; await null; } })()")
    assert 1 <= len(tab.steps("noticed")) < 50


def test_reading_has_visible_text_of_frames_and_counts_invalid_fields(browser):
    shown, hidden = browser.pages.add("Order 77", host="localhost"), browser.pages.add("Unseen")
    tab = browser.open(f"""<title>T</title><p>Thanks</p><p hidden>No</p><input aria-invalid=true><input required>
        <iframe src={shown}></iframe><iframe src={hidden} hidden></iframe>""")
    until(lambda: "Order" in tab.read().text)
    reading = tab.read()
    assert (reading.title, reading.text, reading.invalid_fields) == ("T", "Thanks\nOrder 77", 1)


def test_huge_and_broken_text_does_not_drop_the_link(browser):
    tab = browser.open("<form onsubmit='return false'><button>Go</button></form>")
    tab.js("""for (let n = 0; n < 40; n++) {
            document.forms[0].append(Object.assign(document.createElement('input'), {value: '汉'.repeat(30000)}));
        }
        document.querySelector('button').textContent = 'Go \\ud83d'; document.querySelector('button').click()""")
    (clicked,) = tab.steps("clicked")
    assert (clicked.control.label, len(clicked.scene.fields[0].value)) == ("Go \ufffd", 20_000)


def test_nothing_is_reported_while_paused_and_what_was_typed_stays_out(browser):
    tab = browser.open(FORM)
    tab.watch(mode="paused")
    tab.fill("[name=city]", "Private")
    tab.click("button")
    assert tab.steps() == []
    tab.watch()
    tab.click("button")
    assert len(tab.steps()) == 2
    assert "Private" not in repr(tab.steps())


def test_unsupervised_tab_reports_nothing_until_it_is_supervised(browser):
    tab = browser.open(FORM, supervised=False)
    tab.fill("[name=city]", "Mine")
    tab.click("button")
    assert browser.run(browser.link.read(tab.id)) is None
    assert [report for report in browser.reports if report.tab == tab.id] == []
    tab.watch()
    until(lambda: tab.events("opened"))
    assert tab.steps() == []


def test_first_click_in_a_new_context_is_not_lost(browser):
    tab = browser.blank_tab(**browser.send("Target.createBrowserContext"))
    tab.go(browser.pages.add("<button>Early</button><script>document.querySelector('button').click()</script>"))
    assert [step.control.label for step in tab.steps()] == ["Early"]


def test_page_written_over_by_script_is_still_watched(browser):
    tab = browser.open("<p>First</p>")
    tab.js("document.open(); document.write('<button>Second</button>'); document.close()")
    tab.click("button")
    assert [step.control.label for step in tab.steps()] == ["Second"]


def test_blank_and_unknown_tabs_settle_and_have_no_reading(browser):
    for target in (browser.blank_tab().id, "no such target"):
        assert until(lambda target=target: browser.run(browser.link.settle(target)))
        assert browser.run(browser.link.read(target)) is None


def test_an_edit_too_long_to_keep_has_no_earlier_value(browser):
    tab = browser.open(f"<form onsubmit='return false'><input value={'x' * 30000}><button>Go</button></form>")
    tab.js("document.querySelector('input').value = 'short'; document.querySelector('button').click()")
    assert [(field.value, field.initial) for field in tab.steps("clicked")[0].scene.fields] == [("short", None)]


def test_a_notice_is_reported_with_the_tone_of_its_style(browser):
    tab = browser.open("<main></main>")
    tab.js("""document.querySelector('main').innerHTML = `<p class="toast toast--error">Nie</p>
        <div role=alert><i class=icon-success></i>Tak</div><p role=status class="data-[error]:red">Hm</p>`""")
    until(lambda: len(tab.steps("noticed")) == 3)
    assert {each.text: each.tone for each in tab.steps("noticed")} == {"Nie": "error", "Tak": "success", "Hm": ""}


def test_a_button_beside_a_locked_field_edits_it(browser):
    tab = browser.open("""<form onsubmit="return false"><input aria-label=Nick>
        <p><input id=key aria-label=Code readonly value=old><span>
        <button type=button id=make onclick="key.value = 'new'; sum.value = 2">Generate</button></span></p>
        <input id=sum aria-label=Sum readonly value=1><button id=save>Save</button></form>""")
    tab.click("#make")
    tab.click("#save")
    assert changes(tab.steps("clicked")[-1].scene) == [("Code", "old", "new")]
