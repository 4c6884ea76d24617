"""Recognises payment providers, CAPTCHA vendors, trackers and the like by their addresses."""

import re
import tomllib
from importlib.resources import files

from handrail_policies.sites import host_of, path_of


def is_payment_provider(url: str) -> bool:
    return _is_listed(_SERVICES["payment"], url)


def is_captcha_vendor(url: str) -> bool:
    # A server may decode `..%2f`, and so leave the vendor's folder.
    on_own_host = path_of(url).startswith(_SERVICES["captcha"]["*"]) and ".." not in path_of(url)
    return on_own_host or _is_listed(_SERVICES["captcha"], url)


def is_telemetry_collector(url: str) -> bool:
    return _is_listed(_SERVICES["telemetry"], url)


def is_tracker(url: str) -> bool:
    """An advertising, analytics or consent company. Its own customers' dashboards may share the host."""
    return _is_listed(_TRACKERS, url) or is_telemetry_collector(url)


def is_backend_host(url: str) -> bool:
    return _is_listed(_SERVICES["backend"], url)


def _is_listed(prefixes_by_host: dict[str, tuple[str, ...]], url: str) -> bool:
    host = host_of(url)
    while host:
        if host in prefixes_by_host and (path_of(url) + "/").startswith(prefixes_by_host[host]):
            return True
        host = host.partition(".")[2]
    return False


def _index(rows: str) -> dict[str, tuple[str, ...]]:
    index: dict[str, tuple[str, ...]] = {}
    for row in re.sub("#.*", "", rows).split():
        host, _, path = row.partition("/")
        index[host] = (*index.get(host, ()), f"/{path}")
    return index


_SERVICES = {
    name: _index(rows)
    for name, rows in tomllib.loads(files("handrail_policies").joinpath("services.toml").read_text("utf-8")).items()
}
_TRACKERS = _index(files("handrail_policies").joinpath("trackers.txt").read_text("utf-8"))
