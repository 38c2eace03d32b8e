"""Which entry of a suite a document becomes: a new one, or one that has the same page."""

from dataclasses import dataclass, replace

from sixway.inputs import Notice
from sixway.phrases import counted
from sixway.store.entries import Connection, Entry, add_entry, entries_of_page, save_entries
from sixway.store.pages import StoredPage, kinds_of, save_page
from sixway.store.suites import Suite
from sixway.suites.added import Added
from sixway.suites.arrival import TAGS, Arrival
from sixway.suites.composition import composed
from sixway.suites.from_files import details_of, with_uploaded_details
from sixway.suites.given_labels import is_labelled
from sixway.suites.move import Move


@dataclass
class Placement:
    db: Connection
    suite: Suite
    added: Added
    arrival: Arrival

    def save(self) -> None:
        arrival, page = self.arrival, self.arrival.page
        if isinstance(page, StoredPage):
            entry_id = self._place(page.id)
        else:
            entry_id = self._place(save_page(self.db, page.page, page.text.index.texts))
        self.added.entry_ids[entry_id] = None
        if arrival.document.place:
            place, self.added.expected = arrival.document.place
            self.added.places[entry_id] = min(place, self.added.places.get(entry_id, place))
        if arrival.given and (lost := arrival.given.unmatched):
            message = f"The page lacks {counted(lost, 'block')} that its labels file lists."
            self.added.tell(Notice(arrival.document.name, message, "warning"))

    def _place(self, page_id: int) -> int:
        arrival = self.arrival
        others = entries_of_page(self.db, self.suite.id, page_id)
        unclaimed = [entry for entry in others if entry.id not in self.added.entry_ids]
        same = next((entry for entry in others if entry.given_hash == arrival.given_hash), None)
        if same and same not in unclaimed:
            self._count_once(same)
            return same.id
        found = same or next((e for e in unclaimed if e.name == arrival.document.name), None)
        if found and not arrival.uploaded:
            found = self._on(page_id, found)
            return self._update(found, arrival.followed_by(self.db, self.suite, found))
        if unclaimed and arrival.uploaded:
            entry = found or min(unclaimed, key=lambda entry: entry.gone)
            if found or arrival.exported or not arrival.has_labels:
                return self._update(entry, self._with_details(self._uploaded_again(entry, page_id)))
        # Where files are followed, an entry that none has claimed may be on its way out.
        for entry in others:
            if not entry.gone and (arrival.uploaded or entry not in unclaimed):
                self._duplicate(entry, "with other labels. It is stored once and scored under each")
                break
        new = composed(arrival.as_entry(self.db, self.suite, page_id), self.suite)
        entry_id = add_entry(self.db, self.suite.id, new)
        self.added.arrived.add(entry_id)
        if arrival.uploaded and (arrival.exported or not arrival.has_labels):
            self.added.inheriting.add(entry_id)
        return entry_id

    def _count_once(self, same: Entry) -> None:
        """Under the name that comes first in the files' own order, whichever was read first."""
        document, name = self.arrival.document, self.arrival.document.name
        is_earlier = document.place and document.place[0] < self.added.places.get(same.id, 0)
        if is_earlier and (same.id in self.added.arrived or not self.arrival.uploaded):
            tags = {tag: getattr(document, tag) for tag in TAGS if tag != "shape"}
            name, same = same.name, replace(same, name=name, **tags)
            save_entries(self.db, [same])
        self._duplicate(same, "so it counts once", name)

    def _on(self, page_id: int, entry: Entry) -> Entry:
        """The entry on the document's cut, which its marks may make another."""
        if entry.page_id == page_id:
            return entry
        page = StoredPage(page_id, kinds_of(self.db, page_id))
        return Move(self.db, self.suite, entry, page).save(self.db, self.suite) or entry

    def _uploaded_again(self, entry: Entry, page_id: int) -> Entry:
        arrival = self.arrival
        if entry.given_hash == arrival.given_hash and entry.awaits_files:
            return arrival.added_to(self.db, self.suite, self._on(page_id, entry))
        if entry.given_hash == arrival.given_hash or not arrival.has_labels:
            how = "so it counts once"
        elif arrival.exported and (
            is_labelled(entry.labels) or entry.clicked or entry.reference_id
        ):
            how = "which keeps the labels that it has in this suite"
        else:
            message = (
                "The suite had this page already, and has taken the labels that came now, in place "
                "of any earlier marks, labels file or reference text. Its clicks stay."
            )
            self.added.tell(Notice(arrival.document.name, message, "changed"))
            return arrival.added_to(self.db, self.suite, self._on(page_id, entry))
        if not entry.gone:
            self._duplicate(entry, how)
        return replace(entry, gone=False)

    def _with_details(self, entry: Entry) -> Entry:
        uploaded = details_of(self.arrival.document)
        entry, notices = with_uploaded_details(entry, uploaded, self.arrival.exported)
        for notice in notices:
            self.added.tell(notice)
        return entry

    def _update(self, entry: Entry, now: Entry) -> int:
        if now != entry:
            save_entries(self.db, [composed(now, self.suite)])
        if entry.gone:
            self.added.arrived.add(entry.id)
        return entry.id

    def _duplicate(self, entry: Entry, how: str, name: str | None = None) -> None:
        message = f"The same page as {entry.name}, {how}."
        self.added.tell(Notice(name or self.arrival.document.name, message, "duplicate"))
