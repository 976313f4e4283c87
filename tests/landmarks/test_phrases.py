"""Phrases by synthetic signers, in the layout of Google's contest. S stands for 5, and Y for -."""

import csv
import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import fsr as api
from fsr.cli import main
from fsr.prepare.opening import open_corpus
from fsr.recognizer import Recognizer, save_words
from fsr.synthetic import spell
from tests.brief import BRIEF

WORDS = ["lab", "wal", "5-b", "bawl", "-5"]
PHRASES = [" ".join(pair) for pair in permutations(WORDS, 2) if pair[0][-1] != pair[1][0]]


def signed(phrase, signer, space):
    """The hand waits on a word's last letter, slides as it leaves that, or just goes on."""
    take = spell(phrase.replace(" ", "").translate(str.maketrans("5-", "sy")), signer)
    points, changes = take.as_landmarks().landmarks(), take.performance().changes
    before, change = (round(one) for one in changes[phrase.index(" ") - 2 :][:2])
    if space == "pause":
        return np.insert(points, held := (before + change) // 2, [points[held]] * 20, axis=0)
    slide = np.interp(np.arange(len(points)), [change - 4, change + 4], [0, 60 * (space == "move")])
    return points + np.float32(slide[:, None, None] * [1, 0, 0])


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    folder, tables, listed = tmp_path_factory.mktemp("contest"), [], []
    for signer, space in ("I", "pause"), ("III", "move"), ("II", "pause"), ("VI", "move"):
        for phrase in PHRASES[:: 1 if signer in ("I", "III") else 4]:
            shares = signed(phrase, signer, space) / [480, 640, 480]
            table = {"sequence_id": len(listed), "frame": np.arange(len(shares))}
            for axis, name in enumerate("xyz"):
                table |= {f"{name}_right_hand_{n}": shares[:, n, axis] for n in range(21)}
            tables.append(pd.DataFrame(table))
            listed.append(f"7.parquet,7,{len(listed)},{signer},{phrase}\n")
    pd.concat(tables).set_index("sequence_id").to_parquet(folder / "7.parquet")
    header = "path,file_id,sequence_id,participant_id,phrase\n"
    (folder / "train.csv").write_text(header + "".join(listed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.argv", ["fsr", "index", str(folder), "--test-signers", "II,VI"])
        main()
    Recognizer.train(folder, settings=BRIEF).save(folder / "model.fsr")
    return folder


def test_spaces_that_are_pauses_or_moves_are_read(contest):
    recognizer, tested = Recognizer.load(contest / "model.fsr"), open_corpus(contest).split("test")
    assert {"".join(one.letters) for one in tested} == {one.upper() for one in PHRASES[::4]}
    read = [recognizer.recognize(one.source) for one in tested]
    assert all(word.text == "".join(one.letter for one in word.letters) for word in read)
    right = [word.text == "".join(one.letters) for word, one in zip(read, tested, strict=True)]
    assert np.mean(right) >= 0.7


@pytest.mark.parametrize("option", ["--lexicon", "--ngram"])
def test_the_language_places_a_space_that_nothing_shows(fsr, contest, tmp_path, option):
    np.save("take.npy", signed("wal bawl", "VI", "nothing"))
    (tmp_path / "phrases.txt").write_text("\n".join(PHRASES))
    line = f"recognize take.npy --json {option} phrases.txt --model", contest / "model.fsr"
    word = json.loads(fsr(*line).out)
    assert word["text"] == word["n_best"][0]["text"] == "WAL BAWL"


def test_a_stored_list_keeps_its_spaces_and_files_get_a_phrase_s_words(contest, tmp_path):
    Recognizer.load(contest / "model.fsr").with_dictionary(PHRASES).save(tmp_path / "listed.fsr")
    word = Recognizer.load(tmp_path / "listed.fsr").recognize(
        signed("5-b lab", "I", "move"), fps=30
    )
    save_words([word], tmp_path / "words.srt")
    assert (word.text, (tmp_path / "words.srt").read_text().split("\n")[2]) == ("5-B LAB", "5-B")


def edit_distance(first, second):
    row = range(len(second) + 1)
    for number, one in enumerate(first, 1):
        above, row = row, [number]
        for place, other in enumerate(second):
            row.append(min(above[place] + (one != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


def test_the_character_error_rate_counts_spaces(fsr, contest, tmp_path):
    (tmp_path / "phrases.txt").write_text("lab wal\nlabw al\n-5 bawl\nwal 5 b\n")
    line = "evaluate --lexicon phrases.txt --corpus", contest, "--model", contest / "model.fsr"
    printed = fsr(*line).out
    with (tmp_path / "results/evaluation-hypotheses.csv").open(encoding="utf-8-sig") as file:
        pairs = [
            (r["reference"].lstrip("'"), r["hypothesis"].lstrip("'")) for r in csv.DictReader(file)
        ]
    assert {reference for reference, _ in pairs} == {one.upper() for one in PHRASES[::4]}
    rate = 100 * sum(edit_distance(*pair) for pair in pairs) / sum(len(one) for one, _ in pairs)
    assert rate > 0
    assert f"{rate:.1f}" in printed[printed.lower().index("character error rate") :]


def test_a_table_of_phrases_reads_spaces_and_is_loaded_again(contest, tmp_path):
    letters = {"paper": {"units": "letters", "states": 2, "embedded_passes": 1}}
    result = api.run("B2", contest, "cross-validate", folds=2, settings=letters, jobs=1)
    answers = result.hypotheses()
    assert answers["hypothesis"].str.contains(" ").any()
    assert answers["confidence"].max() > 0
    result.save(tmp_path)
    assert repr(api.load(tmp_path / "cross-validation.json")) == repr(result)
    assert "Phrase accuracy" in repr(result)
