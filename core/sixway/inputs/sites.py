"""Which site a page is from."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Hosts of many publishers that the Public Suffix List leaves out.
_PLATFORMS = (
    "wordpress.com",
    "substack.com",
    "medium.com",
    "tumblr.com",
    "livejournal.com",
    "ghost.io",
    "weebly.com",
    "squarespace.com",
)


def site_of(url: str | None) -> str | None:
    """Return a URL's registrable domain: `bbc.co.uk` for `https://www.bbc.co.uk/news`.

    Each customer of a hosting platform is a site, such as `ann.github.io`. A path has none.
    """
    url = (url or "").strip().lower()
    if url.startswith(("file:", "about:", "data:", "urn:")):
        return None
    parts = _splitter()(url)
    if parts.suffix and parts.domain == "www":
        return parts.suffix
    if parts.suffix:
        return parts.top_domain_under_public_suffix or parts.suffix
    # An address, `localhost`, or a name under a private top level such as `.internal`.
    return ".".join(filter(None, (parts.subdomain.rpartition(".")[2], parts.domain))) or None


def has_public_suffix(host: str) -> bool:
    """Return whether a host's name ends as a public one does, in `.com` or `.co.uk` for example."""
    return bool(_splitter()(host.lower()).suffix)


@cache
def _splitter() -> "TLDExtract":
    """Return the reader of host names. It uses its own copy of the list, and fetches none."""
    from tldextract import TLDExtract

    return TLDExtract(
        cache_dir=None,
        suffix_list_urls=(),
        include_psl_private_domains=True,
        extra_suffixes=_PLATFORMS,
    )
