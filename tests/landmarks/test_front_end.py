import numpy as np
import pytest
from numpy.testing import assert_allclose

from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.synthetic import session, spell
from tests.corpus.scenes import open_source
from tests.landmarks.takes import points

FRONT_END = LandmarkFrontEnd(3, 0.25)


@pytest.fixture
def track_of(tmp_path):
    def track(stored, **keys):
        np.save(tmp_path / "a.npy", stored)
        stated = CorpusDescription.model_validate(keys)
        return FRONT_END.store.load(open_source(tmp_path / "a.npy", stated))

    return track


def test_position_and_size_in_the_picture_do_not_matter(track_of):
    pixels = points("WAL")
    assert_allclose(track_of(pixels * 3.5 + [400, -90, 7]), track_of(pixels), atol=1e-4)


def test_shares_of_the_picture_need_its_size_and_then_equal_pixels(track_of):
    pixels = points("WAL")
    shares = pixels / [640, 480, 640]
    with pytest.raises(FsrError, match="frame_size"):
        track_of(shares)
    assert_allclose(
        track_of(shares, camera={"frame_size": [640, 480]}), track_of(pixels), atol=1e-4
    )


def test_metres_about_the_hand_are_not_taken_for_shares(track_of):
    pixels = points("WAL")
    metres = (pixels - pixels.mean(axis=1, keepdims=True)) / 800
    found = track_of(metres, camera={"frame_size": [640, 480]})
    assert_allclose(found[:, :63], track_of(pixels)[:, :63], atol=1e-4)


def test_a_mirror_image_is_flipped_back(track_of):
    pixels = points("WAL")
    flipped = track_of([640, 0, 0] + pixels * [-1, 1, 1], camera={"mirrored": True})
    assert_allclose(flipped, track_of(pixels), atol=1e-4)


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_frames_without_a_hand_keep_their_place_in_time(track_of, nothing):
    pixels = points("WAL")
    pixels[[0, 1, 10, 11, 12, -1]] = nothing
    features = FRONT_END.features(track_of(pixels), 30, 30)
    assert features.frames.tolist() == list(range(2, len(pixels) - 1))
    assert features.gaps.tolist() == [0, 1, 10, 11, 12, len(pixels) - 1]
    assert_allclose(features.values[9], features.values[[7, 11]].mean(axis=0), atol=1e-5)


def test_frame_by_frame_the_features_are_those_of_the_whole_recording():
    source = spell("WAL").as_landmarks()
    rows = [hand.features for hand in FRONT_END.hands(source)]
    assert_allclose(rows, FRONT_END.store.extract(source), atol=1e-5)


def test_a_new_signer_is_read_with_the_times_of_the_recording(landmark_recognizer, tmp_path):
    pixels = points("BLWA")
    np.save(tmp_path / "a.npy", np.concatenate([np.zeros((15, 21, 3)), pixels]))
    word = landmark_recognizer.recognize(tmp_path / "a.npy")
    assert word.text == "BLWA"
    assert (word.letters[0].start, word.letters[-1].end_frame) == (0.5, 15 + len(pixels))


def test_a_stream_takes_points_or_none(landmark_recognizer):
    stream = landmark_recognizer.stream()
    frames = list(session(["BAL", "WAL"], "VI").as_landmarks().landmarks())
    updates = [stream.push(None if np.isnan(frame).any() else frame) for frame in frames]
    assert [update.word.text for update in updates if update.word] == ["BAL", "WAL"]
    with pytest.raises(FsrError, match="21 points"):
        stream.push(np.ones((424, 512), np.float32))


def test_a_stream_bridges_a_short_gap(landmark_recognizer):
    stream, frames = landmark_recognizer.stream(), list(points("WALB"))
    frames[12:18] = [None] * 6
    assert not any(stream.push(frame).word for frame in frames)
    assert stream.finish().text == "WALB"


def test_a_model_refuses_input_of_another_kind(landmark_recognizer, tmp_path):
    with pytest.raises(FsrError, match=r"holds depth frames.*trained on hand landmarks"):
        landmark_recognizer.recognize(spell("A"))
    np.save(tmp_path / "flat.npy", points("WAL")[..., :2])
    with pytest.raises(FsrError, match=r"has no z.*dimensions = 2"):
        landmark_recognizer.recognize(tmp_path / "flat.npy")


def test_a_still_picture_keeps_its_row_at_a_lower_rate():
    assert len(LandmarkFrontEnd(3).features(np.ones((1, 65), np.float32), 30, 29.97).values) == 1
