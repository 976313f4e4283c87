"""Landmark files that could be misread give the right hand and rate, or a message."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fsr.core.errors import FsrError
from fsr.core.notes import say_once
from fsr.prepare.opening import open_corpus, open_recording
from tests.io.hands import (
    FLAT,
    PLAIN,
    RESTING,
    SEEN,
    SPELLING,
    T,
    check,
    each,
    long,
    open_saved,
    read,
)

MOMENTS = pd.Series(pd.date_range("2024-12-31 22:59:59.8", periods=T, freq="40ms"))


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".json"])
@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S,%f", "%H:%M:%S.%f"])
def test_times_of_day_give_the_rate(tmp_path, form, suffix):
    times = MOMENTS.dt.strftime(form)
    frames = each(lambda n: {"time": times[n], "landmarks": SPELLING[n].tolist()})
    content = frames if suffix == ".json" else PLAIN.assign(time=times).dropna()
    check(read(tmp_path, content, suffix), fps=25)


def test_parquets_own_times(tmp_path):
    check(read(tmp_path, PLAIN.assign(timestamp=MOMENTS), ".parquet"), fps=25)


def test_a_clock_that_is_slower_than_the_camera_gives_no_rate(tmp_path):
    check(read(tmp_path, PLAIN.assign(time=np.arange(7, 7 + T) // 10), ".csv"))


def test_last_frames_whose_time_is_zero_keep_their_place(tmp_path):
    check(read(tmp_path, PLAIN.assign(timestamp_ms=[*range(0, 360, 40), 0, 0, 0]), ".csv"), fps=25)


def test_the_trackers_own_clock_gives_no_rate_and_no_gaps(tmp_path, caplog):
    say_once.cache_clear()
    table = PLAIN.assign(timestamp_ms=1.7e12 + np.cumsum([9, 9, 22] * (T // 3)) // 2)
    source = open_saved(tmp_path, table, ".csv")
    assert (source.fps, len(source.landmarks())) == (30, T)
    assert "fps = 30.0 is assumed. State fps" in caplog.text


def test_an_unusual_rate_from_the_times_is_printed_with_its_key(tmp_path, caplog):
    table = PLAIN.assign(frame=range(T), timestamp_ms=9 * np.arange(T))
    assert open_saved(tmp_path, table, ".csv").fps == 111.11
    assert "give 111 frames a second, which is assumed" in caplog.text and "set fps" in caplog.text
    assert open_saved(tmp_path, table, ".csv", "camera.fps = 30").fps == 30


def timed(cell):
    return PLAIN.assign(time=[cell if n == 5 else n / 25 for n in range(T)])


def test_an_empty_time_beside_frame_numbers(tmp_path):
    check(read(tmp_path, timed(None).assign(frame=range(T)), ".csv"), fps=25)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (timed("0.2s"), "'0.2s' as its time, in row 6"),
        (PLAIN.assign(time=MOMENTS.dt.strftime("%d.%m.%Y %H:%M")), "or rename the column"),
        (timed(200).assign(frame=range(T)), "a time that goes back, in row 7"),
        (PLAIN.assign(frame=["x", *range(1, T)]), "'x' as its frame, in row 1"),
        (PLAIN.assign(y7=None), "in no frame its y of point 7"),
        (PLAIN.assign(x20=None, y20=None, z20=None), "x of point 20, y of point 20"),
        (long().assign(x=None), "x of point 0"),
    ],
    ids=range(7),
)
def test_faults_are_named(tmp_path, table, message):
    with pytest.raises(FsrError, match=f"take.csv .*{message}"):
        read(tmp_path, table, ".csv")


def test_an_empty_z_is_2d(tmp_path):
    check(read(tmp_path, PLAIN.assign(**{f"z{n}": None for n in range(21)}), ".csv"), FLAT)
    check(read(tmp_path, long().assign(z=None), ".csv"), FLAT)


def openpose(file, n):
    hands = {"left": RESTING[n], "right": SPELLING[n]}
    person = {
        f"hand_{side}_keypoints_2d": np.column_stack([points[:, :2], np.ones(21)]).ravel().tolist()
        for side, points in hands.items()
    }
    file.write_text(json.dumps({"version": 1.3, "people": [person] if n in SEEN else []}))


STILLS = {
    "v_{:012}_keypoints.json": openpose,
    "{}.npy": lambda file, n: np.save(file, FLAT[n] if n in SEEN else []),
    "frame{}.csv": lambda file, n: n in SEEN and np.savetxt(file, FLAT[n], delimiter=","),
}


@pytest.mark.parametrize("name", STILLS)
def test_a_file_for_each_frame(tmp_path, fsr, name):
    (take := tmp_path / "AB_1").mkdir()
    for n in range(T):
        STILLS[name](take / name.format(n), n)
    assert_array_equal(open_recording(take).landmarks(), FLAT[..., :2])
    assert fsr("index . --train '{label}_{take}'").status == 0
    (recording,) = open_corpus(tmp_path).recordings
    assert_array_equal(recording.source.landmarks(), FLAT[..., :2])


def test_json_that_was_edited_is_not_called_damaged(tmp_path):
    with pytest.raises(FsrError, match="not valid JSON at line 2, before '// take 2"):
        read(tmp_path, "[\n// take 2\n" + json.dumps(SPELLING[0].tolist()) + "]", ".json")
