"""What the model sees of each unit. Every function returns one row per feature."""

import re

import numpy as np
from numpy.typing import ArrayLike

from sixway.model.characters import CURRENCY, ELLIPSIS, IDEOGRAPH, SENTENCE, ending_of
from sixway.model.outline import REGIONS, Outline
from sixway.model.scopes import Scopes, Values, running, shifted
from sixway.scoring.unit_counts import codes
from sixway.scoring.words import spaced

_KIND_GROUPS = ("pd", "l", "t", "c", "C", "m", "nHF", "s", "aP", "f", "xrNRebg")
_IN_KIND_GROUP = np.array([[chr(c) in group for c in range(128)] for group in _KIND_GROUPS])
_path_steps = re.compile(r"[^/]+").findall


def stack(count: int, *parts: ArrayLike) -> Values:
    """Rows from blocks of rows, single rows, and columns of page-wide values."""
    blocks = [np.atleast_2d(part) for part in parts]
    rows, at = np.empty((sum(map(len, blocks)), count), np.float32), 0
    for block in blocks:
        rows[at : at + len(block)] = block
        at += len(block)
    return rows


def page_features(outline: Outline, scopes: Scopes) -> Values:
    """From the page alone: text, markup, position and repetition."""
    count, chars, elements = scopes.count, scopes.chars, outline.elements
    here, total = np.arange(count), scopes.running[-1]
    words = outline.unit_words
    links = np.minimum(outline.link_chars / scopes.lengths, 1)
    marks = scopes.marks[:IDEOGRAPH]
    ending = np.fromiter(map(ending_of, outline.texts), np.intp, count)
    prose = (ending == SENTENCE) * (chars > 60) * (1 - links)
    regions = (elements.regions[outline.leaf] >> np.arange(len(REGIONS))[:, None]) & 1
    kinds = _IN_KIND_GROUP[:, codes(outline.kinds)]
    first = scopes.first_copy
    in_title, of_title = _overlap(outline, outline.head.title, words)
    in_summary, of_summary = _overlap(outline, outline.head.summary, words)
    title = int(np.argmax(in_title * of_title + 0.5 * (scopes.heading_level == 1)))
    summary = int(np.argmax(of_summary * np.sqrt(in_summary)))

    levels = np.array(scopes.levels)
    # How many elements are built like this one: cards, posts and menu items come in numbers.
    alike = np.bincount(elements.path)[elements.path]
    several = elements.end - elements.start > 1
    repeated = scopes.down_the_tree(alike * several, np.maximum)[outline.leaf]
    path_units = np.bincount(scopes.path)[scopes.path]
    furniture = elements.furniture[:, levels[[0, 1, 3]]]
    priced = running(marks[CURRENCY] > 0)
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
    return stack(
        count,
        [chars, chars / (words + 1), links, outline.pieces, ending, scopes.heading_level],
        marks / chars,
        regions,
        kinds,
        [np.bincount(first)[first], first < here, here - first],
        [in_title, of_title, of_summary, in_title[scopes.chapter]],
        [here / count, scopes.running[:-1] / total, here - title, here - scopes.heading],
        scopes.running[:-1] - scopes.running[title],
        running(prose * chars)[:-1] / (prose @ chars + 1),
        [elements.depth[outline.block] - elements.depth[outline.block[title]]],
        [_closeness(scopes, title), _closeness(scopes, summary)],
        [shifted(chars, -1), shifted(chars, 1), shifted(links, -1), shifted(links, 1)],
        [shifted(scopes.heading_level, 1), scopes.heading_level[scopes.heading]],
        alike[levels[:4]],
        [repeated, path_units, scopes.path_chars / path_units, scopes.path_chars / total],
        scopes.span_chars[:7] / total,
        (scopes.span_chars / np.maximum(scopes.end - scopes.start, 1))[[0, 1, 3, 7, 8]],
        (here - scopes.start[[0, 3]]) / (scopes.end - scopes.start)[[0, 3]],
        (priced[scopes.end] - priced[scopes.start])[[0, 1, 3]],
        scopes.mean(links),
        scopes.mean(prose)[[0, 1, 3, 5, 9]],
        scopes.mean(ending == ELLIPSIS)[[1, 9]],
        _mass_features(scopes, prose),
        *furniture,
        *(furniture * 100 / (scopes.span_chars[[0, 1, 3]] + 50)),
        np.array(page_wide)[:, None],
    )


def vote_features(outline: Outline, scopes: Scopes, kept: Values) -> Values:
    """From the share of each unit that each extractor kept."""
    votes = kept.mean(axis=0)
    sizes = kept @ scopes.chars
    agreed = votes @ scopes.chars + 1
    fit = 2 * (kept @ (votes * scopes.chars)) / (sizes + agreed)
    trusted = fit**2 @ kept / (fit @ fit + 1e-6)
    return stack(
        scopes.count,
        kept,
        [votes, trusted, shifted(votes, -1), shifted(votes, 1)],
        scopes.mean(trusted),
        *(scopes.mean(one)[[1, 3, 9]] for one in kept),
        kept * fit[:, None],
        _mass_features(scopes, trusted),
        on_topic := _on_topic(outline, votes**2),
        scopes.mean(on_topic)[[0, 1, 3, 5, 9]],
        np.array([*(sizes / agreed), fit.mean(), agreed / scopes.running[-1]])[:, None],
    )


def _on_topic(outline: Outline, signal: Values) -> Values:
    """How far each unit's rarer words recur in other units that have the signal."""
    size, count = len(outline.vocabulary) + 1, len(outline.texts)
    owner, word = np.divmod(_distinct(outline.word_owner * np.intp(size) + outline.words), size)
    rarity = 1 / np.sqrt(np.bincount(word)[word])
    elsewhere = np.bincount(word, signal[owner])[word] - signal[owner]
    recurring = np.bincount(owner, rarity * np.minimum(elsewhere, 1), count)
    return recurring / (np.bincount(owner, rarity, count) + 0.5)


def _distinct(values: np.ndarray) -> np.ndarray:
    """Several times as fast as `np.unique`."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


def _closeness(scopes: Scopes, unit: int) -> Values:
    """The share of the page in the smallest element that holds both a unit and this one."""
    elements = scopes.elements
    holds = (elements.start <= unit) & (unit < elements.end)
    share = np.where(holds, scopes.element_chars / scopes.running[-1], 1)
    return scopes.down_the_tree(share, np.minimum)[scopes.leaf]


def _mass_features(scopes: Scopes, signal: Values) -> Values:
    """Where a unit stands to the bulk of a signal, and to the element that best contains it."""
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
    """The share of each unit's words that are in the text, and of the text that this makes."""
    theirs = {word for word in spaced(text).split() if len(word.encode()) > 2}
    wanted = np.zeros(len(outline.vocabulary), bool)
    wanted[[outline.vocabulary[word] for word in theirs if word in outline.vocabulary]] = True
    hits = np.flatnonzero(wanted[outline.words])
    pairs = _distinct(outline.word_owner[hits].astype(np.intp) * len(wanted) + outline.words[hits])
    shared = np.bincount(pairs // max(len(wanted), 1), minlength=len(words))
    return shared / np.maximum(words, 1), shared / max(len(theirs), 1)
