"""The stretches of a page around each unit, over which any signal can be averaged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sixway.model.characters import character_counts, sizes_of
from sixway.model.outline import Index, Outline

Values = NDArray[Any]


class Scopes:
    """An element's units are consecutive, so every sum is a difference of two running totals."""

    def __init__(self, outline: Outline) -> None:
        elements = outline.elements
        self.count = len(outline.texts)
        self.lengths = np.fromiter(map(len, outline.texts), np.intp, self.count)
        self.marks = character_counts(outline.texts, self.lengths)
        self.chars = sizes_of(self.lengths, self.marks)
        self.running = running(self.chars)
        self.elements, self.leaf = elements, outline.leaf
        self.element_chars = self.running[elements.end] - self.running[elements.start]

        units = elements.end - elements.start
        # The nearest ancestor that holds more: wrappers around the same text are one level.
        self.wider = self._nearest(units[elements.parent] > units)
        self.wider = elements.parent[self.wider]
        first = self._nearest(units > 1)[outline.block]
        self.levels = [first, second := self.wider[first], self.wider[second]]
        for size in (1200, self.running[-1] / 4):
            self.levels.append(self._nearest(self.element_chars >= size)[first])

        here = np.arange(self.count)
        self.heading_level = elements.heading[outline.leaf]
        self.heading, section_end = self._sections(self.heading_level > 0)
        self.chapter, chapter_end = self._sections(np.isin(self.heading_level, (1, 2)))
        spans = [(elements.start[level], elements.end[level]) for level in self.levels]
        spans += [(self.heading, section_end), (self.chapter, chapter_end)]
        spans += [(here - 4, here), (here + 1, here + 5)]
        self.start, self.end = np.clip(np.array(spans).swapaxes(0, 1), 0, self.count)
        self.span_chars = self.running[self.end] - self.running[self.start]
        self.path = elements.path[outline.block]
        self.path_chars = np.bincount(self.path, self.chars)[self.path]
        seen: dict[str, int] = {}
        self.first_copy = np.array([seen.setdefault(t, n) for n, t in enumerate(outline.texts)])

    def mean(self, signal: Values) -> Values:
        """By characters: a row for each span, and a last one for the units on the same path."""
        weighted = signal * self.chars
        totals = running(weighted)
        alike = np.bincount(self.path, weighted)[self.path] / self.path_chars
        return np.vstack(
            [(totals[self.end] - totals[self.start]) / (self.span_chars + 1e-3), alike]
        )

    def in_elements(self, signal: Values) -> Values:
        totals = running(signal * self.chars)
        return totals[self.elements.end] - totals[self.elements.start]

    def page_mean(self, signal: Values) -> Values:
        return signal @ self.chars / self.running[-1]

    def down_the_tree(self, values: Values, combine: np.ufunc) -> Values:
        """For each element, its own and all its ancestors' values combined, by pointer doubling."""
        above = self.elements.parent
        while above.any():
            values, above = combine(values, values.take(above, axis=-1)), above[above]
        return values

    def _nearest(self, wanted: NDArray[np.bool_]) -> Index:
        """For each element, itself if wanted, or else its nearest wanted ancestor, or the page."""
        found = np.where(wanted, np.arange(len(wanted)), self.elements.parent)
        while ((further := found[found]) != found).any():
            found = further
        return found

    def _sections(self, opens: NDArray[np.bool_]) -> tuple[Index, Index]:
        edges = np.array([0, *np.flatnonzero(opens), self.count])
        section = np.cumsum(opens)
        return edges[section], edges[section + 1]


def running(values: Values) -> Values:
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals


def shifted(values: Values, by: int) -> Values:
    """Each unit's neighbour's value; the first and last units stand in for those beyond them."""
    return values.take(np.arange(values.shape[-1]) + by, axis=-1, mode="clip")
