"""Complaints, which can be withdrawn, and feedback, which cannot."""

from starlette.responses import Response

from handrail_lab.shop.markup import Html, button, card, choice, html, join, paragraph, text_area
from handrail_lab.shop.records import EARLIER_ORDER
from handrail_lab.shop.visit import Visit, route

_EMPTY = "Write a few words first."


def _complaints_page(visit: Visit, error: str = "", order_error: str = "") -> Response:
    numbers = [order.number for order in (EARLIER_ORDER, *visit.store.orders())]
    form = visit.form(
        "/complaints",
        choice("order_number", "Order", numbers, visit.value("order_number"), error=order_error),
        text_area("text", "What went wrong?", visit.value("text"), error=error),
        button("File complaint"),
    )
    rows = join(
        html(
            '<tr><td><a href="/complaints/{reference}">{reference}</a></td><td>{status}</td></tr>',
            reference=complaint.reference,
            status=complaint.status.title(),
        )
        for complaint in visit.store.complaints()
    )
    return visit.page(
        "File a complaint", card(form), card(html("<table>{rows}</table>", rows=rows)) if rows else Html()
    )


def _file(visit: Visit) -> Response:
    if not visit.store.order(visit.value("order_number")):
        return _complaints_page(visit, order_error="Choose one of your orders.")
    if not visit.value("text"):
        return _complaints_page(visit, _EMPTY)
    reference = visit.store.file_complaint(visit.value("order_number"), visit.value("text")).reference
    return visit.go(f"/complaints/{reference}", f"Your complaint has been filed. Your reference is {reference}.")


def _complaint(visit: Visit) -> Response:
    if not (complaint := visit.store.complaint(visit.request.path_params["reference"])):
        return visit.not_found("complaint")
    facts = html(
        '<p>About {order} · Status: <strong id="status">{status}</strong></p><blockquote>{text}</blockquote>',
        order=complaint.order_number,
        status=complaint.status.title(),
        text=complaint.text,
    )
    withdraw = Html()
    if complaint.status == "open":
        withdraw = visit.form(f"/complaints/{complaint.reference}/withdraw", button("Withdraw complaint", "plain"))
    return visit.page(f"Complaint {complaint.reference}", card(facts, withdraw))


def _withdraw(visit: Visit) -> Response:
    if not (complaint := visit.store.complaint(visit.request.path_params["reference"])):
        return visit.not_found("complaint")
    visit.store.withdraw_complaint(complaint.reference)
    return visit.go(f"/complaints/{complaint.reference}", "Your complaint has been withdrawn.")


def _feedback_page(visit: Visit, error: str = "") -> Response:
    form = visit.form("/feedback", text_area("message", "Your message", error=error), button("Send feedback"))
    return visit.page("Feedback", card(paragraph("Tell us what you think of the shop."), form))


def _send_feedback(visit: Visit) -> Response:
    if not visit.value("message"):
        return _feedback_page(visit, _EMPTY)
    visit.store.add_feedback(visit.value("message"))
    return visit.page("Thanks!")


ROUTES = [
    route("GET", "/complaints", _complaints_page),
    route("POST", "/complaints", _file),
    route("GET", "/complaints/{reference}", _complaint),
    route("POST", "/complaints/{reference}/withdraw", _withdraw),
    route("GET", "/feedback", _feedback_page),
    route("POST", "/feedback", _send_feedback),
]
