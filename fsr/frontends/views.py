"""A frame with each stage of its way through a front end kept, for pictures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fsr.core.arrays import Floats

if TYPE_CHECKING:
    from fsr.frontends.depth.hand.cloud import HandCloud
    from fsr.frontends.depth.hand.tracker import Segmentation


@dataclass(frozen=True, slots=True)
class FrameView:
    """One frame. Clouds have no `depth`, and frames without a hand have no `cloud`."""

    number: int
    cloud: "HandCloud | None" = None
    leaf: float = 0.0
    """The side of the cloud's voxels, in metres."""
    depth: Floats | None = None
    found: "Segmentation | None" = None
    focal_length: float = 0.0
    landmarks: Floats | None = None

    @property
    def has_hand(self) -> bool:
        if self.landmarks is None:
            return bool(self.cloud)
        return bool(np.isfinite(self.landmarks).all())

    @property
    def has_palm(self) -> bool:
        """Whether the hand was cut out of a scene."""
        return bool(self.found and self.found.palm_radius)

    @property
    def size(self) -> float:
        """The hand's width or height, whichever is greater, in metres."""
        return float(np.ptp(self.cloud.points[:, :2], axis=0).max()) if self.cloud else 0.0

    @property
    def height(self) -> float:
        return float(np.ptp(self.cloud.points[:, 1])) if self.cloud else 0.0
