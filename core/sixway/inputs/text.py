"""The one cleaning that every page, label and name gets, and JSON with plain messages."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sixway.errors import UserError

_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\f\r")
# A form feed is white space in HTML: deleting it would join two words or two attributes.
_FORM_FEED_TO_SPACE = bytes.maketrans(b"\f", b" ")
# Python and pandas write NaN for a missing value.
JSON = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_SURROGATE = re.compile("[\ud800-\udfff]")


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


def composed(text: str) -> str:
    """In NFC, for labels and names. A page's HTML stays in the form in which it came."""
    return unicodedata.normalize("NFC", text)


def control_share(text: str) -> float:
    """How much of the text's beginning is control characters."""
    head = text[:4096].encode(errors="replace")
    return (len(head) - len(head.translate(None, _CONTROLS))) / max(len(text[:4096]), 1)


def parse_json(text: str) -> Any:
    with json_errors(text):
        return JSON.decode(text.removeprefix("\ufeff"))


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
