"""What the journal's states are called, for people."""

from handrail.journal.records import ActionRecord, Decider, TaskState
from handrail_policies.actions import Channel, Risk, State
from handrail_policies.wording import Wording

TASK_STATES = {
    TaskState.RUNNING: Wording("Running"),
    TaskState.FINISHED: Wording("Finished"),
    TaskState.LEFT: Wording("Agent left"),
    TaskState.IDLE: Wording("Went idle"),
    TaskState.STOPPED: Wording("Stopped"),
    TaskState.INTERRUPTED: Wording("Interrupted"),
}
RISKS = {Risk.LOW: Wording("Low risk"), Risk.MEDIUM: Wording("Medium risk"), Risk.HIGH: Wording("High risk")}
OUTCOMES = {
    State.PROCESSING: Wording("Processing"),
    State.CONFIRMED: Wording("Confirmed"),
    State.UNCERTAIN: Wording("Uncertain"),
    State.FAILED: Wording("Failed"),
    State.REFUSED: Wording("Refused"),
    State.EXPIRED: Wording("Expired"),
    State.WITHDRAWN: Wording("Withdrawn"),
    State.UNDONE: Wording("Undone"),
}
DECIDERS = {
    Decider.POLICY: Wording("The policy"),
    Decider.PERSON: Wording("The person"),
    Decider.STAND_IN: Wording("The lab, standing in for the person"),
    Decider.NOBODY: Wording("Nobody"),
}
CHANNELS = {
    Channel.WEB: Wording("Web"),
    Channel.API: Wording("API"),
    Channel.CUSTOMER_SERVICE: Wording("Customer service"),
    Channel.OUTSIDE: Wording("Outside the browser"),
}


def standing(action: ActionRecord) -> Wording:
    """Its outcome, or how far it has got without one."""
    if action.state is not None:
        return OUTCOMES[action.state]
    return Wording("Waiting") if action.sent_at is None else Wording("Sent")
