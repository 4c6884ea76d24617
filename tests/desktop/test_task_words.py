"""What the window calls a task, and how it sums one up."""

from dataclasses import replace

from handrail.journal.records import Decider
from handrail.journal.report import short_report, title
from handrail_policies.actions import Kind, Risk, State
from handrail_policies.wording import Wording
from tests.support.journals import action, task

SENT = {"sent_at": 1001.0, "state": State.CONFIRMED}
EDIT = replace(action(risk=Risk.MEDIUM, kind=Kind.EDIT, **SENT), sentence=Wording.verbatim("Changed last name"))


def test_a_task_with_no_goal_is_named_after_the_weightiest_thing_that_it_sent():
    basket, refused = action(risk=Risk.LOW, kind=Kind.BASKET, **SENT), action(state=State.REFUSED)
    assert title(task(), [basket, EDIT, refused, action(**SENT | {"state": State.FAILED})]).en == "Changed last name"
    assert title(task(), [EDIT, action(**SENT)]).en == "Pay, and 1 more action"
    assert title(task(sites=("shop.test",)), [basket, refused]).en == "Shopper on shop.test"
    assert title(task(goal="Buy a book"), [EDIT]) == "Buy a book"


def test_the_report_says_who_kept_each_action_from_being_sent():
    actions = [
        action(decided_by=Decider.PERSON, **SENT),
        *(action(decided_by=by, state=State.REFUSED) for by in (Decider.PERSON, Decider.PERSON, Decider.POLICY)),
        action(decided_by=Decider.NOBODY, state=State.EXPIRED),
        action(),
    ]
    assert short_report(task(), actions).en == (
        "1 action was sent with your approval. You refused 2 actions. Handrail stopped 1 action. "
        "1 action got no answer, and was not sent."
    )
