import pytest

from fsr.core.errors import FsrError
from fsr.corpus.statements import description_of, statements_above, statements_of_corpus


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
        statements_above(tmp_path)


def stated(path):
    return description_of(statements_above(path))


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def test_a_far_description_is_used_and_named(tmp_path, caplog):
    write(tmp_path / "corpus.toml", 'name = "far"')
    assert stated(tmp_path / "beside.npy").name == "far"
    assert not caplog.text
    assert stated(tmp_path / "not/yet/indexed").name == "far"
    assert str(tmp_path / "corpus.toml") in caplog.text


def test_descriptions_add_up_only_within_a_corpus(tmp_path):
    write(tmp_path / "corpus.toml", "camera.mirrored = true")
    write(tmp_path / "lab/corpus.toml", 'name = "lab"')
    write(tmp_path / "lab/ben/corpus.toml", "camera.fps = 25")
    assert stated(tmp_path / "lab/ben/1").stated() == {"camera.fps": 25}
    write(tmp_path / "lab/manifest.csv", "")
    assert stated(tmp_path / "lab/ben/1").stated() == {"name": "lab", "camera.fps": 25}


def test_a_manifest_apart_from_its_data_stands_between_the_datas_descriptions(tmp_path):
    write(tmp_path / "data/corpus.toml", "camera.fps = 10\ncamera.depth_unit = 0.01")
    write(tmp_path / "data/ben/corpus.toml", "camera.fps = 30")
    write(tmp_path / "mine/corpus.toml", "camera.fps = 20")
    paths = [tmp_path / "data/anna/1", tmp_path / "data/ben/1"]
    cameras = [
        description_of(one).camera for one in statements_of_corpus(tmp_path / "mine", paths)[1]
    ]
    assert [(camera.fps, camera.depth_unit) for camera in cameras] == [(20, 0.01), (30, 0.01)]


def test_the_lines_that_fsr_wrote_are_no_statements(tmp_path):
    text = 'input = "depth" # from the files\r\n[camera]\r\nfps = 30.0  # assumed\r\n'
    write(tmp_path / "corpus.toml", text + "mirrored = true # assumed by nobody")
    origins = {key: origin for key, _, origin in statements_above(tmp_path)}
    assert origins == {"input": "read", "camera.fps": "marked", "camera.mirrored": "stated"}
