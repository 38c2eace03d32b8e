"""What becomes of the entries that no document has claimed: a later version takes their place."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from sixway.inputs import Notice, names
from sixway.inputs.web.lists import is_address
from sixway.phrases import counted, some_of
from sixway.store import Store
from sixway.store.entries import Entry, delete_entries, entries_in, save_entries
from sixway.store.notes import noted_entries, pass_notes_on
from sixway.store.schema_fetches import TYPED_LIST
from sixway.store.suites import Suite, get_suite, suite_in
from sixway.suites.added import Added
from sixway.suites.composition import composed
from sixway.suites.from_files import has_own_work, own_clicks
from sixway.suites.inheritance import inherit
from sixway.suites.likeness import Version
from sixway.vocabulary import NOT_CLICKED

_COMMON_NAME = 20
"""Where more files than this share a name, such as index.html, the name says nothing."""


def retire_leftovers(store: Store, suite_id: int, added: Added, follow: bool) -> None:
    """An entry is deleted only where that loses nobody's work. Otherwise it stays, as `gone`."""
    if not (follow or added.arrived):
        return
    with store.read() as db:
        found, noted = entries_in(db, suite_id), noted_entries(db, suite_id)
    leftovers = [entry for entry in found if entry.id not in added.entry_ids]
    fileless = {e.id for e in leftovers if follow and not (e.from_file or {}).get("uploaded")}
    if not leftovers:
        return
    if fileless:
        fileless -= _staying(get_suite(store, suite_id), found, fileless, added)
    forebears = _Search(store, added, found, noted).forebears(leftovers, fileless)
    if not forebears and all(e.gone or e.id not in fileless for e in leftovers):
        return
    with store.write() as db:
        suite = suite_in(db, suite_id, to_change=True)
        now = {entry.id: entry for entry in entries_in(db, suite_id)}  # With the latest clicks.
        succeeded, spent = set[int](), set[int]()
        for heir_id, likeness in forebears.items():
            earlier = [now[entry_id] for entry_id in likeness if entry_id in now]
            if not earlier or heir_id not in now:
                continue
            heir, lost = inherit(db, suite, now[heir_id], earlier, added)
            save_entries(db, [composed(heir, suite)])
            if likeness[earlier[0].id]:
                pass_notes_on(db, earlier[0].page_id, heir.page_id)
            succeeded |= likeness.keys()
            spent |= {entry.id for entry in earlier if likeness[entry.id] and not lost[entry.id]}
            added.replaced += not earlier[0].gone
            if message := _changed(earlier[0], lost[earlier[0].id], earlier[0].id in fileless):
                added.tell(Notice(heir.name, message, "changed"))
        leaving = [now[entry_id] for entry_id in sorted((fileless | succeeded) & now.keys())]
        kept = [e for e in leaving if e.id not in spent and has_own_work(e)]
        for entry in kept:
            if not entry.gone and entry.id not in succeeded and (clicks := _clicks(entry)):
                message = (
                    "Its file is gone or cannot be read, so the page no longer counts. Its "
                    f"{counted(clicks, 'click')} will come back with the file."
                )
                added.tell(Notice(entry.name, message, "warning"))
        save_entries(db, [replace(entry, gone=True) for entry in kept if not entry.gone])
        delete_entries(db, {entry.id for entry in leaving} - {entry.id for entry in kept})


def _staying(suite: Suite, found: list[Entry], unclaimed: set[int], added: Added) -> set[int]:
    """Return the ids of the fetched pages that stay although they did not come, and say so.

    A typed list's suite keeps all that was ever named. Any other keeps its pages after a refusal,
    since what was refused may be the page, or the sitemap that lists it.
    """
    if not ((suite.origin or "").startswith(TYPED_LIST) or added.notice_counts["refused"]):
        return set()
    came = {entry.name for entry in found if entry.id in added.entry_ids}
    fetched = [e for e in found if e.id in unclaimed and not e.gone and is_address(e.name)]
    staying = {entry.id: entry.name for entry in fetched if entry.name not in came}
    if staying:
        message = (
            f"The suite keeps {counted(len(staying), 'other page')} from earlier fetches, which "
            f"this run leaves out: {some_of([*staying.values()], 3)}."
        )
        added.tell(Notice(suite.name, message, "warning"))
    return set(staying)


class _Search:
    def __init__(self, store: Store, added: Added, found: list[Entry], noted: set[int]) -> None:
        self.arrived, self.noted = added.arrived, noted
        self.by_id = {entry.id: entry for entry in found}
        self.version = cache(lambda entry_id: Version(store, self.by_id[entry_id]))
        claimed = [entry for entry in found if entry.id in added.entry_ids]
        self.new = [entry for entry in claimed if entry.id in added.arrived]
        self.by_name = _grouped(claimed, names.lasting_name)
        self.by_file = _grouped(self.new, _file_name)

    def forebears(self, leftovers: list[Entry], fileless: set[int]) -> dict[int, dict[int, float]]:
        """For each heir, its earlier versions from the latest back, with their likeness to it."""
        pairs = []
        sharing = Counter(_file_name(entry.name) for entry in leftovers)
        for old in leftovers:
            if old.id in fileless:
                likeness, heir = self._heir_to_file(old)
            else:
                likeness, heir = self._heir_to_upload(old, sharing[_file_name(old.name)])
            if heir:
                pairs.append((heir, old, likeness))
        pairs.sort(key=lambda pair: _precedence(*pair))
        found: dict[int, dict[int, float]] = defaultdict(dict)
        for heir, old, likeness in pairs:
            # An upload takes the place of one page, though the suite may have its twin as well.
            if old.gone or old.id in fileless or not found[heir.id]:
                found[heir.id][old.id] = likeness
        return found

    def _heir_to_file(self, old: Entry) -> tuple[float, Entry | None]:
        """The same page under its name, else under another, else whatever has its name now."""
        if not (has_own_work(old) or old.id in self.noted):
            return 0, None
        namesakes = self.by_name.get(names.lasting_name(old.name), [])
        new_namesakes = [entry for entry in namesakes if entry.id in self.arrived]
        for candidates in (new_namesakes if old.gone else namesakes, self.new):
            if (likest := self._likest(old, candidates))[1]:
                return likest
        return 0, next(iter(new_namesakes), None)

    def _heir_to_upload(self, old: Entry, sharing: int) -> tuple[float, Entry | None]:
        namesakes = self.by_name.get(names.lasting_name(old.name), [])
        likest = self._likest(old, [entry for entry in namesakes if entry.id in self.arrived])
        elsewhere = self.by_file.get(_file_name(old.name), [])
        if likest[1] or max(sharing, len(elsewhere)) > _COMMON_NAME:
            return likest
        return self._likest(old, elsewhere)

    def _likest(self, old: Entry, candidates: list[Entry]) -> tuple[float, Entry | None]:
        scored = ((self.version(old.id).likeness(self.version(e.id)), e) for e in candidates)
        return max((pair for pair in scored if pair[0]), key=lambda p: p[0], default=(0, None))


def _precedence(heir: Entry, old: Entry, likeness: float) -> tuple[bool, bool, float]:
    """Pages that count come first, the likest first; then those that are gone, the latest first."""
    return old.gone, heir.name != old.name, -old.id if old.gone else -likeness


def _file_name(name: str) -> str:
    return names.record_id(name) or names.base(name)


def _grouped(found: Iterable[Entry], key: Callable[[str], str]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in found:
        groups[key(entry.name)].append(entry)
    return groups


def _clicks(entry: Entry) -> int:
    return len((own_clicks(entry) or "").replace(NOT_CLICKED, ""))


def _changed(old: Entry, lost: int, followed: bool) -> str | None:
    start = "The file has changed." if followed else f"It replaces an earlier version, {old.name}."
    if not (clicks := _clicks(old)):
        return None if followed else start
    said = f"{start} Clicks carried over by their text: {clicks - lost:,} of {clicks:,}."
    if lost:
        said += (
            f" {lost:,} could not be, since that text is no longer on the page. They are kept in "
            "case it comes back."
        )
    return said
