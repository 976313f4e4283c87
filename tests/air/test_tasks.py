import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from fsr.air.data import open_dataset
from fsr.air.pictures import paper_picture
from fsr.air.strokes import spread_evenly
from tests.air.scenes import written

DOCS = Path(__file__).parents[2] / "docs" / "air-writing.md"


@pytest.fixture
def few_synthetic(monkeypatch):
    monkeypatch.setattr("fsr.air.data.samples._SYNTHETIC_PER_DIGIT", {"train": 3, "test": 2})


def record(name="results/air.json"):
    return json.loads(Path(name).read_text())


@pytest.mark.parametrize(
    "task",
    ["air-train --out m", "air-evaluate --model m", "air-recognize s --model m", "air-reproduce"],
)
def test_without_torch_the_tasks_say_how_to_install_it(fsr, monkeypatch, task):
    monkeypatch.setattr("fsr.air.find_spec", lambda name: None)
    outcome = fsr(task)
    assert outcome.status == 1 and "pip install '.[air]'" in outcome.err


def assert_every_file_says(mark, stem):
    """A figure's note is also its title. In a CSV file, each row stands alone."""
    paths = [path for path in Path("results").rglob("*.*") if stem in str(path)]
    assert len(paths) > 7
    for path in paths:
        content = path.read_bytes().replace(b"\0", b"")
        if path.suffix != ".json" and not path.stem.endswith("-tabular"):
            parts = content.splitlines()[1:] if path.suffix == ".csv" else [content]
            assert all(mark.encode() in part for part in parts), path


def test_evaluation_reports_accuracy_and_keeps_other_results(fsr, model_file, digits_in):
    folder = digits_in("ann", "bo", count=1, classes="0236")
    shutil.move(folder / "bo/6/0.npy", folder / "bo/2/mislabelled.npy")
    outcome = fsr("air-evaluate --model", model_file, "--data", folder)
    assert (record()["accuracy"], record()["samples"]) == (87.5, 8)
    assert re.search(r"Writer bo +4 +75.00", outcome.out) and "synthetic" in outcome.out
    assert "bo/2/mislabelled.npy,bo,2,6,6," in Path("results/air-hypotheses.csv").read_text()
    again = fsr("air-evaluate --model", model_file, "--data", folder / "ann")
    assert "--overwrite" in again.err and record()["samples"] == 8


def test_the_results_of_another_model_are_kept(fsr, model_file, digits_in, brief, caplog):
    folder = digits_in("train", "test", count=1, classes="01")
    fsr("air-train --recipe paper --out other.npz --data", folder, "--settings", brief)
    for _ in range(2):
        assert not fsr("air-evaluate --model other.npz --data", folder).err
    first = {file.name: file.read_bytes() for file in Path("results").iterdir()}
    assert "are kept in" not in caplog.text
    fsr("air-evaluate --model", model_file, "--data", folder)
    assert "are kept in" in caplog.text
    assert {file.name: file.read_bytes() for file in Path().glob("results/earlier/*/*")} == first
    assert record()["model"]["recipe"] == "improved"


def test_a_folder_of_strokes_is_read_in_one_run(fsr, model_file, digits_in):
    digits_in("", count=1, classes="026")
    lines = fsr("air-recognize digits --json --model", model_file).out.splitlines()
    found = [(line["path"], line["text"]) for line in map(json.loads, lines)]
    assert found == [(str(Path("digits", digit, "0.npy")), digit) for digit in "026"]


def test_flipped_strokes_are_pointed_out(fsr, model_file, digits_in):
    folder = digits_in("test", classes="24679")
    assert "--y-up toggled" in fsr("air-evaluate --y-up --model", model_file, "--data", folder).out


def test_leaks_are_reported(fsr, digits_in, brief):
    folder = digits_in("train/ann", "train/bo", "test/bo", "test/cy", classes="01")
    shutil.copy(folder / "train/ann/1/0.npy", folder / "test/bo/1/0.npy")
    trained = fsr("air-train --out m.npz --data", folder, "--settings", brief)
    assert "No synthetic strokes were mixed in" in trained.out
    assert "Not writer-independent: bo" in fsr("air-evaluate --model m.npz --data", folder).out
    assert record()["copies"] == ["test/bo/1/0.npy"]
    assert record()["samples"] == 7 and record()["accuracy"] == record()["accuracy_without_copies"]
    assert ',1,"Tested' in Path("results/air-hypotheses.csv").read_text().splitlines()[-1]
    for mark in ("Not writer-independent", "copies of training samples"):
        assert_every_file_says(mark, "air")
    assert "not trained on" in fsr("air-evaluate --model m.npz --out a --data digits/train").err
    fsr("air-evaluate --model m.npz --out part --data", folder / "test")
    assert record("part/air.json")["shared_writers"] == ["bo"]
    shutil.copy("m.npz", folder)
    assert len(open_dataset(folder).samples) == 16
    assert "m.npz exists" in fsr("air-train --out m.npz --data", folder).err


@pytest.mark.parametrize("recipe", ["paper", "improved"])
def test_scans_of_another_script(fsr, tmp_path, brief, digits_in, recipe):
    for digit in "01":
        (tmp_path / "bengali/train" / digit).mkdir(parents=True)
        picture = paper_picture(written(digit))
        cv2.imwrite(f"bengali/train/{digit}/a.png", np.uint8(255 - 255 * picture))
    brief.write_text("[paper]\nsteps = 25\n[improved]\nshape_steps = 25\n")
    fsr("air-train --data bengali --out m.npz --recipe", recipe, "--settings", brief)
    assert fsr("air-recognize bengali/train/1/a.png --model m.npz").out.startswith("১\t")
    strokes = digits_in("test", classes="0")
    assert fsr("air-recognize --model m.npz", strokes / "test/0/0.npy").out.startswith("০\t")
    assert "--script" in fsr("air-evaluate --model m.npz --data", strokes).err


def test_pretraining_changes_the_papers_model(fsr, digits_in, brief):
    folder = digits_in("train", "scans/train", classes="01")
    shutil.move(folder / "scans", "other")
    common = ["air-train --recipe paper --data", folder, "--settings", brief]
    assert "not pre-trained" in fsr(*common, "--out plain.npz").out
    assert "digits, after other" in fsr(*common, "--out tuned.npz --pretrain other").out
    with np.load("plain.npz") as plain, np.load("tuned.npz") as tuned:
        assert not np.array_equal(plain["picture.0.weight"], tuned["picture.0.weight"])


def test_reproduce_labels_synthetic_results_and_resumes(fsr, brief, few_synthetic, monkeypatch):
    first = fsr("air-reproduce --seeds 1 --settings", brief)
    assert "are synthetic" in first.out and "Not run, for want of data: ISI-Air" in first.out
    assert_every_file_says("synthetic", "air-table")
    results = record("results/air-table.json")["results"]
    assert [(row["recipe"], row["samples"]) for row in results] == [("paper", 20), ("improved", 20)]
    monkeypatch.setattr("fsr.air.reproduction.train", None)
    assert fsr("air-reproduce --seeds 1 --settings", brief).out == first.out
    assert not Path("results/earlier").exists()


def test_reproduce_needs_no_sound_cache(fsr, brief, few_synthetic, tmp_path, monkeypatch):
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
    first = fsr("air-reproduce --seeds 1 --settings", brief)
    damaged, other = tmp_path.glob("cache/air/*/*")
    damaged.write_bytes(damaged.read_bytes()[:100])
    other.unlink()
    other.mkdir()  # Nothing can be stored in its place.
    again = fsr("air-reproduce --seeds 1 --settings", brief)
    assert (again.status, again.out) == (0, first.out)


def test_reproduce_keeps_the_results_of_other_settings(fsr, brief, few_synthetic):
    fsr("air-reproduce --seeds 1 --settings", brief)
    first = {f.relative_to("results"): f.read_bytes() for f in Path("results").rglob("*.*")}
    fsr("air-reproduce --seeds 2 --settings", brief)
    [aside] = Path("results/earlier").iterdir()
    assert {f.relative_to(aside): f.read_bytes() for f in aside.rglob("*.*")} == first
    assert record("results/air-table.json")["settings"]["seeds"] == 2


def test_the_docs_examples_run(fsr, model, few_synthetic, monkeypatch, capsys):
    monkeypatch.setattr("fsr.air.training.train", lambda *_, **__: model)
    commands = re.search(r"```sh\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    for line in commands.splitlines():
        if line.startswith("fsr "):
            assert fsr(line.removeprefix("fsr ")).status == 0
    exec(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("7 ")


@pytest.mark.parametrize(
    "first",
    [lambda n: 0 * n + 7, lambda n: 1700000000 + n // 30, lambda n: (58 + n // 20) % 60],
    ids=["an id", "whole seconds", "seconds of a minute"],
)
@pytest.mark.parametrize("digits", ["3", "202607"])
def test_a_first_column_that_is_no_x_needs_a_header(fsr, model_file, first, digits):
    points = spread_evenly(written(digits), 60 * len(digits)) * 20
    table = np.column_stack([first(np.arange(len(points)) // len(digits)), points])
    np.save("stroke.npy", table)
    np.savetxt("stroke.csv", table, "%.1f", ",")
    for name in ("stroke.npy", "stroke.csv"):
        outcome = fsr("air-recognize --model", model_file, name)
        assert outcome.status == 1 and "header line" in outcome.err
    np.savetxt("stroke.csv", table, "%.1f", ",", header="id,x,y", comments="")
    assert fsr("air-recognize stroke.csv --model", model_file).out.startswith(digits[0])


def test_a_model_holds_no_names_and_format_1_loses_them(fsr, digits_in, brief):
    from fsr.air.model import AirModel

    folder = digits_in("train/Annabel", "test/Boris", classes="01")
    fsr("air-train --out new.npz --data", folder, "--settings", brief)
    with np.load("new.npz") as stored:
        arrays = dict(stored)
    card = json.loads(arrays["card"].tobytes())
    del card["writer_digests"]
    old_card = np.frombuffer(json.dumps(card | {"writers": ["Annabel"]}).encode(), np.uint8)
    np.savez("old.npz", **arrays | {"air_format": 1, "card": old_card})
    old = AirModel.load("old.npz")
    assert old.card.has_learnt_from("Annabel") and not old.card.has_learnt_from("Boris")
    old.save("again.npz")
    for name, is_named in [("old.npz", True), ("new.npz", False), ("again.npz", False)]:
        assert (b"Annabel" in Path(name).read_bytes()) == is_named


def test_a_row_of_totals_is_no_point(fsr, model_file):
    points = spread_evenly(written("3"), 20) + 5
    np.savetxt("s.csv", [*points, points.sum(axis=0)], "%.2f", ",", header="x,y", comments="")
    assert "sum of the others" in fsr("air-recognize s.csv --model", model_file).err
