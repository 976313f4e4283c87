import dataclasses
import os
import sys

import numpy as np
import pytest

import fsr.synthetic as synthetic
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.tracks import extract_track, hand_frames
from fsr.io.htk.parameters import encode_parameters
from fsr.prepare.opening import open_corpus
from tests.prepare.corpora import add_row, ball, small_corpus
from tests.writers import pngs


@pytest.fixture
def one_synthetic_recording(monkeypatch):
    whole = synthetic.synthetic_corpus(quick=True)
    corpus = dataclasses.replace(whole, recordings=whole.recordings[:1])
    monkeypatch.setattr(synthetic, "synthetic_corpus", lambda **_: corpus)
    return corpus.recordings[0]


def labels_of(corpus):
    return [(r.signer, r.letters, r.split) for r in corpus.recordings]


def test_features_are_a_corpus_of_the_frames_with_a_hand(tmp_path, fsr):
    folder = small_corpus(tmp_path / "corpus")
    pngs(folder / "train/AB/0", 0 * ball(0, 2))
    pngs(tmp_path / "outside", 0 * ball(0, 3))
    add_row(folder, "../outside,../=1,SZ /,test\ntrain/AB/0/../../../x,I,AB,dev")
    pngs(folder / "x", ball(40))
    add_row(folder, "y,../=1,AB,test")
    pngs(folder / "y", ball(41))
    outcome = fsr("features --corpus corpus --out out")
    assert "Dropped 5 frames without a hand: train/AB/0 (2), ../outside (3)" in outcome.out
    original, copy = open_corpus(folder), open_corpus(tmp_path / "out")
    assert (copy.name, copy.synthetic, labels_of(copy)) == ("corpus", False, labels_of(original))
    assert len(list((tmp_path / "out").rglob("*.htk"))) == len(original.recordings)
    for theirs, ours in zip(original.recordings, copy.recordings, strict=True):
        assert ours.source.description.features == PaperExtractor().names
        expected = hand_frames(extract_track(theirs.source, PaperExtractor()))
        np.testing.assert_array_equal(ours.source.features(), expected)


def test_nothing_is_replaced_unasked(tmp_path, fsr):
    small_corpus(tmp_path / "corpus")
    mine = tmp_path / "out/train/I/AB_0.htk"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "--overwrite" in fsr("features --corpus corpus --out out").err
    assert mine.read_text() == "mine"
    assert "the corpus itself" in fsr("features --corpus corpus --out corpus --overwrite").err
    assert fsr("features --corpus corpus --out out --overwrite").status == 0


def test_synthetic_files_are_the_synthetic_corpus(tmp_path, fsr, one_synthetic_recording):
    rendered = one_synthetic_recording.source
    pngs(tmp_path / "out" / one_synthetic_recording.id, ball(0, 1), "99{}.png")
    assert "--overwrite" in fsr("synthesize --out out").err
    assert "synthetic frames" in fsr("synthesize --out out --overwrite").out
    (stored,) = open_corpus(tmp_path / "out").recordings
    assert stored.source.camera == rendered.camera
    np.testing.assert_array_equal(list(stored.source.frames()), list(rendered.frames()))
    fsr("features --corpus out --out features")
    assert open_corpus(tmp_path / "features").synthetic


def test_digraphs_survive_indexing_and_export(tmp_path, fsr):
    (tmp_path / "in").mkdir()
    for value, name in enumerate(["S-Z", "SZ", "SZ-O"]):
        content = encode_parameters(np.full((4, 2), value, np.float32))
        (tmp_path / f"in/{name}.htk").write_bytes(content)
    fsr("index in --train {label}")
    fsr("features --corpus in --out out")
    found = {r.letters: r.source.features()[0, 0] for r in open_corpus(tmp_path / "out").recordings}
    assert found == {("S", "Z"): 0, ("SZ",): 1, ("SZ", "O"): 2}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_corpus_may_lie_in_a_folder_named_in_another_encoding(tmp_path, fsr):
    folder = tmp_path / os.fsdecode("café".encode("latin-1"))
    folder.mkdir()
    (folder / "AB.htk").write_bytes(encode_parameters(np.eye(8, dtype=np.float32)))
    assert fsr("index", folder, "--train {label}").status == 0
    assert fsr("features --out out --corpus", folder).status == 0
    assert fsr("train --recipe paper --out model.fsr --corpus", folder).status == 0
    assert open_corpus(tmp_path / "out").name == "caf\N{REPLACEMENT CHARACTER}"
