"""The φ and d histograms of the viewpoint feature histogram, binned as in PCL 1.8."""

import math

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.frontends.depth.descriptors.moments import mean_and_deviation, mean_vector
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.cloud import FEWEST_POINTS, HandCloud

_BINS = 45


def describe(cloud: HandCloud, cells: Ints, settings: DescriptorSettings) -> Doubles:
    """(cells, 4): the mean and deviation of φ's bin, then of d's."""
    return _describe_cells(cloud.points, cloud.normals, cells, settings.distance_bins == "relative")


@kernel
def phi_and_distance(points: Floats, normals: Floats) -> Doubles:
    """(n, 2): each point's φ, which is a cosine, and its distance d from the centroid."""
    centre, mean_normal = mean_vector(points), mean_vector(normals)
    values = np.empty((len(points), 2))
    for point in range(len(points)):
        squared = along_mean = along_own = 0.0
        for axis in range(3):
            offset = points[point, axis] - centre[axis]
            squared += offset * offset
            along_mean += offset * mean_normal[axis]
            along_own += offset * normals[point, axis]
        distance = math.sqrt(squared)
        # PCL measures from whichever of the two normals lies closer to the joining line.
        along = -along_own if abs(along_own) > abs(along_mean) else along_mean
        values[point, 0], values[point, 1] = along / distance, distance
    return values


@kernel
def _describe_cells(points: Floats, normals: Floats, cells: Ints, relative: bool) -> Doubles:
    features = np.zeros((len(cells) - 1, 4))
    for cell in range(len(features)):
        first, last = cells[cell], cells[cell + 1]
        if last - first < FEWEST_POINTS:
            continue
        values = phi_and_distance(points[first:last], normals[first:last])
        farthest = 0.0
        for point in range(len(values)):
            farthest = max(farthest, values[point, 1])
        count = phi_total = phi_squares = d_total = d_squares = 0.0
        for point in range(len(values)):
            phi, distance = values[point, 0], values[point, 1]
            if distance == 0:
                continue
            phi_bin = min(max(int(_BINS * (phi + 1) / 2), 0), _BINS - 1)
            d_position = _BINS * distance / farthest if relative else 100 * distance + 0.5
            d_bin = min(int(d_position), _BINS - 1)
            count += 1
            phi_total, phi_squares = phi_total + phi_bin, phi_squares + phi_bin * phi_bin
            d_total, d_squares = d_total + d_bin, d_squares + d_bin * d_bin
        features[cell, 0], features[cell, 1] = mean_and_deviation(count, phi_total, phi_squares)
        features[cell, 2], features[cell, 3] = mean_and_deviation(count, d_total, d_squares)
    return features
