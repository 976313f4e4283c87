"""Train the embedding and the models in turns, each improving the other's alignment."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import median

import numpy as np

from fsr.core.arrays import Flags, Floats, Ints
from fsr.core.errors import FsrError
from fsr.features.grid import GridExtractor
from fsr.hmm.models import ModelSet
from fsr.models.examples import Example, Values
from fsr.models.hmm_model import read_hmms
from fsr.models.improved.alignment import Aligner
from fsr.models.improved.embedding import Embedding, ShapeEncoder
from fsr.models.improved.estimation import estimate_models
from fsr.models.improved.mlp import Mlp
from fsr.models.improved.model import REPLAY_FRAMES, ImprovedModel
from fsr.models.improved.shapes import ShapeLearner
from fsr.models.improved.states import TiedStates
from fsr.models.recipe import HardCase, Recipe, TrainingWarning
from fsr.models.settings import Settings
from fsr.text.letters import transitions_of
from fsr.workers import Workers

# The share of the MLP's steps in each turn. The early ones only have to find the letters.
_TURNS = (0.1, 0.15, 0.75)
_ALIGNMENTS_A_TURN = 2
# The MLP gets a copy of at most this many frames; the Gaussians see them all.
_MOST_FRAMES = 100_000
_SEQUENCES_A_BATCH = 50


class ImprovedRecipe(Recipe):
    """It trains without its engine, since HTK's isolated training cannot tie states."""

    name = variant = classifier = "improved"

    @staticmethod
    def extractor(settings: Settings) -> GridExtractor:
        return settings.grid_extractor()

    def fit(self, examples: Sequence[Example], workers: Workers) -> ImprovedModel:
        settings = self.settings.improved
        usable = [example for example in examples if len(example.values)]
        if not usable:
            raise FsrError("No training recording shows a hand. Run `fsr check` to see why.")
        sequences, words = [e.values for e in usable], [e.letters for e in usable]
        pace = median(len(e.values) / len(transitions_of(e.letters)) for e in usable)
        states = TiedStates.suiting(sorted(set().union(*words)), pace)
        aligner, (shown, features) = Aligner(states, words), _sample_frames(sequences)
        learner = ShapeLearner(features, self.front_end, len(states.alphabet), settings)

        labels = aligner.evenly(sequences)
        for share in workers.announce(_TURNS, "Training the improved recipe"):
            learner.learn(labels[shown], states.blends(), int(share * settings.steps), workers)
            embedding = Embedding(learner.encoder(labels[shown], workers), settings.deltas)
            labels, models = _realign(embedding, sequences, labels, aligner, workers)
        empty = (example for example in examples if not len(example.values))
        warnings = tuple(TrainingWarning(HardCase.NO_HAND, e.id, e.signer) for e in empty)
        replay = features[np.random.default_rng(0).permutation(len(features))[:REPLAY_FRAMES]]
        return ImprovedModel(embedding, models, replay, warnings=warnings)

    @staticmethod
    def load(arrays: Mapping[str, np.ndarray], settings: Settings, width: int) -> ImprovedModel:
        layers = range(len(settings.improved.hidden_layers) + 1)
        mlp = Mlp(*(tuple(arrays[f"{part}{n}"] for n in layers) for part in ("weight", "bias")))
        encoder = ShapeEncoder(arrays["centre"], arrays["scale"], mlp)
        embedding = Embedding(encoder, settings.improved.deltas)
        if arrays["replay"].shape[1] != width:
            raise ValueError("the replay buffer has other features")
        return ImprovedModel(embedding, read_hmms(arrays, embedding, width), arrays["replay"])

    def classify(
        self, frames: Floats, labels: Sequence[int], tested: Floats, workers: Workers
    ) -> Sequence[int]:
        # No neighbouring frames outvote a mistake here, so longer training pays.
        steps, classes = 2 * self.settings.improved.steps, max(labels) + 1
        settings = self.settings.improved.model_copy(update={"steps": steps})
        learner = ShapeLearner(frames, self.front_end, classes, settings)
        learner.learn(np.array(labels, np.int32), np.eye(classes, dtype=np.float32), steps, workers)
        return learner.classifier(tested).argmax(axis=1).tolist()


def _realign(
    embedding: Embedding,
    sequences: Sequence[Values],
    labels: Ints,
    aligner: Aligner,
    workers: Workers,
) -> tuple[Ints, ModelSet]:
    """Each frame's Gaussian under a new embedding, and the models that follow from that."""
    frames = np.empty((len(labels), embedding(np.asarray(sequences[0])).shape[1]), np.float32)
    embedded = np.split(frames, _starts(sequences))

    def embed(number: int) -> None:
        embedded[number][:] = embedding(np.asarray(sequences[number]))

    workers.local.map_in_batches(embed, range(len(sequences)), _SEQUENCES_A_BATCH)
    models = estimate_models(frames, labels, aligner.states)
    for _ in range(_ALIGNMENTS_A_TURN):
        labels = aligner.by_likelihood(embedded, models)
        models = estimate_models(frames, labels, aligner.states)
    return labels, models


def _sample_frames(sequences: Sequence[Values]) -> tuple[Flags, Floats]:
    """Which of all the sequences' frames are taken, and those frames."""
    taken = np.random.default_rng(0).permutation(sum(map(len, sequences))) < _MOST_FRAMES
    frames, filled = np.empty((taken.sum(), sequences[0].shape[1]), np.float32), 0
    for values, own in zip(sequences, np.split(taken, _starts(sequences)), strict=True):
        part = np.asarray(values)[own]
        frames[filled : filled + len(part)] = part
        filled += len(part)
    return taken, frames


def _starts(sequences: Sequence[Values]) -> list[int]:
    """Where each values but the first begins, among all frames."""
    return list(accumulate(map(len, sequences[:-1])))
