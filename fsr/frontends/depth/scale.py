"""Refuse depth at the wrong scale. A wrong unit or focal length would give a wrong word."""

from collections.abc import Sequence
from statistics import median

from fsr.core.errors import FsrError
from fsr.frontends.depth.hand.size import implausible_size, shown_length
from fsr.frontends.tracks import HandFrame

# How far a hand's area may lie outside the training hands'. Half the depth unit quarters it.
_AREA_TOLERANCE = 1.8
_ADVICE = (
    "Put a corpus.toml with this camera's depth_unit and focal_length beside the recording, and "
    "look at it with `fsr inspect`."
)


def require_possible_hands(hands: Sequence[HandFrame], distances: tuple[float, float]) -> None:
    if sizes := [hand.size for hand in hands if hand.size]:
        distance = median(float(hand.position[2]) for hand in hands)
        if not distances[0] <= distance <= distances[1]:
            away = f"{shown_length(distance)} away, outside hand_distance"
            raise FsrError(f"The hand would be {away}. {_ADVICE}")
    if found := implausible_size(sizes):
        raise FsrError(f"{found}. {_ADVICE}")


def require_familiar_areas(areas: Sequence[int], trained: tuple[float, float] | None) -> None:
    """`trained` is the area of a small and of a large training hand, in voxels."""
    if not (any(areas) and trained):
        return
    area, (small, large) = median(areas), trained
    if not small / _AREA_TOLERANCE <= area <= large * _AREA_TOLERANCE:
        ratio = (area / (small * large) ** 0.5) ** 0.5
        raise FsrError(
            f"The hand seems {ratio:.1f} times as large as those that the model was trained "
            f"on. {_ADVICE}"
        )
