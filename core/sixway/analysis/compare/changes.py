"""What changed between two sides: the units that only one kept or damaged, and the outputs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice, zip_longest

import numpy as np

from sixway.analysis.compare.comparison import Comparison, Pair
from sixway.scoring.counts import codes
from sixway.scoring.metrics import Floats
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.results import inspections, kept_amounts, outputs
from sixway.vocabulary import ARTICLE, BOILERPLATE, KINDS, MOST, OK, UNSCORED

CHANGES = {
    (ARTICLE, False): "newly lost",
    (BOILERPLATE, True): "newly leaked",
    (ARTICLE, True): "newly recovered",
    (BOILERPLATE, False): "no longer leaked",
    (UNSCORED, True): "newly kept, unscored",
    (UNSCORED, False): "newly left out, unscored",
}
"""By a unit's label, and whether it is kept afterwards. The worst come first."""

LOST, LEAKED = CHANGES[ARTICLE, False], CHANGES[BOILERPLATE, True]
DAMAGED, MENDED = "newly damaged", "no longer damaged"
_HARMS = (LOST, LEAKED, DAMAGED)
_OTHER_CHANGES = (*(change for change in CHANGES.values() if change not in _HARMS), MENDED)
ALL_CHANGES = (*_HARMS, *_OTHER_CHANGES)


@dataclass(frozen=True)
class ChangedUnit:
    """One unit that changed, with its page's name and its text."""

    page: str
    unit: int
    change: str
    kind: str
    text: str


@dataclass(frozen=True, eq=False)
class UnitChanges:
    """All the units that changed in a comparison."""

    comparison: Comparison
    by_page: dict[int, dict[str, list[int]]]
    """For each changed page's place among the paired pages, its units by change. A page whose
    HTML has changed is never here, since its units on one side are not those on the other."""

    @property
    def totals(self) -> dict[str, int]:
        """The number of units for each of ALL_CHANGES."""
        found = Counter[str]()
        for changes in self.by_page.values():
            found.update({change: len(positions) for change, positions in changes.items()})
        return {change: found[change] for change in ALL_CHANGES}

    @property
    def newly_failing(self) -> list[str]:
        """Pages that had an answer, and now have none."""
        paired = self.comparison.paired
        answered = paired.statuses == OK
        places = np.flatnonzero(answered[:, 0] & ~answered[:, 1]).tolist()
        return [paired.pages[place].name for place in places]

    def unjudged(self, change: str) -> int:
        """Count the units that changed in this way on pages that nobody has finished labelling."""
        pages = self.comparison.paired.pages
        own = (found for place, found in self.by_page.items() if not pages[place].scored)
        return sum(len(found.get(change, ())) for found in own)

    @cached_property
    def drops(self) -> Floats:
        """By how much each page's Score has fallen; 0 where it has none."""
        scores = self.comparison.paired.by_page("score")
        return np.nan_to_num(scores[:, 0] - scores[:, 1])

    def on_page(self, place: int) -> "UnitChanges":
        """Return the changes of the page at this place alone."""
        return UnitChanges(self.comparison, {place: self.by_page[place]})

    def pages(self) -> list[dict[str, object]]:
        """Return a row for each page whose units, status or HTML changed, the worst first."""
        paired = self.comparison.paired
        statuses = paired.statuses
        edited = {n for n, pair in enumerate(self.comparison.scored_pairs) if pair.html_changed}
        other_status = np.flatnonzero(statuses[:, 0] != statuses[:, 1]).tolist()
        rows = []
        for place in sorted({*self.by_page, *edited, *other_status}, key=self._harm):
            changes = self.by_page.get(place, {})
            counts = {change: len(changes.get(change, ())) for change in ALL_CHANGES}
            status = dict(zip(("before", "after"), statuses[place].tolist(), strict=True))
            page = {"page": paired.pages[place].name, "html_changed": place in edited}
            rows.append({**page, **status, **counts, "drop": self.drops[place]})
        return rows

    def units(
        self, store: Store, limit: int | None = None, only: Collection[str] = (), skip: int = 0
    ) -> list[ChangedUnit]:
        """Return the changed units with their texts, or `only` those with these changes.

        Harm comes first, and of that one unit from each page in turn, beginning with the worst
        page.
        """
        end = None if limit is None else skip + limit
        wanted = list(islice(self._in_order(only), skip, end))
        by_page = defaultdict(list)
        for number, (place, change, unit) in enumerate(wanted):
            by_page[place].append((number, change, unit))
        found = {}
        with store.read() as db:
            for place, changed in by_page.items():
                page = self.comparison.paired.pages[place]
                texts = unit_texts(db, page.page_id)
                for number, change, unit in changed:
                    kind = KINDS[page.kinds[unit]]
                    found[number] = ChangedUnit(page.name, unit, change, kind, texts[unit])
        return [found[number] for number in range(len(wanted))]

    def _in_order(self, only: Collection[str]) -> Iterator[tuple[int, str, int]]:
        """Yield each page's place, change and unit. Every page gives one before any its second."""
        places = sorted(self.by_page, key=self._harm)
        for changes in (_HARMS, _OTHER_CHANGES):
            chosen = [change for change in changes if not only or change in only]
            queues = (self._units_at(place, chosen) for place in places)
            yield from filter(None, chain.from_iterable(zip_longest(*queues)))

    def _units_at(self, place: int, changes: Iterable[str]) -> Iterator[tuple[int, str, int]]:
        for change in changes:
            for unit in self.by_page[place].get(change, ()):
                yield place, change, unit

    def _harm(self, place: int) -> tuple[float, int, int, int]:
        """Return the key that sorts the most harmed page first."""
        changes = self.by_page.get(place, {})
        harmed = sum(len(changes.get(change, ())) for change in _HARMS)
        return -self.drops[place], -harmed, -sum(map(len, changes.values())), place


@lru_cache(maxsize=32)
def unit_changes(store: Store, comparison: Comparison) -> UnitChanges:
    """Find the units that one side kept or damaged and the other did not."""
    ids = comparison.paired.counts["extraction_id"].astype(int)
    same_html = [not pair.html_changed for pair in comparison.scored_pairs]
    places = np.flatnonzero((ids[:, 0] != ids[:, 1]) & same_html).tolist()
    with store.read() as db:
        amounts = kept_amounts(db, ids[places].ravel())
        found = inspections(db, ids[places].ravel())
    by_page = {}
    for place in places:
        was, now = (codes(amounts[i]) >= ord(MOST) for i in ids[place].tolist())
        labels = comparison.paired.pages[place].labels
        changes: dict[str, list[int]] = {}
        for unit in np.flatnonzero(was != now).tolist():
            changes.setdefault(CHANGES[labels[unit], bool(now[unit])], []).append(unit)
        old, new = (set(found[i].damage) for i in ids[place].tolist())
        for change, damage in ((DAMAGED, new - old), (MENDED, old - new)):
            if units := sorted({unit for unit, _ in damage if was[unit] and now[unit]}):
                changes[change] = units
        if changes:
            by_page[place] = changes
    return UnitChanges(comparison, by_page)


def with_other_output(store: Store, comparison: Comparison, pairs: Iterable[Pair]) -> list[Pair]:
    """Return those of these pages whose output differs in any way, if only by a space.

    Fields count where both sides read them.
    """
    found = []
    with store.read() as db:
        for pair in pairs:
            old = int(comparison.before.count("extraction_id", pair.old))
            new = int(comparison.after.count("extraction_id", pair.new))
            if old == new:
                continue
            rows = outputs(db, [old, new])
            was, now = rows[old], rows[new]
            other_fields = was.fields and now.fields and was.fields != now.fields
            if (was.status, was.returned) != (now.status, now.returned) or other_fields:
                found.append(pair)
    return found
