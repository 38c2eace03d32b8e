"""The random draws behind ranges and ties. They are seeded, so the same pages give the same."""

from functools import lru_cache

import numpy as np

from sixway.scoring.metrics import Floats

SEED = 0
DRAWS = 4000
_MOST_ROWS = 512


def reweighted(counts: Floats) -> tuple[Floats, Floats]:
    """Totals under random weights for the pages, and the mean weight in each draw.

    From the shape (counts, pages, contenders) to (counts, DRAWS, contenders).
    """
    rows = _bundled(counts)
    weights = _weights(_power_of_two(rows.shape[1]))[: rows.shape[1]]
    return _totals(weights, rows), weights.mean(axis=0)


def random_halves(counts: Floats) -> Floats:
    """Totals over the pages on which a coin says heads. In the first draw it never does."""
    rows = _bundled(counts)
    return _totals(_coins(_power_of_two(rows.shape[1]))[: rows.shape[1]], rows)


@lru_cache(maxsize=1)
def unseen_weights() -> Floats:
    """The weight of one more page in each draw, as `reweighted` would give it."""
    return np.random.default_rng([SEED, 2]).exponential(size=DRAWS)


def _bundled(counts: Floats) -> Floats:
    """Many pages are drawn in bundles, which gives the same spread in a fixed time."""
    kinds, pages, contenders = counts.shape
    if pages <= _MOST_ROWS:
        return counts
    size = -(-pages // _MOST_ROWS)
    shuffled = counts[:, np.random.default_rng(SEED).permutation(pages)]
    padded = np.pad(shuffled, ((0, 0), (0, -pages % size), (0, 0)))
    return padded.reshape(kinds, -1, size, contenders).sum(axis=2)


def _totals(weights: Floats, rows: Floats) -> Floats:
    flat = weights.T @ rows.transpose(1, 0, 2).reshape(len(weights), -1)
    return flat.reshape(DRAWS, len(rows), -1).transpose(1, 0, 2)


def _power_of_two(rows: int) -> int:
    return 1 << (rows - 1).bit_length()


@lru_cache(maxsize=4)
def _weights(rows: int) -> Floats:
    return np.random.default_rng([SEED, 0]).exponential(size=(rows, DRAWS))


@lru_cache(maxsize=4)
def _coins(rows: int) -> Floats:
    coins = np.random.default_rng([SEED, 1]).integers(2, size=(rows, DRAWS), dtype=np.int32)
    coins[:, 0] = 0
    return coins.astype(np.float64)
