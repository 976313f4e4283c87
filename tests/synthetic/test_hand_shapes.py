import numpy as np
import pytest

from fsr.synthetic import spell
from fsr.synthetic.alphabet import LETTERS, Touch
from fsr.synthetic.geometry import limbs
from fsr.synthetic.pose import INDEX, MIDDLE, POSE_SIZE
from fsr.synthetic.signers import STYLES, draw_signer

PEOPLE = [(name, seed) for name in STYLES if not STYLES[name].like for seed in (0, 1)]


def digits(letter, name, seed):
    """(4 fingers, 4 joints, 4) and (4 joints, 4) balls of one take, in millimetres."""
    hand = draw_signer(name, seed).hand
    pose = spell(letter, name, seed=seed).performance().poses[:1]
    fingers = hand.fingers(pose)
    return 1000 * fingers[0], 1000 * hand.thumb(pose, fingers)[0]


def gap(first, second):
    """The least distance between the skins of two sets of limbs; negative where they overlap."""
    share = np.linspace(0, 1, 13)[:, None, None]
    a, b = (
        ((1 - share) * ends[:, 0] + share * ends[:, 1]).reshape(-1, 4)
        for ends in (first.reshape(-1, 2, 4), second.reshape(-1, 2, 4))
    )
    return (np.linalg.norm(a[:, None, :3] - b[:, :3], axis=2) - a[:, None, 3] - b[:, 3]).min()


@pytest.mark.parametrize("letter", [a for a in LETTERS if isinstance(LETTERS[a].thumb, Touch)])
def test_the_thumb_touches_its_finger_on_every_hand(letter):
    for person in PEOPLE:
        fingers, thumb = digits(letter, *person)
        assert -5 < gap(limbs(thumb[1:]), limbs(fingers[LETTERS[letter].thumb.finger])) < 2


@pytest.mark.parametrize("letter", LETTERS)
def test_digits_do_not_pass_through_the_palm_or_each_other(letter):
    for person in PEOPLE:
        fingers, thumb = digits(letter, *person)
        palm = 1000 * draw_signer(*person).hand._palm
        assert gap(limbs(fingers[:, 2:]), palm) > -5
        assert gap(limbs(thumb[1:]), limbs(fingers)) > -7
        assert all(gap(limbs(fingers[n, 1:]), limbs(fingers[n + 1, 1:])) > -7 for n in range(3))


def test_o_s_and_t_differ_in_which_tip_protrudes():
    for person in PEOPLE:
        protrudes = {}
        for letter in "OST":
            fingers, thumb = digits(letter, *person)
            index = fingers[INDEX]
            protrudes[letter] = (
                gap(index[[3, 3]], limbs(thumb)) > 2,
                gap(thumb[[3, 3]], limbs(index)) > 2,
            )
        assert protrudes["O"] == (False, False)
        assert protrudes["S"] == (False, True)
        assert protrudes["T"][0]


def test_r_crosses_the_index_in_front_of_the_middle_finger():
    for person in PEOPLE:
        fingers, _ = digits("R", *person)
        across, _, backwards, _ = fingers[INDEX, -1] - fingers[MIDDLE, -1]
        assert across > 0 > backwards


def test_bones_keep_their_length_in_any_pose():
    hand = draw_signer("I", 0).hand
    poses = np.random.default_rng(0).normal(0, 1, (50, POSE_SIZE))
    fingers = hand.fingers(poses)
    for joints, bones in [
        (fingers, hand.finger_bones),
        (hand.thumb(0.05 * poses, fingers), hand.thumb_bones),
    ]:
        assert np.allclose(np.linalg.norm(np.diff(joints[..., :3], axis=-2), axis=-1), bones)
