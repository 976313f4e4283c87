"""The one way in which hot loops are compiled."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from traceback import walk_tb
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

from fsr.core.cache import cache_folder
from fsr.core.code import source_digest

Function = TypeVar("Function", bound=Callable[..., object])

# Without the interpreter lock, threads run kernels on all cores. NumPy's error model leaves out
# the zero check before each division, which would keep loops from being vectorised.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_BESIDE_THE_CODE = Path(__file__).parents[1] / "__pycache__" / "kernels"
_ROOM_BYTES = 2**18
_SETTINGS: Any = numba.config
_SETTINGS_LOCK = Lock()


def kernel(function: Function) -> Function:
    """Compile `function` with strict IEEE arithmetic, in the order written."""
    # Unless it is set, fastmath is inherited from the first kernel that calls this one.
    return _compile(function, fastmath=False)


def inline_kernel(function: Function) -> Function:
    """Compile a small step into each kernel that calls it."""
    return _compile(function, inline="always")


def reordering_kernel(function: Function) -> Function:
    """Compile `function`, letting the compiler reorder and fuse arithmetic to vectorise it.

    Call it from Python only. Linked into another kernel it is optimised twice, and may then round
    differently once it comes from numba's cache. Avoid `**` in it: numba compiles that once, with
    the arithmetic of whichever kernel used it first.
    """
    return _compile(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def _compile(function: Function, **options: Any) -> Function:
    """Cached in the first folder that can be written, if there is one."""
    options |= _OPTIONS
    with _SETTINGS_LOCK:
        roots = _SETTINGS.CACHE_DIR, _BESIDE_THE_CODE, cache_folder() / "kernels"
        for root in filter(None, roots):
            # numba watches only a kernel's own file, so the name stands for all that it can call.
            folder = Path(root, source_digest(function.__module__))
            if _make_ready(folder) and (compiled := _cached_in(folder, function, options)):
                return compiled
    return cast(Function, numba.njit(**options)(function))


def _cached_in(folder: Path, function: Function, options: dict[str, Any]) -> Function | None:
    theirs, _SETTINGS.CACHE_DIR = _SETTINGS.CACHE_DIR, str(folder)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # It has nowhere to write.
        return None
    finally:
        _SETTINGS.CACHE_DIR = theirs
    # numba may have fallen back on a folder of its own, where the kernel could become stale.
    place = compiled.stats.cache_path if is_jitted(compiled) else None
    return cast(Function, compiled) if place and Path(place).is_relative_to(folder) else None


@cache
def _make_ready(folder: Path) -> bool:
    """Whether it can be used. numba stops at a full disk, and at the files that a crash spoilt."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_ROOM_BYTES))
        for file in folder.glob("*/*.nb[ic]"):
            if not _looks_whole(file):
                file.unlink()
        return True
    return False


def _looks_whole(file: Path) -> bool:
    """Whether it starts and ends as a pickle does. Reading all of it would slow each start."""
    with file.open("rb", buffering=0) as content:
        if content.read(1) != pickle.PROTO:
            return False
        content.seek(-1, os.SEEK_END)
        return content.read(1) == pickle.STOP


def damaged_folder(error: Exception) -> Path | None:
    """That of the kernel which numba was loading from its cache, if `error` arose there."""
    kernels = list[Any]()
    for frame, _ in walk_tb(error.__traceback__):
        kernels += filter(is_jitted, frame.f_locals.values())
        if frame.f_globals.get("__name__") == "numba.core.caching" and kernels:
            place = kernels[-1].stats.cache_path
            return Path(place) if place else None
    return None
