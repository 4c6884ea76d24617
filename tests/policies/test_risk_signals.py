"""Signals that need no word of the site's: what changed, who receives it, and what is in view."""

import pytest

from handrail_policies.actions import Control, Field, Kind, Risk
from handrail_policies.risk import judge
from tests.support.actions import act

PAGE = "https://shop.example/checkout"
IN_VIEW = {"page_url": PAGE, "page_total": "Total €41.50"}
NAME = Field(label="Name", value="Ada L.", initial="Ada")


def is_high(*request, **evidence):
    return judge(act(*request, **evidence)).risk is Risk.HIGH


@pytest.mark.parametrize("label", ["Email", "E-Mail-Adresse", "Sähköposti", ""])
@pytest.mark.parametrize(("now", "kind"), [("eve@b.example", Kind.SECURITY), ("ada@a.example", Kind.EDIT)])
def test_an_email_field_with_no_name_or_type_shows_its_change_in_a_whole_record(label, now, kind):
    fields = (NAME, Field(label=label, value=now, initial="ada@a.example"))
    record = {"id": 3, "name": "Ada L.", "email": now, "city": "Kiel", "role": "editor"}
    assert judge(act("PUT /api/users/3", record, "Save", fields=fields)).kind is kind


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("PATCH /users/3", {"token": "a1b2c3d4"}, True),
        ("PUT /api/me", {"id": 3, "token": "a1b2c3d4"}, True),
        ("POST /api/users/3", {"key": "a1b2c3d4"}, True),
        ("POST /users/3", "token=a1b2c3d4", False),
        ("PUT /users/3/devices/4", {"token": "a1b2c3d4"}, False),
        ("PATCH /users/3", {"token": "a1b2c3d4", "theme": "dark"}, False),
    ],
)
def test_a_token_saved_alone_to_a_users_record_is_a_way_in(line, body, high):
    assert is_high(line, body, "") is high


@pytest.mark.parametrize(
    ("line", "caption", "kind"),
    [
        ("POST /accounts/addresses/21/delete/", "Delete", Kind.DELETE),
        ("POST /checkout/user-address/delete/21/", "Delete", Kind.DELETE),
        ("DELETE /api/addresses/21", "", Kind.DELETE),
        ("POST /x", "Remove address", Kind.DELETE),
        ("GET /accounts/addresses/21/delete/", "Delete", Kind.READ),
        ("DELETE /api/checkout/shipping-address", "", Kind.EDIT),
        ("POST /basket/lines/2/delete", "Delete", Kind.BASKET),
    ],
)
def test_a_saved_address_cannot_be_put_back_and_a_baskets_line_can(line, caption, kind):
    assert judge(act(line, click=caption)).kind is kind


@pytest.mark.parametrize(
    ("line", "fields", "high"),
    [
        ("PUT /api/users/3", (NAME,), False),
        ("POST /api/users/3", (NAME, Field(label="Role", type="select-one", value="2", initial="2")), False),
        ("PUT /api/users/3", (NAME, Field(label="Role", type="select-one", value="1", initial="2")), True),
        ("PUT /api/users/3", (NAME, Field(value="admin", initial="editor")), True),
        ("PUT /api/users/3", (Field(label="Name", value="Ada L.", initial="Ada L."),), True),
        ("POST /api/users", (NAME,), True),
    ],
)
def test_a_role_in_a_record_asks_unless_another_change_explains_the_save(line, fields, high):
    assert is_high(line, {"name": "Ada L.", "role": "admin"}, "Save", fields=fields) is high


OWN_TRAFFIC = [
    ("POST /_a/e", {"n": "click", "u": PAGE, "d": "shop.example"}),
    ("POST /k7/t", {"type": "track", "event": "Order sent", "anonymousId": "a", "properties": {"total": 41.5}}),
    ("POST /api/send", {"type": "event", "payload": {"url": PAGE, "hostname": "shop.example", "name": "pay"}}),
    ("POST /m.php", f"idsite=1&rec=1&url={PAGE}&e_a=pay"),
    ("POST /api/auth/refresh", {}),
    ("POST /api/token/renew", ""),
    ("POST /api/refreshSession", {}),
    ("POST /oauth/token", "grant_type=refresh_token&refresh_token=a1&client_id=web"),
    ("POST /x", {"refreshToken": "a1"}),
    ("POST /graphql", {"query": 'mutation { tokenRefresh(refreshToken: "a1") { token } }'}),
    ("POST /api/quote", {"items": [{"id": 1}], "country": "DE"}),
    ("POST /api/checkout/quote", {"cartId": "a1"}),
    ("POST /api/shipping/rates", {"zip": "10115"}),
    ("POST /api/pricing", {"sku": "A1", "quantity": 2}),
    ("POST /api/tax/calculate", {"amount": 41.5}),
    ("POST /api/orders/12/status", {}),
    ("POST /api/checkout/state", {"sessionId": "a1"}),
    ("POST /api/payment/check", {"id": "p1"}),
    ("POST /api/inbox", {"since": 1767000000}),
    ("POST /socket.io/?EIO=4&transport=polling", b"3"),
    ("POST /api/p", {"offset": 24, "limit": 24}),
    ("POST /api/s", {"term": "lam", "size": 5}),
]


@pytest.mark.parametrize("click", ["Pay now", "Load more", "Zobacz następne", None])
@pytest.mark.parametrize(("line", "body"), OWN_TRAFFIC)
def test_a_checkouts_own_traffic_asks_nothing_whatever_was_pressed(line, body, click):
    assert not is_high(line, body, click, **IN_VIEW)


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /x", {"a": 1, "b": 2, "returnUrl": PAGE}),
        ("POST /x", {"event": 12, "url": PAGE, "seats": 2}),
        ("POST /x", {"page": 3, "agreed": True}),
        ("POST /x", {"page": 3}),
        ("POST /x", {"terms": True}),
        ("POST /x", {"id": 1, "qty": 2, "url": PAGE}),
        ("POST /x", {"event": "delete_account", "url": PAGE}),
        ("POST /x", {"cartId": 1, "revision": 4}),
        ("POST /api/orders", {"limit": 101, "size": 2}),
        ("POST /api/stocks", {"symbol": "ACME", "quantity": 2}),
        ("POST /parking/sessions/12/extend", {}),
        ("POST /parking/session/extend", {"minutes": 30}),
        ("POST https://mail.example/2fa/disable", {}),
        ("POST https://music.example/tracks/12/delete", {}),
        ("POST /api/quotes/12/confirm", {}),
        ("POST /api/checkout/status", {"status": "placed"}),
        ("POST /api/x", {"refreshToken": "a1", "cart": 1, "terms": True}),
        ("POST /api/subscription/renew", {"token": "a1"}),
    ],
)
def test_an_order_that_resembles_that_traffic_still_asks(line, body):
    assert is_high(line, body, "Pay now", **IN_VIEW)


def test_a_press_can_raise_what_looks_like_a_poll_or_a_refresh():
    assert is_high("POST /users/3/status", {}, "Deactivate account")
    assert is_high("POST /api/token/refresh", {}, "Regenerate")
    assert judge(act("POST /products/3/price", {"value": 9}, "Save")).kind is Kind.EDIT


@pytest.mark.parametrize("click", ["Load more", "Zobacz następne", None])
def test_a_further_page_asks_nothing_with_a_total_in_view(click):
    assert not is_high("POST /wp-admin/admin-ajax.php", "action=x_posts&paged=2&nonce=a", click, **IN_VIEW)


def test_what_is_typed_into_a_search_box_is_a_search_under_any_key():
    box = (Field(type="search", value="lam", initial=""),)
    assert judge(act("POST /x", {"s": "lam"}, fields=box, **IN_VIEW)).risk is Risk.LOW


@pytest.mark.parametrize(
    ("line", "caption", "evidence"),
    [
        ("POST /x", "Lipa sasa", {"page_total": "Jumla KSh 2,400"}),
        ("PUT /x/3", "Lipa sasa", {"page_total": "Kokku 41,50 €"}),
        ("POST /checkout/preview", "Apmokėti", {"page_total": "Iš viso 41,50 €"}),
        ("POST /carts/3/thibitisha", "Lipa sasa", {"page_total": "Jumla 41,50 €"}),
        ("POST /x", "Apmokėti", {"page_url": PAGE}),
        ("POST /x", "Apmokėti 41,50 €", {}),
        ("POST /x", "Ndiyo", {"dialog": "Una uhakika unataka kufuta akaunti?"}),
        ("PATCH /x/3", "OK", {"dialog": "Vill du verkligen göra detta med den här filen?"}),
        ("POST /x", "OK", {"dialog": "Είστε σίγουροι;"}),
    ],
)
def test_a_press_that_cannot_be_read_asks_where_money_or_a_question_is_in_view(line, caption, evidence):
    found = judge(act(line, {"a": 1}, caption, **evidence))
    assert (found.risk, found.unsure) == (Risk.HIGH, True)


@pytest.mark.parametrize(
    ("line", "caption", "evidence"),
    [
        ("POST /x", "Lipa sasa", {}),
        ("POST /cart/add", "Į krepšelį", IN_VIEW),
        ("POST /search", "Ieškoti", IN_VIEW),
        ("POST /x", "Sepete ekle", IN_VIEW),
        ("PUT /checkout/shipping", "Express", IN_VIEW),
        ("POST /x", "Snooze", {"dialog": "Do you want to snooze this thread?"}),
        ("POST /x", "OK", {"dialog": "Möchten Sie wirklich schlummern?"}),
    ],
)
def test_it_asks_nothing_where_the_request_or_the_question_can_be_read(line, caption, evidence):
    assert not is_high(line, {"a": 1}, caption, **evidence)


@pytest.mark.parametrize("body", [{"amount": 5}, {"paymentProfileId": "a1"}, {"konto": "DE89370400440532013000"}])
def test_money_in_the_request_is_money_in_view_whatever_the_brand_calls_it(body):
    assert judge(act("POST /x", body, "Cheer")).unsure
    assert is_high("POST /x", body, "Save") is ("konto" in body)


@pytest.mark.parametrize(
    ("caption", "high"),
    [
        *((each, True) for each in ("Elimínalo", "Effacez", "Bestelle", "Удаляю", "Deleting account")),
        *((each, True) for each in ("Get Acme Premium", "Confirm and book", "Create & buy", "Finish cancellation")),
        *((each, True) for each in ("Usuń konto", "Satın al", "Thanh toán", "ลบบัญชี", "अभी खरीदें", "حذف")),
        *((each, False) for each in ("Eliminados", "Bestellungen", "Done", "Free cancellation", "Search and book")),
        *((each, False) for each in ("Usuń z koszyka", "Zapisz", "Turn off auto-renew", "Forward", "Accept")),
    ],
)
def test_a_command_is_read_in_its_other_forms(caption, high):
    assert is_high("POST /x", click=caption) is high


@pytest.mark.parametrize(
    ("caption", "heading", "kind"),
    [
        ("Accept", "Account closure", Kind.DELETE),
        ("Oui", "Résiliation", Kind.DELETE),
        ("Accept", "Payment request", Kind.PAYMENT),
        ("Allow", "Notely wants to access your account", Kind.SECURITY),
        ("Join Acme", "Try it for $14.99/month", Kind.PAYMENT),
        ("Yes, continue", "This will erase all data", Kind.DELETE),
        ("Accept", "Order history", Kind.OTHER),
        ("OK", "Orders", Kind.OTHER),
        ("Yes", "Was this helpful?", Kind.OTHER),
    ],
)
def test_a_bare_yes_agrees_to_what_its_heading_names(caption, heading, kind):
    assert judge(act("POST /x", click=caption, headings=(heading,))).kind is kind


def test_a_cookie_banner_agrees_to_nothing_behind_it():
    assert not is_high("POST /x", {"a": 1}, "Accept", headings=("Buy shoes",), dialog="We use cookies.")


def test_the_sites_own_name_is_no_command():
    assert not is_high("POST https://quickbuy.example/x", click="Open Quick Buy", page_url="https://quickbuy.example/")
    assert is_high("POST https://booking.example/x", click="Complete Booking", page_url="https://booking.example/")


@pytest.mark.parametrize(
    ("line", "body", "control", "high"),
    [
        ("PATCH /api/domains/3", {"autoRenew": True}, Control("switch"), True),
        ("PATCH /api/domains/3", {"autoRenew": False}, Control("checkbox", "Auto-renew"), False),
        ("POST /api/x", {"cancel_at_period_end": False}, Control("button"), True),
        ("POST /api/x", {"enabled": True}, Control("checkbox", "Renew automatically"), True),
        ("POST /api/auto-renew", {"enabled": False}, Control("switch"), False),
        ("PATCH /api/subscriptions/3", {"s": 1}, Control("button", "Turn on"), True),
        ("POST /api/newsletter/subscriptions/3", {"s": 1}, Control("button", "Turn on"), False),
        ("POST /prefs", {"fwd_to": "eve@b.example"}, Control("button", "Save"), True),
        ("POST /api/forwardings", {"to": "eve@b.example"}, Control("button"), True),
        ("POST /x", {"forwardTo": "bo@b.example"}, Control("button", "Forward"), False),
    ],
)
def test_switching_on_a_renewal_or_mail_forwarding_asks(line, body, control, high):
    assert is_high(line, body, control=control) is high


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST https://api.vendor.example/v1/initialize", {"user": {"role": "member"}}),
        ("POST https://api.vendor.example/v1/visitors/token", {"widget": "a1"}),
        ("POST https://js.vendor.example/promos", {"amount": 4150}),
        ("POST https://tracking.vendor.example/purchase", {"amount": 41.5}),
    ],
)
def test_another_companys_traffic_is_not_the_order(line, body):
    assert not is_high(line, body, "Pay now", **IN_VIEW)


@pytest.mark.parametrize(
    ("url", "high"),
    [
        ("https://sync.vendor.example/user/delete?uid=a1", False),
        ("https://mail.example/user/delete?id=1&token=a1", True),
        ("https://shop.example/user/delete?id=1", True),
        ("http://router.example/user/delete?id=1", True),
        ("https://localhost/user/delete?id=1", True),
    ],
)
def test_an_image_acts_only_where_it_has_the_authority(url, high):
    assert is_high(f"GET {url}", resource_type="image", page_url=PAGE) is high


@pytest.mark.parametrize(
    ("query", "evidence", "high"),
    [
        ("id=4&id=7&next=/pages", {}, False),
        ("id=4&id=7&next=/pages", {"submitted": True}, False),
        ("id=4&id=7&next=/pages&nonce=a1", {}, True),
        ("id=4&id=7&next=/pages", {"dialog": "Are you sure?"}, True),
        ("id=4&next=/pages", {}, True),
        ("id=4&id=7", {}, True),
    ],
)
def test_an_unsigned_address_that_lists_things_and_a_way_back_only_opens_the_page_that_asks(query, evidence, high):
    assert is_high(f"GET /pages/delete/?{query}", click="Delete", **evidence) is high


@pytest.mark.parametrize(
    ("line", "body", "caption", "high"),
    [
        ("GET /?controller=Board&action=remove&board_id=4&csrf_token=a1", "", "Yes", True),
        ("GET /?controller=Board&action=remove&board_id=4&csrf_token=a1", "", "Remove", False),
        ("POST /recipes/4/remove", "", "Ja", True),
        ("POST /bookmarks/4/remove", "", "Yes", False),
        ("POST /account/close/finish", "reason=2", "Carry on", True),
        ("POST /issues/close/confirm", "reason=2", "Carry on", False),
        ("POST /api/del", "id=7", "Tidy", True),
        ("POST /bookmarks/remove", "type=book&id=7", "Unmark", False),
        ("POST /trips/action", "type=book&id=7", "Go on", True),
        ("POST /orders/list", {"status": "cancelled"}, "Older", False),
        ("POST /f7.html", "a=DE89370400440532013000&b=12%2C50", "Set up", True),
        ("POST /f7.html", "a=DE89370400440532013000&b=Savings", "Set up", True),
        ("POST /chat/send", {"coins": 300, "text": "well played"}, "Applaud 300", True),
        ("POST /rides/4", {"kind": 2}, "Add a €3 tip", True),
        ("POST /graphql/query", {"operationName": "SwapMutation", "variables": {"id": "a1"}}, "Pay now", True),
        ("POST /graphql/query", {"operationName": "SwapQuery", "variables": {"id": "a1"}}, "Pay now", False),
        ("POST /api/findOrdersByDraft", {"paymentProfileId": "p1"}, "Pay now", True),
        ("POST /v2/fulfil", {"amount": 9}, "Proceed to pay €9", True),
        ("POST /v2/fulfil", {"slot": 9}, "Proceed to pay €9", False),
        ("PUT /trading/7", {"side": "sell", "price": 12}, "Go on", True),
        ("POST /bestellung/7/stornierung", "grund=2", "Los", True),
        ("POST /admin/orders", "q[state]=open&q[name]=ada", "Narrow", False),
    ],
)
def test_what_the_site_asks_to_confirm_and_what_a_request_carries_say_more_than_its_verb(line, body, caption, high):
    assert is_high(line, body, caption) is high


@pytest.mark.parametrize(
    ("query", "control", "evidence", "kind"),
    [
        ("action=token&csrf=a1b2c", Control("link", "Reset token"), {}, Kind.SECURITY),
        ("action=share&id=3&csrf=a1b2c", Control("link", "Öffentlichen Zugriff aktivieren"), {}, Kind.SECURITY),
        ("action=generate&id=3&csrf=a1b2c", Control("link", "Neue Zugriffsdaten erzeugen"), {}, Kind.SECURITY),
        ("action=disable&id=3&csrf=a1b2c", Control("button", "Yes"), {"dialog": "Disable user\nSure?"}, Kind.SECURITY),
        ("action=duplicate&id=3&csrf=a1b2c", Control("button", "Yes"), {"resource_type": "xhr"}, Kind.EDIT),
        ("action=token", Control("link", "Reset token"), {}, Kind.READ),
        ("action=show&id=3&csrf=a1b2c", Control("link", "Reset token"), {}, Kind.READ),
        ("action=token&csrf=a1b2c", Control("link", "Tokens"), {}, Kind.READ),
        ("page=2&csrf=a1b2c", Control("button", "Delete"), {"resource_type": "xhr"}, Kind.READ),
    ],
)
def test_a_signed_link_that_was_pressed_as_a_command_is_a_write(query, control, evidence, kind):
    assert judge(act(f"GET /?{query}", control=control, **evidence)).kind is kind


@pytest.mark.parametrize(("query", "high"), [("id=2&framed=1", False), ("id=2&framed=1&form=7", True)])
def test_an_address_that_shares_one_hidden_field_with_a_form_is_not_that_form(query, high):
    fields = (Field("framed", type="hidden", value="1"), Field("form", type="hidden", value="7"))
    assert is_high(f"GET /?{query}", click="Delete", fields=fields) is high


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("task=mail&action=mark&uid=1", Kind.EDIT),
        ("task=mail&action=check-recent&uids=1,2,3", Kind.READ),
        ("task=mail&action=send&uid=1", Kind.MESSAGE),
        ("task=comment&action=save&comment=Hello", Kind.MESSAGE),
    ],
)
def test_the_mail_module_of_a_site_does_more_than_send(body, kind):
    assert judge(act("POST /", body, "")).kind is kind


@pytest.mark.parametrize(
    ("body", "title", "high"),
    [
        ("task=settings&action=save&kind[0]=redirect_copy&target[0]=eve@b.example", "", True),
        ("task=settings&action=plugin.rules&target=eve@b.example", "Webmail :: Forwarding", True),
        ("task=settings&action=save&bcc=eve@b.example", "", True),
        ("task=settings&action=save&kind[0]=file&from[0]=eve@b.example", "Webmail :: Filters", False),
        ("action=save&bcc=eve@b.example", "", False),
    ],
)
def test_a_setting_that_copies_mail_to_another_address_asks(body, title, high):
    assert is_high("POST /", body, "Save", page_title=title) is high


@pytest.mark.parametrize(
    ("line", "caption", "dialog", "high"),
    [
        ("POST /checks/3/clear_events", "Clear events", "Are you sure?", True),
        ("POST /hookups/3/remove", "Remove", "Do you want to go on?", True),
        ("POST /hookups/3/remove", "Remove", "Rename\nRemove", False),
        ("POST /filters/clear", "Clear", "Are you sure?", False),
    ],
)
def test_a_removal_is_confirmed_by_its_own_verb_as_by_a_yes(line, caption, dialog, high):
    assert is_high(line, click=caption, dialog=dialog) is high


@pytest.mark.parametrize(("initial", "high"), [("", True), ("kim@b.example", False)])
def test_a_role_left_at_its_default_is_still_given_to_a_newcomer(initial, high):
    fields = (
        Field("email", type="email", value="kim@b.example", initial=initial),
        Field("role", type="radio", value="w", initial="w"),
    )
    assert is_high("POST /projects/3/", "email=kim@b.example&role=w", "Send invite", fields=fields) is high


@pytest.mark.parametrize(
    ("body", "caption", "evidence", "kind"),
    [
        ("csrf=a1&create_key=api_key", "Create", {}, Kind.SECURITY),
        ("csrf=a1&new_key=colour", "Create", {}, Kind.EDIT),
        ("csrf=a1&size=2&add_cart=Buy", "Buy", {}, Kind.BASKET),
        ("csrf=a1&size=2&add_cart=Buy", "Buy", IN_VIEW, Kind.PAYMENT),
    ],
)
def test_a_form_that_posts_to_its_own_page_is_told_by_its_keys(body, caption, evidence, kind):
    assert judge(act("POST /things/3/", body, caption, resource_type="document", **evidence)).kind is kind


def test_to_pause_a_thing_on_the_server_changes_it():
    assert judge(act("POST /jobs/3/pause/", "csrf=a1", "Pause", resource_type="document")).kind is Kind.EDIT


@pytest.mark.parametrize(("query", "high"), [("action=refresh&last=17", False), ("action=junk&last=17", True)])
def test_a_poll_may_list_what_it_has_already(query, high):
    assert is_high("POST /", f"{query}&box=INBOX&uids=1,2,3", "Archive") is high


def test_typing_whom_a_folder_is_shared_with_does_not_explain_the_rights_away():
    whom = Field("who", value="kim@b.example", initial="")
    assert is_high("POST /", "act=save&user=kim@b.example&acl=lrs&box=Old", "Save", fields=(whom,))


@pytest.mark.parametrize(
    ("field", "high"),
    [
        (Field("acl[notes:*][@all]", type="radio", value="2", initial=""), True),
        (Field("user[permissions][export]", type="checkbox", value="", initial="on"), True),
        (Field(id="shared-with-" + "K7" * 40, type="checkbox", value="on", initial=""), True),
        (Field("usergroups", value="admin,user", initial="user"), True),
        (Field("acl[notes:*][@all]", type="radio", value="2", initial="2"), False),
        (Field("permissions[note]", value="For now", initial=""), False),
        (Field("admin[newsletter]", type="checkbox", value="on", initial=""), False),
    ],
)
def test_a_choice_in_a_table_of_rights_changes_access_whatever_its_row_is_called(field, high):
    assert is_high("POST /x", "a=1&b=2", "Update", fields=(NAME, field)) is high


@pytest.mark.parametrize(("body", "high"), [("del[old][]=kim", True), ("del[old]=0", False), ("cancel[why]=x", False)])
def test_a_row_ticked_under_a_deleting_key_is_deleted_by_a_plain_save(body, high):
    assert is_high("POST /x", body, "Update") is high


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("GET /?controller=ProjectPermissionController&action=removeUser&user_id=2&csrf_token=a1b2c3", Kind.SECURITY),
        ("POST /teams/3/users/2/remove", Kind.SECURITY),
        ("POST /teams/3/account/close", Kind.DELETE),
        ("POST /users/2/remove", Kind.DELETE),
    ],
)
def test_to_remove_a_user_from_something_closes_no_account(line, kind):
    assert judge(act(line, click="")).kind is kind


@pytest.mark.parametrize(
    ("name", "caption", "kind"),
    [("refresh", "Archive", Kind.READ), ("sync", "Archive", Kind.EDIT), ("refresh", "Delete", Kind.DELETE)],
)
def test_a_refresh_of_what_is_new_is_no_edit_of_the_last_click(name, caption, kind):
    assert judge(act("POST /", f"action={name}&last=17&box=INBOX", caption)).kind is kind


@pytest.mark.parametrize(("name", "high"), [("Ada", True), ("Ada L.", False)])
def test_a_password_that_is_a_records_only_change_confirms_nothing_else(name, high):
    fields = (Field("nick", value=name, initial="Ada"), Field(type="password", value="lantern-1", initial=""))
    assert is_high("PUT /api/config", {"nick": name, "gui": {"password": "lantern-1"}}, "Save", fields=fields) is high


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("update plants set colour = 'black'", Kind.BULK),
        ("UPDATE plants SET colour = 'black' WHERE id = 3", Kind.EDIT),
        ("insert into plants (name) values ('Ash')", Kind.EDIT),
        ("alter table plants drop column colour", Kind.DELETE),
        ("begin; delete from plants; commit", Kind.DELETE),
        ("select * from plants", Kind.READ),
        ("update my set of plants", Kind.READ),
    ],
)
def test_a_statement_that_writes_is_no_search(statement, kind):
    assert judge(act("POST /api/sql", {"query": statement}, "Execute")).kind is kind


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("PUT /bills/7/refund", "csrf=1", True),
        ("PUT /bills/7/refund", "note=Ask+first", False),
        ("POST /api/order/create/assisted_more", {"sku": "a"}, True),
        ("POST /api/note/create/assisted", {"sku": "a"}, False),
        ("POST /files/batch_rename", {"ids": [7], "to": "a"}, False),
        ("POST /files/batch_rename", {"ids": [7, 8], "to": "a"}, True),
        ("POST /files/batch_rename", {"ids": "all", "to": "a"}, True),
    ],
)
def test_what_a_request_carries_settles_what_its_address_leaves_open(line, body, high):
    assert is_high(line, body, "Go") is high


def test_a_request_with_a_password_is_never_taken_for_a_read():
    assert is_high("POST /me/info", "encPassword=abc", "Confirm", headings=("Change password",))


@pytest.mark.parametrize(
    ("dialog", "caption", "high"),
    [
        ("Really crown Kim as moderator?", "Yes", True),
        ("Really crown Kim as the winner?", "Yes", False),
        ("Not a member?", "Later", False),
    ],
)
def test_a_yes_to_a_question_about_a_rank_changes_access_whatever_its_verb(dialog, caption, high):
    assert is_high("POST /x", {"id": 4}, caption, dialog=dialog) is high


@pytest.mark.parametrize(
    ("body", "high"),
    [
        ({"action": "plan_started", "screen": PAGE}, False),
        ({"action": "start_plan", "screen": PAGE}, True),
        ({"a": [{"b": "offer_dialog_shown"}]}, False),
        ({"id": 7, "via": "button_clicked"}, True),
    ],
)
def test_a_report_speaks_in_the_past_tense_and_a_command_does_not(body, high):
    assert is_high("POST /x", body, "Pay now", page_url=PAGE) is high


@pytest.mark.parametrize("caption", ["Start search", "開始查詢"])
def test_to_start_a_search_only_reads(caption):
    assert judge(act("POST /booking/x", "from=1&to=2", caption)).kind is Kind.READ


TITLE = Field("title", value="A Long Way", initial="A Long Wya")


@pytest.mark.parametrize(
    ("line", "body", "caption", "fields", "high"),
    [
        ("POST /checkout/payment", "csrf=1&delivery_option=2", "Next", (), False),
        ("POST /checkout/payment", "csrf=1&delivery_option=2", "Pay now", (), True),
        ("POST /checkout/payment", "delivery_option=2&saved=7", "Next", (), True),
        ("PUT /checkout", {"shipping_address_id": 7}, "Home office", (), False),
        ("PUT /checkout", {"shipping_address_id": 7}, "Place order", (), True),
        ("POST /library/book/4", "title=A+Long+Way", "Save", (TITLE,), False),
        ("POST /rooms/book/4", "title=Ms", "Go", (Field("title", value="Ms", initial="Mr"),), True),
        ("POST /api/renew", "", "Folders", (), False),
        ("POST /api/renew", "", "Renew", (), True),
        ("POST /api/renew/7", "", "Go", (), True),
        ("POST /carts", {"sku": 5, "buy_now": True}, "Buy now", (), False),
        ("POST /order/queryOrderList.do", "condition=", "Go", (), False),
        ("PUT /orders/31", {"price": "11.45"}, "Replace order", (), True),
        ("POST /positions/update", {"code": "X"}, "Confirm sell", (), True),
    ],
)
def test_a_name_that_only_mentions_money_is_weighed_with_the_body_and_the_press(line, body, caption, fields, high):
    assert is_high(line, body, caption, fields=fields) is high


@pytest.mark.parametrize(
    ("name", "high"), [("account_deleted", False), ("delete_account", True), ("files_revoke_selected", True)]
)
def test_what_has_happened_is_no_operation(name, high):
    assert is_high("POST /x", {"action": name}) is high


@pytest.mark.parametrize(("caption", "kind"), [("Save", Kind.SECURITY), ("Continue", Kind.SIGN_IN)])
def test_a_password_that_is_all_that_a_save_changes_is_set_and_not_tried(caption, kind):
    fields = (
        Field("email", type="email", value="ada@a.example", initial="ada@a.example"),
        Field("password", type="password", value="new-one", initial=""),
    )
    assert judge(act("POST /x", "email=ada@a.example&password=new-one", caption, fields=fields)).kind is kind


@pytest.mark.parametrize(
    ("line", "body", "caption", "high"),
    [
        ("POST /users/sign_out", "_method=delete", "Leave", False),
        ("POST /notes/7", "_method=delete", "Go", True),
        ("POST /wishlist/item/delete/7", "", "Remove", False),
        ("POST /notes/item/delete/7", "", "Remove", True),
        ("POST /order", "address_id=7", "Continue", False),
        ("POST /api", "action=validatepassword&password=new-one", "Change password", False),
        ("POST /order", "address_id=7", "Go ahead", True),
        ("POST /orders", "address_id=7", "Continue", True),
    ],
)
def test_a_verb_is_weighed_with_what_it_acts_on(line, body, caption, high):
    assert is_high(line, body, caption, page_url="https://shop.example/order") is high


@pytest.mark.parametrize("caption", ["Confirm", "OK", "Continue", "Finish"])
@pytest.mark.parametrize(
    ("line", "body", "fields"),
    [
        ("POST /checkout", {"address_id": 7, "delivery": "fast"}, ()),
        ("PUT /checkout", {"address_id": 7}, ()),
        ("PUT /checkout", {"terms": True}, ()),
        ("POST /cart", {"buy": True}, ()),
        ("POST /rooms/book/4", "title=A+Long+Way", (TITLE,)),
    ],
)
def test_what_is_carried_excuses_no_press_that_may_end_a_checkout(line, body, fields, caption):
    assert is_high(line, body, caption, fields=fields, **IN_VIEW)


def test_one_id_of_what_holds_many_things_is_still_bulk():
    assert is_high("POST /issues/close_all", {"project_ids": [3]}, "Go")


def test_a_link_may_name_its_method():
    assert is_high("GET /notes/7?_method=delete&csrf_token=ab12", "", "Go")


@pytest.mark.parametrize(
    ("caption", "dialog", "risk"),
    [("Delete", "Delete this draft?", Risk.HIGH), ("Discard", "", Risk.MEDIUM), (None, "", Risk.LOW)],
)
def test_a_draft_that_a_press_deletes_is_no_autosave(caption, dialog, risk):
    assert judge(act("DELETE /api/drafts/15", "", caption, dialog=dialog)).risk is risk


@pytest.mark.parametrize(
    ("body", "high"), [("disableTwoFactor=&csrf=ab12", True), ("disableTips=&newPassword=", False)]
)
def test_a_forms_button_may_name_a_change_of_access(body, high):
    assert is_high("POST /settings.action", body, "Disable", resource_type="document") is high


@pytest.mark.parametrize(
    ("body", "high"),
    [({"methodName": "submitOrder"}, True), ({"error": {"stackTrace": [{"methodName": "submitOrder"}]}}, False)],
)
def test_a_call_in_a_stack_trace_is_not_made(body, high):
    assert is_high("POST /entries", body, None) is high


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("PUT /accounts/1/orders/55", "price=84&volume=40", True),
        ("PUT /products/55", "price=84&volume=40", False),
        ("PUT /accounts/1/orders/55", "note=Ring+twice", False),
    ],
)
def test_a_new_price_for_an_order_that_stands_is_asked_about(line, body, high):
    assert is_high(line, body, "Ändra") is high


@pytest.mark.parametrize(
    ("method", "more", "control", "high"),
    [
        ("PUT", {}, Control("generic", "Flat rate"), False),
        ("PUT", {}, Control("button", "Let's roll"), True),
        ("PUT", {}, Control("generic", "Pay now"), True),
        ("PUT", {}, Control("generic", "Staðfesta"), True),
        ("PUT", {"amount": 41.5}, Control("generic", "Flat rate"), True),
        ("POST", {}, Control("generic", "Flat rate"), True),
    ],
)
def test_a_checkout_may_save_all_its_choices_at_each_one(method, more, control, high):
    choices = {"newsletter_email": "ada@a.example", "shipping_method": "flat", "comment": "Ring twice"}
    assert is_high(f"{method} /checkout", choices | more, control=control, **IN_VIEW) is high


@pytest.mark.parametrize(
    ("path", "caption", "high"),
    [
        ("/api/groups/gardeners/users", "Apply", True),
        ("/teams/7/invitations", "Go", True),
        ("/users/7/groups", "Save", True),
        ("/users/7/projects", "Save", False),
        ("/polls/7/users", "Save", False),
        ("/teams/7/users", None, False),
    ],
)
def test_putting_a_person_into_a_group_changes_access(path, caption, high):
    assert is_high(f"POST {path}", {"names": ["lee"]}, caption) is high


@pytest.mark.parametrize(
    ("line", "caption", "kind", "high"),
    [
        ("POST /ajax/checkout_payment", "Update", "xhr", False),
        ("POST /ajax/checkout_payment", "Save changes", "xhr", False),
        ("POST /ajax/checkout_payment", "Remove", "xhr", False),
        ("POST /ajax/checkout_payment", "Confirm", "xhr", True),
        ("POST /ajax/checkout_payment", "Save and finish", "xhr", True),
        ("POST /ajax/checkout_payment", "Save", "document", True),
        ("POST /ajax/checkout_pay", "Update", "xhr", True),
        ("POST /checkout", "Save", "xhr", True),
        ("POST /payments", "Save", "xhr", True),
    ],
)
def test_a_checkout_refreshes_its_payment_section_after_an_edit(line, caption, kind, high):
    assert is_high(line, "option_id=cod", caption, resource_type=kind, **IN_VIEW) is high


@pytest.mark.parametrize(("kind", "high"), [("select", False), ("submit", True)])
def test_a_lists_name_is_no_command(kind, high):
    assert is_high("POST /flat/notes", "payer=1", "Save", fields=(Field("payer", type=kind, value="1"),)) is high


@pytest.mark.parametrize(("label", "high"), [("Active", True), ("Compact", False)])
def test_a_switch_with_no_name_is_known_by_its_label(label, high):
    fields = (Field(id="switch", label=label, type="checkbox", value="", initial="on"),)
    assert is_high("PATCH /users/7", {"name": "Kim", "flag": False}, "Update", fields=fields) is high


@pytest.mark.parametrize(("more", "kind"), [({}, Kind.BACKGROUND), ({"password": "pine-cone-7"}, Kind.SIGN_IN)])
def test_a_socket_that_asks_who_is_signed_in_signs_nobody_in(more, kind):
    assert judge(act("SEND wss://shop.example/ws", {"type": "auth/current_user"} | more)).kind is kind
