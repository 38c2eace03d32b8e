"""Label units by the elements around them: `data-unit` marks, or CSS selectors.

A unit has one label. So where a mark or a selector is on an inline element, and says otherwise than
its block, the page is cut with that element apart, as a unit of its own.

`containers` lists the elements that hold several units, so that a user can label one at once.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from sixway.content.blocks import ASIDES, Unit
from sixway.content.shells import DATA
from sixway.content.units import Walk, cut, parse, stored_units
from sixway.errors import UserError
from sixway.vocabulary import ARTICLE, BOILERPLATE, LABEL_CODES, UNSCORED

_MARKS = {label: f'[data-unit~="{label}" i]' for label in ("article", "boilerplate")}


class Selection(NamedTuple):
    """What some selectors make of one page: a label for each unit."""

    labels: str
    matched: list[str]
    """The labels whose selectors found an element on the page."""


@dataclass
class Container:
    """An element that holds the units from `first` to `last`, both included."""

    name: str
    """Such as `div.post-body`."""
    first: int
    last: int


def labels_from_marks(marked_html: str, apart: Collection[int] = ()) -> str:
    """Return the label of each unit, as the page's `data-unit` marks give it."""
    tree = parse(marked_html)
    units = cut(tree, apart)
    return _with_data(_labels(_Nearest(tree, _MARKS), units), units)


def select(
    html: str,
    selectors: Mapping[str, str],
    apart: Collection[int] = (),
    stored: Sequence[str] | None = None,
) -> Selection:
    """Label a page's units by the selectors for "article" and "boilerplate".

    A page on which the article's selector finds nothing stays unlabelled: it has another layout.
    """
    tree = parse(html)
    units = stored_units(tree, stored, apart)
    nearest = _Nearest(tree, selectors)
    labels = _labels(nearest, units)
    has_data = "article" in nearest.matched and any(unit.kind == DATA for unit in units)
    if selectors.get("article") and ARTICLE not in labels and not has_data:
        return Selection(UNSCORED * len(units), nearest.matched)
    if selectors.get("article"):
        labels = _with_data(labels, units)
    return Selection(labels, nearest.matched)


def labels_from_selectors(
    html: str, selectors: Mapping[str, str], apart: Collection[int] = ()
) -> str:
    """Return the label of each unit, as `select` gives it."""
    return select(html, selectors, apart).labels


def check_selectors(selectors: Mapping[str, str]) -> None:
    """Raise UserError if any of these is not a CSS selector."""
    _Nearest(parse("<p>"), selectors)


def selected_apart(html: str, selectors: Mapping[str, str]) -> tuple[int, ...]:
    """Return the inline elements that the selectors label otherwise than the text around them."""
    if not any(selectors.values()):
        return ()
    tree = parse(html)
    walk = Walk(tree, numbering=True)
    units = walk.units()
    nearest = _Nearest(tree, selectors)
    if selectors is not _MARKS and selectors.get("article") and "article" not in nearest.matched:
        return ()
    found: set[int] = set()
    for unit in units:
        worded = [node for node in unit.nodes if any(map(str.isalnum, node.text_content or ""))]
        if len({nearest.label_of(node) for node in worded}) < 2:
            continue
        outside = nearest.match_of(unit.block)
        for match in filter(None, map(nearest.match_of, worded)):
            differs = nearest.label_of(match) != nearest.label_of(match.parent)
            if differs and match.mem_id in walk.inline and match is not outside:
                found.add(walk.inline[match.mem_id][0])
    return tuple(sorted(found))


def marked_apart(html: str, marked_html: str | None, declared: Sequence[str]) -> tuple[int, ...]:
    """Return the inline elements that marks label otherwise than the text around them.

    An exported page has no marks left, so there they are found from the units that its labels file
    has `declared`.
    """
    if marked_html is not None:
        return selected_apart(marked_html, _MARKS)
    if not declared:
        return ()
    tree = parse(html)
    walk = Walk(tree, numbering=True)
    absent = Counter(declared) - Counter(unit.text for unit in walk.units())
    if len(absent) < 2:
        return ()
    texts = ((number, " ".join(node.text().split())) for number, node in walk.inline.values())
    apart = tuple(number for number, text in texts if text in absent)
    left = Counter(declared) - Counter(unit.text for unit in Walk(tree, apart).units())
    # It is right only if the blocks around those elements are found too.
    return apart if absent.total() - left.total() > len(apart) else ()


def containers(
    html: str, texts: Sequence[str] | None = None, apart: Collection[int] = ()
) -> list[Container]:
    """Return a container for each distinct run of two or more units, the smallest first."""
    found: dict[int, Container] = {}
    parents: dict[int, int | None] = {}
    for number, unit in enumerate(stored_units(parse(html), texts, apart)):
        node: LexborNode | None = unit.block
        while node is not None and node.mem_id not in found:
            found[node.mem_id] = Container(_name(node), number, number)
            parent = node.parent if node.tag != "body" else None
            parents[node.mem_id] = parent.mem_id if parent else None
            node = parent
        found[unit.block.mem_id].last = number
    children = Counter(parents.values())
    ready = [key for key in found if not children[key]]
    for key in ready:  # From the leaves up, so that each element is visited once.
        if parent_id := parents[key]:
            found[parent_id].last = max(found[parent_id].last, found[key].last)
            children[parent_id] -= 1
            if not children[parent_id]:
                ready.append(parent_id)
    distinct = {(found[key].first, found[key].last): found[key] for key in reversed(ready)}
    several = (container for container in distinct.values() if container.last > container.first)
    return sorted(several, key=lambda container: container.last - container.first)


class _Nearest:
    """The labels that selectors give to a page's nodes.

    The nearest matching element decides. Where both selectors match one element, boilerplate wins.
    """

    def __init__(self, tree: LexborHTMLParser, selectors: Mapping[str, str]) -> None:
        self.matched: list[str] = []
        self._labels: dict[int, str] = {}
        self._known: dict[int, LexborNode | None] = {}
        for label in ("article", "boilerplate"):
            if selector := selectors.get(label):
                try:
                    found = tree.css(selector)
                except SelectolaxError:
                    raise UserError(f"{selector!r} is not a CSS selector.") from None
                if found:
                    self.matched.append(label)
                for node in found:
                    self._labels[node.mem_id] = LABEL_CODES[label]
                    self._known[node.mem_id] = node

    def match_of(self, node: LexborNode | None) -> LexborNode | None:
        """Return the nearest element at or above a node that a selector matches."""
        passed = []
        while node is not None and node.mem_id not in self._known:
            if not node.is_text_node:
                passed.append(node.mem_id)
            node = node.parent
        match = None if node is None else self._known[node.mem_id]
        self._known.update(dict.fromkeys(passed, match))
        return match

    def label_of(self, node: LexborNode | None) -> str:
        match = self.match_of(node)
        return UNSCORED if match is None else self._labels[match.mem_id]


def _labels(nearest: _Nearest, units: Sequence[Unit]) -> str:
    """Return each unit's label, which is the one that most of its text has."""
    labels = []
    for unit in units:
        sizes = Counter({UNSCORED: 0})
        for node in unit.nodes:
            sizes[nearest.label_of(node)] += len(node.text_content or "") or 1
        labels.append(sizes.most_common(1)[0][0])
    asides = [n for n, unit in enumerate(units) if unit.kind in ASIDES and labels[n] == ARTICLE]
    if asides:
        # A mark around the article is about what a reader sees there, unless it holds nothing else.
        around = _around_shown_text(nearest, units)
        other = UNSCORED if UNSCORED in labels and BOILERPLATE not in labels else BOILERPLATE
        for place in asides:
            match = nearest.match_of(units[place].nodes[0])
            if match is not None and match.mem_id in around:
                labels[place] = other
    return "".join(labels)


def _around_shown_text(nearest: _Nearest, units: Sequence[Unit]) -> set[int]:
    """Return the ids of the matching elements that hold any unit other than an aside."""
    around: set[int] = set()
    for unit in units:
        if not unit.nodes or unit.kind in ASIDES:
            continue
        match = nearest.match_of(unit.nodes[0])
        while match is not None and match.mem_id not in around:
            around.add(match.mem_id)
            match = nearest.match_of(match.parent)
    return around


def _with_data(labels: str, units: Sequence[Unit]) -> str:
    """Label the units from a script's data as article, since no mark can stand around them."""
    pairs = zip(units, labels, strict=True)
    return "".join(ARTICLE if unit.kind == DATA else label for unit, label in pairs)


def _name(node: LexborNode) -> str:
    """Return an element's tag with its id, or else with its first class."""
    names = node.attributes
    classes = (names.get("class") or "").split()
    detail = ""
    if names.get("id"):
        detail = f"#{names['id']}"
    elif classes:
        detail = f".{classes[0]}"
    return f"{node.tag}{detail}"[:40]
