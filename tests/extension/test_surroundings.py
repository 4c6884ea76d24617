"""How a pressed control is drawn, and the heading that it stands under."""

import pytest

from tests.support.watched import until

STYLED = "rounded aria-invalid:border-destructive"


def pressed(browser, html):
    tab = browser.open(f"<script>onsubmit = () => false</script>{html}")
    tab.js("document.querySelector('#go').click()")
    return tab.steps("clicked")[-1]


@pytest.mark.parametrize(
    ("control", "look"),
    [
        ("<button id=go><svg class='lucide lucide-trash-2'></svg></button>", "bin"),
        ("<a id=go href=#><i class='fa fa-trash-o'></i></a>", "bin"),
        ("<button id=go><svg data-testid=DeleteOutlineIcon></svg></button>", "bin"),
        ("<button id=go><svg><use href=#icon-delete /></svg></button>", "bin"),
        ("<button id=go><span class=material-icons aria-hidden=true>delete_forever</span></button>", "bin"),
        ("<input id=go type=image src=/img/trash.png>", "bin"),
        ("<button id=go class='btn btn-outline-danger'>Retire</button>", "danger"),
        (f"<button id=go class='{STYLED} bg-destructive'>Retire</button>", "danger"),
        (f"<button id=go class='{STYLED}'>Retire</button>", ""),
        ("<button id=go class=btn-danger><i class='bi bi-heart'></i></button>", ""),
        ("<button id=go class=delete></button>", ""),
        ("<button id=go><i class='fa fa-trash-restore'></i></button>", ""),
        ("<div id=go onclick=''>Row <button><i class='fa fa-trash'></i></button></div>", ""),
    ],
)
def test_a_controls_look_is_read_from_its_code(browser, control, look):
    assert pressed(browser, control).control.look == look


@pytest.mark.parametrize(
    ("html", "section"),
    [
        ("<h2>Name</h2><form><input></form><h2>Keys</h2><form><input><button id=go>Add</button></form>", "Keys"),
        ("<section><div><h5>Keys</h5><p>Yours</div><ul><li><h6>Laptop</h6><li><button id=go>x</button></ul>", "Keys"),
        ("<section><h2>Keys</h2></section><section><button id=go>Add</button></section>", "Settings"),
        ("<div class=card><h2>Keys</h2><input></div><div class=card><button id=go>Add</button></div>", "Settings"),
        ("<aside><h2>Members</h2></aside><main><button id=go>Add</button></main>", "Settings"),
        ("<form><input><h2>Keys</h2><input><button id=go>Save</button></form>", ""),
        ("<h2>Keys</h2><dialog open><button id=go>Add</button></dialog>", ""),
    ],
)
def test_a_control_stands_under_its_own_heading_and_no_neighbours(browser, html, section):
    assert pressed(browser, f"<h1>Settings</h1>{html}").scene.section == section


def test_a_drawn_drop_down_that_keeps_its_old_caption_still_shows_its_change(browser):
    tab = browser.open("""<form onsubmit="return false">
      <div><button type=button id=pick aria-haspopup=listbox>editor</button>
      <input id=held name=role value=editor aria-hidden=true></div><button id=go>Save</button></form>
      <div role=option onclick="held.value = 'admin'; this.remove()">Admin</div>""")
    for control in ("#pick", "[role=option]", "#go"):
        tab.click(control)
    until(lambda: tab.steps("submitted"))
    assert ("role", "editor", "admin") in [(f.name, f.initial, f.value) for f in tab.steps()[-1].scene.fields]
