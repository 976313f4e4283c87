import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.air.batches import look_latin
from fsr.air.generated import LATIN
from fsr.air.pictures import draw_strokes, paper_picture
from fsr.air.strokes import flatten, spread_evenly, tidy, walk
from tests.air.scenes import written


@given(st.lists(st.tuples(st.integers(-20, 20), st.integers(-20, 20)), min_size=1, max_size=30))
def test_a_walk_takes_equal_strides_from_end_to_end(points):
    steps = walk(np.array(points, float), 1.5)
    strides = np.hypot(*np.diff(steps, axis=0).T)
    assert strides[:-1] == pytest.approx(1.5) and strides[-1] <= 1.5 + 1e-9
    assert (tuple(steps[0]), tuple(steps[-1])) == (points[0], points[-1])


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (50, 0), (0, -45), (-35, 30)])
def test_a_tilted_plane_is_seen_square_on(yaw, pitch):
    flat = written("5") - written("5").mean(axis=0)
    yaw, pitch = np.radians([yaw, pitch])
    right = np.array([np.cos(yaw), 0, np.sin(yaw)])
    down = np.array([-np.sin(yaw) * np.sin(pitch), np.cos(pitch), np.cos(yaw) * np.sin(pitch)])
    seen = flatten(flat @ [right, down] + (3, 4, 50))
    assert seen - seen.mean(axis=0) == pytest.approx(flat, abs=0.5)


def test_a_one_that_bows_towards_the_sensor_stays_straight():
    y = np.linspace(-5, 5, 30)
    assert np.ptp(flatten(np.column_stack([0.001 * y**2, y, 0.04 * y**2]))[:, 0]) < 0.1


def test_depth_that_is_only_noise_is_ignored():
    flat = written("3")
    depth = np.random.default_rng(0).normal(0, 3, len(flat))
    assert np.array_equal(flatten(np.column_stack([flat, depth])), flat)


def test_the_picture_does_not_depend_on_unit_rate_pauses_or_direction():
    stroke = spread_evenly(written("2"), 60)
    dense = spread_evenly(stroke, 600)
    paused = np.vstack([[dense[0]] * 200, dense]) + np.random.default_rng(0).normal(
        0, 0.05, (800, 2)
    )
    first, *others = draw_strokes(
        [tidy(s) for s in (stroke, stroke * 1e-4 + 7, paused, stroke[::-1])]
    )
    for other in others:
        assert np.corrcoef(first.ravel(), other.ravel())[0, 1] > 0.9


def test_long_rests_do_not_blur_the_writing():
    stroke = spread_evenly(written("3"), 80)
    rested = np.pad(stroke, ((600, 600), (0, 0)), mode="edge")
    tidied = tidy(rested)[600:-600]
    assert tidied - tidied.mean(axis=0) == pytest.approx(tidy(stroke), abs=0.03)


def test_the_papers_picture_is_40_pixels_within_56():
    picture = paper_picture(written("0"))
    rows = np.flatnonzero(picture.any(axis=1))
    assert (picture.shape, picture.max(), rows[0], rows[-1]) == ((56, 56), 1, 8, 48)


def test_only_upright_latin_digits_under_their_own_labels_look_latin():
    labels = [*LATIN] * 6
    strokes = [written(digit, seed) for seed, digit in enumerate(labels)]
    assert look_latin(strokes, labels)
    assert not look_latin([stroke * (1, -1) for stroke in strokes], labels)
    like_bengali = [{"4": "8", "8": "4"}.get(label, label) for label in labels]
    assert not look_latin(strokes, like_bengali)
