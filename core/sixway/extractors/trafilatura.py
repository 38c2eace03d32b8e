"""trafilatura."""

from typing import Any

from sixway.extractors.spec import Extractor, Param, format_param


def call_library(
    html: str,
    language: str | None = None,
    format: str = "text",
    fields: bool = False,
    url: str | None = None,
    **options: Any,
) -> str | dict[str, Any]:
    """Return the page's article."""
    import trafilatura

    if "min_extracted_size" in options:
        import copy

        config = options["config"] = copy.deepcopy(trafilatura.settings.DEFAULT_CONFIG)
        config["DEFAULT"]["MIN_EXTRACTED_SIZE"] = str(options.pop("min_extracted_size"))
    if format == "markdown":
        options["output_format"] = "markdown"
    text = trafilatura.extract(html, url=url, **options) or ""
    if fields:
        # Apart, since `with_metadata` changes the text.
        about = trafilatura.extract_metadata(html, default_url=url)
        title, author, date = (getattr(about, key, None) for key in ("title", "author", "date"))
        return {"text": text, "title": title, "author": author and author.split("; "), "date": date}
    return text


def accepted() -> list[str]:
    """Return the names of the options that the installed version has."""
    import inspect

    import trafilatura

    names = list(inspect.signature(trafilatura.extract).parameters)
    if "markdown" in inspect.getsource(trafilatura.core):
        names.append("format")
    return names + list(trafilatura.settings.DEFAULT_CONFIG["DEFAULT"] if "config" in names else ())


# `deduplicate` is left out: its cache outlives the call, so one page would change another's text.
EXTRACTOR = Extractor(
    name="trafilatura",
    title="trafilatura",
    package="trafilatura",
    module="trafilatura",
    colour="#3B82D9",
    call=call_library,
    depends_on=("lxml", "justext"),
    companions={"<=2.2.0": ("justext==3.0.2",)},  # It brings lxml_html_clean, which some need.
    accepted=accepted,
    fields=True,
    takes_url=True,
    params=(
        Param("favor_precision", bool, False, "Prefer less text that is surely the article."),
        Param("favor_recall", bool, False, "Prefer more text. Wins if both preferences are set."),
        Param("fast", bool, False, "Skip the fallback extractors."),
        Param("include_comments", bool, True, "Keep readers' comments."),
        Param("include_tables", bool, True, "Keep tables."),
        Param("include_links", bool, False, "Write links as Markdown.", tunable=False),
        Param("include_images", bool, False, "Write images as Markdown.", tunable=False),
        Param("include_formatting", bool, False, "Write emphasis as Markdown.", tunable=False),
        Param(
            "min_extracted_size",
            int,
            250,
            "A shorter result triggers the fallbacks (MIN_EXTRACTED_SIZE in its config).",
            bounds=(0, 1_000_000),
            sweep=(50, 100, 250, 500, 1000),
        ),
        Param("prune_xpath", str, None, "XPath of elements to remove first.", tunable=False),
        format_param(
            "Markdown is its own. Links need `include_links`, which also changes its text."
        ),
    ),
)
