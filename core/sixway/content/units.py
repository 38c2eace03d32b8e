"""Cut a page's text into units at block elements, as a browser's parser sees them.

Units hold all that a reader sees, and all that an extractor can return. So text that is hidden, in
a template or only in a script's data is cut too, each as a kind of its own.

1. Check. `check_size` refuses a page that is too deep or too dense to parse in good time.
2. Parse. `parse` builds the tree, with the content of templates and of `srcdoc` frames in it.
3. Walk. `Walk` visits the nodes in the markup's order, and keeps the context of each: its block
   element, its kind, and whether it is in a link, in code or in a part. It hands texts and formulas
   to a `blocks.Gatherer`, which makes units wherever a block element starts or ends.
4. Add data. `cut` appends the paragraphs of an article that only the page's scripts hold.

The store keeps the units' texts and a `Cutting`. From those, `stored_units` finds the units in the
markup again, even if an earlier version cut them.
"""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from sixway.content.alignment import UnitIndex, align
from sixway.content.blocks import (
    ASIDES,
    DRAWING,
    FALLBACK,
    FORMULA,
    NOTE_MARK,
    ONE_TAG,
    PART_TAGS,
    TEMPLATE,
    TWO_TAGS,
    Attributes,
    Context,
    Gatherer,
    Part,
    Unit,
    is_hidden,
    kind_inside,
    part_kind,
)
from sixway.content.code_blocks import parts_around_code
from sixway.content.formulas import formula_in
from sixway.content.shells import data_units
from sixway.errors import UserError
from sixway.vocabulary import SHELL

CUT_VERSION = 3
"""Raised whenever the same page would be cut into other units."""

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing
    main menu nav noscript ol p pre search section select summary table tbody td textarea tfoot th
    thead tr ul xmp""".split()  # noqa: SIM905
)
_NOT_TEXT = frozenset(["annotation", "annotation-xml", "head", "script", "style", "title"])
_SPACED = frozenset(["option", "button", "text", "desc", "title"])
_FORMULAS = frozenset(["math", "script", "mjx-container"])
_RAW = frozenset(["iframe", "noembed", "noframes"])
_SHADOW = ("shadowrootmode", "shadowroot", "shadowmode")  # The last is how Chrome saves one.
_UNUSUAL = _NOT_TEXT | _FORMULAS | {*PART_TAGS, "slot"}
_RAISED = ("sup", "sub")
_DRAWN = frozenset(["img", "svg", "input"])
_INLINE, _SPACE, _BLOCK = range(3)
"""What the end of an element means: nothing, a space, or the end of a block."""

MAX_DEPTH = 5_000
MAX_TAGS = 2_000_000

_MOST_FRAMES_DEEP = 2
_FEW_TAGS = 20_000
_FORMATTING = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_STYLED = re.compile(rf"<(?:{_FORMATTING})\s", re.I)
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)([^<>]*+)",
    re.I | re.S,
)
_EMPTY = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
# An element that the next of its kind closes, and the containers that start a new level of them.
_CLOSED_BY_NEXT = {
    **dict.fromkeys(("td", "th", "tr"), ("table",)),
    **dict.fromkeys(("dd", "dt"), ("dl",)),
    **dict.fromkeys(("a", "body", "html", "option", "p"), ()),
    "li": ("ul", "ol"),
}


@dataclass(frozen=True)
class Cutting:
    """What is stored about how one page was cut."""

    marked: tuple[int, ...] = ()
    selected: tuple[int, ...] = ()
    """The inline elements that are units of their own, because a mark or a selector labels them
    otherwise than the text around them. Each is given by its place among the page's elements."""
    wall: str | None = None
    """The kind of wall that the page is, if it is one."""

    @property
    def apart(self) -> tuple[int, ...]:
        """The inline elements that are units of their own, as `cut` takes them."""
        return tuple(sorted({*self.marked, *self.selected}))

    def packed(self) -> str | None:
        """Return the JSON to store, or None if there is nothing to say."""
        said = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(said, separators=(",", ":")) if said else None

    @classmethod
    def unpacked(cls, packed: str | None) -> "Cutting":
        """Read what `packed` returned."""
        said = json.loads(packed) if packed else {}
        wall = SHELL if "shell" in said else said.get("wall")  # Format 0002 knew only shells.
        return cls(tuple(said.get("marked", ())), tuple(said.get("selected", ())), wall)


def parse(html: str) -> LexborHTMLParser:
    """Parse a page. What a template or a frame's `srcdoc` holds is put where selectors reach it."""
    try:
        tree = LexborHTMLParser(html)
    except SelectolaxError:  # Any text is valid input, so nothing else can go wrong.
        raise MemoryError from None
    templates = tree.css("template")
    while templates:
        template = templates.pop()
        for content in template.template_fragments()[:1]:
            templates += content.css("template")
            while (child := content.first_child) is not None:
                template.insert_child(child, move=True)
    for _ in range(_MOST_FRAMES_DEEP):
        for frame in tree.css("iframe[srcdoc]"):
            _put_in_place(tree, frame)
    return tree


def _put_in_place(tree: LexborHTMLParser, frame: LexborNode) -> None:
    """Turn a frame whose document is written in its `srcdoc` into an element that holds it."""
    html = frame.attrs.get("srcdoc") or ""
    del frame.attrs["srcdoc"]
    check_size(html)
    frame.insert_before(tree.create_node("div"))
    holder = frame.prev
    assert holder is not None
    for name, value in frame.attributes.items():
        holder.attrs[name] = value
    holder.inner_html = html


def cut(tree: LexborHTMLParser, apart: Collection[int] = ()) -> list[Unit]:
    """Return the page's units in reading order. The inline elements in `apart` are units too."""
    units = Walk(tree, apart).units()
    return units + data_units(tree, units)


def stored_units(
    tree: LexborHTMLParser, texts: Sequence[str] | None, apart: Collection[int] = ()
) -> list[Unit]:
    """Return a unit for each stored text of a page, or today's units if `texts` is None.

    A text that is not found in the markup gives a unit with no nodes.
    """
    units = cut(tree, apart)
    if texts is None or [unit.text for unit in units] == list(texts):
        return units
    found = _find_again(texts, units)
    block = tree.body or tree.root
    assert block is not None
    stored = []
    for place, text in enumerate(texts):
        unit = found.get(place) or Unit(text, "paragraph", block, [], 0)
        block = unit.block
        stored.append(unit)
    return stored


def check_size(html: str) -> bool:
    """Return whether libxml2, the parser of four extractors, would silently cut this page short.

    Raises UserError for a page on which our own parser would take too long.
    """
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise UserError(f"It has more than {MAX_TAGS:,} tags, which is the limit.")
    parser = etree.HTMLParser(encoding="utf-8", collect_ids=False)
    try:
        etree.fromstring(html.encode(), parser)
    except etree.XMLSyntaxError:  # Any text is valid HTML, so nothing else can go wrong.
        raise MemoryError from None
    cut_short = any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)
    if cut_short or tags > _FEW_TAGS or tags * len(_STYLED.findall(html)) > MAX_TAGS:
        _Nesting().check(html)
    return cut_short


class Walk:
    """One pass through a page's tree. It keeps its own stack, so depth is no limit."""

    def __init__(
        self, tree: LexborHTMLParser, apart: Collection[int] = (), numbering: bool = False
    ) -> None:
        self._tree = tree
        self._apart = frozenset(apart)
        self._gatherer = Gatherer()
        self._raw_left = 2 * len(tree.raw_html)
        """How much more of the text in frames may be parsed, since frames can nest."""
        self._numbering = numbering
        self.inline: dict[int, tuple[int, LexborNode]] = {}
        """With `numbering`: the inline elements by `mem_id`, with their numbers for `apart`."""

    def units(self) -> list[Unit]:
        """Walk the tree, and return the units that its markup holds. Call it only once."""
        top = self._tree.body or self._tree.css_first("frameset")
        if top is None:
            return []
        gatherer = self._gatherer
        around_code: dict[int, str] = {}
        for pre in top.css("pre:not(pre pre)"):
            around_code |= parts_around_code(pre)
        context = Context(top, "paragraph")
        # For each open element: the node after it, the context around it, and what its end means.
        stack: list[tuple[LexborNode | None, Context, int]] = []
        number = 0  # How many elements have been entered.
        closed = False  # Whether an element has ended since the last text.
        # A frameset's <noframes> may stand after it.
        node = top if top.tag == "frameset" else top.first_child
        while node is not None or stack:
            if node is None:  # Leave an element.
                node, outer, ending = stack.pop()
                if ending == _BLOCK and gatherer.texts:
                    gatherer.finish(context)
                elif ending == _SPACE:
                    gatherer.space(context)
                context = outer
                closed = True
                gatherer.edge = gatherer.edge or ONE_TAG
                continue
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and (gatherer.texts or not text.isspace()):
                    gatherer.add(node, text, context)
                closed = False
            elif tag == "br":
                gatherer.line_break(context)
            elif tag is not None and tag[0] != "-":
                child, kind = node.first_child, None
                if tag in _UNUSUAL:
                    child, kind = self._open_unusual(node, tag, child, context)
                if child is not None or tag == "img":
                    attributes = node.attributes
                    if attributes and kind is None:
                        kind = part_kind(node, attributes, context.in_code)
                    if around_code and kind is None:
                        kind = around_code.get(node.mem_id)
                    if kind == FORMULA:
                        if self._add_formula(node, context):
                            node = node.next
                            continue
                        kind = None
                if child is not None:  # Enter an element.
                    number += 1
                    inner, ending = self._enter(node, tag, attributes, kind, number, context)
                    stack.append((node.next, context, ending))
                    gatherer.edge = max(gatherer.edge, TWO_TAGS if closed else ONE_TAG)
                    node, context = child, inner
                    if tag == "sup" and _is_note_mark(child):
                        gatherer.edge = NOTE_MARK
                    elif tag in _RAISED and child.is_text_node and child.next is None:
                        gatherer.add_raised(child, tag, context)
                        node = None
                    continue
                if tag in _BLOCKS and context.in_pre:
                    gatherer.space(context)
                elif tag in _BLOCKS:
                    gatherer.finish(context)
                elif tag in _DRAWN:
                    gatherer.edge = TWO_TAGS
            node = node.next
        gatherer.finish(context)
        return gatherer.units

    def _enter(
        self,
        node: LexborNode,
        tag: str,
        attributes: Attributes,
        kind: str | None,
        number: int,
        context: Context,
    ) -> tuple[Context, int]:
        """Enter an element, and return the context inside it and what its end means."""
        _, outer, in_link, in_code, part, in_pre = context
        part_around = part.kind if part else None
        hidden = attributes and is_hidden(attributes) and not (kind or part_around)
        if hidden or (tag in _BLOCKS and not in_pre):  # A <pre> is one block, with all its lines.
            if self._gatherer.texts:
                self._gatherer.finish(context)
            if outer in ASIDES:
                kind = outer
            elif not kind:
                kind = "hidden" if hidden else kind_inside(tag, attributes, outer)
            in_pre = in_pre or tag == "pre"
            return Context(node, kind, in_link, in_code or in_pre, part, in_pre), _BLOCK
        if self._numbering:
            self.inline[node.mem_id] = number, node
        if number in self._apart or (kind and not part_around and outer not in ASIDES):
            context = context._replace(part=Part(kind or part_around, number))
        if tag == "a":
            context = Context(context.block, outer, True, in_code, context.part, in_pre)
        elif tag == "code":
            context = context._replace(in_code=True)
        elif tag in _SPACED or tag in _BLOCKS:
            self._gatherer.space(context)
            return context, _SPACE
        return context, _INLINE

    def _open_unusual(
        self, node: LexborNode, tag: str, child: LexborNode | None, context: Context
    ) -> tuple[LexborNode | None, str | None]:
        """Return an element's first child to walk, if any, and the kind of part that it is."""
        if tag in _FORMULAS and self._add_formula(node, context):
            return None, None
        if tag in _NOT_TEXT:
            in_drawing = tag == "title" and context.part and context.part.kind == DRAWING
            return child if in_drawing else None, None
        if tag == "template":
            return child, None if any(name in node.attributes for name in _SHADOW) else TEMPLATE
        if tag == "svg" and not node.text(strip=True):
            return None, None
        if tag == "slot":
            return child, FALLBACK if child is not None and _is_filled(node) else None
        if tag in _RAW and child is not None:
            return self._as_markup(node, child)
        return child, PART_TAGS.get(tag)

    def _add_formula(self, node: LexborNode, context: Context) -> bool:
        """Gather the element if it is a formula, and return whether it was."""
        if formula := formula_in(node):
            self._gatherer.add_formula(formula, context)
        return formula is not None

    def _as_markup(
        self, node: LexborNode, child: LexborNode
    ) -> tuple[LexborNode | None, str | None]:
        """Parse the text in a frame, and return its first child and its kind of part.

        The parser leaves what is in a frame as one text, but extractors read it as markup.
        """
        raw = child.text_content or ""
        if child.is_text_node and "<" in raw:
            self._raw_left -= len(raw)
            if self._raw_left < 0:
                return None, None
            # A frame left open in a <noscript> swallows the page only where scripts are off.
            swallowed = "</noscript>" in raw and node.parent and node.parent.tag == "noscript"
            child.replace_with(self._tree.create_node("main" if swallowed else "span"))
            assert node.first_child is not None
            child = node.first_child
            child.inner_html = raw
        return child, None if child.tag == "main" else FALLBACK


def _is_note_mark(raised: LexborNode) -> bool:
    """Return whether the first child of a <sup> is, or stands in, a link to a footnote."""
    link = raised if raised.tag == "a" else raised.parent and raised.parent.parent
    return link is not None and (link.attrs.get("href") or "").startswith("#")


def _is_filled(slot: LexborNode) -> bool:
    """Return whether the shadow root's host has something to show in place of a <slot>'s text."""
    root: LexborNode | None = slot
    while root is not None and root.tag != "template":
        root = root.parent
    if root is None or root.parent is None:
        return False
    name = slot.attrs.get("name") or ""
    for child in root.parent.iter(include_text=True):
        if child.is_text_node:
            if not name and (child.text_content or "").strip():
                return True
        elif child.tag not in ("template", "-comment") and (child.attrs.get("slot") or "") == name:
            return True
    return False


def _find_again(texts: Sequence[str], units: Sequence[Unit]) -> dict[int, Unit]:
    """Return the stored texts that are among today's units, by their places, with their nodes."""
    alignment = align(UnitIndex(texts), "\n".join(unit.text for unit in units))
    line_starts = alignment.letters.line_starts
    found: dict[int, Unit] = {}
    used: set[int] = set()
    for claim in alignment.claims:
        assert claim.unit is not None
        for start, end in claim.spans:
            first = bisect_right(line_starts, start) - 1
            for place in range(first, bisect_right(line_starts, end - 1)):
                new = units[place]
                if claim.unit not in found:
                    text = texts[claim.unit]
                    found[claim.unit] = Unit(text, new.kind, new.block, [], new.link_chars)
                if place not in used:
                    found[claim.unit].nodes += new.nodes
                    used.add(place)
    return found


class _Nesting:
    """An estimate of a page's depth and size, from its tags alone.

    Building the tree can cost the square of its size. That is so when it is deep, and when
    formatting such as <b> is left open: a browser's parser then opens each variety of it again in
    every later block.
    """

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.open: Counter[str] = Counter()
        self.left_open: dict[str, list[str]] = {name: [] for name in _FORMATTING.split("|")}
        self.varieties: set[tuple[str, str]] = set()

    def check(self, html: str) -> None:
        """Raise UserError if the page's tree would be too deep or too large."""
        reopened = 0
        for match in _TAG.finditer(html):
            closes, name, rest = match[2], (match[3] or "").lower(), match[4]
            foreign = self.open["svg"] or self.open["math"]
            if not name or _EMPTY.fullmatch(name) or (foreign and rest.endswith("/")):
                continue
            if closes or self._closes_its_like(name):
                self._close(name)
            if not closes:
                self.stack.append((name, rest))
                self.open[name] += 1
                reopened += len(self.varieties)
            if len(self.stack) + len(self.varieties) > MAX_DEPTH:
                raise UserError(
                    f"Its elements nest more than {MAX_DEPTH:,} deep, which is the limit."
                )
            if reopened > MAX_TAGS:
                raise UserError(
                    f"Its unclosed tags make more than {MAX_TAGS:,} elements, the limit."
                )

    def _closes_its_like(self, name: str) -> bool:
        """Return whether this start tag ends an open element of its name, as <li> does."""
        containers = _CLOSED_BY_NEXT.get(name)
        if containers is None:
            return False
        levels = sum(self.open[container] for container in containers)
        return self.open[name] >= max(1, levels)

    def _close(self, name: str) -> None:
        """End the innermost element of this name, and note the formatting left open in it."""
        if not self.open[name] and self.left_open.get(name):
            self.varieties.discard((name, self.left_open[name].pop()))
        while self.open[name]:
            closed, rest = self.stack.pop()
            self.open[closed] -= 1
            if closed == name:
                break
            # The end of a table's cell ends its formatting for good.
            if closed in self.left_open and name not in ("td", "th", "tr", "table"):
                self.left_open[closed].append(rest)
                self.varieties.add((closed, rest))
