"""Measure footprints and timing, and store them."""

import contextlib
from collections.abc import Iterator, Sequence

from sixway.analysis.cost.footprints import latest_footprints, measure_footprint
from sixway.analysis.cost.records import Plan, Report, label_of
from sixway.analysis.cost.sampling import select_pages
from sixway.analysis.cost.timing import Tell, subjects_for, time_subjects
from sixway.analysis.cost.timings import latest_timing, save_timing, timed_suites
from sixway.extractors import Contender, default_contenders, own_version
from sixway.paths import cache_dir
from sixway.runtimes import environment
from sixway.store import Store, digest
from sixway.suites.mirrors import built_in_suite

FIRST_PLAN = Plan(repeats=3, patience=10)


def _silently(doing: str, fraction: float | None) -> None:
    pass


def measure(
    store: Store,
    suite_id: int | None,
    contenders: Sequence[Contender],
    plan: Plan | None = None,
    footprint: bool = True,
    progress: Report = _silently,
) -> None:
    """Time the contenders on the suite, if one is given, and with `footprint` install each anew.

    A contender that cannot be installed or loaded is stored with the reason, and the rest go on.
    """
    with _alone(store, progress):
        _measure(store, suite_id, contenders, contenders if footprint else [], plan, progress)


def measure_if_missing(store: Store, progress: Report = _silently) -> bool:
    """The first start's short measurement, on the study suite. True if anything was missing."""
    with _alone(store, progress):
        contenders, stored = default_contenders(), latest_footprints(store)
        sized = {footprint.contender for footprint in stored.values() if footprint.contents}
        to_install = [contender for contender in contenders if contender not in sized]
        tried = {
            subject.contender
            for suite in timed_suites(store)
            if (timing := latest_timing(store, suite.id))
            for subject in [*timing.untimed, *(speed.subject for speed in timing.speeds)]
        }
        suite_id = None if tried.issuperset(contenders) else built_in_suite(store, "study").id
        _measure(store, suite_id, contenders, to_install, FIRST_PLAN, progress)
        return bool(to_install) or suite_id is not None


def _measure(
    store: Store,
    suite_id: int | None,
    to_time: Sequence[Contender],
    to_install: Sequence[Contender],
    plan: Plan | None,
    progress: Report,
) -> None:
    plan = plan or Plan()
    for contender in to_time:
        if contender.version != own_version(contender.extractor):
            progress(f"Installing {label_of(contender)}", None)
            environment(contender)  # A version that does not exist is a mistake, and no result.
    selection = None if suite_id is None else select_pages(store, suite_id, plan)
    subjects = subjects_for(to_time) if selection else []
    versions = list(dict.fromkeys(Contender.of(c.name, c.version) for c in to_install))
    tell = _counting(progress, len(versions) + len(subjects) * (1 + plan.repeats))
    for contender in versions:
        doing = f"Installing {contender.extractor.title} {contender.version} alone"
        tell(0, doing)
        measure_footprint(store, contender)
        tell(1, doing)
    if suite_id is not None and selection and subjects:
        time_subjects(subjects, selection, plan, tell)
        save_timing(store, suite_id, plan.seed, selection, subjects)


def _counting(progress: Report, total: int) -> Tell:
    done = 0

    def tell(steps: int, doing: str) -> None:
        nonlocal done
        done += steps
        progress(doing, done / total)

    return tell


@contextlib.contextmanager
def _alone(store: Store, progress: Report) -> Iterator[None]:
    """Two measurements at once would each spoil the other."""
    from filelock import FileLock, Timeout

    lock = FileLock(cache_dir() / f"cost-{digest(str(store.url))[:12]}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress("Waiting for another measurement to finish", None)
    try:
        yield
    finally:
        lock.release()
