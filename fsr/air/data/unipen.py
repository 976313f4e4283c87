"""UNIPEN text, as in Pendigits. A character's strokes are joined, as they would be in the air."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.air.data.points import Axes, as_stroke
from fsr.air.data.samples import Sample
from fsr.core.errors import FsrError
from fsr.corpus.splits import Split
from fsr.text.spreadsheet import read_text

UNIPEN_SUFFIXES = (".tra", ".tes", ".dat", ".unipen")

_SPLITS: dict[str, Split] = {".tra": "train", ".tes": "test"}
_STATEMENT = re.compile(r"^\.(?=[A-Z])", re.MULTILINE)
_SEGMENT = re.compile(r'(?:DIGIT|CHARACTER)\s+(\d+(?:[-,]\d+)*)\s+\S+\s+"(.+)"')


def read_unipen(path: Path, name: str, split: Split | None) -> list[Sample]:
    try:
        samples = list(_samples(read_text(path), name, _SPLITS.get(path.suffix.lower(), split)))
    except (ValueError, IndexError) as error:
        raise FsrError(
            f"{path} is cut short or damaged: its segments do not match its points. Copy it again."
        ) from error
    if not samples:
        raise FsrError(f"{path} has no UNIPEN .SEGMENT of a DIGIT or CHARACTER. Remove it.")
    return samples


def _samples(text: str, name: str, split: Split | None) -> Iterator[Sample]:
    components, segments, writers = [], [], []
    coordinates, writer = ["X", "Y"], ""
    for statement in _STATEMENT.split(text)[1:]:
        keyword, *words = statement.split()
        if keyword == "COORD":
            coordinates = words
        elif keyword == "WRITER_ID":
            writer = " ".join(words)
        elif keyword in ("PEN_DOWN", "PEN_UP") and words:
            points = np.array(words, float).reshape(-1, len(coordinates))
            components.append(points[:, [coordinates.index("X"), coordinates.index("Y")]])
        elif keyword == "SEGMENT" and words[0] in ("DIGIT", "CHARACTER"):
            if not (segment := _SEGMENT.search(statement)):
                raise ValueError(statement)
            segments.append(segment.groups())
            writers.append(writer)
        elif keyword == "COMMENT" and segments and len(words) == 3 and words[0] == segments[-1][1]:
            # Pendigits gives "label writer number", and numbers each file's writers from 1.
            writers[-1] = writer or f"{name}:{words[1]}"

    for (ranges, label), writer in zip(segments, writers, strict=True):
        spans = [[int(end) for end in span.split("-")] for span in ranges.split(",")]
        points = np.vstack([components[i] for span in spans for i in range(span[0], span[-1] + 1)])
        where = f"{name}:{ranges}"
        yield Sample(where, (label,), as_stroke(points, where, Axes(y_up=True)), split, writer)
