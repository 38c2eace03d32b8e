"""Tell the person at this machine from anyone who reaches it through a network."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded",
    "x-real-ip",
    "x-original-",
    "x-client-ip",
    "x-envoy-",
    "x-streamlit-",
    "true-client-ip",
    "cf-",
    "fly-",
    "tailscale-",
)


@dataclass(frozen=True)
class Listening:
    address: str | None
    """None stands for every interface."""
    sub_path: str = ""

    @property
    def privately(self) -> bool:
        """A sub-path is of use only behind a proxy, so it is a sign of one."""
        return is_loopback(self.address) and not self.sub_path.strip("/")


def is_local(listening: Listening, headers: Mapping[str, str], needs_origin: bool = True) -> bool:
    """Browsers send an origin with every WebSocket, but none with a plain download."""
    sent = {name.lower(): value for name, value in headers.items()}
    if not listening.privately or any(name.startswith(_PROXY_HEADERS) for name in sent):
        return False
    host, origin = sent.get("host", ""), sent.get("origin")
    try:
        # Another site can point its own name at 127.0.0.1, but its name is then the host.
        if "@" in host or not is_loopback(urlsplit(f"//{host}").hostname):
            return False
        return urlsplit(origin).netloc == host if origin else not needs_origin
    except ValueError:
        return False


def is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return False
