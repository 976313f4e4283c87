"""Depth frame to features: fsr beside PCL with plain OpenCV, on one core each."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.pcl.build import build
from fsr.arrays import Doubles, Floats
from fsr.corpus.camera import Camera
from fsr.features.names import ALL_FEATURES, PAPER_FEATURES, select
from fsr.features.paper import PaperExtractor
from fsr.features.settings import DescriptorSettings
from fsr.hand.settings import HandSettings
from fsr.hand.tracker import HandTracker

_METRES_A_UNIT = 0.000125


@dataclass(frozen=True, slots=True)
class FeatureSpeed:
    """CPU seconds for the median frame. The peer's figures are None where PCL is not installed."""

    seconds: float
    peer_seconds: float | None
    noise_ratio: float | None
    """How much an A3 feature varies with the choice of triangles, over how much PCL's does."""


def compare_features(frames: Sequence[Floats], camera: Camera, rounds: int = 10) -> FeatureSpeed:
    """Run both sides `rounds` times on frames in metres that have one size and show a hand."""
    # Both sides get the depths that a 16-bit PNG can hold.
    stored = [
        np.rint(frame / _METRES_A_UNIT).clip(0, 2**16 - 1).astype(np.uint16) for frame in frames
    ]
    frames = [image * np.float32(_METRES_A_UNIT) for image in stored]
    seconds = _typical(_time_fsr(frames, camera, rounds))
    peer = build("peer")
    if peer is None:
        return FeatureSpeed(seconds, None, None)
    printed = run_peer(peer, stored, camera, rounds)
    peer_a3 = printed[:, :, [1 + PAPER_FEATURES.index(name) for name in select("ESF2")]]
    noise, peer_noise = _a3_by_seed(frames, camera, rounds).std(axis=0), peer_a3.std(axis=0)
    # A class that is nearly empty is far noisier than the rest, and would rule a mean.
    varies = peer_noise > 0
    ratio = float(np.median(noise[varies] / peer_noise[varies]))
    return FeatureSpeed(seconds, _typical(printed[:, :, 0]), ratio)


def run_peer(peer: Path, images: Sequence[np.ndarray], camera: Camera, rounds: int) -> Doubles:
    """(rounds, frames, 49): the peer's seconds, then its features."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, f"{number}.png")) for number in range(len(images))]
        for path, image in zip(paths, images, strict=True):
            cv2.imwrite(path, image)
        centre = camera.centre(*images[0].shape)
        numbers = camera.focal_length, *centre, camera.depth_offset, _METRES_A_UNIT, rounds
        printed = subprocess.check_output([peer, *map(str, numbers), *paths], text=True)
    return np.loadtxt(printed.splitlines()).reshape(rounds, len(images), -1)


def _typical(seconds: Doubles) -> float:
    """The median frame of (rounds, frames), each at its median round."""
    return float(np.median(np.median(seconds, axis=0)))


def _time_fsr(frames: Sequence[Floats], camera: Camera, rounds: int) -> Doubles:
    extractor = PaperExtractor()
    seconds = np.empty((1 + rounds, len(frames)))
    for times in seconds:
        tracker = HandTracker(camera, extractor.hand)
        for number, frame in enumerate(frames):
            start = time.process_time()
            if (cloud := tracker.cloud(frame)) is None:
                raise ValueError(f"Frame {number} shows no hand.")
            extractor.describe(cloud)
            times[number] = time.process_time() - start
    return seconds[1:]  # The first round loads the kernels.


def _a3_by_seed(frames: Sequence[Floats], camera: Camera, seeds: int) -> Floats:
    """(seeds, frames, 18), with triangles classed as the peer classes them."""
    clouds = [HandTracker(camera, HandSettings()).cloud(frame) for frame in frames]
    columns = [ALL_FEATURES.index(name) for name in select("ESF2")]
    values = []
    for seed in range(seeds):
        descriptors = DescriptorSettings(triangle_classes="pcl", sampling_seed=seed)
        describe = PaperExtractor(descriptors=descriptors).describe
        values.append([describe(cloud)[columns] for cloud in clouds if cloud is not None])
    return np.array(values)
