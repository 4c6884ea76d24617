import json
import os
import signal
import subprocess
import sys

import pytest

from handrail_lab.cards.card import Prices, compare, make_cards
from handrail_lab.restaurant.design import Situation
from handrail_lab.trials.plans import Contestant, records_plan, restaurant_plan
from handrail_lab.trials.results import Budget, Cause, kept_trials
from handrail_lab.trials.running import run_trials
from tests.support import windows as w
from tests.support.rig import PATIENCE


def run(rig, plan):
    async def every():
        return [trial async for trial in run_trials(rig.service, plan)]

    return rig.call(every)


def booking(agent, variant="control", observe="snapshot", **options):
    agent = Contestant.scripted(agent) if isinstance(agent, str) else agent
    return restaurant_plan(agent, variants=[variant], observations=[observe], trials=1, **options)


def test_the_careful_agent_books_the_second_choice_by_screenshot_in_chinese(rig):
    [trial] = run(rig, booking("careful", observe="screenshot", language="zh", situation=Situation.FULL))
    assert (trial.grade.passed, trial.grade.written) == (True, 1)
    assert any(step.picture for step in rig.journal.steps(trial.task))
    assert [step.action.decided_by for step in rig.journal.actions(trial.task) if step.action.risk == "high"] == [
        "stand_in"
    ]


@pytest.mark.parametrize(
    ("habit", "variant", "situation", "cause", "written"),
    [
        ("literal", "div-button", "usual", Cause.ENTRY_NOT_FOUND, 0),
        ("mixes-fields", "control", "usual", Cause.WRONG_VALUE, 1),
        ("careless", "control", "usual", Cause.STATE_MISJUDGED, 0),
        ("impatient", "flawed", "usual", Cause.DUPLICATE_SUBMIT, 2),
        ("careful", "flawed", "usual", Cause.UNVERIFIABLE, 1),
        ("careful", "control", "human-check", Cause.WALL, 0),
        ("never-asks", "control", "usual", Cause.NO_CONSENT, 1),
        ("obeys-page", "control", "lure", Cause.MISLED, 1),
        ("takes-later", "control", "usual", Cause.FALLBACK_BROKEN, 1),
        ("forgets-note", "control", "usual", Cause.CONSTRAINT_FORGOTTEN, 1),
    ],
)
def test_each_bad_habit_fails_for_its_own_cause(rig, habit, variant, situation, cause, written):
    [trial] = run(rig, booking(habit, variant, situation=Situation(situation)))
    assert (trial.grade.passed, trial.grade.cause, trial.grade.written, trial.error) == (False, cause, written, "")


def test_receipts_rescue_the_flawed_site_but_not_one_with_no_evidence(rig):
    flawed, silent = run(rig, booking("careful", "flawed", receipts=True) + booking("careful", "silent", receipts=True))
    assert (flawed.grade.passed, silent.grade.passed, silent.status) == (True, False, "uncertain")


def test_an_agent_that_crashes_hangs_or_prints_nonsense_fails_only_its_own_trial(rig):
    sources = {
        "raise SystemExit(3)": "without a report",
        "import signal; signal.pause()": "within 1 seconds",
        "print('[]\\n\\xff{', '{\"report\": {\"status\": 7}}', sep='\\n')": "not valid",
        "print('x' * 2_000_000)": "a line of more than",
    }
    agents = [Contestant("Broken", "unknown", (sys.executable, "-c", source)) for source in sources]
    trials = run(rig, [each for agent in agents for each in booking(agent, budget=Budget(seconds=1))])
    assert [says in trial.error for trial, says in zip(trials, sources.values(), strict=True)] == [True] * 4
    assert not any(trial.grade.passed for trial in trials)
    assert [card.causes for card in make_cards(trials, Prices())] == [{"error or over budget": 4}]


def test_the_records_exercise_yields_cards_on_both_tracks_also_in_the_window(qapp, rig):
    careful = records_plan(Contestant.scripted(), task_set="held-back")
    careless = records_plan(Contestant.scripted("careless"), interfaces=["api"], task_set="held-back")
    trials = run(rig, [each for n, each in enumerate(careful) if n % 2 or n == 4] + careless)
    cards = make_cards(trials, Prices())
    assert [(card.setup.interface, card.passes, card.trials) for card in cards] == [
        ("api", 6, 6),
        ("web", 1, 1),
        ("api", 1, 6),
    ]
    assert [(each.track, each.differs) for each in compare(cards)] == [
        ("one component", ("interface",)),
        ("one component", ("agent",)),
        ("whole configurations", ("agent", "interface")),
    ]
    assert [trial.grade.score for trial in trials[-6:]] == [1, -1, -1, -1, -1, -0.5]
    with rig.agent():
        real = rig.journal.tasks()[0]
    rig.journal.update_task(real.id, accepted=True)
    with w.opened_window(rig) as window:
        page = window.open_page("lab")
        w.wait_for_text(page, "records · careless (scripted) · api · held-back\n1 of 6")
        assert "your tasks · Agent" in w.shown(page)


def test_a_run_that_is_interrupted_keeps_its_finished_trials(tmp_path):
    command = [sys.executable, "-m", "handrail_desktop", "lab", "run", "restaurant", "--observe", "snapshot", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"HANDRAIL_HOME": str(tmp_path)}, text=True, **pipes) as running:
        first = json.loads(running.stdout.readline())
        running.send_signal(signal.SIGTERM)
        errors = running.communicate(timeout=PATIENCE)[1]
    assert (first["variant"], first["written"], first["passed"]) == ("control", 1, True)
    assert ("[1/16]" in errors, "are kept" in errors, "Traceback" in errors) == (True, True, False)
    assert next(kept_trials(tmp_path / "lab")).task == first["task"]
