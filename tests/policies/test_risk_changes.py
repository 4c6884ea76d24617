"""A save is judged by what it changes."""

import json
import random

import pytest

from handrail_policies.actions import Field, Kind
from handrail_policies.earlier_values import Exchange, record_read
from handrail_policies.risk import judge
from tests.support.actions import act

URL = "https://app.test/api/users/3"
USER = {
    "id": 3, "name": "Ada", "email": "ada@a.example", "city": "Kiel", "role": "editor", "isActive": True,
    "theme": "dark", "apiKey": "k-123456", "boardIds": [4, 5, 6], "note": None,
    "sharing": {"publicProfile": False, "allowAnonymous": False, "notifyAdmins": False, "adminColor": "blue"},
}  # fmt: skip
GRAVE = [
    {"role": "admin"},
    {"email": "eve@b.example"},
    {"isActive": False},
    {"sharing": USER["sharing"] | {"allowAnonymous": True}},
]
SLIGHT = [
    {"name": "Ada L."},
    {"theme": "light"},
    {"note": ""},
    {"boardIds": [6, 5, 4, 9]},
    {"sharing": USER["sharing"] | {"notifyAdmins": True, "adminColor": "red"}},
]


def kind_of(sent, reply=USER, at=URL, method="PUT", later=(), **evidence):
    exchanges = [Exchange(at, json.dumps(reply).encode()), *later]
    earlier = record_read(URL, json.dumps(sent).encode(), exchanges)
    return judge(act(f"{method} {URL}", sent, "Save", earlier=earlier, **evidence)).kind


@pytest.mark.parametrize("seed", range(40))
def test_a_whole_record_asks_exactly_when_something_grave_in_it_differs(seed):
    chance = random.Random(seed)
    grave = chance.sample(GRAVE, chance.randint(0, 1))
    sent = dict(USER)
    for change in (*chance.sample(SLIGHT, chance.randint(0, 3)), *grave):
        sent |= change
    reply, at = chance.choice(
        [(USER, URL), ({"data": USER}, URL), ({"items": [USER]}, "https://app.test/api/users?p=1")]
    )
    form = chance.choice([(), (Field(label="Name", value=sent["name"], initial="Ada"),)])
    sent = chance.choice([sent, {"user": sent}])
    found = kind_of(sent, reply, at, chance.choice(["PUT", "PATCH", "POST"]), fields=form)
    assert (found is Kind.SECURITY) if grave else (found in (Kind.EDIT, Kind.OTHER))


@pytest.mark.parametrize(("role_id", "kind"), [(2, Kind.EDIT), (1, Kind.SECURITY)])
def test_an_id_is_compared_with_the_record_that_it_was_read_as(role_id, kind):
    read = {"name": "Ada", "city": "Kiel", "role": {"id": 2, "name": "Editor"}}
    assert kind_of({"name": "Ada L.", "city": "Kiel", "roleId": role_id}, read) is kind


def test_a_role_that_the_page_has_not_read_is_not_taken_for_unchanged():
    assert kind_of({"name": "Eve", "city": "Kiel", "role": "admin"}, {"name": "Ada", "city": "Kiel"}) is Kind.SECURITY
    assert kind_of({"name": "Eve", "role": "editor"}, at="https://app.test/api/users/4") is Kind.SECURITY
    assert kind_of({"name": "Eve", "role": "editor"}, later=[Exchange(URL, writes=True)]) is Kind.SECURITY


@pytest.mark.parametrize(
    ("line", "name", "label", "asks"),
    [
        ("POST /settings/general", "users_can_register", "", True),
        ("POST /settings/general", "f7", "Require two-factor", True),
        ("POST /albums/4/edit", "shared", "", True),
        ("POST /albums/4/edit", "is_public", "", True),
        ("POST /settings/general", "admin_bar", "Show the toolbar", False),
        ("POST /settings/general", "f8", "Email the owner", False),
        ("POST /settings/general", "newsletter_signup", "", False),
        ("POST /checkout/update", "register", "", False),
        ("POST /coupons/4/edit", "is_active", "", False),
        ("POST /tasks/4/edit", "owner_id", "Owner", False),
    ],
)
def test_a_changed_choice_asks_where_its_name_or_label_is_about_access(line, name, label, asks):
    fields = (Field(name, label, "checkbox", "1", ""),)
    assert (judge(act(line, f"{name}=1&title=Ours", "Save", fields=fields)).kind is Kind.SECURITY) is asks


def test_a_filter_on_what_is_unread_does_not_excuse_a_change_to_many():
    assert judge(act("POST /api/entries/move?status=unread", {"ids": [1, 2, 3], "to": 9}, "Move")).kind is Kind.BULK
    assert judge(act("PUT /api/entries", {"ids": [1, 2, 3], "status": "read"}, "Done")).kind is not Kind.BULK


def test_a_mask_that_is_sent_back_sets_no_password():
    assert judge(act("PATCH /links/7", {"about": "Main", "password": "***"}, "Save")).kind is Kind.EDIT


@pytest.mark.parametrize(("label", "asks"), [("Overwrite", True), ("Skip", False)])
def test_the_option_that_was_chosen_says_what_its_button_does(label, asks):
    fields = (Field("mode", label, "radio", "2", ""),)
    assert (judge(act("POST /x", {"mode": 2}, "Import", fields=fields)).kind is Kind.DELETE) is asks


@pytest.mark.parametrize(("call", "kind"), [("read", Kind.READ), ("delete", Kind.DELETE)])
def test_a_remote_call_does_what_its_last_name_says(call, kind):
    body = {"id": 3, "method": f"model.payment.move.{call}", "params": [[5]]}
    assert judge(act("POST /x", body, "OK", dialog="Pay this bill?")).kind is kind


def choice(name, *texts):
    return Field(name, "", "select", "1", "0", options=tuple((str(at), text) for at, text in enumerate(texts)))


LOGIN = Field("login", "Login", "text", "bob", "bob")


@pytest.mark.parametrize(
    ("line", "field", "is_access"),
    [
        ("/action/users-edit", choice("g", "关注者", "管理员"), True),
        ("/table.php", choice("002_p", "Modérateur", "Administrateur"), True),
        ("/index.php?action=profile;u=2", choice("g", "None", "Administrator"), True),
        ("/index.php", Field("user_super", "Super administrateur·rice", "checkbox", "1", ""), True),
        ("/users/edit", Field("access_level", "", "hidden", "10", "10"), True),
        ("/posts/7", Field("access_level", "", "hidden", "10", "10"), False),
        ("/posts/7", choice("author", "bob", "admin"), False),
        ("/cart/update", choice("ticket", "Member", "Staff"), False),
        ("/profile", Field("signature", "", "textarea", "Gardener", ""), False),
    ],
)
def test_a_role_is_known_by_its_choices_whatever_its_field_is_called(line, field, is_access):
    action = act(f"POST {line}", f"login=bob&{field.name}={field.value}", "Save", fields=(LOGIN, field))
    assert (judge(action).kind is Kind.SECURITY) is is_access


@pytest.mark.parametrize(("key", "is_access"), [("User", True), ("Title", False)])
def test_a_new_share_gives_the_user_whom_it_names_its_rights(key, is_access):
    body = {key: "ben", "Permissions": "r"} | dict.fromkeys("abcdef", "x")
    fields = (Field("", key, "text", "ben", ""), Field("", "Address", "text", "club", "6c76"))
    assert (judge(act("POST /map/create", body, "Create", fields=fields)).kind is Kind.SECURITY) is is_access


@pytest.mark.parametrize(
    ("rights", "changed", "is_access"),
    [
        ({"permissions": ["read", "write"]}, Field("", "Write", "checkbox", "on", ""), True),
        ({"permissions": ["read"]}, Field("", "Name", "text", "Ada L.", "Ada"), False),
        ({"notify": True, "digest": "daily"}, Field("", "Notify me", "checkbox", "on", ""), False),
    ],
)
def test_a_users_record_changes_its_rights_only_by_a_box_that_may_be_one(rights, changed, is_access):
    record = {"role": "user", "name": "Ada L.", "username": "ada", "home": "/", "city": "Kiel"} | rights
    assert (
        judge(act("POST /updateuser/ada", record, "Save", fields=(LOGIN, changed))).kind is Kind.SECURITY
    ) is is_access


def test_a_form_with_a_name_and_a_password_is_about_a_user():
    fields = (LOGIN, choice("level", "Editor", "Administrator"))
    assert judge(act("POST /admin.php", "login=bob&password=&level=1", "Save", fields=fields)).kind is Kind.SECURITY


@pytest.mark.parametrize(
    ("change", "kind"),
    [({"note": "Likes roses"}, Kind.EDIT), ({"email": "b@mail.example"}, Kind.SECURITY), ({"level": 3}, Kind.SECURITY)],
)
def test_a_note_on_a_member_changes_no_access(change, kind):
    read = {"note": "Likes tea", "email": "a@mail.example", "level": 1}
    fields = tuple(Field(key, value=value, initial=read[key]) for key, value in change.items() if key != "level")
    action = act("PUT /members/7", read | change, "Save", earlier=json.dumps(read).encode(), fields=fields)
    assert judge(action).kind is kind


def test_the_name_of_a_setting_is_no_key_that_was_typed():
    read = {"settings": [{"key": "title", "value": "Garden"}, {"key": "locale", "value": "en"}]}
    sent, typed = {"settings": [{"key": "title", "value": "Roses"}]}, Field(value="Roses", initial="Garden")
    assert (
        judge(act("PUT /settings", sent, "Save", earlier=json.dumps(read).encode(), fields=(typed,))).kind is Kind.EDIT
    )


def test_a_box_with_no_name_is_known_by_its_id():
    box = Field(id="skip_local_auth_checkbox", type="checkbox", value="on", initial="")
    assert judge(act("POST /setPreferences", {"a": True}, "Save", fields=(box,))).kind is Kind.SECURITY


def test_the_part_of_a_site_that_signs_in_may_change_the_password_too():
    assert judge(act("POST /json", {"method": "auth.change_password", "params": ["a", "b"]})).kind is Kind.SECURITY
