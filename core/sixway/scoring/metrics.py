"""Every figure that Sixway reports, each a function of counts summed over pages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

SCORER_VERSION = 1
"""Raised whenever the same texts and labels would give other figures."""

Floats = NDArray[np.float64]
Counts = Mapping[str, Floats]
"""Arrays of one shape by name: (pages, contenders) as stored, or summed over pages."""


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    """NaN where the denominator is 0: an undefined figure is never 0 or 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.asarray(whole) > 0, np.divide(part, whole), np.nan)


def derive(counts: Counts) -> dict[str, Floats]:
    """Add the counts that follow from a page's stored ones, so that all of them can be summed."""
    c = dict(counts)
    has_article, has_boilerplate = c["article_units"] > 0, c["boilerplate_units"] > 0
    mixed = has_article & has_boilerplate
    words = c["reference_words"] + c["output_words"]
    derived: dict[str, np.ndarray] = {
        "labelled": has_article | has_boilerplate,
        "with_article": has_article,
        "with_article_answered": has_article * c["answered"],
        "with_boilerplate": has_boilerplate,
        "with_boilerplate_answered": has_boilerplate * c["answered"],
        "mixed": mixed,
        "mixed_answered": mixed * c["answered"],
        "mixed_article_tokens": mixed * c["article_tokens"],
        "mixed_recovered_tokens": mixed * c["recovered_tokens"],
        "contaminating_tokens": mixed * c["leaked_tokens"],
        "scored_letters": has_boilerplate * (c["letters"] - c["unscored_letters"]),
        "silent_losses": c["answered"] * (2 * c["recovered_letters"] < c["article_letters"]),
        "referenced_answered": c["referenced"] * c["answered"],
        "word_f1_sum": np.where(words, ratio(2 * c["shared_words"], words), c["referenced"]),
        "shingle_precision_sum": np.nan_to_num(ratio(c["shared_shingles"], c["output_shingles"])),
        "shingle_precision_pages": c["output_shingles"] > 0,
        "shingle_recall_sum": np.nan_to_num(ratio(c["shared_shingles"], c["reference_shingles"])),
        "shingle_recall_pages": c["reference_shingles"] > 0,
        "with_snippets": c["wanted_snippets"] + c["unwanted_snippets"] > 0,
    }
    derived["with_snippets_answered"] = derived["with_snippets"] * c["answered"]
    return c | {name: np.asarray(values, np.float64) for name, values in derived.items()}


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    help: str
    inputs: tuple[str, ...]
    """The counts that `formula` takes, in order."""
    over: str
    """The count that is 1 on the pages which this figure is taken over."""
    formula: Callable[..., Floats] = ratio
    higher_is_better: bool = True

    def of(self, totals: Counts) -> Floats:
        return self.formula(*(totals[name] for name in self.inputs))


def _f1(hits: Floats, false_alarms: Floats, wanted: Floats) -> Floats:
    return ratio(2 * hits, hits + false_alarms + wanted)


def _shingle_f1(precisions: Floats, answers: Floats, recalls: Floats, references: Floats) -> Floats:
    precision, recall = ratio(precisions, answers), ratio(recalls, references)
    return np.where(recall == 0, 0, ratio(2 * precision * recall, precision + recall))


_SHINGLES = (
    "shingle_precision_sum",
    "shingle_precision_pages",
    "shingle_recall_sum",
    "shingle_recall_pages",
)

METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "answered",
            "Answered",
            "Pages on which it returned any text. No text, an error and a timeout all count as "
            "missing every unit.",
            ("answered", "pages"),
            "pages",
        ),
        Metric(
            "recall",
            "Article recall",
            "Article units recovered, of all article units on all pages. Higher is better.",
            ("recovered_units", "article_units"),
            "with_article",
        ),
        Metric(
            "leak_rate",
            "Leak rate",
            "Boilerplate units kept, of all boilerplate units. Lower is better, but an extractor "
            "that returns nothing leaks nothing.",
            ("leaked_units", "boilerplate_units"),
            "with_boilerplate",
            higher_is_better=False,
        ),
        Metric(
            "leak_share",
            "Leaked share of output",
            "How much of the returned text is boilerplate, by letters: what a model's user pays "
            "for in vain. Lower is better.",
            ("leaked_letters", "scored_letters"),
            "with_boilerplate",
            higher_is_better=False,
        ),
        Metric(
            "token_precision",
            "Content-token precision",
            "Of the content words returned, the share from the article, on pages with both kinds "
            "of unit. Silence costs nothing here, so read it with its answered count.",
            ("mixed_recovered_tokens", "contaminating_tokens"),
            "mixed",
            lambda hits, false_alarms: ratio(hits, hits + false_alarms),
        ),
        Metric(
            "token_f1",
            "Content-token F1",
            "Content-token precision and recall in one figure, on pages with both kinds of unit. "
            "Silence does cost here. Higher is better.",
            ("mixed_recovered_tokens", "contaminating_tokens", "mixed_article_tokens"),
            "mixed",
            _f1,
        ),
        Metric(
            "word_f1",
            "Word F1",
            "Overlap of words with the reference text, averaged over pages (WCXB's metric). "
            "Higher is better.",
            ("word_f1_sum", "referenced"),
            "referenced",
        ),
        Metric(
            "shingle_f1",
            "Shingle F1",
            "Overlap of four-word runs with the reference text (Zyte's metric). Higher is better.",
            _SHINGLES,
            "referenced",
            _shingle_f1,
        ),
        Metric(
            "shingle_precision",
            "Shingle precision",
            "Four-word runs that are in the reference, averaged over answered pages.",
            _SHINGLES[:2],
            "referenced",
        ),
        Metric(
            "shingle_recall",
            "Shingle recall",
            "The reference's four-word runs that were returned, averaged over pages.",
            _SHINGLES[2:],
            "referenced",
        ),
        Metric(
            "snippet_f1",
            "Snippet F1",
            "Must-have snippets found against must-not-have snippets found, pooled over pages "
            "(trafilatura's metric). Higher is better.",
            ("wanted_found", "unwanted_found", "wanted_snippets"),
            "with_snippets",
            _f1,
        ),
    )
}
