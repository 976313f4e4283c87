import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fsr.core.errors import FsrError
from fsr.io.features import read_features

VALUES = np.float32([[1.5, 2], [np.nan, np.nan], [-3, 0.25]])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1.5,2\nnan,nan\n-3,.25\n", None),
        ("1.5,2,\nnan,nan,\n-3,.25,\n", None),
        ("1.5,2\n,\n\n-3,2.5e-1", None),
        (" 1.5   2\n nan nan\n  -3 0.25 \n", None),
        (",0,1\n0,1.5,2\n1,,\n2,-3,0.25\n", None),
        ("a,b\n1.5,2\n,\n-3,0.25\n,\n,\n", ("a", "b")),
        ("0,1\n1.5,2\n,\n-3,0.25\n", None),
        ("# a b\n1.5 2\nnan nan\n-3 0.25\n", ("a", "b")),
        ("# Made by a script today\n1.5 2\nnan nan\n-3 0.25\n", None),
        ("\ufeffTake 1\r\nFrame;a;b\r\n0;1,5;2\r\n1;NA;\r\n2;−3;0,25\r\n", ("a", "b")),
        ('"","time (s)","a","b"\n"1",0,1.5,2\n"2",0.1,NA,NA\n"3",0.2,-3,0.25\n', ("a", "b")),
        ("frame,a,b,label\n0,1.5,2,A\n1,,,A\n,,,\n2,-3,0.25,A\n", ("a", "b")),
        ('a,b,note\n1.5,2,"two\nlines"\n,,\n-3,0.25,one\n', ("a", "b")),
        ("a\tb\tUnnamed: 0\n1.5\t2\t0\n\t\t1\n-3\t0.25\t2\n", ("a", "b")),
    ],
)
def test_text(tmp_path, text, names):
    (tmp_path / "a.csv").write_bytes(text.encode())
    values, found = read_features(str(tmp_path / "a.csv"))
    assert_array_equal(values, VALUES, strict=True)
    assert found == names


@pytest.mark.parametrize("row", ["1.500;0,25;3", "1,500;0.25;3", "1 500;0,25;3", "1;2;1.234,5"])
def test_marks_for_thousands_are_never_taken_for_decimals(tmp_path, row):
    (tmp_path / "a.csv").write_text(f"a;b;c\n{row}\n", encoding="utf-8")
    with pytest.raises(FsrError, match=r"line 2: .* marks for thousands"):
        read_features(str(tmp_path / "a.csv"))


def test_arrays(tmp_path):
    np.save(tmp_path / "a.npy", VALUES.astype(float))
    np.savez(tmp_path / "a.npz", values=VALUES, times=np.arange(3), label="A")
    for name in ("a.npy", "a.npz"):
        values, names = read_features(str(tmp_path / name))
        assert_array_equal(values, VALUES, strict=True)
        assert names is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no features"),
        ("a,b\n", "no features"),
        ("a,b\n1,2\n3,four\n", "line 3: 'four' is not a number"),
        ("a,b\n1,5,2,5\n3,4\n", "line 2 has more than 2 cells"),
        ("a;b\n1,500;7\n", "1,500 may mark decimals or thousands"),
        (np.zeros((3, 4, 5)), r"\(3, 4, 5\). Save one array"),
        (np.zeros((100_001, 1)), "100,000 frames"),
        (np.array([[1], None], object), "pickled"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, content, message):
    file = tmp_path / ("a.csv" if isinstance(content, str) else "a.npy")
    file.write_text(content) if isinstance(content, str) else np.save(file, content)
    with pytest.raises(FsrError, match=f"{file.name}.*{message}"):
        read_features(str(file))
