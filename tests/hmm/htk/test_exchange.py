"""Models that go to HTK's tools and come back."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from fsr.hmm.htk.engine import hypothesis_of
from fsr.io.htk.labels import read_labels
from fsr.io.htk.parameters import encode_parameters
from fsr.recognizer import Recognizer
from fsr.text.spreadsheet import write_csv
from tests.engines import needs_htk
from tests.hmm.htk.parity_case import WORDS
from tests.hmm.htk.settings_case import FIXTURES, load_corpus
from tests.io.htk.model_case import MODEL_FILES

LETTERS = '[paper]\nunits = "letters"\nstates = 3\ninsertion_penalty = 4\n'


@pytest.fixture
def train(fsr, tmp_path):
    """On the parity corpus. The words that training lacks are its test split."""
    examples, test = load_corpus()
    rows = [(e.letters, e.values, "train") for e in examples]
    rows += [(word, track, "test") for word, track in zip(WORDS[1:], test[9:], strict=True)]
    (corpus := tmp_path / "corpus").mkdir()
    for number, (_, values, _) in enumerate(rows):
        (corpus / f"{number}.htk").write_bytes(encode_parameters(values))
    listed = [[f"{n}.htk", "I", "".join(word), split] for n, (word, _, split) in enumerate(rows)]
    write_csv(corpus / "manifest.csv", ["path", "signer", "label", "split"], listed)

    def run(settings):
        """Returns a test recording of ABCBA."""
        Path("settings.toml").write_text(settings)
        outcome = fsr("train --recipe paper --corpus corpus --settings settings.toml --out m.fsr")
        assert outcome.status == 0, outcome.err
        return corpus / listed[-1][0]

    return run


def test_tied_binary_models_are_imported_and_read_as_hvite_read_them(fsr, train):
    recording = train(LETTERS)
    assert fsr("import-htk", FIXTURES / "edited.binary", "--model m.fsr --out new.fsr").status == 0
    word = json.loads(fsr("recognize", recording, "--model new.fsr --json").out)
    theirs = hypothesis_of(read_labels(FIXTURES / "edited-free.mlf")["r11"])
    assert [one["first_frame"] for one in word["letters"]] == [
        segment.start for segment in theirs.segments if segment.unit
    ]
    assert fsr("evaluate --model new.fsr --corpus corpus").status == 0
    imported = Recognizer.load("new.fsr")
    assert (imported.model.hmms.mixtures, imported.model.hmms.insertion_penalty) == (2, 4)
    assert "imported from edited.binary" in imported.card.caveats[-1]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (MODEL_FILES / "tied-low.binary", "has 2 features a frame, but the model makes 4"),
        (FIXTURES / "mixtures.binary", "a model of silence, sil, but not both"),
        (FIXTURES / "hresults.csv", "cannot be read as HTK models"),
    ],
)
def test_models_that_do_not_fit_are_refused(fsr, train, path, message):
    train(LETTERS)
    outcome = fsr("import-htk", path, "--model m.fsr --out new.fsr")
    assert (outcome.status, Path("new.fsr").exists()) == (1, False)
    assert path.name in outcome.err and message in outcome.err


def test_an_export_comes_back_as_it_was_and_a_lost_model_is_named(fsr, train):
    train(LETTERS + "mixtures = 2\ndeltas = true")
    assert fsr("export-htk-training --model m.fsr --corpus corpus --out htk").status == 0
    assert '"*/r0.lab"\nsil\nA\nB\nsil\n.' in Path("htk/train.mlf").read_text()
    assert fsr("import-htk htk/models.mmf --model m.fsr --out same.fsr").err == ""
    before, after = (Recognizer.load(name).model for name in ("m.fsr", "same.fsr"))
    assert before.htk_files(Recognizer.load("m.fsr").grammar, None, 30) == after.htk_files(
        Recognizer.load("same.fsr").grammar, None, 30
    )
    Path("list").write_text("sil\nA\nB A\n")
    outcome = fsr("import-htk htk/models.mmf --model m.fsr --model-list list --out less.fsr")
    assert re.search(r"lacks C, which m.fsr has", outcome.err)


@needs_htk
def test_herest_on_an_export_is_one_more_embedded_pass(fsr, train):
    recording = train(LETTERS + "deltas = true\nembedded_passes = 2")
    fsr("export-htk-training --model m.fsr --corpus corpus --out htk")
    subprocess.run(["sh", "-e", "reestimate.sh"], cwd="htk", check=True)
    assert fsr("import-htk htk/new/models.mmf --model m.fsr --out new.fsr").status == 0
    Path("m.fsr").unlink()
    train(LETTERS + "deltas = true\nembedded_passes = 3")
    ours, theirs = (Recognizer.load(name).model.hmms.separate() for name in ("m.fsr", "new.fsr"))
    for unit, model in ours.items():
        assert model.means == pytest.approx(theirs[unit].means, abs=1e-3)

    fsr("export-htk --model new.fsr --out decoding --recording", recording)
    subprocess.run(["sh", "-e", "decode.sh"], cwd="decoding", check=True, capture_output=True)
    read = hypothesis_of(read_labels(Path("decoding/result.mlf"))["input"]).letters
    assert "".join(read) == Recognizer.load("new.fsr").recognize(recording).text
