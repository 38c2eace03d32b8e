"""Every way in which pages are drawn. The same pages and seed always give the same draw.

| To get | Use |
|---|---|
| N pages that no big site dominates, as `--sample` does | `sample`, or `sample_of` once stored |
| An order that may be cut off anywhere, to stand for all pages | `fair_order` |
| N pages that each had the same chance | `at_random` |
| An order that more pages do not upset | `shuffled_by_name` |

A seeded order of addresses, any start of which is spread over their sites and sections.
"""

import hashlib
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import zip_longest
from typing import Protocol, TypeVar

from sixway.errors import UserError
from sixway.inputs.document import Document, Item
from sixway.inputs.sites import site_of

_T = TypeVar("_T")

_PARTS = re.compile(r"(?:[^:/?#]*://)?([^/?#]*)([^?#]*)")
_INDEX = re.compile(r"/(?:index\.\w+)?\Z")
_DIGITS = re.compile(r"\d+")
_SITE, _HOST, _DEPTH = 0, 1, 4


class _Page(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def url(self) -> str | None: ...
    @property
    def hash(self) -> str: ...


_P = TypeVar("_P", bound=_Page)


def sample(read: Callable[[], Iterable[Item]], n: int, seed: int = 0) -> Iterator[Item]:
    """Yield up to `n` distinct pages: one from each site, then a second from each, and so on.

    `read` is called twice. The first pass yields all that is not a page, and remembers at most 2n
    hashes; the second yields the chosen pages in their order. Pages with no URL are one site.
    """
    draw = _Draw(n, seed)
    for item in read():
        if isinstance(item, Document):
            draw.offer(item)
        else:
            yield item
    yield from draw.taken_from(item for item in read() if isinstance(item, Document))


def sample_of(pages: Sequence[_P], n: int, seed: int = 0) -> list[_P]:
    """Return the pages that `sample` would take. A larger sample includes a smaller one."""
    draw = _Draw(n, seed)
    for page in pages:
        draw.offer(page)
    return list(draw.taken_from(pages))


class _Draw:
    """Chooses `n` of the pages that it is offered, with their sites taking turns."""

    def __init__(self, n: int, seed: int) -> None:
        if n < 1:
            raise UserError("A sample needs at least one page.")
        self._n, self._lot = n, partial(lot, seed)
        self._sites: dict[str, str | None] = {}
        """By the hash of each page that may yet be chosen."""

    def offer(self, page: _Page) -> None:
        if page.hash not in self._sites:
            self._sites[page.hash] = site_of(page.url)
            # More pages only ever push a page down the ranking, so its tail can go early.
            if len(self._sites) >= 2 * self._n:
                self._sites = self._best()

    def taken_from(self, pages: Iterable[_P]) -> Iterator[_P]:
        """Yield the chosen ones among the same pages, and look at none after the last of them."""
        chosen = self._best()
        for page in pages if chosen else ():
            if page.hash in chosen and chosen[page.hash] == site_of(page.url):
                del chosen[page.hash]
                yield page
                if not chosen:
                    return

    def _best(self) -> dict[str, str | None]:
        by_site = defaultdict(list)
        for page_hash in sorted(self._sites, key=self._lot):
            by_site[self._sites[page_hash]].append(page_hash)
        ranking = list(in_turns(by_site[site] for site in sorted(by_site, key=self._lot)))
        return {page_hash: self._sites[page_hash] for page_hash in ranking[: self._n]}


def fair_order(groups: Sequence[Hashable], seed: int) -> list[int]:
    """Return the places in a random order, any first part of which has each group in its share.

    `groups` names the group, such as the site, of the page at each place.
    """
    draw, members = random.Random(seed), defaultdict(list)
    for place, group in enumerate(groups):
        members[group].append(place)
    turns = []
    for places in members.values():
        draw.shuffle(places)
        turns += [((n + draw.random()) / len(places), place) for n, place in enumerate(places)]
    return [place for _, place in sorted(turns)]


def at_random(items: Sequence[_T], n: int, seed: int) -> list[_T]:
    """Return up to `n` items in a random order. Their mean stands for the mean of all."""
    return random.Random(seed).sample(items, min(n, len(items)))


def shuffled_by_name(pages: Iterable[_P], seed: int) -> list[_P]:
    """Return the pages in a random order, which depends only on their names and the seed."""

    def place(page: _Page) -> bytes:
        return hashlib.sha256(json.dumps([seed, page.name]).encode()).digest()

    return sorted(pages, key=place)


def in_turns(groups: Iterable[Iterable[_T]]) -> Iterator[_T]:
    """Yield the first of each group, then the second of each, and so on."""
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)


def lot(seed: int, key: str | None) -> bytes:
    """Return what to sort a page or a site by, to put it at a random place."""
    return hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest()


def spread(urls: Iterable[str], seed: int, by_file: bool = False) -> Iterator[str]:
    """Sites take turns, within each its hosts, and within each host two levels of folders.

    Numbers in a name make no difference, so /2025/ and /2026/ are one section. `by_file` is for
    sitemaps, whose sections are in their own names, as in post-sitemap2.xml.
    """
    site = cache(site_of)

    def lot(key: str) -> bytes:
        return hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest()

    def place(url: str) -> tuple[str, ...]:
        host, path = parts.groups() if (parts := _PARTS.match(url)) else ("", "")
        folders = _DIGITS.sub("", _INDEX.sub("", path)).split("/")[1:]
        sections = ["/".join(folders)] if by_file else folders[:-1]
        return site(host) or "", host, *(f"/{section}" for section in sections), "", ""

    return _in_turns([(url, place(url)) for url in sorted(set(urls), key=lot)], _SITE, lot)


def _in_turns(
    placed: list[tuple[str, tuple[str, ...]]], level: int, lot: Callable[[str], bytes]
) -> Iterator[str]:
    if level == _DEPTH or len(placed) == 1:
        return (url for url, _ in placed)
    groups = defaultdict(list)
    for item in placed:
        groups[item[1][level]].append(item)
    if level > _HOST:  # A folder with one page is that page's name, not a section.
        for name in [name for name, group in groups.items() if name and len(group) == 1]:
            groups[""] += groups.pop(name)
        groups[""].sort(key=lambda item: lot(item[0]))
    turns = [_in_turns(groups[name], level + 1, lot) for name in sorted(groups, key=lot)]
    return (url for turn in zip_longest(*turns) for url in turn if url is not None)
