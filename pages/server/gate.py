"""Holds `main`'s decision where Streamlit does not run `main`.

That is its own routes, such as uploads and downloads, and the callbacks, fragments and deferred
downloads that a session keeps after its member has signed out.
"""

import secrets

from google.protobuf.message import DecodeError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg

from pages.server.identity import CONNECTION_HEADER, admissions
from pages.server.settings import COOKIE, host_drops_cookies, listening, root_path, team
from sixway.store import open_store
from sixway.team.membership import member_of

# Any other path gets the empty shell of the page, its scripts, or OIDC's redirects.
_FOR_MEMBERS = ("_stcore/", "media/", "component/", "app/static/")
_FOR_ALL = ("_stcore/health", "_stcore/host-config")
_UPLOADS = "_stcore/upload_file/"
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
        if scope["type"] == "websocket":
            await self.app(scope, _watched(scope, receive), send)
        elif scope["type"] != "http":
            await self.app(scope, receive, send)
        else:
            path = scope["path"].removeprefix(root_path())
            guarded = path.startswith(_FOR_MEMBERS) and path not in _FOR_ALL
            allowed = not guarded or await run_in_threadpool(_may_reach, scope, path)
            answer = self.app if allowed else PlainTextResponse("For team members only.", 403)
            await answer(scope, receive, _with_headers(send, guarded or "_sixway/" in path))


def _may_reach(scope: Scope, path: str) -> bool:
    if path.startswith(_UPLOADS):
        admission = admissions.get(path.removeprefix(_UPLOADS).partition("/")[0])
        return admission is not None and admission.still_holds()
    if path.startswith("media/") and host_drops_cookies():
        return True  # A download's address is a hash of its content, told only to its member.
    request = HTTPConnection(scope)
    token = request.cookies.get(COOKIE)
    return bool(member_of(open_store(), team(), listening(), request.headers, token, False))


def _with_headers(send: Send, private: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update({**_HEADERS, "cache-control": "no-store"} if private else _HEADERS)
        await send(message)

    return sending


def _watched(scope: Scope, receive: Receive) -> Receive:
    headers = MutableHeaders(scope=scope)
    headers[CONNECTION_HEADER] = connection = secrets.token_hex(16)
    # A reconnecting browser names its old session among the protocols.
    keys = [connection, *map(str.strip, headers.get("sec-websocket-protocol", "").split(","))]

    async def receiving() -> Message:
        while (message := await receive()).get("bytes"):
            admission = next(filter(None, map(admissions.get, keys)), None)
            if admission is None or admission.member.token is None:
                break
            if await run_in_threadpool(admission.still_holds):
                break
            if rerun := _bare_rerun(message["bytes"]):
                return {**message, "bytes": rerun}
        return message

    return receiving


def _bare_rerun(sent: bytes) -> bytes | None:
    """The same address without the click, so that only `main` runs. Other requests are dropped."""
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
