import cv2
import numpy as np
import pytest

from fsr.corpus.camera import KINECT2
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker


class Drawing:
    """A flat arm at 0.8 m before a Kinect 2, where a pixel is 2.2 mm."""

    palm = (180, 170)
    radius = 20

    def part(self, name, degrees=0, shift=(0, 0)):
        """A mask. The arm points up, or is turned anticlockwise about the palm."""
        mask = np.zeros((424, 512), np.uint8)
        row, column = self.palm
        if name == "palm":
            cv2.circle(mask, (column, row), self.radius, 1, cv2.FILLED)
        elif name == "fingers":
            for left in (-15, -3, 9):
                mask[row - 58 : row, column + left : column + left + 7] = 1
        else:
            mask[row : row + 130, column - 11 : column + 12] = 1
        motion = cv2.getRotationMatrix2D((column, row), degrees, 1)
        motion[:, 2] += shift[::-1]
        return cv2.warpAffine(mask, motion, (512, 424), flags=cv2.INTER_NEAREST).astype(bool)

    def body(self, distance=1.1):
        """A torso and a head before a wall."""
        depth = np.full((424, 512), 2.5, np.float32)
        depth[190:, 200:350] = distance
        cv2.ellipse(depth, (275, 150), (25, 38), 0, 0, 360, distance - 0.05, cv2.FILLED)
        return depth

    def frame(self, degrees=0, shift=(0, 0), behind=None):
        depth = self.body() if behind is None else behind.copy()
        depth[self.part("forearm", degrees, shift)] = 0.82
        depth[self.part("palm", degrees, shift)] = 0.81
        depth[self.part("fingers", degrees, shift)] = 0.8
        return depth


@pytest.fixture(scope="session")
def drawing():
    return Drawing()


@pytest.fixture(scope="session")
def hand_mask():
    """The hand that a new tracker finds, as a mask of the whole frame; None if it finds none."""

    def find(depth, camera=KINECT2, **settings):
        found = HandTracker(camera, HandSettings(**settings)).segment(depth)
        if found is None:
            return None
        mask = np.zeros(depth.shape, bool)
        (top, left), (rows, columns) = found.offset, found.hand.shape
        mask[top : top + rows, left : left + columns] = found.hand & (found.depth > 0)
        return mask

    return find
