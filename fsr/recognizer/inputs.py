"""Bring a recording into the form that a model was trained on, or say why it cannot be."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.errors import FsrError
from fsr.corpus import describe, open_source
from fsr.corpus.lookup import find_listed, manifests_above
from fsr.corpus.sources import FeatureSource, Source
from fsr.features.extractor import Extractor
from fsr.features.tracks import describe_clouds
from fsr.hand.cloud import HandCloud
from fsr.hand.settings import HandSettings
from fsr.hand.tracker import hand_clouds
from fsr.models.model_file import ModelCard
from fsr.recognizer.pace import repeats

Recording = Source | Path | str

LONGEST_WORD_SECONDS = 120
_SAMPLED_RECORDINGS, _SAMPLED_FRAMES = 60, 5
# How far a hand's area may lie outside the training hands'. Half the depth unit quarters it.
_AREA_TOLERANCE = 1.8


class Inputs:
    """What the model of `card` takes."""

    def __init__(self, card: ModelCard) -> None:
        self._card = card

    @cached_property
    def extractor(self) -> Extractor:
        settings = self._card.settings
        extractors: list[Extractor] = [settings.grid_extractor(), settings.paper_extractor()]
        for extractor in extractors:
            if extractor.names == self._card.features:
                return extractor
        raise FsrError(
            f"This model was trained on ready features ({self._card.corpus}), so it cannot read "
            "depth frames or clouds. Give it features of the same kind."
        )

    def open(self, recording: Recording, mirrored: bool | None = None) -> Source:
        if isinstance(recording, Source):
            return recording
        path = Path(recording)
        description = describe(path) or self._card.description
        if mirrored is not None:
            return open_source(path, description.mirror(mirrored))
        # Opening a large manifest takes longer than recognising, and only this column matters.
        has_column = any(b"mirrored" in m.read_bytes().lower() for m in manifests_above(path))
        listed = find_listed(path) if has_column else None
        return listed[1].source if listed else open_source(path, description)

    def track(self, source: Source) -> tuple[Floats, Ints]:
        """The features of the frames with a hand, at the trained rate, and each one's frame."""
        longest = int(LONGEST_WORD_SECONDS * source.fps)
        areas: list[int] = []
        if isinstance(source, FeatureSource):
            track = self._in_trained_order(source)
        else:
            with source.prefetched() as prefetching:
                clouds = islice(hand_clouds(prefetching, self.extractor.hand), longest + 1)
                track = describe_clouds(_noting_areas(clouds, areas), self.extractor, source.fps)
        if len(track) > longest:
            raise FsrError(
                f"The recording lasts over {LONGEST_WORD_SECONDS} s, the limit for one word. "
                "If it holds several, use --continuous."
            )
        frames = np.flatnonzero(~np.isnan(track[:, 0])).astype(np.int32)
        if areas:
            self.require_familiar_size([areas[frame] for frame in frames])
        frames = frames.repeat([repeats(f, source.fps, self._card.fps) for f in frames.tolist()])
        return track[frames], frames

    def require_familiar_size(self, areas: Sequence[int]) -> None:
        """A wrong unit or focal length would otherwise give a wrong word, and no sign of it."""
        if not (areas and self._card.hand_areas):
            return
        area, (small, large) = median(areas), self._card.hand_areas
        if not small / _AREA_TOLERANCE <= area <= large * _AREA_TOLERANCE:
            ratio = (area / (small * large) ** 0.5) ** 0.5
            raise FsrError(
                f"The hand seems {ratio:.1f} times as large as those that the model was trained "
                "on. Put a corpus.toml with this camera's depth_unit and focal_length beside the "
                "recording, and look at it with `fsr inspect`."
            )

    def _in_trained_order(self, source: FeatureSource) -> Floats:
        features, wanted, card = source.features(), self._card.features, self._card
        if source.names and wanted:
            if missing := [name for name in wanted if name not in source.names]:
                raise FsrError(
                    f"The recording lacks the feature {missing[0]}, which the model takes. "
                    f"Give it recordings like those of {card.corpus}."
                )
            return features.take([source.names.index(name) for name in wanted], axis=1)
        if features.shape[1] != card.width:
            raise FsrError(
                f"The recording has {features.shape[1]} features a frame, but the model takes "
                f"{card.width}. Give it recordings like those of {card.corpus}."
            )
        return features


def typical_areas(sources: Sequence[Source], hand: HandSettings) -> tuple[float, float] | None:
    """The areas, in voxels, of a small and a large hand shape among these recordings."""
    areas: list[int] = []
    for source in sources[:: 1 + len(sources) // _SAMPLED_RECORDINGS]:
        if not isinstance(source, FeatureSource):
            hands = filter(None, hand_clouds(source, hand))
            areas += [len(cloud.points) for cloud in islice(hands, _SAMPLED_FRAMES)]
    return tuple(np.percentile(areas, [10, 90]).tolist()) if areas else None


def _noting_areas(
    clouds: Iterable[HandCloud | None], areas: list[int]
) -> Iterator[HandCloud | None]:
    for cloud in clouds:
        areas.append(len(cloud.points) if cloud else 0)
        yield cloud
