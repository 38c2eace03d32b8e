"""Keep outsiders from the parts of the server in which Streamlit does not run `app.main`.

Those are its own routes, such as uploads and downloads, and the callbacks and fragments that a
session keeps after its member has signed out. Sixway's own two routes are here too: each is opened
by the token that it is given, and by nothing else.
"""

import asyncio
import secrets
from contextlib import suppress
from enum import Enum, auto

from google.protobuf.message import DecodeError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.proto.BackMsg_pb2 import BackMsg

from pages.server.identity import CONNECTION_HEADER, FOR_OUTSIDERS, LOCALITY_HEADER, admissions
from pages.server.settings import (
    MEMBER_COOKIE,
    Locality,
    host_drops_cookies,
    key_taken,
    locality_of,
    root_path,
    set_cookie,
    team,
    values_of,
)
from pages.widgets.display import asset
from sixway.errors import CannotWork, UserError
from sixway.store import open_store
from sixway.team.sign_ins import SIGN_IN_SECONDS, join_sign_ins, signed_in

_HEADERS = {
    "referrer-policy": "same-origin",  # A share link's token is in the address.
    "x-robots-tag": "noindex",
    "x-frame-options": "SAMEORIGIN",
    "x-content-type-options": "nosniff",
}

_CHECK_SECONDS = 1
_HANG_UP: Message = {"type": "websocket.disconnect", "code": 1000}

_MAX_TOKEN_BYTES = 100

# With these the page would come compressed, in part, or from a cache that lacks the script.
_IN_THE_WAY = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")
_STREAMLIT_S_SCRIPT = b'<script type="module"'


class Reach(Enum):
    """Who may reach a route."""

    ANYONE = auto()
    STREAM = auto()
    """Anyone. `main` decides what each session is shown."""
    TOKEN = auto()
    """Anyone. The route itself checks the token that it is given."""
    MEMBERS = auto()
    DOWNLOADS = auto()
    UPLOADS = auto()
    NOBODY = auto()


# A route that is not named here is closed to everyone.
ROUTES = {
    "": Reach.ANYONE,  # The empty shell of the page, and its scripts.
    "_stcore/health": Reach.ANYONE,
    "_stcore/host-config": Reach.ANYONE,
    "auth/login": Reach.ANYONE,
    "auth/logout": Reach.ANYONE,
    "oauth2callback": Reach.ANYONE,
    "_stcore/stream": Reach.STREAM,
    "_sixway/cookie": Reach.TOKEN,
    "_sixway/report": Reach.TOKEN,
    "media/{file_id:path}": Reach.DOWNLOADS,
    "_stcore/upload_file/{session_id}/{file_id}": Reach.UPLOADS,
    "_stcore/metrics": Reach.MEMBERS,
    "_stcore/bidi-components/{path:path}": Reach.MEMBERS,
    "component/{path:path}": Reach.MEMBERS,
    "app/static/{path:path}": Reach.MEMBERS,
    # These run the app in sessions that have no WebSocket for the gate to watch.
    "_stcore/script-health-check": Reach.NOBODY,
    "_stcore/agent/interact": Reach.NOBODY,
    "_stcore/agent/openapi.json": Reach.NOBODY,
    "_stcore/agent/mcp": Reach.NOBODY,
}


class Gate:
    """Middleware that lets each request reach only the routes that its sender may use."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, or refuse it."""
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            if _reaches(scope) == {Reach.STREAM}:
                await self.app(scope, await watched(scope, receive), send)
            else:
                await WebSocketClose()(scope, receive, send)
        elif guarded := _reaches(scope):
            answer = await run_in_threadpool(_refusal, scope, guarded) or self.app
            await answer(scope, receive, _with_headers(send, private=True))
        else:
            await (key_taken(scope) or self.app)(scope, receive, _with_headers(send, private=False))


def name_of(route: BaseRoute) -> str:
    """Return a route's key in ROUTES."""
    return f"{getattr(route, 'path', '?')}/".removeprefix(root_path()).rstrip("/")


def _reaches(scope: Scope) -> set[Reach]:
    """Return who may reach this path. The router is asked, so that no spelling slips past."""
    matching = (route for route in scope["app"].routes if route.matches(scope)[0] != Match.NONE)
    return {ROUTES.get(name_of(route), Reach.NOBODY) for route in matching} - {Reach.ANYONE}


def _refusal(scope: Scope, guarded: set[Reach]) -> PlainTextResponse | None:
    """Return the response that refuses a request, or None if it may pass."""
    try:
        if all(_may_reach(scope, reach) for reach in guarded):
            return None
    except CannotWork:
        return PlainTextResponse(FOR_OUTSIDERS, 503)
    return PlainTextResponse("For team members only.", 403)


def _may_reach(scope: Scope, reach: Reach) -> bool:
    match reach:
        case Reach.TOKEN:
            return True
        case Reach.UPLOADS:
            admission = admissions.get(scope["path"].split("/")[-2])
            return admission is not None and admission.still_holds(locality_of(scope))
        case Reach.DOWNLOADS if host_drops_cookies() and team().configured:
            return True  # A download's address is a hash of its content, told only to its member.
        case Reach.DOWNLOADS | Reach.MEMBERS if team().configured:
            tokens = values_of(MEMBER_COOKIE, Headers(scope=scope).getlist("cookie"))
            return signed_in(open_store(), team(), *tokens) is not None
        case Reach.DOWNLOADS | Reach.MEMBERS:
            return locality_of(scope) == Locality.OWNER
    return False


def _with_headers(send: Send, private: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update({**_HEADERS, "cache-control": "no-store"} if private else _HEADERS)
        await send(message)

    return sending


async def watched(scope: Scope, receive: Receive) -> Receive:
    """Watch a WebSocket, and shut it out once its sender is no longer a member.

    This sets two headers for the session to read, over any that the client has sent.
    """
    locality = await run_in_threadpool(locality_of, scope)
    headers = MutableHeaders(scope=scope)
    headers[LOCALITY_HEADER] = locality
    headers[CONNECTION_HEADER] = connection = secrets.token_hex(16)
    # A reconnecting browser names its old session among the protocols.
    keys = [connection, *map(str.strip, headers.get("sec-websocket-protocol", "").split(","))]

    async def receiving() -> Message:
        while (message := await _receive_while_admitted(receive, keys, locality)).get("bytes"):
            if await run_in_threadpool(_may_act, keys, locality):
                break
            if rerun := _bare_rerun(message["bytes"]):
                return {**message, "bytes": rerun}
        return message

    return receive if locality == Locality.OWNER else receiving


async def _receive_while_admitted(receive: Receive, keys: list[str], locality: Locality) -> Message:
    """Wait for the browser's next message, but hang up if its sign-in ends meanwhile.

    The browser then reconnects and asks for its screen again, which is now the sign-in.
    """
    arriving, has_ended = asyncio.ensure_future(receive()), False
    try:
        while True:
            await asyncio.wait([arriving], timeout=_CHECK_SECONDS)
            if arriving.done():
                return arriving.result()
            had_ended, has_ended = has_ended, False
            with suppress(CannotWork):
                has_ended = await run_in_threadpool(_has_ended, keys, locality)
            # Twice in a row, so that the tab which is signing out has time to finish.
            if had_ended and has_ended:
                return _HANG_UP
    finally:
        arriving.cancel()


def _has_ended(keys: list[str], locality: Locality) -> bool:
    """Say whether a sign-in that one of these keys was admitted under has ended."""
    return not all(found.still_holds(locality) for found in filter(None, map(admissions.get, keys)))


def _may_act(keys: list[str], locality: Locality) -> bool:
    try:
        return not _has_ended(keys, locality)
    except CannotWork:  # `main` meets the same fault, and says so.
        return False


def _bare_rerun(sent: bytes) -> bytes | None:
    """Strip a rerun of its click, so that only `main` runs. Any other request gives None."""
    try:
        request = BackMsg.FromString(sent)
    except DecodeError:
        return None
    if not request.HasField("rerun_script"):
        return None
    bare = BackMsg()
    for name in ("query_string", "page_script_hash", "page_name"):
        setattr(bare.rerun_script, name, getattr(request.rerun_script, name))
    bare.rerun_script.context_info.CopyFrom(request.rerun_script.context_info)
    return bare.SerializeToString()


def routes() -> list[Route]:
    """Return Sixway's own routes: one sets the sign-in cookie, and one serves a shared report."""
    return [
        Route(f"{root_path()}_sixway/cookie", _set_cookie, methods=["POST"]),
        Route(f"{root_path()}_sixway/report", _shared_file),
    ]


async def _set_cookie(request: Request) -> Response:
    origin, length = request.headers.get("origin", ""), request.headers.get("content-length", "")
    # Or another site could sign a visitor in under a name of its choosing.
    own = request.headers.get("sec-fetch-site") == "same-origin" or (
        origin.partition("://")[2] == request.headers.get("host")
    )
    if not own or not length.isdecimal() or int(length) > _MAX_TOKEN_BYTES:
        return Response(status_code=403)
    token = (await request.body()).decode(errors="replace")
    try:
        if not await run_in_threadpool(signed_in, open_store(), team(), token):
            return Response(status_code=403)
    except CannotWork:
        return PlainTextResponse(FOR_OUTSIDERS, 503)
    join_sign_ins([token, *values_of(MEMBER_COOKIE, request.headers.getlist("cookie"))])
    response = Response(status_code=204)
    set_cookie(response, MEMBER_COOKIE, token, SIGN_IN_SECONDS, origin.startswith("https:"))
    return response


def _shared_file(request: Request) -> Response:
    """Serve a shared report. Streamlit's own download would outlive a revoked link."""
    from sixway.team.links import shared_in_full
    from sixway.views.html import report_html

    try:
        html = report_html(shared_in_full(open_store(), request.query_params.get("link", "")))
    except CannotWork:
        return PlainTextResponse(FOR_OUTSIDERS, 503)
    except UserError as error:
        return PlainTextResponse(str(error), 404)
    attachment = 'attachment; filename="sixway-report.html"'
    return HTMLResponse(html, headers={"content-disposition": attachment})


class AddScript:
    """Middleware that puts clicks_and_history.js into Streamlit's page.

    A component's script would load too late for its job.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, and add the script if the answer is a screen."""
        if not _asks_for_a_screen(scope):
            await self.app(scope, receive, send)
            return
        scope["headers"] = [pair for pair in scope["headers"] if pair[0] not in _IN_THE_WAY]
        start: Message = {}
        body = bytearray()

        async def sending(message: Message) -> None:
            if "text/html" in Headers(raw=message.get("headers", [])).get("content-type", ""):
                start.update(message)
            elif not start:
                await send(message)
            else:
                body.extend(message.get("body", b""))
                if not message.get("more_body"):
                    script = f"<script>{asset('clicks_and_history.js')}</script>".encode()
                    page = bytes(body).replace(_STREAMLIT_S_SCRIPT, script + _STREAMLIT_S_SCRIPT, 1)
                    MutableHeaders(scope=start)["content-length"] = str(len(page))
                    await send(start)
                    await send({"type": "http.response.body", "body": page})

        await self.app(scope, receive, sending)


def _asks_for_a_screen(scope: Scope) -> bool:
    """Say whether this asks for a screen. Downloads and reports are HTML too, but are none."""
    return (
        scope["type"] == "http"
        and scope["method"] == "GET"
        and "text/html" in Headers(scope=scope).get("accept", "")
        and not {"_sixway", "_stcore", "media"} & set(scope["path"].split("/"))
    )
