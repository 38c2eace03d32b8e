"""The headline table: one row for each contender."""

from collections.abc import Callable

from sixway.phrases import DASH, counted, figure, fraction
from sixway.runs.results import Results
from sixway.scoring.chance import SEED
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import METRICS, ratio
from sixway.views.cells import contender_cell, heat_cell, out_of
from sixway.views.table import Cell, Column, Table

_SHOWN = (
    "recall",
    "leak_rate",
    "leak_share",
    "token_precision",
    "token_f1",
    "word_f1",
    "shingle_f1",
    "snippet_f1",
)
_Maker = tuple[Column, Callable[[int], Cell]]


def headline_metrics(results: Results) -> list[str]:
    """Those that the labels allow. A figure from references leads, where it is the lead metric."""
    shown = [metric for metric in _SHOWN if results.has(metric)]
    return sorted(shown, key=lambda m: m != results.lead_metric or m == "token_f1")


def headline_table(results: Results) -> Table:
    makers = [_answered(results)]
    for metric in headline_metrics(results):
        makers.append(_metric(results, metric))
        if metric == "token_f1":
            makers.append(_contaminating(results))
    if not results.totals["labelled"].any():
        makers += _without_labels(results)
    if results.totals["repeated_calls"].any():
        makers.append(_repeatable(results))
    rows = [
        [contender_cell(c), Cell(f"Did not run. {c.problem}", tone="warn", strength=0.5)]
        if c.problem
        else [contender_cell(c), *(make(c.slot) for _, make in makers)]
        for c in results.contenders
    ]
    return Table([Column("Extractor"), *(column for column, _ in makers)], rows)


def brief_table(results: Results) -> Table:
    """Recall, leak rate and F1 without intervals: small and quick enough to follow each click."""
    shown = [m for m in ("recall", "leak_rate", "token_f1") if results.has(m)]
    rows = [
        [Cell(c.label, colour=c.colour), *(heat_cell(m, results.totals, c.slot) for m in shown)]
        for c in results.contenders
    ]
    return Table(
        [Column("Extractor"), *(Column(METRICS[m].title, METRICS[m].help) for m in shown)], rows
    )


def scope(results: Results) -> str:
    """What the figures were taken over, in a sentence or two."""
    total = {name: values.max() for name, values in results.totals.items()}
    pages = counted(len(results.pages), "page")
    if not total["labelled"] and not total["referenced"]:
        return f"{pages} without labels: you can see who kept what, but no accuracy is measured."
    text = (
        f"{pages}, {total['article_units']:,.0f} article and {total['boilerplate_units']:,.0f} "
        f"boilerplate units; {counted(total['mixed'], 'page')} with both kinds."
    )
    if total["referenced"]:
        text += f" {counted(total['referenced'], 'page')} with a reference text."
    if unlabelled := len(results.pages) - total["labelled"]:
        text += f" {counted(unlabelled, 'page')} with no labelled unit."
    return text


def interval_note(results: Results) -> str:
    if not headline_metrics(results):
        return ""
    if all(results.estimate(metric).pages < MIN_PAGES for metric in headline_metrics(results)):
        return f"With fewer than {MIN_PAGES} labelled pages, no gap can be told from noise."
    return (
        "Ranges are 95% bootstrap intervals over pages. A tie is a gap to the best that is inside "
        "the noise, compared page by page."
    )


def signature(results: Results) -> str:
    """One line that says what produced these figures, to quote with them."""
    run = results.run
    parts = [f"suite:{run.suite_hash}", f"pages:{run.pages}"]
    for row in results.contenders:
        if not row.problem:
            parts.append(row.contender.spec if row.contender else f"file:{row.extractor}")
    parts += [f"scorer:{run.scorer_version}", f"seed:{SEED}", f"sixway:{run.machine['sixway']}"]
    return "|".join(parts)


def _metric(results: Results, metric: str) -> _Maker:
    values = results.value(metric)

    def make(slot: int) -> Cell:
        text, detail = figure(values[slot]), out_of(metric, results.totals, slot)
        if (interval := results.estimate(metric).interval(slot)) is None:
            return Cell(text, detail)
        leaders, mark = results.estimate(metric).leaders, ""
        if slot in leaders and len(values) > 1:
            mark = "best" if len(leaders) == 1 else "tie"
        # Resampling pages that all agree gives a range of no width, which would claim certainty.
        alike = interval[1] - interval[0] < 1e-12
        spread = "pages alike" if alike else f"{figure(interval[0])}–{figure(interval[1])}"
        return Cell(text, detail, spread, mark)

    return Column(METRICS[metric].title, METRICS[metric].help), make


def _answered(results: Results) -> _Maker:
    def make(slot: int) -> Cell:
        total = {name: values[slot] for name, values in results.totals.items()}
        failures = (
            total["empty"] and f"{total['empty']:,.0f} empty",
            total["errors"] and counted(total["errors"], "error"),
            total["timeouts"] and counted(total["timeouts"], "timeout"),
        )
        answered = fraction(total["answered"], total["pages"])
        return Cell(answered, ", ".join(filter(None, failures)))

    return Column("Answered", METRICS["answered"].help), make


def _contaminating(results: Results) -> _Maker:
    def make(slot: int) -> Cell:
        number = results.totals["contaminating_tokens"][slot]
        return Cell(f"{number:,.0f}", out_of("token_f1", results.totals, slot))

    help = "Content words from boilerplate in the output, on pages with both kinds of unit."
    return Column("Contaminating tokens", help), make


def _repeatable(results: Results) -> _Maker:
    def make(slot: int) -> Cell:
        same, tried = results.totals["stable"][slot], results.totals["repeated_calls"][slot]
        return Cell(fraction(same, tried) if tried else DASH)

    help = "Pages on which repeated calls, three by default, gave the same text."
    return Column("Same on repeat", help), make


def _without_labels(results: Results) -> list[_Maker]:
    total, units = results.totals, sum(len(page.labels) for page in results.pages)

    def share(part: float, whole: float) -> Cell:
        return Cell(figure(float(ratio(part, whole))), fraction(part, whole))

    return [
        (
            Column("Units kept", "Blocks of the pages that it kept. More is not always better."),
            lambda slot: share(total["kept_units"][slot], units),
        ),
        (
            Column("Letters returned", "The length of all its outputs, in letters and digits."),
            lambda slot: Cell(f"{total['letters'][slot]:,.0f}"),
        ),
        (
            Column("On no unit", "Returned letters that no block has, such as images' texts."),
            lambda slot: share(total["stray_letters"][slot], total["letters"][slot]),
        ),
    ]
