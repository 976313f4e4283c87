"""The built-in engine: HTK's training and decoding, without HTK."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress
from pathlib import Path
from typing import Self

import numpy as np

from fsr import __version__
from fsr.core.arrays import Flags, Floats
from fsr.core.errors import FsrError
from fsr.core.jit import kernel
from fsr.core.workers import Workers
from fsr.hmm.baum_welch import train_by_baum_welch
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.decoder import ExactDecoder
from fsr.hmm.engine import Hypothesis, Models, Stage, TakesOf, Utterance
from fsr.hmm.estimation import Estimate, Takes, join_takes, seven_digits
from fsr.hmm.gaussians import MixtureTiles
from fsr.hmm.grammar import Grammar
from fsr.hmm.htk.template_files import Templates, read_templates
from fsr.hmm.models import ModelSet
from fsr.hmm.network import build_network
from fsr.hmm.viterbi_training import train_by_viterbi
from fsr.io.htk.models import Hmm
from fsr.text.letters import Letters

_SEQUENCES_A_BATCH = 50
# Up to here, searching the whole network in vector steps costs no more than a beam.
_MOST_EDGES_WITHOUT_A_BEAM = 20_000


class BuiltinEngine:
    name = "builtin"
    version = __version__

    def __init__(self, templates: Templates | None = None) -> None:
        self.templates = templates or read_templates()
        if edited := self.templates.edited_grammars:
            raise FsrError(
                f"{edited[0]} has been edited, and the built-in engine makes its networks without "
                "the grammars. Use --engine htk, or undo the edit."
            )

    def require_trainable(self, prototype: Hmm, origin: Path, is_embedded: bool) -> None:
        if prototype.mixtures > 1 or prototype.leads_backwards:
            part = "mixtures" if prototype.mixtures > 1 else "an arc that leads backwards"
            raise FsrError(
                f"{origin} has {part}, from which the built-in engine cannot start a model. "
                "Use --engine htk."
            )

    def with_references(self, references: Sequence[tuple[str, Letters]]) -> Self:
        return self

    def trainer(self, title: str) -> Self:
        return self

    def variance_floor(self, sequences: Iterable[Floats], fraction: float) -> Floats:
        return variance_floor(sequences, fraction)

    def flat_start(self, sequences: Iterable[Floats], floor: Floats) -> tuple[Floats, Floats]:
        mean, variance = map(seven_digits, _moments(sequences))
        return mean, np.maximum(variance, floor)

    def initialise(self, starts: Models, takes: TakesOf, floor: Floats) -> dict[Letters, Hmm]:
        return _train(train_by_viterbi, starts, takes, floor)

    def reestimate(self, starts: Models, takes: TakesOf, floor: Floats) -> dict[Letters, Hmm]:
        return _train(train_by_baum_welch, starts, takes, floor)

    def embed(
        self,
        models: ModelSet,
        utterances: Sequence[Utterance],
        stages: Sequence[Stage],
        floor: Floats,
        workers: Workers,
    ) -> tuple[ModelSet, set[int]]:
        from fsr.hmm.embedded import train_embedded

        return train_embedded(models, utterances, stages, floor, workers.local)

    def decode(
        self, models: ModelSet, grammar: Grammar, sequences: Sequence[Floats], workers: Workers
    ) -> list[Hypothesis]:
        network = build_network(grammar, models.units, models.insertion_penalty)
        if len(network.model) > _MOST_EDGES_WITHOUT_A_BEAM:
            search = partial(_search, BeamDecoder(models.topology, network), MixtureTiles(models))
            return workers.map(search, sequences, "Decoding", _SEQUENCES_A_BATCH)
        batches = workers.batches(sequences, _SEQUENCES_A_BATCH)
        return [*chain(*workers.stream(ExactDecoder(models, network).decode, batches, "Decoding"))]


def _search(beam: BeamDecoder, tiles: MixtureTiles, frames: Floats) -> Hypothesis:
    return beam.decode(tiles.log_densities(frames))


def variance_floor(sequences: Iterable[Floats], fraction: float) -> Floats:
    return seven_digits(np.float32(fraction) * _moments(sequences)[1])


def _moments(sequences: Iterable[Floats]) -> tuple[Floats, Floats]:
    """The mean and the variance."""
    count = 0
    for frames in sequences:
        if not count:
            moments = np.zeros((2, frames.shape[1]), np.float32)
        _add_moments(frames, moments)
        count += len(frames)
    mean, mean_square = moments / np.float32(count)
    return mean, np.maximum(mean_square - mean * mean, 0)


def _train(
    method: Callable[[Estimate, Takes, Floats], Flags],
    starts: Models,
    takes: TakesOf,
    floor: Floats,
) -> dict[Letters, Hmm]:
    """All in one call of a kernel, since each call hands the interpreter lock to another thread."""
    models = Estimate.of(starts.values())
    joined = join_takes([takes[unit] for unit in starts], models.means.shape[1])
    is_trained = method(models, joined, floor)
    return dict(zip(compress(starts, is_trained), models.saved(is_trained), strict=True))


@kernel
def _add_moments(frames: Floats, moments: Floats) -> None:
    """Add each frame to the running sums of x and x², in float32 as HCompV does."""
    for frame in range(len(frames)):
        for feature in range(frames.shape[1]):
            value = frames[frame, feature]
            moments[0, feature] += value
            moments[1, feature] += value * value
