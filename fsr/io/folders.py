"""Look up names in folders, one of which may hold all frames of a corpus."""

# A Path for each frame would take several times as long as its name alone.
# ruff: noqa: PTH208

import glob
import os
from collections.abc import Callable, Hashable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from fsr.core.errors import FsrError
from fsr.text.letters import compose

WILDCARD = "*"

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"}


class Listing(NamedTuple):
    """What a path stands for: one file, all that a folder holds, or the names that fit a `*`."""

    path: Path
    folder: Path
    names: tuple[str, ...]
    is_file: bool = False


class Folders:
    """Serves one pass over a corpus, in which a crowded folder is listed only a few times."""

    def __init__(self) -> None:
        self._by_ends, self._by_folded = cache(_by_ends), cache(_by_folded)
        self._lock = Lock()

    def listing(self, path: Path) -> Listing:
        if path.is_dir():
            return Listing(path, path, _visible(path))
        if WILDCARD in path.name and path.parent.is_dir():
            return Listing(path, path.parent, self._matching(path.parent, path.name))
        if not path.exists():
            raise FsrError(f"{path} does not exist. Correct its path, or put the recording there.")
        return Listing(path, path.parent, (path.name,), is_file=True)

    def locate(self, folder: Path, parts: list[str]) -> Path:
        """The path that `parts` name, whatever their letter case and however accents are kept."""
        for part in parts:
            if not (folder / part).exists() and folder.is_dir():
                alike = self._by_folded(folder).get(_fold(part), [])
                exact = [name for name in alike if compose(name) == compose(part)]
                if len(exact or alike) == 1:
                    (part,) = exact or alike
            folder /= part
        return folder

    def _matching(self, folder: Path, pattern: str) -> tuple[str, ...]:
        parts = compose(pattern).split(WILDCARD)
        with self._lock:
            by_ends = self._by_ends(folder, len(parts[0]), len(parts[-1]))
        escaped = WILDCARD.join(map(glob.escape, parts))
        candidates = by_ends.get((parts[0], parts[-1]), [])
        return tuple(name for name in candidates if fnmatchcase(compose(name), escaped))


def locate(folder: Path, parts: list[str]) -> Path:
    return Folders().locate(folder, parts)


def normal_path(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def is_system_file(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def _visible(folder: Path) -> tuple[str, ...]:
    return tuple(sorted(name for name in os.listdir(folder) if not is_system_file(name)))


def _by_ends(folder: Path, start: int, end: int) -> dict[Hashable, list[str]]:
    """The folder's names by their first `start` and last `end` characters."""
    return _grouped(folder, lambda name: (name[:start], name[len(name) - end :]))


def _by_folded(folder: Path) -> dict[Hashable, list[str]]:
    return _grouped(folder, _fold)


def _grouped(folder: Path, key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups: dict[Hashable, list[str]] = {}
    for name in _visible(folder):
        groups.setdefault(key(compose(name)), []).append(name)
    return groups


def _fold(name: str) -> str:
    return compose(name).strip().casefold()
