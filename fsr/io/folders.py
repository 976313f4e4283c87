"""Look up names in folders, one of which may hold all frames of a corpus."""

import glob
import os
import sys
from bisect import bisect_left
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

import numpy as np

from fsr.core.cache import has_settled
from fsr.text.letters import compose

WILDCARD = "*"


def matching(folder: Path, pattern: str) -> tuple[str, ...]:
    """The names in `folder` that fit a pattern with `*`."""
    parts = compose(pattern).split(WILDCARD)
    # Either end of the pattern may be common to the whole corpus.
    ends = _starting(folder, parts[0], compose), _starting(folder, parts[-1], _backwards)
    escaped = WILDCARD.join(map(glob.escape, parts))
    return tuple(name for name in min(ends, key=len) if fnmatchcase(compose(name), escaped))


def locate(folder: Path, parts: list[str]) -> Path:
    """The path that `parts` name on a system that ignores letter case and how accents are kept."""
    for part in parts:
        if not (folder / part).exists() and folder.is_dir():
            alike = [name for name in _starting(folder, part, _fold) if _fold(name) == _fold(part)]
            exact = [name for name in alike if compose(name) == compose(part)]
            if len(exact or alike) == 1:
                (part,) = exact or alike
        folder /= part
    return folder


def _starting(folder: Path, start: str, key: Callable[[str], str]) -> np.ndarray:
    """The names in `folder` whose key starts with that of `start`."""
    changed = folder.stat().st_ctime_ns
    names = (_listing if has_settled(changed) else _listing.__wrapped__)(folder, changed, key)
    first, last = key(start), key(start) + chr(sys.maxunicode)
    return names[bisect_left(names, first, key=key) : bisect_left(names, last, key=key)]


@lru_cache(maxsize=128)
def _listing(folder: Path, _changed: int, key: Callable[[str], str]) -> np.ndarray:
    """An array, so that a slice of it is no copy."""
    return np.array(sorted(os.listdir(folder), key=key), object)  # noqa: PTH208


def _backwards(name: str) -> str:
    return compose(name)[::-1]


def _fold(name: str) -> str:
    return compose(name).strip().casefold()
