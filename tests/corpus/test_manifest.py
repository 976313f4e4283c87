import csv
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.core.errors import FsrError
from fsr.corpus.rows import COLUMNS
from fsr.corpus.sources import FeatureSource
from fsr.io.htk.parameters import encode_parameters
from fsr.prepare.opening import open_corpus
from fsr.text.spreadsheet import write_csv
from tests import writers as w
from tests.corpus import scenes as s
from tests.corpus.manifests import corpus_of, labelled, record, rows_of
from tests.prepare.corpora import HEADER, KINECT2

CLEAN = HEADER + "a b/1,NA,NA,train\na b/2,01,SZ O K,dev\nżółw/3,Łucja,ŻÓŁW1,test\n"
ROWS = [
    ("a b/1", "NA", ("N", "A"), "train"),
    ("a b/2", "01", ("SZ", "O", "K"), "dev"),
    ("żółw/3", "Łucja", ("Ż", "Ó", "Ł", "W", "1"), "test"),
]
SAVED = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n") + ";;;\r\n",
    "tabs": CLEAN.replace(",", "\t"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Recordings, spring; room 4\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n \n,,,\n"),
    "letter case": CLEAN.replace(HEADER, HEADER.title()).replace("ŻÓŁW1,test", "żółw1,TEST"),
    "spaces": CLEAN.replace(",", " ,\N{NO-BREAK SPACE} "),
    "quotes": '"' + CLEAN.replace(",", '", "').replace("\n", '"\n"')[:-1],
    "extra columns": "".join(f'7,{line},"a, b",\n' for line in CLEAN.splitlines()),
    "backslashes": CLEAN.replace("a b/", ".\\a b\\").replace("/3", "\\3\\"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "joined": CLEAN.replace("żółw/", HEADER + "żółw/"),
}


@pytest.mark.parametrize("way", SAVED)
def test_manifests_as_people_save_them(tmp_path, way):
    assert rows_of(tmp_path, SAVED[way]) == ROWS


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("", "no column called path, signer, label, split"),
        ("path;person;label;split\na;I;AB;train", "no column called signer"),
        (HEADER, "lists no recordings"),
        (HEADER + "a,I,,train", "line 2: its label is empty"),
        (HEADER + "a,I,AB", "line 2: its split is empty"),
        (HEADER + "a,I,AB,trian", "'trian'. Write train, test or dev"),
        (HEADER + 'a,I,"A\nB",train', "control character"),
        (HEADER + "a,I," + "A" * 101 + ",train", "101 letters"),
        (HEADER + "a,I,AB,train\n./a/,I,AB,test", "line 3: a is in both splits"),
        (HEADER + "a,I,AB,train\na,I,AB,train", "already on line 2"),
        (HEADER + "a,,AB,train\nb,,AB,train", "lists 1 more"),
        ("path,signer,label,split,mirrored\na,I,AB,train,maybe", "mirrored is 'maybe'"),
        ("path,signer,label,split,Label\na,I,AB,train,BA", "two columns called label"),
    ],
)
def test_faults_are_named(tmp_path, manifest, message):
    with pytest.raises(FsrError, match=message):
        corpus_of(tmp_path, manifest)


def test_a_legacy_encoding_is_not_guessed(tmp_path):
    (tmp_path / "manifest.csv").write_bytes(CLEAN.encode("cp1250"))
    with pytest.raises(FsrError, match="CSV UTF-8"):
        open_corpus(tmp_path)


@pytest.mark.parametrize("typed", ["anna", "Anna.", "An\u200bna", "\uff21nna"])
def test_one_signer_in_two_spellings(tmp_path, typed):
    rows = rows_of(tmp_path, HEADER + f"a,Anna,AB,train\nb,{typed},ABC,test\n")
    assert [signer for _, signer, *_ in rows] == ["Anna", "Anna"]


@pytest.mark.parametrize(
    ("labels", "first"),
    [
        (["sz", "SZ O", "SO"], ("SZ",)),
        (["SZ", "SZ O", "S Z"], ("SZ",)),
        (["[sz]", "SZ O", "ZS"], ("SZ",)),
        (["S Z", "SZ O", "ZS"], ("S", "Z")),
        (["SZ", "ZS", "CZ O"], ("S", "Z")),
    ],
)
def test_a_lone_digraph(tmp_path, labels, first):
    assert labelled(tmp_path, *labels)[0] == first


def test_a_lone_digraph_that_may_be_a_transition_is_asked_about(tmp_path):
    with pytest.raises(FsrError, match=r"line 2: .*\[SZ\] for the one letter, or S Z for"):
        labelled(tmp_path, "SZ", "SZ O", "ZS")


def test_paths_from_windows_and_macos_are_found(tmp_path):
    frames = s.scene()
    long = "/".join(["x" * 200] * 4)
    w.pngs(tmp_path / long / unicodedata.normalize("NFD", "Żółw"), frames)
    (recording,) = corpus_of(tmp_path, HEADER + f"{long}\\żÓŁW,I,AB,train", KINECT2).recordings
    np.testing.assert_array_equal(list(recording.source.frames()), s.metres(frames))


def test_the_mirrored_column_overrides_the_camera(tmp_path):
    manifest = "path,signer,label,split,Mirrored\na.npy,I,AB,train,{}\nb.npy,I,AB,train,\n"
    record(tmp_path, "a.npy", "b.npy")

    def mirrored(cell, description):
        recordings = corpus_of(tmp_path, manifest.format(cell), description).recordings
        return [recording.source.description.camera.mirrored for recording in recordings]

    assert mirrored("TRUE", "") == [True, False]
    assert mirrored("no", "[camera]\nmirrored = true") == [False, True]
    with pytest.raises(FsrError, match="already mirrors all"):
        mirrored("yes", "[camera]\nmirrored = true")


@pytest.mark.parametrize("name", ["a.htk", "a", "a.dat", "a.xyz"])
def test_ready_features_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(encode_parameters(np.eye(3, 2, dtype=np.float32)))
    manifest = HEADER + f"{name},I,AB,train"
    source = corpus_of(tmp_path, manifest, 'features = ["p", "q"]').recordings[0].source
    assert isinstance(source, FeatureSource)
    assert (source.description.features, source.features().tolist()) == (
        ("p", "q"),
        [[1, 0], [0, 1], [0, 0]],
    )
    with pytest.raises(FsrError, match=r"2 values a frame.*names 1"):
        corpus_of(tmp_path, manifest, 'features = ["p"]').recordings[0].source.features()


@pytest.mark.parametrize(("description", "fps"), [("", 30), ("[camera]\nfps = 25", 25)])
def test_the_usual_10_ms_in_a_header_is_not_taken_for_the_frame_rate(tmp_path, description, fps):
    (tmp_path / "a.htk").write_bytes(encode_parameters(np.eye(3, dtype=np.float32), fps=100))
    (recording,) = corpus_of(tmp_path, HEADER + "a.htk,I,AB,train", description).recordings
    assert recording.source.fps == fps


def test_the_nearest_description_governs(tmp_path):
    toml = '\ufeffName = "Our lab"\r\n[Camera]\r\nPreset = "Kinect 1"\r\nFPS = 25\r\n'
    w.pngs(tmp_path / "a b/1", s.scene())
    corpus = corpus_of(tmp_path, HEADER + "a b/1,I,AB,train", toml)
    camera = corpus.description.camera.build()
    assert (corpus.name, camera.focal_length, camera.fps) == ("Our lab", 575, 25)


names = st.text("aZ0 ,;\"'=+-@ż", min_size=1).filter(lambda n: n == " ".join(n.split()))


@given(names, names)
def test_a_written_manifest_reads_back(tmp_path_factory, path, signer):
    folder = tmp_path_factory.mktemp("manifest")
    write_csv(folder / "manifest.csv", COLUMNS, [(path, signer, "=1", "test")])
    assert rows_of(folder) == [(path, signer, ("=", "1"), "test")]


@given(st.sampled_from(list(SAVED.values())), st.integers(0, 150))
def test_a_manifest_cut_short_gives_whole_rows_or_a_message(tmp_path_factory, text, length):
    try:
        rows = rows_of(tmp_path_factory.mktemp("manifest"), text[:length])
    except FsrError as error:
        assert "manifest.csv" in str(error)
    else:
        assert rows == ROWS[: len(rows)]


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", ["@h"], [["=1+1", "-2+3", "-2.5", -2.5, None, "NA"]])
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert rows == [["'@h"], ["'=1+1", "'-2+3", "-2.5", "-2.5", "", "NA"]]
