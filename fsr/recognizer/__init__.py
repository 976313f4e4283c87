"""Recipes, and the recogniser that they train."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fsr.recognizer.recognizer import Recognizer

__all__ = ["Recognizer"]


def __getattr__(name: str) -> object:
    # Loaded on demand, so that reading settings does not wait for numba and OpenCV.
    if name == "Recognizer":
        from fsr.recognizer.recognizer import Recognizer

        return Recognizer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
