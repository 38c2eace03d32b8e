"""goose3."""

from typing import Any

from sixway.extractors.converters import CONVERTER, FOR_MARKDOWN, to_markdown
from sixway.extractors.languages import closest_known
from sixway.extractors.spec import (
    AddOn,
    Call,
    Extractor,
    Param,
    format_param,
    language_param,
)

# The languages for which it has stop words. It finds no text in any other.
LANGUAGES = frozenset(
    """ar be bg da de el en es et fa fi fr he hi hr hu hy id it ja ko ku lt mk nb nl no pl pt ro ru
    sl sr sv sw ta te th tr uk ur vi zh""".split()  # noqa: SIM905
)


def prepare(html: str, language: str, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the HTML and the configuration that goose3 needs for this language."""
    import re
    from importlib.util import find_spec

    from goose3 import text

    # Without a language's extra, goose3 returns no text and no error.
    segmenters = {
        "zh": (text.StopWordsChinese, "jieba", "chinese"),
        "ja": (getattr(text, "StopWordsJapanese", text.StopWords), "fugashi", "japanese"),
        "ar": (text.StopWordsArabic, "nltk", "arabic"),
    }
    if language == "ko":
        options["stopwords_class"] = text.StopWordsKorean
    if language in segmenters:
        options["stopwords_class"], module, extra = segmenters[language]
        if not find_spec(module):
            raise ImportError(f"This language needs an extra: pip install 'goose3[{extra}]'")
    # It encodes the text in the first charset that follows a <meta, which garbles what doesn't fit.
    if html.startswith("<?xml") or re.search("(?i)charset=", html):
        html = re.sub(r"(?i)<meta|\Z", r"<meta charset=utf-8>\g<0>", html, count=1)
    return html, {"use_meta_language": False, "target_language": language, **options}


def call_library(
    html: str,
    language: str = "en",
    format: str = "text",
    fields: bool = False,
    url: str | None = None,
    **options: Any,
) -> str | dict[str, Any]:
    """Return the page's article."""
    from goose3 import Goose

    html, config = prepare(html, language, options)
    with Goose(config) as goose:
        article = goose.extract(url=url, raw_html=html)
    text = article.cleaned_text
    if format == "markdown":
        from lxml.html import tostring

        # Its text comes from these nodes, in which it has marked bullets and line breaks.
        nodes = [] if article.top_node is None else article.top_node
        kept = "".join(tostring(node, encoding="unicode", with_tail=False) for node in nodes)
        text = to_markdown(kept.replace(">• ", ">").replace("\\n", "<br>"))
    if fields:
        date = article.publish_date
        return {"text": text, "title": article.title, "author": article.authors, "date": date}
    return text


def shortcut(call: Call) -> Call:
    """Return a quicker call that gives the same text.

    goose3 spends most of its time hashing the page only to name image files, compiling the same few
    selectors, and matching expressions against attributes that an element does not have.
    """
    import re
    from functools import cache

    from goose3 import configuration, utils
    from lxml.cssselect import CSSSelector

    compiled, tested = cache(CSSSelector), re.compile(r"\[re:test\((@\w+)")

    class Parser(configuration.Parser):
        @classmethod
        def css_select(cls, node: Any, selector: str) -> Any:
            return compiled(selector, translator="html")(node)

        @classmethod
        def xpath_re(cls, node: Any, expression: str) -> Any:
            return super().xpath_re(node, tested.sub(r"[\1]\g<0>", expression))

        @classmethod
        def get_elements_by_tag(
            cls,
            node: Any,
            tag: Any = None,
            attr: Any = None,
            value: Any = None,
            childs: Any = False,
        ) -> Any:
            if not (attr and value) or re.search(value, "", re.I):
                return super().get_elements_by_tag(node, tag, attr, value, childs)
            having = f'descendant-or-self::{tag or "*"}[re:test(@{attr}, "{value}", "i")]'
            found = cls.xpath_re(node, having)
            return [each for each in found if each is not node or not (tag or childs)]

    utils.fnv_1a, configuration.AVAILABLE_PARSERS["lxml"] = len, Parser
    return call


def accepted() -> list[str]:
    """Return the names of the options that the installed version has."""
    from goose3 import Configuration

    return ["format", *dir(Configuration())]


EXTRACTOR = Extractor(
    name="goose3",
    title="goose3",
    package="goose3",
    module="goose3",
    colour="#C9A100",
    call=call_library,
    helpers=(prepare, *FOR_MARKDOWN),
    converter=CONVERTER,
    fields=True,
    takes_url=True,
    shortcut=shortcut,
    shortcut_for={"goose3": "3.1.22"},
    language=lambda code: closest_known(code, LANGUAGES),
    extras=("arabic",),
    add_ons=(
        AddOn("Chinese", ("zh",), ("jieba==0.42.1",)),
        AddOn("Japanese", ("ja",), ("fugashi==1.5.2", "unidic-lite==1.0.8")),
    ),
    depends_on=("lxml", "jieba", "nltk", "pyahocorasick", "fugashi", "unidic-lite"),
    accepted=accepted,
    note="UTF-8 is declared ahead of the page's own charset, or goose3 would garble the text.",
    params=(
        Param("parse_lists", bool, True, "Keep lists."),
        Param("pretty_lists", bool, True, "Write a bullet before each list item."),
        Param("parse_headers", bool, True, "Keep headings."),
        Param("keep_footnotes", bool, True, "Keep footnote marks."),
        Param("parser_class", str, "lxml", "The HTML parser.", choices=("lxml", "soup")),
        language_param(LANGUAGES, "en", "de", "fr", "es"),
        format_param(
            "Markdown is its cleaned `top_node`, which has no links, through the converter."
        ),
    ),
)
