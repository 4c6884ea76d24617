"""Pages that scripts draw. Each keeps its data in the browser, and tells the site of every change."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail.protocol.records import UndoKind
from handrail_policies.actions import State
from tests.e2e.undo.test_undo import entries, undo


def app(to, markup, script):
    return f"""<title>App</title>{markup}<script>
    const kept = JSON.parse(localStorage["{to}"] ?? "{{}}");
    const save = async (changes) => {{
      const body = JSON.stringify(changes);
      await fetch("{to}", {{method: "PATCH", headers: {{"content-type": "application/json"}}, body}});
      localStorage["{to}"] = JSON.stringify(Object.assign(kept, changes));
      document.title = "Saved";
    }};
    {script}</script>"""


def saved(page):
    page.wait_for_function("document.title === 'Saved'")


def sent(site, to):
    return [json.loads(each.body) for each in site.received(to)]


def undo_only(rig):
    [entry] = entries(rig)
    result = undo(rig, entry)
    assert result.status == "undone", result.message.en


def test_edits_far_down_a_long_form_are_all_restored(rig, site, page):
    script = """const form = document.forms[0];
    form.insertAdjacentHTML("afterbegin", Array.from({length: 200}, (_, n) =>
      `<p><input name=item${n} value=Seed${n}><input name=note value="${kept.notes?.[n] ?? "dry"}">`).join(""));
    form.onsubmit = (event) => { event.preventDefault(); save({notes: new FormData(form).getAll("note").join()
      .split(",").reduce((all, note, n) => note === "dry" ? all : {...all, [n]: note}, {})}); };"""
    page.goto(site.url + site.page(app("/stock", "<form><button>Save</button></form>", script)))
    for row in (3, 90, 160, 180, 199):
        page.locator("[name=note]").nth(row).fill("damp")
    page.get_by_role("button", name="Save").click()
    saved(page)
    undo_only(rig)
    assert [len(each["notes"]) for each in sent(site, "/stock")] == [5, 0]


def test_a_button_that_is_redrawn_just_before_the_press_is_found_again(rig, site, page):
    script = """const field = document.querySelector("input"), first = document.querySelector("button");
    field.value = kept.title ?? "Peas";
    const redraw = () => first.replaceWith(first.cloneNode(true));
    field.oninput = () => first.getAttribute = () => void queueMicrotask(redraw);
    onclick = ({target}) => target.localName === "button" && save({title: field.value});"""
    page.goto(site.url + site.page(app("/beds/1", "<label>Title <input></label><button>Save</button>", script)))
    page.get_by_label("Title").fill("Beans")
    page.click("button")
    saved(page)
    undo_only(rig)
    assert sent(site, "/beds/1") == [{"title": "Beans"}, {"title": "Peas"}]


def test_a_form_that_hears_only_keys_and_saves_by_an_icon_elsewhere_is_restored(rig, site, page):
    markup = """<header><input type=search><button id=go><svg width=9 height=9><path d="M0 0h9"/></svg></button>
    </header><main><label>Title <input id=name></label></main>"""
    script = """const field = document.getElementById("name");
    let title = field.value = kept.title ?? "Peas";
    field.onkeyup = () => title = field.value;
    go.onclick = () => title !== (kept.title ?? "Peas") && save({title});"""
    page.goto(site.url + site.page(app("/notes/1", markup, script)))
    page.get_by_label("Title").press("End")
    page.keyboard.type(" and beans")
    page.click("#go")
    saved(page)
    undo_only(rig)
    assert sent(site, "/notes/1") == [{"title": "Peas and beans"}, {"title": "Peas"}]


def test_a_field_that_takes_nothing_until_it_is_unlocked_and_clicked_is_restored(rig, site, page):
    script = """let title = field.value = kept.title ?? "Peas", open = false;
    field.onclick = () => open = true;
    field.oninput = () => field.value = title = open ? field.value : title;
    go.onclick = () => save({title});"""
    markup = """<input id=field title=Title disabled><button onclick="field.disabled = false">Edit</button>
    <button id=go>Save</button>"""
    page.goto(site.url + site.page(app("/notes/5", markup, script)))
    page.get_by_text("Edit").click()
    page.click("#field")
    page.fill("#field", "Beans")
    page.click("#go")
    saved(page)
    undo_only(rig)
    assert sent(site, "/notes/5") == [{"title": "Beans"}, {"title": "Peas"}]


def test_what_the_page_itself_fills_in_with_events_is_the_earlier_value(rig, site, page):
    script = """onload = () => setTimeout(() => {
      document.body.innerHTML = "<form><input name=title><input name=about><button>Save</button></form>";
      const form = document.forms[0];
      for (const [name, value] of Object.entries({title: "Peas", about: "Green", ...kept})) {
        form.elements[name].value = value;
        form.elements[name].dispatchEvent(new Event("change", {bubbles: true}));
      }
      form.onsubmit = (event) => { event.preventDefault(); save(Object.fromEntries(new FormData(form))); };
    }, 100);"""
    page.goto(site.url + site.page(app("/notes/4", "", script)))
    page.fill("[name=title]", "Beans")
    page.get_by_role("button").click()
    saved(page)
    undo_only(rig)
    assert sent(site, "/notes/4")[1] == {"title": "Peas", "about": "Green"}


IN_PLACE = """const heading = document.querySelector("h1");
heading.textContent = kept.title ?? "Peas";
heading.onclick = () => {
  const field = Object.assign(document.createElement("input"), {value: heading.textContent, ariaLabel: "Title"});
  field.onchange = () => save({title: field.value});
  heading.replaceWith(field);
};"""


def rename(page, title):
    page.click("h1")
    page.get_by_label("Title").fill(title)
    page.keyboard.press("Tab")
    saved(page)


def test_a_title_that_is_edited_in_place_and_saves_when_left_is_restored(rig, site, page):
    page.goto(site.url + site.page(app("/notes/2", "<h1></h1>", IN_PLACE)))
    rename(page, "Beans")
    undo_only(rig)
    assert sent(site, "/notes/2") == [{"title": "Beans"}, {"title": "Peas"}]


@pytest.mark.parametrize(
    ("to", "way"),
    [
        ("/trees", "<nav><a href=#old>Archive</a></nav>"),
        ("/shrubs", "<label><input type=checkbox onchange='location.hash = 1'>Show archived</label>"),
    ],
)
def test_what_was_archived_is_restored_from_the_sites_archive_and_nothing_else(rig, site, page, to, way):
    script = """const draw = () => {
      const names = ["Ash", "Birch", "Cedar"].filter((name) => (kept[name] ?? name === "Cedar") === !!location.hash);
      list.innerHTML = names.map((name) =>
        `<li><b>${name}</b> <button value=${name}>${location.hash ? "Restore" : "Archive"}</button>`).join("");
    };
    list.onclick = ({target}) => save({[target.value]: !location.hash}).then(draw);
    (onhashchange = draw)();"""
    page.goto(site.url + site.page(app(to, f"{way}<ul id=list></ul>", script)))
    page.click("[value=Birch]")
    saved(page)
    undo_only(rig)
    assert sent(site, to) == [{"Birch": True}, {"Birch": False}]


def test_the_undo_in_a_sites_notice_is_used(rig, site, page):
    back = site.page("<script>delete localStorage.gone</script>")
    gone = site.page(f"""<script>localStorage.gone = 1</script><div role=status>1 note moved to the trash.
        <form method=post action={back}><input type=hidden name=key value=K7><button>Undo</button></form></div>""")
    listing = f"""<ul><li><b>Ash</b><form method=post action={gone}><button>Move to trash</button></form></ul>
        <script>if (localStorage.gone) document.querySelector("li").remove()</script>"""
    page.goto(site.url + site.page(listing))
    page.get_by_role("button").click()
    rig.outcome(rig.until(lambda: entries(rig))[0].action_id)
    undo_only(rig)
    assert [each.body for each in site.received(back)] == [b"key=K7"]


def test_formatted_text_is_left_to_review_rather_than_flattened(rig, site, page):
    markup = "<form><div contenteditable id=text>See <a href=/x>this</a></div><button type=button id=go>Save</button>"
    page.goto(site.url + site.page(app("/notes/3", markup, "go.onclick = () => save({text: text.innerHTML})")))
    page.fill("#text", "Nothing")
    page.click("#go")
    saved(page)
    assert [entry.kind for entry in entries(rig)] == [UndoKind.REVIEW]


SWITCHES = """const group = "el-id-" + Math.random().toString().slice(2);
const state = {news: true, day: "mon", ...kept};
main.innerHTML = `<div class=switch><input type=checkbox aria-label=News hidden><span>◐</span></div>` +
  ["mon", "tue"].map((day) => `<label><input type=radio name=${group} value=${day}>${day}</label>`).join("");
const box = main.querySelector("input"), draw = () => { box.checked = state.news; };
main.querySelector(`[value=${state.day}]`).checked = true;
main.onchange = ({target}) => state.day = target.value;
main.firstChild.onclick = (event) => { event.preventDefault(); state.news = !state.news; setTimeout(draw); AFTER };
draw();"""


def test_a_drawn_switch_and_radio_buttons_with_a_made_up_name_are_restored(rig, site, page):
    markup = "<div id=main></div><button onclick='save(state)'>Save</button>"
    page.goto(site.url + site.page(app("/prefs/1", markup, SWITCHES.replace("AFTER", ""))))
    page.click(".switch span")
    page.get_by_label("tue").click()
    page.get_by_role("button").click()
    saved(page)
    undo_only(rig)
    assert sent(site, "/prefs/1") == [{"news": False, "day": "tue"}, {"news": True, "day": "mon"}]


def test_a_drawn_switch_that_saves_itself_is_put_back(rig, site, page):
    page.goto(site.url + site.page(app("/prefs/2", "<div id=main></div>", SWITCHES.replace("AFTER", "save(state)"))))
    page.click(".switch span")
    saved(page)
    undo_only(rig)
    assert [each["news"] for each in sent(site, "/prefs/2")] == [False, True]


def test_reading_back_confirms_no_payment_that_the_undo_set_off(rig, site, page):
    script = """const field = document.querySelector("input");
    field.value = kept.title ?? "Peas";
    document.querySelector("button").onclick = async () => {
      if (field.value === "Peas") await fetch("%s", {method: "POST", body: "amount=41.50&payee=Kim"});
      save({title: field.value});
    };"""
    fee = site.page("")
    markup = "<label>Title <input></label><button>Save</button>"
    page.goto(site.url + site.page(app("/beds/9", markup, script % fee)))
    page.get_by_label("Title").fill("Beans")
    page.click("button")
    saved(page)
    [entry] = entries(rig)
    with ThreadPoolExecutor() as pool:
        undoing = pool.submit(undo, rig, entry)
        rig.approve(question := rig.question())
        assert undoing.result().status == "undone"
    assert rig.journal.step(question.id).action.state is State.UNCERTAIN
