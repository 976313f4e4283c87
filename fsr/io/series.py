"""Tell the depth frames among names, of files in a folder or of arrays in a file."""

import re
from collections.abc import Iterable

from fsr.io.frame_order import NUMBER, by_numbers

Series = list[str]
"""Names that differ only in their numbers."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_DEPTH = {
    *("amplitude", "bgr", "body", "color", "colour", "confidence", "infra", "infrared", "ir"),
    *("mask", "preview", "rgb", "skeleton", "thumb", "thumbnail", "timestamp"),
    *("timestamps", "user"),
}


def group_series(names: Iterable[str]) -> list[Series]:
    """Sort names into series, each by its numbers: 2.png before 10.png."""
    groups: dict[str, Series] = {}
    for name in sorted(names):
        groups.setdefault(NUMBER.sub("#", name).casefold(), []).append(name)
    return list(map(by_numbers, groups.values()))


def may_be_depth(name: str) -> bool:
    return not _words(name) & _NOT_DEPTH


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def prefer_depth(candidates: list[Series]) -> list[Series]:
    """Those that their names do not rule out, as `color_0.png` is beside `0.png`."""
    if len(candidates) <= 1:
        return candidates
    words = [_words(series[0]) for series in candidates]
    shared = set.intersection(*words)
    own = [(series, its - shared) for series, its in zip(candidates, words, strict=True)]
    kept = [(series, its) for series, its in own if not its & _NOT_DEPTH] or own
    named = [series for series, its in kept if any("depth" in word for word in its)]
    return named or [series for series, _ in kept]
