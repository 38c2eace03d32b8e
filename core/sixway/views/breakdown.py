"""Figures by page, and by group of pages or units."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from sixway.phrases import DASH, counted, fraction
from sixway.runs.results import Results
from sixway.runs.results.kinds import kinds_in, of_kind
from sixway.scoring.metrics import METRICS, Counts, Floats, ratio
from sixway.store import Store
from sixway.views.cells import contender_columns, heat_cell
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import ERROR, OK, TIMEOUT

GROUPINGS = {"page_type": "Page type", "family": "Family", "shape": "Shape", "language": "Language"}
NOT_SET = "(not set)"
KEPT, MISTAKES = "kept", "mistakes"
PAGE_FIGURES = {
    MISTAKES: ("Lost and leaked", "Article units lost and boilerplate units leaked."),
    KEPT: ("Units kept", "The pages on which the extractors differ most come first."),
}
"""What a page's cells can show in place of a metric, each with its title and explanation."""

_STATUS_WORDS = {ERROR: "error", TIMEOUT: "timeout"}


def groups(results: Results, field: str) -> dict[str, list[int]]:
    """The places in `results.pages` for each value of the field, the largest group first."""
    found: dict[str, list[int]] = defaultdict(list)
    for place, page in enumerate(results.pages):
        found[getattr(page, field) or NOT_SET].append(place)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def groupings_of(results: Results) -> list[str]:
    """The fields that tell some of these pages from others."""
    return [field for field in GROUPINGS if len(groups(results, field)) > 1]


def group_totals(results: Results, field: str) -> dict[str, Counts]:
    return {
        value: {name: counts[places].sum(axis=0) for name, counts in results.counts.items()}
        for value, places in groups(results, field).items()
    }


def group_table(results: Results, field: str, metric: str) -> Table:
    totals = group_totals(results, field)
    rows = [
        _row(results, Cell(value, note=counted(total["pages"].max(), "page")), total, metric)
        for value, total in totals.items()
    ]
    return Table([Column(GROUPINGS[field]), *contender_columns(results)], rows, list(totals))


def kind_table(store: Store, results: Results, metric: str) -> Table:
    totals = {kind: of_kind(store, results, kind).totals for kind in kinds_in(results)}
    needs = ["boilerplate_units"] if metric.startswith("leak") else ["article_units"]
    needs += ["boilerplate_units"] * (metric == "token_precision")
    totals = {k: total for k, total in totals.items() if any(total[n].any() for n in needs)}
    rows = [_row(results, Cell(kind), total, metric) for kind, total in totals.items()]
    return Table([Column("Unit kind"), *contender_columns(results)], rows, list(totals))


def worst_first(results: Results, metric: str, slot: int | None = None) -> list[int]:
    """Places in `results.pages`, by one contender's figure or by the mean. Undefined ones last."""
    if metric == KEPT:  # Without labels, the pages on which the contenders differ most.
        letters = results.counts["letters"][
            :, [c.slot for c in results.contenders if not c.problem]
        ]
        merit = letters.min(axis=1) / np.maximum(letters.max(axis=1), 1)
    elif metric == MISTAKES:
        flaws = np.fmax(1 - results.by_page("recall"), results.by_page("leak_rate"))
        merit = _mean_defined(-flaws, slot)
    else:
        values = results.by_page(metric) * (1 if METRICS[metric].higher_is_better else -1)
        merit = _mean_defined(values, slot)
    return np.argsort(merit, stable=True).tolist()


def _mean_defined(values: Floats, slot: int | None) -> Floats:
    values = values if slot is None else values[:, [slot]]
    return ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))


def page_figure(results: Results) -> str:
    """What best sums up a single page of this run."""
    if results.lead_metric in ("word_f1", "shingle_f1"):
        return results.lead_metric
    return MISTAKES if results.totals["labelled"].any() else KEPT


def figure_title(name: str) -> str:
    return PAGE_FIGURES[name][0] if name in PAGE_FIGURES else METRICS[name].title


def page_table(results: Results, places: Sequence[int], metric: str) -> Table:
    """The pages by contenders heat map. A row stands for the page's position in the run."""
    rows = []
    for place in places:
        page = results.pages[place]
        counts = {name: values[place] for name, values in results.counts.items()}
        cells = [
            _page_cell(page, counts, slot, status, metric)
            for slot, status in enumerate(results.statuses[place].tolist())
        ]
        rows.append([page_cell(page), *cells])
    picks = [str(results.pages[place].position) for place in places]
    return Table(
        [Column(f"{figure_title(metric)}, by page"), *contender_columns(results)], rows, picks
    )


def page_cell(page: Any) -> Cell:
    tags = [page.page_type, page.family or page.shape, page.language]
    return Cell(page.name, note=" · ".join(filter(None, tags)))


def _page_cell(page: Any, counts: Counts, slot: int, status: str, metric: str) -> Cell:
    if not status:
        return Cell(DASH, note="did not run")
    if metric == MISTAKES and counts["labelled"][slot]:
        return _verdict(counts, slot, status)
    if status != OK:
        right = not counts["with_article"][slot] and counts["labelled"][slot]
        tone = "neutral" if right and status not in _STATUS_WORDS else "warn"
        return Cell(_STATUS_WORDS.get(status, "no text"), tone=tone)
    if metric in PAGE_FIGURES or not (
        counts["labelled"][slot] or counts[METRICS[metric].over][slot]
    ):
        kept, units = counts["kept_units"][slot], len(page.labels)
        share = kept / max(units, 1)
        return Cell(fraction(kept, units), note="units kept", tone="neutral", strength=share)
    notes = (
        f"{fraction(counts[part][slot], counts[whole][slot])} {word}"
        for part, whole, word in (
            ("recovered_units", "article_units", "recovered"),
            ("leaked_units", "boilerplate_units", "leaked"),
        )
        if counts[whole][slot]
    )
    return heat_cell(metric, counts, slot, " · ".join(notes))


def _row(results: Results, head: Cell, totals: Counts, metric: str) -> list[Cell]:
    return [head, *(heat_cell(metric, totals, c.slot) for c in results.contenders)]


def shape_map(results: Results, places: Sequence[int]) -> Table:
    """In words, what each contender does to each page. A row stands for the page's position."""
    rows = []
    for place in places:
        page = results.pages[place]
        counts = {name: values[place] for name, values in results.counts.items()}
        statuses = enumerate(results.statuses[place].tolist())
        head = Cell((page.shape or page.name).replace("-", " "), note=page.note or "")
        rows.append([head, *(_verdict(counts, slot, status) for slot, status in statuses)])
    picks = [str(results.pages[place].position) for place in places]
    return Table([Column("Shape"), *contender_columns(results)], rows, picks)


def _verdict(counts: Counts, slot: int, status: str) -> Cell:
    if not status or status in _STATUS_WORDS:
        return Cell(status or DASH, tone="warn" if status else None)
    article, boilerplate = counts["article_units"][slot], counts["boilerplate_units"][slot]
    lost, leaked = article - counts["recovered_units"][slot], counts["leaked_units"][slot]
    flaws = [f"loses {fraction(lost, article)}"] * bool(lost)
    flaws += [f"leaks {fraction(leaked, boilerplate)}"] * bool(leaked)
    notes = ["no text"] * (status != OK) + ["repeats text"] * bool(counts["repeated_letters"][slot])
    notes += [f"{partly:.0f} partly kept"] if (partly := counts["partly_kept_units"][slot]) else []
    lost_share, leaked_share = lost / max(article, 1), leaked / max(boilerplate, 1)
    tone = "good" if not flaws else "warn" if lost_share >= leaked_share else "bad"
    strength = 0.5 + 0.8 * max(lost_share, leaked_share)
    return Cell(", ".join(flaws) or "clean", note=" · ".join(notes), tone=tone, strength=strength)
