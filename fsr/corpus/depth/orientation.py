"""Bring point clouds from their own unit and axes into ours: x left, y up, z forward, metres."""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.depth.units import infer_unit, to_metres
from fsr.corpus.description import DIRECTIONS, CameraDescription, CloudAxes, CorpusDescription

LEFT, UP, FORWARD = range(3)
_GRID_CORRELATION = 0.98
_SAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Orientation:
    """For each of our axes, the stored axis that lies along it and its sign."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]
    sensor: CameraDescription

    def apply(self, stored: Floats) -> Floats:
        """(3, rows, columns) in our axes. A missing point is (0, 0, 0)."""
        points = np.empty_like(stored)
        unit = np.float32(self.sensor.depth_unit)
        for ours in (LEFT, UP):
            np.multiply(stored[self.axes[ours]], unit * self.signs[ours], out=points[ours])
        forward = stored[self.axes[FORWARD]] * np.float32(self.signs[FORWARD])
        points[FORWARD] = to_metres(forward, self.sensor)
        is_valid = (points[FORWARD] > 0) & np.isfinite(points[LEFT]) & np.isfinite(points[UP])
        np.copyto(points, 0, where=~is_valid)
        return points


@dataclass(frozen=True, slots=True)
class PixelGrid:
    """How an organised cloud's rays run across its image: ray = slope · pixel + intercept."""

    transposed: bool
    slopes: tuple[float, float]
    """Of the horizontal and the vertical ray."""
    intercepts: tuple[float, float]


def valid_points(stored: Floats) -> np.ndarray:
    """(rows, columns) flags. Sensors mark a missing point as NaN, infinity or the origin."""
    return np.logical_and(np.isfinite(stored).all(axis=0), stored.any(axis=0))


def infer_orientation(file: str, stored: Floats, description: CorpusDescription) -> Orientation:
    """What `corpus.toml` leaves unsaid is told from a (3, rows, columns) cloud, or refused."""
    is_valid = valid_points(stored)
    points = stored.reshape(3, -1).compress(is_valid.ravel(), axis=1)
    axes, signs = _stated(description.clouds)
    if FORWARD not in axes:
        axes[FORWARD], signs[FORWARD] = _infer_forward(points, set(axes.values()))
    depth = points[axes[FORWARD]] * signs[FORWARD]
    if np.mean(depth > 0) < 0.99:
        raise FsrError(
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
        raise FsrError(
            f"{file} does not show which way is up, since its points are not in the order of the "
            f'pixels. Under [clouds] in corpus.toml, set {name} = "down" (PCL, ROS, RealSense) or '
            f'{name} = "up" (Kinect SDK, OpenGL).'
        )
    order = tuple(axes[ours] for ours in range(3))
    is_cyclic = (order[LEFT] + 1) % 3 == order[UP]
    # Like ours, nearly every convention is right-handed.
    signs.setdefault(LEFT, signs[UP] * signs[FORWARD] * (1 if is_cyclic else -1))
    unit = description.camera.depth_unit or infer_unit(depth)
    sensor = description.camera.model_copy(update={"depth_unit": unit})
    return Orientation(order, tuple(signs[ours] for ours in range(3)), sensor)


def _stated(stated: CloudAxes) -> tuple[dict[int, int], dict[int, int]]:
    axes, signs = {}, {}
    for axis, direction in enumerate((stated.x, stated.y, stated.z)):
        if direction:
            ours, sign = DIRECTIONS[direction]
            axes[ours], signs[ours] = axis, sign
    return axes, signs


def _infer_forward(points: Floats, taken: set[int]) -> tuple[int, int]:
    """The axis along which even the nearest points lie furthest from the origin, and its sign."""
    low, high = np.percentile(points[:, :: len(points[0]) // _SAMPLES | 1], [1, 99], axis=1)
    clearances = {(axis, 1): low[axis] for axis in {0, 1, 2} - taken}
    clearances |= {(axis, -1): -high[axis] for axis in {0, 1, 2} - taken}
    return max(clearances, key=clearances.__getitem__)


def _infer_signs(scene: Floats) -> dict[int, int]:
    """An image starts at its top left, so both of our lateral axes fall along it."""
    if scene.shape[1] > 1:
        grid = fit_grid(scene)
        slopes = grid.slopes if grid else None
    else:
        slopes = _raster_slopes(scene)
    return {ours: -int(np.sign(slope)) for ours, slope in enumerate(slopes or ())}


def present(scene: Floats) -> Floats:
    """The (3, points) that have a depth."""
    return scene.reshape(3, -1).compress(scene[FORWARD].ravel() > 0, axis=1)


def fit_grid(scene: Floats) -> PixelGrid | None:
    """None unless the cloud's rows and columns are those of an image."""
    places = np.flatnonzero(scene[FORWARD] > 0)
    rows, columns = np.divmod(places[:: len(places) // _SAMPLES | 1], scene.shape[2])
    if not (np.ptp(rows) and np.ptp(columns)):
        return None
    rays = scene[:FORWARD, rows, columns].astype(float) / scene[FORWARD, rows, columns]
    if not np.ptp(rays, axis=1).all():
        return None
    for transposed, pixels in ((False, (columns, rows)), (True, (rows, columns))):
        pairs = list(zip(pixels, rays, strict=True))
        if all(abs(np.corrcoef(*pair)[0, 1]) > _GRID_CORRELATION for pair in pairs):
            slopes, intercepts = np.transpose([np.polyfit(*pair, 1) for pair in pairs]).tolist()
            return PixelGrid(transposed, tuple(slopes), tuple(intercepts))
    return None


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
