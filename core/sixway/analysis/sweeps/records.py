"""What sweeps, experiments and tunings share: their pages, their run, and doing none twice."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs.sampling import sample_of
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.failures import tally, why_not_measured
from sixway.runs.feed import is_function_or_command
from sixway.runs.new_run import create_run
from sixway.runtimes import WithAddOns, environment, shared_pool
from sixway.runtimes.machine import describe_machine
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store, digest
from sixway.store.extractions import failures_in
from sixway.store.results import RunPage
from sixway.store.runs import Settings
from sixway.store.suites import whole_suite
from sixway.store.sweeps import (
    Sweep,
    delete_sweeps,
    found_by,
    newest_with_key,
    pages_of_suite,
    unfinished_since,
)
from sixway.suites.mirrors import up_to_date

_FINDINGS_VERSION = 2
"""Raised whenever the same request and counts would give other findings."""
_RESUMABLE_SECONDS = 7 * 24 * 3600


def chosen_pages(
    store: Store,
    suite_id: int,
    entry_ids: Collection[int] | None = None,
    sample: int | None = None,
    seed: int = 0,
    report: Progress = unwatched,
) -> list[RunPage]:
    """Return these entries of the suite, or all; or the sample of them that `--sample` takes."""
    if entry_ids is None:
        whole_suite(store, suite_id)
    up_to_date(store, suite_id, report)
    wanted = None if entry_ids is None else set(entry_ids)
    pages = [p for p in pages_of_suite(store, suite_id) if wanted is None or p.entry_id in wanted]
    if not pages:
        raise UserError("There are no pages in this suite yet.")
    return pages if sample is None else sample_of(pages, sample, seed)


def measurable(
    pages: Sequence[RunPage], contenders: Sequence[Contender], report: Progress
) -> tuple[list[RunPage], dict[str, int]]:
    """The pages for whose language all can be set up, and what a request says of the rest."""
    problems = WithAddOns(shared_pool(), report).lacking(contenders, (p.language for p in pages))
    if not (kept := [page for page in pages if page.language not in problems]):
        raise UserError(f"None of these pages can be measured. {problems[pages[0].language]}")
    return kept, {"not_measured": len(pages) - len(kept)} if problems else {}


def key_of(
    request: dict[str, Any],
    pages: Sequence[RunPage],
    contenders: Sequence[Contender],
    report: Progress,
) -> str:
    """Equal keys give equal findings. This installs a version that is not there yet."""
    labelled = [
        (
            p.entry_id,
            p.hash,
            p.name,
            p.url,
            p.corpus,
            p.labels,
            p.reference_hash,
            p.scored,
            p.language,
        )
        for p in pages
    ]
    who = [(contender.spec, environment(contender, report).setup) for contender in contenders]
    versions = _FINDINGS_VERSION, SCORER_VERSION, describe_machine()["sixway"]
    return digest(request, labelled, who, versions)


def done_before(
    store: Store, key: str, contenders: Sequence[Contender], settings: Settings
) -> str | None:
    """Return the id of the same work, unless any of its calls are to be made again."""
    if any(map(is_function_or_command, contenders)) and not settings.reuse:
        return None
    earlier = newest_with_key(store, key)
    if earlier is None or (settings.retry_failed and failures_behind(store, earlier)):
        return None
    return earlier.id


def failures_behind(store: Store, sweep: Sweep) -> Counter[tuple[str, str]]:
    """By extractor and status: those of its run, and those of the calls that it only counted."""
    found = found_by(store, sweep)
    failures = tally(failures_in(store, sweep.id))
    for name, status, number in found.get("facts", found).get("unstored_failures", ()):
        failures[name, status] += number
    return failures


def run_points(
    store: Store,
    suite_id: int,
    purpose: str,
    title: str,
    pages: Sequence[RunPage],
    contenders: Sequence[Contender],
    settings: Settings,
    report: Progress,
) -> str:
    """Run the contenders on these pages of the suite, and return the run's id."""
    ids = [page.entry_id for page in pages]
    run_id = create_run(
        store, suite_id, contenders, settings, entry_ids=ids, name=title, purpose=purpose
    )
    # Only a person deletes a finding. These came to none, and nothing lists them.
    if given_up := unfinished_since(store, time.time() - _RESUMABLE_SECONDS):
        delete_sweeps(store, given_up)
    execute(store, run_id, progress=report)
    if lacking := why_not_measured(store, run_id):
        raise UserError(f"Some pages were not measured. {lacking}")
    return run_id
