from unicodedata import normalize

import numpy as np
import pytest

from fsr.io.htk.parameters import encode_parameters
from fsr.prepare.opening import open_corpus
from tests import writers as w
from tests.corpus import scenes as s
from tests.corpus.manifests import record
from tests.io.hands import hand
from tests.prepare.corpora import KINECT2

FRAMES = s.scene(3)
COLOUR = np.random.default_rng(0).integers(0, 255, (3, 48, 64, 3), np.uint8)
TAKES = [("01", "NA", 1), ("01", "NA", 10), ("NA", "ŻÓ", 1)]


def store(root, name, frames=FRAMES):
    """Frames where the name has {}, else a stack or ready features."""
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if "{}" in name:
        write = np.savetxt if name.endswith(".txt") else w.cv2.imwrite
        w.each(path.parent, frames, path.name, write)
    elif name.endswith(".npy"):
        np.save(path, frames)
    else:
        path.write_bytes(encode_parameters(np.ones((2, 2))))


@pytest.fixture(autouse=True)
def camera(tmp_path):
    (tmp_path / "corpus.toml").write_text(KINECT2)


def listed(folder):
    return [(r.signer, "".join(r.letters)) for r in open_corpus(folder).recordings]


@pytest.mark.parametrize(
    ("pattern", "name", "beside"),
    [
        ("t/{signer}/{label}/{take}", "t/S/L/T/{}.png", "t/S/L/T/rgb{}.png"),
        ("T\\{Signer}\\{label}_{take}\\", "t/S/L_T.npy", "t/S/L_T.png"),
        ("{signer}/{label}/{take}", "S/L/T_depth/{}.png", "S/L/T_color/{}.png"),
        ("p{signer}/*/{label}{take}.npy", "pS/day 1/LT.npy", None),
        ("{signer}/{label}/*", "S/L/T.npy", None),
        ("{signer}_{label}_{take}_{frame}", "S_L_T_{}.png", "S_L_T_{}.jpg"),
        ("{signer}_{label}_{take}_{frame}.txt", "S_L_T_{}.txt", "S_L_T_{}.png"),
        ("{signer}_{label}_{take}", "S_L_T_depth{}.png", "S_L_T_color{}.png"),
        ("{signer}_{label}_{take}_*", "S_L_T_d{}.png", "S_L_T_c{}.png"),
        ("{signer}_{label}_{take}_*.txt", "S_L_T_{}.txt", None),
        ("{signer}/{label}/{label}-{take}/{frame}.png", "S/L/L-T/{}.png", None),
    ],
)
def test_layouts(tmp_path, fsr, pattern, name, beside):
    for signer, label, take in TAKES:
        values = str.maketrans({"S": signer, "L": normalize("NFD", label), "T": str(take)})
        store(tmp_path, name.translate(values), FRAMES + take)
        if beside:
            place = tmp_path / beside.translate(values)
            w.pngs(place.parent, COLOUR, place.name)
    (tmp_path / ".DS_Store").write_text("x")
    outcome = fsr("index", tmp_path, f"--train '{pattern}'")
    assert outcome.status == 0
    assert "Left out" not in outcome.out
    assert listed(tmp_path) == [(signer, label) for signer, label, _ in TAKES]
    for recording, (*_, take) in zip(open_corpus(tmp_path).recordings, TAKES, strict=True):
        np.testing.assert_array_equal(list(recording.source.frames()), s.metres(FRAMES + take))


def test_digraphs_features_and_a_missing_signer(tmp_path, fsr):
    store(tmp_path, "lab/train/sz to o/1.htk")
    store(tmp_path, "lab/test/SZ-O-K_1")
    fsr("index lab --train 'train/{first} to {second}/{take}' --test 'test/{label}_{take}'")
    rows = [(r.signer, r.letters, r.split) for r in open_corpus(tmp_path / "lab").recordings]
    assert rows == [("lab", ("SZ", "O"), "train"), ("lab", ("SZ", "O", "K"), "test")]


def test_a_take_s_number_does_not_become_a_letter(tmp_path, fsr):
    for number, name in enumerate(("A_1.npy", "B_1.npy", "B_2.npy")):
        store(tmp_path, name, FRAMES + number)
    assert "write {label}_{take}" in fsr("index . --train '{label}'").err
    assert not (tmp_path / "manifest.csv").exists()


def test_it_says_what_did_not_match(tmp_path, fsr):
    for name in ("t/AB_1/{}.png", "t/AB 2/{}.png", "old/AB_1.npy"):
        store(tmp_path, name)
    (tmp_path / "t/AB_3").mkdir()
    out = fsr("index . --train 't/{label}_{take}'").out
    assert "2 did not match a pattern: old, t/AB 2" in out
    assert "holds no recording in a format that fsr reads. Correct its path): t/AB_3" in out


def test_out_leaves_the_data_alone_and_takes_its_description(tmp_path, fsr):
    store(tmp_path, "data/AB/1/{}.png")
    (tmp_path / "data/corpus.toml").write_text(KINECT2 + "depth_unit = 0.002")
    before = sorted((tmp_path / "data").rglob("*"))
    fsr("index data --train '{label}/{take}' --out 'my corpus/one'")
    assert sorted((tmp_path / "data").rglob("*")) == before
    (recording,) = open_corpus(tmp_path / "my corpus/one").recordings
    np.testing.assert_array_equal(list(recording.source.frames()), 2 * s.metres(FRAMES))


def test_a_manifest_is_not_replaced_unasked(tmp_path, fsr):
    store(tmp_path, "AB/1/{}.png")
    (tmp_path / "manifest.csv").write_text("mine")
    assert "--overwrite" in fsr("index . --train '{label}/{take}'").err
    assert (tmp_path / "manifest.csv").read_text() == "mine"
    assert fsr("index . --train '{label}/{take}' --overwrite").status == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give --train or --test"),
        ("--train '{person}/{label}'", "{person}, which is no field"),
        ("--train '{signer}/{take}'", "has no {label}"),
        ("--train 'x/{label}'", "matches no recording under .. 1 did not match a pattern: I"),
        ("--train '{signer}/{label}/{take}'", "single frames; mark the frame's number"),
        ("--train '{signer}/{label}' --test '*/{label}'", "matches both --train and --test"),
    ],
)
def test_faults_are_named_and_nothing_is_written(tmp_path, fsr, options, message):
    store(tmp_path, "I/AB/{}.png")
    outcome = fsr(f"index . {options}")
    assert outcome.status == 1
    assert message in outcome.err
    assert not (tmp_path / "manifest.csv").exists()


def test_a_share_that_holds_out_whole_letters_is_refused(fsr, tmp_path):
    for letter in "ABCDE":
        np.save(
            tmp_path / f"{letter}_1.npy", np.random.default_rng(ord(letter)).normal(size=(9, 4))
        )
    outcome = fsr("index . --train '{label}_{take}' --test-share 0.2")
    assert "leaves no training recording of E" in outcome.err


def test_a_manifest_on_another_drive_has_whole_paths(tmp_path, fsr, monkeypatch):
    def relpath(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    store(tmp_path, "data/AB/1.npy")
    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", relpath)
        assert fsr("index data --train '{label}/{take}' --out mine").status == 0
    (recording,) = open_corpus(tmp_path / "mine").recordings
    assert recording.id == (tmp_path / "data/AB/1.npy").as_posix()


@pytest.mark.parametrize(
    ("train", "test", "unseen"),
    [("{signer}", "*", []), ("*", "{signer}", []), ("{signer}", "{signer}", ["ben"])],
)
def test_a_signer_who_is_not_known_is_not_unseen(tmp_path, fsr, train, test, unseen):
    record(tmp_path, "train/anna/AB.npy", "test/ben/AB.npy")
    fsr(f"index . --train 'train/{train}/{{label}}' --test 'test/{test}/{{label}}'")
    assert open_corpus(tmp_path).unseen_signers() == unseen


def test_one_frame_is_one_sign(tmp_path, fsr):
    for name in ("space", "del", "10", "thumbs_up", "A"):
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "1.npy", hand()[:1])
    record(tmp_path, "ace/1.npy")
    assert fsr("index . --train '{label}/{take}'").status == 0
    words = [("10",), ("A",), ("A", "C", "E"), ("DEL",), ("SPACE",), ("THUMBSUP",)]
    assert open_corpus(tmp_path).words("train") == words
    (tmp_path / "manifest.csv").write_text("path,signer,label,split\nspace/1.npy,I,space,train")
    assert open_corpus(tmp_path).words("train") == [("SPACE",)]
