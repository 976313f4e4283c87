"""A recording's features, frame by frame."""

import numpy as np

from fsr.arrays import Floats
from fsr.corpus.sources import FeatureSource, Source
from fsr.features.extractor import Extractor


def extract_track(source: Source, extractor: Extractor) -> Floats:
    """(frames, features), with a row of NaN for each frame without a hand."""
    if isinstance(source, FeatureSource):
        return source.features()
    from fsr.hand.tracker import hand_clouds  # Ready and cached features need no numba.

    no_hand = np.full(len(extractor.names), np.nan, np.float32)
    clouds = hand_clouds(source, extractor.hand)
    rows = [no_hand if cloud is None else extractor.describe(cloud) for cloud in clouds]
    return np.array(rows, np.float32).reshape(len(rows), len(no_hand))


def hand_frames(track: Floats) -> Floats:
    """The rows of `track` that show a hand."""
    shows_hand = ~np.isnan(track[:, 0])
    return track if shows_hand.all() else track[shows_hand]
