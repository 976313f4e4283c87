"""Tables of landmarks: wide, with a row for a frame or a still, or long, with one for a point."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.io.landmarks.arrays import framed, from_array, is_frame, split
from fsr.io.landmarks.clocks import timeline
from fsr.io.landmarks.hands import NotLandmarksError, Sightings, gather, not_landmarks, occurrences
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.names import POINT_NAME, of_hands, point_of, side_of, words
from fsr.text.spreadsheet import read_text
from fsr.text.table import COUNTER, FRAME, TIME, TextTable, plain_name

SUFFIXES = (".csv", ".tsv", ".txt")
SEQUENCE = "sequence_id"
_HAND = re.compile(r"type|side|handedness|hand_?(label|type|side|name|id|index)?")
_POINT = re.compile(r"(landmark|lm|point|keypoint|joint)_?(index|idx|id|no|number|name)?")
_LABEL = re.compile(r"label|class|letter")
_CLOCK = re.compile(f"{FRAME.pattern}|{TIME.pattern}")
_SIGNER, _SPLIT = re.compile("signer"), re.compile("split")
_FACTS = _HAND, _LABEL, _SIGNER, _SPLIT
_AXES = [re.compile(rf"{axis}(_px|_norm|_normalized)?") for axis in "xyz"]
_MOST_EXTRA = 4
"""Columns beside the coordinates, up to which a table is taken for landmarks that lack a header."""


class Columns(Protocol):
    names: list[str]
    width: int

    def texts(self, column: int) -> list[str]: ...
    def is_text(self, column: int) -> bool: ...
    def numbers(self, columns: list[int]) -> Doubles: ...


class Stills(NamedTuple):
    """A row of each for each still. Cells of a column that the table lacks are empty."""

    hands: Floats
    """(stills, hands, 21, 3)."""
    labels: list[str]
    signers: list[str]
    splits: list[str]


def read(file: str, layout: LandmarkLayout) -> Sightings:
    require_landmarks(file)
    return from_table(file, read_columns(file), layout)


def read_columns(file: str) -> Columns:
    return TextTable(Path(file), read_text(Path(file)))


def require_landmarks(file: str) -> None:
    """By the first lines. Other text may be depth, which is too large to be read in vain."""
    with Path(file).open(encoding="utf-8-sig", errors="replace") as content:
        top = "\n".join(content.read(2**20).split("\n", 50)[:50])
    if not top.strip():
        raise FsrError(f"{file} is empty. Record it again, or remove it.")
    if "\0" not in top:  # Else `read_text` says how to save it.
        table = TextTable(Path(file), top)
        needed(file, tuple(table.names), table.width, len(list(table.rows())))


def needed(file: str, names: tuple[str, ...], width: int, rows: int) -> list[int]:
    """The columns to read. Refuses a table whose header or width is not that of landmarks."""
    if groups := _groups(names):
        facts = [at for kind in (*_FACTS, _CLOCK) for at in _find(kind, names)]
        return sorted({*facts, *(int(at) for _, group in groups for at in group.flat)})
    is_long = _axes(names) and (_find(_POINT, names) or rows == 21)
    is_wide = any(is_frame((width - extra,)) for extra in range(_MOST_EXTRA + 1))
    if not (is_long or is_wide or (not names and framed((rows, width)))):
        raise not_landmarks(file, f"has {counted(width, 'column')}")
    return list(range(width))


def from_table(file: str, table: Columns, layout: LandmarkLayout) -> Sightings:
    names = tuple(table.names)
    if SEQUENCE in names and len(set(table.texts(names.index(SEQUENCE)))) > 1:
        raise FsrError(f"{file} holds several sequences. Save it as Parquet, or each on its own.")
    if not names and table.width < 6:
        return from_array(file, table.numbers(list(range(table.width))), layout)
    clocks = {names[at]: _cells(table, at) for at in _find(_CLOCK, names)}
    if not _groups(names) and _axes(names):
        return _long(file, table, clocks)
    hands, labels, numbers = _wide(file, table, layout)
    clocks |= {} if numbers is None else {"frame": numbers}
    if not clocks and len(set(filter(None, labels))) > 1:
        raise FsrError(
            f"{file} has several labels and no frame numbers, so each row is a still, and it is a "
            "corpus of its own. Give it as --corpus, for example to `fsr train`."
        )
    is_by_hand = bool(_find(_HAND, names)) or not isinstance(hands[0][1], str)
    frames, rate = timeline(file, len(hands[0][0]), clocks, shares_frames=is_by_hand)
    if (np.diff(frames) < 0).any() and occurrences(frames).any() and not is_by_hand:
        raise FsrError(f"{file} starts its frames anew. Save each recording in a file of its own.")
    return gather(file, [(frames, *hand) for hand in hands], frames, clock_rate=rate)


def stills_of(file: str, table: Columns, layout: LandmarkLayout) -> Stills:
    hands, labels, _ = _wide(file, table, layout)
    if not len(hands[0][0]):
        raise FsrError(f"{file} has no rows. Add one for each still.")
    if not labels:
        raise FsrError(
            f"{file} has no column called label, so it is no corpus. Add one with each row's "
            "letter, or give the folder that holds manifest.csv."
        )
    found = (_find(kind, tuple(table.names)) for kind in (_SIGNER, _SPLIT))
    signers, splits = (table.texts(at[0]) if at else [""] * len(labels) for at in found)
    return Stills(np.stack([points for points, _ in hands], axis=1), labels, signers, splits)


def _wide(
    file: str, table: Columns, layout: LandmarkLayout
) -> tuple[list[tuple[Floats, Any]], list[str], Doubles | None]:
    """The hands, any labels, and the frame numbers of a table that has no header to name them."""
    names, numbers = tuple(table.names), None
    texts = (table.texts(at) for at in _find(_LABEL, names))
    labels = next((cells for cells in texts if not _are_sides(cells)), [])
    if groups := _groups(names):
        values = table.numbers([int(at) for _, group in groups for at in group.flat])
        parts = np.hsplit(values, np.cumsum([group.size for _, group in groups])[:-1])
        hands: list[tuple[Floats, Any]] = [
            hand
            for (name, group), part in zip(groups, parts, strict=True)
            for hand in split(part.reshape(-1, *group.shape), layout, name)
        ]
    else:
        values, extra = _unnamed(file, table)
        hands = split(values, layout)
        if isinstance(extra, list):
            labels = labels or extra
        else:
            numbers = extra
    if len(hands) == 1 and (named := _hand_names(table)) is not None:
        hands = [(hands[0][0], named)]
    return hands, labels, numbers


def _unnamed(file: str, table: Columns) -> tuple[Doubles, list[str] | Doubles]:
    """The flat rows, and the labels or frame numbers in one further column without a name."""
    names = tuple(table.names)
    known = {at for kind in (*_FACTS, COUNTER) for at in _find(kind, names)}
    texts = [at for at in range(table.width) if at not in known and table.is_text(at)]
    values = table.numbers(sorted(set(range(table.width)) - known - set(texts)))
    if is_frame(values.shape[1:]):
        return values, table.texts(texts[0]) if len(texts) == 1 else []
    first, rest = values[:, :1].ravel(), values[:, 1:]
    if not names and is_frame(rest.shape[1:]) and all(map(float.is_integer, first)):
        steps = np.diff(first)
        if len(steps) and steps.min() == np.median(steps) == 1:
            return rest, first
        if np.nan_to_num(np.modf(rest[:, -1])[0]).any():  # Or else the last could be the class.
            return rest, table.texts(0)
    raise NotLandmarksError(
        f"{file} has {table.width} columns, and does not say which are the coordinates of a hand. "
        "Add a header such as label,x0,y0,z0,x1."
    )


def _long(file: str, table: Columns, clocks: dict[str, Any]) -> Sightings:
    names = tuple(table.names)
    values = table.numbers(_axes(names))
    columns = _find(_POINT, names)
    texts = table.texts(columns[0]) if columns else [str(row) for row in range(len(values))]
    numbers = {text: point_of(text.removesuffix(".0")) for text in set(texts)}
    points = np.array([numbers[text] for text in texts], float)
    named = _hand_names(table)
    owners = np.full(len(values), "") if named is None else named
    kept = np.isfinite(points) & np.isin(owners, of_hands(set(owners)))
    points = points[kept].astype(int)
    if len(points) and np.ptp(points) != 20:
        raise not_landmarks(file, f"numbers its points {points.min()} to {points.max()}")
    points -= points.min(initial=21)
    keys = np.unique(owners[kept], return_inverse=True)[1]
    if clocks:
        span, rate = timeline(file, len(values), clocks, shares_frames=True)
        frames = span[kept]
    else:
        frames, rate = occurrences(21 * keys + points), None
        span = frames
    # Hands that share a frame and a name are told apart by the order of their rows.
    keys += len(keys) * np.unique(frames, return_inverse=True)[1]
    keys = len(keys) * keys + occurrences(21 * keys + points)
    _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    found = np.full((len(firsts), 21, 3), np.nan, np.float32)
    found[rows, points, : values.shape[1]] = values[kept]
    return gather(file, [(frames[firsts], found, owners[kept][firsts])], span, clock_rate=rate)


def _hand_names(table: Columns) -> np.ndarray | None:
    """Each row's, from the column that names sides, or else from any that tells hands apart."""
    names = tuple(table.names)
    columns = [table.texts(at) for at in _find(_HAND, names)]
    columns += filter(_are_sides, map(table.texts, _find(_LABEL, names)))
    if not columns:
        return None
    texts = max(columns, key=lambda cells: any(map(side_of, set(cells))))
    named = {text: side_of(text) or text for text in set(texts)}
    return np.array([named[text] for text in texts], str)


def _are_sides(labels: list[str]) -> bool:
    """MediaPipe calls a hand's side its label."""
    return any(labels) and {label.lower() for label in labels} <= {"left", "right", ""}


def _cells(table: Columns, column: int) -> Doubles | list[str]:
    with suppress(FsrError, ValueError):
        if not table.is_text(column):
            return table.numbers([column])[:, 0]
    return table.texts(column)


@lru_cache(256)
def _find(kind: re.Pattern[str], names: tuple[str, ...]) -> list[int]:
    return [at for at, name in enumerate(names) if kind.fullmatch(plain_name(name))]


def _axes(names: tuple[str, ...]) -> list[int]:
    x, y, z = (_find(axis, names)[:1] for axis in _AXES)
    return x + y + z if x and y else []


@lru_cache(16)
def _groups(names: tuple[str, ...]) -> list[tuple[str, np.ndarray]]:
    """The name and the (points, axes) columns of each hand in a wide header."""
    columns: dict[str, dict[tuple[int, str], int]] = defaultdict(dict)
    for column, name in enumerate(names):
        name = re.sub(r"(?i)^([lr])(?=[xyz]_?\d)", r"\1_", name)
        parts, point = words(name), point_of(name)
        axes = [part for part in parts if part in ("x", "y", "z")]
        if len(axes) == 1 and point is not None:
            rest = [part for part in parts if part not in (axes[0], "finger")]
            if named := POINT_NAME.search(joined := "".join(rest)):
                rest = [joined[: named.start()]]
            else:
                del rest[max(at for at, part in enumerate(rest) if part.isdigit())]
            columns[" ".join([side_of(name), *rest])].setdefault((point, axes[0]), column)
    groups = []
    for owner in of_hands(columns):
        found = columns[owner]
        points, axes = (sorted(set(keys)) for keys in zip(*found, strict=True))
        if is_frame(shape := (len(points), len(axes))) and len(points) > 3:
            if len(found) < len(points) * len(axes):
                raise ValueError(f"a hand has only {len(found)} columns of coordinates")
            places = np.reshape([found[key] for key in sorted(found)], shape)
            groups.append((side_of(owner) or owner, places))
    return groups
