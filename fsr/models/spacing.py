"""Where a phrase has its spaces. They have no hand shape, so they are placed after the letters.

A space may be a pause, a move or nothing visible. A logistic regression learns from the training
phrases which of these its signers make, and between which symbols spaces come.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from fsr.core.arrays import Doubles, Flags, Floats
from fsr.core.settings import SettingsTable
from fsr.text.letters import SPACE, Letters, without_spaces

_SMALL_MOVE = 0.02  # Metres. Longer moves count by their logarithm.
# Larger cues weaken the penalty on their weights. Its own argument differs between releases.
_CUE_SCALE = 10**0.5

Timed = tuple[Letters, Sequence[int], Floats]
"""A phrase, the rows at which its letters start and the last one ends, and the hand's path."""


class Spacing(SettingsTable):
    alphabet: Letters
    weights: tuple[float, ...]
    """Of each cue."""
    bias: float
    prior: float
    """The log odds of a space after any letter."""

    @classmethod
    def fit(cls, alphabet: Letters, phrases: Sequence[Timed]) -> Self:
        from sklearn.linear_model import LogisticRegression

        cues = np.vstack(
            [
                _cues(alphabet, without_spaces(text), borders, path)
                for text, borders, path in phrases
            ]
        )
        spaces = np.concatenate([spaces_of(text) for text, _, _ in phrases])
        # One plain case of each kind, so that it is never certain and always has both to learn.
        cues, spaces = np.vstack([cues, np.zeros((2, cues.shape[1]))]), np.append(spaces, [0, 1])
        fitted = LogisticRegression(max_iter=1000).fit(_CUE_SCALE * cues, spaces)
        prior = float(np.log(spaces.mean() / (1 - spaces.mean())))
        return cls(
            alphabet=alphabet,
            weights=(_CUE_SCALE * fitted.coef_[0]).tolist(),
            bias=fitted.intercept_[0],
            prior=prior,
        )

    def log_odds(self, letters: Letters, borders: Sequence[int], path: Floats) -> Doubles:
        """Of a space after each letter but the last."""
        return _cues(self.alphabet, letters, borders, path) @ self.weights + self.bias


def spaces_of(phrase: Letters) -> Flags:
    """
    >>> spaces_of(tuple("AB C")).tolist()
    [False, True]
    """
    return np.array([after == SPACE for letter, after in pairwise(phrase) if letter != SPACE], bool)


def with_spaces(letters: Letters, spaces: Flags) -> Letters:
    parts = zip(letters, [*spaces, False], strict=False)
    return tuple(one for letter, is_spaced in parts for one in (letter, SPACE)[: 1 + is_spaced])


def _cues(alphabet: Letters, letters: Letters, borders: Sequence[int], path: Floats) -> Doubles:
    """(letters - 1, cues): how long the letters on either side last, the move, and the symbols."""
    edges = np.array(borders)
    lengths = np.log(np.diff(edges).clip(1))
    lengths -= np.median(lengths[1:-1] if len(lengths) > 2 else lengths)
    lengths[[0, -1]] = lengths[[0, -1]].clip(0, 1)  # The recording may begin or end anywhere.
    middles = ((edges[:-1] + edges[1:]) // 2).clip(max=len(path) - 1)
    moves = np.array([_move(path[first : last + 1]) for first, last in pairwise(middles)])
    shown = np.eye(len(alphabet))[[alphabet.index(letter) for letter in letters]]
    kinds = np.array([0 if one.isalpha() else 1 if one.isdigit() else 2 for one in letters])
    columns = (
        lengths[:-1],
        lengths[1:],
        np.minimum(lengths[:-1], lengths[1:]),
        lengths[:-1] + lengths[1:] > 1,
        moves.reshape(len(letters) - 1, 5),
        [before == after for before, after in pairwise(letters)],
        np.eye(9)[3 * kinds[:-1] + kinds[1:]],
        0.3 * shown[:-1],  # Scaled down, so that a rare letter's accidents count for little.
        0.3 * shown[1:],
    )
    return np.column_stack(columns)


def _move(path: Floats) -> Doubles:
    """Sideways for either hand, up, and farthest from the start; and how far it strays."""
    way = (path[:, :2] - path[0, :2]) / _SMALL_MOVE
    strays = np.abs(way - np.linspace(0, way[-1], len(way))).max(axis=0)
    farthest = np.linalg.norm(way, axis=1).max()
    return np.arcsinh([abs(way[-1, 0]), way[-1, 1], farthest, *strays])
