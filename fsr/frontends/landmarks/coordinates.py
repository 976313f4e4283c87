"""Bring stored points upright and into one unit, and check that they are a hand."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError, QuestionError
from fsr.corpus.description import CorpusDescription
from fsr.frontends.landmarks.skeleton import (
    KNUCKLES,
    PARENTS,
    POINTS,
    TIPS,
    directions,
    palm_sizes,
)
from fsr.io.landmarks.hands import is_z_a_share
from fsr.io.landmarks.layout import Up

Scale = tuple[float, float, float]

_LARGEST_SHARE = 2
"""A tracker places some points beyond the picture's edge."""
_WAYS: dict[Up, complex] = {"top": -1j, "bottom": 1j, "left": -1, "right": 1}
_SAMPLED = 12

# The 20 bones and the three gaps between the knuckles, with their usual lengths.
_FROM, _TO = [*PARENTS, *KNUCKLES[:-1]], [*range(1, len(POINTS)), *KNUCKLES[1:]]
_LENGTHS = np.concatenate([
    (41, 40, 32, 26), (100, 41, 26, 21), (95, 43, 30, 22), (89, 40, 29, 21), (85, 32, 22, 17),
    (23, 23, 24),
])  # fmt: skip
_SHORT = _LENGTHS <= 32
# Each lies a little above the worst of 13,000 real recordings and stills.
_WORST_MISFIT, _WORST_MISFIT_IN_2D, _LONGEST_JOINT = 0.45, 0.72, 0.52
_NEW_LETTER, _LONGEST_LETTER_SECONDS = 0.75, 2.0
"""A finger's reach changes by so many palm sizes; and how long a letter with a movement takes."""


def scale_of(points: Floats, description: CorpusDescription, name: str) -> Scale:
    """What brings the axes of (n, 21, 3) hands into one unit."""
    layout, size = description.landmarks, description.camera.frame_size
    if layout.dimensions == 3 and len(points) and not points[..., 2].any():
        raise QuestionError(
            f"{name} has no z, unlike the recordings that it goes with. To do without z, set "
            "dimensions = 2 under [landmarks] in the training corpus's corpus.toml."
        )
    if are_shares(points, description):
        if not size:
            raise QuestionError(
                f"{name} holds shares of a picture whose proportions are unknown. Under [camera] "
                "in corpus.toml, set its width and height, as in frame_size = [640, 480]."
            )
        return size[0], size[1], size[0]
    if layout.dimensions != 2 and not layout.unit and is_z_a_share(points):
        raise QuestionError(
            f"{name} has a z that is not in the unit of its x and y: it may be a share of the "
            "picture's width, or a confidence. Save z in pixels too, or set dimensions = 2 under "
            '[landmarks] in corpus.toml. To read it as it is, set unit = "uniform" there.'
        )
    return 1, 1, 1


def are_shares(points: Floats, description: CorpusDescription) -> bool:
    """Of the picture. Small numbers about the origin are none: they were centred, or are metres."""
    if (unit := description.landmarks.unit) or not len(points):
        return unit == "shares"
    plane = points[..., :2]
    if np.abs(plane).max() > _LARGEST_SHARE:
        return False
    plane = plane[:: len(plane) // _SAMPLED + 1]
    is_inside = (plane.min(axis=1) > 0).any(axis=1) & (plane.max(axis=1) > 0).all(axis=1)
    return bool(is_inside.mean() > 0.5)


def is_centred(points: Floats) -> bool:
    """Whether all of these (n, 21, 3) hands lie about the origin, and so show no travel."""
    plane = points[..., :2]
    return bool(len(plane) and (plane.min(axis=1) <= 0).all() and (plane.max(axis=1) >= 0).all())


def set_upright(points: Floats, up: Up | None) -> Floats:
    """A y that runs up is reversed, and a picture that lies on its side is turned."""
    x, y, z = points[..., 0], points[..., 1], points[..., 2]
    match up:
        case "bottom":
            return np.stack([x, -y, z], axis=-1)
        case "left":
            return np.stack([-y, x, z], axis=-1)
        case "right":
            return np.stack([y, -x, z], axis=-1)
    return points


def is_hand(points: Floats) -> bool:
    """Whether most of these (n, 21, 3) have a hand's proportions. Any unit and pose will do."""
    sample = points[:: len(points) // _SAMPLED + 1].astype(float)
    bones = _bones(sample)
    widths = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=3).max(axis=(1, 2))
    fits = bones[:, _SHORT].max(axis=1) < _LONGEST_JOINT * widths
    if sample[..., 2].any():
        fits &= _misfits(bones) < _WORST_MISFIT
    else:
        # A bone that points at the camera looks short, so all x before all y could pass as well.
        by_axis = _misfits(_bones(sample[..., :2].reshape(-1, 2, len(POINTS)).swapaxes(1, 2)))
        fits &= _misfits(bones) < np.minimum(_WORST_MISFIT_IN_2D, 1.5 * by_axis)
    # Numbers that are constant, or that count the points, are no coordinate.
    fits &= np.abs(np.diff(sample[..., :2], 2, axis=1)).max(axis=1).min(axis=1) > 1e-3 * widths
    return bool(2 * fits.sum() >= len(fits))


def _bones(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, _FROM] - points[:, _TO], axis=2)


def _misfits(bones: np.ndarray) -> np.ndarray:
    shares = bones / np.maximum(bones.sum(axis=1, keepdims=True), 1e-30)
    return np.abs(shares - _LENGTHS / _LENGTHS.sum()).sum(axis=1)


def not_a_hand(name: str) -> FsrError:
    return FsrError(
        f"{name} holds points that are no hand: its bones have other proportions. Save only x, y "
        "and z of MediaPipe's 21 points, in their order and without their numbers. For rows in "
        "another order, set by_axis or hands_at under [landmarks] in corpus.toml."
    )


def turned_way(points: Floats) -> Up | None:
    """Where the hand points in (n, 21, 3) frames, if it is hardly ever up."""
    along = directions(points)[:, None] / list(_WAYS.values())
    counts = np.bincount(along.real.argmax(axis=1), minlength=len(_WAYS))
    way = list(_WAYS)[counts.argmax()]
    # A hand may hang for most of a recording, but it seldom rests on its side.
    fewest = min(len(points) / 10, 10) if way == "bottom" else len(points) / 4
    return None if counts[0] >= fewest else way


def require_upright(points: Floats, fps: float, name: str) -> Up | None:
    """The `turned_way`. A letter such as G or Q may point so, but hardly a whole word."""
    if (way := turned_way(points)) and len(points) > _LONGEST_LETTER_SECONDS * fps:
        reaches = np.linalg.norm(points[:, TIPS[1:]] - points[:, :1], axis=2)
        least, most = np.quantile(reaches / palm_sizes(points)[:, None], [0.15, 0.85], axis=0)
        if (most - least).max() > _NEW_LETTER:
            raise QuestionError(
                f'{name}: {turned(way)} If it really points so, set up = "top" there.'
            )
    return way


def turned(way: Up) -> str:
    cause = (
        "y runs up or the picture is upside down"
        if way == "bottom"
        else "the picture is on its side"
    )
    return (
        f'the hand hardly ever points up. If {cause}, set up = "{way}" under [landmarks] in '
        "corpus.toml."
    )
