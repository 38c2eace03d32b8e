"""Run two contenders now, so that they can be compared."""

from collections.abc import Collection
from dataclasses import replace

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Predictions
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run, default_settings
from sixway.runs.results import Results, load_results
from sixway.runtimes import environment
from sixway.store import Store
from sixway.store.suites import get_suite


def run_both(
    store: Store,
    suite_id: int,
    before: Contender | Predictions,
    after: Contender | Predictions,
    entry_ids: Collection[int] | None = None,
    report: Progress = unwatched,
    retry_failed: bool = False,
) -> Results:
    """An ordinary run of the two, which the history lists. Ready-made output comes last in it."""
    contenders = [side for side in (before, after) if isinstance(side, Contender)]
    if isinstance(before, Contender) and before == after:
        raise UserError(f"Both sides are {before.spec}. Change a version or a parameter.")
    for contender in contenders:  # A version that cannot be installed leaves no failed run.
        environment(contender, report)
    settings = replace(default_settings(get_suite(store, suite_id)), retry_failed=retry_failed)
    files = [side for side in (before, after) if isinstance(side, Predictions)]
    run_id = create_run(
        store,
        suite_id,
        contenders,
        settings,
        entry_ids=entry_ids,
        predictions=files,
        progress=report,
    )
    execute(store, run_id, progress=report)
    return load_results(store, run_id)
