"""Read point clouds into our unit and axes: metres, x left, y up, z forward."""

from collections.abc import Iterator

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.corpus.depth.units import to_metres
from fsr.corpus.description import DIRECTIONS, CloudAxes, CorpusDescription
from fsr.io.depth import CLOUD_SUFFIXES, read_files, suffix_of

FEWEST_POINTS = 100
LEFT, UP, FORWARD = range(3)


def is_cloud(file: str) -> bool:
    return suffix_of(file) in CLOUD_SUFFIXES


def read_clouds(
    files: list[str], description: CorpusDescription, workers: Workers | None = None
) -> Iterator[Floats]:
    """Each cloud as (3, rows, columns) in our axes, with 0 for missing points."""
    for *_, stored in read_files(files, description.frames, workers):
        # Only a recording that has no points shows no axes.
        yield orient(stored, description) if description.holds_clouds else np.zeros_like(stored)


def orient(stored: Floats, description: CorpusDescription) -> Floats:
    """(3, rows, columns) in our axes. A missing point is (0, 0, 0)."""
    (axes, signs), sensor = axes_and_signs(description.clouds), description.camera
    points = np.empty_like(stored)
    for ours in (LEFT, UP):
        unit = np.float32(sensor.depth_unit or 1) * signs[ours]
        np.multiply(stored[axes[ours]], unit, out=points[ours])
    points[FORWARD] = to_metres(stored[axes[FORWARD]] * np.float32(signs[FORWARD]), sensor)
    is_valid = (points[FORWARD] > 0) & np.isfinite(points[LEFT]) & np.isfinite(points[UP])
    np.copyto(points, 0, where=~is_valid)
    return points


def valid_points(stored: Floats) -> np.ndarray:
    """(rows, columns) flags. Sensors mark a missing point as NaN, infinity or the origin."""
    return np.logical_and(np.isfinite(stored).all(axis=0), stored.any(axis=0))


def axes_and_signs(stated: CloudAxes) -> tuple[dict[int, int], dict[int, int]]:
    """For each of our axes that is stated, the stored axis that lies along it, and its sign."""
    axes, signs = {}, {}
    for axis, direction in enumerate((stated.x, stated.y, stated.z)):
        if direction:
            ours, sign = DIRECTIONS[direction]
            axes[ours], signs[ours] = axis, sign
    return axes, signs


def present(scene: Floats) -> Floats:
    """The (3, points) that have a depth."""
    return scene.reshape(3, -1).compress(scene[FORWARD].ravel() > 0, axis=1)
