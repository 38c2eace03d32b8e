"""The stored costs as plain rows. Tables, charts and exports all read these."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from sqlalchemy import select

from sixway.analysis.cost.footprints import MIB, Footprint
from sixway.analysis.cost.records import DOCUMENTED, Subject, label_of
from sixway.analysis.cost.speed import Speed
from sixway.analysis.cost.timings import Timing
from sixway.extractors import Contender
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.store.schema import entries
from sixway.store.suites import chunks
from sixway.vocabulary import EMPTY, ERROR, TIMEOUT

Row = dict[str, Any]


def footprint_rows(footprints: Iterable[Footprint]) -> list[Row]:
    """Of those that were installed."""
    return [
        {
            **_who(footprint.contender),
            "packages": len(found.packages),
            "size_mb": found.size / MIB,
            "allocated_mb": _mib(found.allocated_size),
            "bytecode_mb": _mib(found.bytecode_size),
            "extras_mb": _mib(found.extras_size),
            "runtime": found.runtime,
            "runtime_mb": _mib(found.runtime_size),
            "licence": found.licence,
            "measured": footprint.measured,
        }
        for footprint in footprints
        if (found := footprint.contents)
    ]


def package_rows(footprints: Iterable[Footprint]) -> list[Row]:
    return [
        {
            "label": label_of(footprint.contender),
            "package": package.name,
            "version": package.version,
            "size_mb": package.size / MIB,
            "licence": package.licence,
        }
        for footprint in footprints
        for package in (footprint.contents.packages if footprint.contents else ())
    ]


def speed_rows(timing: Timing) -> list[Row]:
    return [_speed_row(timing, speed) for speed in timing.speeds]


def _speed_row(timing: Timing, speed: Speed) -> Row:
    subject, ranked = speed.subject, speed in timing.ranked
    dom_ms, parse_ms = speed.split_ms or (None, None)
    least_hours, most_hours = speed.cpu_hours_interval or (None, None)
    slowest = int(speed.page_ms.argmax())
    steady = {
        "median_ms": speed.median_ms,
        "median_low_ms": speed.range_ms[0],
        "median_high_ms": speed.range_ms[1],
        "spread": speed.spread,
        "p95_ms": speed.p95_ms,
        "slowest_ms": float(speed.page_ms[slowest]),
        "slowest_page": slowest,
        "dom_ms": dom_ms,
        "parse_ms": parse_ms,
        "slowest_failed": speed.page_statuses[slowest] in (ERROR, TIMEOUT),
        "cpu_hours_per_million": speed.cpu_hours_per_million,
        "cpu_hours_low": least_hours,
        "cpu_hours_high": most_hours,
    }
    row = {
        **_subject(subject),
        "installed": subject.installed,
        "runtime": subject.runtime,
        "measured": speed.measured,
        "repeats": len(subject.repeats),
        "pages": len(speed.sizes),
        "failed_pages": speed.failed_pages,
        "empty_pages": speed.page_statuses.count(EMPTY),
        **(steady if speed.has_figures else dict.fromkeys(steady)),
        "doubt": speed.doubt,
        "ties": [rival.subject.label for rival in timing.ties(speed)] if ranked else [],
        "too_noisy_to_rank": ranked and timing.too_noisy(speed),
    }
    parts = {
        name: speed.each(f"{name}_seconds") * 1000 for name in ("start", "import", "first_call")
    }
    for name, unit, values in [
        *((n, "ms", v) for n, v in parts.items()),
        ("peak", "mb", speed.each("peak_mb")),
    ]:
        low, middle, high = np.percentile(values, [0, 50, 100]).tolist()
        row |= {f"{name}_{unit}": middle, f"{name}_low_{unit}": low, f"{name}_high_{unit}": high}
    return row


def page_rows(timing: Timing) -> list[Row]:
    """Each page's median over the repeats. `page` is its place in the timing."""
    return [
        {**who, "page": page, "size": size, "ms": ms, "status": status}
        for speed in timing.speeds
        for who in [_subject(speed.subject)]
        for page, (size, ms, status) in enumerate(
            zip(speed.sizes, speed.page_ms.tolist(), speed.page_statuses, strict=True)
        )
    ]


def raw_repeats(speed: Speed) -> list[Row]:
    """Everything that was measured. Samples are in the order of the timing's pages."""
    return [
        {**asdict(repeat), "samples": [asdict(repeat.samples[p]) for p in sorted(repeat.samples)]}
        for repeat in speed.subject.repeats
    ]


def page_names(store: Store, timing: Timing) -> list[str]:
    e, names = entries.c, dict[int, str]()
    with store.read() as db:
        for chunk in chunks(timing.page_ids):
            query = select(e.page_id, e.name).where(
                e.suite_id == timing.suite.id, e.page_id.in_(chunk)
            )
            names |= {row.page_id: row.name for row in db.execute(query)}
    return [names.get(page_id, "a removed page") for page_id in timing.page_ids]


def front_rows(results: Results, metric: str, costs: dict[Contender, float]) -> list[Row]:
    """The run's contenders that have a cost, cheapest first.

    One is on the Pareto front unless another is as good in both respects and better in one.
    """
    estimate, sign = results.estimate(metric), 1 if METRICS[metric].higher_is_better else -1
    rows: list[Row] = []
    for entrant in results.contenders:
        quality = float(estimate.values[entrant.slot])
        if entrant.contender in costs and not np.isnan(quality):
            low, high = estimate.interval(entrant.slot) or (quality, quality)
            row: Row = {"label": entrant.label, "colour": entrant.colour, "slot": entrant.slot}
            cost = costs[entrant.contender]
            rows.append(row | {"cost": cost, "quality": quality, "low": low, "high": high})
    rows.sort(key=lambda row: (row["cost"], -sign * row["quality"]))
    for row in rows:
        row["on_front"] = not any(
            other["cost"] <= row["cost"]
            and sign * other["quality"] >= sign * row["quality"]
            and (other["cost"], other["quality"]) != (row["cost"], row["quality"])
            for other in rows
        )
    return rows


def _who(contender: Contender) -> Row:
    return {
        "label": label_of(contender),
        "extractor": contender.name,
        "version": contender.version,
        "colour": contender.extractor.colour,
    }


def _subject(subject: Subject) -> Row:
    call = {"params": subject.contender.params, "documented": subject.route == DOCUMENTED}
    return {**_who(subject.contender), "label": subject.label, **call}


def _mib(size: int | None) -> float | None:
    return None if size is None else size / MIB
