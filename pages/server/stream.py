"""The WebSocket: says who is behind it, and drops the clicks of one who is no longer a member."""

import secrets

from google.protobuf.message import DecodeError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope
from streamlit.proto.BackMsg_pb2 import BackMsg

from pages.server.identity import CONNECTION_HEADER, STANDING_HEADER, admissions
from pages.server.standing import Standing, standing_of
from sixway.errors import CannotWork


async def watched(scope: Scope, receive: Receive) -> Receive:
    """Sets two headers for the session to read, over any that the client has sent."""
    standing = await run_in_threadpool(standing_of, scope)
    headers = MutableHeaders(scope=scope)
    headers[STANDING_HEADER] = standing
    headers[CONNECTION_HEADER] = connection = secrets.token_hex(16)
    # A reconnecting browser names its old session among the protocols.
    keys = [connection, *map(str.strip, headers.get("sec-websocket-protocol", "").split(","))]

    async def receiving() -> Message:
        while (message := await receive()).get("bytes"):
            if standing == Standing.OWNER or await run_in_threadpool(_may_act, keys, standing):
                break
            if rerun := _bare_rerun(message["bytes"]):
                return {**message, "bytes": rerun}
        return message

    return receiving


def _may_act(keys: list[str], standing: Standing) -> bool:
    """A session that was never admitted holds nothing but a visitor's buttons."""
    try:
        return all(found.still_holds(standing) for found in filter(None, map(admissions.get, keys)))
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
