"""Tell the marker from other patches of its colour: it is the one that travels."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fsr.air.pen import Tip

# A trail reaches this far, and further at a speed a little above its own (frame heights, seconds).
_REACH = 0.06
_SPEED_MARGIN = 1.0
_UNKNOWN_SPEED = 1.5
_LONGEST_GUESS = 0.15
_MEMORY = {True: 0.8, False: 0.25}
"""Seconds for which an unseen trail is kept, by whether it has travelled."""
_MOST_TIPS = 2000


class Patch(NamedTuple):
    """Lengths are in heights of the frame, and the colour is on OpenCV's scales."""

    centre: complex
    size: float
    hue: float
    brightness: float

    def resembles(self, other: "Patch") -> bool:
        return abs(self.hue - other.hue) < 8 and 0.6 < self.brightness / other.brightness < 1 / 0.6


class _Trail:
    """One patch from frame to frame."""

    def __init__(self, seconds: float, patch: Patch) -> None:
        self.unreported = deque([(seconds, patch.centre)], _MOST_TIPS)
        self.seen, self.patch = seconds, patch
        self.has_travelled = False
        self.progress = 0j
        """Its displacement of late, in which jitter cancels out."""
        self._origin, self._largest = patch.centre, patch.size
        self._velocity: complex | None = None

    def mismatch(self, seconds: float, patch: Patch) -> float:
        """How badly `patch` would continue the trail; infinite if it is out of reach."""
        elapsed = min(seconds - self.seen, _LONGEST_GUESS)
        speed = _UNKNOWN_SPEED if self._velocity is None else abs(self._velocity)
        step = patch.centre - self.patch.centre
        reach = _REACH + elapsed * (_SPEED_MARGIN + 1.5 * speed)
        if abs(step) > reach or not patch.resembles(self.patch):
            return math.inf
        return abs(step - (self._velocity or 0) * elapsed / 2) + abs(patch.size - self.patch.size)

    def extend(self, seconds: float, patch: Patch) -> None:
        step, elapsed = patch.centre - self.patch.centre, max(seconds - self.seen, 1e-3)
        self._velocity = step / elapsed
        self.progress = self.progress * math.exp(-2 * elapsed) + step
        # A still thing that the arm uncovers seems to move too, but never by its own size.
        self._largest = max(self._largest, patch.size)
        self.has_travelled |= abs(patch.centre - self._origin) > 1.2 * self._largest + 0.02
        self.seen, self.patch = seconds, patch
        self.unreported.append((seconds, patch.centre))


def follow_trails(frames: Iterable[tuple[float, Sequence[Patch]]]) -> Iterator[Tip]:
    """The marker's tips. Its first ones come late, once it has travelled, with their own times."""
    trails: list[_Trail] = []
    reported = -math.inf
    for seconds, patches in frames:
        trails = [trail for trail in trails if seconds - trail.seen <= _MEMORY[trail.has_travelled]]
        trails += [_Trail(seconds, patch) for patch in _match(trails, seconds, patches)]
        travellers = (trail for trail in trails if trail.has_travelled)
        marker = max(
            travellers, key=lambda t: abs(t.progress) * math.exp(t.seen - seconds), default=None
        )
        if marker is None or marker.seen < seconds:
            yield Tip(seconds, None)
            continue
        for when, centre in marker.unreported:
            if when > reported:
                yield Tip(when, (centre.real, centre.imag))
        marker.unreported.clear()
        reported = seconds


def _match(trails: Sequence[_Trail], seconds: float, patches: Sequence[Patch]) -> list[Patch]:
    """Extend the trails, best matches first, and return the patches that are left."""
    pairs = [(t.mismatch(seconds, patch), t, patch) for t in trails for patch in patches]
    left = list(patches)
    for mismatch, trail, patch in sorted(pairs, key=lambda pair: pair[0]):
        if mismatch < math.inf and trail.seen < seconds and patch in left:
            trail.extend(seconds, patch)
            left.remove(patch)
    return left
