"""What the journal's states are called, for people."""

from handrail.journal.records import ActionRecord, Decider, TaskState
from handrail_policies.actions import Channel, Risk, State
from handrail_policies.wording import Wording

TASK_STATES = {
    TaskState.RUNNING: Wording("Running", "进行中"),
    TaskState.FINISHED: Wording("Finished", "已完成"),
    TaskState.LEFT: Wording("Agent left", "智能体已离开"),
    TaskState.IDLE: Wording("Went idle", "已闲置"),
    TaskState.STOPPED: Wording("Stopped", "已停止"),
    TaskState.INTERRUPTED: Wording("Interrupted", "已中断"),
}
RISKS = {
    Risk.LOW: Wording("Low risk", "低风险"),
    Risk.MEDIUM: Wording("Medium risk", "中风险"),
    Risk.HIGH: Wording("High risk", "高风险"),
}
OUTCOMES = {
    State.PROCESSING: Wording("Processing", "处理中"),
    State.CONFIRMED: Wording("Confirmed", "已确认"),
    State.UNCERTAIN: Wording("Uncertain", "不确定"),
    State.FAILED: Wording("Failed", "失败"),
    State.REFUSED: Wording("Refused", "已拒绝"),
    State.EXPIRED: Wording("Expired", "已过期"),
    State.WITHDRAWN: Wording("Withdrawn", "已撤回"),
    State.UNDONE: Wording("Undone", "已撤销"),
}
DECIDERS = {
    Decider.POLICY: Wording("The policy", "策略"),
    Decider.PERSON: Wording("The person", "本人"),
    Decider.STAND_IN: Wording("The lab, standing in for the person", "实验室（代替本人）"),
    Decider.NOBODY: Wording("Nobody", "无人"),
}
CHANNELS = {
    Channel.WEB: Wording("Web", "网页"),
    Channel.API: Wording("API", "API"),
    Channel.CUSTOMER_SERVICE: Wording("Customer service", "客服"),
    Channel.OUTSIDE: Wording("Outside the browser", "浏览器之外"),
}


def standing(action: ActionRecord) -> Wording:
    """Its outcome, or how far it has got without one."""
    if action.state is not None:
        return OUTCOMES[action.state]
    return Wording("Waiting", "等待中") if action.sent_at is None else Wording("Sent", "已发出")
