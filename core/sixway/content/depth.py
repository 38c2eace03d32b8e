"""Pages that are too deep or too dense for some parsers, or for all."""

import re
from collections import Counter

from lxml import etree

from sixway.errors import UserError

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
