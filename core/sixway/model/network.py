"""A few small neural networks of one shape, whose answers are averaged."""

from dataclasses import dataclass

import numpy as np

from sixway.model.scopes import Values

# A page far outside the training data counts as an extreme one, and no more than that.
_MOST_DEVIATIONS = 5


@dataclass(frozen=True)
class Scale:
    centre: Values
    spread: Values

    def inputs(self, features: Values) -> Values:
        """From a row for each feature to a standardised row for each unit."""
        rows = len(features)
        standard = (squashed(features.T) - self.centre[:rows]) / self.spread[:rows]
        return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


@dataclass(frozen=True)
class Network:
    layers: list[tuple[Values, Values]]
    """Weights in the shape (members, inputs, outputs), and biases in (members, 1, outputs)."""

    def chances(self, inputs: Values) -> Values:
        """It reads as many of the first inputs as it was trained on."""
        signal = inputs[:, : self.layers[0][0].shape[1]]
        for weights, biases in self.layers[:-1]:
            signal = signal @ weights
            signal += biases
            np.maximum(signal, 0, out=signal)
        weights, biases = self.layers[-1]
        return sigmoid(signal @ weights + biases).mean(axis=0)[:, 0]


def squashed(features: Values) -> Values:
    """Shares stay nearly as they are, while counts go onto a logarithmic scale."""
    return np.copysign(np.log(1 + 3 * np.abs(features)), features)


def sigmoid(scores: Values) -> Values:
    return (1 + np.tanh(scores / 2)) / 2
