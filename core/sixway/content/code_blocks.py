"""Tell a code block's code from what stands around it, and read that code as it is laid out.

Sites mark line numbers, language labels and buttons in countless ways, so these are known by where
they stand and what they hold. `blocks.part_kind` knows the usual class names as well.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from sixway.content.blocks import CONTROL, LINE_NUMBERS, only_numbers

_LINE_TAGS = frozenset(["div", "li", "p", "tr", "pre"])
_NUMBER_CLASSES = frozenset(["m", "mi", "dv", "number", "hljs-number"])
"""What highlighters call a number that is part of the code."""
_LONGEST_LABEL = 40
_LEVELS_TO_A_GUTTER = 3
_NODES_TO_A_TEXT = 50


def parts_around_code(pre: LexborNode) -> dict[int, str]:
    """Return the elements in or beside a <pre> that are not its code: the kind for each id."""
    found = {node.mem_id: CONTROL for node in (*pre.css("button"), *_outside_the_code(pre))}
    for node in _numbers_inside(pre, found) or _numbers_beside(pre):
        found[node.mem_id] = LINE_NUMBERS
    return found


def as_laid_out(pre: LexborNode, own: Collection[int] | None = None) -> str:
    """Return the text of a <pre>, with the line breaks that its elements make.

    With `own`, it has only the text nodes with these ids, and the spaces between them.
    """
    texts = ["\n"]
    waiting: list[LexborNode | None] = [pre]  # None stands for the end of an element's line.
    while waiting:
        node = waiting.pop()
        if node is None or node.tag in _LINE_TAGS:
            if not texts[-1].endswith("\n"):
                texts.append("\n")
            if node is None:
                continue
            waiting.append(None)
        if node.is_text_node:
            text = node.text_content or ""
            if text and (own is None or text.isspace() or node.mem_id in own):
                texts.append(text)
        elif node.tag == "br":
            texts.append("\n")
        else:
            waiting += reversed(list(node.iter(include_text=True)))
    return "".join(texts).strip("\n")


def _outside_the_code(pre: LexborNode) -> list[LexborNode]:
    """Return the labels and links beside the one <code> in which a <pre> has its code."""
    code = pre.css_first("code")
    found: list[LexborNode] = []
    while code is not None and code.mem_id != pre.mem_id:
        assert code.parent is not None
        for other in code.parent.iter(include_text=True):
            if other.mem_id == code.mem_id or not (text := other.text().strip()):
                continue
            is_label = len(text) <= _LONGEST_LABEL and "\n" not in text
            if other.is_text_node or not is_label or other.css_first("code") is not None:
                return []
            if any(map(str.isalpha, text)):
                found.append(other)
        code = code.parent
    return found


def _numbers_inside(pre: LexborNode, controls: Collection[int]) -> list[LexborNode]:
    """Return the elements of one sort that open the code's lines, if they count those lines."""
    holders = (text.parent for text in _first_texts(pre))
    first = next((node for node in holders if node and node.mem_id not in controls), pre)
    names = first.attrs.get("class")
    is_marked_as_code = not _NUMBER_CLASSES.isdisjoint((names or "").split())
    if first.tag in ("pre", "code") or is_marked_as_code or not only_numbers(first.text()):
        return []
    alike = [
        node
        for node in pre.traverse()
        if node.tag == first.tag and node.attrs.get("class") == names
        if _opens_a_line(node) and only_numbers(node.text())
    ]
    numbers = " ".join(node.text() for node in alike)
    has_code = len("".join(pre.text().split())) > len("".join(numbers.split()))
    return alike if has_code and _lines_counted(numbers) > 1 else []


def _numbers_beside(pre: LexborNode) -> list[LexborNode]:
    """Return the element just before a <pre> if it has a number for each line of the code."""
    node = pre
    for _ in range(_LEVELS_TO_A_GUTTER):
        before = node.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        if before is not None:
            first = next(_first_texts(before), None)
            if first is None or not only_numbers(first.text()):
                return []
            lines = _lines_counted(before.text(separator=" "))
            return [before] if 1 < lines == as_laid_out(pre).count("\n") + 1 else []
        node = node.parent or node
    return []


def _first_texts(element: LexborNode) -> Iterator[LexborNode]:
    """Yield the text nodes at the start of an element that are more than space."""
    for node in islice(element.traverse(include_text=True), _NODES_TO_A_TEXT):
        if node.is_text_node and node.text().strip():
            yield node


def _opens_a_line(node: LexborNode) -> bool:
    before = node.prev
    return before is None or node.tag == "div" or before.tag == "br" or before.text()[-1:] == "\n"


def _lines_counted(text: str) -> int:
    """Return how many numbers the text has if it only counts upwards by one, or else 0."""
    numbers = [int(digits[:9]) for digits in re.findall(r"\d+", text)]
    counts = only_numbers(text) and all(b == a + 1 for a, b in pairwise(numbers))
    return len(numbers) if counts else 0
