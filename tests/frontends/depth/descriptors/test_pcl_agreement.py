"""Against what PCL 1.13 printed for two synthetic hands (benchmarks/pcl/write_fixtures.py)."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fsr.frontends.depth.descriptors import esf, grsd, vfh
from fsr.frontends.depth.descriptors.moments import mean_and_deviation
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.cloud import HandCloud, estimate_normals
from fsr.frontends.depth.hand.voxels import voxel_centroids


@pytest.fixture(scope="module", params=["C", "W"])
def pcl(request):
    return dict(np.load(Path(__file__).parent / "pcl" / f"{request.param}.npz"))


def whole(pcl):
    """The fixture's cloud as a single cell."""
    return HandCloud(pcl["points"], pcl["normals"]), np.int32([0, len(pcl["points"])])


def moments(histogram):
    bins = np.arange(len(histogram))
    mean = np.average(bins, weights=histogram)
    return mean, np.sqrt(np.average((bins - mean) ** 2, weights=histogram))


@pytest.mark.parametrize(
    ("source", "name", "leaf"), [("raw", "points", 0.0045), ("points", "patches", 0.015)]
)
def test_voxels(pcl, source, name, leaf):
    ours = voxel_centroids(pcl[source], leaf)
    in_pcl_order = ours[np.lexsort(np.floor(ours * (np.float32(1) / np.float32(leaf))).T)]
    assert_allclose(in_pcl_order, pcl[name], rtol=0, atol=1e-6)


def test_normals(pcl):
    order = np.argsort(-pcl["points"][:, 1])
    ours = estimate_normals(pcl["points"][order], 0.01)
    degrees = np.degrees(np.linalg.norm(ours - pcl["normals"][order], axis=1))
    assert np.percentile(degrees, 99) < 0.002
    assert degrees.max() < 0.1


def test_phi_and_distance(pcl):
    ours = vfh.phi_and_distance(pcl["points"], pcl["normals"])
    assert_allclose(ours[:, 0], pcl["phi_and_distance"][:, 0], rtol=0, atol=2e-4)
    assert_allclose(ours[:, 1], pcl["phi_and_distance"][:, 1], rtol=0, atol=2e-6)


def test_vfh_features(pcl):
    # PCL 1.13 bins φ as if it were an angle, so its values are binned here as PCL 1.8 did.
    phi_bins = np.floor(45 * (pcl["phi_and_distance"][:, 0] + 1) / 2)
    expected = phi_bins.mean(), phi_bins.std(), *moments(pcl["vfh"][135:180])
    assert_allclose(
        vfh.describe(*whole(pcl), DescriptorSettings())[0], expected, rtol=0, atol=0.005
    )


def test_a3_on_the_same_triangles(pcl):
    sums = esf.angle_sums(pcl["points"], pcl["order"], int(pcl["reach"]), esf.PCL_RULE)
    histograms = pcl["esf"][:192].reshape(3, 64)
    ours = np.array([mean_and_deviation(*row) for row in sums])
    assert_allclose(ours, [moments(histogram) for histogram in histograms], rtol=0, atol=0.005)
    assert_allclose(sums[:, 0] / sums[:, 0].sum(), histograms.sum(1) / histograms.sum(), atol=1e-4)


def test_surface_radii_and_categories(pcl):
    ours = grsd.surface_radii(pcl["patches"], pcl["points"], pcl["normals"], 0.015)
    assert_allclose(ours, pcl["radii"][:, :2], rtol=0, atol=5e-5)
    assert_array_equal([grsd.surface_category(*radii) for radii in ours], pcl["radii"][:, 2])


@pytest.mark.parametrize(("rim", "sharp"), [("cylinder", [0, 4]), ("edge", [0])])
def test_grsd_c_counts(pcl, rim, sharp):
    is_sharp = np.isin(pcl["radii"][:, 2], sharp)
    counts = grsd.describe(*whole(pcl), DescriptorSettings(rim=rim))[0]
    assert list(counts) == [np.sum(~is_sharp), np.sum(is_sharp)]
