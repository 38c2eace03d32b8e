"""A user's page as a document that can run nothing and request nothing, with its units marked.

Three things hold it in: an allow-list of markup, a content security policy, and the sandboxed
frame in which the screen shows it.
"""

import re
import secrets
from collections.abc import Sequence
from functools import lru_cache
from html import escape

import nh3

from sixway.content.shells import DATA
from sixway.content.units import parse, stored_units

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_TAGS = nh3.ALLOWED_TAGS | {"main", "section", "address", "tfoot", "fieldset", "legend", "label"}
_DROPPED_WHOLE = {"script", "title", "svg", "annotation"}
# Blocks that are not allowed as they are. Their text is still shown, and still as a block.
_AS_PLAIN_BLOCKS = re.compile(
    r"<(/?)(?:form|dialog|noscript|template|iframe|noembed|noframes|video)(?=[\s>])"
)
_PLAIN_LOOK = """
html { background: #fff; color: #1c2330; font: 15px/1.5 system-ui, sans-serif; }
body { margin: 1rem; overflow-wrap: anywhere; }
a { color: #27569b; text-decoration: underline; }
img { max-width: 8rem; max-height: 5rem; font-size: 0.75rem; color: #667; }
pre { white-space: pre-wrap; }
td, th { border: 1px solid #ccd; padding: 0.2rem 0.4rem; } table { border-collapse: collapse; }
"""


def safe_view(
    html: str,
    marks: Sequence[tuple[str, str]],
    own_styles: bool = False,
    start: int = 0,
    texts: Sequence[str] | None = None,
    apart: tuple[int, ...] = (),
) -> str:
    """Return the page as HTML that is safe to show, with its units coloured.

    `marks` has a background colour and a tooltip for each unit. The view opens at unit `start`.
    `texts` and `apart` say how the page was cut when it was stored.
    """
    body, token = _with_placeholders(html, own_styles, tuple(texts) if texts else None, apart)

    def span(match: re.Match[str]) -> str:
        if not match[1]:
            return "</span>"
        unit = int(match[1])
        colour, title = marks[unit] if unit < len(marks) else ("none", "")
        scroll = ";scroll-initial-target:nearest;scroll-margin:8rem" if unit == start else ""
        return f'<span style="background:{colour} !important{scroll}" title="{escape(title)}">'

    return (
        f'<!doctype html><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<style>{_PLAIN_LOOK}</style><body>" + re.sub(rf"{token}(\d*);", span, body)
    )


@lru_cache(maxsize=4)
def _with_placeholders(
    html: str, own_styles: bool, texts: Sequence[str] | None, apart: tuple[int, ...]
) -> tuple[str, str]:
    """Return the cleaned markup, and the unguessable token that stands around each unit in it."""
    tree = parse(html)
    token = f"u{secrets.token_hex(6)}x"
    unseen = []
    for number, unit in enumerate(stored_units(tree, texts, apart)):
        if unit.kind == DATA:
            unseen.append(f"<p>{token}{number};{escape(unit.text)}{token};</p>")
        for node in unit.nodes:
            marked = f"{token}{number};{node.text_content}{token};"
            parent = node.parent
            if node.is_text_node and parent is not None:
                # A script that holds a unit's text is a formula's source.
                (parent if parent.tag == "script" else node).replace_with(marked)
    for folded in tree.css("details"):
        folded.attrs["open"] = ""
    styling = {"class", "id", "style"} if own_styles else set()
    cleaned = nh3.clean(
        _AS_PLAIN_BLOCKS.sub(r"<\1div", tree.html or ""),
        tags=_TAGS | ({"style"} if own_styles else set()),
        clean_content_tags=_DROPPED_WHOLE | (set() if own_styles else {"style"}),
        attributes={"*": {"dir", "lang"} | styling, "img": {"alt", "src"}, "details": {"open"}},
        attribute_filter=_embedded_images_only,
        url_schemes={"data"},
        link_rel=None,
    )
    if unseen:
        cleaned += "<hr><p><i>Only in the data of the page's scripts:</i></p>" + "".join(unseen)
    return cleaned, token


def _embedded_images_only(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not value.startswith("data:image/") else value
