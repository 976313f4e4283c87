"""Recognise words as their frames arrive."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.features.tracks import HandFrame
from fsr.frontends.base import resampled_counts
from fsr.hand.endpointing import STILL
from fsr.models.recipe import Reader
from fsr.models.words import Word
from fsr.recognizer.inputs import ModelInput
from fsr.text.letters import format_label

# Frames over which the hand's speed is measured.
_SPEED_FRAMES = 2
# Metres a second at which the hand is surely on its way down.
_FALLING = 0.3
# Metres by which the hand must rise or drop to leave the place where it was spelling.
_LEAVING_HEIGHT = 0.15
# Seconds.
_LONGEST_ABSENCE = 0.3
_LONGEST_WORD = 60.0
_LAST_LETTER = 0.35
# After a pause: frames of a new letter, after which a word starts even though the hand drifts.
_FORMED_FRAMES = 6


@dataclass(frozen=True, slots=True)
class Update:
    partial: str
    """The word in progress, as it looks so far. Empty between words."""
    word: Word | None = None
    """A word that has just ended."""


class _Spelling:
    """A word in progress."""

    def __init__(self, reader: Reader, height: float, follows_pause: bool) -> None:
        self.search = reader.begin()
        self.height = height
        self.follows_pause = follows_pause
        self.frames: list[int] = []
        self.areas: list[int] = []
        self.length = 0
        """The rows that belong to the word. Later ones may be the hand on its way down."""
        self.letters: tuple[str, ...] = ()
        self.changed_at = 0

    def add(self, row: Floats, frame: int, area: int, is_falling: bool) -> None:
        letters = self.search.advance(row)
        self.frames.append(frame)
        self.areas.append(area)
        if not is_falling:
            self.length = len(self.frames)
        if len(letters) != len(self.letters):
            self.changed_at = frame
        self.letters = letters


class Stream:
    """Takes a long recording frame by frame, in constant memory. Made by `Recognizer.stream`.

    A word starts when the hand stops rising. It ends when the hand drops or leaves, or holds one
    letter for `pause` seconds.
    """

    def __init__(self, reader: Reader, way_in: ModelInput, *, pause: float, n_best: int) -> None:
        self._reader, self._way_in = reader, way_in
        way_in.require_suitable()
        self._follower = way_in.front_end.follow(way_in.description)
        self._fps = way_in.description.camera.build().fps
        self._pause, self._n_best = pause, n_best
        self._last_hand: HandFrame | None = None
        self._places: deque[Floats] = deque(maxlen=_SPEED_FRAMES + 1)
        self._frame = self._last_seen = -1
        self._spelling: _Spelling | None = None
        self._held: str | None = None
        self._formed_frames = 0
        self._last_height = -np.inf

    def push(self, frame: Any) -> Update:
        """Take the next frame: (rows, columns) depth in metres, with 0 or NaN where it is missing;
        or, for a model of landmarks, (21, 3) points, with None for no hand.
        """
        return self.push_hand(self._follower(frame))

    def push_hand(self, hand: HandFrame | None) -> Update:
        """Like `push`, for a frame that has been through the front end."""
        now, word = self._frame + 1, None
        if hand:
            for self._frame, seen in self._with_gap_bridged(hand, now):  # noqa: B020
                word = self._see(seen) or word
            self._last_hand, self._last_seen = hand, now
        self._frame = now
        if self._seconds_since(self._last_seen) > _LONGEST_ABSENCE:
            word = self.finish()
        return Update(format_label(self._spelling.letters) if self._spelling else "", word)

    def finish(self) -> Word | None:
        """End the word in progress, as at the end of the recording."""
        self._places.clear()
        self._held = self._last_hand = None
        return self._end_word()

    def _with_gap_bridged(self, hand: HandFrame, now: int) -> Iterator[tuple[int, HandFrame]]:
        if (last := self._last_hand) and self._way_in.front_end.bridges_gaps:
            for frame in range(self._last_seen + 1, now):
                share = (frame - self._last_seen) / (now - self._last_seen)
                features = last.features + share * (hand.features - last.features)
                position = last.position + share * (hand.position - last.position)
                yield frame, HandFrame(features, position)
        yield now, hand

    def _see(self, hand: HandFrame) -> Word | None:
        self._places.append(hand.position)
        if len(self._places) <= _SPEED_FRAMES:
            return None
        velocity = (hand.position - self._places[0]) * self._fps / _SPEED_FRAMES
        row, word = self._way_in.select(hand.features), None
        for _ in range(resampled_counts(np.array(self._frame), self._fps, self._way_in.card.fps)):
            word = self._step(row, float(hand.position[1]), velocity, hand.area) or word
        return word

    def _step(self, row: Floats, height: float, velocity: np.ndarray, area: int) -> Word | None:
        if self._spelling is None:
            if self._held and abs(height - self._last_height) > _LEAVING_HEIGHT:
                self._held = None
            if not self._starts_word(row, velocity):
                return None
            self._spelling = _Spelling(self._reader, height, self._held is not None)
            self._held = None
        spelling = self._spelling
        if height > spelling.height + _LEAVING_HEIGHT and len(spelling.letters) <= 2:
            self._spelling = None  # That was the hand at rest, before it was raised.
            return None
        spelling.add(row, self._frame, area, is_falling=velocity[1] < -STILL)
        has_paused = self._seconds_since(spelling.changed_at) > self._pause
        if has_paused and (len(spelling.letters) > 1 or spelling.follows_pause):
            self._held = spelling.letters[-1]
            last_frame = spelling.changed_at + _LAST_LETTER * self._fps
            spelling.length = bisect_right(spelling.frames, last_frame)
        elif has_paused and self._seconds_since(spelling.frames[0]) > _LONGEST_WORD / 2:
            self._spelling = None  # Nobody holds one letter for so long: the hand is resting.
            return None
        elif (
            height > spelling.height - _LEAVING_HEIGHT
            and self._seconds_since(spelling.frames[0]) < _LONGEST_WORD
        ):
            return None
        return self._end_word()

    def _starts_word(self, row: Floats, velocity: np.ndarray) -> bool:
        if self._held is None:
            return bool(-_FALLING < velocity[1] < STILL)
        is_new = self._reader.shows_new_letter(row, self._held)
        self._formed_frames = self._formed_frames + 1 if is_new else 0
        return self._formed_frames >= (1 if np.linalg.norm(velocity) < STILL else _FORMED_FRAMES)

    def _end_word(self) -> Word | None:
        spelling, self._spelling = self._spelling, None
        if spelling is None or not spelling.length:
            return None
        word = spelling.search.read(spelling.frames[: spelling.length], self._fps, self._n_best)
        was_lowered = spelling.height < self._last_height - _LEAVING_HEIGHT
        if not word.letters or (was_lowered and len(spelling.letters) <= 2):
            return None
        if self._last_height == -np.inf:  # The first word shows whether the camera is right.
            self._way_in.require_familiar_size(spelling.areas)
        self._last_height = spelling.height
        return word

    def _seconds_since(self, frame: int) -> float:
        return (self._frame - frame) / self._fps
