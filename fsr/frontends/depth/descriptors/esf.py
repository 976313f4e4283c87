"""ESF2's A3 histograms: the angles of random triangles, by how much of each is on the surface.

PCL traces three new sides for every triangle. Here the points are shuffled into a ring, each is
joined to the next few, and every triangle among those lines counts. A side then serves many
triangles, and all points are used equally often, which takes out much of the noise.
"""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import inline_kernel, kernel, reordering_kernel
from fsr.frontends.depth.descriptors.moments import mean_and_deviation
from fsr.frontends.depth.descriptors.occupancy import fit_to_grid, mark_surface, trace_lines
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.cloud import FEWEST_POINTS, VECTOR, HandCloud

Rule = tuple[float, float, float, float]
"""(a, b, c, d): with I of V voxels marked, OUT if I ≤ aV + b, else IN if I ≥ cV − d."""

PCL_RULE: Rule = (0.0, 21.0, 1.0, 3.0)

_VISITED, _MARKED, _SQUARED, _INVERSE = range(4)
_SHORTEST_REACH = 14  # With fewer, the triangles of a large cell would share too few sides.
_LONGEST_REACH = 48
_BINS_PER_RADIAN = 63 / (math.pi / 2)
# Abramowitz and Stegun 4.4.45: arccos x = √(1 − x) · cubic(x), within 0.004°.
_ARCCOS = tuple(
    np.float32(_BINS_PER_RADIAN * term) for term in (1.5707288, -0.2121144, 0.0742610, -0.0187293)
)


def describe(cloud: HandCloud, cells: Ints, settings: DescriptorSettings) -> Doubles:
    """(cells, 6): the mean and deviation of the angle's bin in MOSTLY-IN, MOSTLY-OUT and MIXED."""
    # The margin keeps a share that equals a threshold from falling either way by rounding.
    esf2_rule = (settings.mostly_out, 1e-3, settings.mostly_in, 1e-3)
    rule = PCL_RULE if settings.triangle_classes == "pcl" else esf2_rule
    sums = np.zeros((len(cells) - 1, 3, 3))
    for cell, (first, end) in enumerate(pairwise(cells.tolist())):
        if (count := end - first) >= FEWEST_POINTS:
            wanted = max(settings.traced_lines // count, _SHORTEST_REACH)
            reach = min(wanted, _LONGEST_REACH, count - 1)
            ring = _shuffled_ring(count, reach, settings.sampling_seed)
            sums[cell] = angle_sums(cloud.points[first:end], ring, reach, rule)
    return _moments(sums)


@kernel
def _moments(sums: Doubles) -> Doubles:
    features = np.empty((len(sums), 6))
    for cell in range(len(sums)):
        for kind in range(3):
            own = sums[cell, kind]
            mean, deviation = mean_and_deviation(own[0], own[1], own[2])
            features[cell, 2 * kind], features[cell, 2 * kind + 1] = mean, deviation
    return features


@lru_cache(maxsize=2048)
@kernel
def _shuffled_ring(count: int, overlap: int, seed: int) -> Ints:
    """The numbers below `count` in random order, and then the first `overlap` of them again."""
    ring = np.zeros(count + overlap, np.int32)
    state = np.uint64(seed)
    for number in range(count):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # MMIX
        swap = (np.int64(state >> np.uint64(33)) * (number + 1)) >> 31
        ring[number] = ring[swap]
        ring[swap] = number
    for place in range(overlap):
        ring[count + place] = ring[place]
    return ring


def angle_sums(points: Floats, order: Ints, reach: int, rule: Rule) -> Doubles:
    """(3, 3): Σh, Σh·i and Σh·i² of the IN, OUT and MIXED histograms h over bins i.

    The triangles are order[i], order[j], order[k] for i < j < k ≤ i + reach, where i stops
    `reach` short of the end.
    """
    return _sum_triangles(_trace_sides(points, order, reach), rule)


@kernel
def _trace_sides(points: Floats, order: Ints, reach: int) -> Floats:
    scaled, voxels = fit_to_grid(points)
    grid = mark_surface(voxels)
    corners = np.empty((3, len(order)), np.float32)
    corner_voxels = np.empty((3, len(order)), np.int32)
    for axis in range(3):
        for place in range(len(order)):
            corners[axis, place] = scaled[axis, order[place]]
            corner_voxels[axis, place] = voxels[axis, order[place]]

    sides = np.zeros((4, reach + 1, len(order) + VECTOR), np.float32)
    trace_lines(grid, corner_voxels, sides[_VISITED], sides[_MARKED])
    for gap in range(1, reach + 1):
        _measure_lines(corners, gap, sides[_SQUARED, gap], sides[_INVERSE, gap])
    return sides


@kernel
def _measure_lines(corners: Floats, gap: int, squared: Floats, inverse: Floats) -> None:
    xs, ys, zs = corners[0], corners[1], corners[2]
    end_xs, end_ys, end_zs = xs[gap:], ys[gap:], zs[gap:]
    for line in range(len(end_xs)):
        dx, dy, dz = end_xs[line] - xs[line], end_ys[line] - ys[line], end_zs[line] - zs[line]
        squared[line] = dx * dx + dy * dy + dz * dz
        inverse[line] = np.float32(1) / np.sqrt(np.float32(2) * squared[line])


@inline_kernel
def _angle_bin(cosine: np.float32) -> np.float32:
    """The bin, 0 to 63, of an angle folded to 0–90°."""
    one = np.float32(1)
    x = min(abs(cosine), one)
    cubic = _ARCCOS[0] + x * (_ARCCOS[1] + x * (_ARCCOS[2] + x * _ARCCOS[3]))
    return np.rint(np.sqrt(one - x) * cubic)


@reordering_kernel
def _sum_triangles(sides: Floats, rule: Rule) -> Doubles:
    """`sides[:, gap, i]` describes the line from corner i to corner i + gap."""
    reach = sides.shape[1] - 1
    count = sides.shape[2] - VECTOR - reach
    out_share, out_slack = np.float32(rule[0]), np.float32(rule[1])
    in_share, in_slack = np.float32(rule[2]), np.float32(rule[3])
    zero = np.float32(0)
    lengths, hits = sides[_VISITED], sides[_MARKED]
    squared, inverse = sides[_SQUARED], sides[_INVERSE]
    sums = np.zeros((3, 3))
    for far in range(2, reach + 1):
        for near in range(1, far):
            a, b, c = near, far, far - near
            in_0 = in_1 = in_2 = out_0 = out_1 = out_2 = mixed_0 = mixed_1 = mixed_2 = zero
            for i in range(np.uint64(count + -count % VECTOR)):
                j = i + np.uint64(near)
                aa, bb, cc = squared[a, i], squared[b, i], squared[c, j]
                # The law of cosines. Each angle weighs as much as the side that it faces.
                bin_a = _angle_bin((bb + cc - aa) * inverse[b, i] * inverse[c, j])
                bin_b = _angle_bin((aa + cc - bb) * inverse[a, i] * inverse[c, j])
                bin_c = _angle_bin((aa + bb - cc) * inverse[a, i] * inverse[b, i])
                part_a, part_b = lengths[a, i] * bin_a, lengths[b, i] * bin_b
                part_c = lengths[c, j] * bin_c
                visited = lengths[a, i] + lengths[b, i] + lengths[c, j]
                marked = hits[a, i] + hits[b, i] + hits[c, j]
                total = part_a + part_b + part_c
                squares = part_a * bin_a + part_b * bin_b + part_c * bin_c

                # Heron's formula gives 16 times the squared area; PCL drops flat triangles.
                solid = np.float32(4) * aa * bb - (aa + bb - cc) ** 2 > np.float32(0.016)
                solid &= np.int32(i) < np.int32(count)
                off = marked <= out_share * visited + out_slack
                on = marked >= in_share * visited - in_slack
                is_out = np.float32(solid & off)
                is_in = np.float32(solid & ~off & on)
                is_mixed = np.float32(solid & ~off & ~on)
                in_0 += is_in * visited
                in_1 += is_in * total
                in_2 += is_in * squares
                out_0 += is_out * visited
                out_1 += is_out * total
                out_2 += is_out * squares
                mixed_0 += is_mixed * visited
                mixed_1 += is_mixed * total
                mixed_2 += is_mixed * squares
            parts = (in_0, in_1, in_2, out_0, out_1, out_2, mixed_0, mixed_1, mixed_2)
            for index in range(9):
                sums[index // 3, index % 3] += parts[index]
    return sums
