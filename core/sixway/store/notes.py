"""Members' notes. They are never part of a share link or a report."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, exc, func, insert, select

from sixway.errors import UserError
from sixway.inputs import clean
from sixway.store import Store
from sixway.store.pages import first_of
from sixway.store.schema import FIRST_ID, entries, pages
from sixway.store.schema_sharing import notes

MAX_NOTE = 5000


@dataclass(frozen=True)
class Note:
    id: int
    author: str
    created: float
    text: str


def checked_note(text: str) -> str:
    if len(text := clean(text).strip()) > MAX_NOTE:
        raise UserError(f"A note can have at most {MAX_NOTE:,} characters.")
    return text


def add_note(store: Store, run_id: str, page_id: int | None, author: str, text: str) -> bool:
    """With a page, the note is that page's, in every run that has any cut of it.

    False if the author has put these very words there already.
    """
    if not (text := checked_note(text)):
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
    """Oldest first."""
    subject = notes.c.run_id == run_id if page_id is None else notes.c.page_id == first_of(page_id)
    query = select(notes.c.id, notes.c.author, notes.c.created, notes.c.text).where(subject)
    with store.read() as db:
        return [Note(*row) for row in db.execute(query.order_by(notes.c.created, notes.c.id))]


def noted_entries(db: Connection, suite_id: int) -> set[int]:
    query = select(entries.c.id).join(pages).where(entries.c.suite_id == suite_id)
    return set(db.scalars(query.where(FIRST_ID.in_(select(notes.c.page_id)))))


def pass_notes_on(db: Connection, page_id: int, heir_id: int) -> None:
    """To a later version of the page. They are copied, since earlier runs still show this one."""
    said = select(notes.c.author, notes.c.created, notes.c.text)
    lacking = said.where(notes.c.page_id == first_of(page_id)).except_(
        said.where(notes.c.page_id == first_of(heir_id))
    )
    for row in sorted(db.execute(lacking), key=lambda row: row.created):
        db.execute(insert(notes).values(page_id=first_of(heir_id), **row._asdict()))


def has_note(store: Store, note_id: int) -> bool:
    with store.read() as db:
        return db.scalar(select(notes.c.id).where(notes.c.id == note_id)) is not None


def delete_note(store: Store, note_id: int) -> None:
    with store.write() as db:
        db.execute(delete(notes).where(notes.c.id == note_id))
    store.erase_deleted()
