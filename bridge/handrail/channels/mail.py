"""Sends a letter over SMTP, and looks for the answer over IMAP. These block, so they run on a thread."""

import contextlib
import email
import email.policy
import imaplib
import smtplib
import ssl
from base64 import b64encode
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from typing import Any
from urllib.parse import urlsplit

from handrail.channels.letter import Letter
from handrail.channels.manifest import Email
from handrail.channels.transport import REPLY_SECONDS, NotSent, ReplyLost, is_loopback
from handrail_policies.sites import site_of

MAX_ANSWER_BYTES = 200_000

_ONLY_ASCII = "the server takes only ASCII in a name and a password. Use an app password"


def message_id(settings: Email, key: str) -> str:
    return f"<{key}@{settings.sender.partition('@')[2]}>"


def send(settings: Email, password: str | None, letter: Letter, credential: str, key: str) -> None:
    """Raises NotSent or ReplyLost."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = settings.sender, settings.to, letter.subject
    mail["Date"], mail["Message-ID"] = formatdate(localtime=True), message_id(settings, key)
    mail.set_content(letter.text, cte="quoted-printable")
    mail.add_attachment(credential.encode(), "application", "jwt", filename="task-credential.jwt")
    server, tls = urlsplit(settings.smtp), ssl.create_default_context()
    try:
        if server.scheme == "smtps":
            smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                server.hostname or "", server.port or 465, "localhost", timeout=REPLY_SECONDS, context=tls
            )
        else:
            smtp = smtplib.SMTP(server.hostname or "", server.port or 587, "localhost", REPLY_SECONDS)
            if not is_loopback(settings.smtp):
                smtp.starttls(context=tls)
        smtp.ehlo()
        if password and smtp.has_extn("auth"):
            _sign_in_to_send(smtp, settings.user or settings.sender, password)
    except (OSError, UnicodeError) as error:
        raise NotSent(_cause(error, password)) from None
    with contextlib.closing(smtp):
        try:
            smtp.send_message(mail)
        except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused, smtplib.SMTPNotSupportedError) as error:
            raise NotSent(_cause(error, password)) from None
        except OSError as error:
            raise ReplyLost(type(error).__name__) from None


def answers(settings: Email, password: str | None, key: str) -> list[str]:
    """What the desk's own domain has written in reply, oldest first, without quotes. Raises NotSent."""
    server, tls = urlsplit(settings.imap), ssl.create_default_context()
    try:
        with (
            imaplib.IMAP4_SSL(server.hostname or "", server.port or 993, ssl_context=tls, timeout=REPLY_SECONDS)
            if server.scheme == "imaps"
            else imaplib.IMAP4(server.hostname or "", server.port or 143, REPLY_SECONDS)
        ) as imap:
            if server.scheme == "imap" and not is_loopback(settings.imap):
                imap.starttls(tls)
            _open_inbox(imap, settings.user or settings.sender, password)
            found = _agreed(imap.search(None, f'OR HEADER In-Reply-To "{key}" HEADER References "{key}"'))
            numbers = b" ".join(filter(None, found)).decode().split()  # some send no line when nothing matches
            part = f"(BODY.PEEK[]<0.{MAX_ANSWER_BYTES}>)"
            fetched = [each for number in numbers[-10:] for each in _agreed(imap.fetch(number, part))]
    except (OSError, UnicodeError, imaplib.IMAP4.error) as error:
        raise NotSent(_cause(error, password)) from None
    mails = (
        email.message_from_bytes(each[1], policy=email.policy.default) for each in fetched if isinstance(each, tuple)
    )
    return [_own_words(mail) for mail in mails if _domain(str(mail["From"])) == _domain(settings.to)]


def _sign_in_to_send(smtp: smtplib.SMTP, user: str, password: str) -> None:
    if f"{user}{password}".isascii():
        smtp.login(user, password)
    elif "PLAIN" not in smtp.esmtp_features["auth"].upper().split():
        raise NotSent(_ONLY_ASCII)
    elif (reply := smtp.docmd("AUTH", f"PLAIN {b64encode(_plain(user, password)).decode()}"))[0] != 235:
        raise smtplib.SMTPAuthenticationError(*reply)


def _open_inbox(imap: imaplib.IMAP4, user: str, password: str | None) -> None:
    if not password:
        raise NotSent("no password is kept for it. Run: handrail sites secret SITE --mail")
    if f"{user}{password}".isascii():
        imap.login(user, password)
    elif "AUTH=PLAIN" in imap.capabilities:
        imap.authenticate("PLAIN", lambda _: _plain(user, password))
    else:
        raise NotSent(_ONLY_ASCII)
    # Some servers open no mailbox for a client that has not named itself (RFC 2971).
    if b"ID" in b" ".join(filter(None, imap.capability()[1])).upper().split():
        imap.xatom("ID", '("name" "Handrail")')
    _agreed(imap.select("INBOX", readonly=True))


def _plain(user: str, password: str) -> bytes:
    """RFC 4616, which is the one way to sign in that has UTF-8."""
    return f"\0{user}\0{password}".encode()


def _agreed(reply: tuple[str, list[Any]]) -> list[Any]:
    if reply[0] != "OK":
        raise imaplib.IMAP4.error(reply[1][-1])
    return reply[1]


def _cause(error: Exception, password: str | None) -> str:
    """The server's own words, where it gave any."""
    said = " ".join(part.decode(errors="replace") if isinstance(part, bytes) else str(part) for part in error.args)
    return " ".join((said.replace(password, "…") if password else said).split())[:200] or type(error).__name__


def _domain(address: str) -> str:
    return site_of(f"http://{parseaddr(address)[1].rpartition('@')[2]}")


def _own_words(mail: EmailMessage) -> str:
    body = mail.get_body(("plain", "html"))
    try:
        text = str(body.get_content()) if body else ""
    except LookupError:  # an unknown character set
        text = ""
    return "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(">")).strip()
