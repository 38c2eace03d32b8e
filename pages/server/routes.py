"""Sixway's two routes. Each is opened by the token that it is given, and by nothing else."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from pages.server.cookies import MEMBER_COOKIE, set_cookie, values_of
from pages.server.faults import FOR_OUTSIDERS
from pages.server.settings import root_path, team
from sixway.errors import CannotWork, UserError
from sixway.store import open_store
from sixway.team.sign_ins import SIGN_IN_SECONDS, join_sign_ins, signed_in

_MAX_TOKEN_BYTES = 100


def routes() -> list[Route]:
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
    """Not a download button: Streamlit would keep serving its file after the link is revoked."""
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
