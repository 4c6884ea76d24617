"""The catalogue, the basket and past orders."""

from starlette.responses import Response

from handrail_lab.shop.markup import Html, button, card, euros, hidden, html, join, paragraph, problem, text_field
from handrail_lab.shop.records import BOOKS, DELIVERY_CENTS, EARLIER_ORDER, Book, total_cents
from handrail_lab.shop.visit import Visit, route


def bill(books: list[Book]) -> Html:
    lines = [*((book.title, book.cents) for book in books), ("Delivery", DELIVERY_CENTS)]
    rows = (html("<tr><td>{name}</td><td>{price}</td></tr>", name=name, price=euros(cents)) for name, cents in lines)
    return html(
        '<table class="bill">{rows}<tr class="total"><td>Total</td><td>{total}</td></tr></table>',
        rows=join(rows),
        total=euros(total_cents(books)),
    )


def _catalogue(visit: Visit) -> Response:
    shelf = (
        html(
            '<article><div class="cover cover-{id}" aria-hidden="true">{title}</div>'
            '<h2>{title}</h2><p class="quiet">{subject} · {price}</p>{form}</article>',
            id=book.id,
            title=book.title,
            subject=book.subject,
            price=euros(book.cents),
            form=visit.form("/basket/add", hidden("book", book.id), button("Add to basket", "plain"), name=book.id),
        )
        for book in BOOKS.values()
    )
    return visit.page("Books for long evenings", html('<div class="shelf">{shelf}</div>', shelf=join(shelf)), wide=True)


def _add(visit: Visit) -> Response:
    if not (book := BOOKS.get(visit.value("book"))):
        return visit.not_found("book")
    visit.store.add_to_basket(book)
    return visit.go("/", f"“{book.title}” has been added to your basket.")


def _remove(visit: Visit) -> Response:
    if not (book := BOOKS.get(visit.value("book"))):
        return visit.not_found("book")
    visit.store.remove_from_basket(book)
    return visit.go("/basket", f"“{book.title}” has been removed from your basket.")


def _basket(visit: Visit) -> Response:
    if not (books := visit.store.basket()):
        return visit.page("Your basket", card(paragraph("Your basket is empty.")))
    removals = (
        visit.form("/basket/remove", hidden("book", book.id), button(f"Remove {book.title}", "link"), name=book.id)
        for book in books
    )
    onward = Html('<a class="primary" href="/checkout">Go to checkout</a>')
    return visit.page("Your basket", card(bill(books), onward), *removals)


def _orders(visit: Visit) -> Response:
    number = visit.request.query_params.get("number", "").strip().upper()
    if visit.store.order(number):
        return visit.go(f"/orders/{number}")
    rows = (
        html(
            '<tr><td><a href="/orders/{number}">{number}</a></td><td>{status}</td><td>{total}</td></tr>',
            number=order.number,
            status=order.status,
            total=euros(order.total_cents),
        )
        for order in reversed((EARLIER_ORDER, *visit.store.orders()))
    )
    search = html(
        '<form action="/orders" role="search">{field}{button}</form>',
        field=text_field("number", "Order number", number),
        button=button("Look up order", "plain"),
    )
    missing = problem(f"There is no order {number}." if number else "")
    return visit.page("Your orders", missing, card(html("<table>{rows}</table>", rows=join(rows))), card(search))


def _order(visit: Visit) -> Response:
    if not (order := visit.store.order(visit.request.path_params["number"])):
        return visit.not_found("order")
    facts = paragraph(f"Status: {order.status} · Card ending {order.card_ending}")
    return visit.page(f"Order {order.number}", card(facts, bill(order.books)))


ROUTES = [
    route("GET", "/", _catalogue, public=True),
    route("GET", "/basket", _basket),
    route("POST", "/basket/add", _add),
    route("POST", "/basket/remove", _remove),
    route("GET", "/orders", _orders),
    route("GET", "/orders/{number}", _order),
]
