"""Fit the embedding to a new signer, from a few of their words."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.features.grid import GridExtractor
from fsr.models.improved.alignment import Aligner
from fsr.models.improved.augmentation import GridAugmenter
from fsr.models.improved.embedding import Embedding
from fsr.models.improved.mlp import Optimiser, huber
from fsr.models.improved.states import TiedStates
from fsr.models.recipe import Speller
from fsr.text.letters import Letters

REMINDERS = 2000
_STEPS, _RATE = 200, 1.5e-3
# Frames in a batch, and how strongly they are varied.
_OWN_FRAMES, _OWN_AUGMENTATION = 64, 1.0
_REMINDED_FRAMES, _REMINDED_AUGMENTATION = 192, 1.5
# A few words teach their accidents too, so the weights go only this far towards what they teach.
_TRUST = 0.8


@dataclass(frozen=True, eq=False)
class AdaptableSpeller(Speller):
    transform: Embedding
    reminders: Floats
    """Some training frames. Adaptation keeps their embedding, so that no letter is forgotten."""

    def adapt(
        self, tracks: Sequence[Floats], words: Sequence[Letters], grid: GridExtractor | None
    ) -> Self:
        """Train the MLP on, to put the signer's frames where the models expect them."""
        aligner = Aligner(TiedStates.of(self.models), words)
        labels = aligner.by_likelihood(list(map(self.transform, tracks)), self.models)
        original, encoder = self.transform.encoder, deepcopy(self.transform.encoder)
        frames = np.concatenate(tracks)
        expected = self.models.means[labels, : len(encoder.network.biases[-1])]
        vary_own = GridAugmenter(grid, _OWN_AUGMENTATION)
        vary_reminders = GridAugmenter(grid, _REMINDED_AUGMENTATION)
        random = np.random.default_rng(0)
        optimiser = Optimiser(encoder.network, huber, _STEPS, _RATE)
        for _ in range(_STEPS):
            own = random.integers(len(frames), size=_OWN_FRAMES, dtype=np.int32)
            old = random.integers(len(self.reminders), size=_REMINDED_FRAMES, dtype=np.int32)
            reminded = vary_reminders(self.reminders, old, random)
            optimiser.learn(
                encoder.standardise(np.vstack([vary_own(frames, own, random), reminded])),
                np.vstack([expected[own], original(reminded)]),
            )
        for new, before in zip(encoder.network.parts, original.network.parts, strict=True):
            new -= (1 - _TRUST) * (new - before)
        return replace(self, transform=replace(self.transform, encoder=encoder))
