"""Whether a request comes from the account that started the server."""

import os
from enum import StrEnum
from functools import cache

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import Scope

from pages.server.cookies import KEY_COOKIE, set_cookie, values_of
from pages.server.settings import listening, team
from sixway.team.local import is_local
from sixway.team.owner import Owner

_KEY_SECONDS = 365 * 24 * 3600


class Standing(StrEnum):
    OWNER = "owner"
    OTHER_ACCOUNT = "other account"
    """On this machine, and not known to be the owner."""
    REMOTE = "remote"
    """Through a network or a proxy. With a sign-in configured, so is everyone."""


@cache
def owner() -> Owner:
    return Owner.here(os.environ.get("SIXWAY_KEY"))


def has_owner() -> bool:
    return listening().privately and not team().configured


def standing_of(scope: Scope) -> Standing:
    request = HTTPConnection(scope)
    if not has_owner() or not is_local(listening(), request.headers, scope["type"] == "websocket"):
        return Standing.REMOTE
    # With no proxy header, `client` is the socket's own address, and not what a header claims.
    client, server = scope.get("client"), scope.get("server")
    keys = values_of(KEY_COOKIE, request.headers.getlist("cookie"))
    known = client and server and owner().is_behind(client, server, keys)
    return Standing.OWNER if known else Standing.OTHER_ACCOUNT


def key_taken(scope: Scope) -> Response | None:
    """Moves the key from the printed address into a cookie, and so out of sight."""
    request = HTTPConnection(scope)
    key = request.query_params.get("key")
    if not key or not has_owner() or not owner().has_key(key):
        return None
    query = request.url.remove_query_params("key").query
    response = RedirectResponse(f"/{scope['path'].lstrip('/')}{'?' * bool(query)}{query}", 303)
    set_cookie(response, KEY_COOKIE, key, _KEY_SECONDS, secure=False)
    return response


def print_address_with_key() -> None:
    """For plain `streamlit run`, whose own line has no key. `sixway serve` has printed its own."""
    if has_owner() and owner().key and "SIXWAY_KEY" not in os.environ:
        host = listening().address or ""
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        url = f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}/"
        print(f"  Open Sixway at {owner().address(url)}", flush=True)
