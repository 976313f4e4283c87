import gzip
import json
import shutil

import cv2
import numpy as np
import pytest

from fsr.air.data import make_dataset, open_dataset
from fsr.air.data.points import Axes, as_stroke, read_stroke
from fsr.air.data.samples import writers_of
from fsr.air.data.scans import as_scans, read_image
from fsr.air.strokes import spread_evenly
from fsr.core.errors import FsrError
from tests.air.scenes import written

POINTS = [[1.5, 2], [3, -4], [0, 6]]
UNIPEN = """.LEXICON "4" "7"
.SEGMENT DIGIT 0-1 ? "4"
.COMMENT 4 12 224
.PEN_DOWN
 1 2
 3 4
.PEN_UP
.DT 100
.PEN_DOWN
 5 6
.PEN_UP
.SEGMENT DIGIT 2 ? "7"
.COMMENT 7 3 1
.PEN_DOWN
 0 9
 8 7
.PEN_UP
"""


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n3,-4\n0,6",
        "\ufeffx,y\r\n1.5,2\r\n\r\n3,-4\r\n,\r\n0,6\r\n",
        "My stroke\nTime (s); Y ;X [px]\n0;2;1,5\n1;-4;3\n2;6;0\n",
        "  1.5   2\n  3  -4 \nnan nan\n  0   6\n",
        'x\ty\tnote\n1.5\t2\t"a, b"\n3\t−4\t\n0\t6\t\n',
        "1,5 2\n3,0 -4\n0,0 6\n",
        "# x,y\n1.5,2\n3,-4\n# a pause\n0,6\n",
        "# x y t\n1.5 2 0\n3 -4 1\n0 6 2\n",
        "#,x,y\n1,1.5,2\n2,3,-4\n3,0,6\n",
        "# Exported today\n1.5,2\n3,-4\n0,6\n",
    ],
)
def test_stroke_files_as_people_save_them(tmp_path, text):
    (tmp_path / "s.csv").write_bytes(text.encode())
    assert read_stroke(tmp_path / "s.csv", Axes()).tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,5,2\n1,3,4\n2,4,6\n", "add a header line"),
        (",0,1\n0,5,2\n1,3,4\n2,4,6\n", "add a header line"),
        ("x,y\n1,2\n3,four\n", "line 3: 'four' is not a number"),
        ("x,y\n1,2\n1,2\n", "no two different points"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 2"),
        ('x,y\n840,2\n"1,260",4\n', "decimals or thousands"),
        ("time,x\n0,2\n1,4\n", "no values of y"),
        ("x,y\n,2\n,4\n", "no values of x"),
        ("", "A stroke has a row"),
        ("x,y\n" + "0,0\n1,1\n" * 1500, "the limit"),
    ],
    ids=[
        "clock",
        "pandas",
        "word",
        "still",
        "decimal commas",
        "thousands",
        "no y",
        "no x",
        "empty",
        "endless",
    ],
)
def test_unclear_stroke_files_are_refused(tmp_path, text, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(FsrError, match=message):
        read_stroke(tmp_path / "s.csv", Axes())


def test_every_truncation_of_a_stroke_array_is_refused(tmp_path):
    np.save(tmp_path / "s.npy", POINTS)
    content = (tmp_path / "s.npy").read_bytes()
    assert read_stroke(tmp_path / "s.npy", Axes(True, True)).tolist()[0] == [-1.5, -2]
    for length in range(len(content)):
        (tmp_path / "s.npy").write_bytes(content[:length])
        with pytest.raises(FsrError, match="damaged"):
            read_stroke(tmp_path / "s.npy", Axes())


@pytest.mark.parametrize(
    "ticks",
    [
        np.arange(40) / 30,
        np.arange(40) // 2 * 16 + 1.7e12,
        (np.arange(40) // 9 + 58) % 60,
        [7] * 40,
    ],
)
@pytest.mark.parametrize("digit", "12")
def test_a_clock_is_not_taken_for_x(tmp_path, ticks, digit):
    np.save(tmp_path / "s.npy", np.column_stack([ticks, spread_evenly(written(digit), 40)]))
    with pytest.raises(FsrError, match="looks like times"):
        read_stroke(tmp_path / "s.npy", Axes())


def test_writing_whose_x_only_rises_is_read_once_its_columns_are_clear(tmp_path):
    x = np.linspace(-1, 1, 21)
    deep_v = [x, abs(x), x]
    assert len(as_stroke(np.transpose(deep_v[:2]), "s", Axes())) == 21
    np.savetxt(tmp_path / "s.csv", np.transpose(deep_v), header="x y z")
    assert len(read_stroke(tmp_path / "s.csv", Axes())) == 21


@pytest.mark.parametrize("placeholder", [(0, 0), (-1, -1), (0, 1)])
@pytest.mark.parametrize("unit", [20, 0.03], ids=["pixels", "shares of the frame"])
def test_placeholders_for_a_lost_tip_are_dropped(placeholder, unit):
    stroke = (written("2") + 10) * unit
    lossy = np.insert(stroke, [0, 9, 9, len(stroke)], placeholder, axis=0)
    assert np.array_equal(as_stroke(lossy, "s", Axes()), stroke)


def test_a_stroke_may_start_at_the_origin():
    stroke = np.vstack([(0, 0), np.linspace((70, 0), (55, 100), 20)])
    assert np.array_equal(as_stroke(stroke, "s", Axes()), stroke)


@pytest.mark.parametrize("points", [[[1, 2], [3]], "stroke.csv", {"x": [1, 2]}])
def test_what_is_no_table_of_numbers_is_refused(points):
    with pytest.raises(FsrError, match="not a table of numbers"):
        as_stroke(points, "s", Axes())


def test_an_array_that_claims_to_be_huge_is_refused(tmp_path):
    with (tmp_path / "s.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (2**50, 2)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(FsrError, match="damaged"):
        read_stroke(tmp_path / "s.npy", Axes())


@pytest.mark.parametrize(
    ("train", "test", "spare"),
    [
        ("train_data", "test_data", "val_data"),
        ("Training Set", "Testing Set", "val"),
        ("digits-train", "testset", "dev"),
        ("train", "test_2", "validation set"),
    ],
)
def test_longer_names_of_the_parts(digits_in, train, test, spare):
    dataset = open_dataset(digits_in(f"{train}/ann", f"{test}/bo", f"{spare}/cy", classes="01"))
    assert [writers_of(dataset.part(split)) for split in ("train", "test")] == [["ann"], ["bo"]]


def test_dev_is_a_split_beside_the_others_and_a_writer_within_them(digits_in, tmp_path):
    folder = digits_in("train/Dev", "test/al", "val/cy", count=1, classes="0")
    dataset = open_dataset(folder.rename(tmp_path / "dev"))
    assert [sample.split for sample in dataset.samples] == ["test", "train", "dev"]


def test_a_test_folder_beside_writers_is_never_trained_on(digits_in):
    dataset = open_dataset(digits_in("ann", "bo", "test/al", "val/cy", classes="01"))
    assert writers_of(dataset.part("test")) == ["al"]
    assert {sample.path.split("/")[0] for sample in dataset.part("train")} == {"ann", "bo"}


def test_linked_folders_are_followed_but_not_in_circles(digits_in, tmp_path):
    folder = digits_in("ann", "bo", count=1, classes="0")
    (folder / "bo").rename(tmp_path / "elsewhere")
    (folder / "bo").symlink_to(tmp_path / "elsewhere")
    (folder / "ann/again").symlink_to(folder)
    assert [sample.path for sample in open_dataset(folder).samples] == ["ann/0/0.npy", "bo/0/0.npy"]


def test_an_unknown_script_is_refused(digits_in):
    with pytest.raises(FsrError, match="latin, bengali, devanagari"):
        open_dataset(digits_in("train", classes="0"), script="hindi")


def test_a_drawing_on_a_transparent_ground(tmp_path):
    drawing = np.zeros((12, 10, 4), np.uint8)
    drawing[2:9, 4, 3] = 255
    cv2.imwrite(str(tmp_path / "a.png"), drawing)
    assert np.array_equal(
        as_scans([read_image(tmp_path / "a.png")], ["a"]), [drawing[..., 3] / 255]
    )


@pytest.mark.parametrize("shading", [0, 60, 130])
def test_the_shading_of_a_photograph_is_not_ink(tmp_path, shading):
    ink = cv2.polylines(np.zeros((90, 120)), [np.int32(written("2") * 6 + 15)], False, 1, 3)
    y, x = np.indices(ink.shape) / 120
    light = 220 - shading * (0.7 * x**2 + 0.4 * y)
    cv2.imwrite(str(tmp_path / "a.png"), np.uint8(light * (1 - 0.8 * ink)))
    [scan] = as_scans([read_image(tmp_path / "a.png")], ["a"])
    assert np.array_equal(scan > 0, ink > 0)


def test_a_bold_digit_that_touches_the_edges_is_not_taken_for_shading(tmp_path):
    grey = cv2.circle(np.full((32, 32), 255, np.uint8), (16, 16), 13, 0, 9, cv2.LINE_AA)
    cv2.imwrite(str(tmp_path / "a.png"), grey)
    assert np.array_equal(read_image(tmp_path / "a.png"), grey)


def test_folders_give_split_writer_and_label(digits_in):
    folder = digits_in("Train/ann", "Train/01", "test/bo", "val/cy", count=1, classes="47")
    (folder / "test/bo/4/._0.npy").write_text("a system file")
    (folder / "README.txt").write_text("notes")
    dataset = open_dataset(folder, script="bengali")
    assert writers_of(dataset.part("train")) == ["01", "ann"]
    assert [(s.path, s.label, s.writer) for s in dataset.part("test")] == [
        ("test/bo/4/0.npy", ("৪",), "bo"),
        ("test/bo/7/0.npy", ("৭",), "bo"),
    ]


def test_without_a_split_whole_writers_are_held_out(digits_in):
    dataset = open_dataset(digits_in("w1", "w2", "w3", "w10", classes="01"))
    assert writers_of(dataset.part("train")) == ["w1", "w2", "w3"]
    assert writers_of(dataset.part("test")) == ["w10"]


def test_without_writers_copies_stay_on_one_side(digits_in):
    folder = digits_in("", count=20, classes="01")
    for file in list(folder.glob("*/*.npy")):
        shutil.copy(file, file.with_stem(f"{file.stem} copy"))
    dataset = open_dataset(folder)
    train, test = ({s.digest for s in dataset.part(split)} for split in ("train", "test"))
    assert train and test and not train & test


def test_a_sample_outside_both_splits_is_refused(digits_in):
    with pytest.raises(FsrError, match="neither train nor test"):
        open_dataset(digits_in("train", "tset", classes="01"))


def test_strings_are_labelled_by_their_names(tmp_path):
    for name in ("2/0_07.npy", "3/5_410.npy"):
        (tmp_path / name).parent.mkdir()
        np.save(tmp_path / name, POINTS)
    assert [s.label for s in open_dataset(tmp_path).samples] == [("0", "7"), ("4", "1", "0")]


def test_leap_trails_are_turned_upright_and_rejects_dropped(tmp_path):
    (tmp_path / "A").mkdir()
    trail = json.dumps({"data": [[0, [0, 9, 5]], [1, [0, 1, 5]]]})
    for name in ("A_one_1_trail", "A_one_11_trail", "A_calibration_params"):
        (tmp_path / "A" / f"{name}.json").write_text(trail)
    (tmp_path / "not_right").write_text("./Recordings/A/A_one_11_frames.jsn\n")
    [sample] = open_dataset(tmp_path).samples
    assert (sample.path, sample.label, sample.writer) == ("A/A_one_1_trail.json", ("1",), "A")
    assert sample.writing[1] - sample.writing[0] == pytest.approx([0, 8])


def test_unipen_strokes_are_joined(tmp_path):
    (tmp_path / "pen.tra").write_text(UNIPEN)
    four, seven = open_dataset(tmp_path).samples
    assert four.writing.tolist() == [[1, -2], [3, -4], [5, -6]]
    assert (four.label, four.split, four.writer) == (("4",), "train", "pen.tra:12")
    assert seven.writing.tolist() == [[0, -9], [8, -7]]
    (tmp_path / "pen.tra").write_text(UNIPEN[: UNIPEN.rindex(".PEN_DOWN")])
    with pytest.raises(FsrError, match="cut short"):
        open_dataset(tmp_path)


def test_scans_are_the_same_in_every_format_and_polarity(tmp_path):
    ink = np.zeros((2, 12, 10), np.uint8)
    ink[0, 2:9, 4], ink[1, 5, 1:8] = 255, 255
    for name in ("idx", "npz", "png/train/1", "png/train/7"):
        (tmp_path / name).mkdir(parents=True)
    header = np.array([0x803, 2, 12, 10], ">u4").tobytes()
    images = tmp_path / "idx/train-images-idx3-ubyte.gz"
    images.write_bytes(gzip.compress(header + ink.tobytes()))
    labels = np.array([0x801, 2], ">u4").tobytes() + bytes([1, 7])
    (tmp_path / "idx/train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(labels))
    dark = np.repeat(255 - ink[..., None], 3, axis=3)
    np.savez(tmp_path / "npz/training-images.npz", images=dark, labels=[1.0, 7.0])
    cv2.imwrite(str(tmp_path / "png/train/1/a.png"), dark[0])
    cv2.imwrite(str(tmp_path / "png/train/7/a.png"), ink[1])
    for name in ("idx", "npz", "png"):
        samples = open_dataset(tmp_path / name).part("train")
        assert [s.label for s in samples] == [("1",), ("7",)]
        assert np.array_equal([s.writing for s in samples], ink / 255)
    images.write_bytes(images.read_bytes()[:-15])
    with pytest.raises(FsrError, match="cut short"):
        open_dataset(tmp_path / "idx")


@pytest.mark.parametrize(
    ("name", "train", "test", "copies", "first"),
    [
        ("leap-digits", 904, 244, 0, "0"),
        ("pendigits", 7494, 3498, 0, "0"),
        ("cmaterdb/bangla-numerals", 5000, 1000, 7, "০"),
        ("cmaterdb/devanagari-numerals", 2500, 500, 14, "०"),
    ],
)
def test_public_sets_as_distributed(real_data, name, train, test, copies, first):
    dataset = open_dataset(real_data / name)
    learnt, tested = dataset.part("train"), dataset.part("test")
    seen = {sample.digest for sample in learnt}
    assert (len(learnt), len(tested), sum(s.digest in seen for s in tested)) == (
        train,
        test,
        copies,
    )
    assert min(sample.label for sample in tested) == (first,)
    assert not set(writers_of(learnt)) & set(writers_of(tested))


def test_arrays_make_the_data_set_that_their_files_would(tmp_path):
    (tmp_path / "7").mkdir()
    np.save(tmp_path / "7" / "a.npy", POINTS)
    made = make_dataset([POINTS], np.array([7]), y_up=True)
    assert made.fingerprint == open_dataset(tmp_path, y_up=True).fingerprint
    with pytest.raises(FsrError, match="Give its digits"):
        make_dataset([POINTS], ["x"])
