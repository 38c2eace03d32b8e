"""Find the later version of each entry that no document matched, and carry people's work to it.

A page is known by its URL, or else by its name. A fetched page's name is its address. So a later
version is looked for by name, and the first place that has one wins.

For an entry whose followed file has changed or gone, if it has clicks, notes or other work:

1. Among the pages of this reading that have its name.
2. Among all new pages, since the file may have been renamed.
3. A new page under its name gets the clicks that fit, however unlike it is.

For any other entry, which an upload may replace:

1. Among the new pages that have its name.
2. Among the new pages that have its file name in another folder, unless that is a common one.

Where both pages have a URL, that alone says whether they are one page. Otherwise a name such as
index.html is not enough, and their own text must be mostly the same. In doubt, they are two pages.

Clicks go to the units with the same text. An earlier entry is deleted only where that loses
nobody's work. Otherwise it stays, as `gone`, and counts nowhere.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from sixway.content.alignment import UnitIndex
from sixway.content.selectors import labels_from_selectors
from sixway.content.units import parse
from sixway.inputs import Notice, names
from sixway.inputs.web.lists import is_address
from sixway.phrases import counted, some_of
from sixway.store import Store
from sixway.store.entries import (
    Connection,
    Entry,
    FromFile,
    delete_entries,
    entries_in,
    save_entries,
)
from sixway.store.pages import cutting_of, html_of, unit_texts
from sixway.store.schema import TYPED_LIST
from sixway.store.sharing import noted_entries, pass_notes_on
from sixway.store.suites import Suite, get_suite, suite_in
from sixway.suites.given_labels import (
    Places,
    as_clicks,
    composed,
    count_clicks,
    given_labels,
    has_any_labels,
    overlay,
)
from sixway.suites.labels import (
    details_from_files,
    details_of,
    has_own_work,
    own_clicks,
    own_fields,
    own_shape,
    with_uploaded_details,
)
from sixway.suites.pages import document_of
from sixway.suites.placing import merged_tags
from sixway.suites.sources import Added
from sixway.vocabulary import ARTICLE, KIND_CODES, NOT_CLICKED

_COMMON_NAME = 20
"""Where more files than this share a name, such as index.html, the name says nothing."""

_SHARED_BODY = 0.6
"""The least share of their own text that two versions of a page have in common."""
_SHARED_ARTICLE = 0.3
"""The least share of what was labelled article that a later version still has."""
_PROSE_CHARS = 80
_ARTICLE_BLOCKS = 3
_BODY_KINDS = {
    KIND_CODES[kind] for kind in ("paragraph", "heading", "list item", "table", "code", "quote")
}


class _Match(NamedTuple):
    """An entry, and the entry that takes its place."""

    earlier: Entry
    later: Entry
    likeness: float
    """The share of their own text that is the same, or 0 if they only share a name."""


def settle_unmatched_entries(store: Store, suite_id: int, added: Added, follow: bool) -> None:
    """After a reading, retire the entries that have a later version or have lost their file."""
    if not (follow or added.arrived):
        return
    with store.read() as db:
        entries = entries_in(db, suite_id)
        noted = noted_entries(db, suite_id)
    unmatched = [entry for entry in entries if entry.id not in added.entry_ids]
    if not unmatched:
        return
    fileless = {entry.id for entry in unmatched if follow and not entry.from_file.get("uploaded")}
    if fileless:
        fileless -= _fetched_pages_to_keep(get_suite(store, suite_id), entries, fileless, added)
    versions = _VersionSearch(store, added, entries, noted).earlier_versions(unmatched, fileless)
    if versions or any(entry.id in fileless and not entry.gone for entry in unmatched):
        with store.write() as db:
            _replace_entries(db, suite_id, versions, fileless, added)


def _fetched_pages_to_keep(
    suite: Suite, entries: list[Entry], fileless: set[int], added: Added
) -> set[int]:
    """Return the ids of the fetched pages that stay although they did not come, and say so.

    A typed list's suite keeps all that was ever named. Any other keeps its pages after a refusal,
    since what was refused may be the page, or the sitemap that lists it.
    """
    if not ((suite.origin or "").startswith(TYPED_LIST) or added.notice_counts["refused"]):
        return set()
    came = {entry.name for entry in entries if entry.id in added.entry_ids}
    fetched = [e for e in entries if e.id in fileless and not e.gone and is_address(e.name)]
    staying = {entry.id: entry.name for entry in fetched if entry.name not in came}
    if staying:
        message = (
            f"The suite keeps {counted(len(staying), 'other page')} from earlier fetches, which "
            f"this run leaves out: {some_of([*staying.values()], 3)}."
        )
        added.tell(Notice(suite.name, message, "warning"))
    return set(staying)


class _VersionSearch:
    """The search for later versions among the entries of one reading."""

    def __init__(self, store: Store, added: Added, entries: list[Entry], noted: set[int]) -> None:
        self._new_ids = added.arrived
        self._noted = noted
        by_id = {entry.id: entry for entry in entries}
        self._version = cache(lambda entry_id: _Version(store, by_id[entry_id]))
        matched = [entry for entry in entries if entry.id in added.entry_ids]
        self._new = self._only_new(matched)
        self._by_name = _grouped(matched, names.lasting_name)
        self._new_by_file_name = _grouped(self._new, _file_name)

    def earlier_versions(
        self, unmatched: list[Entry], fileless: set[int]
    ) -> dict[int, dict[int, float]]:
        """Return, by each later entry's id, its earlier versions' ids with their likeness to it.

        The latest of them comes first.
        """
        matches = []
        file_names = Counter(_file_name(entry.name) for entry in unmatched)
        for old in unmatched:
            if old.id in fileless:
                match = self._match_followed_file(old)
            else:
                match = self._match_upload(old, file_names[_file_name(old.name)])
            if match:
                matches.append(match)
        found: dict[int, dict[int, float]] = defaultdict(dict)
        for old, later, likeness in sorted(matches, key=_precedence):
            # An upload takes the place of one page, though the suite may have its twin as well.
            if old.gone or old.id in fileless or later.id not in found:
                found[later.id][old.id] = likeness
        return found

    def _match_followed_file(self, old: Entry) -> _Match | None:
        """Find the same page under its name, else under another, else what has its name now."""
        if not (has_own_work(old) or old.id in self._noted):
            return None
        same_name = self._by_name.get(names.lasting_name(old.name), [])
        new_with_name = self._only_new(same_name)
        if match := self._most_alike(old, new_with_name if old.gone else same_name):
            return match
        if match := self._most_alike(old, self._new):
            return match
        return _Match(old, new_with_name[0], 0) if new_with_name else None

    def _match_upload(self, old: Entry, sharing_file_name: int) -> _Match | None:
        """Find the same page under its name, else under its file name in another folder."""
        same_name = self._by_name.get(names.lasting_name(old.name), [])
        if match := self._most_alike(old, self._only_new(same_name)):
            return match
        elsewhere = self._new_by_file_name.get(_file_name(old.name), [])
        if max(sharing_file_name, len(elsewhere)) > _COMMON_NAME:
            return None
        return self._most_alike(old, elsewhere)

    def _most_alike(self, old: Entry, candidates: list[Entry]) -> _Match | None:
        """Return the best match among the candidates that are versions of the old page."""
        best, most = None, 0.0
        for entry in candidates:
            likeness = self._version(old.id).likeness(self._version(entry.id))
            if likeness > most:
                best, most = entry, likeness
        return _Match(old, best, most) if best else None

    def _only_new(self, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.id in self._new_ids]


def _precedence(match: _Match) -> tuple[bool, bool, float]:
    """Sort pages that count first, the most alike first; then those gone, the latest first."""
    old = match.earlier
    return old.gone, match.later.name != old.name, -old.id if old.gone else -match.likeness


def _file_name(name: str) -> str:
    return names.record_id(name) or names.base(name)


def _grouped(entries: Iterable[Entry], key: Callable[[str], str]) -> dict[str, list[Entry]]:
    """Group entries by some part of their names."""
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry.name)].append(entry)
    return groups


class _Version:
    """What tells a page from the others of its site, which share its menus and its small print."""

    def __init__(self, store: Store, entry: Entry) -> None:
        self.store, self.entry = store, entry

    def likeness(self, later: "_Version") -> float:
        """Return the share of their own text that is the same, or 0 if they are different pages."""
        was, now = self.entry, later.entry
        if was.page_id == now.page_id:
            return 1
        if was.url and now.url:
            return float(was.url == now.url)
        old, new = self._text, later._text
        shared = min(_share(old.body, new.body), _share(new.body, old.body))
        if not old.body or shared < _SHARED_BODY:
            return 0
        # A few clicks say little about where the article is.
        if len(old.article) >= _ARTICLE_BLOCKS and _share(old.article, new.all) < _SHARED_ARTICLE:
            return 0
        title, link = self._title_and_canonical_link
        new_title, new_link = later._title_and_canonical_link
        if link and new_link and link != new_link:
            return 0
        retitled = (title, old.titles) != (new_title, new.titles)
        return 0 if retitled and old.body_hash != new.body_hash else shared

    @cached_property
    def _text(self) -> "_HashedText":
        with self.store.read() as db:
            return _HashedText(unit_texts(db, self.entry.page_id), self.entry)

    @cached_property
    def _title_and_canonical_link(self) -> tuple[str, str | None]:
        with self.store.read() as db:
            tree = parse(html_of(db, self.entry.page_id))
        title, link = tree.css_first("title"), tree.css_first('link[rel="canonical"]')
        return title.text() if title else "", link.attributes.get("href") if link else None


class _HashedText:
    """A page's units as sizes by hash, since a whole suite may be compared at once."""

    def __init__(self, texts: Sequence[str], entry: Entry) -> None:
        units = list(zip(texts, entry.kinds, entry.labels, strict=True))
        body = [text for text, kind, _ in units if kind in _BODY_KINDS] or texts
        self.all = _sizes_by_hash(texts)
        self.body = _sizes_by_hash([text for text in body if len(text) >= _PROSE_CHARS] or body)
        self.article = _sizes_by_hash([text for text, _, label in units if label == ARTICLE])
        self.titles = [text for text, kind, _ in units if kind == KIND_CODES["title"]]
        self.body_hash = hash(tuple(body))


def _sizes_by_hash(texts: Sequence[str]) -> dict[int, int]:
    return {hash(text): len(text) for text in texts}


def _share(part: dict[int, int], whole: dict[int, int]) -> float:
    """Return the share of the characters of `part` that are in units which `whole` has too."""
    total = sum(part.values())
    return sum(part[text] for text in part.keys() & whole.keys()) / total if total else 1


def _replace_entries(
    db: Connection,
    suite_id: int,
    versions: dict[int, dict[int, float]],
    fileless: set[int],
    added: Added,
) -> None:
    """Carry people's work to the later versions, and retire the earlier and fileless entries."""
    suite = suite_in(db, suite_id, to_change=True)
    now = {entry.id: entry for entry in entries_in(db, suite_id)}  # With the latest clicks.
    replaced: set[int] = set()
    carried_whole: set[int] = set()
    for later_id, likeness in versions.items():
        earlier = [now[entry_id] for entry_id in likeness if entry_id in now]
        if not earlier or later_id not in now:
            continue
        later, lost = _carry_work(db, suite, now[later_id], earlier, added)
        save_entries(db, [composed(later, suite)])
        previous = earlier[0]
        if likeness[previous.id]:
            pass_notes_on(db, previous.page_id, later.page_id)
        replaced.update(likeness)
        carried_whole.update(old.id for old in earlier if likeness[old.id] and not lost[old.id])
        if not previous.gone:
            added.replaced += 1
        if message := _about_change(previous, lost[previous.id], previous.id in fileless):
            added.tell(Notice(later.name, message, "changed"))
    leaving = [now[entry_id] for entry_id in sorted((fileless | replaced) & now.keys())]
    _retire(db, leaving, replaced, carried_whole, added)


def _retire(
    db: Connection, leaving: list[Entry], replaced: set[int], carried_whole: set[int], added: Added
) -> None:
    """Delete the entries, but keep as `gone` those with work that no later version has."""
    kept = [entry for entry in leaving if entry.id not in carried_whole and has_own_work(entry)]
    newly_gone = [entry for entry in kept if not entry.gone]
    for entry in newly_gone:
        clicks = count_clicks(own_clicks(entry))
        if clicks and entry.id not in replaced:
            message = (
                "Its file is gone or cannot be read, so the page no longer counts. Its "
                f"{counted(clicks, 'click')} will come back with the file."
            )
            added.tell(Notice(entry.name, message, "warning"))
    save_entries(db, [replace(entry, gone=True) for entry in newly_gone])
    delete_entries(db, {entry.id for entry in leaving} - {entry.id for entry in kept})


def _about_change(old: Entry, lost: int, followed: bool) -> str | None:
    """Return what to tell of a changed page. A followed file without clicks needs no word."""
    start = "The file has changed." if followed else f"It replaces an earlier version, {old.name}."
    clicks = count_clicks(own_clicks(old))
    if not clicks:
        return None if followed else start
    said = f"{start} Clicks carried over by their text: {clicks - lost:,} of {clicks:,}."
    if lost:
        said += (
            f" {lost:,} could not be, since that text is no longer on the page. They are kept in "
            "case it comes back."
        )
    return said


def _carry_work(
    db: Connection, suite: Suite, later: Entry, earlier: Sequence[Entry], added: Added
) -> tuple[Entry, dict[int, int]]:
    """Return the entry with its earlier versions' work, and how many clicks each of them lost.

    The latest version comes first. It decides each unit that it has, whether clicked or not.
    """
    texts = unit_texts(db, later.page_id)
    previous = earlier[0]
    is_uploaded = later.from_file.get("uploaded")
    if is_uploaded:
        later = _with_details_of(later, previous, added)
        if later.id in added.keeping_earlier_labels:
            later = _with_labels_of(db, suite, later, previous, texts)
    carried: dict[int, str] = {}
    lost = {}
    for old in earlier:
        clicks = own_clicks(old) or NOT_CLICKED * len(old.kinds)
        places = Places.by_text(unit_texts(db, old.page_id), texts)
        carried = places.carried(clicks) | carried
        lost[old.id] = places.lost(clicks, NOT_CLICKED)
    clicked = "".join(carried.get(position, NOT_CLICKED) for position in range(len(texts)))
    shape = own_shape(previous) or later.shape
    if later.id not in added.arrived:  # It stood beside the other, so its own work is the newer.
        clicked = overlay(clicked, own_clicks(later), NOT_CLICKED)
        shape = own_shape(later) or shape
    if later.clicked:
        clicked = overlay(later.clicked, clicked, NOT_CLICKED)
    if not is_uploaded:
        fields = {**(later.fields or {}), **own_fields(previous), **own_fields(later)}
        later = replace(later, shape=shape, fields=fields or None)
    return replace(later, clicked=as_clicks(clicked)), lost


def _with_details_of(later: Entry, old: Entry, added: Added) -> Entry:
    """Return an uploaded page with the tags and fields that uploading it over `old` gives."""
    exported = later.from_file.get("exported", False)
    renamed = replace(old, name=later.name)
    merged, notices = with_uploaded_details(renamed, details_of(later), exported)
    added.tell(*notices)
    tags = {**merged_tags(old, later, exported), "shape": merged.shape}
    from_file: FromFile = {**later.from_file, "last_upload": details_from_files(merged)}
    return replace(later, **tags, fields=merged.fields, from_file=from_file)


def _with_labels_of(
    db: Connection, suite: Suite, later: Entry, old: Entry, texts: Sequence[str]
) -> Entry:
    """Return the entry with the labels that `old` was given, if it has any, in place of its own."""
    if not has_any_labels(old):
        return later
    apart = cutting_of(db, later.page_id).apart
    given = given_labels(document_of(db, old), UnitIndex(texts, later.kinds), later.kinds, apart)
    selected = None
    if old.selected is not None:
        selected = labels_from_selectors(html_of(db, later.page_id), suite.selectors, apart)
    return replace(
        later,
        given=given.labels,
        given_hash=old.given_hash,
        kinds=given.kinds,
        reference_id=old.reference_id,
        reference_fit=given.reference_fit,
        selected=selected,
        clicked=None,
    )
