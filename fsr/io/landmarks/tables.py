"""Tables of landmarks: wide, with a row for each frame, or long, with a row for each point."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.io.landmarks import hands
from fsr.io.landmarks.arrays import framed, layouts, readings, split
from fsr.io.landmarks.clocks import timeline
from fsr.io.landmarks.geometry import best_reading, looks_like_hands, merit
from fsr.text.spreadsheet import read_text
from fsr.text.table import COUNTER, Table, plain_name

SEQUENCE = "sequence_id"
_SIDE = re.compile(r"type|side|handedness|hand(label|type|side|name)?|label")
_POINT = re.compile(r"(landmark|lm|point|keypoint|joint)(index|idx|id|no|number|name)?|id")
_AXIS = re.compile(r"(?:normalized|norm|landmark|pos)?([xyz])(?:norm|normalized|px|coord|pos)?")
_MOST_EXTRA = 4
"""Columns beside the coordinates, where no header tells them apart."""


class Columns(Protocol):
    names: list[str]
    width: int

    def texts(self, column: int) -> list[str]: ...
    def is_text(self, column: int) -> bool: ...
    def numbers(self, columns: list[int]) -> Doubles: ...


def read(file: str) -> hands.Tracked:
    with Path(file).open(encoding="utf-8-sig", errors="replace") as content:
        text = "\n".join(content.read(2**20).split("\n", 50)[:50])
    if "\0" not in text:  # Else `read_text` says how to save it.
        top = Table(Path(file), text)
        needed(file, tuple(top.names), top.width, len(list(top.rows())))
    return from_table(file, Table(Path(file), read_text(Path(file))))


def needed(file: str, names: tuple[str, ...], width: int, rows: int) -> list[int]:
    """The columns to read. Refuses a table whose header or width is not that of landmarks."""
    if groups := _groups(names):
        facts = [i for i, name in enumerate(_plain(names)) if _SIDE.fullmatch(name)]
        facts += [i for i, name in enumerate(names) if name and COUNTER.fullmatch(plain_name(name))]
        return sorted({*facts, *(int(i) for _, group in groups for i in group.flat)})
    is_long = _axes(names) and (_find(_POINT, names) or rows == 21)
    is_wide = any(layouts((width - extra,)) for extra in range(min(width, _MOST_EXTRA + 1)))
    if not (is_long or is_wide or (not names and framed((rows, width)))):
        raise hands.not_landmarks(file, f"has {counted(width, 'column')}")
    return list(range(width))


def from_table(file: str, table: Columns) -> hands.Tracked:
    names = tuple(table.names)
    if SEQUENCE in names and len(set(table.texts(names.index(SEQUENCE)))) > 1:
        raise FsrError(f"{file} holds several sequences. Save it as Parquet, or each on its own.")
    counters = {
        n: _cells(table, i) for i, n in enumerate(names) if n and COUNTER.fullmatch(plain_name(n))
    }
    if groups := _groups(names):
        values = table.numbers([int(i) for _, group in groups for i in group.flat])
        ends = np.cumsum([group.size for _, group in groups])[:-1]
        found = [
            hand
            for (side, group), part in zip(groups, np.hsplit(values, ends), strict=True)
            for hand in split(part.reshape(-1, *group.shape), side)
        ]
    elif axes := _axes(names):
        return _long(file, table, table.numbers(axes), counters)
    else:
        found = _unnamed(file, table, counters)
    sides = _sides(table) if len(found) == 1 else ""
    is_by_hand = len(sides) or {"hand", "handid", "handindex"} & set(_plain(names))
    count = len(found[0][0])
    # Without names, two hands in one frame show only in that they share its time.
    is_coarse = any(len(set(cells)) * hands.MOST_HANDS < count for cells in counters.values())
    frames, fps = timeline(file, count, counters, is_row_a_frame=is_coarse)
    if (np.diff(frames) < 0).any() and hands.occurrences(frames).any() and not is_by_hand:
        raise FsrError(f"{file} starts its frames anew. Save each recording in a file of its own.")
    return hands.Tracked([(frames, hand, side or sides) for hand, side in found], frames, fps)


def _cells(table: Columns, column: int) -> Doubles | list[str]:
    with suppress(FsrError, ValueError):
        if not table.is_text(column):
            return table.numbers([column])[:, 0]
    return table.texts(column)


def _plain(names: tuple[str, ...]) -> list[str]:
    return ["".join(hands.words(re.sub(r"\(.*", "", name))) for name in names]


def _find(pattern: re.Pattern[str], names: tuple[str, ...]) -> list[int]:
    return [i for i, name in enumerate(_plain(names)) if pattern.fullmatch(name)]


def _axes(names: tuple[str, ...]) -> list[int]:
    found = [(_AXIS.fullmatch(name), i) for i, name in enumerate(_plain(names))]
    axes = {match[1]: i for match, i in found[::-1] if match}
    return [axes[axis] for axis in "xyz" if axis in axes] if {"x", "y"} <= set(axes) else []


@lru_cache(16)
def _groups(names: tuple[str, ...]) -> list[tuple[str, np.ndarray]]:
    """The side and the (points, axes) columns of each hand in a wide header."""
    columns: dict[tuple[str, str], dict[tuple[int, str], int]] = defaultdict(dict)
    for column, name in enumerate(names):
        name = re.sub(r"(?i)^([lr])(?=[xyz]_?\d)", r"\1_", name)
        parts, point = hands.words(name), hands.point_of(name)
        axes = [part for part in parts if part in ("x", "y", "z")]
        if len(axes) == 1 and point is not None and not hands.NOT_A_HAND & set(parts):
            rest = "".join(part for part in parts if part != axes[0]).replace("finger", "")
            rest, named = hands.POINT_NAME.subn("", rest)
            owner = rest if named else re.sub(rf"(.*){point}", r"\1", rest).rstrip("0")
            columns[hands.side_of(name), owner].setdefault((point, axes[0]), column)
    groups = []
    for (side, _), found in columns.items():
        points, axes = (sorted(set(keys)) for keys in zip(*found, strict=True))
        shape = (len(points), len(axes))
        if layouts(shape) and len(points) > 3:
            if len(found) < len(points) * len(axes):
                raise ValueError(f"a hand has only {len(found)} columns of coordinates")
            groups.append((side, np.reshape([found[key] for key in sorted(found)], shape)))
    return groups


def _sides(table: Columns) -> Any:
    """Each row's side, from the first column that names sides."""
    names = tuple(table.names)
    for column in _find(_SIDE, names):
        texts = table.texts(column)
        sides = {text: hands.side_of(text) for text in set(texts)}
        # L and R are letters too, so a label counts only if it is the whole word.
        is_label = names[column].lower() == "label"
        if any(side and (side == text.lower() or not is_label) for text, side in sides.items()):
            return np.array([sides[text] for text in texts])
    return ""


def _long(file: str, table: Columns, values: Doubles, counters: dict) -> hands.Tracked:
    names, count = tuple(table.names), len(values)
    frames, fps = timeline(file, count, counters)
    columns = sorted(_find(_POINT, names), key=lambda column: len(names[column]) < 3)
    texts = table.texts(columns[0]) if columns else [str(row) for row in range(count)]
    numbers = {text: hands.point_of(text.removesuffix(".0")) for text in set(texts)}
    points = np.array([numbers[text] for text in texts], float)
    kept = np.isfinite(points)
    for column in _find(_SIDE, names):
        kinds = table.texts(column)
        others = [kind for kind in set(kinds) if hands.NOT_A_HAND & set(hands.words(kind))]
        kept &= ~np.isin(kinds, others)
    points = points[kept].astype(int)
    if len(points) and np.ptp(points) != 20:
        raise hands.not_landmarks(file, f"numbers its points {points.min()} to {points.max()}")
    points -= points.min(initial=21)
    if len(np.unique(frames)) == count:  # No column tells the frames apart.
        frames, fps = np.zeros(count), None
        frames[kept] = hands.occurrences(points)
    sides = np.broadcast_to(_sides(table), count)[kept]
    keys = 2 * np.unique(frames[kept], return_inverse=True)[1] + (sides == "left")
    keys = keys * count + hands.occurrences(keys * 21 + points)
    _, firsts, owners = np.unique(keys, return_index=True, return_inverse=True)
    found = np.full((len(firsts), 21, values.shape[1]), np.nan)
    found[owners, points] = values[kept]
    hand = (frames[kept][firsts], split(found)[0][0], sides[firsts])
    return hands.Tracked([hand], frames, fps)


def _unnamed(file: str, table: Columns, counters: dict) -> list[tuple[Any, str]]:
    """The run of columns that gives the best hands. A count before it numbers the frames."""
    names = enumerate(table.names or ["x"] * table.width)
    columns = [
        i for i, name in names if not (COUNTER.fullmatch(plain_name(name)) or table.is_text(i))
    ]
    values = table.numbers(columns)
    if shape := framed(values.shape):
        return split(values.reshape(shape))
    # Labels and counts are whole numbers or constant, unlike the coordinates beside them.
    has_fractions = (np.floor(values) < values).any(axis=0)
    is_constant = np.fmax.reduce(values, initial=-np.inf) == np.fmin.reduce(values, initial=np.inf)
    is_odd = has_fractions != (has_fractions.mean() > 0.5)
    is_odd |= is_constant & (is_constant.mean() < 0.5)
    is_odd &= np.nan_to_num(values).any(axis=0)
    gains = np.where(is_odd, -0.2, np.where(is_constant, 0, 0.1)) * np.isfinite(values).sum(axis=0)
    runs = [
        slice(start, start + width)
        for width in range(max(len(columns) - _MOST_EXTRA, 0), len(columns))
        if layouts((width,))
        for start in range(len(columns) - width + 1)
    ]
    ways = [(run, way) for run in runs for way in readings(values[:, run])]
    scored = [(merit(way) + gains[run].sum(), way) for run, way in ways]
    run = ways[best_reading(scored)][0] if ways else None
    found = split(values[:, run]) if run else []
    if not any(looks_like_hands(hand) for hand, _ in found):
        raise hands.not_landmarks(file, f"has {len(columns)} columns of numbers")
    steps = np.diff(values[:, 0])
    if run and run.start and len(steps) and np.median(steps) == 1 and (steps >= 1).all():
        counters.setdefault("frame", values[:, 0])
    return found
