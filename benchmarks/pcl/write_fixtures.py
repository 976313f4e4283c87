"""Have PCL describe two synthetic hands, for the tests. Run from the checkout:

python -m benchmarks.pcl.write_fixtures
"""

import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.pcl.build import build
from fsr.core.arrays import Floats, Ints
from fsr.corpus.camera import KINECT2
from fsr.frontends.depth.hand.cloud import build_cloud
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker
from fsr.frontends.depth.hand.voxels import voxel_centroids
from fsr.synthetic import spell

_FIXTURES = Path(__file__).parents[2] / "tests/frontends/depth/descriptors/pcl"
# Each start gives ten triangles, which makes the 20,000 that PCL draws.
_STARTS, _REACH = 2000, 5
_COLUMNS = {"points": 3, "normals": 3, "phi_and_distance": 2, "patches": 3, "radii": 3}


def hand_points(letter: str) -> tuple[Floats, int]:
    """Raw points in which every voxel has a normal, as VFH needs, and the number of voxels."""
    settings = HandSettings()
    points = HandTracker(KINECT2, settings).points(next(spell(letter).frames()))
    assert points is not None
    while True:
        cloud = build_cloud(points, settings)
        assert cloud is not None
        if len(cloud.points) == len(voxel_centroids(points, settings.leaf)):
            return points, len(cloud.points)
        kept = set(map(tuple, np.floor(cloud.points / settings.leaf)))
        points = points[[tuple(voxel) in kept for voxel in np.floor(points / settings.leaf)]]


def corner_order(count: int) -> Ints:
    """Random points, none of which comes twice within the reach."""
    rng = np.random.default_rng(0)
    order: list[int] = []
    while len(order) < _STARTS + _REACH:
        if (point := int(rng.integers(count))) not in order[-_REACH:]:
            order.append(point)
    return np.array(order, np.int32)


def write_fixture(oracle: Path, letter: str) -> None:
    raw, count = hand_points(letter)
    order = corner_order(count)
    pairs = list(combinations(range(1, _REACH + 1), 2))
    triples = [order[[i, i + near, i + far]] for i in range(_STARTS) for near, far in pairs]
    numbers = [len(raw), len(triples), *raw.ravel().tolist(), *np.ravel(triples).tolist()]
    printed = subprocess.check_output([oracle], input=" ".join(map(str, numbers)), text=True)
    arrays: dict = {"raw": raw, "order": order, "reach": _REACH}
    for name, *words in map(str.split, printed.splitlines()):
        values = np.array(words, np.float32)
        arrays[name] = values.reshape(-1, _COLUMNS[name]) if name in _COLUMNS else values
    _FIXTURES.mkdir(exist_ok=True)
    np.savez_compressed(_FIXTURES / f"{letter}.npz", **arrays)


if __name__ == "__main__":
    if (program := build("oracle")) is None:
        raise SystemExit("This needs g++, pkg-config, libpcl-dev and libopencv-imgcodecs-dev.")
    write_fixture(program, "C")
    write_fixture(program, "W")
