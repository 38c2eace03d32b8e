"""Sixway's two cookies."""

from collections.abc import Iterable

from starlette.responses import Response

from pages.server.settings import root_path

MEMBER_COOKIE = "sixway_member"
KEY_COOKIE = "sixway_key"
_MOST = 8  # Each costs a look at the store, and anyone can send them.


def values_of(name: str, cookie_headers: Iterable[str]) -> list[str]:
    """A browser sends one for each path that it was set at. Parsers keep the last, and oldest."""
    pairs = (pair.strip().partition("=") for line in cookie_headers for pair in line.split(";"))
    return [value for key, _, value in pairs if key == name][:_MOST]


def set_cookie(response: Response, name: str, value: str, seconds: int, secure: bool) -> None:
    path = root_path().rstrip("/") or "/"
    response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True)
