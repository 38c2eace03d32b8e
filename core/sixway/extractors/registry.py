"""The extractors that Sixway knows. Another needs its own file and a place in a list here."""

from collections import ChainMap

from sixway.errors import UserError
from sixway.extractors import (
    defuddle,
    goose3,
    justext,
    markitdown,
    newspaper4k,
    readability,
    readability_lxml,
    resiliparse,
    trafilatura,
)
from sixway.extractors.spec import Extractor

EXTRACTORS: dict[str, Extractor] = {
    module.EXTRACTOR.name: module.EXTRACTOR
    for module in (readability, trafilatura, resiliparse, newspaper4k, goose3, justext)
}
"""The six, which are the default."""
FURTHER: dict[str, Extractor] = {
    module.EXTRACTOR.name: module.EXTRACTOR for module in (defuddle, readability_lxml, markitdown)
}
"""These are installed on first use."""
BUILT_IN = ChainMap(FURTHER, EXTRACTORS)


def extractor_named(name: str) -> Extractor:
    try:
        return BUILT_IN[name.strip().lower()]
    except KeyError:
        known = ", ".join(BUILT_IN)
        raise UserError(f"There is no extractor {name!r}. Choose from: {known}.") from None


def usual_place(name: str) -> int:
    """For sorting. The user's own come last."""
    return [*BUILT_IN, name].index(name)
