"""A small multilayer perceptron (MLP), and training it by AdamW."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise, starmap, takewhile
from operator import iadd
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import reordering_kernel
from fsr.core.workers import Workers

Loss = Callable[[Floats, np.ndarray], Floats]
"""A loss's gradient with respect to the outputs, given the outputs and their targets."""
Batches = Callable[[np.random.Generator, int], Iterator[tuple[Floats, np.ndarray]]]
"""Endless batches of inputs and targets, of a given size."""

BATCH = 256
_RATE, _WARM_UP = 3e-3, 0.1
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

    def gradients(self, inputs: Floats, targets: np.ndarray, loss: Loss) -> list[Floats]:
        """Of the mean loss, with respect to each of `parts`."""
        layers = self.activations(inputs)
        errors = [loss(self.outputs(layers[-1]), targets) / len(inputs)]
        for layer, weight in zip(layers[:0:-1], self.weights[:0:-1], strict=True):
            errors.insert(0, (errors[0] @ weight.T) * (layer > 0))
        of_weights = list(map(np.matmul, map(np.transpose, layers), errors))
        return [*of_weights, *(error.sum(axis=0) for error in errors)]


@dataclass(frozen=True, eq=False)
class ScaledMlp:
    """An MLP of standardised inputs."""

    centre: Floats
    scale: Floats
    mlp: Mlp

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Self:
        layers = list(takewhile(lambda layer: f"{prefix}weight{layer}" in arrays, count()))
        parts = (tuple(arrays[f"{prefix}{part}{n}"] for n in layers) for part in ("weight", "bias"))
        return cls(arrays[f"{prefix}centre"], arrays[f"{prefix}scale"], Mlp(*parts))

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {
            f"{prefix}centre": self.centre,
            f"{prefix}scale": self.scale,
            **{f"{prefix}weight{layer}": weight for layer, weight in enumerate(self.mlp.weights)},
            **{f"{prefix}bias{layer}": bias for layer, bias in enumerate(self.mlp.biases)},
        }

    def standardise(self, inputs: Floats) -> Floats:
        return (inputs - self.centre) * self.scale

    def __call__(self, inputs: Floats) -> Floats:
        return self.mlp.outputs(self.mlp.activations(self.standardise(inputs))[-1])


def log_softmax(outputs: Floats) -> Floats:
    outputs = outputs - outputs.max(axis=1, keepdims=True)
    return outputs - np.log(np.exp(outputs).sum(axis=1, keepdims=True))


def cross_entropy(outputs: Floats, labels: Ints) -> Floats:
    """The `Loss` of class scores against labels, which are smoothed a little."""
    errors = np.exp(log_softmax(outputs)) - _LABEL_SMOOTHING / outputs.shape[1]
    errors[np.arange(len(labels)), labels] -= 1 - _LABEL_SMOOTHING
    return errors


def huber(outputs: Floats, targets: Floats) -> Floats:
    """The `Loss` of squared errors, which grows only linearly far from the target."""
    return (outputs - targets).clip(-_HUBER_LIMIT, _HUBER_LIMIT)


class Optimiser:
    """Trains a network in place, at a rate that rises to `rate` and falls over `steps`.

    The share `dropout` of its inputs is hidden.
    """

    def __init__(
        self,
        network: ScaledMlp,
        steps: int,
        dropout: float,
        random: np.random.Generator,
        rate: float = _RATE,
        loss: Loss = cross_entropy,
    ) -> None:
        self._network, self._dropout, self._random = network, dropout, random
        self._loss, self._steps, self._rate = loss, steps, rate
        self._step = 0
        self._parameters = network.mlp.parts
        self._moments = [np.zeros((2, part.size), np.float32) for part in self._parameters]

    def learn(self, inputs: Floats, targets: np.ndarray) -> None:
        self._descend(self._gradients(self._random, inputs, targets))

    def learn_in_halves(self, batches: Batches, steps: Iterable[int], workers: Workers) -> None:
        """Two cores each take half a batch. One core takes both, and gives the same network."""

        def gradients(random: np.random.Generator) -> Iterator[list[Floats]]:
            return starmap(partial(self._gradients, random), batches(random, BATCH // 2))

        halves = [partial(next, gradients(random)) for random in self._random.spawn(2)]
        for _ in steps:
            first, second = workers.both(*halves)
            self._descend([*map(iadd, first, second)])  # Adam's steps ignore the factor of two.

    def _gradients(
        self, random: np.random.Generator, inputs: Floats, targets: np.ndarray
    ) -> list[Floats]:
        inputs = self._network.standardise(inputs)
        inputs *= random.integers(256, size=inputs.shape, dtype=np.uint8) >= 256 * self._dropout
        inputs *= 1 / (1 - self._dropout)
        return self._network.mlp.gradients(inputs, targets, self._loss)

    def _descend(self, gradients: Sequence[Floats]) -> None:
        self._step += 1
        progress = self._step / (self._steps + 1)
        rate = self._rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        unbiased = (1 - _SQUARE_MOMENTUM**self._step) ** 0.5 / (1 - _MOMENTUM**self._step)
        step, kept = np.float32(rate * unbiased), np.float32(1 - rate * _WEIGHT_DECAY)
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
        square = gradient * gradient
        squares[index] += np.float32(1 - _SQUARE_MOMENTUM) * (square + tiny - squares[index])
        size = np.sqrt(squares[index]) + np.float32(1e-8)
        values[index] = values[index] * kept - step * means[index] / size
