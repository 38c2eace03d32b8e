"""One output's damage and structure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sixway.content.alignment import Alignment
from sixway.content.inspection.damage import damaged
from sixway.content.inspection.layout import lost_layout
from sixway.content.inspection.spots import Spots
from sixway.content.inspection.structure import Structure
from sixway.content.markdown import Reading
from sixway.content.markup import Link, Markup
from sixway.vocabulary import DAMAGES, LAYOUT


@dataclass(frozen=True)
class Original:
    """What a page says of its units, besides their text."""

    kinds: str
    markup: Markup
    read_links: Callable[[], Sequence[Link]] = list
    """Only Markdown can keep a link, so they are seldom needed."""

    @cached_property
    def links(self) -> Sequence[Link]:
        return self.read_links()

    @cached_property
    def code(self) -> frozenset[int]:
        return frozenset(unit for units, _ in self.markup.code for unit in units)

    @cached_property
    def cells(self) -> frozenset[int]:
        return frozenset(n for table in self.markup.tables for *_, units in table for n in units)


@dataclass(frozen=True)
class Inspection:
    damage: list[tuple[int, str]] = field(default_factory=list)
    """A unit, and one of DAMAGES."""
    kept: dict[str, int] = field(default_factory=dict)
    """How many it kept of each of STRUCTURES."""
    failures: list[tuple[int, str]] = field(default_factory=list)
    """The first unit and the kind of each of those that is not intact."""
    destroyed: list[int] = field(default_factory=list)
    """The kept units of code and tables that have lost their layout."""

    @classmethod
    def of(cls, stored: Mapping[str, list] | None) -> "Inspection":
        """From JSON, which has lists for pairs."""
        damage, failures = (
            [(unit, kind) for unit, kind in (stored or {}).get(name, ())]
            for name in ("damage", "failures")
        )
        return cls(damage, {}, failures, (stored or {}).get("destroyed", []))


def inspect(
    page: Original, found: Alignment, amounts: str, output: str, reading: Reading | None = None
) -> Inspection:
    """`output` is the plain text that was aligned, and `reading` the Markdown that it came from."""
    spots = Spots(found, amounts, page.kinds, output)
    flattened = [unit for code in page.markup.code for unit in lost_layout(spots, *code)]
    damage = damaged(spots, page.code, page.cells, page.markup.alts) | {
        (unit, LAYOUT) for unit in flattened
    }
    structure = Structure(spots, reading)
    structure.judge(page.markup, set(flattened), page.links if reading else ())
    order = list(DAMAGES)
    return Inspection(
        sorted(damage, key=lambda each: (each[0], order.index(each[1]))),
        dict(structure.kept),
        sorted(structure.failures),
        sorted({*flattened, *structure.destroyed}),
    )
