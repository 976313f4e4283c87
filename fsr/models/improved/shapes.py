"""The shape network tells letters and an idle hand apart, in single frames of either hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.workers import Workers
from fsr.frontends.base import FrontEnd
from fsr.frontends.shapes import independent_draws
from fsr.models.improved.mlp import BATCH, Mlp, Optimiser, ScaledMlp, log_softmax
from fsr.models.improved.novelty import Novelty
from fsr.models.improved.replay import Replay, disguised
from fsr.models.improved.takes import Take
from fsr.models.settings import ImprovedSettings

# The share of the steps in each turn. After each, words and transitions are aligned again.
_TURNS = (0.1, 0.15, 0.75)
_SHARD_SHARE = 0.5  # More steps for each further shard of a large corpus.
_FRAMES_FOR_SCALE = 4000
_REMEMBERED_FRAMES, _REMEMBERED_STRENGTH = 200, 0.3
_NOVELTY_STRENGTH = 0.5
_ADAPTING_STEPS = 250
_OWN_SHARE = 0.6  # Of a batch, if the new signer shows every letter.
# An idle hand weighs less than a letter, so that a letter which looks like one still wins.
_IDLE_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Frames:
    """Labelled shapes to draw from."""

    shapes: Floats
    labels: Ints
    weights: np.ndarray

    @classmethod
    def of(cls, takes: Sequence[Take], front_end: FrontEnd) -> Self:
        """A take weighs as the root of its length: 100 frames are worth ten still pictures."""
        lengths = np.array([len(take.values) for take in takes])
        return cls(
            np.concatenate([front_end.split(take.values)[0] for take in takes]),
            np.concatenate([take.labels for take in takes]),
            (lengths**-0.5).repeat(lengths),
        )

    def with_idle(self, shapes: Floats | None, letters: int) -> Self:
        """With these as one more class, after the letters."""
        if shapes is None:
            return self
        weight = _IDLE_WEIGHT * self.weights.sum() / letters / len(shapes)
        return type(self)(
            np.vstack([self.shapes, shapes]),
            np.append(self.labels, np.full(len(shapes), letters, np.int32)),
            np.append(self.weights, np.full(len(shapes), weight)),
        )

    def sample(self, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Equally many shapes of each class, which are nobody's own, and their labels."""
        rows = []
        for label in np.unique(self.labels):
            own = np.flatnonzero(self.labels == label)
            chances = self.weights[own] / self.weights[own].sum()
            rows.append(random.choice(own, _REMEMBERED_FRAMES, p=chances))
        drawn = np.concatenate(rows)
        shapes, labels = self.shapes[drawn], self.labels[drawn]
        return disguised(shapes, labels, np.bincount(self.labels, self.weights**2)), labels

    def summarised(self, front_end: FrontEnd) -> Replay:
        shapes, labels = self.sample(random := np.random.default_rng(0))
        draw = independent_draws(random, len(shapes), _REMEMBERED_STRENGTH)
        return Replay.of(front_end.augment(shapes, draw), labels)

    def batches(
        self, front_end: FrontEnd, strength: float, random: np.random.Generator, size: int = BATCH
    ) -> Iterator[tuple[Floats, Ints]]:
        """Endless inputs and labels. Each shape is varied anew, and every other one mirrored."""
        limits, draw = self.weights.cumsum(), independent_draws(random, size, strength)
        while True:
            rows = limits.searchsorted(random.random(size) * limits[-1])
            shapes = front_end.augment(self.shapes[rows], draw)
            shapes[::2] = front_end.mirror(shapes[::2])
            yield front_end.expand(shapes), self.labels[rows]


@dataclass(frozen=True, eq=False)
class ShapeNetwork:
    front_end: FrontEnd
    network: ScaledMlp

    def __call__(self, shapes: Floats) -> Floats:
        """Each frame's log probability of each class. It is the same for either hand."""
        return self.scores_and_inputs(shapes)[0]

    def scores_and_inputs(self, shapes: Floats) -> tuple[Floats, Floats]:
        """Those log probabilities, and the shapes as the first layer takes them."""
        inputs, embeddings = self._ends(shapes)
        return log_softmax(self.network.mlp.outputs(embeddings)), inputs

    def embed(self, shapes: Floats) -> Floats:
        """Each frame's last hidden layer. It is the same for either hand."""
        return self._ends(shapes)[1]

    def _ends(self, shapes: Floats) -> tuple[Floats, Floats]:
        both = self.front_end.expand(np.vstack([shapes, self.front_end.mirror(shapes)]))
        layers, count = self.network.mlp.activations(self.network.standardise(both)), len(shapes)
        return layers[0][:count], (layers[-1][:count] + layers[-1][count:]) / 2

    def novelty(self, replay: Replay, new: Frames | None = None) -> Novelty:
        """Against the replay's shapes and any `new` ones. It tells no more of a hand than those."""
        random = np.random.default_rng(0)
        parts = [replay.draw(random, _REMEMBERED_FRAMES), *([new.sample(random)] if new else [])]
        shapes, labels = map(np.concatenate, zip(*parts, strict=True))
        draw = independent_draws(random, len(shapes), _NOVELTY_STRENGTH)
        return Novelty.of(self.embed(self.front_end.augment(shapes, draw)), labels)

    def align(self, take: Take) -> Take:
        return take.aligned(self(self.front_end.split(take.values)[0])) if take.can_align else take

    def adapted(self, takes: Sequence[Take], replay: Replay, settings: ImprovedSettings) -> Self:
        """Trained on with a new signer's takes, among shapes like those that it knew."""
        adapted, random = replace(self, network=deepcopy(self.network)), np.random.default_rng(0)
        shown = len(np.unique(np.concatenate([take.word for take in takes])))
        count = max(1, round(BATCH * _OWN_SHARE * shown / len(self.network.mlp.biases[-1])))
        shapes, labels = replay.draw(random)
        recalled = Frames(shapes, labels, np.ones(len(labels)))
        old = recalled.batches(self.front_end, settings.augmentation, random, BATCH - count)
        optimiser = Optimiser(adapted.network, _ADAPTING_STEPS, settings.dropout, random)
        # It starts from an even split too, or a letter that it misreads would get no frames.
        for share in _TURNS:
            own = Frames.of(takes, self.front_end)
            new = own.batches(self.front_end, settings.augmentation, random, count)
            for _ in range(int(share * _ADAPTING_STEPS)):
                (inputs, labels), (known, known_labels) = next(new), next(old)
                optimiser.learn(np.vstack([inputs, known]), np.append(labels, known_labels))
            takes = list(map(adapted.align, takes))
        return adapted


class ShapeTrainer:
    """Trains one network in place. The network and the alignment improve each other in turns."""

    def __init__(
        self,
        takes: Sequence[Take],
        idle: Floats | None,
        front_end: FrontEnd,
        settings: ImprovedSettings,
        steps: int,
        workers: Workers,
    ) -> None:
        self._idle, self._settings, self._workers = idle, settings, workers
        self._steps, self._random = steps, np.random.default_rng(settings.seed)
        self._letters = max(int(take.word.max()) for take in takes) + 1
        frames = Frames.of(takes, front_end).with_idle(idle, self._letters)
        batches = frames.batches(front_end, settings.augmentation, self._random, _FRAMES_FOR_SCALE)
        inputs, _ = next(batches)
        spread = inputs.std(axis=0) if front_end.needs_scaling else np.ones_like(inputs[0])
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=np.ptp(inputs, axis=0) > 0)
        classes = self._letters + (idle is not None)
        mlp = Mlp.untrained([len(scale), *settings.hidden_layers, classes], self._random)
        self.network = ShapeNetwork(front_end, ScaledMlp(inputs.mean(axis=0), scale, mlp))

    def learn(
        self, takes: list[Take], share: float, shards: Sequence[Callable[[], list[Take]]] = ()
    ) -> tuple[list[Take], list[Take]]:
        """For this share of the steps. Each of `shards` loads more takes, to learn from first.

        Returns the takes as aligned, and a sample of the shards'.
        """
        steps, extra = share * self._steps, _SHARD_SHARE * self._steps
        total, others = int(steps + extra * len(shards)), []
        optimiser = Optimiser(self.network.network, total, self._settings.dropout, self._random)
        clock = self._workers.announce(range(total), "Learning the hand shapes")
        for load in shards:
            self._learn(loaded := self.aligned(load()), islice(clock, int(extra)), optimiser)
            others += loaded[:: len(shards)]
        for turn in _TURNS:
            turn_steps = None if turn == _TURNS[-1] else int(turn * steps)
            self._learn(takes, islice(clock, turn_steps), optimiser)
            takes = self.aligned(takes)
        return takes, others

    def aligned(self, takes: Sequence[Take]) -> list[Take]:
        return self._workers.local.map(self.network.align, takes, batch=50)

    def _learn(self, takes: Sequence[Take], steps: Iterable[int], optimiser: Optimiser) -> None:
        front_end = self.network.front_end
        frames = Frames.of(takes, front_end).with_idle(self._idle, self._letters)
        batches = partial(frames.batches, front_end, self._settings.augmentation)
        optimiser.learn_in_halves(batches, steps, self._workers)
