"""A recording's features, frame by frame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.sources import FeatureSource, Source
from fsr.features.extractor import Extractor
from fsr.hand.endpointing import find_endpoints

if TYPE_CHECKING:
    from fsr.hand.cloud import HandCloud


def extract_track(source: Source, extractor: Extractor) -> Floats:
    """(frames, features). A row is NaN if it has no hand, or one on its way up or down."""
    if isinstance(source, FeatureSource):
        return source.features()
    from fsr.hand.tracker import hand_clouds  # Ready and cached features need no numba.

    return describe_clouds(hand_clouds(source, extractor.hand), extractor, source.fps)


def describe_clouds(
    clouds: Iterable["HandCloud | None"], extractor: Extractor, fps: float
) -> Floats:
    """`extract_track`, from a recording's clouds."""
    no_hand = np.full(len(extractor.names), np.nan, np.float32)
    rows, heights = [], []
    for cloud in clouds:
        rows.append(no_hand if cloud is None else extractor.describe(cloud))
        heights.append(np.nan if cloud is None else cloud.points[:, 1].mean())
    track = np.full((len(rows), len(no_hand)), np.nan, np.float32)
    span = find_endpoints(np.array(heights, np.float64), fps, extractor.hand.lowered_by)
    track[span] = np.reshape(rows[span], (-1, len(no_hand)))
    return track


def hand_frames(track: Floats) -> Floats:
    """The rows of `track` that show a hand."""
    shows_hand = ~np.isnan(track[:, 0])
    return track if shows_hand.all() else track[shows_hand]
