"""Arrays of landmarks: the one layout that each shape has, and NumPy's files."""

import re

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.core.phrases import some_of
from fsr.io.landmarks.clocks import timeline
from fsr.io.landmarks.hands import MOST_HANDS, Sightings, gather, not_landmarks
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.names import of_hands, side_of, stated
from fsr.io.stored import numpy_arrays

# Where the hands start among so many points. 543 is in the order of Google's contests.
_STARTS = {21: (0,), 42: (0, 21), 75: (33, 54), 543: (468, 522), 553: (511, 532)}
# The points and axes of a flat row of so many numbers.
_ROWS = {42: (21, 2), 63: (21, 3), 84: (42, 2), 126: (42, 3), 225: (75, 3)}
_ROWS |= {258: (86, 3), 1629: (543, 3), 1662: (554, 3), 1692: (564, 3), 2172: (543, 4)}
_HAND = re.compile("hand|landmark|keypoint|left|right|^[lr]h$", re.IGNORECASE)


def is_frame(shape: tuple[int, ...]) -> bool:
    """Whether one frame's landmarks can have this shape."""
    match shape:
        case (width,):
            return width in _ROWS
        case (1 | 2, 42 | 63) | (2 | 3, 21):
            return True
        case (count, 2 | 3 | 4 | 5):
            return count in _STARTS
        case (count, 21, 2 | 3 | 4):
            return 0 < count <= MOST_HANDS
    return False


def framed(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """The shape with frames first, which a still lacks; None if it is not that of landmarks."""
    return next((full for full in (shape, (1, *shape)) if is_frame(full[1:])), None)


def split(array: np.ndarray, layout: LandmarkLayout, name: str = "") -> list[tuple[Floats, str]]:
    """Each hand of (frames, ...) as (frames, 21, 3), with its name."""
    is_flat = array.shape[-1] in _ROWS
    if is_flat:
        count, axes = _ROWS[array.shape[-1]]
        array = array.reshape(
            *array.shape[:-1], *((axes, count) if layout.by_axis else (count, axes))
        )
    if layout.by_axis if is_flat else array.shape[-1] == 21:
        array = array.swapaxes(-2, -1)
    is_holistic = (count := array.shape[-2]) > 42
    if array.ndim == 4:
        hands = list(array.swapaxes(0, 1))
    else:
        usual = (count - 42, count - 21) if is_flat and is_holistic else _STARTS[count]
        fits = layout.hands_at and max(layout.hands_at) + 21 <= count
        hands = [array[:, at : at + 21] for at in (fits and layout.hands_at) or usual]
    names = ("left", "right") if is_holistic else [name or str(at) for at in range(len(hands))]
    return [(_in_3d(hand), own) for hand, own in zip(hands, names, strict=False)]


def _in_3d(hand: np.ndarray) -> Floats:
    points = np.zeros((len(hand), 21, 3), np.float32)
    points[..., : hand.shape[2]] = hand[..., :3]
    return points


def from_array(name: str, array: np.ndarray, layout: LandmarkLayout) -> Sightings:
    if array.dtype.kind not in "iuf" or not (shape := framed(array.shape)):
        raise not_landmarks(name, f"has the shape {array.shape}")
    frames = np.arange(shape[0])
    found = [(frames, *hand) for hand in split(array.reshape(shape), layout)]
    return gather(name, found, frames, is_by_place=True)


def read(file: str, layout: LandmarkLayout) -> Sightings:
    with numpy_arrays(file) as arrays:
        chosen = _arrays_of_hands(file, {name: one.shape for name, one in arrays.items()})
        require_frames(file, count := max(shape[0] for shape in chosen.values()))
        points = {name: arrays[name].load().reshape(shape) for name, shape in chosen.items()}
        small = (), (1,), (2,), (count,)
        others = {name: one.load() for name, one in arrays.items() if one.shape in small}
    frames, rate = timeline(file, count, {n: v for n, v in others.items() if v.shape == (count,)})
    found = [
        (frames[: len(own)], *hand)
        for name, own in points.items()
        for hand in split(own, layout, side_of(name))
    ]
    fps, size = stated({name: values.squeeze().tolist() for name, values in others.items()})
    return gather(file, found, frames, fps=fps, clock_rate=rate, frame_size=size, is_by_place=True)


def _arrays_of_hands(file: str, shapes: dict[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
    """The only array of a landmark's shape, or the two that are named left and right."""
    # Beside other arrays, a list of 63 times has the shape of a still.
    tables = {name: shape for name, shape in shapes.items() if len(shape) > 1} or shapes
    fitting = {name: full for name, shape in tables.items() if (full := framed(shape))}
    names = of_hands(fitting)
    if any(
        name not in fitting and min(shape[-2:], default=0) > 8 for name, shape in tables.items()
    ):
        names = list(filter(_HAND.search, names))  # Beside pictures, only the name can tell.
    if not names or any("depth" in name.lower() for name in tables.keys() - fitting):
        held = some_of([f"{name} {shape}".strip() for name, shape in shapes.items()], 3)
        raise not_landmarks(file, f"has the shape {held}" if held else "has no numbers")
    names = list(filter(side_of, names)) or names
    if len(set(map(side_of, names))) < len(names):
        raise FsrError(
            f"{file} has several arrays of landmarks: {some_of(names, 4)}. "
            "Keep one, or name two of them left and right."
        )
    return {name: fitting[name] for name in names}
