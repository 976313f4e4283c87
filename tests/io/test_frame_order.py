"""Frames come in the order of recording, or their order is asked for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.core.errors import FsrError
from fsr.io.frame_order import in_order
from fsr.prepare.opening import open_corpus
from tests.corpus import scenes as s
from tests.prepare.corpora import KINECT2
from tests.writers import pngs


def saved(folder, names):
    frames = s.scene(len(names))
    for name, frame in zip(names, frames, strict=True):
        pngs(folder, [frame], f"{name}.png")
    return s.metres(frames)


@pytest.mark.parametrize(
    "names",
    [
        "12,933 12,967 13,033 13,067 13,1",
        "1305031102.16 1305031102.194 1305031102.2",
        "12.33 12.67 12.100 12.133",
        "1.8 1.9 1.10 1.11",
        "take1_3 take1_17 take1_42 take1_58",
        "10-07-59-933 10-07-59-967 10-08-00-000",
        "105959933 105959967 110000000",
        "1_a 2_b 10_c",
    ],
)
def test_time_order(tmp_path, names):
    frames = saved(tmp_path, names.split())
    np.testing.assert_array_equal(s.read(tmp_path), frames)


@pytest.mark.parametrize("names", ["3.11 3.9", "12,1 12,133 12,167 12,2"])
def test_digits_that_may_be_a_count_or_a_fraction_are_asked_about(tmp_path, names):
    frames = saved(tmp_path, names.split())
    with pytest.raises(FsrError, match=r'order of the frames .* unclear.*order = "time"'):
        s.read(tmp_path)
    np.testing.assert_array_equal(s.read(tmp_path, frames={"order": "time"}), frames)
    assert not np.array_equal(s.read(tmp_path, frames={"order": "number"}), frames)


@pytest.mark.parametrize(
    ("names", "as_numbers"),
    [
        ("98 99 00 01", [2, 3, 0, 1]),
        ("65534 65535 0 1", [2, 3, 0, 1]),
        ("23-59-59-933 23-59-59-967 00-00-00-000", [2, 0, 1]),
        ("31.12.2023_235959 01.01.2024_000000 01.01.2024_000001", [1, 2, 0]),
        ("907_1 112_2 640_3 75_4 333_5 20_6", [5, 3, 1, 4, 2, 0]),
    ],
)
def test_numbers_that_are_not_one_run_are_asked_about(tmp_path, names, as_numbers):
    frames = np.array(saved(tmp_path, names.split()))
    for order in None, "time":
        with pytest.raises(FsrError, match=r'unclear.*Number them.*order = "number"'):
            s.read(tmp_path, frames={"order": order})
    np.testing.assert_array_equal(s.read(tmp_path, frames={"order": "number"}), frames[as_numbers])


def test_names_without_an_order_are_refused(tmp_path):
    saved(tmp_path, ["9f3c2a", "b71e04d", "40aa1"])
    with pytest.raises(FsrError, match="names show no order"):
        s.read(tmp_path)


@pytest.mark.parametrize("frame", ["{frame}", "*"])
@pytest.mark.parametrize("names", ["12,067 12,1 12,133", "07-59-933 07-59-967 08-00-000"])
def test_index_keeps_a_clock_together(tmp_path, fsr, names, frame):
    frames = saved(tmp_path, [f"AB_1_{name}" for name in names.split()])
    (tmp_path / "corpus.toml").write_text(KINECT2)
    assert fsr(f"index . --train '{{label}}_{{take}}_{frame}'").status == 0
    (recording,) = open_corpus(tmp_path).recordings
    np.testing.assert_array_equal(list(recording.source.frames()), frames)


@given(st.sampled_from(["{}", "{:06}", "take2_{}"]), st.integers(0, 200), st.data())
def test_a_count_with_dropped_frames_keeps_its_order(form, first, data):
    steps = data.draw(st.lists(st.sampled_from([1, 1, 1, 1, 2, 3, 9]), min_size=10, max_size=80))
    names = [form.format(number) for number in first + np.cumsum(steps)]
    assert in_order(sorted(names)) == names
