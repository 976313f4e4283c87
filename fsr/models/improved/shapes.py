"""Learn to tell hand shapes apart, from frames that are varied anew each time they are shown."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.features.grid import POSITION, GridExtractor
from fsr.models.improved.augmentation import GridAugmenter
from fsr.models.improved.discriminants import discriminant_axes
from fsr.models.improved.embedding import ShapeEncoder
from fsr.models.improved.mlp import Mlp, Optimiser, cross_entropy
from fsr.models.settings import ImprovedSettings
from fsr.workers import Workers

_BATCH = 256
_RATE = 3e-3
_BATCHES_FOR_AXES = 120


class ShapeLearner:
    """Trains `classifier` on (frames, features). `grid` is None for features of another kind."""

    def __init__(
        self, frames: Floats, grid: GridExtractor | None, classes: int, settings: ImprovedSettings
    ) -> None:
        self._frames, self._settings = frames, settings
        self._random = np.random.default_rng(settings.seed)
        self._augment = GridAugmenter(grid, settings.augmentation)
        if grid:
            # The grid's units are already alike, and its rarely covered cells must stay quiet.
            centre = frames[:, : -len(POSITION)].mean(axis=0)
            scale = np.ones_like(centre)
        else:
            centre, spread = frames.mean(axis=0), frames.std(axis=0)
            varies = frames.max(axis=0) > frames.min(axis=0)
            scale = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        network = Mlp.untrained([len(centre), *settings.hidden_layers, classes], self._random)
        self.classifier = ShapeEncoder(centre, scale, network)
        self._optimiser = Optimiser(network, cross_entropy, settings.steps, _RATE)

    def learn(self, labels: Ints, targets: Floats, steps: int, workers: Workers) -> None:
        """Take `steps` of those planned. Frame i should score as row `labels[i]` of `targets`."""
        for rows, inputs in workers.ahead(self._lesson() for _ in range(steps)):
            self._optimiser.learn(inputs, targets[labels[rows]])

    def encoder(self, labels: Ints, workers: Workers) -> ShapeEncoder:
        """The classifier with, for its last layer, the axes that best part `labels`.

        They are found on varied frames, so that they ignore what varies between hands.
        """
        batches = workers.ahead(self._batch() for _ in range(_BATCHES_FOR_AXES))
        seen = [(labels[rows], self.classifier.last_activation(varied)) for rows, varied in batches]
        classes, activations = map(np.concatenate, zip(*seen, strict=True))
        axes = discriminant_axes(activations, classes, self._settings.axes)
        return replace(self.classifier, network=self.classifier.network.with_last_layer(axes))

    def _lesson(self) -> tuple[Ints, Floats]:
        (rows, varied), dropout = self._batch(), self._settings.dropout
        inputs = self.classifier.standardise(varied)
        draws = self._random.integers(256, size=inputs.shape, dtype=np.uint8)
        inputs *= draws >= math.ceil(256 * dropout)
        inputs *= 1 / (1 - dropout)
        return rows, inputs

    def _batch(self) -> tuple[Ints, Floats]:
        rows = self._random.integers(len(self._frames), size=_BATCH, dtype=np.int32)
        return rows, self._augment(self._frames, rows, self._random)


def classify_shapes(
    frames: Floats,
    labels: Sequence[int],
    tested: Floats,
    grid: GridExtractor,
    settings: ImprovedSettings,
    workers: Workers,
) -> Ints:
    """The class of each tested frame, on its own, after training on labelled frames."""
    classes = max(labels) + 1
    # No neighbouring frames outvote a mistake here, so longer training pays.
    settings = settings.model_copy(update={"steps": 2 * settings.steps})
    learner = ShapeLearner(frames, grid, classes, settings)
    targets = np.eye(classes, dtype=np.float32)
    learner.learn(np.array(labels, np.int32), targets, settings.steps, workers)
    return learner.classifier(tested).argmax(axis=1).astype(np.int32)
