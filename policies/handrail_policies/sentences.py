"""An action in plain words: the question that the person is asked, and its line in the timeline."""

import unicodedata

from handrail_policies.actions import Action, Judgement, Kind
from handrail_policies.amounts import format_amount
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

_LONGEST_CAPTION = 60
_CAPTION_AGE_MS = 10_000

_QUESTIONS = {
    Kind.READ: Wording("Open {host}?", "打开 {host}？"),
    Kind.BACKGROUND: Wording("Let the page send data to {host}?", "允许页面向 {host} 发送数据？"),
    Kind.BASKET: Wording("Change the basket on {host}?", "更改 {host} 上的购物车？"),
    Kind.SIGN_IN: Wording("Sign in or out on {host}?", "在 {host} 登录或退出？"),
    Kind.PREVIEW: Wording("Go to the next step on {host}?", "在 {host} 进入下一步？"),
    Kind.SHIPPING_ADDRESS: Wording("Give {host} a shipping address?", "向 {host} 提供收货地址？"),
    Kind.MESSAGE: Wording("Send a message on {host}?", "在 {host} 发送消息？"),
    Kind.EDIT: Wording("Save a change on {host}?", "在 {host} 保存更改？"),
    Kind.OTHER: Wording("Send a request to {host}?", "向 {host} 发送请求？"),
    Kind.PAYMENT: Wording("Pay or order on {host}, for an unknown amount?", "在 {host} 付款或下单（金额未知）？"),
    Kind.DELETE: Wording("Delete something on {host} for good?", "在 {host} 永久删除内容？"),
    Kind.SECURITY: Wording("Change sign-in details or access on {host}?", "更改 {host} 上的登录信息或访问权限？"),
    Kind.BULK: Wording("Change many things at once on {host}?", "在 {host} 一次更改多项内容？"),
    Kind.UNREADABLE: Wording(
        "Send {host} something that Handrail cannot read?", "向 {host} 发送 Handrail 无法读取的内容？"
    ),
}
_LINES = {
    Kind.READ: Wording("Visit to {host}", "访问 {host}"),
    Kind.BACKGROUND: Wording("Background request to {host}", "对 {host} 的后台请求"),
    Kind.BASKET: Wording("Basket change on {host}", "{host} 上的购物车更改"),
    Kind.SIGN_IN: Wording("Sign-in or sign-out on {host}", "{host} 上的登录或退出"),
    Kind.PREVIEW: Wording("Next step or preview on {host}", "{host} 上的下一步或预览"),
    Kind.SHIPPING_ADDRESS: Wording("Shipping address for {host}", "提供给 {host} 的收货地址"),
    Kind.MESSAGE: Wording("Message on {host}", "{host} 上的消息"),
    Kind.EDIT: Wording("Change on {host}", "{host} 上的更改"),
    Kind.OTHER: Wording("Request to {host}", "对 {host} 的请求"),
    Kind.PAYMENT: Wording("Payment or order on {host}, amount unknown", "{host} 上的付款或订单，金额未知"),
    Kind.DELETE: Wording("Deletion on {host}", "{host} 上的删除操作"),
    Kind.SECURITY: Wording("Change of sign-in details or access on {host}", "{host} 上的登录信息或访问权限更改"),
    Kind.BULK: Wording("Bulk change on {host}", "{host} 上的批量更改"),
    Kind.UNREADABLE: Wording("Unreadable request to {host}", "对 {host} 的无法读取的请求"),
}
_PAY = Wording("Pay {amount} to {host}?", "向 {host} 支付 {amount}？")
_PAYMENT = Wording("Payment of {amount} to {host}", "向 {host} 付款 {amount}")
_FINAL_QUESTION = Wording("Do something on {host} that cannot be undone?", "在 {host} 执行无法撤销的操作？")
_FINAL_LINE = Wording("Irreversible action on {host}", "{host} 上无法撤销的操作")
_CAPTIONED = Wording("{sentence} (“{caption}”)", "{sentence}（“{caption}”）")
_NO_HOST = Wording("this page", "此页面")
_SELF_EXPLAINING = frozenset({Kind.READ, Kind.BACKGROUND, Kind.SIGN_IN, Kind.SHIPPING_ADDRESS})


def headline(action: Action, judgement: Judgement) -> Wording:
    """The question. It may quote the control's caption, which is the page's text: redact it before storing it."""
    return _fill(_FINAL_QUESTION if judgement.final else _QUESTIONS[judgement.kind], _PAY, action, judgement)


def summary(action: Action, judgement: Judgement) -> Wording:
    """A timeline line that is true whether or not the action was sent."""
    return _fill(_FINAL_LINE if judgement.final else _LINES[judgement.kind], _PAYMENT, action, judgement)


def _fill(sentence: Wording, priced: Wording, action: Action, judgement: Judgement) -> Wording:
    host = host_of(action.url) or _NO_HOST
    if judgement.kind is Kind.PAYMENT and judgement.amount:
        return priced.format(amount=format_amount(judgement.amount), host=host)
    sentence = sentence.format(host=host)
    caption = _caption(action) if judgement.caused and judgement.kind not in _SELF_EXPLAINING else ""
    return _CAPTIONED.format(sentence=sentence, caption=caption) if caption else sentence


def _caption(action: Action) -> str:
    if action.control is None or action.unwatched or (action.ms_since_click or 0) > _CAPTION_AGE_MS:
        return ""
    # Direction marks and quotes would let a page rewrite the sentence around its caption.
    words = " ".join(action.control.label[:1000].split())
    caption = "".join(char for char in words if unicodedata.category(char)[0] != "C" and char not in "“”").strip()
    # Cutting a long caption could leave half a secret, which redaction would no longer recognise.
    return caption if len(caption) <= _LONGEST_CAPTION else ""
