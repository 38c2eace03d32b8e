"""Share links. Each holds a report as it stood, and is deleted with its run."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy import exc, insert, select, update

from sixway.errors import UserError
from sixway.runs.results import Results, load_results
from sixway.store import Store
from sixway.store.notes import checked_note
from sixway.store.schema_sharing import shares
from sixway.store.suites import checked_name
from sixway.team.tokens import new_token, token_hash
from sixway.views.document import Report, pack, unpack
from sixway.views.privacy import TEXT, as_revealed
from sixway.views.report import Contents, build_report, with_page_text

GONE = "This link does not work. It may have expired or been revoked. Ask its sender for a new one."
"""One message for every cause, so that it says nothing about which links there are."""


@dataclass(frozen=True)
class Share:
    token_hash: str
    run_id: str
    title: str
    author: str
    created: float
    expires: float | None
    revoked: bool
    reveals: str

    @property
    def state(self) -> str:
        expired = self.expires is not None and self.expires <= time.time()
        return "revoked" if self.revoked else "expired" if expired else "active"


_SHARES = select(*(column for column in shares.c if column is not shares.c.report))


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
    adding = insert(shares).values(**vars(share), report=pack(report))
    try:
        with store.write() as db:
            db.execute(adding)
    except exc.IntegrityError:
        raise UserError("That run has been deleted.") from None
    return token


def list_shares(store: Store) -> list[Share]:
    """Newest first."""
    with store.read() as db:
        return [Share(*row) for row in db.execute(_SHARES.order_by(shares.c.created.desc()))]


def revoke_share(store: Store, hashed: str) -> None:
    """Its report is erased. Its record stays, to show that it was once sent."""
    with store.write() as db:
        revoking = update(shares).where(shares.c.token_hash == hashed)
        db.execute(revoking.values(revoked=True, report=b""))
    store.erase_deleted()


def open_share(store: Store, token: str) -> tuple[Share, Report]:
    """Looks at the store each time, so a link stops working the moment that it is revoked."""
    with store.read() as db:
        row = db.execute(_SHARES.where(shares.c.token_hash == token_hash(token))).first()
    if row is None or (share := Share(*row)).state != "active":
        raise UserError(GONE)
    return share, _report(store, share.token_hash)


def shared_pages(store: Store, share: Share) -> Results | None:
    """The run whose pages the link may open, if any. A finished run's pages never change."""
    return as_revealed(load_results(store, share.run_id), TEXT) if share.reveals == TEXT else None


def shared_in_full(store: Store, token: str) -> Report:
    """What a link shows, for a file."""
    share, report = open_share(store, token)
    results = shared_pages(store, share)
    return with_page_text(store, results, report) if results else report


@lru_cache(maxsize=8)
def _report(store: Store, hashed: str) -> Report:
    with store.read() as db:
        packed = db.scalar(select(shares.c.report).where(shares.c.token_hash == hashed))
    if not packed:
        raise UserError(GONE)
    return unpack(packed)
