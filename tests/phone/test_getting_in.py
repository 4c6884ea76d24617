"""Only the person's phone gets in."""

import contextlib
import hashlib
import socket
import ssl
import time
from urllib.parse import urlsplit

import httpx2
import pytest
import trustme

from handrail.faults import Fault
from handrail.phone import listener
from handrail.phone import phone as phone_module
from handrail.phone.address import Address
from handrail.phone.guard import MAX_BODY_BYTES
from handrail.phone.pairing import MOST_FAILURES
from handrail.phone.store import LINK_SECONDS
from handrail.protocol.commands import Answer
from tests.support.phones import served_phone
from tests.support.rig import PATIENCE, until
from tests.support.site import free_port

PRIVATE = ("events", "tasks", "tasks/a", "receipts", "undo", "undo/a", "pictures/a", "questions/a/picture")
PAUSE = {"command": "pause"}


@pytest.fixture
def phone(app):
    with served_phone(app) as phone:
        yield phone


def open_link(client, link):
    return client.post("/handrail/pair", json={"secret": link.rpartition("/")[2]})


def pair(app, phone, client):
    """Returns the reply that gave the key."""
    had, reply = len(phone.store.secrets.devices), open_link(client, app.call(phone.invite))
    [question] = until(lambda: app.service.questions)
    app.call(lambda: app.service.do(Answer(id=question.id, revision=question.revision, answer="approve"), "test"))
    until(lambda: len(phone.store.secrets.devices) > had)
    return reply


def certificate_at(port):
    """None while the page is being opened anew."""
    with contextlib.suppress(OSError):
        return ssl.get_server_certificate(("127.0.0.1", port), timeout=PATIENCE)
    return None


def test_an_unpaired_visitor_learns_nothing_and_an_agents_key_opens_nothing(app, phone, visitor):
    name, token = next(iter(pair(app, phone, visitor(phone.serving.url)).cookies)), app.service.grants.token
    token = token(app.service.built_in.id)
    for headers in ({}, {"Authorization": f"Bearer {token}", "Cookie": f"{name}={token}"}):
        client = visitor(phone.serving.url, **headers)
        replies = [
            *(client.get(f"/handrail/{path}") for path in (*PRIVATE, "questions/a/tab")),
            client.post("/handrail/commands", json=PAUSE),
            client.post("/handrail/questions/a/tab", json={"inputs": []}),
            open_link(client, token),
        ]
        assert {(reply.status_code, reply.text) for reply in replies} == {(401, "")}


def test_a_paired_phones_key_is_no_use_under_another_host_or_origin(app, phone, visitor):
    client = visitor(phone.serving.url)
    cookie = pair(app, phone, client).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie
    assert client.post("/handrail/commands", json=PAUSE).status_code == 200
    for name, value, status in (
        ("Host", f"rebound.example:{client.base_url.port}", 421),
        ("Origin", "http://127.0.0.1", 403),
        ("Origin", "null", 403),
        ("Sec-Fetch-Site", "same-site", 403),
    ):
        assert client.post("/handrail/commands", json=PAUSE, headers={name: value}).status_code == status
        assert client.get("/handrail/tasks", headers={name: value}).status_code == status
    del client.headers["Origin"]
    assert client.post("/handrail/commands", json=PAUSE).status_code == 403
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


def test_what_is_too_large_or_malformed_is_refused(app, phone, visitor):
    pair(app, phone, client := visitor(phone.serving.url))
    assert client.post("/handrail/commands", content=b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    assert client.post("/handrail/commands", content=iter([b"{}"])).status_code == 411
    for body in (b"", b"\xff", b"[" * 20_000, b'{"command": "answer"}'):
        assert client.post("/handrail/commands", content=body).status_code == 400


def test_a_connection_that_never_asks_gives_up_its_place(phone, monkeypatch):
    monkeypatch.setattr(listener, "FIRST_REQUEST_SECONDS", 0)
    with socket.create_connection(("127.0.0.1", urlsplit(phone.serving.url).port), PATIENCE) as silent:
        assert silent.recv(1) == b""


def test_a_link_lapses_and_wrong_links_are_limited_without_holding_up_a_paired_phone(app, phone, visitor):
    pair(app, phone, paired := visitor(phone.serving.url))
    link, client = app.call(phone.invite), visitor(phone.serving.url)
    phone.store.clock = lambda: time.time() + LINK_SECONDS
    assert [open_link(client, link).status_code for _ in range(MOST_FAILURES + 1)] == [401] * MOST_FAILURES + [429]
    assert app.service.questions == []
    assert paired.get("/handrail/tasks").status_code == 200


def test_off_loopback_it_speaks_only_tls_and_follows_the_computers_address(app, visitor, monkeypatch):
    own, port = ["127.0.0.1"], free_port()
    monkeypatch.setattr(listener, "_bind", lambda host, port: socket.create_server(("127.0.0.1", port)))
    for module in (listener, phone_module):
        monkeypatch.setattr(module, "own_addresses", lambda: tuple(own))
    with served_phone(app, f"0.0.0.0:{port}") as phone:
        assert phone.serving.url == f"https://127.0.0.1:{port}"
        with pytest.raises(httpx2.TransportError):
            visitor(f"http://127.0.0.1:{port}").get("/")
        pem = certificate_at(port)
        assert hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).digest() == bytes.fromhex(phone.serving.fingerprint)
        assert "Secure" in pair(app, phone, visitor(phone.serving.url, pem)).headers["set-cookie"]
    with served_phone(app, f"0.0.0.0:{port}") as phone:
        assert certificate_at(port) == pem
        own.insert(0, "192.0.2.7")
        until(lambda: phone.serving.url == f"https://192.0.2.7:{port}")
        assert certificate_at(port) not in (pem, None)


def test_the_persons_own_certificate_is_checked_served_and_renewed_in_place(app, phone, visitor, tmp_path):
    authority, file, port = trustme.CA(), tmp_path / "my page.pem", free_port()
    with pytest.raises(Fault, match="There is no file"):
        phone.store.turn_on(certificate=str(file))
    authority.cert_pem.write_to_path(file)
    with pytest.raises(Fault, match="not a certificate and its key"):
        phone.store.turn_on(certificate=str(file))
    with served_phone(app, f"127.0.0.1:{port}") as phone:
        for _ in range(2):
            issued = authority.issue_cert("127.0.0.1")
            saved = issued.private_key_and_cert_chain_pem.bytes()
            file.write_bytes(b"\xef\xbb\xbf" + saved.replace(b"\n", b"\r\n"))
            phone.store.turn_on(f"127.0.0.1:{port}", certificate=f" {file} ")
            wanted = issued.cert_chain_pems[0].bytes().decode()
            until(lambda wanted=wanted: certificate_at(port) == wanted, "that certificate")
        assert visitor(phone.serving.url, authority.cert_pem.bytes().decode()).get("/").status_code == 200


@pytest.mark.parametrize("keeps_host", [True, False])
def test_behind_a_proxy_links_lead_to_the_public_address(app, visitor, keeps_host):
    port, public = free_port(), "https://home.example"
    with served_phone(app, "") as phone:
        assert phone.serving.url == ""
        phone.store.turn_on(f"127.0.0.1:{port}", " Home.Example/ ")
        until(lambda: phone.serving.url == public)
        assert app.call(phone.invite).startswith(f"{public}/#pair/")
        proxy = visitor(f"http://127.0.0.1:{port}", Origin=public, **{"Host": "home.example"} if keeps_host else {})
        cookie = pair(app, phone, proxy).headers["set-cookie"]
        assert "Secure" in cookie
        assert proxy.post("/handrail/commands", json=PAUSE, headers={"Cookie": cookie.split(";")[0]}).status_code == 200


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"listen": "47820"}, "not HOST:PORT"),
        ({"listen": "127.0.0.1:70000"}, "not HOST:PORT"),
        ({"public_url": "http://home.example"}, "must begin with https"),
        ({"public_url": "home.example/handrail"}, "no path"),
        ({"key": "page.key"}, "without its certificate"),
    ],
)
def test_a_setting_that_will_not_do_is_explained_and_not_kept(app, typed, cause):
    store = phone_module.Phone(app.service).store
    with pytest.raises(Fault, match=cause):
        store.turn_on(**typed)
    assert store.settings.listen == ""


def test_a_port_that_is_taken_is_named(app):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(Fault, match=f"port {port}"), served_phone(app, f"127.0.0.1:{port}"):
            pass


def test_agents_tabs_are_kept_from_each_name_of_the_page_and_from_nothing_else():
    address = Address.of("0.0.0.0", 47820, "https://home.example", ("192.0.2.7", "127.0.0.1"), tls=True)
    hosts = ("192.0.2.7", "127.0.0.2", "[::1]", "[::ffff:7f00:1]", "0.0.0.0", "localhost.", "a.localhost")
    assert all(address.is_meant_by(f"https://{host}:47820/") for host in hosts)
    assert address.is_meant_by("https://home.example./handrail/tasks")
    assert not any(map(address.is_meant_by, ("http://127.0.0.1:8000/", "https://shop.example:47820/")))
