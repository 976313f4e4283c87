"""A recording's track: its features, frame by frame."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.corpus.sources import Source
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.depth.hand.size import HandSize
from fsr.frontends.endpointing import find_endpoints, in_place

if TYPE_CHECKING:
    from fsr.frontends.depth.hand.cloud import HandCloud


class HandFrame(NamedTuple):
    """The hand in one frame."""

    features: Floats
    position: Floats
    """In metres, x left and y up."""
    area: int = 0
    """In voxels, if the input measures it."""
    size: HandSize | None = None


def extract_track(source: Source, extractor: Extractor) -> Floats:
    """(frames, features). A row is NaN if it has no hand, or one on its way up or down."""
    from fsr.frontends.depth.hand.tracker import hand_clouds  # Cached features need no numba.

    hands = (describe_cloud(cloud, extractor) for cloud in hand_clouds(source, extractor.hand))
    return join_frames(hands, len(extractor.names), source.fps, extractor.hand.lowered_by)


def describe_cloud(cloud: "HandCloud | None", extractor: Extractor) -> HandFrame | None:
    if cloud is None:
        return None
    return HandFrame(extractor.describe(cloud), position_of(cloud), len(cloud.points), cloud.size())


def position_of(cloud: "HandCloud") -> Floats:
    return cloud.points.T.copy().sum(axis=1) / len(cloud.points)


def join_frames(
    hands: Iterable[HandFrame | None], width: int, fps: float, lowered_by: float
) -> Floats:
    """The track of a recording's frames, cut to the spelling."""
    no_hand = np.full(width, np.nan, np.float32)
    rows, heights = [], []
    for hand in hands:
        rows.append(hand.features if hand else no_hand)
        heights.append(hand.position[1] if hand else np.nan)
    return cut_to_spelling(np.reshape(rows, (-1, width)), np.array(heights), fps, lowered_by)


def cut_to_spelling(rows: Floats, heights: np.ndarray, fps: float, lowered_by: float) -> Floats:
    track = np.full(rows.shape, np.nan, np.float32)
    span = find_endpoints(heights.astype(np.float64), fps, lowered_by)
    track[span] = rows[span]
    return track


def heights_of(hands: Iterable[HandFrame | None]) -> Doubles:
    return np.array([hand.position[1] if hand else np.nan for hand in hands], np.float64)


def raised_hands(hands: Sequence[HandFrame | None]) -> list[HandFrame]:
    """A hand at rest may merge with the body."""
    return list(filter(None, compress(hands, in_place(heights_of(hands)))))


def hand_frames(track: Floats) -> Floats:
    """The rows of `track` that show a hand."""
    shows_hand = ~np.isnan(track[:, 0])
    return track if shows_hand.all() else track[shows_hand]
