"""Examine an output against a page, with no store."""

from sixway.content.markup import addresses_of, markup_of
from sixway.content.spots import Original
from sixway.content.units import cut, parse
from sixway.scoring.examination import PageText, examine
from sixway.vocabulary import KIND_CODES, TEXT


def examined(html, output, format=TEXT, url=None):
    units = cut(parse(html))
    kinds = "".join(KIND_CODES[unit.kind] for unit in units)
    page = Original(kinds, markup_of(units), lambda: addresses_of(units), url)
    return examine(PageText([unit.text for unit in units], kinds), page, output, format)
