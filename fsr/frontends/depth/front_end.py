"""Depth to features. The kernels are imported late, since cached features need none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.depth.units import unit_of
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.frontends.base import Finder, Follower, FrontEnd, HandFrames
from fsr.frontends.checks import Checked, Survey
from fsr.frontends.depth.checks import check_depth
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.depth.descriptors.names import POSITION
from fsr.frontends.depth.scale import require_familiar_areas, require_possible_hands
from fsr.frontends.store import FeatureStore, store_of
from fsr.frontends.tracks import HandFrame, describe_cloud, join_frames, position_of
from fsr.frontends.views import FrameView

_SAMPLED_RECORDINGS, _SAMPLED_FRAMES = 60, 5


@dataclass(frozen=True)
class DepthFrontEnd(FrontEnd):
    extractor: Extractor

    noun = "depth frames"
    position_names = POSITION
    bridges_gaps = False  # The paper skips them.

    @property
    def names(self) -> tuple[str, ...]:
        return self.extractor.names

    @property
    def lowered_by(self) -> float:
        return self.extractor.hand.lowered_by

    @property
    def store(self) -> FeatureStore:
        return store_of(self.extractor)

    def frames(self, source: Source) -> tuple[Iterable[Any], Follower]:
        from fsr.frontends.depth.hand.tracker import frames_and_finder

        frames, find_hand = frames_and_finder(source, self.extractor.hand)
        return frames, lambda frame: describe_cloud(find_hand(frame), self.extractor)

    def finder(self, source: Source, describes: bool) -> tuple[Iterable[Any], Finder]:
        from fsr.frontends.depth.crops import frames_and_hands

        return frames_and_hands(source, self.extractor, describes)

    def follow(self, description: CorpusDescription) -> Follower:
        from fsr.frontends.depth.hand.tracker import HandTracker

        # That clouds held only the hand says nothing of depth frames.
        segmented = bool(description.segmented) and not description.holds_clouds
        tracker = HandTracker(description.camera.build(), self.extractor.hand, segmented)

        def follower(depth: np.ndarray) -> HandFrame | None:
            if depth.ndim != 2 or depth.dtype.kind != "f" or unit_of(depth[::8, ::8]) != 1:
                raise FsrError(
                    f"A frame must be a 2D array of metres. This one is {depth.dtype}, of shape "
                    f"{depth.shape}, and reaches {np.nanmax(depth, initial=0):g}. "
                    "Multiply raw depth by its unit, as in depth * 0.001 for millimetres."
                )
            upright = depth[:, ::-1] if description.camera.mirrored else depth
            cloud = tracker.cloud(np.fmax(upright, 0, dtype=np.float32))
            return describe_cloud(cloud, self.extractor)

        return follower

    def measure(self, source: Source, most_frames: int) -> tuple[Floats, HandFrames]:
        with source.prefetched() as prefetching:
            hands = list(islice(self.hands(prefetching), most_frames))
        return join_frames(hands, len(self.names), source.fps, self.lowered_by), hands

    def inspect(self, source: Source, look: Callable[[FrameView], FrameView]) -> Floats:
        from fsr.frontends.depth.views import views_of

        with source.prefetched() as prefetching:
            views = map(look, views_of(prefetching, self.extractor.hand))
            hands = (describe_cloud(view.cloud, self.extractor) for view in views)
            return join_frames(hands, len(self.names), source.fps, self.lowered_by)

    def check(self, survey: Survey) -> Checked:
        return check_depth(survey, self.extractor.hand)

    def sample_hands(self, sources: Sequence[Source]) -> list[HandFrame]:
        from fsr.frontends.depth.hand.tracker import hand_clouds

        # Only their areas are measured, since a recording's first hands may be on their way up.
        sample = sources[:: 1 + len(sources) // _SAMPLED_RECORDINGS]
        return [
            HandFrame(np.zeros(0, np.float32), position_of(cloud), len(cloud.points))
            for source in sample
            for cloud in islice(
                filter(None, hand_clouds(source, self.extractor.hand)), _SAMPLED_FRAMES
            )
        ]

    def require_true_scale(
        self,
        hands: Sequence[HandFrame],
        description: CorpusDescription,
        trained_areas: tuple[float, float] | None,
    ) -> None:
        require_possible_hands(hands, description.camera.hand_distance)
        require_familiar_areas([hand.area for hand in hands], trained_areas)
