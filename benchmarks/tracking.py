"""Video to landmarks beside MediaPipe: processor time, and how far the points lie apart."""

import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.timing import Timing
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.camera import USUAL_FPS
from fsr.corpus.sources import LandmarkSource
from fsr.frontends.landmarks.tracking import HandNetworks, open_networks
from fsr.frontends.landmarks.tracking.recording import track_recording
from fsr.io.colour import VIDEO_SUFFIXES, read_pictures
from fsr.prepare.opening import open_recording

_PEER = "MediaPipe, two hands"
PEER_SCRIPT = Path(__file__).with_name("mediapipe_peer.py")
_ROUNDS = 3


def measure_tracking(folder: Path | None, python: Path | None) -> Iterator[Timing]:
    """Each time is that of one frame, decoding included and the networks' loading left out."""
    videos = (
        sorted(p for p in folder.iterdir() if p.suffix.lower() in VIDEO_SUFFIXES) if folder else []
    )
    if not videos:
        raise FsrError("Give --videos a folder of videos in which one hand spells.")
    cv2.setNumThreads(1)
    networks, frames, own_total, peer_total = open_networks(), 0, 0.0, 0.0
    for video in videos:
        own, peer = [], []
        for _ in range(_ROUNDS):  # In turns, so that a slow spell of the machine falls on both.
            own.append(_track(video, networks))
            peer += [_track_with_peer(video, python)] if python else []
        count, seconds = len(own[0][1]), median(seconds for seconds, _ in own)
        peer_seconds = median([seconds for seconds, _ in peer] or [0])
        remark = _agreement(own[0][1], peer[0][1]) if peer else ""
        yield Timing(video.name, seconds / count, _PEER, peer_seconds / count or None, remark)
        frames, own_total, peer_total = (
            frames + count,
            own_total + seconds,
            peer_total + peer_seconds,
        )
    title = f"A frame, over all {frames:,}"
    yield Timing(title, own_total / frames, _PEER, peer_total / frames or None)


def _track(video: Path, networks: HandNetworks) -> tuple[float, Floats]:
    start = time.process_time()
    track = track_recording(partial(read_pictures, [str(video)], USUAL_FPS), networks)
    return time.process_time() - start, track.points


def _track_with_peer(video: Path, python: Path) -> tuple[float, Floats]:
    """Its spelling hand is chosen as that of a file of landmarks is."""
    with TemporaryDirectory() as folder:
        out = Path(folder, "hands.npz")
        run = subprocess.run([python, PEER_SCRIPT, video, out], capture_output=True, text=True)
        if run.returncode:
            raise FsrError(f"{python} could not run MediaPipe:\n{run.stderr[-500:]}")
        with np.load(out) as stored:
            seconds, hands = float(stored["seconds"]), stored["hands"]
    source = open_recording(hands, fps=USUAL_FPS)
    assert isinstance(source, LandmarkSource)
    return seconds, source.landmarks()


def _agreement(own: Floats, peer: Floats) -> str:
    palms = np.linalg.norm(peer[:, 9, :2] - peer[:, 0, :2], axis=1)
    apart = np.linalg.norm(own[..., :2] - peer[..., :2], axis=2).mean(axis=1) / palms
    return (
        f"points {np.nanmedian(apart):.1%} of a palm apart (median); the same hand in "
        f"{np.sum(apart < 0.5)} of its {np.isfinite(palms).sum()} frames"
    )
