"""A crawl's HTML pages, read a record at a time."""

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import clean
from sixway.inputs.document import Document, Notice, cause, guarded, summarised
from sixway.inputs.pages import looks_like_html, page_from_bytes, undo
from sixway.inputs.streams import Budget, File

if TYPE_CHECKING:
    from fastwarc.warc import HeaderMap, WarcRecord

_HTML_TYPES = ("text/html", "application/xhtml+xml", "")
_INTERIM_HEADS = re.compile(rb"(?:HTTP/[0-9.]++ 1[0-9][0-9](?>.*?\n\r?\n))*+", re.DOTALL)
_NUMBER = re.compile(r"[0-9]{1,18}")
# What a record is charged besides its bytes, so that a flood of empty ones is soon stopped.
_RECORD_COST = 2048


def read_warc(name: str, file: File) -> Iterator[Document | Notice]:
    return summarised(name, _read(name, file), "The WARC holds no successful HTML response.")


def _read(name: str, file: File) -> Iterator[Document | Notice]:
    budget = file.budget()
    with file.stream(budget) as stream:
        if not stream.peek().lstrip().startswith(b"WARC/"):
            raise UserError("This is not a WARC file, plain or gzipped.")
        for number, record in enumerate(_records(stream, budget), 1):
            if record.headers.get("WARC-Type") in ("response", "resource"):
                url = clean(record.headers.get("WARC-Target-URI") or "").strip("<> ") or None
                labels = Document(names.record_name(name, number, url), "", url=url)
                yield from _capture(labels, record, budget)
            else:
                _payload(record, 0)


def _records(stream: io.BufferedReader, budget: Budget) -> Iterator["WarcRecord"]:
    from fastwarc.warc import ArchiveIterator

    source: Any = _Source(stream)
    for record in ArchiveIterator(source, parse_http=False, stream_detect=False, fsspec_args=False):
        if "Content-Length" not in record.headers:
            raise EOFError
        budget.spend(_RECORD_COST)
        budget.require(record.content_length - source.GAP)  # Some of it is read and paid for.
        source.expect(record.content_length)
        yield record


class _Source:
    """The file as FastWARC reads it: a record's head a line at a time, and then its content.

    FastWARC finds a record's length and type only where those fields' names have the usual case,
    and would pass over any number of blank lines.
    """

    GAP = 4 * limits.MB

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self.tell, self.seek = stream, stream.tell, stream.seek
        self.expect(0)

    def expect(self, length: int) -> None:
        """Pass this many bytes on unchanged, as the content of the record whose head was read."""
        self._content_left, self._gap_left = length, self.GAP

    def read(self, size: int) -> bytes:
        if self._content_left:
            # With `read1`, the records just before a break in the file still arrive.
            data = self._stream.read1(min(size, self._content_left))
            self._content_left -= len(data)
            return data
        if self._gap_left < 0:
            raise UserError(f"The file is damaged: {limits.in_words(self.GAP)} hold no record.")
        line = self._stream.readline(size)
        self._gap_left -= len(line)
        if line[:8].lower() != b"content-":
            return line
        name, colon, value = line.partition(b":")
        return name.title() + colon + value


def _capture(labels: Document, record: "WarcRecord", budget: Budget) -> Iterator[Document | Notice]:
    """A response holds an HTTP message. A resource holds the page alone, as a browser saw it."""
    headers = record.headers
    partial = bool(headers.get("WARC-Truncated") or headers.get("WARC-Segment-Number"))
    on_the_web = (labels.url or "").lower().startswith(("http:", "https:"))
    is_response = headers.get("WARC-Type") == "response"
    is_http = record.is_http or (is_response and on_the_web and not _is_html(headers, stated=True))
    if is_http:
        try:
            record = _final_response(record)
        except OSError as error:
            yield Notice(labels.name, cause(error))
            return
        headers = record.http_headers
    if not _is_html(headers) or (is_http and headers.status_code not in (200, 203)):
        _payload(record, 0)
        return
    body = _payload(record, limits.PAGE_BYTES + 1)
    if is_http:
        partial = partial or _is_short(body, headers)
    yield from guarded(labels.name, _page(labels, headers, body, partial, budget))


def _final_response(record: "WarcRecord") -> "WarcRecord":
    """The record with its HTTP headers parsed, past any such as `103 Early Hints`."""
    from fastwarc.warc import WarcRecord

    _parse_http(record)
    if 100 <= (record.http_headers.status_code or 0) < 200:
        rest = _payload(record, limits.PAGE_BYTES + 2 * limits.MB)
        record = WarcRecord()
        record.set_bytes_content(_INTERIM_HEADS.sub(b"", rest, count=1))
        _parse_http(record)
    return record


def _parse_http(record: "WarcRecord") -> None:
    record.is_http = True  # FastWARC goes by the record's Content-Type, which is optional.
    record.parse_http(auto_decode="none", max_header_len=limits.MB, quirks_mode=True)


def _is_html(headers: "HeaderMap", stated: bool = False) -> bool:
    """Whether the headers say so or, unless it must be `stated`, leave it open."""
    media_type = re.split("[;,]", headers.get("Content-Type") or "")[0].strip().lower()
    return media_type in _HTML_TYPES and bool(media_type or not stated)


def _is_short(body: bytes, headers: "HeaderMap") -> bool:
    """A coded body may be stored decoded, at another length, and its decoder notices a cut."""
    length = _NUMBER.fullmatch((headers.get("Content-Length") or "").strip())
    coded = set(_codings(headers)) & {"chunked", "gzip", "x-gzip", "deflate", "br", "zstd"}
    return length is not None and not coded and len(body) < int(length[0])


def _payload(record: "WarcRecord", limit: int) -> bytes:
    """The start of a record. FastWARC does not notice when the file ends before the record does."""
    length = record.content_length
    data = record.reader.read(min(length, limit))
    if len(data) + record.consume() < length:
        raise EOFError
    return data


def _page(
    labels: Document, headers: "HeaderMap", body: bytes, partial: bool, budget: Budget
) -> Iterator[Document | Notice]:
    from w3lib.encoding import http_content_type_encoding

    for coding in _codings(headers):
        if coding and len(body) <= limits.PAGE_BYTES:
            try:
                body, whole = undo(coding, body)
            except (EOFError, OSError):
                raise UserError("The page is damaged, or too little of it was stored.") from None
            partial = partial or not whole
            budget.spend(len(body))
    content_type = headers.get("Content-Type")
    if content_type or looks_like_html(body[:4096]):
        yield from page_from_bytes(labels, body, http_content_type_encoding(content_type))
        if partial:
            yield Notice(labels.name, "The crawler stored only the start of this page.", "warning")


def _codings(headers: "HeaderMap") -> list[str]:
    """The response's encodings, the outermost first."""
    applied = [
        *headers.get_multiple("Content-Encoding"),
        *headers.get_multiple("Transfer-Encoding"),
    ]
    return [coding.strip() for coding in reversed(",".join(applied).lower().split(","))]
