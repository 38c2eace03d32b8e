"""Find a stored page's units in its markup again, even if an earlier version cut them."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

from selectolax.lexbor import LexborHTMLParser

from sixway.content.alignment import UnitIndex, align
from sixway.content.units import Unit, cut


def stored_units(
    tree: LexborHTMLParser, texts: Sequence[str] | None, apart: Collection[int] = ()
) -> list[Unit]:
    """One for each of the texts. One that is not found has no nodes."""
    units = cut(tree, apart)
    if texts is None or [unit.text for unit in units] == list(texts):
        return units
    found = align(UnitIndex(texts), "\n".join(unit.text for unit in units))
    sources: dict[int | None, Unit] = {}
    unused = set(range(len(units)))
    for claim in found.claims:
        for start, end in claim.spans:
            first, last = (bisect_right(found.letters.line_starts, at) for at in (start, end - 1))
            for place in range(first - 1, last):
                new = units[place]
                empty = Unit("", new.kind, new.block, [], new.link_chars)
                sources.setdefault(claim.unit, empty).nodes += new.nodes * (place in unused)
                unused.discard(place)
    block, stored = tree.body or tree.root, []
    assert block is not None
    for place, text in enumerate(texts):
        unit = sources.get(place) or Unit("", "paragraph", block, [], 0)
        unit.text, block = text, unit.block
        stored.append(unit)
    return stored
