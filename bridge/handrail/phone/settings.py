"""How the person wants the phone's page served."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

from handrail.faults import Fault

HOME_NETWORK = "0.0.0.0:47820"
BEHIND_PROXY = "127.0.0.1:47820"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    listen: str = ""  # HOST:PORT, or empty while the page is off
    public_url: str = ""  # the origin at which the phone finds it, if that is another
    certificate: str = ""  # the path of the person's own
    key: str = ""  # its key's, unless that is in the same file
    tls: bool = False  # on loopback too
    details: bool = False  # notifications may name the agent, the site and the amount

    @property
    def usual_listen(self) -> str:
        return BEHIND_PROXY if self.public_url and not self.certificate else HOME_NETWORK


def host_and_port(listen: str) -> tuple[str, int]:
    """Raises Fault."""
    with suppress(ValueError):
        parts = urlsplit(f"//{listen.strip()}")
        if parts.hostname and parts.port is not None and not (parts.path or parts.username or parts.query):
            return parts.hostname.encode("idna").decode(), parts.port
    raise Fault(f"{listen.strip()[:80]!r} is not HOST:PORT. Write it like {BEHIND_PROXY} or {HOME_NETWORK}.")


def public_origin(typed: str) -> str:
    """As a browser would send it, or empty. Raises Fault."""
    if not (typed := typed.strip()):
        return ""
    with suppress(ValueError):
        parts = urlsplit(typed if "://" in typed else f"https://{typed}")
        if parts.scheme != "https":
            raise Fault("The public address must begin with https://, since the phone's key travels to it.")
        if parts.path.strip("/") or parts.query or parts.fragment or parts.username:
            raise Fault("The public address may have a host and a port, but no path. Give Handrail a name of its own.")
        if parts.hostname and not any(map(str.isspace, typed)):
            return origin("https", parts.hostname.encode("idna").decode(), parts.port or 443)
    raise Fault(f"{typed[:80]!r} is not an address like https://home.example.net.")


def origin(scheme: str, host: str, port: int) -> str:
    usual = port == (443 if scheme == "https" else 80)
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{'' if usual else f':{port}'}"


def as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_everywhere(host: str) -> bool:
    return bool((address := as_ip(host)) and address.is_unspecified)


def is_loopback(host: str) -> bool:
    address = as_ip(host)
    return address.is_loopback if address else host == "localhost"
