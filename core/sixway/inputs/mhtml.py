"""A page that a browser saved as a single file."""

import binascii
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import page_from_bytes, refuse_other_formats
from sixway.inputs.streams import File
from sixway.inputs.text import clean

if TYPE_CHECKING:
    from email.message import Message

_CODING = "Content-Transfer-Encoding"
_SUBTYPES = ("html", "xhtml+xml")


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
