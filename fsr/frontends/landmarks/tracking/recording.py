"""Track a whole recording. Unlike a camera, it lets later frames tell which hand spells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.corpus.description import Side
from fsr.corpus.fingerprint import THUMBNAIL, appearance_of
from fsr.frontends.landmarks.skeleton import palm_sizes
from fsr.frontends.landmarks.speller import KnownHand, SpellerChoice, choose_spellers, is_close
from fsr.frontends.landmarks.tracking.crops import around_hand
from fsr.frontends.landmarks.tracking.follower import HandFollower, Sight, is_apart
from fsr.frontends.landmarks.tracking.networks import HandNetworks
from fsr.io.video import TimedFrame

_SEARCH_SECONDS = 0.5
_STILL = 0.12
"""In palm sizes: no point of a still hand moves further from one look to the next."""
_LONGEST_SKIP = 0.09
"""Seconds between two looks. At 20 frames a second or fewer, every frame is looked at."""


class Track(NamedTuple):
    seconds: Doubles
    points: Floats
    """(frames, 21, 3) pixels, NaN in a frame without the hand."""
    appearance: Floats
    """What the fingerprint takes of each whole picture."""
    is_close: bool = False
    """Whether another hand was about as likely to be the one that spells."""

    def own_frames(self, fps: float) -> Doubles:
        """Where even steps of time lie among the frames, from the first to the last."""
        times = self.seconds[0] + np.arange(round(np.ptp(self.seconds) * fps) + 1) / fps
        return np.interp(times, self.seconds, np.arange(len(self.seconds)))

    def at_rate(self, fps: float) -> Floats:
        """The points at even steps of time."""
        places = self.own_frames(fps)
        before, after = (self.points[way(places).astype(int)] for way in (np.floor, np.ceil))
        between = before + (after - before) * (places % 1).astype(np.float32)[:, None, None]
        return np.where(np.isnan(between), self.points[places.round().astype(int)], between)


def track_recording(
    frames: Callable[[], Iterable[TimedFrame]], networks: HandNetworks, side: Side | None = None
) -> Track:
    """`frames` gives RGB pictures. They are read again only if a resting hand was followed."""
    appearance = []

    def measured() -> Iterator[TimedFrame]:
        for seconds, rgb in frames():
            appearance.append(appearance_of(_thumbnail(rgb)))
            yield seconds, rgb

    sights = list(_look(measured(), networks, side))
    searches = [(sight.seconds, sight.hands) for sight in sights if sight.is_whole]
    choices = list(choose_spellers(searches, side))
    points = np.full((len(sights), 21, 3), np.nan, np.float32)
    hints = {}
    for number, (sight, spellers) in enumerate(
        zip(sights, _spellers(sights, choices), strict=True)
    ):
        if seen := [hand for hand in spellers if hand in sight.hands]:
            points[number] = sight.hands[seen[0]]
        elif spellers and sight.speller:
            hints[number] = spellers.values()
    for number, (_, rgb) in zip(range(max(hints, default=-1) + 1), frames(), strict=False):
        if number in hints:
            guesses = [*points[number - 1 : number], *hints[number]]
            points[number] = _find_again(networks, rgb, guesses, sights[number])
    if len(sights) == 1 and (found := sights[0].points) is not None:
        points[0] = _with_border(next(iter(frames()))[1], found, networks)
    seconds = np.array([sight.seconds for sight in sights])
    return Track(seconds, points, np.array(appearance), is_close(choices))


def _thumbnail(rgb: np.ndarray) -> np.ndarray:
    """From a sample of the pixels, since averaging them all would slow the tracker down."""
    sample = cv2.resize(rgb, (10 * THUMBNAIL, 10 * THUMBNAIL))
    return cv2.resize(sample, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)


def _look(
    frames: Iterable[TimedFrame], networks: HandNetworks, side: Side | None
) -> Iterator[Sight]:
    """While nothing changes, the networks look at every second frame."""
    follower = HandFollower(networks, _SEARCH_SECONDS, side=side, keeps_past=True)
    last, skipped, is_still = None, None, False
    for seconds, rgb in frames:
        if last and is_still and not skipped and 2 * (seconds - last.seconds) < _LONGEST_SKIP:
            skipped = seconds, rgb
            continue
        sight = follower.look(rgb, seconds)
        is_still = last is not None and _is_still(last, sight)
        if last and skipped:
            yield _between(last, sight, skipped, networks)
        yield sight
        last, skipped = sight, None
    if skipped:
        yield follower.look(skipped[1], skipped[0])


def _with_border(rgb: np.ndarray, points: Floats, networks: HandNetworks) -> Floats:
    """A hand that fills a photograph is often misplaced, and no later frame corrects that."""
    if abs(around_hand(points).across) < min(rgb.shape[:2]):
        return points
    border = max(rgb.shape[:2]) // 2
    wider = np.pad(rgb, [(border, border), (border, border), (0, 0)])
    follower = HandFollower(networks)
    follower.push(wider, 0)
    found = follower.push(wider, 0)  # The second look is through a crop from the first.
    return points if found is None else found - np.array([border, border, 0], np.float32)


def _is_still(before: Sight, after: Sight) -> bool:
    if before.points is None or after.points is None:
        return before.points is after.points
    moves = np.linalg.norm((after.points - before.points)[:, :2], axis=1)
    return bool(moves.max() < _STILL * palm_sizes(after.points))


def _between(before: Sight, after: Sight, frame: TimedFrame, networks: HandNetworks) -> Sight:
    seconds, rgb = frame
    share = (seconds - before.seconds) / (after.seconds - before.seconds)
    hands = {
        hand: points + share * (after.hands[hand] - points)
        for hand, points in before.hands.items()
        if hand in after.hands
    }
    speller = after.speller or before.speller
    if speller and not _is_still(before, after):
        guess = hands.pop(speller, (before.hands | after.hands)[speller])
        if (points := networks.find_landmarks(rgb, around_hand(guess))) is not None:
            hands[speller] = points
    return Sight(seconds, hands, speller if speller in hands else None, is_whole=False)


def _spellers(
    sights: Sequence[Sight], choices: Sequence[SpellerChoice]
) -> Iterator[dict[KnownHand, Floats]]:
    """For each frame, the hands that spell at the searches before and after it, and where."""
    searches = [number for number, sight in enumerate(sights) if sight.is_whole]
    verdicts = [
        {hand: sights[number].hands[hand]} if hand else {}
        for number, (hand, _) in zip(searches, choices, strict=True)
    ]
    for at, (start, end) in enumerate(pairwise([*searches, len(sights)])):
        before, after = verdicts[at], verdicts[min(at + 1, len(verdicts) - 1)]
        # A hand that takes over from one that stays in view began some time before the search.
        is_outdone = after and end < len(sights) and before.keys() <= sights[end].hands.keys()
        yield from [after if is_outdone else before | after] * (end - start)


def _find_again(
    networks: HandNetworks, rgb: np.ndarray, guesses: Iterable[Floats], sight: Sight
) -> Floats | float:
    for guess in guesses:
        if not np.isnan(guess).any():
            points = networks.find_landmarks(rgb, around_hand(guess))
            if points is not None and is_apart(points, sight.hands.values()):
                return points
    return np.nan
