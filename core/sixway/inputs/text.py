"""Bytes to text, and the one cleaning that every page, label and name gets."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sixway.errors import UserError

_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\f\r")
# A form feed is white space in HTML: deleting it would join two words or two attributes.
_FORM_FEED_TO_SPACE = bytes.maketrans(b"\f", b" ")
_SURROGATE = re.compile("[\ud800-\udfff]")
# The decoder takes a hint from a URL's top-level domain. Without this one it reads about one
# Windows-1252 text in fifty as another Latin code page, with Ł for £.
_WESTERN = "http://example.uk/"


def clean(text: str) -> str:
    """The text without what makes parsers and databases fail, and with LF line endings."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)
        data = text.encode()
    # Several times faster than a regular expression over the string.
    if (printable := data.translate(_FORM_FEED_TO_SPACE, _CONTROLS)) != data:
        text = printable.decode()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # lxml rejects these two non-characters as it does controls.
    return text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd").lstrip("\ufeff")


def control_share(text: str) -> float:
    """How much of the text's beginning is control characters."""
    head = text[:4096].encode(errors="replace")
    return (len(head) - len(head.translate(None, _CONTROLS))) / max(len(text[:4096]), 1)


def decode(data: bytes, charset: str | None = None, url: str | None = None) -> str:
    """HTML as a browser reads it. `charset` is what its server or container stated."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(charset and f"text/html; charset={charset}", data, url=url)[1]


def decode_plain(data: bytes) -> str:
    """Text that is not HTML, so that a `<meta charset>` quoted in it says nothing about it."""
    from w3lib.encoding import html_encoding

    return decode(data, html_encoding(None, data.replace(b"<", b" "), url=_WESTERN))


def parse_json(text: str) -> Any:
    with json_errors(text):
        return json.loads(text, strict=False)


@contextmanager
def json_errors(text: str) -> Iterator[None]:
    """Explain a failure to parse this text."""
    try:
        yield
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.rstrip() else ""
        reason = error.msg.removesuffix(" at")
        raise UserError(
            f"This is not valid JSON: {reason} at {line}column {error.colno}."
        ) from None
    except (ValueError, RecursionError):
        raise UserError("This JSON is nested too deeply or holds an overlong number.") from None
