"""Recognise words as their frames arrive."""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends.base import resampled_counts
from fsr.frontends.endpointing import STILL, spelling_height
from fsr.frontends.tracks import HandFrame, join_frames, raised_hands
from fsr.models.inputs import LONGEST_WORD_SECONDS, ModelInput, with_lost_ends
from fsr.models.pauses import PAUSE_KEPT, Pace, has_moved_before
from fsr.models.reader import LiveSearch, WordReader
from fsr.models.words import Word
from fsr.text.letters import Letters, format_label

# Frames over which the hand's speed is measured.
_SPEED_FRAMES = 2
# A stretch ends a little later than a recording would be cut, so that it is cut just the same.
_SURELY = 1.1
# Seconds.
_LONGEST_ABSENCE = 0.3
_FIRST_LETTER, _LAST_LETTER = 0.55, 0.35


@dataclass(frozen=True, slots=True)
class Update:
    partial: str
    """The word in progress, as it looks so far. Empty between words."""
    word: Word | None = None
    """A word that has just ended."""


class _Border(Enum):
    """What begins or ends a stretch."""

    ABSENCE = auto()
    RAISING = auto()
    LOWERING = auto()
    PAUSE = auto()


@dataclass
class _Stretch:
    """The frames that may hold one word."""

    first: int
    after: _Border
    hands: list[HandFrame | None] = field(default_factory=list)
    heights: list[float] = field(default_factory=list)
    settled: int | None = None
    """How many of the frames passed before the hand stopped rising or falling."""
    letters: Letters = ()
    changed_at: int = 0
    """The frame at which the last of `letters` showed."""

    @property
    def own_letters(self) -> Letters:
        """After a pause, the first is the last word's."""
        return self.letters[self.after is _Border.PAUSE :]

    def part(self, start: int, after: _Border, end: int | None = None) -> "_Stretch":
        return _Stretch(self.first + start, after, self.hands[start:end], self.heights[start:end])


class Stream:
    """Takes a long recording frame by frame, in constant memory. Made by `Recognizer.stream`.

    It only finds where one word's frames give way to the next's. Each stretch is then cut and
    read as a recording of one word is.
    """

    def __init__(
        self,
        reader: WordReader,
        model_input: ModelInput,
        pause: float | None,
        n_best: int,
    ) -> None:
        self._reader, self._model_input, self._n_best = reader, model_input, n_best
        model_input.require_suitable()
        self._follower = model_input.front_end.follow(model_input.description)
        self._fps = model_input.description.camera.build().fps
        self._leaving = _SURELY * min(reader.model.lowered_by, model_input.front_end.lowered_by)
        self._pace = Pace(pause)
        self._frame = self._last_seen = -1
        self._recent: deque[float] = deque(maxlen=_SPEED_FRAMES + 1)
        self._stretch: _Stretch | None = None
        self._live: LiveSearch | None = None
        self._has_read = False
        self._unread: list[HandFrame] = []

    def push(self, frame: Any) -> Update:
        """Take the next frame: (rows, columns) depth in metres, with 0 or NaN where it is missing;
        or, for a model of landmarks, (21, 3) points, with None for no hand.
        """
        return self.push_hand(self._follower(frame))

    def push_hand(self, hand: HandFrame | None) -> Update:
        """Like `push`, for a frame that has been through the front end."""
        self._frame += 1
        if hand and not self._stretch:
            # That the hand came into view tells how to cut, and how much may have been missed.
            before = min(self._frame - self._last_seen - 1, round(_FIRST_LETTER * self._fps))
            gap: list[HandFrame | None] = [None] * before
            self._stretch = _Stretch(self._frame - before, _Border.ABSENCE, gap, [np.nan] * before)
        if not (stretch := self._stretch):
            return Update("")
        stretch.hands.append(hand)
        stretch.heights.append(float(hand.position[1]) if hand else np.nan)
        if hand:
            self._last_seen, word = self._frame, self._see(stretch, hand)
        else:
            is_gone = self._seconds_since(self._last_seen) > _LONGEST_ABSENCE
            word = self._leave() if is_gone else None
        return Update(format_label(self._stretch.own_letters) if self._stretch else "", word)

    def finish(self) -> Word | None:
        """End the word in progress, as at the end of the recording."""
        word = self._leave()
        self._model_input.require_true_scale(self._unread)  # That may be why none was read.
        return word

    def _leave(self) -> Word | None:
        stretch, self._stretch, self._live = self._stretch, None, None
        self._recent.clear()
        return self._word(stretch, _Border.ABSENCE) if stretch else None

    def _see(self, stretch: _Stretch, hand: HandFrame) -> Word | None:
        self._recent.append(height := stretch.heights[-1])
        if stretch.settled is None:
            speed = abs(height - self._recent[0]) * self._fps / _SPEED_FRAMES
            if len(self._recent) <= _SPEED_FRAMES or speed >= STILL:
                return None
            stretch.settled, self._live = len(stretch.hands) - 1, self._reader.begin()
            stretch.changed_at = self._frame
        self._advance(stretch, hand.features, self._frame)

        count = len(stretch.hands)
        if height > stretch.heights[stretch.settled] + self._leaving:
            start = stretch.settled + int(np.nanargmin(stretch.heights[stretch.settled :]))
            return self._end(stretch, _Border.RAISING, stretch.part(start, _Border.RAISING))
        if height < spelling_height(np.array(stretch.heights)) - self._leaving:
            return self._end(stretch, _Border.LOWERING, stretch.part(count, _Border.LOWERING))
        if self._seconds_since(stretch.first) >= LONGEST_WORD_SECONDS:
            return self._end(stretch, _Border.ABSENCE, stretch.part(count, _Border.ABSENCE))
        return self._end_if_paused(stretch)

    def _advance(self, stretch: _Stretch, features: Floats, frame: int) -> None:
        assert self._live
        row, letters = self._model_input.select(features), stretch.letters
        for _ in range(resampled_counts(np.array(frame), self._fps, self._model_input.card.fps)):
            letters = self._live.advance(row)
        if len(letters) > len(stretch.letters) > 0:
            if stretch.own_letters:
                self._pace.add((frame - stretch.changed_at) / self._fps, len(stretch.letters) == 1)
            stretch.changed_at = frame
        stretch.letters = letters

    def _end_if_paused(self, stretch: _Stretch) -> Word | None:
        held, word = self._seconds_since(stretch.changed_at), None
        if len(stretch.letters) > 1 and held > self._pace.pause:
            last = stretch.changed_at + round(_LAST_LETTER * self._fps) - stretch.first
            word = self._word(stretch.part(0, stretch.after, last), _Border.PAUSE)
            start = min(last, len(stretch.hands) - 1)
        elif stretch.after is _Border.PAUSE and not stretch.own_letters and held > 2 * PAUSE_KEPT:
            start = len(stretch.hands) - round(PAUSE_KEPT * self._fps)
        else:
            return None
        self._stretch, self._live = stretch.part(start, _Border.PAUSE), self._reader.begin()
        self._stretch.settled = int(np.isfinite(self._stretch.heights).argmax())
        self._stretch.changed_at = self._stretch.first
        for frame, hand in enumerate(self._stretch.hands, self._stretch.first):
            if hand:
                self._advance(self._stretch, hand.features, frame)
        return word

    def _end(self, stretch: _Stretch, border: _Border, following: _Stretch) -> Word | None:
        self._stretch, self._live = following, None
        return self._word(stretch, border)

    def _word(self, stretch: _Stretch, until: _Border) -> Word | None:
        if until is _Border.RAISING:
            stretch = _before_rising(stretch, self._fps)
        if stretch.after is _Border.LOWERING:
            stretch = stretch.part(stretch.settled or 0, stretch.after)
        if stretch.after is _Border.PAUSE:
            word = self._word_after_pause(stretch)
        else:
            word = self._read(stretch, self._reader)
        # A hand that is lowered into one shape, or raised out of it, is resting there.
        is_low = stretch.after is _Border.LOWERING or until is _Border.RAISING
        # Only the first word has to show whether the camera is right.
        raised = [] if self._has_read else raised_hands(stretch.hands)
        self._unread = max(self._unread, raised, key=len)
        if not word.letters or (is_low and len(self._read(stretch, self._reader.free).letters) < 2):
            return None
        self._model_input.require_true_scale(raised)
        self._has_read, self._unread = True, []
        return with_lost_ends(word, stretch.hands)

    def _word_after_pause(self, stretch: _Stretch) -> Word:
        """It starts with the held letter if the hand made that again, or if the list says so."""
        if len(letters := self._read(stretch, self._reader.free).letters) < 2:
            return Word()
        change = letters[1].first_frame - stretch.first
        starts = [change, max(0, change - round(_FIRST_LETTER * self._fps))]
        is_doubled = letters[0].letter == letters[1].letter
        if not is_doubled and has_moved_before(
            stretch.hands[:change], self._model_input.front_end, self._fps
        ):
            starts.reverse()
        words = [self._read(stretch.part(start, stretch.after), self._reader) for start in starts]
        return min(words, key=lambda word: word.unlisted)

    def _read(self, stretch: _Stretch, reader: WordReader) -> Word:
        front_end = self._model_input.front_end
        width = len(front_end.names or ())
        track = join_frames(stretch.hands, width, self._fps, front_end.lowered_by)
        return reader.read(
            self._model_input.of_track(track, self._fps, stretch.first), self._n_best
        )

    def _seconds_since(self, frame: int) -> float:
        return (self._frame - frame) / self._fps


def _before_rising(stretch: _Stretch, fps: float) -> _Stretch:
    end = len(stretch.heights)
    while end > 1 and not stretch.heights[end - 1] - stretch.heights[end - 2] <= STILL / fps:
        end -= 1
    part = stretch.part(0, stretch.after, end)
    part.settled = stretch.settled
    return part
