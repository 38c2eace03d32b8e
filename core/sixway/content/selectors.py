"""Label units by the elements around them: `data-unit` marks, or CSS selectors."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from sixway.content.units import Unit, cut, parse
from sixway.errors import UserError
from sixway.vocabulary import LABEL_CODES, UNSCORED

_MARKS = {label: f'[data-unit~="{label}" i]' for label in ("article", "boilerplate")}


def labels_from_marks(marked_html: str) -> str:
    tree = parse(marked_html)
    return _nearest_match(_matches(tree, _MARKS), cut(tree))


class Selection(NamedTuple):
    labels: str
    matched: list[str]
    """The labels whose selectors found an element on the page."""


def select(html: str, selectors: Mapping[str, str]) -> Selection:
    """A page on which the article's selector finds nothing is left alone: it has another layout."""
    tree = parse(html)
    units, found = cut(tree), _matches(tree, selectors)
    labels = _nearest_match(found, units)
    if selectors.get("article") and LABEL_CODES["article"] not in labels:
        labels = UNSCORED * len(units)
    return Selection(labels, [label for label, nodes in found.items() if nodes])


def labels_from_selectors(html: str, selectors: Mapping[str, str]) -> str:
    return select(html, selectors).labels


def check_selectors(selectors: Mapping[str, str]) -> None:
    _matches(parse("<p>"), selectors)


def _matches(tree: LexborHTMLParser, selectors: Mapping[str, str]) -> dict[str, list[int]]:
    found = {}
    for label in ("article", "boilerplate"):
        if selector := selectors.get(label):
            try:
                found[label] = [node.mem_id for node in tree.css(selector)]
            except SelectolaxError:
                raise UserError(f"{selector!r} is not a CSS selector.") from None
    return found


def _nearest_match(found: dict[str, list[int]], units: Sequence[Unit]) -> str:
    """The nearest matching ancestor decides; within a unit, the label with the most text."""
    # Where both match one element, boilerplate wins.
    known = {node: LABEL_CODES[label] for label, nodes in found.items() for node in nodes}

    def label_of(node: LexborNode | None) -> str:
        passed = []
        while node is not None and node.mem_id not in known:
            passed.append(node.mem_id)
            node = node.parent
        label = UNSCORED if node is None else known[node.mem_id]
        known.update(dict.fromkeys(passed, label))
        return label

    labels = []
    for unit in units:
        sizes: Counter[str] = Counter()
        for node in unit.nodes:
            sizes[label_of(node.parent)] += len(node.text_content or "")
        labels.append(sizes.most_common(1)[0][0])
    return "".join(labels)
