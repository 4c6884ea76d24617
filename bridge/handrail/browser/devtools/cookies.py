"""Cookies: reading and writing them for Handrail, and keeping them out of what an agent is sent."""

from collections.abc import Iterable
from typing import Any

from handrail.browser.devtools.cdp import Cdp, Json
from handrail_policies.sites import host_of, is_within

_SETTABLE = ("name", "value", "path", "secure", "httpOnly", "sameSite", "priority", "sourceScheme", "sourcePort")
_HEADERS = ("cookie", "set-cookie")
_LISTS = ("associatedCookies", "blockedCookies", "exemptedCookies")
_DROPPED = ("headersText", "requestHeadersText", "rawCookieLine", "cookieLine")


async def read_cookies(cdp: Cdp, context: str = "") -> list[Json]:
    """Without a context, those of the person's profile."""
    return list((await cdp.send("Storage.getCookies", {"browserContextId": context} if context else {}))["cookies"])


async def write_cookies(cdp: Cdp, cookies: Iterable[Json], context: str = "") -> None:
    where = {"browserContextId": context} if context else {}
    await cdp.send("Storage.setCookies", {"cookies": [_settable(cookie) for cookie in cookies], **where})


def identity(cookie: Json) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def is_for(cookie: Json, sites: Iterable[str]) -> bool:
    """Whether a page of one of these sites would be sent it."""
    domain, shared = cookie["domain"].lstrip("."), cookie["domain"].startswith(".")
    return any(is_within(domain, site) or (shared and is_within(site, domain)) for site in sites)


def is_named_by(cookie: Json, params: Json) -> bool:
    """Whether `Network.deleteCookies` with these parameters may remove it."""
    host = host_of(str(params.get("url", ""))) or str(params.get("domain", "")).lstrip(".")
    return cookie["name"] == params.get("name") and is_within(host, cookie["domain"].lstrip("."))


def without_cookies(value: Any) -> Any:
    """A network event, with its cookies taken out wherever they stand."""
    if isinstance(value, list):
        named = (each for each in value if not (isinstance(each, dict) and _is_header(each.get("name"))))
        return [without_cookies(each) for each in named]
    if not isinstance(value, dict):
        return value
    return {
        key: [] if key in _LISTS else without_cookies(inner)
        for key, inner in value.items()
        if key not in _DROPPED and not _is_header(key)
    }


def _is_header(name: object) -> bool:
    return isinstance(name, str) and name.lower() in _HEADERS


def _settable(cookie: Json) -> Json:
    settable = {key: cookie[key] for key in (*_SETTABLE, "partitionKey", "domain") if key in cookie}
    return settable if cookie["session"] else settable | {"expires": cookie["expires"]}
