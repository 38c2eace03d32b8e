"""What kind of block a unit is, judged from the elements around it."""

import re
from functools import lru_cache

# The innermost of these says what a block is...
_BLOCK_KINDS = {
    "h1": "title",
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("li", "dt", "dd"), "list item"),
    **dict.fromkeys(("td", "th", "caption"), "table"),
    **dict.fromkeys(("select", "textarea"), "form"),
    "pre": "code",
    "blockquote": "quote",
}
# ...unless it lies in one of these regions, which says more.
_REGION_TAGS = {"nav": "nav", "footer": "footer", "aside": "sidebar", "figcaption": "caption"}
_REGION_ROLES = {
    "navigation": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "sidebar",
}
_REGION_WORDS = {
    word: kind
    for kind, words in {
        "comment": "comment comments commentlist",
        "caption": "caption",
        "nav": "nav navbar navigation menu breadcrumb breadcrumbs pagination",
        "footer": "footer",
        "sidebar": "sidebar",
        "ad": "ad ads advert advertisement",
        "promo": "promo newsletter related share sharing",
    }.items()
    for word in words.split()
}
# "has-sidebar" and "tag-comments" describe a wrapper's state or subject, not what it is.
_QUALIFIERS = frozenset(["has", "with", "no", "is", "and", "tag", "category", "content", "layout"])
_CONTENT_TAGS = frozenset(["html", "body", "main"])
_REGIONS = frozenset([*_REGION_WORDS.values(), "header", "hidden"])
_NAME_WORDS = re.compile(r"[a-z]+|[A-Z][a-z]*")
_HIDING_STYLE = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)

Attributes = dict[str, str | None]


def is_hidden(attributes: Attributes) -> bool:
    style = attributes.get("style")
    return "hidden" in attributes or bool(style and _HIDING_STYLE.search(style))


def kind_inside(tag: str, attributes: Attributes, outer: str) -> str:
    """The kind of text in a block element, given the kind of text around it."""
    if tag in _CONTENT_TAGS:
        return "paragraph"
    if outer == "comment":
        return outer
    region = _REGION_TAGS.get(tag)
    if attributes:
        region = (
            _named_region(attributes.get("class"))
            or _named_region(attributes.get("id"))
            or region
            or _REGION_ROLES.get(attributes.get("role") or "")
        )
    if region:
        return region
    if tag == "article" and outer not in ("promo", "sidebar", "footer", "hidden"):
        return "paragraph"
    if outer in _REGIONS and tag != "h1":
        return outer
    if outer == "table" and tag in ("p", "div"):
        return outer if tag == "div" else "paragraph"  # Paragraphs in cells mean a layout table.
    return _BLOCK_KINDS.get(tag, outer)


@lru_cache(maxsize=8192)
def _named_region(names: str | None) -> str | None:
    for name in (names or "").split():
        words = [word.lower() for word in _NAME_WORDS.findall(name)]
        if _QUALIFIERS.isdisjoint(words):
            for word in words:
                if word in _REGION_WORDS:
                    return _REGION_WORDS[word]
    return None
