"""The units that one side kept and the other did not."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice

import numpy as np

from sixway.analysis.compare.comparison import Comparison
from sixway.scoring.unit_counts import codes
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.results import kept_amounts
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


@dataclass(frozen=True)
class ChangedUnit:
    page: str
    unit: int
    change: str
    kind: str
    text: str


@dataclass(frozen=True, eq=False)
class UnitChanges:
    comparison: Comparison
    by_page: dict[int, dict[str, list[int]]]
    """For each changed page's place among the paired pages, its units by change."""

    @property
    def totals(self) -> dict[str, int]:
        found = Counter[str]()
        for changes in self.by_page.values():
            found.update({change: len(positions) for change, positions in changes.items()})
        return {change: found[change] for change in CHANGES.values()}

    @property
    def newly_failing(self) -> list[str]:
        """Pages that had an answer, and now have none."""
        paired = self.comparison.paired
        answered = paired.statuses == OK
        places = np.flatnonzero(answered[:, 0] & ~answered[:, 1]).tolist()
        return [paired.pages[place].name for place in places]

    def on_page(self, place: int) -> "UnitChanges":
        return UnitChanges(self.comparison, {place: self.by_page[place]})

    def pages(self) -> list[dict[str, object]]:
        """One row for each page whose units or status changed, the most harmed first."""
        paired, rows = self.comparison.paired, []
        statuses = paired.statuses
        places = {*self.by_page, *np.flatnonzero(statuses[:, 0] != statuses[:, 1]).tolist()}
        for place in sorted(places, key=self._harm):
            changes = self.by_page.get(place, {})
            counts = {change: len(changes.get(change, ())) for change in CHANGES.values()}
            status = dict(zip(("before", "after"), statuses[place].tolist(), strict=True))
            rows.append({"page": paired.pages[place].name, **status, **counts})
        return rows

    def units(
        self, store: Store, limit: int | None = None, only: Collection[str] = (), skip: int = 0
    ) -> list[ChangedUnit]:
        """With their texts: the worst change first, and within it the most harmed page."""
        wanted = islice(self._in_order(only), skip, None if limit is None else skip + limit)
        pages, found = self.comparison.paired.pages, []
        with store.read() as db:
            for place, changed in groupby(wanted, key=lambda entry: entry[0]):
                page, texts = pages[place], unit_texts(db, pages[place].page_id)
                found += [
                    ChangedUnit(page.name, unit, change, KINDS[page.kinds[unit]], texts[unit])
                    for _, change, unit in changed
                ]
        return found

    def _in_order(self, only: Collection[str]) -> Iterator[tuple[int, str, int]]:
        places = sorted(self.by_page, key=self._harm)
        for change in only or CHANGES.values():
            for place in places:
                for unit in self.by_page[place].get(change, ()):
                    yield place, change, unit

    def _harm(self, place: int) -> tuple[int, int, int]:
        changes = self.by_page.get(place, {})
        harmed = len(changes.get(LOST, ())) + len(changes.get(LEAKED, ()))
        return -harmed, -sum(map(len, changes.values())), place


@lru_cache(maxsize=32)
def unit_changes(store: Store, comparison: Comparison) -> UnitChanges:
    ids = comparison.paired.counts["extraction_id"].astype(int)
    places = np.flatnonzero(ids[:, 0] != ids[:, 1]).tolist()
    with store.read() as db:
        amounts = kept_amounts(db, ids[places].ravel())
    by_page = {}
    for place in places:
        was, now = (codes(amounts[i]) >= ord(MOST) for i in ids[place].tolist())
        labels, changes = comparison.paired.pages[place].labels, dict[str, list[int]]()
        for unit in np.flatnonzero(was != now).tolist():
            changes.setdefault(CHANGES[labels[unit], bool(now[unit])], []).append(unit)
        if changes:
            by_page[place] = changes
    return UnitChanges(comparison, by_page)
