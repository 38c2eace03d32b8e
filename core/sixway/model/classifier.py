"""The model that gives each unit its chance of being article, and the two files that hold it.

1. Features. `features` describes each unit, and `Scale` standardises the numbers.
2. Networks. A few small neural networks of one shape judge each unit, and their answers are
   averaged. One set sees only the page. Where the six have run, a second also sees what they kept.
3. Smoothing. Each unit is drawn towards the units that are built like it.
4. Rules. Asides, a paywall's pitch, repeated texts and script data are adjusted by fixed rules.
5. Choice. `choose` turns the chances into suggested labels.

The weights are in weights.npz. The `Card`, in calibration.json, says how the model's raw scores
relate to measured ones, as found on sites that it had not seen.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sixway.content.blocks import ASIDES
from sixway.content.shells import DATA
from sixway.content.walls import is_pitch
from sixway.extractors import Contender
from sixway.model.features import Lexicon, Lexicons, Scopes, Values, page_features, vote_features
from sixway.model.outline import Outline
from sixway.scoring.counts import codes
from sixway.vocabulary import KIND_CODES, MOST, NONE, PART, WHOLE

WEIGHTS = Path(__file__).parent / "weights.npz"
CARD = Path(__file__).parent / "calibration.json"

WITH_SIX, PAGE_ONLY = "with_six", "page_only"
"""The two variants of the model: one also sees what the six kept at their defaults."""

_SMOOTHING = 0.25
"""How far each unit is drawn towards the units that are built like it."""

_PAGE_ALONE = 0.25
"""The weight of the networks that see only the page, where the six have run."""
_ASIDES = [ord(KIND_CODES[kind]) for kind in ASIDES]
_ASIDE_FACTOR, _PITCH_FACTOR, _DATA_CHANCE = 0.1, 0.02, 0.97
_LITTLE_SHOWN = 60
"""Beside this many words of shown article, the chance of script data is halved."""
_GATHERING, _LEAST_COPY = 0.6, 6
"""The likeliest copy of a text takes this share of the others' chances, from this many words."""
_LAYERS = 3
_SHARE_KEPT = np.zeros(128)
_SHARE_KEPT[codes(NONE + PART + MOST + WHOLE)] = 0, 0.25, 0.75, 1

# A page far outside the training data counts as an extreme one, and no more than that.
_MOST_DEVIATIONS = 5


@dataclass(frozen=True)
class Scale:
    """The centre and the spread of each squashed feature in the training data."""

    centre: Values
    spread: Values

    def inputs(self, features: Values) -> Values:
        """Return a standardised row for each unit, given a row for each feature."""
        rows = len(features)
        standard = (squashed(features.T) - self.centre[:rows]) / self.spread[:rows]
        return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


@dataclass(frozen=True)
class NeuralNetwork:
    """Several networks of one shape, its members, which are run together."""

    layers: list[tuple[Values, Values]]
    """Weights in the shape (members, inputs, outputs), and biases in (members, 1, outputs)."""

    def chances(self, inputs: Values) -> Values:
        """Return the members' mean chance for each unit, from the inputs that they trained on."""
        signal = inputs[:, : self.layers[0][0].shape[1]]
        for weights, biases in self.layers[:-1]:
            signal = signal @ weights
            signal += biases
            np.maximum(signal, 0, out=signal)
        weights, biases = self.layers[-1]
        return sigmoid(signal @ weights + biases).mean(axis=0)[:, 0]


@dataclass(frozen=True)
class Model:
    """All that was learnt in training."""

    lexicons: Lexicons
    scale: Scale
    networks: dict[str, NeuralNetwork]

    def chances(self, outline: Outline, six: Values | None) -> Values:
        """Return each unit's chance of being article.

        `six` is how much of each unit the six kept. Without it, the page alone is judged.
        """
        scopes = Scopes(outline)
        blocks = [page_features(outline, scopes), self.lexicons.features(outline, scopes)]
        if six is not None:
            blocks.append(vote_features(outline, scopes, six))
        inputs = self.scale.inputs(np.vstack(blocks))
        own = self.networks[PAGE_ONLY].chances(inputs)
        if six is not None:
            own = _PAGE_ALONE * own + (1 - _PAGE_ALONE) * self.networks[WITH_SIX].chances(inputs)
        chances = (1 - _SMOOTHING) * own + _SMOOTHING * scopes.mean(own)[-1]
        # Too few training pages have these kinds for a network to learn what they are.
        kinds = codes(outline.kinds)
        chances[np.isin(kinds, _ASIDES)] *= _ASIDE_FACTOR
        chances[[is_pitch(text) for text in outline.texts]] *= _PITCH_FACTOR
        chances = _gathered(chances, scopes.first_copy, outline.unit_words >= _LEAST_COPY)
        data = kinds == ord(KIND_CODES[DATA])
        if data.any():
            # Beside an article that is shown, a framework's data is mostly another page's text.
            shown = 0 if outline.head.has_body else (chances * outline.unit_words) @ ~data
            chances[data] = _DATA_CHANCE / (1 + (shown / _LITTLE_SHOWN) ** 4)
        return chances

    def save(self, path: Path) -> None:
        """Write the model as plain arrays, for `load_model`."""
        arrays: dict[str, np.ndarray] = dict(vars(self.scale))
        for name, lexicon in self.lexicons._asdict().items():
            arrays |= {f"{name}_keys": lexicon.keys, f"{name}_scores": lexicon.scores}
        for name, network in self.networks.items():
            for number, (weights, biases) in enumerate(network.layers):
                arrays |= {f"{name}_weights_{number}": weights, f"{name}_biases_{number}": biases}
        np.savez_compressed(path, allow_pickle=False, **arrays)


@dataclass(frozen=True)
class Calibration:
    """How one variant's raw scores are corrected, and how large its errors then are."""

    coefficients: list[list[float]]
    """For each score, precision and recall: how the raw terms are combined into a correction."""
    noise: list[list[float]]
    """For each score: how a page's signs give the logarithm of the factor from its raw doubt to
    the variance of its error."""
    same_site: float
    any_site: float
    """How errors correlate between pages of one site, and between any pages of one collection."""
    unproven_language: float
    unproven_kind: float
    stranger: float
    """The standard deviations of the further errors on an unproven language, on an unproven kind
    of page, and for a contender which the model was not trained on."""


@dataclass(frozen=True)
class Card:
    """What the shipped model was trained and checked on, with each variant's calibration."""

    identity: str
    """Changes with the weights and the calibration, so that stored suggestions are made again."""
    six: list[str]
    """The contenders whose output the model was trained on, in order."""
    checked: dict[str, int]
    """On how many sites the estimates were checked, for each language and unusual kind of page."""
    variants: dict[str, Calibration]

    def six_slots(self, rows: Iterable[Any]) -> list[int] | None:
        """Return the slots of exactly those six among a run's contenders, if all of them ran."""
        slots = {_spec(row): row.slot for row in rows if not row.problem}
        return [slots[spec] for spec in self.six] if slots.keys() >= set(self.six) else None

    def knows(self, row: Any) -> bool:
        """Return whether a run's contender is one of the six that the model was trained on."""
        return _spec(row) in self.six


@cache
def load_model(path: Path = WEIGHTS) -> Model:
    """Read a model from its file, which is by default the one that Sixway ships."""
    with np.load(path, allow_pickle=False) as file:
        lexicons = (Lexicon(file[f"{n}_keys"], file[f"{n}_scores"]) for n in Lexicons._fields)
        networks = {}
        for name in (WITH_SIX, PAGE_ONLY):
            networks[name] = NeuralNetwork(
                [(file[f"{name}_weights_{n}"], file[f"{name}_biases_{n}"]) for n in range(_LAYERS)]
            )
        return Model(Lexicons(*lexicons), Scale(file["centre"], file["spread"]), networks)


@cache
def load_card() -> Card:
    """Read the card of the model that Sixway ships."""
    found = json.loads(CARD.read_bytes())
    variants = {name: Calibration(**fields) for name, fields in found["variants"].items()}
    return Card(found["identity"], found["six"], found["checked"], variants)


def shares_kept(amounts: Sequence[str], units: int) -> Values:
    """Return about what share of each unit was kept, with a row for each output's amounts."""
    return _SHARE_KEPT[codes("".join(amounts))].reshape(len(amounts), units)


def choose(chances: Values, words: np.ndarray) -> np.ndarray:
    """Return which units to suggest: the likeliest, down to the highest expected F1."""
    order = np.argsort(-chances, stable=True)
    hits = np.cumsum((chances * words)[order])
    expected = hits / (np.cumsum(words[order]) + hits[-1] + 1e-9)
    return chances >= chances[order[expected.argmax()]]


def squashed(features: Values) -> Values:
    """Return the features with counts on a logarithmic scale, and shares nearly as they are."""
    return np.copysign(np.log(1 + 3 * np.abs(features)), features)


def sigmoid(scores: Values) -> Values:
    """Return the logistic function of the scores, in a form that cannot overflow."""
    return (1 + np.tanh(scores / 2)) / 2


def _gathered(chances: Values, first_copy: np.ndarray, long_enough: np.ndarray) -> Values:
    """Return the chances with those of a repeated text moved towards its likeliest copy.

    A text that a page has twice is mostly wanted once, and doubt about which copy is meant would
    lose it.
    """
    text = np.where(long_enough, first_copy, np.arange(len(chances)))
    order = np.lexsort((-chances, text))
    best = order[np.diff(text[order], prepend=-1) > 0]
    rest = np.zeros(len(chances))
    rest[text[best]] = np.bincount(text, chances)[text[best]] - chances[best]
    moved = np.zeros(len(chances))
    moved[text[best]] = np.minimum(1 - chances[best], _GATHERING * rest[text[best]])
    gathered = chances * (1 - moved / (rest + 1e-9))[text]
    gathered[best] = chances[best] + moved[text[best]]
    return gathered


def _spec(row: Any) -> str | None:
    """Return the spec of a run's contender, or None if it is a file of ready-made output."""
    if row.predictions:
        return None
    return Contender(row.extractor, row.version, tuple(sorted(row.params.items()))).spec
