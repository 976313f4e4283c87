"""Words that are parted only by holding a letter."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from fsr.frontends.base import FrontEnd
from fsr.frontends.tracks import HandFrame

PAUSE_KEPT = 1.5
"""Seconds of a long pause that a stream remembers."""
_SHORTEST_PAUSE = 1.0
# A letter of more than this many seconds lengthens the pause, by several times its excess.
_UNHURRIED, _PATIENCE = 0.8, 5
_FIRST_SHOWN = 1.15  # A first letter has no transition before it, so it is shorter than the pace.
_LETTERS_REMEMBERED, _LETTERS_TO_TRUST = 6, 3
# Seconds before the middle of a transition: in which the hand may make the held letter again,
# and in which it is already on its way.
_REMAKING, _LEAVING = 1.0, 0.25
_REMADE_METRES = 0.012


class Pace:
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


def has_moved_before(hands: Sequence[HandFrame | None], front_end: FrontEnd, fps: float) -> bool:
    """Whether the hand took a new place or posture shortly before these frames' last transition."""
    last = hands[-round(_REMAKING * fps) : len(hands) - round(_LEAVING * fps)]
    if len(seen := [hand for hand in last if hand]) < 2:
        return False
    quarter = max(1, len(seen) // 4)

    def change(values: np.ndarray) -> float:
        ends = np.median([values[:quarter], values[-quarter:]], axis=1)
        return float(np.linalg.norm(ends[1] - ends[0]))

    shapes = front_end.split(np.array([hand.features for hand in seen]))[0]
    has_turned = change(shapes) > front_end.steady_share * float(np.linalg.norm(shapes[0]))
    return has_turned or change(np.array([hand.position for hand in seen])) > _REMADE_METRES
