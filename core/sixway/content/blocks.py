"""Gather the text of the block in hand, and make its units: its own, then one for each part.

Text that stands inside a block without being what a reader takes for its text.

What a unit's text alone does not say: the other ways in which an extractor can rightly give it.

Few units have any. Those that do are `Worded`, which is a `str`, so a page's units are a plain
sequence of texts for everything that has no use for their forms.

What kind of block a unit is, judged from the elements around it.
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

ONE_TAG, TWO_TAGS = 1, 2
"""What lies between two texts: an element's edge, or the end of one and the start of the next."""

_has_word = re.compile(r"[^\W_]").search
_SCRIPTS = {
    "sup": ("^", str.maketrans("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ")),
    "sub": ("_", str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
_is_number = re.compile(r"[-+−]?\d+").fullmatch
_is_power = re.compile(r"[-+−]?(?:\d+[./]\d+|\d*[a-z](?:[-+−]\w{1,2})?)").fullmatch


SCREEN_READER, LINE_NUMBERS, READING = "screen reader", "line numbers", "ruby reading"
TEMPLATE, FALLBACK, DRAWING = "template", "fallback", "drawing"
ASIDES = frozenset([SCREEN_READER, LINE_NUMBERS, READING, TEMPLATE, FALLBACK, DRAWING])
"""The kinds that are no part of an article just because they stand inside it."""
GATHERED = (LINE_NUMBERS, READING)
"""All of these that a block has are one unit."""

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
"""Far quicker, and few class names pass it."""
_CLIPPED = re.compile(
    r"clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]|clip-path\s*:\s*inset\(\s*(?:50|100)%"
    r"|(?<![\w-])left\s*:\s*-\d{4,}px",
    re.I,
)
_only_numbers = re.compile(r"\s*\d[\d\s.:|]*").fullmatch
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


class Part(NamedTuple):
    kind: str | None
    """None for an element that is set apart only to have a label of its own."""
    element: int


class Context(NamedTuple):
    block: LexborNode
    kind: str
    in_link: bool = False
    in_code: bool = False
    part: Part | None = None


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


class Gatherer:
    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.edge = 0
        self._begin()

    def _begin(self) -> None:
        self.texts: list[str] = []
        self._nodes: list[LexborNode] = []
        self._others: dict[int, tuple[_Held, str] | Formula] = {}
        """By their places in `texts`, what is not the block's plain text."""
        self._parts: dict[object, _Held] = {}
        self._joints: list[int] = []
        self._link_chars, self._after_break, self._formula = 0, False, -1

    def add(self, node: LexborNode, text: str, context: Context) -> None:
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
        texts.append(text)
        self._nodes.append(node)
        self._after_break, self.edge, self._formula = False, 0, -1
        if context.in_link:
            self._link_chars += len(" ".join(text.split()))

    def add_raised(self, node: LexborNode, tag: str, context: Context) -> None:
        """The sole text of a <sup> or <sub>, which must not read as the digits before it do."""
        text, (sign, small) = node.text_content or "", _SCRIPTS[tag]
        before = self.texts[-1][-1:] if self.texts else ""
        if _is_number(text):
            text = text.translate(small)
        elif _is_power(text) and before.isalnum() and not context.part:
            self._joints.append(len(self.texts))
            self.texts.append(sign)
        self.edge = 0
        self.add(node, text, context)

    def add_formula(self, formula: Formula, context: Context) -> None:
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
        self._others[self._formula], self.texts[self._formula] = formula, formula.texts[0]
        self._after_break, self.edge = False, 0

    def space(self, context: Context) -> None:
        if context.part and (held := self._parts.get(_key(context.part))):
            self._others[len(self.texts)] = held, " "
            # Whatever stands on both sides of a part is still one word.
            self.texts.append("")
        elif self.texts:
            self.texts.append(" ")

    def line_break(self, context: Context) -> None:
        """One <br> is a space; two in a row end a paragraph."""
        if self._after_break:
            self.finish(context)
        elif self.texts:
            self.space(context)
            self._after_break = not context.part

    def finish(self, context: Context) -> None:
        if not self.texts:
            return
        text = " ".join("".join(self.texts).split())
        own = bool(_has_word(text)) or _is_symbol_cell(text, context)
        pieces, parts = self._with_others(own) if self._others else ([], [])
        if own:
            if pieces or self._joints:
                text = worded(text, pieces, self._joined_words())
            kind = context.kind
            self.units.append(Unit(text, kind, context.block, self._nodes, self._link_chars))
        for held in parts:
            text, kind = " ".join(held.stretches), held.kind or context.kind
            self.units.append(Unit(text, kind, context.block, held.nodes, held.link_chars))
        self._begin()

    def _add_to_part(self, node: LexborNode, text: str, part: Part, in_link: bool) -> None:
        held = self._parts.setdefault(_key(part), _Held(part.kind))
        held.nodes.append(node)
        held.link_chars += len(text.strip()) * in_link
        self._others[len(self.texts)] = held, text
        # It can hold the only space between the words around it.
        spaced = part.kind not in GATHERED and (text[0].isspace() and text[-1].isspace())
        self.texts.append(" " * spaced)

    def _with_others(self, own: bool) -> tuple[list[Piece], list[_Held]]:
        """The block's pieces, unless its units merely follow each other, and its parts."""
        pieces, steps, parts = [], dict[int, int](), []

        def owner(place: int) -> int:
            if (other := self._others.get(place)) is None:
                return -place if READING in self._parts else 0  # Some drop what is outside <ruby>.
            return id(other if isinstance(other, Formula) else other[0])

        for _, run in groupby(range(len(self.texts)), owner):
            places = list(run)
            other = self._others.get(places[0])
            if isinstance(other, Formula):
                self._nodes += other.nodes
                text, copies = other.texts
                pieces += [Piece(0, text, copies)] * bool(_has_word(text))
                continue
            texts = [self._others[at][1] if other else self.texts[at] for at in places]
            if not _has_word(text := " ".join("".join(map(str, texts)).split())):
                continue
            if other:
                other[0].stretches.append(text)
                if id(other[0]) not in steps:
                    parts.append(other[0])
                    steps[id(other[0])] = len(parts)
            pieces.append(Piece(steps[id(other[0])] if other else 0, text))
        plain = len(pieces) <= len(parts) + 1 and all(piece.copies is None for piece in pieces)
        in_order = plain and [piece.unit for piece in pieces] == list(range(len(pieces)))
        has_own = own and any(piece.unit == 0 for piece in pieces)
        return (pieces if has_own and not in_order else []), parts

    def _joined_words(self) -> list[str]:
        """Each run of words between which a space or a sign was put."""
        if not self._joints:
            return []
        marked = list(self.texts)
        for place in self._joints:
            marked[place] = "\0"
        words = re.findall(r"[\w\0]+", "".join(marked))
        return list(dict.fromkeys(word.replace("\0", " ") for word in words if "\0" in word))


def _key(part: Part) -> object:
    return part.kind if part.kind in GATHERED else part.element


def _is_joint(before: str, after: str, edge: int) -> bool:
    """Whether two elements' words would run together, which only a style sheet keeps apart."""
    left, right = before[-1:], after[0]
    if not (left.isalnum() and right.isalnum()) or max(left, right) >= FIRST_UNSPACED:
        return False
    if right.isupper() and (left.islower() or (left.isdigit() and after[1:2].islower())):
        return True
    if edge != TWO_TAGS or len(before) == 1 or len(after) == 1 == len(before.split()[-1]):
        return False
    return left.isdigit() or right.isdigit() or (right.isupper() and after[1:2].islower())


def _is_symbol_cell(text: str, context: Context) -> bool:
    """Elsewhere a lone symbol is an ornament. In a cell it says yes, no or none."""
    if not text or not (context.kind == "table" or context.block.tag in ("td", "th", "dd")):
        return False
    return any(char != "|" and unicodedata.category(char)[0] in "SP" for char in text)


def part_kind(node: LexborNode, attributes: Attributes, in_code: bool) -> str | None:
    """By an element's class and style. FORMULA says only that it may be one."""
    hint = _class_hint(names) if (names := attributes.get("class")) else None
    if hint is None and (style := attributes.get("style")):
        if _CLIPPED.search(style):
            return SCREEN_READER
        hint = _UNSELECTABLE if in_code and "user-select" in style else None
    if in_code and hint is None and attributes.get("aria-hidden") == "true":
        hint = _UNSELECTABLE
    if hint == LINE_NUMBERS or (hint == _UNSELECTABLE and in_code):
        return LINE_NUMBERS if _holds_only_numbers(node) else None
    return None if hint == _UNSELECTABLE else hint


@lru_cache(maxsize=8192)
def _class_hint(names: str) -> str | None:
    for name in names.split() if _may_hint(names.lower()) else ():
        if len(name) < 80 and (found := _hint_of(name)):
            return list(_CLASS_HINTS)[(found.lastindex or 1) - 1]
    return None


def _holds_only_numbers(node: LexborNode) -> bool:
    """The same class names are given to the code that the numbers are for."""
    found = False
    for passed, inner in enumerate(node.traverse(include_text=True)):
        if inner.is_text_node and (text := (inner.text_content or "").strip()):
            if not _only_numbers(text):
                return False
            found = True
        elif not found and passed > _MOST_WRAPPERS:
            return False
    return found


class Worded(str):
    pieces: list[Piece]
    """The whole block, if it has parts or formulas."""
    joints: list[str]
    """Words between which the markup has no space, as in two links side by side."""


def worded(text: str, pieces: list[Piece], joints: list[str]) -> str:
    if not (pieces or joints):
        return text
    found = Worded(text)
    found.pieces, found.joints = pieces, joints
    return found


def packed_forms(text: str) -> str | None:
    """What is stored beside a unit's text."""
    if not isinstance(text, Worded):
        return None
    return json.dumps([text.pieces, text.joints], ensure_ascii=False, separators=(",", ":"))


def with_forms(text: str, packed: str | None) -> str:
    if packed is None:
        return text
    pieces, joints = json.loads(packed)
    return worded(text, [Piece(*piece) for piece in pieces], joints)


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
