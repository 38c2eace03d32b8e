"""Every contender's Score, Lost and Leaked: measured where labels allow, and else estimated.

The model's guesses were stored with the run. Here they are set beside what the labels measure,
which corrects them. They also give the order in which pages are best labelled.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sixway.inputs.sites import site_of
from sixway.model.classifier import load_card
from sixway.model.estimates import Guess, unpacked
from sixway.model.inference import (
    EARLIER,
    Belief,
    Evidence,
    Unproven,
    draw_rates,
    groups_of,
    infer,
    unproven_groups,
)
from sixway.runs.left_out import REPEAT, Sieve
from sixway.runs.results import Results, load_results
from sixway.scoring.figures import DRAWS, MIN_PAGES, Figures
from sixway.scoring.metrics import BETAS, METRICS, Floats, leaked_tokens, ratio, word_sums
from sixway.store import Store
from sixway.store.results import RunPage
from sixway.store.suggestions import suggestions_of
from sixway.vocabulary import UNSCORED

_UNHARMED = np.reshape([1, 1, 1, 0], (4, 1, 1))


@dataclass(frozen=True)
class Gathered:
    """The model's guesses for the pages that have suggestions, and for the contenders that ran."""

    places: NDArray[np.intp]
    slots: list[int]
    variant: str
    evidence: dict[str, Evidence]
    """For each of the scores in BETAS."""
    words: Floats
    """The expected WORD_COUNTS, in the shape (places, 4, slots)."""
    unproven: Unproven


@dataclass(frozen=True, eq=False)
class Standing:
    """A run's figures, whether they are measured or estimated."""

    results: Results
    """The run, with the model's guesses as the counts of pages that are not measured."""
    gathered: Gathered | None = None
    left_out: dict[int, str] = field(default_factory=dict)
    """For the place of each page that is in no figure: its kind of wall, or REPEAT."""
    _beliefs: dict[str, Belief] = field(default_factory=dict, init=False)
    _figures: dict[str, Figures] = field(default_factory=dict, init=False)

    @property
    def estimated(self) -> bool:
        """Whether any page's figures are the model's guess."""
        return self.gathered is not None

    @property
    def is_mostly_walls(self) -> bool:
        """Whether too few pages are left, once the walls are out, to choose an extractor by."""
        walls = sum(why != REPEAT for why in self.left_out.values())
        return len(self.results.pages) - len(self.left_out) < min(walls, MIN_PAGES)

    def belief(self, score: str = "score") -> Belief:
        """Return what labelling all these pages might measure, for the slots in `gathered`."""
        assert self.gathered
        if score not in self._beliefs:
            self._beliefs[score] = infer(self.gathered.evidence[score])
        return self._beliefs[score]

    @cached_property
    def model_alone(self) -> Belief:
        """The Score on the pages that are not measured, uncorrected by any label."""
        assert self.gathered
        evidence = self.gathered.evidence["score"]
        return infer(evidence.where(~evidence.measured))

    def figures(self, metric: str) -> Figures:
        """Return a metric's figures, with their ranges and ties.

        An estimated score takes in what labels show of the model's errors, and its doubt.
        """
        if self.gathered is None or metric not in BETAS:
            return self.results.figures(metric)
        if metric not in self._figures:
            belief, slots, places = self.belief(metric), self.gathered.slots, self.gathered.places
            counts, size = self.results.counts, len(self.results.contenders)
            share = len(places) / self.results.totals["scored"].max()
            shift, doubt = np.zeros(size), np.zeros((DRAWS, size))
            shift[slots] = belief.values - best_known(self.gathered.evidence[metric]).mean(axis=0)
            doubt[:, slots] = belief.draws - belief.values
            self._figures[metric] = Figures(
                METRICS[metric], counts, self.results.drawn_by_site, share * shift, share * doubt
            )
        return self._figures[metric]


@lru_cache(maxsize=8)
def standing_of(store: Store, results: Results) -> Standing:
    """Return the run's standing, in which the model's guesses fill in for missing labels."""
    reasons = map(Sieve(store).why_left_out, results.pages)
    left_out = {place: why for place, why in enumerate(reasons) if why}
    if left_out:
        results = results.leaving_out(list(left_out))
    if (gathered := gather(store, results)) is None:
        return Standing(results, None, left_out)
    guessed = ~gathered.evidence["score"].measured
    words = gathered.words[guessed].swapaxes(0, 1)
    ones = np.ones(words.shape[1:])
    cells = np.ix_(gathered.places[guessed], np.array(gathered.slots))
    guesses = {
        **word_sums(words, ones),
        **{f"{name}_sum": each.guessed[guessed] for name, each in gathered.evidence.items()},
        "scored": ones,
        "estimated": ones,
        "scored_answered": results.counts["answered"][cells],
    }
    counts = dict(results.counts)
    for name, values in guesses.items():
        counts[name] = counts[name].copy()
        counts[name][cells] = values * counts["pages"][cells]
    counts["tokens_leaked"] = leaked_tokens(counts)
    return Standing(replace(results, counts=counts), gathered, left_out)


@dataclass(frozen=True)
class _Stored:
    """The guesses that were stored with a run, with a row for each page that has one."""

    row_at: dict[int, int]
    """By a page's position in the run."""
    variant: str
    earlier: NDArray[np.bool_]
    guess: Guess
    sites: NDArray[np.intp]
    rates: Floats
    keys: Floats


def gather(store: Store, results: Results) -> Gathered | None:
    """Collect the guesses and measurements, or return None if no page needs a guess and has one."""
    if (stored := _stored(store, results.run.id)) is None:
        return None
    places = [
        place
        for place, page in enumerate(results.pages)
        if page.position in stored.row_at
        and (page.scored or not page.measured)
        and not results.counts["left_out"][place].any()
    ]
    pages, slots = [results.pages[place] for place in places], results.able
    if (measured := np.array([page.measured for page in pages], bool)).all():
        return None
    rows = [stored.row_at[page.position] for page in pages]
    by_hand = measured & [bool(page.clicked and not page.referenced) for page in pages]
    accepted = np.array(
        [bool(own) and _unchanged(p) for p, own in zip(pages, by_hand, strict=True)]
    )
    card = load_card()
    calibration = card.variants[stored.variant]
    groups = unproven_groups((groups_of(page.language, page.kinds) for page in pages), card.checked)
    groups |= {EARLIER: stored.earlier[rows]} if stored.earlier.any() else {}
    unproven = Unproven(groups, np.array([not card.knows(results.contenders[s]) for s in slots]))
    words = _with_destroyed(stored.guess.counts[rows], results, np.ix_(places, slots))
    whole, usable = (word_sums(words.swapaxes(0, 1) * by, np.ones(1)) for by in (_UNHARMED, 1))
    evidence = {
        name: Evidence(
            stored.guess.scores[rows, beta]
            * np.nan_to_num(ratio(usable[f"{name}_sum"], whole[f"{name}_sum"]), nan=1),
            errors := stored.guess.errors[rows, beta],
            stored.sites[rows],
            calibration.same_site,
            calibration.any_site,
            measured,
            results.counts[f"{name}_sum"][np.ix_(places, slots)],
            measured & ~by_hand,
            accepted,
            stored.rates[rows],
            stored.keys[rows],
            unproven.errors(errors, calibration),
        )
        for beta, name in enumerate(BETAS)
    }
    if (lacking := results.counts["not_measured"][np.ix_(places, slots)] > 0).any():
        evidence = {name: _filled_in(each, lacking) for name, each in evidence.items()}
    return Gathered(np.array(places), slots, stored.variant, evidence, words, unproven)


def _with_destroyed(words: Floats, results: Results, cells: tuple[np.ndarray, ...]) -> Floats:
    """Add to the guessed words those in code and tables that have lost their layout.

    They have the share of the right words that they have of the output's letters.
    """
    share = ratio(results.counts["destroyed_letters"][cells], results.counts["letters"][cells])
    return np.concatenate([words, words[:, :1] * np.nan_to_num(share).clip(0, 1)[:, None]], axis=1)


def best_known(evidence: Evidence) -> Floats:
    """Return each page's scores: the measured ones where there are any, and else the guessed."""
    return np.where(evidence.measured[:, None], evidence.actual, evidence.guessed)


def _filled_in(evidence: Evidence, lacking: NDArray[np.bool_]) -> Evidence:
    """Return the evidence with a likely score wherever a contender was not measured.

    Inference needs a score in every place. Where a contender was not measured, it gets the gap to
    the others that it has on the pages that it shares with them.
    """
    scores = np.ma.array(best_known(evidence), mask=lacking)
    by_page = scores.mean(axis=1, keepdims=True)
    likely = (by_page + (scores - by_page).mean(axis=0)).filled(0)
    guessed, actual = (
        np.where(lacking, likely, own) for own in (evidence.guessed, evidence.actual)
    )
    return replace(evidence, guessed=guessed, actual=actual)


def labelling_order(store: Store, results: Results) -> list[int]:
    """Return the places in `results.pages` in the order to label them. Labels never change it."""
    if (stored := _stored(store, results.run.id)) is None:
        return list(range(len(results.pages)))
    rows = [stored.row_at.get(page.position, -1) for page in results.pages]
    keys = np.append(stored.keys, np.inf)[rows]
    keys[list(standing_of(store, results).left_out)] = np.inf
    return np.argsort(keys, stable=True).tolist()


@lru_cache(maxsize=8)
def _stored(store: Store, run_id: str) -> _Stored | None:
    """Return the model's guesses that were stored with a run, if it has any."""
    with store.read() as db:
        if not (found := suggestions_of(db, run_id)):
            return None
    whole, rows = load_results(store, run_id), list(found.values())
    pages = [whole.pages[position] for position in found]
    guess = unpacked([row.guess for row in rows], len(whole.able))
    # Pages that name no site are taken to share one, which errs towards wider ranges.
    sites = [site_of(p.url) or site_of(row.site) or "" for p, row in zip(pages, rows, strict=True)]
    rates = draw_rates(guess.scores[:, 0], guess.errors[:, 0])
    return _Stored(
        {position: number for number, position in enumerate(found)},
        rows[0].variant.split()[0],
        np.array([row.variant.split()[1:] != [load_card().identity] for row in rows]),
        guess,
        np.unique(np.array(sites, object), return_inverse=True)[1],
        rates,
        -np.log([_lot(page) for page in pages]) / rates,
    )


def _lot(page: RunPage) -> float:
    """Return a random number from 0 to 1 that stays with a page's content, in any store."""
    return (int(page.hash[:12], 16) + 0.5) / 2**48


def _unchanged(page: RunPage) -> bool:
    """Say whether the page's labels are just the suggestions, accepted as they were."""
    pairs = zip(page.labels, page.suggested or page.labels, strict=True)
    return page.labels == page.suggested or all(ours in (its, UNSCORED) for ours, its in pairs)
