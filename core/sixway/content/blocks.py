"""Make units of the text in one block element, and judge what kind of text it is.

`units.Walk` feeds a `Gatherer` with text in the markup's order, and tells it where a block ends.

1. Gather. The block's texts are collected. Where only a style sheet keeps two elements' words
   apart, a space is put between them, and the place is noted as a *joint*.
2. Set parts aside. A *part* is text inside a block that a reader does not take for the block's
   text, such as line numbers or a hint for screen readers. `part_kind` knows one by its attributes.
3. Finish. The block's own text becomes one unit, and each part another after it.
4. Keep the forms. An extractor may rightly give the block with its parts in place, with another
   copy of a formula, or with its joints closed. The few units that have such *forms* are `Worded`,
   which is a `str`, so a page's units are plain texts for everything that has no use for forms.

A block's kind comes from the elements around it: see `kind_inside`.
"""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from sixway.content.formulas import Formula
from sixway.content.text import FIRST_UNSPACED

ONE_TAG, TWO_TAGS, NOTE_MARK = 1, 2, 3
"""What lies between two texts: an element's edge, the end of one and the start of the next, or
the start of a footnote's mark."""

_has_word = re.compile(r"[^\W_]").search
_RAISED_FORMS = {
    "sup": ("^", str.maketrans("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ")),
    "sub": ("_", str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
_is_number = re.compile(r"[-+−]?\d+").fullmatch
_is_power = re.compile(r"[-+−]?(?:\d+[./]\d+|\d*[a-z](?:[-+−]\w{1,2})?)").fullmatch

SCREEN_READER, LINE_NUMBERS, READING = "screen reader", "line numbers", "ruby reading"
TEMPLATE, FALLBACK, DRAWING = "template", "fallback", "drawing"
CONTROL = "control"
"""A permalink's mark, or a code block's label or button."""
ASIDES = frozenset([SCREEN_READER, LINE_NUMBERS, READING, TEMPLATE, FALLBACK, DRAWING, CONTROL])
"""The kinds that are no part of an article just because they stand inside it."""
_GATHERED = (LINE_NUMBERS, READING)
"""The kinds of part of which all that a block has make one unit."""

PART_TAGS = {
    **dict.fromkeys(("rt", "rtc", "rp"), READING),
    **dict.fromkeys(("audio", "canvas", "datalist", "object", "video"), FALLBACK),
    **dict.fromkeys(("iframe", "noembed", "noframes"), FALLBACK),
    "svg": DRAWING,
    "template": TEMPLATE,
}
FORMULA = "formula"
_UNSELECTABLE = "unselectable"

_CLASS_HINTS = {
    FORMULA: r"katex(?:-display)?|mathjax(?:_\w+)?|mwe-math-element|latex|ql-img-\w+",
    SCREEN_READER: r"(?!not-)(?:[\w-]*[-_])?(?:sr-?only|visually[-_]?hidden|hidden-?visually"
    r"|screen-?reader(?:[-_]?(?:text|only))?|a11y-(?:hidden|text)|off-?screen|assistive-text"
    r"|element-invisible|show-for-sr)(?:__[\w-]+)?|clipped",
    LINE_NUMBERS: r"(?:[\w-]*-)?(?:ln|lnt|ln-n|ln-numbers|line-?nos?|linenodiv|line-?num(?:ber)?s?"
    r"|gutter|blob-num)",
    _UNSELECTABLE: r"select-none|no-?select|unselectable",
}
_hint_of = re.compile("|".join(f"({names})" for names in _CLASS_HINTS.values()), re.I).fullmatch
_may_hint = re.compile(
    "atex|math|ql-|sr-?o|hidden|screen|a11y|assistive|invisible|-sr|clipped|ln|line-?n|gutter|blob|select"
).search
"""A far quicker test than `_hint_of`, which few class names pass."""
_CLIPPED = re.compile(
    r"clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]|clip-path\s*:\s*inset\(\s*(?:50|100)%"
    r"|(?<![\w-])left\s*:\s*-\d{4,}px",
    re.I,
)
_PERMALINK_MARKS = frozenset("¶#§🔗⚓∞\uf0c1")
only_numbers = re.compile(r"\s*\d[\d\s.:|]*").fullmatch
_MOST_WRAPPERS = 12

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


@dataclass(slots=True)
class Unit:
    """One block of a parsed page, or a part of one. The nodes are valid while the unit is kept."""

    text: str
    kind: str
    block: LexborNode
    """The innermost block element around the text."""
    nodes: list[LexborNode]
    """The text nodes that make it up."""
    link_chars: int
    """How much of the text lies inside links."""
    seams: list[str] = field(default_factory=list)
    """Pairs of letters, as "e a", that touch only as two elements do. A style may part them."""


class Part(NamedTuple):
    """An inline element whose text is a unit of its own. `element` is its number in the walk."""

    kind: str | None
    """None for an element that is set apart only to have a label of its own."""
    element: int


class Context(NamedTuple):
    """What the elements around a text say about it."""

    block: LexborNode
    kind: str
    in_link: bool = False
    in_code: bool = False
    part: Part | None = None
    in_pre: bool = False


@dataclass(slots=True)
class _Held:
    """The text of one part."""

    kind: str | None
    nodes: list[LexborNode] = field(default_factory=list)
    link_chars: int = 0
    stretches: list[str] = field(default_factory=list)


class Piece(NamedTuple):
    """A stretch of a block, in the order of the markup."""

    unit: int
    """0 for the block's own text, or how many units further on the part that holds it stands."""
    text: str
    copies: list[str] | None = None
    """For a formula: its other encodings on the page."""


class Worded(str):
    """A unit's text, with the other forms in which an extractor can rightly give it."""

    pieces: list[Piece]
    """The whole block in the markup's order, if it has parts or formulas."""
    joints: list[str]
    """Words between which the markup has no space, as in two links side by side."""


class Gatherer:
    """Collects the text of one block after another, and adds their units to `units`."""

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.edge = 0
        """ONE_TAG or TWO_TAGS if tags have passed since the last text. The walk sets it."""
        self._begin()

    def _begin(self) -> None:
        """Start an empty block."""
        self.texts: list[str] = []
        """What the block has so far. Joined, these are its own text."""
        self._nodes: list[LexborNode] = []
        self._others: dict[int, tuple[_Held, str] | Formula] = {}
        """The parts' texts and the formulas, by their places in `texts`."""
        self._parts: dict[object, _Held] = {}
        self._joints: list[int] = []
        """The places in `texts` of the spaces and signs that the markup does not have."""
        self._seams: list[str] = []
        self._link_chars = 0
        self._after_break = False
        self._formula = -1
        """The place in `texts` of the last formula, until text follows it."""

    def add(self, node: LexborNode, text: str, context: Context) -> None:
        """Add a text node to the block, or to the part that it is in."""
        texts = self.texts
        if not text or text.isspace():
            if texts and text:
                self.space(context)
            return
        if context.part:
            self._add_to_part(node, text, context.part, context.in_link)
            return
        if self._formula == len(texts) - 1 >= 0 and text[0].isalnum():
            texts.append(" ")
        elif self.edge and texts and not context.in_code and _is_joint(texts[-1], text, self.edge):
            self._joints.append(len(texts))
            texts.append(" ")
        elif self.edge == TWO_TAGS and texts and texts[-1][-1:].isalnum() and text[0].isalnum():
            self._seams.append(f"{texts[-1][-1]} {text[0]}")
        texts.append(text)
        self._nodes.append(node)
        self._after_break = False
        self.edge = 0
        self._formula = -1
        if context.in_link:
            self._link_chars += len(" ".join(text.split()))

    def add_raised(self, node: LexborNode, tag: str, context: Context) -> None:
        """Add the sole text of a <sup> or <sub>, marked so that 10² does not read as 102."""
        text = node.text_content or ""
        sign, small = _RAISED_FORMS[tag]
        before = self.texts[-1][-1:] if self.texts else ""
        if _is_number(text):
            text = text.translate(small)
        elif _is_power(text) and before.isalnum() and not context.part:
            self._joints.append(len(self.texts))
            self.texts.append(sign)
        self.edge = 0
        self.add(node, text, context)

    def add_formula(self, formula: Formula, context: Context) -> None:
        """Add a formula, or join it to the one before if it is a further copy of that."""
        earlier = self._others.get(self._formula)
        if isinstance(earlier, Formula) and 0 < earlier.turn < formula.turn:
            formula = earlier.joined(formula)
        elif context.part:
            self._add_to_part(formula.nodes[0], formula.texts[0], context.part, False)
            return
        else:
            if self.texts and self.texts[-1][-1:].isalnum():
                self.texts.append(" ")
            self._formula = len(self.texts)
            self.texts.append("")
        self._others[self._formula] = formula
        self.texts[self._formula] = formula.texts[0]
        self._after_break = False
        self.edge = 0

    def space(self, context: Context) -> None:
        """Add a space to the block, or to the part that the walk is in."""
        held = self._parts.get(_part_key(context.part)) if context.part else None
        if held:
            self._others[len(self.texts)] = held, " "
            # Whatever stands on both sides of a part is still one word.
            self.texts.append("")
        elif self.texts:
            self.texts.append(" ")

    def line_break(self, context: Context) -> None:
        """Add a <br>. One is a space, and two in a row end the block."""
        if self._after_break and not context.in_pre:
            self.finish(context)
        elif self.texts:
            self.space(context)
            self._after_break = not context.part

    def finish(self, context: Context) -> None:
        """End the block, making a unit of its own text and one of each part."""
        if not self.texts:
            return
        text = " ".join("".join(self.texts).split())
        has_own = bool(_has_word(text)) or _is_symbol_cell(text, context)
        pieces, parts = self._pieces_and_parts() if self._others else ([], [])
        if has_own:
            if pieces or self._joints:
                text = worded(text, pieces, self._joined_words())
            self.units.append(
                Unit(text, context.kind, context.block, self._nodes, self._link_chars, self._seams)
            )
        for held in parts:
            text, kind = " ".join(held.stretches), held.kind or context.kind
            self.units.append(Unit(text, kind, context.block, held.nodes, held.link_chars))
        self._begin()

    def _add_to_part(self, node: LexborNode, text: str, part: Part, in_link: bool) -> None:
        held = self._parts.setdefault(_part_key(part), _Held(part.kind))
        held.nodes.append(node)
        if in_link:
            held.link_chars += len(text.strip())
        self._others[len(self.texts)] = held, text
        # It can hold the only space between the words around it.
        spaced = part.kind not in _GATHERED and text[0].isspace() and text[-1].isspace()
        self.texts.append(" " if spaced else "")

    def _pieces_and_parts(self) -> tuple[list[Piece], list[_Held]]:
        """Return the block's pieces, unless its units merely follow each other, and its parts."""
        pieces = []
        parts = []
        steps: dict[int, int] = {}  # For each part, by its id: how many units after the block's.
        for _, run in groupby(range(len(self.texts)), self._owner):
            places = list(run)
            other = self._others.get(places[0])
            if isinstance(other, Formula):
                self._nodes += other.nodes
                text, copies = other.texts
                if _has_word(text):
                    pieces.append(Piece(0, text, copies))
                continue
            texts = [self._others[at][1] if other else self.texts[at] for at in places]
            text = " ".join("".join(map(str, texts)).split())
            if not (_has_word(text) or (text and other and other[0].kind == CONTROL)):
                continue
            step = 0
            if other:
                held = other[0]
                held.stretches.append(text)
                if id(held) not in steps:
                    parts.append(held)
                    steps[id(held)] = len(parts)
                step = steps[id(held)]
            pieces.append(Piece(step, text))
        plain = len(pieces) <= len(parts) + 1 and all(piece.copies is None for piece in pieces)
        in_order = plain and [piece.unit for piece in pieces] == list(range(len(pieces)))
        if in_order or not any(piece.unit == 0 for piece in pieces):
            return [], parts
        return pieces, parts

    def _owner(self, place: int) -> int:
        """Return a number that is the same for neighbouring texts of one piece."""
        other = self._others.get(place)
        if other is None:
            # Some extractors drop what is outside <ruby>, so there each text is a piece.
            return -place if READING in self._parts else 0
        return id(other if isinstance(other, Formula) else other[0])

    def _joined_words(self) -> list[str]:
        """Return each run of words between which a space or a sign was put."""
        if not self._joints:
            return []
        marked = list(self.texts)
        for place in self._joints:
            marked[place] = "\0"
        words = re.findall(r"[\w\0]+", "".join(marked))
        return list(dict.fromkeys(word.replace("\0", " ") for word in words if "\0" in word))


def part_kind(node: LexborNode, attributes: Attributes, in_code: bool) -> str | None:
    """Return the kind of part that an element's class and style make it, if any.

    FORMULA says only that it may be a formula.
    """
    if "href" in attributes and not in_code and _is_permalink(node, attributes["href"] or ""):
        return CONTROL
    names = attributes.get("class")
    hint = _class_hint(names) if names else None
    if hint is None and (style := attributes.get("style")):
        if _CLIPPED.search(style):
            return SCREEN_READER
        hint = _UNSELECTABLE if in_code and "user-select" in style else None
    if in_code and hint is None and attributes.get("aria-hidden") == "true":
        hint = _UNSELECTABLE
    if hint == LINE_NUMBERS or (hint == _UNSELECTABLE and in_code):
        return LINE_NUMBERS if _holds_only_numbers(node) else None
    return None if hint == _UNSELECTABLE else hint


def is_hidden(attributes: Attributes) -> bool:
    """Return whether an element is hidden by its own `hidden` or `style` attribute."""
    style = attributes.get("style")
    return "hidden" in attributes or bool(style and _HIDING_STYLE.search(style))


def kind_inside(tag: str, attributes: Attributes, outer: str) -> str:
    """Return the kind of text in a block element, given the kind of text around it."""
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


def worded(text: str, pieces: list[Piece], joints: list[str]) -> str:
    """Return the text with its forms, or as it is if it has none."""
    if not (pieces or joints):
        return text
    found = Worded(text)
    found.pieces, found.joints = pieces, joints
    return found


def packed_forms(text: str) -> str | None:
    """Return a text's forms as the JSON that is stored beside it, or None if it has none."""
    if not isinstance(text, Worded):
        return None
    return json.dumps([text.pieces, text.joints], ensure_ascii=False, separators=(",", ":"))


def with_forms(text: str, packed: str | None) -> str:
    """Return a stored text with the forms that `packed_forms` gave for it."""
    if packed is None:
        return text
    pieces, joints = json.loads(packed)
    return worded(text, [Piece(*piece) for piece in pieces], joints)


@lru_cache(maxsize=8192)
def _class_hint(names: str) -> str | None:
    """Return the key of _CLASS_HINTS that the first telling class name matches."""
    if not _may_hint(names.lower()):
        return None
    for name in names.split():
        if len(name) < 80 and (found := _hint_of(name)):
            return list(_CLASS_HINTS)[(found.lastindex or 1) - 1]
    return None


def _is_permalink(link: LexborNode, target: str) -> bool:
    """Return whether a link is only the mark of a permalink."""
    return "#" in target and link.text(strip=True).rstrip("\ufe0e\ufe0f") in _PERMALINK_MARKS


def _holds_only_numbers(node: LexborNode) -> bool:
    """Return whether an element holds line numbers, and not the code, which has their classes."""
    found = False
    for passed, inner in enumerate(node.traverse(include_text=True)):
        if inner.is_text_node and (text := (inner.text_content or "").strip()):
            if not only_numbers(text):
                return False
            found = True
        elif not found and passed > _MOST_WRAPPERS:
            return False
    return found


def _part_key(part: Part) -> object:
    """Return what is equal for the parts that make one unit."""
    return part.kind if part.kind in _GATHERED else part.element


def _is_joint(before: str, after: str, edge: int) -> bool:
    """Return whether two elements' words would run together, though styles keep them apart."""
    left, right = before[-1:], after[0]
    if not (left.isalnum() and right.isalnum()) or max(left, right) >= FIRST_UNSPACED:
        return False
    if edge == NOTE_MARK:
        return True
    if right.isupper() and (left.islower() or (left.isdigit() and after[1:2].islower())):
        return True
    if edge != TWO_TAGS or len(before) == 1 or len(after) == 1 == len(before.split()[-1]):
        return False
    return left.isdigit() or right.isdigit() or (right.isupper() and after[1:2].islower())


def _is_symbol_cell(text: str, context: Context) -> bool:
    """Return whether this is a cell whose symbol says yes, no or none, and is no ornament."""
    if not text or not (context.kind == "table" or context.block.tag in ("td", "th", "dd")):
        return False
    return any(char != "|" and unicodedata.category(char)[0] in "SP" for char in text)


@lru_cache(maxsize=8192)
def _named_region(names: str | None) -> str | None:
    """Return the region that a class or an id names, such as "nav" for "main-menu"."""
    for name in (names or "").split():
        words = [word.lower() for word in _NAME_WORDS.findall(name)]
        if _QUALIFIERS.isdisjoint(words):
            for word in words:
                if word in _REGION_WORDS:
                    return _REGION_WORDS[word]
    return None
