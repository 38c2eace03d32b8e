"""The units that one side kept and the other did not."""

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
ALL_CHANGES = (LOST, LEAKED, DAMAGED, *list(CHANGES.values())[2:], MENDED)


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
    """For each changed page's place among the paired pages, its units by change. A page whose
    HTML has changed is never here, since its units on one side are not those on the other."""

    @property
    def totals(self) -> dict[str, int]:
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

    def unjudged(self, *changes: str) -> int:
        """How many units changed so on pages that nobody has finished labelling."""
        pages = self.comparison.paired.pages
        own = (found for place, found in self.by_page.items() if not pages[place].scored)
        return sum(len(found.get(change, ())) for found in own for change in changes)

    @cached_property
    def drops(self) -> Floats:
        """By how much each page's Score has fallen; 0 where it has none."""
        scores = self.comparison.paired.by_page("score")
        return np.nan_to_num(scores[:, 0] - scores[:, 1])

    def on_page(self, place: int) -> "UnitChanges":
        return UnitChanges(self.comparison, {place: self.by_page[place]})

    def pages(self) -> list[dict[str, object]]:
        """One row for each page whose units, status or HTML changed, the most harmed first."""
        paired, rows = self.comparison.paired, []
        statuses = paired.statuses
        edited = {n for n, pair in enumerate(self.comparison.scored_pairs) if pair.html_changed}
        other_status = np.flatnonzero(statuses[:, 0] != statuses[:, 1]).tolist()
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
        """With their texts: harm first, and of that one from each page in turn, the worst first."""
        wanted = list(islice(self._in_order(only), skip, None if limit is None else skip + limit))
        pages, found = self.comparison.paired.pages, dict[int, ChangedUnit]()
        by_page = defaultdict(list)
        for number, (place, change, unit) in enumerate(wanted):
            by_page[place].append((number, change, unit))
        with store.read() as db:
            for place, changed in by_page.items():
                page, texts = pages[place], unit_texts(db, pages[place].page_id)
                for number, change, unit in changed:
                    kind = KINDS[page.kinds[unit]]
                    found[number] = ChangedUnit(page.name, unit, change, kind, texts[unit])
        return [found[number] for number in range(len(wanted))]

    def _in_order(self, only: Collection[str]) -> Iterator[tuple[int, str, int]]:
        """Every harmed page gives one unit before any gives its second."""
        places, harms = sorted(self.by_page, key=self._harm), ALL_CHANGES[:3]
        for changes in (harms, [change for change in ALL_CHANGES if change not in harms]):
            chosen = [change for change in changes if change in (only or changes)]
            queues = (
                [(place, c, unit) for c in chosen for unit in self.by_page[place].get(c, ())]
                for place in places
            )
            yield from filter(None, chain.from_iterable(zip_longest(*queues)))

    def _harm(self, place: int) -> tuple[float, int, int, int]:
        changes = self.by_page.get(place, {})
        harmed = sum(len(changes.get(change, ())) for change in ALL_CHANGES[:3])
        return -self.drops[place], -harmed, -sum(map(len, changes.values())), place


@lru_cache(maxsize=32)
def unit_changes(store: Store, comparison: Comparison) -> UnitChanges:
    ids = comparison.paired.counts["extraction_id"].astype(int)
    same_html = [not pair.html_changed for pair in comparison.scored_pairs]
    places = np.flatnonzero((ids[:, 0] != ids[:, 1]) & same_html).tolist()
    with store.read() as db:
        amounts, found = kept_amounts(db, ids[places].ravel()), inspections(db, ids[places].ravel())
    by_page = {}
    for place in places:
        was, now = (codes(amounts[i]) >= ord(MOST) for i in ids[place].tolist())
        labels, changes = comparison.paired.pages[place].labels, dict[str, list[int]]()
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
