"""The one way in which hot loops are compiled."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from fsr.core.cache import cache_folder
from fsr.core.code import code_digest

Function = TypeVar("Function", bound=Callable[..., object])

# Without the interpreter lock, threads run kernels on all cores. NumPy's error model leaves out
# the zero check before each division, which would keep loops from being vectorised.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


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
    differently once it comes from numba's cache.
    """
    return _compile(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def _compile(function: Function, **options: Any) -> Function:
    # numba watches only a kernel's own file, so the folder is named after all that it can call.
    settings = vars(numba.config)
    theirs = settings["CACHE_DIR"]
    settings["CACHE_DIR"] = str(Path(theirs or _kernel_folder(), code_digest(function.__module__)))
    try:
        return cast(Function, numba.njit(**options, **_OPTIONS)(function))
    finally:
        settings["CACHE_DIR"] = theirs


@cache
def _kernel_folder() -> Path:
    package = Path(__file__).parents[1]
    return (package / "__pycache__" if os.access(package, os.W_OK) else cache_folder()) / "kernels"
