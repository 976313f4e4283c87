"""JSON and JSON Lines. No two programs agree on a layout, so the hands are searched for."""

import json
import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.io.landmarks import hands
from fsr.io.landmarks.arrays import layouts, split
from fsr.io.landmarks.clocks import timeline
from fsr.text.spreadsheet import read_text
from fsr.text.table import FRAME, TIME

_HOLDS_HANDS = re.compile(
    r"hand(?!edness)|landmark|point|joint|coord|left|right|^(lh|rh|lms?|frames?|data|people)$"
    r"|sequence|result|position"
)
_NAMES_SIDE = re.compile(r".*handedness.*|hand(type|label|side)?|side|type|label")
_HANDS_OF_A_FRAME = re.compile(r"hands|people|multihand.*|.*handedness.*")
_QUOTED_NUMBER = re.compile(
    r'(?<!\\)"(?:(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)|(?i:nan|n/a))"(?!\s*:)'
)
_NOT_BLANK = re.compile(r"\S")
_NUMBERED = re.compile(r"(frame_?)?\d+")


def read(file: str) -> hands.Tracked:
    search = _Search(file)
    search.walk(_parse(file))
    if not search.found and not search.names_hands:
        raise hands.not_landmarks(file, "has no list of 21 points")
    count = max(search.count, 1)
    # A time that one frame alone has is that of the recording.
    clocks = {k: [*map(v.get, range(count))] for k, v in search.clocks.items() if len(v) > 1}
    # Frames without a hand are often a bare null. Then the list itself counts the frames.
    if any(None in cells for cells in clocks.values()):
        whole = {k: v for k, v in clocks.items() if re.fullmatch(TIME, k) or None not in v}
        clocks = whole | {"frame_index": whole.get("frame_index", [*range(count)])}
    frames, rate = timeline(file, count, clocks)
    found = []
    for (_, side, is_openpose), sightings in search.found.items():
        rows, values = zip(*sightings, strict=True)
        array = np.array(values)
        if is_openpose:  # x, y and a confidence, which is 0 for a point that was not found.
            array = array.reshape(-1, 21, 3)
            array = np.where(array[..., 2:] > 0, array[..., :2], np.nan)
        found += [(frames[list(rows)], *hand) for hand in split(array, side)]
    fps, frame_size = hands.stated(search.facts)
    return hands.Tracked(found, frames, fps or rate, frame_size)


def _parse(file: str) -> Any:
    """The one document, or the list of those that follow each other."""
    text = _QUOTED_NUMBER.sub(lambda found: found[1] or "null", read_text(Path(file))).rstrip()
    documents: list[Any] = []
    end, decoder = 0, json.JSONDecoder()
    try:
        while not documents or end < len(text):
            start = _NOT_BLANK.search(text, end)
            document, end = decoder.raw_decode(text, start.start() if start else end)
            documents.append(document)
    except json.JSONDecodeError as error:
        if not text.endswith(("]", "}", "`")) or error.pos == len(text):
            raise
        raise FsrError(
            f"{file} is not valid JSON at line {error.lineno}, before {text[error.pos :][:12]!r}. "
            "Remove any comment, code fence or comma after a last item."
        ) from error
    is_one_line = file.lower().endswith(".jsonl") and "\n" not in text
    return documents if len(documents) != 1 or is_one_line else documents[0]


class _Search:
    """The outermost list that is no hand counts the frames; lists within it hold their hands."""

    def __init__(self, file: str) -> None:
        self.file, self.count, self.names_hands = file, 0, False
        self.found: dict[tuple, list[tuple[int, np.ndarray]]] = defaultdict(list)
        self.clocks: dict[str, dict[int, object]] = defaultdict(dict)
        self.facts: dict[str, Any] = {}

    def walk(self, node: Any, row: int | None = None, side: str = "", key: str = "") -> None:
        if (hand := _as_hand(node)) is not None:
            self.found[hand.shape, side, key.endswith("keypoints2d")].append((row or 0, hand))
        elif isinstance(node, list):
            if row is None:
                require_frames(self.file, len(node))
                self.count = max(self.count, len(node))
            for at, item in enumerate(node):
                self.walk(item, at if row is None else row, side, key)
        elif (
            isinstance(node, dict) and row is None and node and all(map(_NUMBERED.fullmatch, node))
        ):
            self.clocks["frame"] = dict(enumerate(hands.point_of(name) or 0 for name in node))
            self.walk(list(node.values()), row, side, key)
        elif isinstance(node, dict):
            self._entries(node, row, side)

    def _entries(self, node: dict[str, Any], row: int | None, side: str) -> None:
        entries = {_plain(name): value for name, value in node.items()}
        sides = next(filter(None, (_sides(k, v) for k, v in entries.items())), [])
        lists = [v for k, v in entries.items() if _HANDS_OF_A_FRAME.fullmatch(k)]
        if row is None and "frames" not in entries:
            is_still = any(isinstance(v, list) and len(v) <= 2 for v in lists)
            row = 0 if is_still else None
        if not row:
            self.facts |= node
        for key, value in entries.items():
            if row is not None and isinstance(value, int | float | str):
                if FRAME.fullmatch(key) or TIME.fullmatch(key):
                    self.clocks[key][row] = value
            elif key in ("meta", "metadata", "info", "video", "image") and isinstance(value, dict):
                self.facts |= value
            elif _HOLDS_HANDS.search(key) and not re.search("pose|face|body|world|3d$", key):
                self.names_hands |= "landmark" in key and not value
                own = next((s for s in ("left", "right") if s in key), hands.side_of(key))
                at = None if key == "frames" else row
                if isinstance(value, list) and len(sides) == len(value) and _as_hand(value) is None:
                    for index, (item, named) in enumerate(zip(value, sides, strict=True)):
                        self.walk(item, index if at is None else at, own or named, key)
                    self.count = max(self.count, len(value) if at is None else 0)
                else:
                    self.walk(value, at, own or (sides[0] if len(sides) == 1 else side), key)


@lru_cache(1024)
def _plain(name: str) -> str:
    return "".join(hands.words(name))


def _sides(key: str, value: Any) -> list[str]:
    """The sides that an entry names, however deep MediaPipe has wrapped each."""
    if not _NAMES_SIDE.fullmatch(key):
        return []
    items = value if isinstance(value, list) else [value]
    sides = [re.search(r"(?i)\b(left|right)(_hand)?'", repr(item)) for item in items]
    return [side[1].lower() if side else "" for side in sides] if any(sides) else []


def _as_hand(node: Any) -> np.ndarray | None:
    """A flat row or a table of points, if that is what the node holds."""
    if isinstance(node, dict) and len(node) == 21:
        points = {hands.point_of(name): value for name, value in node.items()}
        node = [points.get(number) for number in range(21)]
    if not isinstance(node, list) or len(node) < 21:
        return None
    sample = next((item for item in node if item is not None), None)
    if isinstance(sample, dict) and "x" in sample:
        axes = "xyz" if "z" in sample else "xy"
        node = [[(point or {}).get(axis) for axis in axes] for point in node]
    elif isinstance(sample, list) and 1 < len(sample) < 6 and isinstance(sample[0], int | float):
        node = [point or [None] * len(sample) for point in node]
    elif not isinstance(sample, int | float):
        return None
    array = np.array(node, float)
    return array if _fits(array.shape) else None


@lru_cache(64)
def _fits(shape: tuple[int, ...]) -> bool:
    return bool(layouts(shape))
