"""Tell when more pages would not change the pick. The rule holds however often it is looked at.

For each pair of contenders a gambler bets, page by page, that the second is not SETTLING_MARGIN
ahead of the first. If it is, no way of betting is expected to gain. So by Ville's inequality, the
chance that the stake ever grows by 1 / SETTLING_RISK is at most SETTLING_RISK. Pages must come in
a random order.
"""

import numpy as np

from sixway.scoring.metrics import Floats, ratio

SETTLING_MARGIN, SETTLING_RISK = 0.01, 0.01
"""A choice is settled when the chance that a rival is MARGIN better is below RISK."""
_FEWEST_PAGES = 10
_STAKES = np.array([0.4, 0.7, 0.95])[:, None, None]
"""The shares of the most that could be bet without ruin. The gambler tries each with a third."""


class Settling:
    """The bets on each pair of contenders, which are placed as the pages come in."""

    def __init__(self, contenders: int, pages: int) -> None:
        """Start on no pages. `pages` is how many there are in all, or at most."""
        self.contenders = contenders
        self._pages, shape = pages, (contenders, contenders)
        self._wealth = np.zeros((len(_STAKES), *shape))
        self._gaps, self._seen = np.zeros(shape), np.zeros(shape)
        self._not_behind = np.eye(contenders, dtype=bool)

    def add(self, scores: Floats) -> None:
        """Take in one page's scores. NaN is for a contender that was not measured on it."""
        both = ~np.isnan(gaps := scores[:, None] - scores)
        # The mean gap that the pages to come must have, if the second is just MARGIN ahead.
        left = np.maximum(self._pages - self._seen, 1)
        needed = ((-SETTLING_MARGIN * self._pages - self._gaps) / left).clip(-0.99, 1)
        gains = np.where(both, gaps - needed, 0) / np.maximum(1 + needed, 1)
        self._wealth += np.log1p(_STAKES * gains)
        self._gaps += np.where(both, gaps, 0)
        self._seen += both
        self._not_behind |= np.exp(self._wealth.clip(max=50)).mean(axis=0) >= 1 / SETTLING_RISK

    @property
    def pick(self) -> int | None:
        """The leader's slot, once no other can be SETTLING_MARGIN ahead of it."""
        leads = (np.nan_to_num(ratio(self._gaps, self._seen)) >= 0).all(axis=1)
        sure = leads & self._not_behind.all(axis=1) & (self._seen.diagonal() >= _FEWEST_PAGES)
        return int(sure.argmax()) if sure.any() else None
