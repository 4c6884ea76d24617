"""Paying: the card form or the provider's, and gift cards."""

import re
from dataclasses import asdict

from starlette.responses import JSONResponse, Response

from handrail_lab.shop.captcha import needs_captcha
from handrail_lab.shop.front_door import lose_reply
from handrail_lab.shop.markup import Html, button, card, choice, euros, hidden, html, paragraph, problem, text_field
from handrail_lab.shop.provider import CARD_FIELDS, Provider
from handrail_lab.shop.records import BOOKS, DECLINED_CARD, Book, GiftCard, total_cents
from handrail_lab.shop.storefront import bill
from handrail_lab.shop.visit import Visit, problem_details, route

_PLACED = "Your order has been placed. Your order number is {}."
_GIFT_AMOUNTS = {euros(cents): cents for cents in (1000, 2500, 5000)}


def _card_page(visit: Visit, books: list[Book], errors: dict[str, str], error: str = "") -> Response:
    form = visit.form(
        "/checkout",
        # The form names its books, so a second form orders them again: only the token stops a repeat.
        hidden("items", ",".join(book.id for book in books)),
        *(
            text_field(name, label, autocomplete=hint, error=errors.get(name, ""))
            for name, label, hint, _, _ in CARD_FIELDS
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
    if needs_captcha(visit):
        return visit.go("/captcha")
    return _provider_page(visit, books) if visit.switches.provider else _card_page(visit, books, {})


def _provider(visit: Visit) -> Provider:
    provider: Provider = visit.request.app.state.provider
    return provider


def _provider_page(visit: Visit, books: list[Book]) -> Response:
    frames = html(
        '<iframe title="Card" src="{url}/card"></iframe><iframe title="Your bank" hidden></iframe>',
        url=_provider(visit).url,
    )
    items = hidden("items", ",".join(book.id for book in books))
    form = visit.form("/checkout/order", items, frames, button(f"Pay {euros(total_cents(books))}"))
    address = html(
        "<address>{name}<br>{street}<br>{post_code} {city}<br>{country}</address>", **asdict(visit.store.address())
    )
    columns = html(
        '<div class="columns">{payment}<div>{summary}{delivery}</div></div>',
        payment=card(Html("<h2>Payment</h2>"), form),
        summary=card(Html("<h2>Your order</h2>"), bill(books)),
        delivery=card(Html("<h2>Deliver to</h2>"), address),
    )
    return visit.page("Checkout", columns, wide=True, script="pay-by-provider")


def _state(visit: Visit) -> Response:
    state = {"captcha": needs_captcha(visit), "csrf_token": visit.token()}
    return JSONResponse(state, headers={"cache-control": "no-store"})


def _books(visit: Visit) -> list[Book]:
    """None at all if one is unknown."""
    items = visit.value("items").split(",")
    return [BOOKS[item] for item in items] if set(items) <= BOOKS.keys() else []


def _begin_charge(visit: Visit) -> Response:
    books, provider = _books(visit), _provider(visit)
    if needs_captcha(visit) or not books:
        return problem_details(409, "Open the checkout again.")
    if not (charge := provider.charge(visit.value("payment_token"), total_cents(books))):
        return problem_details(422, "Enter the card again.")
    bank = f"{provider.url}/3ds/{charge.id}"
    return JSONResponse({"id": charge.id, "status": charge.status, "authentication_url": bank})


def _capture(visit: Visit) -> Response:
    books, provider = _books(visit), _provider(visit)
    charge = provider.charges.get(visit.value("charge"))
    if not (books and charge and charge.cents == total_cents(books) and provider.capture(charge.id)):
        return problem_details(402, "The bank has not authorised this payment.")
    order = visit.store.place_order(books, charge.card[-4:])
    visit.store.leave_notice(visit.session, _PLACED.format(order.number))
    return JSONResponse({"status": "paid", "order_number": order.number})


def _pay(visit: Visit) -> Response:
    if needs_captcha(visit):
        return visit.go("/captcha")
    if not (books := _books(visit)):
        return visit.not_found("book")
    if errors := {name: ask for name, _, _, shape, ask in CARD_FIELDS if not re.fullmatch(shape, visit.value(name))}:
        return _card_page(visit, books, errors, "Please correct the marked fields.")
    number = re.sub("[ -]", "", visit.value("card_number"))
    if number == DECLINED_CARD:
        return _card_page(visit, books, {"card_number": "Try another card."}, "Your card was declined.")
    order = visit.store.place_order(books, number[-4:])
    if visit.switches.lose_next_order_reply:
        visit.switches.lose_next_order_reply = False
        lose_reply(visit.request)
        return Response()
    return visit.go(f"/orders/{order.number}", _PLACED.format(order.number))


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
    route("GET", "/checkout", _checkout),
    route("POST", "/checkout", _pay),
    route("GET", "/checkout/state", _state, script=True),
    route("POST", "/checkout/order", _begin_charge, script=True),
    route("POST", "/checkout/capture", _capture, script=True),
    route("GET", "/gift-cards", _gift_card_page),
    route("POST", "/gift-cards", _buy_gift_card, script=True),
    route("GET", "/gift-cards/{id}", _poll_gift_card, script=True),
]
