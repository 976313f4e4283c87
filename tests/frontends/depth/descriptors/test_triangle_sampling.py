from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from fsr.frontends.depth.descriptors import esf
from fsr.frontends.depth.descriptors.moments import mean_and_deviation
from fsr.frontends.depth.descriptors.occupancy import fit_to_grid, mark_surface, trace_lines
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.cloud import build_cloud
from fsr.frontends.depth.hand.settings import HandSettings


def trace(grid, starts, ends):
    chain = np.stack([starts, ends], axis=2).reshape(3, -1).copy("C")
    visited, marked = np.zeros((2, 2, chain.shape[1]), np.float32)
    trace_lines(grid, chain, visited, marked)
    return visited[1, ::2], marked[1, ::2]


def test_lines_visit_bresenhams_voxels():
    rng = np.random.default_rng(0)
    starts, ends = rng.integers(64, size=(2, 3, 3000), dtype=np.int32)
    ends[:, :300] = (starts[:, :300] + rng.integers(-4, 5, size=(3, 300))).clip(0, 63)
    ends[:, 0] = starts[:, 0]
    starts[:, 1], ends[:, 1] = 0, 63
    grid = mark_surface(np.hstack([starts, ends]))
    cube = np.unpackbits(grid.view(np.uint8), bitorder="little").reshape(64, 64, 64)
    expected = []
    for start, change in zip(starts.T, (ends - starts).T, strict=True):
        length = max(*abs(change), 1)
        advanced = (2 * np.outer(np.arange(length), abs(change)) + length - 1) // (2 * length)
        expected.append((length, cube[*(start + np.sign(change) * advanced).T].sum()))
    assert_array_equal(np.transpose(trace(grid, starts, ends)), expected)


def independent_triangles(points, rng):
    """ESF2's six values from 20,000 triangles that are drawn as PCL draws them."""
    scaled, voxels = fit_to_grid(points)
    grid = mark_surface(voxels)
    a, b, c = corners = rng.integers(len(points), size=(3, 21_000))
    a, b, c = corners[:, (a != b) & (a != c) & (b != c)][:, :20_000]
    sums, marked = np.zeros((3, 20_000)), 0
    for start, end, facing in ((a, b, c), (a, c, b), (b, c, a)):
        visited, hits = trace(grid, voxels[:, start], voxels[:, end])
        u, v = scaled[:, start] - scaled[:, facing], scaled[:, end] - scaled[:, facing]
        cosine = abs(np.sum(u * v, 0)) / np.sqrt(np.sum(u * u, 0) * np.sum(v * v, 0))
        bins = np.rint(np.degrees(np.arccos(cosine.clip(max=1))) * 0.7)
        sums += visited, visited * bins, visited * bins**2
        marked += hits
    mostly_in, mostly_out = 5 * marked >= 4 * sums[0], 2 * marked <= sums[0]
    classes = mostly_in, mostly_out, ~mostly_in & ~mostly_out
    return np.ravel([mean_and_deviation(*sums[:, chosen].sum(axis=1)) for chosen in classes])


def test_shared_sides_are_unbiased_and_about_as_steady_as_independent_triangles():
    rng = np.random.default_rng(0)
    ratios = []
    for fixture in sorted(Path(__file__).parent.glob("pcl/*.npz")):
        cloud = build_cloud(np.load(fixture)["raw"], HandSettings())
        bounds = cloud.cell_bounds()
        cells = np.split(cloud.points, bounds[1:-1])
        runs = range(30)
        theirs = np.array([[independent_triangles(cell, rng) for cell in cells] for _ in runs])
        ours = np.array(
            [esf.describe(cloud, bounds, DescriptorSettings(sampling_seed=s)) for s in runs]
        )
        assert_allclose((ours.mean(0) - theirs.mean(0)) / theirs.std(0), 0, atol=1.2)
        ratios.append(ours.std(0) / theirs.std(0))
    assert ratios and np.median(ratios) <= 1.25
