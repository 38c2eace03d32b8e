"""The one verdict: the pick for the user's priorities, and those that are tied with it.

`Priorities` says what matters to the user, and `USES` has presets of it. `decide` applies them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sixway.analysis.cost import Cost, latest_costs
from sixway.analysis.standing import Standing, standing_of
from sixway.errors import UserError
from sixway.model.inference import Belief
from sixway.phrases import listed
from sixway.runs.results import Results, RunContender
from sixway.scoring.figures import MIN_PAGES, Figures
from sixway.scoring.metrics import Metric, ratio
from sixway.store import Store
from sixway.vocabulary import FIELDS

SELDOM_MEASURED = "not measured on most pages"
_SECONDS = Metric("seconds", "Seconds", "", ("seconds", "pages"), "pages", is_share=False)

LEANS = {"balanced": "score", "keep": "score_keep", "clean": "score_clean"}
"""Which of lost and leaked text is worse, and the metric that ranks by that."""
NEAR_THE_BEST = 0.9
"""Returning nothing takes no time, so the quickest must reach this share of the best score."""
AS_GOOD, CHEAPER = 0.01, 0.95
"""For a model, a tie within this much is broken by needing at most this share of the tokens."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A contender as the verdict sees it: its figures, its cost, and whether it is allowed."""

    contender: RunContender
    score: float
    """Under the priorities' lean. This, `lost` and `leaked` are NaN where they are undefined."""
    interval: tuple[float, float] | None
    lost: float
    leaked: float
    cost: Cost
    ms: float | None
    """The median call's time, where the pick goes by it or Cost has measured it."""
    ruled_out: str | None = None
    """Which of the priorities it fails."""

    @property
    def slot(self) -> int:
        """The contender's place in its run."""
        return self.contender.slot

    @property
    def label(self) -> str:
        """The contender's name, as it is shown."""
        return self.contender.label


@dataclass(frozen=True)
class Priorities:
    """What matters to the user: which mistake is worse, and which limits must be met."""

    lean: str = "balanced"
    max_ms: float | None = None
    """For the median call, timed alone."""
    max_mb: float | None = None
    python_only: bool = False
    quickest: bool = False
    """Pick by time, among those that score near the best."""
    fields: tuple[str, ...] = ()
    """Those of title, author and date that the pick must get right about as often as the best."""

    def __post_init__(self) -> None:
        if self.lean not in LEANS:
            raise UserError(f"Choose one of {', '.join(LEANS)}, not {self.lean!r}.")
        if unknown := [field for field in self.fields if field not in FIELDS]:
            raise UserError(f"The fields are {', '.join(FIELDS)}, and not {unknown[0]!r}.")

    @property
    def metric(self) -> str:
        """The name of the score that ranks the contenders."""
        return LEANS[self.lean]

    @property
    def for_a_model(self) -> bool:
        """Whether the text is for a language model. Then layout counts, and so do tokens."""
        return self.lean == "clean"

    @property
    def lost_metric(self) -> str:
        """The name of the figure that is shown as Lost."""
        return "lost_clean" if self.for_a_model else "lost"


@dataclass(frozen=True, eq=False)
class Verdict:
    """A run's contenders, ranked by the user's priorities."""

    standing: Standing
    priorities: Priorities
    candidates: list[Candidate]
    """All that ran: those that meet the priorities, best first, and then the others."""
    timed_in_run: bool
    """Whether `ms` is from the run's own parallel calls, and not from Cost."""

    @property
    def results(self) -> Results:
        """The run's results, with estimates on the pages that lack labels."""
        return self.standing.results

    @property
    def figures(self) -> Figures:
        """The score that the priorities rank by."""
        return self.standing.figures(self.priorities.metric)

    @property
    def allowed(self) -> list[Candidate]:
        """The candidates that meet the priorities, best first."""
        return [each for each in self.candidates if not each.ruled_out]

    @property
    def pick(self) -> Candidate | None:
        """The candidate to use: None if none has a score, is allowed or finds a wanted word."""
        return next((first for first in self.allowed[:1] if first.score > 0), None)

    @property
    def too_few(self) -> bool:
        """Whether there are too few pages to test any gap."""
        return self.figures.pages < MIN_PAGES

    @property
    def tied(self) -> list[Candidate]:
        """Those that meet the priorities and are not shown to be worse than the pick."""
        if (pick := self.pick) is None:
            return []
        others = self.allowed[1:]
        if self.priorities.quickest and not self.timed_in_run:
            close = pick.cost.ties
            return [c for c in others if (c.contender.extractor, c.contender.version) in close]
        by = Figures(_SECONDS, self.results.counts) if self.priorities.quickest else self.figures
        return [other for other in others if by.tied(pick.slot, other.slot) is not False]

    @property
    def belief(self) -> Belief | None:
        """What labels might show of the allowed candidates, or None if nothing is estimated."""
        if (gathered := self.standing.gathered) is None or not self.allowed:
            return None
        columns = np.array([gathered.slots.index(each.slot) for each in self.allowed])
        return self.standing.belief(self.priorities.metric).among(columns)


def decide(store: Store, results: Results, priorities: Priorities | None = None) -> Verdict:
    """Rank a run's contenders by the priorities, and pick one.

    Every screen, command, export and report gets its pick and its figures from here.
    """
    priorities, standing = priorities or Priorities(), standing_of(store, results)
    scores, known = standing.figures(priorities.metric), latest_costs(store, results.run.suite_id)
    lost, leaked = (standing.results.value(name) for name in (priorities.lost_metric, "leaked"))
    candidates = []
    for slot in dict.fromkeys([*scores.ranking, *results.able]):
        who = results.contenders[slot]
        cost = Cost() if who.predictions else known.get((who.extractor, who.version), Cost())
        cost = known.get(who.contender, cost)
        figures = float(scores.values[slot]), scores.interval(slot), lost[slot], leaked[slot]
        seldom = results.totals["not_measured"][slot] > results.totals["pages"][slot]
        failed = SELDOM_MEASURED if seldom else _failed(who, cost, priorities)
        candidates.append(Candidate(who, *figures, cost, cost.median_ms, failed))
    candidates = _by_fields(candidates, results, priorities.fields)
    timed_in_run = priorities.quickest and not all(_timed_here(c, results) for c in candidates)
    if priorities.quickest:
        candidates = _by_time(candidates, scores, results if timed_in_run else None)
    candidates.sort(key=lambda each: bool(each.ruled_out))
    if priorities.for_a_model and not priorities.quickest:
        candidates = _cheapest_first(candidates, scores)
    return Verdict(standing, priorities, candidates, timed_in_run)


def _failed(who: RunContender, cost: Cost, wanted: Priorities) -> str | None:
    """Say which limits the contender fails, if any.

    A limit rules out only what is known to be past it.
    """
    failures = []
    if wanted.python_only and who.contender and who.contender.extractor.runtime == "node":
        failures.append("needs Node")
    if wanted.max_ms is not None and (cost.median_ms or 0) > wanted.max_ms:
        failures.append(f"slower than {wanted.max_ms:g} ms")
    if wanted.max_mb is not None and (cost.size_mb or 0) > wanted.max_mb:
        failures.append(f"larger than {wanted.max_mb:g} MiB")
    if wanted.quickest and who.predictions:
        failures.append("a file has no time")
    return ", ".join(failures) or None


def _by_fields(
    candidates: list[Candidate], results: Results, fields: Sequence[str]
) -> list[Candidate]:
    """Rule out the candidates that lack a needed field, or get it wrong too often.

    A field that is known on no page rules nobody out.
    """
    if not (known := list(filter(results.has, fields))):
        return candidates
    shares = np.array([results.value(field) for field in known])
    right = shares.mean(axis=0)
    best = max((np.nan_to_num(right[c.slot]) for c in candidates if not c.ruled_out), default=0)
    judged = []
    for each in candidates:
        lacking = list(compress(known, np.isnan(shares[:, each.slot])))
        why = f"gives no {listed(lacking)}" if lacking else None
        if right[each.slot] < NEAR_THE_BEST * best:
            why = f"{listed(known)} too often wrong"
        judged.append(replace(each, ruled_out=each.ruled_out or why))
    return judged


def _cheapest_first(candidates: list[Candidate], scores: Figures) -> list[Candidate]:
    """Move to the front a candidate that is as good as the best, and needs fewer tokens.

    Tokens are taken for each right word, so that returning less of the article gains nothing.
    """

    def price(each: Candidate, beside: Candidate) -> float:
        counts = scores.shared(each.slot, beside.slot).counts
        found = (counts["lost_pages"] - counts["lost_clean_sum"])[:, each.slot].sum()
        return float(ratio(counts["tokens"][:, each.slot].sum(), found))

    cheapest = best = next(iter(candidates), None)
    for each in candidates[1:]:
        assert best and cheapest
        close = (
            best.score - each.score <= AS_GOOD and scores.tied(best.slot, each.slot) is not False
        )
        if (
            close
            and not each.ruled_out
            and price(each, cheapest) <= CHEAPER * price(cheapest, each)
        ):
            cheapest = each
    return sorted(candidates, key=lambda each: each is not cheapest)


def _timed_here(candidate: Candidate, results: Results) -> bool:
    """Say whether Cost has timed the candidate on this run's suite.

    Times are compared only if all come from the same pages, taken in the same way.
    """
    who, cost = candidate.contender, candidate.cost
    return who.predictions or (who.is_usual and cost.suite_id == results.run.suite_id)


def _by_time(
    candidates: list[Candidate], scores: Figures, timed_in: Results | None
) -> list[Candidate]:
    """Sort the candidates by time, and rule out those that score far below the best."""
    best = next((each.slot for each in candidates if not each.ruled_out), 0)
    timed = []
    for each in candidates:
        if timed_in and timed_in.totals["pages"][each.slot] and not each.contender.predictions:
            ran = timed_in.counts["pages"][:, each.slot] > 0
            seconds = np.median(timed_in.counts["seconds"][ran, each.slot])
            each = replace(each, ms=1000 * float(seconds))
        shared = scores.shared(each.slot, best).values
        if not each.ruled_out and shared[each.slot] < NEAR_THE_BEST * shared[best]:
            each = replace(each, ruled_out=f"under {NEAR_THE_BEST:.0%} of the best Score")
        timed.append(each)
    return sorted(timed, key=lambda each: np.inf if each.ms is None else each.ms)


def priorities_for(use: str, lean: str | None = None, **limits: Any) -> Priorities:
    """Return the priorities of a use, such as "archive", with any changes to them."""
    if use not in USES:
        raise UserError(f"The uses are {', '.join(USES)}, and not {use!r}.")
    preset = USES[use].priorities
    return replace(preset, lean=lean or preset.lean, **limits)


class Use(NamedTuple):
    """A preset of the priorities, with the words that tell it to the user."""

    title: str
    meaning: str
    priorities: Priorities


USES = {
    "balanced": Use("Balanced", "lost and leaked words count alike", Priorities()),
    "model": Use(
        "Feeding a model",
        "a leaked word costs four times as much as a lost one, and code and tables without their "
        "layout count as lost",
        Priorities("clean"),
    ),
    "archive": Use(
        "Archiving", "a lost word costs four times as much as a leaked one", Priorities("keep")
    ),
    "latency": Use(
        "Low latency",
        f"the quickest wins, among those that reach {NEAR_THE_BEST:.0%} of the best Score",
        Priorities(quickest=True),
    ),
}
