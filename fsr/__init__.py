"""Fingerspelling recognition from depth frames or hand landmarks, and air-written numerals."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

__version__ = "0.4.0"

# They are imported when first used, so that a task's help comes at once.
_HOMES = {
    "Camera": "corpus.camera",
    "Corpus": "corpus.records",
    "FsrError": "core.errors",
    "Hand": "frontends.base",
    "Recognizer": "models.recognizer",
    "Recording": "corpus.records",
    "Result": "experiments.result",
    "Word": "models.words",
    "Workers": "core.workers",
    "audit": "experiments.auditing",
    "compare": "experiments.comparing",
    "load": "experiments.result",
    "make_corpus": "prepare.in_memory",
    "open_corpus": "prepare.opening",
    "open_recording": "prepare.opening",
    "read_lexicon": "text.lexicon",
    "run": "experiments.api",
    "save_words": "models.annotating",
    "synthetic_corpus": "synthetic",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"fsr.{_HOMES[name]}"), name)
    if name.isalpha() and find_spec(f"fsr.{name}"):
        return import_module(f"fsr.{name}")
    raise AttributeError(f"module 'fsr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return ["__version__", *_HOMES]
