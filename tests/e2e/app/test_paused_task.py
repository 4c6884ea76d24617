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
