import json

import cv2
import numpy as np
import pytest
from PIL import Image

from fsr.air.marker import HUES, VIDEO_ROWS, follow_marker
from fsr.air.pen import Tip, find_strokes
from fsr.air.settings import PenSettings
from fsr.io.video import colour_frames
from tests.air.scenes import BLUE, depth_frames, film, performance, written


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
    assert texts(fsr("air-recognize --json --unmirrored --model", model_file, folder)) == ["2"]
    frames = [cv2.imread(str(folder / f"{n}.png"), cv2.IMREAD_UNCHANGED) for n in range(len(track))]
    np.save("stack.npy", frames)
    assert texts(fsr("air-recognize stack.npy --json --unmirrored --model", model_file)) == ["2"]


@pytest.mark.parametrize("digit", "27")
def test_depth_needs_to_be_known_as_mirrored_or_not(fsr, model_file, tmp_path, digit):
    track = performance([written(digit) * (-1, 1)], 30, seconds=0.8, rest=0.1)
    command = "air-recognize --json --model", model_file, tmp_path / "depth"
    depth_frames(tmp_path / "depth", track, raised=True)
    unknown = fsr(*command)
    assert (unknown.status, unknown.out) == (1, "") and "--unmirrored" in unknown.err
    assert texts(fsr(*command, "--mirrored")) == [digit]
    (tmp_path / "corpus.toml").write_text("[camera]\nmirrored = true")
    assert texts(fsr(*command)) == texts(fsr(*command, "--mirrored")) == [digit]


def test_a_video_that_reads_better_in_a_mirror_says_so(fsr, model_file, tmp_path):
    track = performance([written("3") * (-1, 1), written("2")], 15)
    command = "air-recognize --model", model_file, film(tmp_path / "v.avi", track, (320, 240), 15)
    first, second = fsr(*command).out.splitlines()
    assert "(or 3, if the video is a mirror image)" in first and "mirror" not in second
    assert json.loads(fsr(*command, "--json").out.splitlines()[0])["if_mirrored"] == "3"
    assert "mirror" not in fsr(*command, "--unmirrored").out


def test_a_gif_is_read_like_a_video(fsr, model_file, tmp_path):
    track = performance([written("2")], 10)
    first, *rest = (Image.fromarray(frame[..., ::-1]) for _, frame in scene(track, GREY, 10))
    first.save(tmp_path / "2.GIF", save_all=True, append_images=rest, duration=100)
    assert texts(fsr("air-recognize --json --model", model_file, tmp_path / "2.GIF")) == ["2"]


GREY = np.full((240, 320, 3), 128, np.uint8)


def scene(track, room, fps=30, radius=7, colour=BLUE):
    for number, (x, y) in enumerate(track):
        frame = room.copy()
        if np.isfinite(x):
            cv2.circle(frame, (round(320 - x * 240), round(y * 240)), radius, colour, -1)
        yield number / fps, frame


def strokes_seen(frames):
    return list(find_strokes(follow_marker(frames), PenSettings()))


@pytest.mark.parametrize("at_rest", [(np.nan, np.nan), None], ids=["alone", "between rests"])
@pytest.mark.parametrize("frames", [3, 6, 15, 18])
def test_a_thing_that_slides_for_a_moment_writes_nothing(at_rest, frames):
    slide = np.linspace((0.5, 0.3), (0.5, 0.5), frames)
    track = np.vstack([[at_rest or slide[0]] * 30, slide, [at_rest or slide[-1]] * 30])
    assert not strokes_seen(scene(track, GREY, radius=3))


@pytest.mark.parametrize("hidden", [0, 30])
def test_a_quick_one_counts_once_the_marker_has_moved_otherwise(hidden):
    raising, one = np.linspace((0.5, 0.95), (0.5, 0.3), 30), np.linspace((0.5, 0.3), (0.5, 0.7), 15)
    before = [(np.nan, np.nan)] * hidden or [one[0]] * 30
    track = np.vstack([raising, before, one, [one[-1]] * 30])
    (stroke,) = strokes_seen(scene(track, GREY))
    assert stroke.end - stroke.start == pytest.approx(0.5, abs=0.1)


def test_a_hand_or_its_shadow_on_a_blue_shirt_writes_nothing():
    shirt, track = np.full_like(GREY, BLUE), performance([written("3")], 30)
    frames = list(scene(track, shirt, radius=20, colour=(120, 150, 210)))
    assert not strokes_seen(frames)
    shadows = scene(track, shirt, radius=12, colour=(100, 45, 10))
    assert not strokes_seen(shadows)


def test_glints_of_changing_size_write_nothing():
    track = performance([written("3")], 30)
    radii = np.random.default_rng(0).integers(3, 10, len(track)).tolist()
    pictures = (next(scene([tip], GREY, radius=r))[1] for tip, r in zip(track, radii, strict=True))
    assert not strokes_seen((number / 30, picture) for number, picture in enumerate(pictures))


@pytest.mark.parametrize("cloth", [(220, 80, 85), (60, 40, 35)], ids=["royal blue", "navy"])
def test_a_marker_before_a_blue_shirt_writes_the_same_as_before_grey(cloth):
    track, room = performance([written("8")], 30), GREY.copy()
    room[110:, 120:260] = cloth
    (plain,), (dressed,) = (strokes_seen(scene(track, behind)) for behind in (GREY, room))
    assert dressed.points.shape == plain.points.shape
    assert np.abs(dressed.points - plain.points).max() < 0.02


@pytest.fixture(scope="module", params=["fluent1_BEAR", "fluent2_OHIO", "slow1_WAS"])
def real_room(request, real_data):
    return list(colour_frames(str(real_data / f"asl-videos/{request.param}.mp4"), VIDEO_ROWS))


def test_a_real_room_without_a_marker_shows_no_writing(real_room):
    for colour in HUES:
        assert not list(find_strokes(follow_marker(real_room, colour), PenSettings())), colour


@pytest.mark.parametrize(("seconds", "strokes"), [(0.5, 0), (1.2, 1)])
def test_a_blue_thing_in_a_real_room_must_move_for_a_while(real_room, seconds, strokes):
    def with_thing(when, picture):
        share, rows = np.clip((when - 0.2) / seconds, 0, 1), len(picture)
        centre = round(0.15 * rows), round((0.2 + 0.4 * share) * rows)
        return when, cv2.circle(picture.copy(), centre, rows // 36, BLUE, -1)

    assert len(strokes_seen(with_thing(*frame) for frame in real_room)) == strokes
