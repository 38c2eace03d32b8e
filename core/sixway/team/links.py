"""Share links. Each holds a report as it stood, and is deleted with its run.

What a host without sign-in shows to everyone: results that no person has had a hand in.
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
    """Returns the token, which cannot be had again."""
    title = contents.title.strip() and checked_name(contents.title)
    contents = replace(contents, title=title, note=checked_note(contents.note))
    report = build_report(store, load_results(store, run_id), contents)
    token, now = new_token(), time.time()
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
    """Looks at the store each time, so a link stops working the moment that it is revoked."""
    share = find_share(store, token_hash(token))
    if share is None or share.state != "active":
        raise UserError(GONE)
    return share, _report(store, share.token_hash)


def shared_pages(store: Store, share: Share) -> Results | None:
    """The run whose pages the link may open, if any. A finished run's pages never change."""
    return load_results(store, share.run_id) if share.reveals == TEXT else None


def shared_in_full(store: Store, token: str) -> Report:
    """What a link shows, for a file."""
    share, report = open_share(store, token)
    results = shared_pages(store, share)
    return with_page_text(store, results, report) if results else report


@lru_cache(maxsize=8)
def _report(store: Store, hashed: str) -> Report:
    if not (packed := packed_report(store, hashed)):
        raise UserError(GONE)
    with decoding(store.shown):
        return unpack(packed)


def public_runs(store: Store) -> dict[str, StoredRun]:
    """Each built-in suite's latest run with everything at the default, finished if any is."""
    found: dict[str, StoredRun] = {}
    candidates = [r for r in list_runs(store) if r.built_in and r.status in (FINISHED, *UNDER_WAY)]
    for name in BUILT_IN_SUITES:
        for run in sorted(candidates, key=lambda run: run.status != FINISHED):
            if run.suite_origin == BUILT_IN_ORIGIN + name and _is_untouched(store, run):
                found[name] = run
                break
    return found


def prepare_public_runs(store: Store) -> None:
    """For the server to call as it starts. A visitor never starts anything."""
    for name in BUILT_IN_SUITES:
        if name not in public_runs(store):
            run_in_background(store, queue_built_in(store, name))


def public_report(store: Store, name: str, run_id: str) -> Report:
    """With costs only where those, too, are of the default extractors on built-in pages."""
    usual, timing = default_contenders(), latest_timing(store, get_run(store, run_id).suite_id)
    own = (
        timing is not None
        and timing.suite.built_in
        and all(
            s.contender in usual for s in [*(t.subject for t in timing.speeds), *timing.untimed]
        )
        and latest_footprints(store).keys() <= {(c.name, c.version) for c in usual}
    )
    return _public_report(store, name, run_id, timing.ids if timing and own else ())


@lru_cache(maxsize=4)
def _public_report(store: Store, name: str, run_id: str, timings: tuple[int, ...]) -> Report:
    contents = Contents(f"Six article extractors on the built-in {name} suite", cost=bool(timings))
    report = build_report(store, load_results(store, run_id), contents)
    return replace(report, byline="")


def _is_untouched(store: Store, run: StoredRun) -> bool:
    with store.read() as db:
        contenders = [row.contender for row in contenders_of(db, run.id)]
    return (
        contenders == default_contenders()
        and run.options == Settings(BUILT_IN_REPEATS)
        and run.pages == len(entry_ids(store, run.suite_id))
    )
