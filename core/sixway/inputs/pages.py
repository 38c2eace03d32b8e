"""One page's bytes or text to a Document, or the reason why it is not a page."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import decode
from sixway.inputs.document import Document, Notice
from sixway.inputs.marks import cut_marks
from sixway.inputs.text import clean, composed, control_share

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
