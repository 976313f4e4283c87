import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.synthetic import session, spell
from fsr.synthetic.alphabet import LETTERS
from fsr.synthetic.pose import FINGERS, TURN, WRIST


def poses(*word, **options):
    return spell(*word, **options).performance().poses


@pytest.mark.parametrize(
    ("signer", "slowest", "fastest"), [("I", 140, 150), ("II", 160, 170), ("III", 90, 100)]
)
def test_signers_spell_at_the_papers_speeds(signer, slowest, fastest):
    word = "".join(LETTERS)
    frames = np.mean([len(poses(word, signer, take)) for take in range(30)])
    held_at_the_ends = 0.24
    assert slowest < 60 * (len(word) - 1) / (frames / 30 - held_at_the_ends) < fastest


def test_the_fast_signer_falls_shorter_of_a_letter_than_the_slow_one():
    def turn_reached(signer):
        def forwards(word):
            return np.mean([poses(word, signer, take)[:, TURN][:, 1].max() for take in range(20)])

        return forwards("BUB") / forwards("U")

    assert turn_reached("II") < turn_reached("III") - 0.05 < 0.95


def test_a_single_letter_is_held():
    held = poses("A")
    assert len(held) >= 12
    assert np.ptp(held[:, FINGERS], axis=0).max() == 0


def test_a_doubled_letter_loosens_and_slides_outwards():
    doubled = poses("AA")
    closure = doubled[:, FINGERS].sum(axis=1)
    assert closure.min() < 0.9 * min(closure[0], closure[-1])
    assert doubled[-1, WRIST][0] - doubled[0, WRIST][0] == pytest.approx(0.03, abs=0.007)


def test_a_session_raises_the_hand_for_each_word_and_lowers_it_between():
    recording = session(["PAN", "A", "NATO"])
    hand_is_up = np.array([frame[frame > 0].min() < 0.78 for frame in recording.frames()])
    assert len(recording.spans) == 3
    assert all(hand_is_up[start:end].all() for start, end in recording.spans)
    assert not any(hand_is_up[[start - 20, end + 20]].any() for start, end in recording.spans)


def test_a_session_can_pause_on_the_last_letter_instead():
    recording = session("PAN NATO", lower=False)
    (_, end), (start, _) = recording.spans
    pause = recording.performance().poses[end : end + 29]
    assert start - end > 30
    assert np.ptp(pause[:, FINGERS], axis=0).max() < 1e-9
    assert np.abs(pause[:, WRIST]).max() < 0.12
    assert recording.digest() != session("PAN NATO").digest()


def test_a_word_is_text_in_either_case_or_a_sequence_of_letters():
    assert spell("nato") == spell(["N", "A", "T", "O"])


@pytest.mark.parametrize("word", ["", "HTK", ["SZ", "O"]])
def test_other_letters_are_refused(word):
    with pytest.raises(FsrError, match="ABCEILMNOPRSTUWY"):
        spell(word)


def test_an_unknown_signer_is_refused():
    with pytest.raises(FsrError, match="Choose from I, II, III"):
        spell("PO", "X")
