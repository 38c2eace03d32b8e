"""From what a user asks for, on a screen, on the command line or in Python, to a run."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from sixway.content.selectors import check_selectors
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Item, Notice, Predictions, SuiteSettings
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute, run_in_background
from sixway.runs.head_start import HeadStart
from sixway.runs.new_run import RESUMED, create_run
from sixway.runs.results import Results, load_results
from sixway.runtimes import Executor
from sixway.store import Store
from sixway.store.runs import UNDER_WAY, Settings, notices_of
from sixway.store.suites import create_suite, delete_suite
from sixway.suites.gathering import gather, gathered, stored_pages
from sixway.suites.importing import add_pages
from sixway.suites.labels import check_kind_rules, set_kind_rules, set_selectors
from sixway.suites.sources import Added, Sources, sample_name


@dataclass(frozen=True)
class Labelling:
    """Changes to a suite's selectors and rules, which it keeps for later runs."""

    selectors: Mapping[str, str] = field(default_factory=dict)
    kind_rules: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, article: str | None, boilerplate: str | None, kinds: Mapping[str, str]
    ) -> "Labelling":
        """Check and return the changes that these options ask for.

        A selector of None stays as it is, and an empty one is taken away.
        """
        given = {"article": article, "boilerplate": boilerplate}
        selectors = {label: css.strip() for label, css in given.items() if css is not None}
        check_selectors(selectors)
        check_kind_rules(kinds)
        return cls(selectors, kinds)

    def apply(self, store: Store, added: Added, progress: Progress) -> None:
        """Make the changes in the suite of `added`, and note there what the selectors matched."""
        if self.selectors:
            matches = set_selectors(store, added.suite_id, self.selectors, progress)
            added.matches = matches.sentences()
        if self.kind_rules:
            set_kind_rules(store, added.suite_id, self.kind_rules)


@dataclass(frozen=True)
class Request:
    """A comparison that a user asks for, apart from its pages."""

    contenders: Sequence[Contender]
    settings: Settings
    predictions: Sequence[Predictions] = ()
    name: str | None = None

    def __post_init__(self) -> None:
        if not (self.contenders or self.predictions):
            raise UserError("Choose at least one extractor.")

    def run(
        self,
        store: Store,
        sources: Sources,
        progress: Progress = unwatched,
        labelling: Labelling | None = None,
        executor: Executor | None = None,
        tell: Callable[[Added], object] = lambda added: None,
    ) -> Results:
        """Read the sources, take the run to its end, and return its results.

        `tell` is given what came of reading, and then the run's own notices, before the rest is
        extracted.
        """
        head = HeadStart(store, self.contenders, self.settings, executor, progress)
        with ExitStack() as held:  # Until the run has its pages, no other request relabels them.
            with head:
                reading = gathered(store, sources, head.progress, head.on_page)
                suite, added = held.enter_context(reading)
            if labelling:
                labelling.apply(store, added, progress)
            tell(added)
            name = suite.name if sources.brings_pages else sample_name(suite.name, sources.draw)
            request = replace(self, name=self.name or name)
            run_id = request._create(store, added, head.run_id, progress)
        of_run = Added()
        for notice in notices_of(store, run_id)[len(added.notices) :]:
            if notice["name"] in {RESUMED, *(given.name for given in self.predictions)}:
                of_run.tell(Notice(notice["name"], notice["message"], "warning"))
        tell(of_run)
        execute(store, run_id, executor, progress)
        return load_results(store, run_id)

    def start(self, store: Store, suite_id: int, progress: Progress = unwatched) -> str:
        """Start the run on a stored suite in the background, and return its id."""
        return self._start(store, stored_pages(store, suite_id, progress), None, progress)

    def start_on_addresses(self, store: Store, sources: Sources, progress: Progress) -> str:
        """Fetch the pages, start the run in the background, and return its id.

        The same addresses give the same suite, so a fetch that was cancelled goes on.
        """
        sources = replace(sources, retry_failed=sources.retry_failed or self.settings.retry_failed)
        with HeadStart(store, self.contenders, self.settings, None, progress) as head:
            added = gather(store, sources, head.progress, head.on_page)[1]
        return self._start(store, added, head.run_id)

    def start_on_new_pages(
        self, store: Store, name: str, items: Iterable[Item], progress: Progress
    ) -> str:
        """Make a suite of the items, start the run in the background, and return its id.

        An exported suite keeps its own name.
        """
        rest = iter(items)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], SuiteSettings):
            name = first[0].name
        suite = create_suite(store, self.name or name)
        head = HeadStart(store, self.contenders, self.settings, None, progress)

        def on_page(added: Added) -> None:
            head.progress(added.progress, added.share)
            head.on_page(added)

        try:
            with head:
                added = add_pages(store, suite.id, chain(first, rest), on_page)
            added.require_pages()
            return self._start(store, added, head.run_id)
        except Exception:  # The form still has the pages, and trying again must not make a twin.
            delete_suite(store, suite.id)
            raise

    def _start(
        self, store: Store, added: Added, head_start: str | None, progress: Progress = unwatched
    ) -> str:
        """Create the run, start it in the background, and return its id."""
        run_id = self._create(store, added, head_start, progress, UNDER_WAY)
        run_in_background(store, run_id)
        return run_id

    def _create(
        self,
        store: Store,
        added: Added,
        head_start: str | None,
        progress: Progress,
        joining: Collection[str] = (),
    ) -> str:
        """Create the run on these pages, and return its id."""
        return create_run(
            store,
            added.suite_id,
            self.contenders,
            self.settings,
            entry_ids=added.entry_ids,
            predictions=self.predictions,
            name=self.name,
            notices=added.notices,
            joining=joining,
            head_start=head_start,
            drawn=list(added.places),
            progress=progress,
        )
