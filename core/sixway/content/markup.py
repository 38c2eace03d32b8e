"""What a page's markup says its units were: code, table cells, headings, list items and links."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sixway.content.alignment import Letters
from sixway.content.blocks import ASIDES, Unit

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_HOLDERS = frozenset([*_LEVELS, "pre", "li", "ul", "ol", "td", "th", "table"])
_CODE_LINES = "br, div, li, p, tr"
_MOST_SPAN, _UNITS_IN_A_CELL, _LONG_CELL = 50, 3, 300


@dataclass(frozen=True)
class Markup:
    """Each list of numbers is some units' positions."""

    code: list[tuple[list[int], str]] = field(default_factory=list)
    """With the text as it is laid out."""
    tables: list[list[tuple[int, int, list[int]]]] = field(default_factory=list)
    """The cells of each, with their rows and columns."""
    headings: list[tuple[int, list[int]]] = field(default_factory=list)
    """With their levels."""
    lists: list[list[tuple[int, list[int]]]] = field(default_factory=list)
    """The items of each and of the lists inside it, with their depths."""
    alts: str = ""
    """The letters of its images' alternative texts, which some extractors return."""

    def packed(self) -> str:
        return json.dumps(list(vars(self).values()), separators=(",", ":"))

    @classmethod
    def unpacked(cls, packed: str) -> "Markup":
        return cls(*json.loads(packed))


class Link(NamedTuple):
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
    """A table that only lays the page out is none, unless `every_table`."""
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
    """Those that lead to another page, each with the text that it has in its first unit."""
    found: dict[int, Link] = {}
    for position, unit in enumerate(units):
        for node in unit.nodes if unit.link_chars and unit.kind not in ASIDES else ():
            anchor = node.parent
            while anchor is not None and anchor.tag != "a":
                anchor = anchor.parent
            target = (anchor.attrs.get("href") or "").strip() if anchor is not None else ""
            if anchor is None or not target or target.lower().startswith(("#", "javascript:")):
                continue
            link = found.get(anchor.mem_id) or Link(position, "", target)
            if link.unit == position:
                found[anchor.mem_id] = link._replace(text=link.text + (node.text_content or ""))
    return list(found.values())


def _alts(tree: LexborHTMLParser) -> str:
    alts = dict.fromkeys(image.attrs.get("alt") or "" for image in tree.css("img[alt], area[alt]"))
    return Letters(" ".join(alts)).text


def _within(block: LexborNode, known: dict[int, _Within], nodes: dict[int, LexborNode]) -> _Within:
    path, node = [], block
    while (at := known.get(node.mem_id)) is None:
        path.append(node)
        if (parent := node.parent) is None:
            at = _Within()
            break
        node = parent
    for node in reversed(path):
        if (tag := node.tag) in _HOLDERS and not at.code:
            nodes[own := node.mem_id] = node
            if tag == "li":
                at = at._replace(item=own, outer_list=at.outer_list or own)
            elif tag in ("ul", "ol"):
                at = at._replace(outer_list=at.outer_list or own, depth=at.depth + 1)
            elif tag == "table":
                at = at._replace(table=own, cell=0)
            elif tag in _LEVELS:
                at = at._replace(heading=own)
            else:
                at = at._replace(code=own) if tag == "pre" else at._replace(cell=own)
        known[node.mem_id] = at
    return at


def _as_laid_out(pre: LexborNode, units: Sequence[Unit]) -> str:
    """Without its line numbers, and with a line break wherever an element makes one."""
    whole = pre.text()
    same = len("".join(whole.split())) == sum(len(unit.text.replace(" ", "")) for unit in units)
    if same and pre.css_first(_CODE_LINES) is None:
        return whole
    own, texts = {node.mem_id for unit in units for node in unit.nodes}, ["\n"]
    for node in pre.traverse(include_text=True):
        if node.is_text_node:
            if (text := node.text_content or "").isspace() or node.mem_id in own:
                texts.append(text)
        elif node.tag in ("br", "div", "li", "p", "tr"):
            texts.append("\n")
    return "".join(texts)


def _grid(table: LexborNode, cells: dict[int, list[int]]) -> Iterator[tuple[int, int, list[int]]]:
    groups = (group for group in table.iter() if group.tag in ("thead", "tbody", "tfoot"))
    free_from: dict[int, int] = {}
    for row, line in enumerate(line for group in groups for line in group.iter()):
        column = 0
        for cell in (cell for cell in line.iter() if cell.tag in ("td", "th")):
            while free_from.get(column, 0) > row:
                column += 1
            if own := cells.get(cell.mem_id):
                yield row, column, own
            said = cell.attributes
            wide, high = (_span(said.get(n)) for n in ("colspan", "rowspan")) if said else (1, 1)
            if high > 1:
                free_from |= dict.fromkeys(range(column, column + wide), row + high)
            column += wide


def _span(written: str | None) -> int:
    return max(1, min(int(written), _MOST_SPAN)) if written and written[:9].isdecimal() else 1


def _is_data(
    table: LexborNode, grid: list[tuple[int, int, list[int]]], units: Sequence[Unit]
) -> bool:
    """A layout table says so, holds another, or has no header and a cell that holds a story."""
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
