"""The extractors that Sixway knows. A seventh needs its own file and a place in this list."""

from sixway.errors import UserError
from sixway.extractors import goose3, justext, newspaper4k, readability, resiliparse, trafilatura
from sixway.extractors.spec import Extractor

EXTRACTORS: dict[str, Extractor] = {
    module.EXTRACTOR.name: module.EXTRACTOR
    for module in (readability, trafilatura, resiliparse, newspaper4k, goose3, justext)
}


def extractor_named(name: str) -> Extractor:
    try:
        return EXTRACTORS[name.strip().lower()]
    except KeyError:
        known = ", ".join(EXTRACTORS)
        raise UserError(f"There is no extractor {name!r}. Choose from: {known}.") from None
