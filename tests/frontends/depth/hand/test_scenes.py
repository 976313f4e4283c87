"""What a real scene holds besides the hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fsr.corpus.camera import KINECT2, Camera
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker, hand_clouds
from fsr.synthetic import session, spell


def desk(depth):
    """Lay a desk 0.2 m below the camera, from the frame's bottom edge to 0.75 m away."""
    below_horizon = np.arange(1, 213, dtype=np.float32)[:, None]
    distance = 0.2 * 365.7 / below_horizon
    depth[212:] = np.where(distance < 0.75, distance, depth[212:])
    return depth


@pytest.mark.parametrize("side", [1, 3, 12])
@pytest.mark.parametrize("distance", [0.3, 0.6, 0.74, 0.8])
def test_a_near_speck_changes_nothing(drawing, hand_mask, side, distance):
    depth = drawing.frame()
    depth[60 : 60 + side, 90 : 90 + side] = distance
    depth[150 : 150 + side, 210 : 210 + side] = distance
    assert_array_equal(hand_mask(depth), hand_mask(drawing.frame()))


@pytest.mark.parametrize("distance", [0.4, 0.73, 0.78])
def test_a_speck_before_the_hand_costs_only_its_own_pixels(drawing, hand_mask, distance):
    depth = drawing.frame()
    depth[177:183, 168:174] = distance
    assert np.sum(hand_mask(depth) != hand_mask(drawing.frame())) <= 36


def test_salt_noise(drawing, hand_mask):
    rng = np.random.default_rng(0)
    depth = drawing.frame()
    noisy = rng.random(depth.shape) < 0.01
    depth[noisy] = rng.uniform(0.2, 0.8, noisy.sum())
    clean = hand_mask(drawing.frame())
    assert np.sum(hand_mask(depth) != clean) < 0.05 * clean.sum()


@pytest.mark.parametrize("shape", [(424, 512), (1, 1), (2, 700), (0, 0)])
@pytest.mark.parametrize("value", [0, 1.0, np.nan])
def test_an_empty_frame_or_a_wall_has_no_hand(hand_mask, shape, value):
    assert hand_mask(np.full(shape, value, np.float32)) is None


@pytest.mark.parametrize("distance", [0.9, 1.1, 1.3])
def test_a_face_and_a_torso_are_no_hand(drawing, hand_mask, distance):
    assert hand_mask(drawing.body(distance)) is None
    assert hand_mask(desk(drawing.body(distance))) is None


def test_a_desk_before_the_signer(drawing, hand_mask):
    assert_array_equal(hand_mask(desk(drawing.frame())), hand_mask(drawing.frame()))


def test_a_chest_within_the_depth_threshold_is_left_out(drawing, hand_mask):
    close = drawing.body()
    close[100:, 100:350] = 0.87
    assert_array_equal(hand_mask(drawing.frame(behind=close)), hand_mask(drawing.frame()))


def test_an_arm_that_is_nearest_at_the_bottom_edge(drawing, hand_mask):
    depth = drawing.frame(shift=(130, 0))
    depth[385:][drawing.part("forearm", shift=(130, 0))[385:]] = 0.795
    assert hand_mask(depth)[drawing.part("fingers", shift=(130, 0))].mean() > 0.95


def test_a_synthetic_hand_that_enters_late_and_leaves_early():
    recording = session("AB UL")
    seen = np.array([cloud is not None for cloud in hand_clouds(recording, HandSettings())])
    (first, lowered), (raised, last) = recording.spans
    assert seen[first:lowered].all()
    assert seen[raised:last].all()
    assert not seen[[0, (lowered + raised) // 2, -1]].any()


@given(st.integers(0, 2**32), st.sampled_from(["paper", "arm"]), st.sampled_from([40, 365, 900]))
def test_any_frames_give_finite_clouds_or_none(seed, cut, focal_length):
    rng = np.random.default_rng(seed)
    tracker = HandTracker(Camera(focal_length), HandSettings(forearm_cut=cut))
    for _ in range(4):
        depth = np.zeros(rng.integers(1, 200, 2), np.float32)
        for top, left, rows, columns in rng.integers(0, 90, (8, 4)):
            depth[top : top + rows, left : left + columns] = rng.uniform(0.6, 0.9)
        cloud = tracker.cloud(depth)
        assert cloud is None or np.isfinite([cloud.points, cloud.normals]).all()


def test_the_frame_is_not_changed(drawing):
    depth = drawing.frame()
    HandTracker(KINECT2, HandSettings(forearm_cut="arm")).cloud(depth)
    assert_array_equal(depth, drawing.frame())


@pytest.mark.parametrize("wrist", [(0, -0.085), (0, -0.15), (0.1, -0.085)])
def test_a_hand_just_before_the_face_or_chest_is_found(monkeypatch, wrist):
    monkeypatch.setattr("fsr.synthetic.body._USUAL_WRIST", np.array([*wrist, 0.817]))
    clouds = list(hand_clouds(spell("PLN"), HandSettings(forearm_cut="arm")))
    assert all(clouds)
    centres = np.array([cloud.points.mean(axis=0) for cloud in clouds])
    assert np.mean(np.linalg.norm(centres - (*wrist, 0.817), axis=1) < 0.15) > 0.9
