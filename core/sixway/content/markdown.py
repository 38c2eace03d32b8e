"""Read Markdown as its reader would: render it as GitHub does, and cut it as a page is cut."""

import re
from dataclasses import dataclass
from html import escape

from cmarkgfm import Options, markdown_to_html_with_extensions

from sixway.content.markup import Addresses, Markup, addresses_of, markup_of
from sixway.content.units import Walk, check_size, parse
from sixway.errors import UserError

# "Unsafe" keeps the HTML that stands in the Markdown.
_OPTIONS = (
    Options.CMARK_OPT_UNSAFE
    | Options.CMARK_OPT_FOOTNOTES
    | Options.CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE
)
_EXTENSIONS = ["table", "strikethrough", "tasklist", "tagfilter"]
_CALLOUT = re.compile(r"(?<=<blockquote>\n<p>)\[!(\w{1,20})\][+-]?( ?)")
_FEW_TAGS = 5000


@dataclass(frozen=True)
class Reading:
    """An output's blocks, and what its syntax says that they are."""

    blocks: list[str]
    markup: Markup
    addresses: Addresses
    callouts: list[str]
    """The titles that rendering gave its callouts, such as "Warning"."""

    @property
    def text(self) -> str:
        """The plain text, with each block on a new line."""
        return "\n".join(self.blocks)


def read_markdown(markdown: str) -> Reading:
    """Return the blocks, structures and addresses of a Markdown text. Code keeps its layout."""
    html, callouts = _rendered(markdown)
    tree = parse(html.replace("<br />\n", "<br><br>"))  # Two in a row end a block.
    for way_back in tree.css("a[data-footnote-backref]"):
        way_back.remove()
    units = Walk(tree).units()
    markup = markup_of(units, every_table=True)
    blocks = [str(unit.text) for unit in units]
    for (first, *others), text in markup.code:
        blocks[first] = text
        for other in others:
            blocks[other] = ""
    return Reading(blocks, markup, addresses_of(units), callouts)


def as_html(markdown: str) -> str:
    """Render Markdown as HTML, which is not safe to show until `safe_view` has cleaned it."""
    return _rendered(markdown)[0]


def _rendered(markdown: str) -> tuple[str, list[str]]:
    """Return the HTML, and the titles of its callouts. What nests past the limit stays text."""
    titles = []

    def title(callout: re.Match[str]) -> str:
        if callout[2]:  # A title of its own follows.
            return ""
        titles.append(callout[1].capitalize())
        return f"{titles[-1]}<br><br>"

    storable = markdown.encode(errors="replace").decode()
    html = markdown_to_html_with_extensions(storable, _OPTIONS, _EXTENSIONS)
    try:
        if html.count("<") > _FEW_TAGS:
            check_size(html)
    except UserError:
        html = "<p>" + escape(storable).replace("\n", "<p>")
    return "<body>" + _CALLOUT.sub(title, html), titles
