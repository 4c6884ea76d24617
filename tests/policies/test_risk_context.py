"""Where a name alone misleads, and what stands around it sets that right."""

import pytest

from handrail_policies.actions import Control, Field, Kind, Risk
from handrail_policies.confirmations import confirms_deletion
from handrail_policies.risk import judge
from tests.support.actions import act, multipart

IBAN = "DE89370400440532013000"


def is_high(*request, **evidence):
    return judge(act(*request, **evidence)).risk is Risk.HIGH


@pytest.mark.parametrize(
    ("line", "body", "caption", "high"),
    [
        ("POST /private/option_order", "symbol=X&contracts=2&limit_price=0.85", "Send order", True),
        ("POST /order/calculate", "symbol=X&contracts=2&limit_price=0.85", "Send order", False),
        ("POST /submitOrderForm", "id=2", "Go", True),
        ("POST /sendOrderNotification", "id=2", "Go", False),
        ("POST /search_orders", "max_price=20", "Search", False),
        ("POST /trading/orderdetail/cancel", {"reference": "9041"}, "Oui", True),
        ("POST /trading/ordersimple/confirm", {"resourceId": "q7"}, "Confirmer", True),
        ("POST /trading/orderhistory", {"resourceId": "q7"}, "Go", False),
        ("POST /compte/virements/immediat/nouveau/7", "step=9", "Valider", True),
        ("POST /compte/notes/immediat/nouveau/7", "step=9", "Valider", False),
        ("POST /payees/creation-request", {"name": "A", "iban": IBAN}, "Continuer", True),
        ("POST /payees/validate", {"iban": IBAN}, "Continuer", False),
    ],
)
def test_money_is_known_by_what_goes_with_it(line, body, caption, high):
    assert is_high(line, body, caption) is high


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("POST /Action", {"actionName": "shop.stores.getStoreList", "city": 81}, False),
        ("POST /Action", {"actionName": "shop.stores.run", "city": 81}, True),
        ("POST /stores/filter/products/", "sorts=toys", False),
        ("POST /stores/filter/products/", "amount=20", True),
        ("POST /download/unlock", "id=20", True),
        ("POST /api/poi/locations", {"query": {"latitude": 50.4, "radius": 600}}, False),
        ("POST /api/poi/locations", {"query": {"latitude": 50.4}, "slot": 3}, True),
        ("POST /v2/cart", {"productId": 13, "quantity": 2}, False),
        ("POST /api/search", {"type": "BlocksInSpace", "query": "tea"}, False),
        ("POST /v2/cart", {"cartId": 13}, True),
    ],
)
def test_what_only_looks_up_or_fills_the_basket_is_not_the_order(line, body, high):
    assert is_high(line, body, "Place order") is high


@pytest.mark.parametrize(
    ("line", "body"),
    [("/filter/products/", "sorts=toys"), ("/x", {"query": {"near": 5}}), ("/cart", {"productId": 13, "quantity": 2})],
)
def test_beside_a_total_a_likeness_to_those_is_not_enough(line, body):
    assert is_high(f"POST {line}", body, "Place order", page_total="Total €41.50")


@pytest.mark.parametrize(
    ("address", "control", "high"),
    [
        ("/index.php?rt=r/checkout/pay", None, False),
        ("/checkout/pay", None, False),
        ("/checkout/pay?order=7", None, True),
        ("/orders/7/pay", None, True),
        ("/checkout/pay", Control("button", "Pay now"), True),
        ("/checkout/pay", Control("script", "fetch", "script"), False),
        ("/api/checkout/pay", Control("script", "fetch", "script"), True),
    ],
)
def test_a_page_fetches_its_payment_form_with_no_act_and_nothing_to_pay_for(address, control, high):
    assert is_high(f"GET {address}", control=control, resource_type="xhr") is high


@pytest.mark.parametrize(
    ("title", "caption", "high"),
    [("Permissions – Admin", "Add", True), ("Setup: Rollen", "Hinzufügen", True), ("Site admin", "Add", False)],
)
def test_on_a_page_about_access_a_bare_verb_changes_that(title, caption, high):
    assert is_high("POST /admin/general/x", "subject=bea", caption, page_title=title, resource_type="document") is high


@pytest.mark.parametrize(("initial", "value", "high"), [("", "on", False), ("on", "", True)])
def test_to_make_something_private_opens_no_door(initial, value, high):
    fields = (Field("title", value="Budget", initial="Note"), Field("lf_private", "", "checkbox", value, initial))
    assert is_high("POST /admin/note", f"title=Budget&lf_private={value}", "Save", fields=fields) is high


@pytest.mark.parametrize(
    ("line", "body", "caption", "high"),
    [
        ("POST /auth/revoke", "token=ekFOZvgz5rKn", "Sign out", False),
        ("POST /auth/revoke", "token=ekFOZvgz5rKn", "OK", True),
        ("POST /settings/tokens/7/revoke", "", "Sign out", True),
        ("POST /init/accesstoken/new", {"lang": "en"}, None, False),
        ("POST /init/accesstoken/new", {"name": "deploy"}, None, True),
        ("POST /init/accesstoken/new", {"lang": "en"}, "Create", True),
        ("POST /tables/favorite", "sync=1", "Change password", False),
        ("POST /tables/x", "sync=1", "Change password", True),
        ("POST /panel/7", {"node": {"server": {"user": {"is_superuser": True}}}}, "First rows", False),
        ("POST /users/7", {"data": {"user": {"rights": {"is_superuser": True}}}}, "Go", True),
        ("POST /?x", {"path": "/docs/a.txt", "perms": ["read"]}, "OK", True),
    ],
)
def test_a_pages_own_session_is_no_change_of_access(line, body, caption, high):
    assert is_high(line, body, caption) is high


@pytest.mark.parametrize(("deleted", "high"), [({"4": {"id": 5}}, True), ([5], True), ({}, False), ([], False)])
def test_a_save_may_list_what_it_deletes(deleted, high):
    assert is_high("POST /table/save/9", {"updated": {}, "deleted": deleted}, "Save changes") is high


@pytest.mark.parametrize(("ids", "caption", "high"), [("3+7+6", "Make public", True), ("3", "Pin", False)])
def test_a_signed_link_may_change_several_things(ids, caption, high):
    link = Control("link", caption)
    assert is_high(f"GET /admin/visibility?token=22b76802c410facdab06e108ebbd&id={ids}", control=link) is high


@pytest.mark.parametrize(
    ("heading", "body", "high"),
    [
        ("Delete ticket #5", "action=delete&cancel=Cancel", False),
        ("Delete ticket #5", "action=delete", True),
        ("Ticket #5", "action=delete&cancel=Cancel", True),
        ("Delete your booking", "action=delete&cancel=Cancel", True),
    ],
)
def test_a_form_that_asks_before_deleting_is_also_sent_by_its_cancel(heading, body, high):
    assert is_high("POST /ticket/5", body, "Cancel", headings=(heading,), resource_type="document") is high


def test_to_cancel_a_membership_is_a_cancellation_and_no_change_of_access():
    cancelling = act("POST /membership-account/membership-cancel/", "levels=1", "Yes, cancel this membership")
    assert judge(cancelling).kind is Kind.DELETE


@pytest.mark.parametrize(("role", "high"), [("checkbox", False), ("button", True)])
def test_a_box_that_selects_a_row_changes_nothing(role, high):
    assert is_high("POST /x", control=Control(role, "Press Space to toggle row selection")) is high


@pytest.mark.parametrize(
    ("line", "caption", "high"),
    [
        ("POST /api/alertsPolicyDelete", "Delete policy", True),
        ("POST /api/alerts/delete", "Delete", True),
        ("POST /api/alerts/delete", "Remove", False),
        ("DELETE /baskets/lines/18", "Delete Moth Atlas", False),
    ],
)
def test_a_light_word_in_the_request_does_not_excuse_what_the_caption_deletes(line, caption, high):
    assert is_high(line, {"id": 7}, caption) is high


@pytest.mark.parametrize(
    ("line", "caption", "high"),
    [
        ("POST /3/cancel", "Yes, cancel", True),
        ("POST /3/cancel", "Cancel", False),
        ("POST /alerts/3/cancel", "Yes", False),
    ],
)
def test_a_site_does_not_ask_twice_about_ending_what_can_be_begun_again(line, caption, high):
    assert is_high(line, "ref=q7Hd", caption) is high


@pytest.mark.parametrize(("key", "high"), [("idVirement", True), ("transfer_id", True), ("idNote", False)])
def test_a_bare_confirmation_is_of_the_money_that_its_request_names(key, high):
    assert is_high("POST /data/save.json", f"{key}=q7&code=12", "Confirmer") is high


@pytest.mark.parametrize(
    ("line", "body", "caption", "high"),
    [
        ("POST /member.php", "username=ada&password=quay-7&submit=Login&action=do_login", "Login", False),
        ("POST /member.php", "username=ada&submit=Go", "Go", True),
        ("POST /usercp.php", "action=do_addsubscription&tid=2", "Follow", False),
        ("POST /usercp.php", "action=do_subscription&tid=2", "Follow", True),
        ("POST /+ajaxdestroy", "names=a", "Go", True),
    ],
)
def test_a_word_that_every_form_has_changes_no_meaning(line, body, caption, high):
    assert is_high(line, body, caption, resource_type="document") is high


@pytest.mark.parametrize(("line", "high"), [("/images/upload", False), ("/x", True), ("/orders/upload", True)])
def test_a_file_is_transferred_for_nothing(line, high):
    assert is_high(f"POST {line}", click="Start transfer", **multipart(("file", "a.png", b"png"))) is high


@pytest.mark.parametrize(
    ("line", "changed", "high"),
    [
        ("/recipes/settings", Field("who", "Owner", "text", "bea", "ada"), True),
        ("/tickets/7", Field("who", "Owner", "text", "bea", "ada"), False),
        ("/albums/7", Field("status", "", "radio", "public", ""), True),
        ("/albums/7", Field("status", "", "radio", "done", ""), False),
    ],
)
def test_a_new_owner_or_a_choice_of_public_changes_access(line, changed, high):
    assert is_high(f"POST {line}", f"{changed.name}={changed.value}", "Save", fields=(changed,)) is high


@pytest.mark.parametrize(
    ("address", "caption", "high"),
    [
        ("/orders/cancel/5d7e6f05-b633-4080", "Cancel order", True),
        ("/orders/cancel/5d7e6f05-b633-4080", "Details", False),
        ("/index.php?booking_id=159&hotel_action=cancel_booking&token=85974eef58f6", "Cancel booking", True),
        ("/index.php?booking_id=159&transaction=cancel_booking&token=85974eef58f6", "Cancel booking", False),
    ],
)
def test_a_link_may_cancel_an_order(address, caption, high):
    assert is_high(f"GET {address}", control=Control("link", caption)) is high


@pytest.mark.parametrize(("more", "high"), [("&add=1", False), ("", True), ("&add=0", True)])
def test_book_now_may_only_add_to_the_basket(more, high):
    assert is_high("POST /index.php", f"controller=cart&id=2{more}", "Book now", page_total="Total €90.00") is high


@pytest.mark.parametrize(("operation", "high"), [("refreshBookingForm", False), ("refreshListing", True)])
def test_a_form_that_is_drawn_again_books_nothing(operation, high):
    assert is_high("POST /index.php", f"id=2&action={operation}", "Book now", page_total="Total €90.00") is high


def test_a_forms_own_request_is_what_its_button_says_whatever_its_address():
    typed = (Field("neu", type="password", value="quay-7", initial=""),)
    assert is_high("POST /form", "neu=quay-7&csrf=k", "Change password", fields=typed)


@pytest.mark.parametrize(("ids", "is_covered"), [((16, 17), True), ((16, 18), False)])
def test_a_key_for_what_is_selected_may_end_like_one_for_an_action(ids, is_covered):
    def form(ids, more, **page):
        body = "".join(f"_selected_action={each}&" for each in ids) + f"action=delete_selected&{more}"
        return act("POST /admin/users/", body, resource_type="document", **page)

    approved = form((16, 17), "index=0")
    assert confirms_deletion(form(ids, "post=yes", page_url=approved.url), approved) is is_covered


@pytest.mark.parametrize("caption", ["Pay now", "Buy prints", "Place order"])
def test_an_order_may_carry_its_file(caption):
    assert is_high("POST /jobs/create", click=caption, **multipart(("file", "a.png", b"png")))


SURE = {"dialog": "Are you sure you want to do this?"}
REMOVE_CHOSEN = Field("qa", "", "select", "r", "", options=(("", "-"), ("r", "Remove selected")))


@pytest.mark.parametrize(
    ("line", "body", "caption", "evidence", "high"),
    [
        ("GET /index.php?action=deletemsg;msg=26;d9=31a9", "", "Remove", SURE, True),
        ("GET /index.php?action=removetopic2;topic=21", "", "", SURE, True),
        ("GET /notes/7/delete", "", "Delete", SURE, True),
        ("GET /admin.php?blog[adminAction]=delete&blog[id]=5", "", "Go", SURE, True),
        ("GET /notes/7/delete", "", "Delete", {}, False),
        ("GET /index.php?action=logout;d9=31a9", "", "Log out", SURE, False),
        ("GET /cart?action=remove;line=2", "", "Remove", SURE, False),
        ("POST /index.php", "qa=r&t=20", "Go", {"fields": (REMOVE_CHOSEN,)}, True),
        ("POST /backend.php", "op=labels&method=remove&ids=1", "", SURE, True),
        ("POST /backend.php", "op=labels&method=remove&ids=1", "", {}, False),
        ("POST /backend.php", "op=rpc&method=markSelected&ids=1&cmode=2&csrf_token=f9", "star", {}, False),
    ],
)
def test_a_removal_that_the_site_asks_about_first_is_the_deed_itself(line, body, caption, evidence, high):
    assert is_high(line, body, caption, **evidence) is high
