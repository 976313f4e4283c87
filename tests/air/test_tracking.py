import json

import cv2
import numpy as np
import pytest

from fsr.air.pen import Tip, find_strokes
from fsr.air.settings import PenSettings
from tests.air.scenes import depth_frames, film, performance, written


def strokes_in(track, fps):
    tips = (Tip(n / fps, None if np.isnan(x) else (x, y)) for n, (x, y) in enumerate(track))
    return list(find_strokes(tips, PenSettings()))


def texts(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line)["text"] for line in outcome.out.splitlines()]


@pytest.mark.parametrize("fps", [10, 30, 240])
@pytest.mark.parametrize("seconds", [1, 15])
def test_no_writing_is_lost_at_any_rate_or_pace(fps, seconds):
    track = performance([written("3"), written("8")], fps, seconds)
    shaky = track + np.random.default_rng(0).normal(0, 0.002, track.shape)
    gap = round((0.3 + seconds / 2) * fps)
    shaky[gap : gap + round(0.1 * fps)] = np.nan
    first, second = strokes_in(shaky, fps)
    assert first.start == pytest.approx(0.3, abs=0.1 * seconds + 0.1)
    assert first.end - first.start == pytest.approx(seconds, rel=0.2)
    for stroke in (first, second):
        assert np.ptp(stroke.points[:, 1]) == pytest.approx(0.45, abs=0.04)


def test_the_way_to_the_next_digit_is_not_a_one():
    top, bottom = [(0.5, 0.2)] * 30, [(0.5, 0.7)] * 30
    down, away = np.linspace(top[0], bottom[0], 20), np.linspace(bottom[0], (0.5, 1), 9)
    track = np.vstack([top, down, bottom, down[::-1], top, down, bottom, away])
    assert [round(stroke.start) for stroke in strokes_in(track, 30)] == [1, 4]


def test_a_resting_tip_writes_nothing():
    assert not strokes_in(np.random.default_rng(0).normal(0.5, 0.004, (600, 2)), 30)


@pytest.mark.parametrize(("size", "fps"), [((320, 240), 15), ((1280, 720), 12)])
@pytest.mark.parametrize("real", [False, True], ids=["generated strokes", "real strokes"])
def test_from_video_to_digits(fsr, model_file, tmp_path, request, size, fps, real):
    if real:
        folder = request.getfixturevalue("real_data") / "isi-air/train"
        strokes = [np.load(folder / digit / "0.npy").astype(float) for digit in "26"]
    else:
        strokes = [written("2"), written("6")]
    video = film(tmp_path / "two digits.avi", performance(strokes, fps), size, fps)
    assert texts(fsr("air-recognize --json --model", model_file, video)) == ["2", "6"]


def test_a_camera_is_read_like_a_video(fsr, model_file, tmp_path, monkeypatch):
    track = performance([written("3")], 15)
    video = cv2.VideoCapture(str(film(tmp_path / "v.avi", track, (320, 240), 15, (40, 190, 40))))
    monkeypatch.setattr("cv2.VideoCapture", {1: video}.get)
    monkeypatch.setattr("fsr.air.marker.monotonic", lambda: video.get(cv2.CAP_PROP_POS_FRAMES) / 15)
    outcome = fsr("air-recognize camera:1 --marker green --model", model_file)
    assert outcome.out.startswith("3\tconfidence")
    assert "Camera 1 gives no picture" in outcome.err


def test_a_video_without_the_marker_says_so(fsr, model_file, tmp_path):
    video = film(tmp_path / "v.avi", performance([written("3")], 10), (160, 120), 10, (40, 190, 40))
    assert "blue marker" in fsr("air-recognize --model", model_file, video).err
    video.write_bytes(b"not a video")
    assert "is not a video" in fsr("air-recognize --model", model_file, video).err


def test_a_video_that_is_cut_short_is_refused(fsr, model_file, tmp_path):
    video = film(tmp_path / "v.avi", performance([written("3")], 10), (160, 120), 10)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    outcome = fsr("air-recognize --model", model_file, video)
    assert (outcome.status, outcome.out) == (1, "") and "cut short" in outcome.err


@pytest.mark.parametrize("raised", [True, False])
def test_from_depth_frames_to_a_digit(fsr, model_file, tmp_path, raised):
    track = performance([written("2")], 30, seconds=0.8, rest=0.1)
    folder = depth_frames(tmp_path / "depth", track, raised=raised)
    (folder / "times.csv").write_text("0,0\n1,33\n")
    assert texts(fsr("air-recognize --json --model", model_file, folder)) == ["2"]
    frames = [cv2.imread(str(folder / f"{n}.png"), cv2.IMREAD_UNCHANGED) for n in range(len(track))]
    np.save("stack.npy", frames)
    assert texts(fsr("air-recognize stack.npy --json --model", model_file)) == ["2"]
