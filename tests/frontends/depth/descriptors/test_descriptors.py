"""Shapes with known answers."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fsr.core.errors import FsrError
from fsr.frontends.depth.descriptors import eigen, esf, grsd, vfh
from fsr.frontends.depth.descriptors.names import ALL_FEATURES, PAPER_FEATURES, select
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.cloud import HandCloud, build_cloud
from fsr.frontends.depth.hand.settings import HandSettings

DEFAULTS = DescriptorSettings()


def one_cell(points, normals=None):
    normals = np.tile([0, 0, -1], (len(points), 1)) if normals is None else normals
    cloud = HandCloud(*(np.ascontiguousarray(part, np.float32) for part in (points, normals)))
    return cloud, np.int32([0, len(points)])


def sphere(count=2000):
    height = (np.arange(count) + 0.5) * 2 / count - 1
    turn = np.arange(count) * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - height**2)
    return np.column_stack([ring * np.cos(turn), height, ring * np.sin(turn)])


def plane(width=0.06, height=0.09):
    x, y = np.mgrid[0:width:0.002, 0:height:0.002].reshape(2, -1)
    return np.column_stack([x, y, np.full_like(x, 0.8)])


def test_vfh_of_a_sphere():
    cell = one_cell(0.05 * sphere(), sphere())
    assert_allclose(vfh.describe(*cell, DEFAULTS), [[0, 0, 5, 0]])
    assert_allclose(
        vfh.describe(*cell, DescriptorSettings(distance_bins="relative"))[0, 2:], [44, 0]
    )


def test_vfh_of_a_plane_has_all_of_phi_in_the_middle_bin():
    assert_allclose(vfh.describe(*one_cell(plane()), DEFAULTS)[0, :2], [22, 0])


def test_eigenvalue_features_of_a_box():
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * np.sqrt([0.1, 0.6, 0.3])
    entropy = -sum(e * np.log(e) for e in (0.6, 0.3, 0.1))
    expected = entropy, 0.018 ** (1 / 3), 0.1, 1 / 2, 1 / 6, 5 / 6, 1 / 3
    assert_allclose(eigen.describe(*one_cell(corners))[0], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        (np.outer(np.arange(9), [1, 2, 2]), [0, 0, 0, 1, 0, 1, 0]),
        (plane(0.06, 0.06), [np.log(2), 0, 0, 0, 0, 1, 1]),
        (sphere(), [np.log(3), 1 / 3, 1 / 3, 0, 1, 0, 0]),
    ],
    ids=["line", "square", "sphere"],
)
def test_eigenvalue_features_at_their_extremes(points, expected):
    assert_allclose(eigen.describe(*one_cell(points))[0], expected, atol=1e-3)


def test_a_plane_is_all_smooth():
    cell = one_cell(plane() + 0.0005)
    assert_array_equal(grsd.describe(*cell, DEFAULTS), [[4 * 6, 0]])


def test_rsd_finds_the_radius_of_a_sphere():
    cloud, _ = one_cell(0.04 * sphere(8000), sphere(8000))
    radii = grsd.surface_radii(cloud.points[::400].copy(), cloud.points, cloud.normals, 0.015)
    assert_allclose(radii.mean(axis=1), 0.04, rtol=0.1)
    assert {grsd.surface_category(*pair) for pair in radii} == {grsd.SPHERE}


def test_triangles_on_a_plane_are_all_mostly_in():
    features = esf.describe(*one_cell(plane()), DEFAULTS)[0]
    assert 20 < features[0] < 45
    assert not features[2:].any()


def test_an_equilateral_triangle_in_empty_space():
    sums = esf.angle_sums(np.eye(3, dtype=np.float32), np.int32([0, 1, 2]), 2, (0.5, 0.0, 0.8, 0.0))
    assert not sums[[0, 2]].any()
    assert sums[1, 1] / sums[1, 0] == 42  # 60° of 90°, in 63 steps.


def test_few_points_give_the_mean_of_all_their_triangles_whatever_the_seed():
    points = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
    rule = (0.99, 0.0, 1.0, 0.0)
    triples = combinations(range(12), 3)
    weight, total, _ = sum(esf.angle_sums(points, np.int32(t), 2, rule) for t in triples)[1]
    for seed in range(3):
        settings = DescriptorSettings(mostly_out=0.99, mostly_in=1, sampling_seed=seed)
        assert esf.describe(*one_cell(points), settings)[0, 2] == pytest.approx(
            total / weight, abs=0.05
        )


def test_an_empty_cell_gives_zeros():
    ends = np.vstack([plane(0.03, 0.02), plane(0.03, 0.02) + np.array([0, 0.1, 0])])
    top, middle, bottom = (
        PaperExtractor().describe(build_cloud(ends, HandSettings())).reshape(3, 19)
    )
    assert top.any()
    assert bottom.any()
    assert not middle.any()


@given(st.integers(0, 2**32), st.lists(st.sampled_from([0, 0.01, 0.05]), min_size=3, max_size=3))
def test_any_cloud_gives_57_finite_values_every_time(seed, extent):
    points = np.random.default_rng(seed).uniform(size=(300, 3)) * extent + [0, 0, 0.8]
    if (cloud := build_cloud(points, HandSettings())) is not None:
        features = PaperExtractor().describe(cloud)
        assert (features.shape, features.dtype) == ((57,), np.float32)
        assert np.isfinite(features).all()
        assert_array_equal(features, PaperExtractor().describe(cloud))


def test_values_stand_under_their_names():
    values = PaperExtractor().describe(build_cloud(plane(0.09, 0.09), HandSettings()))
    named = dict(zip(ALL_FEATURES, values, strict=True))
    assert (named["top.phi_mean"], named["top.a3_out_mean"], named["middle.sharp"]) == (22, 0, 0)
    assert named["bottom.L"] == pytest.approx(8 / 9, abs=0.03)
    assert named["bottom.A"] == pytest.approx(1)


def test_the_papers_sets():
    sizes = [len(select(group)) for group in ("VFH", "ESF2", "GRSD-C", "FS1", "FS2")]
    assert sizes == [12, 18, 6, 21, 36]
    assert select("FS1", "FS2") == ALL_FEATURES
    assert set(ALL_FEATURES) - set(PAPER_FEATURES) == set(select("O", "A", "P"))
    with pytest.raises(FsrError, match=r"'FS3'.*GRSD-C"):
        select("FS3")


def test_an_extractor_is_a_value_and_its_key_follows_its_settings():
    others = [
        PaperExtractor(hand=HandSettings(leaf=0.005)),
        PaperExtractor(descriptors=DescriptorSettings(rim="edge")),
    ]
    assert len({PaperExtractor(), pickle.loads(pickle.dumps(PaperExtractor()))}) == 1
    assert len({extractor.key for extractor in [PaperExtractor(), *others]}) == 3
