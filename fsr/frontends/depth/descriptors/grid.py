"""The improved recipe's features: the hand's surface on a metric grid about its centroid."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.jit import kernel
from fsr.frontends.depth.descriptors.names import POSITION
from fsr.frontends.depth.hand.cloud import HandCloud
from fsr.frontends.depth.hand.settings import HandSettings

CHANNELS = ("cover", "normal_x", "normal_y", "depth")
# These give the channels about the same spread.
NORMAL_UNIT = 0.5
DEPTH_UNIT = 0.02
# A cell counts as half covered when the hand fills this share of it.
_HALF_COVER = 0.25


@dataclass(frozen=True, slots=True)
class GridExtractor:
    """`CHANNELS` for each of `cells` × `cells` squares, rows along y, and then `POSITION`."""

    hand: HandSettings
    cells: int
    cell_size: float
    """In metres."""

    @property
    def names(self) -> tuple[str, ...]:
        return _names(self.cells)

    @property
    def key(self) -> str:
        return f"grid {self.hand.key} {self.cells} {self.cell_size}"

    def describe(self, cloud: HandCloud) -> Floats:
        half_cover = _HALF_COVER * (self.cell_size / self.hand.leaf) ** 2
        return _describe(cloud.points, cloud.normals, self.cells, self.cell_size, half_cover)


@cache
def _names(cells: int) -> tuple[str, ...]:
    squares = product(range(cells), range(cells), CHANNELS)
    return (*(f"y{row}.x{column}.{channel}" for row, column, channel in squares), *POSITION)


@kernel
def _describe(
    points: Floats, normals: Floats, cells: int, cell_size: float, half_cover: float
) -> Floats:
    centroid = np.zeros(3)
    for point in range(len(points)):
        for axis in range(3):
            centroid[axis] += points[point, axis] / len(points)
    # Each point is shared among the four nearest cells; a border takes what spills over.
    sums = np.zeros((cells + 2, cells + 2, 4))
    for point in range(len(points)):
        x = (points[point, 0] - centroid[0]) / cell_size + (cells + 1) / 2
        y = (points[point, 1] - centroid[1]) / cell_size + (cells + 1) / 2
        if not (0 <= x < cells + 1 and 0 <= y < cells + 1):
            continue
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                share = (1 - abs(y - row)) * (1 - abs(x - column))
                sums[row, column, 0] += share
                sums[row, column, 1] += share * normals[point, 0] * (1 / NORMAL_UNIT)
                sums[row, column, 2] += share * normals[point, 1] * (1 / NORMAL_UNIT)
                sums[row, column, 3] += share * (points[point, 2] - centroid[2]) * (1 / DEPTH_UNIT)
    features = np.empty(cells * cells * 4 + 3, np.float32)
    for row in range(cells):
        for column in range(cells):
            scale = 1 / (sums[row + 1, column + 1, 0] + half_cover)
            for channel in range(4):
                value = sums[row + 1, column + 1, channel] * scale
                features[(row * cells + column) * 4 + channel] = value
    for axis in range(3):
        features[cells * cells * 4 + axis] = centroid[axis]
    return features
