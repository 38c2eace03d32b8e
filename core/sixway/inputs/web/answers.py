"""What came of asking for an address, in the form in which it is kept.

A reply becomes a page, or the listing of a sitemap. A sitemap is XML, an index of others or plain
text, and any of them may be gzipped.
"""

import hashlib
import io
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Protocol

from httpx import Headers
from lxml import etree

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean
from sixway.inputs.document import Document, Notice, guarded
from sixway.inputs.pages import looks_like_html, page_from_bytes, page_from_text
from sixway.inputs.sampling import spread
from sixway.inputs.warc import undo_coding
from sixway.inputs.web.address import Address, without_secrets
from sixway.inputs.web.exchange import Expected, Reply
from sixway.phrases import counted, shortened, some_of

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream")
_AS_SITEMAP = " If it is a sitemap, give it as one (--sitemap)."

_LINE = re.compile(r"(?:\A|[\r\n])[ \t]*+(https?://[^\r\n]*+)", re.IGNORECASE)
_LOGIN = re.compile(r"\A((?:\w++:)?//)[^/?#]*@")
_OTHER_FILE = re.compile(
    r"[^/]*+//[^/?#]*+/[^?#]*\.(?:pdf|jpe?g|png|gif|webp|avif|svg|mp[34]|zip|(?:doc|xls|ppt)x?)"
    r"(?:[?#]|\Z)",
    re.IGNORECASE,
)
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w{1,8});)", re.DOTALL
)
_DAMAGED = "It is damaged or cut short."
_NOT_ONE = "It is not a sitemap: it has neither <urlset>, <sitemapindex> nor one address a line."


@dataclass(frozen=True)
class Answer:
    """A page, what a sitemap lists, or a failure. After a failed refresh, it is both."""

    key: str
    name: str
    """The address that was asked for, as it is shown."""
    url: str | None = None
    """Likewise, where its redirects ended."""
    failure: str | None = None
    listing: dict[str, Any] | None = None
    """One with a `flaw` is used, but never in place of a copy that lists more."""
    html: str | None = None
    fetched: float = field(default_factory=time.time)

    @property
    def has_content(self) -> bool:
        """Whether it holds a page or a listing, and not only a failure."""
        return self.html is not None or self.listing is not None

    def or_copy(self, copy: "Answer | None") -> "Answer":
        """Return the answer to keep: this one or, where it failed, the copy with that failure."""
        if copy is None or not copy.has_content:
            return self
        if self.failure:
            return replace(copy, failure=self.failure)
        new, old = self.listing or {}, copy.listing or {}
        if "flaw" in new and _would_lose(new, old):
            return replace(copy, failure=new["flaw"])
        return self

    def notices(self) -> Iterator[Notice]:
        """Yield what there is to say about its failure, if it has one."""
        if self.failure and self.has_content:
            day = day_of(self.fetched)
            kept = f"It could not be fetched again, so the copy from {day} is used."
            yield Notice(self.name, f"{kept} {self.failure}", "warning")
        elif self.failure:
            yield Notice(self.name, self.failure)

    def items(self) -> Iterator[Document | Notice]:
        """Yield the notice of its failure and then its page, where it has them."""
        yield from self.notices()
        if self.html is not None:
            page = page_from_text(Document(self.name, "", url=self.url), self.html)
            yield from guarded(self.name, page)


class Shelf(Protocol):
    """Where answers are kept. Any thread may call it."""

    def holding(self, keys: Collection[str]) -> dict[str, bool]:
        """Return the keys that it has, oldest first, each with whether its last asking failed."""

    def get(self, key: str) -> Answer | None:
        """Return the answer that is kept under this key, if there is one."""

    def put(self, answer: Answer) -> None:
        """Keep an answer, in place of any with its key."""

    def forget(self, keys: Collection[str]) -> None:
        """Delete the answers with these keys."""


@dataclass
class Listing:
    """The addresses in one sitemap, and what there is to say about it."""

    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """Entries that are no pages, by their endings: PDFs, images and the like."""
    warnings: list[str] = field(default_factory=list)
    is_damaged: bool = False


def _refuse_other_types(headers: Headers) -> None:
    """Raise UserError if the headers say that the body is something other than a page."""
    stated = _media_type(headers)
    if stated not in (*_HTML_TYPES, *_VAGUE_TYPES):
        advice = _AS_SITEMAP if stated.endswith(("/xml", "gzip")) else ""
        raise UserError(f"It is {clean(stated[:60])}, not an HTML page.{advice}")


PAGE = Expected("text/html,application/xhtml+xml,*/*;q=0.1", limits.PAGE_BYTES, _refuse_other_types)
SITEMAP = Expected("application/xml,text/xml,text/plain,*/*;q=0.5", limits.SITEMAP_BYTES)


def page_answer(key: str, address: Address, reply: Reply) -> Answer:
    """Return the page in a reply. Raises UserError if it holds none."""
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
    """Return what the sitemap in a reply lists, with only the `size` pages that could be taken."""
    found = read_sitemap(reply.body(SITEMAP.limit))
    listing: dict[str, Any] = {
        "pages": [*islice(spread(found.pages, seed), size)],
        "total": len(found.pages),
        "sitemaps": found.sitemaps,
        "warnings": found.warnings + _about_files(found.files),
        "public": reply.is_public,
    }
    if found.is_damaged:
        listing["flaw"] = _DAMAGED
    elif not (found.pages or found.sitemaps):
        listing["flaw"] = "It lists nothing to fetch."
    return Answer(key, address.shown, reply.address.shown, listing=listing)


def read_sitemap(body: bytes) -> Listing:
    """Return what a sitemap lists, up to any damage. Raises UserError for what is no sitemap."""
    from w3lib.encoding import read_bom

    try:
        body, whole = undo_coding("gzip", body, limits.SITEMAP_BYTES)
    except EOFError:
        raise UserError("The sitemap's compressed data is damaged.") from None
    if len(body) > limits.SITEMAP_BYTES:
        raise UserError(f"It is over the limit of {limits.in_words(limits.SITEMAP_BYTES)}.")
    if encoding := read_bom(body)[0]:
        text = body.decode(encoding, "replace").lstrip("\ufeff \t\r\n")
        body = re.sub(r"\A<\?xml[^>]*>", "", text).encode()
    body = body.lstrip()  # Many a server puts a blank line before the XML declaration.
    if looks_like_html(body[:4096]):
        raise UserError("It is an HTML page, not a sitemap.")
    if body.startswith(b"<"):
        listing = _from_xml(body)
    else:
        lines = islice(_LINE.finditer(body.decode(errors="replace")), limits.SITEMAP_ENTRIES + 1)
        listing = Listing([line[1] for line in lines])
        if not listing.pages:
            raise UserError(_NOT_ONE)
    if listing.is_damaged or not whole:
        listing.is_damaged = True
        listing.warnings.append(f"{_DAMAGED} What came before that point was read.")
    if len(listing.pages) + len(listing.sitemaps) > limits.SITEMAP_ENTRIES:
        listing.warnings.append(f"Only its first {limits.SITEMAP_ENTRIES:,} addresses were read.")
    entries = tidied(listing.pages)
    listing.pages = [url for url in entries if not _OTHER_FILE.match(url)]
    listing.files = [url for url in entries if _OTHER_FILE.match(url)]
    listing.sitemaps = tidied(listing.sitemaps)
    return listing


def tidied(urls: list[str]) -> list[str]:
    """Return the addresses once each, cleaned and without user names and passwords."""
    urls = [clean(url).strip() for url in urls[: limits.SITEMAP_ENTRIES]]
    return [*dict.fromkeys(_LOGIN.sub(r"\1", url) for url in urls if url)]


def key_of(address: Address, *more: object) -> str:
    """Return the key for an address's answer. A password is no part of it, not even hashed."""
    return hashlib.sha256(repr((str(address.url), bool(address.login), *more)).encode()).hexdigest()


def day_of(seconds: float) -> str:
    """Return the local date of a Unix time, as YYYY-MM-DD."""
    return time.strftime("%Y-%m-%d", time.localtime(seconds))


def _media_type(headers: Headers) -> str:
    return re.split("[;,]", headers.get("content-type", ""))[0].strip().lower()


def _about_files(urls: list[str]) -> list[str]:
    """Return the warning for a sitemap's entries that are no pages, if it has any."""
    if not urls:
        return []
    names = some_of([shortened(without_secrets(url), 200) for url in urls])
    return [f"It lists {counted(len(urls), 'file')} that Sixway leaves out as not HTML: {names}."]


def _would_lose(new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Say whether a sitemap's new listing has fewer pages than its old one, or lacks a sitemap."""
    lacks_sitemap = not set(old["sitemaps"]) <= set(new["sitemaps"])
    return lacks_sitemap or new.get("total", 0) < old.get("total", 0)


def _from_xml(body: bytes) -> Listing:
    """Return what an XML sitemap lists. No entity is expanded, and nothing outside it is read."""
    if b"<!ENTITY" in body:
        raise UserError("It declares XML entities, which a sitemap has no use for.")
    if body.count(b"<") + body.count(b"&") > limits.SITEMAP_TAGS:
        raise UserError(f"It has over {limits.SITEMAP_TAGS:,} tags, which no sitemap needs.")
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    listing = Listing()
    is_sitemap = False
    elements = etree.iterparse(
        io.BytesIO(body),
        tag=("{*}url", "{*}sitemap", "{*}urlset", "{*}sitemapindex"),
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
    )
    try:
        for _, element in elements:
            is_sitemap = True
            place = element.find("{*}loc")
            if place is not None and not len(place):
                urls = listing.pages if element.tag.endswith("url") else listing.sitemaps
                urls.append(place.text or "")
            element.clear()
            if len(listing.pages) + len(listing.sitemaps) > limits.SITEMAP_ENTRIES:
                break
    except etree.XMLSyntaxError:
        listing.is_damaged = True
    if not is_sitemap:
        raise UserError(_NOT_ONE)
    return listing
