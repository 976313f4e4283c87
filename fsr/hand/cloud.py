"""The hand as a downsampled cloud with normals (Sections 2.3 and 2.4)."""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.hand.normals import estimate_normals
from fsr.hand.settings import HandSettings
from fsr.hand.voxels import voxel_centroids

CELL_COUNT = 3
FEWEST_POINTS = 5
"""A cloud or a cell with fewer has no shape to describe."""


@dataclass(frozen=True, slots=True)
class HandCloud:
    """Made by `build_cloud`. Points run from the top down, so each cell is one stretch."""

    points: Floats
    """(n, 3) in metres: x left, y up, z away from the camera."""
    normals: Floats
    """(n, 3) unit vectors that face the camera."""

    def cell_bounds(self) -> Ints:
        """Cell c, counted from the top, holds the points from `bounds[c]` up to `bounds[c + 1]`."""
        drop = self.points[0, 1] - self.points[:, 1]
        height = float(drop[-1])
        tops = [height * cell / CELL_COUNT for cell in range(CELL_COUNT)]
        return drop.searchsorted([*tops, np.inf]).astype(np.int32)

    def cells(self) -> Ints:
        """The cell of each point: 0 top, 1 middle, 2 bottom."""
        return np.repeat(np.arange(CELL_COUNT, dtype=np.int32), np.diff(self.cell_bounds()))


def build_cloud(points: Floats, settings: HandSettings) -> HandCloud | None:
    """Downsample finite (n, 3) hand points and keep those with a normal. None if too few do."""
    centroids = voxel_centroids(np.require(points, np.float32, ["C", "W"]), settings.leaf)
    centroids = centroids.take((-centroids[:, 1]).argsort(kind="stable"), axis=0)
    normals = estimate_normals(centroids, settings.normal_radius)
    kept = np.isfinite(normals[:, 0]).nonzero()[0]
    if len(kept) < FEWEST_POINTS:
        return None
    return HandCloud(centroids.take(kept, axis=0), normals.take(kept, axis=0))
