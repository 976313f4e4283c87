"""PNG, PGM and PFM images."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.damage import reading
from fsr.io.depth.byte_pairs import colour_pair, is_colour, is_scrambled
from fsr.io.depth.layout import FrameLayout, Header

PNG = b"\x89PNG\r\n\x1a\n"
_PNG_BIT_DEPTH = 24
_GAP = rb"(?:\s|#[^\n]*\n)+"
_NETPBM = re.compile(rb"P[2356fF]" + _GAP + rb"(\d+)" + _GAP + rb"(\d+)")
_PFM = re.compile(rb"(P[fF])\s+(\d+)\s+(\d+)\s+(-?)\S+(?: *\r?\n| )")
_SECOND_PGM = re.compile(rb"P[25]" + _GAP + rb"\d+" + _GAP + rb"\d+")
_OTHER_IMAGES = {b"\xff\xd8\xff": "JPEG", b"GIF8": "GIF", b"BM": "BMP", b"RIFF": "WebP"}
_ROWS_SAMPLED = 16


def header(file: str, layout: FrameLayout) -> Header:
    """PGM is big-endian, but libfreenect writes it little-endian."""
    if not file.lower().endswith(".pgm") or layout.byte_order:
        return Header()
    image = next(read(file, layout))
    is_little = image.itemsize == 2 and is_scrambled(image[:: len(image) // _ROWS_SAMPLED + 1])
    return Header({"byte_order": "little" if is_little else "big"})


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    limits.require_loadable(file, Path(file).stat().st_size)
    content = Path(file).read_bytes()
    image = decode(file, content)
    is_animated = content.startswith(PNG) and b"acTL" in content[: content.find(b"IDAT")]
    is_pgm = content.startswith((b"P2", b"P5"))
    if is_animated or (is_pgm and _SECOND_PGM.search(content, image.nbytes)):
        raise FsrError(f"{file} holds several images. Save each frame as a file of its own.")
    yield image.byteswap() if content.startswith(b"P5") and layout.byte_order == "little" else image


def decode(file: str, content: bytes) -> np.ndarray:
    """(rows, columns), or (rows, columns, 3) of red, green and blue."""
    import cv2

    limits.require_frames(file, 1, *_size(file, content))
    if content.startswith(b"P2"):
        content += b"\n"  # OpenCV needs one after the last number.
    elif found := _PFM.match(content):
        # OpenCV takes one spacing only, and divides by the scale, which others use for its sign.
        content = b"%s\n%s %s\n%s1\n" % found.groups() + content[found.end() :]
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise ValueError("its pixels cannot be decoded")
    return image[..., 2::-1] if image.ndim == 3 else image


def _size(file: str, content: bytes) -> tuple[int, int]:
    """(height, width) according to the header."""
    if content.startswith(PNG):
        if content.rfind(b"IEND") < 0:
            raise ValueError("its end is missing")
        width, height = struct.unpack_from(">II", content, 16)
    elif found := _NETPBM.match(content):
        width, height = map(int, found.groups())
    elif other := [name for start, name in _OTHER_IMAGES.items() if content.startswith(start)]:
        raise FsrError(
            f"{file} is a {other[0]} picture, which holds no depth. Export the sensor's raw "
            "depth, for example as 16-bit PNG."
        )
    else:
        raise ValueError("its header is missing")
    return height, width


def is_viewing_image(file: str) -> bool:
    """Whether this is an 8-bit PNG, such as a colour frame or a preview of the depth."""
    if not file.lower().endswith(".png"):
        return False
    with Path(file).open("rb", buffering=0) as image:
        head = image.read(_PNG_BIT_DEPTH + 1)
    if not (head.startswith(PNG) and len(head) > _PNG_BIT_DEPTH and head[_PNG_BIT_DEPTH] <= 8):
        return False
    # Only those that are named like depth are worth the time to decode them.
    if "depth" in Path(file).name.lower():
        with suppress(FsrError), reading(file):
            pixels = next(read(file, FrameLayout()))
            return not (is_colour(pixels) and colour_pair(pixels))
    return True
