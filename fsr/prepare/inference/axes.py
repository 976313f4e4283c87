"""Which way the axes of a point cloud run."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import QuestionError
from fsr.corpus.depth.clouds import FORWARD, LEFT, UP, axes_and_signs, present, valid_points
from fsr.corpus.depth.projection import fit_grid
from fsr.corpus.depth.units import unit_of
from fsr.corpus.description import DIRECTIONS, CloudAxes, Keys

_SAMPLES = 2000


def infer_axes(file: str, stored: Floats, stated: CloudAxes) -> Keys:
    """The axes and the unit that a (3, rows, columns) cloud shows, given those that are stated."""
    is_valid = valid_points(stored)
    points = stored.reshape(3, -1).compress(is_valid.ravel(), axis=1)
    axes, signs = axes_and_signs(stated)
    if FORWARD not in axes:
        axes[FORWARD], signs[FORWARD] = _infer_forward(points, set(axes.values()))
    depth = points[axes[FORWARD]] * signs[FORWARD]
    if np.mean(depth > 0) < 0.99:
        raise QuestionError(
            f"{file} has points behind the camera, which must stand at the origin. Export the "
            "clouds in the camera's coordinates, or correct [clouds] in corpus.toml."
        )
    for ours in (LEFT, UP):
        axes.setdefault(ours, min({0, 1, 2} - set(axes.values()), default=0))
    if len(signs) < 3:
        scene = np.where(is_valid, stored[[axes[LEFT], axes[UP], axes[FORWARD]]], 0)
        scene[FORWARD] *= signs[FORWARD]
        signs = _infer_signs(scene) | signs
    if UP not in signs:
        name = "xyz"[axes[UP]]
        raise QuestionError(
            f"{file} does not show which way is up, since its points are not in the order of the "
            f'pixels. Under [clouds] in corpus.toml, set {name} = "down" (PCL, ROS, RealSense) or '
            f'{name} = "up" (Kinect SDK, OpenGL).'
        )
    is_cyclic = (axes[LEFT] + 1) % 3 == axes[UP]
    # Like ours, nearly every convention is right-handed.
    signs.setdefault(LEFT, signs[UP] * signs[FORWARD] * (1 if is_cyclic else -1))
    ways = {along: way for way, along in DIRECTIONS.items()}
    keys: Keys = {f"clouds.{'xyz'[axes[ours]]}": ways[ours, signs[ours]] for ours in range(3)}
    return keys | {"camera.depth_unit": unit_of(depth)}


def _infer_forward(points: Floats, taken: set[int]) -> tuple[int, int]:
    """The axis along which even the nearest points lie furthest from the origin, and its sign."""
    low, high = np.percentile(points[:, :: len(points[0]) // _SAMPLES | 1], [1, 99], axis=1)
    clearances = {(axis, 1): low[axis] for axis in {0, 1, 2} - taken}
    clearances |= {(axis, -1): -high[axis] for axis in {0, 1, 2} - taken}
    return max(clearances, key=clearances.__getitem__)


def _infer_signs(scene: Floats) -> dict[int, int]:
    """An image starts at its top left, so both of our lateral axes fall along it."""
    if scene.shape[1] > 1:
        slopes = grid.slopes if (grid := fit_grid(scene)) else None
    else:
        slopes = _raster_slopes(scene)
    return {ours: -int(np.sign(slope)) for ours, slope in enumerate(slopes or ())}


def _raster_slopes(scene: Floats) -> tuple[float, float] | None:
    """The way along a row and from row to row, if the points still come row by row."""
    points = present(scene)
    across, down = points[:FORWARD] / points[FORWARD]
    along = float(np.median(np.diff(across)))
    onward = float(down[-1] - down[0])
    down = down * np.sign(onward)
    is_raster = (
        np.mean(np.diff(across) * along > 0) > 0.8
        and np.median(np.abs(np.diff(down))) < abs(along) / 4
        and np.percentile(np.maximum.accumulate(down) - down, 99) < abs(onward) / 25
    )
    return (along, onward) if is_raster else None
