"""Every way in which pages are drawn. The same pages and seed always give the same draw.

| To get | Use |
|---|---|
| N pages that no big site dominates, as `--sample` does | `sample`, or `sample_of` once stored |
| An order that may be cut off anywhere, to stand for all pages | `fair_order` |
| N pages that each had the same chance | `at_random` |
| An order that more pages do not upset | `shuffled_by_name` |
| An order of addresses, any start of which is spread over sites and sections | `spread` |

`sample` and `spread` work alike: they sort by a seeded lot, and let groups take turns.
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

_HOST_AND_PATH = re.compile(r"(?:[^:/?#]*://)?([^/?#]*)([^?#]*)")
_INDEX = re.compile(r"/(?:index\.\w+)?\Z")
_DIGITS = re.compile(r"\d+")
# An address's groups, one within the other, are its site, its host and two levels of folders.
_FIRST_FOLDER_LEVEL = 2
_LEVELS = 4


class _Page(Protocol):
    """What a draw needs of a page, whether it has just been read or is stored."""

    @property
    def name(self) -> str: ...
    @property
    def url(self) -> str | None: ...
    @property
    def hash(self) -> str: ...


_P = TypeVar("_P", bound=_Page)
_T = TypeVar("_T")
_Lot = Callable[[str | None], bytes]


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


def fair_order(groups: Sequence[Hashable], seed: int) -> list[int]:
    """Return the places in a random order, any first part of which has each group in its share.

    `groups` names the group, such as the site, of the page at each place.
    """
    draw = random.Random(seed)
    members = defaultdict(list)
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


def spread(urls: Iterable[str], seed: int, by_file: bool = False) -> Iterator[str]:
    """Yield the addresses with sites taking turns, within each its hosts, and then its sections.

    Sections are two levels of folders. Numbers in a name make no difference, so /2025/ and /2026/
    are one. `by_file` is for sitemaps, whose sections are in their names, as in post-sitemap2.xml.
    """
    lot = partial(_lot, seed)
    site = cache(site_of)

    def groups_of(url: str) -> tuple[str, ...]:
        """Return the name of its group at each level. Past its last folder, that is empty."""
        parts = _HOST_AND_PATH.match(url)
        host, path = parts.groups() if parts else ("", "")
        folders = _DIGITS.sub("", _INDEX.sub("", path)).split("/")[1:]
        sections = ["/".join(folders)] if by_file else folders[:-1]
        return site(host) or "", host, *(f"/{section}" for section in sections), "", ""

    groups = {url: groups_of(url) for url in sorted(set(urls), key=lot)}
    return _spread_from(0, list(groups), groups, lot)


def in_turns(groups: Iterable[Iterable[_T]]) -> Iterator[_T]:
    """Yield the first of each group, then the second of each, and so on."""
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)


class _Draw:
    """Chooses `n` of the pages that it is offered, with their sites taking turns."""

    def __init__(self, n: int, seed: int) -> None:
        if n < 1:
            raise UserError("A sample needs at least one page.")
        self._n = n
        self._lot = partial(_lot, seed)
        self._sites: dict[str, str | None] = {}
        """By the hash of each page that may yet be chosen."""

    def offer(self, page: _Page) -> None:
        """Enter a page in the draw, unless one with the same content is in it."""
        if page.hash not in self._sites:
            self._sites[page.hash] = site_of(page.url)
            # More pages only ever push a page down the ranking, so its tail can go early.
            if len(self._sites) >= 2 * self._n:
                self._sites = self._best()

    def taken_from(self, pages: Iterable[_P]) -> Iterator[_P]:
        """Yield the chosen ones among the same pages, and look at none after the last of them."""
        chosen = self._best()
        if not chosen:
            return
        for page in pages:
            if page.hash in chosen and chosen[page.hash] == site_of(page.url):
                del chosen[page.hash]
                yield page
                if not chosen:
                    return

    def _best(self) -> dict[str, str | None]:
        """Return the `n` pages that would be chosen now, as their sites by their hashes."""
        by_site = defaultdict(list)
        for page_hash in sorted(self._sites, key=self._lot):
            by_site[self._sites[page_hash]].append(page_hash)
        ranking = list(in_turns(by_site[site] for site in sorted(by_site, key=self._lot)))
        return {page_hash: self._sites[page_hash] for page_hash in ranking[: self._n]}


def _lot(seed: int, key: str | None) -> bytes:
    """Return what to sort a page or a group by, to put it at a random place."""
    return hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest()


def _spread_from(
    level: int, urls: list[str], groups: dict[str, tuple[str, ...]], lot: _Lot
) -> Iterator[str]:
    """Yield the addresses with their groups taking turns, at this level and each below it."""
    if level == _LEVELS or len(urls) == 1:
        return iter(urls)
    members = defaultdict(list)
    for url in urls:
        members[groups[url][level]].append(url)
    if level >= _FIRST_FOLDER_LEVEL:  # A folder with one page is that page's name, not a section.
        lone = [name for name in members if name and len(members[name]) == 1]
        for name in lone:
            members[""] += members.pop(name)
        members[""].sort(key=lot)
    return in_turns(
        _spread_from(level + 1, members[name], groups, lot) for name in sorted(members, key=lot)
    )
