"""From an extractor's HTML to Markdown or text. Every extractor that returns HTML shares these.

Each goes with a call, so it stands alone. A converter's own flaws would be blamed on the extractor,
so what Markdown cannot say as the HTML does is first said another way.
"""

from typing import Any

CONVERTER = ("html-to-markdown==4.3.1", "selectolax==1.0.2")
"""The packages that these need."""


def to_text(html: str) -> str:
    """Convert an extractor's HTML to plain text, with a line for each block."""
    from selectolax.lexbor import LexborHTMLParser

    blocks = """address article aside blockquote caption center dd details div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre
        section summary table tr ul"""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"])
    for items in tree.css("ol"):
        start = items.attrs.get("start") or ""
        own = (item for item in items.iter() if item.tag == "li")
        for number, item in enumerate(own, int(start[:9]) if start.isdecimal() else 1):
            texts = (node for node in item.traverse(include_text=True) if node.is_text_node)
            if first := next((node for node in texts if node.text().strip()), None):
                first.replace_with(f"{number}. {first.text().lstrip()}")
    for box in tree.css("li input[type=checkbox]"):
        box.insert_before("[x] " if "checked" in box.attributes else "[ ] ")
    for cell in tree.css(":is(td, th):has(img[alt])"):
        if not cell.text().strip():
            cell.insert_child(" ".join(icon.attrs.get("alt") or "" for icon in cell.css("img")))
    for block in tree.css(", ".join(blocks.split())):
        block.insert_before("\n")
        block.insert_after("\n")
    for end in tree.css("br, td, th"):
        end.insert_after("\n" if end.tag == "br" else "\t")
    return tree.body.text().strip() if tree.body else ""


def to_markdown(html: str) -> str:
    """Convert an extractor's HTML to Markdown."""
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    base = tree.css_first("base[href]")
    options = ConversionOptions(
        preprocessing=PreprocessingOptions(enabled=False),  # It would remove clutter itself.
        base_url=base.attrs.get("href") if base else None,
        extract_metadata=False,
        hidden_content="reachable",
        expand_abbreviations=False,
        include_blockquote_citations=False,
        autolinks=False,
        escape_asterisks=True,
        escape_underscores=True,
        br_in_tables=True,
        compact_tables=True,
        highlight_style="none",
        inline_data_media="drop_element",
        sub_symbol="<sub>",
        sup_symbol="<sup>",
    )
    prepare_for_markdown(tree)
    markdown = convert(tree.body.html or "", options).content or "" if tree.body else ""
    for sign in "<>[]":
        markdown = markdown.replace(as_it_is(sign), sign)
    return markdown.strip()


def as_it_is(signs: str) -> str:
    """Return private-use characters that take these signs through the converter unescaped."""
    return "".join(chr(0x10FF00 + ord(sign)) for sign in signs)


def prepare_for_markdown(tree: Any) -> None:
    """Rewrite the elements that Markdown has no syntax for, or that the converter gets wrong."""
    import re

    def texts_in(element: Any) -> list[Any]:
        nodes = element.traverse(include_text=True)
        return [node for node in nodes if node.is_text_node and node.text().strip()]

    def new(tag: str, *children: Any) -> Any:
        element = tree.create_node(tag)
        for child in children:
            element.insert_child(child, move=True)
        return element

    def become(element: Any, *nodes: Any) -> None:
        for node in nodes:
            element.insert_before(node, move=True)
        element.remove(recursive=False)

    def rename(element: Any, tag: str) -> None:
        renamed = new(tag, *list(element.iter(include_text=True)))
        for name, value in element.attributes.items():
            renamed.attrs[name] = value
        become(element, renamed)

    def keep_as_html(element: Any, is_block: bool) -> None:
        spans = ((name, element.attrs.get(name) or "") for name in ("colspan", "rowspan"))
        said = "".join(f" {name}={value}" for name, value in spans if value.isdecimal())
        left, right = as_it_is("<"), as_it_is(">")
        start, end = f"{left}{element.tag}{said}{right}", f"{left}/{element.tag}{right}"
        inside = list(element.iter(include_text=True))
        if is_block:
            become(element, new("p", start), new("div", *inside), new("p", end))
        else:
            become(element, start, *inside, end)

    for icon in tree.css(":is(td, th) :is(svg, i, span)[aria-label]"):
        if icon.tag == "svg" or not icon.text().strip():
            icon.insert_before(f" {icon.attrs['aria-label'] or ''} ")
    tree.strip_tags(["script", "style", "svg"])
    tree.unwrap_tags(["q"])
    for item in tree.css("ol > li[value]:first-child"):
        item.parent.attrs["start"] = item.attrs["value"]
    for element in tree.css("[style*=white-space]:not(pre, pre *)"):
        if re.search(r"white-space\s*:\s*(pre|break-spaces)", element.attrs.get("style")):
            for text in texts_in(element):
                first, *others = text.text().split("\n")
                become(text, first, *(part for line in others for part in (new("br"), line)))
    for code in tree.css("a code:not(pre *)"):
        for text in texts_in(code):
            text.replace_with(text.text().replace("[", as_it_is("[")).replace("]", as_it_is("]")))
    # A link cannot span blocks, so it moves to its first words.
    for link in tree.css("a:has(p, div, li, table, pre, h1, h2, h3, h4, h5, h6):not(pre *)"):
        for text in texts_in(link)[:1]:
            words = new("a", text.text())
            words.attrs["href"] = link.attrs.get("href") or ""
            become(text, words)
        rename(link, "div")
    # Stars that touch other text are not always read as emphasis.
    for marked in tree.css(":is(b, strong, i, em, del, s, strike):not(pre *, code *)"):
        before = marked.prev.text()[-1:] if marked.prev else ""
        after = marked.next.text()[:1] if marked.next else ""
        if before.strip(" \n(") or after.strip(" \n.,:;)") or marked.parent.tag == "span":
            keep_as_html(marked, is_block=False)
    # A cell is one line in Markdown. A table that holds blocks stays HTML, or was only a layout.
    for table in tree.css("table:not(pre *)"):
        groups = [group for group in table.iter() if group.tag in ("thead", "tbody", "tfoot")]
        rows = [row for group in groups for row in group.iter() if row.tag == "tr"]
        cells = [cell for row in rows for cell in row.iter() if cell.tag in ("td", "th")]
        has_header = any(cell.tag == "th" for cell in cells)
        holds_blocks = {node.tag for node in table.css("table, pre, h1, h2, h3, h4, ul, ol")[1:]}
        if not holds_blocks:
            first_row = [cell for cell in cells if cell.parent.mem_id == rows[0].mem_id]
            for cell in () if has_header else first_row:
                rename(cell, "th")
            continue
        is_layout = not has_header and not holds_blocks <= {"h4", "ul", "ol"}
        for part in (*cells, *rows, *groups, table):
            if is_layout or part.tag in ("thead", "tbody", "tfoot"):
                rename(part, "div")
            else:
                keep_as_html(part, is_block=True)


FOR_MARKDOWN = (to_markdown, as_it_is, prepare_for_markdown)
"""The functions that go with a call which converts to Markdown."""
