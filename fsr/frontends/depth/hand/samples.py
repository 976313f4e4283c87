"""Every few pixels of a frame, and the surfaces that they form.

Finding the hand on samples makes its cost nearly independent of the camera's resolution.
"""

import math
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel

STEEPEST_STEP = 0.03
"""Neighbouring samples further apart than this in depth, in metres, are on different surfaces."""
HAND_REACH = 0.25
"""Metres from any point of a hand to past the wrist, but not to the elbow."""

_SAMPLES_PER_RADIAN = 120


class Samples(NamedTuple):
    """A flat grid with a border of one missing sample, so that each has four neighbours."""

    depths: Floats
    """In metres; infinite where missing."""
    width: int
    angle: float
    """Between two neighbours, in radians."""


def spacing_for(focal_length: float) -> int:
    """Pixels between samples: about 7 mm at a signer's distance."""
    return max(1, round(focal_length / _SAMPLES_PER_RADIAN))


def sample(depth: Floats, spacing: int, focal_length: float) -> Samples:
    """Take every `spacing`-th row and column of a frame."""
    return Samples(*_bordered(depth, spacing), spacing / focal_length)


def pixel_of(samples: Samples, index: int, spacing: int) -> tuple[int, int]:
    """A sample's (row, column) in the frame."""
    row, column = divmod(index, samples.width)
    return (row - 1) * spacing, (column - 1) * spacing


def sample_at(samples: Samples, row: int, column: int, spacing: int) -> int:
    return (row // spacing + 1) * samples.width + column // spacing + 1


@kernel
def _bordered(depth: Floats, spacing: int) -> tuple[Floats, int]:
    rows, columns = -(-depth.shape[0] // spacing), -(-depth.shape[1] // spacing)
    width = columns + 2
    depths = np.full((rows + 2) * width, np.inf, np.float32)
    for row in range(rows):
        pixels, line = depth[row * spacing], depths[(row + 1) * width + 1 :]
        for column in range(columns):
            value = pixels[np.uint64(column * spacing)]
            line[column] = value if value > 0 else np.float32(np.inf)
    return depths, width


@kernel
def grow(
    samples: Samples, seed: int, reach: float, farthest: float, visits: Ints, members: Ints
) -> int:
    """List in `members` the surface within `reach` of `seed` and up to `farthest`; return its size.

    `visits` starts as zeros and serves many calls. Its first entry, which lies in the border,
    counts them, and each sample holds the number of the last call that found it.
    """
    depths, width, angle = samples
    visit = visits[0] = visits[0] + 1
    seed_row, seed_column = divmod(seed, width)
    members[0], visits[seed] = seed, visit
    done, count = 0, 1
    while done < count:
        index = members[done]
        done += 1
        here = depths[index]
        row = np.uint32(index) // np.uint32(width)
        down, along, back = row - seed_row, index - row * width - seed_column, here - depths[seed]
        pitch = angle * here
        distance_squared = (down * down + along * along) * pitch * pitch + back * back
        if here > farthest or distance_squared > reach * reach:
            continue
        for other in (index - 1, index + 1, index - width, index + width):
            if visits[other] != visit and abs(depths[other] - here) < STEEPEST_STEP:
                members[count], visits[other] = other, visit
                count += 1
    return count


@kernel
def widest_disc(samples: Samples, members: Ints) -> float:
    """The diameter in metres of the widest disc that lies on a surface."""
    depths, width, angle = samples
    first = last = members[0]
    for index in members:
        first, last = min(first, index), max(last, index)
    start = first - width - 1
    clearance = np.zeros(last + width + 2 - start, np.float32)
    for index in members:
        clearance[index - start] = np.inf
    widest = 0.0
    for direction in (1, -1):  # A chamfer distance transform: down the frame, then up.
        here = (first if direction == 1 else last) - start
        for _ in range(last - first + 1):
            if clearance[here]:
                behind = here - direction * width
                straight = min(clearance[here - direction], clearance[behind]) + 1
                diagonal = min(clearance[behind - 1], clearance[behind + 1]) + math.sqrt(2)
                clearance[here] = min(clearance[here], min(straight, diagonal))
                if direction == -1:
                    widest = max(widest, (2 * clearance[here] - 1) * depths[here + start])
            here += direction
    return widest * angle
