"""A run's ranking while it goes on, and the moment at which its pick is settled.

Pages are handed out in a random order, but end in another: quick ones and stored ones come first,
and they are not typical. So a page counts only once all that were handed out before it are done.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from sixway.progress import Provisional
from sixway.runs.left_out import Sieve
from sixway.runs.recording import count_words
from sixway.runs.results import contenders_of
from sixway.scoring.counts import WORD_COUNTS
from sixway.scoring.metrics import Floats, f_scores, ratio
from sixway.scoring.settling import Settling
from sixway.store import Store
from sixway.store.results import RunPage, extraction_ids


class Watch:
    """Follows a run's pages as they end, and ranks the contenders on those that count."""

    def __init__(self, store: Store, run_id: str, settle_within: int | None) -> None:
        """`settle_within` is the number of all pages, where the run is to end once settled."""
        self._store = store
        self._run_id = run_id
        self._within = settle_within
        self.counted: list[int] = []
        """The positions of the pages that count, in their turns."""
        self.settled_on: list[int] | None = None
        """The positions of the pages that settled the pick, once they have."""
        self._turns = deque[int]()
        self._early: dict[int, RunPage] = {}
        self._unseen: list[RunPage] = []
        self._settling: Settling | None = None
        self._sums = np.zeros((2, 1))
        """For each slot, the sum of its scores so far, and their number."""
        self._estimated = False
        self._sieve = Sieve(store)

    def expect(self, page: RunPage) -> None:
        """Note a page as it is handed out."""
        self._turns.append(page.position)

    def add(self, pages: Sequence[RunPage]) -> None:
        """Note the pages that every contender has done."""
        self._early |= {page.position: page for page in pages}
        while self._turns and self._turns[0] in self._early:
            self.counted.append(self._turns.popleft())
            self._unseen.append(self._early.pop(self.counted[-1]))

    def look(self) -> Provisional | None:
        """Return the ranking so far, or None if there is nothing new to rank by."""
        pages, self._unseen = self._unseen, []
        if not pages:
            return None
        with self._store.read() as db:
            who = contenders_of(db, self._run_id)
            ids = extraction_ids(db, pages, len(who))
        able = [each.slot for each in who if not each.problem]
        scores = self._scores_of(pages, ids, able)
        self._sums = self._sums + np.array([np.nansum(scores, 0), (~np.isnan(scores)).sum(axis=0)])
        if self._within and self.settled_on is None:
            self._settle(scores[:, able])
        means = ratio(*self._sums)
        ranked = sorted((n for n in able if not np.isnan(means[n])), key=lambda n: -means[n])
        rows = [(who[n].label, who[n].colour, float(means[n])) for n in ranked]
        found = Provisional(pages=int(self._sums[1].max()), estimated=self._estimated, scores=rows)
        return found if rows else None

    def _scores_of(self, pages: Sequence[RunPage], ids: Floats, able: list[int]) -> Floats:
        """Return the Scores, or estimates of them, as (pages, contenders). NaN is for none."""
        words = count_words(self._store, pages, ids)
        scores = f_scores(np.array([words[name] for name in WORD_COUNTS[:3]]))[0]
        scores[words["scored"] == 0] = np.nan
        if unlabelled := [p for p in pages if not p.measured and p.reference_id is None]:
            from sixway.model.annotator import guessed_scores

            guesses = guessed_scores(self._store, unlabelled)
            self._estimated = True
            for row, page in enumerate(pages):
                if page.position in guesses:
                    scores[row, able] = guesses[page.position]
        scores[[bool(self._sieve.why_left_out(page)) for page in pages]] = np.nan
        return np.where(ids > 0, scores, np.nan)

    def _settle(self, scores: Floats) -> None:
        """Take the scores of the pages that were counted last, until the pick is settled."""
        assert self._within
        pages, contenders = scores.shape
        if self._settling is None or self._settling.contenders != contenders:
            self._settling = Settling(contenders, self._within)
        for taken, of_page in enumerate(scores, len(self.counted) - pages + 1):
            self._settling.add(of_page)
            if self._settling.pick is not None:
                self.settled_on = self.counted[:taken]
                return
