"""Train the context network on real takes, and on words that are composed of them."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.workers import Workers
from fsr.models.improved.clips import Clips
from fsr.models.improved.composer import Composer, Spelling
from fsr.models.improved.context import REACHES, ContextFeatures, ContextNetwork
from fsr.models.improved.mlp import Mlp, Optimiser, ScaledMlp
from fsr.models.improved.scores import BETWEEN
from fsr.models.improved.shapes import ShapeNetwork
from fsr.models.improved.takes import Take
from fsr.models.improved.twins import swapping_chances
from fsr.models.settings import ImprovedSettings

_WORDS, _STEPS = 3000, 3000  # At an effort of 1.
_MOST_WORDS, _WORDS_AT_ONCE, _WORDS_FOR_AXES = 10_000, 20, 150
_PLAYS = 2  # Of each real take, while these do not outnumber the composed words.
_FRAMES_A_WORD = 50  # Slow words would otherwise crowd out fast ones.
_LAYERS, _DROPOUT = (256, 128), 0.25
_LEAST_SPREAD = 0.05
_ROWS_FOR_SCALE = 20_000


class ContextTrainer:
    """Each call of `learn` adds words to those of the calls before, and trains further."""

    def __init__(
        self,
        shapes: ShapeNetwork,
        idle: Floats | None,
        settings: ImprovedSettings,
        effort: float,
        random: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._shapes, self._idle, self._settings = shapes, idle, settings
        self._random, self._workers = random, workers
        self._effort = effort
        self._lots: list[tuple[np.ndarray, Ints]] = []
        self._features: ContextFeatures | None = None
        self._network: ScaledMlp | None = None

    def learn(self, takes: Sequence[Take], others: Sequence[Take], share: float) -> ContextNetwork:
        """Words are composed of `takes`. These and the `others` are also played as they are."""
        front_end, strength = self._shapes.front_end, self._settings.augmentation
        random, effort = self._random, self._effort * share
        clips = Clips(takes, front_end, swapping_chances(self._shapes, takes, strength, random))
        composer = partial(Composer, clips, self._idle, front_end, strength)
        features = self._features = self._features or self._new_features(composer(random))

        def compose(lot: tuple[np.ndarray, np.random.Generator]) -> tuple[np.ndarray, Ints]:
            numbers, own = lot
            maker = composer(own)
            words = [maker.played(real[n]) if n >= 0 else maker.word() for n in numbers]
            return _some_rows(words, features, own)

        real = [take for take in (*takes, *others) if len(take.values) > 1]
        composed = round(min(_WORDS * self._effort, _MOST_WORDS) * share)
        played = random.permutation(np.arange(len(real)).repeat(_PLAYS))[:composed]
        numbers = random.permutation(np.append(played, np.full(composed, -1)))
        lots = np.array_split(numbers, 1 + len(numbers) // _WORDS_AT_ONCE)
        self._lots += self._workers.local.map(
            compose, [*zip(lots, random.spawn(len(lots)), strict=True)], "Composing words"
        )
        inputs, labels = map(np.concatenate, zip(*self._lots, strict=True))
        self._lots = [(inputs, labels)]
        letters = max(int(take.word.max()) for take in takes) + 1
        network = self._network = self._network or self._new_network(inputs, letters)
        steps = int(_STEPS * effort)
        Optimiser(network, steps, _DROPOUT, random).learn_in_halves(
            partial(_batches, inputs, labels),
            self._workers.announce(range(steps), "Learning to spell"),
            self._workers,
        )
        return ContextNetwork(features, network)

    def _new_features(self, composer: Composer) -> ContextFeatures:
        shapes, count = self._shapes, self._settings.axes
        seen = np.vstack([composer.word().shapes[::5] for _ in range(_WORDS_FOR_AXES)])
        inputs = shapes.network.standardise(shapes.front_end.expand(seen))
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs.T)))
        axes = axes[:, ::-1][:, :count] / np.sqrt(variances[-count:].sum() + 1e-9)
        return ContextFeatures(shapes, axes.astype(np.float32), self._settings.deltas, REACHES)

    def _new_network(self, inputs: np.ndarray, letters: int) -> ScaledMlp:
        some = inputs[:_ROWS_FOR_SCALE].astype(np.float32)
        mlp = Mlp.untrained([inputs.shape[1], *_LAYERS, letters - BETWEEN], self._random)
        return ScaledMlp(some.mean(axis=0), 1 / (some.std(axis=0) + _LEAST_SPREAD), mlp)


def _some_rows(
    words: Sequence[Spelling], features: ContextFeatures, random: np.random.Generator
) -> tuple[np.ndarray, Ints]:
    """The shape network takes all words at once, and leaves the interpreter to another thread."""
    borders = np.cumsum([len(word.classes) for word in words])[:-1]
    described = features.of_frames(np.concatenate([word.shapes for word in words]))
    inputs, labels = [], []
    for word, scores, forms in zip(words, *(np.split(a, borders) for a in described), strict=True):
        rows = random.permutation(len(word.classes))[:_FRAMES_A_WORD]
        inputs.append(features(scores, forms, word.path, rows))
        labels.append(word.classes[rows])
    return np.concatenate(inputs, dtype=np.float16), np.concatenate(labels)


def _batches(
    inputs: np.ndarray, labels: Ints, random: np.random.Generator, size: int
) -> Iterator[tuple[Floats, Ints]]:
    while True:
        rows = random.integers(len(inputs), size=size)
        yield inputs[rows].astype(np.float32), labels[rows]
