"""What a team stores: share links with their reports, members' notes, and sign-ins.

A link or a sign-in is known by the hash of its token. Notes are never part of a link or a report.
"""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, exc, func, insert, select, update

from sixway.errors import UserError
from sixway.inputs import clean
from sixway.store import Store
from sixway.store.pages import first_of
from sixway.store.schema import FIRST_ID, entries, notes, pages, shares, sign_ins

_SHARES = select(*(column for column in shares.c if column is not shares.c.report))

MAX_NOTE = 5000


@dataclass(frozen=True)
class Share:
    """The record of a share link, without its report."""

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
        """One of "active", "expired" and "revoked"."""
        if self.revoked:
            return "revoked"
        if self.expires is not None and self.expires <= time.time():
            return "expired"
        return "active"


def add_share(store: Store, share: Share, report: bytes) -> None:
    """Store a link with its packed report. Raises UserError if its run has been deleted."""
    try:
        with store.write() as db:
            db.execute(insert(shares).values(**asdict(share), report=report))
    except exc.IntegrityError:
        raise UserError("That run has been deleted.") from None


def list_shares(store: Store) -> list[Share]:
    """Return all links, newest first."""
    with store.read() as db:
        return [Share(*row) for row in db.execute(_SHARES.order_by(shares.c.created.desc()))]


def find_share(store: Store, hashed: str) -> Share | None:
    """Return the link whose token has this hash, if there is one."""
    with store.read() as db:
        row = db.execute(_SHARES.where(shares.c.token_hash == hashed)).first()
    return Share(*row) if row else None


def packed_report(store: Store, hashed: str) -> bytes:
    """Return a link's report as it is stored, which is empty once it is revoked or gone."""
    with store.read() as db:
        return db.scalar(select(shares.c.report).where(shares.c.token_hash == hashed)) or b""


def revoke_share(store: Store, hashed: str) -> None:
    """Revoke a link and erase its report. Its record stays, to show that it was once sent."""
    with store.write() as db:
        revoking = update(shares).where(shares.c.token_hash == hashed)
        db.execute(revoking.values(revoked=True, report=b""))
    store.erase_deleted()


@dataclass(frozen=True)
class Note:
    """What a member has written about a run or a page."""

    id: int
    author: str
    created: float
    text: str


def checked_note(text: str) -> str:
    """Return a note's text, cleaned. Raises UserError if it is too long."""
    text = clean(text).strip()
    if len(text) > MAX_NOTE:
        raise UserError(f"A note can have at most {MAX_NOTE:,} characters.")
    return text


def add_note(store: Store, run_id: str, page_id: int | None, author: str, text: str) -> bool:
    """Store a note on a run or, with a page, on that page in every run that has any cut of it.

    Returns False if the author has put these very words there already.
    """
    text = checked_note(text)
    if not text:
        raise UserError("Write the note first.")
    # Without the page, the id that was given stays, and the reference is refused.
    page = None if page_id is None else func.coalesce(first_of(page_id), page_id)
    subject: dict[str, object] = {"run_id": run_id} if page is None else {"page_id": page}
    adding = insert(notes).values(**subject, author=author, created=time.time(), text=text)
    twin = select(notes.c.id).filter_by(**subject, author=author, text=text)
    try:
        with store.write() as db:
            if db.execute(twin).first():
                return False
            db.execute(adding)
    except exc.IntegrityError:
        raise UserError("What this note is about has been deleted.") from None
    return True


def notes_on(store: Store, run_id: str, page_id: int | None = None) -> list[Note]:
    """Return the notes on a page, or without one those on the run, oldest first."""
    subject = notes.c.run_id == run_id if page_id is None else notes.c.page_id == first_of(page_id)
    query = select(notes.c.id, notes.c.author, notes.c.created, notes.c.text).where(subject)
    with store.read() as db:
        return [Note(*row) for row in db.execute(query.order_by(notes.c.created, notes.c.id))]


def noted_entries(db: Connection, suite_id: int) -> set[int]:
    """Return the ids of the suite's entries whose pages have notes."""
    query = select(entries.c.id).join(pages).where(entries.c.suite_id == suite_id)
    return set(db.scalars(query.where(FIRST_ID.in_(select(notes.c.page_id)))))


def pass_notes_on(db: Connection, page_id: int, later_id: int) -> None:
    """Copy a page's notes to a later version. It keeps them, since earlier runs show it."""
    said = select(notes.c.author, notes.c.created, notes.c.text)
    lacking = said.where(notes.c.page_id == first_of(page_id)).except_(
        said.where(notes.c.page_id == first_of(later_id))
    )
    for row in sorted(db.execute(lacking), key=lambda row: row.created):
        db.execute(insert(notes).values(page_id=first_of(later_id), **row._asdict()))


def has_note(store: Store, note_id: int) -> bool:
    """Return whether the note with this id still exists."""
    with store.read() as db:
        return db.scalar(select(notes.c.id).where(notes.c.id == note_id)) is not None


def delete_note(store: Store, note_id: int) -> None:
    """Delete a note, and leave no trace of its text."""
    with store.write() as db:
        db.execute(delete(notes).where(notes.c.id == note_id))
    store.erase_deleted()


@dataclass(frozen=True)
class SignIn:
    """A member's sign-in, on the proof of a passphrase or on what an OIDC provider vouched for."""

    token_hash: str
    name: str
    expires: float
    passphrase_proof: str | None = None
    email: str | None = None
    subject: str | None = None


def add_sign_in(store: Store, sign_in: SignIn) -> None:
    """Store a sign-in, and clear away those that have expired."""
    with store.write() as db:
        db.execute(delete(sign_ins).where(sign_ins.c.expires <= time.time()))
        db.execute(insert(sign_ins).values(asdict(sign_in)))


def current_sign_in(store: Store, hashed: str) -> SignIn | None:
    """Return the sign-in whose token has this hash, unless it has expired."""
    current = (sign_ins.c.token_hash == hashed) & (sign_ins.c.expires > time.time())
    with store.read() as db:
        row = db.execute(select(sign_ins).where(current)).first()
    return SignIn(*row) if row else None


def delete_sign_ins(store: Store, hashes: Collection[str]) -> None:
    """End the sign-ins whose tokens have these hashes."""
    with store.write() as db:
        db.execute(delete(sign_ins).where(sign_ins.c.token_hash.in_(hashes)))
