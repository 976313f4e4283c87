"""Every layout gives back the hand that was saved in it."""

import json
import os
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fsr.core.errors import FsrError
from fsr.io.landmarks import NotLandmarksError, parquet, read_hands
from fsr.io.landmarks.contest import ContestRow, read_contest_list
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.prepare.opening import open_recording
from tests.io.hands import (
    BOTH,
    FLAT,
    NAMES,
    PLAIN,
    RESTING,
    SEEN,
    SPELLING,
    ZEROED,
    T,
    check,
    each,
    hand,
    long,
    open_saved,
    read,
    rows,
    saved,
    wide,
    without,
)

QUICK = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def other(*shape):
    return np.random.default_rng(0).uniform(0, 400, (T, *shape))


ARRAYS = {
    "points": (SPELLING, SPELLING),
    "zeros for no hand": (ZEROED, SPELLING),
    "-1 for no hand": (np.nan_to_num(SPELLING, nan=-1), SPELLING),
    "rows": (rows(ZEROED), SPELLING),
    "with visibility": (np.dstack([SPELLING, np.ones((T, 21))]), SPELLING),
    "2D": (SPELLING[..., :2], FLAT),
    "2D rows": (rows(SPELLING[..., :2]), FLAT),
    "two": (BOTH, SPELLING),
    "two, 42 points": (BOTH.reshape(T, 42, 3), SPELLING),
    "two rows": (BOTH.reshape(T, 2, 63), SPELLING),
    "two in a row": (rows(BOTH), SPELLING),
    "two in 2D": (rows(BOTH[..., :2]), FLAT),
    "still": (SPELLING[0], SPELLING[:1]),
    "still row": (SPELLING[0].ravel(), SPELLING[:1]),
    "still of two": (BOTH[0].reshape(42, 3), SPELLING[:1]),
    "contest": (np.hstack([other(468, 3), RESTING, other(33, 3), SPELLING]), SPELLING),
    "1662": (np.hstack([other(1536), rows(BOTH)]), SPELLING),
    "2172": (
        rows(np.dstack([np.hstack([other(501, 3), RESTING, SPELLING]), other(543)])),
        SPELLING,
    ),
    "258": (np.hstack([other(132), rows(BOTH)]), SPELLING),
    "float16": (SPELLING.astype("f2"), SPELLING.astype("f2")),
    "integers": (ZEROED.astype("i2"), np.trunc(SPELLING)),
    "no hand": (0 * ZEROED, np.nan * SPELLING),
}


@pytest.mark.parametrize(("array", "points"), ARRAYS.values(), ids=ARRAYS)
def test_arrays(tmp_path, array, points):
    check(read(tmp_path, array), points)
    check(read(tmp_path, {"arr_0": array}, ".npz"), points)
    check(read(tmp_path, array.tolist(), ".json"), points)


@pytest.mark.parametrize(
    ("array", "key"),
    [
        (rows(SPELLING.swapaxes(1, 2)), "by_axis = true"),
        (rows(BOTH.transpose(0, 3, 1, 2)), "by_axis = true"),
        (np.hstack([other(501, 3), RESTING, SPELLING]), "hands_at = [501, 522]"),
        (np.hstack([other(33, 3), RESTING, SPELLING, other(468, 3)]), "hands_at = [33, 54]"),
    ],
    ids=range(4),
)
def test_another_order_is_asked_about_and_settled_by_its_key(tmp_path, array, key):
    with pytest.raises(
        FsrError, match=f"take.npy holds points that are no hand.* {key.split()[0]}"
    ):
        open_saved(tmp_path, array)
    assert_array_equal(
        open_saved(tmp_path, array, toml=f"[landmarks]\n{key}").landmarks(), SPELLING
    )


def test_rows_by_axis_in_2d_are_never_read_as_points(tmp_path):
    for seed in range(10):
        points = hand(1, at=(150 + 10 * seed, 200), seed=seed)[..., :2]
        with pytest.raises(FsrError, match="no hand"):
            open_saved(tmp_path, rows(points.swapaxes(1, 2)))


def test_axes_before_points(tmp_path):
    check(read(tmp_path, SPELLING.swapaxes(1, 2)))


def test_holistic_has_a_place_for_the_left_hand(tmp_path):
    check(read(tmp_path, np.hstack([other(132), rows(BOTH[:, ::-1])])), is_left=True)


def test_a_missing_point_is_a_missing_hand(tmp_path):
    array = SPELLING.copy()
    array[7, 20, 1] = np.nan
    check(read(tmp_path, array), without(SPELLING, 7))


def test_named_arrays(tmp_path):
    arrays = {
        "pose": other(33, 4),
        "left_hand": SPELLING,
        "right_hand": RESTING,
        "images": other(30, 40),
    }
    found = read(tmp_path, arrays | {"fps": 25, "frame_size": [640, 480]}, ".npz")
    check(found, fps=25, frame_size=(640, 480), is_left=True)
    arrays = {"landmarks": SPELLING, "world_landmarks": RESTING, "timestamps": np.arange(T) / 20}
    check(read(tmp_path, arrays, ".npz"), fps=20)


def contest(left, right):
    parts = [wide("{a}_face_{i}", other(21, 3)), wide("{a}_left_hand_{i}", left)]
    table = pd.concat([*parts, wide("{a}_right_hand_{i}", right)], axis=1)
    return table.assign(frame=np.arange(T, dtype="i2")).sort_index(axis=1)


PATTERNS = "{a}{i} {A}{n} {a}_{i} {name}_{a} landmark_{i}_{a} lm{i:02}.{a} hand0_{i}_{a} r{a}{i}"
TABLES = {pattern: wide(pattern) for pattern in PATTERNS.split()} | {
    "any order": PLAIN.sort_index(axis=1),
    "further columns": PLAIN.assign(label="L_1", score=0.9, file="a.png").reset_index(),
    "skipped frames": PLAIN.assign(frame=range(5, 5 + T)).dropna(),
    "both sides": contest(RESTING, SPELLING),
    "two numbered": pd.concat([wide("h1_{a}{i}", RESTING), wide("h2_{a}{i}")], axis=1),
    "a row a hand": pd.concat(
        wide("{a}{i}", points).assign(frame=range(T), handedness=side).dropna()
        for points, side in [(RESTING, "Left"), (SPELLING, "Right")]
    ),
    "numbered columns": pd.DataFrame(rows(SPELLING)).rename(columns=str),
    "unknown names": pd.DataFrame(rows(SPELLING)).add_prefix("f").assign(sign="A"),
    "long": long().dropna(),
    "long, shuffled": long().sample(frac=1, random_state=0),
    "long, named": long().assign(landmark_index=NAMES * T),
    "long, from 1": long().assign(landmark_index=lambda table: table.landmark_index + 1),
    "long, no frames": long().drop(columns="frame"),
    "long, two": pd.concat([long(RESTING, hand=0), long(hand=1)]),
    "isolated signs": pd.concat(
        long(points, type=kind, row_id="0-a-0")
        for kind, points in [("face", hand()), ("left_hand", RESTING), ("right_hand", SPELLING)]
    ),
}


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_tables(tmp_path, table, suffix):
    check(read(tmp_path, table, suffix))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.to_csv(),
        PLAIN.to_csv(sep=";", decimal=","),
        "Take 1\n\n" + PLAIN.to_csv(sep="\t", na_rep="null", lineterminator="\r\n"),
        PLAIN.to_csv(header=False, index=False),
        PLAIN.to_csv(header=False, index=False, sep=" ", na_rep="nan"),
        PLAIN.dropna().to_csv(header=False),
        PLAIN.assign(label="A").to_csv(header=False, index=False),
        pd.DataFrame(rows(SPELLING)).to_csv(),
        pd.DataFrame(np.hstack([rows(np.nan * RESTING), rows(SPELLING)])).to_csv(header=False),
        PLAIN.assign(frame=range(T)).to_csv(index=False) + "," * 63 + "\n",
        PLAIN.assign(note="two\nlines").to_csv(),
        PLAIN.assign(timestamp="2024-05-01 12:00:00").to_csv(),
    ],
    ids=range(12),
)
def test_text(tmp_path, text):
    check(read(tmp_path, text, ".txt"))


def test_a_long_wait_for_the_hand(tmp_path):
    points = without(hand(90), *range(60))
    check(read(tmp_path, wide("{a}{i}", points).to_csv(header=False, index=False), ".csv"), points)


def test_a_still_in_text(tmp_path):
    table = pd.DataFrame(SPELLING[0], columns=list("xyz"))
    check(read(tmp_path, PLAIN[:1].to_csv(header=False), ".csv"), SPELLING[:1])
    for header in (True, False):
        check(read(tmp_path, table.to_csv(index=False, header=header), ".csv"), SPELLING[:1])


@pytest.mark.parametrize(
    ("name", "step"), [("time", 0.04), ("timestamp_ms", 40), ("Time (s)", 0.04)]
)
def test_a_clock_gives_the_rate_and_the_gaps(tmp_path, name, step):
    table = PLAIN.assign(**{name: 1e6 + step * np.arange(T)}, handedness="Left").dropna()
    check(read(tmp_path, table, ".csv"), fps=25, is_left=True)


def test_a_wrong_side_now_and_then_loses_no_frame(tmp_path):
    table = PLAIN.assign(handedness=["Left", "Right", "Left"] + ["Right"] * (T - 3))
    check(read(tmp_path, table, ".csv"))


def objects(points):
    return [dict(zip("xyz", point, strict=True)) for point in points.tolist()]


def two(n):
    return [objects(RESTING[n]), objects(SPELLING[n])]


DOCUMENTS = {
    "null": each(lambda n: SPELLING[n].tolist()),
    "objects": each(lambda n: objects(SPELLING[n]), []),
    "lists of hands": each(two, []),
    "landmarks": each(lambda n: {"landmarks": objects(SPELLING[n])}, {"landmarks": None}),
    "numbered": [{"frame": n, "hand_landmarks": two(n)} for n in SEEN],
    "world": each(lambda n: {"hand_world_landmarks": [SPELLING[n].tolist()]}, {}),
    "under a key": {"label": "A", "landmarks": ZEROED.tolist()},
    "sides": each(lambda n: {"left": None, "right": objects(SPELLING[n]), "pose": two(n)}, {}),
    "sides outside": {"left_hand": RESTING.tolist(), "right_hand": ZEROED.tolist()},
    "wrapped": {"label": "A", "frames": each(lambda n: {"hands": [{"landmark": two(n)[1]}]})},
}


@pytest.mark.parametrize("document", DOCUMENTS.values(), ids=DOCUMENTS)
def test_json(tmp_path, document):
    check(read(tmp_path, document, ".json"))
    if isinstance(document, list):
        check(read(tmp_path, "\n".join(map(json.dumps, document)), ".jsonl"))


@pytest.mark.parametrize(
    "frame",
    [
        lambda n: {
            "multiHandLandmarks": two(n),
            "multiHandWorldLandmarks": two(0),
            "multiHandedness": [{"label": "Right"}, {"label": "Left"}],
        },
        lambda n: {
            "hand_landmarks": two(n),
            "handedness": [[{"category_name": side}] for side in ("Right", "Left")],
        },
        lambda n: {"hands": [{"handedness": "Left", "landmarks": two(n)[1]}]},
        lambda n: {"leftHandLandmarks": two(n)[1]},
    ],
)
def test_json_that_states_more(tmp_path, frame):
    document = {"fps": 24, "meta": {"width": 640, "height": 480}, "frames": each(frame)}
    check(read(tmp_path, document, ".json"), fps=24, frame_size=(640, 480), is_left=True)
    check(read(tmp_path, frame(0), ".json"), SPELLING[:1], is_left=True)


def test_openpose(tmp_path):
    triples = rows(np.dstack([ZEROED[..., :2], np.full((T, 21), 0.8)])).tolist()
    people = [{"hand_left_keypoints_2d": [0] * 63, "hand_right_keypoints_2d": t} for t in triples]
    frames = [{"people": [person | {"pose_keypoints_2d": [1] * 75}]} for person in people]
    check(read(tmp_path, frames, ".json"), FLAT)
    check(read(tmp_path, frames[0], ".json"), FLAT[:1])


def test_openpose_with_three_people(tmp_path):
    def person(n, left, right):
        sides = {"left": left[n], "right": right[n]}
        return {
            f"hand_{side}_keypoints_2d": np.column_stack([own[:, :2], [0.8] * 21]).ravel().tolist()
            for side, own in sides.items()
        }

    idle = [hand(at=(x, 400), bend=0) for x in (100, 500, 650, 900, 1050)]
    for n in range(T):
        people = [person(n, *idle[1:3]), person(n, idle[0], hand()), person(n, *idle[3:])]
        (tmp_path / f"v_{n:03}_keypoints.json").write_text(json.dumps({"people": people}))
    assert_array_equal(open_recording(tmp_path).landmarks(), hand()[..., :2])


def pose_file(version, z_unit=1, shoulders=1):
    def text(value):
        return struct.pack("<H", len(value)) + value.encode()

    parts = {"POSE_LANDMARKS": other(33, 3), "LEFT_HAND_LANDMARKS": SPELLING, "RIGHT_HAND": RESTING}
    content = struct.pack("<f4H", version, 640, 480, 0, len(parts))
    for name, points in parts.items():
        content += text(name) + text("XYZC") + struct.pack("<3H", points.shape[1], 1, 1)
        content += text("point") * points.shape[1] + bytes(10)
    points = np.hstack(list(parts.values())) / (1, 1, z_unit) / shoulders
    content += struct.pack("<3H" if version == 0.1 else "<fIH", 25, T, 1)
    arrays = np.nan_to_num(points), np.isfinite(points[..., 0])
    return content + b"".join(array.astype("<f4").tobytes() for array in arrays)


@pytest.mark.parametrize("version", [0.1, 0.2])
def test_pose(tmp_path, version):
    check(read(tmp_path, pose_file(version), ".pose"), fps=25, frame_size=(640, 480), is_left=True)


@pytest.mark.parametrize("shoulders", [1, 500], ids=["pixels", "normalised"])
def test_a_pose_has_one_unit_but_for_holistics_z(tmp_path, shoulders):
    source = open_saved(
        tmp_path, pose_file(0.2, 640, shoulders), ".pose", "camera.mirrored = false"
    )
    assert_allclose(source.landmarks(), SPELLING / shoulders, rtol=1e-5)


def test_sequences(tmp_path):
    takes = {90: contest(np.nan * RESTING, SPELLING), 7: contest(SPELLING, RESTING)}
    file = saved(tmp_path, pd.concat(takes, names=["sequence_id"]).droplevel(1), ".parquet")
    decoded = parquet._decode.cache_info().misses
    with ThreadPoolExecutor(2) as threads:
        right, left = threads.map(read_hands, [file] * 2, [LandmarkLayout()] * 2, ["90", "7"])
    check(right)
    check(left, is_left=True)
    assert parquet._decode.cache_info().misses == decoded + 1
    with pytest.raises(FsrError, match=r"2 sequences\. Add # .*: 90, 7"):
        read_hands(file)
    with pytest.raises(FsrError, match="but not 8"):
        read_hands(file, sequence="8")

    saved(tmp_path, PLAIN.assign(sequence_id=5), ".parquet")  # One sequence needs no name.
    os.utime(file, (0, 0))
    check(read_hands(file))


def test_the_contest_list(tmp_path):
    phrases = ["nan", "007", "+1-555", "3 creekhouse"]
    file = tmp_path / "train.csv"
    lines = [f"train_landmarks/5.parquet,5,{n},21,{phrase}\n" for n, phrase in enumerate(phrases)]
    file.write_text("path,file_id,sequence_id,participant_id,phrase\n" + "".join(lines))
    assert read_contest_list(file) == [
        ContestRow("train_landmarks/5.parquet", str(n), "21", p) for n, p in enumerate(phrases)
    ]
    file.write_text("path,participant_id,sequence_id,sign\na.parquet,1,2,blow\n")
    assert read_contest_list(file) is None


@pytest.mark.parametrize(
    ("spelling", "second"),
    [
        (without(hand(40), *range(25)), hand(40, (100, 200), bend=0)),
        (hand(40), hand(40, (100, 100), bend=0)),
        (hand(40, bend=0), hand(40, (100, 400), bend=0)),
        (hand(40), np.float32(hand(40, (0, 200), 0) + np.arange(40)[:, None, None] * (3, 0, 0))),
        (hand(40, bend=0), without(hand(40, (100, 100)), *range(37))),
    ],
    ids=["seen less", "lower", "held but raised", "the other travels", "the other flashes up"],
)
def test_the_hand_that_spells(tmp_path, spelling, second):
    for pair in ([spelling, second], [second, spelling]):
        check(read(tmp_path, np.stack(pair, axis=1)), spelling)


@QUICK
@given(st.lists(st.booleans(), min_size=T, max_size=T), st.integers(0, 99))
def test_hands_are_followed_when_they_swap_slots(tmp_path_factory, swapped, seed):
    spelling = without(hand(seed=seed), seed % T)
    both = np.stack([without(RESTING, seed // T), spelling], axis=1)
    both[swapped] = both[swapped, ::-1]
    check(read(tmp_path_factory.getbasetemp(), both), spelling)


@QUICK
@given(st.sampled_from([".npy", ".npz", ".parquet", ".json", ".pose"]), st.floats(0, 0.99))
def test_a_file_that_is_cut_short_is_damaged(tmp_path_factory, suffix, share):
    whole = {".npy": SPELLING, ".npz": {"a": SPELLING}, ".parquet": PLAIN, ".pose": pose_file(0.2)}
    file = saved(tmp_path_factory.getbasetemp(), whole.get(suffix, DOCUMENTS["null"]), suffix)
    os.truncate(file, int(share * os.stat(file).st_size))  # noqa: PTH116
    with pytest.raises(FsrError, match=f"take{suffix} is damaged"):
        read_hands(file)


def header_only(shape):
    header = repr({"descr": "<u2", "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (header_only((9000, 424, 512)), ".npy", r"shape \(9000, 424, 512\)"),
        (other(48), ".npy", r"shape \(12, 48\)"),
        ({"depth": other(120, 160), "poses": other(21, 3)}, ".npz", "depth"),
        ({"arr_0": other(70), "arr_1": other(63)}, ".npz", "arr_0"),
        (("800," * 511 + "0\n") * 424, ".csv", "512 columns"),
        (pd.DataFrame(other(64)).to_csv(header=False, index=False), ".csv", "64 columns"),
        ("x,y,z\n" + "1,2,3\n" * 99, ".csv", "3 columns"),
        ("path,signer,label\na.npy,ann,A\n", ".csv", "3 columns"),
        ("Some notes.\n", ".txt", "columns"),
        (pd.DataFrame({"a": [1]}), ".parquet", "1 column"),
        ({"fx": 575, "data": [[0, [1, 2, 3]]]}, ".json", "no list of 21 points"),
        ("", ".png", "suffix"),
    ],
    ids=range(12),
)
def test_other_kinds_of_data(tmp_path, content, suffix, message):
    with pytest.raises(NotLandmarksError, match=f"take{suffix} .*{message}"):
        read(tmp_path, content, suffix)


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (np.array([SPELLING[0], None], object), ".npy", "pickled"),
        (header_only((100_001, 21, 3)), ".npy", "100,000 frames"),
        (SPELLING[:0], ".npy", "no frames"),
        ({"a": SPELLING, "b": RESTING}, ".npz", "several arrays of landmarks: a, b"),
        (PLAIN[:0], ".csv", "no frames"),
        ("", ".csv", "is empty"),
        (PLAIN.assign(label=[*"AB"] * 6), ".csv", "each row is a still"),
        (PLAIN.assign(x3="four"), ".csv", "line 2: 'four' is not a number"),
        (PLAIN.drop(columns="y7"), ".csv", "62 columns of coordinates"),
        (PLAIN.assign(frame=np.arange(T) * 10**9), ".csv", "100,000 frames"),
        (PLAIN.assign(frame=np.arange(T) % 6, label="A"), ".csv", "starts its frames anew"),
        (PLAIN.assign(frame=np.arange(T) / 2), ".csv", "not whole"),
        (PLAIN.assign(frame=0), ".csv", "10 hands in one frame"),
        (PLAIN.assign(sequence_id=range(T)), ".csv", "several sequences"),
        (PLAIN.to_csv().encode("utf-16"), ".csv", "not UTF-8"),
        (pose_file(0.3), ".pose", "version 0.3"),
    ],
    ids=range(16),
)
def test_landmarks_that_cannot_be_read(tmp_path, content, suffix, message):
    with pytest.raises(FsrError, match=f"take{suffix}.*{message}") as raised:
        read(tmp_path, content, suffix)
    assert not isinstance(raised.value, NotLandmarksError)


def test_a_missing_file(tmp_path):
    with pytest.raises(FsrError, match="cannot be opened"):
        read_hands(str(tmp_path / "gone.parquet"))
