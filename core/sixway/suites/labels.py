"""Change a suite's labels: by clicks, by rules for kinds, by selectors, and as its files change.

A suite and its entries record what their files last said. So a change in a file can be told from
what a person has set in Sixway, which is called their *own* work, and which following a file or
adding an upload does not undo.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from sixway.content.selectors import Selection, check_selectors, select, selected_apart
from sixway.content.units import Cutting
from sixway.errors import UserError
from sixway.inputs import Document, Notice, SuiteSettings
from sixway.inputs.names import SUITE_FILE
from sixway.phrases import counted, listed
from sixway.progress import Progress, unwatched
from sixway.scoring.fields import Fields, Value, written
from sixway.store import Store
from sixway.store.entries import (
    Carried,
    Connection,
    Entry,
    FromFile,
    NewEntry,
    click_times,
    entries_in,
    entry_in,
    save_click_times,
    save_entries,
)
from sixway.store.pages import html_of, unit_texts
from sixway.store.suites import (
    Suite,
    entry_ids,
    own_suite_in,
    save_settings,
    suite_entries,
    suite_in,
)
from sixway.suites.given_labels import as_clicks, composed, is_labelled
from sixway.suites.recutting import Recut, cut_again, upgrade_suite
from sixway.vocabulary import CHOICES, FIELDS, KIND_CODES, LABELS, NOT_CLICKED

_REMOVED = "That page has been removed from its suite."
_RECUT = "That page has been cut into other blocks meanwhile. Check its labels."

_Value = TypeVar("_Value")


class _ChangedMeanwhile(Exception):
    """Someone else saved selectors while the pages were being labelled, so it is done again."""


@dataclass
class Matches:
    """What selectors found in a suite."""

    selectors: Mapping[str, str]
    pages: int = 0
    labelled_pages: int = 0
    by_label: Counter[str] = field(default_factory=Counter)

    @property
    def all_found(self) -> bool:
        """Whether every selector matched something, and some page got labels from them."""
        found = all(self.by_label[label] for label in self.selectors)
        return found and bool(self.labelled_pages or not self.selectors)

    def sentences(self) -> list[str]:
        """Return the sentences that say what each selector matched."""
        said = []
        pages = counted(self.pages, "page")
        for label, css in self.selectors.items():
            found = f"{self.by_label[label]:,} of" if self.by_label[label] else "none of the"
            said.append(f"The {label} selector “{css}” matched {found} {pages}.")
        if not said:
            said.append("The suite now has no selectors.")
        elif not self.labelled_pages:
            said.append("So the selectors label nothing.")
        elif self.labelled_pages < max(self.by_label.values(), default=0):
            left = counted(self.pages - self.labelled_pages, "page")
            said.append(f"They give no labels to {left} on which they find no article.")
        return said


def set_labels(
    store: Store,
    entry_id: int,
    changes: Mapping[int, str],
    made: int | None = None,
    page_hash: str | None = None,
) -> str:
    """Set units' label codes, or NOT_CLICKED to take a click back. Returns the page's labels.

    Only the named units change, so two people can label one page at once. `made` is when the clicks
    were made, in milliseconds: a unit that has been clicked since stays as it is, so clicks may
    arrive late or twice. `page_hash` is that of the entry whose positions they name.
    """
    with store.write() as db:
        suite, entry = _entry_to_change(db, entry_id)
        if page_hash not in (None, entry.page_hash):
            same_html = (page_hash or "").startswith(entry.html_hash)
            raise UserError(_RECUT if same_html else _REMOVED)
        clicked = list(entry.clicked or NOT_CLICKED * len(entry.given))
        times = click_times(db, entry_id)
        made = made or max(time.time_ns() // 10**6, max(times.values(), default=0) + 1)
        for position, code in changes.items():
            if not 0 <= position < len(clicked) or code not in (*LABELS, NOT_CLICKED):
                raise UserError(f"Block {position} cannot have the label {code!r}.")
            if made > times.get(position, 0):
                clicked[position] = code
                times[position] = made
        carried = Carried(given=True) if entry.awaits_files else None
        entry = composed(replace(entry, clicked=as_clicks(clicked), carried=carried), suite)
        save_entries(db, [entry])
        save_click_times(db, entry_id, times)
    return entry.labels


def set_fields(store: Store, entry_id: int, changes: Mapping[str, str]) -> None:
    """Set a page's wanted title, author or date. An empty one is taken away; the others stay."""
    with store.write() as db:
        entry = _entry_to_change(db, entry_id)[1]
        typed = {name: text.strip() or None for name, text in changes.items()}
        fields = {**(entry.fields or {}), **typed}
        kept = {name: fields[name] for name in FIELDS if fields.get(name) is not None}
        save_entries(db, [replace(entry, fields=kept or None)])


def check_kind_rules(rules: Mapping[str, str]) -> None:
    """Raise UserError for a rule whose kind or label is unknown."""
    for kind, rule in rules.items():
        if kind not in KIND_CODES or (rule and rule not in CHOICES):
            raise UserError(
                f"{kind}={rule} is no rule. Give a kind ({', '.join(KIND_CODES)}) "
                f"and one of {', '.join(CHOICES)}."
            )


def set_kind_rules(store: Store, suite_id: int, rules: Mapping[str, str]) -> None:
    """Set the rules for these kinds, and relabel the suite.

    The rules of other kinds stay. An empty rule takes that kind's away.
    """
    check_kind_rules(rules)
    with store.write() as db:
        suite = own_suite_in(db, suite_id)
        suite = replace(suite, kind_rules=_with_changes(suite.kind_rules, rules))
        save_settings(db, suite)
        changed = []
        for entry in entries_in(db, suite_id):
            now = composed(entry, suite)
            if now != entry:
                changed.append(now)
        save_entries(db, changed)


def selections(
    store: Store, suite_id: int, selectors: Mapping[str, str]
) -> Iterator[tuple[Entry, Selection]]:
    """Yield what these selectors would label on each page of the suite. Nothing is saved."""
    check_selectors(selectors)
    for entry in suite_entries(store, suite_id):
        with store.read() as db:
            selection = _selection(db, entry, selectors)
        yield entry, selection


def set_selectors(
    store: Store, suite_id: int, selectors: Mapping[str, str], progress: Progress = unwatched
) -> Matches:
    """Change these selectors. One that is not named stays, and an empty one is taken away."""

    def if_unchanged(suite: Suite) -> Suite:
        if suite.selectors != before:
            raise _ChangedMeanwhile
        return suite

    while True:
        with store.read() as db:
            before = own_suite_in(db, suite_id, to_change=False).selectors
        with suppress(_ChangedMeanwhile):
            return relabel(
                store, suite_id, _with_changes(before, selectors), if_unchanged, progress
            )


def relabel(
    store: Store,
    suite_id: int,
    selectors: dict[str, str],
    also: Callable[[Suite], Suite],
    progress: Progress = unwatched,
) -> Matches:
    """Label the suite by just these selectors, and make another change to it at the same moment."""
    upgrade_suite(store, suite_id, progress)
    matches = Matches(selectors)
    selected = {}
    total = len(entry_ids(store, suite_id))
    check_selectors(selectors)
    for earlier in suite_entries(store, suite_id):
        entry = _cut_for(store, earlier, selectors)
        if not selectors:
            continue
        with store.read() as db:
            selection = _selection(db, entry, selectors)
        selected[entry.id, entry.page_id] = selection.labels
        matches.pages += 1
        matches.labelled_pages += is_labelled(selection.labels)
        matches.by_label.update(selection.matched)
        progress(
            f"{counted(matches.pages, 'page')} labelled", matches.pages / max(total, matches.pages)
        )
    with store.write() as db:
        suite = replace(also(suite_in(db, suite_id, to_change=True)), selectors=selectors)
        save_settings(db, suite)
        changed = []
        for entry in entries_in(db, suite_id):
            labels = selected.get((entry.id, entry.page_id))
            if selectors and labels is None:  # Its file is gone, or it has only just come.
                labels = _selection(db, entry, selectors).labels
            now = composed(replace(entry, selected=labels), suite)
            if now != entry:
                changed.append(now)
        save_entries(db, changed)
    return matches


def follow_settings(store: Store, suite: Suite, file: SuiteSettings) -> list[Notice]:
    """Take up what has changed in sixway-suite.json, and say where the suite still differs from it.

    An older store did not record what the file said. What the file does not say now may be
    someone's work, so it stays, and is pointed out once.
    """
    was = suite.file_settings or {}
    now = {"selectors": file.selectors, "kind_rules": file.kind_rules}
    selectors = _followed_settings(suite.selectors, was.get("selectors", {}), file.selectors)
    rules = _followed_settings(suite.kind_rules, was.get("kind_rules", {}), file.kind_rules)
    if (selectors, rules) != (suite.selectors, suite.kind_rules):
        relabel(store, suite.id, selectors, partial(replace, kind_rules=rules, file_settings=now))
    elif now != suite.file_settings:
        with store.write() as db:
            save_settings(db, replace(suite_in(db, suite.id, to_change=True), file_settings=now))
    unsure = suite.file_settings is None
    said = [
        *_differences("the {} selector", "--{} ''", selectors, file.selectors, unsure),
        *_differences("the rule for {} blocks", "--kind '{}='", rules, file.kind_rules, unsure),
    ]
    return [Notice(SUITE_FILE, message, "warning") for message in said]


def followed(
    value: _Value | None, file_was: _Value | None, file_is: _Value | None
) -> _Value | None:
    """Return a value after its file went from saying `file_was` to saying `file_is`.

    The later change wins, but taking something out of a file never takes away a person's.
    """
    if file_is == file_was:
        return value
    if file_is is None and value != file_was:
        return value
    return file_is


def followed_clicks(clicks: str | None, file_was: str | None, file_is: str | None) -> str | None:
    """Return an entry's clicks after a change in its file, each unit by `followed`."""
    if file_was == file_is:
        return clicks
    blank = NOT_CLICKED * len(file_was or file_is or "")
    result = []
    for codes in zip(clicks or blank, file_was or blank, file_is or blank, strict=True):
        click, was, now = (None if code == NOT_CLICKED else code for code in codes)
        result.append(followed(click, was, now) or NOT_CLICKED)
    return as_clicks(result)


def followed_fields(
    fields: Fields | None, file_was: Fields | None, file_is: Fields | None
) -> Fields | None:
    """Return an entry's title, author and date after a change in its file, each by `followed`."""
    own, was, now = fields or {}, file_was or {}, file_is or {}
    found = {name: followed(own.get(name), was.get(name), now.get(name)) for name in FIELDS}
    return {name: value for name, value in found.items() if value is not None} or None


def own_clicks(entry: NewEntry) -> str | None:
    """Return the clicks that people made in Sixway, which its files would not bring back."""
    return followed_clicks(entry.clicked, entry.from_file.get("clicked"), None)


def own_shape(entry: NewEntry) -> str | None:
    """Return the shape that a person gave the entry in Sixway, if any."""
    return followed(entry.shape, entry.from_file.get("shape"), None)


def own_fields(entry: NewEntry) -> Fields:
    """Return the title, author and date that people gave the entry in Sixway."""
    return followed_fields(entry.fields, entry.from_file.get("fields"), None) or {}


def has_own_work(entry: NewEntry) -> bool:
    """Return whether people gave the entry clicks, a shape or fields in Sixway."""
    return bool(own_clicks(entry) or own_shape(entry) or own_fields(entry))


def details_of(page: NewEntry | Document) -> dict[str, Value]:
    """Return the title, author, date and shape that a page has."""
    details = {**(page.fields or {}), "shape": page.shape}
    return {name: details[name] for name in (*FIELDS, "shape") if details.get(name) is not None}


def details_from_files(entry: NewEntry) -> dict[str, Value]:
    """Return the title, author, date and shape that an entry last took from files or an upload."""
    said = entry.from_file
    return {**said.get("fields", {}), "shape": said.get("shape"), **said.get("last_upload", {})}


def with_uploaded_details(
    entry: Entry, uploaded: Fields, exported: bool
) -> tuple[Entry, list[Notice]]:
    """Return the entry with an upload's title, author, date and shape, and notices that say so.

    What a person has changed or cleared in Sixway stays. An export may be older than anything in
    the suite, so it only fills gaps.
    """
    details = details_of(entry)
    from_files = details_from_files(entry)
    taken, refused = {}, {}
    for name, value in uploaded.items():
        stored = written(details.get(name))
        if written(value) == stored:
            continue
        is_corrected = stored != written(from_files.get(name))
        if is_corrected or (exported and stored):
            refused[name] = value
        else:
            taken[name] = value
    notices = []
    if refused:
        message = f"Not taken: {_quoted(refused)}. The page keeps what it has in this suite."
        notices.append(Notice(entry.name, message, "warning"))
    if taken:
        notices.append(Notice(entry.name, f"Taken: {_quoted(taken)}.", "changed"))
        details |= taken
        shape = written(details.pop("shape", None)) or None
        from_file: FromFile = {**entry.from_file, "last_upload": from_files | taken}
        entry = replace(entry, fields=details or None, shape=shape, from_file=from_file)
    return entry, notices


def _entry_to_change(db: Connection, entry_id: int) -> tuple[Suite, Entry]:
    """Hold an entry's suite until the transaction ends, and return both."""
    if entry := entry_in(db, entry_id):
        suite = own_suite_in(db, entry.suite_id)
        if entry := entry_in(db, entry_id):  # Read again, now that no one else writes.
            return suite, entry
    raise UserError(_REMOVED)


def _selection(db: Connection, entry: Entry, selectors: Mapping[str, str]) -> Selection:
    """Return what the selectors make of an entry's page."""
    html, texts = html_of(db, entry.page_id), unit_texts(db, entry.page_id)
    return select(html, selectors, Cutting.unpacked(entry.cutting).apart, texts)


def _cut_for(store: Store, entry: Entry, selectors: Mapping[str, str]) -> Entry:
    """Move the entry to the cut that has apart the inline elements which these selectors label."""
    was = Cutting.unpacked(entry.cutting)
    with store.read() as db:
        selected = selected_apart(html_of(db, entry.page_id), selectors) if selectors else ()
        if selected == was.selected:
            return entry
        page = cut_again(db, entry, replace(was, selected=selected))
        recut = Recut(db, suite_in(db, entry.suite_id), entry, page)
    with store.write() as db:
        return recut.save(db, suite_in(db, entry.suite_id, to_change=True)) or entry


def _with_changes(settings: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """Return the selectors or rules with these changes. An empty value takes one away."""
    merged = {**settings, **changes}
    return {key: value.strip() for key, value in merged.items() if value.strip()}


def _quoted(details: Fields) -> str:
    return listed([f"the {name} “{written(value)}”" for name, value in details.items()])


def _followed_settings(
    settings: Mapping[str, str], was: Mapping[str, str], now: Mapping[str, str]
) -> dict[str, str]:
    values = {k: followed(settings.get(k), was.get(k), now.get(k)) for k in {**settings, **now}}
    return {key: value for key, value in values.items() if value}


def _differences(
    what: str, clearing: str, settings: Mapping[str, str], file: Mapping[str, str], unsure: bool
) -> Iterator[str]:
    """Yield a sentence for each setting in which the suite differs from its file.

    `what` names a setting, and `clearing` is the option that clears it. With `unsure`, a setting
    that the file lacks is pointed out too.
    """
    for key in {**file, **settings}:
        name, value = what.format(key), settings.get(key)
        if key in file and value != file[key]:
            since = f"set to “{value}”" if value else "cleared"
            yield f"Its “{file[key]}” is not used, since {name} has been {since} in Sixway."
        elif key not in file and unsure:
            yield (
                f"It does not set {name}, so the suite keeps “{value}” from earlier runs. "
                f"You can clear it ({clearing.format(key)})."
            )
