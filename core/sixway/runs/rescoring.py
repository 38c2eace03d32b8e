"""Count a finished run's stored texts in other ways. Nothing is extracted, and the run stays as is.

`rescore` makes a new run under the suite's labels as they are now. The others only return figures:
under today's labels, on another run's pages, or for one kind of unit.
"""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sixway.errors import UserError
from sixway.inputs import Notice
from sixway.model import annotate
from sixway.phrases import counted
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.extracting import read_wanted_fields
from sixway.runs.jobs import start_job
from sixway.runs.lease import Lease, is_abandoned, this_process
from sixway.runs.recording import (
    PageInStore,
    count_words,
    pages_of,
    realigned,
    record_results,
    with_attempts,
)
from sixway.runs.results import Results, field_counts, load_results
from sixway.runtimes import shared_pool
from sixway.scoring.counts import UNIT_COUNTS, Ints, Output, Parts, count
from sixway.scoring.metrics import SCORER_VERSION, derive
from sixway.store import Store
from sixway.store.extractions import attempts_by_id, texts_of
from sixway.store.results import RunPage, inspection_counts, outcomes, relabelled, unit_sizes
from sixway.store.run_drafts import RunDraft, begin_run, queue_run
from sixway.store.runs import (
    FINISHED,
    StoredRun,
    copy_slots,
    delete_run,
    extractions_of,
    find_run,
    get_run,
    notices_of,
)
from sixway.store.suites import chunks, entry_ids
from sixway.suites.importing import up_to_date
from sixway.vocabulary import KIND_CODES

_SENDING_SECONDS = 0.2  # Until then, the interpreter is needed to send the screen.


def rescore(store: Store, run: StoredRun, progress: Progress = unwatched) -> str:
    """Make a new run from a finished one's texts and its suite's labels now, and return its id.

    Asked again with the same labels, it gives the same run.
    """
    told = up_to_date(store, run.suite_id, progress)
    in_suite = set(entry_ids(store, run.suite_id))
    me = this_process()
    attempts = {
        entry: ids for entry, ids in extractions_of(store, run.id).items() if entry in in_suite
    }
    if not attempts:
        raise UserError("None of this run's pages is in its suite any more.")
    name = run.name.removesuffix(", rescored") + ", rescored"
    settings = replace(run.options, until_settled=False)
    draft = RunDraft(run.suite_id, name, run.purpose, settings, me, run.id)
    with store.write() as db:
        made = begin_run(db, draft, attempts, attempts, _finished_or_going)
        if isinstance(made, str):
            copy_slots(db, run.id, made)
    if isinstance(made, StoredRun):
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
        left = find_run(store, made)
        if left and left.owner in (None, me) and left.status != FINISHED:
            delete_run(store, made)
        raise
    return made


def with_current_labels(store: Store, results: Results) -> Results:
    """Return a whole run's results under today's labels, or the same object if none changed."""
    changed = relabelled(store, results.pages)
    return _recounted(store, results, tuple(changed)) if changed else results


def on_pages(
    store: Store, results: Results, slot: int, pages: Mapping[int, RunPage], progress: Progress
) -> Results:
    """Return the results with one slot's texts counted by today's rules on other pages.

    Each of `pages` takes the place of one with the same HTML. Only this slot's counts, at these
    places, mean anything afterwards.
    """
    counts = {name: values.copy() for name, values in results.counts.items()}
    ids = counts["extraction_id"][:, slot]
    places = [place for place in pages if ids[place]]
    stored = attempts_by_id(store, [int(ids[place]) for place in places])
    for done, place in enumerate(places):
        progress(f"Scoring stored texts again: {done:,} of {len(places):,}", done / len(places))
        page = pages[place]
        ids[place] = number = realigned(store, page, {slot: stored[int(ids[place])]})[slot].id
        with store.read() as db:
            sizes, outcome = unit_sizes(db, [page.page_id]), outcomes(db, [number])[number]
            inspected = inspection_counts(db, number)
        text = texts_of(store, [number] if page.reference_id else ()).get(number, "")
        labelled = PageInStore(store, page, sizes[page.page_id])
        [made] = count(labelled, [Output(text, outcome=outcome)], Parts.UNITS | Parts.TEXTS)
        for name, value in {**made.counts, **inspected, "units": len(page.labels)}.items():
            counts[name][place, slot] = value
    if places:
        words = count_words(store, [pages[place] for place in places], ids[places, np.newaxis])
        for name, values in words.items():
            counts[name][places, slot] = values[:, 0]
    all_pages = [pages.get(place, page) for place, page in enumerate(results.pages)]
    run = replace(results.run, scorer_version=SCORER_VERSION)
    return replace(results, run=run, pages=all_pages, counts=derive(counts))


def kinds_in(results: Results) -> list[str]:
    """Return the kinds of unit that these pages have."""
    used = "".join(page.kinds for page in results.pages)
    return [kind for kind, code in KIND_CODES.items() if code in used]


def of_kind(store: Store, results: Results, kind: str) -> Results:
    """Return the results on units of this kind alone, on the pages that have any."""
    positions = [page.position for page in results.pages]
    table = _by_kind(store, results.run.id)[list(KIND_CODES).index(kind)][:, positions]
    table = table.astype(np.float64)
    counts = derive({**results.counts, **dict(zip(UNIT_COUNTS, table, strict=True))})
    counts["units"] = counts["pages"] * [
        [page.kinds.count(KIND_CODES[kind])] for page in results.pages
    ]
    # Which pages are mixed, and how long each output is, are facts about the whole page.
    for name in ("mixed", "mixed_answered", "scored_letters"):
        counts[name] = results.counts[name]
    counts["mixed_article_tokens"] = counts["mixed"] * counts["article_tokens"]
    counts["mixed_recovered_tokens"] = counts["mixed"] * counts["recovered_tokens"]
    counts["contaminating_tokens"] = counts["mixed"] * counts["leaked_tokens"]
    return Results(results.run, results.contenders, results.pages, counts)


def prepare_kinds(store: Store, results: Results) -> None:
    """Start counting by kind in the background, while the reader looks at something else."""

    def work(progress: Progress) -> None:
        time.sleep(_SENDING_SECONDS)
        _by_kind(store, results.run.id)

    if results.totals["labelled"].any():
        start_job("Counting by kind", work, f"kinds {results.run.id}")


def _other_languages(store: Store, old_id: str, new_id: str) -> list[Notice]:
    """Return a warning if some pages' language is no longer the one they were extracted under."""
    was = {page.entry_id: page.language for chunk in pages_of(store, old_id) for page in chunk}
    pages = sum(was[p.entry_id] != p.language for chunk in pages_of(store, new_id) for p in chunk)
    message = (
        f"Sixway now finds another language on {counted(pages, 'page')}, but these texts were "
        "extracted under the earlier one. Run the suite again to have them extracted anew."
    )
    return [Notice("Languages", message, "warning")] if pages else []


def _finished_or_going(run: StoredRun) -> bool:
    return run.status == FINISHED or not is_abandoned(run)


@lru_cache(maxsize=4)
def _recounted(store: Store, results: Results, changed: tuple[RunPage, ...]) -> Results:
    """Return the results with the `changed` pages counted again under their new labels."""
    pages = list(results.pages)
    places = [page.position for page in changed]
    table = np.stack([results.counts[name] for name in UNIT_COUNTS], axis=-1)
    ids = results.counts["extraction_id"]
    for page in changed:
        pages[page.position] = page
        ran = ids[page.position] > 0
        theirs = ids[page.position, ran].astype(int).tolist()
        table[page.position, ran] = _unit_counts(store, page, *theirs)
    counts = {**results.counts, **dict(zip(UNIT_COUNTS, np.moveaxis(table, -1, 0), strict=True))}
    for name, values in count_words(store, changed, ids[places]).items():
        counts[name] = counts[name].copy()
        counts[name][places] = values
    if any(page.fields != results.pages[page.position].fields for page in changed):
        counts |= field_counts(store, pages, ids)
    return Results(results.run, results.contenders, pages, derive(counts))


@lru_cache(maxsize=20_000)
def _unit_counts(store: Store, page: RunPage, *extraction_ids: int) -> Ints:
    """Return a row of UNIT_COUNTS for each of a page's extractions."""
    with store.read() as db:
        sizes, found = unit_sizes(db, [page.page_id]), outcomes(db, extraction_ids)
    given = [Output(outcome=found[number]) for number in extraction_ids]
    made = count(PageInStore(store, page, sizes[page.page_id]), given, Parts.UNITS)
    rows = [[each.counts[name] for name in UNIT_COUNTS] for each in made]
    return np.array(rows, np.int64).reshape(len(rows), len(UNIT_COUNTS))


@lru_cache(maxsize=4)
def _by_kind(store: Store, run_id: str) -> np.ndarray:
    """Return a run's counts in the shape (kinds, UNIT_COUNTS, pages, contenders)."""
    results = load_results(store, run_id)
    ids = results.counts["extraction_id"].astype(np.int64)
    table = np.zeros((len(ids), ids.shape[1], len(UNIT_COUNTS), len(KIND_CODES)), np.float32)
    for chunk in chunks(results.pages):
        with store.read() as db:
            wanted = ids[[page.position for page in chunk]].ravel()
            sizes, found = unit_sizes(db, [p.page_id for p in chunk]), outcomes(db, wanted)
        for page in chunk:
            ran = np.flatnonzero(ids[page.position])
            given = [Output(outcome=found[number]) for number in ids[page.position, ran].tolist()]
            made = count(PageInStore(store, page, sizes[page.page_id]), given, Parts.KINDS)
            for slot, each in zip(ran.tolist(), made, strict=True):
                table[page.position, slot] = each.by_kind
    return table.transpose(3, 2, 0, 1)
