"""What came of asking for an address, in the form in which it is kept."""

import hashlib
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

from httpx import Headers

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import looks_like_html, page_from_bytes, page_from_text
from sixway.inputs.text import clean
from sixway.inputs.web.address import Address
from sixway.inputs.web.exchange import Reply, Wanted
from sixway.inputs.web.sitemaps import read_sitemap
from sixway.inputs.web.spread import spread

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream")
_AS_SITEMAP = " If it is a sitemap, give it as one (--sitemap)."


@dataclass(frozen=True)
class Answer:
    """A page, what a sitemap lists, or a failure."""

    key: str
    name: str
    """The address that was asked for, as it is shown."""
    url: str | None = None
    """Likewise, where its redirects ended."""
    failure: str | None = None
    listing: dict[str, Any] | None = None
    html: str | None = None
    fetched: float = field(default_factory=time.time)

    def items(self) -> Iterator[Document | Notice]:
        if self.html is None:
            return iter([Notice(self.name, self.failure or "")])
        return page_from_text(Document(self.name, "", url=self.url), self.html)


class Shelf(Protocol):
    """Where answers are kept. Any thread may call it."""

    def holding(self, keys: Collection[str]) -> dict[str, bool]:
        """Those that it has, the oldest first, each with whether it is a failure."""

    def get(self, key: str) -> Answer | None: ...

    def put(self, answer: Answer) -> None: ...

    def forget(self, keys: Collection[str]) -> None: ...


def key_of(address: Address, *more: object) -> str:
    """A password is no part of it, not even hashed."""
    return hashlib.sha256(repr((str(address.url), bool(address.login), *more)).encode()).hexdigest()


def _media_type(headers: Headers) -> str:
    return re.split("[;,]", headers.get("content-type", ""))[0].strip().lower()


def _refuse_other_types(headers: Headers) -> None:
    if (stated := _media_type(headers)) not in (*_HTML_TYPES, *_VAGUE_TYPES):
        advice = _AS_SITEMAP * stated.endswith(("/xml", "gzip"))
        raise UserError(f"It is {clean(stated[:60])}, not an HTML page.{advice}")


PAGE = Wanted("text/html,application/xhtml+xml,*/*;q=0.1", limits.PAGE_BYTES, _refuse_other_types)
SITEMAP = Wanted("application/xml,text/xml,text/plain,*/*;q=0.5", limits.SITEMAP_BYTES)


def page_answer(key: str, address: Address, reply: Reply) -> Answer:
    from w3lib.encoding import http_content_type_encoding

    body = reply.body(PAGE.limit)
    if _media_type(reply.headers) not in _HTML_TYPES and not looks_like_html(body[:4096]):
        raise UserError("It is not an HTML page.")
    if re.search(rb"<(?:urlset|sitemapindex)\s+xmlns", body[:512]):
        raise UserError(f"It is not an HTML page.{_AS_SITEMAP}")
    charset = http_content_type_encoding(reply.headers.get("content-type"))
    items = page_from_bytes(Document(address.shown, "", url=reply.address.shown), body, charset)
    page = next(item for item in items if isinstance(item, Document))
    return Answer(key, page.name, page.url, html=page.marked_html or page.html)


def sitemap_answer(key: str, address: Address, reply: Reply, size: int, seed: int) -> Answer:
    """Of its pages, only the `size` that could be taken are kept."""
    found = read_sitemap(reply.body(SITEMAP.limit))
    listing = {
        "pages": [*islice(spread(found.pages, seed), size)],
        "total": len(found.pages),
        "sitemaps": found.sitemaps,
        "warnings": found.warnings,
        "public": reply.is_public,
    }
    return Answer(key, address.shown, reply.address.shown, listing=listing)
