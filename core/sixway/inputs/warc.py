"""A crawl's successful HTML responses, read a record at a time."""

import gzip
import io
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import looks_like_html, page_from_bytes
from sixway.inputs.problems import cause, guarded, summarised
from sixway.inputs.streams import GZIP_SIGNATURE, Budget, File
from sixway.inputs.text import clean

if TYPE_CHECKING:
    from fastwarc.warc import HeaderMap, WarcRecord

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,16}[ \t]*+(?:;|\r?\n)")


def read_warc(name: str, file: File) -> Iterator[Document | Notice]:
    return summarised(name, _read(name, file), "The WARC holds no successful HTML response.")


def _read(name: str, file: File) -> Iterator[Document | Notice]:
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    budget = file.budget()
    with file.stream(budget) as stream:
        if not stream.peek().lstrip().startswith(b"WARC/"):
            raise UserError("This is not a WARC file, plain or gzipped.")
        # With `read1`, the records just before a break in the file still arrive.
        source: Any = SimpleNamespace(read=stream.read1, tell=stream.tell, seek=stream.seek)
        records = ArchiveIterator(source, parse_http=False, stream_detect=False, fsspec_args=False)
        for number, record in enumerate(records, 1):
            if "Content-Length" not in record.headers:
                raise EOFError
            if record.record_type == WarcRecordType.response and record.is_http:
                url = clean(record.headers.get("WARC-Target-URI") or "").strip("<> ") or None
                labels = Document(names.record_name(name, number, url), "", url=url)
                yield from _response(labels, record, budget)
            else:
                _payload(record, 0)


def _response(
    labels: Document, record: "WarcRecord", budget: Budget
) -> Iterator[Document | Notice]:
    try:
        record.parse_http(auto_decode="none", max_header_len=limits.MB, quirks_mode=True)
    except OSError as error:
        yield Notice(labels.name, cause(error))
        return
    content_type = record.http_headers.get("Content-Type") or ""
    media_type = content_type.partition(";")[0].partition(",")[0].strip().lower()
    if record.http_headers.status_code in (200, 203) and media_type in (*_HTML_TYPES, ""):
        body = _payload(record, limits.PAGE_BYTES + 1)
        yield from guarded(labels.name, _page(labels, record, body, budget))
    else:
        _payload(record, 0)


def _payload(record: "WarcRecord", limit: int) -> bytes:
    """The start of a record. FastWARC does not notice when the file ends before the record does."""
    length = record.content_length
    data = record.reader.read(min(length, limit))
    if len(data) + record.consume() < length:
        raise EOFError
    return data


def _page(
    labels: Document, record: "WarcRecord", body: bytes, budget: Budget
) -> Iterator[Document | Notice]:
    from w3lib.encoding import http_content_type_encoding

    for coding in _codings(record.http_headers):
        if len(body) <= limits.PAGE_BYTES:
            body = _undo(coding, body)
            budget.spend(len(body))
    content_type = record.http_headers.get("Content-Type")
    if content_type or looks_like_html(body[:4096]):
        yield from page_from_bytes(labels, body, http_content_type_encoding(content_type))
        if record.headers.get("WARC-Truncated"):
            yield Notice(labels.name, "The crawler stored only the start of this page.", "warning")


def _codings(headers: "HeaderMap") -> list[str]:
    """The response's encodings, the outermost first."""
    applied = [
        *headers.get_multiple("Content-Encoding"),
        *headers.get_multiple("Transfer-Encoding"),
    ]
    return [coding.strip() for coding in reversed(",".join(applied).lower().split(","))]


def _undo(coding: str, body: bytes) -> bytes:
    """Some crawlers store the decoded body under the original headers, so the body must agree.

    Servers also put charsets and other nonsense in these headers, which browsers ignore.
    """
    from fastwarc import stream_io

    stream = io.BytesIO(body)
    reader: Any = stream
    if coding == "chunked" and _CHUNK_SIZE.match(body):
        reader = stream_io.ChunkedReader(stream)
    elif coding in ("gzip", "x-gzip") and body.startswith(GZIP_SIGNATURE):
        reader = gzip.GzipFile(fileobj=stream)  # Unlike FastWARC's, it notices a missing end.
    elif coding == "deflate" and not looks_like_html(body[:4096]):
        reader = stream_io.GzipReader(stream, zlib=True)
    elif coding == "zstd" and not looks_like_html(body[:4096]):
        reader = stream_io.ZstdReader(stream)
    elif coding == "br" and not looks_like_html(body[:4096]):
        reader = stream_io.BrotliReader(stream)
    return bytes(reader.read(limits.PAGE_BYTES + 1))
