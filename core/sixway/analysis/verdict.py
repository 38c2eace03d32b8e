"""The one verdict: the pick for the user's priorities, and those that are tied with it.

`Priorities` says what matters to the user, and `USES` has presets of it. `decide` applies them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Literal, NamedTuple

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
_SECONDS = Metric(
    "seconds", "Seconds", "", ("seconds", "pages"), "pages", is_share=False, higher_is_better=False
)

LEANS = {"balanced": "score", "keep": "score_keep", "clean": "score_clean"}
"""Which of lost and leaked text is worse, and the metric that ranks by that."""
NEAR_THE_BEST = 0.9
"""Returning nothing takes no time, so the quickest must reach this share of the best score."""
DAMAGE_WITHIN, COST_WITHIN = 0.02, 0.01
"""How much Score one of the shortlist may give up, and be picked for less damage or lower cost."""
MUCH_DAMAGE = 0.02
"""One damages clearly less if it spares this share of its blocks, and halves the damage too."""
FEWER_TOKENS, QUICKER = 0.95, 1 / 3
"""One is clearly cheaper if it needs at most this share of the tokens, or else of the time."""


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
    """The median call's time on this suite, where the pick goes by it or Cost has measured it."""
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

    @property
    def has_own_timing(self) -> bool:
        """Whether any time that Cost has for it is with its own settings."""
        return self.contender.is_usual or self.cost.exact


class TieBreak(NamedTuple):
    """Why the pick went ahead of a contender that scores at least as well."""

    reason: Literal["damage", "tokens", "time"]
    over: Candidate


@dataclass(frozen=True)
class Priorities:
    """What matters to the user: which mistake is worse, and which limits must be met."""

    lean: str = "balanced"
    max_ms: float | None = None
    """For the median call."""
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
    """All that ran: the pick, the rest that meet the priorities, best first, and the others."""
    shortlisted: int
    """How many of the first of them could be the best."""
    tie_breaks: list[TieBreak]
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
        if self.standing.is_mostly_walls:
            return None
        return next((first for first in self.allowed[:1] if first.score > 0), None)

    @property
    def too_few(self) -> bool:
        """Whether there are too few pages to test any gap."""
        return self.figures.pages < MIN_PAGES

    @property
    def tied(self) -> list[Candidate]:
        """The rest of the shortlist: those beside the pick that could be the best."""
        return self.allowed[1 : self.shortlisted] if self.pick else []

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
    results, scores = standing.results, standing.figures(priorities.metric)
    ranked = _candidates(store, standing, priorities)
    timed_alone = all(c.contender.predictions or (c.ms and c.has_own_timing) for c in ranked)
    if not timed_alone:  # Times are compared only if all were taken in the same way.
        shown_times = {each.slot: each.ms for each in ranked}
        ranked = [replace(each, ms=_median_ms(results, each)) for each in ranked]
    ranked = [replace(each, ruled_out=_failed(each, results, priorities)) for each in ranked]
    ranked = _by_fields(ranked, results, priorities.fields)
    if priorities.quickest:
        ranked = _by_time(ranked, scores)
    ranked.sort(key=lambda each: bool(each.ruled_out))
    allowed = [each for each in ranked if not each.ruled_out and not np.isnan(each.score)]
    tie_breaks: list[TieBreak] = []
    if priorities.quickest:
        shortlisted = _too_close_in_time(allowed, results, timed_alone)
    else:
        shortlisted = len(scores.shortlist([each.slot for each in allowed]))
        pick, tie_breaks = _among_equals(allowed[:shortlisted], scores, results, priorities)
        ranked.sort(key=lambda each: each is not pick)
    by_time = priorities.quickest or priorities.max_ms is not None
    by_time |= any(each.reason == "time" for each in tie_breaks)
    if not (timed_alone or by_time):  # The run's own times are too rough to show unasked.
        ranked = [replace(each, ms=shown_times[each.slot]) for each in ranked]
    timed_in_run = by_time and not timed_alone
    return Verdict(standing, priorities, ranked, shortlisted, tie_breaks, timed_in_run)


def _candidates(store: Store, standing: Standing, priorities: Priorities) -> list[Candidate]:
    """Return the contenders that ran, best first, each with Cost's time on this suite."""
    results, scores = standing.results, standing.figures(priorities.metric)
    known = latest_costs(store, results.run.suite_id)
    lost, leaked = results.value(priorities.lost_metric), results.value("leaked")
    candidates = []
    for slot in dict.fromkeys([*scores.ranking, *results.able]):
        who = results.contenders[slot]
        cost = Cost() if who.predictions else known.get((who.extractor, who.version), Cost())
        cost = known.get(who.contender, cost)
        ms = cost.median_ms if cost.suite_id == results.run.suite_id else None
        figures = float(scores.values[slot]), scores.interval(slot), lost[slot], leaked[slot]
        candidates.append(Candidate(who, *figures, cost, ms))
    return candidates


def _median_ms(results: Results, candidate: Candidate) -> float | None:
    """Return the time of the contender's median call in the run itself."""
    ran = results.counts["pages"][:, candidate.slot] > 0
    if candidate.contender.predictions or not ran.any():
        return None
    return 1000 * float(np.median(results.counts["seconds"][ran, candidate.slot]))


def _failed(candidate: Candidate, results: Results, wanted: Priorities) -> str | None:
    """Say which limits the candidate fails, if any. One rules out only what is known to pass it."""
    who, failures = candidate.contender, []
    if results.totals["not_measured"][who.slot] > results.totals["pages"][who.slot]:
        return SELDOM_MEASURED
    if wanted.python_only and who.contender and who.contender.extractor.runtime == "node":
        failures.append("needs Node")
    if wanted.max_ms is not None and (candidate.ms or 0) > wanted.max_ms:
        failures.append(f"slower than {wanted.max_ms:g} ms")
    if wanted.max_mb is not None and (candidate.cost.size_mb or 0) > wanted.max_mb:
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


def _among_equals(
    shortlist: list[Candidate], scores: Figures, results: Results, priorities: Priorities
) -> tuple[Candidate | None, list[TieBreak]]:
    """Pick from the shortlist: the one that damages clearly less, and then the clearly cheaper."""
    if not shortlist:
        return None, []

    def within(margin: float, leader: Candidate, others: list[Candidate]) -> list[Candidate]:
        close = []
        for each in others:
            values = scores.shared(leader.slot, each.slot).values
            if values[each.slot] > 0 and values[leader.slot] - values[each.slot] <= margin:
                close.append(each)
        return close or [leader]

    pick, damaged, tie_breaks = shortlist[0], results.value("damaged"), []
    equals = within(DAMAGE_WITHIN, pick, shortlist)
    least = min(np.nan_to_num(damaged[each.slot]) for each in equals)
    equals = [c for c in equals if not damaged[c.slot] >= max(least + MUCH_DAMAGE, 2 * least)]
    if pick not in equals:
        tie_breaks.append(TieBreak("damage", pick))
        pick = equals[0]
    equals = within(COST_WITHIN, pick, equals)
    if priorities.for_a_model:
        shares = {each: _token_share(each, pick, scores) for each in equals}
        if shares[cheapest := min(shares, key=shares.__getitem__)] <= FEWER_TOKENS:
            return cheapest, [*tie_breaks, TieBreak("tokens", pick)]
    # Times on a few pages, or on the tiny built-in ones, say little about real work.
    if pick.ms and scores.pages >= MIN_PAGES and not results.run.built_in:
        for each in equals:
            if each.ms and each.ms <= QUICKER * pick.ms:
                return each, [*tie_breaks, TieBreak("time", pick)]
    return pick, tie_breaks


def _token_share(candidate: Candidate, other: Candidate, scores: Figures) -> float:
    """Return one's tokens as a share of another's, each for what it finds of the article."""
    counts = scores.shared(candidate.slot, other.slot).counts
    found = (counts["lost_pages"] - counts["lost_clean_sum"]).sum(axis=0)
    prices = ratio(counts["tokens"].sum(axis=0), found)
    return float(np.nan_to_num(ratio(prices[candidate.slot], prices[other.slot]), nan=1))


def _by_time(candidates: list[Candidate], scores: Figures) -> list[Candidate]:
    """Sort the candidates by time, and rule out those that score far below the best."""
    best = next((each.slot for each in candidates if not each.ruled_out), 0)
    judged = []
    for each in candidates:
        shared = scores.shared(each.slot, best).values
        if not each.ruled_out and shared[each.slot] < NEAR_THE_BEST * shared[best]:
            each = replace(each, ruled_out=f"under {NEAR_THE_BEST:.0%} of the best Score")
        judged.append(each)
    return sorted(judged, key=lambda each: np.inf if each.ms is None else each.ms)


def _too_close_in_time(allowed: list[Candidate], results: Results, timed_alone: bool) -> int:
    """Return how many of these, from the quickest on, could be the quickest."""
    if not (timed_alone and allowed):
        return len(Figures(_SECONDS, results.counts).shortlist([each.slot for each in allowed]))
    names = [(each.contender.extractor, each.contender.version) for each in allowed]
    return 1 + max((n for n, name in enumerate(names) if name in allowed[0].cost.ties), default=0)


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
