"""What the markup says of the units: code, tables, headings, lists, footnotes, links and images.

The same functions read a page, and an output's Markdown once that is rendered.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import msgspec
from selectolax.lexbor import LexborNode

from sixway.content.blocks import ASIDES, Unit
from sixway.content.code_blocks import as_laid_out
from sixway.content.text import Letters, single_spaced

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_HOLDERS = frozenset([*_LEVELS, "pre", "li", "ul", "ol", "td", "th", "table"])
_UNSEEN = ASIDES | {"hidden"}
_MOST_SPAN = 50
_MOST_TABLES_AROUND = 3
_UNITS_IN_A_CELL = 3
_LONG_CELL = 300
_LONGEST_ICON_NAME = 20
_LARGEST_ICON = 32
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-lazy", "data-url")
_keeps_lines = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)").search
_hides_numbers = re.compile(r"list-style(?:-type)?\s*:\s*none").search


class Cell(NamedTuple):
    """A table's cell that holds something."""

    row: int
    column: int
    units: list[int]
    places: int = 1
    """How many places of the grid it spans."""
    icon: str = ""
    """The name of the icon that is all it holds."""


class Item(NamedTuple):
    """An item of a list."""

    depth: int
    units: list[int]
    number: int | None = None
    ticked: bool | None = None
    """None if it has no box to tick."""


class Note(NamedTuple):
    """A footnote's mark in the text."""

    unit: int
    mark: str
    leads_to: int
    """The first unit of the note."""


@dataclass(frozen=True)
class Markup:
    """The structures of a page or an output. Each names its units by their positions."""

    code: list[tuple[list[int], str]] = field(default_factory=list)
    """The units of each code block, and its text as it is laid out."""
    tables: list[list[Cell]] = field(default_factory=list)
    headings: list[tuple[int, list[int]]] = field(default_factory=list)
    """The level and the units of each heading."""
    lists: list[list[Item]] = field(default_factory=list)
    """The items of each list, and of the lists inside it."""
    notes: list[Note] = field(default_factory=list)
    struck: dict[int, str] = field(default_factory=dict)
    """The struck-out text of each unit that has any."""
    lines: dict[int, str] = field(default_factory=dict)
    """The text, with its line breaks, of each unit whose style keeps those."""
    seams: dict[int, list[str]] = field(default_factory=dict)
    """The `seams` of each unit that has any."""
    alts: str = ""
    """The letters of its images' alternative texts, which some extractors return."""

    def packed(self) -> str:
        """Return the JSON to store."""
        return msgspec.json.encode(self).decode()

    @classmethod
    def unpacked(cls, packed: str | None) -> "Markup | None":
        """Read what `packed` returned. Formats 0001 and 0002 stored too little, and give None."""
        return msgspec.json.decode(packed, type=cls) if packed and packed[0] == "{" else None


class Link(NamedTuple):
    """A link to another page, with the unit that it starts in and its text there."""

    unit: int
    text: str
    target: str


class Image(NamedTuple):
    """An image, with the units on either side of it. Both are the same for one inside a unit."""

    before: int
    after: int
    addresses: list[str]
    """Those of the real picture. A placeholder that a script replaces is not among them."""


@dataclass(frozen=True)
class Addresses:
    """Where a page's or an output's links and images lead. Only Markdown can keep them."""

    links: list[Link] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    base: str = ""
    """What its <base> says."""


class _Within(NamedTuple):
    """The elements around a block, by their ids."""

    code: int = 0
    heading: int = 0
    item: int = 0
    outer_list: int = 0
    depth: int = 0
    cells: tuple[int, ...] = ()
    tables: tuple[int, ...] = ()


def markup_of(units: Sequence[Unit], every_table: bool = False) -> Markup:
    """Return the structures that the units are in.

    A table that only lays the page out is left out, unless `every_table` is set.
    """
    if not units:
        return Markup()
    known: dict[int, _Within] = {}
    nodes: dict[int, LexborNode] = {}
    code, headings, cells = (defaultdict[int, list[int]](list) for _ in range(3))
    lists = defaultdict[int, dict[int, Item]](dict)
    tables: dict[int, None] = {}
    numbers: dict[int, int | None] = {}
    for position, unit in enumerate(units):
        if unit.kind in _UNSEEN or not unit.nodes:
            continue
        at = _within(unit.block, known, nodes)
        if at.code:
            code[at.code].append(position)
        elif at.heading:
            headings[at.heading].append(position)
        if at.item:
            items, item = lists[at.outer_list], nodes[at.item]
            if at.item not in items:
                number = None if unit.kind == "nav" else _number_of(item, numbers)
                items[at.item] = Item(at.depth, [], number, _tick_of(unit))
            items[at.item].units.append(position)
        for cell in at.cells:
            cells[cell].append(position)
        tables.update(dict.fromkeys(at.tables))
    grids = ((nodes[table], list(_grid(nodes[table], cells))) for table in tables)
    inline = _Inline(units)
    return Markup(
        code=[(own, _code_of(nodes[pre], [units[n] for n in own])) for pre, own in code.items()],
        tables=[grid for table, grid in grids if every_table or _is_data(table, grid, units)],
        headings=[(_LEVELS[nodes[heading].tag or ""], own) for heading, own in headings.items()],
        lists=[list(items.values()) for items in lists.values()],
        notes=list(inline.notes()),
        struck=inline.struck(),
        lines=inline.lines(),
        seams={position: unit.seams for position, unit in enumerate(units) if unit.seams},
        alts=inline.alts(),
    )


def addresses_of(units: Sequence[Unit]) -> Addresses:
    """Return the links and the images among these units."""
    if not units:
        return Addresses()
    inline = _Inline(units)
    base = inline.tree.css_first("base[href]")
    written = (base.attrs.get("href") or "").strip() if base else ""
    return Addresses(list(inline.links()), list(inline.images()), written)


class _Inline:
    """Finds the elements that stand inside units, or between them."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._units = units
        self.tree = units[0].block.parser

    @cached_property
    def _positions(self) -> dict[int, int]:
        """The position of the unit that each text node is in, for the units that a reader sees."""
        shown = (pair for pair in enumerate(self._units) if pair[1].kind not in _UNSEEN)
        return {node.mem_id: position for position, unit in shown for node in unit.nodes}

    def _texts_in(self, selector: str) -> Iterator[tuple[LexborNode, dict[int, str]]]:
        """Yield each element that the selector finds, with its text in each unit."""
        for element in self.tree.css(selector):
            texts = defaultdict[int, str](str)
            for node in element.traverse(include_text=True):
                if (position := self._positions.get(node.mem_id)) is not None:
                    texts[position] += node.text_content or ""
            if texts:
                yield element, texts

    def links(self) -> Iterator[Link]:
        """Yield the links that lead to another page. Those in code are left out."""
        for anchor, texts in self._texts_in("a[href]:not([href^='#']):not(pre a)"):
            target = (anchor.attrs.get("href") or "").strip()
            if target and not target.lower().startswith("javascript:"):
                yield Link(min(texts), texts[min(texts)], target)

    def images(self) -> Iterator[Image]:
        """Yield the images that are more than icons."""
        waiting: list[list[str]] = []
        before = -1
        has_any = self.tree.css_first("img") is not None
        for node in (
            self.tree.root.traverse(include_text=True) if has_any and self.tree.root else ()
        ):
            if (position := self._positions.get(node.mem_id)) is not None:
                yield from (Image(before, position, addresses) for addresses in waiting)
                before, waiting = position, []
            elif node.tag == "img" and (addresses := _picture_addresses(node)):
                waiting.append(addresses)
        yield from (Image(before, len(self._units), addresses) for addresses in waiting)

    def notes(self) -> Iterator[Note]:
        """Yield the raised links that lead to a place on the page."""
        marks = list(self._texts_in("sup > a[href^='#'], a[href^='#']:has(> sup)"))
        targets = {node.id: node for node in self.tree.css("[id]")} if marks else {}
        for anchor, texts in marks:
            note = targets.get(unquote(anchor.attrs.get("href") or "")[1:])
            inside = note.traverse(include_text=True) if note else ()
            found = (self._positions.get(node.mem_id) for node in inside)
            first = next((position for position in found if position is not None), -1)
            yield Note(min(texts), single_spaced(texts[min(texts)]), first)

    def struck(self) -> dict[int, str]:
        """Return the struck-out text of each unit."""
        found = defaultdict[int, str](str)
        for _, texts in self._texts_in(":is(del, s, strike):not(:is(del, s, strike, pre) *)"):
            for position, text in texts.items():
                found[position] += f" {text}"
        return dict(found)

    def lines(self) -> dict[int, str]:
        """Return the text of each unit in which a style keeps the line breaks."""
        found: dict[int, str] = {}
        for element, texts in self._texts_in("[style*=white-space][style*=pre]:not(pre, pre *)"):
            if _keeps_lines(element.attrs.get("style") or ""):
                found |= {
                    position: text.strip()
                    for position, text in texts.items()
                    if "\n" in text.strip() and single_spaced(text) == self._units[position].text
                }
        return found

    def alts(self) -> str:
        """Return the letters of the distinct alternative texts."""
        images = self.tree.css("img[alt], area[alt]")
        return Letters(" ".join(dict.fromkeys(each.attrs.get("alt") or "" for each in images))).text


def _picture_addresses(image: LexborNode) -> list[str]:
    """Return the addresses of an image's real picture. An icon has none."""
    attributes = image.attributes
    sides = (_whole_number(attributes.get(side)) for side in ("width", "height"))
    if any(side is not None and side <= _LARGEST_ICON for side in sides):
        return []
    found = [address for name in _LAZY_SOURCES if (address := attributes.get(name))]
    found = found or [attributes.get("src") or ""]
    for name in ("srcset", "data-srcset"):
        found += [
            each.split()[0] for each in (attributes.get(name) or "").split(", ") if each.strip()
        ]
    return [each.strip() for each in found if each.strip() and not each.startswith("data:")]


def _within(block: LexborNode, known: dict[int, _Within], nodes: dict[int, LexborNode]) -> _Within:
    """Return the structures around a block. `known` and `nodes` keep what is found, by id."""
    path, node = [], block
    while (at := known.get(node.mem_id)) is None:
        path.append(node)
        if (parent := node.parent) is None:
            at = _Within()
            break
        node = parent
    for node in reversed(path):
        tag = node.tag
        if tag in _HOLDERS and not at.code:
            own = node.mem_id
            nodes[own] = node
            if tag == "li":
                at = at._replace(item=own, outer_list=at.outer_list or own)
            elif tag in ("ul", "ol"):
                at = at._replace(outer_list=at.outer_list or own, depth=at.depth + 1)
            elif tag == "table":
                at = at._replace(tables=(*at.tables, own)[-_MOST_TABLES_AROUND:])
            elif tag in _LEVELS:
                at = at._replace(heading=own)
            elif tag == "pre":
                at = at._replace(code=own)
            else:
                at = at._replace(cells=(*at.cells, own)[-_MOST_TABLES_AROUND:])
        known[node.mem_id] = at
    return at


def _code_of(pre: LexborNode, units: Sequence[Unit]) -> str:
    """Return the laid-out text of these units of a <pre>."""
    whole = pre.text()
    same = len("".join(whole.split())) == sum(len(unit.text.replace(" ", "")) for unit in units)
    if same and pre.css_first("br, div, li, p, tr") is None:
        return whole.strip("\n")
    return as_laid_out(pre, {node.mem_id for unit in units for node in unit.nodes})


def _number_of(item: LexborNode, known: dict[int, int | None]) -> int | None:
    """Return the number that a list's item is shown with. `known` keeps its siblings', by id."""
    holder = item.parent
    if holder is None or holder.tag != "ol" or _hides_numbers(holder.attrs.get("style") or ""):
        return None
    if item.mem_id not in known:
        items = [child for child in holder.iter() if child.tag == "li"]
        step = -1 if "reversed" in holder.attributes else 1
        start = _whole_number(holder.attrs.get("start"))
        number = start if start is not None else 1 if step > 0 else len(items)
        for each in items:
            known[each.mem_id] = number = _whole_number(each.attrs.get("value")) or number
            number += step
    return known[item.mem_id]


def _tick_of(unit: Unit) -> bool | None:
    """Return whether the box that opens this unit is ticked, or None if none does."""
    box = unit.block.first_child
    if box is not None and box.is_text_node and not box.text().strip():
        box = box.next
    if box is None or box.tag != "input" or box.attrs.get("type") != "checkbox":
        return None
    return "checked" in box.attributes


def _own_cells(table: LexborNode) -> Iterator[list[LexborNode]]:
    """Yield the cells of each row, leaving out those of tables inside it."""
    for group in table.iter():
        for row in group.iter() if group.tag in ("thead", "tbody", "tfoot") else ():
            if row.tag == "tr":
                yield [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _grid(table: LexborNode, units_in: Mapping[int, list[int]]) -> Iterator[Cell]:
    """Yield each cell that has units or an icon."""
    free_from: dict[int, int] = {}
    for row, cells in enumerate(_own_cells(table)):
        column = 0
        for cell in cells:
            while free_from.get(column, 0) > row:
                column += 1
            attributes = cell.attributes
            wide, high = _span(attributes.get("colspan")), _span(attributes.get("rowspan"))
            if units := units_in.get(cell.mem_id):
                yield Cell(row, column, units, wide * high)
            elif icon := _icon_in(cell):
                yield Cell(row, column, [], wide * high, icon)
            if high > 1:
                free_from |= dict.fromkeys(range(column, column + wide), row + high)
            column += wide


def _icon_in(cell: LexborNode) -> str:
    """Return the name of the icon in a cell that has no text, if it has a short one."""
    icon = cell.css_first("img[alt], :is(svg, i, span)[aria-label]") if cell.first_child else None
    name = (
        single_spaced(icon.attrs.get("alt") or icon.attrs.get("aria-label") or "") if icon else ""
    )
    return name if len(name) <= _LONGEST_ICON_NAME else ""


def _span(written: str | None) -> int:
    """Return the number that a `colspan` or a `rowspan` stands for."""
    return min(_whole_number(written) or 1, _MOST_SPAN) if written else 1


def _whole_number(written: str | None) -> int | None:
    return int(written[:9]) if written and written.isdecimal() else None


def _is_data(table: LexborNode, grid: Sequence[Cell], units: Sequence[Unit]) -> bool:
    """Return whether a table holds data, and does not just lay the page out.

    A layout table says so, or has no header and holds another table, headings or a story.
    """
    rows = [cell.row for cell in grid if cell.units]
    if len(set(rows)) in (0, 1, len(rows)) or table.attrs.get("role") in ("presentation", "none"):
        return False
    if any(cell.tag == "th" for cells in _own_cells(table) for cell in cells):
        return True
    sizes = [sum(len(units[n].text) for n in cell.units) for cell in grid]
    stories = sum(size for size in sizes if size > _LONG_CELL)
    if 2 * stories > sum(sizes) or max(len(cell.units) for cell in grid) > _UNITS_IN_A_CELL:
        return False
    return all(
        node.mem_id == table.mem_id for node in table.css("table, h1, h2, h3, form, nav, pre")
    )
