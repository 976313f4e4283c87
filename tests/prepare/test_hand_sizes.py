import numpy as np
import pytest

from fsr.synthetic import spell
from tests.frontends.depth.hand.arms import Arm
from tests.prepare.corpora import HEADER


def corpus(folder, stacks, toml):
    rows = ""
    for take, stack in enumerate(stacks):
        np.save(folder / f"{take}.npy", np.rint(np.multiply(stack, 1000)).astype(np.uint16))
        rows += f"{take}.npy,I,AB,{'train' if take else 'test'}\n"
    (folder / "manifest.csv").write_text(HEADER + rows)
    (folder / "corpus.toml").write_text(toml)
    return folder


def only_the_arm(takes, **shape):
    arms = (Arm("flat", distance=0.6 + take / 100, **shape).draw()[0] for take in range(takes))
    return [[np.where(arm < 1, arm + step / 1000, 0) for step in range(2)] for arm in arms]


@pytest.mark.parametrize("focal_length", [120, 160, 240, 800])
def test_a_hand_that_is_too_large_or_small_fails(fsr, tmp_path, focal_length):
    stacks = [list(spell("BL", take=take).frames())[::8] for take in range(3)]
    outcome = fsr("check --corpus", corpus(tmp_path, stacks, f"camera.{focal_length=}"))
    assert outcome.status == 1
    assert "signer I" in outcome.out + outcome.err and "focal_length" in outcome.out + outcome.err


def test_one_recording_in_another_unit_is_named(fsr, tmp_path):
    stacks = [np.array(list(spell("AB", take=take).frames())[::4]) for take in range(4)]
    stacks[2] *= 2
    outcome = fsr("check --corpus", corpus(tmp_path, stacks, ""))
    assert outcome.status == 1 and "1 recording: 2.npy" in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("forearm", "focal_length", "status"), [(22, 475, 0), (2, 475, 0), (2, 210, 1)]
)
def test_41_cm_pass_for_a_segmented_forearm_but_not_for_a_hand(
    fsr, tmp_path, forearm, focal_length, status
):
    toml = f"segmented = true\ncamera.{focal_length=}"
    stacks = only_the_arm(3, forearm=forearm, elbow=5, degrees=40)
    outcome = fsr("check --corpus", corpus(tmp_path, stacks, toml))
    assert (outcome.status, "cm long" in outcome.out) == (status, bool(status))


def test_a_hand_that_points_down_passes(fsr, tmp_path):
    folder = corpus(tmp_path, only_the_arm(3, degrees=180, elbow=6), "camera.focal_length = 475")
    assert fsr("check --corpus", folder).status == 0
