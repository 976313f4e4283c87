"""Each numbered folder here was written by the release that it is named after, from synthetic data.

The networks of its models were made small, to keep the files so.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from fsr.recognizer import Recognizer
from fsr.synthetic import spell
from tests.stored.answers import answers_of

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda folder: folder.name
)


@pytest.mark.parametrize("recipe", ["paper", "improved"])
def test_a_stored_model_gives_the_answer_that_it_gave(fsr, release, recipe):
    model, recording = release / f"{recipe}.fsr", release / "corpus" / "7.htk"
    now = fsr("recognize --json --model", model, recording).out
    then = (release / f"{recipe}.json").read_text("utf-8")
    assert json.loads(now)["text"] == "ABŁA"
    expected = json.loads(then, parse_float=lambda x: pytest.approx(float(x), abs=1e-3))
    assert {key: json.loads(now)[key] for key in expected} == expected


def test_stored_models_give_their_answers_to_hard_inputs(release):
    then = json.loads(
        (release / "answers.json").read_text("utf-8"),
        parse_float=lambda x: pytest.approx(float(x), abs=0.01),
    )
    assert {file.name: answers_of(file) for file in release.glob("*.fsr")} == then


def test_a_model_that_is_saved_again_keeps_its_answers(release, tmp_path):
    Recognizer.load(release / "improved.fsr").save(again := tmp_path / "improved.fsr")
    assert answers_of(again) == answers_of(release / "improved.fsr")


def test_stored_results_are_recognised_kept_and_reproduced(fsr, release, tmp_path, monkeypatch):
    monkeypatch.setattr("fsr.evaluation.provenance.__version__", "later")
    results = shutil.copytree(release / "results", tmp_path / "results")
    outcome = fsr("reproduce-table4 --corpus", release / "corpus")
    assert outcome.status == 0, outcome.err
    (kept,) = results.glob("earlier/*/table4.json")
    assert kept.read_bytes() == (release / "results" / "table4.json").read_bytes()
    then, now = (
        (folder / "table4.csv").read_text("utf-8") for folder in (release / "results", results)
    )
    assert [line.split(",")[:4] for line in now.splitlines()] == [
        line.split(",")[:4] for line in then.splitlines()
    ]


def test_a_stored_table_is_drawn_again(fsr, release, tmp_path):
    if not (release / "results/table4-hypotheses.csv").exists():
        pytest.skip("this release stored none")
    results = shutil.copytree(release / "results", tmp_path / "results")
    assert fsr("redraw results").status == 0
    latex = (results / "table4.tex").read_text("utf-8")
    assert "Letter rate (\\%) without a dictionary" in latex
    assert "made linear: 2 in B1" in latex
    assert (results / "table4.pdf").exists()


def test_a_stored_model_of_depth_reads_either_hand_streams_and_adapts(release):
    if not (release / "depth.fsr").exists():
        pytest.skip("this release stored none")
    recognizer, source = Recognizer.load(release / "depth.fsr"), spell("WAL", "I", take=1)
    then = json.loads((release / "depth.json").read_text("utf-8"))
    now = recognizer.recognize(source)
    assert (now.text, now.confidence) == ("WAL", pytest.approx(then["confidence"], abs=1e-3))
    assert [one.first_frame for one in now.letters] == [o["first_frame"] for o in then["letters"]]
    stream = recognizer.stream()
    assert not any(stream.push(frame).word for frame in source.frames())
    assert stream.finish().text == "WAL"
    for frame in source.frames():
        stream.push(np.fliplr(frame))
    assert stream.finish().text == "WAL"
    assert recognizer.adapt([spell("LAW", "I")], ["LAW"]).recognize(source).text == "WAL"
