"""Which Gaussian each state of each model uses.

The model of XY holds X, moves through a few states of its own, and holds Y. All models share a
letter's held Gaussian, so every transition has a model even if nobody recorded it.
"""

from collections.abc import Sequence
from itertools import product
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.hmm.models import ModelSet
from fsr.text.letters import Letters

_STAY_HELD, _STAY_MOVING = 0.75, 0.5
# (held, moving) states, for ever fewer frames a transition. Each state takes at least a frame,
# which rules out fleeting letters but must leave room for a transition faster than most.
_LAYOUTS = ((2, 3), (1, 3), (1, 1))
_SHORTEST_SHARE = 0.6


class TiedStates:
    """With L letters, Gaussian x holds letter x, and the rest are `moving[x·L + y]`."""

    def __init__(self, alphabet: Sequence[str], held: int, moving: int) -> None:
        letters = len(alphabet)
        self.alphabet = tuple(alphabet)
        self.count = letters + letters**2 * moving
        self.first, self.second = np.divmod(np.arange(letters**2), letters)
        self.moving = np.arange(letters, self.count).reshape(-1, moving)
        self.doubled = self.first == self.second
        self.units: tuple[Letters, ...] = (*product(alphabet, repeat=2), *product(alphabet))
        pairs = np.column_stack([*[self.first] * held, self.moving, *[self.second] * held])
        singles = np.arange(letters)[:, None].repeat(pairs.shape[1], axis=1)
        self.gaussians: Ints = np.vstack([pairs, singles]).astype(np.int32)
        stay = [_STAY_HELD] * held + [_STAY_MOVING] * moving + [_STAY_HELD] * held
        self.transitions: Floats = np.tile(linear_transitions(stay), (len(self.units), 1, 1))

    @classmethod
    def suiting(cls, alphabet: Sequence[str], frames_a_transition: float) -> Self:
        room = _SHORTEST_SHARE * frames_a_transition
        fitting = ((held, moving) for held, moving in _LAYOUTS if 2 * held + moving <= room)
        return cls(alphabet, *next(fitting, _LAYOUTS[-1]))

    @classmethod
    def of(cls, models: ModelSet) -> Self:
        """The layout that `models` were built on."""
        alphabet = [unit[0] for unit in models.units if len(unit) == 1]
        moving = int((models.gaussians[0] >= len(alphabet)).sum())
        return cls(alphabet, (models.gaussians.shape[1] - moving) // 2, moving)

    def blends(self) -> Floats:
        """(Gaussians, letters): how much of each letter a Gaussian's shape is taken to be."""
        letters = np.eye(len(self.alphabet))
        progress = np.linspace(0, 1, self.moving.shape[1] + 2)[1:-1, None]
        moving = (1 - progress) * letters[self.first, None] + progress * letters[self.second, None]
        return np.vstack([letters, *moving]).astype(np.float32)


def linear_transitions(stay: Sequence[float]) -> Floats:
    """The transition matrix of states that repeat with these probabilities, or else move on."""
    onward = [1, *(1 - probability for probability in stay)]
    return (np.diag([0, *stay, 0]) + np.diag(onward, 1)).astype(np.float32)
