"""Depth frames and clouds with each stage of their way to a hand cloud kept."""

from collections.abc import Iterator

from fsr.core.arrays import Floats
from fsr.corpus.sources import DepthSource, Source
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker, Segmentation, hand_clouds
from fsr.frontends.views import FrameView


class _OpenTracker(HandTracker):
    """Keeps the masks from which its last cloud came."""

    found: Segmentation | None = None

    def segment(self, depth: Floats) -> Segmentation | None:
        self.found = super().segment(depth)
        return self.found


def views_of(source: Source, settings: HandSettings) -> Iterator[FrameView]:
    """Every frame in order, since the tracker carries the palm from one to the next."""
    if not isinstance(source, DepthSource):
        for number, cloud in enumerate(hand_clouds(source, settings)):
            yield FrameView(number, cloud, settings.leaf)
        return
    camera = source.camera
    tracker = _OpenTracker(camera, settings, source.segmented)
    for number, depth in enumerate(source.frames()):
        cloud = tracker.cloud(depth)
        yield FrameView(number, cloud, settings.leaf, depth, tracker.found, camera.focal_length)
