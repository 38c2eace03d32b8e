"""Suites that follow files: the built-in ones, and those named on the command line."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from sixway.errors import UserError
from sixway.inputs import Item, Notice, read_paths
from sixway.paths import FIXTURES
from sixway.progress import Progress, unwatched
from sixway.store import Store, digest
from sixway.store.entries import carried_entries
from sixway.store.suites import BUILT_IN_ORIGIN, Suite, create_suite, get_suite, list_suites
from sixway.suites.added import Added
from sixway.suites.importer import add_pages
from sixway.suites.sources import Draw, sample_name
from sixway.suites.upgrade import is_behind, left_behind, upgrade_suite

BUILT_IN_SUITES = ("study", "shapes")


def built_in_suite(store: Store, name: str) -> Suite:
    if name not in BUILT_IN_SUITES:
        raise UserError(f"The built-in suites are {' and '.join(BUILT_IN_SUITES)}.")
    suite = create_suite(store, name, BUILT_IN_ORIGIN + name)
    mirror(store, suite, read_paths([FIXTURES / name]))
    return suite


def up_to_date(store: Store, suite_id: int, progress: Progress = unwatched) -> list[Notice]:
    """Call this before any use of a stored suite's pages. Returns what its user must be told."""
    told, suite = upgrade_suite(store, suite_id, progress), get_suite(store, suite_id)
    if suite.built_in:  # Its files are at hand, and know better than labels that were carried.
        with store.read() as db:
            carried = carried_entries(db, suite_id)
        if carried:
            built_in_suite(store, (suite.origin or "").removeprefix(BUILT_IN_ORIGIN))
    return [*told, *left_behind(store, suite_id)]


def ensure_built_in(store: Store) -> None:
    """Make whichever built-in suite the store lacks, has in part, or has as of an older Sixway."""
    present = {suite.origin: suite for suite in list_suites(store)}
    for name in BUILT_IN_SUITES:
        suite = present.get(BUILT_IN_ORIGIN + name)
        if suite is None or suite.partly_read or is_behind(store, suite.id):
            built_in_suite(store, name)


def suite_for_paths(store: Store, paths: Sequence[Path], draw: Draw | None = None) -> Suite:
    """The same paths give the same suite, so labels made in the browser count on a later run."""
    resolved = [path.resolve() for path in paths]
    name = resolved[0].name or "pages"
    if len(resolved) > 1:
        name += f" and {len(resolved) - 1} more"
    name = sample_name(name.encode(errors="replace").decode(), draw)
    return create_suite(store, name, "paths:" + digest(sorted(map(str, resolved)), draw))


def mirror(
    store: Store,
    suite: Suite,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
) -> Added:
    """Make the suite agree with its files, but for what people have set in it."""
    return add_pages(store, suite.id, items, on_page, follow=True)
