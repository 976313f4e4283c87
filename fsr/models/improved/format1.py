"""The improved models of format 1: an embedding of one hand's shapes, and its Gaussians."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.frontends.shapes import independent_draws
from fsr.models.confidence import Calibration
from fsr.models.hmm_model import HmmModel, Observations, read_hmms
from fsr.models.improved.mlp import Optimiser, ScaledMlp, huber
from fsr.models.improved.replay import Replay
from fsr.models.improved.takes import Take
from fsr.models.settings import Settings
from fsr.text.letters import Letters

_LAG = 2
# Metres by which one move over that lag differs from the move before it.
_FULL_BOUNCE = 0.01
_PLAINLY = 1.5
_STEPS, _RATE = 200, 1.5e-3
# Frames in a batch, and how strongly they are varied.
_OWN, _REPLAYED = (64, 1.0), (192, 1.5)
# A few words teach their accidents too, so the weights go only this far towards what they teach.
_TRUST = 0.8


@dataclass(frozen=True, eq=False)
class Embedding:
    """Each frame's shape along some axes; with `deltas`, its change; and the hand's bounce."""

    front_end: FrontEnd
    network: ScaledMlp
    letters: Floats
    """Where each letter's shape lies."""
    deltas: bool
    replay: Replay

    context, lag, lowered_by = 32, 0, np.inf

    def __call__(self, values: Floats) -> Floats:
        shapes, path = self.front_end.split(values)
        embedded, turns = self.network(self.as_trained(shapes)), _changes(_changes(path))
        turns[: 2 * _LAG] = 0
        bounce = np.minimum(np.linalg.norm(turns, axis=1, keepdims=True) / _FULL_BOUNCE, 1)
        return np.hstack([embedded, *([_changes(embedded)] if self.deltas else []), bounce])

    def observe(self, values: Floats) -> Observations:
        return Observations(self(values), np.arange(len(values)))

    def as_trained(self, shapes: Floats) -> Floats:
        """The shapes or, if those are plainly the other hand's, their mirror images.

        The network cannot tell, since it puts any shape near some letter.
        """
        mirrored = self.front_end.mirror(shapes)
        own, other = (self.replay.misfit(hand) for hand in (shapes, mirrored))
        return mirrored if own > _PLAINLY * other else shapes


@dataclass(frozen=True, eq=False)
class EmbeddingModel(HmmModel):
    transform: Embedding

    calibration = Calibration(scale=0.15, unlisted=-6)

    @staticmethod
    def front_end(settings: Settings, description: CorpusDescription) -> FrontEnd:
        return settings.grid_front_end(description, settings.hand.lowered_by)

    @classmethod
    def load(
        cls,
        arrays: Mapping[str, np.ndarray],
        settings: Settings,
        front_end: FrontEnd,
        width: int,
    ) -> Self:
        network, letters = ScaledMlp.load(arrays), len(np.unique(arrays["gaussians"][:, 0]))
        means = arrays["means"][:letters, : len(network.mlp.biases[-1])]
        if "replay" in arrays:  # Training frames, which no later file may pass on.
            shapes = front_end.split(arrays["replay"])[0]
            replay = Replay.of(shapes, _distances(network(shapes), means).argmin(axis=1))
        else:
            replay = Replay.load(arrays, width - front_end.position_columns)
        embedding = Embedding(front_end, network, means, settings.improved.deltas, replay)
        return cls(embedding, read_hmms(arrays, embedding, width))

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | self.transform.network.arrays() | self.transform.replay.arrays()

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self:
        """Train on, to put the signer's frames on their letters and keep the others in place."""
        embedding, alphabet = self.transform, tuple(sorted(self.alphabet))
        front_end, takes = embedding.front_end, []
        for values, word in zip(sequences, words, strict=True):
            shapes = embedding.as_trained(front_end.split(values)[0])
            take = Take.evenly("", word, shapes, alphabet)
            distances = _distances(embedding.network(shapes), embedding.letters)
            takes.append(take.aligned(-distances) if take.can_align else take)
        own = np.concatenate([take.values for take in takes])
        expected = embedding.letters[np.concatenate([take.labels for take in takes])]
        random, network = np.random.default_rng(0), deepcopy(embedding.network)

        def varied(shapes: Floats, count: int, strength: float) -> tuple[np.ndarray, Floats]:
            rows = random.integers(len(shapes), size=count)
            return rows, front_end.augment(shapes[rows], independent_draws(random, count, strength))

        known, _ = embedding.replay.draw(random)
        optimiser = Optimiser(network, _STEPS, 0, random, _RATE, huber)
        for _ in range(_STEPS):
            (rows, new), (_, old) = varied(own, *_OWN), varied(known, *_REPLAYED)
            optimiser.learn(
                np.vstack([new, old]), np.vstack([expected[rows], embedding.network(old)])
            )
        for after, before in zip(network.mlp.parts, embedding.network.mlp.parts, strict=True):
            after -= (1 - _TRUST) * (after - before)
        return replace(self, transform=replace(embedding, network=network))


def _distances(embedded: Floats, letters: Floats) -> Floats:
    return ((embedded[:, None] - letters) ** 2).sum(axis=2)


def _changes(values: Floats) -> Floats:
    return values - values[np.maximum(np.arange(len(values)) - _LAG, 0)]
