"""Synthetic strokes: Latin digits drawn from the styles in `glyphs`."""

from functools import cache

import numpy as np

from fsr.air.glyphs import STYLES
from fsr.air.strokes import Stroke
from fsr.core.arrays import Doubles

LATIN = tuple(STYLES)
_POINTS_PER_SPAN = 5
_SCATTER = (0.15, 0.5)


def generate_digit(digit: str, random: np.random.Generator) -> Stroke:
    """`digit` in one of its styles, with each point of the style a little out of place."""
    styles = STYLES[digit]
    points, curve = _spline(styles[random.integers(len(styles))])
    return curve @ (points + random.normal(0.0, random.uniform(*_SCATTER), points.shape))


@cache
def _spline(style: str) -> tuple[Doubles, Doubles]:
    """A style's points, and the matrix that turns them into a Catmull–Rom curve."""
    runs = [[word.split(",") for word in run.split()] for run in style.split("|")]
    points = np.array([point for run in runs for point in run], dtype=float)
    ends = np.cumsum([len(run) for run in runs]) - 1
    t = np.linspace(0.0, 1.0, _POINTS_PER_SPAN + 1)[1:, None]
    blend = t ** np.arange(4) @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2
    pick = np.eye(len(points))
    spans = [
        blend @ pick[np.clip(np.arange(index - 1, index + 3), first, last)]
        for first, last in zip([0, *ends], ends, strict=False)
        for index in range(first, last)
    ]
    return points, np.vstack([pick[:1], *spans])
