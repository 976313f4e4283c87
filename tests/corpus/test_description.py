import pytest

from fsr.core.errors import FsrError
from fsr.corpus.discovery import read_description
from fsr.prepare.opening import open_corpus


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[camera]\nfocal_lenght = 476", "Did you mean camera.focal_length"),
        ("depth_unit = 0.001", "Did you mean camera.depth_unit"),
        ("[camera]\nwidth = 512", "Did you mean frames.width"),
        ("[camera]\nsegmented = true", "Did you mean segmented"),
        ("[camra]\nfps = 30", "Did you mean camera"),
        ("[clouds]\nwhatever = 1", "Valid here, nearest first: x, y, z"),
        ('camera = "kinect2"', r"under the line \[camera\]"),
        ('[camera]\npreset = "azure"', "'azure'.*'kinect2' or 'kinect1'"),
        ("[camera]\ndepth_unit = 0", "camera.depth_unit is 0.*greater than 0"),
        ("[camera]\nfps = 30\nFPS = 25", "fps is set twice"),
        ("[camera]\ndepth_unit = 0,001", "not valid TOML.*line 2"),
        ("segmented\N{NO-BREAK SPACE}= true", "no-break spaces"),
        ('[clouds]\nx = "up"\ny = "down"', "same line"),
        ('features = ["a", "a"]', "names a column twice"),
        ("format = 2", "format is 2"),
    ],
)
def test_faults_are_named(tmp_path, toml, message):
    (tmp_path / "corpus.toml").write_bytes(toml.encode())
    with pytest.raises(FsrError, match=rf"corpus\.toml.*{message}"):
        read_description(tmp_path)


def corpus_at(folder, path):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "manifest.csv").write_text(f"path,signer,label,split\n{path},I,AB,train")
    return folder


def test_a_far_description_governs_only_where_its_manifest_lists_recordings(tmp_path, caplog):
    (corpus_at(tmp_path, "Train/I/AB_1") / "corpus.toml").write_text('name = "far"')
    assert read_description(tmp_path / "train/II/new/take").name == "far"
    assert read_description(tmp_path / "beside.npy").name == "far"
    assert open_corpus(corpus_at(tmp_path / "splits/a", "../../train/I/AB_1")).name == "far"
    assert not caplog.text
    assert read_description(tmp_path / "other/lab/take").name is None
    assert open_corpus(corpus_at(tmp_path / "other/lab", "take")).name == "lab"
    assert caplog.text.count("corpus.toml is not used") == 1


def test_a_far_description_without_a_manifest_is_named(tmp_path, caplog):
    (tmp_path / "corpus.toml").write_text('name = "far"')
    assert read_description(tmp_path / "not/yet/indexed").name == "far"
    assert str(tmp_path / "corpus.toml") in caplog.text
