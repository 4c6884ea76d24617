"""Types marker values, then searches every byte that Handrail wrote."""

import json
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, quote_plus

from tests.support.ocr import text_in
from tests.support.rig import until
from tests.support.served import Served

MARKERS = {
    "Password": "Zebra-Quill-7741",
    "Card number": "5555555555554444",
    "Email": "wilhelmina.marker@post.example",
    "Phone": "13855501234",
    "Full name": "Wilhelmina Quillfeather",
    "Street address": "77 Markerstone Crescent",
}
FORM = """<title>Checkout</title><body style="font: 24px sans-serif"><h1>Checkout</h1><form method=post action="{to}">
<p><label>Password <input name=pw type=password></label> <button type=button onclick="pw.type='text'">Show</button>
{fields}<p>Total: €41.50 <button>Pay now</button></form>"""
FIELD = '<p><label>{label} <input name=f{n} size=40 style="font: inherit"></label>'


def test_no_marker_is_in_any_file_log_export_or_picture(tmp_path, site, playwright):
    home, values = tmp_path / "home", list(MARKERS.values())
    said = " ".join(values)
    echo = site.page(f"<title>{said}</title><h1 role=status>Order confirmed, number A-48213, for {said}</h1>")
    fields = "".join(FIELD.format(label=label, n=n) for n, label in enumerate(list(MARKERS)[1:]))
    form = site.page(FORM.format(to=f"/pay?redirect=303&to={echo}", fields=fields))
    with Served(home, env={"HANDRAIL_DEBUG": "1"}) as app:
        page = app.page = playwright.chromium.connect_over_cdp(app.url).contexts[0].new_page()
        page.goto(site.url + form)
        for label, value in MARKERS.items():
            page.get_by_label(label).press_sequentially(value)
        page.get_by_role("button", name="Show").click()
        page.get_by_role("button", name="Pay").click(no_wait_after=True)
        question = app.question()
        pictures = lambda: [path for path in (home / "pictures").rglob("*") if path.is_file()]  # noqa: E731
        before = len(until(pictures, "a picture", page))
        app.answer(question, "approve")
        app.outcome(question)
        with ThreadPoolExecutor(1) as person:  # a card's number in an address is asked about
            asked = person.submit(until, lambda: app.of("question")[1:], "a second question")
            asked.add_done_callback(lambda _: app.answer(asked.result()[0], "approve"))
            page.goto(f"{site.url}{echo}?q={quote(said)}")
        page.evaluate(f"void fetch('/notes', {{method: 'POST', body: {json.dumps(json.dumps({'note': said}))}}})")
        until(lambda: len(pictures()) > before, "another picture", page)
        written = {"log": app.errors().encode(), "events": json.dumps(app.of("action") + app.of("outcome")).encode()}
        written |= {f"open {path.name}": path.read_bytes() for path in home.glob("journal*")}
    assert quote_plus(values[0]).encode() in site.received("/pay")[0].body
    for suffix in ("html", "json"):
        export = [sys.executable, "-m", "handrail_desktop", "export", "last", "-o", home / f"task.{suffix}"]
        subprocess.run(export, env=app.environment, check=True, capture_output=True)
    own = [path for path in home.rglob("*") if path.is_file() and not path.is_relative_to(home / "browser")]
    written |= {str(path): path.read_bytes() for path in own}
    written |= {f"picture {path.name}": text_in(path.read_bytes()).encode() for path in pictures()}
    legible = b" ".join(data for name, data in written.items() if name.startswith("picture"))
    assert any(word in legible for word in (b"Checkout", b"Total", b"Card number"))  # the banner may cover the heading
    forms = {form for value in values for form in (value, quote(value), quote_plus(value), value[:9])}
    assert [(name, form) for name, data in written.items() for form in forms if form.encode() in data] == []
    assert [path for path in (home, *own) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    remembered = [path for name in ("Login Data*", "Web Data*") for path in (home / "browser").rglob(name)]
    assert remembered
    assert [(path, value) for path in remembered for value in values if value.encode() in path.read_bytes()] == []
