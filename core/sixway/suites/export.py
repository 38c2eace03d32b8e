"""Copy a suite, or write it as a zip that imports back whole."""

from itertools import chain
from typing import BinaryIO

from sixway.inputs import SuiteSettings, write_suite
from sixway.progress import Progress, unwatched
from sixway.store import Store
from sixway.store.suites import (
    Suite,
    create_suite,
    delete_suite,
    entry_ids,
    list_suites,
    whole_suite,
)
from sixway.suites.added import Added
from sixway.suites.documents import documents
from sixway.suites.importer import add_pages
from sixway.suites.mirrors import up_to_date


def export_suite(store: Store, suite_id: int, file: BinaryIO) -> None:
    up_to_date(store, suite_id)
    write_suite(file, _settings(whole_suite(store, suite_id)), documents(store, suite_id))


def copy_suite(store: Store, suite_id: int, progress: Progress = unwatched) -> Suite:
    """A copy that is stopped halfway is deleted."""
    up_to_date(store, suite_id, progress)
    original, total = whole_suite(store, suite_id), max(len(entry_ids(store, suite_id)), 1)
    copy = create_suite(store, _name_of_copy(original))

    def report(added: Added) -> None:
        progress(added.progress, len(added.entry_ids) / total)

    try:
        add_pages(store, copy.id, chain([_settings(original)], documents(store, suite_id)), report)
    except BaseException:
        delete_suite(store, copy.id)
        raise
    return copy


def copies_of(store: Store, suite: Suite) -> list[int]:
    """The ids of its copies, as far as their names still tell."""
    return [each.id for each in list_suites(store) if each.name.startswith(_name_of_copy(suite))]


def _name_of_copy(suite: Suite) -> str:
    return f"{suite.name} copy"


def _settings(suite: Suite) -> SuiteSettings:
    return SuiteSettings(suite.name, suite.selectors, suite.kind_rules)
