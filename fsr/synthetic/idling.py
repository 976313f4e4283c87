"""What a hand does while it is not spelling."""

from typing import Literal

import numpy as np

from fsr.core.arrays import Doubles
from fsr.synthetic.alphabet import OPEN, RELAXED
from fsr.synthetic.pose import TURN, WRIST
from fsr.synthetic.signers import Scatter, Signer

Idling = Literal["resting", "waving", "fidgeting"]

_LOOSENESS = Scatter(flexion=7, spread=2, thumb=8, turn=(12, 10, 10), wrist=10)
# Degrees: the least and the most by which a hand at rest is turned, tipped and tilted.
_REST_TURNS = np.radians([[-30, -10, -30], [150, 150, 70]])
_WAVE_METRES, _WAVE_DEGREES, _WAVE_HERTZ = (0.03, 0.09), 20, (1.2, 2.4)
_UNSTEADINESS = 0.05


def idle_poses(
    kind: Idling, signer: Signer, frames: int, fps: float, rng: np.random.Generator
) -> Doubles:
    """A fidgeting hand takes another idle pose in every frame."""
    if kind == "fidgeting":
        return np.array([_pose(frame % 3 == 0, signer, rng) for frame in range(frames)])
    poses = np.tile(_pose(kind == "waving", signer, rng), (frames, 1))
    if kind == "waving":
        swing = np.sin(2 * np.pi * rng.uniform(*_WAVE_HERTZ) * np.arange(frames) / fps)
        poses[:, WRIST.start] -= rng.uniform(*_WAVE_METRES) * swing
        poses[:, TURN.stop - 1] += np.radians(_WAVE_DEGREES) * swing
    return poses + _UNSTEADINESS * np.array([_LOOSENESS.draw(rng) for _ in poses])


def _pose(is_open: bool, signer: Signer, rng: np.random.Generator) -> Doubles:
    pose = (OPEN if is_open else RELAXED).pose(signer.hand, signer.posture + _LOOSENESS.draw(rng))
    if not is_open:
        pose[TURN] += rng.uniform(*_REST_TURNS) * rng.random()
    return pose
