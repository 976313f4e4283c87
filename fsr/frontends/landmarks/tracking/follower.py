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
from fsr.frontends.landmarks.tracking.crops import Crop, around_hand
from fsr.frontends.landmarks.tracking.networks import HandNetworks
from fsr.frontends.landmarks.tracking.speller import Hand, choose_speller, palm_centre, palm_length

_MOST_HANDS = 4
_MOST_REMEMBERED = 2 * _MOST_HANDS
# In palm lengths: two palms that are one, and how far from its last place a hand is known again.
_SAME_PLACE, _REACH = 0.75, 4.0
# Probabilities: of a palm that a thorough search tries, and of a hand that is new, and no face.
_FAINT_PALM, _SURE_HAND = 0.2, 0.7
_THOROUGH_SECONDS = 1.0


class Sight(NamedTuple):
    """What was found in one frame."""

    seconds: float
    hands: dict[Hand, Floats]
    speller: Hand | None
    is_whole: bool
    """Whether the whole picture was searched."""

    @property
    def points(self) -> Floats | None:
        return self.hands[self.speller] if self.speller else None


class HandFollower:
    """Takes a camera's frames in order, in constant memory unless it `keeps_past`."""

    def __init__(
        self, networks: HandNetworks, search_seconds: float = 0.25, *, keeps_past: bool = False
    ) -> None:
        self._networks, self._interval, self._keeps_past = networks, search_seconds, keeps_past
        self._known: list[Hand] = []
        self._speller: Hand | None = None
        self._searched = self._scoured = -math.inf

    def push(self, rgb: np.ndarray, seconds: float) -> Floats | None:
        """(21, 3) pixels of the spelling hand in a (height, width, 3) picture, if it shows one."""
        return self.look(rgb, seconds).points

    def look(self, rgb: np.ndarray, seconds: float) -> Sight:
        if seconds < self._searched:  # The camera was started anew.
            self._known, self._speller = [], None
            self._searched = self._scoured = -math.inf
        seen = []
        if hand := self._speller:
            points = self._networks.find_landmarks(rgb, around_hand(hand.points))
            if points is not None:
                hand.points, seen = points, [hand]
        if is_whole := not seen or seconds - self._searched >= self._interval:
            seen += self._identify(self._search(rgb, seen, seconds), seen)
            for hand in seen:
                hand.rate(seconds, len(rgb), self._interval)
                hand.met.update(seen)
            self._known = list(dict.fromkeys([*seen, *self._known]))[:_MOST_REMEMBERED]
            self._speller = choose_speller(seen, self._known, self._speller, seconds)
            self._searched = seconds
        return Sight(seconds, {hand: hand.points for hand in seen}, self._speller, is_whole)

    def _search(self, rgb: np.ndarray, seen: list[Hand], seconds: float) -> list[Floats]:
        """It is thorough at first, since a photograph gives one chance, and now and then later."""
        find_palms = partial(self._networks.find_palms, rgb)
        if seen or seconds - self._scoured < _THOROUGH_SECONDS:
            return self._hands_at(find_palms(), rgb, seen)
        self._scoured = seconds
        # The palm network misses a hand that fills its view.
        views = (self._hands_at(find_palms(_FAINT_PALM, view), rgb, seen) for view in (1, 2))
        return next(filter(None, views), [])

    def _hands_at(self, palms: list[Crop], rgb: np.ndarray, seen: list[Hand]) -> list[Floats]:
        found = [hand.points for hand in seen]
        for palm in palms[:_MOST_HANDS]:
            if not any(around_hand(points).is_centred_on(palm.centre) for points in found):
                points = self._networks.find_landmarks(rgb, palm, _SURE_HAND)
                if points is not None and is_apart(points, found):
                    found.append(points)
        return found[len(seen) :]

    def _identify(self, found: list[Floats], seen: list[Hand]) -> list[Hand]:
        """The known hands that were last nearest to these points, or else new ones."""
        unseen = [hand for hand in self._known if hand not in seen]
        pairs = [(_distance(p, h.points), i, h) for i, p in enumerate(found) for h in unseen]
        hands: dict[int, Hand] = {}
        for distance, at, hand in sorted(pairs, key=lambda pair: pair[0]):
            if distance < _REACH and at not in hands and hand not in hands.values():
                hands[at], hand.points = hand, found[at]
        is_new = self._searched > -math.inf
        return [
            hands.get(at) or Hand(points, is_new_in_view=is_new, keeps_past=self._keeps_past)
            for at, points in enumerate(found)
        ]


def is_apart(points: Floats, others: Iterable[Floats]) -> bool:
    return all(_distance(points, other) > _SAME_PLACE for other in others)


def _distance(one: Floats, other: Floats) -> float:
    return abs(palm_centre(one) - palm_centre(other)) / max(palm_length(one), palm_length(other))
