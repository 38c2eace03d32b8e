"""The word counts of a run's pages under given labels, from the store or else made and stored."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sixway.scoring.metrics import Floats
from sixway.scoring.word_counts import WORD_COUNTS, Wanted
from sixway.store import Store
from sixway.store.pages import reference_of, unit_texts
from sixway.store.results import RunPage, outputs
from sixway.store.word_counts import Counted, Key, save_word_counts, stored_word_counts


def count_words(
    store: Store, pages: Sequence[RunPage], extraction_ids: ArrayLike
) -> dict[str, Floats]:
    """WORD_COUNTS and `scored`, in the shape of `extraction_ids`: (pages, contenders).

    All are 0 for a page that has no Score, and for an id of 0.
    """
    ids = np.asarray(extraction_ids, np.int64) * np.array([[page.scored] for page in pages], bool)
    table = np.zeros((*ids.shape, len(WORD_COUNTS)))
    new: dict[Key, Counted] = {}
    with store.read() as db:
        known = stored_word_counts(db, ids[ids > 0].tolist())
        for place in np.flatnonzero(ids.any(axis=1)).tolist():
            page, mine = pages[place], ids[place].tolist()
            basis = _basis(page)
            if missing := [i for i in mine if i and (i, basis) not in known]:
                reference = reference_of(db, page.reference_id)
                texts = unit_texts(db, page.page_id)
                wanted = Wanted(reference.text if reference else None, texts, page.labels)
                for i, output in outputs(db, missing).items():
                    counted = wanted.count(output.text, output.amounts, output.found.destroyed)
                    known[i, basis] = new[i, basis] = counted
            table[place] = [known.get((i, basis), (0,) * len(WORD_COUNTS)) for i in mine]
    if new:
        save_word_counts(store, new)
    return {
        "scored": (ids > 0) * 1.0,
        **dict(zip(WORD_COUNTS, table.T.swapaxes(1, 2), strict=True)),
    }


def _basis(page: RunPage) -> str:
    said = f"{page.reference_hash} {page.labels}"
    return hashlib.blake2b(said.encode(), digest_size=8).hexdigest()
