"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Without the interpreter lock, threads run kernels on all cores. NumPy's error model leaves out
# the zero check before each division, which would keep loops from being vectorised.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile `function` with strict IEEE arithmetic, in the order written."""
    # Unless it is set, fastmath is inherited from the first kernel that calls this one.
    return cast(Function, numba.njit(fastmath=False, **_OPTIONS)(function))


def inline_kernel(function: Function) -> Function:
    """Compile a small step into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def reordering_kernel(function: Function) -> Function:
    """Compile `function`, letting the compiler reorder and fuse arithmetic to vectorise it.

    Call it from Python only. Linked into another kernel it is optimised twice, and may then round
    differently once it comes from numba's cache.
    """
    relaxed = {"reassoc", "contract", "arcp", "nsz"}
    return cast(Function, numba.njit(fastmath=relaxed, **_OPTIONS)(function))
