"""From the browser's form to a run that is under way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Item, Predictions, SuiteSettings
from sixway.progress import Progress, unwatched
from sixway.runs.background import run_in_background
from sixway.runs.new_run import create_run
from sixway.store import Store
from sixway.store.runs import UNDER_WAY, Settings
from sixway.store.suites import create_suite, delete_suite
from sixway.suites.added import Added
from sixway.suites.gathering import Sources, gather
from sixway.suites.importer import add_pages


@dataclass(frozen=True)
class Request:
    contenders: Sequence[Contender]
    settings: Settings
    predictions: Sequence[Predictions] = ()
    name: str | None = None

    def __post_init__(self) -> None:
        if not (self.contenders or self.predictions):
            raise UserError("Choose at least one extractor.")

    def start(
        self,
        store: Store,
        suite_id: int,
        added: Added | None = None,
        progress: Progress = unwatched,
    ) -> str:
        run_id = create_run(
            store,
            suite_id,
            self.contenders,
            self.settings,
            entry_ids=added.entry_ids if added else None,
            predictions=self.predictions,
            name=self.name,
            notices=added.notices if added else (),
            joining=UNDER_WAY,
            progress=progress,
        )
        run_in_background(store, run_id)
        return run_id

    def start_on_addresses(self, store: Store, sources: Sources, progress: Progress) -> str:
        """The same addresses give the same suite, so a fetch that was cancelled goes on."""
        sources = replace(sources, retry_failed=sources.retry_failed or self.settings.retry_failed)
        suite, added = gather(store, sources, progress)
        return self.start(store, suite.id, added)

    def start_on_new_pages(
        self, store: Store, name: str, items: Iterable[Item], progress: Progress
    ) -> str:
        """The pages become a new suite. An exported suite keeps its own name."""
        rest = iter(items)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], SuiteSettings):
            name = first[0].name
        suite = create_suite(store, self.name or name)
        try:
            added = add_pages(
                store, suite.id, chain(first, rest), lambda a: progress(a.progress, None)
            )
            added.require_pages()
            return self.start(store, suite.id, added)
        except Exception:  # The form still has the pages, and trying again must not make a twin.
            delete_suite(store, suite.id)
            raise
