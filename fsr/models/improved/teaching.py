"""Teach the context network on composed words."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.workers import Workers
from fsr.models.improved.clips import Clips
from fsr.models.improved.composer import Composer
from fsr.models.improved.context import ContextNetwork, Surroundings
from fsr.models.improved.mlp import BATCH, Mlp, Network, Optimiser
from fsr.models.improved.scores import BETWEEN
from fsr.models.improved.shapes import ShapeNetwork
from fsr.models.improved.takes import Take
from fsr.models.improved.twins import swapping_chances
from fsr.models.settings import ImprovedSettings

# At the default of `steps`. They grow with its root.
_WORDS, _STEPS = 4500, 5000
_MOST_WORDS, _WORDS_AT_ONCE, _WORDS_FOR_AXES = 10_000, 100, 150
_FRAMES_A_WORD = 50  # Slow words would otherwise crowd out fast ones.
_LAYERS, _DROPOUT = (256, 128), 0.25
_LEAST_SPREAD = 0.05
_ROWS_FOR_SCALE = 20_000


def learn_context(
    shapes: ShapeNetwork,
    takes: Sequence[Take],
    idle: Floats | None,
    settings: ImprovedSettings,
    workers: Workers,
) -> ContextNetwork:
    front_end, random = shapes.front_end, np.random.default_rng([settings.seed, 1])
    clips = Clips(takes, front_end, swapping_chances(shapes, takes, settings.augmentation, random))
    composer = partial(Composer, clips, idle, front_end, settings.augmentation)
    axes = _principal_axes(shapes, composer(random), settings.axes)
    surroundings = Surroundings(shapes, axes, settings.deltas)

    def compose(own: np.random.Generator) -> tuple[np.ndarray, Ints]:
        words, inputs, labels = composer(own), [], []
        for _ in range(_WORDS_AT_ONCE):
            word, path, classes = words.word()
            rows = own.permutation(len(classes))[:_FRAMES_A_WORD]
            inputs.append(surroundings(word, path, rows)[0])
            labels.append(classes[rows])
        return np.concatenate(inputs, dtype=np.float16), np.concatenate(labels)

    effort = (settings.steps / ImprovedSettings().steps) ** 0.5
    lots = random.spawn(1 + int(min(_WORDS * effort, _MOST_WORDS)) // _WORDS_AT_ONCE)
    composed = workers.local.map(compose, lots, "Composing words")
    inputs, labels = map(np.concatenate, zip(*composed, strict=True))
    del composed
    some = inputs[:_ROWS_FOR_SCALE].astype(np.float32)
    classes = max(int(take.word.max()) for take in takes) + 1 - BETWEEN
    mlp = Mlp.untrained([inputs.shape[1], *_LAYERS, classes], random)
    network = Network(some.mean(axis=0), 1 / (some.std(axis=0) + _LEAST_SPREAD), mlp)
    steps = int(_STEPS * effort)
    optimiser, drawing = Optimiser(network, steps, _DROPOUT, random), random.spawn(1)[0]
    drawn = (drawing.integers(len(inputs), size=BATCH) for _ in range(steps))
    batches = workers.ahead((inputs[rows].astype(np.float32), labels[rows]) for rows in drawn)
    for _ in workers.announce(range(steps), "Learning to spell"):
        optimiser.learn(*next(batches))
    return ContextNetwork(surroundings, network)


def _principal_axes(shapes: ShapeNetwork, composer: Composer, count: int) -> Floats:
    seen = np.vstack([composer.word()[0][::5] for _ in range(_WORDS_FOR_AXES)])
    inputs = shapes.network.standardise(shapes.front_end.expand(seen))
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs.T)))
    return (axes[:, ::-1][:, :count] / np.sqrt(variances[-count:].sum() + 1e-9)).astype(np.float32)
