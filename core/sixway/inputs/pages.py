"""One page's bytes or text to a Document, or the reason why it is not a page.

Cutting `data-unit` marks out of a page while leaving every other character where it is.

A parser would repair the page, so this follows just enough of the HTML tokenizer to tell a start
tag from text, comments and scripts. Every pattern is possessive or ends at the end of the input,
so nothing is scanned twice.

A page that a browser saved as a single file.

Undoing an HTTP body's chunking and compression, as far as the body goes.
"""

import binascii
import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean, composed, control_share, decode
from sixway.inputs.document import Document, Notice
from sixway.inputs.streams import GZIP_SIGNATURE, File

if TYPE_CHECKING:
    from email.message import Message


_SIGNATURES = {
    "a PDF": re.compile(rb"\s*+%PDF-"),
    "an image": re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*", re.S),
    "a zip archive or an Office document": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "a rich text document": re.compile(rb"\{\\rtf"),
    "a Safari web archive": re.compile(rb"bplist00"),
    "a tar archive": re.compile(rb".{257}ustar[\x00 ]", re.S),
    "a 7z or RAR archive": re.compile(rb"7z\xbc\xaf|Rar!\x1a"),
    "a file compressed with xz, bzip2 or Zstandard": re.compile(
        rb"\xfd7zXZ|BZh[1-9]1AY&SY|\x28\xb5\x2f\xfd"
    ),
}
_SURELY_MARKUP = re.compile(r"\A\s*+<(?:[a-z]++[\s>]|!--)|</p>|</div>|<html|<body", re.I)
_SVG = re.compile(r"\s*+(?:<[?!][^>]*+>\s*+)*+<svg[\s>]")
_BARE_UTF16 = re.compile(r"\x00?(?:[\s -~]\x00){4}")
_TAG = re.compile(r"<[a-zA-Z!]")
_DOCUMENT_START = re.compile(
    r"\s*+(?:(?:<\?[^>]*+>|<!--.*?-->)\s*+)*+"
    r"<(?:!doctype\s++html|html|head|body|meta|title|main|article|section|div|p|h1)[\s>]",
    re.I | re.S,
)

_LABELS = ("article", "boilerplate")
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL

# Begins with a literal, which lets the usual page, with no marks, through at memory speed.
_MAY_HAVE_MARKS = re.compile(r"-(?<=[dD][aA][tT][aA]-)[uU][nN][iI][tT]\s*+=")
_VALUE = r"""(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_NAME = r"[^\s/>][^\s/>=]*+"
_ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?", _FLAGS)
_TOKEN = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|(?P<slash>/?)(?P<tag>[a-z][^\s/>]*+)"
    rf"(?P<attributes>(?:[\s/]++|{_NAME}(?:\s*+=\s*+{_VALUE})?+)*+)(?P<end>>?)"
    r"|[!?/][^>]*+)",
    _FLAGS,
)
_RAW_TEXT_END = {
    tag: re.compile(rf"</{tag}[\s/>]", _FLAGS)
    for tag in ("style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
}
_IN_SCRIPT = re.compile(r"<!(?=--)|-->|</?script[\s/>]", _FLAGS)

_CODING = "Content-Transfer-Encoding"
_SUBTYPES = ("html", "xhtml+xml")

_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,16}[ \t]*+(?:;|\r?\n)")
_START_TAG = re.compile(r"<[a-zA-Z!][a-zA-Z0-9]*+[ >]")
_GZIP, _ZLIB, _RAW_DEFLATE = 31, 15, -15  # What zlib calls its three wrappings.
_STEP = 4096


def from_text(name: str, html: str) -> Document:
    """A page from pasted HTML."""
    _check_size(len(html.encode(errors="replace")))
    refuse_other_formats(html[:512].encode(errors="replace"))
    return _finish(Document(clean(name), ""), html)[0]


def page_from_bytes(
    labels: Document, data: bytes, charset: str | None = None
) -> Iterator[Document | Notice]:
    """`labels` with this page filled in, then any warnings about it."""
    _check_size(len(data))
    refuse_other_formats(data)
    yield from _with_warnings(labels, decode(data, charset, labels.url))


def page_from_text(labels: Document, html: str) -> Iterator[Document | Notice]:
    return page_from_bytes(labels, _utf8(html), "utf-8")


def looks_like_html(head: bytes) -> bool:
    """For a file whose name says nothing, such as `index.php?id=3` in a site's mirror."""
    return bool(_DOCUMENT_START.match(decode(head)))


def refuse_other_formats(data: bytes) -> None:
    for what, signature in _SIGNATURES.items():
        if signature.match(data):
            raise UserError(f"This is {what}, not an HTML page.")


def refuse_binary(text: str) -> None:
    if control_share(text) > 0.02 and not _SURELY_MARKUP.search(text, 0, 4096):
        if _BARE_UTF16.match(text):
            raise UserError("This looks like UTF-16 with no byte order mark. Save it as UTF-8.")
        raise UserError("This is binary data, not text.")


def _utf8(html: str) -> bytes:
    try:
        return html.encode()
    except UnicodeEncodeError:
        return clean(html).encode()


def _check_size(size: int) -> None:
    if size > limits.PAGE_BYTES:
        raise UserError(f"The page is over the limit of {limits.in_words(limits.PAGE_BYTES)}.")


def _finish(labels: Document, text: str) -> tuple[Document, list[str]]:
    refuse_binary(text)
    marked = clean(text)
    if not marked or marked.isspace():
        raise UserError("The page is empty.")
    if _SVG.match(marked) and marked.find("</svg>") == len(marked.rstrip()) - len("</svg>"):
        raise UserError("This is an image, not an HTML page.")
    html, misspelt = cut_marks(marked)
    page = replace(
        labels,
        html=html,
        marked_html=marked if html != marked else None,
        reference=labels.reference and composed(labels.reference),
        wanted=tuple(map(composed, labels.wanted)),
        unwanted=tuple(map(composed, labels.unwanted)),
    )
    return page, misspelt


def _with_warnings(labels: Document, text: str) -> Iterator[Document | Notice]:
    page, misspelt = _finish(labels, text)
    yield page
    if misspelt:
        values = ", ".join(f'data-unit="{value[:40]}"' for value in misspelt[:5])
        advice = 'Write "article" or "boilerplate".'
        yield Notice(page.name, f"{values} labels nothing. {advice}", "warning")
    if not _TAG.search(page.html):
        yield Notice(
            page.name, "The page has no HTML tags: it may be plain or escaped text.", "warning"
        )


def cut_marks(html: str) -> tuple[str, list[str]]:
    """The page without its marks, and the values that look like a misspelt mark."""
    if not _MAY_HAVE_MARKS.search(html):
        return html, []
    pieces, others, position = [], {}, 0
    for start, end in _start_tags(html):
        if _MAY_HAVE_MARKS.search(html, start, end):
            attributes, values = _cut_from_tag(html[start:end])
            pieces += [html[position:start], attributes]
            others.update(dict.fromkeys(values))
            position = end
    return "".join([*pieces, html[position:]]), _near_misses(list(others))


def _cut_from_tag(attributes: str) -> tuple[str, list[str]]:
    pieces, others, position, unquoted = [], [], 0, False
    for attribute in _ATTRIBUTE.finditer(attributes):
        written = attribute[2] or ""
        quoted = written.startswith(('"', "'"))
        value = written[1:-1] if quoted else written
        is_unit = attribute[1].lower() == "data-unit"
        if not (is_unit and value.strip().lower() in _LABELS):
            others += [value] if is_unit else []
            unquoted = bool(written) and not quoted
            continue
        before = attributes[position : attribute.start()]
        position = attribute.end()
        following = attributes[position : position + 1]
        # The space before a mark goes with it, unless its neighbours would then run together.
        joins = unquoted if following == "/" else bool(following.strip(" \t\n"))
        pieces.append(before if joins else before.rstrip(" \t\n"))
    return "".join([*pieces, attributes[position:]]), others


def _near_misses(values: list[str]) -> list[str]:
    from difflib import get_close_matches

    return [v for v in values[:100] if get_close_matches(v[:40].lower(), _LABELS, cutoff=0.7)]


def _start_tags(html: str) -> Iterator[tuple[int, int]]:
    """Where each start tag's attributes begin and end."""
    position = foreign = 0
    while token := _TOKEN.search(html, position):
        position = token.end()
        if not token["end"]:
            continue
        tag = token["tag"].lower()
        if token["slash"]:
            foreign -= foreign > 0 and tag in ("svg", "math")
            continue
        yield token.span("attributes")
        closed = token["attributes"].endswith("/")
        if tag in ("svg", "math"):
            foreign += not closed
        elif foreign and closed:
            continue  # In SVG, unlike HTML, `<title/>` and `<style/>` are whole elements.
        elif tag == "script":
            position = _script_end(html, position)
        elif tag in _RAW_TEXT_END:
            end = _RAW_TEXT_END[tag].search(html, position)
            position = end.start() if end else len(html)
        elif tag == "plaintext":
            return


def _script_end(html: str, position: int) -> int:
    """A script may write another, as in `<!-- <script></script> -->`, without ending there."""
    commented = nested = False
    for found in _IN_SCRIPT.finditer(html, position):
        if found[0] == "<!":
            commented = True
        elif found[0] == "-->":
            commented = nested = False
        elif not found[0].startswith("</"):
            nested = commented
        elif nested:
            nested = False
        else:
            return found.start()
    return len(html)


def read_mhtml(labels: Document, file: File, charset: str | None) -> Iterator[Document | Notice]:
    import email
    from email.errors import CloseBoundaryNotFoundDefect

    data = file.read(limits.RECORD_BYTES)
    refuse_other_formats(data)
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        parts = [part for part in message.walk() if part.get_content_subtype() in _SUBTYPES]
    except RecursionError:
        parts = []
    if not parts:
        raise UserError("This is not an MHTML file with an HTML page in it.")
    # The page is the part that `start` names, else the first. The others are its frames.
    start = message.get_param("start")
    page = next((part for part in parts if start and part["Content-ID"] == start), parts[0])
    location = page["Content-Location"] or message["Snapshot-Content-Location"] or ""
    url = clean("".join(str(location).split()))
    if not labels.url and url.lower().startswith(("http://", "https://")):
        labels = replace(labels, url=url)
    yield from page_from_bytes(labels, _body(page), charset or page.get_content_charset())
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        yield Notice(labels.name, "The file is cut short, so the page may be too.", "warning")


def _body(part: "Message") -> bytes:
    """`email` leaves a part coded where spaces end its lines, which MIME says to ignore."""
    coding = str(part[_CODING] or "").strip().lower()
    del part[_CODING]
    if coding != "quoted-printable":
        part[_CODING] = coding
    body = part.get_payload(decode=True)
    assert isinstance(body, bytes)
    if coding != "quoted-printable":
        return body
    lines = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
    return binascii.a2b_qp(b"\r\n".join(line.rstrip(b" \t") for line in lines))


def undo(coding: str, body: bytes, limit: int | None = None) -> tuple[bytes, bool]:
    """The body without this coding, and whether it was whole. Stops just past the limit.

    Some crawlers store the decoded body under the original headers, so the body must agree.
    Servers also put charsets and other nonsense in these headers, which browsers ignore.
    """
    from fastwarc import stream_io

    limit = limit or limits.PAGE_BYTES
    if coding == "chunked" and _CHUNK_SIZE.match(body):
        return _drain(stream_io.ChunkedReader, body, limit)
    if coding in ("gzip", "x-gzip", "deflate") and body.startswith(GZIP_SIGNATURE):
        return _inflate(body, _GZIP, limit)
    if coding not in ("deflate", "zstd", "br") or _is_markup(body[:4096]):
        return body, True
    if coding == "deflate":
        # The standard asks for zlib's header, but many servers leave it out.
        has_header = len(body) > 1 and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
        return _inflate(body, _ZLIB if has_header else _RAW_DEFLATE, limit)
    return _drain(stream_io.ZstdReader if coding == "zstd" else stream_io.BrotliReader, body, limit)


def _is_markup(head: bytes) -> bool:
    text = head.decode("latin-1")
    return looks_like_html(head) or (not control_share(text) and bool(_START_TAG.search(text)))


def _inflate(body: bytes, wrapping: int, limit: int) -> tuple[bytes, bool]:
    """Further gzip members belong to the page; anything else after the end is passed over."""
    data, source = bytearray(), io.BytesIO(body)
    while True:
        inflater = zlib.decompressobj(wrapping)
        while not inflater.eof:
            if len(data) > limit or not (piece := source.read(_STEP)):
                if not data:
                    raise EOFError
                return bytes(data), False
            data += inflater.decompress(piece)
        end = source.seek(-len(inflater.unused_data), io.SEEK_CUR)
        if wrapping != _GZIP or not body.startswith(GZIP_SIGNATURE, end):
            return bytes(data), True


def _drain(reader_of: Callable[[Any], Any], body: bytes, limit: int) -> tuple[bytes, bool]:
    data = bytearray()
    # A read that fails loses what it had, so the last step is taken again a byte at a time.
    for step in (_STEP, 1):
        reader = reader_of(io.BytesIO(body))
        try:
            if data:
                reader.read(len(data))
            while len(data) <= limit and (piece := reader.read(step)):
                data += piece
            return bytes(data), step == _STEP
        except OSError:
            if step == 1 and not data:
                raise
    return bytes(data), False
