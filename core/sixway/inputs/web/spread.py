"""A seeded order of addresses, any start of which is spread over their sites and sections."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import zip_longest

from sixway.inputs.sites import site_of

_PARTS = re.compile(r"(?:[^:/?#]*://)?([^/?#]*)([^?#]*)")
_INDEX = re.compile(r"/(?:index\.\w+)?\Z")
_DIGITS = re.compile(r"\d+")
_SITE, _HOST, _DEPTH = 0, 1, 4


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
