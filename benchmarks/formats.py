"""Reading one synthetic recording in each file format, beside the format's usual reader."""

import shutil
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import cast

import cv2
import numpy as np
from scipy.io import loadmat, savemat

from benchmarks.timing import Timing
from fsr.corpus.camera import KINECT2
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import DepthSource
from fsr.corpus.statements import stating
from fsr.io.depth.layout import FrameLayout
from fsr.prepare.resolving import resolve
from fsr.synthetic import spell
from tests import writers as w

SIZES = ((424, 512), (720, 1280))
# Writing text takes far longer than reading it, so a recording repeats a few frames.
_DISTINCT_FRAMES, _REPEATS = 4, 5


@dataclass(frozen=True, slots=True)
class Format:
    title: str
    name: str
    """Of the one file of all frames or, with {} for its number, of each frame's."""
    write: w.Writer
    peer: str = ""
    peer_read: Callable[[str], object] | None = None
    """Gives the values as they are stored; fsr also turns them into metres."""


def _read_storage(file: str) -> object:
    storage = cv2.FileStorage(file, cv2.FILE_STORAGE_READ)
    return storage.getFirstTopLevelNode().mat()


def _write_text(file: str, frame: np.ndarray) -> None:
    np.savetxt(file, frame, "%d")


def _write_csv(file: str, frame: np.ndarray) -> None:
    np.savetxt(file, frame / 1000, "%.3f", ",")


def _write_cloud(encoding: str, file: str, frame: np.ndarray, *, loose: bool = False) -> None:
    cloud = w.cloud_of(frame, KINECT2.focal_length * frame.shape[1] / SIZES[0][1])
    w.pcd(file, w.loose(cloud) if loose else cloud, encoding)


_IMREAD = "cv2.imread", partial(cv2.imread, flags=cv2.IMREAD_UNCHANGED)
_STORAGE = "cv2.FileStorage", _read_storage
FORMATS = (
    Format("PNG", "{}.png", cv2.imwrite, *_IMREAD),
    Format("PGM", "{}.pgm", cv2.imwrite, *_IMREAD),
    Format("TIFF, LZW", "{}.tif", cv2.imwrite, *_IMREAD),
    Format(
        "TIFF stack",
        "all.tif",
        w.tiff_stack,
        "cv2.imreadmulti",
        partial(cv2.imreadmulti, flags=cv2.IMREAD_UNCHANGED),
    ),
    Format(".npy stack", "all.npy", np.save),
    Format(".npy stack, metres", "all.npy", lambda f, x: np.save(f, w.with_nan(x).astype("f4"))),
    Format(".npy stack, frames last", "all.npy", lambda f, x: np.save(f, np.dstack([*x]))),
    Format(
        ".npz stack, compressed",
        "all.npz",
        np.savez_compressed,
        "numpy.load",
        lambda file: np.load(file)["arr_0"],
    ),
    Format(
        ".mat stack, compressed",
        "all.mat",
        lambda file, frames: savemat(file, {"depth": np.dstack([*frames])}, do_compression=True),
        "scipy.io.loadmat",
        loadmat,
    ),
    Format(".mat stack, v7.3", "all.mat", lambda f, x: w.hdf5_mat(f, depth=np.dstack([*x]))),
    Format("Headerless", "all.bin", lambda file, frames: frames.tofile(file)),
    Format("Text", "{}.txt", _write_text, "numpy.loadtxt", partial(np.loadtxt, dtype=np.uint16)),
    Format(
        "CSV, metres", "{}.csv", _write_csv, "numpy.loadtxt", partial(np.loadtxt, delimiter=",")
    ),
    Format("OpenCV XML", "{}.xml", w.storage, *_STORAGE),
    Format(
        "OpenCV YAML, metres",
        "{}.yml",
        lambda f, x: w.storage(f, (x / 1000).astype("f4")),
        *_STORAGE,
    ),
    Format("OpenCV YAML, gzip", "{}.yml.gz", w.storage, *_STORAGE),
    Format(
        ".pcd, ASCII",
        "{}.pcd",
        partial(_write_cloud, "ascii"),
        "numpy.loadtxt",
        partial(np.loadtxt, dtype=np.float32, skiprows=11),
    ),
    Format(".pcd, binary", "{}.pcd", partial(_write_cloud, "binary")),
    Format(".pcd, binary, unorganised", "{}.pcd", partial(_write_cloud, "binary", loose=True)),
    Format(".pcd, compressed", "{}.pcd", partial(_write_cloud, "binary_compressed")),
    *([Format("FFV1 video", "all.mkv", w.video)] if find_spec("av") else []),
)


def measure_formats() -> Iterator[Timing]:
    """CPU time a frame, from a recording's files to metres."""
    for height, width in SIZES:
        frames = _synthetic_frames(height, width)
        layout = FrameLayout(width=width, height=height)
        description = CorpusDescription(segmented=False, frames=layout)
        description = description.updated({"camera.focal_length": KINECT2.focal_length})
        for form in FORMATS:
            with TemporaryDirectory() as folder:
                yield _measure(form, frames, description, Path(folder))


def _synthetic_frames(height: int, width: int) -> np.ndarray:
    """(frames, height, width) millimetres. A larger frame mirrors the scene, and so its noise."""
    metres = [*islice(spell("PLAN").frames(), _DISTINCT_FRAMES)] * _REPEATS
    frames = w.millimetres(np.array(metres))
    margins = [(0, 0), (0, height - frames.shape[1]), (0, width - frames.shape[2])]
    return np.pad(frames, margins, "symmetric")


def _write_recording(form: Format, frames: np.ndarray, folder: Path) -> Path:
    if "{}" not in form.name:
        form.write(str(folder / form.name), frames)
        return folder / form.name
    w.each(folder, frames[:_DISTINCT_FRAMES], form.name, form.write)
    for number in range(_DISTINCT_FRAMES, len(frames)):
        original = folder / form.name.format(number % _DISTINCT_FRAMES)
        shutil.copyfile(original, folder / form.name.format(number))
    return folder


def _measure(
    form: Format, frames: np.ndarray, description: CorpusDescription, folder: Path
) -> Timing:
    path = _write_recording(form, frames, folder)
    files = [str(file) for file in folder.iterdir()]
    # Keys are inferred once for a whole corpus, so that is not timed.
    read = cast(DepthSource, resolve(path, stating(description.stated()))).frames

    # This round also loads the kernels. Loose points may be drawn within a margin.
    for found, written in zip(read(), frames, strict=True):
        np.testing.assert_array_equal(np.rint(1000 * found[found > 0]), written[written > 0])
    peer = None
    if form.peer_read:
        some = files[:_DISTINCT_FRAMES]
        peer = _cpu_seconds(partial(map, form.peer_read, some)) * len(files) / len(some)
        peer /= len(frames)
    size = sum(Path(file).stat().st_size for file in files) / len(frames)
    work = f"Read {frames.shape[2]}×{frames.shape[1]}, {form.title}"
    seconds = _cpu_seconds(read) / len(frames)
    return Timing(work, seconds, form.peer, peer, f"{size / 1000:,.0f} kB a frame")


def _cpu_seconds(work: Callable[[], Iterator[object]]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        deque(work(), maxlen=0)
        times.append(time.process_time() - start)
    return median(times)
