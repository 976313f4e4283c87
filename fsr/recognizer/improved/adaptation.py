"""Fit the embedding to a new signer, from a few of their words."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.arrays import Floats, Ints
from fsr.features.grid import GridExtractor
from fsr.letters import Letters
from fsr.recognizer.improved.alignment import Aligner
from fsr.recognizer.improved.augmentation import GridAugmenter
from fsr.recognizer.improved.embedding import Embedding
from fsr.recognizer.improved.perceptron import Optimiser, huber
from fsr.recognizer.improved.states import TiedStates
from fsr.recognizer.recipe import Speller

_REMINDERS = 2000
_HALF_BATCH = 64
_STEPS = 200
_RATE = 1.5e-3
_AUGMENTATION = 1.0


@dataclass(frozen=True, eq=False)
class Reminders:
    """Some training frames' features, and the Gaussian of each.

    They are shown beside a new signer's, so that letters which those lack are not forgotten.
    """

    features: Floats
    gaussians: Ints

    @classmethod
    def sample(cls, features: Floats, gaussians: Ints) -> Self:
        rows = np.random.default_rng(0).permutation(len(features))[:_REMINDERS]
        return cls(features[rows], gaussians[rows])


@dataclass(frozen=True, eq=False)
class AdaptableSpeller(Speller):
    transform: Embedding
    reminders: Reminders

    def adapt(
        self, tracks: Sequence[Floats], words: Sequence[Letters], grid: GridExtractor | None
    ) -> Self:
        """Train the perceptron on, to put the signer's frames where the models expect them."""
        aligner = Aligner(TiedStates.of(self.models), words)
        labels = aligner.by_likelihood(list(map(self.transform, tracks)), self.models)
        own = Reminders(np.concatenate(tracks), labels)
        encoder = deepcopy(self.transform.encoder)
        shapes = self.models.means[:, : len(encoder.network.biases[-1])]
        augment, random = GridAugmenter(grid, _AUGMENTATION), np.random.default_rng(0)

        def draw(pool: Reminders) -> tuple[Floats, Floats]:
            rows = random.integers(len(pool.features), size=_HALF_BATCH, dtype=np.int32)
            return augment(pool.features, rows, random), shapes[pool.gaussians[rows]]

        optimiser = Optimiser(encoder.network, huber, _STEPS, _RATE)
        for _ in range(_STEPS):
            frames, targets = map(np.concatenate, zip(draw(own), draw(self.reminders), strict=True))
            optimiser.learn(encoder.standardise(frames), targets)
        return replace(self, transform=replace(self.transform, encoder=encoder))
