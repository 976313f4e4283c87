"""Write depth frames, in millimetres, as researchers' programs do."""

import struct

import cv2
import h5py
import lzf
import numpy as np
import pytest
import tifffile
from scipy.io import savemat

from fsr.corpus import CorpusDescription, open_source
from fsr.corpus.camera import KINECT2


def scene(count=5, height=48, width=64, seed=0):
    """(count, height, width) millimetres: a near patch that moves before a wall, with dropouts."""
    rng = np.random.default_rng(seed)
    frames = rng.integers(2000, 2100, (count, height, width)).astype(np.uint16)
    for number, frame in enumerate(frames):
        frame[8:30, 10 + number : 30 + number] -= 1200
    frames[rng.random(frames.shape) < 0.05] = 0
    return frames


def metres(frames):
    return np.asarray(frames).astype(np.float32) * np.float32(0.001)


def described(**keys):
    return CorpusDescription.model_validate(keys)


def read(path, **keys):
    return list(open_source(path, described(**keys)).frames())


def with_nan(frames):
    """Metres in double precision, NaN where missing."""
    return np.where(frames > 0, frames / 1000, np.nan)


def each(folder, frames, name, write):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        write(str(folder / name.format(number)), frame)
    return folder


def pngs(folder, frames, name="{}.png"):
    return each(folder, frames, name, cv2.imwrite)


def storage(file, *frames, **named):
    written = cv2.FileStorage(file, cv2.FILE_STORAGE_WRITE)
    for name, frame in ({f"frame{n}": f for n, f in enumerate(frames)} | named).items():
        written.write(name, frame)
    written.release()


def hdf5_mat(file, cells=False, **arrays):
    """As MATLAB's save -v7.3 lays it out."""
    with h5py.File(file, "w", userblock_size=512) as root:
        for name, array in arrays.items():
            if cells:
                parts = [
                    root.create_dataset(f"#refs#/{99 - n}", data=cell.T).ref
                    for n, cell in enumerate(array)
                ]
                root.create_dataset(name, data=[parts], dtype=h5py.ref_dtype)
            else:
                root.create_dataset(name, data=array.T, compression="gzip")
    with open(file, "r+b") as content:  # noqa: PTH123
        content.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def cell_mat(file, frames):
    cells = np.empty(len(frames), object)
    cells[:] = list(frames)
    savemat(file, {"frames": cells})


def video(file, frames, codec="ffv1", pixels="gray16le"):
    av = pytest.importorskip("av")
    with av.open(file, "w") as container:
        stream = container.add_stream(codec, rate=30)
        (stream.height, stream.width), stream.pix_fmt = frames[0].shape, pixels
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="gray16le")))
        container.mux(stream.encode())


def tiff_stack(file, frames, **options):
    tifffile.imwrite(file, frames, photometric="minisblack", **options)


def cloud_of(frame, focal_length=KINECT2.focal_length, centre=None, offset=0.0):
    """(rows, columns, 3) metres in PCL's axes: x right, y down, z forward; NaN where missing."""
    rows, columns = np.indices(frame.shape)
    across, down = centre or KINECT2.centre(*frame.shape)
    z = with_nan(frame)
    pitch = (z + offset) / focal_length
    return np.dstack([(columns - across) * pitch, (rows - down) * pitch, z])


def loose(cloud):
    return cloud[np.isfinite(cloud[..., 2])][np.newaxis]


def pcd(file, cloud, encoding="binary"):
    """With a field before and one after x, y and z, as coloured clouds have."""
    height, width, _ = cloud.shape
    points = np.zeros((height * width, 5), "<f4")
    points[:, 1:4] = cloud.reshape(-1, 3)
    header = (
        "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS rgb x y z intensity\n"
        f"SIZE 4 4 4 4 4\nTYPE U F F F F\nCOUNT 1 1 1 1 1\nWIDTH {width}\nHEIGHT {height}\n"
        f"VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {len(points)}\nDATA {encoding}\n"
    )
    with open(file, "wb") as content:  # noqa: PTH123
        content.write(header.encode())
        if encoding == "ascii":
            np.savetxt(content, points, "%.8g")
        elif encoding == "binary":
            content.write(points.tobytes())
        else:
            packed = lzf.compress(points.T.tobytes(), 2 * points.nbytes) if len(points) else b""
            content.write(struct.pack("<II", len(packed), points.nbytes) + packed)


def pcds(folder, clouds, encoding="binary"):
    return each(folder, clouds, "{}.pcd", lambda file, cloud: pcd(file, cloud, encoding))
