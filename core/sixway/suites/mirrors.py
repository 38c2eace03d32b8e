"""Suites that follow files: the built-in ones, and those named on the command line."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from sixway.errors import UserError
from sixway.inputs import Item, read_paths
from sixway.paths import FIXTURES
from sixway.store import Store, digest
from sixway.store.suites import BUILT_IN, Suite, create_suite, list_suites
from sixway.suites.added import Added
from sixway.suites.importer import add_pages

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
    """Make the suite agree with its files, but for what people have set in it."""
    return add_pages(store, suite.id, items, on_page, follow=True)
