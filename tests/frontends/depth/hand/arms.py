"""Arms whose forearm is broader than the hand, drawn to scale."""

from dataclasses import dataclass

import cv2
import numpy as np

from fsr.corpus.camera import Camera

CAMERA = Camera(475.0)
# Widths by the distance from the fingertips, in centimetres. The last is the wrist's.
HANDS = {
    "edge-on": {0: 1, 1: 3, 6: 5, 16: 5, 18: 4.5},
    "fist": {0: 3, 2: 6.5, 7: 6.5, 10: 4.5},
    "finger": {0: 1.8, 7: 2, 9: 6.5, 14: 6.5, 17: 4.5},
    "flat": {0: 2, 3: 6.5, 9: 7.5, 14: 9, 19: 5},
}


@dataclass(frozen=True)
class Arm:
    hand: str = "edge-on"
    degrees: float = 0
    """Anticlockwise from upright."""
    lean: float = 0
    """Metres by which the fingertips are behind the elbow."""
    distance: float = 0.6
    elbow: float = 8
    forearm: float = 26
    sleeve: bool = False
    shift: tuple[int, int] = (0, 0)
    is_round: bool = True
    upper_arm: bool = False

    def draw(self):
        """The depth before a wall, the hand's mask, and centimetres past the wrist."""
        places, widths = map(list, zip(*HANDS[self.hand].items(), strict=True))
        wrist, length = places[-1], places[-1] + self.forearm
        places += [wrist + 1, length]
        widths += [self.elbow if self.sleeve else widths[-1], self.elbow]
        rows, columns = np.indices((480, 640)) - np.add((240, 320), self.shift)[:, None, None]
        sine, cosine = np.sin(np.radians(self.degrees)), np.cos(np.radians(self.degrees))
        down = (rows * cosine + columns * sine) * 100 / CAMERA.focal_length
        axis = self.distance / (1 + self.lean * down / length)
        along, pitch = down * axis + length / 2, 100 * axis / CAMERA.focal_length
        across = (columns * cosine - rows * sine) * pitch
        room = np.interp(along, places, widths, 0, 0) ** 2 / 4 - across**2
        surface = axis - self.is_round * np.sqrt(np.maximum(room, 0)) / 100
        depth = np.full((480, 640), 2.0)
        if self.upper_arm:  # It runs sideways and back from the elbow, to a torso.
            depth[across > 25] = self.distance - self.lean / 2 + 0.33
            is_upper = (abs(along - length + 4) < 4.5) & (across > 0) & (across <= 25)
            depth[is_upper] = (self.distance - self.lean / 2 + 0.013 * across)[is_upper]
        depth = np.where(room > 0, surface, depth).astype(np.float32)
        opened = cv2.morphologyEx(np.uint8(room > 0), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        return depth, (opened > 0) & (along < wrist), along - wrist
