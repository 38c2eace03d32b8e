"""What a page's markup says its units were: code, table cells, headings, list items and links."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sixway.content.blocks import ASIDES, Unit
from sixway.content.text import Letters

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_HOLDERS = frozenset([*_LEVELS, "pre", "li", "ul", "ol", "td", "th", "table"])
_CODE_LINES = "br, div, li, p, tr"
_MOST_SPAN, _UNITS_IN_A_CELL, _LONG_CELL = 50, 3, 300


@dataclass(frozen=True)
class Markup:
    """The structures of a page or an output. Each names its units by their positions."""

    code: list[tuple[list[int], str]] = field(default_factory=list)
    """The units of each code block, and its text as it is laid out."""
    tables: list[list[tuple[int, int, list[int]]]] = field(default_factory=list)
    """The cells of each table: row, column and units."""
    headings: list[tuple[int, list[int]]] = field(default_factory=list)
    """The level and the units of each heading."""
    lists: list[list[tuple[int, list[int]]]] = field(default_factory=list)
    """The items of each list and of the lists inside it: depth and units."""
    alts: str = ""
    """The letters of its images' alternative texts, which some extractors return."""

    def packed(self) -> str:
        """Return the JSON to store."""
        return json.dumps(list(vars(self).values()), separators=(",", ":"))

    @classmethod
    def unpacked(cls, packed: str) -> "Markup":
        """Read what `packed` returned."""
        return cls(*json.loads(packed))


class Link(NamedTuple):
    """A link, and the position of the unit that it starts in."""

    unit: int
    text: str
    target: str


class _Within(NamedTuple):
    """The elements around a block, by their ids."""

    code: int = 0
    heading: int = 0
    item: int = 0
    outer_list: int = 0
    depth: int = 0
    cell: int = 0
    table: int = 0


def markup_of(units: Sequence[Unit], every_table: bool = False) -> Markup:
    """Return the structures that the units are in.

    A table that only lays the page out is left out, unless `every_table` is set.
    """
    known: dict[int, _Within] = {}
    nodes: dict[int, LexborNode] = {}
    code, headings, cells = (defaultdict[int, list[int]](list) for _ in range(3))
    lists = defaultdict[int, dict[int, tuple[int, list[int]]]](dict)
    tables: dict[int, None] = {}
    for position, unit in enumerate(units):
        if unit.kind in ASIDES or not unit.nodes:
            continue
        at = _within(unit.block, known, nodes)
        if at.code:
            code[at.code].append(position)
        elif at.heading:
            headings[at.heading].append(position)
        if at.item:
            lists[at.outer_list].setdefault(at.item, (at.depth, []))[1].append(position)
        if at.cell:
            cells[at.cell].append(position)
            tables[at.table] = None
    grids = ((nodes[table], list(_grid(nodes[table], cells))) for table in tables if table)
    return Markup(
        [(own, _as_laid_out(nodes[pre], [units[n] for n in own])) for pre, own in code.items()],
        [grid for table, grid in grids if every_table or _is_data(table, grid, units)],
        [(_LEVELS[nodes[heading].tag or ""], own) for heading, own in headings.items()],
        [list(items.values()) for items in lists.values()],
        _alts(units[0].block.parser) if units else "",
    )


def links_in(units: Sequence[Unit]) -> list[Link]:
    """Return the links that lead to another page, each with its text in its first unit."""
    found: dict[int, Link] = {}
    for position, unit in enumerate(units):
        if not unit.link_chars or unit.kind in ASIDES:
            continue
        for node in unit.nodes:
            anchor = node.parent
            while anchor is not None and anchor.tag != "a":
                anchor = anchor.parent
            if anchor is None:
                continue
            target = (anchor.attrs.get("href") or "").strip()
            if not target or target.lower().startswith(("#", "javascript:")):
                continue
            link = found.get(anchor.mem_id) or Link(position, "", target)
            if link.unit == position:
                found[anchor.mem_id] = link._replace(text=link.text + (node.text_content or ""))
    return list(found.values())


def _alts(tree: LexborHTMLParser) -> str:
    """Return the letters of the page's distinct alternative texts."""
    alts = dict.fromkeys(image.attrs.get("alt") or "" for image in tree.css("img[alt], area[alt]"))
    return Letters(" ".join(alts)).text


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
                at = at._replace(table=own, cell=0)
            elif tag in _LEVELS:
                at = at._replace(heading=own)
            elif tag == "pre":
                at = at._replace(code=own)
            else:
                at = at._replace(cell=own)
        known[node.mem_id] = at
    return at


def _as_laid_out(pre: LexborNode, units: Sequence[Unit]) -> str:
    """Return a <pre>'s text without line numbers, and with the breaks that its elements make."""
    whole = pre.text()
    same = len("".join(whole.split())) == sum(len(unit.text.replace(" ", "")) for unit in units)
    if same and pre.css_first(_CODE_LINES) is None:
        return whole
    own = {node.mem_id for unit in units for node in unit.nodes}
    texts = ["\n"]
    for node in pre.traverse(include_text=True):
        if node.is_text_node:
            text = node.text_content or ""
            if text.isspace() or node.mem_id in own:
                texts.append(text)
        elif node.tag in ("br", "div", "li", "p", "tr"):
            texts.append("\n")
    return "".join(texts)


def _grid(table: LexborNode, cells: dict[int, list[int]]) -> Iterator[tuple[int, int, list[int]]]:
    """Yield the row, the column and the units of each cell that has any."""
    groups = (group for group in table.iter() if group.tag in ("thead", "tbody", "tfoot"))
    free_from: dict[int, int] = {}
    for row, line in enumerate(line for group in groups for line in group.iter()):
        column = 0
        for cell in (cell for cell in line.iter() if cell.tag in ("td", "th")):
            while free_from.get(column, 0) > row:
                column += 1
            if own := cells.get(cell.mem_id):
                yield row, column, own
            attributes = cell.attributes
            wide, high = _span(attributes.get("colspan")), _span(attributes.get("rowspan"))
            if high > 1:
                free_from |= dict.fromkeys(range(column, column + wide), row + high)
            column += wide


def _span(written: str | None) -> int:
    """Return the number that a `colspan` or a `rowspan` stands for."""
    return max(1, min(int(written), _MOST_SPAN)) if written and written[:9].isdecimal() else 1


def _is_data(
    table: LexborNode, grid: list[tuple[int, int, list[int]]], units: Sequence[Unit]
) -> bool:
    """Return whether a table holds data, and does not just lay the page out.

    A layout table says so, holds another, or has no header and a cell that holds a story.
    """
    rows = [row for row, _, _ in grid]
    if len(set(rows)) in (0, 1, len(rows)) or table.attrs.get("role") in ("presentation", "none"):
        return False
    if table.css_first("td table, th table") is not None:
        return False
    if table.css_first("th") is not None:
        return True
    sizes = [sum(len(units[n].text) for n in own) for _, _, own in grid]
    stories = sum(size for size in sizes if size > _LONG_CELL)
    if 2 * stories > sum(sizes) or max(len(own) for _, _, own in grid) > _UNITS_IN_A_CELL:
        return False
    return table.css_first("h1, h2, h3, form, nav, pre") is None
