"""A measurement: footprints and a timing, taken and stored. Its `progress` can cancel any step."""

import contextlib
import time
from collections.abc import Iterator, Sequence

import psutil

from sixway.analysis.cost.footprints import latest_footprints, measure_footprint
from sixway.analysis.cost.plan import TimedPages, TimingPlan, label_of, select_pages, subjects_for
from sixway.analysis.cost.speed import latest_timing
from sixway.analysis.cost.timing import step, time_subjects
from sixway.extractors import Contender, default_contenders, own_version
from sixway.paths import cache_dir, file_lock
from sixway.progress import Progress, unwatched
from sixway.runtimes import environment
from sixway.runtimes.machine import describe_machine
from sixway.store import Store, digest
from sixway.store.costs import Occasion, save_timing, timed_suites
from sixway.store.suites import whole_suite
from sixway.suites.importing import built_in_suite, up_to_date

FIRST_PLAN = TimingPlan(repeats=3, patience=10)
COST_JOB = "cost"
"""The key of a server's one measuring job, since two at once would each spoil the other."""


def measure(
    store: Store,
    suite_id: int | None,
    contenders: Sequence[Contender],
    plan: TimingPlan | None = None,
    footprint: bool = True,
    progress: Progress = unwatched,
) -> None:
    """Time the contenders on the suite, if one is given, and with `footprint` install each anew.

    A contender that cannot be installed or loaded is stored with the reason, and the rest go on.
    """
    to_install = contenders if footprint else []
    with the_turn_to_measure(store, progress):
        _measure(store, suite_id, contenders, to_install, plan or TimingPlan(), progress)


def measure_if_missing(store: Store, progress: Progress = unwatched) -> bool:
    """Take the first start's short measurement, and return whether anything was missing.

    It times the default contenders on the study suite, and installs those that have no size.
    """
    with the_turn_to_measure(store, progress):
        contenders = default_contenders()
        stored = latest_footprints(store)
        sized = {footprint.contender for footprint in stored.values() if footprint.contents}
        to_install = [contender for contender in contenders if contender not in sized]
        suite_id = None
        if not _already_timed(store).issuperset(contenders):
            suite_id = built_in_suite(store, "study").id
        _measure(store, suite_id, contenders, to_install, FIRST_PLAN, progress)
        return bool(to_install) or suite_id is not None


@contextlib.contextmanager
def the_turn_to_measure(store: Store, progress: Progress = unwatched) -> Iterator[None]:
    """Wait until no other measurement is going on, since two at once would spoil each other."""
    lock = cache_dir() / f"cost-{digest(str(store.url))[:12]}.lock"
    with file_lock(lock, lambda: progress("Waiting for another measurement to finish", None)):
        yield


def _already_timed(store: Store) -> set[Contender]:
    """Return the contenders in any suite's latest timing, even those that could not be timed."""
    tried: set[Contender] = set()
    for suite in timed_suites(store):
        if timing := latest_timing(store, suite.id):
            tried.update(subject.contender for subject in timing.untimed)
            tried.update(speed.subject.contender for speed in timing.speeds)
    return tried


def _measure(
    store: Store,
    suite_id: int | None,
    to_time: Sequence[Contender],
    to_install: Sequence[Contender],
    plan: TimingPlan,
    progress: Progress,
) -> None:
    """Take and store the footprints, and then the timing. The caller has the turn to measure."""
    for contender in to_time:
        if contender.is_own or contender.version != own_version(contender.extractor):
            # A version that does not exist is a mistake, and no result.
            environment(contender, progress=step(progress, f"Installing {label_of(contender)}", 0))
    selection = None
    if suite_id is not None:
        whole_suite(store, suite_id)
        up_to_date(store, suite_id, progress)
        choosing = step(progress, "Installing any add-ons that the pages need", 0)
        selection = select_pages(store, suite_id, plan, to_time, choosing)
    subjects = subjects_for(to_time) if selection else []
    sizable = [c for c in to_install if not c.own or c.own.requirements is not None]
    releases = list(dict.fromkeys(Contender(c.name, c.version).with_params({}) for c in sizable))
    steps = len(releases) + len(subjects) * (1 + plan.repeats)
    for done, contender in enumerate(releases):
        doing = f"Installing {contender.extractor.title} {contender.version} alone"
        measure_footprint(store, contender, step(progress, doing, done / steps))

    def timing_progress(doing: str, share: float | None) -> None:
        progress(doing, (len(releases) + (share or 0) * (steps - len(releases))) / steps)

    if suite_id is not None and selection and subjects:
        timed = time_subjects(subjects, selection, plan, timing_progress)
        save_timing(store, suite_id, _occasion(selection, plan), timed)


def _occasion(selection: TimedPages, plan: TimingPlan) -> Occasion:
    """Describe when, where and on which pages a timing was just taken."""
    machine = {**describe_machine(), "all_cores": psutil.cpu_count() or 1}
    if selection.not_measured:
        machine["not_measured"] = selection.not_measured
    ids = [page.page_id for page in selection.timed]
    sizes = [page.size for page in selection.timed]
    return Occasion(time.time(), machine, selection.suite_pages, plan.seed, ids, sizes)
