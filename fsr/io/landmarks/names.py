"""MediaPipe's 21 points, and the names that files give to points, hands and their own facts."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

POINTS = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(
        f"{finger}_{joint}"
        for finger in ("index", "middle", "ring", "pinky")
        for joint in ("mcp", "pip", "dip", "tip")
    ),
)
_JOINED = [point.replace("_", "") for point in POINTS]
POINT_NAME = re.compile("|".join(_JOINED))
_SIDES = {"left": "left", "l": "left", "lh": "left", "right": "right", "r": "right", "rh": "right"}
_OTHER_PARTS = {"pose", "face", "body"}


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    """
    >>> words("leftHand_12.X")
    ('left', 'hand', '12', 'x')
    """
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name))


def side_of(name: str) -> str:
    """Left or right, if the name says so."""
    return next((_SIDES[word] for word in words(name.replace("hand", " ")) if word in _SIDES), "")


def point_of(name: str) -> int | None:
    """The number of the point that is named, as in INDEX_FINGER_TIP, or else the last number."""
    parts = words(name)
    if named := POINT_NAME.search("".join(parts).replace("finger", "")):
        return _JOINED.index(named[0])
    return next((int(part) for part in parts[::-1] if part.isdigit()), None)


def of_hands(names: Collection[str]) -> list[str]:
    """Without those of the face or body. World landmarks count only where there are no others."""
    own = [name for name in names if _OTHER_PARTS.isdisjoint(words(name))]
    return [name for name in own if "world" not in words(name)] or own


def stated(entries: Mapping[str, Any]) -> tuple[float | None, tuple[int, int] | None]:
    """The frame rate and the frame size among a file's named values."""
    plain = {re.sub(r"frame|image|img|video", "", "".join(words(k))): v for k, v in entries.items()}
    fps = plain.get("fps", plain.get("rate", 0))
    size = plain.get("size", plain.get("resolution", [plain.get("width"), plain.get("height")]))
    is_size = isinstance(size, list) and len(size) == 2 and all(_above(1, side) for side in size)
    return float(fps) if _above(0, fps) else None, (int(size[0]), int(size[1])) if is_size else None


def _above(least: int, value: Any) -> bool:
    return isinstance(value, int | float) and least < value < 1e6
