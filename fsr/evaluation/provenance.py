"""What a result came from, as plain values for its JSON record."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from fsr import __version__

Provenance = dict[str, Any]

CHOICES = ("settings", "lexicon", "engine", "reading", "methods", "design", "versions")
"""The keys, beside the corpus, that a result depends on."""

_LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "rapidfuzz", "matplotlib")


def provenance(
    name: str,
    synthetic: bool,
    recordings: int,
    fingerprint: str,
    *,
    libraries: Sequence[str] = (),
    **choices: Any,
) -> Provenance:
    """The data, the `choices` that were made on it, and the versions of the code."""
    corpus = {"name": name, "synthetic": synthetic, "recordings": recordings}
    return {
        "corpus": corpus | {"fingerprint": fingerprint},
        **choices,
        "versions": {
            "fsr": __version__,
            "python": platform.python_version(),
            **{library: version(library) for library in (*_LIBRARIES, *libraries)},
        },
    }


def qualified(run: Mapping[str, Any], caveats: Iterable[str]) -> Provenance:
    """With further sentences that all its tables and figures must carry."""
    return {**run, "caveats": list(dict.fromkeys([*run.get("caveats", ()), *caveats]))}


def has_user_code(run: Mapping[str, Any]) -> bool:
    return any("code" in system for system in (run.get("methods") or {}).values())


def fingerprint_of(entries: Iterable[object]) -> str:
    return sha256("\n".join(map(ascii, entries)).encode()).hexdigest()
