"""Read Markdown as CommonMark does, so that its syntax and its links' targets are no words."""

import re
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import Any

from sixway.content.markup import Link, Markup, links_in, markup_of
from sixway.content.units import Walk, parse

# Converters leave these as HTML. Any other, such as <T> or <script>, is text that was not escaped.
_is_markup = re.compile(
    r"\s*<(?:!--|/?(?:a|abbr|audio|b|blockquote|br|caption|center|cite|code|col|colgroup|dd|del"
    r"|details|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|math|ol|p"
    r"|picture|pre|s|small|source|span|strong|sub|summary|sup|svg|table|tbody|td|tfoot|th|thead|tr|u"
    r"|ul|video)[\s/>])",
    re.I,
).match
# What is left of a link whose text has several blocks, or whose target has a space.
_LOOSE_TARGET = re.compile(r"\]\((?:[a-z]{2,10}:|[./#?])(?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)")


@dataclass(frozen=True)
class Reading:
    """An output's blocks, and what its syntax says that they are."""

    blocks: list[str]
    markup: Markup
    links: list[Link]

    @property
    def text(self) -> str:
        """The plain text, with each block on a new line."""
        return "\n".join(self.blocks)


def read_markdown(markdown: str) -> Reading:
    """Return the blocks, structures and links of a Markdown text. Code keeps its layout."""
    units = Walk(parse(as_html(markdown, "<br><br>"))).units()
    markup = markup_of(units, every_table=True)
    blocks = [str(unit.text) for unit in units]
    for (first, *others), text in markup.code:
        blocks[first] = text.strip("\n")
        for other in others:
            blocks[other] = ""
    return Reading(blocks, markup, links_in(units))


def as_html(markdown: str, line_break: str = "\n") -> str:
    """Render Markdown as HTML, which is not safe to show until `safe_view` has cleaned it."""
    return "<body>" + _parser().render(markdown, {"line_break": line_break})


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    def raw(_: Any, tokens: Any, at: int, *rest: Any) -> str:
        token = tokens[at]
        if _is_markup(token.content):
            return token.content
        return f"<p>{escape(token.content)}</p>" if token.block else escape(token.content)

    def text(_: Any, tokens: Any, at: int, *rest: Any) -> str:
        return escape(_LOOSE_TARGET.sub("] ", tokens[at].content))

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    for rule in ("html_block", "html_inline"):
        parser.add_render_rule(rule, raw)
    parser.add_render_rule("text", text)
    parser.add_render_rule("image", lambda *_: " ")
    parser.add_render_rule("softbreak", lambda *given: given[-1]["line_break"])
    return parser
