"""Labels, kinds and outcomes, and the one-character codes under which they are stored.

A page's labels, kinds and outcomes are each stored as a string with one character per unit. The
codes are part of the store's format: add new ones, and never reassign one.
"""

from typing import NamedTuple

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
    "k": "control",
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

SHELL, CHALLENGE, CONSENT, LOGIN, NOT_FOUND = "shell", "challenge", "consent", "login", "not-found"
"""The kinds of wall: a page that a site has served in place of its article."""


class DamageKind(NamedTuple):
    """How a kind of damage is told to the reader."""

    phrase: str
    meaning: str


FUSED, SYMBOLS, LAYOUT, ORDER, REPEATED = "fused", "symbols", "layout", "order", "repeated"
SPLIT, CHANGED = "split", "changed"
# Each is a name for a difference. See "Add a kind of damage" in docs/condition.md.
DAMAGE_KINDS = {
    FUSED: DamageKind(
        "words run together",
        "Blocks in which two words or numbers have become one, as in summerMonday.",
    ),
    SYMBOLS: DamageKind(
        "signs or formulas lost",
        "Blocks in which a sign, an exponent or a formula is lost or changed, as 12 for −12.",
    ),
    LAYOUT: DamageKind(
        "code or verse without its layout",
        "Code or verse whose lines were joined, or whose indentation was lost.",
    ),
    ORDER: DamageKind(
        "text out of order", "Blocks that stand elsewhere in the output than on the page."
    ),
    REPEATED: DamageKind("text repeated", "Blocks that the output has more often than the page."),
    SPLIT: DamageKind(
        "words split", "Blocks in which a word or a number has become two, as in M illers."
    ),
    CHANGED: DamageKind(
        "text changed",
        "Blocks with any other difference, such as a word that is missing from a sentence.",
    ),
}
DAMAGES = {name: kind.phrase for name, kind in DAMAGE_KINDS.items()}

STRUCTURES = ("code", "tables", "headings", "lists", "links", "images")
CODE, TABLES, HEADINGS, LISTS, LINKS, IMAGES = STRUCTURES


def outcome(label: str, amount: str) -> str:
    """Return the word for what happened to a unit with this label and kept amount."""
    kept = amount in KEPT
    if label == ARTICLE:
        return "recovered" if kept else "missed"
    if label == BOILERPLATE:
        return "leaked" if kept else "dropped"
    return "kept" if kept else "left out"
