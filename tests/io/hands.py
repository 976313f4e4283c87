"""Hands, and files of them, for the tests of landmarks."""

import json

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal

from fsr.corpus.description import CorpusDescription
from fsr.frontends.landmarks.speller import spelling_rows
from fsr.io.landmarks import read_hands
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.prepare.opening import open_recording

# Each finger's knuckle, its direction, and its three bones, in palm lengths.
_FINGERS = [
    ((0.3, -0.25), (0.7, -0.7), (0.4, 0.32, 0.26)),
    ((0.3, -0.95), (0.1, -1), (0.42, 0.26, 0.2)),
    ((0.07, -0.97), (0, -1), (0.45, 0.29, 0.22)),
    ((-0.15, -0.9), (-0.1, -1), (0.41, 0.28, 0.2)),
    ((-0.36, -0.78), (-0.2, -1), (0.32, 0.21, 0.18)),
]


def hand(frames=12, at=(300, 200), bend=1.0, seed=0):
    """(frames, 21, 3) pixels. The fingers curl to and fro by up to `bend` radians a joint."""
    random = np.random.default_rng(seed)
    points = np.zeros((frames, 21, 3))
    for finger, (knuckle, direction, bones) in enumerate(_FINGERS):
        curl = bend * (1 + np.sin(np.arange(frames) / 2 + random.uniform(0, 6))) / 2
        points[:, 1 + 4 * finger, :2] = knuckle
        for joint, bone in enumerate(bones, 1):
            step = np.column_stack(
                [np.outer(np.cos(joint * curl), direction), -np.sin(joint * curl)]
            )
            points[:, 1 + 4 * finger + joint] = points[:, 4 * finger + joint] + bone * step
    points[..., 2] += 0.1 * points[..., 1]  # It leans towards the camera.
    points = 60 * points + (*at, 0) + random.normal(0, 0.3, points.shape)
    return points.round(2).astype(np.float32)


def without(points, *frames):
    result = points.copy()
    result[list(frames)] = np.nan
    return result


SPELLING = without(hand(), 3, 4)
RESTING = hand(at=(100, 400), bend=0, seed=1)
FLAT = SPELLING * np.float32([1, 1, 0])
T = len(SPELLING)
BOTH = np.stack([RESTING, SPELLING], axis=1)
ZEROED = np.nan_to_num(SPELLING)
SEEN = [frame for frame in range(T) if ZEROED[frame].any()]
NAMES = ["WRIST", "THUMB_CMC", "THUMB_MCP", "THUMB_IP", "THUMB_TIP"] + [
    f"{finger}_{joint}"
    for finger in ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
    for joint in ("MCP", "PIP", "DIP", "TIP")
]


def rows(array):
    return array.reshape(len(array), -1)


def saved(folder, content, suffix=".npy"):
    file = folder / f"take{suffix}"
    if isinstance(content, str | bytes):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    elif suffix == ".npy":
        np.save(file, content)
    elif suffix == ".npz":
        np.savez(file, **content)
    elif suffix == ".json":
        file.write_text(json.dumps(content))
    elif suffix == ".parquet":
        content.to_parquet(file)
    else:
        content.to_csv(file, index=False)
    return str(file)


def wide(pattern, points=SPELLING):
    names = [
        pattern.format(i=i, n=i + 1, name=NAMES[i], a=axis, A=axis.upper())
        for i in range(21)
        for axis in "xyz"
    ]
    return pd.DataFrame(rows(points), columns=names)


def long(points=SPELLING, **constants):
    table = pd.DataFrame(points.reshape(-1, 3), columns=list("xyz"))
    frames, numbers = np.divmod(table.index, 21)
    return table.assign(frame=frames + 17, landmark_index=numbers, **constants)


PLAIN = wide("{a}{i}")


def each(frame, empty=None):
    return [frame(n) if n in SEEN else empty for n in range(T)]


def open_saved(folder, content, suffix=".npy", toml=None):
    if toml:
        (folder / "corpus.toml").write_text(toml)
    return open_recording(saved(folder, content, suffix), CorpusDescription(input="landmarks"))


def read(folder, content, suffix=".npy", layout=LandmarkLayout()):  # noqa: B008
    return read_hands(saved(folder, content, suffix), layout)


def check(found, points=SPELLING, fps=None, frame_size=None, is_left=False):
    """That the hand that spells among those `found` has these points."""
    own, _ = spelling_rows(found.frames, found.points, found.names, 30, None)
    spelling = np.full((found.count, 21, 3), np.nan, found.points.dtype)
    spelling[found.frames[own]] = found.points[own]
    assert_array_equal(spelling, points.astype(np.float32), strict=True)
    assert (found.fps or found.clock_rate, found.frame_size) == (fps, frame_size)
    assert (2 * np.sum(found.names[own] == "left") > len(own)) == is_left
