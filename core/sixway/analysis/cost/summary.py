"""Each extractor's cost in a few figures, for the verdict."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from sixway.analysis.cost.footprints import MIB, latest_footprints
from sixway.analysis.cost.timings import latest_timing
from sixway.extractors import Contender
from sixway.store import Store


@dataclass(frozen=True)
class Cost:
    """A figure that was not measured is None. Times are for the usual settings, unless `exact`."""

    size_mb: float | None = None
    """In MiB, without bytecode, language extras or Node."""
    packages: int | None = None
    licence: str | None = None
    runtime_mb: float | None = None
    """Node's own size, for an extractor that needs it."""
    median_ms: float | None = None
    p95_ms: float | None = None
    cpu_hours_per_million: float | None = None
    measured_on: str | None = None
    """Such as "50 of the 181 pages of zyte". May hold a user's text."""
    suite_id: int | None = None
    tiny_pages: bool = False
    """It was timed on built-in pages, which understate what real ones cost."""
    doubt: str | None = None
    """Why the times are only a rough guide, such as "the machine was busy"."""
    ties: tuple[tuple[str, str], ...] = ()
    """The extractors and versions that are too close to it to say which is faster."""
    noisy: bool = False
    """Too noisy to rank: it has ties that a steadier timing might settle."""
    exact: bool = False
    """It was timed with these very settings."""


def latest_costs(store: Store, suite_id: int | None = None) -> dict[Hashable, Cost]:
    """By extractor and version, and by contender where it was timed with other settings.

    All times are from one sample: this suite's, if it has one.
    """
    costs: dict[Hashable, Cost] = {}
    for key, footprint in latest_footprints(store).items():
        if found := footprint.contents:
            runtime_mb = found.runtime_size / MIB if found.runtime_size else None
            costs[key] = Cost(found.size / MIB, len(found.packages), found.licence, runtime_mb)
    if (timing := latest_timing(store, suite_id)) is None:
        return costs
    usual = {
        speed: (who.name, who.version)
        for speed in timing.ranked
        if (who := speed.subject.contender) == Contender(who.name, who.version).with_params({})
    }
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
            measured_on=timing.measured_on,
            suite_id=timing.suite.id,
            tiny_pages=timing.suite.built_in,
            doubt=speed.doubt,
            ties=tuple(usual[rival] for rival in rivals),
            noisy=any(speed.doubt or rival.doubt for rival in rivals),
        )
    return costs
