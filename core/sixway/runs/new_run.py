"""Make a run: fix its contenders, and its pages with their labels as they stand now."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Notice, Predictions
from sixway.phrases import listed
from sixway.progress import Progress, unwatched
from sixway.runs.feed import is_function_or_command
from sixway.runs.lease import clear_abandoned, is_abandoned, this_process
from sixway.runs.recording import record_predictions
from sixway.runtimes import retire_workers
from sixway.store import Store
from sixway.store import suites as catalog
from sixway.store.run_drafts import RunDraft, begin_run, queue_run
from sixway.store.runs import (
    COMPARISON,
    FINISHED,
    PREPARING,
    Entrant,
    Settings,
    StoredRun,
    add_slots,
    delete_run,
)
from sixway.suites.importing import BUILT_IN_SUITES, up_to_date
from sixway.suites.sources import Sources

BUILT_IN_REPEATS = 3
RESUMED = "Resumed"
"""The name of the notice that a run has a function's or a command's output from before."""


def create_run(
    store: Store,
    suite_id: int,
    contenders: Sequence[Contender],
    settings: Settings | None = None,
    *,
    entry_ids: Collection[int] | None = None,
    predictions: Sequence[Predictions] = (),
    name: str | None = None,
    purpose: str = COMPARISON,
    notices: Iterable[Notice] = (),
    joining: Collection[str] = (),
    head_start: str | None = None,
    drawn: Sequence[int] = (),
    progress: Progress = unwatched,
) -> str:
    """Queue a run on the suite, or on some of its entries in that order, and return the run's id.

    Where the same run was started before and never finished, that one is returned, to be resumed.
    So is the same run in any of the statuses `joining`, whoever has it.

    `head_start` is the id of the run that has extracted for this one. `drawn` has the entries in
    the order in which they were read, if that was a random one.
    """
    if absent := next((each for each in contenders if each.is_absent), None):
        raise UserError(absent.absence)
    told = list(notices)
    told += [notice for notice in up_to_date(store, suite_id, progress) if notice not in told]
    if entry_ids is None:
        suite = catalog.whole_suite(store, suite_id)
        entry_ids = catalog.entry_ids(store, suite_id)
    else:
        suite = catalog.get_suite(store, suite_id)
    contenders = list(dict.fromkeys(contenders))
    slots = [Entrant(c.name, c.version, c.params, False) for c in contenders]
    slots += [Entrant(p.name, p.version or "", {}, True) for p in predictions]
    if not slots:
        raise UserError("A run needs at least one extractor.")
    if head_start is None:
        retire_workers(contenders)
    me = this_process()
    name = name or suite.name
    settings = settings or default_settings(suite)
    draft = RunDraft(suite_id, name, purpose, settings, me, head_start=head_start, drawn=drawn)

    def resumable(run: StoredRun) -> bool:
        return run.status not in (PREPARING, FINISHED) and is_abandoned(run)

    def will_do(run: StoredRun) -> bool:
        return not predictions and (resumable(run) or run.status in joining)

    clear_abandoned(store)
    with store.write() as db:
        made = begin_run(db, draft, entry_ids, [*map(asdict, slots)], will_do)
        if isinstance(made, str):
            add_slots(db, made, slots)
    if isinstance(made, StoredRun):
        if resumable(made):
            said = [*map(asdict, told + _about_resuming(made, contenders))]
            # It is asked for whole, whatever someone asked of it before.
            queue_run(store, made.id, len(slots), made.owner, me, notices=said, stop_asked=False)
        return made.id
    try:
        for slot, ready_made in enumerate(predictions, len(contenders)):
            told += record_predictions(store, made, slot, ready_made)
        queue_run(store, made, len(slots), me, me, notices=[*map(asdict, told)])
    except BaseException:
        delete_run(store, made)
        raise
    return made


def usual_repeats(sources: Sources) -> int:
    """Return how often each call is made by default: more than once on a built-in suite."""
    built_in = not sources.brings_pages and sources.suite in (None, *BUILT_IN_SUITES)
    return BUILT_IN_REPEATS if built_in else 1


def default_settings(suite: catalog.Suite) -> Settings:
    """Return the settings of a run on this suite where none are given."""
    return Settings(repeats=BUILT_IN_REPEATS if suite.built_in else 1)


def _about_resuming(run: StoredRun, contenders: Sequence[Contender]) -> list[Notice]:
    """Return a warning where the run has output of code that may have been edited since."""
    titles = dict.fromkeys(c.extractor.title for c in contenders if is_function_or_command(c))
    if not (titles and (run.done or run.head_start)) or run.options.reuse:
        return []
    message = (
        f"This run was resumed, and keeps what {listed(list(titles))} gave before it stopped. If "
        "you have changed anything since, run it once more."
    )
    return [Notice(RESUMED, message, "warning")]
