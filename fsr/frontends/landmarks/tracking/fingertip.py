"""The path of the index finger's tip, for writing in the air."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fsr.core.arrays import Floats
from fsr.frontends.landmarks.skeleton import POINTS

_INDEX_TIP = POINTS.index("index_tip")


class Tip(NamedTuple):
    """One frame's tip, in heights of the frame: x to the writer's right, y down from the top."""

    seconds: float
    point: tuple[float, float] | None


def fingertip_path(
    hands: Iterable[tuple[float, Floats | None]], frame_size: tuple[int, int]
) -> Iterator[Tip]:
    """From each frame's time and (21, 3) pixels, as seen by a camera that faces the writer."""
    width, height = frame_size
    for seconds, points in hands:
        if points is None:
            yield Tip(seconds, None)
        else:
            x, y = points[_INDEX_TIP, :2].tolist()
            yield Tip(seconds, ((width - x) / height, y / height))
