"""Bring a recording into the form that a model was trained on, or say why it cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import median

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.frontends.base import Features, FrontEnd
from fsr.frontends.depth.hand.size import implausible_size, shown_length
from fsr.frontends.endpointing import lost_at_ends
from fsr.frontends.opening import open_front_end
from fsr.frontends.tracks import HandFrame, heights_of, join_frames, raised_hands
from fsr.hmm.engine import Engine
from fsr.models.model_file import ModelCard
from fsr.models.recipe import Reader
from fsr.models.registry import RECIPES
from fsr.models.words import Word

Hands = Sequence[HandFrame | None]

LONGEST_WORD_SECONDS = 120
_SAMPLED_RECORDINGS, _SAMPLED_FRAMES = 60, 5
# How far a hand's area may lie outside the training hands'. Half the depth unit quarters it.
_AREA_TOLERANCE = 1.8
_SCALE_ADVICE = (
    "Put a corpus.toml with this camera's depth_unit and focal_length beside the recording, and "
    "look at it with `fsr inspect`."
)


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
        return self._features_and_hands(source)[0]

    def read(
        self, reader: Reader, source: Source, n_best: int, engine: Engine | None = None
    ) -> Word:
        features, hands = self._features_and_hands(source)
        return with_lost_ends(reader.read(features, n_best, engine), hands)

    def _features_and_hands(self, source: Source) -> tuple[Features, Hands]:
        self.require_suitable()
        longest = int(LONGEST_WORD_SECONDS * source.fps)
        _require_one_word(source.stated_seconds)  # Before a long video is tracked.
        track, hands = self._measure(source, longest + 1)
        _require_one_word(len(track) / source.fps)
        self.require_true_scale(raised_hands(hands))
        return self.of_track(track, source.fps), hands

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

    def require_true_scale(self, hands: Sequence[HandFrame]) -> None:
        """A wrong unit or focal length would otherwise give a wrong word, and no sign of it."""
        if sizes := [hand.size for hand in hands if hand.size]:
            distance = median(float(hand.position[2]) for hand in hands)
            nearest, furthest = self.description.camera.hand_distance
            if not nearest <= distance <= furthest:
                away = f"{shown_length(distance)} away, outside hand_distance"
                raise FsrError(f"The hand would be {away}. {_SCALE_ADVICE}")
        if found := implausible_size(sizes):
            raise FsrError(f"{found}. {_SCALE_ADVICE}")
        self.require_familiar_size([hand.area for hand in hands])

    def require_familiar_size(self, areas: Sequence[int]) -> None:
        if not (any(areas) and self.card.hand_areas):
            return
        area, (small, large) = median(areas), self.card.hand_areas
        if not small / _AREA_TOLERANCE <= area <= large * _AREA_TOLERANCE:
            ratio = (area / (small * large) ** 0.5) ** 0.5
            raise FsrError(
                f"The hand seems {ratio:.1f} times as large as those that the model was trained "
                f"on. {_SCALE_ADVICE}"
            )

    def _measure(self, source: Source, most_frames: int) -> tuple[Floats, Hands]:
        """The track and, from depth, the hands by which to judge the camera."""
        front_end = self.front_end
        if self.description.input != "depth":
            return front_end.store.extract(source), []
        with source.prefetched() as prefetching:
            hands = list(islice(front_end.hands(prefetching), most_frames))
        width = len(front_end.names or ())
        return join_frames(hands, width, source.fps, front_end.lowered_by), hands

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


def with_lost_ends(word: Word, hands: Hands) -> Word:
    """A depth camera loses a hand that is close to the body, and with it a first or last letter."""
    if not (word.letters and any(hand and hand.size for hand in hands)):
        return word
    lost = word.frames_without_hand + lost_at_ends(heights_of(hands))
    return replace(word, frames_without_hand=lost)


def sample_areas(sources: Sequence[Source], front_end: FrontEnd) -> list[int]:
    """Of some hands in these recordings, in voxels."""
    sample = sources[:: 1 + len(sources) // _SAMPLED_RECORDINGS]
    return [area for source in sample for area in front_end.areas(source, _SAMPLED_FRAMES)]


def _require_one_word(seconds: float) -> None:
    if seconds > LONGEST_WORD_SECONDS:
        raise FsrError(
            f"The recording lasts over {LONGEST_WORD_SECONDS} s, the limit for one word. "
            "If it holds several, use --continuous."
        )
