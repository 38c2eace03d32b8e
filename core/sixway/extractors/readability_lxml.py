"""readability-lxml."""

from typing import Any

from sixway.extractors.converters import CONVERTER, FOR_MARKDOWN, to_markdown, to_text
from sixway.extractors.spec import Extractor, Param, format_param


def call_library(
    html: str,
    language: str | None = None,
    format: str = "text",
    fields: bool = False,
    **options: Any,
) -> str | dict[str, Any]:
    """Return the page's article."""
    from readability import Document

    summary = Document(html, **options).summary()
    text = to_markdown(summary) if format == "markdown" else to_text(summary)
    if fields:
        whole = Document(html)
        title, author = whole.short_title(), getattr(whole, "author", str)()
        return {"text": text, "title": title, "author": author.replace("[no-author]", "")}
    return text


def accepted() -> list[str]:
    """Return the names of the options that the installed version has."""
    import inspect

    from readability import Document

    return ["format", *inspect.signature(Document).parameters]


EXTRACTOR = Extractor(
    name="readability-lxml",
    title="readability-lxml",
    package="readability-lxml",
    module="readability",
    colour="#9C6644",
    pin="0.9",
    call=call_library,
    helpers=(*FOR_MARKDOWN, to_text),
    converter=CONVERTER,
    depends_on=("lxml", "lxml_html_clean"),
    companions={"==0.9": ("lxml==6.2.1", "lxml_html_clean==0.4.9"), "<0.9": ("lxml_html_clean",)},
    accepted=accepted,
    fields=True,
    takes_url=True,
    note="It returns HTML, whose text is taken with a line for each block. It gives no date.",
    params=(
        format_param("Markdown is its HTML through the converter."),
        Param(
            "min_text_length",
            int,
            25,
            "A shorter paragraph adds nothing to its container's score.",
            bounds=(0, 100_000),
            sweep=(10, 25, 50, 100),
        ),
        Param(
            "retry_length",
            int,
            250,
            "A shorter result triggers a looser retry.",
            bounds=(0, 1_000_000),
            sweep=(0, 100, 250, 500, 1000),
        ),
    ),
)
