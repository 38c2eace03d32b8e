"""Which site a page is from, and a sample of pages that no big site dominates."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from sixway.errors import UserError
from sixway.inputs.document import Document, Item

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
    """The registrable domain: `bbc.co.uk` for `https://www.bbc.co.uk/news`.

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
    return bool(_splitter()(host.lower()).suffix)


@cache
def _splitter() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(
        cache_dir=None,
        suffix_list_urls=(),
        include_psl_private_domains=True,
        extra_suffixes=_PLATFORMS,
    )


def sample(read: Callable[[], Iterable[Item]], n: int, seed: int = 0) -> Iterator[Item]:
    """Up to `n` distinct pages: one from each site, then a second from each, and so on.

    `read` is called twice. The first pass yields all that is not a page, and remembers at most 2n
    hashes; the second yields the chosen pages in their order. Pages with no URL are one site.
    """
    if n < 1:
        raise UserError("A sample needs at least one page.")
    chosen: dict[str, str | None] = {}
    for item in read():
        if not isinstance(item, Document):
            yield item
        elif item.hash not in chosen:
            chosen[item.hash] = site_of(item.url)
            if len(chosen) >= 2 * n:
                chosen = _best(chosen, n, seed)
    chosen = _best(chosen, n, seed)
    for item in read() if chosen else ():
        if isinstance(item, Document) and chosen.get(item.hash, "") == site_of(item.url):
            del chosen[item.hash]
            yield item
            if not chosen:
                return


def _best(sites: dict[str, str | None], n: int, seed: int) -> dict[str, str | None]:
    """More pages only ever push a page down this ranking, so dropping its tail early is safe."""

    def lot(key: str | None) -> bytes:
        return hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest()

    turns: dict[str | None, int] = defaultdict(int)
    ranking = []
    for page in sorted(sites, key=lot):
        site = sites[page]
        ranking.append((turns[site], lot(site), page))
        turns[site] += 1
    return {page: sites[page] for _, _, page in sorted(ranking)[:n]}


def fair_order(groups: Sequence[Hashable], seed: int) -> list[int]:
    """The places in a random order, of which any first part has each group in its due share."""
    draw, members = random.Random(seed), defaultdict(list)
    for place, group in enumerate(groups):
        members[group].append(place)
    turns = []
    for places in members.values():
        draw.shuffle(places)
        turns += [((n + draw.random()) / len(places), place) for n, place in enumerate(places)]
    return [place for _, place in sorted(turns)]
