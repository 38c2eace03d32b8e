"""What the team shows to others: share links, and the public reports.

A link holds a report as it stood, and is deleted with its run. A host without sign-in shows the
public reports to everyone, so they are only of results that no person has had a hand in.
"""

import time
from dataclasses import replace
from functools import lru_cache

from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.speed import latest_timing
from sixway.errors import UserError
from sixway.extractors import default_contenders
from sixway.runs.execution import run_in_background
from sixway.runs.new_run import BUILT_IN_REPEATS
from sixway.runs.results import Results, contenders_of, load_results
from sixway.startup import queue_built_in
from sixway.store import Store
from sixway.store.database import decoding
from sixway.store.runs import FINISHED, UNDER_WAY, Settings, StoredRun, get_run, list_runs
from sixway.store.sharing import Share, add_share, checked_note, find_share, packed_report
from sixway.store.suites import BUILT_IN_ORIGIN, checked_name, entry_ids
from sixway.suites.importing import BUILT_IN_SUITES
from sixway.team.sign_ins import new_token, token_hash
from sixway.views.document import TEXT, Report, pack, unpack
from sixway.views.report import Contents, build_report, with_page_text

GONE = "This link does not work. It may have expired or been revoked. Ask its sender for a new one."
"""One message for every cause, so that it says nothing about which links there are."""


def create_share(store: Store, run_id: str, contents: Contents, days: float | None = None) -> str:
    """Store a link to a run's report, and return its token, which cannot be had again."""
    title = contents.title.strip() and checked_name(contents.title)
    contents = replace(contents, title=title, note=checked_note(contents.note))
    report = build_report(store, load_results(store, run_id), contents)
    token = new_token()
    now = time.time()
    expires = None if days is None else now + days * 86_400
    share = Share(
        token_hash(token),
        run_id,
        report.title,
        contents.author,
        now,
        expires,
        False,
        contents.reveals,
    )
    add_share(store, share, pack(report))
    return token


def open_share(store: Store, token: str) -> tuple[Share, Report]:
    """Return a link and its report. Raises UserError if it does not work.

    It looks at the store each time, so a link stops working the moment that it is revoked.
    """
    share = find_share(store, token_hash(token))
    if share is None or share.state != "active":
        raise UserError(GONE)
    return share, _report(store, share.token_hash)


def shared_pages(store: Store, share: Share) -> Results | None:
    """Return the run whose pages the link may open, if any. A finished run's pages never change."""
    return load_results(store, share.run_id) if share.reveals == TEXT else None


def shared_in_full(store: Store, token: str) -> Report:
    """Return all that a link shows as one report, for a file."""
    share, report = open_share(store, token)
    results = shared_pages(store, share)
    return with_page_text(store, results, report) if results else report


def public_runs(store: Store) -> dict[str, StoredRun]:
    """Return each built-in suite's latest run with all at the default, finished if any is."""
    found: dict[str, StoredRun] = {}
    candidates = [r for r in list_runs(store) if r.built_in and r.status in (FINISHED, *UNDER_WAY)]
    for name in BUILT_IN_SUITES:
        for run in sorted(candidates, key=lambda run: run.status != FINISHED):
            if run.suite_origin == BUILT_IN_ORIGIN + name and _is_untouched(store, run):
                found[name] = run
                break
    return found


def prepare_public_runs(store: Store) -> None:
    """Start the public runs that are missing. The server calls this, and a visitor never does."""
    for name in BUILT_IN_SUITES:
        if name not in public_runs(store):
            run_in_background(store, queue_built_in(store, name))


def public_report(store: Store, name: str, run_id: str) -> Report:
    """Return the report of a built-in suite's public run.

    It has costs only where those, too, are of the default extractors on built-in pages.
    """
    return _public_report(store, name, run_id, _public_timings(store, run_id))


@lru_cache(maxsize=8)
def _report(store: Store, hashed: str) -> Report:
    """Return the report that was stored with a link."""
    packed = packed_report(store, hashed)
    if not packed:
        raise UserError(GONE)
    with decoding(store.shown):
        return unpack(packed)


def _public_timings(store: Store, run_id: str) -> tuple[int, ...]:
    """Return the ids of the latest timing, or none if the costs would show a person's choices."""
    timing = latest_timing(store, get_run(store, run_id).suite_id)
    if timing is None or not timing.suite.built_in:
        return ()
    usual = default_contenders()
    subjects = [*(speed.subject for speed in timing.speeds), *timing.untimed]
    if any(subject.contender not in usual for subject in subjects):
        return ()
    if not latest_footprints(store).keys() <= {(each.name, each.version) for each in usual}:
        return ()
    return timing.ids


@lru_cache(maxsize=4)
def _public_report(store: Store, name: str, run_id: str, timings: tuple[int, ...]) -> Report:
    """Build a public report. It is kept until the ids of its `timings` change."""
    contents = Contents(f"Six article extractors on the built-in {name} suite", cost=bool(timings))
    report = build_report(store, load_results(store, run_id), contents)
    return replace(report, byline="")


def _is_untouched(store: Store, run: StoredRun) -> bool:
    """Say whether a run is of the default contenders and settings, on all of its suite's pages."""
    with store.read() as db:
        contenders = [row.contender for row in contenders_of(db, run.id)]
    return (
        contenders == default_contenders()
        and run.options == Settings(BUILT_IN_REPEATS)
        and run.pages == len(entry_ids(store, run.suite_id))
    )
