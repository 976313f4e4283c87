import shutil

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.io.htk.parameters import encode_parameters
from fsr.models.settings import Settings
from fsr.prepare.checks import find_problems, require_usable
from fsr.prepare.opening import open_corpus
from fsr.synthetic import spell
from tests.prepare.corpora import HEADER, KINECT2, add_row, ball, small_corpus
from tests.writers import pngs


@pytest.fixture
def folder(tmp_path):
    return small_corpus(tmp_path / "corpus")


def require(folder):
    require_usable(open_corpus(folder), Settings(), Workers(1))


def problems_of(folder):
    return find_problems(open_corpus(folder), None, Settings(), Workers(1))


def test_a_sound_corpus_passes(folder, fsr):
    require(folder)
    outcome = fsr("check --corpus", folder)
    assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "No problems found.")


def test_check_reports_everything_at_once(folder, fsr):
    add_row(folder, "gone,I,AB,train\nbad,I,AB,trian\ncopy,I,AB,test\nblank,I,BC,train")
    shutil.copytree(folder / "train/AB/0", folder / "copy")
    pngs(folder / "blank", 0 * ball(0))
    (folder / "train/AB/1/3.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    pngs(folder / "train/AB/2", (ball(20) // 16).astype(np.uint8))
    pngs(folder / "train/BA/0", ball(21) // 10)
    pngs(folder / "train/BA/1", ball(22) * 10)
    pngs(folder / "train/BA/2", 0 * ball(0, 2))
    (folder / "test/ABA/0/9.png").symlink_to("moved")
    (folder / "words.txt").write_text("ABA\nCAD\n")
    outcome = fsr("check --corpus", folder, "--lexicon", folder / "words.txt")
    assert outcome.status == 1
    for report in (
        "gone does not exist",
        "line 12: its split is 'trian'",
        "3.png is damaged",
        "0.png is 8-bit",
        "9.png cannot be opened",
        "8 cm from the camera: train/BA/0",
        "7.6 m from the camera: train/BA/1",
        "train/AB/0 (train) is a copy of copy (test)",
        "No hand is found in any frame of 1 recording: blank",
        "2 frames without a hand will be skipped, in train/BA/2 (2)",
        "lexicon lacks 1 test word, which can never be recognised: AB.",
        "1 letter that training lacks: D.",
        "2 transitions that training lacks: AD, CA.",
        "Too few examples of 2 transitions: AB (2), BC (1)",
    ):
        assert report in outcome.out


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (KINECT2 + "depth_unit = 0.0001", "8 cm from the camera.*depth_unit"),
        (KINECT2 + "depth_unit = 0.005", "3.8 m from the camera.*depth_unit"),
        ("[camera]\nfocal_length = 36.57", "signer I.*focal_length"),
        ("segmented = true\n" + KINECT2, "m long.*segmented"),
    ],
)
def test_a_wrong_description_is_refused(folder, toml, message):
    (folder / "corpus.toml").write_text(toml)
    with pytest.raises(FsrError, match=message):
        require(folder)


def test_a_true_distance_can_be_declared(folder):
    toml = "[camera]\ndepth_unit = 0.004\nfocal_length = 1463\nhand_distance = [0.5, 4]"
    (folder / "corpus.toml").write_text(toml)
    require(folder)


def test_a_late_hand_and_blank_frames_in_both_splits_are_fine(folder):
    for path in ("train/AB/0", "test/ABA/0"):
        pngs(folder / path, [0 * ball(0)[0], np.full((80, 80), 3000, np.uint16)])
    require(folder)


def test_one_recording_of_a_wall_is_a_warning(folder, caplog):
    add_row(folder, "wall,I,AB,test")
    pngs(folder / "wall", np.full((3, 80, 80), 3000, np.uint16))
    require(folder)
    assert "3.0 m from the camera: wall" in caplog.text


def test_a_transition_that_only_the_paper_recipe_would_miss_is_a_warning(folder, fsr):
    add_row(folder, "new,I,AAB,test")
    pngs(folder / "new", ball(30))
    done = fsr("check --corpus", folder)
    assert done.status == 0
    assert "warning: The dictionary needs 1 transition that training lacks: AA" in done.out


def test_whole_words_count_as_training(folder):
    add_row(folder, "word,I,ABCABCABCA,train\nnew,I,CA,test")
    pngs(folder / "word", ball(30))
    pngs(folder / "new", ball(31))
    (problem,) = problems_of(folder)
    assert not problem.is_error
    assert "only within whole words: CA" in problem.message


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (np.ones((4, 3)), "2 ready features a frame in a.htk; 3 ready features a frame in b.htk"),
        (np.array([[1, 2], [np.nan, 3]]), "NaN or infinity, first in frame 2"),
    ],
)
def test_ready_features_are_checked(tmp_path, second, message):
    (tmp_path / "manifest.csv").write_text(HEADER + "a.htk,I,AB,train\nb.htk,I,AB,test\n")
    (tmp_path / "a.htk").write_bytes(encode_parameters(np.ones((4, 2))))
    (tmp_path / "b.htk").write_bytes(encode_parameters(second))
    with pytest.raises(FsrError, match=message):
        require(tmp_path)


def test_depth_and_features_do_not_mix(folder):
    add_row(folder, "a.htk,I,AB,train")
    (folder / "a.htk").write_bytes(encode_parameters(np.ones((4, 57))))
    with pytest.raises(FsrError, match="mixes kinds"):
        require(folder)


def test_real_frames_in_eighths_of_a_millimetre(real_data, tmp_path):
    rows = [f"{path},I,AB,train\n" for path in (real_data / "sr305").iterdir()]
    (tmp_path / "manifest.csv").write_text(HEADER + "".join(rows))
    with pytest.raises(FsrError, match="depth_unit"):
        require(tmp_path)
    (tmp_path / "corpus.toml").write_text("[camera]\ndepth_unit = 0.000125\nfocal_length = 476")
    require(tmp_path)


@pytest.mark.parametrize("stored", [">u2", "<i4"])
def test_headerless_frames_read_in_the_wrong_way_point_to_their_layout(tmp_path, fsr, stored):
    np.rint(1000 * next(spell("LA").frames())).astype(stored).tofile(tmp_path / "a.bin")
    (tmp_path / "manifest.csv").write_text("path,signer,label,split\na.bin,I,LA,train\n")
    (tmp_path / "corpus.toml").write_text("[frames]\nwidth = 512\nheight = 424\n")
    done = fsr("check --corpus", tmp_path)
    assert done.status == 1 and "512 wide, 424 high, uint16, little-endian" in done.out


def test_hand_distance_must_be_a_range(tmp_path, fsr):
    (tmp_path / "manifest.csv").write_text("path,signer,label,split\na,I,AB,train\n")
    (tmp_path / "corpus.toml").write_text("[camera]\nhand_distance = [2, 1]\n")
    assert "[nearest, furthest]" in fsr("check --corpus", tmp_path).err
