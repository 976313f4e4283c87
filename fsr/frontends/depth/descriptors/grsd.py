"""GRSD-C: how many patches of a cell's surface are smooth, and how many are sharp."""

import math

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.cloud import FEWEST_POINTS, HandCloud
from fsr.frontends.depth.hand.voxels import voxel_centroids

NOISE, PLANE, CYLINDER, SPHERE, EDGE = range(5)
_DISTANCE_BINS = 5
_PLANE_RADIUS = 0.2


def describe(cloud: HandCloud, cells: Ints, settings: DescriptorSettings) -> Doubles:
    """(cells, 2): the counts of planes, cylinders, rims and spheres, and of edges and noise."""
    radius, edges_are_sharp = settings.surface_radius, settings.rim == "cylinder"
    return _describe_cells(cloud.points, cloud.normals, cells, radius, edges_are_sharp)


@kernel
def surface_radii(queries: Floats, points: Floats, normals: Floats, radius: float) -> Doubles:
    """(queries, 2): the smallest and largest radius of curvature about each query (PCL's RSD)."""
    radii = np.zeros((len(queries), 2))
    squared = np.empty(len(points), np.float32)
    flat = points.reshape(-1)  # A constant stride lets the distances be vectorised.
    squared_radius = np.float32(radius * radius)
    neighbours = np.empty(len(points), np.uint32)
    # For each distance bin, the cosines of the smallest and of the largest angle between normals.
    cosines = np.empty((_DISTANCE_BINS, 2))
    for query in range(len(queries)):
        x, y, z = queries[query, 0], queries[query, 1], queries[query, 2]
        first, last = np.int32(len(points)), np.int32(0)
        for point in range(len(points)):
            dx, dy, dz = flat[3 * point] - x, flat[3 * point + 1] - y, flat[3 * point + 2] - z
            squared[point] = dx * dx + dy * dy + dz * dz
            is_near = dx * dx + dy * dy + dz * dz < squared_radius
            first = min(first, np.int32(point if is_near else len(points)))
            last = max(last, np.int32(point + 1 if is_near else 0))
        found = np.uint64(0)
        for point in range(np.uint64(first), np.uint64(last)):
            neighbours[found] = point
            found += np.uint64(squared[point] < squared_radius)
        if found < 2:
            continue
        nearest, least = neighbours[0], squared_radius
        for other in neighbours[:found]:
            nearest = other if squared[other] < least else nearest
            least = min(least, squared[other])

        for ring in range(_DISTANCE_BINS):
            cosines[ring, 0], cosines[ring, 1] = (0.0 if ring else 1.0), (math.inf if ring else 1.0)
        for other in neighbours[:found]:
            if other == nearest:
                continue
            dot = 0.0
            for axis in range(3):
                dot += normals[other, axis] * normals[nearest, axis]
            cosine = min(abs(dot), 1.0)
            ring = min(int(_DISTANCE_BINS * math.sqrt(squared[other]) / radius), _DISTANCE_BINS - 1)
            cosines[ring, 0] = max(cosines[ring, 0], cosine)
            cosines[ring, 1] = min(cosines[ring, 1], cosine)
        one, another = 1.1 * _fit_radius(cosines, 0, radius), 0.9 * _fit_radius(cosines, 1, radius)
        radii[query, 0], radii[query, 1] = min(one, another), max(one, another)
    return radii


@kernel
def _fit_radius(cosines: Doubles, column: int, radius: float) -> float:
    """The least-squares r in distance = r · angle, over the bins that are not empty."""
    products = squares = 0.0
    for ring in range(_DISTANCE_BINS):
        if cosines[ring, 1] <= 1:
            angle = math.acos(cosines[ring, column])
            products += angle * (ring + 0.5) * radius / _DISTANCE_BINS
            squares += angle * angle
    return min(products / squares, _PLANE_RADIUS) if squares else _PLANE_RADIUS


@kernel
def surface_category(smallest: float, largest: float) -> int:
    """PCL's category for a patch with these radii of curvature, in metres."""
    if smallest > 0.100:
        return PLANE
    if largest > 0.175:
        return CYLINDER
    if smallest < 0.015:
        return NOISE
    return SPHERE if largest - smallest < 0.050 else EDGE


@kernel
def _describe_cells(
    points: Floats, normals: Floats, cells: Ints, radius: float, edges_are_sharp: bool
) -> Doubles:
    counts = np.zeros((len(cells) - 1, 2))
    for cell in range(len(counts)):
        first, last = cells[cell], cells[cell + 1]
        if last - first < FEWEST_POINTS:
            continue
        patches = voxel_centroids(points[first:last], radius)
        radii = surface_radii(patches, points[first:last], normals[first:last], radius)
        for patch in range(len(radii)):
            category = surface_category(radii[patch, 0], radii[patch, 1])
            sharp = category == NOISE or (category == EDGE and edges_are_sharp)
            counts[cell, 1 if sharp else 0] += 1
    return counts
