"""Tell the depth frames among names, of files in a folder or of arrays in a file."""

import re
from collections.abc import Iterable
from decimal import Decimal

Series = list[str]
"""Names that differ only in their numbers."""

_NUMBER = re.compile(r"\d+")
_DECIMAL = re.compile(r"\d+(?:\.\d+)?")
# Seconds since 1970, or a fraction such as .033, mark a time rather than two counters.
_TIME = re.compile(r"\d{9}\.\d|\d\.0\d")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_DEPTH = {
    *("amplitude", "bgr", "body", "color", "colour", "confidence", "infrared", "ir", "mask"),
    *("preview", "rgb", "skeleton", "thumb", "thumbnail", "timestamp", "timestamps", "user"),
}


def group_series(names: Iterable[str], order: str | None = None) -> list[Series]:
    """Sort names into series, each in natural order: 2.png before 10.png."""
    groups: dict[str, Series] = {}
    for name in sorted(names):
        groups.setdefault(_DECIMAL.sub("#", name).casefold(), []).append(name)
    return [_in_order(group, order or order_of(group)) for group in groups.values()]


def order_of(names: Series) -> str | None:
    """What names with a decimal point show of themselves. Others have only one order."""
    joined = "/".join(names)
    return "time" if _TIME.search(joined) else "number" if re.search(r"\d\.\d", joined) else None


def _in_order(names: Series, order: str | None) -> Series:
    number = _DECIMAL if order == "time" else _NUMBER
    return sorted(names, key=lambda name: [*map(Decimal, number.findall(name))])


def prefer_depth(candidates: list[Series]) -> list[Series]:
    """Those that their names do not rule out, as `color_0.png` is beside `0.png`."""
    if len(candidates) <= 1:
        return candidates
    words = [{word.lower() for word in _WORD.findall(series[0])} for series in candidates]
    shared = set.intersection(*words)
    own = [(series, its - shared) for series, its in zip(candidates, words, strict=True)]
    kept = [(series, its) for series, its in own if not its & _NOT_DEPTH] or own
    named = [series for series, its in kept if any("depth" in word for word in its)]
    return named or [series for series, _ in kept]
