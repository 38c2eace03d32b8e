"""From a page to each unit's chance of being article, and the file that holds the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sixway.content.data_article import DATA
from sixway.content.parts import ASIDES
from sixway.model.calibration import PAGE_ONLY, WITH_SIX
from sixway.model.features import page_features, vote_features
from sixway.model.lexicon import Lexicon, Lexicons
from sixway.model.network import Network, Scale
from sixway.model.outline import Outline
from sixway.model.scopes import Scopes, Values
from sixway.scoring.unit_counts import codes
from sixway.vocabulary import KIND_CODES, MOST, NONE, PART, WHOLE

WEIGHTS = Path(__file__).parent / "weights.npz"
SMOOTHING = 0.25
"""How far each unit is drawn towards the units that are built like it."""

_PAGE_ALONE = 0.25
"""The weight of the networks that see only the page, where the six have run."""
_ASIDES = [ord(KIND_CODES[kind]) for kind in ASIDES]
_ASIDE_FACTOR, _DATA_CHANCE = 0.1, 0.97
_LITTLE_SHOWN = 60
"""In words."""
_GATHERING, _LEAST_COPY = 0.6, 6
_LAYERS = 3
_SHARE_KEPT = np.zeros(128)
_SHARE_KEPT[codes(NONE + PART + MOST + WHOLE)] = 0, 0.25, 0.75, 1


@dataclass(frozen=True)
class Model:
    lexicons: Lexicons
    scale: Scale
    networks: dict[str, Network]

    def chances(self, outline: Outline, six: Values | None) -> Values:
        """`six` is how much of each unit the six kept; without it, the page alone is judged."""
        scopes = Scopes(outline)
        blocks = [page_features(outline, scopes), self.lexicons.features(outline, scopes)]
        blocks += [] if six is None else [vote_features(outline, scopes, six)]
        inputs = self.scale.inputs(np.vstack(blocks))
        own = self.networks[PAGE_ONLY].chances(inputs)
        if six is not None:
            own = _PAGE_ALONE * own + (1 - _PAGE_ALONE) * self.networks[WITH_SIX].chances(inputs)
        chances = (1 - SMOOTHING) * own + SMOOTHING * scopes.mean(own)[-1]
        # Too few training pages have these kinds for a network to learn what they are.
        kinds = codes(outline.kinds)
        chances[np.isin(kinds, _ASIDES)] *= _ASIDE_FACTOR
        chances = _gathered(chances, scopes.first_copy, outline.unit_words >= _LEAST_COPY)
        if (data := kinds == ord(KIND_CODES[DATA])).any():
            # Beside an article that is shown, a framework's data is mostly another page's text.
            shown = 0 if outline.head.has_body else (chances * outline.unit_words) @ ~data
            chances[data] = _DATA_CHANCE / (1 + (shown / _LITTLE_SHOWN) ** 4)
        return chances

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = dict(vars(self.scale))
        for name, lexicon in self.lexicons._asdict().items():
            arrays |= {f"{name}_keys": lexicon.keys, f"{name}_scores": lexicon.scores}
        for name, network in self.networks.items():
            for number, (weights, biases) in enumerate(network.layers):
                arrays |= {f"{name}_weights_{number}": weights, f"{name}_biases_{number}": biases}
        np.savez_compressed(path, allow_pickle=False, **arrays)


def _gathered(chances: Values, first_copy: np.ndarray, long_enough: np.ndarray) -> Values:
    """A text that a page has twice is mostly wanted once. Doubt about which copy is meant would
    lose it, so the likeliest copy draws on the others' chances."""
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


@cache
def load_model(path: Path = WEIGHTS) -> Model:
    with np.load(path, allow_pickle=False) as file:
        lexicons = (Lexicon(file[f"{n}_keys"], file[f"{n}_scores"]) for n in Lexicons._fields)
        networks = {
            name: Network(
                [(file[f"{name}_weights_{n}"], file[f"{name}_biases_{n}"]) for n in range(_LAYERS)],
            )
            for name in (WITH_SIX, PAGE_ONLY)
        }
        return Model(Lexicons(*lexicons), Scale(file["centre"], file["spread"]), networks)


def shares_kept(amounts: Sequence[str], units: int) -> Values:
    return _SHARE_KEPT[codes("".join(amounts))].reshape(len(amounts), units)


def choose(chances: Values, words: np.ndarray) -> np.ndarray:
    """The likeliest units, down to the cut-off that gives this page the highest expected F1."""
    order = np.argsort(-chances, stable=True)
    hits = np.cumsum((chances * words)[order])
    expected = hits / (np.cumsum(words[order]) + hits[-1] + 1e-9)
    return chances >= chances[order[expected.argmax()]]
