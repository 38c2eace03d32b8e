"""Undoing an HTTP body's chunking and compression, as far as the body goes."""

import io
import re
import zlib
from collections.abc import Callable
from typing import Any

from sixway.inputs import limits
from sixway.inputs.pages import looks_like_html
from sixway.inputs.streams import GZIP_SIGNATURE
from sixway.inputs.text import control_share

_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,16}[ \t]*+(?:;|\r?\n)")
_TAG = re.compile(r"<[a-zA-Z!][a-zA-Z0-9]*+[ >]")
_GZIP, _ZLIB, _RAW_DEFLATE = 31, 15, -15  # What zlib calls its three wrappings.
_STEP = 4096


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
    return looks_like_html(head) or (not control_share(text) and bool(_TAG.search(text)))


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
