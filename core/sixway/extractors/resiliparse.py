"""resiliparse."""

from typing import Any

from sixway.extractors.converters import CONVERTER, FOR_MARKDOWN, to_markdown
from sixway.extractors.spec import Extractor, Param, format_param


def call_library(
    html: str, language: str | None = None, format: str = "text", **options: Any
) -> str:
    """Return the page's article."""
    from resiliparse.extract.html2text import extract_plain_text

    if options.get("skip_elements"):
        options["skip_elements"] = [options["skip_elements"]]
    if format == "markdown":
        options = {"links": True, **options, "preserve_formatting": "minimal_html"}
        return to_markdown(extract_plain_text(html, **options))
    return extract_plain_text(html, **options)


def accepted() -> list[str]:
    """Return the names of the options that the installed version has."""
    import inspect

    from resiliparse.extract.html2text import extract_plain_text

    has_html = "minimal_html" in (extract_plain_text.__doc__ or "")
    names = list(inspect.signature(extract_plain_text).parameters)
    return [*names, "format"] if has_html else names


EXTRACTOR = Extractor(
    name="resiliparse",
    title="resiliparse",
    package="resiliparse",
    module="resiliparse.extract.html2text",
    colour="#19A979",
    call=call_library,
    helpers=FOR_MARKDOWN,
    converter=CONVERTER,
    accepted=accepted,
    preset={"main_content": True},
    note="Runs with `main_content=True`, which is not its default: that returns the whole page.",
    params=(
        Param("main_content", bool, False, "Keep the main content only, not the whole page."),
        Param("preserve_formatting", bool, True, "Keep line breaks.", tunable=False),
        Param("alt_texts", bool, True, "Keep images' alternative texts."),
        Param("post_meta", bool, True, "Keep bylines, dates and tags."),
        Param("comments", bool, True, "Keep readers' comments."),
        Param("list_bullets", bool, True, "Write bullets and numbers before list items."),
        Param("links", bool, False, "Write each link's address after it.", tunable=False),
        Param("form_fields", bool, False, "Keep form fields and buttons."),
        Param("noscript", bool, False, "Keep the content of <noscript>."),
        Param(
            "hidden_elements",
            bool,
            False,
            "Keep elements whose class name says that they are hidden. It covers only class names, "
            "and not `hidden`, `aria-hidden` or a style.",
        ),
        Param("skip_elements", str, None, "CSS selector of elements to skip.", tunable=False),
        format_param("Markdown is its `minimal_html`, which has no tables, through the converter."),
    ),
)
