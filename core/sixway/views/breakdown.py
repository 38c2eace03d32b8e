"""Figures by page and by group, and the lost and leaked blocks that each figure leads to."""

from collections.abc import Sequence
from dataclasses import replace

from sixway.analysis.mistakes import LEAKED, LOST, Mistake, example, flaws, mistakes_on, worst_first
from sixway.analysis.verdict import Verdict
from sixway.inputs.sites import site_of
from sixway.phrases import DASH, counted, fraction, shortened
from sixway.runs.rescoring import kinds_in, of_kind
from sixway.runs.results import GROUPINGS, LEFT_OUT, Results, group_totals, groups
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.metrics import FOR_A_MODEL, METRICS, Counts
from sixway.store import Store
from sixway.views.cautions import has_poor_reference
from sixway.views.cells import (
    blocks_behind,
    contender_columns,
    heat_cell,
    page_address,
    page_cell,
    written,
)
from sixway.views.document import Block, Cell, Column, Table, Text
from sixway.views.page import OUTCOME_TONES
from sixway.vocabulary import DAMAGES, ERROR, KIND_CODES, KINDS, OK, TIMEOUT

_FAILED = (ERROR, TIMEOUT)

_BLOCKS_OF_A_PAGE, _SHOWN_CHARS = 4, 260
_TONES = {LOST: OUTCOME_TONES["lost"], LEAKED: OUTCOME_TONES["leaked"]}


def group_table(
    results: Results, field: str, metric: str, shown: Sequence[int] | None = None, **filters: str
) -> Table:
    """Build the table of one figure for each group of pages, such as each site.

    `shown` numbers some of the groups, of which the largest is 0.
    """
    found, totals, rows = list(groups(results, field).items()), group_totals(results, field), []
    for number in range(len(found)) if shown is None else shown:
        (value, places), own = found[number], {name: all_[number] for name, all_ in totals.items()}
        head = Cell(value, note=counted(len(places), "page"))
        rows.append(_row(results, head, own, metric, {**filters, field: value}))
    return Table([Column(GROUPINGS[field]), *contender_columns(results)], rows)


def largest_groups(results: Results, field: str, most: int) -> range:
    """Return the numbers of at most so many of the largest groups, for `group_table`."""
    return range(min(most, len(groups(results, field))))


def kind_table(store: Store, results: Results, metric: str, **filters: str) -> Table:
    """Build the table of one figure for each kind of block."""
    needs = ["boilerplate_units"] if metric.startswith("leak") else ["article_units"]
    if metric == "token_precision":
        needs.append("boilerplate_units")
    totals = {kind: of_kind(store, results, kind).totals for kind in kinds_in(results)}
    rows = [
        _row(results, Cell(kind), total, metric, {**filters, "kind": kind})
        for kind, total in totals.items()
        if any(total[name].any() for name in needs)
    ]
    return Table([Column("Kind of block"), *contender_columns(results)], rows)


def page_table(results: Results, places: Sequence[int], metric: str) -> Table:
    """Build the heat map of one figure, with a row for each of these pages."""
    rows = []
    for place in places:
        page, counts = results.pages[place], _counts_at(results, place)
        cells = [
            replace(
                _figure_cell(counts, slot, status, metric), link=page_address(page, slot, metric)
            )
            if counts["pages"][slot]
            else Cell(DASH, note=status or "did not run")
            for slot, status in enumerate(results.statuses[place].tolist())
        ]
        rows.append([page_cell(page, page_address(page)), *cells])
    return Table([Column(f"{METRICS[metric].title}, by page"), *contender_columns(results)], rows)


def shape_map(results: Results, places: Sequence[int]) -> Table:
    """Build a table that says in words what each contender does to each of these pages."""
    rows = []
    for place in places:
        page, counts = results.pages[place], _counts_at(results, place)
        name = (page.shape or page.name).replace("-", " ")
        cells = [
            replace(
                _in_words(counts, slot, status), link=page_address(page, slot) if status else ""
            )
            for slot, status in enumerate(results.statuses[place].tolist())
        ]
        rows.append([Cell(name, note=page.note or "", link=page_address(page)), *cells])
    return Table([Column("Shape"), *contender_columns(results)], rows)


def _counts_at(results: Results, place: int) -> Counts:
    return {name: values[place] for name, values in results.counts.items()}


def _row(
    results: Results, head: Cell, totals: Counts, metric: str, filters: dict[str, str]
) -> list[Cell]:
    """Build one row of the table, with a figure for each contender."""
    links = (blocks_behind(results, c.slot, metric, **filters) for c in results.contenders)
    return [head, *(heat_cell(metric, totals, slot, link=link) for slot, link in enumerate(links))]


def _figure_cell(counts: Counts, slot: int, status: str, metric: str) -> Cell:
    if not counts[METRICS[metric].over][slot] and not METRICS[metric].is_condition:
        metric = "kept"
    if status != OK:
        cell = heat_cell(metric, counts, slot, status if status in _FAILED else "no text")
        return replace(cell, tone="warn", strength=1) if metric == "kept" else cell
    if METRICS[metric].is_condition:
        return heat_cell(metric, counts, slot)
    if metric == "kept":
        kept = fraction(counts["kept_units"][slot], counts["units"][slot])
        return heat_cell(metric, counts, slot, f"{kept} blocks kept")
    if counts["estimated"][slot]:
        return heat_cell(metric, counts, slot, "estimate")
    return heat_cell(metric, counts, slot, " · ".join(_flaws(counts, slot)) or "no wrong block")


def _flaws(counts: Counts, slot: int) -> list[str]:
    """Say in a few words how many blocks a contender loses and leaks."""
    article, leaked = counts["article_units"][slot], counts["leaked_units"][slot]
    lost = article - counts["recovered_units"][slot]
    flaws = [f"loses {fraction(lost, article)}"] if lost else []
    if leaked:
        flaws.append(f"leaks {fraction(leaked, counts['boilerplate_units'][slot])}")
    return flaws


def _in_words(counts: Counts, slot: int, status: str) -> Cell:
    if status in (NOT_MEASURED, LEFT_OUT):
        return Cell(status)
    if not status or status in _FAILED:
        return Cell(status or DASH, tone=OUTCOME_TONES["lost"][0] if status else None)
    notes = [] if status == OK else ["no text"]
    notes += [said for kind, said in DAMAGES.items() if counts[f"{kind}_units"][slot] > 0]
    if partly := counts["partly_kept_units"][slot]:
        notes.append(f"{partly:.0f} partly kept")
    article = counts["article_units"][slot]
    lost = (article - counts["recovered_units"][slot]) / max(article, 1)
    leaked = counts["leaked_units"][slot] / max(counts["boilerplate_units"][slot], 1)
    outcome = "leaked" if leaked > lost else "lost" if lost else "recovered"
    return Cell(
        ", ".join(_flaws(counts, slot))
        or ("damaged" if counts["damaged_units"][slot] else "clean"),
        note=" · ".join(notes),
        tone=OUTCOME_TONES[outcome][0],
        strength=0.5 + 0.8 * max(lost, leaked),
    )


def flawed_pages(results: Results, slot: int, metric: str, only: str | None = None) -> list[int]:
    """Return the places of the pages on which the figure is not perfect, the worst first.

    Those with no wrong block to show come last.
    """
    flawed, counts = flaws(results, metric)[:, slot] > 1e-9, results.counts
    lost = counts["article_letters"] - counts["recovered_letters"]
    if metric in FOR_A_MODEL:
        lost = lost + counts["destroyed_letters"]
    letters = {LOST: lost, LEAKED: counts["leaked_letters"], None: lost + counts["leaked_letters"]}
    wrong = (letters[only] + counts["estimated"])[:, slot]
    places = [place for place in worst_first(results, metric, slot) if flawed[place]]
    return sorted(places, key=lambda place: not wrong[place])


def mistakes_table(
    store: Store,
    results: Results,
    places: Sequence[int],
    slot: int,
    metric: str,
    only: str | None,
    kind: str | None,
) -> Table:
    """Build the table of a contender's longest lost and leaked blocks on each of these pages.

    `only` is LOST or LEAKED, and `kind` a kind of block, where the reader wants just those.
    """
    rows, values = [], results.by_page(metric)[:, slot]
    opens = metric if metric in FOR_A_MODEL else only or "score"
    for place in places:
        page = results.pages[place]
        found = mistakes_on(store, results, place, slot, metric in FOR_A_MODEL)
        found = [each for each in found if only in (None, each.kind)]
        found = [m for m in found if not kind or page.kinds[m.unit] == KIND_CODES[kind]]
        estimated, link = not page.measured, page_address(page, slot, opens)
        figure = f"{METRICS[metric].title} {written(metric, values[place], estimated)}"
        head = Cell(page.shown_name, note=f"{figure} · {counted(len(found), 'block')}", link=link)
        if not found:
            why = "No block is wrong. Single words differ, or the text is on no block of the page."
            if has_poor_reference(page):
                why = f"Only {page.reference_fit:.0%} of its reference text is on the page."
            rows.append([head, Cell(why, link=link)])
        # The longest weigh most in the figure.
        longest = sorted(found, key=lambda each: -len(each.text))[:_BLOCKS_OF_A_PAGE]
        for number, each in enumerate(sorted(longest, key=lambda each: each.unit)):
            own_link = page_address(page, slot, opens, unit=each.unit)
            rows.append([Cell("") if number else head, *_cells(each, own_link)])
        if more := len(found) - len(longest):
            rows.append([Cell(""), Cell(f"and {counted(more, 'shorter block')}", link=link)])
    return Table([Column("Page"), Column("Mistake"), Column("Block")], rows)


def example_blocks(store: Store, verdict: Verdict) -> list[Block]:
    """Quote one real block that the pick lost, and one that it leaked."""
    if (pick := verdict.pick) is None:
        return []
    blocks: list[Block] = []
    for kind, what in ((LOST, "Article text that it lost"), (LEAKED, "Clutter that it kept")):
        if found := example(store, verdict.results, pick.slot, kind):
            judged = "" if found.page.measured else ", as the model judges it"
            where = site_of(found.page.url) or shortened(found.page.shown_name, 40)
            said = f"{what}{'' if found.whole else ' in part'}, on {where}{judged}:"
            blocks += [Text(said, "caption"), Text(shortened(found.text, _SHOWN_CHARS), "quote")]
    return [Text(f"Examples of {pick.label}'s mistakes", "heading"), *blocks] if blocks else []


def _cells(mistake: Mistake, link: str) -> list[Cell]:
    tone, strength = _TONES[mistake.kind]
    what = f"{'' if mistake.whole else 'partly '}{mistake.kind}"
    guess = "" if mistake.page.measured else "as the model judges it"
    if mistake.without_layout:
        what = "layout lost"
    where = f"block {mistake.unit + 1} · {KINDS[mistake.page.kinds[mistake.unit]]}"
    text = Cell(shortened(mistake.text, _SHOWN_CHARS), note=where, link=link)
    return [Cell(what, note=guess, tone=tone, strength=strength), text]
