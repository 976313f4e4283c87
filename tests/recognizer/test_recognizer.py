import json
import subprocess
from dataclasses import replace
from itertools import pairwise, permutations

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.records import Corpus, Recording
from fsr.frontends.tracks import extract_track
from fsr.hmm.htk.engine import HtkEngine, hypothesis_of
from fsr.io.htk.labels import read_labels
from fsr.io.htk.parameters import encode_parameters
from fsr.models.settings import Settings
from fsr.recognizer import Recognizer
from fsr.synthetic import session, spell
from tests.engines import needs_htk


def write_frames(folder, word, signer="VI", every=1, change=np.asarray):
    folder.mkdir(parents=True)
    for number, depth in enumerate(list(spell(tuple(word), signer).frames())[::every]):
        cv2.imwrite(str(folder / f"{number}.png"), np.rint(change(depth) * 1000).astype(np.uint16))
    return folder


@pytest.fixture(scope="module")
def walb(tmp_path_factory):
    return write_frames(tmp_path_factory.mktemp("recordings") / "walb", "WALB")


@pytest.mark.parametrize("word", ["BLWA", "WL", "A"])
def test_a_new_signer_spells_unrecorded_transitions_and_single_letters(recognizer, word):
    assert recognizer.recognize(spell(tuple(word), "VI")).text == word


def test_letters_cover_the_recording_and_rivals_share_the_confidence(recognizer, walb):
    word = recognizer.recognize(walb, n_best=3)
    frames = len(list(walb.iterdir()))
    assert (word.letters[0].first_frame, word.letters[-1].end_frame) == (0, frames)
    assert all(a.end_frame == b.first_frame for a, b in pairwise(word.letters))
    assert word.letters[2].first_frame == pytest.approx(frames / 2, abs=5)
    assert word.letters[2].start == word.letters[2].first_frame / 30
    assert len(word.n_best) == 3
    assert (word.n_best[0].text, word.n_best[0].confidence) == ("WALB", word.confidence)
    assert 0.5 < word.confidence <= sum(rival.confidence for rival in word.n_best) <= 1 + 1e-9
    assert all(letter.confidence >= word.confidence for letter in word.letters)


@pytest.mark.parametrize("word", ["LAB", "WAL", "BAW"])
def test_raising_and_lowering_the_hand_spell_nothing(recognizer, word):
    source = session([tuple(word)], "I")
    found = recognizer.recognize(source)
    assert found.text == word
    span = found.letters[0].first_frame, found.letters[-1].end_frame
    assert span == pytest.approx(source.spans[0], abs=6)


def test_a_left_hand_is_read_with_or_without_being_named(fsr, model_path, tmp_path):
    folder = write_frames(tmp_path / "ours" / "left", "LABLA", change=np.fliplr)
    assert fsr("recognize --model", model_path, folder).out == "LABLA\n"
    assert fsr("recognize --mirrored --model", model_path, folder).out == "LABLA\n"
    manifest = "path,signer,label,split,Mirrored\nleft,VI,LABLA,test,yes\n"
    (folder.parent / "manifest.csv").write_text(manifest)
    assert fsr("recognize --model", model_path, folder).out == "LABLA\n"


def test_words_are_a_list_in_any_letter_case(recognizer):
    words = recognizer.with_dictionary([("sz", "a"), "wal"]).grammar.words
    assert words == (("SZ", "A"), ("W", "A", "L"))
    with pytest.raises(FsrError, match="read_lexicon"):
        recognizer.with_dictionary("words.txt")


def test_ready_features_are_matched_by_name(recognizer, tmp_path):
    track = extract_track(spell(tuple("WAL")), recognizer.card.settings.grid_extractor())
    (tmp_path / "turned.htk").write_bytes(encode_parameters(track[:, ::-1]))
    (tmp_path / "corpus.toml").write_text(f"features = {list(recognizer.card.features[::-1])}")
    assert recognizer.recognize(tmp_path / "turned.htk").text == "WAL"
    (tmp_path / "long.htk").write_bytes(encode_parameters(np.tile(track, (200, 1))))
    with pytest.raises(FsrError, match="--continuous"):
        recognizer.recognize(tmp_path / "long.htk")


def test_a_word_outside_the_dictionary_gets_no_confidence(recognizer, walb):
    word = recognizer.with_dictionary(["BAL", "LAW"]).recognize(walb)
    assert word.text in ("BAL", "LAW")
    assert word.confidence < 0.01
    assert word.doubtful and word.unlisted


def test_a_recording_at_half_the_frame_rate_reads_the_same(recognizer, tmp_path):
    folder = write_frames(tmp_path / "slow", "BLAWAL", "II", every=2)
    (tmp_path / "corpus.toml").write_text("[camera]\nfps = 15\n")
    assert recognizer.recognize(folder).text == "BLAWAL"


@pytest.mark.parametrize("language", ["with_dictionary", "with_ngram"])
def test_a_model_file_holds_everything(recognizer, walb, tmp_path, language):
    original = getattr(recognizer, language)(["walb", "lab", "SZ Ł"])
    original.save(tmp_path / "model")
    loaded = Recognizer.load(tmp_path / "model")
    assert (loaded.card, loaded.grammar) == (original.card, original.grammar)
    assert loaded.recognize(walb) == original.recognize(walb)


def test_the_paper_recipe_is_saved_and_loaded_too(tmp_path):
    recordings = tuple(
        Recording(f"{pair}{take}", "I", pair, "train", spell(pair, "I", take))
        for pair in permutations("AW", 2)
        for take in range(4)
    )
    trained = Recognizer.train(Corpus("synthetic", recordings, synthetic=True), recipe="paper")
    trained.save(tmp_path / "paper.fsr")
    loaded, source = Recognizer.load(tmp_path / "paper.fsr"), spell(tuple("WAW"))
    assert loaded.recognize(source) == trained.recognize(source)
    assert loaded.recognize(source).text == "WAW"
    with pytest.raises(FsrError, match="Only the improved recipe adapts"):
        loaded.adapt([source])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 4}, "from a later release"),
        ({"means": np.array([print], object)}, "damaged"),
        ({"gconsts": np.zeros(2, np.float32)}, "damaged"),
    ],
)
def test_a_later_pickled_or_inconsistent_model_is_refused(model_path, tmp_path, changes, message):
    with np.load(model_path) as arrays:
        np.savez(tmp_path / "other.npz", **dict(arrays) | changes)
    with pytest.raises(FsrError, match=message):
        Recognizer.load(tmp_path / "other.npz")


def test_adapting_leaves_the_original_alone_and_checks_its_labels(recognizer, walb):
    before = recognizer.recognize(walb)
    for adapted in recognizer.adapt([walb], ["WALB"]), recognizer.adapt([walb]):
        after = adapted.recognize(walb)
        assert after.text == "WALB"
        assert after.confidence != before.confidence
    assert recognizer.recognize(walb) == before
    with pytest.raises(FsrError, match="'WAX' has a letter"):
        recognizer.adapt([walb], ["WAX"])


def test_features_of_another_width_are_refused(recognizer, tmp_path):
    (tmp_path / "other.htk").write_bytes(encode_parameters(np.zeros((20, 57), np.float32)))
    with pytest.raises(FsrError, match="57 features a frame, but the model takes 579"):
        recognizer.recognize(tmp_path / "other.htk")
    unnamed = {"features": None, "description": CorpusDescription(input="features")}
    foreign = replace(recognizer, card=recognizer.card.model_copy(update=unnamed))
    with pytest.raises(FsrError, match="trained on ready features"):
        foreign.recognize(spell(("A",)))


@needs_htk
def test_hvite_decodes_the_exported_models(recognizer, walb, tmp_path):
    assert recognizer.recognize(walb, engine=HtkEngine()).text == "WALB"
    recognizer.export_htk(tmp_path, walb)
    subprocess.run(["sh", "-e", "decode.sh"], cwd=tmp_path, check=True)
    assert hypothesis_of(read_labels(tmp_path / "result.mlf")["input"]).letters == tuple("WALB")


def test_recognize_prints_text_or_json(fsr, model_path, walb, tmp_path):
    plain = fsr("recognize --model", model_path, walb)
    assert (plain.status, plain.out) == (0, "WALB\n")
    assert "synthetic" in plain.err
    (tmp_path / "words.txt").write_text("bal\nwal\nxyz\n")
    listed = fsr("recognize --json --lexicon words.txt --model", model_path, walb)
    assert [letter["letter"] for letter in json.loads(listed.out)["letters"]] == list("WAL")
    assert "1 of the 3 words" in listed.err


def test_a_recording_without_a_hand_is_an_error(fsr, model_path, tmp_path):
    np.save(tmp_path / "wall.npy", np.full((9, 424, 512), 2000, np.uint16))
    outcome = fsr("recognize wall.npy --model", model_path)
    assert (outcome.status, outcome.out) == (1, "")
    assert "shows no word" in outcome.err


def test_train_and_adapt_from_files_and_never_overwrite_unasked(fsr, tmp_path):
    words = ["AWA", "WAW", "AW"]
    for word in words:
        write_frames(tmp_path / "ours" / word, word, "I")
    rows = "".join(f"{word},I,{word},train\n" for word in words)
    (tmp_path / "ours" / "manifest.csv").write_text(f"path,signer,label,split\n{rows}")
    (tmp_path / "brief.toml").write_text("[improved]\nsteps = 100\nhidden_layers = [32]\n")
    command = "train --corpus ours --settings brief.toml --out model.fsr"
    (tmp_path / "foreign.txt").write_text("xyz\n")
    assert "trained letters (A W)" in fsr(command, "--ngram foreign.txt").err
    assert fsr(command).status == 0
    assert "--overwrite" in fsr(command).err
    assert fsr("adapt --model model.fsr --corpus ours --out labelled.fsr").status == 0
    (tmp_path / "ours" / "manifest.csv").unlink()
    assert fsr("adapt --model model.fsr --unlabelled ours --out unlabelled.fsr").status == 0
    new = write_frames(tmp_path / "new", "WAWA")
    for model in ("model", "labelled", "unlabelled"):
        assert fsr(f"recognize --model {model}.fsr", new).out == "WAWA\n"


def test_a_model_does_not_depend_on_the_number_of_blas_threads(corpus):
    def trained(threads):
        with threadpool_limits(threads, "blas"):
            recognizer = Recognizer.train(corpus, settings=Settings(improved={"steps": 20}))
            adapted = recognizer.adapt([spell("LAW", "VI")], ["LAW"])
        return adapted.model.arrays()

    np.testing.assert_equal(trained(1), trained(2))


def test_from_depth_a_letter_that_was_never_taught_is_marked(recognizer):
    assert recognizer.recognize(spell("WAL", "I", take=1)).marked() == "WAL"
    words = [recognizer.recognize(spell(letter, "I")) for letter in "IP"]
    assert all(word.doubtful or not word.text for word in words)
