"""A simulated Kinect 2: what it sees of the signer, and how it errs."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from fsr.arrays import Doubles, Floats, Ints
from fsr.corpus.camera import KINECT2
from fsr.jit import kernel
from fsr.synthetic.body import STILL_BODY
from fsr.synthetic.raycast import draw_limbs
from fsr.synthetic.signers import random_stream

ROWS, COLUMNS = 424, 512
_WALL = 2.1
_TABLE_SIZE = 1 << 15

_NOISE = np.float32(0.0011)  # Metres, close by and face on.
_NOISE_PER_SQUARE_METRE = np.float32(0.0004)
_NOISE_PER_STEP = np.float32(0.15)  # Steep surfaces return little light.
_EDGE_STEP = np.float32(0.012)  # A larger step to a neighbour makes a pixel an edge.
_DROPOUTS = np.float32(0.002)
_EDGE_DROPOUTS = np.float32(0.2)
_EDGE_FLYING = np.float32(0.25)


def record(arms: Doubles, rng: np.random.Generator) -> Iterator[Floats]:
    """A depth frame for each set of limbs in (frames, limbs, 2, 4) `arms`."""
    scene = np.empty((ROWS, COLUMNS), np.float32)
    for arm in arms.astype(np.float32):
        np.copyto(scene, _still_scene())
        draw_limbs(scene, arm, *_rays())
        frame = np.empty_like(scene)
        offsets = rng.integers(_TABLE_SIZE - COLUMNS, size=(ROWS, 2), dtype=np.int32)
        _measure(frame, scene, *_noise_tables(), offsets)
        yield frame


@cache
def _rays() -> tuple[Floats, Floats]:
    centre_x, centre_y = KINECT2.centre(ROWS, COLUMNS)
    ray_x = (centre_x - np.arange(COLUMNS)) / KINECT2.focal_length
    ray_y = (centre_y - np.arange(ROWS)) / KINECT2.focal_length
    return ray_x.astype(np.float32), ray_y.astype(np.float32)


@cache
def _still_scene() -> Floats:
    scene = np.full((ROWS, COLUMNS), _WALL, np.float32)
    draw_limbs(scene, STILL_BODY.astype(np.float32), *_rays())
    return scene


@cache
def _noise_tables() -> tuple[Floats, Floats]:
    """Each row of a frame reads these from a random offset, far cheaper than fresh numbers."""
    rng = random_stream("sensor")
    return rng.standard_normal(_TABLE_SIZE, np.float32), rng.random(_TABLE_SIZE, np.float32)


@kernel
def _measure(frame: Floats, scene: Floats, normal: Floats, uniform: Floats, offsets: Ints) -> None:
    """Fill `frame` with noisy whole millimetres, in metres. Its outermost pixels are missing."""
    zero, one = np.float32(0), np.float32(1)
    for column in range(COLUMNS):
        frame[0, column] = frame[ROWS - 1, column] = zero
    for row in range(1, ROWS - 1):
        above, here, below, measured = scene[row - 1], scene[row], scene[row + 1], frame[row]
        errors, chances = normal[offsets[row, 0] :], uniform[offsets[row, 1] :]
        measured[0] = measured[COLUMNS - 1] = zero
        for left in range(COLUMNS - 2):
            column = left + 1
            depth, chance = here[column], chances[column]
            behind = max(max(above[column], below[column]), max(here[left], here[left + 2]))
            step = max(behind - depth, zero)
            noise = _NOISE + _NOISE_PER_SQUARE_METRE * depth * depth
            noise += _NOISE_PER_STEP * min(step, _EDGE_STEP)
            edge = step > _EDGE_STEP
            # A flying pixel mixes light from both sides of an edge, mostly from the near one.
            mixing = max(one - (one - chance) * (one / _EDGE_FLYING), zero) if edge else zero
            depth += noise * errors[column] + step * mixing * mixing * mixing
            lost = chance < (_EDGE_DROPOUTS if edge else _DROPOUTS)
            millimetres = zero if lost else np.rint(depth * np.float32(1000))
            measured[column] = millimetres * np.float32(0.001)
