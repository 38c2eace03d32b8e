"""Describe each unit in numbers for the model. Features are rows, and units are columns.

1. Characters. Each unit's digits, capitals, stops and so on are counted, and its size is put in
   characters of English, so that it means the same in every script.
2. Scopes. `Scopes` finds the spans of the page around each unit, over which any signal can be
   averaged: ever wider elements, its section, its neighbours, and the units built like it.
3. `page_features` describes a unit's text, markup, position and repetition.
4. `Lexicons.features` adds what its class names, words and phrases have meant on other sites.
5. `vote_features` adds what the six extractors kept of it and around it, where they have run.

The weights depend on the order of the rows, so any change to a feature needs a new training.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sixway.content.text import code_points, in_batches, spaced
from sixway.model.outline import REGIONS, Index, Keys, Outline
from sixway.scoring.counts import codes

# Kinds of unit, by their codes. Those in one string share a feature.
_KIND_GROUPS = ("pd", "l", "t", "c", "C", "m", "nHF", "s", "aP", "f", "xrNRebgk")
_IN_KIND_GROUP = np.array([[chr(c) in group for c in range(128)] for group in _KIND_GROUPS])
_path_steps = re.compile(r"[^/]+").findall

# The scopes of a unit, in the order of the rows of `Scopes.mean`. First come five elements: the
# nearest that holds several units, the next two that hold more, the nearest with 1,200 characters,
# and the nearest with a quarter of the page.
_NEAR, _WIDER, _WIDEST, _LARGE, _QUARTER = range(5)
# Then the units under its heading, and under its <h1> or <h2>; the four before it and the four
# after it; and those that are reached through the same tags and classes.
_SECTION, _CHAPTER, _BEFORE, _AFTER, _ALIKE = range(5, 10)
_AROUND = [_NEAR, _WIDER, _LARGE]
_MAIN_SCOPES = [*_AROUND, _SECTION, _ALIKE]

# The classes of character that are counted.
_DIGIT, _CAPITAL, _STOP, _COMMA, _CURRENCY, _DIVIDER, _QUOTE, _IDEOGRAPH, _KANA, _HANGUL = range(10)
NO_ENDING, SENTENCE, QUESTION, COLON, ELLIPSIS = range(5)
"""How a text can end."""

_STOPS = ".!?。．！？।॥۔؟։።။។"
_CATEGORIES = {"Nd": _DIGIT, "Lu": _CAPITAL, "Sc": _CURRENCY}
_MEMBERS = {_STOP: _STOPS, _COMMA: ",;，、；،؛", _DIVIDER: "|｜•·©›→", _QUOTE: '"“”„«»「」『』'}
_RANGES = {_IDEOGRAPH: (0x3400, 0xA000), _KANA: (0x3040, 0x3100), _HANGUL: (0xAC00, 0xD7A4)}
# About how many characters of English say as much as one of these.
_WORTH = {_IDEOGRAPH: 3.2, _KANA: 1.7, _HANGUL: 2.3}
_ENDINGS = {
    **dict.fromkeys(_STOPS + '"”“」』', SENTENCE),
    **dict.fromkeys("?？؟", QUESTION),
    **dict.fromkeys(":：", COLON),
    "…": ELLIPSIS,
}
_CLOSERS = "'’»«)）]"

_PHRASE_CHARS = 60

Values = NDArray[Any]


class Scopes:
    """The spans of a page around each unit, and ways to sum or average a signal over them.

    A signal has one value for each unit. An element's units are consecutive, so every sum is a
    difference of two running totals.
    """

    def __init__(self, outline: Outline) -> None:
        elements = outline.elements
        self.elements = elements
        self.leaf = outline.leaf
        self.count = len(outline.texts)
        self.lengths = np.fromiter(map(len, outline.texts), np.intp, self.count)
        self.marks = _character_counts(outline.texts, self.lengths)
        self.chars = _english_sizes(self.lengths, self.marks)
        """Each unit's size, which is its weight in every mean."""
        self.running = running(self.chars)
        self.element_chars = self.running[elements.end] - self.running[elements.start]

        units = elements.end - elements.start
        # The nearest ancestor that holds more: wrappers around the same text are one level.
        wider = elements.parent[self._nearest(units[elements.parent] > units)]
        near = self._nearest(units > 1)[outline.block]
        self.levels = [near, wider[near], wider[wider[near]]]
        """For the scopes from _NEAR to _QUARTER: each unit's element."""
        for size in (1200, self.running[-1] / 4):
            self.levels.append(self._nearest(self.element_chars >= size)[near])

        here = np.arange(self.count)
        self.heading_level = elements.heading[outline.leaf]
        self.heading, section_end = self._sections(self.heading_level > 0)
        self.chapter, chapter_end = self._sections(np.isin(self.heading_level, (1, 2)))
        spans = [(elements.start[level], elements.end[level]) for level in self.levels]
        spans += [(self.heading, section_end), (self.chapter, chapter_end)]
        spans += [(here - 4, here), (here + 1, here + 5)]
        self.start, self.end = np.clip(np.array(spans).swapaxes(0, 1), 0, self.count)
        """For the scopes from _NEAR to _AFTER: where each unit's span starts and ends."""
        self.span_chars = self.running[self.end] - self.running[self.start]
        self.path = elements.path[outline.block]
        self.path_chars = np.bincount(self.path, self.chars)[self.path]
        seen: dict[str, int] = {}
        self.first_copy = np.array([seen.setdefault(t, n) for n, t in enumerate(outline.texts)])
        """For each unit, the first unit that has the same text."""

    def mean(self, signal: Values) -> Values:
        """Return a signal's mean around each unit, weighted by size, with a row for each scope."""
        weighted = signal * self.chars
        totals = running(weighted)
        alike = np.bincount(self.path, weighted)[self.path] / self.path_chars
        return np.vstack(
            [(totals[self.end] - totals[self.start]) / (self.span_chars + 1e-3), alike]
        )

    def in_elements(self, signal: Values) -> Values:
        """Return a signal's sum within each element, weighted by size."""
        totals = running(signal * self.chars)
        return totals[self.elements.end] - totals[self.elements.start]

    def page_mean(self, signal: Values) -> Values:
        """Return a signal's mean over the whole page, weighted by size."""
        return signal @ self.chars / self.running[-1]

    def down_the_tree(self, values: Values, combine: np.ufunc) -> Values:
        """Combine each element's value with those of all its ancestors, by pointer doubling."""
        above = self.elements.parent
        while above.any():
            values, above = combine(values, values.take(above, axis=-1)), above[above]
        return values

    def _nearest(self, wanted: NDArray[np.bool_]) -> Index:
        """Return for each element the nearest wanted one at or above it, or else the page."""
        found = np.where(wanted, np.arange(len(wanted)), self.elements.parent)
        further = found[found]
        while (further != found).any():
            found, further = further, further[further]
        return found

    def _sections(self, opens: NDArray[np.bool_]) -> tuple[Index, Index]:
        """Return where each unit's section starts and ends, given the units that open one."""
        edges = np.array([0, *np.flatnonzero(opens), self.count])
        section = np.cumsum(opens)
        return edges[section], edges[section + 1]


@dataclass(frozen=True)
class Lexicon:
    """What some names, words or phrases have meant on the training sites."""

    keys: Keys
    """The sorted checksums. The text itself is never kept."""
    scores: Values
    """Two rows: how much more often than usual a key marks the article, and how much more often
    than a simple guess expects."""

    def look_up(self, keys: Keys) -> Values:
        """Return the two rows of scores for these keys. An unknown key scores 0."""
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return self.scores.take(places, axis=1) * (self.keys[places] == keys)


class Lexicons(NamedTuple):
    """The lexicons of the names in markup, of words, and of whole phrases."""

    names: Lexicon
    words: Lexicon
    phrases: Lexicon

    def features(self, outline: Outline, scopes: Scopes) -> Values:
        """Return the features from what each unit's names and words have meant elsewhere."""
        names = _name_features(outline, scopes, self.names)
        return np.vstack([names, _word_features(outline, scopes, self.words, self.phrases)])


def page_features(outline: Outline, scopes: Scopes) -> Values:
    """Return the features from the page alone: text, markup, position and repetition."""
    count, chars, elements = scopes.count, scopes.chars, outline.elements
    here = np.arange(count)
    total = scopes.running[-1]
    words = outline.unit_words
    links = np.minimum(outline.link_chars / scopes.lengths, 1)
    marks = scopes.marks[:_IDEOGRAPH]
    ending = np.fromiter(map(ending_of, outline.texts), np.intp, count)
    prose = (ending == SENTENCE) * (chars > 60) * (1 - links)
    regions = (elements.regions[outline.leaf] >> np.arange(len(REGIONS))[:, None]) & 1
    kinds = _IN_KIND_GROUP[:, codes(outline.kinds)]
    first = scopes.first_copy
    in_title, of_title = _overlap(outline, outline.head.title, words)
    in_summary, of_summary = _overlap(outline, outline.head.summary, words)
    # The units that are most like the title and the summary in the page's head.
    title = int(np.argmax(in_title * of_title + 0.5 * (scopes.heading_level == 1)))
    summary = int(np.argmax(of_summary * np.sqrt(in_summary)))

    levels = np.array(scopes.levels)
    # How many elements are built like this one: cards, posts and menu items come in numbers.
    alike = np.bincount(elements.path)[elements.path]
    several = elements.end - elements.start > 1
    repeated = scopes.down_the_tree(alike * several, np.maximum)[outline.leaf]
    path_units = np.bincount(scopes.path)[scopes.path]
    furniture = elements.furniture[:, levels[_AROUND]]
    span_units = scopes.end - scopes.start
    priced = running(marks[_CURRENCY] > 0)
    page_wide = [
        total,
        scopes.page_mean(links),
        scopes.page_mean(prose),
        prose @ chars,
        priced[-1] / count,
        scopes.page_mean(repeated > 4),
        scopes.path_chars.max() / total,
        *(regions[:2] @ chars / total),
        len(_path_steps(outline.head.path)) if outline.head.host else -1,
        *outline.head.types,
    ]
    return _stack(
        count,
        # Its own text and markup.
        [chars, chars / (words + 1), links, outline.pieces, ending, scopes.heading_level],
        marks / chars,
        regions,
        kinds,
        # Whether the page repeats it, in its body or its head.
        [np.bincount(first)[first], first < here, here - first],
        [in_title, of_title, of_summary, in_title[scopes.chapter]],
        # Where it stands.
        [here / count, scopes.running[:-1] / total, here - title, here - scopes.heading],
        scopes.running[:-1] - scopes.running[title],
        running(prose * chars)[:-1] / (prose @ chars + 1),
        [elements.depth[outline.block] - elements.depth[outline.block[title]]],
        [_closeness(scopes, title), _closeness(scopes, summary)],
        # Its neighbours, and the units that are built like it.
        [_shifted(chars, -1), _shifted(chars, 1), _shifted(links, -1), _shifted(links, 1)],
        [_shifted(scopes.heading_level, 1), scopes.heading_level[scopes.heading]],
        alike[levels[:_QUARTER]],
        [repeated, path_units, scopes.path_chars / path_units, scopes.path_chars / total],
        # What its scopes hold.
        scopes.span_chars[:_BEFORE] / total,
        (scopes.span_chars / np.maximum(span_units, 1))[[*_AROUND, _BEFORE, _AFTER]],
        (here - scopes.start[[_NEAR, _LARGE]]) / span_units[[_NEAR, _LARGE]],
        (priced[scopes.end] - priced[scopes.start])[_AROUND],
        scopes.mean(links),
        scopes.mean(prose)[_MAIN_SCOPES],
        scopes.mean(ending == ELLIPSIS)[[_WIDER, _ALIKE]],
        _mass_features(scopes, prose),
        *furniture,
        *(furniture * 100 / (scopes.span_chars[_AROUND] + 50)),
        np.array(page_wide)[:, None],
    )


def vote_features(outline: Outline, scopes: Scopes, kept: Values) -> Values:
    """Return the features from the share of each unit that each extractor kept."""
    votes = kept.mean(axis=0)
    sizes = kept @ scopes.chars
    agreed = votes @ scopes.chars + 1
    # An extractor's vote is trusted by its F1 against the votes of all.
    fit = 2 * (kept @ (votes * scopes.chars)) / (sizes + agreed)
    trusted = fit**2 @ kept / (fit @ fit + 1e-6)
    on_topic = _on_topic(outline, votes**2)
    return _stack(
        scopes.count,
        kept,
        [votes, trusted, _shifted(votes, -1), _shifted(votes, 1)],
        scopes.mean(trusted),
        *(scopes.mean(one)[[_WIDER, _LARGE, _ALIKE]] for one in kept),
        kept * fit[:, None],
        _mass_features(scopes, trusted),
        on_topic,
        scopes.mean(on_topic)[_MAIN_SCOPES],
        np.array([*(sizes / agreed), fit.mean(), agreed / scopes.running[-1]])[:, None],
    )


def phrase_keys(outline: Outline) -> Keys:
    """Return a checksum for each unit: of all of a short one, and of a long one's opening."""
    phrases = (text if len(text) < _PHRASE_CHARS else text[:12] for text in outline.texts)
    return np.array([crc32(phrase.lower().encode()) for phrase in phrases], np.uint32)


def ending_of(text: str) -> int:
    """Return how a text ends: SENTENCE, QUESTION, COLON, ELLIPSIS or NO_ENDING."""
    if text.endswith(("...", "...]", "…]", "・・・")):
        return ELLIPSIS
    return _ENDINGS.get(text.rstrip(_CLOSERS)[-1:], NO_ENDING)


def running(values: Values) -> Values:
    """Return the total before each value, and then the total of all."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return totals


def _name_features(outline: Outline, scopes: Scopes, names: Lexicon) -> Values:
    """Return the scores of the names that the elements around each unit have."""
    elements = outline.elements
    scores = names.look_up(elements.names)
    starts = np.searchsorted(elements.name_owner, np.arange(len(elements.parent)))
    low, high = (pick.reduceat(scores, starts, axis=1) for pick in (np.minimum, np.maximum))
    # What a wrapper around most of the page is called says little about any one unit.
    telling = scopes.element_chars < 0.8 * scopes.running[-1]
    telling[0] = False
    both = (low + high) * telling
    leaf = outline.leaf
    total = scopes.down_the_tree(both, np.add)[:, leaf]
    return _stack(
        scopes.count,
        *((low + high)[:, level] for level in (leaf, outline.block, *scopes.levels[:_WIDEST])),
        scopes.down_the_tree(low * telling, np.minimum)[:, leaf],
        scopes.down_the_tree(high * telling, np.maximum)[:, leaf],
        scopes.down_the_tree(both, np.minimum)[:, leaf],
        scopes.down_the_tree(both, np.maximum)[:, leaf],
        total,
        total / (elements.depth[leaf] + 1),
        total - scopes.page_mean(total)[:, None],
    )


def _word_features(outline: Outline, scopes: Scopes, words: Lexicon, phrases: Lexicon) -> Values:
    """Return the scores of the words and phrases in each unit, its headings and its scopes."""
    count, owner = scopes.count, outline.word_owner
    scores = words.look_up(outline.word_keys).take(outline.words, axis=1)
    length = np.bincount(owner, minlength=count) + 1
    means = np.array([np.bincount(owner, row, count) for row in scores]) / length
    warnings = np.bincount(owner, np.minimum(scores[0], 0) ** 2, count) / np.sqrt(length)
    phrase = phrases.look_up(phrase_keys(outline))
    return _stack(
        count,
        means,
        warnings,
        phrase,
        *(row[:, opener] for row in (means, phrase) for opener in (scopes.heading, scopes.chapter)),
        *(scopes.mean(row)[_MAIN_SCOPES] for row in means),
        means[:, scopes.start[_WIDER]],
        means[:, scopes.start[_LARGE]],
        scopes.page_mean(means)[:, None],
    )


def _on_topic(outline: Outline, signal: Values) -> Values:
    """Return how far each unit's rarer words recur in other units that have the signal."""
    size, count = len(outline.vocabulary) + 1, len(outline.texts)
    owner, word = np.divmod(_distinct(outline.word_owner * np.intp(size) + outline.words), size)
    rarity = 1 / np.sqrt(np.bincount(word)[word])
    elsewhere = np.bincount(word, signal[owner])[word] - signal[owner]
    recurring = np.bincount(owner, rarity * np.minimum(elsewhere, 1), count)
    return recurring / (np.bincount(owner, rarity, count) + 0.5)


def _distinct(values: np.ndarray) -> np.ndarray:
    """Return the distinct values in order, several times as fast as `np.unique`."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


def _closeness(scopes: Scopes, unit: int) -> Values:
    """Return the page's share in the smallest element that holds both each unit and this one."""
    elements = scopes.elements
    holds = (elements.start <= unit) & (unit < elements.end)
    share = np.where(holds, scopes.element_chars / scopes.running[-1], 1)
    return scopes.down_the_tree(share, np.minimum)[scopes.leaf]


def _mass_features(scopes: Scopes, signal: Values) -> Values:
    """Return where each unit stands to the bulk of a signal, and to the element that fits it."""
    before = running(signal * scopes.chars)
    total = before[-1] + 1
    fit = 2 * scopes.in_elements(signal) / (scopes.element_chars + total)
    best = int(fit.argmax())
    start, end = scopes.running[[scopes.elements.start[best], scopes.elements.end[best]]]
    return np.array(
        [
            before[:-1] / total,
            total - before[1:],
            scopes.down_the_tree(fit, np.maximum)[scopes.leaf] / (fit[best] + 1e-6),
            (scopes.running[:-1] - start) / (end - start),
            scopes.elements.depth[scopes.leaf] - scopes.elements.depth[best],
        ]
    )


def _overlap(outline: Outline, text: str, words: np.ndarray) -> tuple[Values, Values]:
    """Return the share of each unit's words that are in the text, and the text's share in each."""
    theirs = {word for word in spaced(text).split() if len(word.encode()) > 2}
    wanted = np.zeros(len(outline.vocabulary), bool)
    wanted[[outline.vocabulary[word] for word in theirs if word in outline.vocabulary]] = True
    hits = np.flatnonzero(wanted[outline.words])
    pairs = _distinct(outline.word_owner[hits].astype(np.intp) * len(wanted) + outline.words[hits])
    shared = np.bincount(pairs // max(len(wanted), 1), minlength=len(words))
    return shared / np.maximum(words, 1), shared / max(len(theirs), 1)


def _character_counts(texts: Sequence[str], lengths: NDArray[np.intp]) -> NDArray[np.float64]:
    """Count characters, with a row for each class of them and a column for each text."""
    points = map(code_points, (batch.replace("\n", "") for batch in in_batches(texts)))
    found = [_classes().take(some, mode="clip") for some in points]
    classes = np.concatenate([np.empty(0, np.uint8), *found])
    marked = np.flatnonzero(classes)
    owner = np.searchsorted(lengths.cumsum(), marked, side="right")
    cells = (classes[marked].astype(np.intp) - 1) * len(texts) + owner
    counts = np.bincount(cells, minlength=(_HANGUL + 1) * len(texts))
    return counts.reshape(_HANGUL + 1, len(texts)).astype(np.float64)


def _english_sizes(lengths: NDArray[np.intp], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return how long each text would be in English."""
    return lengths + (np.array(list(_WORTH.values())) - 1) @ counts[list(_WORTH)]


@cache
def _classes() -> NDArray[np.uint8]:
    """Return a table that has one more than each character's class, or 0 if it has none."""
    table = np.zeros(0x10000, np.uint8)
    for code in (*range(0x2100), *range(0xFF00, 0xFFF0)):
        table[code] = _CATEGORIES.get(unicodedata.category(chr(code)), -1) + 1
    for number, (first, end) in _RANGES.items():
        table[first:end] = number + 1
    for number, members in _MEMBERS.items():
        table[code_points(members)] = number + 1
    return table


def _shifted(values: Values, by: int) -> Values:
    """Return each unit's neighbour's value. The first and last stand in for those beyond them."""
    return values.take(np.arange(values.shape[-1]) + by, axis=-1, mode="clip")


def _stack(count: int, *parts: ArrayLike) -> Values:
    """Stack blocks of rows, single rows and columns of page-wide values, for `count` units."""
    blocks = [np.atleast_2d(part) for part in parts]
    rows, at = np.empty((sum(map(len, blocks)), count), np.float32), 0
    for block in blocks:
        rows[at : at + len(block)] = block
        at += len(block)
    return rows
