import os
import pickle

import cv2
import numpy as np
import pytest

from fsr.core import cache
from fsr.core.errors import FsrError
from fsr.frontends.store import key_of
from fsr.io import folders
from fsr.io.folders import Folders
from fsr.io.listing import frame_files
from tests import writers as w
from tests.corpus import scenes as s

FRAMES = s.scene(12)
COLOUR = np.random.default_rng(0).integers(0, 255, (12, 48, 64, 3), np.uint8)


def names_in(folder):
    return [os.path.basename(file) for file in frame_files(Folders().listing(folder))]  # noqa: PTH119


@pytest.mark.parametrize(
    "names",
    [
        ["2.png", "10.png", "11.png"],
        ["depth_0_0099.png", "depth_0_0100.png", "depth_1_0000.png"],
        ["1.9.png", "1.10.png", "2.1.png"],
        ["1305031102.16.png", "1305031102.194.png", "1305031102.2.png"],
        ["0.033.png", "0.1.png", "0.133.png", "1.png"],
        ["a.png", "b.png", "c.png"],
    ],
)
def test_frames_come_in_natural_order(tmp_path, names):
    for name in reversed(names):
        cv2.imwrite(str(tmp_path / name), FRAMES[0])
    assert names_in(tmp_path) == names


@pytest.mark.parametrize(
    ("depth", "other", "frames"),
    [
        ("{}.png", "{}.jpg", COLOUR),
        ("depth_{}.png", "color_{}.png", COLOUR),
        ("d{}.png", "c{}.png", COLOUR),
        ("{}_1.png", "{}_0.png", COLOUR),
        ("{}.png", "{}_view.png", COLOUR[..., 0]),
        ("{}.png", "ir{}.png", FRAMES + 1),
        ("IR_{}_DepthMap.png", "IR_{}_Active.png", FRAMES + 1),
        ("{}.png", "._{}.png", COLOUR),
    ],
)
def test_what_lies_beside_the_frames_is_ignored(tmp_path, depth, other, frames):
    w.pngs(w.pngs(tmp_path, FRAMES, depth), frames, other)
    for name in ("Thumbs.db", ".DS_Store", "desktop.ini", "notes.txt", "times1.csv", "camera.yml"):
        (tmp_path / name).write_text("1 2 3\n4 5 6\n")
    np.testing.assert_array_equal(s.read(tmp_path), s.metres(FRAMES))


def test_a_depth_subfolder_is_found(tmp_path):
    w.pngs(tmp_path / "Depth", FRAMES)
    w.pngs(tmp_path / "rgb", COLOUR)
    (tmp_path / "timestamps.txt").write_text("0\n33\n")
    np.testing.assert_array_equal(s.read(tmp_path), s.metres(FRAMES))


def test_a_stack_beside_colour_frames_and_notes(tmp_path):
    np.save(w.pngs(tmp_path, COLOUR) / "take.npy", FRAMES)
    w.each(tmp_path, FRAMES, "joints{}.txt", lambda file, _: np.savetxt(file, np.eye(3)))
    np.testing.assert_array_equal(s.read(tmp_path), s.metres(FRAMES))


def test_two_series_need_a_wildcard(tmp_path):
    w.pngs(w.pngs(tmp_path, FRAMES, "left{}.png"), FRAMES[::-1], "right{}.png")
    with pytest.raises(FsrError, match=r"left0\.png and right0\.png.*\*"):
        s.read(tmp_path)
    np.testing.assert_array_equal(s.read(tmp_path / "left*.png"), s.metres(FRAMES))


def test_a_folder_of_takes_is_not_joined_into_one(tmp_path):
    w.each(tmp_path, [FRAMES, FRAMES], "{}.npy", np.save)
    with pytest.raises(FsrError, match="a recording of its own"):
        s.read(tmp_path)


def test_frames_may_differ_in_size(tmp_path):
    folder = w.pngs(tmp_path, [FRAMES[0], FRAMES[1, :30, :20]])
    assert [frame.shape for frame in s.read(folder)] == [(48, 64), (30, 20)]


def test_mirroring_turns_the_frames_and_the_principal_point(tmp_path):
    camera = {"mirrored": True, "principal_point": [30.5, 20]}
    source = s.open_crops(w.pngs(tmp_path, FRAMES[..., ::-1]), camera=camera)
    source = pickle.loads(pickle.dumps(source))
    np.testing.assert_array_equal(list(source.frames()), s.metres(FRAMES))
    assert source.camera.principal_point == (32.5, 20)


def test_a_cache_key_follows_content_and_reading_but_not_names(tmp_path):
    one, copy = w.pngs(tmp_path / "a", FRAMES), w.pngs(tmp_path / "b", FRAMES, "depth{}.png")
    original = key_of(s.open_crops(one))
    assert key_of(s.open_crops(copy, name="Other")) == original
    readings = [{"segmented": True}, {"camera": {"mirrored": True}}, {"camera": {"depth_unit": 1}}]
    changed = {key_of(s.open_crops(one, **keys)) for keys in readings}
    changed.add(key_of(s.open_crops(w.pngs(one, FRAMES[::-1]))))
    assert len(changed - {original}) == 4


def test_digests_are_remembered_until_a_file_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "has_settled", lambda _: True)
    monkeypatch.setattr(cache, "_QUICK_TO_DIGEST", 0)
    file = tmp_path / "a.npy"
    np.save(file, FRAMES)
    first = s.open_crops(file).digest()
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_digest_file", None)
        assert s.open_crops(file).digest() == first
    (entry,) = (tmp_path / "cache").glob("digests/*/*")
    entry.write_bytes(entry.read_bytes()[:-1])
    assert s.open_crops(file).digest() == first
    np.save(file, FRAMES + 1)
    os.utime(file, (1, 1))
    assert s.open_crops(file).digest() != first


@pytest.mark.parametrize("pattern", ["*_ż7.png", "ż7_*.png", "*_ż7*"])
def test_a_pattern_in_a_crowded_folder(tmp_path, pattern):
    form = pattern.replace("7*", "7.png").replace("ż7", "z\u0307{1}").replace("*", "{0}")
    for frame in (1, 2, 10):
        for take in (6, 7, 17):
            (tmp_path / form.format(frame, take)).touch()
    assert frame_files(Folders().listing(tmp_path / pattern)) == [
        str(tmp_path / form.format(n, 7)) for n in (1, 2, 10)
    ]


@pytest.mark.parametrize("form", ["take{take}_{frame}.png", "frame{frame}_take{take}.png"])
def test_a_pattern_is_tried_on_its_own_recording_only(tmp_path, monkeypatch, form):
    for take in range(40):
        for frame in range(3):
            (tmp_path / form.format(take=take, frame=frame)).touch()
    tried = []
    monkeypatch.setattr(folders, "fnmatchcase", lambda name, _: tried.append(name))
    Folders().listing(tmp_path / form.format(take=7, frame="*"))
    assert sorted(tried) == [form.format(take=7, frame=frame) for frame in range(3)]


def test_only_the_star_is_a_wildcard(tmp_path):
    for name in ("[a]1.png", "a1.png"):
        (tmp_path / name).touch()
    assert Folders().listing(tmp_path / "[a]*.png").names == ("[a]1.png",)
