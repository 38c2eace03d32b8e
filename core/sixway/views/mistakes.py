"""The blocks behind a figure: what one contender lost and leaked, page by page."""

from collections.abc import Sequence

from sixway.analysis.mistakes import LEAKED, LOST, Mistake, example, flaws, mistakes_on, worst_first
from sixway.analysis.verdict import Verdict
from sixway.inputs.sites import site_of
from sixway.phrases import counted, shortened
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views.cautions import has_poor_reference
from sixway.views.cells import page_address, written
from sixway.views.document import Block, Text
from sixway.views.table import Cell, Column, Table
from sixway.views.units import OUTCOME_TONES
from sixway.vocabulary import KIND_CODES, KINDS

_BLOCKS_OF_A_PAGE, _SHOWN_CHARS = 4, 260
_TONES = {LOST: OUTCOME_TONES["missed"], LEAKED: OUTCOME_TONES["leaked"]}


def flawed_pages(results: Results, slot: int, metric: str, only: str | None = None) -> list[int]:
    """The places of the pages on which the figure is not perfect, the worst first. Those with no
    wrong block to show come last."""
    flawed, counts = flaws(results, metric)[:, slot] > 1e-9, results.counts
    lost = (counts["article_letters"] - counts["recovered_letters"]) * (only != LEAKED)
    wrong = (lost + counts["leaked_letters"] * (only != LOST) + counts["estimated"])[:, slot]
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
    """`only` is LOST or LEAKED, and `kind` a kind of block, where the reader wants just those."""
    rows, values = [], results.by_page(metric)[:, slot]
    for place in places:
        page, found = results.pages[place], mistakes_on(store, results, place, slot)
        found = [each for each in found if only in (None, each.kind)]
        found = [m for m in found if not kind or page.kinds[m.unit] == KIND_CODES[kind]]
        estimated, link = not page.measured, page_address(page, slot, only or "score")
        figure = f"{METRICS[metric].title} {written(metric, values[place], estimated)}"
        head = Cell(page.name, note=f"{figure} · {counted(len(found), 'block')}", link=link)
        if not found:
            why = "No block is wrong. Single words differ, or the text is on no block of the page."
            if has_poor_reference(page):
                why = f"Only {page.reference_fit:.0%} of its reference text is on the page."
            rows.append([head, Cell(why, link=link)])
        # The longest weigh most in the figure.
        longest = sorted(found, key=lambda each: -len(each.text))[:_BLOCKS_OF_A_PAGE]
        for number, each in enumerate(sorted(longest, key=lambda each: each.unit)):
            rows.append([Cell("") if number else head, *_cells(each, link)])
        if more := len(found) - len(longest):
            rows.append([Cell(""), Cell(f"and {counted(more, 'shorter block')}", link=link)])
    return Table([Column("Page"), Column("Mistake"), Column("Block")], rows)


def example_blocks(store: Store, verdict: Verdict) -> list[Block]:
    """One real block that the pick lost, and one that it leaked. They quote the pages."""
    if (pick := verdict.pick) is None:
        return []
    blocks: list[Block] = []
    for kind, what in ((LOST, "Article text that it lost"), (LEAKED, "Clutter that it kept")):
        if found := example(store, verdict.results, pick.slot, kind):
            judged = "" if found.page.measured else ", as the model judges it"
            where = site_of(found.page.url) or shortened(found.page.name, 40)
            said = f"{what}{'' if found.whole else ' in part'}, on {where}{judged}:"
            blocks += [Text(said, "caption"), Text(shortened(found.text, _SHOWN_CHARS), "quote")]
    return [Text(f"Examples of {pick.label}'s mistakes", "heading"), *blocks] if blocks else []


def _cells(mistake: Mistake, link: str) -> list[Cell]:
    tone, strength = _TONES[mistake.kind]
    what = f"{'' if mistake.whole else 'partly '}{mistake.kind}"
    guess = "" if mistake.page.measured else "as the model judges it"
    where = f"block {mistake.unit + 1} · {KINDS[mistake.page.kinds[mistake.unit]]}"
    text = Cell(shortened(mistake.text, _SHOWN_CHARS), note=where, link=link)
    return [Cell(what, note=guess, tone=tone, strength=strength), text]
