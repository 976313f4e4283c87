"""Run the two networks: one finds palms in a picture, the other the landmarks in a crop."""

import math
import os
import platform
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.extras import import_extra
from fsr.frontends.landmarks.tracking.crops import Crop, around_palm
from fsr.frontends.landmarks.tracking.weights import find_model, not_a_model, read_weights

Network = Callable[[np.ndarray], Sequence[Floats]]
"""From a square RGB picture of uint8 to the network's outputs."""

PALM_SIDE, LANDMARK_SIDE = 192, 224
_SAME_PALM = 0.3
"""Boxes that overlap by this share of their union show one palm."""
_DEPTH_SCALE = np.array([1, 1, 0.4], np.float32)
_STANDARD_ERROR = threading.Lock()


def _anchors(cells: int, each: int) -> np.ndarray:
    middles = (np.arange(cells) + 0.5) * PALM_SIDE / cells
    return (middles + 1j * middles[:, None]).repeat(each)


ANCHORS = np.concatenate([_anchors(24, 2), _anchors(12, 6)])
"""The point of the palm network's picture from which each of its boxes is measured."""


@dataclass(frozen=True, slots=True)
class HandNetworks:
    """For one thread at a time. `least` is the probability that a find must have."""

    palm: Network
    landmarks: Network

    def find_palms(self, rgb: np.ndarray, least: float = 0.5, view: float = 1.0) -> list[Crop]:
        """A crop for each likely hand, the surest first, in a `view` so many pictures wide."""
        height, width = rgb.shape[:2]
        scale = view * max(height, width) / PALM_SIDE
        corner = complex(width, height) / 2 - scale * PALM_SIDE * (0.5 + 0.5j)
        matrix = np.array([[scale, 0, corner.real], [0, scale, corner.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        boxes, logits = self.palm(cv2.warpAffine(rgb, matrix, (PALM_SIDE, PALM_SIDE), None, flags))
        found = np.flatnonzero(logits > math.log(least / (1 - least)))
        # Each row: the centre, the size, and seven points, of which 0 and 2 give the direction.
        rows = boxes.reshape(-1, 18)[found].view(np.complex64)
        places = corner + scale * (rows[:, [0, 2, 4]] + ANCHORS[found, None])
        scores = 1 / (1 + np.exp(-logits.ravel()[found]))
        return _merge_palms(places, scale * rows[:, 1].real, scores)

    def find_landmarks(self, rgb: np.ndarray, crop: Crop, least: float = 0.5) -> Floats | None:
        """(21, 3) pixels of the hand in the crop, if it holds one."""
        points, presence, *_ = self.landmarks(crop.cut(rgb, LANDMARK_SIDE))
        if presence.item() < least:
            return None
        return crop.place(points.reshape(21, 3) / (LANDMARK_SIDE * _DEPTH_SCALE))


def open_networks(hand_model: Path | None = None) -> HandNetworks:
    """From the file that is named, here or by `FSR_HAND_MODEL`, or that `get-hand-model` wrote."""
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        raise FsrError(
            "Hands are found in pictures by LiteRT, which has no build for Intel Macs. "
            "Use fsr's Docker image, or run `fsr landmarks` on another computer."
        )
    import_extra("ai_edge_litert.interpreter", "webcam", "Hands are found in pictures by LiteRT")
    weights = read_weights(path := find_model(hand_model))
    try:
        return HandNetworks(
            _load(weights.palm, PALM_SIDE, [18 * len(ANCHORS), len(ANCHORS)]),
            _load(weights.landmarks, LANDMARK_SIDE, [63, 1]),
        )
    except (ValueError, RuntimeError) as error:
        raise not_a_model(path) from error


def _load(weights: bytes, side: int, output_sizes: list[int]) -> Network:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=weights, num_threads=1)
    with _silenced():
        interpreter.allocate_tensors()
    (given,), outputs = interpreter.get_input_details(), interpreter.get_output_details()[:2]
    sizes = [one["shape"].prod() for one in (given, *outputs)]
    if sizes != [3 * side**2, *output_sizes]:
        raise ValueError("another network")
    picture = interpreter.tensor(given["index"])

    def run(rgb: np.ndarray) -> list[Floats]:
        np.multiply(rgb, np.float32(1 / 255), out=picture()[0])
        interpreter.invoke()
        return [interpreter.get_tensor(one["index"]) for one in outputs]

    return run


@contextmanager
def _silenced() -> Iterator[None]:
    """LiteRT announces itself on the process's standard error, and has no switch for that."""
    with _STANDARD_ERROR, Path(os.devnull).open("wb") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _merge_palms(places: np.ndarray, sizes: np.ndarray, scores: np.ndarray) -> list[Crop]:
    """Weighted non-maximum suppression of square boxes."""
    crops = []
    left = np.argsort(-scores)
    left = left[sizes[left] > 0]
    while len(left):
        offsets, size = places[left, 0] - places[left[0], 0], sizes[left[0]]
        reach, most = (sizes[left] + size) / 2, np.minimum(sizes[left], size)
        shared = (reach - abs(offsets.real)).clip(0, most) * (reach - abs(offsets.imag)).clip(
            0, most
        )
        is_same = shared > _SAME_PALM * (sizes[left] ** 2 + size**2 - shared)
        same, left = left[is_same], left[~is_same]
        shares = scores[same] / scores[same].sum()
        centre, wrist, knuckle = (shares @ places[same]).tolist()
        crops.append(around_palm(centre, float(shares @ sizes[same]), wrist, knuckle))
    return crops
