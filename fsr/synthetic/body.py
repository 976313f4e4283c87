"""The seated signer in the camera's axes: a still body, and the arm that carries the hand."""

import numpy as np

from fsr.core.arrays import Doubles
from fsr.synthetic.geometry import balls, length, limbs, rotation, unit, unit_across
from fsr.synthetic.hand import Anatomy
from fsr.synthetic.pose import ELBOW, TURN, WRIST

_SHOULDER = np.array([0.175, -0.135, 1.0])
_USUAL_WRIST = np.array([0.19, -0.085, 0.69])
_UPPER_ARM = 0.29
_FOREARM = 0.255

# Each limb is two balls of x, y, z and radius, in millimetres.
_HEAD = [
    [[0, 95, 1005, 80], [0, 15, 975, 52]],
    [[0, 75, 932, 8], [0, 42, 920, 13]],
    [[0, 20, 1020, 50], [0, -100, 1020, 56]],
]
_SHOULDERS = [[[0, -115, 1020, 58], [x, -135, 1000, 52]] for x in (-175, 175)]
_TRUNK = [[[x, -205, 1005, 102], [0.8 * x, -620, 1010, 104]] for x in (-70, -25, 25, 70)]
_LEFT_ARM = [
    [[-180, -135, 1000, 50], [-220, -420, 1010, 41]],
    [[-220, -420, 1010, 41], [-190, -650, 930, 28]],
]
STILL_BODY = np.array(_HEAD + _SHOULDERS + _TRUNK + _LEFT_ARM) / 1000


def hand_placement(poses: Doubles) -> tuple[Doubles, Doubles]:
    """The (poses, 3, 3) turns from the hand's axes to the camera's, and the wrist's places."""
    inwards, forwards, sideways = poses[:, TURN].T
    turn = rotation(2, sideways) @ rotation(0, -forwards) @ rotation(1, inwards)
    return turn, _USUAL_WRIST + poses[:, WRIST]


def right_arm(hand: Anatomy, poses: Doubles) -> Doubles:
    """(poses, limbs, 2, 4): the hand, the forearm and the upper arm."""
    turn, wrist = hand_placement(poses)
    flesh = hand.flesh(poses)
    centres = flesh[..., :3].reshape(len(poses), -1, 3) @ turn.transpose(0, 2, 1) + wrist[:, None]
    flesh[..., :3] = centres.reshape(flesh[..., :3].shape)

    elbow = _elbow(wrist, poses[:, ELBOW])
    upper_arm = np.stack([np.broadcast_to(_SHOULDER, elbow.shape), elbow], axis=1)
    parts = [flesh, limbs(balls(upper_arm, [0.048, 0.036 * hand.girth]))]
    # Two limbs side by side make the wrist flat, and twist with the hand.
    across = unit_across(turn[:, :, 0], unit(wrist - elbow))
    for side in (-0.009, 0.009):
        forearm = np.stack([wrist + side * hand.girth * across, elbow], axis=1)
        parts.append(limbs(balls(forearm, np.array([0.019, 0.033]) * hand.girth)))
    return np.concatenate(parts, axis=1)


def _elbow(wrist: Doubles, swing: Doubles) -> Doubles:
    """Where both bones keep their length, hanging down and swung outwards by `swing`."""
    distance = length(wrist - _SHOULDER)
    axis = unit(wrist - _SHOULDER)
    along = (distance**2 + _UPPER_ARM**2 - _FOREARM**2) / (2 * distance)
    aside = np.sqrt((_UPPER_ARM**2 - along**2).clip(0))
    hanging = np.stack([np.sin(swing + 0.15), -np.cos(swing + 0.15), np.full_like(swing, 0.6)], 1)
    return _SHOULDER + along * axis + aside * unit_across(hanging, axis)
