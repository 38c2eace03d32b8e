"""Further runs on the corpora's pages: with their articles cut short, and with other contenders."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from benchmarks.suggestions.corpus import Example, extracted
from sixway.content.shells import DATA
from sixway.content.units import cut, parse
from sixway.extractors import Contender
from sixway.inputs import Document
from sixway.store import Store
from sixway.vocabulary import KIND_CODES

TEASERS = "teasers"
STRANGERS = ("defuddle", "readability-lxml", "markitdown", "readability:dom=linkedom")
"""Contenders whose output the model never sees."""
STRANGERS_PAGES = 200

_TEASER_WORDS = 40, 160


def teasers(store: Store, pages: Sequence[Example]) -> list[Example]:
    """News pages as a paywall leaves them. The corpora have few on which notices and other
    stories outweigh the article."""
    news = [page for page in pages if page.corpus in ("zyte", "news")]
    found = extracted(store, TEASERS, (each for page in news for each in _teaser(page)))
    # Each keeps its source's site, so that the two are held out together.
    site = {_key(page): page.site for page in news}
    # Where a script's data still has the rest of the article, nothing was cut short.
    short = (page for page in found if KIND_CODES[DATA] not in page.outline.kinds)
    return [replace(page, site=site[page.name]) for page in short]


def with_strangers(store: Store, pages: Sequence[Example]) -> list[Example]:
    """A fixed sample of the pages, with the outputs of STRANGERS after those of the six."""
    whole = [page for page in pages if page.reference.text and page.labels]
    sample = sorted(whole, key=_lot)[:STRANGERS_PAGES]
    documents = (Document(_key(page), page.html, reference=page.reference.text) for page in sample)
    found = extracted(store, "strangers", documents, [Contender.parse(s) for s in STRANGERS])
    theirs = {page.name: page for page in found}
    return [
        replace(page, outputs=page.outputs + own.outputs, amounts=page.amounts + own.amounts)
        for page in sample
        if (own := theirs.get(_key(page)))
    ]


def _teaser(page: Example) -> Iterator[Document]:
    wanted = page.words * page.article
    most = _TEASER_WORDS[0] + _lot(page) % (_TEASER_WORDS[1] - _TEASER_WORDS[0])
    behind = page.article & (wanted.cumsum() - wanted >= most)
    if wanted @ behind < most:
        return
    tree = parse(page.html.replace('"articleBody"', '"abstract"'))
    units = cut(tree)
    if len(units) != len(behind):
        return
    first, last = np.flatnonzero(behind)[[0, -1]]
    for unit in units[first : last + 1]:
        for node in unit.nodes:
            node.remove()
    yield Document(_key(page), tree.html or "", reference=page.text(page.article & ~behind))


def _key(page: Example) -> str:
    return f"{page.corpus}/{page.name}"


def _lot(page: Example) -> int:
    return crc32(_key(page).encode())
