"""Learn to tell hand shapes apart, from frames that are varied anew each time they are shown."""

import math
from dataclasses import replace

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.frontends import FrontEnd
from fsr.models.improved.discriminants import discriminant_axes
from fsr.models.improved.embedding import ShapeEncoder
from fsr.models.improved.mlp import Mlp, Optimiser, cross_entropy
from fsr.models.settings import ImprovedSettings
from fsr.workers import Workers

_BATCH = 256
_RATE = 3e-3
_BATCHES_FOR_AXES = 120


class ShapeLearner:
    """Trains `classifier` on the (frames, features) that `front_end` gave."""

    def __init__(
        self, frames: Floats, front_end: FrontEnd, classes: int, settings: ImprovedSettings
    ) -> None:
        self._frames, self._front_end, self._settings = frames, front_end, settings
        self._random = np.random.default_rng(settings.seed)
        if front_end.has_like_units:
            # Scaling would amplify what hardly varies, such as the grid's rarely covered cells.
            centre = frames[:, : -front_end.position_columns].mean(axis=0)
            scale = np.ones_like(centre)
        else:
            centre, spread = frames.mean(axis=0), frames.std(axis=0)
            varies = frames.max(axis=0) > frames.min(axis=0)
            scale = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        mlp = Mlp.untrained([len(centre), *settings.hidden_layers, classes], self._random)
        self.classifier = ShapeEncoder(centre, scale, mlp)
        self._optimiser = Optimiser(mlp, cross_entropy, settings.steps, _RATE)

    def learn(self, labels: Ints, targets: Floats, steps: int, workers: Workers) -> None:
        """Take `steps` of those planned. Frame i should score as row `labels[i]` of `targets`."""
        for rows, inputs in workers.ahead(self._training_batch() for _ in range(steps)):
            self._optimiser.learn(inputs, targets[labels[rows]])

    def encoder(self, labels: Ints, workers: Workers) -> ShapeEncoder:
        """The classifier with, for its last layer, the axes that best part `labels`.

        They are found on varied frames, so that they ignore what varies between hands.
        """
        batches = workers.ahead(self._batch() for _ in range(_BATCHES_FOR_AXES))
        seen = [(labels[rows], self.classifier.last_activation(varied)) for rows, varied in batches]
        classes, activations = map(np.concatenate, zip(*seen, strict=True))
        axes = discriminant_axes(activations, classes, self._settings.axes)
        return replace(self.classifier, mlp=self.classifier.mlp.with_last_layer(axes))

    def _training_batch(self) -> tuple[Ints, Floats]:
        (rows, varied), dropout = self._batch(), self._settings.dropout
        inputs = self.classifier.standardise(varied)
        draws = self._random.integers(256, size=inputs.shape, dtype=np.uint8)
        inputs *= draws >= math.ceil(256 * dropout)
        inputs *= 1 / (1 - dropout)
        return rows, inputs

    def _batch(self) -> tuple[Ints, Floats]:
        rows = self._random.integers(len(self._frames), size=_BATCH, dtype=np.int32)
        strength = self._settings.augmentation
        return rows, self._front_end.augment(self._frames, rows, strength, self._random)
