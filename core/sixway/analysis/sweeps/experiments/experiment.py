"""What the experiments share: how one is run, and how its analysis reads and probes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sixway.analysis.sweeps import records
from sixway.analysis.sweeps.findings import Findings
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.phrases import fraction
from sixway.progress import Progress, unwatched
from sixway.runs.results import Results, load_results
from sixway.runs.results.details import page_detail
from sixway.runtimes import Limits, Task, shared_pool
from sixway.scoring.outcomes import PageText
from sixway.store import Store
from sixway.store.suites import BUILT_IN, create_suite, suite_entries
from sixway.suites.fixtures import Fixture
from sixway.suites.fixtures.study import study_suite
from sixway.suites.mirrors import mirror
from sixway.vocabulary import EMPTY, KEPT, OK

ORIGIN = BUILT_IN + "experiment:"


@dataclass(frozen=True)
class Outcome:
    """What one contender did with one built page."""

    page: Fixture
    kept: tuple[bool, ...]
    precheck: bool | None

    def kept_of(self, label: str) -> list[bool]:
        return [
            k for unit, k in zip(self.page.units, self.kept, strict=True) if unit.label == label
        ]

    @property
    def recovered(self) -> int:
        return sum(self.kept_of("article"))

    @property
    def leaked(self) -> int:
        return sum(self.kept_of("boilerplate"))

    @property
    def recall(self) -> float:
        return self.recovered / len(self.kept_of("article"))

    @property
    def leaked_kinds(self) -> list[str]:
        units = zip(self.page.units, self.kept, strict=True)
        return [unit.kind for unit, kept in units if kept and unit.label == "boilerplate"]

    @property
    def row(self) -> dict[str, Any]:
        return {
            "Article recall": self.recall,
            "Recovered": fraction(self.recovered, len(self.kept_of("article"))),
            "Leaked": fraction(self.leaked, len(self.kept_of("boilerplate"))),
        }


class Lab:
    """An experiment's finished run, and the means to try pages and settings beyond it."""

    def __init__(self, store: Store, results: Results, pages: Sequence[Fixture]) -> None:
        self.results, self.pages = results, pages
        self._store = store
        self._places = {page.name: place for place, page in enumerate(results.pages)}
        self._slots = {c.contender: c.slot for c in results.contenders}

    def outcome(self, page: Fixture, contender: Contender) -> Outcome:
        """From the run where it has this pair, and otherwise extracted now and not stored."""
        if page.name in self._places and contender in self._slots:
            detail = page_detail(self._store, self.results, self._places[page.name])
            stored = detail.extractions[self._slots[contender]]
            assert stored is not None
            status, error = stored.status, stored.error
            amounts, precheck = stored.amounts, stored.precheck
        else:
            made = shared_pool().submit(Task(contender, page.html.encode())).result()
            status, error, precheck = made.status, made.error, made.precheck
            amounts = PageText([unit.text for unit in page.units]).outcome(made.text).amounts
        if status not in (OK, EMPTY):
            raise UserError(f"{contender.spec} failed on {page.name}: {error or status}")
        return Outcome(page, tuple(amount in KEPT for amount in amounts), precheck)

    def where(self, page: Fixture, contender: Contender) -> dict[str, int]:
        """The columns that lead from a row to its extraction."""
        return {"_place": self._places[page.name], "_slot": self._slots[contender]}


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    question: str
    pages: Callable[[], Sequence[Fixture]]
    contenders: Callable[[], Sequence[Contender]]
    analyse: Callable[[Lab, Findings], None]


def run_experiment(store: Store, experiment: Experiment, report: Progress = unwatched) -> str:
    """The id of its result. It is run again only when a page or an extractor has changed."""
    report("Building pages", None)
    built, contenders = experiment.pages(), experiment.contenders()
    suite = create_suite(store, f"Experiment: {experiment.name}", ORIGIN + experiment.name)
    mirror(store, suite, (page.document() for page in built))
    pages, request = suite_entries(store, suite.id), {"preset": experiment.name}
    key = records.key_of(request, pages, contenders)
    if earlier := records.done_before(store, key):
        return earlier
    run_id = records.run_points(
        store, records.EXPERIMENT, experiment.title, pages, contenders, Limits(), report
    )
    report("Working out the finding", None)
    names = {contender.name for contender in contenders}
    found = Findings(experiment.title, names.pop() if len(names) == 1 else None)
    experiment.analyse(Lab(store, load_results(store, run_id), built), found)
    found.facts["versions"] = {contender.name: contender.version for contender in contenders}
    records.save(store, run_id, key, request, found.as_json())
    return run_id


def latest_results(store: Store) -> dict[str, records.Sweep]:
    """By the experiment's name, for those that have been run."""
    done = records.list_sweeps(store, [records.EXPERIMENT])
    return {sweep.request["preset"]: sweep for sweep in reversed(done)}


@cache
def study_pages(*names: str) -> tuple[Fixture, ...]:
    """The named pages of the study suite, or all of them."""
    pages = {page.name.removesuffix(".html"): page for page in study_suite()}
    return tuple(pages[name] for name in names or pages)
