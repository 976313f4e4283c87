"""Recognise words as their frames arrive."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.camera import Camera
from fsr.corpus.depth.units import infer_unit
from fsr.hand.cloud import HandCloud
from fsr.hand.endpointing import STILL
from fsr.hand.tracker import HandTracker
from fsr.hmm.beam import Search
from fsr.models.reader import WordReader
from fsr.models.recipe import Transform
from fsr.models.words import Word
from fsr.recognizer.inputs import Inputs
from fsr.recognizer.pace import repeats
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
# After a pause: the log odds by which a new letter must beat the one that was held.
_NEW_LETTER_ODDS = 0.8
# ... and by which it may trail the likeliest state of any transition.
_FORMED_ODDS = 0.1
# Frames of showing it, after which a word starts even though the hand drifts.
_FORMED_FRAMES = 6


@dataclass(frozen=True, slots=True)
class Update:
    partial: str
    """The word in progress, as it looks so far. Empty between words."""
    word: Word | None = None
    """A word that has just ended."""


class _Spelling:
    """A word in progress."""

    def __init__(self, reader: WordReader, height: float, follows_pause: bool) -> None:
        self.search = Search(reader.decoder)
        self.height = height
        self.follows_pause = follows_pause
        self.densities: list[Floats] = []
        self.frames: list[int] = []
        self.areas: list[int] = []
        self.length = 0
        """The rows that belong to the word. Later ones may be the hand on its way down."""
        self.letters: tuple[str, ...] = ()
        self.changed_at = 0

    def add(self, densities: Floats, frame: int, area: int, is_falling: bool) -> None:
        self.search.advance(densities)
        self.densities.append(densities)
        self.frames.append(frame)
        self.areas.append(area)
        if not is_falling:
            self.length = len(self.frames)
        letters = self.search.partial().letters
        if len(letters) != len(self.letters):
            self.changed_at = frame
        self.letters = letters


class Stream:
    """Takes a long recording frame by frame, in constant memory. Made by `Recognizer.stream`.

    A word starts when the hand stops rising. It ends when the hand drops or leaves, or holds one
    letter for `pause` seconds.
    """

    def __init__(
        self,
        reader: WordReader,
        inputs: Inputs,
        transform: Transform,
        camera: Camera,
        *,
        segmented: bool,
        mirrored: bool,
        trained_fps: float,
        pause: float,
        n_best: int,
    ) -> None:
        self._reader, self._inputs, self._transform = reader, inputs, transform
        self._tracker = HandTracker(camera, inputs.extractor.hand, segmented)
        self._mirrored = mirrored
        self._fps, self._trained_fps = camera.fps, trained_fps
        self._pause, self._n_best = pause, n_best
        models = reader.decoder.models
        self._gaussians = models.gaussians
        self._final_letters = np.array([unit[-1] for unit in models.units])
        self._features: deque[Floats] = deque(maxlen=transform.context + 1)
        self._places: deque[Floats] = deque(maxlen=_SPEED_FRAMES + 1)
        self._frame = self._last_seen = -1
        self._spelling: _Spelling | None = None
        self._held: str | None = None
        self._formed_frames = 0
        self._last_height = -np.inf

    def push(self, depth: Floats) -> Update:
        """Take the next (rows, columns) frame: depth in metres, with 0 or NaN where missing."""
        if depth.ndim != 2 or depth.dtype.kind != "f" or infer_unit(depth[::8, ::8]) != 1:
            raise FsrError(
                f"A frame must be a 2D array of metres. This one is {depth.dtype}, of shape "
                f"{depth.shape}, and reaches {np.nanmax(depth, initial=0):g}. "
                "Multiply raw depth by its unit, as in depth * 0.001 for millimetres."
            )
        depth = np.fmax(depth[:, ::-1] if self._mirrored else depth, 0, dtype=np.float32)
        return self.push_cloud(self._tracker.cloud(depth))

    def push_cloud(self, cloud: HandCloud | None) -> Update:
        """Like `push`, for a hand that is already segmented; None if the frame shows none."""
        self._frame += 1
        word = None
        if cloud is not None:
            self._last_seen = self._frame
            word = self._see(cloud)
        elif self._seconds_since(self._last_seen) > _LONGEST_ABSENCE:
            word = self.finish()
        return Update(format_label(self._spelling.letters) if self._spelling else "", word)

    def finish(self) -> Word | None:
        """End the word in progress, as at the end of the recording."""
        self._features.clear()
        self._places.clear()
        self._held = None
        return self._end_word()

    def _see(self, cloud: HandCloud) -> Word | None:
        place = cloud.points.mean(axis=0)
        self._places.append(place)
        if len(self._places) <= _SPEED_FRAMES:
            return None
        velocity = (place - self._places[0]) * self._fps / _SPEED_FRAMES
        features, word = self._inputs.extractor.describe(cloud), None
        for _ in range(repeats(self._frame, self._fps, self._trained_fps)):
            if self._spelling is None:  # A word opens at rest, as a training recording does.
                self._features.clear()
            self._features.append(features)
            values = self._transform(np.array(self._features))[-1:]
            densities = self._reader.decoder.tiles.log_densities(values)[0]
            word = self._step(densities, float(place[1]), velocity, len(cloud.points)) or word
        return word

    def _step(self, densities: Floats, height: float, velocity: Floats, area: int) -> Word | None:
        if self._spelling is None:
            if self._held and abs(height - self._last_height) > _LEAVING_HEIGHT:
                self._held = None
            if not self._starts_word(densities, velocity):
                return None
            self._spelling = _Spelling(self._reader, height, self._held is not None)
            self._held = None
        spelling = self._spelling
        if height > spelling.height + _LEAVING_HEIGHT and len(spelling.letters) <= 2:
            self._spelling = None  # That was the hand at rest, before it was raised.
            return None
        spelling.add(densities, self._frame, area, is_falling=velocity[1] < -STILL)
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

    def _starts_word(self, densities: Floats, velocity: Floats) -> bool:
        if self._held is None:
            return bool(-_FALLING < velocity[1] < STILL)
        odds = self._reader.acoustic_scale * densities[self._gaussians]
        finals = odds[:, -1]
        is_formed = finals.max() > odds.max() - _FORMED_ODDS
        is_new = finals.max() > finals[self._final_letters == self._held].max() + _NEW_LETTER_ODDS
        self._formed_frames = self._formed_frames + 1 if is_formed and is_new else 0
        return self._formed_frames >= (1 if np.linalg.norm(velocity) < STILL else _FORMED_FRAMES)

    def _end_word(self) -> Word | None:
        spelling, self._spelling = self._spelling, None
        if spelling is None or not spelling.length:
            return None
        densities = np.array(spelling.densities[: spelling.length])
        frames = np.array(spelling.frames[: spelling.length], np.int32)
        word = self._reader.read(
            spelling.search.trellis, densities, frames, self._fps, self._n_best
        )
        was_lowered = spelling.height < self._last_height - _LEAVING_HEIGHT
        if not word.letters or (was_lowered and len(spelling.letters) <= 2):
            return None
        if self._last_height == -np.inf:  # The first word shows whether the camera is right.
            self._inputs.require_familiar_size(spelling.areas)
        self._last_height = spelling.height
        return word

    def _seconds_since(self, frame: int) -> float:
        return (self._frame - frame) / self._fps
