"""The window says how things stand."""

from PySide6.QtWidgets import QLineEdit

from handrail_lab import demo_agent
from tests.support import windows as w


def test_a_paused_task_says_so_in_its_row_and_at_its_head(qapp, rig, site, page):
    page.goto(site.url + site.page("<h1>Hello</h1>"))
    [running] = rig.service.status.running
    with w.opened_window(rig) as window:
        tasks = window.open_page("tasks")
        tasks.show_list()
        rig.steer("pause")
        w.until(lambda: "Paused" in tasks.list.records.row_at(0).detail.en, "the row")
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
