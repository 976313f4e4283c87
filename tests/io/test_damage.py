"""A fault of fsr, or of its install, is never blamed on a file or on a missing extra."""

import json
import sys
from importlib import import_module

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.extras import import_extra
from fsr.io.archive import ModelArchive, read_words
from fsr.io.damage import reading

BROKEN = {
    "import absent_dependency": "No module named 'absent_dependency'",
    "raise ImportError('libGL.so.1: cannot open it')": "libGL.so.1",
    "raise ValueError('numpy.dtype size changed')": "dtype size changed",
    "raise OSError('wrong ELF class')": "wrong ELF class",
}


@pytest.fixture(params=BROKEN)
def real_error(request, tmp_path, monkeypatch):
    """Of the module `broken`, which is installed."""
    (tmp_path / "broken.py").write_text(request.param)
    monkeypatch.syspath_prepend(tmp_path)
    return BROKEN[request.param]


@pytest.fixture
def archive(tmp_path):
    kind = ModelArchive("format", 1, 10**6, "a model", "train")
    kind.write(tmp_path / "a.fsr", {"means": np.zeros(2)})
    return kind.read(tmp_path / "a.fsr")


def test_an_extra_that_fails_to_load_gives_the_real_error(real_error):
    with pytest.raises(FsrError, match=f"installed, but fails to load .*{real_error}") as failure:
        import_extra("broken", "video", "a.mkv is a video")
    assert "extra" not in str(failure.value)


def test_an_absent_extra_is_named_also_for_a_part_of_it():
    assert "absent" not in sys.modules
    with pytest.raises(FsrError, match=r"pip install '.\[video\]'"):
        import_extra("absent.part", "video", "a.mkv is a video")


def test_a_library_that_fails_to_load_is_no_damage(real_error):
    with pytest.raises(Exception, match=real_error) as failure, reading("a.h5"):
        import_module("broken")
    assert not isinstance(failure.value, FsrError)


@pytest.mark.parametrize(
    ("fault", "shown"),
    [
        (lambda: json.loads("1", metadata_errors="replace"), "TypeError.*metadata_errors"),
        (lambda: read_words(None), r"AttributeError.*archive.py, line \d+"),
    ],
)
def test_a_fault_in_code_is_no_damage(archive, fault, shown):
    for guard in reading("a.mkv"), archive:
        with pytest.raises(FsrError, match=f"^fsr failed .*{shown}") as failure, guard:
            fault()
        assert "damaged" not in str(failure.value)


def test_what_a_library_cannot_parse_is_damage():
    with pytest.raises(FsrError, match=r"a\.json is damaged"), reading("a.json"):
        json.loads("{")


def test_a_model_that_lacks_an_array_is_damaged(archive):
    with pytest.raises(FsrError, match="is damaged or is not a model"), archive as arrays:
        arrays["variances"]
