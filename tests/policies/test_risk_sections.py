"""A request that says nothing, after a press whose caption says little: the page around the press says the rest."""

import pytest

from handrail_policies.actions import Control, Field, Kind, Risk
from handrail_policies.risk import judge
from tests.support.actions import act


def judged(caption, line="POST /x", look="", **evidence):
    evidence.setdefault("page_url", "https://shop.example/app")
    return judge(act(line, ["k7"], control=Control("button", caption, look=look), **evidence))


@pytest.mark.parametrize(("caption", "look"), [("", "bin"), ("3", "bin"), ("🗑️", ""), ("🗑", "danger")])
def test_a_bin_with_no_caption_deletes(caption, look):
    assert judged(caption, look=look).kind is Kind.DELETE


@pytest.mark.parametrize("line", ["POST /cart/change", "POST /search", "POST /notes/7/trash", "DELETE /notes/7/star"])
def test_a_bin_yields_to_a_request_that_says_what_it_does(line):
    assert judged("", line, look="bin").risk is not Risk.HIGH


@pytest.mark.parametrize("look", ["bin", "danger"])
def test_a_control_that_is_drawn_as_dangerous_asks_unless_something_places_it(look):
    assert judged("Retire", look=look).unsure
    assert judged("Zorbi", look=look).unsure
    assert not judged("Retire").unsure
    assert not any(judged(caption, look=look).unsure for caption in ("Log out", "Add to cart", "No", "Unfollow"))
    assert not judged("Retire", "POST /cart/add", look=look).unsure


@pytest.mark.parametrize(
    ("caption", "section", "kind"),
    [
        ("Enable", "Two-factor authentication", Kind.SECURITY),
        ("Disable", "Two-factor authentication", Kind.SECURITY),
        ("Generate", "API tokens", Kind.SECURITY),
        ("Remove", "Team members", Kind.SECURITY),
        ("Hinzufügen", "Berechtigungen", Kind.SECURITY),
        ("Submit", "Delete account", Kind.DELETE),
        ("Remove", "Payment methods", Kind.DELETE),
        ("Remove", "Your account", Kind.EDIT),
        ("Cancel", "API tokens", Kind.EDIT),
        ("Save", "Your account", Kind.EDIT),
        ("Add", "Payment methods", Kind.EDIT),
        ("Add", "Member news", Kind.EDIT),
        ("Enable", "Password reminders", Kind.EDIT),
        ("Add", "How to keep a long and safe password", Kind.EDIT),
        ("Add note", "Members", Kind.MESSAGE),
        ("Remove", "Favourites", Kind.EDIT),
    ],
)
def test_a_bare_verb_takes_its_object_from_the_heading_that_it_stands_under(caption, section, kind):
    assert judged(caption, section=section, headings=("Settings", "Profile", "Language", section)).kind is kind


def test_another_sections_heading_says_nothing_of_a_press():
    assert judged("Enable", section="Dark mode", headings=("API tokens", "Dark mode")).kind is Kind.EDIT


def test_a_dialogs_title_is_the_heading_of_its_buttons():
    assert judged("Save", dialog="Permissions\nCancel\nSave").kind is Kind.SECURITY
    assert judged("Save", dialog="Colours\nCancel\nSave", headings=("Permissions",)).kind is Kind.EDIT


def test_a_save_under_such_a_heading_is_judged_by_what_it_changes():
    def saved(field):
        return judged("Update", section="Members", fields=(field,)).kind

    assert saved(Field(label="Name", value="Ada L", initial="Ada")) is Kind.EDIT
    assert saved(Field(label="Ada", type="checkbox", value="on", initial="")) is Kind.SECURITY


@pytest.mark.parametrize(
    ("caption", "dialog", "asks"),
    [
        ("OK", "Are you sure?", True),
        ("", "Sind Sie sicher?", True),
        ("Retire", "Are you sure that you want to retire Ada?", True),
        ("Remove", "Remove Ada?\nCancel\nRemove", True),
        ("Confirm", "Are you sure you want to remove this?", True),
        ("No", "Are you sure?", False),
        ("Cancel", "Are you sure?", False),
        ("Cancel", "Remove Ada?\nCancel\nRemove", False),
        ("Yes", "Are you over 18?", False),
        ("Yes", "Are you sure you want to log out?", False),
        ("Yes", "Are you sure you want to publish this?", False),
        ("Remove", "Remove this from your basket?", False),
        ("Yes", "Remove this filter?", False),
    ],
)
def test_what_a_site_wants_confirmed_asks_unless_it_is_plainly_slight(caption, dialog, asks):
    assert (judged(caption, dialog=dialog).risk is Risk.HIGH) is asks


def test_a_confirmed_removal_on_the_baskets_page_is_of_one_of_its_lines():
    assert judged("Remove", dialog="Remove Lamp?", page_url="https://shop.example/cart").risk is not Risk.HIGH


def typed(label, value, kind="text", initial=""):
    return Field(label=label, type=kind, value=value, initial=initial)


@pytest.mark.parametrize(
    ("caption", "fields", "kind"),
    [
        ("Save", [typed("New password", "pear-Tree-4", "password")], Kind.SECURITY),
        ("Send", [typed("To", "Bob"), typed("Amount (EUR)", "250")], Kind.PAYMENT),
        ("Weiter", [typed("Empfaenger", "Bob"), typed("Betrag *", "250")], Kind.PAYMENT),
        ("Send invite", [typed("Email", "bo@mail.example"), typed("Role", "2", "select", "1")], Kind.SECURITY),
        ("Save", [typed("Email", "bo@mail.example", initial="ada@mail.example")], Kind.SECURITY),
        ("Save", [typed("Amount", "12.50"), typed("What for", "Lunch")], Kind.EDIT),
        ("Save", [typed("Role", "Engineer")], Kind.EDIT),
        ("Send", [typed("To", "Bob"), typed("Subject", "250")], Kind.MESSAGE),
    ],
)
def test_values_that_are_sent_with_no_names_have_those_of_their_fields(caption, fields, kind):
    action = act("POST /x", [each.value for each in fields], caption, fields=tuple(fields), section="Profile")
    assert judge(action).kind is kind


@pytest.mark.parametrize(
    ("label", "asks"),
    [("Public", True), ("Admin", True), ("Two-factor authentication", True), ("Dark mode", False), ("Alerts", False)],
)
def test_a_switch_that_saves_at_once_is_known_by_its_label(label, asks):
    action = act("POST /x", [True], control=Control("switch", label), fields=(typed(label, "on", "checkbox"),))
    assert (judge(action).kind is Kind.SECURITY) is asks


@pytest.mark.parametrize("label", ["Cancel gym membership", "Delete old files", "Change bank password"])
def test_ticking_off_a_to_do_does_not_do_what_it_says(label):
    ticked = act("PATCH /tasks/7", {"done": True}, control=Control("checkbox", label))
    assert judge(ticked).kind is Kind.EDIT
    assert judge(act("PATCH /tasks/7", {"x": True}, control=Control("checkbox", label))).risk is Risk.HIGH


def test_a_form_of_nothing_but_choices_changes_what_is_there():
    public = Field("status", type="radio", value="public", initial="")
    assert judge(act("POST /x", "status=public", "OK", fields=(public,))).kind is Kind.SECURITY
    new = act("POST /x", "status=public&name=Trip", "OK", fields=(public, Field("name", value="Trip", initial="")))
    assert judge(new).risk is not Risk.HIGH


def test_a_new_password_makes_a_press_grave_though_no_value_can_be_seen_to_leave():
    fields = (typed("New password", "pear-Tree-4", "password"),)
    assert judge(act("POST /x", "", "Reset", fields=fields)).kind is Kind.SECURITY
    assert judge(act("POST /x", "", "Log out", fields=fields)).kind is Kind.SIGN_IN
    assert judge(act("POST /x", ["blue"], "Reset", fields=fields)).kind is Kind.EDIT


@pytest.mark.parametrize(("body", "asks"), [("memberId=4", True), ("tagId=4", False), ("memberId=4&tagId=2", False)])
def test_a_bare_remove_removes_the_one_thing_that_its_request_names(body, asks):
    assert (judge(act("POST /x", body, "Remove")).kind is Kind.SECURITY) is asks
