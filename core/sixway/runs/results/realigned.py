"""A finished run's stored texts, scored on another run's pages. The run itself stays as it is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sixway.progress import Progress
from sixway.runs.realignment import realigned
from sixway.runs.results.counts import Results
from sixway.runs.results.words import count_words
from sixway.runs.scorer import Scorer
from sixway.scoring.metrics import SCORER_VERSION, derive
from sixway.store import Store
from sixway.store.attempts import attempts_by_id
from sixway.store.extractions import texts_of
from sixway.store.results import RunPage, inspection_counts, outcomes, unit_sizes

_OF_OUTCOME = ("letters", "stray_letters", "repeated_letters")


def on_pages(
    store: Store, results: Results, slot: int, pages: Mapping[int, RunPage], progress: Progress
) -> Results:
    """By today's rules, with each of `pages` in the place of one with the same HTML.

    Only this slot's counts, at these places, mean anything afterwards.
    """
    counts = {name: values.copy() for name, values in results.counts.items()}
    ids = counts["extraction_id"][:, slot]
    places = [place for place in pages if ids[place]]
    stored = attempts_by_id(store, [int(ids[place]) for place in places])
    for done, place in enumerate(places):
        progress(f"Scoring stored texts again: {done:,} of {len(places):,}", done / len(places))
        page = pages[place]
        ids[place] = number = realigned(store, page, {slot: stored[int(ids[place])]})[slot].id
        with store.read() as db:
            sizes, outcome = unit_sizes(db, [page.page_id]), outcomes(db, [number])[number]
            inspected = inspection_counts(db, number)
        text = texts_of(store, [number] if page.reference_id else ()).get(number)
        [counted] = Scorer.stored(store, page, sizes[page.page_id]).count([outcome], [text])
        counted |= {name: getattr(outcome, name) for name in _OF_OUTCOME}
        counted |= inspected
        for name, value in (counted | {"units": len(page.labels)}).items():
            counts[name][place, slot] = value
    if places:
        words = count_words(store, [pages[place] for place in places], ids[places, np.newaxis])
        for name, values in words.items():
            counts[name][places, slot] = values[:, 0]
    all_pages = [pages.get(place, page) for place, page in enumerate(results.pages)]
    run = replace(results.run, scorer_version=SCORER_VERSION)
    return replace(results, run=run, pages=all_pages, counts=derive(counts))
