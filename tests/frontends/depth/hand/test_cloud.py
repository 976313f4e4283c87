import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fsr.frontends.depth.hand.cloud import build_cloud, eigenvalues, least_axis
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.voxels import voxel_centroids


def slanted_plane():
    x, y = np.mgrid[-0.03:0.03:0.001, -0.045:0.045:0.001].reshape(2, -1)
    return np.column_stack([x, y, 0.8 + 0.5 * x])


def test_the_grid_starts_at_the_origin():
    points = np.float32([[-0.1, 0, 0], [0.1, 0, 0], [0.9, 0.5, 0], [1.1, 0, 0]])
    assert_allclose(voxel_centroids(points, 1.0), [[-0.1, 0, 0], [0.5, 0.25, 0], [1.1, 0, 0]])


def test_a_plane_has_its_normal_facing_the_camera():
    normals = build_cloud(slanted_plane(), HandSettings()).normals
    assert_allclose(normals, np.tile(np.array([1, 0, -2]) / 5**0.5, (len(normals), 1)), atol=1e-4)


def test_a_sphere_has_radial_normals():
    directions = np.random.default_rng(0).normal(size=(40_000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    centre = np.array([0, 0, 0.8])
    cloud = build_cloud(centre + 0.05 * directions[directions[:, 2] < -0.3], HandSettings())
    assert np.sum(cloud.normals * (cloud.points - centre) / 0.05, axis=1).min() > 0.99


def test_cells_are_thirds_of_the_height_from_the_top():
    cloud = build_cloud(slanted_plane(), HandSettings())
    heights = cloud.points[:, 1]
    thirds = (3 * (heights.max() - heights) / np.ptp(heights)).astype(int).clip(max=2)
    assert_array_equal(cloud.cells(), thirds)


def test_a_point_without_a_normal_is_dropped():
    plane = build_cloud(slanted_plane(), HandSettings())
    with_stray = build_cloud(np.vstack([slanted_plane(), [0, 50, 900]]), HandSettings())
    assert_array_equal(with_stray.points, plane.points)


@pytest.mark.parametrize("points", [np.zeros((0, 3)), np.ones((50, 3)), 1000 * slanted_plane()])
def test_too_few_neighbours_make_no_cloud(points):
    assert build_cloud(points, HandSettings()) is None


@given(st.integers(0, 2**32))
def test_the_closed_form_agrees_with_lapack(seed):
    covariance = np.cov(np.random.default_rng(seed).normal(size=(3, 6)))
    values, vectors = np.linalg.eigh(covariance)
    entries = covariance[np.triu_indices(3)]
    assert_allclose(eigenvalues(*entries), values[::-1], atol=1e-9)
    assert abs(vectors[:, 0] @ least_axis(*entries)) == pytest.approx(1)
