"""Text that stands inside a block without being what a reader takes for its text."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from sixway.content.kinds import Attributes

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
