"""How this Streamlit server is set up, its two cookies, and how it knows its owner."""

import os
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import Scope
from streamlit import net_util

from sixway.team.local import Listening, Owner, is_local
from sixway.team.sign_ins import Team

MEMBER_COOKIE = "sixway_member"
KEY_COOKIE = "sixway_key"
_MOST = 8  # Each costs a look at the store, and anyone can send them.

_KEY_SECONDS = 365 * 24 * 3600


def team() -> Team:
    """Return how people sign in to this server."""
    # Loading the secrets also puts those at the top level, such as ours, in the environment.
    return Team.from_environment(oidc=st.secrets.load_if_toml_exists() and "auth" in st.secrets)


def listening() -> Listening:
    """Return the address and the sub-path at which this server listens."""
    return Listening(st.get_option("server.address"), st.get_option("server.baseUrlPath"))


def root_path() -> str:
    """Return the path at which the dashboard is served, such as `/` or `/sixway/`."""
    return "/".join(["", *filter(None, listening().sub_path.split("/")), ""])


def root_url() -> str:
    """Return the dashboard's address as other people would type it, ending in a slash."""
    if named := os.environ.get("SIXWAY_URL"):
        return f"{named.rstrip('/')}/"
    here = urlsplit(st.context.url or "")
    return f"{here.scheme}://{here.netloc}{root_path()}"


def host_drops_cookies() -> bool:
    """Say whether the host is known to keep cookies from the server."""
    return os.environ.get("SIXWAY_COOKIES") == "no"


def never_look_up_own_address() -> None:
    """Stop Streamlit from asking Amazon for this machine's address.

    It does so for any WebSocket from another origin, and has no setting for that. Origins at that
    address are simply not treated as its own.
    """
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def values_of(name: str, cookie_headers: Iterable[str]) -> list[str]:
    """Return every value of a cookie. A browser sends one for each path that it was set at."""
    pairs = (pair.strip().partition("=") for line in cookie_headers for pair in line.split(";"))
    return [value for key, _, value in pairs if key == name][:_MOST]


def set_cookie(response: Response, name: str, value: str, seconds: int, secure: bool) -> None:
    """Set a cookie for the dashboard's path, which no script can read."""
    path = root_path().rstrip("/") or "/"
    response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True)


class Locality(StrEnum):
    """Where a request comes from, as seen from the account that started the server."""

    OWNER = "owner"
    OTHER_ACCOUNT = "other account"
    """On this machine, and not known to be the owner."""
    REMOTE = "remote"
    """Through a network or a proxy. With a sign-in configured, so is everyone."""


@cache
def owner() -> Owner:
    """Return the account that started the server."""
    return Owner.here(os.environ.get("SIXWAY_KEY"))


def has_owner() -> bool:
    """Say whether the server is private: on this machine only, and without a sign-in."""
    return listening().privately and not team().configured


def locality_of(scope: Scope) -> Locality:
    """Return where a request comes from."""
    request = HTTPConnection(scope)
    if not has_owner() or not is_local(listening(), request.headers, scope["type"] == "websocket"):
        return Locality.REMOTE
    # With no proxy header, `client` is the socket's own address, and not what a header claims.
    client, server = scope.get("client"), scope.get("server")
    keys = values_of(KEY_COOKIE, request.headers.getlist("cookie"))
    known = client and server and owner().is_behind(client, server, keys)
    return Locality.OWNER if known else Locality.OTHER_ACCOUNT


def key_taken(scope: Scope) -> Response | None:
    """If the address has the owner's key, return a redirect that moves it into a cookie."""
    request = HTTPConnection(scope)
    key = request.query_params.get("key")
    if not key or not has_owner() or not owner().has_key(key):
        return None
    query = request.url.remove_query_params("key").query
    path = "/" + scope["path"].lstrip("/")
    response = RedirectResponse(f"{path}?{query}" if query else path, 303)
    set_cookie(response, KEY_COOKIE, key, _KEY_SECONDS, secure=False)
    return response


def print_address_with_key() -> None:
    """Print the owner's address under plain `streamlit run`, whose own line has no key."""
    if has_owner() and owner().key and "SIXWAY_KEY" not in os.environ:
        host = listening().address or ""
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        url = f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}/"
        print(f"  Open Sixway at {owner().address(url)}", flush=True)
