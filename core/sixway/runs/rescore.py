"""Score a finished run's stored texts against its suite's labels as they are now, on its units."""

from dataclasses import replace

from sixway.errors import UserError
from sixway.inputs import Notice
from sixway.model import annotate
from sixway.phrases import counted
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.fields import read_wanted_fields
from sixway.runs.lease import Lease, is_abandoned, this_process
from sixway.runs.realignment import with_attempts
from sixway.runs.recorder import pages_of, record_results
from sixway.runtimes import shared_pool
from sixway.store import Store
from sixway.store.run_drafts import Draft, begin_run, queue_run
from sixway.store.runs import FINISHED, Run, delete_run, find_run, get_run, notices_of
from sixway.store.slots import copy_slots, extractions_of
from sixway.store.suites import entry_ids
from sixway.suites.mirrors import up_to_date


def rescore(store: Store, run: Run, progress: Progress = unwatched) -> str:
    """A finished run never changes, so this makes a new one. No text is extracted again.

    Asked again with the same labels, it gives the same run.
    """
    told = up_to_date(store, run.suite_id, progress)
    in_suite, me = set(entry_ids(store, run.suite_id)), this_process()
    attempts = {
        entry: ids for entry, ids in extractions_of(store, run.id).items() if entry in in_suite
    }
    if not attempts:
        raise UserError("None of this run's pages is in its suite any more.")
    name = run.name.removesuffix(", rescored") + ", rescored"
    settings = replace(run.options, until_settled=False)
    draft = Draft(run.suite_id, name, run.purpose, settings, me, run.id)
    with store.write() as db:
        made = begin_run(db, draft, attempts, attempts, _finished_or_going)
        if isinstance(made, str):
            copy_slots(db, run.id, made)
    if isinstance(made, Run):
        execute(store, made.id, progress=progress)
        return made.id
    try:
        for chunk in pages_of(store, made):
            progress(f"{chunk[0].position:,} of {run.pages:,} pages", chunk[0].position / run.pages)
            record_results(store, with_attempts(store, chunk, attempts))
        told += _other_languages(store, run.id, made)
        names = {notice.name for notice in told}
        earlier = [notice for notice in notices_of(store, run.id) if notice["name"] not in names]
        kept = {
            "machine": run.machine,
            "sample": run.sample,
            "notices": [*earlier, *map(vars, told)],
        }
        queue_run(store, made, run.total // run.pages, me, me, **kept)
        with Lease(store, get_run(store, made), progress) as lease:
            lease.tally.done = lease.tally.total
            read_wanted_fields(store, get_run(store, made), shared_pool(), lease.check)
            annotate(store, made, lease.check)
    except BaseException:
        if (left := find_run(store, made)) and left.owner in (None, me) and left.status != FINISHED:
            delete_run(store, made)
        raise
    return made


def _other_languages(store: Store, old_id: str, new_id: str) -> list[Notice]:
    was = {page.entry_id: page.language for chunk in pages_of(store, old_id) for page in chunk}
    pages = sum(was[p.entry_id] != p.language for chunk in pages_of(store, new_id) for p in chunk)
    message = (
        f"Sixway now finds another language on {counted(pages, 'page')}, but these texts were "
        "extracted under the earlier one. Run the suite again to have them extracted anew."
    )
    return [Notice("Languages", message, "warning")] if pages else []


def _finished_or_going(run: Run) -> bool:
    return run.status == FINISHED or not is_abandoned(run)
