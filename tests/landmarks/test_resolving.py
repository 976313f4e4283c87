"""Points that could be misread give the right hand, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fsr.core.errors import FsrError
from fsr.core.notes import say_once
from fsr.frontends.landmarks.coordinates import is_hand, require_upright
from fsr.prepare.opening import open_corpus, open_recording
from fsr.recognizer import Recognizer
from tests.io.hands import PLAIN, RESTING, SPELLING, T, hand, open_saved, rows, saved, wide
from tests.pages import CHECKOUT

WORD = hand(90)
NUMBERS = np.broadcast_to(np.arange(21)[:, None], (90, 21, 1))
TURNED = {
    "bottom": WORD * np.float32([1, -1, 1]),
    "right": WORD[..., [1, 0, 2]] * np.float32([-1, 1, 1]),
    "left": WORD[..., [1, 0, 2]] * np.float32([1, -1, 1]),
}


@pytest.fixture(autouse=True)
def fresh_notes():
    say_once.cache_clear()


@pytest.mark.parametrize(
    "array",
    [
        np.dstack([NUMBERS, WORD[..., :2] / 3]).astype(int),
        np.dstack([NUMBERS, WORD]),
        WORD[:, np.random.default_rng(0).permutation(21)],
        np.random.default_rng(0).uniform(0, 400, WORD.shape),
        np.random.default_rng(0).uniform(0, 400, (90, 21, 2)),
        rows(np.dstack([WORD, np.ones((90, 21))])),
    ],
    ids=["id, x, y", "id, x, y, z", "another order", "noise", "noise in 2D", "visibility in a row"],
)
def test_points_that_are_no_hand_are_refused_from_a_file_and_from_memory(tmp_path, array):
    with pytest.raises(FsrError, match=r"take\.npy holds points that are no hand"):
        open_saved(tmp_path, array)
    if array.ndim == 3:
        with pytest.raises(FsrError, match="The array holds points that are no hand"):
            open_recording(array)


def test_every_real_recording_and_still_is_an_upright_hand(real_data):
    table = pd.read_csv(real_data / "flemish-stills.csv").to_numpy()[::5, 2:].astype(float)
    takes = list(np.pad(table.reshape(-1, 1, 21, 2), [(0, 0)] * 3 + [(0, 1)]))
    for name, scale in [("asl-landmarks", 1), ("asl-open", 1), ("pjm-landmarks", (4, 3, 4))]:
        takes += [np.load(file) * scale for file in sorted((real_data / name).rglob("*.npy"))[::5]]
    assert len(takes) > 2500
    for take in takes:
        seen = take[np.nan_to_num(take).any(axis=(1, 2))]
        assert is_hand(seen)
        require_upright(seen, 30, "It")


@pytest.mark.parametrize("way", TURNED)
def test_a_word_that_never_points_up_is_asked_about_and_settled_by_its_key(tmp_path, way):
    with pytest.raises(FsrError, match=f'take.npy: the hand hardly ever points up.* up = "{way}"'):
        open_saved(tmp_path, TURNED[way])
    settled = open_saved(tmp_path, TURNED[way], toml=f'landmarks.up = "{way}"')
    assert_array_equal(settled.landmarks(), WORD)
    as_it_is = open_saved(tmp_path, TURNED[way], toml='landmarks.up = "top"')
    assert_array_equal(as_it_is.landmarks(), TURNED[way])
    assert not as_it_is.doubts()


def test_some_letters_may_point_down_but_not_most_of_a_signers(tmp_path, fsr):
    def table(down):
        points = np.concatenate([TURNED["bottom"][:down], WORD[down:8]])
        saved(tmp_path, wide("{a}{i}", points).assign(label=[*"ABCDEFGH"]), ".csv")
        checked = fsr("check --corpus take.csv")
        return checked.out + checked.err

    assert "hardly ever points up" not in table(2)
    assert "In 7 recordings (take.csv#1, " in table(7) and 'set up = "bottom"' in table(7)


def test_a_z_in_another_unit_is_asked_about(tmp_path):
    array = WORD / np.float32([1, 1, 640])
    with pytest.raises(FsrError, match=r"a z that is not in the unit .* dimensions = 2"):
        open_saved(tmp_path, array)
    flat = open_saved(tmp_path, array, toml="landmarks.dimensions = 2")
    assert_array_equal(flat.landmarks(), WORD[..., :2])


def test_shares_are_told_from_other_small_numbers(tmp_path):
    size = "camera.frame_size = [640, 480]\n"
    shares = open_saved(tmp_path, WORD / (640, 480, 640), toml=size)
    assert_allclose(shares.landmarks(), WORD, rtol=1e-6)
    for array, key in [(WORD / 500 - 1, ""), (WORD / 500, 'landmarks.unit = "uniform"')]:
        assert_allclose(open_saved(tmp_path, array, toml=size + key).landmarks(), array, rtol=1e-6)


def test_an_assumed_picture_is_said_only_of_shares(tmp_path, caplog):
    open_saved(tmp_path, WORD, toml="camera.frame_size = [480, 640] # assumed")
    assert "frame_size" not in caplog.text
    open_saved(tmp_path, WORD / (480, 640, 480))
    assert "frame_size = [480, 640] is assumed" in caplog.text


def test_points_that_never_travel_are_said_to(tmp_path, caplog):
    open_saved(tmp_path, WORD)
    open_saved(tmp_path, WORD[0] - WORD[0, 0])
    assert "never travels" not in caplog.text
    open_saved(tmp_path, WORD - WORD[:, :1])
    assert "never travels" in caplog.text


@pytest.mark.parametrize(("stated", "sign"), [("", -1), ("true", -1), ("false", 1)])
def test_a_hand_named_left_is_mirrored_once_unless_the_user_decides(tmp_path, caplog, stated, sign):
    toml = stated and f"camera.mirrored = {stated}"
    source = open_saved(tmp_path, PLAIN.assign(handedness="Left"), ".csv", toml)
    assert_array_equal(source.landmarks(), SPELLING * np.float32([sign, 1, 1]))
    assert ("calls left is mirrored" in caplog.text) == (not stated)


def test_hands_whose_names_swap_are_followed_by_their_places(tmp_path):
    is_swapped = np.isin(range(90), range(40, 48))
    table = pd.concat(
        wide("{a}{i}", points).assign(frame=range(90), handedness=np.where(is_swapped, *names))
        for points, names in [
            (WORD, ("Left", "Right")),
            (hand(90, (100, 400), 0), ("Right", "Left")),
        ]
    )
    assert_array_equal(open_saved(tmp_path, table, ".csv").landmarks(), WORD)


def test_centred_hands_are_told_apart_by_their_names(tmp_path):
    both = np.stack([hand(90, bend=0), WORD], axis=1)
    both -= both[:, :, :1]
    assert_array_equal(open_saved(tmp_path, both).landmarks(), both[:, 1])


def test_a_side_chooses_among_a_files_hands(tmp_path):
    file = saved(tmp_path, np.stack([SPELLING, RESTING], axis=1))
    assert_array_equal(open_recording(file, side="left").landmarks(), RESTING)
    assert_array_equal(open_recording(file, side="right").landmarks(), SPELLING)
    manifest = tmp_path / "manifest.csv"
    manifest.write_text("path,signer,label,split,Side\ntake.npy,a,AB,train,Left\n")
    assert_array_equal(open_corpus(tmp_path).recordings[0].source.landmarks(), RESTING)
    manifest.write_text("path,signer,label,split,side\ntake.npy,a,AB,train,up\n")
    with pytest.raises(FsrError, match="line 2: its side is 'up'"):
        open_corpus(tmp_path)


def test_check_names_a_close_choice(tmp_path, fsr):
    saved(tmp_path, np.stack([hand(bend=0), hand(at=(100, 205), bend=0)], axis=1))
    (tmp_path / "manifest.csv").write_text("path,signer,label,split\ntake.npy,a,A,train\n")
    assert "(take.npy), two hands are about as likely" in fsr("check --corpus .").out


LETTERS = [*"ABC"] * (T // 3)
STILLS = wide("{a}{i}", hand())


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_table_with_labels_is_a_corpus_of_stills(tmp_path, suffix):
    table = STILLS.assign(Label=["space", *LETTERS[1:]], signer=["Ann", "ann", "Bo"] * 4)
    corpus = open_corpus(saved(tmp_path, table.assign(split=["train"] * 11 + ["test"]), suffix))
    assert [one.letters for one in corpus.recordings[:2]] == [("SPACE",), ("B",)]
    assert (corpus.signers("train"), corpus.signers("test")) == (["Ann", "Bo"], ["Bo"])
    assert corpus.recordings[11].id == f"take{suffix}#12"
    assert_array_equal([one.source.landmarks()[0] for one in corpus.recordings], hand())


@pytest.mark.parametrize("classes", [LETTERS, [0, 0, 1] * 4])
def test_stills_without_a_header_have_their_class_first(tmp_path, classes):
    text = STILLS.set_axis(classes).to_csv(header=False)
    corpus = open_corpus(saved(tmp_path, text, ".csv"))
    assert [one.letters for one in corpus.recordings] == [(str(name),) for name in classes]
    assert_array_equal([one.source.landmarks()[0] for one in corpus.recordings], hand())
    with pytest.raises(FsrError, match="each row is a still"):
        open_saved(tmp_path, text, ".csv")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (STILLS, "no column called label"),
        (STILLS.assign(label=["A", "", *LETTERS[2:]]), "row 2 of its data.* label is empty"),
        (STILLS.assign(label=LETTERS, split="maybe"), "row 1 of its data.* split is 'maybe'"),
        (
            STILLS.round().assign(last=[0, 0, 1] * 4).to_csv(header=False, index=False),
            "Add a header",
        ),
    ],
    ids=range(4),
)
def test_faults_in_a_table_of_stills(tmp_path, table, message):
    with pytest.raises(FsrError, match=message):
        open_corpus(saved(tmp_path, table, ".csv"))


@pytest.mark.parametrize(("stated", "sign"), [("", -1), ("true", -1), ("false", 1)])
def test_a_model_gets_a_hand_named_left_as_it_did_in_training(tmp_path, stated, sign):
    named = PLAIN.assign(handedness="Left")
    (corpus := tmp_path / "corpus").mkdir()
    file = open_saved(corpus, named, ".csv", stated and f"camera.mirrored = {stated}").path
    (corpus / "manifest.csv").write_text(f"path,signer,label,split\n{file.name},anna,A,train")
    source = open_recording(saved(tmp_path, named, ".csv"), open_corpus(corpus).description)
    assert_array_equal(source.landmarks(), SPELLING * np.float32([sign, 1, 1]))


@pytest.mark.parametrize(("mirrored", "sign"), [(None, -1), (True, 1), (False, -1)])
def test_for_a_model_of_0_3_0_the_name_adds_to_mirrored(tmp_path, mirrored, sign):
    Recognizer.load(CHECKOUT / "tests/stored/0.3.0/landmarks.fsr").save(tmp_path / "again.fsr")
    file = saved(tmp_path, PLAIN.assign(handedness="Left"), ".csv")
    source = Recognizer.load(tmp_path / "again.fsr").open(file, mirrored=mirrored)
    assert_array_equal(source.landmarks(), SPELLING * np.float32([sign, 1, 1]))
