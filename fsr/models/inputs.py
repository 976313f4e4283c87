"""Bring a recording into the form that a model was trained on, or say why it cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.limits import RECORDING_FRAMES
from fsr.core.workers.blas import one_blas_thread
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.frontends.base import Features, FrontEnd, HandFrames
from fsr.frontends.endpointing import lost_in_place
from fsr.frontends.tracks import HandFrame, heights_of, raised_hands
from fsr.models.model import StorableModel
from fsr.models.model_file import ModelCard
from fsr.models.paper import PaperModel
from fsr.models.reader import WordReader
from fsr.models.word_ends import LONGEST_WORD
from fsr.models.words import Letter, Word
from fsr.text.letters import Letters


@dataclass(frozen=True)
class ModelInput:
    """The way from recordings of one description to the model of `card`."""

    card: ModelCard
    model: StorableModel
    description: CorpusDescription

    @cached_property
    def front_end(self) -> FrontEnd:
        # Ready features can be the paper's, which `fsr features` writes, but no other recipe's.
        kind = self.model if self._trained.finds_hands else PaperModel
        return kind.front_end(self.card.settings, self.description)

    @cached_property
    def _trained(self) -> FrontEnd:
        return self.model.front_end(self.card.settings, self.card.description)

    def features(self, source: Source) -> Features:
        """Of one word."""
        return self._features_and_hands(source)[0]

    @one_blas_thread()
    def read(self, reader: WordReader, source: Source, n_best: int) -> Word:
        features, hands = self._features_and_hands(source)
        return with_lost_frames(reader.read(features, n_best), hands, source.fps)

    @one_blas_thread()
    def align(self, source: Source, words: Sequence[Letters]) -> list[Word]:
        from fsr.models.alignment import align

        self.require_suitable()
        track, hands = self.front_end.measure(source, RECORDING_FRAMES)
        self.require_true_scale(raised_hands(hands))
        if not len((features := self.of_track(track, source.fps)).values):
            raise FsrError("No frame shows a hand. `fsr inspect` shows what is there.")
        heights = heights_of(hands or [None] * len(track))
        lowered_by = min(self.model.lowered_by, self.front_end.lowered_by)
        return align(self.model, features, heights, lowered_by, words)

    def _features_and_hands(self, source: Source) -> tuple[Features, HandFrames]:
        self.require_suitable()
        longest = int(LONGEST_WORD * source.fps)
        _require_one_word(source.stated_seconds)  # Before a long video is tracked.
        track, hands = self.front_end.measure(source, longest + 1)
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
        self.front_end.require_true_scale(hands, self.description, self.card.hand_areas)

    @cached_property
    def _columns(self) -> list[int] | None:
        names, wanted = self.front_end.names, self.card.features
        if self.front_end.finds_hands and not wanted:
            raise self._refusal(f"holds {self.front_end.noun}")
        if not (names and wanted) or names == wanted:
            return None
        if missing := [name for name in wanted if name not in names]:
            raise self._refusal(f"holds {self.front_end.noun}, and lacks the feature {missing[0]}")
        return [names.index(name) for name in wanted]

    def _refusal(self, found: str) -> FsrError:
        trained = self._trained.noun
        return FsrError(
            f"The recording {found}. The model was trained on {trained}: give it recordings like "
            f"those of {self.card.corpus}."
        )


def with_lost_frames(word: Word, hands: HandFrames, fps: float, first: int = 0) -> Word:
    """With the frames beyond its ends that may have held letters. `hands` begin at `first`."""
    if not (word.letters and any(hands)):
        return word
    lost = first + np.flatnonzero(lost_in_place(heights_of(hands), fps))
    beyond = (lost < word.letters[0].first_frame) | (lost >= word.letters[-1].end_frame)
    return replace(word, frames_without_hand=word.frames_without_hand + int(beyond.sum()))


def in_own_frames(word: Word, source: Source) -> Word:
    """With the frame numbers and times of a video, which was read at even steps of time."""
    if not (word.letters and (own := source.own_frames())):
        return word
    places, seconds = own
    frames = np.append(places.round().astype(int), len(seconds))
    times = np.append(seconds, seconds[-1] + 1 / source.fps)

    def placed(letter: Letter) -> Letter:
        first, end = frames.take([letter.first_frame, letter.end_frame], mode="clip").tolist()
        start, stop = times[[first, end]].round(3).tolist()
        return replace(letter, first_frame=first, end_frame=end, start=start, end=stop)

    return replace(word, letters=tuple(map(placed, word.letters)))


def _require_one_word(seconds: float) -> None:
    if seconds > LONGEST_WORD:
        raise FsrError(
            f"The recording lasts over {LONGEST_WORD} s, the limit for one word. "
            "If it holds several, use --continuous."
        )
