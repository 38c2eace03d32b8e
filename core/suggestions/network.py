"""A few small neural networks of one shape, whose answers are averaged."""

from dataclasses import dataclass

import numpy as np

from core.suggestions.scopes import Values

# A page far outside the training data counts as an extreme one, and no more than that.
_MOST_DEVIATIONS = 5


@dataclass(frozen=True)
class Network:
    centre: Values
    spread: Values
    layers: list[tuple[Values, Values]]
    """Weights in the shape (members, inputs, outputs), and biases in (members, 1, outputs)."""

    def inputs(self, features: Values) -> Values:
        """From a row for each feature to a standardised row for each unit."""
        standard = (squashed(features.T) - self.centre) / self.spread
        return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    def chances(self, features: Values) -> Values:
        signal = self.inputs(features)
        for weights, biases in self.layers[:-1]:
            signal = np.maximum(signal @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return sigmoid(signal @ weights + biases).mean(axis=0)[:, 0]


def squashed(features: Values) -> Values:
    """Shares stay nearly as they are, while counts go onto a logarithmic scale."""
    return np.copysign(np.log1p(3 * np.abs(features)), features)


def sigmoid(scores: Values) -> Values:
    return (1 + np.tanh(scores / 2)) / 2
