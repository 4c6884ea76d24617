"""Where a request goes within a site that has one address for all its pages, and tells them apart by the query."""

import re
from dataclasses import replace
from urllib.parse import unquote, urljoin

from handrail_policies.actions import Action
from handrail_policies.signs.keys import roles_of
from handrail_policies.sites import host_of, path_of, query_of

_FRONT = re.compile(r"/?|.*/(?P<script>index\.\w{3,4})")
_ROUTE = re.compile(r"[A-Za-z][\w.-]{0,60}(?:/\w[\w.-]{0,60}){0,8}")


def route_of(url: str, *, only_paths: bool = False) -> str:
    """The path, continued by such a route: `/?s=cart/add` gives `/cart/add`.

    One word, as in `index.php?p=confirm`, names a page and commands nothing. `only_paths` leaves that out.
    """
    path = path_of(url)
    key, _, value = query_of(url)[:1000].partition("&")[0].partition("=")
    route = unquote(value).strip("/")
    if not (_ROUTE.fullmatch(route) and (front := _FRONT.fullmatch(path))):
        return path
    is_path = "/" in route
    is_page = front["script"] and not only_paths  # at the root, one word is more often a search
    is_free = not roles_of(key) or key == "page" or (key == "q" and is_path)
    return f"{path.rstrip('/')}/{route}" if is_free and (is_path or is_page) else path


def is_pages_own(action: Action) -> bool:
    is_same = route_of(action.url).removesuffix(".data") == route_of(action.page_url)  # React Router adds that
    return is_same and host_of(action.url) == host_of(action.page_url)


def without_path(action: Action) -> Action:
    """At an address that says nothing. What its query adds to the page's may name the deed, and stays."""
    of_page = set(query_of(action.page_url).split("&"))
    added = "&".join(part for part in query_of(action.url).split("&") if part not in of_page)
    return replace(action, url=urljoin(action.url, f"/x?{added}"), readings={})
