"""Compile the C++ programs of this folder against the system's PCL and OpenCV."""

import hashlib
import shlex
import shutil
import subprocess
from pathlib import Path

from fsr.core.cache import cache_folder

_FOLDER = Path(__file__).parent
# Debian's opencv4.pc comes only with all of OpenCV, of which three modules are needed.
_OPENCV = Path("/usr/include/opencv4")
_OPENCV_FLAGS = [f"-I{_OPENCV}", "-lopencv_imgcodecs", "-lopencv_imgproc", "-lopencv_core"]


def build(name: str) -> Path | None:
    """The program made from NAME.cpp, kept in the cache; None without g++, PCL or OpenCV."""
    if not (shutil.which("g++") and shutil.which("pkg-config") and _OPENCV.is_dir()):
        return None
    pcl = subprocess.run(
        ["pkg-config", "--cflags", "--libs", "pcl_features"], capture_output=True, text=True
    )
    if pcl.returncode:
        return None
    source = _FOLDER / f"{name}.cpp"
    content = source.read_bytes() + (_FOLDER / "descriptors.hpp").read_bytes() + pcl.stdout.encode()
    program = cache_folder() / "peers" / f"{name}-{hashlib.sha256(content).hexdigest()[:16]}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        draft = program.with_suffix(".part")
        flags = ["-std=c++17", "-O3", "-DNDEBUG", *shlex.split(pcl.stdout), *_OPENCV_FLAGS]
        subprocess.run(["g++", str(source), "-o", str(draft), *flags], check=True)
        draft.replace(program)
    return program
