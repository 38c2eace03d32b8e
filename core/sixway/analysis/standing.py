"""Every contender's Score, Lost and Leaked: measured where labels allow, else estimated."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from sixway.analysis.evidence import Gathered, best_known, gather
from sixway.model.inference import Belief, infer
from sixway.runs.results import Results
from sixway.scoring.chance import DRAWS
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import BETAS, METRICS, leaked_tokens, word_sums
from sixway.store import Store


@dataclass(frozen=True, eq=False)
class Standing:
    results: Results
    """The run, with the model's guesses as the counts of pages that are not measured."""
    gathered: Gathered | None = None
    _beliefs: dict[str, Belief] = field(default_factory=dict, init=False)
    _figures: dict[str, Figures] = field(default_factory=dict, init=False)

    @property
    def estimated(self) -> bool:
        return self.gathered is not None

    def belief(self, score: str = "score") -> Belief:
        """What labelling all of these pages might measure, for the slots in `gathered`."""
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
        """An estimated score takes in what labels show of the model's errors, and its doubt."""
        if self.gathered is None or metric not in BETAS:
            return self.results.figures(metric)
        if metric not in self._figures:
            belief, slots, places = self.belief(metric), self.gathered.slots, self.gathered.places
            counts, size = self.results.counts, len(self.results.contenders)
            share = len(places) / self.results.totals["scored"].max()
            shift, doubt = np.zeros(size), np.zeros((DRAWS, size))
            shift[slots] = belief.values - best_known(self.gathered.evidence[metric]).mean(axis=0)
            doubt[:, slots] = belief.draws - belief.values
            self._figures[metric] = Figures(METRICS[metric], counts, share * shift, share * doubt)
        return self._figures[metric]


@lru_cache(maxsize=8)
def standing_of(store: Store, results: Results) -> Standing:
    if (gathered := gather(store, results)) is None:
        return Standing(results)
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
    return Standing(Results(results.run, results.contenders, results.pages, counts), gathered)
