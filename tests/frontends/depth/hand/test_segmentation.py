import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fsr.corpus.camera import KINECT2, Camera
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker


def tracker(**settings):
    return HandTracker(KINECT2, HandSettings(**settings))


def centre(found):
    return np.add(found.palm_centre, found.offset)


def test_the_circle_fits_the_palm_and_the_cut_runs_below_it(drawing, hand_mask):
    found = tracker().segment(drawing.frame())
    assert_allclose(centre(found), drawing.palm, atol=2)
    assert drawing.radius <= found.palm_radius <= drawing.radius + 3
    rows = np.flatnonzero(hand_mask(drawing.frame()).any(axis=1))
    assert (rows[0], rows[-1]) == (drawing.palm[0] - 58, centre(found)[0] + found.palm_radius)


def test_repeated_moves_bring_a_circle_from_the_rim_to_the_middle(drawing):
    depth = np.where(drawing.part("palm"), np.float32(0.8), np.float32(0))
    depth[167:170, 168:173] = 0.79
    # So narrow a filter leaves the centre by the nearest pixel.
    one, repeated = (
        tracker(palm_moves=m, blur_width=0.01).segment(depth) for m in ("one", "repeated")
    )
    assert_allclose(centre(repeated), drawing.palm, atol=3)
    assert centre(one)[0] < 172


def test_the_depth_threshold(drawing, hand_mask):
    depth = drawing.frame()
    tip = drawing.part("fingers")
    tip[150:] = False
    depth[tip] += np.linspace(0.14, 0, 28, dtype=np.float32)[np.nonzero(tip)[0] - 122]
    assert 0.89 < depth[hand_mask(depth)].max() <= 0.9
    assert depth[hand_mask(depth, depth_threshold=0.2)].max() == pytest.approx(0.94)


def test_a_hole_is_filled_for_the_circle_but_gives_no_points(drawing):
    holed = drawing.frame()
    holed[174:186, 164:176] = 0
    whole = tracker().segment(drawing.frame())
    assert tracker().segment(holed).palm_radius == whole.palm_radius
    assert tracker(largest_hole=12).segment(holed).palm_radius == whole.palm_radius
    assert tracker(largest_hole=11).segment(holed).palm_radius < whole.palm_radius
    assert len(tracker().points(holed)) == len(tracker().points(drawing.frame())) - 144


def test_the_opening_removes_a_whisker(drawing, hand_mask):
    depth = drawing.frame()
    depth[180, 190:197] = 0.81
    assert not hand_mask(depth)[180, 192:197].any()


def test_projection_follows_equations_2_to_4():
    depth = np.zeros((424, 512), np.float32)
    depth[100, 300] = 0.8
    points = HandTracker(KINECT2, HandSettings(), segmented=True).points(depth)
    pitch = (800 + 3.657) * 0.01 / 3.657 / 1000
    assert_allclose(points, [[pitch * (256 - 300 - 1), pitch * (212 - 100 - 1), 0.8]], rtol=1e-6)


def test_a_segmented_frame_keeps_every_pixel(drawing):
    depth = drawing.frame(behind=np.zeros((424, 512), np.float32))
    segmented = HandTracker(KINECT2, HandSettings(), segmented=True)
    assert len(segmented.points(depth)) == np.count_nonzero(depth)
    assert segmented.cloud(np.zeros_like(depth)) is None


def test_a_finer_camera_gives_the_same_hand(drawing):
    fine = drawing.frame().repeat(3, axis=0).repeat(3, axis=1)
    cloud = HandTracker(Camera(3 * 365.7), HandSettings()).cloud(fine)
    expected = tracker().cloud(drawing.frame())
    assert_allclose(np.ptp(cloud.points, axis=0), np.ptp(expected.points, axis=0), atol=0.006)


class TestWristRule:
    @pytest.fixture
    def thick_wrist(self, drawing):
        depth = drawing.frame()
        depth[204:256, 142:198] = 0.8
        return depth

    def test_the_first_frame_keeps_its_own_circle(self, thick_wrist):
        assert centre(tracker().segment(thick_wrist))[0] > 215

    def test_a_circle_on_the_wrist_gives_way_to_the_last_one(self, drawing, thick_wrist):
        following = tracker()
        first = following.segment(drawing.frame())
        assert following.segment(np.zeros((424, 512), np.float32)) is None
        second = following.segment(thick_wrist)
        assert_array_equal(centre(second), centre(first))
        assert second.palm_radius == first.palm_radius

    def test_the_ratio_is_a_setting(self, drawing, thick_wrist):
        following = tracker(wrist_ratio=10)
        following.segment(drawing.frame())
        assert centre(following.segment(thick_wrist))[0] > 215

    @pytest.mark.parametrize(("check", "row"), [(True, 240), (False, 180)])
    def test_a_circle_that_the_hand_has_left_is_not_reused(self, drawing, check, row):
        following = tracker(check_previous_palm=check)
        following.segment(drawing.frame())
        found = following.segment(drawing.frame(shift=(60, 0)))
        assert centre(found)[0] == pytest.approx(row, abs=2)


class TestForearmCut:
    @pytest.mark.parametrize("degrees", range(0, 360, 45))
    def test_following_the_arm_keeps_the_fingers(self, drawing, hand_mask, degrees):
        hand = hand_mask(drawing.frame(degrees), forearm_cut="arm")
        assert hand[drawing.part("fingers", degrees)].mean() > 0.95
        rows, columns = np.nonzero(hand & drawing.part("forearm", degrees))
        assert np.hypot(rows - 180, columns - 170).max() < 1.5 * drawing.radius

    def test_the_papers_cut_loses_fingers_that_point_down(self, drawing, hand_mask):
        assert not hand_mask(drawing.frame(180))[210:].any()

    def test_fingers_that_hang_before_the_forearm_stay(self, drawing, hand_mask):
        depth = drawing.body()
        depth[drawing.part("forearm")] = 0.84
        depth[drawing.part("palm")] = 0.82
        finger = np.s_[190:235, 176:184]
        depth[finger] = 0.8
        hand = hand_mask(depth, forearm_cut="arm")
        assert hand[finger].mean() > 0.95
        assert not hand[216:, :174].any()

    def test_a_crop_with_little_forearm(self, drawing, hand_mask):
        crop = np.s_[122:222, 145:196]
        hand = hand_mask(drawing.frame()[crop], forearm_cut="arm")
        assert hand[drawing.part("fingers")[crop]].mean() > 0.95
        assert not hand[-15:].any()

    def test_without_a_forearm_nothing_is_cut(self, drawing, hand_mask):
        depth = drawing.body()
        shape = drawing.part("palm") | drawing.part("fingers", 180)
        depth[shape] = 0.8
        assert hand_mask(depth, forearm_cut="arm")[shape].mean() > 0.98
