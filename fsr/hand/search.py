"""Find the arm: the nearest surface that is neither a speck nor as broad as a face or a torso.

The search runs on every few pixels of the frame, so its cost hardly depends on the resolution.
"""

import math
from typing import NamedTuple

import numpy as np

from fsr.arrays import Floats, Ints
from fsr.hand.settings import HandSettings
from fsr.jit import kernel

STEEPEST_STEP = 0.03
"""Neighbouring samples further apart than this in depth, in metres, are on different surfaces."""

_SAMPLES_PER_RADIAN = 120
_REACH = 0.25  # From any point of a hand to past the wrist, but not to the elbow.
_BEHIND_BODY = 0.35
_CROP_SIDE = 0.4
_MOST_ATTEMPTS = 200


class Surface(NamedTuple):
    """The samples of a hand and of the arm that leads to it."""

    rows: Ints
    columns: Ints
    depths: Floats
    spacing: int
    """Pixels between samples."""


def find_surface(depth: Floats, focal_length: float, settings: HandSettings) -> Surface | None:
    """The hand in a (rows, columns) frame in metres, or None if there is none."""
    spacing = max(1, round(focal_length / _SAMPLES_PER_RADIAN))
    rows, columns, depths = _search(
        depth, spacing, spacing / focal_length, settings.smallest_surface, settings.widest_palm
    )
    return Surface(rows, columns, depths, spacing) if len(rows) else None


@kernel
def _search(
    depth: Floats, spacing: int, angle: float, smallest_area: float, widest: float
) -> tuple[Ints, Ints, Floats]:
    """Try surfaces from the nearest on. `angle` lies between two samples, in radians."""
    samples, width = _sample(depth, spacing)
    seeds = _seeds(samples, width)
    visits = np.zeros(len(samples), np.int32)
    members = np.empty(len(samples), np.int32)
    body = math.inf
    found = 0
    for attempt in range(1, _MOST_ATTEMPTS):
        seed = _nearest(seeds)
        distance = seeds[seed]
        if distance == math.inf or distance > body + _BEHIND_BODY:
            break
        count = _grow(samples, width, seed, angle, visits, attempt, members)
        for member in range(count):
            seeds[members[member]] = math.inf
        pitch = angle * distance
        if count * pitch * pitch < smallest_area:
            continue
        is_crop = max(depth.shape[0], depth.shape[1]) / spacing * pitch < _CROP_SIDE
        if not is_crop and _widest_disc(samples, width, members[:count]) * angle > widest:
            body = min(body, distance)
            continue
        found = count
        break

    rows, columns = np.empty(found, np.int32), np.empty(found, np.int32)
    depths = np.empty(found, np.float32)
    for member in range(found):
        row, column = divmod(members[member], width)
        rows[member], columns[member] = (row - 1) * spacing, (column - 1) * spacing
        depths[member] = samples[members[member]]
    return rows, columns, depths


@kernel
def _sample(depth: Floats, spacing: int) -> tuple[Floats, int]:
    """Every few pixels, flat, infinite where missing and in a border all round; and the width."""
    rows, columns = -(-depth.shape[0] // spacing), -(-depth.shape[1] // spacing)
    width = columns + 2
    samples = np.full((rows + 2) * width, np.inf, np.float32)
    for row in range(rows):
        pixels, line = depth[row * spacing], samples[(row + 1) * width + 1 :]
        for column in range(columns):
            value = pixels[np.uint64(column * spacing)]
            line[column] = value if value > 0 else np.float32(np.inf)
    return samples, width


@kernel
def _seeds(samples: Floats, width: int) -> Floats:
    """The samples that share a surface with their right and lower neighbours; others infinite."""
    seeds = np.full(len(samples), np.inf, np.float32)
    right, below, diagonal = samples[1:], samples[width:], samples[width + 1 :]
    step = np.float32(STEEPEST_STEP)
    for index in range(len(diagonal)):
        here = samples[index]
        supported = (
            (abs(right[index] - here) < step)
            & (abs(below[index] - here) < step)
            & (abs(diagonal[index] - here) < step)
        )
        seeds[index] = here if supported else np.float32(np.inf)
    return seeds


@kernel
def _nearest(depths: Floats) -> int:
    # Positive floats sort as their bits do, and only a minimum of integers is vectorised.
    bits = depths.view(np.int32)
    least = bits[0]
    for index in range(len(bits)):
        least = min(least, bits[index])
    index = 0
    while bits[index] != least:
        index += 1
    return index


@kernel
def _grow(
    samples: Floats, width: int, seed: int, angle: float, visits: Ints, visit: int, members: Ints
) -> int:
    """List in `members` the surface within reach of `seed`, and return its size."""
    seed_row, seed_column = divmod(seed, width)
    members[0], visits[seed] = seed, visit
    done, count = 0, 1
    while done < count:
        index = members[done]
        done += 1
        here = samples[index]
        row, column = divmod(index, width)
        across = ((row - seed_row) ** 2 + (column - seed_column) ** 2) * (angle * here) ** 2
        if across + (here - samples[seed]) ** 2 > _REACH**2:
            continue
        for other in (index - 1, index + 1, index - width, index + width):
            if visits[other] != visit and abs(samples[other] - here) < STEEPEST_STEP:
                members[count], visits[other] = other, visit
                count += 1
    return count


@kernel
def _widest_disc(samples: Floats, width: int, members: Ints) -> float:
    """The diameter of the widest disc on a surface, in samples times metres of depth."""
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
                clearance[here] = min(clearance[here], straight, diagonal)
                if direction == -1:
                    widest = max(widest, (2 * clearance[here] - 1) * samples[here + start])
            here += direction
    return widest
