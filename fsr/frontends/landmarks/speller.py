"""Which hand spells: the one that is raised, points up and changes its shape.

The tracker and the files that hold several hands share this rule. Lengths are in palm sizes, and
a lead is the logarithm of how much likelier one hand is than another.
"""

import math
from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import Side
from fsr.frontends.landmarks.skeleton import TIPS, WRIST, directions, palm_centres, palm_sizes

# How far the fingertips move to make another letter, and the palm to be raised.
_NEW_SHAPE, _NEW_PLACE = 0.5, 2.0
# A hand's activity, from 0 to 1, when it holds still and when it has just come into view.
_STILL, _ARRIVING = 0.05, 0.5
_RAISED = 1.75
"""By so much more height, a hand gains a lead of 1. The lead grows with its square."""
_OTHER_PERSON = 1.6
"""Hands whose sizes differ by this factor are not one person's, so their heights say nothing."""
_UPRIGHT = 0.8
_REACH = 4.0
"""How far from its last place a hand is known again."""
_RENAMED = 0.3
"""What another name adds to that distance. It tells apart hands that are each centred."""
_FILE_SECONDS = 0.2
"""Between two judgements of a file's hands."""
_AVERAGED_SECONDS, _MISSED_SECONDS, _GLIMPSE_SECONDS = 2.0, 10.0, 0.45
_NEIGHBOURS, _MOST_REMEMBERED = 24, 16
_LOYALTY = _CLEAR_LEAD = math.log(2)


class Pose(NamedTuple):
    """A hand in one frame."""

    points: Floats
    centre: complex
    size: float
    upright: float
    """From 1, if it points up, to −1."""
    name: str

    def distance(self, other: "Pose") -> float:
        return abs(self.centre - other.centre) / max(self.size, other.size)

    def is_opposite(self, other: "Pose") -> bool:
        return {self.name, other.name} == {"left", "right"}


def poses(points: Floats, names: Sequence[str] | None = None) -> list[Pose]:
    """Of (n, 21, 3) points."""
    sizes, uprights = np.maximum(palm_sizes(points), 1e-9), -directions(points).imag
    measures = palm_centres(points).tolist(), sizes.tolist(), uprights.tolist()
    return list(map(Pose, points, *measures, names or [""] * len(points)))


class _Habit(NamedTuple):
    """What a hand does around one moment."""

    x: float
    y: float
    size: float
    upright: float
    activity: float

    def lead(self, other: "_Habit") -> float:
        ratio = math.log(self.size / other.size)
        rise = (other.y - self.y) / max(self.size, other.size) / _RAISED
        height = rise * abs(rise) if abs(ratio) < math.log(_OTHER_PERSON) else 0
        activity = math.log((_STILL + self.activity) / (_STILL + other.activity))
        return height + activity + self.upright - other.upright + ratio

    @property
    def spells(self) -> bool:
        return self.upright > _UPRIGHT and self.activity > 2 * _STILL


class KnownHand:
    """One hand over time, in constant memory unless it `keeps_past`."""

    def __init__(self, pose: Pose, *, is_new_in_view: bool, keeps_past: bool) -> None:
        self.pose = self._rated = pose
        """Where it was last seen."""
        self.met: WeakSet[KnownHand] = WeakSet()
        """The hands that were seen beside it, and so are not the same one."""
        self._times: deque[float] = deque(maxlen=None if keeps_past else 2 * _NEIGHBOURS)
        self._habits: deque[_Habit] = deque(maxlen=self._times.maxlen)
        self._arrival = _ARRIVING * is_new_in_view
        self._highest = math.inf
        """The least y at which it has pointed up."""

    def rate(self, seconds: float, interval: float) -> None:
        """Judge `pose`, at most once in `interval`, so that all hands are judged alike."""
        if self._times and seconds - self._times[-1] < interval:
            return
        _, centre, size, upright, _ = self.pose
        activity = _change(self._rated, self.pose) if self._times else self._arrival
        self._habits.append(_Habit(centre.real, centre.imag, size, upright, activity))
        self._times.append(seconds)
        self._rated = self.pose
        if upright > _UPRIGHT:
            self._highest = min(self._highest, centre.imag)

    @property
    def presence(self) -> float:
        return self._times[-1] - self._times[0]

    def habit(self, seconds: float) -> _Habit:
        at, times = self._nearest(seconds), self._times
        near = range(max(at - _NEIGHBOURS, 0), min(at + _NEIGHBOURS, len(times)))
        weights = np.exp([-abs(times[i] - times[at]) / _AVERAGED_SECONDS for i in near])
        return _Habit(*(weights @ [self._habits[i] for i in near] / weights.sum()).tolist())

    def holds_off(self, rival: "KnownHand", seconds: float, *, is_followed: bool) -> bool:
        """Whether, while this hand is out of sight, `rival` is only resting."""
        own, other = self.habit(seconds), rival.habit(seconds)
        # However long the raised hand is away, one that hangs or holds something stays out.
        is_below = other.y - self._highest > own.size and self.presence > _GLIMPSE_SECONDS
        if is_below and not (other.spells or is_followed):
            return True
        # A hand that only came to scratch a nose is not missed for long.
        patience = min(2 * self.presence, _MISSED_SECONDS) + 1e-3
        absence = abs(self._times[self._nearest(seconds)] - seconds)
        # One that it never met may be this very hand, found again elsewhere.
        is_other = rival in self.met or other.upright < 0 or self.pose.is_opposite(rival.pose)
        return is_other and own.lead(other) - absence / patience > _LOYALTY * is_followed

    def _nearest(self, seconds: float) -> int:
        after = bisect(self._times, seconds)
        both = max(after - 1, 0), min(after, len(self._times) - 1)
        return min(both, key=lambda at: abs(self._times[at] - seconds))


class KnownHands:
    """Tells the hands of a recording apart, from one frame to the next."""

    def __init__(self, interval: float, *, keeps_past: bool) -> None:
        self.hands: list[KnownHand] = []
        self._interval, self._keeps_past = interval, keeps_past
        self._has_begun = False

    def see(
        self, found: Sequence[Pose], seconds: float, held: Sequence[KnownHand] = ()
    ) -> list[KnownHand]:
        """The hands in view: those `held` from the last frame, and one for each pose `found`."""
        pairs = [
            (_unlikeness(pose, hand.pose), at, hand)
            for at, pose in enumerate(found)
            for hand in self.hands
            if hand not in held
        ]
        known: dict[int, KnownHand] = {}
        for unlikeness, at, hand in sorted(pairs, key=lambda pair: pair[0]):
            if unlikeness < _REACH and at not in known and hand not in known.values():
                known[at], hand.pose = hand, found[at]
        seen = [*held] + [
            known.get(at)
            or KnownHand(pose, is_new_in_view=self._has_begun, keeps_past=self._keeps_past)
            for at, pose in enumerate(found)
        ]
        for hand in seen:
            hand.rate(seconds, self._interval)
            hand.met.update(seen)
        self.hands = list(dict.fromkeys([*seen, *self.hands]))[:_MOST_REMEMBERED]
        self._has_begun = True
        return seen


class SpellerChoice(NamedTuple):
    hand: KnownHand | None
    """None if those in view are only resting, while the one that spells is away."""
    lead: float = math.inf
    """Over the next best in view."""


def choose_speller(
    seen: Collection[KnownHand],
    known: Iterable[KnownHand],
    last: KnownHand | None,
    seconds: float,
    side: Side | None,
) -> SpellerChoice:
    away = [hand for hand in known if hand not in seen]
    habits = {hand: hand.habit(seconds) for hand in seen}
    if side:
        real = (h for h in away if h.presence > _GLIMPSE_SECONDS or not h.met.isdisjoint(seen))
        others = [hand.habit(seconds) for hand in real]
        habits, away = _on_side(habits, others, side), []
    leads = {
        hand: min(
            (own.lead(habits[rival]) for rival in habits if rival is not hand), default=math.inf
        )
        for hand, own in habits.items()
    }
    best = max(leads, key=lambda hand: leads[hand] + 2 * _LOYALTY * (hand is last), default=None)
    if not best or any(hand.holds_off(best, seconds, is_followed=best is last) for hand in away):
        return SpellerChoice(None)
    return SpellerChoice(best, leads[best])


def choose_spellers(
    views: Sequence[tuple[float, Collection[KnownHand]]], side: Side | None
) -> Iterator[SpellerChoice]:
    """For each moment and the hands then in view. Unlike a camera, later moments have a say too."""
    last_seen = {hand: seconds for seconds, hands in views for hand in hands}
    first_seen = {hand: seconds for seconds, hands in views[::-1] for hand in hands}
    spans = {hand: last_seen[hand] - first_seen[hand] for hand in last_seen}
    choice = SpellerChoice(None)
    for seconds, hands in views:
        # A hand that flashes up beside another is the tracker's mistake.
        briefest = min(_GLIMPSE_SECONDS, max(map(spans.__getitem__, hands), default=0) / 4)
        lasting = [hand for hand in hands if side or spans[hand] >= briefest]
        gaps = {
            h: max(first_seen[h] - seconds, seconds - last_seen[h]) for h in spans if h not in hands
        }
        away = sorted(gaps, key=gaps.__getitem__)[:_MOST_REMEMBERED]
        yield (choice := choose_speller(lasting, away, choice.hand, seconds, side))


def spelling_rows(
    frames: np.ndarray, points: Floats, names: np.ndarray, fps: float, side: Side | None
) -> tuple[np.ndarray, bool]:
    """Of a file's hands, a row each: those of the one that spells, and whether that `is_close`."""
    if (names == names[:1]).all() and len(np.unique(frames)) == len(frames):
        return np.arange(len(frames)), False
    in_frame: dict[int, list[int]] = defaultdict(list)
    for row, frame in enumerate(frames.tolist()):
        in_frame[frame].append(row)
    known, found = KnownHands(_FILE_SECONDS, keeps_past=True), poses(points, names.tolist())
    # Each stretch of frames with the same hands is judged once.
    stretches: list[tuple[float, dict[KnownHand, list[int]]]] = []
    for frame, rows in sorted(in_frame.items()):
        seen = known.see([found[row] for row in rows], seconds := frame / fps)
        start, hands = stretches[-1] if stretches else (0, {})
        if hands.keys() != set(seen) or seconds - start >= _FILE_SECONDS:
            hands = {hand: [] for hand in seen}
            stretches.append((seconds, hands))
        for hand, row in zip(seen, rows, strict=True):
            hands[hand].append(row)
    choices = list(choose_spellers(stretches, side))
    chosen = (hands[hand] for (_, hands), (hand, _) in zip(stretches, choices, strict=True) if hand)
    return np.fromiter(chain.from_iterable(chosen), int), is_close(choices)


def is_close(choices: Iterable[SpellerChoice]) -> bool:
    """Whether, for a third of the time, another hand was about as likely to be the one."""
    close = [choice.lead < _CLEAR_LEAD for choice in choices if choice.hand]
    return 3 * sum(close) > len(close)


def _on_side(
    habits: Mapping[KnownHand, _Habit], away: list[_Habit], side: Side
) -> dict[KnownHand, _Habit]:
    """Those that no other hand lies clearly beyond."""
    sign = 1 if side == "right" else -1
    outermost = max((sign * habit.x for habit in (*habits.values(), *away)), default=0)
    return {hand: own for hand, own in habits.items() if outermost - sign * own.x < own.size / 2}


def _unlikeness(one: Pose, other: Pose) -> float:
    """One that is turned over, or named for the other side, is the same only in the same place."""
    doubt = (one.upright - other.upright) ** 2 + 3 * one.is_opposite(other)
    return one.distance(other) * (1 + doubt) + _RENAMED * (one.name != other.name)


def _change(before: Pose, after: Pose) -> float:
    """From 0 to 1. It is squared, so that jitter and a shaking camera count for little."""
    old, new = ((pose.points[TIPS, :] - pose.points[WRIST]) / pose.size for pose in (before, after))
    reshaped = float(np.linalg.norm(new - old, axis=1).mean()) / _NEW_SHAPE
    return min(max(reshaped, before.distance(after) / _NEW_PLACE), 1) ** 2
