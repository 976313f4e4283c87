import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fsr.core.errors import FsrError
from fsr.corpus.camera import KINECT2
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker, hand_clouds
from fsr.frontends.depth.hand.voxels import voxel_centroids
from fsr.io.depth import read_file
from fsr.io.depth.layout import FrameLayout
from fsr.prepare.opening import open_corpus, open_recording
from fsr.synthetic import spell
from tests import writers as w
from tests.corpus import scenes as s
from tests.corpus.scenes import open_source

ENCODINGS = ("ascii", "binary", "binary_compressed")
PLY_FORMS = ("ascii", "binary_little_endian", "binary_big_endian")
CONVENTIONS = {
    "pcl": lambda cloud: cloud,
    "paper": lambda cloud: cloud * [-1, -1, 1],
    "kinect sdk": lambda cloud: np.nan_to_num(cloud * [-1, -1, 1], nan=-np.inf),
    "opengl": lambda cloud: cloud * [1, -1, -1],
    "ros body": lambda cloud: cloud[..., [2, 0, 1]] * [1, -1, -1],
    "millimetres": lambda cloud: np.nan_to_num(1000 * cloud),
    "whole millimetres": lambda cloud: np.rint(1000 * cloud),
}


@pytest.fixture(scope="module")
def frame():
    return np.rint(next(spell("LA").frames()) * 1000).astype(np.uint16)


@pytest.fixture(scope="module")
def hand(frame):
    return HandTracker(KINECT2, HandSettings()).points(s.metres(frame))


def found_hand(folder, **keys):
    source = open_source(folder, s.described(**keys))
    return HandTracker(source.camera, HandSettings()).points(next(source.frames()))


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("arrange", [lambda cloud: cloud, w.loose], ids=["organised", "loose"])
def test_a_scene_gives_the_hand_of_its_depth_frame(tmp_path, frame, hand, convention, arrange):
    cloud = CONVENTIONS[convention](arrange(w.cloud_of(frame)))
    np.testing.assert_array_equal(found_hand(w.pcds(tmp_path, [cloud])), hand)


def test_the_kinect_sdks_points_give_the_same_hand_in_any_order(tmp_path, frame, hand):
    grid = w.cloud_of(frame)[:, ::-1] * [-1, -1, 1]
    for cloud in grid, w.loose(grid), np.random.default_rng(0).permutation(w.loose(grid), axis=1):
        folder = w.pcds(tmp_path, [cloud])
        np.testing.assert_array_equal(found_hand(folder, clouds={"y": "up"}), hand)


def test_left_handed_axes_are_stated_or_come_from_the_model(tmp_path, frame, hand):
    folder = w.pcds(tmp_path, [w.cloud_of(frame) * [1, -1, 1]])
    np.testing.assert_array_equal(found_hand(folder, clouds={"x": "right"}), hand)
    for y, x in {"up": "right", "down": "left"}.items():
        trained = s.described(clouds={"x": "right", "y": y, "z": "forward"})
        assert open_source(folder, trained=trained).description.clouds.x == x


@pytest.mark.parametrize("form", PLY_FORMS)
def test_a_ply_gives_the_hand_of_its_depth_frame(tmp_path, frame, hand, form):
    w.ply(tmp_path / "0.ply", w.loose(w.cloud_of(frame)), form)
    np.testing.assert_array_equal(found_hand(tmp_path), hand)


def test_ply_text_with_colours_on_lines_of_their_own_and_faces(tmp_path):
    (tmp_path / "a.ply").write_bytes(
        b"ply\r\nformat ascii 1.0\r\ncomment \xe9\r\nelement camera 1\r\nproperty int focal\r\n"
        b"element vertex 2\r\nproperty float32 x\r\nproperty float32 y\r\nproperty float32 z\r\n"
        b"property uchar red\r\nelement face 1\r\nproperty list uchar int vertex_indices\r\n"
        b"end_header\r\n500\r\n1 2 3 \r\n255 \r\n4 nan 6 \r\n255 \r\n3 0 1 1 \r\n"
    )
    (cloud,) = read_file(str(tmp_path / "a.ply"), FrameLayout())
    np.testing.assert_array_equal(cloud, [[[1, 4]], [[2, np.nan]], [[3, 6]]])


@pytest.mark.parametrize("lens", [{"offset": KINECT2.depth_offset}, {"centre": (255.5, 211.5)}])
@pytest.mark.parametrize("arrange", [lambda cloud: cloud, w.loose], ids=["organised", "loose"])
def test_other_projection_formulas_give_the_same_hand(tmp_path, frame, hand, lens, arrange):
    folder = w.pcds(tmp_path, [arrange(w.cloud_of(frame, **lens))])
    np.testing.assert_array_equal(found_hand(folder), hand)


@pytest.mark.parametrize("arrange", [lambda cloud: cloud, w.loose], ids=["organised", "loose"])
def test_another_camera_is_told_from_the_points(tmp_path, frame, arrange):
    cloud = w.cloud_of(frame, focal_length=420, centre=(240, 230))
    points = found_hand(w.pcds(tmp_path, [arrange(cloud)]))
    stored = w.loose(cloud)[0] * [-1, -1, 1]
    assert len(points) > 500
    assert max(np.abs(stored - point).max(axis=1).min() for point in points[::200]) < 1e-4


@pytest.mark.parametrize("arrange", [lambda cloud: cloud, w.loose], ids=["organised", "loose"])
def test_a_focal_length_that_the_points_disprove_is_named(tmp_path, frame, arrange, caplog):
    w.pcds(tmp_path, [arrange(w.cloud_of(frame, focal_length=200))])
    (tmp_path / "corpus.toml").write_text("camera.focal_length = 500")
    source = open_recording(tmp_path)
    assert source.description.camera.focal_length == source.camera.focal_length
    assert source.camera.focal_length == pytest.approx(200, abs=0.5)
    assert "focal_length = 500.0 is stated, but is not used" in caplog.text


def test_the_focal_length_survives_rounded_coordinates(tmp_path, frame):
    cloud = np.round(w.loose(w.cloud_of(frame, focal_length=575)), 4)
    source = open_source(w.pcds(tmp_path, [cloud]))
    assert source.camera.focal_length == pytest.approx(575, abs=0.5)
    assert np.count_nonzero(next(source.frames())) == cloud.shape[1]


def test_a_grid_stored_column_by_column(tmp_path, frame, hand):
    folder = w.pcds(tmp_path, [w.cloud_of(frame).transpose(1, 0, 2)])
    np.testing.assert_array_equal(found_hand(folder), hand)


def test_shuffled_points_need_their_y_axis_stated(tmp_path, frame, hand):
    cloud = np.random.default_rng(0).permuted(np.arange(np.count_nonzero(frame)))
    folder = w.pcds(tmp_path, [w.loose(w.cloud_of(frame))[:, cloud] * [1, -1, -1]])
    with pytest.raises(FsrError, match=r'\[clouds\].*y = "down".*y = "up"'):
        found_hand(folder)
    np.testing.assert_array_equal(found_hand(folder, clouds={"y": "up"}), hand)


def test_a_downsampled_scene_still_shows_the_hand(tmp_path, frame, hand):
    points = w.loose(w.cloud_of(frame))[0].astype(np.float32)
    near = points[points[:, 2] < hand[:, 2].max() + 0.3]
    voxels = voxel_centroids(near, 0.0045)
    voxels = voxels[np.lexsort(np.floor(voxels / 0.0045).T)]  # PCL's order
    folder = w.pcds(tmp_path, [voxels[np.newaxis]])
    with pytest.raises(FsrError, match="which way is up"):
        found_hand(folder)
    found = found_hand(folder, clouds={"y": "down"})
    np.testing.assert_allclose(found.mean(axis=0), hand.mean(axis=0), atol=0.006)
    assert len(found) == pytest.approx(len(hand), rel=0.15)


@pytest.mark.parametrize("convention", list(CONVENTIONS)[:-1])
def test_the_hand_alone_keeps_its_points(tmp_path, hand, convention):
    folder = w.pcds(tmp_path, [CONVENTIONS[convention](hand[np.newaxis] * [-1, -1, 1])])
    (points,) = open_source(folder, s.described(segmented=True)).clouds()
    np.testing.assert_allclose(points, hand, atol=1e-7)
    np.testing.assert_array_equal(points[:, 2], hand[:, 2])
    mirrored = s.described(segmented=True, camera={"mirrored": True})
    np.testing.assert_array_equal(next(open_source(folder, mirrored).clouds()), points * [-1, 1, 1])


def test_the_hand_alone_keeps_its_points_even_if_not_declared(tmp_path, hand):
    folder = w.pcds(tmp_path, [hand[np.newaxis]])
    np.testing.assert_array_equal(next(open_source(folder).clouds()), hand)
    assert len(found_hand(folder, segmented=False)) < len(hand)


def test_one_forearm_has_the_whole_corpus_segmented(tmp_path, hand):
    arm = np.vstack([hand, hand - [0, np.ptp(hand[:, 1]), 0]])
    for name, points in {"hand": hand, "arm": arm}.items():
        (tmp_path / name).mkdir()
        w.pcds(tmp_path / name, [points[np.newaxis]])
    manifest = "path,signer,label,split\nhand,I,AB,train\n"
    for text, segmented in {manifest: [True], f"{manifest}arm,I,AB,test": [False, False]}.items():
        (tmp_path / "manifest.csv").write_text(text)
        corpus = open_corpus(tmp_path)
        assert [one.source.description.segmented for one in corpus.recordings] == segmented
        # A model keeps this description, which says nothing of the depth frames that it may meet.
        scene = w.pngs(tmp_path / str(segmented), s.scene(1, 424, 512))
        assert open_source(scene, trained=corpus.description).segmented is False


@pytest.mark.parametrize("segmented", [False, True])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_empty_cloud_is_a_frame_without_a_hand(tmp_path, hand, segmented, encoding):
    nothing = np.empty((1, 0, 3))
    folder = w.pcds(tmp_path, [nothing, hand[np.newaxis], nothing * np.nan], encoding)
    clouds = hand_clouds(open_source(folder, s.described(segmented=segmented)), HandSettings())
    assert [cloud is None for cloud in clouds] == [True, False, True]


def test_a_centred_cloud_is_refused(tmp_path, hand):
    folder = w.pcds(tmp_path, [(hand - hand.mean(axis=0))[np.newaxis]])
    with pytest.raises(FsrError, match="behind the camera"):
        list(open_source(folder, s.described(segmented=True)).clouds())


def test_padding_and_windows_line_ends(tmp_path):
    header = "FIELDS x y z _\r\nSIZE 4 4 4 1\r\nTYPE F F F U\r\nCOUNT 1 1 1 4\r\nWIDTH 2\r\nDATA "
    (tmp_path / "a.pcd").write_text(f"{header}ascii\r\n1 2 3 0 0 0 0 \r\nnan 5 6 0 0 0 0\r\n")
    points = np.array([[1, 2, 3, 0], [np.nan, 5, 6, 0]], "<f4")
    (tmp_path / "b.pcd").write_bytes(f"{header}binary\r\n".encode() + points.tobytes() + bytes(99))
    for file in tmp_path.iterdir():
        (cloud,) = read_file(str(file), FrameLayout())
        np.testing.assert_array_equal(cloud[:, 0].T, points[:, :3])


@given(
    arrays(np.float32, (3, 4, 3), elements=st.integers(-9999, 9999) | st.just(np.nan)),
    st.sampled_from(ENCODINGS + PLY_FORMS[1:] + ("ascii ply",)),
    st.floats(0, 0.9),
)
def test_round_trip_and_truncation(tmp_path_factory, cloud, encoding, share):
    suffix, write = ("pcd", w.pcd) if encoding in ENCODINGS else ("ply", w.ply)
    file = tmp_path_factory.mktemp("clouds") / f"a.{suffix}"
    write(file, cloud, encoding.removesuffix(" ply"))
    (read,) = read_file(str(file), FrameLayout())
    np.testing.assert_array_equal(np.moveaxis(read, 0, 2).reshape(cloud.shape), cloud)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(FsrError, match=rf"a\.{suffix} is damaged"):
        list(read_file(str(file), FrameLayout()))
