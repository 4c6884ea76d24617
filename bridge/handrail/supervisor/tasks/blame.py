"""Which act a request is blamed on."""

from dataclasses import replace

from handrail.supervisor.tasks.act import Act
from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.causes import carries_any, is_explained
from handrail_policies.risk import judge
from handrail_policies.services import is_payment_provider


def blame(action: Action, latest: Act | None, earlier: list[Act], referrer: str) -> tuple[Act | None, Action]:
    """The act that a request is weighed with, and the request set beside it."""
    own = replace(latest.beside(action), spent=_is_spent(latest, action)) if latest else action
    # A page that is being left may still send what it had put off.
    earlier = [act for act in earlier if not act.left or (not act.asked and _may_be_from(act, action, referrer))]
    # A provider's page talks to it from the start, and says so when it charges.
    earlier = [act for act in earlier if not (act.previewed and is_payment_provider(action.url))]
    if not earlier:
        return latest, own
    if is_explained(own, judged := judge(own)):
        earlier = [act for act in earlier if latest and _may_be_owed(act, latest, own, judged)]
    elif judged.unsure:
        earlier = [act for act in earlier if _says_more(act, own)]
    for act in earlier:
        if not carries_any(action, act.typed_since) and judge(blamed := act.beside(action)).risk is Risk.HIGH:
            return act, blamed
    return latest, own


def _says_more(act: Act, own: Action) -> bool:
    """The write asks in any case. An earlier act must not cost it its total, or offer only a caption as vague."""
    loses_total = act.could.kind is Kind.PAYMENT and own.page_total and not act.scene.page_total
    return not (act.could.unsure or loses_total)


def _may_be_owed(act: Act, latest: Act, own: Action, judged: Judgement) -> bool:
    """A write that fits the latest act may yet be an earlier one's, which a script sends only now."""
    if own.resource_type == "document" or judged.risk is Risk.HIGH or act.asked or act.used or act.previewed:
        return False
    # Almost any write fits "Close" or "Save", and a toast outlasts its page.
    return act.scene.page_url == own.page_url or (judged.kind is Kind.EDIT and latest.follows == act.step_id)


def _may_be_from(act: Act, action: Action, referrer: str) -> bool:
    return action.resource_type == "ping" or referrer == act.scene.page_url


def _is_spent(act: Act, action: Action) -> bool:
    """What is sent after further typing more likely saves that. A grave act needs more than likelihood."""
    if not act.typed_since:
        return False
    return act.done or not act.is_grave or carries_any(action, act.typed_since)
