"""A small multilayer perceptron (MLP), and training it by AdamW."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import reordering_kernel

Loss = Callable[[Floats, Floats], Floats]
"""A loss's gradient with respect to the outputs, given the outputs and their targets."""

_WARM_UP = 0.1
_WEIGHT_DECAY = 0.02
_LABEL_SMOOTHING = 0.05
_HUBER_LIMIT = 3
_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99


@dataclass(frozen=True, eq=False)
class Mlp:
    """Rectified layers, and a last linear one."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    @classmethod
    def untrained(cls, sizes: Sequence[int], random: np.random.Generator) -> Self:
        weights = (random.normal(0, (2 / a) ** 0.5, (a, b)) for a, b in pairwise(sizes))
        return cls(
            tuple(weight.astype(np.float32) for weight in weights),
            tuple(np.zeros(size, np.float32) for size in sizes[1:]),
        )

    @property
    def parts(self) -> list[Floats]:
        return [*self.weights, *self.biases]

    def activations(self, inputs: Floats) -> list[Floats]:
        """The inputs, and each rectified layer's response to them."""
        layers = [inputs]
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            response = layers[-1] @ weight
            response += bias
            layers.append(np.maximum(response, 0, out=response))
        return layers

    def outputs(self, last_activation: Floats) -> Floats:
        return last_activation @ self.weights[-1] + self.biases[-1]

    def with_last_layer(self, weight: Floats) -> Self:
        bias = np.zeros(weight.shape[1], np.float32)
        return type(self)((*self.weights[:-1], weight), (*self.biases[:-1], bias))

    def gradients(self, inputs: Floats, targets: Floats, loss: Loss) -> list[Floats]:
        """Of the mean loss, with respect to each of `parts`."""
        layers = self.activations(inputs)
        errors = [loss(self.outputs(layers[-1]), targets) / len(inputs)]
        for layer, weight in zip(layers[:0:-1], self.weights[:0:-1], strict=True):
            errors.insert(0, (errors[0] @ weight.T) * (layer > 0))
        of_weights = list(map(np.matmul, map(np.transpose, layers), errors))
        return [*of_weights, *(error.sum(axis=0) for error in errors)]


def cross_entropy(outputs: Floats, targets: Floats) -> Floats:
    """The `Loss` of class scores against probabilities, which are smoothed a little."""
    probabilities = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities - (1 - _LABEL_SMOOTHING) * targets - _LABEL_SMOOTHING / targets.shape[1]


def huber(outputs: Floats, targets: Floats) -> Floats:
    """The `Loss` of squared errors, which grows only linearly far from the target."""
    return (outputs - targets).clip(-_HUBER_LIMIT, _HUBER_LIMIT)


class Optimiser:
    """Trains an MLP in place, at a rate that rises to `rate` and falls over `steps`."""

    def __init__(self, mlp: Mlp, loss: Loss, steps: int, rate: float) -> None:
        self._mlp, self._loss, self._steps, self._rate = mlp, loss, steps, rate
        self._step = 0
        self._parameters = mlp.parts
        self._moments = [np.zeros((2, part.size), np.float32) for part in self._parameters]

    def learn(self, inputs: Floats, targets: Floats) -> None:
        self._step += 1
        progress = self._step / (self._steps + 1)
        rate = self._rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        unbiased = (1 - _SQUARE_MOMENTUM**self._step) ** 0.5 / (1 - _MOMENTUM**self._step)
        step, kept = np.float32(rate * unbiased), np.float32(1 - rate * _WEIGHT_DECAY)
        gradients = self._mlp.gradients(inputs, targets, self._loss)
        for part, gradient, moments in zip(self._parameters, gradients, self._moments, strict=True):
            flat = part.reshape(-1, copy=False)
            _adam(flat, gradient.ravel(), moments[0], moments[1], step, kept)


@reordering_kernel
def _adam(
    values: Floats,
    gradients: Floats,
    means: Floats,
    squares: Floats,
    step: np.float32,
    kept: np.float32,
) -> None:
    # Without this, the moments of a unit that never fires decay into slow denormal numbers.
    tiny = np.float32(1e-20)
    for index in range(len(values)):
        gradient = gradients[index]
        means[index] += np.float32(1 - _MOMENTUM) * (gradient + tiny - means[index])
        squares[index] += np.float32(1 - _SQUARE_MOMENTUM) * (gradient**2 + tiny - squares[index])
        size = np.sqrt(squares[index]) + np.float32(1e-8)
        values[index] = values[index] * kept - step * means[index] / size
