"""Made-up depth frames, and reading them back."""

import numpy as np

from fsr.corpus.description import CorpusDescription
from fsr.prepare.opening import open_source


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


def read(path, **keys):
    return list(open_source(path, described(**keys)).frames())


def prefetched(path, **keys):
    with open_source(path, described(**keys)).prefetched() as source:
        return list(source.frames())
