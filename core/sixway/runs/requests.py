"""From what a user asks for, on a screen, on the command line or in Python, to a run."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from sixway.content.selectors import check_selectors
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Item, Notice, Predictions, SuiteSettings
from sixway.progress import Progress, unwatched
from sixway.runs.background import run_in_background
from sixway.runs.execution import Begun, execute
from sixway.runs.head_start import HeadStart, Settled
from sixway.runs.new_run import create_run
from sixway.runs.results import Results, load_results
from sixway.runtimes import Executor
from sixway.store import Store
from sixway.store.runs import UNDER_WAY, Settings, notices_of
from sixway.store.suites import create_suite, delete_suite, entry_ids
from sixway.suites.added import Added
from sixway.suites.gathering import Sources, gather
from sixway.suites.importer import add_pages
from sixway.suites.labels import check_kind_rules, set_kind_rules, set_selectors


@dataclass(frozen=True)
class Labelling:
    """Changes to a suite's selectors and rules, which it keeps for later runs."""

    selectors: Mapping[str, str] = field(default_factory=dict)
    kind_rules: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, article: str | None, boilerplate: str | None, kinds: Mapping[str, str]
    ) -> "Labelling":
        """A selector of None stays as it is, and an empty one is taken away."""
        given = {"article": article, "boilerplate": boilerplate}
        selectors = {label: css.strip() for label, css in given.items() if css is not None}
        check_selectors(selectors)
        check_kind_rules(kinds)
        return cls(selectors, kinds)

    def apply(self, store: Store, added: Added, progress: Progress) -> None:
        if self.selectors:
            added.matches = set_selectors(
                store, added.suite_id, self.selectors, progress
            ).sentences()
        if self.kind_rules:
            set_kind_rules(store, added.suite_id, self.kind_rules)


@dataclass(frozen=True)
class Request:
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
        """To its end. `tell` is given what came of reading, before the rest is extracted."""
        labelling = labelling or Labelling()
        relabels = bool(labelling.selectors or labelling.kind_rules)
        head = self._head_start(store, progress, executor, may_settle=not relabels)
        left, added = self._read(
            head, lambda: gather(store, sources, head.progress, head.on_page)[1]
        )
        labelling.apply(store, added, progress)
        tell(added)
        run_id, of_files = left._create(store, added, progress), Added()
        for notice in notices_of(store, run_id)[len(added.notices) :]:
            if notice["name"] in {given.name for given in self.predictions}:
                of_files.tell(Notice(notice["name"], notice["message"], "warning"))
        tell(of_files)
        execute(store, run_id, executor, progress, head.begun)
        return load_results(store, run_id)

    def start(self, store: Store, suite_id: int, progress: Progress = unwatched) -> str:
        """This and the next two return once the run is under way in the background."""
        added = Added(dict.fromkeys(entry_ids(store, suite_id)), suite_id)
        return self._start(store, added, progress)

    def start_on_addresses(self, store: Store, sources: Sources, progress: Progress) -> str:
        """The same addresses give the same suite, so a fetch that was cancelled goes on."""
        sources = replace(sources, retry_failed=sources.retry_failed or self.settings.retry_failed)
        with self._head_start(store, progress) as head:
            added = gather(store, sources, head.progress, head.on_page)[1]
        return self._start(store, added, begun=head.begun)

    def start_on_new_pages(
        self, store: Store, name: str, items: Iterable[Item], progress: Progress
    ) -> str:
        """The pages become a new suite. An exported suite keeps its own name."""
        rest = iter(items)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], SuiteSettings):
            name = first[0].name
        suite = create_suite(store, self.name or name)
        head = self._head_start(store, progress, may_settle=True)

        def on_page(added: Added) -> None:
            head.progress(added.progress, added.share)
            head.on_page(added)

        try:
            left, added = self._read(
                head, lambda: add_pages(store, suite.id, chain(first, rest), on_page)
            )
            added.require_pages()
            if whole := left.settings.sample_of:
                added.tell(_partly_read(name, len(entry_ids(store, suite.id)), whole))
            return left._start(store, added, begun=head.begun)
        except Exception:  # The form still has the pages, and trying again must not make a twin.
            delete_suite(store, suite.id)
            raise

    def _head_start(
        self,
        store: Store,
        progress: Progress,
        executor: Executor | None = None,
        may_settle: bool = False,
    ) -> HeadStart:
        """Ready-made output is matched with all pages at once, so it is in no head start."""
        settles = may_settle and self.settings.until_settled and not self.predictions
        return HeadStart(store, self.contenders, self.settings, executor, progress, settles)

    def _read(self, head: HeadStart, read: Callable[[], Added]) -> tuple["Request", Added]:
        """Until the end, or a settled pick. Gives the request that is then left, and its pages."""
        settings = self.settings
        with head:
            try:
                added = read()
            except Settled:
                added = replace(head.added, entry_ids=dict.fromkeys(head.settled_entries))
                settings = replace(settings, sample_of=added.expected)
        if head.settles:
            settings = replace(settings, until_settled=False)
        return replace(self, settings=settings), added

    def _start(
        self,
        store: Store,
        added: Added,
        progress: Progress = unwatched,
        begun: Begun | None = None,
    ) -> str:
        run_id = self._create(store, added, progress, UNDER_WAY)
        run_in_background(store, run_id, begun)
        return run_id

    def _create(
        self, store: Store, added: Added, progress: Progress, joining: Collection[str] = ()
    ) -> str:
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
            progress=progress,
        )


def _partly_read(name: str, read: int, whole: int) -> Notice:
    message = (
        f"The reading ended once the pick was settled, so the suite has {read:,} of its {whole:,} "
        "pages. For the rest, add the same files to the suite on Suites."
    )
    return Notice(name, message, "warning")
