import re
import sys
from itertools import islice, pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from fsr.frontends.depth.scanning import nearest_distance
from fsr.frontends.views import FrameView
from fsr.inspection.method.panels import scene_range
from fsr.inspection.recording import inspect_recording, open_subject
from fsr.inspection.recording.findings import FrameChoice
from fsr.io.htk.parameters import encode_parameters
from fsr.models.settings import Settings
from fsr.synthetic import spell

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def millimetres():
    """Four synthetic frames of the letter L, the second of them dropped."""
    frames = np.array([*islice(spell("L").frames(), 4)])
    frames[1] = 0
    return (1000 * frames).round().astype(np.uint16)


@pytest.fixture
def take(tmp_path, millimetres):
    path = tmp_path / "corpus" / "$take 1.npy"
    path.parent.mkdir()
    np.save(path, millimetres)
    return path


def test_a_recording_is_measured_and_pictured(fsr, take, tmp_path):
    done = fsr("inspect", take)
    assert done.status == 0, done.err
    size, distance = re.search(r"4 frames, 3 with a hand.* (\d+) cm .* (\S+) m ", done.out).groups()
    assert 12 < int(size) < 20 and 0.5 < float(distance) < 0.9
    (picture,) = tmp_path.glob("results/inspect-*-take-1-npy-*.png")
    assert picture.name in done.out and cv2.imread(picture).std() > 20


def test_a_frame_without_a_hand_is_among_those_shown(take):
    inspection = inspect_recording(open_subject(take, None, None), Settings(), None, ())
    assert [bool(view.cloud) for view in inspection.views] == [True, False, True, True]


def test_the_manifests_row_says_how_to_read_it(take, millimetres):
    manifest = f"path,signer,label,split,mirrored\n{take.name},Ola,L,test,yes\n"
    (take.parent / "manifest.csv").write_text(manifest)
    for path, folder in ((take, take.parent), (take.relative_to(take.parent), take.parent)):
        subject = open_subject(path, folder, None)
        assert subject.title == "$take 1.npy of corpus: L, signer Ola"
        assert np.allclose(next(subject.source.frames()), millimetres[0, :, ::-1] / 1000)


def test_recordings_of_one_name_get_pictures_of_their_own(tmp_path):
    paths = [tmp_path / corpus / "I/AB/0.npy" for corpus in ("ours", "theirs")]
    for path in paths:
        path.parent.mkdir(parents=True)
        np.save(path, np.eye(3))
    assert len({open_subject(path, None, None).file_stem for path in paths}) == 2


def test_a_recording_without_a_hand_still_shows_its_depth(fsr, tmp_path):
    np.save(tmp_path / "wall.npy", np.full((2, 424, 512), 3000, np.uint16))
    done = fsr("inspect wall.npy")
    assert "2 frames, none with a hand. The nearest surface is 3 m away" in done.out
    assert len(list(tmp_path.glob("results/*.png"))) == 1


def test_ready_features_get_their_tracks_and_a_models_letters(fsr, tmp_path):
    rows, places = ["path,signer,label,split"], {"A": (0, 0), "B": (1, 0), "C": (0, 1)}
    random = np.random.default_rng(0)
    for number, word in enumerate(["AB", "BC", "CA"] * 3 + ["BCA"]):
        glides = [np.linspace(places[a], places[b], 14) for a, b in pairwise(word)]
        track = random.normal(np.vstack(glides), 0.02).astype(np.float32)
        (tmp_path / f"{number}.htk").write_bytes(encode_parameters(track))
        rows.append(f"{number}.htk,I,{word},{'train' if len(word) == 2 else 'test'}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    assert fsr("train --corpus . --recipe paper --out model.fsr").status == 0
    done = fsr("inspect 9.htk --model model.fsr")
    assert "28 frames of ready features" in done.out and "Recognised: BCA." in done.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--frames 4", "has frames 0 to 3"),
        ("--frames 1-3", "such as 0,12,30"),
        ("--frames 1,2,3,4,5,6,7", "room for 6"),
        ("--out 'corpus/$take 1.npy'", "is a file. Give --out a folder"),
        ("--model a --settings b", "its own settings"),
    ],
)
def test_bad_options_get_a_message(fsr, take, options, message):
    done = fsr("inspect", take, options)
    assert done.status == 1 and message in done.err


def test_a_path_that_is_no_recording_gets_a_message(fsr, take):
    (take.parent / "manifest.csv").write_text(f"path,signer,label,split\n{take.name},I,L,test\n")
    assert "is a whole corpus" in fsr("inspect corpus").err
    assert "does not list absent" in fsr("inspect absent --corpus corpus").err
    assert re.match(r"error: .*absent", fsr("inspect absent").err)


def chosen_from(has_hand, asked=(), letters=()):
    choice = FrameChoice(asked, [SimpleNamespace(first_frame=a, end_frame=b) for a, b in letters])
    for number, shown in enumerate(has_hand):
        choice.consider(FrameView(number, "cloud" if shown else None, 0.003))
    return [view.number for view in choice.views(np.where(has_hand, 0, np.nan)[:, None])]


def test_the_frames_of_a_long_recording_are_spread_from_its_start_to_its_end():
    numbers = chosen_from([True] * 5001)
    assert (numbers[0], numbers[-1]) == (0, 5000)
    assert numbers == pytest.approx(range(0, 5001, 1000), abs=150)
    assert chosen_from([True] * 5001, asked={4321, 7}) == [7, 4321]


def test_a_letter_is_shown_by_its_middle_frame_or_the_last_with_a_hand_before_it():
    has_hand = [not 13 <= number < 40 for number in range(51)]
    first, second, gap, third = chosen_from(has_hand, letters=[(0, 11), (11, 40), (40, 51)])
    assert (first, second, third) == (5, 12, 45) and not has_hand[gap]


def test_no_picture_is_put_among_a_recordings_frames(fsr, tmp_path, millimetres):
    cv2.imwrite(tmp_path / "0.png", millimetres[0])
    assert "would pass for a frame" in fsr("inspect . --out", tmp_path).err
    assert [path.name for path in tmp_path.iterdir()] == ["0.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, a file's name is always Unicode")
def test_a_name_that_is_not_unicode_is_pictured(fsr, tmp_path, millimetres):
    path = tmp_path / b"Za\xbf\xf3\xb3\xe6.npy".decode(errors="surrogateescape")
    np.save(path, millimetres[:1])
    assert fsr("inspect", path).status == 0


@pytest.mark.parametrize(("farthest", "share"), [(8, 0.9), (0.5, 0.4)])
def test_noise_in_the_background_does_not_take_up_the_colours(tmp_path, farthest, share):
    frame, random = next(spell("L").frames()), np.random.default_rng(0)
    noise = random.uniform(0.02, farthest, frame.shape) * (random.random(frame.shape) < share)
    np.save(tmp_path / "tof.npy", np.uint16(1000 * np.where(frame > 1.3, noise, frame))[None])
    subject = open_subject(tmp_path / "tof.npy", None, None)
    (view,) = inspect_recording(subject, Settings(), None, ()).views
    colours = scene_range([view])
    assert 0 < colours(view.cloud.points[:, 2].mean()) < 0.3 < colours(0.92) < 1
    # Nor is it taken for the nearest surface, which `check` would call a wrong unit.
    assert nearest_distance(subject.source) == pytest.approx(0.66, abs=0.04)
