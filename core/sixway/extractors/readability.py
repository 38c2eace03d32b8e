"""Mozilla Readability, under Node. Its call is in node/readability/call.js."""

from pathlib import Path

from sixway.extractors.spec import Extractor, Param, Params, format_param
from sixway.vocabulary import MARKDOWN


def needs(params: Params) -> tuple[str, ...]:
    """Return the npm packages that the call imports with these settings."""
    return (str(params.get("dom", "jsdom")),)


EXTRACTOR = Extractor(
    name="readability",
    title="Readability",
    package="@mozilla/readability",
    module="@mozilla/readability",
    colour="#E8743B",
    call=Path(__file__).parent / "node" / "readability" / "call.js",
    shortcut=Path(__file__).parent / "node" / "readability" / "shortcut.js",
    shortcut_for={"@mozilla/readability": "0.6.0", "jsdom": "29.1.1"},
    needs=needs,
    two_routes=lambda params: "jsdom" in needs(params),
    fields=True,
    takes_url=True,
    html_for=MARKDOWN,
    note="Scored on `textContent`, which puts no space between blocks, so words can fuse there.",
    params=(
        # Readability takes 0 to mean the default for the first two, so they start at 1.
        Param(
            "charThreshold",
            int,
            500,
            "A shorter result triggers a looser retry. It is no minimum.",
            bounds=(1, 1_000_000),
            sweep=(1, 100, 250, 500, 1000, 2000),
        ),
        Param(
            "nbTopCandidates",
            int,
            5,
            "How many of the best containers are compared.",
            bounds=(1, 1000),
            sweep=(1, 3, 5, 10),
        ),
        Param(
            "linkDensityModifier",
            float,
            0.0,
            "Added to the link density at which a block is cleaned away.",
            bounds=(-1, 1),
            sweep=(-0.2, -0.1, 0.0, 0.1, 0.3),
        ),
        Param("disableJSONLD", bool, False, "Ignore JSON-LD metadata."),
        Param(
            "maxElemsToParse",
            int,
            0,
            "Fail on a page with more elements than this; 0 is no limit.",
            bounds=(0, 100_000_000),
            sweep=(0, 1000, 10_000),
            tunable=False,
        ),
        Param(
            "minContentLength",
            int,
            140,
            "Pre-check only: a shorter paragraph adds nothing to its score.",
            bounds=(0, 100_000),
            sweep=(20, 50, 100, 140, 200),
            tunable=False,
        ),
        Param(
            "minScore",
            float,
            20.0,
            "Pre-check only: the score that a page must pass.",
            bounds=(0, 10_000),
            sweep=(1.0, 5.0, 10.0, 15.0, 20.0, 40.0),
            tunable=False,
        ),
        Param(
            "dom",
            str,
            "jsdom",
            "The DOM. linkedom is several times faster, and parses broken HTML differently.",
            choices=("jsdom", "linkedom"),
            tunable=False,
            of_call=True,
        ),
        format_param("Markdown is its HTML through the converter."),
    ),
)
