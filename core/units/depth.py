"""Pages that are too deep or too dense for some parsers, or for all."""

import re

from lxml import etree

from core.errors import UserError

MAX_DEPTH = 5_000
MAX_TAGS = 2_000_000

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)")
# Elements that have no content, or that the next of their kind closes.
_NEVER_NEST = frozenset(
    """area base body br col dd dt embed head hr html img input li link meta option p param source
    td th tr track wbr""".split()  # noqa: SIM905
)


def check_size(html: str) -> bool:
    """Whether libxml2, the parser of four extractors, would silently cut this page short.

    Raises UserError for a page on which our own parser would take too long.
    """
    if html.count("<") > MAX_TAGS:
        raise UserError(f"It has more than {MAX_TAGS:,} tags, which is the limit.")
    parser = etree.HTMLParser(encoding="utf-8", collect_ids=False)
    etree.fromstring(html.encode(), parser)
    cut_short = any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)
    if cut_short and _deeper_than(html, MAX_DEPTH):
        raise UserError(f"Its elements nest more than {MAX_DEPTH:,} deep, which is the limit.")
    return cut_short


def _deeper_than(html: str, limit: int) -> bool:
    """An estimate from the tags alone: building the tree costs the square of its depth."""
    stack: list[str] = []
    open_now: dict[str, int] = {}
    for match in _TAG.finditer(html):
        name = match[2].lower()
        if name in _NEVER_NEST:
            continue
        if not match[1]:
            stack.append(name)
            open_now[name] = open_now.get(name, 0) + 1
            if len(stack) > limit:
                return True
        elif open_now.get(name):
            while True:
                open_now[closed := stack.pop()] -= 1
                if closed == name:
                    break
    return False
