from pathlib import Path

import numpy as np
import pytest

from fsr.air.pen import find_strokes
from fsr.air.settings import PenSettings
from fsr.core.errors import FsrError
from fsr.frontends.landmarks.tracking import fingertip_path
from fsr.live.confusions import Mistake, find_confusions
from fsr.models.settings import ImprovedSettings, Settings
from fsr.recognizer import Recognizer
from tests.live.signer import (
    HEIGHT,
    WIDTH,
    Caller,
    in_the_air,
    raised_and_lowered,
    record,
    spelled,
    train,
)
from tests.pages import CHECKOUT


@pytest.fixture
def later(trained_folder, open_app):
    return Caller(open_app())


def read(caller, signer, word, **watching):
    signer.shows(spelled(word))
    answers = [answer["spelled"] for answer in caller.watch(**watching)]
    return [one["partial"] for one in answers], [word for one in answers for word in one["words"]]


def test_confusions_are_measured_on_unseen_takes_but_the_model_learns_from_all(trained):
    assert trained[1]["confusions"] == {
        "held_out": True,
        "tested": 3,
        "right": 2,
        "mistakes": [{"signer": "signer1", "meant": "W", "read": "B", "count": 1, "of": 1}],
        "again": [["signer1", ["B", "W"]]],
        "untested": ["L"],
    }
    assert len(Recognizer.load(trained[1]["file"]).card.fingerprints) == 10


def test_lone_takes_are_called_no_test_and_an_earlier_model_stays(open_app, signer, folder):
    app = open_app(settings=Settings(improved=ImprovedSettings(steps=10, axes=2)))
    record(caller := Caller(app), signer, folder, "AB", "AB")
    (folder / "models").mkdir()
    (earlier := folder / "models" / "model-9.fsr").write_text("earlier")
    training = train(caller, app)
    assert (training["confusions"]["held_out"], training["confusions"]["tested"]) == (False, 2)
    assert training["file"].endswith("model-10.fsr")
    assert earlier.read_text() == "earlier"
    assert not training["outdated"]
    caller.record("redo")
    assert caller.ask("status")["training"]["outdated"]


def test_an_inserted_letter_is_not_blamed():
    answers = [(("A",), ("A", "S")), (("M",), ()), (tuple("BOX"), tuple("BCX")), (("A",), ("A",))]
    found = find_confusions([("I", *one) for one in answers], set("ABCMOSX"), held_out=True)
    assert found.again == [("I", ["A", "C", "M", "O"])]
    assert found.mistakes[0] == Mistake("I", "A", "AS", 1, 2)


def test_training_can_be_stopped(open_app, signer, folder):
    app = open_app(settings=Settings(improved=ImprovedSettings(steps=10**6)))
    record(caller := Caller(app), signer, folder, "AB", "AB")
    assert caller.ask("train")["training"]["running"]
    caller.ask("stop-training")
    app.training.wait()
    assert caller.ask("status")["training"]["fault"] == "Training was stopped."
    assert not (folder / "models").exists()


def test_too_little_to_train_on_and_a_damaged_take_get_messages(caller, app, signer, folder):
    assert "at least two letters" in caller.ask("train")["fault"]
    record(caller, signer, folder, "AB", "AB")
    (folder / "takes" / "0002_signer1_B.npy").write_text("damaged")
    assert "0002_signer1_B.npy" in train(caller, app)["fault"]


@pytest.mark.parametrize("step", [1, 3])
def test_the_newest_model_reads_letters_as_they_come(later, signer, step):
    later.ask("read")
    partials, words = read(later, signer, "LAB", step=step)
    assert list(dict.fromkeys(partials)) == ["", "L", "LA", "LAB"]
    assert [word["text"] for word in words] == ["LAB"]


def test_a_key_ends_the_word(later, signer):
    later.ask("read")
    assert read(later, signer, "LAB", frames=len(spelled("LAB")))[1] == []
    assert [word["text"] for word in later.ask("end-word")["spelled"]["words"]] == ["LAB"]


def test_a_glimpse_of_a_hand_is_no_word(later, signer):
    later.ask("read")
    signer.shows(spelled("L")[:3])
    assert not any(answer["spelled"]["words"] for answer in later.watch(40))


def test_a_word_list_limits_the_answers_and_marks_a_word_that_it_lacks(later, signer):
    assert "rule out 1 of them, such as CAT" in later.ask("read", words="law\nbl\ncat")["language"]
    assert "No word of the list" in later.ask("read", words="cat\ndog")["fault"]
    (word,) = read(later, signer, "WABA")[1]
    assert word["text"] in ("LAW", "BL")
    assert word["doubtful"]


def test_the_tasks_take_the_corpus_as_it_is(later, signer, folder, fsr, tmp_path):
    for word in "LAB", "BAL":
        signer.shows(spelled(word))
        later.prepare(word, kind="words", split="test", countdown=0, letter_seconds=2)
        later.record()
    (tmp_path / "brief.toml").write_text("[improved]\nsteps = 10\naxes = 2")
    for task in (
        "check",
        "train --out model.fsr --settings brief.toml",
        "reproduce-table4 --recipe improved --settings brief.toml",
    ):
        outcome = fsr(task, "--corpus", folder)
        assert outcome.status == 0, outcome.out + outcome.err


def test_the_ready_model_is_opened_by_name_and_learns_no_other_letter(open_app, signer, folder):
    app = open_app(Path("asl"))
    record(caller := Caller(app), signer, folder, "AŁ", "AL")
    assert caller.ask("train", from_ready=True)["models"]["speller"]["from_ready"]
    app.training.wait()
    assert "only A to Z, not Ł" in caller.ask("status")["training"]["fault"]


def test_a_model_of_depth_is_refused(open_app):
    with pytest.raises(FsrError, match="trained on depth, which a webcam does not give"):
        open_app(CHECKOUT / "tests" / "stored" / "0.2.0" / "depth.fsr")


def test_each_stroke_in_the_air_is_read_once_when_the_finger_rests(open_app, signer):
    pytest.importorskip("torch")
    caller = Caller(open_app(CHECKOUT / "tests/stored/0.2.0/air/model.npz"))
    caller.ask("write")
    for digit in "272":
        signer.shows(in_the_air(digit))
        written = [answer["written"] for answer in caller.watch()]
        assert [reading["text"] for one in written for reading in one["readings"]] == [digit]
        assert np.ptp(written[54]["trail"], axis=0)[1] == pytest.approx(0.45, abs=0.02)
        assert not written[-1]["trail"]


@pytest.mark.parametrize("digit", "157")
def test_a_hand_that_is_raised_and_lowered_writes_only_its_digit(digit):
    strokes = []
    for seed in range(20):
        hands = [None if np.isnan(h).any() else h for h in raised_and_lowered(digit, seed)]
        tips = fingertip_path(((n / 30, hand) for n, hand in enumerate(hands)), (WIDTH, HEIGHT))
        found = list(find_strokes(tips, PenSettings(), can_hide=False))
        assert found[0].start < 2.7 < found[0].end  # The digit is being written then.
        strokes.append(len(found))
    assert strokes.count(1) >= 19
