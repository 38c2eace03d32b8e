"""The units behind a contender's Lost and Leaked, and the pages on which they are worst."""

from dataclasses import dataclass

import numpy as np

from sixway.runs.results import Results, RunPage
from sixway.scoring.metrics import METRICS, Floats, ratio
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.results import kept_amounts
from sixway.vocabulary import ARTICLE, BOILERPLATE, NONE, UNSCORED, WHOLE

LOST, LEAKED = "lost", "leaked"
_PAGES_TRIED = 12


@dataclass(frozen=True)
class Mistake:
    page: RunPage
    unit: int
    kind: str
    """LOST or LEAKED."""
    whole: bool
    text: str


def labels_in_force(page: RunPage) -> str:
    """Its labels, filled in with the model's suggestions while its labelling is not done."""
    if page.measured or not page.suggested:
        return page.labels
    pairs = zip(page.labels, page.suggested, strict=True)
    return "".join(suggested if label == UNSCORED else label for label, suggested in pairs)


def mistake_of(label: str, amount: str) -> str | None:
    """A unit that is only partly lost or leaked counts too, as its words do."""
    if label == ARTICLE and amount != WHOLE:
        return LOST
    return LEAKED if label == BOILERPLATE and amount != NONE else None


def mistakes_on(store: Store, results: Results, place: int, slot: int) -> list[Mistake]:
    page, extraction = results.pages[place], int(results.counts["extraction_id"][place, slot])
    if not extraction:
        return []
    with store.read() as db:
        texts, amounts = unit_texts(db, page.page_id), kept_amounts(db, [extraction])[extraction]
    return [
        Mistake(page, unit, kind, amount in (NONE, WHOLE), texts[unit])
        for unit, (label, amount) in enumerate(zip(labels_in_force(page), amounts, strict=True))
        if (kind := mistake_of(label, amount))
    ]


def flaws(results: Results, metric: str) -> Floats:
    """For each page and contender, how far the figure is from its best. NaN where undefined."""
    values = results.by_page(metric)
    return 1 - values if METRICS[metric].higher_is_better else values


def worst_first(results: Results, metric: str | None, slot: int | None = None) -> list[int]:
    """Places in `results.pages`, by one contender's figure or by the mean. Undefined ones last.

    Without a figure that is better or worse, the pages on which the contenders differ most.
    """
    if metric in (None, "kept"):
        letters = results.counts["letters"][:, results.able]
        ran = results.counts["pages"][:, results.able] > 0
        order = letters.min(axis=1, where=ran, initial=np.inf) / np.maximum(letters.max(axis=1), 1)
    else:
        values = flaws(results, metric or "")[:, results.able if slot is None else [slot]]
        order = -ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))
    return np.argsort(order, stable=True).tolist()


def example(store: Store, results: Results, slot: int, kind: str) -> Mistake | None:
    """The longest such mistake on a page that is typical of those that have any, not the worst."""
    values = np.nan_to_num(results.by_page(kind)[:, slot])
    counts = results.counts
    missed = counts["article_units"] - counts["recovered_units"]
    wrong = (missed if kind == LOST else counts["leaked_units"])[:, slot]
    places = np.flatnonzero(wrong if wrong.any() else values * counts["estimated"][:, slot])
    if not len(places):
        return None
    typical = np.abs(values[places] - values[places].mean()).argsort(stable=True)
    for place in places[typical[:_PAGES_TRIED]].tolist():
        if found := [m for m in mistakes_on(store, results, place, slot) if m.kind == kind]:
            return max(found, key=lambda mistake: (mistake.whole, len(mistake.text)))
    return None
