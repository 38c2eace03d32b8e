"""What class names, words and whole phrases have meant on other sites."""

from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np

from sixway.model.features import stack
from sixway.model.outline import Keys, Outline
from sixway.model.scopes import Scopes, Values

PHRASE_CHARS = 60


@dataclass(frozen=True)
class Lexicon:
    keys: Keys
    """Sorted. Only checksums are kept, never the text."""
    scores: Values
    """Two rows: how much more often than usual a key marks the article, and how much more often
    than a simple guess expects."""

    def look_up(self, keys: Keys) -> Values:
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return self.scores.take(places, axis=1) * (self.keys[places] == keys)


class Lexicons(NamedTuple):
    names: Lexicon
    words: Lexicon
    phrases: Lexicon

    def features(self, outline: Outline, scopes: Scopes) -> Values:
        names = _name_features(outline, scopes, self.names)
        return np.vstack([names, _word_features(outline, scopes, self.words, self.phrases)])


def phrase_keys(outline: Outline) -> Keys:
    """A short unit as a whole, and a long one by its opening."""
    phrases = (text if len(text) < PHRASE_CHARS else text[:12] for text in outline.texts)
    return np.array([crc32(phrase.lower().encode()) for phrase in phrases], np.uint32)


def _name_features(outline: Outline, scopes: Scopes, names: Lexicon) -> Values:
    elements = outline.elements
    scores = names.look_up(elements.names)
    starts = np.searchsorted(elements.name_owner, np.arange(len(elements.parent)))
    low, high = (pick.reduceat(scores, starts, axis=1) for pick in (np.minimum, np.maximum))
    # What a wrapper around most of the page is called says little about any one unit.
    telling = scopes.element_chars < 0.8 * scopes.running[-1]
    telling[0] = False
    both = (low + high) * telling
    leaf = outline.leaf
    return stack(
        scopes.count,
        *((low + high)[:, level] for level in (leaf, outline.block, *scopes.levels[:2])),
        scopes.down_the_tree(low * telling, np.minimum)[:, leaf],
        scopes.down_the_tree(high * telling, np.maximum)[:, leaf],
        scopes.down_the_tree(both, np.minimum)[:, leaf],
        scopes.down_the_tree(both, np.maximum)[:, leaf],
        total := scopes.down_the_tree(both, np.add)[:, leaf],
        total / (elements.depth[leaf] + 1),
        total - scopes.page_mean(total)[:, None],
    )


def _word_features(outline: Outline, scopes: Scopes, words: Lexicon, phrases: Lexicon) -> Values:
    count, owner = scopes.count, outline.word_owner
    scores = words.look_up(outline.word_keys).take(outline.words, axis=1)
    length = np.bincount(owner, minlength=count) + 1
    means = np.array([np.bincount(owner, row, count) for row in scores]) / length
    warnings = np.bincount(owner, np.minimum(scores[0], 0) ** 2, count) / np.sqrt(length)
    phrase = phrases.look_up(phrase_keys(outline))
    return stack(
        count,
        means,
        warnings,
        phrase,
        *(row[:, opener] for row in (means, phrase) for opener in (scopes.heading, scopes.chapter)),
        *(scopes.mean(row)[[0, 1, 3, 5, 9]] for row in means),
        means[:, scopes.start[1]],
        means[:, scopes.start[3]],
        scopes.page_mean(means)[:, None],
    )
