import keyring.backends.fail

from handrail_lab import demo_agent as agent
from handrail_lab.shop import Address
from tests.support import windows as w
from tests.support.rig import Rig


def test_a_whole_task_is_undone_newest_first_and_the_rest_is_listed(qapp, rig, shop, playwright):
    with rig.agent(playwright=playwright) as page:
        agent.sign_in(page, shop.url)
        agent.change_address(page, shop.url, city="Bonn")
        agent.send_feedback(page, shop.url)
        agent.change_address(page, shop.url, city="Kiel")
    rig.until(lambda: not rig.service.status.running, "the task's end")
    with w.opened_window(rig) as window:
        window.open_task(rig.journal.tasks()[0].id)
        w.press(window, "Undo this task")
        w.press(w.dialog(), "Undo all")
        w.until(lambda: shop.store.address().city == "Bonn")
        w.wait_for_text(window, "2 changes were undone. 1 was not:")
        assert "Handrail cannot take this back" in w.shown(window)
    assert [each.city for each in shop.store.history(Address)] == ["Bonn", "Kiel", "Bonn", Address().city]


def test_with_no_keyring_quitting_warns_and_the_entry_is_then_shown_as_lost(qapp, shop, playwright, tmp_path):
    with Rig(tmp_path / "home", keyring=keyring.backends.fail.Keyring()) as rig:
        with rig.agent(playwright=playwright) as page:
            agent.sign_in(page, shop.url)
            agent.edit_profile(page, shop.url)
        rig.until(lambda: not rig.service.status.running, "the task's end")
        with w.opened_window(rig) as window:
            quits = []
            window.quit_wanted.connect(lambda: quits.append(True))
            window.leave()
            assert ("Quitting loses the undo of 1 change" in w.shown(w.dialog()), quits) == (True, [])
            w.press(w.dialog(), "Quit anyway")
            assert quits
    with Rig(tmp_path / "home", keyring=keyring.backends.fail.Keyring()) as rig, w.opened_window(rig) as window:
        w.wait_for_text(page := window.open_page("undo"), "The earlier values are lost")
        assert "Earlier values lost" in w.shown(page)
        assert "Can be restored" not in w.shown(page) and not w.controls(page, "Undo this")
