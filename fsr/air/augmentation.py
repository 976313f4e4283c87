"""Augment training strokes as other writers and sensors would, join them, and make scribbles.

Whole batches are augmented at once, so a path is a row of complex numbers x + iy, about 1 high.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fsr.air.strokes import Stroke, spread_evenly, tidy
from fsr.core.arrays import Doubles

Paths = NDArray[np.complex128]
"""(paths, points)."""

_POINTS = 48
_LINK = np.linspace(0.0, 1.0, 10)[1:-1]


def as_paths(strokes: Sequence[Stroke]) -> Paths:
    points = np.array([spread_evenly(tidy(stroke), _POINTS) for stroke in strokes])
    return _centred(points[..., 0] + 1j * points[..., 1])


def as_strokes(paths: Paths) -> list[Stroke]:
    return list(np.stack([paths.real, paths.imag], axis=-1))


def rewrite(digits: Paths, random: Generator, *, backwards: float) -> Paths:
    """Each digit in another hand. The share `backwards` is written from its end."""
    count = len(digits)
    paths = np.where(_chance(backwards, count, random), digits[:, ::-1], digits)
    start, stop = random.integers(0, 5, (2, count, 1)) * (random.random((2, count, 1)) < 0.3)
    paths = np.take_along_axis(paths, np.clip(np.arange(_POINTS), start, _POINTS - 1 - stop), 1)

    # With no ink to look at, the hand drifts: loops stay open, or overshoot.
    sloppiness = random.uniform(0.1, 1.4, (count, 1))
    phase = np.linspace(0.0, np.pi, _POINTS)
    for wave, size in enumerate((0.05, 0.04, 0.025, 0.02, 0.012, 0.01), start=1):
        paths = paths + sloppiness * size * _normal(count, random) * np.cos(wave * phase)
    x, y = paths.real, paths.imag
    taper, waist, bow = sloppiness * random.normal(0.0, [[[0.4]], [[0.3]], [[0.2]]], (3, count, 1))
    paths = x * np.exp(taper * y) + bow * y**2 + 1j * (y + waist * y**2)
    return _centred(_lean(paths, random, turn=0.07, slant=0.1, aspect=0.18))


def join(digits: Paths, random: Generator) -> Paths:
    """Write (strings, digits, points) from left to right, without lifting the pen."""
    count = len(digits)
    spacing = random.uniform(0.0, 0.7, (count, 1))
    narrowing = np.exp(random.normal(-0.08, 0.15, (count, 1)))
    digits = digits.real * narrowing[..., None] + 1j * digits.imag
    string = digits[:, 0]
    for digit in digits.transpose(1, 0, 2)[1:]:
        digit = digit * np.exp(random.normal(0.0, 0.13, (count, 1)))
        gap = spacing + random.normal(0.05, 0.1, (count, 1))
        shift = string.real.max(1, keepdims=True) - digit.real.min(1, keepdims=True) + gap
        digit = digit + shift + 1j * random.normal(0.0, 0.09, (count, 1))
        string = np.hstack([string, _link(string, digit, random), digit])
    return string


def record(paths: Paths, random: Generator, *, turn: float) -> Paths:
    """Add what a recording adds: a way in and out, a viewpoint, smoothing and noise.

    `turn` is the standard deviation of the rotation, in radians.
    """
    count = len(paths)
    paths = np.hstack([_tail(paths[:, ::-1], random)[:, ::-1], paths, _tail(paths, random)])
    paths = _lean(paths, random, turn=turn, slant=0.17, aspect=0.2)
    for _ in range(3):
        inner = (paths[:, :-2] + paths[:, 1:-1] + paths[:, 2:]) / 3
        paths[:, 1:-1] = np.where(_chance(0.2, count, random), inner, paths[:, 1:-1])
    noise = random.exponential(0.005, (count, 1))
    return paths + noise * (random.normal(size=paths.shape) + 1j * random.normal(size=paths.shape))


def scribbles(count: int, random: Generator) -> Paths:
    """Movements that are no digit: tangles, zigzags, coils, dithering and sideways sweeps."""
    time = np.linspace(0.0, 1.0, 2 * _POINTS)
    pace = random.uniform(2.5, 7.0, (count, 1))

    def wave(cycles: Doubles) -> Doubles:
        return np.sin(2 * np.pi * (cycles * time + random.random((count, 1))))

    def wander() -> Doubles:
        return np.sum([wave(pace * random.uniform(0.2, 1.2, (count, 1))) for _ in range(3)], 0)

    heading = np.exp(2j * np.pi * random.random((count, 1)))
    travel = random.uniform(0.0, 4.0, (count, 1)) * time
    corners = random.normal(size=(count, 12)) + 1j * random.normal(size=(count, 12))
    kinds = [
        wander() + 1j * wander(),
        corners @ np.maximum(0.0, 1 - abs(11 * time - np.arange(12)[:, None])),
        heading * (wave(pace) + 1j * travel),
        heading * (np.exp(2j * np.pi * pace * time) * (1 - random.random((count, 1)) * time)),
        np.cumsum(random.normal(size=(count, len(time), 2)) @ [1, 1j], axis=1),
        np.sign(heading.real) * time + 0.02j * wander() * random.random((count, 1)),
    ]
    paths = np.choose(random.choice(6, (count, 1), p=[0.3, 0.15, 0.15, 0.15, 0.15, 0.1]), kinds)
    return _centred(np.where(_chance(0.5, count, random), paths.conj(), paths))


def _link(before: Paths, after: Paths, random: Generator) -> Paths:
    """The way from one digit to the next: straight, bowed, or swinging on from the stroke."""
    count = len(before)
    start, end = before[:, -1:], after[:, :1]
    swing = random.exponential(0.2, (2, count, 1)) * (random.random((2, count, 1)) < 0.5)
    bow = 0.13 * random.normal(size=(2, count, 1)) * 1j * (end - start)
    first = (2 * start + end) / 3 + bow[0] + swing[0] * _heading(before)
    second = (start + 2 * end) / 3 + bow.mean(0) + swing[1] * _heading(after[:, ::-1])
    t, rest = _LINK, 1 - _LINK
    return rest**3 * start + 3 * rest**2 * t * first + 3 * rest * t**2 * second + t**3 * end


def _tail(paths: Paths, random: Generator) -> Paths:
    """Where the hand goes after the writing: mostly nowhere, sometimes off in a hook."""
    count = len(paths)
    reach = 0.17 * _normal(count, random) * random.uniform(0.2, 1.9, (count, 1))
    bend = 0.07 * _normal(count, random)
    return paths[:, -1:] + _chance(0.3, count, random) * (
        reach * _LINK + bend * np.sin(np.pi * _LINK)
    )


def _lean(paths: Paths, random: Generator, *, turn: float, slant: float, aspect: float) -> Paths:
    angle, shear, stretch = random.normal(size=(3, len(paths), 1))
    x = paths.real * np.exp(aspect * stretch) + slant * shear * paths.imag
    return (x + 1j * paths.imag) * np.exp(1j * turn * angle)


def _heading(paths: Paths) -> Paths:
    return np.exp(1j * np.angle(paths[:, -1:] - paths[:, -7:-6]))


def _centred(paths: Paths) -> Paths:
    """Put the middle of each path's box at 0, and make it 1 high unless it is very flat."""
    left, right = paths.real.min(1, keepdims=True), paths.real.max(1, keepdims=True)
    top, bottom = paths.imag.min(1, keepdims=True), paths.imag.max(1, keepdims=True)
    size = np.maximum(bottom - top, (right - left) / 3)
    return (paths - (left + right + 1j * (top + bottom)) / 2) / size


def _normal(count: int, random: Generator) -> Paths:
    return random.normal(size=(count, 1)) + 1j * random.normal(size=(count, 1))


def _chance(probability: float, count: int, random: Generator) -> NDArray[np.bool_]:
    return random.random((count, 1)) < probability
