"""Every contender's score on every page, from the best evidence that a run has."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sixway.analysis.estimates.choice import LEANS
from sixway.analysis.estimates.ranking import notes_on
from sixway.analysis.evidence import gather
from sixway.model.inference import Belief, infer
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import Floats, f_scores, ratio
from sixway.store import Store


@dataclass(frozen=True)
class Standing:
    title: str
    places: NDArray[np.intp]
    slots: list[int]
    scores: Floats
    """In the shape (places, slots)."""
    counts: Floats
    """In the shape (3, places, slots): shared, returned and wanted text."""
    values: Floats
    resampled: Floats | None
    """The values on other pages like these. None on too few pages."""
    belief: Belief | None = None
    """Where some pages are estimated."""
    notes: tuple[str, ...] = ()

    @property
    def intervals(self) -> Floats | None:
        if self.belief:
            return self.belief.intervals
        return None if self.resampled is None else np.quantile(self.resampled, [0.025, 0.975], 0).T

    def tied(self, one: int, other: int) -> bool | None:
        """Both the model's error and the luck of which pages were taken count as noise."""
        if self.resampled is None:
            return None
        low, high = np.quantile(self.resampled[:, one] - self.resampled[:, other], [0.025, 0.975])
        return bool(low <= 1e-9 and high >= -1e-9)

    def lost_and_leaked(self, column: int, rows: list[int] | slice) -> list[float | None]:
        shared, returned, wanted = self.counts[:, rows, column]
        shares = (1 - ratio(shared, whole)[whole > 0] for whole in (wanted, returned))
        return [float(share.mean()) if len(share) else None for share in shares]


def standing_of(store: Store, results: Results, lean: str) -> Standing | None:
    """None where there are neither labels nor estimates."""
    gathered, beta = gather(store, results), list(LEANS).index(lean)
    if gathered is None:
        return measured_standing(results, lean)
    evidence = list(gathered.evidence.values())[beta]
    belief = infer(evidence)
    scores = np.where(evidence.measured[:, None], evidence.actual, evidence.guessed)
    resampled = None
    if len(scores) >= MIN_PAGES:
        luck = np.random.default_rng(1).multivariate_normal(
            np.zeros(scores.shape[1]), np.atleast_2d(np.cov(scores.T)), len(belief.draws), "ignore"
        )
        resampled = belief.draws + luck / np.sqrt(len(scores))
    return Standing(
        f"Estimated word {LEANS[lean].score}",
        gathered.places,
        gathered.slots,
        scores,
        gathered.words.swapaxes(0, 1),
        belief.values,
        resampled,
        belief,
        notes_on(results, gathered, belief),
    )


def measured_standing(results: Results, lean: str) -> Standing | None:
    """By words where a page has a reference text, and by the letters of its labels elsewhere."""
    slots, beta = [c.slot for c in results.contenders if not c.problem], list(LEANS).index(lean)
    c = {name: values[:, slots] for name, values in results.counts.items()}
    pooled = results.lead_metric == "snippet_f1"
    if pooled:
        by, used = "Snippet", c["with_snippets"]
        counts = [c["wanted_found"], c["wanted_found"] + c["unwanted_found"], c["wanted_snippets"]]
    else:
        used = c["labelled"] + c["referenced"]
        by = "Word" if (c["referenced"] >= np.sign(used)).all() else "Text"
        returned = c["recovered_letters"] + c["leaked_letters"]
        letters = c["recovered_letters"], returned, c["article_letters"]
        pairs = zip(("shared_words", "output_words", "reference_words"), letters, strict=True)
        counts = [np.where(c["referenced"], c[name], own) for name, own in pairs]
    if not len(places := np.flatnonzero(used.any(axis=1))):
        return None
    table = np.array(counts)[:, places]
    scores = f_scores(table)[beta]
    values = f_scores(table.sum(axis=1))[beta] if pooled else scores.mean(axis=0)
    found = Standing(f"{by} {LEANS[lean].score}", places, slots, scores, table, values, None)
    notes = []
    if by == "Text":
        notes.append(f"{found.title} compares the letters of labelled units, page by page.")
    if left_out := len(results.pages) - len(places):
        notes.append(f"Left out: {counted(left_out, 'page')} without such labels.")
    resampled = None
    return replace(found, resampled=resampled, notes=tuple(notes))
