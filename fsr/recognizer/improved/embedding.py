"""From an extractor's features to the few values that the Gaussians describe."""

from dataclasses import dataclass

import numpy as np

from fsr.arrays import Floats
from fsr.recognizer.improved.perceptron import Perceptron

# Changes are measured from earlier frames, so that a stream never waits for the next.
_DELTA_LAG, _TRAVEL_LAG = 2, 4
_FULL_TRAVEL = 0.014


@dataclass(frozen=True, eq=False)
class ShapeEncoder:
    """A perceptron over a track's first `len(centre)` columns."""

    centre: Floats
    scale: Floats
    network: Perceptron

    def standardise(self, frames: Floats) -> Floats:
        return (frames[:, : len(self.centre)] - self.centre) * self.scale

    def last_activation(self, frames: Floats) -> Floats:
        return self.network.activations(self.standardise(frames))[-1]

    def __call__(self, frames: Floats) -> Floats:
        return self.network.outputs(self.last_activation(frames))


@dataclass(frozen=True, eq=False)
class Embedding:
    """Each frame's shape along the discriminant axes; with `deltas`, how that is changing; and,
    last, how far the whole hand travels, from 0 to 1. Travel is what marks a doubled letter.
    """

    encoder: ShapeEncoder
    deltas: bool

    context = max(_DELTA_LAG, _TRAVEL_LAG)

    def __call__(self, track: Floats) -> Floats:
        shapes = self.encoder(track)
        # Only the grid has columns past the encoder's: the hand's position.
        moves = _changes(track[:, len(self.encoder.centre) :], _TRAVEL_LAG)
        travel = np.minimum(np.linalg.norm(moves, axis=1, keepdims=True) / _FULL_TRAVEL, 1)
        return np.hstack([shapes, *([_changes(shapes, _DELTA_LAG)] if self.deltas else []), travel])


def _changes(values: Floats, lag: int) -> Floats:
    return values - values[np.maximum(np.arange(len(values)) - lag, 0)]
