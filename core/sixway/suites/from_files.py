"""Following what files say, without undoing what people have set themselves."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from sixway.inputs import Document, Notice, SuiteSettings
from sixway.inputs.names import SUITE_FILE
from sixway.phrases import listed
from sixway.scoring.fields import Fields, Value, written
from sixway.store import Store
from sixway.store.entries import Entry, FromFile, NewEntry
from sixway.store.suites import Suite, save_settings, suite_in
from sixway.suites.given_labels import as_clicks
from sixway.suites.labels import relabel
from sixway.vocabulary import FIELDS, NOT_CLICKED

_T = TypeVar("_T")


def followed(value: _T | None, file_was: _T | None, file_is: _T | None) -> _T | None:
    """The later change wins, but taking something out of a file never takes away a person's."""
    return value if file_is == file_was or (file_is is None and value != file_was) else file_is


def followed_clicks(clicks: str | None, file_was: str | None, file_is: str | None) -> str | None:
    if file_was == file_is:
        return clicks
    blank = NOT_CLICKED * len(file_was or file_is or "")
    each = zip(clicks or blank, file_was or blank, file_is or blank, strict=True)
    said = ([None if code == NOT_CLICKED else code for code in codes] for codes in each)
    return as_clicks([followed(*codes) or NOT_CLICKED for codes in said])


def followed_fields(*three: Fields | None) -> Fields | None:
    """From the entry's fields, those that its file had, and those that it has."""
    found = {name: followed(*((each or {}).get(name) for each in three)) for name in FIELDS}
    return {name: value for name, value in found.items() if value} or None


def own_clicks(entry: NewEntry) -> str | None:
    """Those that its files would not bring back."""
    return followed_clicks(entry.clicked, (entry.from_file or {}).get("clicked"), None)


def own_shape(entry: NewEntry) -> str | None:
    return followed(entry.shape, (entry.from_file or {}).get("shape"), None)


def own_fields(entry: NewEntry) -> Fields:
    return followed_fields(entry.fields, (entry.from_file or {}).get("fields"), None) or {}


def has_own_work(entry: NewEntry) -> bool:
    return bool(own_clicks(entry) or own_shape(entry) or own_fields(entry))


def details_of(page: NewEntry | Document) -> dict[str, Value]:
    """Return the title, author, date and shape that a page has."""
    details = {**(page.fields or {}), "shape": page.shape}
    return {name: details[name] for name in (*FIELDS, "shape") if details.get(name)}


def details_from_files(entry: NewEntry) -> dict[str, Value]:
    """Return the title, author, date and shape that an entry last took from files or an upload."""
    said = entry.from_file or FromFile()
    return {**said.get("fields", {}), "shape": said.get("shape"), **said.get("last_upload", {})}


def with_uploaded_details(
    entry: Entry, uploaded: Fields, exported: bool
) -> tuple[Entry, list[Notice]]:
    """Return the entry with an upload's title, author, date and shape, and notices that say so.

    What a person has changed or cleared in Sixway stays. An export may be older than anything in
    the suite, so it only fills gaps.
    """
    details, from_files = details_of(entry), details_from_files(entry)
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
        from_file: FromFile = {**(entry.from_file or {}), "last_upload": from_files | taken}
        entry = replace(entry, fields=details or None, shape=shape, from_file=from_file)
    return entry, notices


def _quoted(details: Fields) -> str:
    return listed([f"the {name} “{written(value)}”" for name, value in details.items()])


def follow_settings(store: Store, suite: Suite, file: SuiteSettings) -> list[Notice]:
    """Take up what has changed in sixway-suite.json, and say where the suite still differs from it.

    An older store did not record what the file said. What the file does not say now may be
    someone's work, so it stays, and is pointed out once.
    """
    was = suite.file_settings or {}
    now = {"selectors": file.selectors, "kind_rules": file.kind_rules}
    selectors = _followed(suite.selectors, was.get("selectors", {}), file.selectors)
    rules = _followed(suite.kind_rules, was.get("kind_rules", {}), file.kind_rules)
    if (selectors, rules) != (suite.selectors, suite.kind_rules):
        relabel(
            store, suite.id, selectors, lambda s: replace(s, kind_rules=rules, file_settings=now)
        )
    elif now != suite.file_settings:
        with store.write() as db:
            save_settings(db, replace(suite_in(db, suite.id, to_change=True), file_settings=now))
    unsure = suite.file_settings is None
    said = [
        *_differences("the {} selector", "--{} ''", selectors, file.selectors, unsure),
        *_differences("the rule for {} blocks", "--kind '{}='", rules, file.kind_rules, unsure),
    ]
    return [Notice(SUITE_FILE, message, "warning") for message in said]


def _followed(
    settings: Mapping[str, str], was: Mapping[str, str], now: Mapping[str, str]
) -> dict[str, str]:
    values = {k: followed(settings.get(k), was.get(k), now.get(k)) for k in {**settings, **now}}
    return {key: value for key, value in values.items() if value}


def _differences(
    what: str, clearing: str, settings: Mapping[str, str], file: Mapping[str, str], unsure: bool
) -> Iterator[str]:
    for key in {**file, **settings}:
        name, value = what.format(key), settings.get(key)
        if key in file and value != file[key]:
            since = f"set to “{value}”" if value else "cleared"
            yield f"Its “{file[key]}” is not used, since {name} has been {since} in Sixway."
        elif key not in file and unsure:
            yield (
                f"It does not set {name}, so the suite keeps “{value}” from earlier runs. "
                f"To clear that, add {clearing.format(key)}."
            )
