"""Recognises payment providers, CAPTCHA vendors and telemetry collectors by their addresses."""

import tomllib
from importlib.resources import files

from handrail_policies.sites import host_of, path_of


def is_payment_provider(url: str) -> bool:
    return _is_listed(_SERVICES["payment"], url)


def is_captcha_vendor(url: str) -> bool:
    return _is_listed(_SERVICES["captcha"], url)


def is_telemetry_collector(url: str) -> bool:
    return _is_listed(_SERVICES["telemetry"], url)


def _is_listed(prefixes_by_host: dict[str, tuple[str, ...]], url: str) -> bool:
    host = host_of(url)
    while host:
        if host in prefixes_by_host and (path_of(url) + "/").startswith(prefixes_by_host[host]):
            return True
        host = host.partition(".")[2]
    return False


def _index(rows: str) -> dict[str, tuple[str, ...]]:
    index: dict[str, tuple[str, ...]] = {}
    for row in rows.split():
        host, _, path = row.partition("/")
        index[host] = (*index.get(host, ()), f"/{path}")
    return index


_SERVICES = {
    name: _index(rows)
    for name, rows in tomllib.loads(files("handrail_policies").joinpath("services.toml").read_text("utf-8")).items()
}
