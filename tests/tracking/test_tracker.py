from weakref import WeakSet

import numpy as np
import pytest

from fsr.frontends.landmarks.tracking import HandFollower
from fsr.frontends.landmarks.tracking.recording import Track, track_recording
from tests.tracking.stand_ins import hand, picture, skeleton

HANGING = hand(250, 170, turn=180)
AT_THE_CHIN = hand(230, 90)


def speller(frame, y=130):
    """It makes a new shape every eight frames."""
    return hand(80, y, reach=(0.4, 0.9, 0.5, 1.0)[frame // 8 % 4])


def timed(scenes):
    return lambda: ((number / 30, picture(*hands)) for number, hands in enumerate(scenes))


def live(scenes, networks, side=None):
    follower = HandFollower(networks, side=side)
    return [follower.push(rgb, seconds) for seconds, rgb in timed(scenes)()]


def whole(scenes, networks, side=None):
    return track_recording(timed(scenes), networks, side).points


def sides(track):
    """L or R for the half of the picture, and a dot for no hand."""
    seen = [None if points is None or np.isnan(points).any() else points for points in track]
    return "".join("." if points is None else "LR"[int(points[0, 0] > 160)] for points in seen)


@pytest.mark.parametrize("size", [(320, 240), (240, 400)])
@pytest.mark.parametrize("turn", [0, 70, 180, -120])
def test_points_come_in_the_pictures_pixels_however_the_hand_is_turned(networks, size, turn):
    drawn = hand(130, 110, turn=turn)
    points = HandFollower(networks).push(picture(drawn, size=size), 0)
    assert points.dtype == np.float32
    np.testing.assert_allclose(points[:, :2], skeleton(*drawn)[:, :2], atol=0.7)


def test_a_hand_that_fills_the_picture_is_found(networks):
    drawn = hand(25, 56)
    points = HandFollower(networks).push(picture(drawn, size=(50, 64)), 0)
    np.testing.assert_allclose(points[:, :2], skeleton(*drawn)[:, :2], atol=0.7)


@pytest.mark.parametrize("track", [live, whole])
def test_the_resting_hand_does_not_stand_in_for_one_that_is_lost(networks, track):
    scenes = [[HANGING] if 20 <= n < 50 else [HANGING, speller(n)] for n in range(60)]
    assert sides(track(scenes, networks)) == "L" * 20 + "." * 30 + "L" * 10


@pytest.mark.parametrize("resting", [HANGING, AT_THE_CHIN])
def test_a_hand_that_comes_later_takes_over(networks, resting):
    scenes = [[resting, speller(n)] if n >= 20 else [resting] for n in range(70)]
    assert sides(whole(scenes, networks)) == "." * 20 + "L" * 50
    assert sides(live(scenes, networks)).endswith("L" * 30)


@pytest.mark.parametrize("track", [live, whole])
def test_the_raised_hand_is_followed_from_the_first_frame_though_it_holds_still(networks, track):
    def holding(n):
        """Around a thing, its fingers are seen now here and now there."""
        return hand(250, 190, turn=-40, reach=(0.4, 1.1)[n // 15 % 2])

    assert sides(track([[hand(80, 100), holding(n)] for n in range(60)], networks)) == "L" * 60


@pytest.mark.parametrize("track", [live, whole])
@pytest.mark.parametrize("is_met", [True, False], ids=["seen beside it", "found only then"])
@pytest.mark.parametrize("resting", [hand(190, 150, turn=180), hand(250, 200, turn=-80)])
def test_a_hand_that_hangs_or_holds_something_never_takes_over(networks, track, is_met, resting):
    scenes = [[speller(n), resting][: 1 + is_met] for n in range(24)] + [[resting]] * 12

    def slowly():  # Its last frames are half a minute apart.
        return (
            (seconds + 30 * max(n - 27, 0), rgb) for n, (seconds, rgb) in enumerate(timed(scenes)())
        )

    follower = HandFollower(networks)
    found = (
        [follower.push(rgb, t) for t, rgb in slowly()]
        if track is live
        else track_recording(slowly, networks).points
    )
    assert sides(found) == "L" * 24 + "." * 12


@pytest.mark.parametrize("track", [live, whole])
def test_the_other_hand_takes_over_once_it_is_raised(networks, track):
    raised = [[hand(250, 130, reach=(0.4, 1.0)[n // 8 % 2])] for n in range(50)]
    scenes = [[speller(n), HANGING] for n in range(30)] + [[HANGING]] * 15 + raised
    found = sides(track(scenes, networks))
    assert found.startswith("L" * 30 + "." * 15) and found.endswith("R" * 25)


@pytest.mark.parametrize("track", [live, whole])
def test_a_side_overrides_the_choice_and_holds_while_its_hand_is_away(networks, track):
    scenes = [[speller(n)] if n >= 36 else [speller(n), hand(250, 190)] for n in range(45)]
    assert sides(track(scenes, networks, "right")) == "R" * 36 + "." * 9
    assert sides(track(scenes, networks, "left")) == "L" * 45
    assert sides(track(scenes[33:], networks, "right")) == "R" * 3 + "." * 9


def test_a_close_choice_is_known(networks):
    for other, side, is_close in [
        (hand(240, 135), None, True),
        (hand(240, 135), "left", False),
        (HANGING, None, False),
    ]:
        assert (
            track_recording(timed([[hand(80, 130), other]] * 20), networks, side).is_close
            == is_close
        )


def test_a_changing_shape_counts_for_more_than_height(networks):
    scenes = [[AT_THE_CHIN, speller(n)] for n in range(60)]
    assert sides(whole(scenes, networks)) == "L" * 60


@pytest.mark.parametrize("track", [live, whole])
def test_a_lone_hand_is_found_again_anywhere(networks, track):
    scenes = [[speller(n)] for n in range(40)] + [[hand(270, 140)]] * 30
    assert sides(track(scenes, networks)) == "L" * 40 + "R" * 30


def test_a_still_hand_costs_half_and_a_moving_one_is_not_blurred(networks):
    whole([[hand(80, 130)]] * 60, networks)
    assert networks.landmarks.runs < 35 and networks.palm.runs <= 5
    places = [80] * 11 + [80 + 8 * (n % 2 + n // 2) for n in range(1, 20)]
    found = whole([[hand(x, 130)] for x in places], networks)
    np.testing.assert_allclose(found[:, 0, 0], places, atol=0.7)


def test_a_camera_that_starts_anew_is_searched_at_once(networks):
    follower = HandFollower(networks)
    follower.push(picture(HANGING), 100.0)
    assert sides([follower.push(picture(HANGING, speller(0)), 0.0)]) == "L"


def test_a_live_follower_forgets(networks, monkeypatch):
    monkeypatch.setattr("fsr.frontends.landmarks.speller._REACH", 0)
    follower, pictures = HandFollower(networks), [picture(hand(x, 130)) for x in (60, 260)]
    hands = WeakSet()
    for number in range(24):
        hands.update(follower.look(pictures[number % 2], number).hands)
    assert len(hands) == 16


def test_uneven_times_are_brought_to_even_steps():
    values = np.array([0, 1, 4, np.nan, 8], np.float32)
    track = Track(
        np.array([5.0, 5.1, 5.4, 5.7, 5.8]), np.tile(values[:, None, None], (21, 3)), values
    )
    expected = [0, 1, 2, 3, 4, 4, np.nan, np.nan, 8]
    np.testing.assert_allclose(track.at_rate(10)[:, 0, 0], expected, atol=1e-4)
