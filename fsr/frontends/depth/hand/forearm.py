"""Cut the forearm off along a tangent of the palm circle, whichever way the arm runs."""

import math

import numpy as np

from fsr.core.arrays import Flags, Floats, Ints
from fsr.core.jit import kernel
from fsr.frontends.depth.hand.arm import Arm, Mask, Surface, pixels_on
from fsr.frontends.depth.hand.palm import Circle
from fsr.frontends.depth.hand.samples import STEEPEST_STEP, Samples, grow

Direction = tuple[float, float]
"""A unit vector along (rows, columns)."""

DOWN: Direction = (1.0, 0.0)

# Metres from the palm's centre: further than fingers reach, yet short of the elbow.
_FOREARM_FROM, _FOREARM_TO = 0.16, 0.22
_WRIST_DEPTH = 0.08  # Metres behind the palm, where an arm that points at the camera fades out.
_SMALLEST_FOREARM, _LARGEST_FOREARM = 0.0004, 0.015  # Square metres.


def cut_forearm(
    surface: Surface, arm: Arm, palm: Circle, frame: tuple[int, ...]
) -> tuple[Flags, Direction | None]:
    """The hand's mask, and the way to the elbow if a frame of shape `frame` shows a forearm.

    Fingers that hang past the cut stay, since they do not join the forearm.
    """
    samples, spacing, (top, left) = surface.samples, surface.spacing, surface.offset
    origin = top - arm.offset[0], left - arm.offset[1]  # Of the samples, in the arm's crop.
    palm_row, palm_column = (palm.row - origin[0]) / spacing, (palm.column - origin[1]) / spacing
    circle = palm_row, palm_column, palm.radius / spacing
    edges = -left // spacing, (frame[1] - 1 - left) // spacing, (frame[0] - 1 - top) // spacing
    seed = _forearm_sample(samples, circle, edges)
    if not seed:
        return arm.mask.view(np.bool_), None
    down, along = seed // samples.width - palm_row, seed % samples.width - palm_column
    direction = _unit(down, along)
    # A bent arm leaves the palm at another angle than that of its far end.
    at_wrist = _unit(*_part_forearm(samples, circle, direction, seed)[1:])
    if down * at_wrist[0] + along * at_wrist[1] > circle[2]:
        direction = at_wrist

    hand = cut_beyond(arm.mask, palm, direction)
    rest = samples._replace(depths=_part_forearm(samples, circle, direction, seed)[0])
    _, fingers, top, left = pixels_on(arm.depth, rest, origin, spacing, math.inf)
    box = np.s_[top : top + fingers.shape[0], left : left + fingers.shape[1]]
    hand[box] |= (fingers & arm.mask[box]).view(np.bool_)
    return hand, direction


@kernel
def cut_beyond(mask: Mask, palm: Circle, direction: Direction) -> Flags:
    """`mask` up to the circle's tangent in `direction`. Downwards, this is the paper's cut."""
    kept = np.empty(mask.shape, np.bool_)
    for row in range(mask.shape[0]):
        room = palm.radius - (row - palm.row) * direction[0]
        for column in range(mask.shape[1]):
            is_before = (column - palm.column) * direction[1] <= room
            kept[row, column] = (mask[row, column] != 0) & is_before
    return kept


@kernel
def reach_of(mask: Mask, palm: Circle, direction: Direction) -> float:
    """How many pixels `mask` extends from the circle's centre against `direction`."""
    reach = 0.0
    for row in range(mask.shape[0]):
        for column in range(mask.shape[1]):
            if mask[row, column]:
                along = (palm.row - row) * direction[0] + (palm.column - column) * direction[1]
                reach = max(reach, along)
    return reach


def _unit(row: float, column: float) -> Direction:
    length = math.hypot(row, column)
    return (row / length, column / length) if length else DOWN


@kernel
def _forearm_sample(
    samples: Samples, circle: tuple[float, float, float], edges: tuple[int, int, int]
) -> int:
    """A sample out of the fingers' reach, or else where the arm goes out of sight, or else 0.

    `edges` are the frame's first and last column and its last row.
    """
    depths, width, angle = samples
    palm_row, palm_column, radius = circle
    total = count = 0.0
    for index in range(len(depths)):
        down, along = index // width - palm_row, index % width - palm_column
        if depths[index] < math.inf and down * down + along * along <= radius * radius:
            total, count = total + depths[index], count + 1
    palm_depth = total / count

    far = np.empty(len(depths), np.int32)
    far_count = exit_sample = 0
    lowest = 0.0
    for index in range(len(depths)):
        if depths[index] == math.inf:
            continue
        row, column = divmod(index, width)
        pitch, back = angle * depths[index], depths[index] - palm_depth
        across = math.sqrt((row - palm_row) ** 2 + (column - palm_column) ** 2)
        if across <= radius:
            continue
        if _FOREARM_FROM**2 < (across * pitch) ** 2 + back * back < _FOREARM_TO**2:
            far[far_count] = index
            far_count += 1
        # Fingers touch the edge of a tight crop too, but the arm does so lower and further back.
        is_leaving = (
            column == edges[0] or column == edges[1] or row == edges[2] or back > _WRIST_DEPTH
        )
        if is_leaving and row > palm_row and (row - palm_row) * pitch + back > lowest:
            exit_sample, lowest = index, (row - palm_row) * pitch + back
    area = far_count * (angle * palm_depth) ** 2
    if not area > _SMALLEST_FOREARM:
        return exit_sample
    far = far[:far_count]
    if area > _LARGEST_FOREARM:  # The chest is among them, and the forearm lies before it.
        far = far[depths[far] < depths[far].min() + STEEPEST_STEP]
    return _central(far, width)


@kernel
def _central(members: Ints, width: int) -> int:
    """The sample nearest to their mean."""
    rows = columns = 0
    for index in members:
        rows, columns = rows + index // width, columns + index % width
    central, least = 0, math.inf
    for index in members:
        down, along = index // width - rows / len(members), index % width - columns / len(members)
        if down * down + along * along < least:
            central, least = index, down * down + along * along
    return central


@kernel
def _part_forearm(
    samples: Samples, circle: tuple[float, float, float], direction: Direction, seed: int
) -> tuple[Floats, float, float]:
    """Split what lies past the cut into the forearm, which holds `seed`, and any fingers.

    Returns those, and the summed (row, column) of the forearm's samples about the palm's centre.
    """
    depths, width, angle = samples
    palm_row, palm_column, radius = circle
    beyond = np.empty(len(depths), np.float32)
    for index in range(len(depths)):
        down, along = index // width - palm_row, index % width - palm_column
        is_beyond = down * direction[0] + along * direction[1] > radius
        beyond[index] = depths[index] if is_beyond else math.inf
    visits, members = np.zeros(len(depths), np.int32), np.empty(len(depths), np.int32)
    rest = Samples(beyond, width, angle)
    count = grow(rest, seed, math.inf, math.inf, visits, members)
    rows = columns = 0.0
    for index in members[:count]:
        beyond[index] = math.inf
        down, along = index // width - palm_row, index % width - palm_column
        if down * down + along * along < (2 * radius) ** 2:
            rows, columns = rows + down, columns + along
    fingers = np.full(len(depths), math.inf, np.float32)
    for index in range(len(depths)):
        if beyond[index] < math.inf:
            across = math.hypot(index // width - palm_row, index % width - palm_column)
            if across * angle * depths[index] < _FOREARM_FROM:  # Further off lies the upper arm.
                for member in members[: grow(rest, index, math.inf, math.inf, visits, members)]:
                    fingers[member], beyond[member] = beyond[member], math.inf
    return fingers, rows, columns
