"""The hand in each depth frame or cloud, as a user's descriptor gets it."""

from collections.abc import Iterator

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.sources import DepthSource, Source
from fsr.frontends.base import Finder, Hand
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.depth.hand.tracker import HandTracker, Segmentation, frames_and_finder
from fsr.frontends.tracks import HandFrame, position_of


class _CroppingTracker(HandTracker):
    last: Segmentation | None = None

    def segment(self, depth: Floats) -> Segmentation | None:
        self.last = super().segment(depth)
        return self.last

    def crop(self) -> Floats:
        assert self.last
        depth = np.where(self.last.hand, self.last.depth, 0)
        rows, columns = (np.flatnonzero(depth.any(axis)) for axis in (1, 0))
        return depth[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def frames_and_hands(
    source: Source, extractor: Extractor, describes: bool
) -> tuple[Iterator[Floats], Finder]:
    frames, find_cloud = frames_and_finder(source, extractor.hand)
    tracker = None
    if isinstance(source, DepthSource):
        tracker = _CroppingTracker(source.camera, extractor.hand, source.segmented)
        find_cloud = tracker.cloud

    def find(frame: Floats) -> tuple[HandFrame, Hand] | None:
        if (cloud := find_cloud(frame)) is None:
            return None
        features = extractor.describe(cloud) if describes else np.zeros(0, np.float32)
        hand = Hand(tracker.crop() if tracker else None, cloud.points, cloud.normals)
        return HandFrame(features, position_of(cloud), len(cloud.points), cloud.size()), hand

    return frames, find
