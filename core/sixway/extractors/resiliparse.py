"""resiliparse."""

from typing import Any

from sixway.extractors.spec import Extractor, Param


def extract(html: str, language: str | None = None, **options: Any) -> str:
    from resiliparse.extract.html2text import extract_plain_text

    if options.get("skip_elements"):
        options["skip_elements"] = [options["skip_elements"]]
    return extract_plain_text(html, **options)


def accepted() -> list[str]:
    import inspect

    from resiliparse.extract.html2text import extract_plain_text

    return list(inspect.signature(extract_plain_text).parameters)


EXTRACTOR = Extractor(
    name="resiliparse",
    title="resiliparse",
    package="resiliparse",
    module="resiliparse.extract.html2text",
    colour="#19A979",
    call=extract,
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
    ),
)
