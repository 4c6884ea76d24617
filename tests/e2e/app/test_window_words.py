"""The window says how things stand."""

import pytest
from PySide6.QtWidgets import QLineEdit, QScrollArea, QTabWidget, QWidget

from handrail_desktop.window.pages import PAGES, SET_UP
from handrail_desktop.window.pages.policy import PolicyPage
from handrail_lab import demo_agent
from tests.support import windows as w
from tests.support.rig import Rig
from tests.support.ways_out import form, press


def test_a_paused_task_says_so_in_its_row_and_at_its_head(qapp, rig, site, page):
    page.goto(site.url + site.page("<h1>Hello</h1>"))
    [running] = rig.service.status.running
    with w.opened_window(rig) as window:
        tasks = window.open_page("tasks")
        tasks.show_list()
        rig.steer("pause")
        w.until(lambda: "Paused" in tasks.list.records.row_at(0).marks[-1].words.en, "the row")
        tasks.open_task(running.task_id)
        w.wait_for_text(tasks.view, "Paused")
        rig.steer("resume")
        w.wait_for_text(tasks.view, "Running")


def test_a_task_with_no_goal_is_called_by_the_field_that_it_changed(qapp, rig, shop, page):
    demo_agent.sign_in(page, shop.url)
    page.goto(f"{shop.url}/account/profile")
    page.get_by_label("Display name").fill("Marsh")
    demo_agent.submit(page, "Save profile")
    with w.opened_window(rig) as window:
        tasks = window.open_page("tasks")
        tasks.show_list()
        w.wait_for_text(tasks, "Changed display name on Lantern Books", page)


def test_a_cap_with_words_that_are_not_understood_is_not_saved(qapp, rig):
    with w.opened_window(rig) as window:
        policy = window.open_page("policy")
        w.control(policy, "Spend at most", QLineEdit).setText("100 a month")
        w.press(policy, "Save limits")
        w.wait_for_text(policy, "“100 a month” is not an amount")
    assert rig.service.policy_file.policy.limits.spend is None


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_opens_and_fits_the_narrowest_window(qapp, rig, language):
    with w.opened_window(rig, language) as window:
        window.resize(window.minimumSize())
        for name in (page.name for page in PAGES):
            page = window.open_page(name)
            for tabs, index in [(t, n) for t in page.findChildren(QTabWidget) for n in range(t.count())] or [(None, 0)]:
                if tabs:
                    tabs.setCurrentIndex(index)
                w.settle()
                areas = filter(QWidget.isVisible, page.findChildren(QScrollArea))
                assert all(area.widget().width() <= area.viewport().width() for area in areas), (name, index)
                assert page.minimumSizeHint().width() <= page.width(), name


def test_the_sidebar_says_where_the_key_is(qapp, rig, tmp_path, monkeypatch):
    with w.opened_window(rig) as window:
        window.resize(1240, 820)
        w.wait_for_text(window.sidebar, "Keyring in use")
    monkeypatch.setenv("HANDRAIL_KEY_FILE", str(tmp_path / "key"))
    with Rig(tmp_path / "home") as other, w.opened_window(other) as window:
        window.resize(1240, 820)
        w.wait_for_text(window.sidebar, "Key file in use")


def test_set_up_is_one_entry_of_the_sidebar_and_reopens_its_last_tab(qapp, rig):
    with w.opened_window(rig) as window:
        window.resize(1240, 820)
        assert not w.controls(window.sidebar, "Policy")
        w.press(window.sidebar, "Set-up")
        window.tabs.setCurrentIndex(SET_UP.pages.index(PolicyPage))
        w.press(window.sidebar, "Undo")
        assert not window.tabs.isVisible()
        w.press(window.sidebar, "Set-up")
        w.wait_for_text(window, "Limits for each task")


def test_what_waits_is_listed_until_it_is_answered(qapp, rig, site, page, to):
    with w.opened_window(rig) as window:
        waiting = window.open_page("waiting")
        w.wait_for_text(waiting, "Nothing waits for you")
        page.goto(site.url + site.page(form(to)))
        press(page)
        question = rig.question()
        w.wait_for_text(waiting, "Pay €41.50 to 127.0.0.1?", page)
        assert w.control(window.sidebar, "Waiting for you").accessibleDescription() == "1"
        rig.deny(question)
        w.wait_for_text(waiting, "Nothing waits for you", page)
