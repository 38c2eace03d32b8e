"""Every figure that Sixway reports, each a function of counts summed over pages.

An entry in METRICS says how a figure is computed, and how and where it is shown. It is all that a
new figure needs: see "Add a metric" in docs/metrics.md.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sixway.phrases import fraction
from sixway.scoring.counts import WORD_COUNTS
from sixway.scoring.examination import INSPECTION_COUNTS, TOKEN_COUNTS
from sixway.scoring.fields import FIELD_COUNTS
from sixway.vocabulary import FIELDS, STRUCTURES

SCORER_VERSION = 3
"""Raised whenever the same pages, texts and labels would give other figures. That includes a new
CUT_VERSION or ALIGNMENT_VERSION."""

Floats = NDArray[np.float64]
Counts = Mapping[str, Floats]
"""Arrays of one shape by name: (pages, contenders) as stored, or summed over pages."""


TableName = Literal["main", "damage", "study", "published", "further", "structure", "fields"]

BETAS = {"score": 1.0, "score_keep": 2.0, "score_clean": 0.5}
"""The Score is an F1. Its F2 minds lost words more, and its F0.5 minds leaked words more."""


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    """Divide, giving NaN where `whole` is 0: an undefined figure is never 0 or 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.asarray(whole) > 0, np.divide(part, whole), np.nan)


@dataclass(frozen=True)
class Metric:
    """One figure: how it follows from counts, and how and where it is shown."""

    name: str
    """Its key in JSON and CSV, and its name on the command line."""
    title: str
    help: str
    """What it means, for a reader who is new to it."""
    inputs: tuple[str, ...]
    """The counts that `formula` takes, in order."""
    over: str
    """The count that is 1 on the pages which this figure is taken over."""
    formula: Callable[..., Floats] = ratio
    _: KW_ONLY
    higher_is_better: bool = True
    neutral: bool = False
    """Whether more of it is neither good nor bad."""
    size: str | None = None
    """The count by which a page weighs in it, where not every page of `over` weighs the same."""
    is_share: bool = True
    """Whether it lies between 0 and 1."""
    table: TableName | None = "further"
    """The Headline's table that holds it. With None, it is shown only where it is named."""
    always_shown: bool = True
    """Whether comparisons and sweeps show it unasked, given that it has a table."""
    percentage: bool = False
    """Whether it is written as 12.5%, and not as 0.125."""
    out_of: Literal["answered", "counts", "both"] = "answered"
    """What stands beside it: how many of its pages were answered, its inputs as n/N, or both."""
    mistakes: Literal["lost", "leaked"] | None = None
    """The blocks that a click on it lists, if not both kinds."""
    gated: bool = True
    """Whether `sixway diff` fails on a drop in it by default, wherever it shows it."""
    balanced: bool = False
    """Whether it weighs losses against leaks, and so can be a tuning's goal. Any other figure is
    best for no text, or for all of it."""
    by_text_alone: bool = False
    """Whether it can be counted without finding the output's blocks, which saves a tuning time."""
    stored_as: tuple[str, str] | None = None
    """Its `sweep_columns`. They are keys in stored findings, so they outlive a change of title."""

    def of(self, totals: Counts) -> Floats:
        """Return the figure from these counts, in their shape. It is NaN where undefined."""
        return self.formula(*(totals[name] for name in self.inputs))

    @property
    def is_condition(self) -> bool:
        """Whether it is about the state of what was returned: damage, structure or a field."""
        return self.table in ("damage", "structure", "fields")

    @property
    def needs_text_labels(self) -> bool:
        """Whether it judges a page only if the page's text is labelled."""
        return not self.is_condition and self.over not in ("pages", "prechecked", "with_kept")

    @property
    def sweep_columns(self) -> tuple[str, str]:
        """The columns of a sweep's table that hold the figure, and what it is out of."""
        return self.stored_as or (self.title, f"{self.title}, out of")

    def sweep_out_of(self, totals: Counts) -> str:
        """Return what the figure is out of, from one contender's totals, as a sweep stores it."""
        if self.out_of != "answered":
            return fraction(*(float(totals[name]) for name in self.inputs))
        pages = self.size if self.table == "main" and self.size else self.over
        return f"{totals[pages]:,.0f}"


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

_STRUCTURE_MEANINGS = {
    "code": "blocks of code that it kept, those with all their characters, lines and indentation, "
    "and in Markdown their fence",
    "tables": "tables that it kept, those whose cells are still in their rows and columns",
    "headings": "headings that it kept, those on a line of their own, and in Markdown at a "
    "consistent level",
    "lists": "lists that it kept, those whose items are still items, with their numbers and ticks",
    "links": "links and footnotes whose text it kept, those that lead where they did. Only "
    "Markdown can have one",
    "images": "images that it kept, or that stand amid the text that it kept, those with their "
    "real address. Only Markdown can have one",
}
_FIELD_MEANINGS = {
    "title": "whatever its case and spacing",
    "author": "as a set of names",
    "date": "to the day",
}

METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "score",
            "Score",
            "Lost and Leaked in one figure, from 0 to 1. It is 1 for the wanted words and nothing "
            "else, and 0 for no text. Every page counts the same.",
            ("score_sum", "scored"),
            "scored",
            table="main",
            stored_as=("Score", "Pages in Score"),
            balanced=True,
            by_text_alone=True,
        ),
        Metric(
            "lost",
            "Lost",
            "The share of a page's wanted words that is missing from the output, on average.",
            ("lost_sum", "lost_pages"),
            "scored",
            higher_is_better=False,
            size="lost_pages",
            table="main",
            percentage=True,
            mistakes="lost",
            gated=False,
            stored_as=("Words lost", "Pages with wanted words"),
            by_text_alone=True,
        ),
        Metric(
            "leaked",
            "Leaked",
            "The share of the output's words that is not wanted, such as menus and adverts, on "
            "average over the pages that gave any text.",
            ("leaked_sum", "leaked_pages"),
            "scored",
            higher_is_better=False,
            size="leaked_pages",
            table="main",
            percentage=True,
            mistakes="leaked",
            gated=False,
            stored_as=("Words leaked", "Pages with words"),
            by_text_alone=True,
        ),
        Metric(
            "damaged",
            "Damaged",
            "The share of the blocks that it kept which are not as the page has them: words run "
            "together or split, signs lost, code without its layout, or text changed, moved "
            "or repeated.",
            ("damaged_units", "kept_units"),
            "with_kept",
            higher_is_better=False,
            size="kept_units",
            table="damage",
            percentage=True,
            out_of="counts",
        ),
        Metric(
            "score_keep",
            "Score for archiving",
            "The Score, with a lost word costing four times as much as a leaked one.",
            ("score_keep_sum", "scored"),
            "scored",
            table=None,
            balanced=True,
            by_text_alone=True,
        ),
        Metric(
            "score_clean",
            "Score for a model",
            "The Score, with a leaked word costing four times as much as a lost one. Code and "
            "tables without their layout count as lost.",
            ("score_clean_sum", "scored"),
            "scored",
            table=None,
            balanced=True,
        ),
        Metric(
            "lost_clean",
            "Lost for a model",
            "Lost, with the words of code and tables that were kept without their layout.",
            ("lost_clean_sum", "lost_clean_pages"),
            "scored",
            higher_is_better=False,
            size="lost_clean_pages",
            table=None,
            percentage=True,
            mistakes="lost",
        ),
        *(
            Metric(
                f"{kind}_intact_share",
                f"{kind.capitalize()} intact",
                f"Of the {_STRUCTURE_MEANINGS[kind]}.",
                (f"{kind}_intact", f"{kind}_kept"),
                f"with_{kind}",
                size=f"{kind}_kept",
                table="structure",
                always_shown=False,
                percentage=True,
                out_of="counts",
            )
            for kind in STRUCTURES
        ),
        *(
            Metric(
                field,
                f"{field.capitalize()} right",
                f"Pages on which it gave the known {field}, {_FIELD_MEANINGS[field]}.",
                (f"{field}_right", f"{field}_labelled"),
                f"{field}_labelled",
                table="fields",
                percentage=True,
                out_of="counts",
            )
            for field in FIELDS
        ),
        Metric(
            "answered",
            "Answered",
            "Pages on which it returned any text. No text, an error and a timeout all count as "
            "missing every block.",
            ("answered", "pages"),
            "pages",
            table=None,
            out_of="counts",
            stored_as=("Answered", "Pages answered"),
        ),
        Metric(
            "recall",
            "Article recall",
            "Article blocks recovered, of all article blocks on all pages. Higher is better.",
            ("recovered_units", "article_units"),
            "with_article",
            size="article_units",
            table="study",
            out_of="counts",
            mistakes="lost",
            stored_as=("Article recall", "Recovered"),
        ),
        Metric(
            "leak_rate",
            "Leak rate",
            "Boilerplate blocks kept, of all boilerplate blocks. Lower is better, but an extractor "
            "that returns nothing leaks nothing.",
            ("leaked_units", "boilerplate_units"),
            "with_boilerplate",
            size="boilerplate_units",
            higher_is_better=False,
            table="study",
            out_of="both",
            mistakes="leaked",
            stored_as=("Leak rate", "Leaked"),
        ),
        Metric(
            "leak_share",
            "Leaked share of output",
            "How much of the returned text is boilerplate, by letters: what a model's user pays "
            "for in vain. Lower is better.",
            ("leaked_letters", "scored_letters"),
            "with_boilerplate",
            size="scored_letters",
            higher_is_better=False,
            table="study",
            always_shown=False,
            mistakes="leaked",
        ),
        Metric(
            "token_precision",
            "Content-token precision",
            "Of the content words returned, the share from the article, on pages with both kinds "
            "of block. Silence costs nothing here, so read it with its answered count.",
            ("mixed_recovered_tokens", "contaminating_tokens"),
            "mixed",
            lambda hits, false_alarms: ratio(hits, hits + false_alarms),
            size="returned_tokens",
            table="study",
            always_shown=False,
            mistakes="leaked",
        ),
        Metric(
            "token_f1",
            "Content-token F1",
            "Content-token precision and recall in one figure, on pages with both kinds of block. "
            "Silence does cost here. Higher is better.",
            ("mixed_recovered_tokens", "contaminating_tokens", "mixed_article_tokens"),
            "mixed",
            _f1,
            size="mixed_article_tokens",
            table="study",
            always_shown=False,
            stored_as=("Content-token F1", "Pages in F1"),
            balanced=True,
        ),
        Metric(
            "word_f1",
            "Word F1",
            "Overlap of words with the reference text, averaged over pages (WCXB's metric). "
            "Higher is better.",
            ("word_f1_sum", "referenced"),
            "referenced",
            table="published",
            always_shown=False,
            stored_as=("Word F1", "Pages in F1"),
            balanced=True,
            by_text_alone=True,
        ),
        Metric(
            "shingle_f1",
            "Shingle F1",
            "Overlap of four-word runs with the reference text (Zyte's metric). Higher is better.",
            _SHINGLES,
            "referenced",
            _shingle_f1,
            table="published",
            always_shown=False,
            stored_as=("Shingle F1", "Pages in F1"),
            balanced=True,
            by_text_alone=True,
        ),
        Metric(
            "shingle_precision",
            "Shingle precision",
            "Four-word runs that are in the reference, averaged over answered pages.",
            _SHINGLES[:2],
            "referenced",
            size="shingle_precision_pages",
            table=None,
            by_text_alone=True,
        ),
        Metric(
            "shingle_recall",
            "Shingle recall",
            "The reference's four-word runs that were returned, averaged over pages.",
            _SHINGLES[2:],
            "referenced",
            table=None,
            mistakes="lost",
            by_text_alone=True,
        ),
        Metric(
            "snippet_f1",
            "Snippet F1",
            "Must-have snippets found against must-not-have snippets found, pooled over pages "
            "(trafilatura's metric). Higher is better.",
            ("wanted_found", "unwanted_found", "wanted_snippets"),
            "with_snippets",
            _f1,
            size="wanted_snippets",
            table="published",
            always_shown=False,
            stored_as=("Snippet F1", "Pages in F1"),
            balanced=True,
            by_text_alone=True,
        ),
        Metric(
            "kept",
            "Share of blocks kept",
            "Blocks in the output, of all blocks. It needs no labels, and is neither good nor bad.",
            ("kept_units", "units"),
            "pages",
            size="units",
            table=None,
            neutral=True,
            out_of="counts",
            stored_as=("Share of units kept", "Kept"),
        ),
        Metric(
            "precheck",
            "Pre-check says no",
            "Pages that Readability's isProbablyReaderable turns down.",
            ("precheck_no", "prechecked"),
            "prechecked",
            higher_is_better=False,
            table=None,
            out_of="counts",
            stored_as=("Pre-check says no", "Turned down"),
        ),
    )
}


def in_tables(*tables: TableName) -> list[str]:
    """Return the names of the metrics in these tables, table by table."""
    return [name for table in tables for name, metric in METRICS.items() if metric.table == table]


def always_shown(*tables: TableName) -> list[str]:
    """Return the names of those metrics in these tables that are shown without being asked for."""
    return [name for name in in_tables(*tables) if METRICS[name].always_shown]


MAIN = tuple(in_tables("main"))
"""What every screen, command and report leads with."""
FOR_A_MODEL = ("score_clean", "lost_clean")
"""The figures in which code and tables without their layout count as lost."""
STUDY = tuple(in_tables("study"))
"""The study's figures. They count blocks, and so can be split by the kind of block."""
INTACT = {f"{kind}_intact_share": kind for kind in STRUCTURES}
"""The kind of structure that each of these figures is about."""
PUBLISHED = {"wcxb": "word_f1", "zyte": "shingle_f1", "snippets": "snippet_f1"}
"""The figure that each public corpus is quoted by."""


def lead_metric(has: Callable[[str], bool]) -> str | None:
    """Return the figure to rank by, given a test of whether the labels allow each.

    Recall and leak rate lead only where no page is labelled fully enough for a Score.
    """
    return next(filter(has, ("score", "recall", "leak_rate")), None)


def derive(counts: Counts) -> dict[str, Floats]:
    """Return pages' stored counts with those that follow from them, all fit to be summed."""
    optional = ["scored", "estimated", "not_measured", "left_out"]
    optional += [*WORD_COUNTS, *INSPECTION_COUNTS, *TOKEN_COUNTS, *FIELD_COUNTS]
    c = dict.fromkeys(optional, 0 * counts["pages"]) | dict(counts)
    c |= word_sums(np.array([c[name] for name in WORD_COUNTS]), c["scored"])
    has_article, has_boilerplate = c["article_units"] > 0, c["boilerplate_units"] > 0
    mixed = has_article & has_boilerplate
    words = c["reference_words"] + c["output_words"]
    derived: dict[str, np.ndarray] = {
        "labelled": has_article | has_boilerplate,
        "with_article": has_article,
        "with_boilerplate": has_boilerplate,
        "mixed": mixed,
        "mixed_article_tokens": mixed * c["article_tokens"],
        "mixed_recovered_tokens": mixed * c["recovered_tokens"],
        "returned_tokens": mixed * (c["recovered_tokens"] + c["leaked_tokens"]),
        "contaminating_tokens": mixed * c["leaked_tokens"],
        "scored_letters": has_boilerplate * (c["letters"] - c["unscored_letters"]),
        "silent_losses": c["answered"] * (2 * c["recovered_letters"] < c["article_letters"]),
        "word_f1_sum": np.where(words, ratio(2 * c["shared_words"], words), c["referenced"]),
        "shingle_precision_sum": np.nan_to_num(ratio(c["shared_shingles"], c["output_shingles"])),
        "shingle_precision_pages": c["output_shingles"] > 0,
        "shingle_recall_sum": np.nan_to_num(ratio(c["shared_shingles"], c["reference_shingles"])),
        "shingle_recall_pages": c["reference_shingles"] > 0,
        "with_kept": c["kept_units"] > 0,
        "tokens_leaked": leaked_tokens(c),
        **{f"with_{kind}": c[f"{kind}_kept"] > 0 for kind in STRUCTURES},
        "with_snippets": c["wanted_snippets"] + c["unwanted_snippets"] > 0,
    }
    c |= {name: np.asarray(values, np.float64) for name, values in derived.items()}
    for over in dict.fromkeys(m.over for m in METRICS.values() if m.out_of != "counts"):
        c[f"{over}_answered"] = c[over] * c["answered"]
    return c


def word_sums(words: Floats, scored: Floats) -> dict[str, Floats]:
    """Return what each page adds to Score, Lost and Leaked, from its WORD_COUNTS.

    For a model, the words of code and tables without their layout are as if they were not returned.
    """
    right, returned, wanted, destroyed = words
    scores = dict(zip(BETAS, f_scores(words[:3]), strict=True))
    usable = np.array([right - destroyed, returned - destroyed, wanted])
    scores["score_clean"] = f_scores(usable)[list(BETAS).index("score_clean")]
    sums = {f"{name}_sum": scored * score for name, score in scores.items()}
    for name, part, whole in (
        ("lost", right, wanted),
        ("lost_clean", right - destroyed, wanted),
        ("leaked", right, returned),
    ):
        sums[f"{name}_pages"] = scored * (whole > 0)
        sums[f"{name}_sum"] = scored * np.nan_to_num(1 - ratio(part, whole)).clip(0, 1)
    return sums


def f_scores(counts: Floats) -> Floats:
    """Return a score for each of BETAS, from right, returned and wanted words.

    Where nothing is wanted and nothing is returned, the score is 1.
    """
    right, returned, wanted = counts
    weight = np.square(list(BETAS.values())).reshape(-1, *[1] * right.ndim)
    whole = returned + weight * wanted
    return np.divide((1 + weight) * right, whole, out=np.ones(whole.shape), where=whole > 0)


def leaked_tokens(counts: Counts) -> Floats:
    """Return each page's Leaked share of the tokens of its output's plain text."""
    return counts["text_tokens"] * counts["leaked_sum"]
