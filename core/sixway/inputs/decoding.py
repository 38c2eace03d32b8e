"""Bytes to text, for pages and for the text files that come with them."""

import codecs
import re

_AS_BROWSERS = "sixway_web_"
# These write every letter in bytes that are valid UTF-8 too, so there validity proves nothing.
_LIKE_ASCII = ("iso2022_jp", "utf-16-le", "utf-16-be")
# The guess takes a hint from a URL's top-level domain. Without this one it reads about one
# Windows-1252 text in fifty as another Latin code page, with Ł for £.
_WESTERN = "http://example.uk/"
_SAMPLE = re.compile(r"\w{0,15}[^\x00-\x7f]\w{0,15}")
_SAVE = "save it as UTF-8."


def decode(data: bytes, charset: str | None = None, url: str | None = None) -> str:
    """HTML as a browser reads it, except that valid UTF-8 beats a `<meta>`.

    Scripts save pages as UTF-8 and leave the `<meta>` as it was. `charset` is what the page's
    server or container stated.
    """
    from resiliparse.parse.encoding import bytes_to_str
    from w3lib.encoding import html_encoding

    stated = html_encoding(charset and f"text/html; charset={charset}", data, url=url)
    own = [stated] if stated in _LIKE_ASCII else []
    first, *others = [*([] if charset else [*own, "utf-8"]), _AS_BROWSERS + stated]
    return bytes_to_str(data, first, "replace", others).removeprefix("\ufeff")


@codecs.register
def _browsers_codec(name: str) -> codecs.CodecInfo | None:
    """The web's decoders by name. Python's own lack letters, and give up at one bad byte."""
    if not name.startswith(_AS_BROWSERS):
        return None
    from w3lib.encoding import to_unicode

    def read(data: bytes, errors: str = "strict") -> tuple[str, int]:
        return to_unicode(bytes(data), name.removeprefix(_AS_BROWSERS)), len(data)

    return codecs.CodecInfo(codecs.utf_8_encode, read, name=name)  # type: ignore[arg-type]


def decode_plain(data: bytes) -> tuple[str, str | None]:
    """Text that is not HTML, and what to tell the user if it may be misread.

    Such a file cannot state a legacy encoding, and no guess among them is sure.
    """
    from w3lib.encoding import html_encoding, to_unicode

    # A `<meta charset>` that is quoted in the text says nothing about it.
    encoding = html_encoding(None, data.replace(b"<", b" "), url=_WESTERN)
    text = to_unicode(data, encoding).removeprefix("\ufeff")
    return text, _doubt(data, text, encoding)


def _doubt(data: bytes, text: str, encoding: str) -> str | None:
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
