"""Move a suite that an earlier Sixway stored to today's units and languages.

Each entry records the rules that it was worked out by, and moves in one transaction. So a kill
loses nothing, and a second process passes over what the first has done.
"""

from collections import Counter
from dataclasses import replace
from typing import Literal

from sixway.content.selectors import selected_apart
from sixway.errors import CannotWork, UserError
from sixway.inputs import Notice
from sixway.phrases import counted, some_of
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.entries import Entry, carried_entries, entries_behind, entry_in, save_entries
from sixway.store.pages import cutting_of, html_of
from sixway.store.rules import PAGE_RULES
from sixway.store.suites import get_suite, suite_in
from sixway.suites.move import Move, cut_again
from sixway.vocabulary import NOT_CLICKED

_LEFT: dict[Literal["lost_clicks", "lost_labels", "unlabelled"], tuple[str, str, str]] = {
    "lost_clicks": ("Lost clicks", "click", "found no block to go to"),
    "lost_labels": ("Lost labels", "label", "from marks or labels files found no block to go to"),
    "unlabelled": ("New blocks", "new block", "came without a label"),
}


def is_behind(store: Store, suite_id: int) -> bool:
    with store.read() as db:
        return bool(entries_behind(db, suite_id))


def upgrade_suite(store: Store, suite_id: int, progress: Progress) -> list[Notice]:
    """Says what it did, if it changed any page. `left_behind` has what could not follow."""
    with store.read() as db:
        behind = entries_behind(db, suite_id)
    told, done = list[Notice](), Counter[str]()
    for number, entry_id in enumerate(behind):
        progress(f"Updating stored pages: {number:,} of {len(behind):,}", number / len(behind))
        with store.read() as db:
            suite, old = suite_in(db, suite_id), entry_in(db, entry_id)
            if old is None or old.rules == PAGE_RULES:
                continue
            try:
                selected = selected_apart(html_of(db, old.page_id), suite.selectors)
                cutting = replace(cutting_of(db, old.page_id), selected=selected)
                move = Move(db, suite, old, cut_again(db, old, cutting))
            except CannotWork:
                raise
            except (UserError, MemoryError) as error:
                told.append(_stay(store, old, str(error) or "It does not fit in memory."))
                continue
        with store.write() as db:
            new = move.save(db, suite_in(db, suite_id, to_change=True))
        if new and new.page_id != old.page_id and not new.gone:
            done.update(pages=1, languages=new.language != old.language, clicks=_clicks(old))
            done["lost"] += _lost_clicks(new) - _lost_clicks(old)
    if done:
        told.append(Notice(get_suite(store, suite_id).name, _summary(done), "changed"))
    return told


def left_behind(store: Store, suite_id: int) -> list[Notice]:
    """What could not follow a page's text. It is told until someone next labels that page."""
    with store.read() as db:
        found = carried_entries(db, suite_id)
    notices = []
    for key, (name, thing, what) in _LEFT.items():
        if pages := [(page, n) for page, said in found if (n := said.get(key, 0))]:
            names = [f"{page} ({number:,})" for page, number in pages]
            total = counted(sum(number for _, number in pages), thing)
            message = (
                f"When the pages were cut into today's blocks, {total} {what}: {some_of(names)}. "
                "This is said until each page has been labelled again."
            )
            notices.append(Notice(name, message, "warning"))
    return notices


def _stay(store: Store, entry: Entry, why: str) -> Notice:
    with store.write() as db:
        suite_in(db, entry.suite_id, to_change=True)
        if now := entry_in(db, entry.id):
            save_entries(db, [replace(now, rules=PAGE_RULES)])
    return Notice(entry.name, f"It keeps the blocks of an earlier Sixway. {why}", "warning")


def _clicks(entry: Entry) -> int:
    return len((entry.clicked or "").replace(NOT_CLICKED, ""))


def _lost_clicks(entry: Entry) -> int:
    return (entry.carried or {}).get("lost_clicks", 0)


def _summary(done: Counter[str]) -> str:
    said = f"This version of Sixway reads {counted(done['pages'], 'stored page')} differently"
    said += f", and finds another language on {done['languages']:,}." if done["languages"] else "."
    if clicks := done["clicks"]:
        said += f" Clicks carried over by their text: {clicks - done['lost']:,} of {clicks:,}."
    return f"{said} Earlier runs keep their blocks and figures."
