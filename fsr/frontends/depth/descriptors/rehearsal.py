"""On a first run, a second process compiles the descriptors while this one compiles the search.

numba compiles one kernel at a time in a process. The two share their work through its cache. If
the second fails or is late, this one compiles what it needs, as it would alone.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from fsr.core.jit import awaits_compilation
from fsr.core.workers import Workers
from fsr.corpus.camera import KINECT2
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.depth.hand.tracker import HandTracker
from fsr.frontends.depth.hand.voxels import voxel_centroids

_started: list[subprocess.Popen[bytes]] = []


def rehearse(extractor: Extractor, workers: Workers, *then: Callable[[], object]) -> None:
    """Start that process, if it would help. It goes on to call `then`, for later stages' sake."""
    has_spare_core = workers.local is workers and workers.count > 1
    if _started or not has_spare_core or not awaits_compilation(voxel_centroids):
        return
    with suppress(OSError, pickle.PicklingError, AttributeError, TypeError):
        steps = pickle.dumps([partial(_describe_a_flat_hand, extractor), *then])
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, steps.hex()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _started.append(process)
        atexit.register(_stop, process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    process.wait()


def _describe_a_flat_hand(extractor: Extractor) -> None:
    depth = np.full((40, 40), 0.7, np.float32)
    if cloud := HandTracker(KINECT2, extractor.hand, segmented=True).cloud(depth):
        extractor.describe(cloud)


if __name__ == "__main__":
    for step in pickle.loads(bytes.fromhex(sys.argv[1])):
        step()
