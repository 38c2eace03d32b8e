"""The WebSocket: says who is behind it, and shuts out one who is no longer a member."""

import asyncio
import secrets
from contextlib import suppress

from google.protobuf.message import DecodeError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope
from streamlit.proto.BackMsg_pb2 import BackMsg

from pages.server.identity import CONNECTION_HEADER, STANDING_HEADER, admissions
from pages.server.standing import Standing, standing_of
from sixway.errors import CannotWork

_CHECK_SECONDS = 1
_HANG_UP: Message = {"type": "websocket.disconnect", "code": 1000}


async def watched(scope: Scope, receive: Receive) -> Receive:
    """Sets two headers for the session to read, over any that the client has sent."""
    standing = await run_in_threadpool(standing_of, scope)
    headers = MutableHeaders(scope=scope)
    headers[STANDING_HEADER] = standing
    headers[CONNECTION_HEADER] = connection = secrets.token_hex(16)
    # A reconnecting browser names its old session among the protocols.
    keys = [connection, *map(str.strip, headers.get("sec-websocket-protocol", "").split(","))]

    async def receiving() -> Message:
        while (message := await _receive_while_admitted(receive, keys, standing)).get("bytes"):
            if await run_in_threadpool(_may_act, keys, standing):
                break
            if rerun := _bare_rerun(message["bytes"]):
                return {**message, "bytes": rerun}
        return message

    return receive if standing == Standing.OWNER else receiving


async def _receive_while_admitted(receive: Receive, keys: list[str], standing: Standing) -> Message:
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
                has_ended = await run_in_threadpool(_has_ended, keys, standing)
            # Twice in a row, so that the tab which is signing out has time to finish.
            if had_ended and has_ended:
                return _HANG_UP
    finally:
        arriving.cancel()


def _has_ended(keys: list[str], standing: Standing) -> bool:
    """A session that was never admitted holds nothing but a visitor's screen."""
    return not all(found.still_holds(standing) for found in filter(None, map(admissions.get, keys)))


def _may_act(keys: list[str], standing: Standing) -> bool:
    try:
        return not _has_ended(keys, standing)
    except CannotWork:  # `main` meets the same fault, and says so.
        return False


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
