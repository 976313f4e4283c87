import csv
import json

import numpy as np
import pandas as pd
import pytest

from fsr.prepare.opening import open_corpus
from tests.landmarks.takes import points, write_takes

INDEX = "index ours --train '{signer}/{label}_{take}'"
COLUMNS = [f"{axis}{point}" for point in range(21) for axis in "xyz"]
SAVERS = {
    ".npy": np.save,
    "-flat.npy": lambda path, one: np.save(path, one.reshape(-1, 63)),
    "-2d.npz": lambda path, one: np.savez(path, hand=one[..., :2]),
    ".csv": lambda path, one: pd.DataFrame(one.reshape(-1, 63), columns=COLUMNS).to_csv(path),
    ".json": lambda path, one: path.write_text(json.dumps(one.tolist())),
}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def held_out(folder):
    return [row["path"] for row in rows(folder / "manifest.csv") if row["split"] == "test"]


@pytest.mark.parametrize("kind", SAVERS)
def test_a_folder_of_landmarks_becomes_a_table_that_names_its_features(fsr, tmp_path, kind):
    suffix = "." + kind.rpartition(".")[2]
    folder = write_takes(tmp_path / "ours", SAVERS[kind], suffix)
    done = fsr(INDEX, "--test-share 0.25")
    assert 'input = "landmarks"' in done.out, done.err
    assert held_out(folder) == [f"{s}/{w}_3{suffix}" for s in ("I", "III") for w in ("AW", "WA")]
    assert fsr("check --corpus ours").status == 0
    done = fsr("reproduce-table4 --corpus ours")
    assert rows(tmp_path / "results/table4.csv")[2]["B2"] == "100.0"
    for name in "table4.md", "table4.tex", "table4.json":
        assert "landmarks, not the paper" in (tmp_path / "results" / name).read_text("utf-8")
    reading = json.loads((tmp_path / "results/table4.json").read_bytes())["reading"]
    assert reading["landmarks"] == {"dimensions": 2 if "2d" in kind else 3}


def test_named_signers_are_held_out(fsr, tmp_path):
    folder = write_takes(tmp_path / "ours", takes=1)
    assert "no signer 'iv'. Choose from I, III" in fsr(INDEX, "--test-signers IV").err
    assert "nothing to train on" in fsr(INDEX, "--test-signers I,III").err
    assert "only one of" in fsr(INDEX, "--test-signers I --test-share 0.2").err
    assert fsr(INDEX, "--test-signers iii").status == 0
    assert held_out(folder) == ["III/AW_0.npy", "III/WA_0.npy"]


def test_exported_features_give_the_same_hypotheses(fsr, tmp_path):
    write_takes(tmp_path / "ours")
    fsr(INDEX, "--test-share 0.25")
    assert fsr("features --corpus ours --out ready").status == 0
    found = []
    for corpus in "ours", "ready":
        assert fsr(f"reproduce-table4 --corpus {corpus} --out of-{corpus}").status == 0
        listed = rows(tmp_path / f"of-{corpus}/table4-hypotheses.csv")
        found.append([row["hypothesis"] for row in listed])
    assert found[0] == found[1] != []
    assert "hand landmarks lack" in fsr("reproduce-table3 --corpus ours").err


def test_the_contest_s_files_are_indexed_trained_on_and_read(fsr, tmp_path):
    (tmp_path / "contest/train_landmarks").mkdir(parents=True)
    listed, tables = [], []
    for number, (signer, phrase) in enumerate(
        [(s, p) for s in ["I", "II"] for p in ("aw", "wa")] * 3
    ):
        shares = points(phrase.replace(" ", ""), signer, number) / [480, 640, 480]
        side, other = ("left", "right") if signer == "II" else ("right", "left")
        if side == "left":
            shares[..., 0] = 1 - shares[..., 0]
        table = {"sequence_id": 100 + number, "frame": np.arange(len(shares))}
        for axis, name in enumerate("xyz"):
            table |= {f"{name}_{side}_hand_{n}": shares[:, n, axis] for n in range(21)}
            table |= {f"{name}_{other}_hand_{n}": np.nan for n in range(21)}
        tables.append(pd.DataFrame(table))
        listed.append(f"train_landmarks/7.parquet,7,{100 + number},{signer},{phrase}")
    tables.append(tables[0].assign(sequence_id=99).filter(regex="seq|frame"))
    pd.concat(tables).set_index("sequence_id").to_parquet(
        tmp_path / "contest/train_landmarks/7.parquet"
    )
    header = "path,file_id,sequence_id,participant_id,phrase"
    absent = "train_landmarks/8.parquet,8,1,I,x"
    (tmp_path / "contest/train.csv").write_text("\n".join([header, *listed[1:], absent]))
    without_hand = "train_landmarks/7.parquet,7,99,I,aw"
    supplement = "\n".join([header, listed[0], without_hand])
    (tmp_path / "contest/supplemental_metadata.csv").write_text(supplement)

    done = fsr("index contest --test-signers II")
    assert "8.parquet" in done.out and done.err.count("frame_size = [480, 640] is assumed") == 1
    assert "having no hand: train_landmarks/7.parquet#99" in done.out
    assert "7.parquet#100," in (tmp_path / "contest/manifest.csv").read_text()
    assert fsr("train --recipe paper --corpus contest --out m.fsr").status == 0
    assert fsr("recognize --model m.fsr 'contest/train_landmarks/7.parquet#103'").out == "WA\n"
    assert fsr("evaluate --model m.fsr --corpus contest").status == 0
    first = rows(tmp_path / "results/evaluation-hypotheses.csv")[0]
    assert (first["path"], first["hypothesis"]) == ("train_landmarks/7.parquet#102", "AW")


@pytest.mark.parametrize("suffix", [".npy", ".csv"])
def test_ready_features_may_be_arrays_or_tables(fsr, tmp_path, suffix):
    def save(path, one):
        tips = pd.DataFrame(one[:, 8::4, 1] - one[:, :1, 1], columns=[*"abcd"])
        tips.to_csv(path, index=False) if suffix == ".csv" else np.save(path, tips)

    folder = write_takes(tmp_path / "ours", save, suffix)
    assert fsr(INDEX, "--test-share 0.25").status == 0
    found = open_corpus(folder).description
    assert (found.input, found.features) == ("features", (*"abcd",) if suffix == ".csv" else None)
    assert fsr("reproduce-table4 --corpus ours").status == 0
    assert rows(tmp_path / "results/table4.csv")[2]["B2"] == "100.0"


def test_inspect_draws_the_skeleton_and_the_letters(fsr, model, tmp_path):
    np.save(tmp_path / "word.npy", np.concatenate([np.zeros((3, 21, 3)), points("WAL")]))
    done = fsr("inspect word.npy --model", model)
    assert f"{len(points('WAL'))} with a hand" in done.out and "Recognised: WAL" in done.out
    assert len(list((tmp_path / "results").glob("inspect-*.png"))) == 1


def test_evaluate_scores_a_saved_model_with_pooled_letter_accuracy(fsr, model, tmp_path):
    np.save(tmp_path / "a.npy", points("BLWA"))
    np.save(tmp_path / "b.npy", points("WL"))
    manifest = "path,signer,label,split\na.npy,VI,BLWA,test\nb.npy,VI,WA,test\n"
    (tmp_path / "manifest.csv").write_text(manifest)
    done = fsr("evaluate --corpus . --model", model)
    assert "pooled over all recordings: 83.3" in done.out, done.err
    assert rows(tmp_path / "results/evaluation.csv")[1]["improved"] == "75.0"
    assert rows(tmp_path / "results/evaluation-details.csv")[1]["letter_accuracy"] == "83.333"
    (tmp_path / "words.txt").write_text("BLWA\nWA\n")
    assert "Word accuracy" in fsr("evaluate --corpus . --lexicon words.txt --model", model).out
    assert rows(tmp_path / "results/evaluation.csv")[1]["improved"] == "100.0"
    assert len(list((tmp_path / "results").glob("earlier/*/evaluation.csv"))) == 1


def test_evaluate_refuses_recordings_that_the_model_was_trained_on(fsr, tmp_path):
    write_takes(tmp_path / "ours")
    fsr(INDEX)
    assert fsr("train --recipe paper --corpus ours --out m.fsr").status == 0
    fsr(INDEX, "--test-signers III --overwrite")
    done = fsr("evaluate --model m.fsr --corpus ours")
    assert done.status == 1 and "has learnt from 8 test recordings" in done.err


def test_the_synthetic_signer_writes_landmarks(fsr, tmp_path):
    assert fsr("synthesize --quick --landmarks --out example").status == 0
    assert np.load(tmp_path / "example/test/IV/PAN/0.npy").shape[1:] == (21, 3)
    done = fsr("check --corpus example")
    assert done.status == 0 and "synthetic landmarks" in done.out and "Inferred" not in done.out


def test_a_bad_cell_is_named_even_when_nothing_tells_the_kind_of_file(fsr, tmp_path):
    table = pd.DataFrame(points("WA").reshape(-1, 63), columns=COLUMNS).astype(object)
    table.loc[2, "x0"] = "#DIV/0!"
    table.to_csv(tmp_path / "hand.csv")
    assert "hand.csv, line 4: '#DIV/0!' is not a number" in fsr("inspect hand.csv").err
