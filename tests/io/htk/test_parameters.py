from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fsr.core.errors import FsrError
from fsr.io.htk.parameters import encode_parameters, read_parameters

# HCopy 3.4.1 wrote each of these files from VALUES.
COPIES = sorted((Path(__file__).parent / "parameter_files").glob("*.htk"))
VALUES = np.array([[0.5, -3, 7], [1.25, 2, 7], [-4, 100, 7], [2, 0, 7], [0, 1.5, 7]], np.float32)


@pytest.mark.parametrize("file", COPIES, ids=lambda file: file.stem)
def test_what_hcopy_writes(file):
    half_a_step = np.ptp(VALUES) / 65534 / 2 if "compressed" in file.name else 0
    features = read_parameters(file)
    assert features.shape == (5, 6 if "deltas" in file.name else 3)
    np.testing.assert_allclose(features[:, :3], VALUES, rtol=0, atol=1.01 * half_a_step)


@pytest.mark.parametrize("file", COPIES, ids=lambda file: file.stem)
def test_every_truncation_is_refused(tmp_path, file):
    content = file.read_bytes()
    for length in range(len(content)):
        (tmp_path / "cut.htk").write_bytes(content[:length])
        with pytest.raises(FsrError, match=r"cut\.htk"):
            read_parameters(tmp_path / "cut.htk")


def test_a_changed_byte_fails_the_checksum(tmp_path):
    content = bytearray(COPIES[0].with_stem("checksummed").read_bytes())
    content[20] ^= 1
    (tmp_path / "a.htk").write_bytes(content)
    with pytest.raises(FsrError, match="checksum"):
        read_parameters(tmp_path / "a.htk")


def test_other_files_are_not_taken_for_features(tmp_path):
    (tmp_path / "a").write_text("Some notes on the recordings.")
    with pytest.raises(FsrError, match="not an HTK parameter file"):
        read_parameters(tmp_path / "a")


@given(arrays(np.float32, st.tuples(st.integers(0, 9), st.integers(1, 60))))
def test_round_trip(tmp_path_factory, features):
    file = tmp_path_factory.mktemp("htk") / "a.htk"
    file.write_bytes(encode_parameters(features))
    np.testing.assert_array_equal(read_parameters(file), features)
