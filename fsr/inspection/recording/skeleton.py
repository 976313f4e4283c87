"""Draw hand landmarks as a skeleton."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fsr.core.arrays import Floats
from fsr.frontends.landmarks.skeleton import DIGITS, PALM, normalise
from fsr.inspection.method import panels
from fsr.inspection.method.views import View
from fsr.report.style import GREY, SERIES

_SIDE = 2.2
"""Of the window about a hand, in palm sizes."""


def skeleton_stages(views: Sequence[View]) -> dict[str, Callable[[Axes, View], None]]:
    """Where the hand is among all these frames, and its shape from two sides."""
    points = np.array([view.landmarks for view in views])
    stages = {"In the picture": partial(_in_picture, points[[view.has_hand for view in views]])}
    stages["From the front"] = partial(_shape, 0)
    if points.shape[2] == 3:
        stages["From the side"] = partial(_shape, 2)
    return dict(stages)


def _in_picture(all_points: Floats, axes: Axes, view: View) -> None:
    if view.landmarks is None or not view.has_hand:
        return panels.blank(axes, "no hand")
    low, high = all_points[..., :2].min(axis=(0, 1)), all_points[..., :2].max(axis=(0, 1))
    return _draw(axes, view.landmarks[:, :2], (low + high) / 2, float((high - low).max()))


def _shape(across: int, axes: Axes, view: View) -> None:
    if view.landmarks is None or not view.has_hand:
        return panels.blank(axes, "no hand")
    shape = normalise(view.landmarks[None])[0][0][:, [across, 1]]
    return _draw(
        axes,
        shape,
        (shape.min(axis=0) + shape.max(axis=0)) / 2,
        max(_SIDE, np.ptp(shape, axis=0).max()),
    )


def _draw(axes: Axes, points: Floats, centre: Floats, side: float) -> None:
    axes.plot(*points[[1, *PALM, 0]].T, color=GREY, linewidth=0.8)
    for digit, look in zip(DIGITS, SERIES, strict=True):
        axes.plot(*points[list(digit)].T, "o-", color=look.colour, markersize=1.8)
    panels.window(axes, centre[0], centre[1], side)
    axes.invert_yaxis()
