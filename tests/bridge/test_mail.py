"""Mail servers that keep to the standard less well than others."""

import base64
import contextlib
import socketserver
import threading

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import AuthResult

from handrail.channels import mail
from handrail.channels.letter import Letter
from handrail.channels.manifest import Email
from handrail.channels.transport import NotSent
from tests.support.site import free_port

REPLY = b"From: desk@shop.example\r\n\r\nIt is done.\r\n"


def settings(port):
    servers = {name: f"{name}://127.0.0.1:{port}" for name in ("smtp", "imap")}
    return Email(to="help@shop.example", sender="robin@post.example", **servers)


@contextlib.contextmanager
def imap_server(*, offers="", password="pass", has_reply=True, needs_id=False):
    """With no reply, it sends no SEARCH line at all."""

    class Session(socketserver.StreamRequestHandler):
        def handle(self):
            say, named = lambda text: self.wfile.write(f"{text}\r\n".encode()), False
            say("* OK ready")
            for line in self.rfile:
                tag, command, *rest = line.decode().split()
                end = "OK done"
                if command == "CAPABILITY":
                    say(f"* CAPABILITY IMAP4rev1 {offers}")
                elif command == "LOGIN" and rest[1] != f'"{password}"':
                    end = f"NO [AUTHENTICATIONFAILED] {rest[1]} is wrong"
                elif command == "AUTHENTICATE":
                    say("+ ")
                    given = base64.b64decode(self.rfile.readline()).decode()
                    end = end if given == f"\0robin@post.example\0{password}" else "NO wrong"
                elif command == "EXAMINE" and needs_id and not named:
                    end = "NO Unsafe Login"
                elif command == "SEARCH" and has_reply:
                    say("* SEARCH 1")
                elif command == "FETCH":
                    say(f"* 1 FETCH (BODY[]<0> {{{len(REPLY)}}}\r\n{REPLY.decode()})")
                named |= command == "ID"
                say(f"{tag} {end}")

    with socketserver.TCPServer(("127.0.0.1", 0), Session) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield settings(server.server_address[1])
        finally:
            server.shutdown()


def test_no_search_line_means_no_answer_yet():
    with imap_server(has_reply=False) as account:
        assert mail.answers(account, "pass", "key") == []


@pytest.mark.parametrize("server", [{"offers": "ID", "needs_id": True}, {"offers": "AUTH=PLAIN", "password": "密码ü"}])
def test_a_server_that_wants_an_id_or_has_a_password_beyond_ascii_is_read(server):
    with imap_server(**server) as account:
        assert mail.answers(account, server.get("password", "pass"), "key") == ["It is done."]


@pytest.mark.parametrize(
    ("server", "password", "says"),
    [
        ({}, "guess", 'AUTHENTICATIONFAILED. "…" is wrong'),
        ({}, "密码", "only ASCII"),
        ({}, None, "handrail sites secret"),
        ({"needs_id": True}, "pass", "Unsafe Login"),
    ],
)
def test_a_mailbox_that_cannot_be_read_names_the_cause_and_not_the_password(server, password, says):
    with imap_server(**server) as account, pytest.raises(NotSent, match=says):
        mail.answers(account, password, "key")


def test_a_letter_is_sent_with_a_password_beyond_ascii():
    def check(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=given.password == "密码ü".encode(), handled=False)

    sent = []

    class Keep(Sink):
        async def handle_DATA(self, _server, _session, envelope):
            sent.append(envelope.rcpt_tos)
            return "250 OK"

    smtp = Controller(Keep(), "127.0.0.1", free_port(), authenticator=check, auth_require_tls=False)
    smtp.start()
    try:
        mail.send(settings(smtp.port), "密码ü", Letter("Hello", "Text"), "jwt", "key")
        with pytest.raises(NotSent, match="535"):
            mail.send(settings(smtp.port), "错", Letter("Hello", "Text"), "jwt", "key")
    finally:
        smtp.stop()
    assert sent == [["help@shop.example"]]
