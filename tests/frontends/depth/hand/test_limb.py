"""A forearm that is broader than the hand is not taken for it."""

import numpy as np
import pytest

from tests.frontends.depth.hand.arms import CAMERA, HANDS, Arm

VARIANTS = [
    {},
    {"is_round": False},
    {"degrees": 15, "distance": 1.0},
    {"lean": 0.2},
    {"elbow": 10},
    {"forearm": 20},
    {"sleeve": True},
    {"shift": (110, 0)},
    {"upper_arm": True},
]


def assert_the_hand_is_found(hand_mask, arm, cut):
    depth, hand, past_wrist = arm.draw()
    found = hand_mask(depth, CAMERA, forearm_cut=cut)
    assert found[hand].mean() > 0.8
    assert past_wrist[found].max() < 5


@pytest.mark.parametrize("cut", ["paper", "arm"])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_elbow_of_an_upright_forearm_is_no_palm(hand_mask, cut, variant):
    for hand in HANDS:
        assert_the_hand_is_found(hand_mask, Arm(hand, **variant), cut)


@pytest.mark.parametrize("degrees", [50, 90, 180, 270])
@pytest.mark.parametrize("upper_arm", [False, True])
def test_nor_is_it_when_the_arm_is_turned(hand_mask, degrees, upper_arm):
    assert_the_hand_is_found(hand_mask, Arm(degrees=degrees, upper_arm=upper_arm), "arm")


@pytest.mark.parametrize("degrees", [0, 90, 180])
@pytest.mark.parametrize("forearm", [14, 20])
def test_a_palm_is_not_given_up_for_a_forearm_that_ends_in_the_air(hand_mask, degrees, forearm):
    assert_the_hand_is_found(hand_mask, Arm("flat", degrees, elbow=6, forearm=forearm), "arm")


def test_noise_and_dropouts_do_not_hide_the_hand(hand_mask):
    depth, hand, past_wrist = Arm().draw()
    random = np.random.default_rng(0)
    depth += random.normal(0, 0.002, depth.shape)
    depth[random.random(depth.shape) < 0.03] = 0
    found = hand_mask(depth, CAMERA)
    assert found[hand].mean() > 0.8 and past_wrist[found].max() < 5
