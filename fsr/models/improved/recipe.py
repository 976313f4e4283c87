"""Train the embedding and the models in turns, each improving the other's alignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import median

import numpy as np

from fsr.core.arrays import Flags, Floats, Ints
from fsr.core.errors import FsrError
from fsr.features.grid import GridExtractor
from fsr.features.shelf import Track
from fsr.hmm.engine import Engine
from fsr.hmm.models import ModelSet
from fsr.models.examples import Example
from fsr.models.improved.adaptation import REMINDERS, AdaptableSpeller
from fsr.models.improved.alignment import Aligner
from fsr.models.improved.embedding import Embedding
from fsr.models.improved.estimation import estimate_models
from fsr.models.improved.shapes import ShapeLearner
from fsr.models.improved.states import TiedStates
from fsr.models.recipe import Incident, IncidentKind
from fsr.models.settings import ImprovedSettings
from fsr.text.letters import transitions_of
from fsr.workers import Workers

# The share of the MLP's steps in each turn. The early ones only have to find the letters.
_TURNS = (0.1, 0.15, 0.75)
_ALIGNMENTS_A_TURN = 2
# The MLP gets a copy of at most this many frames; the Gaussians see them all.
_MOST_FRAMES = 100_000
_TRACKS_A_BATCH = 50


@dataclass(frozen=True)
class ImprovedRecipe:
    settings: ImprovedSettings
    extractor: GridExtractor

    def fit(
        self,
        examples: Sequence[Example],
        names: Sequence[str] | None,
        engine: Engine,
        workers: Workers,
    ) -> AdaptableSpeller:
        """`engine` takes no part: HTK's isolated training cannot tie states."""
        usable = [example for example in examples if len(example.track)]
        if not usable:
            raise FsrError("No training recording shows a hand. Run `fsr check` to see why.")
        tracks, words = [e.track for e in usable], [e.letters for e in usable]
        pace = median(len(e.track) / len(transitions_of(e.letters)) for e in usable)
        states = TiedStates.suiting(sorted(set().union(*words)), pace)
        aligner, (shown, features) = Aligner(states, words), _sample_frames(tracks)
        grid = self.extractor.if_named(names)
        learner = ShapeLearner(features, grid, len(states.alphabet), self.settings)

        labels = aligner.evenly(tracks)
        for share in workers.announce(_TURNS, "Training the improved recipe"):
            learner.learn(labels[shown], states.blends(), int(share * self.settings.steps), workers)
            embedding = Embedding(learner.encoder(labels[shown], workers), self.settings.deltas)
            labels, models = _realign(embedding, tracks, labels, aligner, workers)
        incidents = tuple(
            Incident(IncidentKind.NO_HAND, example.signer, example.letters)
            for example in examples
            if not len(example.track)
        )
        reminders = features[np.random.default_rng(0).permutation(len(features))[:REMINDERS]]
        return AdaptableSpeller(embedding, models, reminders, incidents=incidents)


def _realign(
    embedding: Embedding, tracks: Sequence[Track], labels: Ints, aligner: Aligner, workers: Workers
) -> tuple[Ints, ModelSet]:
    """Each frame's Gaussian under a new embedding, and the models that follow from that."""
    frames = np.empty((len(labels), embedding(np.asarray(tracks[0])).shape[1]), np.float32)
    sequences = np.split(frames, _starts(tracks))

    def embed(number: int) -> None:
        sequences[number][:] = embedding(np.asarray(tracks[number]))

    workers.local.map_in_batches(embed, range(len(tracks)), _TRACKS_A_BATCH)
    models = estimate_models(frames, labels, aligner.states)
    for _ in range(_ALIGNMENTS_A_TURN):
        labels = aligner.by_likelihood(sequences, models)
        models = estimate_models(frames, labels, aligner.states)
    return labels, models


def _sample_frames(tracks: Sequence[Track]) -> tuple[Flags, Floats]:
    """Which of all the tracks' frames are taken, and those frames."""
    taken = np.random.default_rng(0).permutation(sum(map(len, tracks))) < _MOST_FRAMES
    frames, filled = np.empty((taken.sum(), tracks[0].shape[1]), np.float32), 0
    for track, own in zip(tracks, np.split(taken, _starts(tracks)), strict=True):
        part = np.asarray(track)[own]
        frames[filled : filled + len(part)] = part
        filled += len(part)
    return taken, frames


def _starts(tracks: Sequence[Track]) -> list[int]:
    """Where each track but the first begins, among all frames."""
    return list(accumulate(map(len, tracks[:-1])))
