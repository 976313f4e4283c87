"""Where one word of a long recording gives way to the next. All times are in seconds."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from fsr.frontends.base import FrontEnd
from fsr.frontends.endpointing import STILL, spelling_height
from fsr.frontends.tracks import HandFrame
from fsr.text.letters import Letters

LONGEST_WORD = 120
# A hand cannot leave and come back sooner, so a shorter absence is the tracker's fault.
_LONGEST_ABSENCE = 0.45
_FIRST_LETTER, _LAST_LETTER = 0.55, 0.35
_SPEED_WINDOW = 2 / 30
# A stretch ends a little later than a recording would be cut, so that it is cut just the same.
_SURELY = 1.1

_SHORTEST_PAUSE, _PAUSE_KEPT = 1.0, 1.5
# A letter that lasts longer than this lengthens the pause, by several times its excess.
_UNHURRIED, _PATIENCE = 0.8, 5
_FIRST_SHOWN = 1.15  # A first letter has no transition before it, so it is shorter than the pace.
_LETTERS_REMEMBERED, _LETTERS_TO_TRUST = 6, 3
# Before the middle of a transition: the time in which the hand may make the held letter again,
# and that in which it is already on its way.
_REMAKING, _LEAVING = 1.0, 0.25
_REMADE_METRES = 0.012

Spelling = Callable[[HandFrame, int], Letters]
"""Takes a word's next hand and the number of its frame, and gives the letters so far."""


class Border(Enum):
    ABSENCE = auto()
    RAISING = auto()
    LOWERING = auto()
    PAUSE = auto()


@dataclass
class Stretch:
    """The frames that may hold one word."""

    first: int
    after: Border
    hands: list[HandFrame | None] = field(default_factory=list)
    heights: list[float] = field(default_factory=list)
    until: Border | None = None

    @property
    def is_low(self) -> bool:
        """A hand that is lowered into one shape, or raised out of it, is resting there."""
        return self.after is Border.LOWERING or self.until is Border.RAISING

    def part(self, start: int, end: int | None = None) -> "Stretch":
        span = slice(start, end)
        return replace(
            self, first=self.first + start, hands=self.hands[span], heights=self.heights[span]
        )


class WordEnds:
    """A word ends when the hand is gone, drops, rises or holds one letter."""

    def __init__(
        self, fps: float, lowered_by: float, pause: float | None, begin: Callable[[], Spelling]
    ) -> None:
        self._fps, self._leaving, self._begin = fps, _SURELY * lowered_by, begin
        self._pace = _Pace(pause)
        self._frame = self._last_seen = -1
        self._recent: deque[float] = deque(maxlen=max(1, round(_SPEED_WINDOW * fps)) + 1)
        self._open(None)

    def _open(self, stretch: Stretch | None) -> None:
        self._stretch = stretch
        self._spelling: Spelling | None = None
        self._settled = 0  # Its frames that passed before the hand stopped rising or falling.
        self._letters: Letters = ()
        self._changed_at = 0  # The frame at which the last of those showed.

    @property
    def letters(self) -> Letters:
        """Of the word in progress. After a pause, the first one is the last word's."""
        return self._letters[self._stretch.after is Border.PAUSE :] if self._stretch else ()

    def push(self, hand: HandFrame | None) -> Stretch | None:
        """Take the next frame. Returns a stretch that has just ended."""
        self._frame += 1
        if hand and not self._stretch:
            # That the hand came into view tells how to cut, and how much may have been missed.
            before = min(self._frame - self._last_seen - 1, round(_FIRST_LETTER * self._fps))
            self._open(
                Stretch(self._frame - before, Border.ABSENCE, [None] * before, [np.nan] * before)
            )
        if not (stretch := self._stretch):
            return None
        stretch.hands.append(hand)
        stretch.heights.append(float(hand.position[1]) if hand else np.nan)
        if not hand:
            return self.finish() if self._since(self._last_seen) > _LONGEST_ABSENCE else None
        self._last_seen = self._frame
        return self._see(stretch, hand)

    def finish(self) -> Stretch | None:
        """End the stretch as if the hand were gone."""
        self._recent.clear()
        return self._end(self._stretch, Border.ABSENCE, None) if self._stretch else None

    def pause(self) -> Stretch | None:
        """End the stretch as if its last letter had been held for long enough."""
        if not (stretch := self._stretch) or self._last_seen < self._frame:
            return self.finish()
        return self._pause(stretch, len(stretch.hands))

    def _see(self, stretch: Stretch, hand: HandFrame) -> Stretch | None:
        heights, count = stretch.heights, len(stretch.hands)
        self._recent.append(height := heights[-1])
        if not self._spelling:
            steps = len(self._recent) - 1
            is_moving = abs(height - self._recent[0]) * self._fps >= STILL * steps
            if is_moving or len(self._recent) != self._recent.maxlen:
                return None
            self._spelling, self._settled, self._changed_at = self._begin(), count - 1, self._frame
        self._spell(hand, self._frame)

        if height > heights[self._settled] + self._leaving:
            lowest = self._settled + int(np.nanargmin(heights[self._settled :]))
            while count > 1 and not heights[count - 1] - heights[count - 2] <= STILL / self._fps:
                count -= 1
            return self._end(stretch.part(0, count), Border.RAISING, stretch.part(lowest))
        if height < spelling_height(np.array(heights)) - self._leaving:
            return self._end(stretch, Border.LOWERING, stretch.part(count))
        if self._since(stretch.first) >= LONGEST_WORD:
            return self._end(stretch, Border.ABSENCE, stretch.part(count))
        held = self._since(self._changed_at)
        if len(self._letters) > 1 and held > self._pace.pause:
            last = self._changed_at + round(_LAST_LETTER * self._fps)
            return self._pause(stretch, last - stretch.first)
        if stretch.after is Border.PAUSE and not self.letters and held > 2 * _PAUSE_KEPT:
            self._pause(stretch, count - round(_PAUSE_KEPT * self._fps))
        return None

    def _spell(self, hand: HandFrame, frame: int) -> None:
        assert self._spelling
        letters = self._spelling(hand, frame) or self._letters
        if len(letters) > len(self._letters) > 0:
            if self.letters:
                self._pace.add((frame - self._changed_at) / self._fps, len(self._letters) == 1)
            self._changed_at = frame
        self._letters = letters

    def _pause(self, stretch: Stretch, end: int) -> Stretch:
        """The next stretch opens on the letter that is held."""
        held = stretch.part(min(end, len(stretch.hands) - 1))
        ended = self._end(stretch.part(0, end), Border.PAUSE, held)
        self._spelling, self._changed_at = self._begin(), held.first
        self._settled = int(np.isfinite(held.heights).argmax())
        for frame, hand in enumerate(held.hands, held.first):
            if hand:
                self._spell(hand, frame)
        return ended

    def _end(self, stretch: Stretch, border: Border, following: Stretch | None) -> Stretch:
        ended = stretch.part(self._settled if stretch.after is Border.LOWERING else 0)
        self._open(following and replace(following, after=border))
        return replace(ended, until=border)

    def _since(self, frame: int) -> float:
        return (self._frame - frame) / self._fps


class _Pace:
    """How long a hold must be to end a word: as `given`, or by the last few letters."""

    def __init__(self, given: float | None) -> None:
        self._given = given
        self._letters: deque[float] = deque(maxlen=_LETTERS_REMEMBERED)
        self._after_first = _LETTERS_TO_TRUST

    def add(self, seconds: float, is_first: bool) -> None:
        """A word's first letter may have been a wait, so it counts only until others follow."""
        self._letters.append(_FIRST_SHOWN * seconds if is_first else seconds)
        self._after_first = 0 if is_first else self._after_first + 1
        if self._after_first == _LETTERS_TO_TRUST:
            del self._letters[-1 - _LETTERS_TO_TRUST]

    @property
    def pause(self) -> float:
        # The median by time, which neither fleeting misreadings nor one long letter can move.
        ordered = sorted(self._letters) or [0]
        usual = ordered[int(np.cumsum(ordered).searchsorted(sum(ordered) / 2))]
        return self._given or _SHORTEST_PAUSE + _PATIENCE * max(usual - _UNHURRIED, 0)


def starts_after_pause(
    stretch: Stretch, change: int, is_doubled: bool, front_end: FrontEnd, fps: float
) -> list[int]:
    """Where the word may start, the likelier first. The held letter gives way at `change`.

    That letter starts this word too if the hand took a new place or posture shortly before.
    """
    starts = [change, max(0, change - round(_FIRST_LETTER * fps))]
    before = stretch.hands[:change]
    last = before[-round(_REMAKING * fps) : len(before) - round(_LEAVING * fps)]
    if is_doubled or len(seen := [hand for hand in last if hand]) < 2:
        return starts
    quarter = max(1, len(seen) // 4)

    def moved(values: np.ndarray) -> float:
        ends = np.median([values[:quarter], values[-quarter:]], axis=1)
        return float(np.linalg.norm(ends[1] - ends[0]))

    shapes = front_end.split(np.array([hand.features for hand in seen]))[0]
    has_turned = moved(shapes) > front_end.steady_share * float(np.linalg.norm(shapes[0]))
    has_shifted = moved(np.array([hand.position for hand in seen])) > _REMADE_METRES
    return starts[::-1] if has_turned or has_shifted else starts
