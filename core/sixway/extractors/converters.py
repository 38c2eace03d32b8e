"""From an extractor's HTML to Markdown or text. Each goes with a call, so it stands alone.

A converter's own flaws would be blamed on the extractor, so the known ones are mended here.
"""

from typing import Any

MARKDOWNIFY = "markdownify==1.2.4"


def to_markdown(html: str) -> str:
    """Convert an extractor's HTML to Markdown."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    def fenced(pre: Any, *_: Any, **__: Any) -> str:
        for end in reversed(pre.select("br, div, p")):
            end.insert_after("" if end.get_text().endswith("\n") else "\n")
        fence = "`````" if "```" in (code := pre.get_text().strip("\n")) else "```"
        return f"\n\n{fence}\n{code}\n{fence}\n\n" if code.strip() else ""

    soup = BeautifulSoup(html, "html.parser")
    # A cell is one line in Markdown, so a table that lays out blocks is unwrapped.
    for table in soup.select("table:has(table, pre, h1, h2, h3)"):
        parts = [part for part in table(["tr", "td", "th"]) if part.find_parent("table") is table]
        for part in [table, *parts]:
            part.name = "div"
    for part in soup(["dl", "dt", "dd"]):  # CommonMark has no lists of definitions.
        part.name = "div"
    # A link cannot span blocks, so it moves to its first words.
    for link in soup.select("a[href]:has(p, div, li, table, pre, h1, h2, h3, h4, h5, h6)"):
        if words := link.find(string=lambda text: bool(text and text.strip())):
            words.wrap(soup.new_tag("a", href=str(link["href"])))
        link.unwrap()
    converter: Any = MarkdownConverter(
        heading_style="atx", escape_misc=True, sub_symbol="<sub>", sup_symbol="<sup>"
    )
    converter.convert_pre = fenced
    return converter.convert_soup(soup).strip()


def to_text(html: str) -> str:
    """Convert an extractor's HTML to plain text, with a line for each block."""
    import lxml.html

    # `text_content()` alone would run blocks together.
    tree = lxml.html.fromstring(html)
    blocks = "p div li dt dd tr pre blockquote figcaption caption summary h1 h2 h3 h4 h5 h6"
    for block in tree.iter(*blocks.split()):
        block.text, block.tail = f"\n{block.text or ''}", f"\n{block.tail or ''}"
    for end in tree.iter("br", "td", "th"):
        end.tail = ("\n" if end.tag == "br" else "\t") + (end.tail or "")
    return tree.text_content().strip()
