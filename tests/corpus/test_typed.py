"""Whatever a user types into a corpus's files is used, kept or named."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.core.errors import FsrError
from fsr.corpus.manifest_writer import manifest_labels
from fsr.prepare.opening import open_corpus, open_recording
from fsr.text.letters import LabelReader
from tests.corpus.manifests import corpus_of, labelled, record, rows_of
from tests.io.hands import hand
from tests.prepare.corpora import HEADER

INDEX = "index . --train '{signer}/{label}_{take}'"


def cameras(corpus):
    found = (recording.source.description.camera for recording in corpus.recordings)
    return [(camera.mirrored, camera.fps) for camera in found]


@pytest.mark.parametrize("name", ["mirror", "Mirror?", "is_mirrored", "mirored", "Flip"])
def test_other_names_for_mirrored(tmp_path, name):
    manifest = f"path,signer,label,split,{name}\na.npy,I,AB,train,yes\nb.npy,I,AB,train,\n"
    record(tmp_path, "a.npy", "b.npy")
    assert cameras(corpus_of(tmp_path, manifest)) == [(True, 30), (False, 30)]


def test_unused_columns_are_named(tmp_path, caplog):
    rows_of(tmp_path, "path,signer,label,split,Left hand,empty,source\na,I,AB,train,yes,,b,yes")
    assert "does not use: Left hand, column 8. " in caplog.text


@pytest.mark.parametrize("label", ["HELLO WORLD", "my cat", "I AM", "A 1."])
def test_a_phrase_is_no_label(tmp_path, label):
    with pytest.raises(FsrError, match=f"line 2: its label, '{label}', is not one word"):
        labelled(tmp_path, label, label, "AB", "SZ O")


def test_letters_with_long_names(tmp_path):
    assert labelled(tmp_path, "ΑΛΦΑ ΒΗΤΑ", "ΒΗΤΑ ΑΛΦΑ")[0] == ("ΑΛΦΑ", "ΒΗΤΑ")
    assert labelled(tmp_path, "A SPACE", "[space]")[0] == ("A", "SPACE")
    assert labelled(tmp_path, "[HELLO] [WORLD]") == [("HELLO", "WORLD")]
    assert labelled(tmp_path, "SCH IJ") == [("SCH", "IJ")]


LETTERS = st.sampled_from(["A", "B", "SZ", "KA", "ALPHA", "SPACE", "10"])


@given(st.lists(st.lists(LETTERS, min_size=1, max_size=3).map(tuple), min_size=1, max_size=6))
def test_written_labels_read_back(words):
    labels = manifest_labels(words)
    assert list(map(LabelReader(labels).read, labels)) == words


@pytest.mark.parametrize(
    ("name", "given_path", "message"),
    [
        ("manifest.xlsx", ".", "manifest.xlsx is an Excel workbook. Save it as plain text"),
        ("list.ods", "list.ods", "list.ods is a spreadsheet"),
        ("manifest.csv.txt", ".", "has manifest.csv.txt, but no manifest.csv"),
    ],
)
def test_a_manifest_of_another_kind_is_named(tmp_path, name, given_path, message):
    (tmp_path / name).write_bytes(HEADER.encode() if "txt" in name else b"PK\3\4\xff")
    with pytest.raises(FsrError, match=message):
        open_corpus(tmp_path / given_path)


@pytest.mark.parametrize("out", [".", "../elsewhere"])
def test_a_signers_own_description_is_used(tmp_path, fsr, out):
    data = tmp_path / "data"
    record(data, "anna/AB_1.npy", "ben/AB_1.npy", "ben/AB_2.npy")
    (data / "corpus.toml").write_text("[camera]\nfps = 25")
    (data / "ben/corpus.toml").write_text("synthetic = true\n[camera]\nmirrored = true")
    assert fsr(INDEX.replace(".", "data"), "--out", data / out).status == 0
    corpus = open_corpus(data / out)
    assert cameras(corpus) == [(False, 25), (True, 25), (True, 25)]
    assert (corpus.description.camera.mirrored, corpus.synthetic) == (False, True)
    np.testing.assert_array_equal(
        corpus.recordings[1].source.landmarks(), hand(seed=1) * [-1, 1, 1]
    )


def test_one_recording_is_read_as_in_its_corpus(tmp_path):
    record(tmp_path, "ben/1.npy")
    (tmp_path / "ben/corpus.toml").write_text("[camera]\nmirrored = true\nfocal_length = 400")
    outer = "[camera]\nfps = 25\nfocal_length = 300\nprincipal_point = [1, 2]"
    (listed,) = corpus_of(tmp_path, HEADER + "ben/1.npy,ben,AB,train", outer).recordings
    camera = open_recording(tmp_path / "ben/1.npy").description.camera
    assert camera == listed.source.description.camera
    assert (camera.mirrored, camera.fps, camera.principal_point) == (True, 25, None)


def test_a_recording_that_is_given_alone_is_not_looked_up_in_a_manifest(tmp_path, caplog):
    record(tmp_path, "ben/1.npy")
    rows_of(tmp_path, "path,signer,label,split,mirrored\nben/1.npy,ben,AB,train,yes")
    assert open_recording(tmp_path / "ben/1.npy", mirrored=True).description.camera.mirrored
    assert "--mirrored" not in caplog.text
    assert not open_recording(tmp_path / "ben/1.npy").description.camera.mirrored
    assert "If this one is mirrored, add --mirrored" in caplog.text


def test_indexing_again_keeps_what_was_typed(tmp_path, fsr):
    record(tmp_path, "anna/AB_1.npy", "ben/AB_1.npy", "ben/AB_2.npy")
    typed = "Path;signer;label;split;mirrored;My note\n"
    typed += "anna\\AB_1.npy;anna;AB;train;;dim, blurred\nben/AB_1.npy;ben;AB;train;yes;\n"
    (tmp_path / "manifest.csv").write_text(typed)
    out = fsr(INDEX, "--overwrite").out
    assert "Fill in mirrored for 1 new recording: ben/AB_2.npy" in out
    rows = csv.DictReader((tmp_path / "manifest.csv").read_text().splitlines())
    cells = [(row["mirrored"], row["My note"]) for row in rows]
    assert cells == [("", "dim, blurred"), ("yes", ""), ("", "")]
    assert not list(tmp_path.glob("*.bak"))

    before = (tmp_path / "manifest.csv").read_text()
    (tmp_path / "ben/AB_1.npy").rename(tmp_path / "ben/AB_3.npy")
    assert "earlier-manifest-1.bak" in fsr(INDEX, "--overwrite").out
    assert (tmp_path / "earlier-manifest-1.bak").read_text() == before


@pytest.mark.parametrize("labels", ["A B AB", "AB BA AA", "ABA BA"])
def test_check_names_no_option_that_it_lacks(tmp_path, fsr, labels):
    *train, test = labels.split()
    record(tmp_path, *(f"{label}.npy" for label in labels.split()))
    rows = [
        f"{label}.npy,I,{label},{'test' if label == test else 'train'}" for label in (*train, test)
    ]
    (tmp_path / "manifest.csv").write_text(HEADER + "\n".join(rows))
    out = fsr("check --corpus .").out
    assert "improved recipe" in out
    assert "--" not in out


def test_exporting_again_keeps_what_was_typed(tmp_path, fsr):
    record(tmp_path, "data/anna/AB_1.npy")
    fsr(INDEX.replace(".", "data"))
    export = "features --corpus data --out shared --overwrite"
    assert fsr(export).status == 0
    typed = (tmp_path / "shared/manifest.csv").read_text().replace(",train,", ",test,")
    (tmp_path / "shared/manifest.csv").write_text(typed)
    fsr(export)
    assert [file.read_text() for file in tmp_path.glob("shared/*.bak")] == [typed]
