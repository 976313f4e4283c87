"""The improved recipe's model, and fitting it to a new signer from a few of their words."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends import FrontEnd
from fsr.models.hmm_model import HmmModel
from fsr.models.improved.alignment import Aligner
from fsr.models.improved.embedding import Embedding
from fsr.models.improved.mlp import Optimiser, huber
from fsr.models.improved.states import TiedStates
from fsr.text.letters import Letters

REPLAY_FRAMES = 2000
_STEPS, _RATE = 200, 1.5e-3
# Frames in a batch, and how strongly they are varied.
_OWN_FRAMES, _OWN_AUGMENTATION = 64, 1.0
_REPLAYED_FRAMES, _REPLAYED_AUGMENTATION = 192, 1.5
# A few words teach their accidents too, so the weights go only this far towards what they teach.
_TRUST = 0.8


@dataclass(frozen=True, eq=False)
class ImprovedModel(HmmModel):
    transform: Embedding
    replay: Floats
    """Some training frames. Adaptation keeps their embedding, so that no letter is forgotten."""

    acoustic_scale = 0.15  # Fitted on the synthetic dev split.

    def arrays(self) -> dict[str, np.ndarray]:
        encoder = self.transform.encoder
        return super().arrays() | {
            "centre": encoder.centre,
            "scale": encoder.scale,
            **{f"weight{layer}": weight for layer, weight in enumerate(encoder.mlp.weights)},
            **{f"bias{layer}": bias for layer, bias in enumerate(encoder.mlp.biases)},
            "replay": self.replay,
        }

    def adapt(
        self, sequences: Sequence[Floats], words: Sequence[Letters], front_end: FrontEnd
    ) -> Self:
        """Train the MLP on, to put the signer's frames where the models expect them."""
        aligner = Aligner(TiedStates.of(self.hmms), words)
        labels = aligner.by_likelihood(list(map(self.transform, sequences)), self.hmms)
        original, encoder = self.transform.encoder, deepcopy(self.transform.encoder)
        frames = np.concatenate(sequences)
        expected = self.hmms.means[labels, : len(encoder.mlp.biases[-1])]
        random = np.random.default_rng(0)
        optimiser = Optimiser(encoder.mlp, huber, _STEPS, _RATE)
        for _ in range(_STEPS):
            own = random.integers(len(frames), size=_OWN_FRAMES, dtype=np.int32)
            old = random.integers(len(self.replay), size=_REPLAYED_FRAMES, dtype=np.int32)
            replayed = front_end.augment(self.replay, old, _REPLAYED_AUGMENTATION, random)
            varied = front_end.augment(frames, own, _OWN_AUGMENTATION, random)
            optimiser.learn(
                encoder.standardise(np.vstack([varied, replayed])),
                np.vstack([expected[own], original(replayed)]),
            )
        for new, before in zip(encoder.mlp.parts, original.mlp.parts, strict=True):
            new -= (1 - _TRUST) * (new - before)
        return replace(self, transform=replace(self.transform, encoder=encoder))
