"""One HTTP exchange, on a connection of its own, with no redirect and no retry."""

import asyncio
import ipaddress
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

import httpx2

from handrail.channels.adapter import Halt
from handrail_policies.actions import State
from handrail_policies.outcomes import MAX_BODY_BYTES, Reply
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

REPLY_SECONDS = 30
MAX_REDIRECTS = 5

_IN_CLEAR = Wording("Handrail sends no token or password to {host} without encryption.")


class NotSent(Exception):
    """No connection was made, so the site has heard nothing."""


class ReplyLost(Exception):
    """The site may have taken it."""


def is_loopback(url: str) -> bool:
    try:
        return ipaddress.ip_address(host_of(url)).is_loopback
    except ValueError:
        return host_of(url) == "localhost"


def check_encrypted(url: str) -> None:
    if not url.lower().startswith("https://") and not is_loopback(url):
        raise Halt(State.REFUSED, _IN_CLEAR.format(host=host_of(url)))


async def exchange(
    method: str, url: str, headers: Mapping[str, str], body: bytes = b"", limit: int = MAX_BODY_BYTES
) -> Reply:
    try:
        async with (
            asyncio.timeout(REPLY_SECONDS + 15),
            httpx2.AsyncClient(
                timeout=httpx2.Timeout(REPLY_SECONDS, connect=10), trust_env=not is_loopback(url)
            ) as client,
            client.stream(method, url, headers=headers, content=body or None) as response,
        ):
            received = bytearray()
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > limit:
                    break
            return Reply(response.status_code, url, dict(response.headers), bytes(received))
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
        raise NotSent(type(error).__name__) from None
    except (httpx2.HTTPError, TimeoutError) as error:
        raise ReplyLost(type(error).__name__) from None


def resolved(base: str, address: str) -> str:
    """Empty unless it is a web address, and no less encrypted than `base`."""
    try:
        url = urljoin(base, address)
    except ValueError:
        return ""
    return url if url.lower().startswith(("https://", base.lower().partition("//")[0] + "//")) else ""


def redirect_of(method: str, reply: Reply) -> str:
    """Where to send the same request instead, or "". After any other redirect, a write may have been done."""
    statuses = (301, 302, 303, 307, 308) if method in ("GET", "HEAD") else (307, 308)
    location = reply.headers.get("location")
    return resolved(reply.url, location) if location and reply.status in statuses else ""


def parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
