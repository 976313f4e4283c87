"""Letters that look alike and differ by their movement, such as L and Ł.

Their takes also differ in shape by accident, for each letter is recorded in a sitting of its own.
Composed words therefore swap their shapes, so that only the movement tells them apart.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fsr.models.improved.mlp import log_softmax
from fsr.models.improved.shapes import Frames, ShapeNetwork
from fsr.models.improved.takes import Take

_POINTS = 6  # Of a path.
# Metres, along each axis. Longer moves count by their logarithm.
_SMALL_MOVE = np.array([0.03, 0.03, 0.08])
_LEAST_SPREAD = 0.2
_APART = 0.8  # Two letters' usual paths, as a share of the sum of their spreads.
_FRAMES = 8000
_CHANCE, _GAIN, _MOST_SWAPPED = 0.01, 100, 0.8


def swapping_chances(
    shapes: ShapeNetwork, takes: Sequence[Take], strength: float, random: np.random.Generator
) -> np.ndarray:
    """(letters, letters): how often the first is to be made with the second's shape."""
    frames = Frames.of(takes, shapes.front_end)
    letters = int(frames.labels.max()) + 1
    inputs, labels = next(frames.batches(shapes.front_end, strength, random, _FRAMES))
    shown = np.eye(letters)[labels].T
    posteriors = np.exp(log_softmax(shapes.network(inputs)))[:, :letters]
    confusions = shown @ posteriors / np.maximum(shown.sum(axis=1, keepdims=True), 1)
    chances = (
        _GAIN
        * ((confusions + confusions.T) / 2 - _CHANCE).clip(0)
        * _move_apart(takes, shapes, letters)
    )
    chances /= np.maximum(chances.sum(axis=1, keepdims=True) / _MOST_SWAPPED, 1)
    return chances + np.diag(1 - chances.sum(axis=1))


def _move_apart(takes: Sequence[Take], shapes: ShapeNetwork, letters: int) -> np.ndarray:
    paths = defaultdict(list)
    for take in takes:
        if len(take.word) == 1 < len(take.values):
            path = shapes.front_end.split(take.values)[1]
            points = (path - path[0])[np.linspace(0, len(path) - 1, _POINTS).astype(int)]
            points[:, 0] = abs(points[:, 0])  # Either hand.
            paths[take.word[0]].append(np.arcsinh(points / _SMALL_MOVE).ravel() / _POINTS**0.5)
    usual, spreads = np.zeros((letters, 3 * _POINTS)), np.full(letters, _LEAST_SPREAD)
    for letter, own in paths.items():
        usual[letter] = np.median(own, axis=0)
        spreads[letter] += np.median(np.linalg.norm(own - usual[letter], axis=1))
    return np.linalg.norm(usual[:, None] - usual, axis=2) > _APART * (spreads[:, None] + spreads)
