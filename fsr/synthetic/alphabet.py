"""The Polish finger alphabet's static letters and some moving ones, in degrees and millimetres."""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Doubles
from fsr.synthetic.geometry import length, unit, unit_across
from fsr.synthetic.hand import Anatomy
from fsr.synthetic.pose import (
    ELBOW,
    FINGERS,
    INDEX,
    LITTLE,
    MIDDLE,
    POSE_SIZE,
    RING,
    THUMB,
    TURN,
    WRIST,
)

Triple = tuple[float, float, float]
Finger = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Touch:
    """The thumb rests on a finger, wherever this hand and this take have put that finger."""

    finger: int
    along: float
    """0 is the knuckle, 1 and 2 the next joints, and 3 the tip."""
    side: Triple
    """From the finger towards the thumb, in the hand's axes."""
    contact: float = 1.0
    """Below 1, a straight thumb touches by this share of its length, and its tip goes past."""


@dataclass(frozen=True, slots=True)
class Shape:
    """A held pose. `fsr.synthetic.pose` explains the fields."""

    fingers: tuple[Finger, Finger, Finger, Finger]
    thumb: Triple | Touch
    turn: Triple = (8, 9, 2)
    wrist: Triple = (0, 0, 0)
    elbow: float = 0

    def pose(self, hand: Anatomy, deviation: Doubles) -> Doubles:
        """This shape on `hand`, off by the pose `deviation`, with the thumb's contact kept."""
        pose = np.zeros(POSE_SIZE)
        pose[FINGERS] = np.radians(self.fingers).ravel()
        pose[TURN] = np.radians(self.turn)
        pose[WRIST] = np.divide(self.wrist, 1000)
        pose[ELBOW] = np.radians(self.elbow)
        pose += deviation
        if isinstance(self.thumb, Touch):
            _make_contact(pose, hand, self.thumb)
        else:
            pose[THUMB] += np.multiply(self.thumb, hand.size / 1000)
        return pose


def _make_contact(pose: Doubles, hand: Anatomy, touch: Touch) -> None:
    """Send the thumb to the finger, and bend the finger towards a thumb that falls short."""
    thumb_length = hand.thumb_bones.sum()
    # The thumb's deviation moves the contact around and along the finger.
    side = unit(np.add(touch.side, pose[THUMB] / 0.04))
    along = touch.along if touch.along == 3 else touch.along + pose[THUMB][1] / 0.04
    for _ in range(6):
        joints = hand.fingers(pose[None])[0, touch.finger]
        spot = np.array([np.interp(along, range(4), column) for column in joints.T])
        if touch.contact < 1:
            side = unit_across(side, unit(spot[:3] - hand.thumb_base))
        offset = spot[:3] + side * (spot[3] + hand.thumb_radii[-1] - 0.001) - hand.thumb_base
        shortfall = length(offset)[0] - touch.contact * thumb_length
        if shortfall < 0.001:
            break
        pose[4 * touch.finger + 1] += shortfall / 0.05
    pose[THUMB] = hand.thumb_base + (unit(offset) * thumb_length if touch.contact < 1 else offset)


def _up(spread: float, knuckle: float = 3) -> Finger:
    return (spread, knuckle, 4, 3)


_FIST = ((3, 84, 100, 55), (0, 86, 100, 55), (0, 86, 100, 55), (2, 84, 98, 55))
# Beside a straight finger, a curled one cannot close as far as in a fist.
_TUCKED = (0, 76, 102, 55)
_HELD = ((2, 68, 102, 50), (6, 64, 94, 50))
_FANNED = ((0, 16, 18, 10), (7, 4, 14, 8), (17, -4, 10, 6))
_FLAT = (_up(2), _up(0), _up(-1), _up(-3))
_ON_TOP = (-0.1, 0, -1)
_ACROSS = (175, 10, 70), (30, 0, -15), 24
_RING_TURN = (56, 7, 2)

LETTERS = {
    "A": Shape(_FIST, Touch(INDEX, 0.7, (-1, 0.1, -0.1))),
    "B": Shape(_FLAT, (-53, 110, -12)),
    "C": Shape(((0, 22, 42, 26), *_FIST[1:]), (-30, 72, -88), (74, 7, 4)),
    "E": Shape(
        ((7, 72, 12, 6), (0, 74, 14, 6), (-2, 70, 12, 6), (-5, 62, 10, 6)),
        Touch(INDEX, 3, (0.45, -1, -0.1)),
        (78, 7, -6),
    ),
    "I": Shape((*_FIST[:2], _TUCKED, _up(8, 6)), Touch(INDEX, 1.5, (0.2, 0, -1))),
    "L": Shape((_up(-3), _TUCKED, *_FIST[2:]), (-112, 62, -16)),
    "M": Shape(_FLAT, (-66, 104, -16), *_ACROSS),
    "N": Shape((*_FLAT[:2], _TUCKED, _FIST[3]), (-62, 102, -26), *_ACROSS),
    "O": Shape(((-3, 42, 60, 36), *_FANNED), Touch(INDEX, 3, (0, -0.85, -0.5)), _RING_TURN),
    "P": Shape(((0, 66, 20, 10), *_FIST[1:]), Touch(INDEX, 3, (0, -1, -0.1)), (74, 7, -4)),
    "R": Shape(((16, 20, 0, 0), (-14, -10, 14, 10), *_HELD), Touch(RING, 1.6, _ON_TOP)),
    "S": Shape(((-3, 42, 82, 46), *_FANNED), Touch(INDEX, 3, (0, -0.7, -0.7), 0.8), _RING_TURN),
    "T": Shape(((-3, 72, 26, 8), *_FANNED), Touch(INDEX, 1.0, (-1, 0, 0), 0.86), _RING_TURN),
    "U": Shape(
        (_up(-15, 48), _up(10, 48), *_FIST[2:]),
        Touch(RING, 1.7, _ON_TOP),
        (0, 116, 8),
        (0, -15, -10),
        10,
    ),
    "W": Shape((_up(-14), _up(0), _up(14, 8), (8, 62, 85, 45)), Touch(LITTLE, 2.5, _ON_TOP)),
    "Y": Shape((_up(-6), _TUCKED, _TUCKED, _up(12, 6)), Touch(MIDDLE, 1.6, _ON_TOP)),
}

STROKES: dict[str, tuple[str, tuple[Triple, ...]]] = {
    "Ą": ("A", ((25, -35, 0), (0, -70, 0), (-35, -60, 0))),
    "J": ("I", ((0, -70, 0), (45, -100, 0), (75, -60, 0))),
    "Ł": ("L", ((-100, 0, 0),)),
    "Ń": ("N", ((0, -220, 0),)),
    "Ó": ("O", ((50, -90, 0),)),
    "Ś": ("S", ((50, -90, 0),)),
}
"""A moving letter is a static one's shape, and the places that the wrist goes through."""

_LOOSE = ((-3, 25, 30, 15), (0, 30, 35, 18), (3, 32, 38, 18), (7, 32, 38, 18))
RELAXED = Shape(_LOOSE, (-55, 95, -48), (25, 10, 6))
OPEN = Shape((_up(-14), _up(-2), _up(10), _up(24)), (-105, 85, -10))
LOWERED = Shape(_LOOSE, (-55, 95, -48), (60, 165, 0), (60, -560, 290))
