"""What the experiments share: how one is run, and how its analysis reads and probes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from sixway.analysis.sweeps import records
from sixway.analysis.sweeps.findings import Findings
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.paths import FIXTURES
from sixway.phrases import fraction
from sixway.progress import Progress, unwatched
from sixway.runs.feed import Feed, Order
from sixway.runs.recording import count_extracted
from sixway.runs.results import Results, load_results, page_detail
from sixway.runtimes import Extracted, Limits, Unavailable, shared_pool
from sixway.scoring.counts import LabelledPage, Parts
from sixway.store import Store
from sixway.store.runs import Settings
from sixway.store.suites import BUILT_IN_ORIGIN, create_suite
from sixway.store.sweeps import EXPERIMENT, Sweep, list_sweeps, save_sweep
from sixway.suites.fixtures import Fixture
from sixway.suites.importing import mirror
from sixway.vocabulary import EMPTY, KEPT, LABEL_CODES, OK

_ORIGIN = BUILT_IN_ORIGIN + "experiment:"


@dataclass(frozen=True)
class PageTrial:
    """What one contender did with one built page."""

    page: Fixture
    kept: tuple[bool, ...]
    """For each of the page's blocks."""
    precheck: bool | None
    counts: Mapping[str, int]
    where: Mapping[str, int]
    """The columns that lead from a row to its extraction. Empty if the run does not have it."""

    @property
    def recovered(self) -> int:
        """The number of article blocks that it kept."""
        return self.counts["recovered_units"]

    @property
    def leaked(self) -> int:
        """The number of boilerplate blocks that it kept."""
        return self.counts["leaked_units"]

    @property
    def mistakes(self) -> int:
        """The number of blocks that it missed or leaked."""
        return self.counts["article_units"] - self.recovered + self.leaked

    @property
    def recall(self) -> float:
        """The share of the article's blocks that it kept."""
        return self.recovered / self.counts["article_units"]

    @property
    def leaked_kinds(self) -> list[str]:
        """The kind of each boilerplate block that it kept, such as "footer"."""
        units = zip(self.page.units, self.kept, strict=True)
        return [unit.kind for unit, kept in units if kept and unit.label == "boilerplate"]

    @property
    def row(self) -> dict[str, Any]:
        """Its columns in a finding's table."""
        return {
            "Article recall": self.recall,
            "Recovered": fraction(self.recovered, self.counts["article_units"]),
            "Leaked": fraction(self.leaked, self.counts["boilerplate_units"]),
            **self.where,
        }


class Lab:
    """An experiment's finished run, and the means to try pages and settings beyond it."""

    def __init__(
        self,
        store: Store,
        results: Results,
        pages: Sequence[Fixture],
        keep_alive: Callable[[], object],
    ) -> None:
        self.results, self.pages = results, pages
        self._store, self._keep_alive = store, keep_alive
        self._places = {page.name: place for place, page in enumerate(results.pages)}
        self._slots = {c.contender: c.slot for c in results.contenders}

    def trial(self, page: Fixture, contender: Contender) -> PageTrial:
        """Return what the contender does with the page. A failure ends the experiment."""
        if page.name in self._places and contender in self._slots:
            place, slot = self._places[page.name], self._slots[contender]
            made = self._stored(place, slot)
            where = {"_place": place, "_slot": slot}
        else:
            made = self._extract(page, contender)
            where = {}
        if made.status not in (OK, EMPTY):
            raise UserError(f"{contender.spec} failed on {page.name}: {made.error or made.status}")
        labels = "".join(LABEL_CODES[unit.label] for unit in page.units)
        labelled = LabelledPage([unit.text for unit in page.units], labels, scored=False)
        counted = count_extracted(labelled, made, Parts.UNITS)
        assert counted.found is not None
        kept = tuple(amount in KEPT for amount in counted.found.outcome.amounts)
        return PageTrial(page, kept, made.precheck, counted.counts, where)

    def _stored(self, place: int, slot: int) -> Extracted:
        """Return an extraction of the run."""
        stored = page_detail(self._store, self.results, place).extractions[slot]
        assert stored is not None
        return Extracted(stored.status, stored.text, error=stored.error, precheck=stored.precheck)

    def _extract(self, page: Fixture, contender: Contender) -> Extracted:
        """Extract a page now, without storing the result."""
        answers: dict[int, Extracted | Unavailable] = {}
        order = Order(page.html.encode(), "en", {0: contender}, answers.__setitem__)
        Feed(shared_pool(), Limits(), self._keep_alive).fill([order])
        if isinstance(answers[0], Unavailable):
            raise answers[0]
        return answers[0]


@dataclass(frozen=True)
class Experiment:
    """One of the study's experiments: the pages and contenders of its run, and its analysis."""

    name: str
    title: str
    question: str
    pages: Callable[[], Sequence[Fixture]]
    contenders: Callable[[], Sequence[Contender]]
    analyse: Callable[[Lab, Findings], None]
    """Fills in the findings' facts, tables and charts."""


def run_experiment(store: Store, experiment: Experiment, report: Progress = unwatched) -> str:
    """Run an experiment and store its finding, and return the id of that.

    It is run again only when a page or an extractor has changed.
    """
    report("Building pages", None)
    built = experiment.pages()
    contenders = experiment.contenders()
    suite = create_suite(store, f"Experiment: {experiment.name}", _ORIGIN + experiment.name)
    mirror(store, suite, (page.document() for page in built))
    pages = records.chosen_pages(store, suite.id)
    request = {"preset": experiment.name}
    key = records.key_of(request, pages, contenders, report)
    # On these small pages a failure is the machine's, and would spoil the finding for good.
    settings = Settings(retry_failed=True)
    if earlier := records.done_before(store, key, contenders, settings):
        return earlier
    run_id = records.run_points(
        store, suite.id, EXPERIMENT, experiment.title, pages, contenders, settings, report
    )
    keep_alive = partial(report, "Working out the finding", None)
    keep_alive()
    names = {contender.name for contender in contenders}
    found = Findings(experiment.title, names.pop() if len(names) == 1 else None)
    experiment.analyse(Lab(store, load_results(store, run_id), built, keep_alive), found)
    found.facts["versions"] = {contender.name: contender.version for contender in contenders}
    save_sweep(store, run_id, key, request, found.as_json())
    return run_id


def latest_results(store: Store) -> dict[str, Sweep]:
    """Return the newest result of each experiment that has been run, by its name."""
    done = list_sweeps(store, [EXPERIMENT])
    return {sweep.request["preset"]: sweep for sweep in reversed(done)}


@cache
def study_pages(*names: str) -> tuple[Fixture, ...]:
    """Return the named pages of the study suite, or all of them."""
    folder = FIXTURES / "study"
    paths = [folder / f"{name}.html" for name in names] or sorted(folder.glob("*.html"))
    return tuple(map(Fixture.read, paths))
