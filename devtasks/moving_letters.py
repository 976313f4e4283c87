"""Synthetic takes of ASL's J and Z, made by moving still hands along the letters' paths.

Points are (21, 3) as a camera sees a right hand: x right, y down, z away. Lengths are in palms.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from fsr.core.arrays import Floats

FPS = 30
_WRIST, _INDEX_KNUCKLE, _MIDDLE_KNUCKLE, _LITTLE_KNUCKLE = 0, 5, 9, 17
_HOLD, _SECONDS = (0.1, 0.4), (0.45, 1.5)


def drawn_j(still: Floats, random: np.random.Generator) -> Floats:
    """The little finger of an I dips and hooks inwards, as the forearm turns the palm back."""
    twist, lean, bow = (np.radians(random.uniform(*of)) for of in ((40, 170), (10, 100), (0, 60)))
    turns = [
        (0, 0, 0),
        (0.15 * twist, bow, 0.4 * lean),
        (0.6 * twist, 0.8 * bow, lean),
        (twist, bow * random.uniform(-0.3, 0.5), lean * random.uniform(0.3, 1)),
    ]
    down, inwards = random.uniform(0.1, 1.8), random.uniform(-0.2, 1.5)
    places = [
        (0, 0),
        (0, 0.6 * down),
        (0.4 * inwards, down),
        (inwards, down * random.uniform(0.2, 1)),
    ]
    return _moved(still, np.array(turns), np.array(places), random, stops=False)


def drawn_z(still: Floats, random: np.random.Generator) -> Floats:
    """The index finger draws a Z as the signer reads it. The arm and the wrist share the work."""
    width = random.uniform(0.7, 2)
    corners = np.array([(0, 0), (-1, 0), (0, 1), (-1, 1)]) + random.normal(0, 0.1, (4, 2))
    corners *= width, width * random.uniform(0.5, 1.1)
    by_wrist = random.uniform(0, 0.6)
    # The fingertip is about two palms from the wrist.
    sideways, forwards = (by_wrist * (corners - corners.mean(axis=0)) / 2).T
    turns = np.column_stack([np.zeros(4), random.uniform(0, 0.6) + 1.5 * forwards, sideways])
    return _moved(still, turns, (1 - by_wrist) * corners, random, stops=True)


def _moved(
    still: Floats, turns: np.ndarray, places: np.ndarray, random: np.random.Generator, stops: bool
) -> Floats:
    """Through key poses. A turn is a twist of the forearm, a bow to the camera, and a lean."""
    hand = still - still[_WRIST]
    hand[:, 0] *= np.sign(hand[_INDEX_KNUCKLE, 0] - hand[_LITTLE_KNUCKLE, 0]) or 1
    last = len(turns) - 1
    progress = np.linspace(0, 1, round(FPS * random.uniform(*_SECONDS)))
    keys = last * progress
    keys = keys // 1 + _eased(keys % 1) if stops else last * _eased(progress)
    keys = np.pad(keys, (FPS * random.uniform(*_HOLD, 2)).astype(int), "edge")
    twist, bow, lean = PchipInterpolator(range(last + 1), turns)(keys).T
    rotations = Rotation.from_euler("yxz", np.column_stack([-twist, bow, lean])).as_matrix()
    way = np.pad(PchipInterpolator(range(last + 1), places)(keys), [(0, 0), (0, 1)])
    palm = np.linalg.norm(hand[_MIDDLE_KNUCKLE])
    return (hand @ rotations.transpose(0, 2, 1) + palm * way[:, None]).astype(np.float32)


def _eased(progress: np.ndarray) -> np.ndarray:
    return progress**2 * (3 - 2 * progress)
