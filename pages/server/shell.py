"""Puts manners.js in Streamlit's page. A component's script would load too late for its job."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.widgets.display import asset

# With these the page would come compressed, in part, or from a cache that lacks the script.
_IN_THE_WAY = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")
_STREAMLIT_S_SCRIPT = b'<script type="module"'


class WithManners:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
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
                    script = f"<script>{asset('manners.js')}</script>".encode()
                    page = bytes(body).replace(_STREAMLIT_S_SCRIPT, script + _STREAMLIT_S_SCRIPT, 1)
                    MutableHeaders(scope=start)["content-length"] = str(len(page))
                    await send(start)
                    await send({"type": "http.response.body", "body": page})

        await self.app(scope, receive, sending)


def _asks_for_a_screen(scope: Scope) -> bool:
    """Downloads and reports are HTML too, and must stay as they are."""
    return (
        scope["type"] == "http"
        and scope["method"] == "GET"
        and "text/html" in Headers(scope=scope).get("accept", "")
        and not {"_sixway", "_stcore", "media"} & set(scope["path"].split("/"))
    )
