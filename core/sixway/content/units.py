"""Cut a page's text into units at block elements, as a browser's parser sees them.

Text that is hidden by markup is cut too, as the kind "hidden": extractors return it, so it can be
lost or leaked like any other.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sixway.content.kinds import is_hidden, kind_inside

CUT_VERSION = 2
"""Raised whenever the same page would be cut into other units."""

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing
    main menu nav noscript ol p pre search section select summary table tbody td textarea tfoot th
    thead tr ul xmp""".split()  # noqa: SIM905
)
_NOT_TEXT = frozenset(
    """annotation annotation-xml audio canvas datalist head iframe noembed noframes script style
    svg template title video""".split()  # noqa: SIM905
)
_SPACED = frozenset(["option", "button"])
_has_word = re.compile(r"[^\W_]").search


@dataclass(slots=True)
class Unit:
    """One block of a parsed page. The nodes are valid for as long as the unit is kept."""

    text: str
    kind: str
    block: LexborNode
    """The innermost block element around the text."""
    nodes: list[LexborNode]
    """The text nodes that make it up."""
    link_chars: int
    """How much of the text lies inside links."""


class _Context(NamedTuple):
    block: LexborNode
    kind: str
    in_link: bool


class _Cutter:
    """Collects the text of the unit in hand, and the finished units."""

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.pieces: list[str] = []
        self.nodes: list[LexborNode] = []
        self.link_chars = 0
        self.after_break = False

    def add(self, node: LexborNode, in_link: bool) -> None:
        text = node.text_content or ""
        if not text.isspace():
            self.nodes.append(node)
            self.after_break = False
            if in_link:
                self.link_chars += len(" ".join(text.split()))
        elif not self.pieces:
            return
        self.pieces.append(text)

    def line_break(self, context: _Context) -> None:
        """One <br> is a space; two in a row end a paragraph."""
        if self.after_break:
            self.finish(context)
        elif self.pieces:
            self.pieces.append(" ")
            self.after_break = True

    def finish(self, context: _Context) -> None:
        if not self.pieces:
            return
        text = " ".join("".join(self.pieces).split())
        if _has_word(text):
            self.units.append(Unit(text, context.kind, context.block, self.nodes, self.link_chars))
        self.pieces, self.nodes, self.link_chars, self.after_break = [], [], 0, False


def parse(html: str) -> LexborHTMLParser:
    return LexborHTMLParser(html)


def cut(tree: LexborHTMLParser) -> list[Unit]:
    """The page's units in reading order. The walk keeps its own stack, so depth is no limit."""
    if tree.body is None:
        return []
    cutter = _Cutter()
    context = _Context(tree.body, "paragraph", False)
    stack: list[tuple[LexborNode | None, _Context, bool]] = []
    node = tree.body.first_child
    while node is not None or stack:
        if node is None:
            node, outer, was_block = stack.pop()
            if was_block:
                cutter.finish(context)
            context = outer
            continue
        tag = node.tag
        if tag == "-text":
            cutter.add(node, context.in_link)
        elif tag == "br":
            cutter.line_break(context)
        elif tag is not None and tag[0] != "-" and tag not in _NOT_TEXT:
            child = node.first_child
            if child is not None:
                attributes = node.attributes
                hidden = bool(attributes) and is_hidden(attributes)
                is_block = hidden or tag in _BLOCKS
                stack.append((node.next, context, is_block))
                if is_block:
                    cutter.finish(context)
                    kind = "hidden" if hidden else kind_inside(tag, attributes, context.kind)
                    context = _Context(node, kind, context.in_link)
                elif tag == "a":
                    context = _Context(context.block, context.kind, True)
                elif tag in _SPACED and cutter.pieces:
                    cutter.pieces.append(" ")
                node = child
                continue
            if tag in _BLOCKS:
                cutter.finish(context)
        node = node.next
    cutter.finish(context)
    return cutter.units
