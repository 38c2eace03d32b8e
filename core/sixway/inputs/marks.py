"""Cutting `data-unit` marks out of a page while leaving every other character where it is.

A parser would repair the page, so this follows just enough of the HTML tokenizer to tell a start
tag from text, comments and scripts. Every pattern is possessive or ends at the end of the input,
so nothing is scanned twice.
"""

import re
from collections.abc import Iterator

_LABELS = ("article", "boilerplate")
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL

# Begins with a literal, which lets the usual page, with no marks, through at memory speed.
_MAY_HAVE_MARKS = re.compile(r"-(?<=[dD][aA][tT][aA]-)[uU][nN][iI][tT]\s*+=")
_VALUE = r"""(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_NAME = r"[^\s/>][^\s/>=]*+"
_ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?", _FLAGS)
_TOKEN = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|(?P<slash>/?)(?P<tag>[a-z][^\s/>]*+)"
    rf"(?P<attributes>(?:[\s/]++|{_NAME}(?:\s*+=\s*+{_VALUE})?+)*+)(?P<end>>?)"
    r"|[!?/][^>]*+)",
    _FLAGS,
)
_RAW_TEXT_END = {
    tag: re.compile(rf"</{tag}[\s/>]", _FLAGS)
    for tag in ("style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")
}
_IN_SCRIPT = re.compile(r"<!(?=--)|-->|</?script[\s/>]", _FLAGS)


def cut_marks(html: str) -> tuple[str, list[str]]:
    """The page without its marks, and the values that look like a misspelt mark."""
    if not _MAY_HAVE_MARKS.search(html):
        return html, []
    pieces, others, position = [], {}, 0
    for start, end in _start_tags(html):
        if _MAY_HAVE_MARKS.search(html, start, end):
            attributes, values = _cut_from_tag(html[start:end])
            pieces += [html[position:start], attributes]
            others.update(dict.fromkeys(values))
            position = end
    return "".join([*pieces, html[position:]]), _near_misses(list(others))


def _cut_from_tag(attributes: str) -> tuple[str, list[str]]:
    pieces, others, position, unquoted = [], [], 0, False
    for attribute in _ATTRIBUTE.finditer(attributes):
        written = attribute[2] or ""
        quoted = written.startswith(('"', "'"))
        value = written[1:-1] if quoted else written
        is_unit = attribute[1].lower() == "data-unit"
        if not (is_unit and value.strip().lower() in _LABELS):
            others += [value] if is_unit else []
            unquoted = bool(written) and not quoted
            continue
        before = attributes[position : attribute.start()]
        position = attribute.end()
        following = attributes[position : position + 1]
        # The space before a mark goes with it, unless its neighbours would then run together.
        joins = unquoted if following == "/" else bool(following.strip(" \t\n"))
        pieces.append(before if joins else before.rstrip(" \t\n"))
    return "".join([*pieces, attributes[position:]]), others


def _near_misses(values: list[str]) -> list[str]:
    from difflib import get_close_matches

    return [v for v in values[:100] if get_close_matches(v[:40].lower(), _LABELS, cutoff=0.7)]


def _start_tags(html: str) -> Iterator[tuple[int, int]]:
    """Where each start tag's attributes begin and end."""
    position = foreign = 0
    while token := _TOKEN.search(html, position):
        position = token.end()
        if not token["end"]:
            continue
        tag = token["tag"].lower()
        if token["slash"]:
            foreign -= foreign > 0 and tag in ("svg", "math")
            continue
        yield token.span("attributes")
        closed = token["attributes"].endswith("/")
        if tag in ("svg", "math"):
            foreign += not closed
        elif foreign and closed:
            continue  # In SVG, unlike HTML, `<title/>` and `<style/>` are whole elements.
        elif tag == "script":
            position = _script_end(html, position)
        elif tag in _RAW_TEXT_END:
            end = _RAW_TEXT_END[tag].search(html, position)
            position = end.start() if end else len(html)
        elif tag == "plaintext":
            return


def _script_end(html: str, position: int) -> int:
    """A script may write another, as in `<!-- <script></script> -->`, without ending there."""
    commented = nested = False
    for found in _IN_SCRIPT.finditer(html, position):
        if found[0] == "<!":
            commented = True
        elif found[0] == "-->":
            commented = nested = False
        elif not found[0].startswith("</"):
            nested = commented
        elif nested:
            nested = False
        else:
            return found.start()
    return len(html)
