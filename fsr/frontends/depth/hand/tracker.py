"""Follow the hand through a recording, from depth frames to clouds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Flags, Floats
from fsr.core.jit import kernel
from fsr.corpus.camera import Camera
from fsr.corpus.sources import CloudSource, DepthSource, Source
from fsr.frontends.depth.hand.arm import Arm, arm_surface, cut_out_arm
from fsr.frontends.depth.hand.cloud import HandCloud, build_cloud
from fsr.frontends.depth.hand.forearm import DOWN, Direction, cut_beyond, cut_forearm, reach_of
from fsr.frontends.depth.hand.limb import hand_beyond
from fsr.frontends.depth.hand.outline import oversized_outline
from fsr.frontends.depth.hand.palm import Circle, covered_share, fit_palm, palm_at
from fsr.frontends.depth.hand.samples import pixel_of, sample, sample_at, spacing_for
from fsr.frontends.depth.hand.search import find_hand
from fsr.frontends.depth.hand.settings import HandSettings

Pair = tuple[float, float]

_STILL_ON_THE_HAND = 0.8


@dataclass(frozen=True, slots=True)
class Segmentation:
    """The hand in one frame. The arrays cover a crop of it, and all have the same shape."""

    offset: tuple[int, int]
    """The (row, column) in the frame of the crop's first pixel."""
    depth: Floats
    """In metres; 0 where missing or beyond the depth threshold."""
    arm: Flags
    hand: Flags
    palm_centre: tuple[int, int]
    """(row, column) in the crop."""
    palm_radius: int
    """In pixels; 0 for a frame that came segmented."""
    palm_width: float = 0.0
    """In metres: the circle's, unless that lies on part of something too wide for a hand."""


class HandTracker:
    """Takes one recording's frames in order, and remembers only the last palm and arm direction.

    With `segmented`, every pixel that has a depth belongs to the hand.
    """

    def __init__(self, camera: Camera, settings: HandSettings, segmented: bool = False) -> None:
        self._camera = camera
        self._settings = settings
        self._segmented = segmented
        self._last_palm: Circle | None = None
        self._to_elbow: Direction = DOWN

    def cloud(self, depth: Floats) -> HandCloud | None:
        """The hand in the next frame (metres, 0 where missing); None if it shows none."""
        if not (found := self.segment(depth)):
            return None
        return build_cloud(self._points_of(found, depth.shape), self._settings, found.palm_width)

    def points(self, depth: Floats) -> Floats | None:
        """Like `cloud`, but the (n, 3) points before the voxel grid."""
        found = self.segment(depth)
        return self._points_of(found, depth.shape) if found else None

    def _points_of(self, found: Segmentation, frame: tuple[int, ...]) -> Floats:
        camera = self._camera
        centre_column, centre_row = camera.centre(*frame)
        centre = float(centre_row - found.offset[0]), float(centre_column - found.offset[1])
        lens = float(camera.focal_length), float(camera.depth_offset)
        return _project(found.depth, found.hand, centre, lens)

    def segment(self, depth: Floats) -> Segmentation | None:
        """Like `cloud`, but the masks and the palm circle."""
        depth = np.require(depth, np.float32, ["C", "W"])
        focal_length, settings = self._camera.focal_length, self._settings
        if self._segmented:
            valid = depth > 0
            return Segmentation((0, 0), depth, valid, valid, (0, 0), 0) if valid.any() else None
        spacing = spacing_for(focal_length)
        scene = sample(depth, spacing, focal_length)
        nearest = find_hand(scene, settings.smallest_surface, settings.widest_palm)
        if not nearest:
            return None
        arm = cut_out_arm(depth, arm_surface(scene, spacing, nearest, settings), settings)
        if not np.count_nonzero(arm.mask):
            return None
        palm = self._steady(fit_palm(arm, settings), arm)
        centre = sample_at(scene, palm.row + arm.offset[0], palm.column + arm.offset[1], spacing)
        middle, closest = hand_beyond(scene, nearest, centre, palm.width_on(arm))
        if middle:
            nearest = closest
            arm = cut_out_arm(depth, arm_surface(scene, spacing, nearest, settings), settings)
            palm = palm_at(arm, pixel_of(scene, middle, spacing), settings)
        self._last_palm = Circle(palm.row + arm.offset[0], palm.column + arm.offset[1], palm.radius)
        if settings.forearm_cut == "paper":
            hand = cut_beyond(arm.mask, palm, DOWN)
        else:
            surface = arm_surface(scene, spacing, nearest, settings, whole=True)
            hand, to_elbow = cut_forearm(surface, arm, palm, depth.shape)
            self._to_elbow = to_elbow or self._to_elbow
        on_arm = arm.mask.view(np.bool_)
        width = oversized_outline(scene, nearest) or palm.width_on(arm)
        return Segmentation(arm.offset, arm.depth, on_arm, hand, palm[:2], palm.radius, width)

    def _steady(self, palm: Circle, arm: Arm) -> Circle:
        """The 2.5-radius rule: a circle far from the hand's tip is on the wrist."""
        (top, left), to_elbow = arm.offset, self._to_elbow
        farthest = self._settings.wrist_ratio * palm.radius
        if self._last_palm and reach_of(arm.mask, palm, to_elbow) > farthest:
            row, column, radius = self._last_palm
            last = Circle(row - top, column - left, radius)
            shift = (last.row - palm.row) * to_elbow[0] + (last.column - palm.column) * to_elbow[1]
            if not self._settings.check_previous_palm or (
                shift < 0 and covered_share(arm.mask, last) >= _STILL_ON_THE_HAND
            ):
                return last
        return palm


def hand_clouds(source: Source, settings: HandSettings) -> Iterator[HandCloud | None]:
    """The hand in each frame of a source of depth frames or clouds; None where there is none."""
    frames, find_hand = frames_and_finder(source, settings)
    return map(find_hand, frames)


def frames_and_finder(
    source: Source, settings: HandSettings
) -> tuple[Iterator[Floats], Callable[[Floats], HandCloud | None]]:
    if isinstance(source, DepthSource):
        return source.frames(), HandTracker(source.camera, settings, source.segmented).cloud
    if isinstance(source, CloudSource):
        return source.clouds(), lambda points: build_cloud(points, settings)
    raise TypeError(f"{type(source).__name__} holds neither depth frames nor clouds")


@kernel
def _project(depth: Floats, mask: Flags, centre: Pair, lens: Pair) -> Floats:
    """Equations 2–4, for the pixels of `mask` that have a depth."""
    (centre_row, centre_column), (focal_length, depth_offset) = centre, lens
    points = np.empty((depth.size, 3), np.float32)
    per_pixel = 1 / focal_length
    count = 0
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            z = depth[row, column]
            if mask[row, column] and z > 0:
                pitch = (z + depth_offset) * per_pixel
                points[count, 0] = pitch * (centre_column - column)
                points[count, 1] = pitch * (centre_row - row)
                points[count, 2] = z
                count += 1
    return points[:count]
