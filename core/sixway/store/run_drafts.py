"""Write a run before it starts: its record, and its pages with their labels as they stand now."""

import hashlib
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, delete, insert, select, update

from sixway.errors import UserError
from sixway.runtimes.machine import describe_machine
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store, digest
from sixway.store.results import pages_of_run
from sixway.store.runs import FINISHED, PREPARING, QUEUED, Sample, Settings, StoredRun, runs_in
from sixway.store.schema import (
    HTML_HASH,
    PAGE_AS_LABELLED,
    entries,
    pages,
    reference_texts,
    results,
    run_contenders,
    run_pages,
    run_suggestions,
    runs,
)
from sixway.store.suites import checked_name, chunks, suite_in


@dataclass(frozen=True)
class RunDraft:
    """What is known of a run before it is stored."""

    suite_id: int
    name: str
    purpose: str
    settings: Settings
    owner: str
    rescored_from: str | None = None
    head_start: str | None = None
    drawn: Sequence[int] = ()
    """The entries in the order in which they were read, if that was a random one."""


def begin_run(
    db: Connection,
    draft: RunDraft,
    ids: Iterable[int],
    asked: object,
    will_do: Callable[[StoredRun], bool],
) -> str | StoredRun:
    """Store a run with these entries, and return its id.

    If an earlier run of the same request `will_do`, that is returned and nothing is stored. `asked`
    is whatever else makes the request, beside the draft and the pages.
    """
    # The suite is held until the transaction ends, so equal requests come one after another.
    suite = suite_in(db, draft.suite_id, to_change=True)
    run_id = secrets.token_hex(5)
    db.execute(
        insert(runs).values(
            id=run_id,
            name=checked_name(draft.name),
            suite_id=draft.suite_id,
            purpose=draft.purpose,
            status=PREPARING,
            created=time.time(),
            owner=draft.owner,
            heartbeat=time.time(),
            scorer_version=SCORER_VERSION,
            settings=asdict(draft.settings),
            machine=describe_machine(),
            notices=[],
            kind_rules=suite.kind_rules,
            rescored_from=draft.rescored_from,
            head_start=draft.head_start,
            pages=0,
            done=0,
            total=0,
            suite_hash="",
            request_hash="",
        )
    )
    count, suite_hash, pages_hash = _fix_pages(db, run_id, draft.suite_id, ids, draft.drawn)
    if not count:
        raise UserError("A run needs at least one page.")
    parts = draft.suite_id, draft.name, asdict(draft.settings), SCORER_VERSION
    request = digest(*parts, pages_hash, asked)
    for earlier in filter(will_do, runs_in(db, purpose=draft.purpose, request_hash=request)):
        db.execute(delete(runs).where(runs.c.id == run_id))
        return earlier
    found = {"pages": count, "suite_hash": suite_hash, "request_hash": request}
    db.execute(update(runs).where(runs.c.id == run_id).values(found))
    return run_id


def queue_run(
    store: Store, run_id: str, slots: int, was_with: str | None, owner: str, **values: Any
) -> bool:
    """Queue a run for `owner`, and store these columns with it.

    Returns False if it has finished, or if its owner is no longer `was_with`.
    """
    values |= {"status": QUEUED, "owner": owner, "heartbeat": time.time()}
    as_seen = runs.c.owner == was_with, runs.c.status != FINISHED
    with store.write() as db:
        queueing = update(runs).where(runs.c.id == run_id, *as_seen)
        return bool(db.execute(queueing.values(total=runs.c.pages * slots, **values)).rowcount)


def fix_pages_again(store: Store, run: StoredRun) -> None:
    """Give an unfinished run its pages as its suite now has them, and forget how it scored them.

    The results of ready-made output stay, since nothing else says which text is whose.
    """
    page, slot = run_pages.c, run_contenders.c
    extracted = select(slot.slot).where(slot.run_id == run.id, ~slot.predictions)
    now = {name: entries.c[name] for name in PAGE_AS_LABELLED}
    with store.write() as db:
        rules = suite_in(db, run.suite_id, to_change=True).kind_rules
        db.execute(delete(results).where(results.c.run_id == run.id, results.c.slot.in_(extracted)))
        mine = update(run_pages).where(page.run_id == run.id, page.entry_id == entries.c.id)
        db.execute(mine.values(suggested=None, **now))
        changes = {"suite_hash": _suite_hash(db, run.id), "kind_rules": rules}
        db.execute(update(runs).where(runs.c.id == run.id).values(changes))


def mark_renewed(store: Store, run_id: str) -> None:
    """Note that an earlier Sixway's run is now scored by today's rules, on this machine."""
    today = {"scorer_version": SCORER_VERSION, "machine": describe_machine()}
    with store.write() as db:
        db.execute(update(runs).where(runs.c.id == run_id).values(today))


def add_to_run(store: Store, run: StoredRun, ids: Iterable[int], first: int) -> range:
    """Add these entries of its suite to a run from position `first`; return their positions."""
    with store.write() as db:
        count, _, _ = _fix_pages(db, run.id, run.suite_id, ids, first=first)
    return range(first, count)


def cut_to_sample(store: Store, run: StoredRun, positions: Collection[int], sample: Sample) -> None:
    """Leave the run with these pages alone, in their order. The others' extractions stay stored."""
    kept = set(positions)
    gone = [{"old": position} for position in range(run.pages) if position not in kept]
    moves = [{"old": old, "new": new} for new, old in enumerate(sorted(kept)) if old != new]
    with store.write() as db:
        mine = update(runs).where(runs.c.id == run.id)
        total = run.total // run.pages * len(kept)
        db.execute(mine.values(sample=sample, pages=len(kept), total=total, request_hash=""))
        db.execute(delete(run_suggestions).where(run_suggestions.c.run_id == run.id))
        for table in (results, run_pages):
            at = table.c.run_id == run.id, table.c.position == bindparam("old")
            if gone:
                db.execute(delete(table).where(*at), gone)
            if moves:  # Each moves down, to a place that is free by then.
                db.execute(update(table).where(*at).values(position=bindparam("new")), moves)
        db.execute(mine.values(suite_hash=_suite_hash(db, run.id)))


def _suite_hash(db: Connection, run_id: str) -> str:
    found = pages_of_run(db, run_id)
    return digest(sum(_page_fingerprint(p.hash, p.labels, p.reference_hash) for p in found))[:12]


def _page_fingerprint(html_hash: str, labels: str, reference_hash: str | None) -> int:
    """Return a number for a page and its labels. Their sum does not depend on the order."""
    return int(digest(html_hash, labels, reference_hash), 16)


def _fix_pages(
    db: Connection,
    run_id: str,
    suite_id: int,
    ids: Iterable[int],
    drawn: Sequence[int] = (),
    first: int = 0,
) -> tuple[int, str, str]:
    """Copy entries into the run. Returns their number, the suite's hash, and a stricter hash.

    The suite's hash covers pages and labels, in any order and under any names, so that two teams
    with the same suite get the same one.
    """
    count = first
    content = 0
    everything = hashlib.sha256()
    turns = {entry_id: turn for turn, entry_id in enumerate(drawn)}
    for chunk in _entries(db, suite_id, ids):
        rows = []
        for entry in chunk:
            row = {"entry_id": entry["id"], **{name: entry[name] for name in PAGE_AS_LABELLED}}
            rows.append(
                {**row, "run_id": run_id, "position": count, "turn": turns.get(entry["id"])}
            )
            content += _page_fingerprint(
                entry["page_hash"], entry["labels"], entry["reference_hash"]
            )
            everything.update(repr(row).encode())
            count += 1
        if rows:
            db.execute(insert(run_pages), rows)
    return count, digest(content)[:12], everything.hexdigest()


def _entries(db: Connection, suite_id: int, ids: Iterable[int]) -> Iterator[list[RowMapping]]:
    """Yield the entries' rows in chunks, in the order of `ids`, without those that are gone."""
    hashes = HTML_HASH.label("page_hash"), reference_texts.c.hash.label("reference_hash")
    query = select(entries, *hashes).select_from(entries.join(pages).outerjoin(reference_texts))
    for chunk in chunks(ids):
        rows = db.execute(query.where(entries.c.id.in_(chunk))).mappings()
        found = {row["id"]: row for row in rows if row["suite_id"] == suite_id and not row["gone"]}
        yield [found[i] for i in chunk if i in found]
