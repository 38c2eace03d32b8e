"""What becomes of the entries that no document has claimed: a later version takes their place.

What a changed page takes over from its earlier versions. Units are matched by their text.

Whether two stored pages are versions of one page. In doubt, they are not.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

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
    given_labels,
    is_labelled,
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

_MOSTLY, _SOME = 0.6, 0.3
_PROSE_CHARS = 80
_ARTICLE_BLOCKS = 3
_BODY = {KIND_CODES[k] for k in ("paragraph", "heading", "list item", "table", "code", "quote")}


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


def inherit(
    db: Connection, suite: Suite, heir: Entry, earlier: Sequence[Entry], added: Added
) -> tuple[Entry, dict[int, int]]:
    """The heir, and how many clicks of each earlier version found no place on it.

    The latest version comes first. It decides each unit that it has, whether clicked or not.
    """
    texts, latest = unit_texts(db, heir.page_id), earlier[0]
    if is_uploaded := (heir.from_file or {}).get("uploaded"):
        heir = _with_details_of(heir, latest, added)
        if heir.id in added.inheriting:
            heir = _with_labels_of(db, suite, heir, latest, texts)
    carried, lost = dict[int, str](), {}
    for old in earlier:
        clicks = own_clicks(old) or NOT_CLICKED * len(old.kinds)
        places = Places.by_text(unit_texts(db, old.page_id), texts)
        carried, lost[old.id] = places.carried(clicks) | carried, places.lost(clicks, NOT_CLICKED)
    clicked = "".join(carried.get(position, NOT_CLICKED) for position in range(len(texts)))
    shape = own_shape(latest) or heir.shape
    if heir.id not in added.arrived:  # It stood beside the other, so its own are the later.
        clicked, shape = overlay(clicked, own_clicks(heir), NOT_CLICKED), own_shape(heir) or shape
    clicked = overlay(heir.clicked, clicked, NOT_CLICKED) if heir.clicked else clicked
    if not is_uploaded:
        fields = {**(heir.fields or {}), **own_fields(latest), **own_fields(heir)} or None
        heir = replace(heir, shape=shape, fields=fields)
    return replace(heir, clicked=as_clicks(clicked)), lost


def _with_details_of(heir: Entry, old: Entry, added: Added) -> Entry:
    """Return an uploaded page with the tags and fields that uploading it over `old` gives."""
    was = heir.from_file or FromFile()
    exported = was.get("exported", False)
    merged, notices = with_uploaded_details(
        replace(old, name=heir.name), details_of(heir), exported
    )
    for notice in notices:
        added.tell(notice)
    tags = {**merged_tags(old, heir, exported), "shape": merged.shape}
    from_file: FromFile = {**was, "last_upload": details_from_files(merged)}
    return replace(heir, **tags, fields=merged.fields, from_file=from_file)


def _with_labels_of(
    db: Connection, suite: Suite, heir: Entry, old: Entry, texts: Sequence[str]
) -> Entry:
    if not (is_labelled(old.labels) or old.clicked or old.reference_id):
        return heir
    apart = cutting_of(db, heir.page_id).apart
    given = given_labels(document_of(db, old), UnitIndex(texts), heir.kinds, apart)
    selected = None
    if old.selected is not None:
        selected = labels_from_selectors(html_of(db, heir.page_id), suite.selectors, apart)
    return replace(
        heir,
        given=given.labels,
        given_hash=old.given_hash,
        kinds=given.kinds,
        reference_id=old.reference_id,
        reference_fit=given.reference_fit,
        selected=selected,
        clicked=None,
    )


class Version:
    """What tells a page from the others of its site, which share its menus and its small print."""

    def __init__(self, store: Store, entry: Entry) -> None:
        self.store, self.entry = store, entry

    def likeness(self, later: "Version") -> float:
        """The share of their own text that is the same, or 0 if they are different pages."""
        was, now = self.entry, later.entry
        if was.page_id == now.page_id:
            return 1
        if was.url and now.url:
            return float(was.url == now.url)
        old, new = self._text, later._text
        shared = min(_share(old.body, new.body), _share(new.body, old.body))
        if not old.body or shared < _MOSTLY:
            return 0
        # A few clicks say little about where the article is.
        if len(old.article) >= _ARTICLE_BLOCKS and _share(old.article, new.all) < _SOME:
            return 0
        (title, address), (new_title, new_address) = self._head, later._head
        if address and new_address and address != new_address:
            return 0
        retitled = (title, old.titles) != (new_title, new.titles)
        return 0 if retitled and old.untitled != new.untitled else shared

    @cached_property
    def _text(self) -> "_Text":
        with self.store.read() as db:
            return _Text(unit_texts(db, self.entry.page_id), self.entry)

    @cached_property
    def _head(self) -> tuple[str, str | None]:
        with self.store.read() as db:
            tree = parse(html_of(db, self.entry.page_id))
        title, link = tree.css_first("title"), tree.css_first('link[rel="canonical"]')
        return title.text() if title else "", link.attributes.get("href") if link else None


class _Text:
    """Hashes stand for the texts, since a whole suite may be compared at once."""

    def __init__(self, texts: Sequence[str], entry: Entry) -> None:
        units = list(zip(texts, entry.kinds, entry.labels, strict=True))
        body = [text for text, kind, _ in units if kind in _BODY] or texts
        self.all = _sizes(texts)
        self.body = _sizes([text for text in body if len(text) >= _PROSE_CHARS] or body)
        self.article = _sizes([text for text, _, label in units if label == ARTICLE])
        self.titles = [text for text, kind, _ in units if kind == KIND_CODES["title"]]
        self.untitled = hash(tuple(body))


def _sizes(texts: Sequence[str]) -> dict[int, int]:
    return {hash(text): len(text) for text in texts}


def _share(part: dict[int, int], whole: dict[int, int]) -> float:
    total = sum(part.values())
    return sum(part[text] for text in part.keys() & whole.keys()) / total if total else 1
