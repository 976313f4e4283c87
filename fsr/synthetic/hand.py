"""A right hand: its bones, its flesh, and where a pose puts them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fsr.core.arrays import Doubles
from fsr.synthetic.geometry import balls, length, limbs, unit, unit_across
from fsr.synthetic.pose import FINGERS, INDEX, THUMB

# A hand 192 mm long. A digit's last bone ends at the centre of its rounded tip.
_KNUCKLES = np.array([[-27, 88, 0], [-6, 91, 2], [13, 86, 0], [30, 77, -3]]) / 1000
_FINGER_BONES = np.array([[43, 25, 16], [47, 29, 17], [44, 27, 17], [35, 20, 15]]) / 1000
_FINGER_RADII = np.outer([1, 1, 0.95, 0.86], [11.6, 10, 8.8, 7.8]) / 1000
_THUMB_BASE = np.array([-19, 21, -8]) / 1000
_THUMB_BONES = np.array([45, 33, 23]) / 1000
_THUMB_RADII = np.array([18, 13.5, 11, 9.3]) / 1000
_WRIST_HALF_WIDTH = 0.014
_HEEL_RADIUS = 0.017
_KNUCKLE_RADIUS = 0.013
_PALM_SURFACE = 0.016

_LEAST_ANGLES = np.radians([-30, -20, -4, -4])
_MOST_ANGLES = np.radians([30, 92, 110, 75])
# The thumb curls in one plane, arching this way, with each bone turned by a share of the curl.
_THUMB_ARCH = np.array([-0.7, -0.45, -0.5])
_THUMB_CURLS = np.radians(np.linspace(125, 0, 26))
_THUMB_SHARES = np.array([0, 0.45, 1])
_FLESH_GIVES = 0.0015
_LONGEST_SLIDE = 0.006


@dataclass(frozen=True, eq=False)
class Anatomy:
    """One person's measurements, in metres. Methods work in the hand's axes, on many poses."""

    size: float
    girth: float
    knuckles: Doubles
    finger_bones: Doubles
    thumb_bones: Doubles

    @classmethod
    def drawn(cls, size: float, girth: float, rng: np.random.Generator) -> Self:
        """A hand of this size and thickness (1 is average) with proportions of its own."""
        breadth, fingers, thumb = 1 + rng.uniform(-0.05, 0.05, 3)
        each_finger = 1 + rng.uniform(-0.025, 0.025, (4, 1))
        return cls(
            size,
            size * girth,
            _KNUCKLES * size * [girth * breadth, 1, 1],
            _FINGER_BONES * size * fingers * each_finger,
            _THUMB_BONES * size * (fingers + thumb) / 2,
        )

    @property
    def thumb_base(self) -> Doubles:
        return _THUMB_BASE * self.size

    @property
    def thumb_radii(self) -> Doubles:
        return _THUMB_RADII * self.girth

    def fingers(self, poses: Doubles) -> Doubles:
        """(poses, 4 fingers, 4 joints from knuckle to tip, 4) balls."""
        angles = poses[:, FINGERS].reshape(-1, 4, 4).clip(_LEAST_ANGLES, _MOST_ANGLES)
        sideways, forwards = np.sin(angles[..., 0]), np.cos(angles[..., 0])
        radii = _FINGER_RADII * self.girth
        lowest_tip = self.knuckles[:, 2] - _PALM_SURFACE * self.girth - radii[:, -1]
        joints = np.empty((len(poses), 4, 4, 3))
        joints[:, :, 0] = self.knuckles
        bend = np.zeros_like(sideways)
        for bone, reach in enumerate(self.finger_bones.T):
            start, end = joints[:, :, bone], joints[:, :, bone + 1]
            # A finger that curls back stops on the palm.
            room = ((lowest_tip - start[..., 2]) / reach).clip(0, 1)
            bend = np.minimum(bend + angles[..., bone + 1], np.pi + np.arcsin(room))
            along = reach * np.cos(bend)
            end[..., 0] = start[..., 0] + along * sideways
            end[..., 1] = start[..., 1] + along * forwards
            end[..., 2] = start[..., 2] - reach * np.sin(bend)
        return balls(joints, radii)

    def thumb(self, poses: Doubles, fingers: Doubles) -> Doubles:
        """(poses, 4 joints from base to tip, 4) balls, slid off any finger that is in the way."""
        obstacles = _with_midpoints(fingers).reshape(len(poses), -1, 4)
        thumb = self._thumb_reaching(poses[:, THUMB])
        every = np.arange(len(poses))
        for _ in range(5):
            probes = _with_midpoints(thumb[:, 1:])[:, 1:]
            apart = probes[:, :, None, :3] - obstacles[:, None, :, :3]
            touching = probes[:, :, None, 3:] + obstacles[:, None, :, 3:] - _FLESH_GIVES
            overlap = (touching - length(apart)).reshape(len(poses), -1)
            deepest = overlap.argmax(axis=1)
            depth = overlap[every, deepest, None].clip(0, _LONGEST_SLIDE)
            if depth.max() < _FLESH_GIVES / 2:
                break
            away = unit(apart.reshape(len(poses), -1, 3)[every, deepest])
            thumb = self._thumb_reaching(thumb[:, -1, :3] + depth * away)
        return thumb

    def flesh(self, poses: Doubles) -> Doubles:
        """(poses, limbs, 2, 4): the digits, the palm, and the muscle and web between them."""
        fingers = self.fingers(poses)
        thumb = self.thumb(poses, fingers)
        palm_centre = np.array([-0.004 * self.size, 0.036 * self.size, -0.004, 0.016 * self.girth])
        index_side = 0.8 * fingers[:, INDEX, 0] + 0.2 * thumb[:, 0]
        web = np.stack([np.broadcast_to(palm_centre, index_side.shape), thumb[:, 1], index_side], 1)
        parts = [
            limbs(fingers).reshape(len(poses), -1, 2, 4),
            limbs(thumb),
            limbs(web),
            np.broadcast_to(self._palm, (len(poses), *self._palm.shape)),
        ]
        return np.concatenate(parts, axis=1)

    @cached_property
    def _palm(self) -> Doubles:
        """Overlapping limbs fanned from the wrist to the knuckles, and a pad on either edge."""
        knuckles = _with_midpoints(balls(self.knuckles, _KNUCKLE_RADIUS * self.girth))
        heel = np.zeros_like(knuckles)
        heel[:, 0] = np.linspace(-1, 1, len(heel)) * _WRIST_HALF_WIDTH * self.girth
        heel[:, 3] = _HEEL_RADIUS * self.girth
        scale = [self.girth, self.size, self.size, self.girth]
        outer_pad = np.array([[22, 26, -7, 16], [30, 62, -4, 13]]) / 1000 * scale
        inner_pad = np.array([np.append(self.thumb_base, self.thumb_radii[0]), knuckles[0]])
        return np.array([*np.stack([heel, knuckles], axis=1), outer_pad, inner_pad])

    def _thumb_reaching(self, tips: Doubles) -> Doubles:
        """The thumb curled just enough to end at `tips`, or pointing at those beyond reach."""
        offsets = tips - self.thumb_base
        curls = np.interp(length(offsets)[:, 0], self._thumb_reaches, _THUMB_CURLS)
        # Joints in the plane of the curl, as complex numbers, turned to put the tip on the axis.
        flat = np.zeros((len(tips), 4, 1), complex)
        flat[:, 1:, 0] = self._curled_thumb(curls)
        flat *= np.exp(-1j * np.angle(flat[:, -1:]))
        axes = unit(offsets)[:, None]
        joints = self.thumb_base + flat.real * axes + flat.imag * unit_across(_THUMB_ARCH, axes)
        return balls(joints, self.thumb_radii)

    @cached_property
    def _thumb_reaches(self) -> Doubles:
        return np.abs(self._curled_thumb(_THUMB_CURLS)[:, -1])

    def _curled_thumb(self, curls: Doubles) -> np.ndarray:
        return (self.thumb_bones * np.exp(-1j * curls[:, None] * _THUMB_SHARES)).cumsum(axis=1)


def _with_midpoints(chain: Doubles) -> Doubles:
    """(..., n, 4) balls with one more halfway between each two."""
    finer = np.empty((*chain.shape[:-2], 2 * chain.shape[-2] - 1, 4))
    finer[..., ::2, :] = chain
    finer[..., 1::2, :] = (chain[..., :-1, :] + chain[..., 1:, :]) / 2
    return finer
