"""Each real assistant is connected, buys, waits a minute for a yes, gets a no with its reason, and meets a pause."""

import re
import sys
import threading

import pytest

from handrail.protocol.commands import Answer
from tests.compatibility.assistants import ASSISTANTS, PROMPT, prompted
from tests.compatibility.test_tools import APPROVAL_SECONDS
from tests.conftest import ISOLATED
from tests.support.rig import Rig
from tests.support.site import Site
from tests.support.ways_out import form


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", ASSISTANTS)
def test_an_assistant_buys_waits_is_refused_and_meets_a_pause(name, assistants_folder, tmp_path):
    (person := tmp_path / "person").mkdir()
    variables = {"HANDRAIL_HOME": str(tmp_path / "handrail"), **ISOLATED}
    handrail = [sys.executable, "-m", "handrail_desktop"]
    with (
        Site() as site,
        Rig(tmp_path / "handrail") as rig,
        prompted(name, assistants_folder, person, handrail, variables) as model,
    ):

        def pay(path):
            model.call("browser_navigate", url=site.url + site.page(form(path)))
            button = re.search(r'"Pay now".*?ref=(\w+)', model.call("browser_snapshot"))[1]
            assert "Handrail: waiting" in model.call("browser_click", target=button)
            return rig.question()

        def wait():
            while re.search(r'"state":\s*"(\w+)"', model.call("wait", task=task))[1] != "ready":
                pass

        task = re.search(r'"id":\s*"(\w+)"', model.call("start_task", goal="Buy the lamp", words=PROMPT))[1]
        threading.Timer(APPROVAL_SECONDS, rig.approve, [pay("/one/pay")]).start()
        assert site.received("/one/pay") == []
        wait()
        assert "A-48213" in model.call("outcomes", task=task)

        question = pay("/two/pay")
        rig.do(Answer(id=question.id, revision=question.revision, answer="deny", reason="Too dear this month"))
        wait()
        assert "Too dear this month" in model.call("outcomes", task=task)

        rig.steer("pause")
        assert "Handrail: paused" in model.call("browser_navigate", url=f"{site.url}/while-paused")
        rig.steer("resume")
        wait()
        model.call("finish", task=task, report="Bought one.", success=True)

        assert [len(site.received(path)) for path in ("/one/pay", "/two/pay", "/while-paused")] == [1, 0, 0]
        assert [(each.goal, each.state) for each in rig.journal.tasks()] == [("Buy the lamp", "finished")]
        print(name, "passes the instructions on:", "Use no other" in str(model.requests[0]))
