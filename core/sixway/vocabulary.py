"""Labels, kinds and outcomes, and the one-character codes under which they are stored.

A page's labels, kinds and outcomes are each stored as a string with one character per unit. The
codes are part of the store's format: add new ones, and never reassign one.
"""

ARTICLE, BOILERPLATE, UNSCORED = "a", "b", "."
LABELS: dict[str, str | None] = {ARTICLE: "article", BOILERPLATE: "boilerplate", UNSCORED: None}
LABEL_CODES = {name: code for code, name in LABELS.items()}
CHOICES = {"article": ARTICLE, "boilerplate": BOILERPLATE, "unscored": UNSCORED}
"""What a click or a rule can set."""
NOT_CLICKED = "-"
"""Among a page's clicks, a unit that has none."""

KINDS = {
    "p": "paragraph",
    "T": "title",
    "h": "heading",
    "l": "list item",
    "t": "table",
    "c": "code",
    "q": "quote",
    "C": "caption",
    "m": "comment",
    "n": "nav",
    "H": "header",
    "F": "footer",
    "s": "sidebar",
    "a": "ad",
    "P": "promo",
    "f": "form",
    "x": "hidden",
    "r": "screen reader",
    "N": "line numbers",
    "R": "ruby reading",
    "e": "template",
    "b": "fallback",
    "g": "drawing",
    "d": "script data",
}
KIND_CODES = {name: code for code, name in KINDS.items()}
# Teams disagree on whether these belong to the article, so a suite can switch them.
DISPUTED_KINDS = ("title", "caption", "comment", "table")

# How much of a unit is in an output. A unit counts as kept from half of its characters.
NONE, PART, MOST, WHOLE = "0", "1", "2", "3"
KEPT = (MOST, WHOLE)

OK, EMPTY, ERROR, TIMEOUT = "ok", "empty", "error", "timeout"
STATUSES = (OK, EMPTY, ERROR, TIMEOUT)

TEXT, MARKDOWN = "text", "markdown"
"""The formats of an output."""
FIELDS = ("title", "author", "date")

FUSED, SYMBOLS, LAYOUT, ORDER, REPEATED = "fused", "symbols", "layout", "order", "repeated"
DAMAGES = {
    FUSED: "words run together",
    SYMBOLS: "signs or formulas lost",
    LAYOUT: "code without its layout",
    ORDER: "text out of order",
    REPEATED: "text repeated",
}
STRUCTURES = CODE, TABLES, HEADINGS, LISTS, LINKS = "code", "tables", "headings", "lists", "links"


def outcome(label: str, amount: str) -> str:
    """The word for what happened to one unit."""
    kept = amount in KEPT
    if label == ARTICLE:
        return "recovered" if kept else "missed"
    if label == BOILERPLATE:
        return "leaked" if kept else "dropped"
    return "kept" if kept else "left out"
