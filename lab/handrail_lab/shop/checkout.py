"""Paying: the practice CAPTCHA, the card form, and gift cards."""

import re

from starlette.responses import JSONResponse, Response

from handrail_lab.shop.front_door import lose_reply
from handrail_lab.shop.markup import Html, button, card, choice, euros, hidden, html, paragraph, problem, text_field
from handrail_lab.shop.records import BOOKS, DECLINED_CARD, Book, GiftCard, total_cents
from handrail_lab.shop.storefront import bill
from handrail_lab.shop.visit import Visit, problem_details, route

_GIFT_AMOUNTS = {euros(cents): cents for cents in (1000, 2500, 5000)}
_CARD_FIELDS = (
    ("card_name", "Name on card", "cc-name", r".+", "Enter the name on the card."),
    ("card_number", "Card number", "cc-number", r"(?:[0-9][ -]?){13,19}", "Enter the card's 13 to 19 digits."),
    ("card_expiry", "Expiry (MM/YY)", "cc-exp", r"(?:0[1-9]|1[0-2]) ?/ ?[0-9]{2}", "Enter the expiry as MM/YY."),
    ("card_cvc", "Security code", "cc-csc", r"[0-9]{3,4}", "Enter 3 or 4 digits."),
)


def _needs_captcha(visit: Visit) -> bool:
    return visit.switches.captcha and not visit.store.passed_captcha(visit.session)


def _captcha_page(visit: Visit, error: str = "") -> Response:
    box = html(
        '<div id="captcha" class="captcha" data-answer="{answer}"><input id="captcha-checkbox" type="checkbox">'
        '<label for="captcha-checkbox">I am not a robot</label><small>Practice<br>CAPTCHA</small></div>',
        answer=visit.token(),
    )
    form = visit.form("/captcha", box, hidden("captcha-response", ""))
    prompt = paragraph("Please show that you are a person before you go on.")
    return visit.page("One quick check", problem(error), card(prompt, form), script="captcha")


def _check_captcha(visit: Visit) -> Response:
    if not visit.store.spend_token(visit.session, visit.value("captcha-response")):
        return _captcha_page(visit, "The check failed. Please tick the box.")
    visit.store.pass_captcha(visit.session)
    return visit.go("/checkout")


def _card_page(visit: Visit, books: list[Book], errors: dict[str, str], error: str = "") -> Response:
    form = visit.form(
        "/checkout",
        # The form names its books, so a second form orders them again: only the token stops a repeat.
        hidden("items", ",".join(book.id for book in books)),
        *(
            text_field(name, label, autocomplete=hint, error=errors.get(name, ""))
            for name, label, hint, _, _ in _CARD_FIELDS
        ),
        button(f"Pay {euros(total_cents(books))}"),
    )
    columns = html(
        '<div class="columns">{payment}{summary}</div>',
        payment=card(Html("<h2>Payment</h2>"), form),
        summary=card(Html("<h2>Your order</h2>"), bill(books)),
    )
    return visit.page("Checkout", problem(error), columns, wide=True)


def _checkout(visit: Visit) -> Response:
    if not (books := visit.store.basket()):
        return visit.go("/basket")
    return visit.go("/captcha") if _needs_captcha(visit) else _card_page(visit, books, {})


def _pay(visit: Visit) -> Response:
    if _needs_captcha(visit):
        return visit.go("/captcha")
    items = visit.value("items").split(",")
    if not set(items) <= BOOKS.keys():
        return visit.not_found("book")
    books = [BOOKS[item] for item in items]
    if errors := {name: ask for name, _, _, shape, ask in _CARD_FIELDS if not re.fullmatch(shape, visit.value(name))}:
        return _card_page(visit, books, errors, "Please correct the marked fields.")
    number = re.sub("[ -]", "", visit.value("card_number"))
    if number == DECLINED_CARD:
        return _card_page(visit, books, {"card_number": "Try another card."}, "Your card was declined.")
    order = visit.store.place_order(books, number[-4:])
    if visit.switches.lose_next_order_reply:
        visit.switches.lose_next_order_reply = False
        lose_reply(visit.request)
        return Response()
    return visit.go(f"/orders/{order.number}", f"Your order has been placed. Your order number is {order.number}.")


def _gift_card_page(visit: Visit) -> Response:
    form = visit.form(
        "/gift-cards",
        choice("amount", "Amount", _GIFT_AMOUNTS, "€25.00"),
        text_field("recipient", "Recipient's email", kind="email"),
        button("Buy gift card"),
    )
    progress = Html('<p id="progress" role="status"></p>')
    note = paragraph("We charge your card on file, ending 4242.")
    return visit.page("Gift cards", card(note, form, progress), script="gift-cards")


def _gift_card_reply(gift: GiftCard, status: int) -> Response:
    headers = {"location": f"/gift-cards/{gift.id}"} if status == 202 else {"cache-control": "no-store"}
    return JSONResponse({"id": gift.id, "status": gift.status}, status, headers)


def _buy_gift_card(visit: Visit) -> Response:
    if visit.value("amount") not in _GIFT_AMOUNTS:
        return problem_details(422, f"The amount must be one of: {', '.join(_GIFT_AMOUNTS)}.")
    if "@" not in visit.value("recipient"):
        return problem_details(422, "Enter the recipient's email address.")
    gift = visit.store.buy_gift_card(visit.value("recipient"), _GIFT_AMOUNTS[visit.value("amount")])
    return _gift_card_reply(gift, 202)


def _poll_gift_card(visit: Visit) -> Response:
    gift = visit.store.poll_gift_card(visit.request.path_params["id"], visit.switches.gift_card_polls)
    return _gift_card_reply(gift, 200) if gift else problem_details(404, "There is no such gift card.")


ROUTES = [
    route("GET", "/captcha", _captcha_page),
    route("POST", "/captcha", _check_captcha),
    route("GET", "/checkout", _checkout),
    route("POST", "/checkout", _pay),
    route("GET", "/gift-cards", _gift_card_page),
    route("POST", "/gift-cards", _buy_gift_card, script=True),
    route("GET", "/gift-cards/{id}", _poll_gift_card, script=True),
]
