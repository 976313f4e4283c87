"""A copy is known by its content in every task, and honest recordings are left alone."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.fingerprint import NEAR, SAME, appearance_of, distances, of_features, of_landmarks
from fsr.models.training_frames import TrainingFrames
from fsr.prepare.leaks import find_leaks
from fsr.prepare.opening import open_corpus
from fsr.recognizer import Recognizer
from fsr.synthetic import spell
from tests.pages import CHECKOUT
from tests.prepare.corpora import HEADER, add_row, ball, small_corpus

PICTURE = np.float32([640, 480, 640])


def take(word, number=0, signer="I"):
    return spell(word, signer=signer, take=number).as_landmarks().landmarks()


def corpus_of(folder, rows, toml=""):
    """Of (array, label, split), all by one signer."""
    (folder := Path(folder)).mkdir()
    for number, (array, *_) in enumerate(rows):
        np.save(folder / f"{number}.npy", array)
    lines = [f"{n}.npy,I,{label},{split}\n" for n, (_, label, split) in enumerate(rows)]
    (folder / "manifest.csv").write_text(HEADER + "".join(lines))
    (folder / "corpus.toml").write_text(toml)
    return folder


def said(outcome):
    return " ".join((outcome.out + outcome.err).split())


def mirrored(points):
    return points * [-1, 1, 1] + [640, 0, 0]


LANDMARK_COPIES = {
    "float64": lambda points: points.astype(np.float64),
    "float16": lambda points: points.astype(np.float16),
    "rounded shares": lambda points: (points / PICTURE).round(4),
    "mirrored": mirrored,
    "trimmed": lambda points: points[4:-3],
    "every other frame, centred": lambda points: (points - points[:, :1])[::2],
    "one frame": lambda points: points[9:10],
}
DEPTH_COPIES = {
    "metres": lambda frames: frames / 1000,
    "float16": lambda frames: (frames / 1000).astype(np.float16),
    "mirrored and trimmed": lambda frames: frames[2:, :, ::-1],
}
SHARES = "[camera]\nframe_size = [640, 480]\nfps = 30"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rows = [(take(word, n), word, "train") for word in ("AB", "BA") for n in range(3)]
    folder = corpus_of(tmp_path_factory.mktemp("leaks") / "takes", rows)
    brief = {"improved": {"steps": 10}}
    Recognizer.train(folder, settings=brief, workers=Workers(1)).save(folder / "m.fsr")
    return folder / "m.fsr"


@pytest.mark.parametrize("copy", LANDMARK_COPIES.values(), ids=LANDMARK_COPIES)
def test_a_copy_of_landmarks_is_found_by_check_and_by_the_model(fsr, model, copy):
    tested = [(take("AB", 7), "AB", "test"), (copy(take("AB")), "AB", "test")]
    corpus_of("both", [*tested, (take("AB"), "AB", "train")], SHARES)
    assert "1.npy (test) is a copy of 2.npy (train)" in said(fsr("check --corpus both"))
    corpus_of("other", tested, SHARES)
    outcome = fsr("evaluate --corpus other --model", model)
    assert "learnt from 1 test recording, which would flatter it: 1.npy." in said(outcome)
    assert not Path("results/evaluation.csv").exists()


def test_other_takes_of_the_same_signer_are_no_leak(fsr, model):
    corpus_of("other", [(take("AB", n), "AB", "test") for n in range(3, 9)])
    outcome = fsr("evaluate --corpus other --model", model)
    assert outcome.status == 0 and "leak" not in said(outcome)


def test_a_few_training_frames_are_a_caveat_of_the_model_s_score(fsr, model):
    corpus_of("other", [(np.vstack([take("AB")[:6], take("AB", 7)]), "AB", "test")])
    assert fsr("evaluate --corpus other --model", model).status == 0
    assert "learnt from frames of 0.npy" in Path("results/evaluation.csv").read_text("utf-8")


def test_a_model_knows_what_it_was_adapted_on(fsr, model):
    folder = corpus_of("own", [(take("AB", 7), "AB", "train")])
    Recognizer.load(model).adapt([folder / "0.npy"], ["AB"]).save("adapted.fsr")
    corpus_of("other", [(take("AB", 7)[3:], "AB", "test")])
    assert "has learnt from 1" in said(fsr("evaluate --corpus other --model adapted.fsr"))


@pytest.mark.parametrize("copy", DEPTH_COPIES.values(), ids=DEPTH_COPIES)
def test_a_copy_of_depth_is_found_by_check_and_by_a_table(fsr, tmp_path, copy):
    add_row(small_corpus(tmp_path / "corpus"), "copy.npy,I,AB,test")
    np.save("corpus/copy.npy", copy(ball(0)))
    for task in ("check", "reproduce-table4"):
        outcome = fsr(task, "--corpus corpus")
        assert outcome.status == 1 and "so it is in both splits" in said(outcome)
    assert not Path("results/table4.csv").exists()


def test_a_copy_within_a_split_and_shared_blank_frames_are_no_leak(fsr, tmp_path):
    folder, blank = small_corpus(tmp_path / "corpus"), np.full((9, 80, 80), 1500, np.uint16)
    blank += np.arange(9, dtype=np.uint16)[:, None, None]
    for name, seed, split in (("again", 0, "train"), ("new", 50, "test")):
        np.save(folder / f"{name}.npy", np.vstack([ball(seed), blank]))
        add_row(folder, f"{name}.npy,I,AB,{split}")
    assert "leak" not in said(fsr("check --corpus corpus"))


def test_train_refuses_a_file_that_is_also_tested(fsr):
    corpus_of("corpus", [(take("AB"), "AB", split) for split in ("train", "test")])
    assert "in both splits" in said(fsr("train --recipe paper --corpus corpus --out m.fsr"))


@pytest.mark.parametrize(("trained", "tested"), [("corpus", "ready"), ("ready", "corpus")])
def test_exported_features_and_their_depth_are_the_same_recordings(fsr, tmp_path, trained, tested):
    small_corpus(tmp_path / "corpus")
    assert fsr("features --corpus corpus --out ready").status == 0
    assert fsr("train --recipe paper --out m.fsr --corpus", trained).status == 0
    assert fsr("evaluate --model m.fsr --out honest --corpus", tested).status == 0
    manifest = Path(tested, "manifest.csv")
    manifest.write_text(manifest.read_text("utf-8").replace(",train", ",test", 1), "utf-8")
    assert "has learnt from 1" in said(fsr("evaluate --model m.fsr --corpus", tested))


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_ready_features_survive_rounding_at_any_scale(scale):
    rows = np.random.default_rng(0).lognormal(sigma=0.8, size=(40, 30)).astype(np.float32) * scale
    ours = of_features(rows)
    for copy in (rows.astype(np.float16), (rows / scale).round(3) * scale):
        assert distances(ours, of_features(copy.astype(np.float32))).max() < SAME
    assert distances(ours[1:], ours[:-1]).min() > NEAR


def test_features_that_all_look_alike_match_only_as_a_whole():
    first, second = 1e4 + np.random.default_rng(0).normal(size=(2, 9, 20)).astype(np.float32)
    assert distances(of_features(first)[:, None], of_features(second)).min() > NEAR
    assert np.array_equal(of_features(first), of_features(first.copy()))


def test_what_is_measured_stays_as_in_stored_models():
    values = np.sin(np.arange(63, dtype=np.float32) ** 2)
    thumbnail = (np.arange(768) ** 2 % 251).astype(np.uint8).reshape(16, 16, 3)
    for frame, stored in (
        (of_landmarks(values.reshape(1, 21, 3)), "a30139c9c1977ccd2db1e3667c40eae4"),
        (of_features(values[None]), "e73d07057bece5095eb52083ce36a210"),
        (
            of_landmarks(values.reshape(1, 21, 3), appearance_of(thumbnail)[None])[:, 16:],
            "1c10d39899a696523b2e4a96c146e915",
        ),
    ):
        assert distances(frame, np.frombuffer(bytes.fromhex(stored), np.uint8)) < 1


def test_a_fingerprint_does_not_tell_the_letter():
    """A slight change gives a hand the fingerprint of any other."""
    wanted, hand = of_landmarks(take("W")[5:6]), take("A")[5:6]
    start, nudges = hand, 0.2 * np.eye(63, dtype=np.float32).reshape(-1, 21, 3)
    for kind in (np.uint8, np.int8, np.int8, np.int8):  # First upwards: no measure is below 0.
        now = of_landmarks(hand)
        slopes = np.vstack([(of_landmarks(hand + one) - now).view(np.int8) for one in nudges])
        amounts = np.linalg.lstsq(slopes.T, (wanted - now).view(kind)[0])[0]
        hand = hand + np.tensordot(amounts, nudges, 1).astype(np.float32)
    assert distances(of_landmarks(hand), wanted) < SAME
    assert np.abs(hand - start).mean() < 0.04 * np.ptp(start[..., 1])


def test_a_model_of_a_large_corpus_stays_small_and_knows_its_takes():
    takes = np.random.default_rng(0).integers(256, size=(2010, 100, 16), dtype=np.uint8)
    seen = TrainingFrames().with_more(list(takes[:2000]))
    assert len(seen.sample) <= 2**19
    assert seen.require_unseen({str(n): takes[n] for n in range(2000, 2010)}) == []
    with pytest.raises(FsrError, match="learnt from 10 test"):
        seen.require_unseen({str(n): takes[n, 30:70] for n in range(10)})


def burst(letter, number):
    """Twelve frames of one take, in which the hand hardly moves."""
    shake = np.random.default_rng(number).normal(0, 0.1, (12, 1, 21, 3))
    return np.float32(take(letter, number)[5] + shake)


def test_frames_of_one_video_in_both_splits_are_a_caveat(fsr):
    splits = ["train"] * 9 + ["test"] * 3
    rows = [(one, x, split) for x in "AB" for one, split in zip(burst(x, 0), splits, strict=True)]
    outcome = fsr("check --corpus", corpus_of("corpus", rows))
    assert outcome.status == 0 and "such as 9.npy are frames of video" in said(outcome)


def index_stills(fsr, stills):
    """Of two letters. Returns the numbers of A's that are tested, and what check says."""
    for letter in "AB":
        Path("stills", letter).mkdir(parents=True)
        for number, still in enumerate(stills(letter)):
            np.save(f"stills/{letter}/{number}.npy", still)
    assert fsr("index stills --train {label}/{take} --test-share 0.2").status == 0
    tested = [Path(one.id) for one in open_corpus("stills").split("test")]
    return [int(one.stem) for one in tested if one.parent.name == "A"], fsr("check --corpus stills")


def test_index_keeps_the_frames_of_a_take_on_one_side(fsr):
    tested, _ = index_stills(fsr, lambda letter: np.vstack([burst(letter, n) for n in range(3)]))
    assert tested == list(range(24, 36))


def test_index_keeps_a_still_with_its_mirrored_copy(fsr):
    def stills(letter):
        originals = [take(letter, number)[5:6] for number in range(5)]
        return originals + list(map(mirrored, originals))

    tested, checked = index_stills(fsr, stills)
    assert (tested, checked.status) == ([3, 4, 8, 9], 0)


def test_a_lone_take_that_index_must_cut_is_a_caveat(fsr):
    tested, checked = index_stills(fsr, lambda letter: burst(letter, 0))
    assert tested == [10, 11] and "are frames of video" in said(checked)


def test_mirrored_copies_of_many_stills_are_refused(fsr):
    stills = [take("A", number)[5:6] for number in range(8)]
    rows = [(one, "A", "train") for one in stills] + [(mirrored(s), "A", "test") for s in stills]
    outcome = fsr("check --corpus", corpus_of("corpus", rows))
    assert outcome.status == 1 and said(outcome).count("is a copy of") == 8


@pytest.mark.parametrize("name", ["asl-landmarks", "asl-open"])
def test_real_corpora_have_no_leak(real_data, name):
    recordings = open_corpus(real_data / name).recordings
    assert find_leaks({one: of_landmarks(one.source.landmarks()) for one in recordings}) == []


def test_a_model_of_release_0_3_0_refuses_its_training_files(fsr, tmp_path):
    release = CHECKOUT / "tests/stored/0.3.0"
    manifest = shutil.copytree(release / "corpus", tmp_path / "corpus") / "manifest.csv"
    manifest.write_text(manifest.read_text("utf-8").replace(",train", ",test", 1), "utf-8")
    outcome = fsr("evaluate --corpus corpus --model", release / "paper.fsr")
    assert "has learnt from 1 test recording" in said(outcome)
