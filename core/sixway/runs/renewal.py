"""A run that an earlier Sixway left unfinished is finished by today's rules alone."""

from sixway.progress import Progress
from sixway.runs.realignment import with_attempts
from sixway.runs.recorder import pages_of, record_results
from sixway.store import Store
from sixway.store.extractions import put_notice
from sixway.store.run_drafts import fix_pages_again, mark_renewed
from sixway.store.runs import Run
from sixway.store.slots import extractions_of
from sixway.suites.mirrors import up_to_date


def renew(store: Store, run: Run, progress: Progress) -> None:
    """Its pages become its suite's of today. Each step is safe to take again after a kill."""
    for notice in up_to_date(store, run.suite_id, progress):
        put_notice(store, run.id, vars(notice))
    fix_pages_again(store, run)
    ready_made = extractions_of(store, run.id)
    for chunk in pages_of(store, run.id) if ready_made else ():
        progress("Scoring its ready-made output on today's blocks", chunk[0].position / run.pages)
        record_results(store, with_attempts(store, chunk, ready_made), replacing=True)
    mark_renewed(store, run.id)
