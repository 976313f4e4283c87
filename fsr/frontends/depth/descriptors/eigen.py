"""The seven eigenvalue features (Equations 5–11)."""

import math

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.frontends.depth.descriptors.moments import mean_vector
from fsr.frontends.depth.hand.cloud import FEWEST_POINTS, HandCloud, eigenvalues

_EPSILON = 1e-12


def describe(cloud: HandCloud, cells: Ints) -> Doubles:
    """(cells, 7): E, O, C, L, S, A and P."""
    return _describe_cells(cloud.points, cells)


@kernel
def _describe_cells(points: Floats, cells: Ints) -> Doubles:
    features = np.zeros((len(cells) - 1, 7))
    for cell in range(len(features)):
        members = points[cells[cell] : cells[cell + 1]]
        if len(members) < FEWEST_POINTS:
            continue
        mean_x, mean_y, mean_z = mean_vector(members)
        xx = xy = xz = yy = yz = zz = 0.0
        for row in range(len(members)):
            x, y, z = members[row, 0] - mean_x, members[row, 1] - mean_y, members[row, 2] - mean_z
            xx, xy, xz = xx + x * x, xy + x * y, xz + x * z
            yy, yz, zz = yy + y * y, yz + y * z, zz + z * z
        largest, middle, smallest = eigenvalues(xx, xy, xz, yy, yz, zz)
        total = xx + yy + zz
        e1, e2, e3 = largest / total, max(middle / total, _EPSILON), max(smallest / total, _EPSILON)
        features[cell, 0] = -e1 * math.log(e1) - e2 * math.log(e2) - e3 * math.log(e3)
        features[cell, 1] = (e1 * e2 * e3) ** (1 / 3)
        features[cell, 2] = e3
        features[cell, 3] = (e1 - e2) / e1
        features[cell, 4] = e3 / e1
        features[cell, 5] = (e1 - e3) / e1
        features[cell, 6] = (e2 - e3) / e1
    return features
