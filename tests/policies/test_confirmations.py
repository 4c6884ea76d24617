"""The yes to a deletion answers the site's own "Are you sure?", and no other deletion."""

import pytest

from handrail_policies.confirmations import confirms_deletion
from tests.support.actions import act

LIST = "https://shop.example/list"


def sent(text, caption, **evidence):
    method, address, *body = text.split(" ", 2)
    return act(f"{method} {address}", "".join(body), caption, **evidence)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("POST /projects/a _method=delete", "POST /projects/a _method=delete&confirm=a&commit=Delete+it"),
        ("POST /m.php tid=6&action=deletethread&kind=", "POST /m.php tid=6&action=do_deletethread&submit=Delete+it"),
        ("POST /del.php room=2&area=1&x=8&csrf=a", "POST /del.php room=2&area=1&confirm=1&csrf=b"),
        ("GET /wiki/Plan?action=delete&version=1", "POST /wiki/Plan action=delete&form_token=c91f"),
        ("GET /notes/delete/7", "POST /notes/delete/7 id=7"),
        ("POST /?action=admin;sa=cat cat=1&label=A", "POST /?action=admin;sa=cat cat=1&delete_action=0&confirmation=1"),
        (f"POST /del cat=1&e981569={'2c' * 16}", f"POST /del cat=1&eba5314={'f5' * 16}&sure=1"),
        ("GET /a.php?b[adminAction]=delete&b[id]=5", "GET /a.php?&b[adminAction]=doDelete&b[id]=5"),
        ("POST /a.php op=delete&marked[]=2&marked[]=3", "GET /a.php?op=doDelete&id=2,3,"),
        ("POST /notes/7/delete", "POST /notes/7/delete/confirm"),
        ("POST /users action=delete&users[]=3&users[]=4", "POST /users action=dodelete&users[]=3&users[]=4&keep=posts"),
    ],
)
def test_the_page_that_an_approved_deletion_opened_asks_no_second_time(first, then):
    approved = sent(first, "Delete", resource_type="document")
    assert confirms_deletion(sent(then, "Delete it", resource_type="document", page_url=approved.url), approved)
    assert not confirms_deletion(sent(then, "Delete it", resource_type="document", page_url=LIST), approved)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("POST /projects/a _method=delete", "POST /projects/b _method=delete&confirm=b"),
        ("POST /del.php room=2&area=1", "POST /del.php room=1&area=1&confirm=1"),
        ("POST /del.php room=2", "POST /del.php area=5&confirm=1"),
        ("POST /inbox action=delete&next=/a", "POST /inbox action=delete&next=/b"),
        ("POST /m action=delete_photo&id=7", "POST /m action=delete_user&id=7&confirm=1"),
        ("POST /m action=delete&id=7", "POST /m action=delete&id=7&id=8&confirm=1"),
        ("POST /m action=delete&id=7", "POST /m action=delete&confirm=1"),
        ("POST /m action=delete&id=7", "POST /m action=delete&id=7&select_all=1"),
        ("POST /photos/delete id=7", "POST /users/delete id=7&confirm=1"),
        ("POST /keys/delete token=abc", "POST /keys/delete token=def&confirm=1"),
        ("POST /q id=7&query=mutation{deletePhoto}", "POST /q id=7&query=mutation{deleteUser}&confirm=1"),
        ("POST /delete/holiday", "POST /delete/work confirm=1"),
    ],
)
def test_it_answers_for_no_other_thing(first, then):
    approved = sent(first, "Delete", resource_type="document")
    assert not confirms_deletion(sent(then, "Yes", resource_type="document", page_url=approved.url), approved)


@pytest.mark.parametrize(
    ("first", "then", "rows", "is_covered"),
    [
        ("Delete", "Yes", "3", True),
        ("Delete", "Yes", "4", False),
        ("Delete", "Delete", "3", False),
        ("Yes", "Yes", "3", False),
    ],
)
def test_a_script_may_fetch_the_question_too(first, then, rows, is_covered):
    approved = sent("POST /?route=/table/delete/confirm marked[0]=2&marked[1]=3&_nocache=81", first, page_url=LIST)
    answer = f"POST /?route=/table/delete/rows selected[0]=2&selected[1]={rows}&_nocache=82"
    assert confirms_deletion(sent(answer, then, page_url=LIST), approved) is is_covered
