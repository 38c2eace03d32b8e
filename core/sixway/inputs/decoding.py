"""Turning bytes into text, and text into JSON values.

`clean` is the one cleaning that every page, label and name gets.
"""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sixway.errors import UserError

_AS_BROWSERS = "sixway_web_"
# These write every letter in bytes that are valid UTF-8 too, so there validity proves nothing.
_LIKE_ASCII = ("iso2022_jp", "utf-16-le", "utf-16-be")
# The guess takes a hint from a URL's top-level domain. Without this one it reads about one
# Windows-1252 text in fifty as another Latin code page, with Ł for £.
_WESTERN = "http://example.uk/"
_SAMPLE = re.compile(r"\w{0,15}[^\x00-\x7f]\w{0,15}")
_SAVE = "save it as UTF-8."

_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\f\r")
# A form feed is white space in HTML: deleting it would join two words or two attributes.
_FORM_FEED_TO_SPACE = bytes.maketrans(b"\f", b" ")
_SURROGATE = re.compile("[\ud800-\udfff]")

# Python and pandas write NaN for a missing value.
_JSON = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_BETWEEN_VALUES = re.compile(r"[\s,]*+")


def decode(data: bytes, charset: str | None = None, url: str | None = None) -> str:
    """Return HTML as a browser reads it, except that valid UTF-8 beats a `<meta>`.

    Scripts save pages as UTF-8 and leave the `<meta>` as it was. `charset` is what the page's
    server or container stated.
    """
    from resiliparse.parse.encoding import bytes_to_str
    from w3lib.encoding import html_encoding

    stated = html_encoding(charset and f"text/html; charset={charset}", data, url=url)
    encodings = [_AS_BROWSERS + stated]
    if not charset:
        encodings.insert(0, "utf-8")
        if stated in _LIKE_ASCII:
            encodings.insert(0, stated)
    return bytes_to_str(data, encodings[0], "replace", encodings[1:]).removeprefix("\ufeff")


def decode_plain(data: bytes) -> tuple[str, str | None]:
    """Return the text of a file that is not HTML, and what to tell the user if it may be misread.

    Such a file cannot state a legacy encoding, and no guess among them is sure.
    """
    from w3lib.encoding import html_encoding, to_unicode

    # A `<meta charset>` that is quoted in the text says nothing about it.
    encoding = html_encoding(None, data.replace(b"<", b" "), url=_WESTERN)
    text = to_unicode(data, encoding).removeprefix("\ufeff")
    return text, _doubt(data, text, encoding)


def clean(text: str) -> str:
    """Return the text without what makes parsers and databases fail, and with LF line endings."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)
        data = text.encode()
    # Several times faster than a regular expression over the string.
    printable = data.translate(_FORM_FEED_TO_SPACE, _CONTROLS)
    if printable != data:
        text = printable.decode()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # lxml rejects these two non-characters as it does controls.
    return text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd").lstrip("\ufeff")


def composed(text: str) -> str:
    """Return a label or a name in NFC. A page's HTML stays in the form in which it came."""
    return unicodedata.normalize("NFC", text)


def control_share(text: str) -> float:
    """Return the share of the text's beginning that is control characters."""
    head = text[:4096].encode(errors="replace")
    return (len(head) - len(head.translate(None, _CONTROLS))) / max(len(text[:4096]), 1)


def parse_json(text: str) -> Any:
    """Return the JSON value that a text holds. NaN counts as null, and raw line breaks may pass."""
    with _json_errors(text):
        return _JSON.decode(text.removeprefix("\ufeff"))


def json_values(text: str) -> Iterator[Any]:
    """Yield the JSON values that follow one another in a text. An array stands for its items."""
    position = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        with _json_errors(text):
            value, position = _JSON.raw_decode(text, gap.end())
        if isinstance(value, list):
            yield from value
        else:
            yield value


@codecs.register
def _browsers_codec(name: str) -> codecs.CodecInfo | None:
    """Find one of the web's decoders. Python's own lack letters, and give up at one bad byte."""
    if not name.startswith(_AS_BROWSERS):
        return None
    from w3lib.encoding import to_unicode

    def read(data: bytes, errors: str = "strict") -> tuple[str, int]:
        return to_unicode(bytes(data), name.removeprefix(_AS_BROWSERS)), len(data)

    return codecs.CodecInfo(codecs.utf_8_encode, read, name=name)  # type: ignore[arg-type]


def _doubt(data: bytes, text: str, encoding: str) -> str | None:
    """Return a warning if these bytes may have been misread as this text."""
    if not encoding.startswith("utf"):
        sample = _SAMPLE.search(text)
        gives = f', which gives "{sample[0]}"' if sample else ""
        name = encoding.replace("cp125", "Windows-125")
        return f"It is not UTF-8, so it is read by a guess, as {name}{gives}. To be sure, {_SAVE}"
    if "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode(encoding)):
        return f"Some of its bytes are not {encoding.upper()}, and are lost. Check it, and {_SAVE}"
    if "\x1b$" in text or "\x1b(J" in text:
        return f"It seems to be in ISO-2022, which is not read. For its letters to count, {_SAVE}"
    return None


@contextmanager
def _json_errors(text: str) -> Iterator[None]:
    """Turn a failure to parse this text into a UserError that says where it is."""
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
