"""Look up names in folders, one of which may hold all frames of a corpus."""

# A Path for each frame would take several times as long as its name alone.
# ruff: noqa: PTH208

import os
import re
import sys
from bisect import bisect_left
from functools import cached_property, lru_cache
from pathlib import Path

from fsr.core.digests import has_settled
from fsr.text.letters import compose

WILDCARD = "*"
_FEW_NAMES = 2000


def matching(folder: Path, pattern: str) -> tuple[str, ...]:
    """The names in `folder` that fit a pattern with `*`."""
    names = _names(folder)
    start, *rest = compose(pattern).split(WILDCARD)
    # Without its start, most patterns of a corpus give the same expression, compiled once.
    expression = re.compile("".join(f".*{re.escape(part)}" for part in rest))
    return tuple(
        names.stored.get(name, name)
        for name in names.candidates(start, rest[-1])
        if name.startswith(start) and expression.fullmatch(name, len(start))
    )


def locate(folder: Path, parts: list[str]) -> Path:
    """The path that `parts` name on a system that ignores letter case and how accents are kept."""
    for part in parts:
        if not (folder / part).exists() and folder.is_dir():
            alike = _names(folder).folded.get(_fold(part), [])
            exact = [name for name in alike if compose(name) == compose(part)]
            if len(exact or alike) == 1:
                (part,) = exact or alike
        folder /= part
    return folder


class _Names:
    """A folder's names, with their accents composed."""

    def __init__(self, folder: Path) -> None:
        self._listed = os.listdir(folder)
        self._by_start = sorted(map(compose, self._listed))
        self.stored = {compose(name): name for name in self._listed if compose(name) != name}

    def candidates(self, start: str, end: str) -> list[str]:
        """All with this start or all with this end, since either may be common to the corpus."""
        ahead = _range(self._by_start, start)
        if len(ahead) > _FEW_NAMES and len(behind := _range(self._by_end, end[::-1])) < len(ahead):
            return [self._by_end[at][::-1] for at in behind]
        return self._by_start[ahead.start : ahead.stop]

    @cached_property
    def _by_end(self) -> list[str]:
        return sorted(name[::-1] for name in self._by_start)

    @cached_property
    def folded(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self._listed:
            index.setdefault(_fold(name), []).append(name)
        return index


def _range(names: list[str], start: str) -> range:
    return range(bisect_left(names, start), bisect_left(names, start + chr(sys.maxunicode)))


def _fold(name: str) -> str:
    return compose(name).strip().casefold()


def _names(folder: Path) -> _Names:
    changed = folder.stat().st_ctime_ns
    return _remembered_names(folder, changed) if has_settled(changed) else _Names(folder)


@lru_cache(maxsize=64)
def _remembered_names(folder: Path, _changed: int) -> _Names:
    return _Names(folder)
