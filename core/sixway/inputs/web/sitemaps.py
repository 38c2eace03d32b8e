"""What one sitemap lists: XML, an index of others, or plain text, any of them gzipped."""

import io
import re
from dataclasses import dataclass, field
from itertools import islice

from lxml import etree

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.codings import undo
from sixway.inputs.pages import looks_like_html
from sixway.inputs.text import clean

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
DAMAGED = "It is damaged or cut short."
_NOT_ONE = "It is not a sitemap: it has neither <urlset>, <sitemapindex> nor one address a line."


@dataclass
class Listing:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """Entries that are no pages, by their endings: PDFs, images and the like."""
    warnings: list[str] = field(default_factory=list)
    is_damaged: bool = False


def read_sitemap(body: bytes) -> Listing:
    from w3lib.encoding import read_bom

    try:
        body, whole = undo("gzip", body, limits.SITEMAP_BYTES)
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
        listing, is_sound = _from_xml(body)
    else:
        lines = islice(_LINE.finditer(body.decode(errors="replace")), limits.SITEMAP_ENTRIES + 1)
        listing, is_sound = Listing([line[1] for line in lines]), True
        if not listing.pages:
            raise UserError(_NOT_ONE)
    if not (whole and is_sound):
        listing.is_damaged = True
        listing.warnings.append(f"{DAMAGED} What came before that point was read.")
    if len(listing.pages) + len(listing.sitemaps) > limits.SITEMAP_ENTRIES:
        listing.warnings.append(f"Only its first {limits.SITEMAP_ENTRIES:,} addresses were read.")
    entries = tidied(listing.pages)
    listing.pages = [url for url in entries if not _OTHER_FILE.match(url)]
    listing.files = [url for url in entries if _OTHER_FILE.match(url)]
    listing.sitemaps = tidied(listing.sitemaps)
    return listing


def tidied(urls: list[str]) -> list[str]:
    """Once each, and without user names and passwords."""
    urls = [clean(url).strip() for url in urls[: limits.SITEMAP_ENTRIES]]
    return [*dict.fromkeys(_LOGIN.sub(r"\1", url) for url in urls if url)]


def _from_xml(body: bytes) -> tuple[Listing, bool]:
    """No entity is expanded, and nothing outside the file is read."""
    if b"<!ENTITY" in body:
        raise UserError("It declares XML entities, which a sitemap has no use for.")
    if body.count(b"<") + body.count(b"&") > limits.SITEMAP_TAGS:
        raise UserError(f"It has over {limits.SITEMAP_TAGS:,} tags, which no sitemap needs.")
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    listing, is_sound, is_sitemap = Listing(), True, False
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
            if (place := element.find("{*}loc")) is not None and not len(place):
                urls = listing.pages if element.tag.endswith("url") else listing.sitemaps
                urls.append(place.text or "")
            element.clear()
            if len(listing.pages) + len(listing.sitemaps) > limits.SITEMAP_ENTRIES:
                break
    except etree.XMLSyntaxError:
        is_sound = False
    if not is_sitemap:
        raise UserError(_NOT_ONE)
    return listing, is_sound
