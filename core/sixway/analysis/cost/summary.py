"""Each extractor's cost in a few figures for the verdict, and a run's quality against cost."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sixway.analysis.cost.footprints import MIB, latest_footprints
from sixway.analysis.cost.speed import Timing, latest_timing
from sixway.extractors import Contender
from sixway.runs.results import Results
from sixway.scoring.figures import Figures
from sixway.store import Store
from sixway.store.costs import Footprint


@dataclass(frozen=True)
class Cost:
    """What one extractor costs.

    A figure that was not measured is None. Times are for the usual settings, unless `exact`.
    """

    size_mb: float | None = None
    """In MiB, without bytecode, language extras or Node."""
    packages: int | None = None
    licence: str | None = None
    runtime_mb: float | None = None
    """Node's own size, for an extractor that needs it."""
    median_ms: float | None = None
    p95_ms: float | None = None
    cpu_hours_per_million: float | None = None
    suite_id: int | None = None
    """The suite on whose pages it was timed."""
    tiny_pages: bool = False
    """It was timed on built-in pages, which understate what real ones cost."""
    doubt: str | None = None
    """Why the times are only a rough guide, as in `Speed.doubt`."""
    ties: tuple[tuple[str, str], ...] = ()
    """The extractors and versions that are too close to it to say which is faster."""
    noisy: bool = False
    """Too noisy to rank: it has ties that a steadier timing might settle."""
    exact: bool = False
    """It was timed with these very settings."""


@dataclass(frozen=True, eq=False)
class Front:
    """One figure of quality against one cost, and the contenders on their Pareto front.

    Everything here is true of `field` only, which may lack the run's best contender.
    """

    quality: Figures
    costs: Mapping[int, float]
    """By slot."""
    too_close: Callable[[int, int], bool]
    """Whether two slots' costs cannot be told apart."""

    @cached_property
    def field(self) -> list[int]:
        """The slots that have both a figure and a cost, best in quality first."""
        return [slot for slot in self.quality.ranking if slot in self.costs]

    @property
    def left_out(self) -> list[int]:
        """The slots that have a figure but no cost."""
        return [slot for slot in self.quality.ranking if slot not in self.costs]

    @property
    def ahead(self) -> list[int]:
        """The slots that are left out although their figure is better than any in the field."""
        return [slot for slot in self.left_out if self.merit(slot) > self.merit(self.field[0])]

    @cached_property
    def by_cost(self) -> list[int]:
        """The field, cheapest first."""
        return sorted(self.field, key=self.costs.__getitem__)

    @property
    def cheapest(self) -> list[int]:
        """The cheapest slot, then those that cannot be told from it."""
        first, *rest = self.by_cost
        return [first, *(slot for slot in rest if self.too_close(first, slot))]

    @cached_property
    def on_front(self) -> list[int]:
        """The slots that no other beats, cheapest first."""
        return [
            slot
            for slot in self.by_cost
            if not any(self._beats(other, slot) for other in self.field)
        ]

    @property
    def near_front(self) -> list[int]:
        """The slots off the front that tie in quality with the best of it that costs no more."""
        near = []
        for slot in self.by_cost:
            if slot not in self.on_front:
                no_dearer = [each for each in self.on_front if self.costs[each] <= self.costs[slot]]
                if self.quality.tied(slot, no_dearer[-1]):
                    near.append(slot)
        return near

    def merit(self, slot: int) -> float:
        """Return the slot's figure, signed so that more is better."""
        value = round(float(self.quality.values[slot]), 9)
        return value if self.quality.metric.higher_is_better else -value

    def _beats(self, one: int, other: int) -> bool:
        """Return whether one slot is as good in both respects, and better in at least one."""
        saving = self.costs[other] - self.costs[one]
        gain = self.merit(one) - self.merit(other)
        return saving >= 0 and gain >= 0 and (saving > 0 or gain > 0)


def latest_costs(store: Store, suite_id: int | None = None) -> dict[Hashable, Cost]:
    """Return the stored costs, by extractor and version, or by contender for other settings.

    All times are from one sample: this suite's, if it has one.
    """
    costs: dict[Hashable, Cost] = {}
    for key, footprint in latest_footprints(store).items():
        if found := footprint.contents:
            runtime_mb = found.runtime_size / MIB if found.runtime_size else None
            costs[key] = Cost(found.size / MIB, len(found.packages), found.licence, runtime_mb)
    timing = latest_timing(store, suite_id)
    if timing is None:
        return costs
    usual = {}
    for speed in timing.ranked:
        who = speed.subject.contender
        if who == Contender(who.name, who.version).with_params({}):
            usual[speed] = (who.name, who.version)
    sizes = dict(costs)
    for speed in timing.ranked:
        who = speed.subject.contender
        rivals = [rival for rival in timing.ties(speed) if rival in usual]
        costs[usual.get(speed, who)] = replace(
            sizes.get((who.name, who.version), Cost()),
            exact=speed not in usual,
            median_ms=speed.median_ms,
            p95_ms=speed.p95_ms,
            cpu_hours_per_million=speed.cpu_hours_per_million,
            suite_id=timing.suite.id,
            tiny_pages=timing.suite.built_in,
            doubt=speed.doubt,
            ties=tuple(usual[rival] for rival in rivals),
            noisy=any(speed.doubt or rival.doubt for rival in rivals),
        )
    return costs


def speed_front(results: Results, quality: Figures, timing: Timing | None) -> Front:
    """Set a run's quality against the time for the median page, in ms.

    A contender has a time only if it was timed with its own parameters.
    """
    timed = {speed.subject.contender: speed for speed in (timing.ranked if timing else ())}
    speeds = {c.slot: timed[c.contender] for c in results.contenders if c.contender in timed}
    costs = {slot: speed.median_ms for slot, speed in speeds.items()}
    return Front(quality, costs, lambda a, b: speeds[a].overlaps(speeds[b]))


def size_front(results: Results, quality: Figures, footprints: Iterable[Footprint]) -> Front:
    """Set a run's quality against the size of each install, in bytes."""
    sized = {(f.contender.name, f.contender.version): f.contents for f in footprints}
    costs = {}
    for each in results.contenders:
        contents = sized.get((each.extractor, each.version))
        if contents and not each.predictions:
            costs[each.slot] = float(contents.size)
    return Front(quality, costs, lambda a, b: costs[a] == costs[b])
