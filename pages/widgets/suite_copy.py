"""The button that copies a suite."""

from collections.abc import Callable
from typing import Any

from pages.widgets.actions import Done
from pages.widgets.progress import job_button
from pages.widgets.subjects import about_suite
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.export import copies_of, copy_suite


def copy_button(
    store: Store,
    suite: Suite,
    label: str,
    go_on: Callable[[Suite], dict[str, str | None]],
    **look: Any,
) -> None:
    """`go_on` gets the copy, and returns the choices to show next. `follow_job("copy")` follows."""
    about = about_suite(store, suite)

    def copy(progress: Progress) -> Done:
        made = copy_suite(store, suite.id, progress)
        return Done(f"Copied {about.name} as “{made.name}”.", choices=go_on(made))

    seen = str(copies_of(store, suite))  # A tab that has not seen the last copy makes no twin.
    job_button(label, about, "copy", "Copying", copy, key=seen, **look)
