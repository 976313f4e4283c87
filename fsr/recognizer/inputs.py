"""Bring a recording into the form that a model was trained on, or say why it cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.frontends import FrontEnd, open_front_end
from fsr.frontends.base import Features
from fsr.models.model_file import ModelCard
from fsr.models.registry import RECIPES

LONGEST_WORD_SECONDS = 120
_SAMPLED_RECORDINGS, _SAMPLED_FRAMES = 60, 5
# How far a hand's area may lie outside the training hands'. Half the depth unit quarters it.
_AREA_TOLERANCE = 1.8


@dataclass(frozen=True)
class ModelInput:
    """The way from recordings of one description to the model of `card`."""

    card: ModelCard
    description: CorpusDescription

    @cached_property
    def front_end(self) -> FrontEnd:
        # Ready features can be the paper's, which `fsr features` writes, but no other recipe's.
        recipe = "paper" if self.card.description.input == "features" else self.card.recipe
        return open_front_end(self.description, RECIPES[recipe].extractor(self.card.settings))

    def features(self, source: Source) -> Features:
        """Of one word."""
        self.require_suitable()
        longest = int(LONGEST_WORD_SECONDS * source.fps)
        track, areas = self.front_end.measure(source, longest + 1)
        if len(track) > longest:
            raise FsrError(
                f"The recording lasts over {LONGEST_WORD_SECONDS} s, the limit for one word. "
                "If it holds several, use --continuous."
            )
        self.require_familiar_size(areas)
        return self.of_track(track, source.fps)

    def of_track(self, track: Floats, fps: float, first: int = 0) -> Features:
        features = self.front_end.features(track, fps, self.card.fps, first)
        return replace(features, values=self.select(features.values))

    def select(self, values: Floats) -> Floats:
        """The columns that the model takes, in its order."""
        if self._columns is not None:
            return values.take(self._columns, axis=-1)
        if values.shape[-1] != self.card.width:
            raise self._refusal(
                f"has {values.shape[-1]} features a frame, but the model takes {self.card.width}"
            )
        return values

    def require_suitable(self) -> None:
        """Refuse recordings of another kind before any is read."""
        self.select(np.empty(len(self.front_end.names or ()) or self.card.width, np.float32))

    def require_familiar_size(self, areas: Sequence[int]) -> None:
        """A wrong unit or focal length would otherwise give a wrong word, and no sign of it."""
        if not (any(areas) and self.card.hand_areas):
            return
        area, (small, large) = median(areas), self.card.hand_areas
        if not small / _AREA_TOLERANCE <= area <= large * _AREA_TOLERANCE:
            ratio = (area / (small * large) ** 0.5) ** 0.5
            raise FsrError(
                f"The hand seems {ratio:.1f} times as large as those that the model was trained "
                "on. Put a corpus.toml with this camera's depth_unit and focal_length beside the "
                "recording, and look at it with `fsr inspect`."
            )

    @cached_property
    def _columns(self) -> list[int] | None:
        names, wanted = self.front_end.names, self.card.features
        if self.description.input != "features" and not wanted:
            raise self._refusal(f"holds {self.front_end.noun}")
        if not (names and wanted) or names == wanted:
            return None
        if missing := [name for name in wanted if name not in names]:
            raise self._refusal(f"holds {self.front_end.noun}, and lacks the feature {missing[0]}")
        return [names.index(name) for name in wanted]

    def _refusal(self, found: str) -> FsrError:
        trained = ModelInput(self.card, self.card.description).front_end.noun
        return FsrError(
            f"The recording {found}. The model was trained on {trained}: give it recordings like "
            f"those of {self.card.corpus}."
        )


def sample_areas(sources: Sequence[Source], front_end: FrontEnd) -> list[int]:
    """Of some hands in these recordings, in voxels."""
    sample = sources[:: 1 + len(sources) // _SAMPLED_RECORDINGS]
    return [area for source in sample for area in front_end.areas(source, _SAMPLED_FRAMES)]
