"""What runs on a Dask worker: the same tasks, in the same limited processes, as on one machine."""

import atexit
import queue
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata

import zstandard

from sixway.extractors import BUILT_IN, Contender, own_version
from sixway.runtimes import Extracted, Pool, Task, Unavailable, environment
from sixway.runtimes.machine import describe_machine


@dataclass(frozen=True)
class Setup:
    """All that must be the same on the writer and on a worker, for one version of an extractor."""

    contender: Contender
    is_own: bool
    """Whether this version is installed with Sixway. Any other is installed on demand."""
    parts: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Refusal:
    reason: str


def setup_of(contender: Contender) -> Setup:
    parts = {**environment(contender).setup, "Sixway": describe_machine()["sixway"]}
    is_own = contender.version == own_version(contender.extractor)
    return Setup(Contender(contender.name, contender.version), is_own, tuple(sorted(parts.items())))


def vet(setups: list[Setup]) -> Refusal | None:
    reasons = list(dict.fromkeys(reason for setup in setups for reason in _differences(setup)))
    return Refusal("; ".join(reasons)) if reasons else None


def extract(packed: Task, setup: Setup) -> Extracted | Refusal:
    """Checked here as well as on joining, since another worker can take over an address."""
    if refusal := vet([setup]):
        return refusal
    task = replace(packed, html=zstandard.decompress(packed.html))
    idle = _idle_pools(setup.contender)
    try:
        pool = idle.get_nowait()
    except queue.Empty:
        pool = Pool(1)
        atexit.register(pool.close)
    try:
        return pool.submit(task).result()
    except Unavailable as problem:
        return Refusal(str(problem))
    finally:
        idle.put(pool)


@cache
def _idle_pools(contender: Contender) -> queue.LifoQueue[Pool]:
    """A pool for each task in progress. One pool for all would see too short a queue to grow."""
    return queue.LifoQueue()


@cache
def _differences(wanted: Setup) -> list[str]:
    contender = wanted.contender
    if contender.name not in BUILT_IN:
        return [f"its Sixway has no extractor {contender.name}"]
    title = contender.extractor.title
    try:
        if wanted.is_own and (own := own_version(contender.extractor)) != contender.version:
            return [f"it has {title} {own}, not {contender.version}"]
        here, there = dict(setup_of(contender).parts), dict(wanted.parts)
    except metadata.PackageNotFoundError:
        return [f"it has no {title}"]
    except Unavailable as problem:
        return [str(problem).rstrip(".")]
    return [
        f"it calls {title} differently"
        if name == "call"
        else f"its {name} is {here.get(name, 'missing')}, not {there.get(name, 'missing')}"
        for name in sorted(here | there)
        if here.get(name) != there.get(name)
    ]
