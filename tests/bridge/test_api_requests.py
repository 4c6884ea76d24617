"""Requests as an OpenAPI document has them written, by the specification's table of styles."""

import email
import email.policy
import json
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.channels.api_document import ApiDocument
from handrail.channels.documents import BadDocument
from handrail.channels.manifest import Call
from handrail.channels.openapi import OpenApi

SERVER = "https://api.shop.example/"
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
VALUES = ("tea", ["tea", "rye", "oat"], {"w": 3, "h": 40})


def write(operation, value=None, body=None, path="/x", item=None):
    root = {"openapi": "3.1.0", "paths": {path: {"post": {"operationId": "do", **operation}, **(item or {})}}}
    document = ApiDocument(OpenApi(json.dumps(root)), SERVER, SERVER, "https://shop.example")
    call = Call(operation="do", parameters={} if value is None else {"p": "{p}"}, body="{body}")
    return document.build(call, {"p": value, "body": body})


def written(place, value, **keys):
    path = "/x/{p}" if place == "path" else "/x"
    request = write({"parameters": [{"name": "p", "in": place, **keys}]}, value, path=path)
    in_url = request.url.removeprefix(f"{SERVER}x")[1:]
    assert bool(in_url) == (place in ("path", "query"))
    return in_url or request.headers["cookie" if place == "cookie" else "p"]


def with_body(kind, body, **media):
    return write({"requestBody": {"content": {kind: media}}}, body=body)


@pytest.mark.parametrize(
    ("place", "keys", "forms"),
    [
        ("path", {}, "tea tea,rye,oat w,3,h,40"),
        ("path", {"explode": True}, "tea tea,rye,oat w=3,h=40"),
        ("path", {"style": "label"}, ".tea .tea,rye,oat .w,3,h,40"),
        ("path", {"style": "label", "explode": True}, ".tea .tea.rye.oat .w=3.h=40"),
        ("path", {"style": "matrix"}, ";p=tea ;p=tea,rye,oat ;p=w,3,h,40"),
        ("path", {"style": "matrix", "explode": True}, ";p=tea ;p=tea;p=rye;p=oat ;w=3;h=40"),
        ("query", {}, "p=tea p=tea&p=rye&p=oat w=3&h=40"),
        ("query", {"explode": False}, "p=tea p=tea,rye,oat p=w,3,h,40"),
        ("query", {"style": "spaceDelimited"}, "p=tea p=tea%20rye%20oat p=w%203%20h%2040"),
        ("query", {"style": "pipeDelimited"}, "p=tea p=tea%7Crye%7Coat p=w%7C3%7Ch%7C40"),
        ("query", {"style": "deepObject"}, "p=tea p%5B0%5D=tea&p%5B1%5D=rye&p%5B2%5D=oat p%5Bw%5D=3&p%5Bh%5D=40"),
        ("header", {}, "tea tea,rye,oat w,3,h,40"),
        ("header", {"explode": True}, "tea tea,rye,oat w=3,h=40"),
        ("cookie", {"explode": False}, "p=tea p=tea,rye,oat p=w,3,h,40"),
    ],
)
def test_each_style_writes_a_word_a_list_and_an_object(place, keys, forms):
    assert [written(place, value, **keys) for value in VALUES] == forms.split()


def test_reserved_characters_are_escaped_unless_allowed_and_never_end_a_value():
    assert written("query", "a/b&c=d e") == "p=a%2Fb%26c%3Dd%20e"
    assert written("query", "a/b:c&d#e+%2F", allowReserved=True) == "p=a/b:c%26d%23e%2B%2F"
    assert written("cookie", ["a; b", True]) == "p=a%3B%20b; p=true"


def test_a_parameter_with_a_content_type_is_written_in_it():
    schema = {"properties": {"n": {"type": "integer"}}}
    assert unquote(written("query", {"n": "5"}, content={"application/json": {"schema": schema}})) == 'p={"n": 5}'


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text(min_size=1, max_size=6), min_size=1, max_size=3))
def test_any_text_comes_out_of_a_query_as_it_went_in(texts):
    assert parse_qsl(urlsplit("?" + written("query", texts)).query) == [("p", text) for text in texts]
    assert list(map(unquote, written("query", texts, explode=False)[2:].split(","))) == texts


@pytest.mark.parametrize(
    ("place", "value", "keys", "says"),
    [
        ("query", [{"a": 1}], {}, "inside another"),
        ("query", ["a b"], {"style": "spaceDelimited"}, "separates"),
        ("query", {"a]": 1}, {"style": "deepObject"}, "bracket"),
        ("query", "a", {"style": "matrix"}, "no style"),
        ("query", ["a"], {"schema": {"type": "string"}}, "as string"),
        ("query", [], {"required": True}, "needs the parameter"),
        ("header", "a\r\nCookie: b", {}, "ASCII"),
        ("path", "..", {}, "cannot stand"),
        ("path", ".", {"style": "label"}, "cannot stand"),
        ("body", "a", {}, "no style"),
    ],
)
def test_what_a_style_cannot_write_is_refused(place, value, keys, says):
    with pytest.raises(BadDocument, match=says):
        written(place, value, **keys)


def test_a_form_follows_its_encoding_and_without_one_an_object_is_json():
    body = {"address": {"city": "Berlin", "zip": 10115}, "news": True}
    deep = {"address": {"style": "deepObject", "explode": True}}
    assert with_body(FORM, body, encoding=deep).body == b"address[city]=Berlin&address[zip]=10115&news=true"
    fields = parse_qsl(with_body(FORM, body | {"tags": ["a", "b"], "unset": None}).body.decode())
    assert fields == [("address", json.dumps(body["address"])), ("news", "true"), ("tags", "a"), ("tags", "b")]


def test_a_multipart_body_has_a_part_for_each_value_and_is_the_same_each_time():
    body = {"name": "Jörn", "tags": ["a", "b"], "address": {"zip": 10115}}
    request = with_body(MULTIPART, body)
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    assert [
        (part.get_param("name", header="content-disposition"), part.get_content_type(), part.get_payload(decode=True))
        for part in email.message_from_bytes(head + request.body, policy=email.policy.HTTP).iter_parts()
    ] == [
        ("name", "text/plain", "Jörn".encode()),
        ("tags", "text/plain", b"a"),
        ("tags", "text/plain", b"b"),
        ("address", "application/json", b'{"zip": 10115}'),
    ]
    assert request == with_body(MULTIPART, body)


def test_a_body_of_another_type_is_sent_only_as_the_text_that_was_given():
    request = with_body("application/xml", "<a/>")
    assert (request.headers["content-type"], request.body) == ("application/xml", b"<a/>")
    with pytest.raises(BadDocument, match="Give it as text"):
        with_body("application/xml", {"a": 1})
    with pytest.raises(BadDocument, match="takes a file"):
        with_body(MULTIPART, {"photo": "me.png"}, schema={"properties": {"photo": {"format": "binary"}}})


def test_an_operations_server_wins_over_its_paths_and_stays_on_the_site():
    files = {"servers": [{"url": "https://{host}.shop.example/v2", "variables": {"host": {"default": "files"}}}]}
    assert write({}, item=files).url == "https://files.shop.example/v2/x"
    assert write({"servers": [{"url": "/v3"}]}, item=files).url == f"{SERVER}v3/x"
    with pytest.raises(BadDocument, match="not on the API's site"):
        write({"servers": [{"url": "https://other.example"}]})
