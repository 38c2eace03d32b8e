"""A crawl's HTML pages, read a record at a time.

`undo_coding` undoes an HTTP body's chunking and compression, here and for fetched pages.
"""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import clean, control_share
from sixway.inputs.document import Document, Notice, cause, guarded, summarised
from sixway.inputs.pages import looks_like_html, page_from_bytes
from sixway.inputs.streams import GZIP_SIGNATURE, Budget, File

if TYPE_CHECKING:
    from fastwarc.warc import HeaderMap, WarcRecord

_HTML_TYPES = ("text/html", "application/xhtml+xml", "")
_INTERIM_HEADS = re.compile(rb"(?:HTTP/[0-9.]++ 1[0-9][0-9](?>.*?\n\r?\n))*+", re.DOTALL)
_NUMBER = re.compile(r"[0-9]{1,18}")
# What a record is charged besides its bytes, so that a flood of empty ones is soon stopped.
_RECORD_COST = 2048

_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,16}[ \t]*+(?:;|\r?\n)")
_START_TAG = re.compile(r"<[a-zA-Z!][a-zA-Z0-9]*+[ >]")
_GZIP, _ZLIB, _RAW_DEFLATE = 31, 15, -15  # What zlib calls its three wrappings.
_STEP = 4096


def read_warc(name: str, file: File) -> Iterator[Document | Notice]:
    """Yield a WARC file's HTML pages, and a notice for each that cannot be read."""
    return summarised(name, _read(name, file), "The WARC holds no successful HTML response.")


def undo_coding(coding: str, body: bytes, limit: int | None = None) -> tuple[bytes, bool]:
    """Return the body without this coding, and whether it was whole. Stop just past the limit.

    Some crawlers store the decoded body under the original headers, so the body must agree. Servers
    also put charsets and other nonsense in these headers, which browsers ignore.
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
    reader = stream_io.ZstdReader if coding == "zstd" else stream_io.BrotliReader
    return _drain(reader, body, limit)


def _read(name: str, file: File) -> Iterator[Document | Notice]:
    """Yield the pages of a WARC file, and notices of what could not be read."""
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
    """Yield the stream's records, and charge each to the budget."""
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
        self._stream = stream
        self.tell, self.seek = stream.tell, stream.seek
        self.expect(0)

    def expect(self, length: int) -> None:
        """Pass this many bytes on unchanged, as the content of the record whose head was read."""
        self._content_left = length
        self._gap_left = self.GAP

    def read(self, size: int) -> bytes:
        """Return some of a record's content, or else a line with its field's name in usual case."""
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
    """Yield a record's page, if it has one.

    A response holds an HTTP message. A resource holds the page alone, as a browser saw it.
    """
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
    """Return the record with its HTTP headers parsed, past any such as `103 Early Hints`."""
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
    """Say whether the headers say so or, unless it must be `stated`, leave it open."""
    media_type = re.split("[;,]", headers.get("Content-Type") or "")[0].strip().lower()
    return media_type in _HTML_TYPES and bool(media_type or not stated)


def _is_short(body: bytes, headers: "HeaderMap") -> bool:
    """Say whether the body is shorter than its headers say.

    A coded body never counts: it may be stored decoded, at another length, and its decoder notices
    a cut.
    """
    length = _NUMBER.fullmatch((headers.get("Content-Length") or "").strip())
    coded = set(_codings(headers)) & {"chunked", "gzip", "x-gzip", "deflate", "br", "zstd"}
    return length is not None and not coded and len(body) < int(length[0])


def _payload(record: "WarcRecord", limit: int) -> bytes:
    """Return the start of a record, and pass over the rest.

    Raises EOFError where the file ends before the record does, which FastWARC does not notice.
    """
    length = record.content_length
    data = record.reader.read(min(length, limit))
    if len(data) + record.consume() < length:
        raise EOFError
    return data


def _page(
    labels: Document, headers: "HeaderMap", body: bytes, partial: bool, budget: Budget
) -> Iterator[Document | Notice]:
    """Yield the page in a stored body, with a warning if only its start was stored."""
    from w3lib.encoding import http_content_type_encoding

    for coding in _codings(headers):
        if coding and len(body) <= limits.PAGE_BYTES:
            try:
                body, whole = undo_coding(coding, body)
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
    """Return the response's codings, the outermost first."""
    applied = [
        *headers.get_multiple("Content-Encoding"),
        *headers.get_multiple("Transfer-Encoding"),
    ]
    return [coding.strip() for coding in reversed(",".join(applied).lower().split(","))]


def _is_markup(head: bytes) -> bool:
    """Say whether a body that is said to be compressed begins as HTML after all."""
    text = head.decode("latin-1")
    return looks_like_html(head) or (not control_share(text) and bool(_START_TAG.search(text)))


def _inflate(body: bytes, wrapping: int, limit: int) -> tuple[bytes, bool]:
    """Return what a gzip or deflate body holds, and whether it was whole.

    Further gzip members belong to the page; anything else after the end is passed over.
    """
    data = bytearray()
    source = io.BytesIO(body)
    while True:
        inflater = zlib.decompressobj(wrapping)
        while not inflater.eof:
            piece = source.read(_STEP)
            if len(data) > limit or not piece:
                if not data:
                    raise EOFError
                return bytes(data), False
            data += inflater.decompress(piece)
        end = source.seek(-len(inflater.unused_data), io.SEEK_CUR)
        if wrapping != _GZIP or not body.startswith(GZIP_SIGNATURE, end):
            return bytes(data), True


def _drain(reader_of: Callable[[Any], Any], body: bytes, limit: int) -> tuple[bytes, bool]:
    """Return all that one of FastWARC's readers makes of a body, and whether it was whole."""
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
