"""What a page says about itself: its title, summary, type and site."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

# Types of schema.org and Open Graph, by what they say about where the main content is.
PAGE_TYPES = (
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
class Head:
    title: str
    summary: str
    types: tuple[bool, ...]
    host: str
    path: str
    has_body: bool
    """Whether its JSON-LD gives the text of an article."""

    @property
    def is_article(self) -> bool:
        return self.types[_ARTICLE] or self.types[_DATED]

    @property
    def is_news(self) -> bool:
        return self.types[_NEWS]


def read_head(tree: LexborHTMLParser) -> Head:
    title, types, said = "", set[str](), dict[str | None, str]()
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
    types.update(name for name in said if name == "article:published_time")
    found = _address(said.get("canonical") or said.get("og:url") or "")
    return Head(
        said.get("og:title") or title,
        said.get("description") or said.get("og:description") or "",
        tuple(not types.isdisjoint(names) for names in PAGE_TYPES),
        found[1].lower()[:255] if found else "",
        found[2] if found else "",
        has_body,
    )
