"""PNG and PGM images."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.io.depth.layout import FrameLayout

_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_BIT_DEPTH = 24
_GAP = rb"(?:\s|#[^\n]*\n)+"
_PGM = re.compile(rb"P[25]" + _GAP + rb"(\d+)" + _GAP + rb"(\d+)")


def read(file: str, _: FrameLayout) -> Iterator[np.ndarray]:
    import cv2

    limits.require_loadable(file, Path(file).stat().st_size)
    content = Path(file).read_bytes()
    limits.require_frames(file, 1, *_size(content))
    if content.startswith(b"P2"):
        content += b"\n"  # OpenCV needs one after the last number.
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise ValueError("its pixels cannot be decoded")
    if _PGM.match(content) and _PGM.search(content, image.nbytes):
        raise FsrError(f"{file} holds several images. Save each frame as a file of its own.")
    yield image


def _size(content: bytes) -> tuple[int, int]:
    """(height, width) according to the header."""
    if content.startswith(_PNG):
        if content.rfind(b"IEND") < 0:
            raise ValueError("its end is missing")
        width, height = struct.unpack_from(">II", content, 16)
    elif header := _PGM.match(content):
        width, height = map(int, header.groups())
    else:
        raise ValueError("its header is missing")
    return height, width


def is_viewing_image(file: str) -> bool:
    """Whether this is an 8-bit PNG, such as a colour frame or a preview of the depth."""
    if not file.lower().endswith(".png"):
        return False
    with Path(file).open("rb", buffering=0) as image:
        head = image.read(_PNG_BIT_DEPTH + 1)
    return head.startswith(_PNG) and len(head) > _PNG_BIT_DEPTH and head[_PNG_BIT_DEPTH] <= 8
