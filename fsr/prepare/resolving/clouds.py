"""The record of point clouds: which way their axes run, and whether only a hand shows."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import QuestionError
from fsr.corpus.depth.clouds import (
    FEWEST_POINTS,
    FORWARD,
    LEFT,
    UP,
    axes_and_signs,
    orient,
    present,
    read_clouds,
    valid_points,
)
from fsr.corpus.depth.files import CloudFiles, DepthFiles
from fsr.corpus.depth.units import unit_of
from fsr.corpus.description import DIRECTIONS, Keys
from fsr.corpus.files import FileSource
from fsr.io.depth import read_files
from fsr.prepare.resolving.findings import Findings
from fsr.prepare.resolving.projection import fit_grid, fit_projection
from fsr.prepare.resolving.segmented import cloud_fits_a_hand, sampled, settle_segmented

_SAMPLES = 2000


def resolve(findings: Findings, files: list[str]) -> FileSource:
    is_still = len(files) == 1
    if (scene := _first_scene(findings, files)) is None:
        kind = CloudFiles if findings.description.segmented else DepthFiles
        return findings.source(kind, files, is_still=is_still, projection=None)

    def fits() -> Iterator[bool]:
        yield cloud_fits_a_hand(present(scene))
        clouds = map(present, read_clouds(sampled(files), findings.description))
        yield from (cloud_fits_a_hand(one) for one in clouds if one.shape[1] >= FEWEST_POINTS)

    settle_segmented(findings, fits())
    if findings.description.segmented:
        return findings.source(CloudFiles, files, is_still=is_still)
    camera, projection = fit_projection(scene, findings.description.camera)
    for key, value in camera.keys().items():
        if value is not None and key != "camera.fps":
            findings.overrule(key, value)
    findings.overrule("camera.frame_size", projection.size[::-1])
    return findings.source(DepthFiles, files, is_still=is_still, projection=asdict(projection))


def _first_scene(findings: Findings, files: list[str]) -> Floats | None:
    """The first cloud that has enough points and shows its axes, in our own axes."""
    doubt = None
    for file, _, stored in read_files(files, findings.description.frames):
        if valid_points(stored).sum() >= FEWEST_POINTS:
            try:
                _settle_axes(findings, file, stored)
                return orient(stored, findings.description)
            except QuestionError as error:
                doubt = doubt or error
    if doubt:
        raise doubt
    return None


def _settle_axes(findings: Findings, file: str, stored: Floats) -> None:
    """The axes and the unit that a (3, rows, columns) cloud shows."""
    is_valid = valid_points(stored)
    points = stored.reshape(3, -1).compress(is_valid.ravel(), axis=1)
    axes, signs = axes_and_signs(findings.description.clouds)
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
    if UP not in signs:
        scene = np.where(is_valid, stored[[axes[LEFT], axes[UP], axes[FORWARD]]], 0)
        scene[FORWARD] *= signs[FORWARD]
        signs[UP] = _infer_up(scene)
    if not signs[UP]:
        name = "xyz"[axes[UP]]
        raise QuestionError(
            f"{file} does not show which way is up, since its points are not in the order of the "
            f'pixels. Under [clouds] in corpus.toml, set {name} = "down" (PCL, ROS, RealSense) or '
            f'{name} = "up" (Kinect SDK, OpenGL).'
        )
    is_cyclic = (axes[LEFT] + 1) % 3 == axes[UP]
    # Like ours, nearly every convention is right-handed. The order along a row does not tell,
    # since the Kinect SDK lists true points in the order of a mirrored image.
    signs.setdefault(LEFT, signs[UP] * signs[FORWARD] * (1 if is_cyclic else -1))
    ways = {along: way for way, along in DIRECTIONS.items()}
    keys: Keys = {f"clouds.{'xyz'[axes[ours]]}": ways[ours, signs[ours]] for ours in range(3)}
    left = f"clouds.{'xyz'[axes[LEFT]]}"
    way = keys.pop(left)
    for key, shown in keys.items():
        findings.measure(key, shown)
    is_like_trained = all(findings.trained.get(key) == shown for key, shown in keys.items())
    findings.assume(left, way, as_trained=is_like_trained)
    findings.measure("camera.depth_unit", unit_of(depth))


def _infer_forward(points: Floats, taken: set[int]) -> tuple[int, int]:
    """The axis along which even the nearest points lie furthest from the origin, and its sign."""
    low, high = np.percentile(points[:, :: len(points[0]) // _SAMPLES | 1], [1, 99], axis=1)
    clearances = {(axis, 1): low[axis] for axis in {0, 1, 2} - taken}
    clearances |= {(axis, -1): -high[axis] for axis in {0, 1, 2} - taken}
    return max(clearances, key=clearances.__getitem__)


def _infer_up(scene: Floats) -> int:
    """The sign under which the height falls from an image's first row on, or 0 without rows."""
    if scene.shape[1] > 1:
        slope = grid.slopes[UP] if (grid := fit_grid(scene)) else 0
    else:
        slope = _raster_slope(scene)
    return -int(np.sign(slope))


def _raster_slope(scene: Floats) -> float:
    """The way from row to row, or 0 unless the points still come row by row."""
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
    return onward if is_raster else 0
