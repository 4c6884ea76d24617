"""Sends a letter over SMTP, and looks for the answer over IMAP. These block, so they run on a thread."""

import contextlib
import email
import email.policy
import imaplib
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from urllib.parse import urlsplit

from handrail.channels.letter import Letter
from handrail.channels.manifest import Email
from handrail.channels.transport import REPLY_SECONDS, NotSent, ReplyLost, is_loopback
from handrail_policies.sites import site_of

MAX_ANSWER_BYTES = 200_000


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
            smtp.login(settings.user or settings.sender, password)
    except OSError as error:
        raise NotSent(type(error).__name__) from None
    with contextlib.closing(smtp):
        try:
            smtp.send_message(mail)
        except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused, smtplib.SMTPNotSupportedError) as error:
            raise NotSent(type(error).__name__) from None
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
            imap.login(settings.user or settings.sender, password or "")
            imap.select("INBOX", readonly=True)
            numbers = imap.search(None, f'OR HEADER In-Reply-To "{key}" HEADER References "{key}"')[1][0].split()
            fetched = [imap.fetch(number, f"(BODY.PEEK[]<0.{MAX_ANSWER_BYTES}>)")[1][0] for number in numbers[-10:]]
    except (OSError, imaplib.IMAP4.error) as error:
        raise NotSent(type(error).__name__) from None
    mails = (
        email.message_from_bytes(each[1], policy=email.policy.default) for each in fetched if isinstance(each, tuple)
    )
    return [_own_words(mail) for mail in mails if _domain(str(mail["From"])) == _domain(settings.to)]


def _domain(address: str) -> str:
    return site_of(f"http://{parseaddr(address)[1].rpartition('@')[2]}")


def _own_words(mail: EmailMessage) -> str:
    body = mail.get_body(("plain", "html"))
    try:
        text = str(body.get_content()) if body else ""
    except LookupError:  # an unknown character set
        text = ""
    return "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(">")).strip()
