"""Run two contenders now, so that they can be compared."""

from collections.abc import Collection

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.progress import Progress, Stopped, unwatched
from sixway.runs import lease
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import Results, load_results
from sixway.runtimes import environment
from sixway.store import Store
from sixway.store.runs import cancel_run, progress_text


def run_both(
    store: Store,
    suite_id: int,
    before: Contender,
    after: Contender,
    entry_ids: Collection[int] | None = None,
    report: Progress = unwatched,
) -> Results:
    """An ordinary run of the two, which the history lists."""
    if before == after:
        raise UserError(f"Both sides are {before.spec}. Change a version or a parameter.")
    for contender in (before, after):  # A version that cannot be installed leaves no failed run.
        report(f"Preparing {contender.extractor.title} {contender.version}", None)
        environment(contender)
    run_id = create_run(store, suite_id, [before, after], entry_ids=entry_ids)
    execute_reporting(store, run_id, report)
    return load_results(store, run_id)


def execute_reporting(store: Store, run_id: str, report: Progress) -> None:
    def pass_on(progress: lease.Progress) -> None:
        try:
            text = progress_text(progress.done, progress.total, progress.rate)
            report(text, progress.done / progress.total)
        except Stopped:
            cancel_run(store, run_id)

    execute(store, run_id, on_progress=pass_on)
