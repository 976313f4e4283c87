import struct
import subprocess
import sys
import zlib
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from imagecodecs import apng_encode
from scipy.io import savemat

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth import read_file
from fsr.io.depth.layout import FrameLayout
from tests import writers as w
from tests.corpus import scenes as s
from tests.corpus.scenes import open_source

FRAMES = s.scene(12)
SIZE = {"width": 64, "height": 48}


def text(file, frame, form="%d", separator=" ", ending="\n", opening="", decimal="."):
    rows = (separator.join(form % value for value in row) + ending for row in frame)
    Path(file).write_bytes((opening + "".join(rows).replace(".", decimal)).encode())


def video(*arguments):
    pytest.importorskip("av")
    w.video(*arguments)


def exr(file, **channels):
    library = pytest.importorskip("OpenEXR")
    channels = {name: np.ascontiguousarray(x, np.float32) for name, x in channels.items()}
    with Path(file).open("wb") as content:
        library.File({"compression": library.ZIP_COMPRESSION}, channels).write(content)


def little_pgm(file, frame):
    Path(file).write_bytes(b"P5 64 48 65535\n" + frame.astype("<u2").tobytes())


def colourised(file, colours, metres_at_full):
    grey = cv2.convertScaleAbs(np.minimum(FRAMES[0], 1200), alpha=0.255 / metres_at_full)
    cv2.imwrite(file, cv2.applyColorMap(grey, colours))


def last(frames):
    return np.moveaxis(frames, 0, 2)


def saturated(frames, value):
    return np.where(frames > 0, frames, value)


def old_image(file, frame):
    Path(file).write_text(
        '<?xml version="1.0"?>\n<opencv_storage>\n<depth type_id="opencv-image"><width>64</width>'
        "<height>48</height><origin>top-left</origin><layout>interleaved</layout><dt>w</dt>"
        f"<data>\n{' '.join(map(str, frame.flat))}</data></depth>\n</opencv_storage>\n"
    )


ONE_FRAME = {
    "0.png": cv2.imwrite,
    "upper0.PNG": lambda f, x: Path(f).write_bytes(cv2.imencode(".png", x)[1]),
    "saturated0.png": lambda f, x: cv2.imwrite(f, saturated(x, 65535)),
    "three channels0.png": lambda f, x: cv2.imwrite(f, np.dstack([x] * 3)),
    "nyu0.png": lambda f, x: cv2.imwrite(f, w.in_colours(x)),
    "low red0.png": lambda f, x: cv2.imwrite(f, w.in_colours(x, 1, 2)),
    "high red0.png": lambda f, x: cv2.imwrite(f, w.in_colours(x, 2, 1)),
    "nyu0.tif": lambda f, x: cv2.imwrite(f, w.in_colours(x)),
    "0.pfm": lambda f, x: cv2.imwrite(f, w.with_nan(x).astype(np.float32)),
    "big endian0.pfm": lambda f, x: Path(f).write_bytes(
        b"Pf\n64 48\n1.0\n" + x[::-1].astype(">f4").tobytes()
    ),
    "spaced0.pfm": lambda f, x: Path(f).write_bytes(
        b"Pf 64 48 \n-0.0039 \n" + x[::-1].astype("<f4").tobytes()
    ),
    "0.exr": lambda f, x: exr(f, Z=saturated(x / 1000, 1e10), R=x * 0.1, G=x * 0.2, B=x * 0.3),
    "grey0.exr": lambda f, x: exr(f, R=x, G=x, B=x, A=x * 0 + 1),
    "red0.exr": lambda f, x: exr(f, R=x / 1000, G=0 * x, B=0 * x),
    "layers0.exr": lambda f, x: exr(f, **{"View.Depth.Z": x, "View.Normal.Z": x[::-1]}),
    "titled0.dat": lambda f, x: text(f, x, '"%d"', "\t", opening="Głębia\n48 64\n\n"),
    "0.dat": lambda f, x: np.savetxt(f, x, "%16.7e"),
    "0.pgm": cv2.imwrite,
    "ascii0.pgm": lambda f, x: text(f, x, opening="P2\n# depth\n64 48\n65535\n"),
    "ascii maxval0.pgm": lambda f, x: text(f, x, opening="P2\n64 48\n4500\n"),
    "maxval0.pgm": lambda f, x: Path(f).write_bytes(b"P5 64 48 4095\n" + x.astype(">u2").tobytes()),
    "lzw0.tif": cv2.imwrite,
    "float0.tiff": lambda f, x: cv2.imwrite(f, w.with_nan(x).astype(np.float32)),
    "big endian0.tif": lambda f, x: tifffile.imwrite(f, x, byteorder=">", compression="zlib"),
    "0.npy": np.save,
    "channel0.npy": lambda f, x: np.save(f, x[..., np.newaxis].astype(np.int64)),
    "0.npz": lambda f, x: np.savez(f, depth=x, ir=x[::-1], K=np.eye(3)),
    "0.mat": lambda f, x: savemat(f, {"D": x.astype(float), "time": 1.5, "note": "hi"}),
    "0.txt": text,
    "savetxt0.txt": lambda f, x: np.savetxt(f, w.with_nan(x), header="metres"),
    "size line0.txt": lambda f, x: text(f, x, separator="\t", ending="\t\r\n", opening="48 64\n"),
    "0.csv": lambda f, x: text(f, x, separator=", ", ending=", \n", opening="\ufeffDepth map\n"),
    "polish0.csv": lambda f, x: text(f, x / 1000, "%.3f", ";", "\r\n", decimal=","),
    "decimal commas0.txt": lambda f, x: text(f, x / 1000, "%.3f", decimal=","),
    "pandas0.csv": lambda f, x: pd.DataFrame(w.with_nan(x)).to_csv(f),
    "gaps0.csv": lambda f, x: pd.DataFrame(w.with_nan(x)).to_csv(f, header=False, index=False),
    "r0.csv": lambda f, x: pd.DataFrame(w.with_nan(x)).add_prefix("V").to_csv(f, na_rep="NA"),
    "named index0.csv": lambda f, x: pd.DataFrame(x).rename_axis("row").to_csv(f),
    "quoted0.csv": lambda f, x: pd.DataFrame(x / 1000).to_csv(f, decimal=",", index=False),
    "0.xml": w.storage,
    "old image0.xml": old_image,
    "time step0.yml": lambda f, x: w.storage(f, dt=0.033, depth=x),
    "0.yml": lambda f, x: w.storage(f, depth=w.with_nan(x).astype(np.float32), K=np.eye(3)),
    "int0.xml": lambda f, x: w.storage(f, saturated(x.astype(np.int32), 2**31 - 1)),
    "channels0.xml": lambda f, x: w.storage(f, rgb=np.dstack([x] * 3).astype(np.uint8), data=x),
    "base 64 0.yml": lambda f, x: w.storage(f"{f}?base64", x),
    "0.yaml.gz": w.storage,
    "0.raw": lambda f, x: x.tofile(f),
    "0.pcd": lambda f, x: w.pcd(f, w.cloud_of(x)),
    "ascii0.pcd": lambda f, x: w.pcd(f, w.cloud_of(x), "ascii"),
    "compressed0.pcd": lambda f, x: w.pcd(f, 1000 * w.cloud_of(x), "binary_compressed"),
}
MANY_FRAMES = {
    "pages.tif": w.tiff_stack,
    "lzw.tif": lambda f, x: cv2.imwritemulti(f, list(x)),
    "float lzw.tif": lambda f, x: cv2.imwritemulti(f, list(w.with_nan(x).astype(np.float32))),
    "imagej.tif": lambda f, x: tifffile.imwrite(f, x, imagej=True),
    "one page.tif": lambda f, x: w.tiff_stack(f, x, truncate=True),
    "one page imagej.tif": lambda f, x: tifffile.imwrite(f, x, imagej=True, truncate=True),
    "last.tif": lambda f, x: w.tiff_stack(f, last(x)),
    "appended.tif": lambda f, x: [tifffile.imwrite(f, frame, append=True) for frame in x],
    "double.tif": lambda f, x: w.tiff_stack(f, w.with_nan(x), bigtiff=True),
    "first.npy": np.save,
    "last.npy": lambda f, x: np.save(f, np.asfortranarray(last(x))),
    "single.npy": lambda f, x: np.save(f, x.astype(np.float32) / 1000),
    "float millimetres.npy": lambda f, x: np.save(f, saturated(x.astype(">f4"), np.inf)),
    "saturated metres.npy": lambda f, x: np.save(f, saturated(x, 65535) / 1000),
    "signed.npy": lambda f, x: np.save(f, saturated(x.astype(np.int16), -1)),
    "signed saturated.npy": lambda f, x: np.save(f, saturated(x.astype(np.int16), 32767)),
    "stack.npz": lambda f, x: np.savez_compressed(f, x=x, times=np.arange(len(x))),
    "series.npz": lambda f, x: np.savez(f, *x),
    "with colour.npz": lambda f, x: np.savez(f, a=np.ones((*x.shape, 3), np.uint8), b=x),
    "last.mat": lambda f, x: savemat(f, {"video": last(x)}, do_compression=True),
    "first.mat": lambda f, x: savemat(f, {"video": x}),
    "movie.mat": lambda f, x: savemat(f, {"video": last(w.with_nan(x))[:, :, np.newaxis]}),
    "cells.mat": w.cell_mat,
    "structure.mat": lambda f, x: savemat(f, {"s": {"depthMaps": last(x), "ir": last(x) + 1}}),
    "hdf5.mat": lambda f, x: w.hdf5_mat(f, video=last(x), fps=np.ones((1, 1))),
    "hdf5 cells.mat": lambda f, x: w.hdf5_mat(f, cells=True, frames=x),
    "blocks.txt": lambda f, x: Path(f).write_text(
        "\n\n".join("\n".join(" ".join(map(str, row)) for row in frame) for frame in x)
    ),
    "joined.csv": lambda f, x: np.savetxt(f, np.vstack(x), "%d", ","),
    "flat.csv": lambda f, x: np.savetxt(f, x.reshape(len(x), -1), "%d", ","),
    "series.xml": lambda f, x: w.storage(f, *x),
    "series.yml": lambda f, x: w.storage(f, *x),
    "all.bin": lambda f, x: x.tofile(f),
    "ffv1.mkv": video,
    "ffv1.avi": video,
}


def layout(name):
    return SIZE if name.endswith((".raw", ".bin", "joined.csv", "flat.csv")) else {}


def assert_same(frames, expected):
    assert all(frame.dtype == np.float32 and frame.flags.c_contiguous for frame in frames)
    np.testing.assert_array_equal(np.array(frames).view(np.uint32), expected.view(np.uint32))


@pytest.mark.parametrize("name", ONE_FRAME)
def test_a_folder_of_frames_gives_the_same_bits_in_every_format(tmp_path, name):
    folder = w.each(tmp_path / "take żółw", FRAMES, name.replace("0", "{}"), ONE_FRAME[name])
    for read in s.read, s.prefetched:
        assert_same(read(folder, frames=layout(name)), s.metres(FRAMES))


@pytest.mark.parametrize("name", MANY_FRAMES)
def test_a_file_of_frames_gives_the_same_bits_in_every_format(tmp_path, name):
    MANY_FRAMES[name](str(tmp_path / name), FRAMES)
    for read in s.read, s.prefetched:
        assert_same(read(tmp_path / name, frames=layout(name)), s.metres(FRAMES))


@pytest.mark.parametrize("name", [*ONE_FRAME, *MANY_FRAMES])
def test_a_file_cut_short_is_refused(tmp_path, name):
    file = tmp_path / name
    if name in ONE_FRAME:
        ONE_FRAME[name](str(file), FRAMES[0])
    else:
        MANY_FRAMES[name](str(file), FRAMES)
    content = file.read_bytes()
    for share in (0, 0.37, 0.81):
        file.write_bytes(content[: int(share * len(content))])
        for read in s.read, s.prefetched:
            with pytest.raises(FsrError, match=name):
                read(file, frames=layout(name))


@given(arrays(np.uint16, (2, 9, 11), elements=st.integers(200, 65534) | st.just(0)), st.data())
def test_our_own_parsers_round_trip_and_never_crash(tmp_path_factory, frames, data):
    name = data.draw(st.sampled_from([n for n in ONE_FRAME if n[-3:] in ("txt", "csv", "pgm")]))
    frames = np.minimum(frames, 4095)
    frames[:, :, -1] = 900
    file = tmp_path_factory.mktemp("parsers") / name
    if not name.endswith("pgm"):
        ONE_FRAME[name](str(file), frames[0])
        assert_same(s.read(file, input="depth"), s.metres(frames[:1]))
    ONE_FRAME[name](str(file), FRAMES[0])
    file.write_bytes(file.read_bytes()[: data.draw(st.integers(0, 2000))])
    try:
        (frame,) = s.read(file, input="depth")
    except FsrError as error:
        assert name in str(error)
    else:  # Text that ends with a row is a smaller frame.
        assert_same([frame[:-1]], s.metres(FRAMES[:1, : len(frame) - 1]))


@pytest.mark.parametrize("compression", [None, "lzw"])
def test_tifffile_stores_three_frames_as_planes(tmp_path, compression):
    options = {"photometric": "rgb", "planarconfig": "separate", "compression": compression}
    tifffile.imwrite(tmp_path / "a.tif", FRAMES[:3], **options)
    assert_same(s.read(tmp_path / "a.tif"), s.metres(FRAMES[:3]))


def test_pages_are_frames_where_the_shape_leaves_doubt(tmp_path):
    frames = s.scene(50)
    w.tiff_stack(tmp_path / "a.tif", frames)
    assert_same(s.read(tmp_path / "a.tif"), s.metres(frames))


@pytest.mark.parametrize("form", ["%d", "%+.3f", "%.30f", "%g", "%.8g", "%.18e", "%E", "%r"])
def test_text_gives_the_same_bits_as_python_parses(tmp_path, form):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(50, 50)) * 10 ** rng.uniform(-12, 12, (50, 50))).tolist()
    text(tmp_path / "a.txt", values, form)
    expected = np.array([[[float(form % value) for value in row] for row in values]], np.float32)
    assert_same(list(read_file(str(tmp_path / "a.txt"), FrameLayout())), expected)


@pytest.mark.parametrize("word", ["", "NA", "n/a", "#N/A", "-nan", "NULL", "-Inf", "Infinity"])
def test_missing_values_in_the_first_rows_cost_no_row(tmp_path, word):
    frame = FRAMES[0].copy()
    frame[0], frame[1, :3] = 0, 0
    text(tmp_path / "a.csv", np.where(frame > 0, frame.astype(str), word), "%s", ",")
    assert_same(s.read(tmp_path / "a.csv"), s.metres([frame]))


@pytest.mark.parametrize(
    "word", ["-", ".", "1e", "1e+", "1.2.3", "12mm", "1-2", "name", "1 2", "ż"]
)
@pytest.mark.parametrize("row", [0, 5])
def test_what_is_no_number_is_quoted(tmp_path, word, row):
    cells = FRAMES[0].astype(str)
    cells[row, 9] = word
    text(tmp_path / "a.csv", cells, "%s", ";")
    with pytest.raises(FsrError) as error:
        s.read(tmp_path / "a.csv")
    assert repr(word) in str(error.value)


@pytest.mark.parametrize("title", ["", "Depth" + "," * 63 + "\n"])
def test_a_spreadsheets_empty_rows_are_no_pixels(tmp_path, title):
    empty = "," * 63 + "\n"
    blocks = (pd.DataFrame(frame).to_csv(header=False, index=False) for frame in FRAMES)
    (tmp_path / "a.csv").write_text(title + empty + empty.join(blocks) + empty)
    assert_same(s.read(tmp_path / "a.csv"), s.metres(FRAMES))


@pytest.mark.parametrize("gap", ["", "  ", "," * 63])
@pytest.mark.parametrize("places", [[1], range(1, 48)], ids=["one", "between all rows"])
def test_stray_empty_lines_do_not_part_a_frame(tmp_path, gap, places):
    lines = np.array([",".join(map(str, row)) for row in FRAMES[0]])
    (tmp_path / "a.csv").write_text("\n".join(np.insert(lines, places, gap)))
    assert_same(s.read(tmp_path / "a.csv"), s.metres(FRAMES[:1]))


def test_an_ascii_pgm_needs_no_last_line_end(tmp_path):
    (tmp_path / "a.pgm").write_text("P2 2 1 4095 812 2000")
    assert_same(s.read(tmp_path / "a.pgm"), s.metres([[[812, 2000]]]))


def test_the_first_version_of_pcd(tmp_path):
    (tmp_path / "a.pcd").write_text("COLUMNS x y z\nPOINTS 2\nDATA ascii\n1 2 3\n4 5 6\n")
    (cloud,) = read_file(str(tmp_path / "a.pcd"), FrameLayout())
    assert cloud.tolist() == [[[1, 4]], [[2, 5]], [[3, 6]]]


def mat_element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


def mat_variable(kind, *parts):
    return mat_element(14, mat_element(6, struct.pack("<II", kind, 0)) + b"".join(parts))


@pytest.mark.filterwarnings("ignore:Duplicate variable name")
def test_matlabs_objects_and_function_handles_are_passed_over(tmp_path):
    scalar, unnamed = mat_element(5, struct.pack("<ii", 1, 1)), mat_element(1, b"")
    number = mat_variable(6, scalar, unnamed, mat_element(9, bytes(8)))
    field = mat_element(5, struct.pack("<i", 8)) + mat_element(1, b"file".ljust(8, b"\0"))
    structure = mat_variable(2, scalar, unnamed, field, number)
    handle = mat_variable(16, scalar, mat_element(1, b"f"), structure)
    string = mat_variable(17, *(mat_element(1, x) for x in (b"note", b"MCOS", b"string")), number)
    savemat(tmp_path / "a.mat", {"depth": last(FRAMES)})
    with (tmp_path / "a.mat").open("ab") as file:
        file.write(handle + string + string)
    assert_same(s.read(tmp_path / "a.mat"), s.metres(FRAMES))


def test_opencv_2_yaml(tmp_path):
    (tmp_path / "a.yml").write_text(
        "%YAML:1.0\ndepth: !!opencv-matrix\n   rows: 2\n   cols: 2\n   dt: f\n"
        "   data: [ 8.12e-01, .Nan,\n       0., 2. ]\n"
    )
    assert_same(s.read(tmp_path / "a.yml"), s.metres([[[812, 0], [0, 2000]]]))


def test_a_stated_unit_and_saturation(tmp_path):
    stored = np.array([[[6400, 32001], [0, 65535]]], np.uint16)
    camera = {"depth_unit": 0.000125, "saturation": 32001}
    (frame,) = s.read(w.pngs(tmp_path, stored), camera=camera)
    assert frame.tolist() == [[np.float32(6400) * np.float32(0.000125), 0], [0, 0]]


def test_metres_that_were_never_whole_are_left_alone(tmp_path):
    frames = np.random.default_rng(0).uniform(0.5, 2, (2, 48, 64)).astype(np.float32)
    np.save(tmp_path / "a.npy", frames)
    assert_same(s.read(tmp_path / "a.npy"), frames)


def test_binary_layouts(tmp_path):
    stored = w.with_nan(FRAMES).transpose(0, 2, 1).astype(">f4")
    (tmp_path / "a.dat").write_bytes(b"12345678" + stored.tobytes())
    keys = {"dtype": "float32", "byte_order": "big", "header_bytes": 8, "transposed": True}
    assert_same(s.read(tmp_path / "a.dat", frames=SIZE | keys), s.metres(FRAMES))
    with pytest.raises(FsrError, match="set width and height"):
        s.read(tmp_path / "a.dat", frames=keys)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("stored", [FRAMES, w.with_nan(FRAMES)], ids=["millimetres", "metres"])
def test_headerless_floats_are_named_and_not_read_as_whole_numbers(tmp_path, stored, dtype):
    stored.astype(dtype).tofile(tmp_path / "a.bin")
    for keys in {}, SIZE:
        with pytest.raises(FsrError, match=f'set dtype = "{dtype}"'):
            s.read(tmp_path / "a.bin", frames=keys)
    assert_same(s.read(tmp_path / "a.bin", frames=SIZE | {"dtype": dtype}), s.metres(FRAMES))


def test_libfreenects_pgm_shows_its_byte_order(tmp_path):
    source = s.open_crops(w.each(tmp_path, FRAMES, "{}.pgm", little_pgm))
    assert source.description.frames.byte_order == "little"
    assert_same(list(source.frames()), s.metres(FRAMES))


def test_depth_in_two_colours_is_told_from_the_pictures_beside_it(tmp_path):
    w.pngs(tmp_path, map(w.in_colours, FRAMES), "depth_1_{}.png")
    w.pngs(tmp_path, [last(FRAMES[:3]).astype(np.uint8)] * 12, "color_1_{}.png")
    for number in range(12):
        colourised(str(tmp_path / f"depth_view_{number}.png"), cv2.COLORMAP_JET, 8.5)
    assert_same(s.read(tmp_path), s.metres(FRAMES))


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("a.exr", "OpenEXR", "exr"),
        ("a.bag", "rosbags.rosbag1", "realsense"),
        ("a.db3", "rosbags.rosbag2", "realsense"),
        ("a.mkv", "av", "video"),
    ],
)
def test_a_missing_library_is_named_by_its_extra(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).touch()
    with pytest.raises(FsrError, match=rf"{name} .*pip install '.\[{extra}\]'"):
        open_source(tmp_path / name)


def test_an_ambiguous_frame_axis_is_asked_for(tmp_path):
    frames = s.scene(40, 50, 60)
    savemat(tmp_path / "a.mat", {"d": frames})
    with pytest.raises(FsrError, match="frame_axis"):
        s.read(tmp_path / "a.mat")
    assert_same(s.read(tmp_path / "a.mat", frames={"frame_axis": "first"}), s.metres(frames))


def test_an_ambiguous_variable_is_asked_for(tmp_path):
    np.savez(tmp_path / "a.npz", left=FRAMES + 1, right=FRAMES)
    with pytest.raises(FsrError, match=r"left, right.*variable"):
        s.read(tmp_path / "a.npz")
    with pytest.raises(FsrError, match="no array called middle"):
        s.read(tmp_path / "a.npz", frames={"variable": "middle"})
    assert_same(s.read(tmp_path / "a.npz", frames={"variable": "right"}), s.metres(FRAMES))


def test_a_kinect_frame_on_its_side_is_asked_about(tmp_path):
    frames = s.scene(2, 424, 512)
    savemat(tmp_path / "a.mat", {"d": frames.T})
    with pytest.raises(FsrError, match="transposed"):
        s.read(tmp_path / "a.mat")
    assert_same(s.read(tmp_path / "a.mat", frames={"transposed": True}), s.metres(frames))


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.png", lambda f: cv2.imwrite(f, FRAMES[0].astype(np.uint8)), "8-bit"),
        ("a.png", lambda f: cv2.imwrite(f, last(FRAMES[:3]).astype(np.uint8)), "colour"),
        ("a.png", lambda f: colourised(f, cv2.COLORMAP_JET, 8.5), "colourised"),
        ("a.png", lambda f: colourised(f, cv2.COLORMAP_JET, 1.2), "colourised"),
        ("a.png", lambda f: colourised(f, cv2.COLORMAP_HOT, 2.5), "colourised"),
        ("a.png", lambda f: colourised(f, cv2.COLORMAP_AUTUMN, 2), "colourised"),
        ("a.png", lambda f: colourised(f, cv2.COLORMAP_WINTER, 2), "colourised"),
        ("a.png", lambda f: cv2.imencode(".jpg", FRAMES[0].astype("u1"))[1].tofile(f), "JPEG"),
        ("a.exr", lambda f: exr(f, R=FRAMES[0], G=FRAMES[1], B=FRAMES[2]), "several arrays"),
        ("a.bin", lambda f: FRAMES.astype(">f4").tofile(f), '"float32", byte_order = "big"'),
        ("a.png", lambda f: Path(f).write_bytes(apng_encode(FRAMES)), "several images"),
        ("a.dat", lambda f: np.savetxt(f, FRAMES[0], encoding="utf-16"), "UTF-16"),
        ("a.npy", lambda f: np.save(f, FRAMES.astype(np.uint8)), "8-bit"),
        ("a.npy", lambda f: np.save(f, np.array([{}], object)), "pickled"),
        ("a.npy", lambda f: np.save(f, w.cloud_of(FRAMES[0])), "x, y and z"),
        ("a.txt", lambda f: np.savetxt(f, np.ones((900, 3))), "save points as .pcd"),
        ("a.txt", lambda f: np.savetxt(f, FRAMES[0], encoding="utf-16"), "UTF-16"),
        (
            "a.pgm",
            lambda f: Path(f).write_bytes(2 * bytes(cv2.imencode(f, FRAMES[0])[1])),
            "several",
        ),
        ("a.csv", lambda f: pd.DataFrame(FRAMES[0]).map("{:,}".format).to_csv(f), "thousands"),
        ("a.csv", lambda f: Path(f).write_text("#DIV/0!" + 63 * ",812"), "'#DIV/0!'"),
        ("a.txt", lambda f: Path(f).write_text(".8 .9\n.8\n"), r"2 to 1 at row 2\)"),
        ("a.avi", lambda f: video(f, FRAMES, "mpeg4", "yuv420p"), "no 16-bit.*colourised"),
    ],
)
def test_what_is_not_depth_is_named(tmp_path, name, write, message):
    write(str(tmp_path / name))
    with pytest.raises(FsrError, match=message):
        s.read(tmp_path / name, input="depth")


@pytest.mark.parametrize(("name", "found"), [("a.oni", "OpenNI"), ("a.JPG", "8-bit picture")])
def test_a_format_that_is_not_read_is_named(tmp_path, name, found):
    (tmp_path / name).write_bytes(bytes(100))
    with pytest.raises(FsrError, match=f"{name} is an {found}"):
        s.read(tmp_path / name, input="depth")


def test_sizes_past_the_limits_are_refused_from_the_header(tmp_path):
    image = bytearray(cv2.imencode(".png", FRAMES[0])[1])
    image[16:24] = struct.pack(">II", 30000, 30000)
    image[29:33] = struct.pack(">I", zlib.crc32(image[12:29]))
    (tmp_path / "a.png").write_bytes(image)
    (tmp_path / "a.pgm").write_bytes(b"P5 30000 30000 65535\n")
    (tmp_path / "a.pcd").write_text("FIELDS x y z\nWIDTH 900000000\nDATA binary\n")
    (tmp_path / "a.pfm").write_bytes(b"Pf\n30000 30000\n-1\n")
    (tmp_path / "a.ply").write_text("ply\nformat ascii 1.0\nelement vertex 900000000\nend_header")
    (tmp_path / "a.yml").write_text(
        "%YAML:1.0\nd: !!opencv-matrix\n  rows: 90000\n  cols: 90000\n  dt: f\n  data: [ 1 ]\n"
    )
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", "u2", (limits.RECORDING_FRAMES + 1, 32, 32))
    tifffile.imwrite(tmp_path / "a.tif", shape=(5000, 5000), dtype="u2")
    for file in tmp_path.iterdir():
        with pytest.raises(FsrError, match="limit"):
            s.read(file)


def test_a_png_folder_needs_no_heavy_library(tmp_path):
    script = (
        "import sys, pathlib, fsr.prepare.opening as o; assert 'cv2' not in sys.modules;"
        "assert len(list(o.open_recording(pathlib.Path(sys.argv[1])).frames())) == 12;"
        "assert not {'pandas', 'scipy', 'h5py', 'tifffile', 'numba'} & set(sys.modules);"
        "assert 'imagecodecs' not in sys.modules"
    )
    (tmp_path / "corpus.toml").write_text("camera.focal_length = 400")
    subprocess.run([sys.executable, "-c", script, w.pngs(tmp_path, FRAMES)], check=True)
