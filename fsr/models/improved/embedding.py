"""From a front end's features to the few values that the Gaussians describe."""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.models.improved.mlp import Mlp

# Changes are measured from earlier frames, so that a stream never waits for the next.
_LAG = 2
# Metres by which one move over that lag differs from the move before it.
_FULL_BOUNCE = 0.01


@dataclass(frozen=True, eq=False)
class ShapeEncoder:
    """An MLP over the first `len(centre)` columns."""

    centre: Floats
    scale: Floats
    mlp: Mlp

    def standardise(self, frames: Floats) -> Floats:
        return (frames[:, : len(self.centre)] - self.centre) * self.scale

    def last_activation(self, frames: Floats) -> Floats:
        return self.mlp.activations(self.standardise(frames))[-1]

    def __call__(self, frames: Floats) -> Floats:
        return self.mlp.outputs(self.last_activation(frames))


@dataclass(frozen=True, eq=False)
class Embedding:
    """Each frame's shape along the discriminant axes; with `deltas`, how that is changing; and,
    last, the whole hand's bounce, from 0 to 1. That marks a doubled letter; steady drift has none.
    """

    encoder: ShapeEncoder
    deltas: bool

    context = 2 * _LAG

    def __call__(self, values: Floats) -> Floats:
        shapes = self.encoder(values)
        # Any columns past the encoder's are the hand's position.
        turns = _changes(_changes(values[:, len(self.encoder.centre) :]))
        turns[: self.context] = 0
        bounce = np.minimum(np.linalg.norm(turns, axis=1, keepdims=True) / _FULL_BOUNCE, 1)
        return np.hstack([shapes, *([_changes(shapes)] if self.deltas else []), bounce])


def _changes(values: Floats) -> Floats:
    return values - values[np.maximum(np.arange(len(values)) - _LAG, 0)]
