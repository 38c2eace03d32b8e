"""Make a run: fix its contenders, and its pages with their labels as they stand now."""

import hashlib
import secrets
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, insert, select, update

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Notice, Predictions
from sixway.runs.lease import is_abandoned, this_process
from sixway.runs.predictions import record_predictions
from sixway.runtimes.machine import describe_machine
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store, digest
from sixway.store import suites as catalog
from sixway.store.runs import (
    COMPARISON,
    FINISHED,
    PREPARING,
    QUEUED,
    Settings,
    delete_run,
    list_runs,
)
from sixway.store.schema import (
    PAGE_AS_LABELLED,
    entries,
    pages,
    reference_texts,
    run_contenders,
    run_pages,
    runs,
)

BUILT_IN_REPEATS = 3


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
) -> str:
    """Queue a run on the suite, or on some of its entries, and return the run's id.

    Where the same run was started before and never finished, that one is returned, to be resumed.
    """
    suite = catalog.get_suite(store, suite_id)
    contenders = list(dict.fromkeys(contenders))
    ids = catalog.entry_ids(store, suite_id) if entry_ids is None else entry_ids
    slots = [(c.name, c.version, c.params, False) for c in contenders]
    slots += [(p.name, p.version or "", {}, True) for p in predictions]
    if not slots:
        raise UserError("A run needs at least one extractor.")
    settings, name = settings or default_settings(suite), name or suite.name
    with store.write() as db:
        run_id, pages_hash = begin_run(db, suite_id, ids, name, purpose, settings)
        columns = ("run_id", "slot", "extractor", "version", "params", "predictions")
        rows = [(run_id, slot, *fields) for slot, fields in enumerate(slots)]
        db.execute(insert(run_contenders), [dict(zip(columns, r, strict=True)) for r in rows])

    told = list(notices)
    try:
        for slot, ready_made in enumerate(predictions, len(contenders)):
            told += record_predictions(store, run_id, slot, ready_made)
    except BaseException:
        delete_run(store, run_id)
        raise
    request = digest(suite_id, pages_hash, slots, asdict(settings), name)
    for earlier in [] if predictions else list_runs(store, purpose, request_hash=request):
        if earlier.status != FINISHED and is_abandoned(earlier):
            delete_run(store, run_id)
            run_id = earlier.id
            break
    queue_run(store, run_id, len(slots), request_hash=request, notices=[*map(asdict, told)])
    return run_id


def begin_run(
    db: Connection, suite_id: int, ids: Iterable[int], name: str, purpose: str, settings: Settings
) -> tuple[str, str]:
    """Returns the new run's id, and a hash of all that it holds about its pages."""
    run_id = secrets.token_hex(5)
    db.execute(
        insert(runs).values(
            id=run_id,
            name=catalog.checked_name(name),
            suite_id=suite_id,
            purpose=purpose,
            status=PREPARING,
            created=time.time(),
            owner=this_process(),
            heartbeat=time.time(),
            scorer_version=SCORER_VERSION,
            settings=asdict(settings),
            machine=describe_machine(),
            notices=[],
            kind_rules=catalog.suite_in(db, suite_id).kind_rules,
            **dict.fromkeys(("pages", "done", "total"), 0),
            **dict.fromkeys(("suite_hash", "request_hash"), ""),
        )
    )
    count, suite_hash, pages_hash = _fix_pages(db, run_id, suite_id, ids)
    if not count:
        raise UserError("A run needs at least one page.")
    db.execute(update(runs).where(runs.c.id == run_id).values(pages=count, suite_hash=suite_hash))
    return run_id, pages_hash


def queue_run(store: Store, run_id: str, slots: int, **values: object) -> None:
    values |= {"status": QUEUED, "owner": this_process(), "heartbeat": time.time()}
    with store.write() as db:
        queueing = update(runs).where(runs.c.id == run_id)
        db.execute(queueing.values(total=runs.c.pages * slots, **values))


def default_settings(suite: catalog.Suite) -> Settings:
    return Settings(repeats=BUILT_IN_REPEATS if suite.built_in else 1)


def _fix_pages(
    db: Connection, run_id: str, suite_id: int, ids: Iterable[int]
) -> tuple[int, str, str]:
    """Copy entries into the run. Returns their number, the suite's hash, and a stricter hash.

    The suite's hash covers pages and labels, in any order and under any names, so that two teams
    with the same suite get the same one.
    """
    count, content, everything = 0, 0, hashlib.sha256()
    for chunk in _entries(db, suite_id, ids):
        rows = []
        for entry in chunk:
            row = {name: entry[name] for name in PAGE_AS_LABELLED}
            rows.append({**row, "run_id": run_id, "position": count, "entry_id": entry["id"]})
            content += int(digest(entry["page_hash"], entry["labels"], entry["reference_hash"]), 16)
            everything.update(repr(row).encode())
            count += 1
        if rows:
            db.execute(insert(run_pages), rows)
    return count, digest(content)[:12], everything.hexdigest()


def _entries(db: Connection, suite_id: int, ids: Iterable[int]) -> Iterator[list[Any]]:
    hashes = pages.c.hash.label("page_hash"), reference_texts.c.hash.label("reference_hash")
    query = select(entries, *hashes).select_from(entries.join(pages).outerjoin(reference_texts))
    for chunk in catalog.chunks(ids):
        found = {
            row["id"]: row for row in db.execute(query.where(entries.c.id.in_(chunk))).mappings()
        }
        yield [found[i] for i in chunk if i in found and found[i]["suite_id"] == suite_id]
