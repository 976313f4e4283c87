"""A simulated webcam and hand tracker."""

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.synthetic.body import hand_placement
from fsr.synthetic.hand import Anatomy

FRAME_SIZE = (640, 480)
_FOCAL_LENGTH = 525
# In pixels, of x, y and z. A tracker only estimates z.
_NOISE = (0.6, 0.6, 1.5)


def track_hand(hand: Anatomy, poses: Doubles, rng: np.random.Generator) -> Floats:
    """(poses, 21, 3) pixels in MediaPipe's order, NaN while the hand is out of the picture."""
    fingers = hand.fingers(poses)
    joints = [np.zeros((len(poses), 1, 4)), hand.thumb(poses, fingers), fingers.reshape(-1, 16, 4)]
    turn, wrist = hand_placement(poses)
    points = np.concatenate(joints, axis=1)[..., :3] @ turn.mT + wrist[:, None]
    depth = points[..., 2:]
    pixels = np.divide(FRAME_SIZE, 2) - _FOCAL_LENGTH * points[..., :2] / depth
    relief = _FOCAL_LENGTH * (depth / depth[:, :1] - 1)
    landmarks = np.concatenate([pixels, relief], axis=2) + rng.normal(0, _NOISE, points.shape)
    centres = pixels.mean(axis=1)
    landmarks[((centres < 0) | (centres > FRAME_SIZE)).any(axis=1)] = np.nan
    return landmarks.astype(np.float32)
