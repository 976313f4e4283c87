"""Fingerspelling recognition from depth frames or hand landmarks, and air-written numerals."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# They are imported when first used, so that a task's help comes at once.
_HOMES = {
    "Hand": "frontends.base",
    "Recognizer": "models.recognizer",
    "Result": "experiments.result",
    "compare": "experiments.comparing",
    "load": "experiments.result",
    "run": "experiments.api",
    "synthetic_corpus": "synthetic",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fsr' has no attribute {name!r}")
    return getattr(import_module(f"fsr.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
