"""The shape network tells letters and an idle hand apart, in single frames of either hand."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.workers import Workers
from fsr.frontends.base import FrontEnd
from fsr.frontends.shapes import independent_draws
from fsr.models.improved.memory import Memory, disguised
from fsr.models.improved.mlp import BATCH, Mlp, Network, Optimiser, log_softmax
from fsr.models.improved.takes import Take
from fsr.models.settings import ImprovedSettings

# The share of the steps in each turn. After each, words and transitions are aligned again.
_TURNS = (0.1, 0.15, 0.75)
_SHARD_SHARE = 0.5  # More steps for each further shard of a large corpus.
_FRAMES_FOR_SCALE = 4000
_REMEMBERED_FRAMES, _REMEMBERED_STRENGTH = 200, 0.3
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

    def summarised(self, front_end: FrontEnd) -> Memory:
        random, rows = np.random.default_rng(0), []
        for label in np.unique(self.labels):
            own = np.flatnonzero(self.labels == label)
            chances = self.weights[own] / self.weights[own].sum()
            rows.append(random.choice(own, _REMEMBERED_FRAMES, p=chances))
        drawn = np.concatenate(rows)
        shapes, labels = self.shapes[drawn], self.labels[drawn]
        shapes = disguised(shapes, labels, np.bincount(self.labels, self.weights**2))
        draw = independent_draws(random, len(drawn), _REMEMBERED_STRENGTH)
        return Memory.of(front_end.augment(shapes, draw), labels)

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
    network: Network

    def __call__(self, shapes: Floats) -> Floats:
        """Each frame's log probability of each class. It is the same for either hand."""
        both = np.vstack([shapes, self.front_end.mirror(shapes)])
        outputs = self.network(self.front_end.expand(both))
        return log_softmax((outputs[: len(shapes)] + outputs[len(shapes) :]) / 2)

    def align(self, take: Take) -> Take:
        return take.aligned(self(self.front_end.split(take.values)[0])) if take.can_align else take

    def adapted(self, takes: Sequence[Take], memory: Memory, settings: ImprovedSettings) -> Self:
        """Trained on with a new signer's takes, among shapes like those that it knew."""
        adapted, random = replace(self, network=deepcopy(self.network)), np.random.default_rng(0)
        shown = len(np.unique(np.concatenate([take.word for take in takes])))
        count = max(1, round(BATCH * _OWN_SHARE * shown / len(self.network.mlp.biases[-1])))
        shapes, labels = memory.recall(random)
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


def learn_shapes(
    takes: Sequence[Take],
    idle: Floats | None,
    front_end: FrontEnd,
    settings: ImprovedSettings,
    workers: Workers,
    further: Sequence[Callable[[], list[Take]]] = (),
) -> tuple[ShapeNetwork, list[Take], Frames]:
    """The network and the alignment improve each other in turns. Returns both, and the frames.

    Each of `further` loads more takes, which are learnt from before the last turn.
    """
    varying, dropping = np.random.default_rng(settings.seed).spawn(2)
    letters, strength = max(int(take.word.max()) for take in takes) + 1, settings.augmentation
    frames = Frames.of(takes, front_end).with_idle(idle, letters)
    inputs, _ = next(frames.batches(front_end, strength, varying, _FRAMES_FOR_SCALE))
    spread = inputs.std(axis=0) if front_end.needs_scaling else np.ones_like(inputs[0])
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=np.ptp(inputs, axis=0) > 0)
    classes = letters + (idle is not None)
    mlp = Mlp.untrained([len(scale), *settings.hidden_layers, classes], varying)
    shapes = ShapeNetwork(front_end, Network(inputs.mean(axis=0), scale, mlp))
    extra = int(_SHARD_SHARE * settings.steps)
    optimiser = Optimiser(
        shapes.network, settings.steps + extra * len(further), settings.dropout, dropping
    )

    def learn(some: Frames, steps: int) -> None:
        batches = some.batches(front_end, strength, varying)
        for batch in workers.ahead(next(batches) for _ in range(steps)):
            optimiser.learn(*batch)

    def aligned(some: Sequence[Take]) -> list[Take]:
        return workers.local.map_in_batches(shapes.align, some, 50)

    turns: list[float | Callable[[], list[Take]]] = [*_TURNS[:-1], *further, _TURNS[-1]]
    for turn in workers.announce(turns, "Learning the hand shapes"):
        if callable(turn):
            learn(Frames.of(aligned(turn()), front_end).with_idle(idle, letters), extra)
        else:
            learn(frames, int(turn * settings.steps))
        if not callable(turn) or turn is further[-1]:
            takes = aligned(takes)
            labels = np.concatenate([take.labels for take in takes])
            frames.labels[: len(labels)] = labels
    return shapes, list(takes), frames
