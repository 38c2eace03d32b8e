"""Turning one page's bytes, text or MHTML file into a Document, or saying why it is not a page.

A page's `data-unit` marks are cut out, and every other character is left where it is. A parser
would repair the page, so `cut_marks` follows just enough of the HTML tokenizer to tell a start tag
from text, comments and scripts. Every pattern is possessive or ends at the end of the input, so
nothing is scanned twice.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean, composed, control_share, decode
from sixway.inputs.document import Document, Notice
from sixway.inputs.streams import File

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

_MHTML_CODING = "Content-Transfer-Encoding"
_MHTML_SUBTYPES = ("html", "xhtml+xml")


def from_text(name: str, html: str) -> Document:
    """Return the page for some pasted HTML. Raises UserError for what is not a page."""
    _check_size(len(html.encode(errors="replace")))
    refuse_other_formats(html[:512].encode(errors="replace"))
    return _finish(Document(clean(name), ""), html)[0]


def page_from_bytes(
    labels: Document, data: bytes, charset: str | None = None
) -> Iterator[Document | Notice]:
    """Yield `labels` with this page filled in, and then any warnings about it.

    Raises UserError for what is not a page. `charset` is what its server or container stated.
    """
    _check_size(len(data))
    refuse_other_formats(data)
    page, misspelt = _finish(labels, decode(data, charset, labels.url))
    yield page
    if misspelt:
        values = ", ".join(f'data-unit="{value[:40]}"' for value in misspelt[:5])
        advice = 'Write "article" or "boilerplate".'
        yield Notice(page.name, f"{values} labels nothing. {advice}", "warning")
    if not _TAG.search(page.html):
        message = "The page has no HTML tags: it may be plain or escaped text."
        yield Notice(page.name, message, "warning")


def page_from_text(labels: Document, html: str) -> Iterator[Document | Notice]:
    """Yield `labels` with this decoded page filled in, and then any warnings about it."""
    try:
        data = html.encode()
    except UnicodeEncodeError:
        data = clean(html).encode()
    return page_from_bytes(labels, data, "utf-8")


def read_mhtml(labels: Document, file: File, charset: str | None) -> Iterator[Document | Notice]:
    """Yield the page that a browser saved as a single file, and then any warnings about it."""
    import email
    from email.errors import CloseBoundaryNotFoundDefect

    data = file.read(limits.RECORD_BYTES)
    refuse_other_formats(data)
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        parts = [part for part in message.walk() if part.get_content_subtype() in _MHTML_SUBTYPES]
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
    yield from page_from_bytes(labels, _mhtml_body(page), charset or page.get_content_charset())
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        yield Notice(labels.name, "The file is cut short, so the page may be too.", "warning")


def looks_like_html(head: bytes) -> bool:
    """Return whether these bytes begin as a page does.

    It is for a file whose name says nothing, such as `index.php?id=3` in a site's mirror.
    """
    return bool(_DOCUMENT_START.match(decode(head)))


def refuse_other_formats(data: bytes) -> None:
    """Raise UserError if the bytes begin as a PDF, an image, an archive or the like does."""
    for what, signature in _SIGNATURES.items():
        if signature.match(data):
            raise UserError(f"This is {what}, not an HTML page.")


def refuse_binary(text: str) -> None:
    """Raise UserError if what was decoded as this text is not text."""
    if control_share(text) > 0.02 and not _SURELY_MARKUP.search(text, 0, 4096):
        if _BARE_UTF16.match(text):
            raise UserError("This looks like UTF-16 with no byte order mark. Save it as UTF-8.")
        raise UserError("This is binary data, not text.")


def cut_marks(html: str) -> tuple[str, list[str]]:
    """Return the page without its marks, and the values that look like a misspelt mark."""
    if not _MAY_HAVE_MARKS.search(html):
        return html, []
    pieces, others = [], {}
    position = 0
    for start, end in _start_tags(html):
        if _MAY_HAVE_MARKS.search(html, start, end):
            attributes, values = _cut_from_tag(html[start:end])
            pieces += [html[position:start], attributes]
            others.update(dict.fromkeys(values))
            position = end
    return "".join([*pieces, html[position:]]), _near_misses(list(others))


def _check_size(size: int) -> None:
    if size > limits.PAGE_BYTES:
        raise UserError(f"The page is over the limit of {limits.in_words(limits.PAGE_BYTES)}.")


def _finish(labels: Document, text: str) -> tuple[Document, list[str]]:
    """Return `labels` with the cleaned page filled in, and the page's misspelt marks."""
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


def _cut_from_tag(attributes: str) -> tuple[str, list[str]]:
    """Return a tag's attributes without its marks, and the `data-unit` values that stay."""
    pieces, others = [], []
    position = 0
    after_unquoted = False
    for attribute in _ATTRIBUTE.finditer(attributes):
        written = attribute[2] or ""
        quoted = written.startswith(('"', "'"))
        value = written[1:-1] if quoted else written
        is_unit = attribute[1].lower() == "data-unit"
        if not (is_unit and value.strip().lower() in _LABELS):
            if is_unit:
                others.append(value)
            after_unquoted = bool(written) and not quoted
            continue
        before = attributes[position : attribute.start()]
        position = attribute.end()
        following = attributes[position : position + 1]
        # The space before a mark goes with it, unless its neighbours would then run together.
        joins = after_unquoted if following == "/" else bool(following.strip(" \t\n"))
        pieces.append(before if joins else before.rstrip(" \t\n"))
    return "".join([*pieces, attributes[position:]]), others


def _near_misses(values: list[str]) -> list[str]:
    """Return the values that are spelt nearly as a label is."""
    from difflib import get_close_matches

    return [v for v in values[:100] if get_close_matches(v[:40].lower(), _LABELS, cutoff=0.7)]


def _start_tags(html: str) -> Iterator[tuple[int, int]]:
    """Yield where each start tag's attributes begin and end."""
    position = 0
    foreign = 0  # How many SVG and MathML elements are open.
    while token := _TOKEN.search(html, position):
        position = token.end()
        if not token["end"]:
            continue
        tag = token["tag"].lower()
        if token["slash"]:
            if foreign and tag in ("svg", "math"):
                foreign -= 1
            continue
        yield token.span("attributes")
        closed = token["attributes"].endswith("/")
        if tag in ("svg", "math"):
            if not closed:
                foreign += 1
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
    """Return where the script that begins here ends.

    A script may write another, as in `<!-- <script></script> -->`, without ending there.
    """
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


def _mhtml_body(part: "Message") -> bytes:
    """Return a part's decoded bytes.

    `email` leaves a part coded where spaces end its lines, which MIME says to ignore.
    """
    coding = str(part[_MHTML_CODING] or "").strip().lower()
    del part[_MHTML_CODING]
    if coding != "quoted-printable":
        part[_MHTML_CODING] = coding
    body = part.get_payload(decode=True)
    assert isinstance(body, bytes)
    if coding != "quoted-printable":
        return body
    lines = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
    return binascii.a2b_qp(b"\r\n".join(line.rstrip(b" \t") for line in lines))
