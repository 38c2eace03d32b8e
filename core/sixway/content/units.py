"""Cut a page's text into units at block elements, as a browser's parser sees them.

Units hold all that a reader sees, and all that an extractor can return. So text that is hidden, in
a template or only in a script's data is cut too, each as a kind of its own.

What is kept about how one page was cut.

Find a stored page's units in its markup again, even if an earlier version cut them.

Pages that are too deep or too dense for some parsers, or for all.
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
from sixway.content.formulas import formula_in
from sixway.content.shells import data_units
from sixway.errors import UserError

CUT_VERSION = 2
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
_INLINE, _SPACE, _BLOCK = range(3)

MAX_DEPTH = 5_000
MAX_TAGS = 2_000_000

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


def parse(html: str) -> LexborHTMLParser:
    """With each template's content as its children, so that selectors and marks reach into it."""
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
    return tree


def cut(tree: LexborHTMLParser, apart: Collection[int] = ()) -> list[Unit]:
    """The page's units in reading order. The inline elements in `apart` are units too."""
    units = Walk(tree, apart).units()
    return units + data_units(tree, units)


class Walk:
    """It keeps its own stack, so depth is no limit."""

    def __init__(
        self, tree: LexborHTMLParser, apart: Collection[int] = (), numbering: bool = False
    ) -> None:
        self._tree, self._apart, self._gatherer = tree, frozenset(apart), Gatherer()
        self._raw_left = 2 * len(tree.raw_html)
        self._numbering = numbering
        self.inline: dict[int, tuple[int, LexborNode]] = {}
        """With `numbering`: the inline elements by `mem_id`, with their numbers for `apart`."""

    def units(self) -> list[Unit]:
        top = self._tree.body or self._tree.css_first("frameset")
        if top is None:
            return []
        gatherer, context, number = self._gatherer, Context(top, "paragraph"), 0
        stack: list[tuple[LexborNode | None, Context, int]] = []
        node, closed = top.first_child, False
        if top.tag == "frameset":  # Its <noframes> may stand after it.
            node = top
        while node is not None or stack:
            if node is None:
                node, outer, ending = stack.pop()
                if ending == _BLOCK and gatherer.texts:
                    gatherer.finish(context)
                elif ending == _SPACE:
                    gatherer.space(context)
                context, closed, gatherer.edge = outer, True, gatherer.edge or ONE_TAG
                continue
            tag = node.tag
            if tag == "-text":
                if (text := node.text_content) and (gatherer.texts or not text.isspace()):
                    gatherer.add(node, text, context)
                closed = False
            elif tag == "br":
                gatherer.line_break(context)
            elif tag is not None and tag[0] != "-":
                child, kind = node.first_child, None
                if tag in _UNUSUAL:
                    child, kind = self._inside(node, tag, child, context)
                if child is not None or tag == "img":
                    attributes = node.attributes
                    if attributes and kind is None:
                        kind = part_kind(node, attributes, context.in_code)
                    if kind == FORMULA:
                        if self._formula(node, context):
                            node = node.next
                            continue
                        kind = None
                if child is not None:
                    number += 1
                    inner, ending = self._entered(node, tag, attributes, kind, number, context)
                    stack.append((node.next, context, ending))
                    gatherer.edge = TWO_TAGS if closed else gatherer.edge or ONE_TAG
                    node, context = child, inner
                    if tag in _RAISED and child.is_text_node and child.next is None:
                        gatherer.add_raised(child, tag, context)
                        node = None
                    continue
                if tag in _BLOCKS:
                    gatherer.finish(context)
            node = node.next
        gatherer.finish(context)
        return gatherer.units

    def _entered(
        self,
        node: LexborNode,
        tag: str,
        attributes: Attributes,
        kind: str | None,
        number: int,
        context: Context,
    ) -> tuple[Context, int]:
        """The context inside an element, and what its end means."""
        _, outer, in_link, in_code, part = context
        hidden = bool(attributes) and is_hidden(attributes)
        hidden = hidden and not (kind or (part and part.kind))
        if hidden or tag in _BLOCKS:
            if self._gatherer.texts:
                self._gatherer.finish(context)
            if outer in ASIDES:
                kind = outer
            kind = kind or ("hidden" if hidden else kind_inside(tag, attributes, outer))
            return Context(node, kind, in_link, in_code or tag == "pre", part), _BLOCK
        if self._numbering:
            self.inline[node.mem_id] = number, node
        if number in self._apart or (kind and not (part and part.kind) and outer not in ASIDES):
            context = context._replace(part=Part(kind or (part.kind if part else None), number))
        if tag == "a":
            context = Context(context.block, outer, True, in_code, context.part)
        elif tag == "code":
            context = context._replace(in_code=True)
        elif tag in _SPACED:
            self._gatherer.space(context)
            return context, _SPACE
        return context, _INLINE

    def _inside(
        self, node: LexborNode, tag: str, child: LexborNode | None, context: Context
    ) -> tuple[LexborNode | None, str | None]:
        """The first child to walk, if any, and the kind of part that the element is."""
        if tag in _FORMULAS and self._formula(node, context):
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

    def _formula(self, node: LexborNode, context: Context) -> bool:
        if formula := formula_in(node):
            self._gatherer.add_formula(formula, context)
        return formula is not None

    def _as_markup(
        self, node: LexborNode, child: LexborNode
    ) -> tuple[LexborNode | None, str | None]:
        """The parser leaves what is in a frame as one text, and extractors read it as markup."""
        if child.is_text_node and "<" in (raw := child.text_content or ""):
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


def _is_filled(slot: LexborNode) -> bool:
    """Whether the shadow root's host has something that is shown in place of this slot's text."""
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


@dataclass(frozen=True)
class Cutting:
    marked: tuple[int, ...] = ()
    selected: tuple[int, ...] = ()
    """The inline elements that are units of their own, because a mark or a selector labels them
    otherwise than the text around them. Each is given by its place among the page's elements."""
    shell: bool = False
    """The page has next to no text, and waits for a script to bring it."""

    @property
    def apart(self) -> tuple[int, ...]:
        return tuple(sorted({*self.marked, *self.selected}))

    def packed(self) -> str | None:
        said = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(said, separators=(",", ":")) if said else None

    @classmethod
    def unpacked(cls, packed: str | None) -> "Cutting":
        said = json.loads(packed) if packed else {}
        return cls(tuple(said.get("marked", ())), tuple(said.get("selected", ())), "shell" in said)


def stored_units(
    tree: LexborHTMLParser, texts: Sequence[str] | None, apart: Collection[int] = ()
) -> list[Unit]:
    """One for each of the texts. One that is not found has no nodes."""
    units = cut(tree, apart)
    if texts is None or [unit.text for unit in units] == list(texts):
        return units
    found = align(UnitIndex(texts), "\n".join(unit.text for unit in units))
    sources: dict[int | None, Unit] = {}
    unused = set(range(len(units)))
    for claim in found.claims:
        for start, end in claim.spans:
            first, last = (bisect_right(found.letters.line_starts, at) for at in (start, end - 1))
            for place in range(first - 1, last):
                new = units[place]
                empty = Unit("", new.kind, new.block, [], new.link_chars)
                sources.setdefault(claim.unit, empty).nodes += new.nodes * (place in unused)
                unused.discard(place)
    block, stored = tree.body or tree.root, []
    assert block is not None
    for place, text in enumerate(texts):
        unit = sources.get(place) or Unit("", "paragraph", block, [], 0)
        unit.text, block = text, unit.block
        stored.append(unit)
    return stored


def check_size(html: str) -> bool:
    """Whether libxml2, the parser of four extractors, would silently cut this page short.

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


class _Nesting:
    """An estimate from the tags alone, since building the tree can cost the square of its size.

    That is so when it is deep, and when formatting such as <b> is left open: a browser's parser
    then opens each variety of it again in every later block.
    """

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.open: Counter[str] = Counter()
        self.left_open: dict[str, list[str]] = {name: [] for name in _FORMATTING.split("|")}
        self.varieties: set[tuple[str, str]] = set()

    def check(self, html: str) -> None:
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
        containers = _CLOSED_BY_NEXT.get(name)
        return containers is not None and self.open[name] >= max(
            1, sum(self.open[c] for c in containers)
        )

    def _close(self, name: str) -> None:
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
