"""Recordings that spell nothing, made from real ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.real.corpora import Row, with_points

_THUMB, _INDEX, _MIDDLE, _RING = range(4)
# A letter's take, with some digits as they are in another letter.
_SHAPES = {
    "three": ("V", "L", [_THUMB]),
    "five": ("B", "L", [_THUMB]),
    "seven": ("B", "I", [_RING]),
    "eight": ("B", "I", [_MIDDLE]),
    "horns": ("I", "L", [_INDEX]),
    "love": ("Y", "L", [_INDEX]),
}
_HELD_FRAMES = 40


def other_shapes(takes: Sequence[Row], folder: Path) -> Iterator[Row]:
    """From one signer's takes of the letters: ASL's 3, 5, 7 and 8, and two common gestures."""
    held = {take.letters: _middle_of(np.load(take.path)) for take in takes}
    for name, (letter, other, digits) in _SHAPES.items():
        points, donor = held[letter,].copy(), held[other,]
        frames = min(len(points), len(donor))
        points, donor = points[:frames], donor[:frames]
        mapping = np.linalg.inv(_palm_axes(donor)) @ _palm_axes(points)
        for digit in digits:
            base, joints = [1 + 4 * digit], slice(2 + 4 * digit, 5 + 4 * digit)
            points[:, joints] = points[:, base] + (donor[:, joints] - donor[:, base]) @ mapping
        row = takes[0]._replace(id=f"shapes/{takes[0].signer}/{name}", letters=())
        yield with_points(row, points, folder)


def shuffled(word: Row, folder: Path) -> Row:
    points = np.random.default_rng(0).permutation(_seen(np.load(word.path)))
    return with_points(word._replace(id=f"shuffled/{word.id}", letters=()), points, folder)


def noise(word: Row, folder: Path) -> Row:
    """Each frame's points are scattered at random, as widely as its hand's."""
    points = _seen(np.load(word.path))
    centres, spreads = points.mean(axis=1, keepdims=True), points.std(axis=1, keepdims=True)
    scattered = np.random.default_rng(0).normal(centres, spreads, points.shape)
    return with_points(word._replace(id=f"noise/{word.id}", letters=()), scattered, folder)


def _seen(points: np.ndarray) -> np.ndarray:
    return points[np.isfinite(points).all(axis=(1, 2))]


def _middle_of(points: np.ndarray) -> np.ndarray:
    seen = _seen(points)
    return seen[max(0, len(seen) - _HELD_FRAMES) // 2 :][:_HELD_FRAMES]


def _palm_axes(points: np.ndarray) -> np.ndarray:
    """(frames, 3, 3): along, across and out of the palm, each as long as the palm."""
    along = points[:, 9] - points[:, 0]
    out = np.cross(along, points[:, 5] - points[:, 17])
    axes = np.stack([along, np.cross(out, along), out], axis=1)
    lengths = np.linalg.norm(axes, axis=2, keepdims=True)
    return axes / lengths * lengths[:, :1]
