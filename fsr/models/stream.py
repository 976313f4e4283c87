"""Recognise words as their frames arrive."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fsr.core.workers.blas import one_blas_thread
from fsr.frontends.base import resampled_counts
from fsr.frontends.tracks import HandFrame, join_frames, raised_hands
from fsr.models.inputs import ModelInput, with_lost_frames
from fsr.models.reader import WordReader
from fsr.models.word_ends import Border, Spelling, Stretch, WordEnds, starts_after_pause
from fsr.models.words import Word
from fsr.text.letters import Letters, format_label


@dataclass(frozen=True, slots=True)
class Update:
    partial: str
    """The word in progress, as it looks so far. Empty between words."""
    word: Word | None = None
    """A word that has just ended."""


class Stream:
    """Takes a long recording frame by frame, in constant memory. Made by `Recognizer.stream`.

    Each stretch between two words' ends is cut and read as a recording of one word is.
    """

    def __init__(
        self, reader: WordReader, model_input: ModelInput, pause: float | None, n_best: int
    ) -> None:
        model_input.require_suitable()
        self._reader, self._input, self._n_best = reader, model_input, n_best
        self._front_end = front_end = model_input.front_end
        self._follower = front_end.follow(model_input.description)
        self._fps = model_input.description.camera.build().fps
        lowered_by = min(reader.model.lowered_by, front_end.lowered_by)
        self._ends = WordEnds(self._fps, lowered_by, pause, self._begin)
        self._has_read = False
        self._unread: list[HandFrame] = []

    def __repr__(self) -> str:
        partial = format_label(self._ends.letters)
        return f"<Stream of {self._front_end.noun} at {self._fps:g} fps, so far {partial!r}>"

    def push(self, frame: Any) -> Update:
        """Take the next frame: (rows, columns) depth in metres, with 0 or NaN where it is missing;
        or, for a model of landmarks, (21, 3) points, with None for no hand.
        """
        return self.push_hand(self._follower(frame))

    @one_blas_thread()
    def push_hand(self, hand: HandFrame | None) -> Update:
        """Like `push`, for a frame that has been through the front end."""
        word = self._word(self._ends.push(hand))
        return Update(format_label(self._ends.letters), word)

    @one_blas_thread()
    def end_word(self) -> Word | None:
        """End the word in progress, and go on. A letter that is still held is not read again."""
        return self._word(self._ends.pause())

    @one_blas_thread()
    def finish(self) -> Word | None:
        """End the word in progress, as at the end of the recording."""
        word = self._word(self._ends.finish())
        self._input.require_true_scale(self._unread)  # That may be why none was read.
        return word

    def _begin(self) -> Spelling:
        search = self._reader.begin()

        def spell(hand: HandFrame, frame: int) -> Letters:
            row, letters = self._input.select(hand.features), Letters()
            for _ in range(resampled_counts(np.array(frame), self._fps, self._input.card.fps)):
                letters = search.advance(row)
            return letters

        return spell

    def _word(self, stretch: Stretch | None) -> Word | None:
        if not stretch:
            return None
        # Only the first word has to show whether the camera is right.
        raised = [] if self._has_read else raised_hands(stretch.hands)
        self._unread = max(self._unread, raised, key=len)
        is_after_pause = stretch.after is Border.PAUSE
        if stretch.is_low or is_after_pause:
            free = self._read(stretch, self._reader.free).letters
            if len(free) < 2:
                return None
        starts = [0]
        if is_after_pause:
            change, is_doubled = (
                free[1].first_frame - stretch.first,
                free[0].letter == free[1].letter,
            )
            starts = starts_after_pause(stretch, change, is_doubled, self._front_end, self._fps)
        words = [self._read(stretch.part(start), self._reader) for start in starts]
        if not (word := min(words, key=lambda one: one.unlisted)).letters:
            return None
        self._input.require_true_scale(raised)
        self._has_read, self._unread = True, []
        return with_lost_frames(word, stretch.hands, self._fps, stretch.first)

    def _read(self, stretch: Stretch, reader: WordReader) -> Word:
        width = len(self._front_end.names or ())
        track = join_frames(stretch.hands, width, self._fps, self._front_end.lowered_by)
        return reader.read(self._input.of_track(track, self._fps, stretch.first), self._n_best)
