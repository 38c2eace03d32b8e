"""Gather a run's stored guesses, and the labels that its pages have now."""

from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from sixway.model.calibration import load_card
from sixway.model.guesses import Guess, f_scores, unpacked
from sixway.model.head import site_of
from sixway.model.inference import Evidence, draw_rates
from sixway.model.labelled import label_counts
from sixway.model.measured import measured_mask
from sixway.runs.results import Results, load_results
from sixway.scoring.metrics import Floats
from sixway.store import Store
from sixway.store.schema import entries
from sixway.store.schema_estimates import run_suggestions, suggestions
from sixway.vocabulary import UNSCORED

WORD_COUNTS = ("shared_words", "output_words", "reference_words")


@dataclass(frozen=True)
class Gathered:
    """About those of a run's pages that have suggestions, and the contenders that ran."""

    places: NDArray[np.intp]
    slots: list[int]
    variant: str
    by_beta: list[Evidence]
    counts: Floats
    """Shared, returned and wanted words: measured where they can be, and expected elsewhere."""


@dataclass(frozen=True)
class _Stored:
    rows: list[Any]
    row_at: dict[int, int]
    """By a page's position in the run."""
    guess: Guess
    sites: NDArray[np.intp]
    rates: Floats
    keys: Floats


def gather(store: Store, results: Results) -> Gathered | None:
    """None where no page needs an estimate and has one."""
    if (stored := _stored(store, results.run.id)) is None:
        return None
    places = [place for place, page in enumerate(results.pages) if page.position in stored.row_at]
    pages, slots = [results.pages[place] for place in places], _able(results)
    if (measured := measured_mask(store, pages)).all():
        return None
    rows = [stored.row_at[page.position] for page in pages]
    referenced = results.counts["referenced"][places].any(axis=1)
    counts, accepted = stored.guess.counts[rows], np.zeros(len(pages), bool)
    given = np.stack([results.counts[name][np.ix_(places, slots)] for name in WORD_COUNTS], axis=1)
    counts[referenced] = given[referenced]
    came_labelled = measured.copy()
    clicked = _clicked(store, results.run.suite_id) if (measured & ~referenced).any() else set()
    for at in np.flatnonzero(measured & ~referenced):
        page, row = pages[at], stored.rows[rows[at]]
        if row.labels == page.labels:
            counts[at] = row.label_counts
        else:
            ids = tuple(map(int, results.counts["extraction_id"][places[at], slots]))
            counts[at] = _label_counts(store, row.id, page.page_id, page.labels, ids)
        if page.entry_id in clicked:
            came_labelled[at], accepted[at] = False, _unchanged(page.labels, page.suggested)

    variant = stored.rows[0].variant
    calibration = load_card().variants[variant]
    scores, errors = stored.guess.scores[rows], stored.guess.errors[rows]
    actual = f_scores(counts.swapaxes(0, 1))
    first = Evidence(
        scores[:, 0],
        errors[:, 0],
        stored.sites[rows],
        calibration.same_site,
        calibration.any_site,
        measured,
        actual[0],
        came_labelled,
        accepted,
        stored.rates[rows],
        stored.keys[rows],
    )
    by_beta = [
        replace(first, guessed=scores[:, beta], errors=errors[:, beta], actual=actual[beta])
        for beta in range(len(actual))
    ]
    return Gathered(np.array(places), slots, variant, by_beta, counts)


def labelling_order(store: Store, results: Results) -> list[int]:
    """Every place in `results.pages`, in the order in which to label. Labels never change it."""
    if (stored := _stored(store, results.run.id)) is None:
        return list(range(len(results.pages)))
    rows = [stored.row_at.get(page.position, -1) for page in results.pages]
    return np.argsort(np.append(stored.keys, np.inf)[rows], stable=True).tolist()


@lru_cache(maxsize=8)
def _stored(store: Store, run_id: str) -> _Stored | None:
    s, link = suggestions.c, run_suggestions.c
    query = select(link.position, s.id, s.variant, s.site, s.guess, s.labels, s.label_counts)
    query = query.join_from(run_suggestions, suggestions).where(link.run_id == run_id)
    whole = load_results(store, run_id)
    with store.read() as db:
        rows = list(db.execute(query.order_by(link.position)))
    if not rows:
        return None
    pages = [whole.pages[row.position] for row in rows]
    guess = unpacked([row.guess for row in rows], len(_able(whole)))
    # Pages that name no site are taken to share one, which errs towards wider intervals.
    sites = [site_of(page.url) or row.site for page, row in zip(pages, rows, strict=True)]
    rates = draw_rates(guess.scores[:, 0], guess.errors[:, 0])
    return _Stored(
        rows,
        {row.position: number for number, row in enumerate(rows)},
        guess,
        np.unique(np.array(sites, object), return_inverse=True)[1],
        rates,
        -np.log([_lot(page.entry_id) for page in pages]) / rates,
    )


def _lot(entry_id: int) -> float:
    """A random number between 0 and 1 that stays with a page through every run of its suite."""
    return (int.from_bytes(blake2b(b"%d" % entry_id, digest_size=6).digest()) + 0.5) / 2**48


def _able(results: Results) -> list[int]:
    return [contender.slot for contender in results.contenders if not contender.problem]


def _clicked(store: Store, suite_id: int) -> set[int]:
    e = entries.c
    with store.read() as db:
        return set(db.scalars(select(e.id).where(e.suite_id == suite_id, e.clicked.is_not(None))))


def _unchanged(labels: str, suggested: str) -> bool:
    return labels == suggested or all(
        label in (theirs, UNSCORED) for label, theirs in zip(labels, suggested, strict=True)
    )


@lru_cache(maxsize=20_000)
def _label_counts(
    store: Store, _suggestion_id: int, page_id: int, labels: str, extraction_ids: tuple[int, ...]
) -> list[list[int]]:
    """The suggestion's id is never given out again, so it keeps the cache from going stale."""
    with store.read() as db:
        return label_counts(db, page_id, labels, extraction_ids)
