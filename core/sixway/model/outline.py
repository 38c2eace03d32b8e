"""Reduce a page to the arrays that the model works on, in one pass over its markup and text.

1. Elements. From each unit, the tree is climbed as far as an element that is already known. Each
   new element gets a number, and a row that says where it is and what it is called.
2. Head. What the page says about itself is read: its title, summary, type and site.
3. Words. The tree is dropped, and each word of each unit becomes a number in a vocabulary.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser

from sixway.content.blocks import Unit
from sixway.content.text import in_batches, in_portions, spaced
from sixway.content.units import parse, stored_units
from sixway.scoring.counts import PageWords
from sixway.vocabulary import KIND_CODES

Index = NDArray[np.intp]
Keys = NDArray[np.uint32]

# The elements that a unit is known to lie in, however far above it they are.
REGIONS = (
    *("main", "article", "nav", "header", "footer", "aside", "form", "li", "table", "figure"),
    *("a", "button", "blockquote", "details", "section", "strong"),
)
_REGION_BITS = {tag: 1 << bit for bit, tag in enumerate(REGIONS)}
_REGION_BITS["b"] = _REGION_BITS["strong"]
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NAMING = {"id", "role", "itemprop", "itemtype", "data-testid", "aria-label", "aria-hidden"}
_MAX_NAME_CHARS, _MOST_WRAPPERS = 200, 8
_name_words = re.compile(r"[A-Z]?[a-z]{2,}").findall
_FURNITURE = ("img", "input, textarea, button", "time")

# Types of schema.org and Open Graph, by what they say about where the main content is.
_PAGE_TYPES = (
    ("article", "newsarticle", "blogposting", "techarticle"),
    ("product", "productgroup", "product.item", "offer"),
    ("collectionpage", "itemlist", "product.group", "offercatalog"),
    ("discussionforumposting", "qapage"),
    ("faqpage",),
    ("website",),
    ("newsarticle", "reportagenewsarticle", "opinionnewsarticle", "analysisnewsarticle"),
    ("article:published_time",),
)
_ARTICLE, _NEWS, _DATED = 0, 6, 7
_declared_types = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"').findall
_address = re.compile(r"\s*(?:https?:)?//(?:www\.)?([^/?#\s]+)([^?#]*)", re.I).match


@dataclass(frozen=True)
class Elements:
    """The elements that hold units, parents first. Element 0 stands for the whole page."""

    parent: Index
    start: Index
    end: Index
    """An element holds the units from its start up to its end."""
    depth: Index
    regions: Index
    """A bit for each of REGIONS that it is, or lies in."""
    heading: Index
    """The level of the heading that it is or lies in, or 0."""
    path: Index
    """Equal for elements that are reached through the same tags and classes."""
    names: Keys
    name_owner: Index
    """The checksums of all elements' tags, classes and other names, and the element of each."""
    furniture: Index
    """A row each for the images, controls and dates that an element holds, at any depth."""


@dataclass(frozen=True)
class Head:
    """What a page says about itself."""

    title: str
    summary: str
    types: tuple[bool, ...]
    """For each group of _PAGE_TYPES, whether the page says that it is one of those."""
    host: str
    path: str
    has_body: bool
    """Whether its JSON-LD gives the text of an article."""

    @property
    def is_article(self) -> bool:
        """Whether the page calls itself an article, or gives an article's date."""
        return self.types[_ARTICLE] or self.types[_DATED]

    @property
    def is_news(self) -> bool:
        """Whether the page calls itself a news article."""
        return self.types[_NEWS]


@dataclass(frozen=True)
class Outline:
    """All that the model knows of one page."""

    texts: list[str]
    kinds: str
    link_chars: Index
    pieces: Index
    """How many text nodes each unit has."""
    block: Index
    leaf: Index
    """For each unit, its block element, and the element that holds its first words."""
    elements: Elements
    vocabulary: dict[str, int]
    word_keys: Keys
    """The checksum of each word in the vocabulary."""
    words: NDArray[np.int32]
    word_owner: NDArray[np.int32]
    """Every word that the Score counts, as its place in the vocabulary, and its unit."""
    head: Head

    @property
    def unit_words(self) -> Index:
        """How many words each unit has."""
        return np.bincount(self.word_owner, minlength=len(self.texts))


def outline_of(
    html: str, stored: Sequence[str] | None = None, apart: Collection[int] = ()
) -> Outline:
    """Return a page's outline. `stored` and `apart` say how it was cut when it was stored."""
    tree = parse(html)
    units = stored_units(tree, stored, apart)
    texts = [unit.text for unit in units]
    elements, block, leaf = _elements(tree, units)
    head = _read_head(tree)
    kinds = "".join(KIND_CODES[unit.kind] for unit in units)
    link_chars = np.array([unit.link_chars for unit in units], np.intp)
    pieces = np.array([len(unit.nodes) for unit in units], np.intp)
    del tree, units  # They take several times the page's size.
    batches = ("".join(map(spaced, in_portions(batch))) for batch in in_batches(texts))
    lines = chain.from_iterable(batch.split("\n") for batch in batches)
    vocabulary, words, sizes = _numbered(map(PageWords(texts).words, lines))
    return Outline(
        texts,
        kinds,
        link_chars,
        pieces,
        block,
        leaf,
        elements,
        vocabulary,
        np.fromiter(map(crc32, map(str.encode, vocabulary)), np.uint32, len(vocabulary)),
        words,
        np.repeat(np.arange(len(texts), dtype=np.int32), sizes),
        head,
    )


def _numbered(lines: Iterable[list[str]]) -> tuple[dict[str, int], NDArray[np.int32], Index]:
    """Return a vocabulary, every word as its place there, and how many words each line has."""
    vocabulary = defaultdict[str, int](count().__next__)
    sizes: list[int] = []

    def counted(words: list[str]) -> list[str]:
        sizes.append(len(words))
        return words

    words = chain.from_iterable(map(counted, lines))
    places = np.fromiter(map(vocabulary.__getitem__, words), np.int32)
    vocabulary.default_factory = None
    return vocabulary, places, np.array(sizes, np.intp)


def _elements(tree: LexborHTMLParser, units: list[Unit]) -> tuple[Elements, Index, Index]:
    """Return the elements that hold units, and each unit's block and leaf among them.

    This loop is most of the model's time, so it asks the parser for each thing once.
    """
    place_of: dict[int, int] = {}
    paths: dict[tuple[int, str], int] = {}
    rows = [(0, 0, 0, 0, 0, 0)]  # Each element's parent, start, depth, regions, heading and path.
    names: list[tuple[int, ...]] = [(0,)]
    blocks, leaves = [], []
    for position, unit in enumerate(units):
        # Climb to the nearest element that is known...
        node = unit.nodes[0].parent if unit.nodes else unit.block
        new = []
        place = 0
        while node is not None:
            identity = node.mem_id
            place = place_of.get(identity, 0)
            if place:
                break
            tag = node.tag or ""
            if tag == "body":
                break
            new.append((identity, tag, node.attributes))
            node = node.parent
        # ...and add the new ones on the way back down.
        _, _, depth, regions, heading, path = rows[place]
        for identity, tag, attributes in reversed(new):
            style, keys = _names(tag, (attributes.get("class") or "")[:_MAX_NAME_CHARS])
            for name in attributes:
                if name in _NAMING:
                    keys += _names(name, (attributes[name] or "")[:_MAX_NAME_CHARS])[1]
                elif name == "href":
                    keys += _names(name, _link_kind(attributes[name] or ""))[1]
                elif name.startswith("data-"):
                    keys += _names("data", name[:_MAX_NAME_CHARS])[1]
            path = paths.setdefault((path, style), len(paths) + 1)
            depth += 1
            if tag in _REGION_BITS:
                regions |= _REGION_BITS[tag]
            elif tag in _HEADINGS:
                heading = _HEADINGS[tag]
            rows.append((place, position, depth, regions, heading, path))
            place = place_of[identity] = len(names)
            names.append(keys)
        leaves.append(place)
        blocks.append(place_of.get(unit.block.mem_id, 0))

    end = [0] * len(rows)
    for position, place in enumerate(leaves):
        end[place] = position + 1
    for place in range(len(rows) - 1, 0, -1):
        parent = rows[place][0]
        if end[place] > end[parent]:
            end[parent] = end[place]
    table = np.fromiter(chain.from_iterable(rows), np.intp).reshape(len(rows), -1)
    parents, start, depths, inside, headings, path_ids = np.ascontiguousarray(table.T)
    flat = np.fromiter(chain.from_iterable(names), np.uint32)
    found = Elements(
        parents,
        start,
        np.array(end, np.intp),
        depths,
        inside,
        headings,
        path_ids,
        flat,
        _owners(names),
        np.array([_count_inside(tree, selector, place_of, rows) for selector in _FURNITURE]),
    )
    return found, np.array(blocks, np.intp), np.array(leaves, np.intp)


def _count_inside(
    tree: LexborHTMLParser, selector: str, place_of: dict[int, int], rows: Sequence[tuple[int, ...]]
) -> list[int]:
    """Return how many matches of the selector each element holds, at any depth."""
    counts = [0] * len(rows)
    for found in tree.css(selector):
        node = found.parent
        for _ in range(_MOST_WRAPPERS):
            if node is None:
                counts[0] += 1
                break
            if place := place_of.get(node.mem_id):
                counts[place] += 1
                break
            node = node.parent
    for place in range(len(rows) - 1, 0, -1):
        counts[rows[place][0]] += counts[place]
    return counts


def _link_kind(address: str) -> str:
    if address.startswith(("http", "//")):
        return "href-absolute"
    return "href-anchor" if address.startswith(("#", "javascript")) else "href-relative"


@lru_cache(maxsize=16384)
def _names(tag: str, value: str) -> tuple[str, tuple[int, ...]]:
    """Return what makes siblings alike, and the keys of a tag, its names and their words."""
    classes = value.split()
    style = tag + "".join(_name_words(classes[0])) if classes else tag
    found = {f"<{tag}", *classes[:4], *map(str.lower, _name_words(value))}
    return style, tuple(map(crc32, map(str.encode, found)))


def _owners(groups: list[tuple[int, ...]]) -> Index:
    """Return the number of its group for each member of the groups."""
    return np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.intp, len(groups)))


def _read_head(tree: LexborHTMLParser) -> Head:
    title = ""
    types: set[str] = set()
    said: dict[str | None, str] = {}
    has_body = False
    for node in tree.css('title, meta, link[rel="canonical"], script[type="application/ld+json"]'):
        if node.tag == "script":
            source = node.text()
            types.update(name.lower() for name in _declared_types(source))
            has_body |= '"articleBody"' in source
        elif node.tag == "title":
            title = title or node.text()
        else:
            given = node.attributes
            name = given.get("property") or given.get("name") or given.get("rel")
            said.setdefault(name, given.get("content") or given.get("href") or "")
    types.discard("website")  # In schema.org, nearly every page names its site.
    types.add(said.get("og:type", "").lower())
    if "article:published_time" in said:
        types.add("article:published_time")
    found = _address(said.get("canonical") or said.get("og:url") or "")
    return Head(
        said.get("og:title") or title,
        said.get("description") or said.get("og:description") or "",
        tuple(not types.isdisjoint(names) for names in _PAGE_TYPES),
        found[1].lower()[:255] if found else "",
        found[2] if found else "",
        has_body,
    )
