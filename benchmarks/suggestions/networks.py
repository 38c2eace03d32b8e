"""Train the networks: AdamW on cross-entropy, with heavy dropout, since the labels are noisy."""

from itertools import pairwise

import numpy as np

from sixway.model.classifier import NeuralNetwork, Scale, sigmoid, squashed
from sixway.model.features import Values

MEMBERS, HIDDEN = 3, (96, 48)
STEPS, BATCH, RATE, DECAY = 1500, 256, 0.003, 0.8
DROPOUT = (0.35, 0.3)
"""Of the inputs, and of the first hidden layer."""

_MASKS = 8192


def fit_scale(features: Values) -> Scale:
    """Return the means and spreads by which features are standardised."""
    plain = squashed(features)
    return Scale(plain.mean(axis=1), plain.std(axis=1) + np.float32(0.05))


def fit_network(inputs: Values, labels: np.ndarray, weights: Values, seed: int) -> NeuralNetwork:
    """`inputs` has a row for each unit. Units are drawn in proportion to their weights."""
    inputs = np.ascontiguousarray(inputs)
    random = np.random.default_rng(seed)
    members = [_fit(inputs, labels, weights / weights.sum(), random) for _ in range(MEMBERS)]
    stacked = [np.stack(arrays) for arrays in zip(*members, strict=True)]
    return NeuralNetwork(list(zip(stacked[::2], stacked[1::2], strict=True)))


def _fit(
    inputs: Values, labels: np.ndarray, shares: Values, random: np.random.Generator
) -> list[Values]:
    sizes = [inputs.shape[1], *HIDDEN, 1]
    parameters: list[Values] = []
    for size, following in pairwise(sizes):
        start = random.normal(0, 0.6 / size**0.5, (size, following))
        parameters += [start.astype(np.float32), np.zeros((1, following), np.float32)]
    masks = [
        ((random.random((_MASKS, size)) > rate) / (1 - rate)).astype(np.float32)
        for size, rate in zip(sizes, DROPOUT, strict=False)
    ]
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    for step, batch in enumerate(random.choice(len(inputs), (STEPS, BATCH), p=shares)):
        at = random.integers(_MASKS - BATCH)
        dropped = [mask[at : at + BATCH] for mask in masks]
        gradients = _gradients(parameters, inputs[batch], labels[batch], dropped)
        rate = RATE * min((step + 1) / 50, 1 - step / STEPS)
        for value, gradient, mean, square in zip(
            parameters, gradients, means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            value -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * value)
    return parameters


def _gradients(
    parameters: list[Values], inputs: Values, labels: np.ndarray, masks: list[Values]
) -> list[Values]:
    w1, b1, w2, b2, w3, b3 = parameters
    inputs = inputs * masks[0]
    first = np.maximum(inputs @ w1 + b1, 0) * masks[1]
    second = np.maximum(first @ w2 + b2, 0)
    error3 = (sigmoid(second @ w3 + b3) - labels[:, None]) / len(labels)
    error2 = error3 @ w3.T * (second > 0)
    error1 = error2 @ w2.T * (first > 0) * masks[1]
    layers = (inputs, error1), (first, error2), (second, error3)
    return [part for fed, error in layers for part in (fed.T @ error, error.sum(axis=0)[None])]
