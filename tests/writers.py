"""Write depth frames, in millimetres, as researchers' programs do. Benchmarks use these too."""

import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import h5py
import imagecodecs
import numpy as np
import tifffile
from scipy.io import savemat

from fsr.corpus.camera import KINECT2

Writer = Callable[[str, np.ndarray], object]


def with_nan(frames: np.ndarray) -> np.ndarray:
    """Metres in double precision, NaN where missing."""
    return np.where(frames > 0, frames / 1000, np.nan)


def millimetres(depth: np.ndarray) -> np.ndarray:
    return np.rint(1000 * depth).astype(np.uint16)


def each(folder: Path, frames: Iterable[np.ndarray], name: str, write: Writer) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        write(str(folder / name.format(number)), frame)
    return folder


def pngs(folder: Path, frames: Iterable[np.ndarray], name: str = "{}.png") -> Path:
    return each(folder, frames, name, cv2.imwrite)


def storage(file: str, *frames: np.ndarray, **named: np.ndarray) -> None:
    written = cv2.FileStorage(file, cv2.FILE_STORAGE_WRITE)
    for name, frame in ({f"frame{n}": f for n, f in enumerate(frames)} | named).items():
        written.write(name, frame)
    written.release()


def hdf5_mat(file: str, *, cells: bool = False, **arrays: np.ndarray) -> None:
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
    with Path(file).open("r+b") as content:
        content.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def cell_mat(file: str, frames: np.ndarray) -> None:
    cells = np.empty(len(frames), object)
    cells[:] = list(frames)
    savemat(file, {"frames": cells})


def video(
    file: str, frames: np.ndarray, codec: str = "ffv1", pixels: str = "gray16le", fps: int = 30
) -> None:
    import av

    with av.open(file, "w") as container:
        stream: Any = container.add_stream(codec, rate=fps)
        encoder = stream.codec_context
        (encoder.height, encoder.width), encoder.pix_fmt = frames[0].shape, pixels
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="gray16le")))
        container.mux(stream.encode())


def tiff_stack(file: str, frames: np.ndarray, **options: Any) -> None:
    tifffile.imwrite(file, frames, photometric="minisblack", **options)


def cloud_of(
    frame: np.ndarray,
    focal_length: float = KINECT2.focal_length,
    centre: tuple[float, float] | None = None,
    offset: float = 0.0,
) -> np.ndarray:
    """(rows, columns, 3) metres in PCL's axes: x right, y down, z forward; NaN where missing."""
    rows, columns = np.indices(frame.shape)
    across, down = centre or KINECT2.centre(*frame.shape)
    z = with_nan(frame)
    pitch = (z + offset) / focal_length
    return np.dstack([(columns - across) * pitch, (rows - down) * pitch, z])


def loose(cloud: np.ndarray) -> np.ndarray:
    return cloud[np.isfinite(cloud[..., 2])][np.newaxis]


def pcd(file: str | Path, cloud: np.ndarray, encoding: str = "binary") -> None:
    """With a field before and one after x, y and z, as coloured clouds have."""
    height, width, _ = cloud.shape
    points = np.zeros((height * width, 5), "<f4")
    points[:, 1:4] = cloud.reshape(-1, 3)
    header = (
        "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS rgb x y z intensity\n"
        f"SIZE 4 4 4 4 4\nTYPE U F F F F\nCOUNT 1 1 1 1 1\nWIDTH {width}\nHEIGHT {height}\n"
        f"VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {len(points)}\nDATA {encoding}\n"
    )
    with Path(file).open("wb") as content:
        content.write(header.encode())
        if encoding == "ascii":
            np.savetxt(content, points, "%.8g")
        elif encoding == "binary":
            content.write(points.tobytes())
        else:
            packed = imagecodecs.lzf_encode(points.T.tobytes()) if len(points) else b""
            content.write(struct.pack("<II", len(packed), points.nbytes) + packed)


def pcds(folder: Path, clouds: Iterable[np.ndarray], encoding: str = "binary") -> Path:
    return each(folder, clouds, "{}.pcd", lambda file, cloud: pcd(file, cloud, encoding))


def ply(file: str | Path, cloud: np.ndarray, form: str = "binary_little_endian") -> None:
    """As Open3D writes it: coordinates in double precision, then colours."""
    order = ">" if "big" in form else "<"
    points = np.zeros(cloud[..., 0].size, [("place", f"{order}f8", 3), ("colour", "u1", 3)])
    points["place"] = cloud.reshape(-1, 3)
    header = (
        f"ply\nformat {form} 1.0\ncomment Created by Open3D\nelement vertex {len(points)}\n"
        "property double x\nproperty double y\nproperty double z\nproperty uchar red\n"
        "property uchar green\nproperty uchar blue\nend_header\n"
    )
    with Path(file).open("wb") as content:
        content.write(header.encode())
        if form == "ascii":
            np.savetxt(content, points["place"], "%.8g %.8g %.8g 0 0 0")
        else:
            content.write(points.tobytes())


def in_colours(frame: np.ndarray, high: int = 1, low: int = 0) -> np.ndarray:
    """For cv2.imwrite, which takes blue, green and red. By default, as NYU's hand data set."""
    image = np.zeros((*frame.shape, 3), np.uint8)
    image[..., high], image[..., low] = np.divmod(frame, 256)
    return image
