"""markitdown, which converts the whole page: the baseline that any extractor should beat."""

from functools import cache
from typing import Any

from sixway.extractors.spec import Extractor
from sixway.vocabulary import MARKDOWN


@cache
def converter() -> Any:
    """Return the one converter, which is slow to make."""
    from markitdown import MarkItDown

    return MarkItDown()


def call_library(
    html: str, language: str | None = None, fields: bool = False
) -> str | dict[str, Any]:
    """Return the whole page as Markdown."""
    from io import BytesIO

    from markitdown import StreamInfo

    about = StreamInfo(extension=".html", charset="utf-8")
    found = converter().convert_stream(BytesIO(html.encode()), stream_info=about)
    if fields:
        return {"text": found.markdown, "title": found.title}
    return found.markdown


EXTRACTOR = Extractor(
    name="markitdown",
    title="markitdown",
    package="markitdown",
    module="markitdown",
    colour="#5B5FC7",
    pin="0.1.10",
    call=call_library,
    helpers=(converter,),
    depends_on=("markdownify", "beautifulsoup4", "magika"),
    companions={"==0.1.10": ("markdownify==1.2.4", "beautifulsoup4==4.15.0", "magika==1.0.3")},
    format=MARKDOWN,
    fields=True,
    note="It converts the whole page to Markdown, so it is a baseline. It is given no URL, with "
    "which it would treat a few sites specially. Of the fields it gives only the title.",
    params=(),
)
