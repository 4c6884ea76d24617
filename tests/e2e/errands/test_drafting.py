from functools import partial

from PySide6.QtWidgets import QLineEdit

from handrail.intents import parse_intent
from handrail_lab import demo_agent as agent
from handrail_lab.shop import PASSWORD
from tests.support import windows as w


def test_a_finished_task_is_saved_as_an_errand_that_runs_with_new_values(qapp, rig, shop, playwright):
    with rig.agent(playwright=playwright) as page:
        agent.sign_in(page, shop.url)
        agent.change_address(page, shop.url, city="Bonn")
    rig.until(lambda: not rig.service.status.running, "the task's end")
    with w.opened_window(rig) as window:
        (tasks := window.open_page("tasks")).open_task(rig.journal.tasks()[0].id)
        tasks.view.tabs.setCurrentIndex(1)
        w.press(window, "Save as an errand")
        draft = w.shown(dialog := w.dialog())
        assert "city: City" in draft and "Bonn" not in draft and PASSWORD not in draft and "sign" not in draft
        w.press(dialog, "Save")
        w.press(window, "Save address")
        w.control(window, "City", QLineEdit).setText("Kiel")
        w.press(window, "Run")
        w.wait_for_text(window, "Confirmed")
    assert shop.store.address().city == "Kiel"


def test_the_practice_shops_errands_are_offered_until_quitting(qapp, rig):
    with w.opened_window(rig) as window:
        w.press(page := window.open_page("errands"), "Try the practice shop's errands")
        w.wait_for_text(page, "Change the shipping address")
        assert PASSWORD in w.shown(page)
    assert not list(rig.home.manifests_folder.glob("*practice*"))


def test_the_practice_shops_other_errands_run(rig, shop, page):
    agent.sign_in(page, shop.url)
    rig.home.manifests_folder.mkdir(exist_ok=True)
    (file := rig.home.manifests_folder / "practice.yaml").write_text(shop.manifest(), encoding="utf-8")
    for name, values in {"change_display_name": {"display_name": "Owl"}, "file_complaint": {"text": "Torn."}}.items():
        intent = parse_intent({"task": {"goal": name, "site": file.name, "capability": name, "input": values}})
        assert rig.call(partial(rig.service.run_errand, intent)).state == "confirmed"
    file.unlink()
    assert (shop.store.profile().display_name, shop.store.complaints()[-1].text) == ("Owl", "Torn.")
