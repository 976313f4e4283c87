import json
import os
import subprocess
import sys

import pytest

from fsr.models.paper import PaperRecipe

TOPOLOGIES = ["B1", "B2", "B3"]


def column(rows, name):
    return {row["person"]: float(row[name]) for row in rows}


def record(tmp_path, name):
    return json.loads((tmp_path / "results" / f"{name}.json").read_bytes())


def test_table4_has_the_promised_files_and_values(fsr, make_corpus, read, tmp_path):
    corpus = make_corpus()
    slip = corpus.add("II", "ABC", "test", performed="ABA")
    done = fsr("reproduce-table4 --corpus", corpus.folder)
    assert done.status == 0, done.err

    table = read("table4.csv")
    assert list(table[0]) == ["person", *TOPOLOGIES]
    expected = {"I": 100, "II": 91.667, "Mean": 95.833, "Standard deviation": 4.167}
    assert column(table, "B2") == expected
    hypotheses = read("table4-hypotheses.csv")
    assert len(hypotheses) == 3 * 7
    assert hypotheses[13] == {
        "path": slip,
        "signer": "II",
        "system": "B2",
        "reference": "ABC",
        "hypothesis": "ABA",
    }
    details = {(row["system"], row["person"]): row for row in read("table4-details.csv")}
    assert len(details) == 3 * 4
    cell = details["B2", "II"]
    assert (cell["corpus"], cell["word_accuracy"], cell["substitutions"]) == (
        "Our lab",
        "75.0",
        "1",
    )
    assert float(cell["low"]) < float(cell["rate"]) < float(cell["high"])
    assert len(read("table4-tests.csv")) == 3

    about = record(tmp_path, "table4")
    assert (about["format"], about["engine"]["name"], about["left_out"]) == (1, "builtin", [])
    assert about["settings"]["paper"]["reestimate"] is True
    for kind in ("md", "tex"):
        assert "Our lab" in (tmp_path / f"results/table4.{kind}").read_text(encoding="utf-8")
    assert (tmp_path / "results/table4.pdf").read_bytes().startswith(b"%PDF")
    assert b"Our lab" in (tmp_path / "results/table4.png").read_bytes()
    assert "91.7 [" in done.out
    assert not list(tmp_path.glob("results/unseen*"))


def test_hard_cases_are_counted_by_signer_and_no_test_recording_is_dropped(
    fsr, make_corpus, read, tmp_path
):
    corpus = make_corpus()
    corpus.add("II", "AB", "train", frames=4, takes=2)
    too_short = corpus.add("I", "BA", "test", frames=1)
    done = fsr("reproduce-table4 --corpus", corpus.folder)

    assert column(read("table4.csv"), "B2")["I"] == 75
    answers = [
        row["hypothesis"] for row in read("table4-hypotheses.csv") if row["path"] == too_short
    ]
    assert answers == [""] * 3
    cases = [case for case in record(tmp_path, "table4")["hard_cases"] if case["system"] == "B2"]
    assert {(case["signer"], case["count"]) for case in cases} == {("II", 2), ("I", 1)}
    listed = (tmp_path / "results/table4.md").read_text(encoding="utf-8")
    assert "II: 2" in listed and "I: 1" in listed
    assert "the table, with hard cases by signer" in done.out


def test_leave_one_out_trains_without_the_tested_signer(fsr, make_corpus, read):
    corpus = make_corpus(train=["I"], test=["I"], letters="AB", words=["AB", "BA"])
    for label in ("AB", "BA"):  # This signer shows each transition as the other.
        corpus.add("II", label, "train", performed=label[::-1], takes=3)
        corpus.add("II", label, "test", performed=label[::-1])
    assert fsr("reproduce-table6 --corpus", corpus.folder).status == 0
    assert column(read("table6.csv"), "B2") == {"I": 0, "II": 0, "Mean": 0, "Standard deviation": 0}


def test_a_single_signer_serves_table5_but_cannot_be_left_out(fsr, make_corpus, read):
    corpus = make_corpus(train=["01"], test=["01"])
    assert fsr("reproduce-table5 --corpus", corpus.folder).status == 0
    assert column(read("table5.csv"), "B1") == {"01": 100, "Mean": 100, "Standard deviation": 0}
    refused = fsr("leave-one-out --corpus", corpus.folder)
    assert refused.status == 1 and "nothing to train on" in refused.err


def test_unseen_signers_stay_out_of_the_mean_and_gather_in_their_own_table(fsr, make_corpus, read):
    corpus = make_corpus()
    corpus.add("IV", "ABC", "test", performed="CAB")
    corpus.add("IV", "CAB", "test")
    fsr("reproduce-table4 --corpus", corpus.folder)
    assert list(column(read("table4.csv"), "B2").values()) == [100, 100, 100, 0]
    fsr("leave-one-out --corpus", corpus.folder)
    rows = [(r["person"], r["network"], r["training"], r["B2"]) for r in read("unseen-signers.csv")]
    assert rows == [
        ("IV", "free", "all signers", "66.667"),
        ("IV", "dictionary", "all signers", "50.0"),
        ("IV", "dictionary", "without I", "50.0"),
        ("IV", "dictionary", "without II", "50.0"),
    ]


def test_unseen_signers_never_mix_two_settings(fsr, make_corpus, read, tmp_path):
    corpus = make_corpus(test=["I", "IV"])
    (tmp_path / "five.toml").write_text("[paper]\nstates = 5")
    fsr("reproduce-table4 --corpus", corpus.folder)
    done = fsr("reproduce-table5 --settings five.toml --corpus", corpus.folder)
    assert "B1 5, B2 5, B3 5" in done.out
    assert [row["network"] for row in read("unseen-signers.csv")] == ["dictionary"]


def test_if_all_test_signers_are_unseen_they_are_the_rows(fsr, make_corpus, read):
    corpus = make_corpus(train=["I"], test=["X", "Y"])
    done = fsr("leave-one-out --network free --corpus", corpus.folder)
    assert list(column(read("table6-free.csv"), "B2"))[:3] == ["X", "Y", "Mean"]
    assert "all rows are unseen signers" in done.out


def test_other_alphabets_and_a_lexicon(fsr, make_corpus, read, tmp_path):
    corpus = make_corpus(letters=["SZ", "Ó", "1"], words=["SZ Ó 1", "1Ó"])
    (tmp_path / "words.txt").write_text("SZ Ó 1\nÓ1\nÓX\n", encoding="utf-8")
    done = fsr("reproduce-table5 --lexicon words.txt --corpus", corpus.folder)
    assert column(read("table5.csv"), "B2")["Mean"] == 50
    assert read("table5-hypotheses.csv")[0]["hypothesis"] == "SZ Ó 1"
    assert record(tmp_path, "table5")["unspellable"] == ["ÓX"]
    said = " ".join(done.out.split())
    assert "count as errors: 1Ó." in said and "untrained letter or transition: ÓX." in said


def test_results_of_another_corpus_are_replaced_only_when_asked(
    fsr, make_corpus, read, monkeypatch
):
    first, second = make_corpus(), make_corpus(["Z"], ["Z"], name="Other lab", folder="other")
    fsr("reproduce-table5 --corpus", first.folder)
    with monkeypatch.context() as patch:
        patch.delattr(PaperRecipe, "fit")  # The refusal must come before any training.
        refused = fsr("reproduce-table5 --corpus", second.folder)
    assert refused.status == 1 and "'Our lab'" in refused.err
    assert read("table5.csv")[0]["person"] == "I"
    fsr("reproduce-table5 --overwrite --corpus", second.folder)
    assert read("table5.csv")[0]["person"] == "Z"


def test_results_of_other_settings_are_kept(fsr, make_corpus, tmp_path):
    corpus, results = make_corpus(), tmp_path / "results"
    (tmp_path / "few.toml").write_text("[paper]\nstates = 2\n")
    for _ in range(2):
        fsr("reproduce-table5 --corpus", corpus.folder)
    first = {file.name: file.read_bytes() for file in results.iterdir()}
    done = fsr("reproduce-table5 --settings few.toml --corpus", corpus.folder)
    (aside,) = (results / "earlier").iterdir()
    assert aside.name in done.err
    assert {file.name: file.read_bytes() for file in aside.iterdir()} == first
    assert record(tmp_path, "table5")["settings"]["paper"]["states"] == 2


def test_results_do_not_depend_on_jobs(fsr, make_corpus, read):
    corpus = make_corpus(noise=1.5)
    for jobs in (1, 2, 5):  # Whole trainings go to the workers, or each is spread over them.
        fsr(f"leave-one-out --network free --jobs {jobs} --out {jobs} --corpus", corpus.folder)
    for name in ("table6-free-hypotheses.csv", "table6-free-details.csv"):
        assert read(name, "1") == read(name, "2") == read(name, "5")
    assert column(read("table6-free.csv", "1"), "B3")["Mean"] < 100


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("reproduce-table2", "without names"),
        ("reproduce-table3 --recipe improved", "Leave --recipe out"),
        ("leave-one-out --network open", "'dictionary' or 'free'"),
        ("reproduce-table4 --columns 3", "'1' or '2'"),
        ("reproduce-table5 --lexicon absent.txt", "absent.txt"),
    ],
)
def test_what_cannot_be_done_gets_one_line(fsr, make_corpus, command, message):
    refused = fsr(command, "--corpus", make_corpus().folder)
    assert refused.status == 1
    assert message in refused.err and refused.err.count("\n") == 1


def test_a_corpus_without_test_recordings_is_refused(fsr, make_corpus):
    assert "no test recordings" in fsr("reproduce-table4 --corpus", make_corpus(test=[]).folder).err


def test_recordings_left_out_of_training_are_listed_with_their_reasons(fsr, make_corpus, tmp_path):
    corpus = make_corpus()
    whole_word = corpus.add("II", "CAB", "train")
    fsr("leave-one-out --corpus", corpus.folder)
    (entry,) = record(tmp_path, "table6")["left_out"]
    assert entry["path"] == whole_word and "more than two letters" in entry["reason"]


def test_a_dictionary_that_training_cannot_spell_is_refused(fsr, make_corpus, tmp_path):
    (tmp_path / "words.txt").write_text("XY\nZ\n")
    refused = fsr("reproduce-table5 --lexicon words.txt --corpus", make_corpus().folder)
    assert refused.status == 1
    assert "error: No word of the dictionary" in refused.err


@pytest.mark.parametrize("table", ["table4", "table5"])
def test_a_system_that_could_read_no_word_is_said_before_training_and_the_others_finish(
    fsr, make_corpus, read, tmp_path, monkeypatch, table
):
    corpus = make_corpus(train=[])
    for letter in "ABC":
        corpus.add("I", letter, "train", performed=letter * 2, takes=3)
    (tmp_path / "own.py").write_text(
        "class Same:\n def fit(self, x, y): pass\n def predict(self, x): return ['BA'] * len(x)"
    )
    monkeypatch.delattr(PaperRecipe, "fit")
    alone = fsr(f"reproduce-{table} --corpus corpus")
    assert alone.status == 1 and "--recipe improved" in alone.err
    done = fsr(f"reproduce-{table} --corpus corpus --recipe B2 --recipe own.py:Same --jobs 1")
    assert done.status == 0 and "warning: B2 was not run. No " in done.err
    row = read(f"{table}-b2-same.csv")[0]
    assert list(row) == ["person", "Same", "note"] and "B2 was not run" in row["note"]


def test_a_setting_that_the_recipe_overrides_is_refused(fsr, make_corpus, tmp_path):
    make_corpus()
    (tmp_path / "low.toml").write_text("[hand]\nlowered_by = 0.3")
    options = "--corpus corpus --settings low.toml --recipe"
    for task in "reproduce-table4", "train --out m.fsr":
        assert "Set it under [improved]" in fsr(task, options, "improved").err
    assert "hand.lowered_by = 0.3" in fsr("reproduce-table4", options, "B2").out


def test_no_signer_is_called_unseen_or_left_out_beside_one_who_is_not_known(fsr, make_corpus):
    make_corpus(test=["unknown"])
    said = " ".join(fsr("reproduce-table4 --corpus corpus --recipe B2").out.split())
    assert "unseen" not in said.casefold() and "Some signers are not named" in said
    assert "nobody can be left out" in fsr("leave-one-out --corpus corpus").err


def test_a_curve_by_signers_says_that_there_is_one(fsr, make_corpus):
    make_corpus(train=["I"], test=["I"])
    refused = fsr("learning-curve --by signers --corpus corpus")
    assert "has 1 training signer. A curve by signers needs two besides" in refused.err


def test_another_recipe_is_one_system_in_files_of_its_own(fsr, make_corpus, read, tmp_path):
    (tmp_path / "brief.toml").write_text("[improved]\nsteps = 100\nhidden_layers = [32]\n")
    done = fsr(
        "reproduce-table5 --recipe improved --settings brief.toml --corpus", make_corpus().folder
    )
    assert done.out.startswith("Table 5, improved")
    assert read("table5-improved.csv")[2]["improved"] == "100.0"


def test_a_name_that_the_output_s_encoding_lacks_stops_nothing(make_corpus):
    folder = make_corpus(train=["Łucja"], test=["Łucja"]).folder
    command = [sys.executable, "-m", "fsr", "check", "--corpus", folder]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"by \u0141ucja" in printed
