import json
import shutil

import cv2
import numpy as np
import pytest

from fsr.experiments.dataset5 import open_dataset5
from fsr.experiments.static_letters import split_by_signer, split_by_time


def hand(letter, seed):
    """A domed fist in millimetres before a wall; `b` also raises a finger."""
    rows, columns = np.mgrid[:150, :110]
    reach = np.hypot(rows - 100, columns - 55)
    depth = np.where(reach < 32, 800 + reach**2 / 40, 2000)
    if letter == "b":
        depth[15:75, 45:62] = 815
    return (depth + np.random.default_rng(seed).normal(0, 0.7, depth.shape)).astype(np.uint16)


@pytest.fixture
def make_dataset(tmp_path):
    def make(signers, numbers=range(100, 110)):
        for signer in signers:
            for index, letter in enumerate("ab"):
                folder = tmp_path / "download/dataset5" / signer / letter
                folder.mkdir(parents=True)
                for number in numbers:
                    frame = hand(letter, [ord(signer), number])
                    cv2.imwrite(folder / f"depth_{index}_{number:04}.png", frame)
                    (folder / f"color_{index}_{number:04}.png").write_bytes(b"not read")
        return tmp_path / "download/dataset5"

    return make


def test_depth_files_100_to_499_are_read_from_any_nearby_folder(make_dataset):
    folder = make_dataset("A", [2, 99, 100, 499, 500])
    (folder / "A/a/._depth_0_0100.png").touch()
    for given in (folder, folder.parent, folder / "A"):
        assert [frame.id for frame in open_dataset5(given).recordings] == [
            "A/a/depth_0_0100.png",
            "A/a/depth_0_0499.png",
            "A/b/depth_1_0100.png",
            "A/b/depth_1_0499.png",
        ]


def test_each_signer_is_left_out_and_a_frame_without_a_hand_is_an_error(
    fsr, make_dataset, read, tmp_path
):
    folder = make_dataset("AB")
    cv2.imwrite(folder / "B/a/depth_0_0103.png", np.zeros((90, 80), np.uint16))
    for fold in split_by_signer(open_dataset5(folder)):
        assert not {frame[0] for frame in fold.train} & {frame[0] for frame in fold.test}
    done = fsr("reproduce-table7 --data", folder)
    assert done.status == 0, done.err
    assert [tuple(row.items())[:2] for row in read("table7.csv")][:3] == [
        (("person", "A"), ("SVM", "100.0")),
        (("person", "B"), ("SVM", "95.0")),
        (("person", "Mean"), ("SVM", "97.5")),
    ]
    left_out = json.loads((tmp_path / "results/table7.json").read_bytes())["left_out"]
    assert [frame["path"] for frame in left_out] == ["B/a/depth_0_0103.png"]


def test_a_single_signer_needs_the_split_by_time(fsr, make_dataset, read):
    folder = make_dataset("A")
    refused = fsr("reproduce-table7 --data", folder)
    assert refused.status == 1 and "--split time" in refused.err
    done = fsr("reproduce-table7 --split time --data", folder)
    assert "not comparable with the paper" in " ".join(done.out.split())
    assert "78.8" not in done.out
    assert len(read("table7-time-hypotheses.csv")) == 6


def test_a_folder_without_frames_is_refused(fsr, tmp_path):
    assert "has no depth frames" in fsr("reproduce-table7 --data", tmp_path).err
    assert "is not a folder" in fsr("reproduce-table7 --data absent").err


def test_the_split_by_time_leaves_a_gap(real_data):
    frames = open_dataset5(real_data / "asl-dataset5")
    fold = split_by_time(frames)
    train, test = ({int(frame[-8:-4]) for frame in part} for part in (fold.train, fold.test))
    assert (train, test) == (set(range(100, 280)), set(range(310, 400)))


def test_the_improved_recipe_classifies_frames(fsr, make_dataset, read, tmp_path):
    (tmp_path / "brief.toml").write_text("[improved]\nsteps = 50\nhidden_layers = [16]\n")
    done = fsr(
        "reproduce-table7 --recipe improved --settings brief.toml --data", make_dataset("AB")
    )
    assert done.status == 0, done.err
    assert read("table7-improved.csv")[2]["improved"] == "100.0"


def test_own_descriptors_and_classifiers_serve_as_they_are(fsr, make_dataset, read, tmp_path):
    (tmp_path / "seven.py").write_text("""
def height(hand):
    return len(hand.depth)

class Constant:
    def fit(self, sequences, labels):
        self.label = labels[0]

    def predict(self, sequences):
        assert {one.shape for one in sequences} == {(1, 1)}
        return [self.label] * len(sequences)
""")
    recipes = "--recipe Tree=sklearn.tree:DecisionTreeClassifier --recipe seven.py:Constant"
    done = fsr(
        "reproduce-table7 --jobs 1 --descriptor seven.py:height --seeds 2",
        recipes,
        "--data",
        make_dataset("AB"),
    )
    assert done.status == 0, done.err
    mean = read("table7-tree-constant-height.csv")[2]
    assert (mean["Tree"], mean["Constant"]) == ("100.0", "50.0")
    # Twenty frames differ, but they are of two signers.
    assert fsr("compare --system results/table7-tree-constant-height-hypotheses.csv").status == 0
    assert float(read("comparison-tests.csv")[0]["p_value"]) == pytest.approx(0.5, abs=0.02)
    before = (tmp_path / "results/comparison.md").read_bytes()
    assert fsr("redraw results/comparison.json").status == 0
    assert (tmp_path / "results/comparison.md").read_bytes() == before


def test_a_signer_s_folder_under_a_second_name_is_refused(fsr, make_dataset):
    folder = make_dataset("AB")
    shutil.copytree(folder / "A", folder / "C")
    assert "listed as the signers A and C" in fsr("reproduce-table7 --data", folder).err
