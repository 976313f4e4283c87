"""Made-up depth frames, and reading them back."""

import numpy as np

from fsr.corpus.description import CorpusDescription
from fsr.corpus.statements import stating
from fsr.prepare.resolving import resolve


def scene(count=5, height=48, width=64, seed=0):
    """(count, height, width) millimetres: a near patch that moves before a wall, with dropouts."""
    rng = np.random.default_rng(seed)
    frames = rng.integers(2000, 2100, (count, height, width)).astype(np.uint16)
    for number, frame in enumerate(frames):
        frame[8:30, 10 + number : 30 + number] -= 1200
    frames[rng.random(frames.shape) < 0.05] = 0
    return frames


def metres(frames):
    return np.asarray(frames).astype(np.float32) * np.float32(0.001)


def described(**keys):
    return CorpusDescription.model_validate(keys)


def open_source(path, stated=None, trained=None):
    """As it is `stated`, whatever `corpus.toml` lies above it."""
    return resolve(path, stating(stated.stated()) if stated else (), trained)


def open_crops(path, **keys):
    """Small frames tell no camera."""
    camera = {"preset": "kinect2"} | keys.pop("camera", {})
    return open_source(path, described(camera=camera, **keys))


def read(path, **keys):
    return list(open_crops(path, **keys).frames())


def prefetched(path, **keys):
    with open_crops(path, **keys).prefetched() as source:
        return list(source.frames())
