"""Depth frame to features: fsr beside PCL with plain OpenCV, on one core each."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from typing import cast

import cv2
import numpy as np

from benchmarks.pcl.build import build
from benchmarks.processes import time_process
from benchmarks.timing import Timing
from fsr.core.arrays import Doubles, Floats
from fsr.corpus.camera import Camera
from fsr.corpus.records import Corpus
from fsr.corpus.sources import DepthSource
from fsr.frontends.depth.descriptors.names import ALL_FEATURES, PAPER_FEATURES, select
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker

_METRES_A_UNIT = 0.000125


def sample_frames(corpus: Corpus) -> list[Floats]:
    """A frame from each of about 20 test recordings."""
    sources = [cast(DepthSource, recording.source) for recording in corpus.split("test")]
    return [next(islice(source.frames(), 8, None)) for source in sources[:: len(sources) // 20]]


def compare_features(
    title: str, frames: Sequence[Floats], camera: Camera, rounds: int = 10
) -> Timing:
    """CPU time of the median frame, of frames in metres that have one size and show a hand.

    The noise is how much an A3 feature varies with the choice of triangles.
    """
    work = f"Frame to features, {title}"
    # Both sides get the depths that a 16-bit PNG can hold.
    stored = list(map(_as_stored, frames))
    frames = [image * np.float32(_METRES_A_UNIT) for image in stored]
    seconds = _typical(_time_fsr(frames, camera, rounds))
    peer = build("peer")
    if peer is None:
        return Timing(work, seconds, "PCL")
    printed = run_peer(peer, stored, camera, rounds)
    peer_a3 = printed[:, :, [1 + PAPER_FEATURES.index(name) for name in select("ESF2")]]
    noise, peer_noise = _a3_by_seed(frames, camera, rounds).std(axis=0), peer_a3.std(axis=0)
    # A class that is nearly empty is far noisier than the rest, and would rule a mean.
    varies = peer_noise > 0
    ratio = float(np.median(noise[varies] / peer_noise[varies]))
    return Timing(work, seconds, "PCL", _typical(printed[:, :, 0]), f"A3 noise {ratio:.2f}× PCL's")


def compare_files(folders: Sequence[Path], frames: Sequence[Floats], camera: Camera) -> Timing:
    """A whole process reads `frames` from the PNGs in `folders`. PCL is given them decoded.

    PCL's time is its mean on an even sample of the frames, times their number.
    """
    work = f"{len(frames):,} PNG files to features, whole process"
    line = " ".join(["benchmarks.extract", *(folder.name for folder in folders)])
    # The first run may compile.
    _, *runs = (time_process(work, line, folders[0].parent).seconds for _ in range(4))
    if (peer := build("peer")) is None:
        return Timing(work, median(runs), "PCL")
    sample = list(map(_as_stored, frames[:: len(frames) // 100 + 1]))
    each = run_peer(peer, sample, camera, rounds=1)[:, :, 0].mean()
    return Timing(work, median(runs), "PCL", float(each) * len(frames), "PCL decodes no files")


def _as_stored(frame: Floats) -> np.ndarray:
    return np.rint(frame / _METRES_A_UNIT).clip(0, 2**16 - 1).astype(np.uint16)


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
