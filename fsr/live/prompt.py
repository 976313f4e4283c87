"""The course of one take: wait for the hand, count down, record."""

from enum import StrEnum, auto
from itertools import pairwise

import numpy as np

from fsr.frontends.landmarks.skeleton import normalise
from fsr.live.frames import FPS, Frame
from fsr.text.letters import Letters

# Seconds.
_LONGEST_TAKE, _LONGEST_ABSENCE, _SHORTEST_LETTER = 100, 0.7, 0.15
_LEAST_SHARE_SEEN = 0.7
# Palm lengths by which some point moves within the hand, on the way to another letter.
_NEW_SHAPE = 0.4


class Flaw(StrEnum):
    GAP = "The camera's pictures stopped"
    LOST = "The hand was lost"
    LATE = "Time ran out before the hand left the picture"
    FEW_SHAPES = "The hand showed too few letters"


class Phase(StrEnum):
    WAITING = auto()
    COUNTDOWN = auto()
    RECORDING = auto()
    OVER = auto()


class Prompt:
    """A take of a letter ends when its time is up, and that of a word when the hand leaves."""

    def __init__(self, letters: Letters, countdown: float, letter_seconds: float) -> None:
        self._letters, self._countdown = letters, round(countdown * FPS)
        # A word's pace is the signer's own, and one that is cut short would not fit its label.
        spans = 1 if len(letters) == 1 else 2 * (len(letters) + 1)
        self._length = round(min(spans * letter_seconds, _LONGEST_TAKE) * FPS)
        self._counted = self._absent = 0
        self._frames: list[Frame] = []
        self.phase = Phase.WAITING

    def push(self, frame: Frame) -> None:
        is_seen = frame.points is not None
        self._absent = 0 if is_seen else self._absent + 1
        is_gone = self._absent > _LONGEST_ABSENCE * FPS
        if self.phase is Phase.RECORDING:
            self._frames.append(frame)
            if is_gone or frame.follows_gap or len(self._frames) >= self._length:
                self.phase = Phase.OVER
        elif is_gone or frame.follows_gap:
            self.phase, self._counted = Phase.WAITING, 0
        elif is_seen:
            self._counted += 1
            self.phase = Phase.RECORDING if self._counted > self._countdown else Phase.COUNTDOWN

    def frames(self) -> list[Frame]:
        """From the first with a hand to the last."""
        seen = [at for at, frame in enumerate(self._frames) if frame.points is not None]
        return self._frames[seen[0] : seen[-1] + 1] if seen else []

    def flaw(self) -> Flaw | None:
        """Why the finished take may not fit its label."""
        frames, is_word = self.frames(), len(self._letters) > 1
        hands = [frame.points for frame in frames if frame.points is not None]
        # A lone letter is held to the end. A word may be over sooner.
        least = len(self._letters) * _SHORTEST_LETTER * FPS if is_word else self._length / 2
        if self._frames[-1].follows_gap:
            return Flaw.GAP
        if len(hands) < max(least, _LEAST_SHARE_SEEN * len(frames)):
            return Flaw.LOST
        if is_word and not self._absent:
            return Flaw.LATE
        transitions = sum(one != following for one, following in pairwise(self._letters))
        return Flaw.FEW_SHAPES if _changes_of_shape(np.array(hands)) < transitions else None

    def shown(self) -> dict[str, object]:
        is_counting = self.phase is not Phase.RECORDING
        whole = self._countdown if is_counting else self._length
        done = self._counted if is_counting else len(self._frames)
        return {"phase": self.phase, "seconds": (whole - done) / FPS, "share": done / (whole or 1)}


def _changes_of_shape(hands: np.ndarray) -> int:
    shapes, changes = normalise(hands)[0], 0
    last = shapes[0]
    for shape in shapes:
        if np.linalg.norm(shape - last, axis=1).max() > _NEW_SHAPE:
            last, changes = shape, changes + 1
    return changes
