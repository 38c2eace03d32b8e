"""A page's text as a careful converter would give it. It shares no code with the cutter."""

import re

from bs4 import BeautifulSoup

BLOCKS = """address article aside blockquote caption dd details div dl dt figcaption figure footer
form h1 h2 h3 h4 h5 h6 header li main nav ol p section summary table ul"""


def shown_html(html):
    """Without what no reader sees, and with each formula as its TeX."""
    soup = BeautifulSoup(html, "lxml")
    for formula in soup.select(".katex, math, script[type^='math/']"):
        source = formula.find("annotation")
        tex = source.string if source else formula.get("alttext") or formula.string
        if tex and not formula.find_parent(class_="katex"):
            formula.replace_with(f" ${tex}$ ")
    for unseen in soup.select("head, script, style, rt, rp, .ln, .lineno"):
        unseen.extract()
    for cell in soup.select("[colspan]"):
        cell["colspan"] = min(int(cell["colspan"]), 50)
    return str(soup)


def as_shown(html):
    soup = BeautifulSoup(html, "lxml")
    for text in soup.find_all(string=True):
        if not text.find_parent("pre"):
            text.replace_with(re.sub(r"\s+", " ", text))
    for items in soup.find_all("ol"):
        for number, item in enumerate(items("li", recursive=False), int(items.get("start", 1))):
            first = item.find(string=lambda text: text.strip())
            first.replace_with(f"{number}. {first}")
    for tags, before, after in (
        ([*BLOCKS.split(), "pre", "tr"], "\n", "\n"),
        (["br"], "\n", ""),
        (["td", "th"], "", "\t"),
        (["sup"], "^", ""),
    ):
        for element in soup.find_all(tags):
            element.insert_before(before)
            element.insert_after(after)
    return "".join(soup.find_all(string=True))
