"""The words on which the improved recipe trains, for a user's network to train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.workers import Workers
from fsr.models.improved.clips import Clips
from fsr.models.improved.composer import Composer
from fsr.models.improved.shapes import ShapeTrainer
from fsr.models.improved.takes import Take
from fsr.models.improved.training import steps_for
from fsr.models.improved.twins import swapping_chances
from fsr.models.settings import ImprovedSettings
from fsr.models.user.selection import Selection
from fsr.text.letters import Letters

_LENGTH = 1_000_000  # Few enough for a DataLoader to shuffle.
_SHAPE_TRAINING = 0.25  # Of the improved recipe's: enough to cut words and find alike letters.


@dataclass(frozen=True, eq=False)
class AugmentedWords:
    """Pairs of features and letters. Each is a training take, varied in a way of its own.

    An item is made when it is asked for, from its number alone. So this is a map-style dataset to
    PyTorch, and gives the same words with any number of workers.
    """

    takes: Sequence[Take]
    alphabet: Letters
    selection: Selection
    strength: float
    seed: int

    def __len__(self) -> int:
        return _LENGTH

    def __getitem__(self, number: int) -> tuple[Floats, Letters]:
        random = np.random.default_rng([self.seed, range(_LENGTH)[number]])
        shapes, path, labels = self._word(random)
        front_end = self.selection.front_end
        shapes = front_end.expand(shapes)[:, : shapes.shape[1]]
        values = np.hstack([shapes, path[:, : front_end.position_columns]], dtype=np.float32)
        return self.selection.columns_of(values), tuple(self.alphabet[label] for label in labels)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_clips"}

    def __repr__(self) -> str:
        return f"<{len(self):,} words from {len(self.takes):,} recordings>"

    @cached_property
    def _clips(self) -> Clips:
        return Clips(self.takes, self.selection.front_end, np.eye(len(self.alphabet)))

    @cached_property
    def _limits(self) -> np.ndarray:
        """A take weighs as the root of its length, as it does for the improved recipe."""
        return np.sqrt([len(take.values) for take in self.takes]).cumsum()

    def _word(self, random: np.random.Generator) -> tuple[Floats, Floats, Ints]:
        take = self.takes[self._limits.searchsorted(random.random() * self._limits[-1])]
        composer = Composer(self._clips, None, self.selection.front_end, self.strength, random)
        return *composer.played(take)[:2], take.word


@dataclass(frozen=True, eq=False, repr=False)
class ComposedWords(AugmentedWords):
    """Each is a random word of the takes' letters or, with no letters, a hand that spells none."""

    swaps: np.ndarray
    idle: Floats | None

    @classmethod
    def of(cls, words: AugmentedWords, settings: ImprovedSettings, workers: Workers) -> Self:
        front_end = words.selection.front_end
        idle, random = front_end.idle_shapes(), np.random.default_rng(words.seed)
        steps = steps_for(settings, sum(len(take.word) for take in words.takes))
        shapes = ShapeTrainer(words.takes, idle, front_end, settings, steps, workers)
        takes, _ = shapes.learn(list(words.takes), _SHAPE_TRAINING)
        swaps = swapping_chances(shapes.network, takes, words.strength, random)
        return cls(takes, words.alphabet, words.selection, words.strength, words.seed, swaps, idle)

    @cached_property
    def _clips(self) -> Clips:
        # Within a whole take, a fast letter may have no frame, and would be lost from the label.
        return Clips(self.takes, self.selection.front_end, self.swaps, with_whole=False)

    def _word(self, random: np.random.Generator) -> tuple[Floats, Floats, Ints]:
        composer = Composer(self._clips, self.idle, self.selection.front_end, self.strength, random)
        word = composer.word()
        return word.shapes, word.path, word.letters
