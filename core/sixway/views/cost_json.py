"""The stored costs as JSON, with every raw sample."""

from dataclasses import asdict
from typing import Any

from sixway.analysis.cost.footprints import MIB, latest_footprints
from sixway.analysis.cost.plan import label_of
from sixway.analysis.cost.speed import Speed
from sixway.analysis.cost.timings import Timing, latest_timing
from sixway.extractors import Contender
from sixway.store import Store
from sixway.store.cost_records import DOCUMENTED, Footprint
from sixway.store.costs import page_names
from sixway.views.cost_cautions import speed_cautions
from sixway.views.reveal import TEAM

FORMAT = 1

Json = dict[str, Any]


def cost_json(store: Store, suite_id: int | None = None) -> Json:
    footprints = list(map(_footprint, latest_footprints(store).values()))
    timing = latest_timing(store, suite_id)
    return {"format": FORMAT, "footprints": footprints, "timing": timing and _timing(store, timing)}


def _who(contender: Contender, label: str) -> Json:
    name, colour = contender.name, contender.extractor.colour
    return {"label": label, "extractor": name, "version": contender.version, "colour": colour}


def _footprint(footprint: Footprint) -> Json:
    label, found = label_of(footprint.contender), footprint.contents
    row = _who(footprint.contender, label) | {"problem": footprint.problem}
    if found is None:
        return row | {"size_mb": None, "packages": None, "machine": None, "contents": []}
    sizes = {
        "size_mb": found.size,
        "allocated_mb": found.allocated_size,
        "bytecode_mb": found.bytecode_size,
        "extras_mb": found.extras_size,
        "runtime_mb": found.runtime_size,
    }
    return row | {
        **{key: None if size is None else size / MIB for key, size in sizes.items()},
        "packages": len(found.packages),
        "runtime": found.runtime,
        "licence": found.licence,
        "measured": footprint.measured,
        "machine": footprint.machine,
        "contents": [
            {"label": label, "package": p.name, "version": p.version}
            | {"size_mb": p.size / MIB, "licence": p.licence}
            for p in found.packages
        ],
    }


def _timing(store: Store, timing: Timing) -> Json:
    occasion = timing.occasion
    names = page_names(store, timing.suite.id, occasion.page_ids)
    return {
        "suite": timing.suite.name,
        "suite_pages": occasion.suite_pages,
        "seed": occasion.seed,
        "machine": occasion.machine,
        "cautions": speed_cautions(timing, TEAM),
        "pages": [{"name": n, "size": s} for n, s in zip(names, occasion.page_sizes, strict=True)],
        "contenders": [_speed(timing, speed) for speed in timing.speeds],
    }


def _speed(timing: Timing, speed: Speed) -> Json:
    subject, steady = speed.subject, _steady(speed)
    row = _who(subject.contender, speed.label) | {
        "params": subject.contender.params,
        "documented": subject.route == DOCUMENTED,
        "installed": subject.installed,
        "runtime": subject.runtime,
        "measured": speed.measured,
        "repeats": len(subject.repeats),
        "pages": len(speed.sizes),
        "failed_pages": speed.failed_pages,
        "empty_pages": speed.empty_pages,
        **(steady if speed.has_figures else dict.fromkeys(steady)),
        "doubt": speed.doubt,
        "ties": [rival.label for rival in timing.ties(speed)],
        "too_noisy_to_rank": timing.too_noisy(speed),
    }
    spans = {(name, "ms"): span for name, span in speed.startup.items()}
    for (name, unit), (low, median, high) in (spans | {("peak", "mb"): speed.peak_mb}).items():
        row |= {f"{name}_{unit}": median, f"{name}_low_{unit}": low, f"{name}_high_{unit}": high}
    return row | {"raw": list(map(asdict, subject.repeats))}


def _steady(speed: Speed) -> Json:
    dom_ms, parse_ms = speed.split_ms or (None, None)
    least_hours, most_hours = speed.cpu_hours_interval or (None, None)
    return {
        "median_ms": speed.median_ms,
        "median_low_ms": speed.range_ms[0],
        "median_high_ms": speed.range_ms[1],
        "spread": speed.spread,
        "p95_ms": speed.p95_ms,
        "slowest_ms": float(speed.page_ms[speed.slowest_page]),
        "slowest_page": speed.slowest_page,
        "dom_ms": dom_ms,
        "parse_ms": parse_ms,
        "slowest_failed": speed.failed_on(speed.slowest_page),
        "cpu_hours_per_million": speed.cpu_hours_per_million,
        "cpu_hours_low": least_hours,
        "cpu_hours_high": most_hours,
    }
