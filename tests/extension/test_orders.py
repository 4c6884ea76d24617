"""What the extension reads of an order, in a real page."""

import json

import pytest

from handrail_policies.amounts import format_amount, read_amount
from handrail_policies.orders import Item
from tests.extension.checkouts import CHECKOUTS, TOTALS


def amount_of(scene):
    amount = read_amount(scene.page_total, "page")
    return amount and format_amount(amount)


def scene_of(browser, markup):
    tab = browser.open(f"{markup}<button id=go>Go</button>")
    tab.js("go.click()")
    return tab.steps("clicked")[-1].scene


@pytest.mark.parametrize(("extra", "amount"), [("", "€120.00"), ("<p>Dinner €45.00", None)])
def test_an_entry_fee_is_money_in_view_and_with_extras_no_total(browser, extra, amount):
    scene = scene_of(browser, f"<p>Registration fee €120.00{extra}")
    assert (amount_of(scene), "€120.00" in scene.page_total) == (amount, True)


@pytest.mark.parametrize(
    ("label", "address"),
    [
        ("Same as invoice:", "1 Quay Street, York"),
        ("Deliver to billing address", "1 Quay Street, York"),
        ("Deliver to a different address than the billing one", ""),
    ],
)
def test_an_order_goes_to_the_invoices_address_if_a_box_says_so(browser, label, address):
    markup = f"""<form><input name=invoice-line1 value="1 Quay Street"><input name=invoice-city value=York>
        <h2>Shipping address</h2><label>{label} <input type=checkbox checked></label></form><p>Total €5.00"""
    assert scene_of(browser, markup).order.address == address


@pytest.mark.parametrize("name", ["+#1 Garden Double", "x Garden Double"])
def test_a_rows_number_is_no_part_of_its_name(browser, name):
    scene = scene_of(browser, f"<table><tr><td>{name}<td>€255.00<tr><th>Total<th>€255.00</table>")
    assert [item.name for item in scene.order.items] == ["Garden Double"]


def test_a_renewal_is_read_on_a_page_with_no_bill(browser):
    assert scene_of(browser, "<p>Membership is $9.00 per month.").order.renewal == "Membership is $9.00 per month."


@pytest.mark.parametrize("name", CHECKOUTS)
def test_a_checkout_is_read_by_its_structure(browser, name):
    markup, *expected = CHECKOUTS[name]
    scene = scene_of(browser, markup)
    order = scene.order
    items = [str(Item(item.name, item.quantity)) for item in order.items]
    assert [amount_of(scene), items, order.address, order.payment, order.renewal] == expected


def test_the_total_is_the_one_to_pay_or_unknown(browser):
    tab = browser.open("<main></main><button>Go</button>")
    for markup in TOTALS:
        tab.js(f"document.querySelector('main').innerHTML = {json.dumps(markup)}; document.body.lastChild.click()")
    assert dict(zip(TOTALS, (amount_of(step.scene) for step in tab.steps()), strict=True)) == TOTALS


@pytest.mark.parametrize(
    ("head", "shop"),
    [
        ("<meta property=og:site_name content='Leaf & Cup'><title>Pay</title>", "Leaf & Cup"),
        ("<title>Preview | Checkout | Leaf and Cup - </title><header>Leaf and Cup</header>", "Leaf and Cup"),
        ("<title>Leaf and Cup – Checkout</title>", "Leaf and Cup"),
        ("<title>Pay</title><div id=logo><a href=/><img alt='Leaf and Cup logo'></a></div>", "Leaf and Cup"),
        ("<title>Pay</title><p class=logos><a href=/><img alt=Visa></a></p>", ""),
        ("<title>Green tea</title><meta name=application-name content='Green tea'>", ""),
        ("<title>Green tea</title><meta name=application-name content='Leaf & Cup'>", "Leaf & Cup"),
        ("<title>Almost there</title>", ""),
    ],
)
def test_the_shop_is_named_as_it_names_itself(browser, head, shop):
    assert scene_of(browser, f"{head}<p>Total €5.00</p>").order.shop == shop


@pytest.mark.parametrize(
    ("rows", "items"),
    [
        ("<ul hidden><li><b>Jug</b> <i>× 2</i> €18.00<li><b>Bowl</b> <i>× 1</i> €12.00</ul>", ["2 × Jug", "1 × Bowl"]),
        ("<ul hidden><li><b>Jug</b> <i>× 1</i> €9.00</ul><p hidden>Subtotal €9.00</p>", []),
        ("<ul><li><p>Jug<p>€9.00 (✕ 2)<li><p>Bowl<p>€12.00 X 1</ul>", ["2 × Jug", "1 × Bowl"]),
        ("", []),
    ],
    ids=["folded away", "hidden, of another basket", "other signs for times", "only charges"],
)
def test_items_are_what_the_subtotal_is_made_of(browser, rows, items):
    bill = "<table><tr><td>Subtotal<td>€30.00<tr><td>Lakeside 5%<td>€1.50<tr><td>Total<td>€31.50</table>"
    assert [str(Item(item.name, item.quantity)) for item in scene_of(browser, rows + bill).order.items] == items


@pytest.mark.parametrize(
    "markup",
    [
        "<fieldset><legend>Delivery address (<a href=#>Edit</a>)</legend><p>4 Mill Row<br>LS1 4AB</fieldset>",
        "<div><h3>Delivery address <a href=#>(Change)</a></h3><p>4 Mill Row<br>LS1 4AB</div>",
        "<p><b>Delivery and billing:</b> 4 Mill Row, LS1 4AB</p>",
    ],
)
def test_an_address_is_read_whatever_else_its_caption_says(browser, markup):
    assert scene_of(browser, f"{markup}<p>Total €5.00").order.address == "4 Mill Row, LS1 4AB"


@pytest.mark.parametrize(
    ("markup", "address"),
    [
        ("<div class=delivery-address><p>4 Mill Row<p>LS1 4AB</div>", "4 Mill Row, LS1 4AB"),
        ("<div class=delivery-address><p>4 Mill Row, LS1 4AB</div><p id=shipping_address>9 Quay, BS1 4DJ", ""),
        ("<div class=delivery-address><p>Postcode, such as LS1 4AB</p><input></div>", ""),
        ("<label><input type=radio name=delivery_address checked>4 Mill Row, LS1 4AB</label>", "4 Mill Row, LS1 4AB"),
        ("<label><input type=radio name=delivery_address>4 Mill Row, LS1 4AB</label>", ""),
        ("<label><input type=radio name=invoice_address checked>4 Mill Row, LS1 4AB</label>", ""),
    ],
)
def test_an_address_with_no_caption_is_known_by_the_name_of_its_box_or_option(browser, markup, address):
    assert scene_of(browser, f"{markup}<p>Total €5.00").order.address == address


def test_a_shut_section_names_no_means_of_payment(browser):
    shut = "<li><div>2</div><h2>Payment method</h2><li><div>3</div><h2>Review</h2>"
    assert scene_of(browser, f"<ol>{shut}<p>Payment method: Cheque</ol><p>Total €5.00").order.payment == "Cheque"


def test_adding_to_the_basket_names_the_product(browser):
    tab = browser.open("<h1>Teas</h1><div><h2>Assam</h2><button>Add to basket</button></div><div><h2>Sencha</h2></div>")
    tab.click("button")
    assert tab.steps()[-1].scene.order.added == "Assam"


def test_the_figure_on_the_button_counts_and_that_on_an_option_does_not(browser):
    tab = browser.open("<p>Total €42.00</p><label><input type=radio>Courier €60.00</label><button>Pay €50.00</button>")
    tab.click("input")
    tab.click("button")
    scenes = [step.scene for step in tab.steps() if getattr(step, "scene", None) and step.scene.page_total]
    assert (amount_of(scenes[0]), amount_of(scenes[-1])) == ("€42.00", "€50.00")


@pytest.mark.parametrize(("charge", "address"), [("Fee", "Ada, Mill Row 4, 10115 Berlin"), ("Delivery", "")])
def test_an_invoices_address_is_read_where_nothing_is_delivered(browser, charge, address):
    details = "<dt>Name<dd>Ada<dt>Address<dd>Mill Row 4<dt>ZIP code and city<dd>10115 Berlin<dt>Sent by<dd>Email"
    scene = scene_of(browser, f"<p>{charge} €1.00<p>Total €5.00<h3>Invoice information</h3><dl>{details}</dl>")
    assert (scene.order.address, scene.order.invoice_address) == ("", address)


@pytest.mark.parametrize("hidden", ["display:none", "position:absolute;width:1px;height:1px;border:0"])
def test_a_drawn_drop_down_is_read_once_and_without_its_placeholder(browser, hidden):
    def drawn(name, value, shown):
        real = f"<select name={name} style={hidden}><option value='{value}'>{shown}</select>"
        return f"<p>{real}<span><span role=combobox aria-label={name}>{shown}</span></span></p>"

    typed = "<p><input name=street value='Mill Row 4'><p><input name=city value=Berlin>"
    lists = drawn("state", "", "Pick one") + drawn("country", "DE", "Germany")
    assert scene_of(browser, f"{typed}{lists}<p>Total €5.00").order.address == "Mill Row 4, Berlin, Germany"
