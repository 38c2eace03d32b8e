"""The stored costs as JSON, with every raw sample."""

from typing import Any

from sixway.analysis.cost import figures, sentences
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.timings import Timing, latest_timing
from sixway.store import Store

FORMAT = 1


def cost_json(store: Store, suite_id: int | None = None) -> dict[str, Any]:
    footprints = [
        {"extractor": name, "version": version, "size_mb": None, "packages": None}
        | next(iter(figures.footprint_rows([found])), {})
        | {"problem": found.problem, "machine": found.machine}
        | {"contents": figures.package_rows([found])}
        for (name, version), found in latest_footprints(store).items()
    ]
    timing = latest_timing(store, suite_id)
    return {"format": FORMAT, "footprints": footprints, "timing": timing and _timing(store, timing)}


def _timing(store: Store, timing: Timing) -> dict[str, Any]:
    pages = zip(figures.page_names(store, timing), timing.page_sizes, strict=True)
    return {
        "suite": timing.suite.name,
        "suite_pages": timing.suite_pages,
        "seed": timing.seed,
        "machine": timing.machine,
        "cautions": sentences.speed_cautions(timing),
        "pages": [{"name": name, "size": size} for name, size in pages],
        "contenders": [
            {**row, "raw": figures.raw_repeats(speed)}
            for row, speed in zip(figures.speed_rows(timing), timing.speeds, strict=True)
        ],
    }
