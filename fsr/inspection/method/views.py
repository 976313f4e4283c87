"""A recording's frames, with each stage of their way to a hand cloud kept for drawing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.sources import DepthSource, Source
from fsr.hand.cloud import HandCloud
from fsr.hand.settings import HandSettings
from fsr.hand.tracker import HandTracker, Segmentation, hand_clouds

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class View:
    """One frame. Clouds have no `depth`, and frames without a hand have no `cloud`."""

    number: int
    cloud: HandCloud | None = None
    leaf: float = 0.0
    """The side of the cloud's voxels, in metres."""
    depth: Floats | None = None
    found: Segmentation | None = None
    focal_length: float = 0.0
    landmarks: Floats | None = None

    @property
    def has_hand(self) -> bool:
        return bool(
            self.cloud or (self.landmarks is not None and np.isfinite(self.landmarks).all())
        )

    @property
    def size(self) -> float:
        """The hand's width or height, whichever is greater, in metres."""
        return float(np.ptp(self.cloud.points[:, :2], axis=0).max()) if self.cloud else 0.0

    @property
    def height(self) -> float:
        return float(np.ptp(self.cloud.points[:, 1])) if self.cloud else 0.0


class _OpenTracker(HandTracker):
    """Keeps the masks from which its last cloud came."""

    found: Segmentation | None = None

    def segment(self, depth: Floats) -> Segmentation | None:
        self.found = super().segment(depth)
        return self.found


def views_of(source: Source, settings: HandSettings) -> Iterator[View]:
    """Every frame in order, since the tracker carries the palm from one to the next."""
    if not isinstance(source, DepthSource):
        for number, cloud in enumerate(hand_clouds(source, settings)):
            yield View(number, cloud, settings.leaf)
        return
    camera = source.camera
    tracker = _OpenTracker(camera, settings, source.segmented)
    for number, depth in enumerate(source.frames()):
        cloud = tracker.cloud(depth)
        yield View(number, cloud, settings.leaf, depth, tracker.found, camera.focal_length)


def views_at(source: Source, settings: HandSettings, numbers: Collection[int]) -> list[View]:
    needed = islice(views_of(source, settings), max(numbers, default=-1) + 1)
    return [view for view in needed if view.number in numbers]


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of `items`, evenly spaced from the first to the last.

    >>> spread(list(range(9)), 3), spread([4, 7], 3)
    ([0, 4, 8], [4, 7])
    """
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(place)] for place in places]
