"""JSON and JSON Lines: a list of frames, as MediaPipe's and OpenPose's results are saved."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.io.landmarks.arrays import is_frame, split
from fsr.io.landmarks.clocks import timeline
from fsr.io.landmarks.hands import MOST_HANDS, Sightings, gather, not_landmarks
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.names import of_hands, side_of, stated, words
from fsr.text.spreadsheet import read_text
from fsr.text.table import TIME, plain_name

_HOLDS_HANDS = re.compile(r"(.*(landmark|keypoint|hand)s?|.*keypoints2d|people|left|right|lh|rh)")
_NAMES_SIDES = re.compile(r"(multi)?handedness(es)?|side|label")
_SIDE = re.compile(r"(?i)'(left|right)'")


def read(file: str, layout: LandmarkLayout) -> Sightings:
    frames, facts = _frames(_parse(file))
    require_frames(file, len(frames))
    # Hands of one shape and name are converted together.
    alike: dict[tuple[tuple[int, ...], str], list[tuple[int, np.ndarray]]] = defaultdict(list)
    for row, frame in enumerate(frames):
        for hand, name in _hands(frame):
            alike[hand.shape, name].append((row, hand))
    objects = [frame for frame in frames if isinstance(frame, dict)]
    if not alike and not any(map(_keys_of_hands, objects)):
        raise not_landmarks(file, "has no list of 21 points")
    columns: dict[str, Any] = {
        key: [frame.get(key) if isinstance(frame, dict) else None for frame in frames]
        for key, value in (objects[0] if objects else {}).items()
        if isinstance(value, int | float | str)
    }
    if len(objects) < len(frames):  # A bare null has no number, so the list counts the frames.
        columns = {key: cells for key, cells in columns.items() if TIME.fullmatch(plain_name(key))}
        columns["frame"] = np.arange(len(frames))
    numbers, rate = timeline(file, len(frames), columns)
    found = []
    for (_, name), sightings in alike.items():
        rows, hands = zip(*sightings, strict=True)
        found += [(numbers[list(rows)], *hand) for hand in split(np.array(hands), layout, name)]
    fps, size = stated((objects[0] if objects else {}) | facts)
    return gather(file, found, numbers, fps=fps, clock_rate=rate, frame_size=size)


def _parse(file: str) -> Any:
    text = read_text(Path(file)).rstrip()
    is_lines = file.lower().endswith(".jsonl")
    documents = []
    for above, part in enumerate(text.split("\n") if is_lines else [text]):
        try:
            documents += [json.loads(part)] if part.strip() or not is_lines else []
        except json.JSONDecodeError as error:
            if not text.endswith(("]", "}", "`")) or error.pos == len(text):
                raise
            raise FsrError(
                f"{file} is not valid JSON at line {above + error.lineno}, before "
                f"{part[error.pos :][:12]!r}. Remove any comment or comma after a last item. A "
                "file with one frame on each line ends in .jsonl."
            ) from error
    return documents if is_lines else documents[0]


def _frames(document: Any) -> tuple[list[Any], dict[str, Any]]:
    """And what the document says of them all."""
    if not isinstance(document, dict):
        is_list = isinstance(document, list) and _as_hand(document) is None
        return document if is_list else [document], {}
    inner = [value for key, value in document.items() if key in ("meta", "metadata", "video")]
    facts = {k: v for part in (*inner, document) if isinstance(part, dict) for k, v in part.items()}
    if isinstance(document.get("frames"), list):
        return document["frames"], facts
    # More items than a frame has hands are frames, as in {"fps": 30, "landmarks": [...]}.
    lists = {key: _frames(document[key])[0] for key in _keys_of_hands(document)}
    if (count := max(map(len, lists.values()), default=0)) > MOST_HANDS:
        return [{key: own[at : at + 1] for key, own in lists.items()} for at in range(count)], facts
    return [document], facts


def _keys_of_hands(node: dict[str, Any]) -> list[str]:
    held = [key for key, value in node.items() if isinstance(value, list | dict | None)]
    return of_hands([key for key in held if _HOLDS_HANDS.fullmatch("".join(words(key)))])


def _hands(node: Any, name: str = "") -> Iterator[tuple[np.ndarray, str]]:
    """The hands of one frame, with their sides where those are named."""
    if (hand := _as_hand(node)) is not None:
        yield hand, name
    elif isinstance(node, list):
        for slot, item in enumerate(node):
            yield from _hands(item, name or str(slot))
    elif isinstance(node, dict):
        named = (v for k, v in node.items() if _NAMES_SIDES.fullmatch("".join(words(k))))
        sides = next(filter(None, map(_sides, named)), [])
        for key in _keys_of_hands(node):
            if key.endswith("keypoints_2d"):
                yield from _openpose_hand(node[key], side_of(key))
            elif isinstance(node[key], list) and len(sides) == len(node[key]):
                for item, side in zip(node[key], sides, strict=True):
                    yield from _hands(item, side)
            else:
                yield from _hands(node[key], side_of(key) or "".join(sides[:1]) or name)


def _sides(value: Any) -> list[str]:
    """One for each item, however deep MediaPipe has wrapped it."""
    found = (_SIDE.search(repr(item)) for item in (value if isinstance(value, list) else [value]))
    return [side[1].lower() for side in found if side]


def _openpose_hand(values: list[float], side: str) -> Iterator[tuple[np.ndarray, str]]:
    """x, y and a confidence, which is 0 for a point that was not found."""
    if values and (points := np.reshape(values, (21, 3)))[:, 2].all():
        yield points[:, :2], side


def _as_hand(node: Any) -> np.ndarray | None:
    """A flat row or a table of points, if that is what the node holds."""
    if not isinstance(node, list) or len(node) < 21:
        return None
    sample = next((item for item in node if item is not None), None)
    if isinstance(sample, dict) and "x" in sample:
        axes = "xyz" if "z" in sample else "xy"
        node = [[(point or {}).get(axis) for axis in axes] for point in node]
    elif isinstance(sample, list) and 1 < len(sample) < 6 and np.isscalar(sample[0]):
        node = [point or [None] * len(sample) for point in node]
    elif not np.isscalar(sample):
        return None
    array = np.array(node, float)
    return array if is_frame(array.shape) else None
