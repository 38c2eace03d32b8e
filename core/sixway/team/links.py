"""Share links. Each holds a report as it stood, and is deleted with its run."""

import time
from dataclasses import replace
from functools import lru_cache

from sixway.errors import UserError
from sixway.runs.results import Results, load_results
from sixway.store import Store
from sixway.store.faults import decoding
from sixway.store.notes import checked_note
from sixway.store.shares import Share, add_share, find_share, packed_report
from sixway.store.suites import checked_name
from sixway.team.tokens import new_token, token_hash
from sixway.views.document import Report, pack, unpack
from sixway.views.report import Contents, build_report, with_page_text
from sixway.views.reveal import TEXT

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
