import csv
import json
import shutil
from fractions import Fraction

import cv2
import numpy as np
import pytest
from PIL import Image

from fsr.air.inputs import FINGER, WritingFinder
from fsr.air.settings import PenSettings
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.frontends.landmarks.tracking import HandNetworks
from fsr.frontends.landmarks.tracking.recording import track_recording
from fsr.inspection.recording import inspect_recording, open_subject
from fsr.io.colour import read_pictures
from fsr.models.settings import Settings
from fsr.prepare.opening import open_corpus, open_recording
from fsr.recognizer import Recognizer
from tests import writers
from tests.corpus.scenes import open_source, scene
from tests.faults import assert_all_old_or_all_new
from tests.tracking.stand_ins import hand, picture, skeleton, spelled, write_corpus, write_video

STILL = hand(100, 150)
NOISE = np.random.default_rng(0).integers(1, 30, (240, 320, 3), np.uint8)


def exported(fsr, path):
    outcome = fsr("landmarks", path, "--out out.npy --overwrite")
    assert outcome.status == 0, outcome.err
    return np.load("out.npy")


def assert_shows(points, drawn):
    np.testing.assert_allclose(points[:, :2], skeleton(*drawn)[:, :2], atol=1.5)


def listed(folder):
    with (folder / "manifest.csv").open(encoding="utf-8-sig") as manifest:
        return [row["path"] for row in csv.DictReader(manifest)]


@pytest.mark.parametrize(("rotation", "mirrored"), [(0, 0), (-90, 0), (90, 0), (180, 0), (0, 1)])
def test_a_phones_video_is_tracked_as_it_is_shown(fsr, networks, tmp_path, rotation, mirrored):
    shown = [picture(), picture(STILL), picture(STILL)]
    stored = [np.rot90(rgb[:, ::-1] if mirrored else rgb, -rotation // 90) for rgb in shown]
    video = write_video(tmp_path / "a.MP4", stored, rotation=rotation, mirrored=bool(mirrored))
    points = exported(fsr, video)
    assert points.shape == (3, 21, 3) and np.isnan(points[0]).all()
    assert_shows(points[2], STILL)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_photograph_is_turned_by_its_exif(fsr, networks, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    turns = {1: 0, 6: 1, 3: 2, 8: 3}[orientation]
    Image.fromarray(np.rot90(picture(STILL), turns)).save("a.jpg", exif=exif, quality=95)
    (points,) = exported(fsr, "a.jpg")
    assert_shows(points, STILL)


@pytest.mark.parametrize("name", ["a.jfif", "a.avif", "a.tif"])
def test_photographs_in_further_formats(fsr, networks, tmp_path, name):
    Image.fromarray(picture(STILL) | NOISE).save(name, quality=None if name == "a.tif" else 95)
    assert open_recording(name).description.input == "video"
    assert_shows(exported(fsr, name)[0], STILL)


def test_heic_is_named_under_any_suffix(fsr, networks, tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99))
    assert "a.jpg is a HEIC photograph" in fsr("landmarks a.jpg --out a.npy").err


def test_a_hand_that_fills_a_photograph_is_looked_at_again_with_a_border(networks, tmp_path):
    drawn, looked = hand(25, 56), []

    def misled_by_the_edge(rgb):
        points, presence = networks.landmarks(rgb)
        looked.append(rgb.min() == 0 and not rgb[0, 0].any())
        return points + 20 * (not looked[-1]), presence

    frames = [(0.0, picture(drawn, size=(50, 64)))]
    track = track_recording(lambda: frames, HandNetworks(networks.palm, misled_by_the_edge))
    assert not looked[0]
    assert_shows(track.points[0], drawn)


def test_pictures_on_their_side_are_named_and_then_turned(fsr, networks, tmp_path):
    shown = [picture(hand(100, 150, reach=(0.4, 1.3)[n // 5 % 2])) for n in range(25)]
    video = write_video(tmp_path / "a.mp4", [np.rot90(rgb) for rgb in shown], fps=10)
    Image.fromarray(np.rot90(shown[0])).save("a.jpg", quality=95)
    for name, status in [(video, 1), ("a.jpg", 0)]:  # One letter may really point sideways.
        outcome = fsr("landmarks", name, "--out a.npy")
        assert outcome.status == status and 'on its side, set up = "left"' in outcome.err
    (tmp_path / "corpus.toml").write_text('[landmarks]\nup = "left"\n')
    assert_shows(exported(fsr, video)[0], hand(100, 150, reach=0.4))


def test_a_video_that_turns_to_portrait_keeps_its_proportions(tmp_path):
    av = pytest.importorskip("av")
    with av.open(str(tmp_path / "a.webm"), "w") as container:
        stream = container.add_stream("libvpx", 30, width=320, height=240)
        for number, (width, height) in enumerate([(320, 240), (240, 320)]):
            coder = av.CodecContext.create("libvpx", "w")
            coder.width, coder.height, coder.pix_fmt = width, height, "yuv420p"
            coder.time_base = Fraction(1, 30)
            square = np.zeros((height, width, 3), np.uint8)
            square[40:120, 40:120] = 255
            frame = av.VideoFrame.from_ndarray(square, "rgb24").reformat(format="yuv420p")
            frame.pts = number
            for packet in [*coder.encode(frame), *coder.encode()]:
                packet.stream = stream
                container.mux(packet)
    whites = (rgb[..., 0] > 128 for _, rgb in read_pictures([str(tmp_path / "a.webm")], 30))
    assert [np.ptp(np.argwhere(white), axis=0).tolist() for white in whites] == [[79, 79], [59, 59]]


def test_a_side_is_followed_and_check_names_a_close_choice(fsr, networks, tmp_path):
    write_video(tmp_path / "a.mp4", [picture(STILL, other := hand(240, 155))] * 4)
    assert_shows(exported(fsr, "a.mp4 --side right")[0], other)
    assert_shows(exported(fsr, "a.mp4 --side left")[0], STILL)
    for side in ("", "right"):
        (tmp_path / "manifest.csv").write_text(
            f"path,signer,label,split,side\na.mp4,a,A,train,{side}"
        )
        assert ("(a.mp4), two hands are about as likely" in fsr("check --corpus .").out) == (
            not side
        )


def test_letters_have_the_videos_own_frames_and_times(fsr, networks, tmp_path):
    write_corpus(tmp_path / "v")
    fsr("index v --train '{signer}/{label}_{take}'")
    assert fsr("train --recipe paper --corpus v --out m.fsr").status == 0
    times = [*range(0, 450, 50), *range(450, 720, 30)]
    write_video(tmp_path / "a.mkv", spelled("AB"), times)
    first, last = json.loads(fsr("recognize a.mkv --model m.fsr --json").out)["letters"]
    assert (first["first_frame"], last["end_frame"]) == (0, len(times))
    assert 0 < first["end_frame"] == last["first_frame"] < len(times)
    assert last["start"] == times[last["first_frame"]] / 1000

    write_video(tmp_path / "b.mp4", [picture()] * 4)
    refusal = fsr("recognize b.mp4 --model m.fsr").err
    assert "in good light" in refusal and "depth_unit" not in refusal


def test_a_variable_frame_rate_keeps_the_pace(fsr, networks, tmp_path):
    times = [0, 20, 40, 60, 200, 300, 320, 500]
    pictures = [picture(hand(80 + time / 10, 150)) for time in times]
    video = write_video(tmp_path / "a.mkv", pictures, times)
    (tmp_path / "corpus.toml").write_text("[camera]\nfps = 20\n")
    np.testing.assert_allclose(exported(fsr, video)[:, 0, 0], range(80, 131, 5), atol=1)


def test_a_folder_of_photographs_is_one_recording_in_order(fsr, networks, tmp_path):
    (tmp_path / "take").mkdir()
    for number in 1, 2, 10:
        Image.fromarray(picture(hand(90 + number, 150)) | NOISE).save(f"take/{number}.png")
    assert open_source(tmp_path / "take").description.input == "video"
    np.testing.assert_allclose(exported(fsr, "take")[:, 0, 0], [91, 92, 100], atol=1)


def test_a_file_is_tracked_once_under_any_name_until_it_changes(fsr, networks, tmp_path):
    video = write_video(tmp_path / "a.mp4", spelled("A"))
    first, runs = exported(fsr, video), networks.landmarks.runs
    np.testing.assert_array_equal(exported(fsr, shutil.copy(video, "b.mp4")), first)
    mirrored = open_source(video, CorpusDescription().updated({"camera.mirrored": True}))
    np.testing.assert_array_equal(mirrored.landmarks(), first * [-1, 1, 1])
    assert networks.landmarks.runs == runs
    assert len(exported(fsr, write_video(video, spelled("AB")))) == 18


def test_from_videos_to_a_model_that_reads_landmarks_and_back(fsr, networks, tmp_path):
    write_corpus(tmp_path / "v")
    outcome = fsr("index v --train '{signer}/{label}_{take}' --test-share 0.25")
    assert 'input = "video"' in outcome.out and not networks.palm.runs
    assert [one.source.fps for one in open_corpus("v").split("test")] == [25, 25]
    assert fsr("check --corpus v").status == 0
    assert fsr("landmarks v --out points").status == 0
    assert open_corpus("points").description.input == "landmarks"
    for trained, other in ("v", "points/test/anna/BA_0.npy"), ("points", "v/anna/BA_3.mov"):
        assert fsr(f"train --recipe paper --corpus {trained} --out {trained}.fsr").status == 0
        assert fsr(f"recognize {other} --model {trained}.fsr").out == "BA\n"
    (tmp_path / "points/manifest.csv").write_text(
        "path,signer,label,split\ntrain/anna/AB_0.npy,anna,AB,test\n"
    )
    assert "has learnt from 1" in fsr("evaluate --model v.fsr --corpus points").err
    runs = networks.palm.runs
    write_video(tmp_path / "long.mkv", [picture()] * 2, [0, 121_000])
    assert "--continuous" in fsr("recognize long.mkv --model v.fsr").err
    assert networks.palm.runs == runs
    stream = Recognizer.load("v.fsr").stream()
    for points in np.load("points/train/anna/AB_0.npy"):
        stream.push(points)
    assert stream.finish().text == "AB"


def test_index_takes_colour_only_where_there_is_nothing_else(fsr, networks, tmp_path):
    for name in "A_1", "B_1":
        write_video(tmp_path / f"c/{name}.mp4", spelled(name[0]))
    for name in "A_1", "A_2":
        Image.fromarray(picture(STILL)).save(f"c/{name}.jpg")
    (tmp_path / "c/B_1.txt").write_text("a good take")
    (tmp_path / "c/B_2.mov").write_text("damaged")
    line = "index c --train '{label}_{take}' --overwrite"
    assert "B_2.mov is damaged" in fsr(line).out
    assert listed(tmp_path / "c") == ["A_1.mp4", "A_2.jpg", "B_1.mp4"]

    (tmp_path / "c/corpus.toml").write_text('input = "video"')
    np.save("c/A_1.npy", skeleton(*STILL)[None])
    assert fsr(line).status == 0 and "A_1.npy" not in listed(tmp_path / "c")
    (tmp_path / "c/corpus.toml").unlink()
    assert "videos beside other data" in fsr(line).out
    assert "A_1.npy" in listed(tmp_path / "c") and "A_1.mp4" not in listed(tmp_path / "c")


def test_colour_is_told_from_depth_in_the_same_container(fsr, networks, tmp_path):
    write_video(tmp_path / "colour.mkv", spelled("A"))
    writers.video(str(tmp_path / "depth.mkv"), np.full((2, 48, 64), 700, np.uint16))
    (tmp_path / "corpus.toml").write_text("camera.focal_length = 400")
    kinds = [open_recording(tmp_path / f"{n}.mkv").description.input for n in ("depth", "colour")]
    assert kinds == ["depth", "video"]
    assert "holds depth" in fsr("landmarks depth.mkv --out a.npy").err
    with pytest.raises(FsrError, match="no 16-bit"):
        open_source(tmp_path / "colour.mkv", trained=CorpusDescription(input="depth"))


def cut_short(path):
    content = write_video(path, spelled("AB")).read_bytes()
    path.write_bytes(content[: len(content) // 2])


def playlist(path):
    write_video(path.with_name("other.mkv"), spelled("A"))
    path.write_text("ffconcat version 1.0\nfile other.mkv\n")


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.mkv", cut_short, "damaged or cut short"),
        ("a.mp4", playlist, "damaged or is not a video"),
        ("a.mp4", lambda path: write_video(path, [picture()] * 3), "No hand is found"),
        ("a.mkv", lambda p: write_video(p, [picture()] * 2, [0, 3_500_000]), "100,000 frames"),
        ("a.jpg", lambda path: path.write_text("no picture"), "damaged"),
        ("a.heic", lambda path: path.write_text("any"), "Export it as JPEG"),
        ("a.png", lambda p: cv2.imwrite(str(p), np.zeros((8200, 8200), "u1")), "limit"),
        ("a", lambda p: [write_video(p / n, spelled("A")) for n in ("1.mp4", "2.mp4")], "several"),
        ("a.mp4", lambda path: None, "does not exist"),
    ],
)
def test_bad_input_gets_one_line(fsr, networks, tmp_path, name, write, message):
    write(tmp_path / name)
    outcome = fsr("landmarks", name, "--out out.npy")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert name in outcome.err and message in outcome.err
    assert not (tmp_path / "out.npy").exists()


def test_no_file_is_replaced_unasked(fsr, networks, tmp_path):
    video = write_video(tmp_path / "a.mp4", spelled("A"))
    exported(fsr, video)
    assert "--overwrite" in fsr("landmarks a.mp4 --out out.npy").err
    assert "NAME.npy" in fsr("landmarks a.mp4 --out a.mp4 --overwrite").err


def test_inspection_shows_the_pictures_of_the_frames_asked_for(networks, tmp_path):
    places = [80, 90, 100, 110]
    video = write_video(tmp_path / "a.mp4", [picture(hand(x, 150)) for x in places])
    inspection = inspect_recording(open_subject(video, None, None), Settings(), None, [1, 3])
    wrists = {
        n: (rgb[150, :, 0] > 150).nonzero()[0].mean() for n, rgb in inspection.pictures.items()
    }
    assert wrists == pytest.approx({1: 90, 3: 110}, abs=1)


def test_a_bare_finger_writes_as_the_writer_sees_it(networks, tmp_path):
    # A 7, seen from the front.
    way = [(200 - 8 * n, 100) for n in range(10)] + [(120 + 5 * n, 100 + 9 * n) for n in range(11)]
    video = write_video(tmp_path / "a.mp4", [picture(hand(*place)) for place in way])
    (found,) = WritingFinder(False, False, FINGER, PenSettings()).in_file(video)
    moves = 240 * (found.writing[[10, -1]] - found.writing[0])
    np.testing.assert_allclose(moves, [(80, 0), (30, 90)], atol=2)


def test_depth_is_indexed_even_if_its_colour_twin_could_be_tracked(fsr, networks, tmp_path):
    colour = np.random.default_rng(0).integers(0, 255, (3, 48, 64, 3), np.uint8)
    writers.pngs(tmp_path / "v", colour, "anna_AB_1_c{}.png")
    writers.pngs(tmp_path / "v", scene(3), "anna_AB_1_d{}.png")
    line = "index v --train '{signer}_{label}_{take}_*'"
    assert "unknown camera" in fsr(line).err
    (tmp_path / "v/corpus.toml").write_text("camera.focal_length = 400")
    assert fsr(line).status == 0
    assert "anna_AB_1_d*.png" in (tmp_path / "v/manifest.csv").read_text("utf-8")


def test_tracking_again_keeps_what_was_typed_into_the_manifest(fsr, networks, tmp_path):
    for word in "AB", "BA":
        write_video(tmp_path / f"v/{word}.mov", spelled(word))
    fsr("index v --train {label}")
    fsr("landmarks v --out points")
    manifest = tmp_path / "points/manifest.csv"
    manifest.write_bytes(typed := manifest.read_bytes().replace(b",train,", b",test,"))
    command = "landmarks v --out points --overwrite --jobs 1"
    new = assert_all_old_or_all_new(lambda: fsr(command), tmp_path / "points")
    assert new["earlier-manifest-1.bak"] == typed
