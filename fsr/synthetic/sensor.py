"""A simulated Kinect 2: what it sees of the signer, and how it errs."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.corpus.camera import KINECT2
from fsr.synthetic.body import STILL_BODY
from fsr.synthetic.raycast import draw_limbs
from fsr.synthetic.signers import random_stream

ROWS, COLUMNS = 424, 512
_WALL = np.float32(2.1)
_THOUSAND, _MILLIMETRE = np.float32(1000), np.float32(0.001)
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
    still, still_spans = _still_scene()
    scene = still.copy()
    offsets = rng.integers(_TABLE_SIZE - COLUMNS, size=(len(arms), ROWS, 2), dtype=np.int32)
    for arm, its_offsets in zip(arms.astype(np.float32), offsets, strict=True):
        frame, spans = np.empty_like(scene), still_spans.copy()
        draw_limbs(scene, spans, arm, *_rays())
        _measure_wall(frame, *_wall_tables(), its_offsets)
        _measure_signer(frame, scene, spans, *_noise_tables(), its_offsets)
        _restore(scene, still, spans)
        yield frame


@cache
def _rays() -> tuple[Floats, Floats]:
    centre_x, centre_y = KINECT2.centre(ROWS, COLUMNS)
    ray_x = (centre_x - np.arange(COLUMNS)) / KINECT2.focal_length
    ray_y = (centre_y - np.arange(ROWS)) / KINECT2.focal_length
    return ray_x.astype(np.float32), ray_y.astype(np.float32)


@cache
def _still_scene() -> tuple[Floats, Ints]:
    """The depth of all but the right arm, and the span of each row outside which it is wall."""
    scene = np.full((ROWS, COLUMNS), _WALL, np.float32)
    spans = np.tile(np.array([COLUMNS, 0], np.int32), (ROWS, 1))
    draw_limbs(scene, spans, STILL_BODY.astype(np.float32), *_rays())
    return scene, spans


@cache
def _noise_tables() -> tuple[Floats, Floats]:
    """Each row of a frame reads these from a random offset, far cheaper than fresh numbers."""
    rng = random_stream("sensor")
    return rng.standard_normal(_TABLE_SIZE, np.float32), rng.random(_TABLE_SIZE, np.float32)


@cache
def _wall_tables() -> tuple[Floats, Floats]:
    """For each entry of the noise tables: what the wall reads as, and 0 for a dropout or else 1."""
    normal, uniform = _noise_tables()
    depths = _WALL + (_NOISE + _NOISE_PER_SQUARE_METRE * _WALL * _WALL) * normal
    return np.rint(depths * _THOUSAND) * _MILLIMETRE, (uniform >= _DROPOUTS).astype(np.float32)


@kernel
def _measure_wall(frame: Floats, readings: Floats, kept: Floats, offsets: Ints) -> None:
    """Fill `frame` with the wall, which is most of it. Its outermost pixels are missing."""
    for column in range(COLUMNS):
        frame[0, column] = frame[ROWS - 1, column] = 0
    for row in range(1, ROWS - 1):
        wall, is_kept = readings[offsets[row, 0] :], kept[offsets[row, 1] :]
        for column in range(COLUMNS):
            frame[row, column] = wall[column] * is_kept[column]
        frame[row, 0] = frame[row, COLUMNS - 1] = 0


@kernel
def _measure_signer(
    frame: Floats, scene: Floats, spans: Ints, normal: Floats, uniform: Floats, offsets: Ints
) -> None:
    """Fill the `spans` of `frame` with noisy whole millimetres, in metres."""
    zero, one = np.float32(0), np.float32(1)
    for row in range(1, ROWS - 1):
        first, end = max(spans[row, 0], 1), min(spans[row, 1], COLUMNS - 1)
        above, below, here = scene[row - 1, first:], scene[row + 1, first:], scene[row, first - 1 :]
        errors, probabilities = (
            normal[offsets[row, 0] + first :],
            uniform[offsets[row, 1] + first :],
        )
        measured = frame[row, first:end]
        for pixel in range(len(measured)):
            depth, probability = here[pixel + 1], probabilities[pixel]
            behind = max(max(above[pixel], below[pixel]), max(here[pixel], here[pixel + 2]))
            step = max(behind - depth, zero)
            noise = _NOISE + _NOISE_PER_SQUARE_METRE * depth * depth
            noise += _NOISE_PER_STEP * min(step, _EDGE_STEP)
            edge = step > _EDGE_STEP
            # A flying pixel mixes light from both sides of an edge, mostly from the near one.
            mixing = max(one - (one - probability) * (one / _EDGE_FLYING), zero) if edge else zero
            depth += noise * errors[pixel] + step * mixing * mixing * mixing
            lost = probability < (_EDGE_DROPOUTS if edge else _DROPOUTS)
            measured[pixel] = (zero if lost else np.rint(depth * _THOUSAND)) * _MILLIMETRE


@kernel
def _restore(scene: Floats, still: Floats, spans: Ints) -> None:
    for row in range(ROWS):
        target, source = scene[row, spans[row, 0] : spans[row, 1]], still[row, spans[row, 0] :]
        for pixel in range(len(target)):
            target[pixel] = source[pixel]
