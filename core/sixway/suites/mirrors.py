"""Suites that follow files: the built-in ones, and those named on the command line."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from sqlalchemy import delete, select

from sixway.errors import UserError
from sixway.inputs import Item, read_paths
from sixway.paths import FIXTURES
from sixway.store import Store, digest
from sixway.store.schema import entries
from sixway.store.suites import BUILT_IN, Suite, chunks, create_suite, list_suites
from sixway.suites.importer import Added, add_pages

BUILT_IN_SUITES = ("study", "shapes")


def built_in_suite(store: Store, name: str) -> Suite:
    if name not in BUILT_IN_SUITES:
        raise UserError(f"The built-in suites are {' and '.join(BUILT_IN_SUITES)}.")
    suite = create_suite(store, name, BUILT_IN + name)
    mirror(store, suite, read_paths([FIXTURES / name]))
    return suite


def ensure_built_in(store: Store) -> None:
    """Make whichever built-in suite the store lacks."""
    present = {suite.origin for suite in list_suites(store)}
    for name in BUILT_IN_SUITES:
        if BUILT_IN + name not in present:
            built_in_suite(store, name)


def suite_for_paths(store: Store, paths: Sequence[Path], variant: object = None) -> Suite:
    """The same paths give the same suite, so labels made in the browser count on a later run."""
    resolved = [path.resolve() for path in paths]
    name = resolved[0].name or "pages"
    if len(paths) > 1:
        name += f" and {len(paths) - 1} more"
    name = name.encode(errors="replace").decode()
    return create_suite(store, name, "paths:" + digest(sorted(map(str, resolved)), variant))


def mirror(
    store: Store,
    suite: Suite,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
) -> Added:
    """Add what is new, and remove what is gone, unless someone has labelled it by clicking."""
    added = add_pages(store, suite.id, items, on_page)
    unclicked = (entries.c.suite_id == suite.id) & entries.c.clicked.is_(None)
    with store.read() as db:
        gone = set(db.scalars(select(entries.c.id).where(unclicked))) - added.entry_ids.keys()
    if gone and added.entry_ids:
        with store.write() as db:
            for chunk in chunks(gone):
                db.execute(delete(entries).where(unclicked, entries.c.id.in_(chunk)))
    return added
