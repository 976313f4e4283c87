"""Follow the spelling hand from frame to frame.

Each frame's crop comes from the last frame's landmarks. The whole picture is searched only while
that hand is lost, and now and then to see whether another one has begun to spell.
"""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import Side
from fsr.frontends.landmarks.speller import KnownHand, KnownHands, choose_speller, poses
from fsr.frontends.landmarks.tracking.crops import Crop, around_hand
from fsr.frontends.landmarks.tracking.networks import HandNetworks

_MOST_HANDS = 4
_SAME_PLACE = 0.75
"""In palm sizes: two palms that are one."""
# Probabilities: of a palm that a thorough search tries, and of a hand that is new, and no face.
_FAINT_PALM, _SURE_HAND = 0.2, 0.7
_THOROUGH_SECONDS = 1.0


class Sight(NamedTuple):
    """What was found in one frame."""

    seconds: float
    hands: dict[KnownHand, Floats]
    speller: KnownHand | None
    is_whole: bool
    """Whether the whole picture was searched."""

    @property
    def points(self) -> Floats | None:
        return self.hands[self.speller] if self.speller else None


class HandFollower:
    """Takes a camera's frames in order, in constant memory unless it `keeps_past`."""

    def __init__(
        self,
        networks: HandNetworks,
        search_seconds: float = 0.25,
        *,
        side: Side | None = None,
        keeps_past: bool = False,
    ) -> None:
        """With `side`, it follows the hand on that side of the picture."""
        self._networks, self._interval = networks, search_seconds
        self._side, self._keeps_past = side, keeps_past
        self._start()

    def _start(self) -> None:
        self._known = KnownHands(self._interval, keeps_past=self._keeps_past)
        self._speller: KnownHand | None = None
        self._searched = self._scoured = -math.inf

    def push(self, rgb: np.ndarray, seconds: float) -> Floats | None:
        """(21, 3) pixels of the spelling hand in a (height, width, 3) picture, if it shows one."""
        return self.look(rgb, seconds).points

    def look(self, rgb: np.ndarray, seconds: float) -> Sight:
        if seconds < self._searched:  # The camera was started anew.
            self._start()
        seen = []
        if hand := self._speller:
            points = self._networks.find_landmarks(rgb, around_hand(hand.pose.points))
            if points is not None:
                hand.pose, seen = poses(points[None])[0], [hand]
        if is_whole := not seen or seconds - self._searched >= self._interval:
            found = np.reshape(self._search(rgb, seen, seconds), (-1, 21, 3))
            seen = self._known.see(poses(found), seconds, seen)
            choice = choose_speller(seen, self._known.hands, self._speller, seconds, self._side)
            self._speller, self._searched = choice.hand, seconds
        return Sight(seconds, {hand: hand.pose.points for hand in seen}, self._speller, is_whole)

    def _search(self, rgb: np.ndarray, seen: list[KnownHand], seconds: float) -> list[Floats]:
        """It is thorough at first, since a photograph gives one chance, and now and then later."""
        find_palms = partial(self._networks.find_palms, rgb)
        if seen or seconds - self._scoured < _THOROUGH_SECONDS:
            return self._hands_at(find_palms(), rgb, seen)
        self._scoured = seconds
        # The palm network misses a hand that fills its view.
        views = (self._hands_at(find_palms(_FAINT_PALM, view), rgb, seen) for view in (1, 2))
        return next(filter(None, views), [])

    def _hands_at(self, palms: list[Crop], rgb: np.ndarray, seen: list[KnownHand]) -> list[Floats]:
        found = [hand.pose.points for hand in seen]
        for palm in palms[:_MOST_HANDS]:
            if not any(around_hand(points).is_centred_on(palm.centre) for points in found):
                points = self._networks.find_landmarks(rgb, palm, _SURE_HAND)
                if points is not None and is_apart(points, found):
                    found.append(points)
        return found[len(seen) :]


def is_apart(points: Floats, others: Iterable[Floats]) -> bool:
    own, *rest = poses(np.array([points, *others]))
    return all(own.distance(other) > _SAME_PLACE for other in rest)
