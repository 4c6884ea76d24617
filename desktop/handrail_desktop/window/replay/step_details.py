"""Everything that is known of one step."""

from PySide6.QtWidgets import QFrame, QLayout

from handrail.journal import Journal, names
from handrail.journal.records import ActionRecord, Decider, StepRecord
from handrail_desktop.window.desk import Desk
from handrail_desktop.window.kit import marks
from handrail_desktop.window.kit.controls import Button, Chip, Text
from handrail_desktop.window.kit.language import clock, duration, joined
from handrail_desktop.window.kit.panels import STRETCH, Fold, Part, changes_table, column, facts, frame, row
from handrail_desktop.window.kit.pictures import Picture, decode
from handrail_desktop.window.questions.particulars import REQUEST, request_text
from handrail_policies.wording import Wording

BEFORE, AFTER = Wording("Before", "之前"), Wording("After", "之后")
_DECIDERS = {**names.DECIDERS, Decider.PERSON: Wording("You", "你"), Decider.POLICY: Wording("Your policy", "你的策略")}
_WAITED = Wording("{decider}, after {time}", "{decider}（等待了 {time}）")
_UNSURE = Wording(
    "Handrail cannot tell whether this went through, and will not send it again. Look on the site, then say what you found.",
    "Handrail 无法确定这一操作是否成功，也不会重新发送。请到网站上查看，再告知结果。",
)


def step_details(desk: Desk, step: StepRecord, picture_before: str | None) -> list[Part]:
    action = step.action
    chips = [Chip(marks.RISKS[action.risk]), Chip(marks.outcome(action))] if action else []
    head = column(Text(step.sentence, "heading").selectable(), row(*chips, STRETCH, gap=6) if chips else None, gap=8)
    table = facts(
        (Wording("Receipt", "凭据"), action and action.reference),
        (Wording("Amount", "金额"), action and action.amount),
        (Wording("Why?", "为什么？"), action and action.reason),
        (Wording("Decided by", "决定者"), action and _decision(action)),
        (Wording("Outcome", "处理结果"), action and action.finding),
        (Wording("Evidence", "证据"), action and action.evidence),
        (Wording("Input", "输入"), step.input),
        (Wording("Result", "结果"), step.result),
        (Wording("Agent says", "智能体称"), step.why),
        (Wording("Page", "页面"), action.page_url if action else step.url),
        (Wording("Channel", "渠道"), joined(names.CHANNELS[step.channel], step.site)),
        (Wording("Time", "时间"), clock(step.at, seconds=True)),
        gap=6,
    )
    parts: list[Part] = [head, settling(desk, step) if action and action.needs_check else None]
    parts += [_pictures(desk.journal, step, picture_before), table]
    if action:
        parts.append(changes_table(action.changes, BEFORE, AFTER) if action.changes else None)
        parts.append(Fold(REQUEST, lambda: request_text([f"{action.method} {action.url}"], action.request)))
    return parts


def settling(desk: Desk, step: StepRecord) -> QFrame:
    assert step.action is not None
    address = page_address(step.action.page_url or step.action.url)

    def settle(worked: bool) -> None:
        desk.ask(lambda: desk.service.settle(step.id, worked=worked))

    check = Button(
        Wording("Check on the site", "到网站上核实"),
        lambda: desk.ask(lambda: desk.service.open_for_person(address)),
        "primary",
    )
    check.setEnabled(bool(address))
    worked = Button(Wording("It went through", "已成功"), lambda: settle(True))
    failed = Button(Wording("It did not", "未成功"), lambda: settle(False))
    return frame(column(Text(_UNSURE), row(check, worked, failed, STRETCH), margins=12), "caution")


def page_address(url: str) -> str:
    """The site's front page. The action's own address is not opened: a link can be what pays."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.partition('/')[0].partition('?')[0]}/" if scheme in ("http", "https") else ""


def _decision(action: ActionRecord) -> Wording | None:
    if action.decided_by is Decider.NOBODY and action.state is None:
        return None
    decider = _DECIDERS[action.decided_by]
    return _WAITED.format(decider=decider, time=duration(action.waited)) if action.waited >= 0.5 else decider


def _pictures(journal: Journal, step: StepRecord, picture_before: str | None) -> QLayout | None:
    before = decode(journal.picture(picture_before)) if picture_before else None
    after = decode(journal.picture(step.picture)) if step.picture else None
    if not before and not after:
        return None
    pair = row(gap=12)
    for name, pixmap, outlined in ((BEFORE, before, True), (AFTER, after, not before)):
        if pixmap:
            picture = Picture(name, pixmap, step.outline if outlined else None, tallest=340)
            pair.addLayout(column(Text(name, "small"), picture, gap=4), 1)
    if not (before and after):
        pair.addStretch(1)
    return pair
