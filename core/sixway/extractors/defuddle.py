"""Defuddle, on linkedom under Node. Its call is in node/defuddle/call.js."""

from pathlib import Path

from sixway.extractors.spec import Extractor, Param, format_param
from sixway.vocabulary import MARKDOWN, TEXT

EXTRACTOR = Extractor(
    name="defuddle",
    title="Defuddle",
    package="defuddle",
    module="defuddle/node",
    colour="#00A3B4",
    call=Path(__file__).parent / "node" / "defuddle" / "call.js",
    needs=lambda params: ("linkedom",),
    format=MARKDOWN,
    fields=True,
    takes_url=True,
    html_for=TEXT,
    note="It is given the page's URL. `useAsync: false` keeps it off the network.",
    params=(
        format_param("Text is that of its HTML, with a line for each block.", MARKDOWN),
        Param("removeExactSelectors", bool, True, "Remove what its list of clutter names exactly."),
        Param("removePartialSelectors", bool, True, "Remove what that list names in part."),
        Param("removeHiddenElements", bool, True, "Remove hidden elements."),
        Param("removeLowScoring", bool, True, "Remove blocks that score as navigation."),
        Param("removeImages", bool, False, "Remove images.", tunable=False),
        Param("contentSelector", str, None, "CSS selector of the main content.", tunable=False),
    ),
)
