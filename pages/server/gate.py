"""Holds `main`'s decision where Streamlit does not run `main`.

That is its own routes, such as uploads and downloads, and the callbacks, fragments and deferred
downloads that a session keeps after its member has signed out.
"""

from enum import Enum, auto

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pages.server.cookies import MEMBER_COOKIE, values_of
from pages.server.faults import FOR_OUTSIDERS
from pages.server.identity import admissions
from pages.server.settings import host_drops_cookies, root_path, team
from pages.server.standing import Standing, key_taken, standing_of
from pages.server.stream import watched
from sixway.errors import CannotWork
from sixway.store import open_store
from sixway.team.sign_ins import signed_in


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
_HEADERS = {
    "referrer-policy": "same-origin",  # A share link's token is in the address.
    "x-robots-tag": "noindex",
    "x-frame-options": "SAMEORIGIN",
    "x-content-type-options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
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
    """Its key in ROUTES."""
    return f"{getattr(route, 'path', '?')}/".removeprefix(root_path()).rstrip("/")


def _reaches(scope: Scope) -> set[Reach]:
    """The router's own matching is asked, so that no spelling of a path can slip past."""
    matching = (route for route in scope["app"].routes if route.matches(scope)[0] != Match.NONE)
    return {ROUTES.get(name_of(route), Reach.NOBODY) for route in matching} - {Reach.ANYONE}


def _refusal(scope: Scope, guarded: set[Reach]) -> PlainTextResponse | None:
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
            return admission is not None and admission.still_holds(standing_of(scope))
        case Reach.DOWNLOADS if host_drops_cookies() and team().configured:
            return True  # A download's address is a hash of its content, told only to its member.
        case Reach.DOWNLOADS | Reach.MEMBERS if team().configured:
            tokens = values_of(MEMBER_COOKIE, Headers(scope=scope).getlist("cookie"))
            return signed_in(open_store(), team(), *tokens) is not None
        case Reach.DOWNLOADS | Reach.MEMBERS:
            return standing_of(scope) == Standing.OWNER
    return False


def _with_headers(send: Send, private: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update({**_HEADERS, "cache-control": "no-store"} if private else _HEADERS)
        await send(message)

    return sending
