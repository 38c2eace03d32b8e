"""A crawl's successful HTML responses, read a record at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from core.errors import UserError
from core.reading import limits, names
from core.reading.document import Document, Notice
from core.reading.pages import looks_like_html, page_from_bytes
from core.reading.problems import guarded, summarised
from core.reading.streams import Budget, File
from core.reading.text import clean

if TYPE_CHECKING:
    from fastwarc.warc import WarcRecord

_HTML_TYPES = ("text/html", "application/xhtml+xml")


def read_warc(name: str, file: File) -> Iterator[Document | Notice]:
    return summarised(name, _read(name, file), "The WARC holds no successful HTML response.")


def _read(name: str, file: File) -> Iterator[Document | Notice]:
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    budget = file.budget()
    with file.stream(budget) as stream:
        if not stream.peek().lstrip().startswith(b"WARC/"):
            raise UserError("This is not a WARC file, plain or gzipped.")
        records = ArchiveIterator(stream, parse_http=False, stream_detect=False, fsspec_args=False)
        for number, record in enumerate(records, 1):
            length = record.content_length
            if record.record_type != WarcRecordType.response or not record.is_http:
                if record.consume() < length:
                    raise EOFError
                continue
            # FastWARC would hand over a record that the file's end cuts short as if it were whole.
            if length <= limits.RECORD_BYTES:
                block = record.reader.read(length)
                if len(block) < length:
                    raise EOFError
                record.set_bytes_content(block)
            url = clean(record.headers.get("WARC-Target-URI") or "").strip("<> ") or None
            labels = Document(names.record_name(name, number, url), "", url=url)
            yield from guarded(labels.name, _response(labels, record, budget))


def _response(
    labels: Document, record: "WarcRecord", budget: Budget
) -> Iterator[Document | Notice]:
    from w3lib.encoding import http_content_type_encoding

    record.parse_http(auto_decode="all", max_header_len=limits.MB, quirks_mode=True)
    content_type = record.http_headers.get("Content-Type") or ""
    media_type = content_type.partition(";")[0].partition(",")[0].strip().lower()
    if record.http_headers.status_code not in (200, 203) or media_type not in (*_HTML_TYPES, ""):
        return
    body = record.reader.read(limits.PAGE_BYTES + 1)
    budget.spend(len(body))
    if media_type or looks_like_html(body[:4096]):
        yield from page_from_bytes(labels, body, http_content_type_encoding(content_type))
        if record.headers.get("WARC-Truncated"):
            yield Notice(labels.name, "The crawler stored only the start of this page.", "warning")
