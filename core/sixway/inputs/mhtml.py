"""A page that a browser saved as a single file."""

from collections.abc import Iterator
from dataclasses import replace

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import page_from_bytes, refuse_other_formats
from sixway.inputs.streams import File
from sixway.inputs.text import clean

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
    body = page.get_payload(decode=True)
    assert isinstance(body, bytes)
    yield from page_from_bytes(labels, body, charset or page.get_content_charset())
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        yield Notice(labels.name, "The file is cut short, so the page may be too.", "warning")
