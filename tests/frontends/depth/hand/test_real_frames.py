import cv2
import numpy as np
import pytest

from fsr.corpus.camera import KINECT1, Camera
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker

SR305 = Camera(476.007, (313.683, 242.755))
UPRIGHT = "20210326-231615"


def read(path, unit):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED) * np.float32(unit)


@pytest.mark.parametrize(("cut", "folder", "count"), [("paper", UPRIGHT, 11), ("arm", "*", 19)])
def test_sr305_gives_a_whole_hand_and_no_more(real_data, cut, folder, count):
    paths = sorted(real_data.glob(f"sr305/{folder}/*.png"))
    assert len(paths) == count
    for path in paths:
        points = (
            HandTracker(SR305, HandSettings(forearm_cut=cut)).cloud(read(path, 0.000125)).points
        )
        length = np.linalg.norm(points[:, None, :2] - points[:, :2], axis=2).max()
        assert 0.13 < length < 0.22, path


def test_sr305_without_the_arm_has_no_hand(real_data, hand_mask):
    paths = sorted(real_data.glob(f"sr305/{UPRIGHT}/*.png"))
    assert paths
    for path in paths:
        depth = read(path, 0.000125)
        depth[:, : np.nonzero(hand_mask(depth, SR305))[1].max() + 5] = 0
        assert hand_mask(depth, SR305) is None, path


@pytest.mark.parametrize("cut", ["paper", "arm"])
def test_asl_crops_all_have_a_hand(real_data, cut):
    paths = sorted(real_data.glob("asl-dataset5/A/*/*0.png"))
    assert len(paths) == 720
    for path in paths:
        cloud = HandTracker(KINECT1, HandSettings(forearm_cut=cut)).cloud(read(path, 0.001))
        assert len(cloud.points) > 300, path


@pytest.mark.parametrize("turns", range(4))
def test_sr305_keeps_its_palm_whichever_way_the_arm_runs(real_data, turns):
    depth = np.rot90(read(real_data / "sr305/20210326-230536/170.png", 0.000125), turns)
    assert HandTracker(SR305, HandSettings()).segment(depth).palm_radius > 40
